//! Clients that write, and remember what they were promised.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use ruddle_core::Reply;

use crate::world::{Client, Node, World};

/// Adds numbers to one list, each of them once.
pub struct Ledger {
    key: String,
    last: u64,
    /// For each machine, a client and the numbers that it has no reply to yet.
    clients: BTreeMap<Node, (Client, VecDeque<u64>)>,
    pub acknowledged: BTreeSet<u64>,
}

impl Ledger {
    pub fn new(key: &str) -> Self {
        Self { key: key.into(), last: 0, clients: BTreeMap::new(), acknowledged: BTreeSet::new() }
    }

    /// Sends a short pipeline of writes, and does not wait.
    pub fn write(&mut self, world: &mut World, node: Node) {
        self.collect(world);
        let (client, unanswered) =
            self.clients.entry(node).or_insert_with(|| (world.connect(node), VecDeque::new()));
        for _ in 0..world.rng.u8(1..=3) {
            self.last += 1;
            unanswered.push_back(self.last);
            world.send(*client, &format!("RPUSH {} {}", self.key, self.last));
        }
    }

    fn collect(&mut self, world: &mut World) {
        self.clients.retain(|_, (client, unanswered)| {
            for reply in world.replies(*client) {
                let number = unanswered.pop_front().expect("a reply has its request");
                self.acknowledged.extend((!matches!(reply, Reply::Error(_))).then_some(number));
            }
            !world.is_closed(*client)
        });
    }

    /// The acknowledged numbers that `node` does not have. It must have none twice.
    #[track_caller]
    pub fn lost(&mut self, world: &mut World, node: Node) -> Vec<u64> {
        self.collect(world);
        let Reply::Array(items) = world.call(node, &format!("LRANGE {} 0 -1", self.key)) else {
            panic!("LRANGE gives an array")
        };
        let number = |item: &Reply| item.to_string().trim_matches('"').parse().unwrap();
        let kept: BTreeSet<u64> = items.iter().map(number).collect();
        assert_eq!(kept.len(), items.len(), "a write has run twice");
        self.acknowledged.difference(&kept).copied().collect()
    }
}

/// With `#` for a digit. Most depend on chance or the clock, or have several effects.
const WRITES: &[&str] = &[
    "SET s# #",
    "SET s# # PX #01",
    "INCR s#",
    "INCRBYFLOAT f# 0.#",
    "GETEX s# PX #01",
    "SETRANGE big# 3#00 x",
    "PEXPIRE l# #01",
    "RPUSH l# # # #",
    "LMOVE l# l# LEFT RIGHT",
    "BLPOP l# l# 0.#1",
    "SADD t# # # #",
    "SPOP t# 2",
    "SUNIONSTORE t# t# t#",
    "HSET h# # # # #",
    "HINCRBY h# # 1",
    "HPEXPIRE h# #01 FIELDS 2 # #",
    "ZINCRBY z# 0.# #",
    "ZPOPMIN z#",
    "XADD x# MAXLEN ~ 3 * n #",
    "XGROUP CREATE x# g 0 MKSTREAM",
    "XREADGROUP GROUP g c# STREAMS x# >",
    "PFADD p# #",
    "PFCOUNT p#",
    "BF.ADD b# #",
    "TOPK.RESERVE o# 2 1 2 0.9",
    "TOPK.INCRBY o# # 1# # #",
    "TDIGEST.CREATE d# COMPRESSION 2",
    "TDIGEST.ADD d# # #.# ## -# 1#",
    "TDIGEST.QUANTILE d# 0.5",
    "RENAME s# s#",
    "MOVE s# 1",
    "SWAPDB 1 2",
    "SELECT #",
    "PUBLISH news #",
    "MULTI; INCR s#; SPOP t#; SELECT #; SET s# #; EXEC",
];

/// A pipeline that changes data of some type, but never a [`Ledger`]'s.
pub fn random_writes(rng: &mut Rng) -> Vec<String> {
    let pattern = WRITES[rng.usize(..WRITES.len())];
    let text: String =
        pattern.chars().map(|it| if it == '#' { rng.digit(3) } else { it }).collect();
    text.split("; ").map(String::from).collect()
}
