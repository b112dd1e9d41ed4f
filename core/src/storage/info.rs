//! INFO's section on persistence.

use std::fmt::Display;

use super::job::Goal;
use super::{LogState, Phase, STORAGE};
use crate::engine::Engine;

impl Engine {
    pub(super) fn report_persistence(&self, mut add: impl FnMut(&str, &dyn Display)) {
        let storage = &self.parts[STORAGE];
        let (log, saves, rewrites) = (&storage.log, &storage.saves, &storage.rewrites);
        let status = |is_ok: bool| if is_ok { "ok" } else { "err" };
        let seconds = |seconds: Option<u64>| seconds.map_or(-1, |seconds| seconds as i64);
        let running = |goal| {
            let job = storage.job.as_ref().filter(|job| job.goal == goal);
            job.map(|job| self.now.seconds_since(job.began))
        };
        let (saving, rewriting) = (running(Goal::BackgroundSave), running(Goal::Rewrite));
        let (last_save, changes) = self.since_last_save();
        let has_log = self.config.storage.logs == Some(true) && storage.phase != Phase::InMemory;

        add("loading", &u8::from(storage.is_loading()));
        add("async_loading", &0);
        add("rdb_changes_since_last_save", &changes);
        add("rdb_bgsave_in_progress", &u8::from(saving.is_some()));
        add("rdb_last_save_time", &(last_save.unix_ms() / 1000));
        add("rdb_last_bgsave_status", &status(saves.error.is_none()));
        add("rdb_last_bgsave_time_sec", &seconds(saves.last_seconds));
        add("rdb_current_bgsave_time_sec", &seconds(saving));
        add("rdb_saves", &saves.begun);
        add("rdb_saves_consecutive_failures", &saves.failures);
        add("rdb_last_load_keys_expired", &storage.loaded.expired_keys);
        add("rdb_last_load_keys_loaded", &storage.loaded.keys);
        add("aof_enabled", &u8::from(has_log));
        add("aof_rewrite_in_progress", &u8::from(rewriting.is_some()));
        add("aof_rewrite_scheduled", &u8::from(self.is_rewrite_scheduled()));
        add("aof_last_rewrite_time_sec", &seconds(rewrites.last_seconds));
        add("aof_current_rewrite_time_sec", &seconds(rewriting));
        add("aof_last_bgrewrite_status", &status(rewrites.error.is_none()));
        add("aof_rewrites", &rewrites.begun);
        add("aof_rewrites_consecutive_failures", &rewrites.failures);
        add("aof_last_write_status", &status(log.error().is_none()));
        if log.state == LogState::On {
            add("aof_current_size", &log.len);
            add("aof_base_size", &log.rewritten_len);
            add(
                "aof_buffer_length",
                &(log.appender.queued_bytes() + self.keyspace.effects.stored.pending().len()),
            );
            add("aof_pending_bio_fsync", &u8::from(log.appender.is_syncing()));
            // Redis counts the appends that gave up waiting for a sync. Ours never wait for one.
            add("aof_delayed_fsync", &0);
        }
        if let Some(job) = storage.job.as_ref().filter(|job| job.goal == Goal::Open) {
            add("loading_start_time", &(job.began.unix_ms() / 1000));
            add("loading_total_bytes", &storage.loaded.total_bytes);
            add("loading_loaded_bytes", &storage.loaded.bytes);
            let done = storage.loaded.bytes as f64 / storage.loaded.total_bytes.max(1) as f64;
            add("loading_loaded_perc", &format!("{:.2}", 100.0 * done));
            if done > 0.0 {
                let seconds = self.now.seconds_since(job.began) as f64 * (1.0 - done) / done;
                add("loading_eta_seconds", &(seconds.ceil() as u64));
            }
        }
    }
}
