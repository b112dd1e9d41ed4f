//! The messages of the cluster bus, version 1. Numbers are big-endian.
//!
//! Every message begins with the same 2,256 bytes:
//!
//! | at | field | at | field |
//! |---|---|---|---|
//! | 0 | `RCmb` | 80 | slots: a replica gives its primary's |
//! | 4 | length of it all | 2128 | primary, or zeros |
//! | 8 | version, port | 2168 | announced IP, or zeros |
//! | 12 | kind, number of rumours | 2214 | number of extensions, 30 spare bytes |
//! | 16 | current epoch, config epoch, offset | 2246 | other port, bus port, node flags |
//! | 40 | sender | 2252 | cluster state, 3 bytes of message flags |

mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::{Malformed, frame_len};

use super::node::{Address, Health, NodeId, Role};
use crate::keyspace::slots::SlotSet;

const SIGNATURE: &[u8; 4] = b"RCmb";
const VERSION: u16 = 1;
const HEADER_BYTES: usize = 2256;
const IP_BYTES: usize = 46;
const SPARE_BYTES: usize = 30;
const EXTENSION_HEADER_BYTES: usize = 8;

mod node_flag {
    pub const PRIMARY: u16 = 1;
    pub const REPLICA: u16 = 2;
    pub const SUSPECTED: u16 = 4;
    pub const FAILED: u16 = 8;
    pub const MYSELF: u16 = 16;
    pub const NO_ADDRESS: u16 = 64;
    pub const NEVER_STANDS: u16 = 512;
}

mod message_flag {
    pub const PAUSED: u8 = 1;
    pub const FORCED: u8 = 2;
    pub const KNOWS_EXTENSIONS: u8 = 4;
}

/// In the last byte of the message flags, which neither Redis nor Valkey reads.
mod own_flag {
    pub const TAKES_SECRET: u8 = 128;
    pub const IN_DOUBT: u8 = 64;
}

mod extension {
    pub const HOSTNAME: u16 = 0;
    pub const NAME: u16 = 1;
    pub const FORGOTTEN: u16 = 2;
    pub const SHARD: u16 = 3;
    /// Valkey has an IPv4 address under this number, which never looks like a secret.
    pub const SECRET: u16 = 4;
}

/// In the order of their numbers on the bus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ping,
    Pong,
    Meet,
    Fail,
    Publish,
    VoteRequest,
    Vote,
    Update,
    PauseRequest,
    Module,
    ShardPublish,
}

impl Kind {
    /// With the names that CLUSTER INFO counts them under.
    pub const ALL: [(Self, &str); 11] = [
        (Self::Ping, "ping"),
        (Self::Pong, "pong"),
        (Self::Meet, "meet"),
        (Self::Fail, "fail"),
        (Self::Publish, "publish"),
        (Self::VoteRequest, "auth-req"),
        (Self::Vote, "auth-ack"),
        (Self::Update, "update"),
        (Self::PauseRequest, "mfstart"),
        (Self::Module, "module"),
        (Self::ShardPublish, "publishshard"),
    ];

    fn from_number(number: u16) -> Option<Self> {
        Self::ALL.get(usize::from(number)).map(|(kind, _)| *kind)
    }
}

#[derive(Debug, PartialEq)]
pub struct Message<'a> {
    pub kind: Kind,
    pub header: Header,
    pub body: Body<'a>,
}

/// What the sender says of itself.
#[derive(Debug, PartialEq)]
pub struct Header {
    pub sender: NodeId,
    pub primary: Option<NodeId>,
    /// Without an IP, the sender is where its connection comes from.
    pub address: Address,
    pub current_epoch: u64,
    /// A replica gives its primary's, as it does with `slots`.
    pub config_epoch: u64,
    pub slots: SlotSet,
    pub offset: u64,
    pub never_stands: bool,
    pub is_cluster_down: bool,
    /// It holds writes back for a manual failover, so `offset` is final.
    pub is_paused: bool,
    /// It asks for votes although its primary has not failed.
    pub is_forced: bool,
    pub knows_extensions: bool,
    /// Only Ruddle says so. Redis 8 shows it by sending a secret.
    pub takes_secret: bool,
    /// Some of `slots` may have moved without its knowing.
    pub is_in_doubt: bool,
}

#[derive(Debug, PartialEq)]
pub enum Body<'a> {
    Empty,
    /// Of a ping, a pong or a meet.
    Heartbeat(Heartbeat),
    Failed(NodeId),
    Published {
        channel: &'a [u8],
        payload: &'a [u8],
    },
    /// A later claim than the one that the receiver has made.
    Claim {
        owner: NodeId,
        epoch: u64,
        slots: SlotSet,
    },
}

#[derive(Debug, Default, PartialEq)]
pub struct Heartbeat {
    pub rumours: Vec<Rumour>,
    pub hostname: String,
    pub name: String,
    pub shard: Option<NodeId>,
    pub secret: Option<NodeId>,
    /// Nodes to forget, and for how many seconds not to learn of them again.
    pub forgotten: Vec<(NodeId, u64)>,
}

/// What the sender says of a third node. Times are Unix seconds, or zero.
#[derive(Debug, PartialEq)]
pub struct Rumour {
    pub id: NodeId,
    pub address: Address,
    pub role: Role,
    pub health: Health,
    pub asked: u32,
    pub answered: u32,
}
