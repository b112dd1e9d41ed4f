//! Skipping time, so that a test need not sleep.
//!
//! In memory both clocks jump, and stay ahead of the host's. Stored data will meet the real clock
//! again, so there the wall clock is left alone, and the data is made older instead.

use std::fmt;
use std::time::Duration;

use crate::commands::ageing;
use crate::engine::{Engine, Lead};

const MAX_LEAD: Duration = Duration::from_secs(1000 * 365 * 24 * 60 * 60);

/// Why [`Engine::advance`] has done nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AdvanceError {
    TooFar,
    /// The stored data cannot be changed just now, for this cause.
    Refused(String),
}

impl Engine {
    /// Skips `by` and one more millisecond, so that a key whose TTL was exactly `by` is gone. The
    /// host goes on giving [`Engine::set_time`] the real time, and then calls
    /// [`Engine::handle_timeout`] for as long as something is due.
    ///
    /// With storage, the time of day does not move: each deadline comes closer, in one long step
    /// that is logged.
    pub fn advance(&mut self, by: Duration) -> Result<(), AdvanceError> {
        if Duration::from_micros(self.lead.monotonic_us).saturating_add(by) > MAX_LEAD {
            return Err(AdvanceError::TooFar);
        } else if by.is_zero() {
            return Ok(());
        }
        let by_us = by.as_micros() as u64 + 1000;
        let mut step = Lead { unix_us: by_us, monotonic_us: by_us };
        if self.has_storage() {
            self.age_data(by_us.div_ceil(1000))?;
            step.unix_us = 0;
        }
        self.lead.unix_us += step.unix_us;
        self.lead.monotonic_us += step.monotonic_us;
        self.move_clocks_to(step.added_to(self.now));
        Ok(())
    }

    fn age_data(&mut self, by_ms: u64) -> Result<(), AdvanceError> {
        if self.is_replica() {
            return Err(AdvanceError::Refused("a replica's deadlines are its primary's".into()));
        }
        self.admit_write().map_err(|error| {
            AdvanceError::Refused(String::from_utf8_lossy(error.text()).into_owned())
        })?;
        for index in 0..self.config.databases {
            let db = self.keyspace.db(index, &self.config);
            let timed = db.records().filter(|record| ageing::holds_times(record));
            let keys: Vec<_> = timed.map(|record| record.key().to_vec()).collect();
            for key in keys {
                ageing::age(&mut self.keyspace.db(index, &self.config), &key, by_ms);
                self.keyspace.effects.end_unit();
            }
        }
        self.keyspace.changes += u64::from(std::mem::take(&mut self.keyspace.has_quiet_change));
        self.serve_ready_keys();
        Ok(())
    }
}

impl fmt::Display for AdvanceError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooFar => {
                out.write_str("the clock cannot be moved forward by more than 1000 years in all")
            }
            Self::Refused(cause) => write!(out, "the stored data cannot be made older: {cause}"),
        }
    }
}

impl std::error::Error for AdvanceError {}
