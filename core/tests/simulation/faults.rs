//! What can go wrong with machines and with the network.

use crate::network::Packet;
use crate::world::{Node, World};

impl World {
    /// Gives this run delays, a window and clocks of its own. For after the machines are added.
    pub fn roughen(&mut self) {
        let rng = &mut self.rng;
        self.network.delay_ms = 0..=[1, 5, 40][rng.usize(..3)];
        self.network.window_bytes = [2 << 10, 16 << 10, 256 << 10][rng.usize(..3)];
        self.disk_ms = 0..=[0, 2, 10][rng.usize(..3)];
        self.machines.iter_mut().for_each(|machine| machine.skew_ms += rng.i64(0..500));
    }

    /// Starts the process, from what is on its disk.
    pub fn start(&mut self, node: Node) {
        self.note(node, "STARTS");
        self.machines[node].start(self.now_ms, &mut self.rng);
        self.network.retry();
    }

    /// As `kill -9` does: connections close, and the disk has all that was written.
    pub fn kill(&mut self, node: Node) {
        self.note(node, "ENDS");
        self.network.retry();
        let machine = &mut self.machines[node];
        machine.disk = machine.disk.after_kill();
        for end in machine.process.take().into_iter().flat_map(|it| it.sockets.into_values()) {
            self.network[end].id = None;
            self.post(end, Packet::Closed);
        }
    }

    /// No other machine is told, and the disk may lose what was not synced.
    pub fn cut_power(&mut self, node: Node) {
        self.note(node, "LOSES POWER");
        let machine = &mut self.machines[node];
        (machine.disk, machine.has_power) = (machine.disk.after_power_cut(&mut self.rng), false);
        for end in machine.process.take().into_iter().flat_map(|it| it.sockets.into_values()) {
            self.network[end].id = None;
            match self.network[end.other()].node {
                Some(_) => self.network.lose_sent(end),
                None => self.post(end, Packet::Closed),
            }
        }
    }

    /// As SIGSTOP and SIGCONT do.
    pub fn freeze(&mut self, node: Node, is_frozen: bool) {
        self.note(node, if is_frozen { "FREEZES" } else { "THAWS" });
        self.network.retry();
        let Some(process) = self.machines[node].enter(self.now_ms) else { return };
        process.is_frozen = is_frozen;
        let ends: Vec<_> = process.sockets.values().copied().collect();
        ends.into_iter().for_each(|end| self.flush(end));
    }

    /// Nothing gets from one to the other, until [`World::heal`].
    pub fn block(&mut self, from: Node, to: Node) {
        self.note(from, format!("CANNOT REACH {}", self.machines[to].name));
        self.network.cuts.insert((from, to));
    }

    /// Parts these machines from all the others.
    pub fn isolate(&mut self, group: &[Node]) {
        for &node in group {
            self.note(node, "IS CUT OFF");
            let others = (0..self.machines.len()).filter(|other| !group.contains(other));
            self.network.cuts.extend(others.flat_map(|other| [(node, other), (other, node)]));
        }
    }

    pub fn heal(&mut self) {
        self.note(0, "THE NETWORK HEALS");
        self.network.cuts.clear();
        self.network.retry();
    }

    /// Breaks the connections between two machines, and loses what is on its way.
    pub fn reset_connections(&mut self, node: Node, other: Node) {
        self.note(node, format!("LOSES ITS CONNECTIONS WITH {}", self.machines[other].name));
        let ends = [self.network.ends_between(node, other), self.network.ends_between(other, node)];
        for end in ends.concat() {
            self.network.lose_sent(end.other());
            self.post(end.other(), Packet::Closed);
        }
    }

    /// Starts or thaws the process, whichever it needs.
    pub fn revive(&mut self, node: Node) {
        match &self.machines[node].process {
            None => self.start(node),
            Some(process) if process.is_frozen => self.freeze(node, false),
            Some(_) => {}
        }
    }

    /// Ends every fault.
    pub fn mend(&mut self) {
        self.heal();
        (0..self.machines.len()).for_each(|node| self.revive(node));
    }

    /// Begins or ends one fault at random. Only a machine among `mortal` may lose its process.
    pub fn disturb(&mut self, mortal: &[Node]) {
        let [node, other] = [(); 2].map(|()| self.rng.usize(..self.machines.len()));
        let may_die = mortal.contains(&node) && self.machines[node].process.is_some();
        match self.rng.u8(..12) {
            0 if may_die => self.kill(node),
            1 if may_die => self.cut_power(node),
            2 => self.freeze(node, true),
            3 => self.isolate(&[node, other]),
            4 if node != other => self.block(node, other),
            5 | 6 if node != other => self.reset_connections(node, other),
            7 => self.heal(),
            8 | 9 => self.mend(),
            _ => self.revive(node),
        }
    }
}
