//! Which other servers can take a value, or follow a write to it.

use super::values::extension::Kind;
use super::values::{Large, Record};
use super::{Db, Entry};

/// The least that a server must be, in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    /// Redis 7.4 and Valkey will do.
    #[default]
    Nothing,
    Redis8,
    /// With the reason that any other replica is given.
    Ruddle(&'static str),
}

impl Kind {
    pub fn needs(&self) -> Needs {
        self.unportable.map_or(Needs::Redis8, Needs::Ruddle)
    }
}

impl Record {
    pub fn needs(&self) -> Needs {
        match self.as_boxed() {
            Some(Large::Stream(stream)) if stream.needs_redis_8() => Needs::Redis8,
            _ => self.value_type().extension().map_or(Needs::Nothing, Kind::needs),
        }
    }
}

impl Db<'_> {
    /// Says that the running command's effect is on a value of this type, which others may not have.
    pub fn note_effect_on(&mut self, kind: &Kind) {
        self.note_effect_needs(kind.needs());
    }

    #[inline]
    pub fn note_effect_needs(&mut self, needs: Needs) {
        self.space.effects.needs = self.space.effects.needs.max(needs);
    }
}

impl Entry<'_> {
    /// See [`Db::note_effect_on`].
    #[inline]
    pub fn note_effect_needs(&mut self, needs: Needs) {
        self.db.note_effect_needs(needs);
    }
}
