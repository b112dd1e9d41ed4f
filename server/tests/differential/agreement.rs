//! Whether two replies agree under an [`Allowance`].

use ruddle_core::Reply;

use crate::leveling::{Allowance, CLOCK_TOLERANCE, UNCOMPARED_FIELDS};
use crate::nodes::Frame;
use crate::vectors;

pub fn agree(allowance: Allowance, ours: &Frame, theirs: &Frame) -> bool {
    let (left, right) = (&ours.reply, &theirs.reply);
    if vectors::is_same_complaint(&ours.bytes, &theirs.bytes) {
        return true;
    } else if ours.bytes == theirs.bytes || ours.bytes[0] != theirs.bytes[0] {
        return ours.bytes == theirs.bytes;
    }
    match (allowance, left, right) {
        (Allowance::OtherName(names), ..) => {
            [left, right].iter().all(|side| names.contains(&side.to_string().trim_matches('"')))
        }
        (Allowance::None, ..) | (_, Reply::Error(_), _) => false,
        (Allowance::Unordered(group), ..) => {
            outline(left) == outline(right) && sorted(left, group) == sorted(right, group)
        }
        (Allowance::Page(group), Reply::Array(left), Reply::Array(right)) => {
            let is_whole = |page: &[Reply]| page[0] == Reply::Bulk(b"0".to_vec());
            !is_whole(left)
                || !is_whole(right)
                || sorted(&left[1], group) == sorted(&right[1], group)
        }
        (Allowance::AnyPage | Allowance::AnyGraph, ..) => true,
        (Allowance::Vectors, ..) => vectors::agree(left, right),
        (Allowance::Page(_) | Allowance::Outline, ..) => outline(left) == outline(right),
        (Allowance::Times, ..) => equal_but(left, right, &|_, value| value >= 0),
        (Allowance::StreamState, ..) => {
            // A pending entry is [id, consumer or fields, idle, deliveries], or has a Unix time.
            let is_time = |row: &[Reply], value| {
                value > 1 << 40
                    || row.len() == 3 && matches!(row[1], Reply::Bulk(_) | Reply::Array(_))
            };
            equal_but(left, right, &is_time)
        }
    }
}

pub fn leaves(reply: &Reply) -> Vec<&Reply> {
    match reply {
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
            items.iter().flat_map(leaves).collect()
        }
        Reply::Map(pairs) => {
            pairs.iter().flat_map(|(key, value)| [key, value]).flat_map(leaves).collect()
        }
        leaf => vec![leaf],
    }
}

pub fn sorted(reply: &Reply, group: usize) -> Vec<Vec<String>> {
    let texts: Vec<_> = leaves(reply).iter().map(ToString::to_string).collect();
    let mut groups: Vec<_> = texts.chunks(group).map(<[_]>::to_vec).collect();
    groups.sort();
    groups
}

/// The reply with its strings and numbers blanked.
fn outline(reply: &Reply) -> Reply {
    match reply {
        Reply::Array(items) => Reply::Array(items.iter().map(outline).collect()),
        Reply::Set(items) => Reply::Set(items.iter().map(outline).collect()),
        Reply::Map(pairs) => {
            Reply::Map(pairs.iter().map(|(key, value)| (outline(key), outline(value))).collect())
        }
        Reply::Bulk(_) => Reply::Bulk(Vec::new()),
        Reply::Integer(_) => Reply::Integer(0),
        Reply::Double(_) => Reply::Double(0.0),
        other => other.clone(),
    }
}

/// Equality, but for clock readings. `is_time` is given an integer and the array up to it.
fn equal_but(left: &Reply, right: &Reply, is_time: &dyn Fn(&[Reply], i64) -> bool) -> bool {
    let in_row = |left: &[Reply], right: &[Reply]| {
        let at = |at: usize| match (&left[..at], &left[at], &right[at]) {
            ([.., Reply::Bulk(name)], Reply::Integer(_), Reply::Integer(_))
                if UNCOMPARED_FIELDS.split(' ').any(|field| field.as_bytes() == name) =>
            {
                true
            }
            (_, &Reply::Integer(ours), &Reply::Integer(theirs)) if is_time(&left[..=at], ours) => {
                theirs >= 0 && ours.abs_diff(theirs) <= CLOCK_TOLERANCE
            }
            (_, ours @ Reply::Integer(_), theirs) => ours == theirs,
            (_, ours, theirs) => equal_but(ours, theirs, is_time),
        };
        left.len() == right.len() && (0..left.len()).all(at)
    };
    let flat = |pairs: &[(Reply, Reply)]| {
        pairs.iter().cloned().flat_map(<[Reply; 2]>::from).collect::<Vec<_>>()
    };
    match (left, right) {
        (Reply::Array(left), Reply::Array(right)) => in_row(left, right),
        (Reply::Map(left), Reply::Map(right)) => in_row(&flat(left), &flat(right)),
        (Reply::Integer(_), _) => in_row(std::slice::from_ref(left), std::slice::from_ref(right)),
        _ => left == right,
    }
}

pub fn strings(reply: &Reply) -> Vec<Vec<u8>> {
    let bulk =
        |leaf: &Reply| if let Reply::Bulk(bytes) = leaf { Some(bytes.clone()) } else { None };
    leaves(reply).into_iter().filter_map(bulk).collect()
}
