//! Every allowance that the comparison makes. Any other reply must be the same byte for byte.

use ruddle_core::Reply;

use crate::nodes::{Frame, Request};

/// Commands that describe or end the server or the connection, and so are not drawn. HELP texts
/// are our own. Redis has no Bloom filters or CL.THROTTLE without modules.
const NOT_DRAWN: &[&str] = &[
    "auth",
    "client",
    "command",
    "config",
    "function",
    "hello",
    "info",
    "quit",
    "reset",
    "shutdown",
    "time",
    "help",
    "bf",
    "cl",
    "pfselftest",
];

/// Ruddle's documented refusals, of requests that Redis would take or that would exhaust it.
const OWN_REFUSALS: &[&str] = &["a negative count allows", "is not supported"];

#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    None,
    /// In any order, in groups of this many strings.
    Unordered(usize),
    /// The same, but only for a key that is a hash table, or a set that was copied from one.
    UnorderedIfLarge(usize),
    /// A page of a scan: compared, in any order, if both sides finish in one call.
    Page(usize),
    /// A page from a made-up cursor, which means something else to each side.
    AnyPage,
    /// Chosen by chance or by layout: only the outline is compared.
    Outline,
    /// Integers are times, and may be a few seconds apart.
    Times,
    /// The fields in [`UNCOMPARED_FIELDS`] and the idle times of pending entries are skipped.
    StreamState,
}

pub fn allowance(command: &str) -> Allowance {
    match command {
        "keys" | "sinter" | "sunion" | "sdiff" => Allowance::Unordered(1),
        "pubsub|channels" | "pubsub|shardchannels" => Allowance::Unordered(1),
        "smembers" | "hkeys" | "hvals" => Allowance::UnorderedIfLarge(1),
        "hgetall" => Allowance::UnorderedIfLarge(2),
        "scan" | "sscan" => Allowance::Page(1),
        "hscan" | "zscan" => Allowance::Page(2),
        "randomkey" | "spop" | "srandmember" | "hrandfield" | "zrandmember" => Allowance::Outline,
        "object|refcount" | "object|idletime" => Allowance::Outline,
        "ttl" | "pttl" | "expiretime" | "pexpiretime" => Allowance::Times,
        "httl" | "hpttl" | "hexpiretime" | "hpexpiretime" => Allowance::Times,
        "xpending" | "xinfo|stream" | "xinfo|consumers" => Allowance::StreamState,
        _ => Allowance::None,
    }
}

const UNCOMPARED_FIELDS: &[&str] = &[
    "radix-tree-keys",
    "radix-tree-nodes",
    "idmp-duration",
    "idmp-maxsize",
    "seen-time",
    "active-time",
    "idle",
    "inactive",
];

const CLOCK_TOLERANCE: u64 = 5_000;

pub fn is_drawn(command: &str) -> bool {
    !command.split(['|', '.']).any(|part| NOT_DRAWN.contains(&part))
}

/// Requests that Redis 8.8 gets plainly wrong, and so is not asked.
pub fn meets_redis_bug(command: &str, request: &Request) -> bool {
    let after = |word: &str| {
        let pairs = request.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case(word.as_bytes()));
        pairs.map(|pair| &pair[1]).next_back()
    };
    // LSET keeps only the low 32 bits of its index.
    if let ("lset", Some(index)) = (command, request.get(2)) {
        let index = String::from_utf8_lossy(index).parse::<i64>();
        return index.is_ok_and(|index| i32::try_from(index).is_err());
    }
    // With GET, a malformed digest is answered twice.
    command == "set"
        && request.iter().any(|word| word.eq_ignore_ascii_case(b"GET"))
        && after("IFDEQ").or(after("IFDNE")).is_some_and(|digest| digest.len() != 16)
}

