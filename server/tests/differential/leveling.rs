//! Every allowance that the comparison makes. Any other reply must be the same byte for byte.

use ruddle_core::Reply;

use crate::agreement::strings;
use crate::nodes::{Request, Ruddle, about};
use crate::vectors;

/// Commands about the server, its files or the connection are not drawn, nor is any that would have
/// Redis dial a made-up address. HELP texts are our own. Redis has no sketches, JSON, search, time
/// series or CL.THROTTLE without modules.
const NOT_DRAWN: &str = "acl auth client command config hello info quit reset shutdown time help bf cf cms topk tdigest \
     json ft _ft ts cl pfselftest \
     hotkeys dump restore debug save bgsave lastsave bgrewriteaof waitaof wait slowlog latency monitor lolwut module \
     doctor malloc-stats purge replicaof slaveof role failover replconf psync sync migrate cluster \
     asking readonly readwrite restore-asking sentinel";

/// Ruddle's documented refusals, of requests that Redis would take or that would exhaust it.
const OWN_REFUSALS: &[&str] = &["a negative count allows", "is not supported"];

/// Fields of XINFO and ARINFO that tell of Redis's layout or of the clock, and one that our log leaves out.
pub const UNCOMPARED_FIELDS: &str = "radix-tree-keys radix-tree-nodes seen-time active-time idle inactive \
     slices directory-size super-dir-entries iids-duplicates";

pub const CLOCK_TOLERANCE: u64 = 5_000;

/// Once a stream has an ID of this time, the IDs that it makes do not depend on the clock.
pub const FUTURE_MS: i64 = 7_000_000_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    None,
    /// In any order, in groups of this many strings.
    Unordered(usize),
    /// A page of a scan: compared, in any order, if both sides finish in one call.
    Page(usize),
    /// A page from a made-up cursor, which means something else to each side.
    AnyPage,
    /// Chosen by chance or by layout: only the outline is compared.
    Outline,
    /// Integers are times, and may be [`CLOCK_TOLERANCE`] apart.
    Times,
    /// The same for the times in a stream's state, and [`UNCOMPARED_FIELDS`] are skipped.
    StreamState,
    /// As [`vectors::agree`] says.
    Vectors,
    /// Any reply of the same kind.
    AnyGraph,
    /// Any of these encodings.
    OtherName(&'static [&'static str]),
}

pub fn is_drawn(command: &str) -> bool {
    command != "memory|stats"
        && !command.split(['|', '.']).any(|part| NOT_DRAWN.split(' ').any(|name| name == part))
}

pub fn is_own_refusal(reply: &Reply) -> bool {
    matches!(reply, Reply::Error(_))
        && OWN_REFUSALS.iter().any(|text| reply.to_string().contains(text))
}

pub fn position(request: &Request, word: &str) -> Option<usize> {
    request.iter().rposition(|given| given.eq_ignore_ascii_case(word.as_bytes()))
}

/// The allowances that depend on what has run before.
#[derive(Default)]
pub struct Leveler {
    /// In Redis, the form and order of a stored set follow its choice of algorithm.
    has_stored_sets: bool,
    /// We join the chunks around an edit, so a list may fit one at another time than in Redis.
    has_edited_lists: bool,
    /// Redis's SORT unpacks a sorted set.
    has_sorted: bool,
    /// In Redis, a write to a vector set disturbs WATCH even if it changes nothing.
    has_watched: bool,
}

impl Leveler {
    pub fn note(&mut self, command: &str) {
        self.has_stored_sets |= matches!(command, "sinterstore" | "sunionstore" | "sdiffstore");
        self.has_edited_lists |= matches!(command, "linsert" | "lrem" | "lset");
        self.has_sorted |= matches!(command, "sort" | "sort_ro");
        self.has_watched |= command == "watch";
    }

    pub fn allowance(&self, ruddle: &mut Ruddle, command: &str, request: &Request) -> Allowance {
        let cursor = request.get(1 + usize::from(command != "scan"));
        match command {
            "keys" | "sinter" | "sunion" | "sdiff" => Allowance::Unordered(1),
            "pubsub|channels" | "pubsub|shardchannels" => Allowance::Unordered(1),
            "smembers" | "hkeys" | "hvals" if self.is_hashed(ruddle, request) => {
                Allowance::Unordered(1)
            }
            "hgetall" if self.is_hashed(ruddle, request) => Allowance::Unordered(2),
            _ if command.ends_with("scan") && cursor.is_some_and(|cursor| cursor != b"0") => {
                Allowance::AnyPage
            }
            "hscan" | "zscan" if position(request, "NOVALUES").is_none() => Allowance::Page(2),
            "scan" | "sscan" | "hscan" => Allowance::Page(1),
            "randomkey" | "spop" | "srandmember" | "hrandfield" | "zrandmember" => {
                Allowance::Outline
            }
            "vrandmember" => Allowance::Outline,
            "vsim" | "vinfo" => Allowance::Vectors,
            "vlinks" => Allowance::AnyGraph,
            "object|refcount" | "object|idletime" | "memory|usage" => Allowance::Outline,
            "ttl" | "pttl" | "expiretime" | "pexpiretime" => Allowance::Times,
            "httl" | "hpttl" | "hexpiretime" | "hpexpiretime" => Allowance::Times,
            "xpending" | "xinfo|stream" | "xinfo|consumers" => Allowance::StreamState,
            "xreadgroup" if position(request, "CLAIM").is_some() => Allowance::StreamState,
            "arinfo" if request.len() == 2 => Allowance::StreamState,
            "arinfo" => Allowance::Outline,
            "object|encoding" => {
                Allowance::OtherName(match &*ask(ruddle, "TYPE", request.get(2)) {
                    // Redis 8.8 draws this line by the key's length too; 7.4 and we do not.
                    "string" if ask(ruddle, "OBJECT ENCODING", request.get(2)) == "embstr" => {
                        &["embstr", "raw"]
                    }
                    "set" if self.has_stored_sets => &["intset", "listpack", "hashtable"],
                    "list" if self.has_edited_lists => &["listpack", "quicklist"],
                    "zset" if self.has_sorted => &["listpack", "skiplist"],
                    _ => &[],
                })
            }
            _ => Allowance::None,
        }
    }

