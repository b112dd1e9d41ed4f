//! Clients that follow redirects, and remember what they were promised.

use std::collections::{BTreeMap, BTreeSet};

use ruddle_core::Reply;

use super::{Slot, View, owner, texts};
use crate::world::{Client, Node, World};

const KEYS_PER_SLOT: usize = 6;
const MAX_REDIRECTS: usize = 5;

/// Add numbers to lists, each of them once.
pub struct Writers {
    /// For each key, its slot and the numbers that were acknowledged.
    lists: BTreeMap<String, (Slot, BTreeSet<u64>)>,
    last: u64,
    unanswered: Vec<Write>,
}

struct Write {
    key: String,
    number: u64,
    client: Client,
    redirects: usize,
}

impl Writers {
    pub fn new(world: &mut World, slots: usize) -> Self {
        let mut lists = BTreeMap::new();
        for _ in 0..slots {
            let tag = world.rng.u32(..);
            let slot =
                world.call(0, &format!("CLUSTER KEYSLOT {tag}")).to_string().parse().unwrap();
            let keys = (0..KEYS_PER_SLOT).map(|number| format!("{{{tag}}}{number}"));
            lists.extend(keys.map(|key| (key, (slot, BTreeSet::new()))));
        }
        Self { lists, last: 0, unanswered: Vec::new() }
    }

    pub fn slots(&self) -> BTreeSet<Slot> {
        self.lists.values().map(|(slot, _)| *slot).collect()
    }

    /// Sends a write to any node, and follows up the replies that have come. It does not wait.
    pub fn write(&mut self, world: &mut World) {
        let key = world.rng.choice(self.lists.keys()).unwrap().clone();
        let node = world.rng.usize(..world.machines.len());
        self.last += 1;
        let client = world.connect(node);
        self.send(world, Write { key, number: self.last, client, redirects: 0 });
        for _ in 0..3 {
            world.advance(0);
            self.collect(world);
        }
    }

    fn send(&mut self, world: &mut World, write: Write) {
        world.send(write.client, &format!("RPUSH {} {}", write.key, write.number));
        self.unanswered.push(write);
    }

    fn collect(&mut self, world: &mut World) {
        for write in std::mem::take(&mut self.unanswered) {
            match world.replies(write.client).pop() {
                None | Some(Reply::Status(_)) => {
                    self.unanswered.extend((!world.is_closed(write.client)).then_some(write));
                }
                Some(reply) => {
                    world.disconnect(write.client);
                    self.conclude(world, write, &reply.to_string());
                }
            }
        }
    }

    fn conclude(&mut self, world: &mut World, write: Write, reply: &str) {
        match reply.split([' ', ':']).collect::<Vec<_>>()[..] {
            [_length] => _ = self.lists.get_mut(&write.key).unwrap().1.insert(write.number),
            [_, code @ ("MOVED" | "ASK"), _slot, ip, _port] if write.redirects < MAX_REDIRECTS => {
                let node: Node = world.find(ip).expect(reply);
                let client = world.connect(node);
                if code == "ASK" {
                    world.send(client, "ASKING");
                }
                self.send(world, Write { client, redirects: write.redirects + 1, ..write });
            }
            [_, "MOVED" | "ASK" | "CLUSTERDOWN" | "NOREPLICAS" | "LOADING" | "TRYAGAIN", ..] => {}
            _ => panic!("a write was answered with {reply}"),
        }
    }

    pub fn acknowledged(&self) -> usize {
        self.lists.values().map(|(_, numbers)| numbers.len()).sum()
    }

    /// The acknowledged numbers that the slots' owners do not have. They must have none twice.
    pub fn lost(&self, world: &mut World, view: &View) -> Vec<(String, u64)> {
        let mut lost = Vec::new();
        for (key, (slot, acknowledged)) in &self.lists {
            let reply = world.call(owner(view, *slot).unwrap(), &format!("LRANGE {key} 0 -1"));
            let items = texts(reply).unwrap();
            let kept: BTreeSet<u64> = items.iter().map(|item| item.parse().unwrap()).collect();
            assert_eq!(kept.len(), items.len(), "a write has run twice");
            lost.extend(acknowledged.difference(&kept).map(|&it| (format!("{key} in {slot}"), it)));
        }
        lost
    }
}
