//! Connections that behave as TCP's do: in order, in pieces of any size, with a bounded window.
//!
//! A partition loses nothing. It holds packets back until it heals, or until an end gives up.

use std::collections::{BTreeSet, VecDeque};
use std::ops::RangeInclusive;

use fastrand::Rng;
use ruddle_core::ClientId;

use crate::world::Node;

/// One end of a connection. Side 0 is the one that dialled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    wire: usize,
    side: usize,
}

impl End {
    pub fn other(self) -> Self {
        Self { side: 1 - self.side, ..self }
    }
}

pub enum Packet {
    Dial,
    Accepted,
    Bytes(Vec<u8>),
    /// The connection is closed, refused or reset.
    Closed,
}

#[derive(Default)]
pub struct Socket {
    /// `None` for a client of the test's, which no delay or partition affects.
    pub node: Option<Node>,
    pub port: u16,
    /// What the engine calls it, while it has it.
    pub id: Option<ClientId>,
    pub is_closed: bool,
    /// What has reached a client of the test's.
    pub inbox: Vec<u8>,
    /// On their way here, each with its time of arrival.
    incoming: VecDeque<(u64, Packet)>,
    incoming_bytes: usize,
}

pub struct Network {
    /// For each packet between machines.
    pub delay_ms: RangeInclusive<u64>,
    /// How much may be on its way in one direction.
    pub window_bytes: usize,
    /// From whom to whom nothing gets through.
    pub cuts: BTreeSet<(Node, Node)>,
    wires: Vec<[Socket; 2]>,
    /// The ends with incoming packets.
    busy: BTreeSet<End>,
    /// Such ends that could not be reached, and are left alone until [`Network::retry`].
    stalled: BTreeSet<End>,
}

impl Default for Network {
    fn default() -> Self {
        let (cuts, wires, busy, stalled) = Default::default();
        Self { delay_ms: 1..=1, window_bytes: 256 << 10, cuts, wires, busy, stalled }
    }
}

impl std::ops::Index<End> for Network {
    type Output = Socket;

    fn index(&self, end: End) -> &Socket {
        &self.wires[end.wire][end.side]
    }
}

impl std::ops::IndexMut<End> for Network {
    fn index_mut(&mut self, end: End) -> &mut Socket {
        &mut self.wires[end.wire][end.side]
    }
}

impl Network {
    /// Returns the dialling end, which has yet to send [`Packet::Dial`].
    pub fn open(&mut self, from: Option<Node>, to: Node, port: u16) -> End {
        let wire = self.wires.len();
        let own_port = 32_768 + ((wire + 1) % 32_768) as u16;
        let socket = |node, port| Socket { node, port, ..Socket::default() };
        self.wires.push([socket(from, own_port), socket(Some(to), port)]);
        End { wire, side: 0 }
    }

    fn route(&self, to: End) -> Option<(Node, Node)> {
        self[to.other()].node.zip(self[to].node)
    }

    pub fn send(&mut self, from: End, packet: Packet, now_ms: u64, rng: &mut Rng) {
        let to = from.other();
        let delay_ms = self.route(to).map_or(0, |_| rng.u64(self.delay_ms.clone()));
        if let Packet::Bytes(bytes) = &packet {
            self[to].incoming_bytes += bytes.len();
        }
        self[to].incoming.push_back((now_ms + delay_ms, packet));
        self.busy.insert(to);
    }

    /// Sends as much as the window has room for, and returns how much that was.
    pub fn write(&mut self, from: End, bytes: &[u8], now_ms: u64, rng: &mut Rng) -> usize {
        let room = self.window_bytes.saturating_sub(self[from.other()].incoming_bytes);
        let taken = &bytes[..bytes.len().min(room)];
        let cut = if rng.u8(..4) == 0 { rng.usize(..=taken.len()) } else { 0 };
        for piece in [&taken[..cut], &taken[cut..]].into_iter().filter(|it| !it.is_empty()) {
            self.send(from, Packet::Bytes(piece.into()), now_ms, rng);
        }
        taken.len()
    }

    /// Drops all that is on its way from this end.
    pub fn lose_sent(&mut self, from: End) {
        let socket = &mut self[from.other()];
        (socket.incoming, socket.incoming_bytes) = Default::default();
        self.busy.remove(&from.other());
        self.stalled.remove(&from.other());
    }

    /// The ends that a packet can reach, with when it does.
    pub fn arrivals(&mut self, is_listening: impl Fn(Node) -> bool) -> Vec<(u64, End)> {
        let is_open = |&to: &End| {
            self[to].node.is_none_or(&is_listening)
                && self.route(to).is_none_or(|route| !self.cuts.contains(&route))
        };
        let (open, stalled): (Vec<_>, Vec<_>) = self.busy.iter().copied().partition(is_open);
        for end in stalled {
            self.busy.remove(&end);
            self.stalled.insert(end);
        }
        open.into_iter().map(|to| (self[to].incoming[0].0, to)).collect()
    }

    /// For when a cut has been mended, or a machine listens again.
    pub fn retry(&mut self) {
        self.busy.append(&mut self.stalled);
    }

    pub fn receive(&mut self, at: End, now_ms: u64) -> Option<Packet> {
        let socket = &mut self[at];
        socket.incoming.front().filter(|(ms, _)| *ms <= now_ms)?;
        let (_, packet) = socket.incoming.pop_front()?;
        if let Packet::Bytes(bytes) = &packet {
            socket.incoming_bytes -= bytes.len();
        }
        if socket.incoming.is_empty() {
            self.busy.remove(&at);
        }
        Some(packet)
    }

    /// The open ends at `node` of its connections with `other`.
    pub fn ends_between(&self, node: Node, other: Node) -> Vec<End> {
        let ends = (0..self.wires.len()).flat_map(|wire| [0, 1].map(|side| End { wire, side }));
        ends.filter(|&end| self[end].id.is_some() && self.route(end) == Some((other, node)))
            .collect()
    }
}
