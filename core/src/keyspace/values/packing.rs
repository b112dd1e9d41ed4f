//! An extension's small values, which lie in the key's record as those of the classic types do.
//!
//! Such a record has no room to name its [`Kind`], only a tag. So each kind that packs takes one of
//! the last tags, and is entered under it when its first value is made. An entry never changes, and
//! is the same for every engine.

use std::sync::OnceLock;

use super::Record;
use super::extension::{Kind, ModuleOut};

const SLOTS: usize = 4;
const FIRST_TAG: u8 = 16 - SLOTS as u8;

pub struct Packing {
    pub kind: &'static Kind,
    /// Below four, and no other kind's.
    pub slot: u8,
    /// As [`Value::save`](super::extension::Value::save), from the packed bytes.
    pub save: fn(&[u8], &mut dyn ModuleOut),
}

static PACKINGS: [OnceLock<&Packing>; SLOTS] = [const { OnceLock::new() }; SLOTS];

impl Packing {
    #[inline]
    pub(super) fn tag(&'static self) -> u8 {
        let entered = PACKINGS[usize::from(self.slot)].get_or_init(|| self);
        assert!(entered.kind == self.kind, "two kinds have one slot");
        FIRST_TAG + self.slot
    }
}

impl Record {
    /// `None` unless it holds an extension's packed value.
    #[inline]
    pub fn packing(&self) -> Option<&'static Packing> {
        let slot = self.tag().checked_sub(FIRST_TAG).filter(|_| !self.is_boxed())?;
        PACKINGS[usize::from(slot)].get().copied()
    }

    /// Of a record that is known to hold such a value. It is apart so that other types stay quick.
    #[inline(never)]
    pub(in crate::keyspace) fn packed_kind(&self) -> &'static Kind {
        self.packing().expect("a tag is entered before it is used").kind
    }

    /// The deadline stays. `bytes` may not be empty.
    #[inline]
    pub fn set_packed_extension(&mut self, packing: &'static Packing, bytes: &[u8]) {
        self.set_inline(packing.tag(), bytes);
    }
}
