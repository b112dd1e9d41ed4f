//! Writing RDB: a [`Snapshot`] of the keyspace, or the [`payload`] of one value.
//!
//! Both have the lowest version that holds their data. That is 11, which Redis and Valkey read, unless
//! a hash has fields with deadlines, or there is something that came with Redis 8.8.

mod encoder;
mod extension;
mod list;
mod listpack;
mod lzf;
mod snapshot;
mod stepped;
mod stream;
#[cfg(test)]
mod tests;
mod value;

pub use snapshot::{Derived, Omission, Omitted, Options, Snapshot, bare_cells};
pub use stepped::SteppedPayload;

use super::format::{CHECKSUM, kind, version};
use crate::keyspace::values::{Record, hash};
use encoder::Encoder;
use lzf::Compressor;

/// The lowest version that is written for a value of this kind.
fn version_for(kind: u8) -> u16 {
    match kind {
        kind::TIMED_HASH | kind::TIMED_HASH_LISTPACK => version::FIELD_DEADLINES,
        kind::STREAM_5 | kind::ARRAY => version::ARRAYS,
        _ => version::PORTABLE,
    }
}

/// A value as DUMP gives it.
pub fn payload(record: &Record, compress: bool) -> Vec<u8> {
    let (mut out, mut compressor) = (Vec::new(), compress.then(Compressor::default));
    let deadline_floor = hash::field_deadline_floor(record);
    let mut encoder = Encoder::new(&mut out, compressor.as_mut());
    let kind = value::kind(record, deadline_floor);
    encoder.byte(kind);
    value::write(&mut encoder, record, deadline_floor);
    seal(out, version_for(kind))
}

/// What FUNCTION DUMP gives.
pub fn libraries_payload<'a>(sources: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let (mut out, mut compressor) = (Vec::new(), Compressor::default());
    let mut encoder = Encoder::new(&mut out, Some(&mut compressor));
    for source in sources {
        encoder.byte(super::format::opcode::LIBRARY);
        encoder.string(source);
    }
    seal(out, version::PORTABLE)
}

fn seal(mut out: Vec<u8>, version: u16) -> Vec<u8> {
    out.extend(version.to_le_bytes());
    out.extend(CHECKSUM.checksum(&out).to_le_bytes());
    out
}
