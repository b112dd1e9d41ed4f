//! The numbers of the RDB format, which its reader and its writer share.
//!
//! ```text
//! file    = "REDIS" and four digits, or "VALKEY" and three; records; END; checksum
//! record  = an opcode and its operands, or a key
//! key     = [DEADLINE_MS] [IDLE | FREQUENCY] kind string value
//! payload = kind value version checksum        as DUMP gives it, the version in two bytes
//! ```
//!
//! Lengths and stream IDs are big-endian. Every other number of fixed width is little-endian.

use std::sync::LazyLock;

use crc::{CRC_64_REDIS, Crc, Table};

/// Covers all that comes before it. In a file, zero means that none was computed.
///
/// Its table is made at first use, since 32 KB that do not compress would add to a page's download.
pub static CHECKSUM: LazyLock<Crc<u64, Table<16>>> =
    LazyLock::new(|| Crc::<u64, Table<16>>::new(&CRC_64_REDIS));

pub const REDIS_MAGIC: &[u8] = b"REDIS";
pub const VALKEY_MAGIC: &[u8] = b"VALKEY";

pub mod version {
    /// The first whose files end in a checksum.
    pub const CHECKSUMS: u16 = 5;
    /// The newest that both Redis and Valkey read.
    pub const PORTABLE: u16 = 11;
    /// Redis 7.4's, which added deadlines on hash fields.
    pub const FIELD_DEADLINES: u16 = 12;
    /// Redis 8.8's, which added arrays, and the producers and released entries of streams.
    pub const ARRAYS: u16 = 14;
    /// Redis 8.10's.
    pub const NEWEST_REDIS: u16 = 15;
    /// Valkey 9's. It continues from [`PORTABLE`], and gives later numbers meanings of its own.
    pub const VALKEY: u16 = 80;
}

pub mod opcode {
    /// In Redis: an id, a count, and so many names of fields, which later hashes may share.
    pub const HASH_TEMPLATE: u8 = 242;
    /// In Redis, what modules attach to the next key. In Valkey, a slot migration under way.
    pub const KEY_METADATA: u8 = 243;
    /// Three lengths: a cluster slot, its keys, and those of them with a deadline.
    pub const SLOT_SIZES: u8 = 244;
    /// A string: the source of a function library.
    pub const LIBRARY: u8 = 245;
    /// As the release candidates of Redis 7.0 wrote a function.
    pub const DRAFT_FUNCTION: u8 = 246;
    /// What a module keeps outside keys: its type's ID, then fields as in a [`module`](super::module)'s
    /// value. The first is unsigned, and says whether the record comes before the keys or after them.
    pub const MODULE_AUX: u8 = 247;
    /// A length: the seconds since the next key was used.
    pub const IDLE: u8 = 248;
    /// A byte: the next key's LFU counter.
    pub const FREQUENCY: u8 = 249;
    /// Two strings: a name and a value.
    pub const AUX: u8 = 250;
    /// Two lengths: the database's keys, and those of them with a deadline.
    pub const DATABASE_SIZES: u8 = 251;
    /// Eight bytes: the next key's deadline.
    pub const DEADLINE_MS: u8 = 252;
    /// Four bytes: the same in seconds.
    pub const DEADLINE_SECONDS: u8 = 253;
    /// A length: the database of the keys that follow.
    pub const SELECT: u8 = 254;
    pub const END: u8 = 255;
}

