//! Moving slots, and closing those that a fault has left open, by the commands that redis-cli sends.

use super::{Slot, View, obeys, owner, text, texts};
use crate::machine::PORT;
use crate::world::{Node, World};

/// One slot's migration, a command at a time.
pub struct Move {
    pub slot: Slot,
    source: Node,
    target: Node,
    source_id: String,
    target_id: String,
    stage: usize,
}

pub enum Progress {
    Going,
    Done,
    Interrupted,
}

fn keys(world: &mut World, node: Node, slot: Slot, count: usize) -> Option<Vec<String>> {
    texts(world.try_call(node, &format!("CLUSTER GETKEYSINSLOT {slot} {count}"))?)
}

fn migrate(world: &World, target: Node, option: &str, keys: &[String]) -> String {
    let ip = &world.machines[target].ip;
    format!("MIGRATE {ip} {PORT} '' 0 1000 {option} KEYS {}", keys.join(" "))
}

impl Move {
    pub fn new(view: &View, slot: Slot, target: Node) -> Option<Self> {
        let source = owner(view, slot).filter(|&source| source != target)?;
        let [source_id, target_id] = [source, target].map(|node| view[&node].id.clone());
        Some(Self { slot, source, target, source_id, target_id, stage: 0 })
    }

    /// `option` is MIGRATE's.
    pub fn step(&mut self, world: &mut World, option: &str) -> Progress {
        let set = |state: &str, id: &str| format!("CLUSTER SETSLOT {} {state} {id}", self.slot);
        let (node, order) = match self.stage {
            0 => (self.target, set("IMPORTING", &self.source_id)),
            1 => (self.source, set("MIGRATING", &self.target_id)),
            2 => match keys(world, self.source, self.slot, 2).as_deref() {
                None => return Progress::Interrupted,
                Some([]) => (self.target, set("NODE", &self.target_id)),
                Some(keys) => (self.source, migrate(world, self.target, option, keys)),
            },
            3 => (self.source, set("NODE", &self.target_id)),
            _ => return Progress::Done,
        };
        world.note(node, &order);
        self.stage += usize::from(!order.starts_with("MIGRATE"));
        if obeys(world, node, &order) { Progress::Going } else { Progress::Interrupted }
    }
}

/// Leaves all keys of a slot with one owner. Where a key is in two places, that which clients were
/// being sent to is kept.
pub fn fix(world: &mut World, view: &View, slot: Slot) {
    let mut owner = owner(view, slot).unwrap();
    let lines = text(world.call(owner, "CLUSTER NODES")).unwrap();
    let is_target = |id: &str| lines.contains(&format!("[{slot}->-{id}]"));
    let primaries = || view.iter().filter(|(_, it)| it.flags == "master").map(|(node, _)| *node);
    if let Some(target) = primaries().find(|node| is_target(&view[node].id)) {
        let mut rest = Move::new(view, slot, target).unwrap();
        while let Progress::Going = rest.step(world, "REPLACE") {}
        owner = target;
    }
    for node in primaries() {
        let strays = keys(world, node, slot, 100).filter(|_| node != owner);
        for key in strays.into_iter().flatten() {
            world.note(node, format!("HAS A STRAY KEY IN {slot}"));
            world.call(node, &format!("CLUSTER SETSLOT {slot} IMPORTING {}", view[&owner].id));
            let is_known = world.call(owner, &format!("EXISTS {key}")).to_string() == "1";
            if is_known {
                let name = world.machines[node].name;
                world.run(&format!("{name} ASKING; DEL {key} => …\n+100ms"));
            } else {
                world.call(node, &migrate(world, owner, "", &[key]));
            }
        }
        // A source that has given its last slot away is a replica by now.
        obeys(world, node, &format!("CLUSTER SETSLOT {slot} STABLE"));
    }
}
