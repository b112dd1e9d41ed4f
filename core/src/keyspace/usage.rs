//! How lately or how often a key is used, in the 24-bit stamp of its record.
//!
//! Under an LFU policy a stamp is the minute of the last use, in 16 bits, and an 8-bit counter.
//! The counter is logarithmic: the higher it is, the less likely a use is to raise it. It loses one
//! for each `lfu-decay-time` without a use. Under any other policy a stamp is the second of the
//! last use, or under LRM of the last write. Both clocks wrap around.
//!
//! A stamp of zero is that of a record that is not yet a key.

use super::Db;
use super::database::Place;
use super::values::Record;
use crate::config::memory::Order;
use crate::types::record::ACCESS_MASK;

/// A new key starts above the keys that have gone cold, so that it has time to be used.
const NEW_FREQUENCY: u8 = 5;

impl Db<'_> {
    #[inline]
    pub fn counts_uses(&self) -> bool {
        self.config.memory.policy.order == Some(Order::LeastFrequent)
    }

    #[inline]
    fn second(&self) -> u32 {
        (self.now_ms() / 1000) as u32 & ACCESS_MASK
    }

    fn minute(&self) -> u16 {
        (self.now_ms() / 60_000) as u16
    }

    pub fn idle_seconds(&self, stamp: u32) -> u32 {
        self.second().wrapping_sub(stamp) & ACCESS_MASK
    }

    pub(super) fn idle_minutes(&self, stamp: u32) -> u16 {
        self.minute().wrapping_sub((stamp >> 8) as u16)
    }

    pub fn frequency(&self, stamp: u32) -> u8 {
        let idle = u32::from(self.idle_minutes(stamp));
        let periods = idle.checked_div(self.config.memory.lfu_decay_minutes).unwrap_or(0);
        (stamp & 0xff).saturating_sub(periods) as u8
    }

    /// The stamp of a key that comes with a history. The policy decides which part matters.
    #[inline]
    pub fn stamp_for(&self, idle_seconds: Option<u64>, frequency: Option<u8>) -> u32 {
        if self.counts_uses() {
            return u32::from(self.minute()) << 8 | u32::from(frequency.unwrap_or(NEW_FREQUENCY));
        }
        let idle = idle_seconds.unwrap_or(0).min(ACCESS_MASK.into());
        self.second().wrapping_sub(idle as u32) & ACCESS_MASK
    }

    #[inline(always)]
    pub(super) fn touch(&mut self, record: &mut Record) {
        let old = record.access();
        if !self.space.leaves_access || old == 0 {
            record.set_access(if self.counts_uses() { self.count_use(old) } else { self.second() });
        }
    }

    #[inline(always)]
    pub(super) fn touch_to_read(&mut self, place: Place) -> &Record {
        let stamp = match self.config.memory.policy.order {
            _ if self.space.leaves_access => return self.at(place),
            Some(Order::LeastFrequent) => self.count_use(self.at(place).access()),
            Some(Order::LeastModified) => return self.at(place),
            _ => self.second(),
        };
        let record = &mut self.database_mut().table[place.slot];
        record.set_access(stamp);
        record
    }

    #[inline(never)]
    fn count_use(&mut self, stamp: u32) -> u32 {
        if stamp == 0 {
            return self.stamp_for(None, None);
        }
        let frequency = self.frequency(stamp);
        let earned = u64::from(frequency.saturating_sub(NEW_FREQUENCY));
        let odds = earned * u64::from(self.config.memory.lfu_log_factor);
        let rises = self.space.rng.u64(..=odds) == 0;
        self.stamp_for(None, Some(frequency.saturating_add(rises.into())))
    }
}