/// The key that a request reads a range of names from. Unless its names rise with their ranks,
/// Redis's answer depends on the chance shape of a skip list, and so it is not asked.
pub fn key_of_name_range<'a>(command: &str, request: &'a Request) -> Option<&'a Vec<u8>> {
    let is_by_name = command.starts_with('z')
        && (command.contains("lex")
            || request.iter().any(|word| word.eq_ignore_ascii_case(b"BYLEX")));
    request.get(1 + usize::from(command == "zrangestore")).filter(|_| is_by_name)
}

/// The key that a request stores distances under. Their last digits depend on Redis's C library.
pub fn key_of_distances<'a>(command: &str, request: &'a Request) -> Option<&'a Vec<u8>> {
    let at = request.iter().rposition(|word| word.eq_ignore_ascii_case(b"STOREDIST"))?;
    request.get(if command == "geosearchstore" { 1 } else { at + 1 })
}

pub fn are_close_distances(ours: &str, theirs: &str) -> bool {
    let [ours, theirs] =
        [ours, theirs].map(|text| text.trim_matches('"').parse().unwrap_or(f64::NAN));
    (ours - theirs).abs() <= theirs.abs() * 1e-12 || ours == theirs
}

pub fn is_own_refusal(reply: &Reply) -> bool {
    matches!(reply, Reply::Error(_))
        && OWN_REFUSALS.iter().any(|text| reply.to_string().contains(text))
}

/// Redis 8.8 draws the line between `embstr` and `raw` by the key's length too; 7.4 and we do not.
pub fn is_embstr_drift(ours: &Reply, theirs: &Reply) -> bool {
    [ours, theirs].map(Reply::to_string) == ["\"embstr\"", "\"raw\""]
}

/// Encodings that may differ once `command` has run. We join the chunks around an edit inside a
/// list, so it may fit one at another time than in Redis. And Redis's SORT unpacks its sorted set.
pub fn encoding_drift_after(command: &str) -> Option<&'static str> {
    match command {
        "linsert" | "lrem" | "lset" => Some("\"quicklist\""),
        "sort" | "sort_ro" => Some("\"skiplist\""),
        _ => None,
    }
}

/// Whether a SORT's order may come from a hash table's layout, or from an unstable partial sort.
pub fn sorts_by_chance(request: &Request, source_type: &str, is_hashed: bool) -> bool {
    let has = |word: &str| request.iter().any(|given| given.eq_ignore_ascii_case(word.as_bytes()));
    has("BY") && (is_hashed || has("ALPHA") && (has("LIMIT") || source_type == "zset"))
}

pub fn agree(allowance: Allowance, ours: &Frame, theirs: &Frame) -> bool {
    let (left, right) = (&ours.reply, &theirs.reply);
    if ours.bytes == theirs.bytes || ours.bytes[0] != theirs.bytes[0] {
        return ours.bytes == theirs.bytes;
    }
    match (allowance, left, right) {
        (Allowance::None, ..) | (_, Reply::Error(_), _) => false,
        (Allowance::Unordered(group) | Allowance::UnorderedIfLarge(group), ..) => {
            outline(left) == outline(right) && sorted(left, group) == sorted(right, group)
        }
        (Allowance::Page(group), Reply::Array(left), Reply::Array(right)) => {
            let is_whole = |page: &[Reply]| page[0] == Reply::Bulk(b"0".to_vec());
            !is_whole(left)
                || !is_whole(right)
                || sorted(&left[1], group) == sorted(&right[1], group)
        }
        (Allowance::AnyPage, ..) => true,
        (Allowance::Page(_) | Allowance::Outline, ..) => outline(left) == outline(right),
        (Allowance::Times, ..) => equal_but(left, right, &|_, value| value >= 0),
        (Allowance::StreamState, ..) => {
            // A pending entry is [id, consumer, idle, deliveries], or has a Unix time.
            let is_time = |row: &[Reply], value| {
                value > 1 << 40 || row.len() == 3 && matches!(row[1], Reply::Bulk(_))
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
                if UNCOMPARED_FIELDS.iter().any(|field| field.as_bytes() == name) =>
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
