//! The allowances for vector sets. The two graphs differ, but in a set this small both sides find
//! every element, so a search's answer is determined up to ties and the last bits of a score.

use ruddle_core::Reply;

use crate::agreement::leaves;
use crate::leveling::position;
use crate::nodes::{Request, Ruddle, request};

/// Floats are summed in another order.
const SCORE_TOLERANCE: f64 = 1e-6;
/// These fields of VINFO tell of the graph, or of Redis's counters.
const UNCOMPARED_FIELDS: &[&str] = &["max-level", "vset-uid", "hnsw-max-node-uid"];

fn score(reply: &Reply) -> Option<f64> {
    let is_number = matches!(reply, Reply::Double(_) | Reply::Bulk(_));
    is_number.then(|| reply.to_string().trim_matches('"').parse().ok())?
}

/// For VSIM and VINFO.
pub fn agree(ours: &Reply, theirs: &Reply) -> bool {
    let (ours, theirs) = (leaves(ours), leaves(theirs));
    let is_close = |at: usize| {
        let scores = score(ours[at]).zip(score(theirs[at]));
        ours[at] == theirs[at]
            || scores.is_some_and(|(one, other)| (one - other).abs() < SCORE_TOLERANCE)
            || at > 0 && UNCOMPARED_FIELDS.contains(&&*ours[at - 1].to_string())
    };
    ours.len() == theirs.len() && (0..ours.len()).all(is_close)
}

/// Redis names these commands in capitals when it complains of their arity.
pub fn is_same_complaint(ours: &[u8], theirs: &[u8]) -> bool {
    let complains = ours.windows(16).any(|words| words == b"arguments for 'v");
    complains && ours.eq_ignore_ascii_case(theirs)
}

pub fn may_ask(ruddle: &mut Ruddle, command: &str, asked: &Request) -> bool {
    let value_of = |option| position(asked, option).and_then(|at| asked.get(at + 1));
    let is_narrow = |option| {
        value_of(option).is_some_and(|it| matches!(it[..], [b'1'..=b'9', _] | [b'1'..=b'9']))
    };
    match command {
        // Only the low 32 bits are used.
        "vadd" if value_of("REDUCE").is_some_and(|it| it.len() > 9) => false,
        // With CAS it does not count the attributes, and so may not save them.
        "vadd" if position(asked, "CAS").and(value_of("SETATTR")).is_some() => false,
        // It keeps empty attributes for a new element, until it next loads a snapshot.
        "vadd" => value_of("SETATTR").is_none_or(|it| !it.is_empty()),
        "vsim" if is_narrow("EF") || is_narrow("FILTER-EF") => false,
        "vsim" => !has_ties(ruddle, asked),
        _ => true,
    }
}

fn has_ties(ruddle: &mut Ruddle, asked: &Request) -> bool {
    let all = ruddle.call(&[asked.clone(), request("WITHSCORES COUNT 1000")].concat()).reply;
    let width = 2 + usize::from(position(asked, "WITHATTRIBS").is_some());
    let scores: Vec<_> =
        leaves(&all).into_iter().skip(1).step_by(width).filter_map(score).collect();
    scores.windows(2).any(|pair| pair[0] - pair[1] < 2.0 * SCORE_TOLERANCE)
}
