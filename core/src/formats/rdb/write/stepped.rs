//! What DUMP gives for a frozen value, written in steps.

use std::mem;

use super::encoder::Encoder;
use super::value::{Cursor, frozen_kind};
use super::{seal, version_for};
use crate::keyspace::values::frozen::FrozenValue;

pub struct SteppedPayload {
    bytes: Vec<u8>,
    cursor: Cursor,
}

impl SteppedPayload {
    pub fn begin(value: &FrozenValue) -> Self {
        let kind = frozen_kind(value, value.field_deadline_floor());
        Self { bytes: vec![kind], cursor: Cursor::default() }
    }

    /// Writes a piece, and adds its work to `cost`, in bytes. After the last it gives the payload.
    pub fn advance(&mut self, value: &mut FrozenValue, cost: &mut usize) -> Option<Vec<u8>> {
        let (mut encoder, floor) =
            (Encoder::new(&mut self.bytes, None), value.field_deadline_floor());
        let is_whole = self.cursor.advance(&mut encoder, value, floor);
        *cost += encoder.cost;
        let version = version_for(self.bytes[0]);
        is_whole.then(|| seal(mem::take(&mut self.bytes), version))
    }
}