    /// False where Redis's answer comes of a plain bug or of chance, and would stay in the data.
    pub fn may_ask(&self, ruddle: &mut Ruddle, command: &str, request: &Request) -> bool {
        let has = |word| position(request, word).is_some();
        let integer = |word: &Vec<u8>| String::from_utf8_lossy(word).parse::<i64>().unwrap_or(0);
        match command {
            // With GET, a malformed digest is answered twice.
            "set" => {
                let digest = position(request, "IFDEQ").or(position(request, "IFDNE"));
                !has("GET")
                    || digest.and_then(|at| request.get(at + 1)).is_none_or(|it| it.len() == 16)
            }
            // CLAIM is dropped for the streams after one whose history is read.
            "xreadgroup" if has("CLAIM") => {
                let ids = position(request, "STREAMS").map_or(&[][..], |at| &request[at + 1..]);
                ids[ids.len() / 2..].is_sorted_by_key(|id| id != b">")
            }
            // A message with an old ID is forgotten at a moment of its timer's.
            "xidmprecord" if request.len() == 5 => {
                let ms = request[4].split(|&byte| byte == b'-').next().unwrap_or_default();
                integer(&ms.to_vec()) >= FUTURE_MS
                    || ask(ruddle, "TYPE", request.get(1)) != "stream"
            }
            // Libraries are listed in the order of a hash table.
            "function|list" => {
                !matches!(ruddle.call(request).reply, Reply::Array(listed) if listed.len() > 1)
            }
            // Only the low 32 bits of the index are used.
            "lset" => i32::try_from(request.get(2).map_or(0, integer)).is_ok(),
            // The range check overflows on a value near the least.
            "bitfield" => !has("OVERFLOW") || request.iter().all(|word| integer(word) >= -1 << 62),
            // Ties keep the order of a hash table, or of an unstable sort.
            "sort" | "sort_ro" if has("BY") => {
                let is_unstable = has("LIMIT") || ask(ruddle, "TYPE", request.get(1)) == "zset";
                !(self.is_hashed(ruddle, request) || has("ALPHA") && is_unstable)
            }
            // Unless names rise with their ranks, a range of them follows a skip list's shape.
            _ if command.starts_with('z') && (command.contains("lex") || has("BYLEX")) => {
                let key = request.get(1 + usize::from(command == "zrangestore"));
                key.is_none_or(|key| {
                    strings(&ruddle.call(&about("ZRANGE", key, "0 -1")).reply).is_sorted()
                })
            }
            "vadd" | "vrem" | "vsetattr" if self.has_watched => false,
            _ => vectors::may_ask(ruddle, command, request),
        }
    }

    /// Whether the first key's order comes from a hash table.
    fn is_hashed(&self, ruddle: &mut Ruddle, request: &Request) -> bool {
        ask(ruddle, "OBJECT ENCODING", request.get(1)) == "hashtable"
            || self.has_stored_sets && ask(ruddle, "TYPE", request.get(1)) == "set"
    }
}

/// Whether a command's reply is exact whatever the data, so that it can be part of EXEC's.
pub fn suits_transactions(command: &str, request: &Request) -> bool {
    let depends_on_data = ["x", "vrem", "sort", "object", "smembers", "hkeys", "hvals", "hgetall"];
    let mut empty = Ruddle::new(ruddle_core::Protocol::Resp2, 0);
    !depends_on_data.iter().any(|start| command.starts_with(start))
        && command != "function|list"
        && !command.contains("lex")
        && !command.ends_with("subscribe")
        && position(request, "BYLEX").or(position(request, "STOREDIST")).is_none()
        && Leveler::default().allowance(&mut empty, command, request) == Allowance::None
}

fn ask(ruddle: &mut Ruddle, question: &str, key: Option<&Vec<u8>>) -> String {
    let reply = ruddle.call(&about(question, key.map_or(&[], |key| key), "")).reply;
    reply.to_string().trim_matches('"').to_owned()
}