/// The byte before a key, which tells its value's type and layout.
pub mod kind {
    pub const STRING: u8 = 0;
    pub const LIST: u8 = 1;
    pub const SET: u8 = 2;
    pub const SORTED_SET_TEXT_SCORES: u8 = 3;
    pub const HASH: u8 = 4;
    pub const SORTED_SET: u8 = 5;
    pub const DRAFT_MODULE: u8 = 6;
    pub const MODULE: u8 = 7;
    pub const HASH_ZIPMAP: u8 = 9;
    pub const LIST_ZIPLIST: u8 = 10;
    pub const SET_INTSET: u8 = 11;
    pub const SORTED_SET_ZIPLIST: u8 = 12;
    pub const HASH_ZIPLIST: u8 = 13;
    pub const LIST_OF_ZIPLISTS: u8 = 14;
    pub const STREAM_1: u8 = 15;
    pub const HASH_LISTPACK: u8 = 16;
    pub const SORTED_SET_LISTPACK: u8 = 17;
    /// Each node is a [`node`](super::node) tag and a string.
    pub const LIST_OF_NODES: u8 = 18;
    /// Adds the first and highest deleted IDs, and the counts of entries added and read.
    pub const STREAM_2: u8 = 19;
    pub const SET_LISTPACK: u8 = 20;
    /// Adds when each consumer was last active.
    pub const STREAM_3: u8 = 21;
    /// In Valkey: each field and value is followed by a deadline of eight bytes, or -1.
    pub const VALKEY_TIMED_HASH: u8 = 22;
    /// As [`TIMED_HASH`], with whole deadlines and no earliest one.
    pub const DRAFT_TIMED_HASH: u8 = 22;
    /// As [`TIMED_HASH_LISTPACK`], with no earliest deadline.
    pub const DRAFT_TIMED_HASH_LISTPACK: u8 = 23;
    /// The earliest deadline in eight bytes, and a count. Before each field and value is a length:
    /// zero for no deadline, or else one more than its distance from the earliest.
    pub const TIMED_HASH: u8 = 24;
    /// The earliest deadline in eight bytes, and a listpack of field, value and deadline or zero.
    pub const TIMED_HASH_LISTPACK: u8 = 25;
    /// Adds what idempotent producers have sent.
    pub const STREAM_4: u8 = 26;
    /// Adds each group's pending entries that XNACK has left with no consumer.
    pub const STREAM_5: u8 = 27;
    pub const ARRAY: u8 = 28;
    /// A [`template`](super::template), and then as [`TEMPLATED_HASH_LISTPACK`], whose id is void.
    pub const HASH_LISTPACK_WITH_TEMPLATE: u8 = 29;
    /// A listpack of a template's id, and then a value for each of its names.
    pub const TEMPLATED_HASH_LISTPACK: u8 = 30;
    /// A [`template`](super::template), and a string for each of its names.
    pub const HASH_WITH_TEMPLATE: u8 = 31;
    /// A template's id as a length, and a string for each of its names.
    pub const TEMPLATED_HASH: u8 = 32;
    pub const RATE_LIMITER: u8 = 33;
}

/// The length that begins a template which is part of a value.
pub mod template {
    /// A listpack of names follows.
    pub const PACKED_NAMES: u64 = 0;
    /// A count follows, and so many strings.
    pub const LOOSE_NAMES: u64 = 1;
}

/// The first byte of a length. A string is a length and its bytes, or one of the last four forms.
pub mod length {
    /// Below this, the byte is the length. With this bit, its low six bits and the next byte are.
    pub const BITS_14: u8 = 0x40;
    pub const BITS_32: u8 = 0x80;
    pub const BITS_64: u8 = 0x81;
    pub const INT_8: u8 = 0xc0;
    pub const INT_16: u8 = 0xc1;
    pub const INT_32: u8 = 0xc2;
    /// The compressed length, the original length, and the compressed bytes.
    pub const LZF: u8 = 0xc3;
}

/// What the string of a list's node is.
pub mod node {
    pub const ELEMENT: u64 = 1;
    pub const LISTPACK: u64 = 2;
}

/// The flags of an entry in a stream's listpack.
pub mod entry_flag {
    pub const DELETED: i64 = 1;
    pub const SHARES_NAMES: i64 = 2;
}

/// A module's value is its type's ID, as a length, and then fields, each after one of these tags.
pub mod module {
    pub const END: u64 = 0;
    /// A length follows either.
    pub const SIGNED: u64 = 1;
    pub const UNSIGNED: u64 = 2;
    /// Eight bytes follow.
    pub const DOUBLE: u64 = 4;
    pub const STRING: u64 = 5;

    /// When a record is to be loaded.
    pub const BEFORE_KEYS: u64 = 1;
    pub const AFTER_KEYS: u64 = 2;

    /// An ID is a name of nine of these characters, the first in the top bits, and then a version.
    pub const ALPHABET: &[u8; 64] =
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    pub const VERSION_BITS: u32 = 10;

    pub const fn id(name: &[u8; 9], version: u64) -> u64 {
        let (mut id, mut at) = (0, 0);
        while at < name.len() {
            let mut letter = 0;
            while ALPHABET[letter] != name[at] {
                letter += 1;
            }
            (id, at) = (id << 6 | letter as u64, at + 1);
        }
        id << VERSION_BITS | version
    }
}
