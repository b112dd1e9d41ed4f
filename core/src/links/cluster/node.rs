//! What one node knows of another, or of itself.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;

use crate::engine::ClientId;
use crate::keyspace::slots::SlotSet;

pub const ID_BYTES: usize = 40;

/// Names a node or a shard: 40 digits and small letters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId([u8; ID_BYTES]);

impl NodeId {
    pub fn random(rng: &mut Rng) -> Self {
        Self(std::array::from_fn(|_| rng.digit(16) as u8))
    }

    /// A password of the same form. The engine's generator will not do, since replies reveal it.
    pub fn secret(seed: u128) -> Self {
        let digest =
            sha1_smol::Sha1::from([&b"cluster"[..], &seed.to_le_bytes()].concat()).digest();
        Self::parse(digest.to_string().as_bytes()).expect("SHA-1 has 40 digits")
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        for byte in text {
            if !matches!(byte, b'0'..=b'9' | b'a'..=b'z') {
                return None;
            }
        }
        text.try_into().ok().map(Self)
    }
}

impl AsRef<[u8]> for NodeId {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(str::from_utf8(&self.0).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A port that a node does not have is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    /// Empty while it is not known. `cluster-announce-ip` may have made it a name.
    pub ip: String,
    pub port: u16,
    pub tls_port: u16,
    pub bus_port: u16,
}

impl Address {
    pub fn client_port(&self, uses_tls: bool) -> u16 {
        if uses_tls { self.tls_port } else { self.port }
    }

    /// The bus and nodes.conf give first the port that speaks as the bus does, then the other.
    pub fn from_ports(ip: String, [first, other]: [u16; 2], bus_port: u16, uses_tls: bool) -> Self {
        let (port, tls_port) = if uses_tls { (other, first) } else { (first, other) };
        Self { ip, port, tls_port, bus_port }
    }

    pub fn is_known(&self) -> bool {
        !self.ip.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// An address that has not answered yet. Its id is made up.
    Stranger,
    Primary,
    /// Gossip says that a node is a replica, but not whose.
    Replica(Option<NodeId>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Health {
    Sound,
    /// Silent towards this node for `cluster-node-timeout`.
    Suspected,
    /// Silent towards a majority of the voters.
    Failed,
}

/// Times are on the monotonic clock.
pub struct Node {
    pub id: NodeId,
    /// Shared by a primary and its replicas, and kept through a failover.
    pub shard: NodeId,
    pub address: Address,
    pub hostname: String,
    pub name: String,
    pub role: Role,
    /// Of two claims to a slot, the one with the higher epoch wins.
    pub config_epoch: u64,
    pub slots: SlotSet,
    /// How far it is in its shard's replication stream.
    pub offset: u64,
    pub never_stands: bool,
    /// It has last said that some of its slots may have moved without its knowing.
    pub is_in_doubt: bool,
    /// Other primaries should spare it a replica, although it has none that has failed.
    pub merits_replica: bool,
    pub health: Health,
    pub failed_ms: u64,
    /// The voters that find it silent, and when each last said so.
    pub reports: BTreeMap<NodeId, u64>,
    /// When this node last voted for one of its replicas.
    pub voted_ms: Option<u64>,
    pub contact: Contact,
}

#[derive(Default)]
pub struct Contact {
    pub outbound: Option<ClientId>,
    pub inbound: Option<ClientId>,
    pub next_dial_ms: u64,
    /// Since when it has owed an answer: to a ping, or to an attempt to connect.
    pub asked_ms: Option<u64>,
    /// When it last answered a ping, of this node's or by hearsay.
    pub answered_ms: Option<u64>,
    /// When anything last came from it.
    pub heard_ms: Option<u64>,
    /// It may not know this node yet, and so is sent MEET in place of PING.
    pub needs_introduction: bool,
    /// Redis 6 ignores a heartbeat that has extensions.
    pub knows_extensions: bool,
    /// It is Ruddle or Redis 8. Redis 7 would log the secret's extension, and Valkey misread it.
    pub takes_secret: bool,
}

impl Node {
    pub fn new(id: NodeId, shard: NodeId, role: Role, address: Address) -> Self {
        Self {
            id,
            shard,
            address,
            hostname: String::new(),
            name: String::new(),
            role,
            config_epoch: 0,
            slots: SlotSet::default(),
            offset: 0,
            never_stands: false,
            is_in_doubt: false,
            merits_replica: false,
            health: Health::Sound,
            failed_ms: 0,
            reports: BTreeMap::new(),
            voted_ms: None,
            contact: Contact::default(),
        }
    }

    pub fn is_primary(&self) -> bool {
        matches!(self.role, Role::Primary)
    }

    pub fn is_replica(&self) -> bool {
        matches!(self.role, Role::Replica(_))
    }

    pub fn is_stranger(&self) -> bool {
        matches!(self.role, Role::Stranger)
    }

    pub fn is_sound(&self) -> bool {
        matches!(self.health, Health::Sound)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.health, Health::Failed)
    }

    /// Only a primary has slots, and each that has some has a vote.
    pub fn is_voter(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn primary(&self) -> Option<NodeId> {
        if let Role::Replica(primary) = self.role { primary } else { None }
    }
}

/// As a line of the log names it.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Address { ip, port, tls_port, .. } = &self.address;
        match self.name.as_str() {
            "" => write!(out, "{} ({ip}:{})", self.id, if *port == 0 { tls_port } else { port }),
            name => write!(out, "{} ({name})", self.id),
        }
    }
}
