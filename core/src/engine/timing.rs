//! Timing commands, for INFO, SLOWLOG and LATENCY.
//!
//! Reading a clock costs as much as a GET. So the end of one command is the start of the next, and
//! brief commands that arrive together form a *group* with one reading, at its end. A command is
//! brief if its work is bounded by the size of its request and its reply, and both are small. One
//! that turns out large ends its group, so a slow group is named after the command to blame. The
//! members of a group are each charged its mean.

use std::mem;

use super::stats::Stats;
use super::{ClientId, Command, Engine, HostInfo};
use crate::commands::Args;
use crate::commands::spec::{FAST, NOT_QUEUED, SKIP_SLOWLOG, Spec};

const MAX_GROUP: usize = 16;
/// The most bytes in a brief command's request, and in its reply.
const BRIEF_BYTES: usize = 4096;
/// A group may take tens of microseconds, so under a lower threshold each command is timed alone.
const MIN_GROUPING_THRESHOLD_US: u64 = 1000;

#[derive(Default)]
pub struct Timer {
    /// When the last group ended, if nothing but commands has run since.
    since_ns: Option<u64>,
    /// The ids of the commands in the open group.
    members: [u16; MAX_GROUP],
    member_count: usize,
    /// The command that is about to run may leave its group open.
    is_followed: bool,
    /// What the command that has just blocked took. It is charged when its wait ends.
    pub blocked_ns: u64,
}

/// What a running command keeps of its start. EXEC has one while its commands have theirs.
#[derive(Clone, Copy)]
pub struct Start {
    ns: u64,
    is_followed: bool,
}

pub fn is_brief(spec: &Spec) -> bool {
    // Redis calls these slow only because they may free or allocate a large value.
    spec.flags & (FAST | NOT_QUEUED) == FAST
        || matches!(spec.name, "set" | "mset" | "bf.add" | "cf.add" | "ts.add")
}

impl Stats {
    /// Says that what runs next is not a command, and must not count as part of one.
    #[inline]
    pub fn stop_timing(&mut self, host: &HostInfo) {
        self.timer.is_followed = false;
        if let (Some(since_ns), Some(stopwatch)) = (self.timer.since_ns.take(), host.stopwatch)
            && self.timer.member_count > 0
        {
            self.charge_group(stopwatch().saturating_sub(since_ns), false);
        }
    }

    #[cold]
    fn charge_group_but_last(&mut self, elapsed_ns: u64) {
        self.timer.blocked_ns = elapsed_ns / self.timer.member_count as u64;
        self.timer.member_count -= 1;
        if self.timer.member_count > 0 {
            self.charge_group(elapsed_ns - self.timer.blocked_ns, false);
        }
    }

    fn charge_group(&mut self, elapsed_ns: u64, records_latency: bool) {
        let members = self.timer.members;
        let members = &members[..mem::take(&mut self.timer.member_count)];
        let each_ns = elapsed_ns / members.len() as u64;
        for same in members.chunk_by(|left, right| left == right) {
            let (command, count) = (usize::from(same[0]), same.len() as u64);
            self.commands[command].nanoseconds += each_ns * count;
            if records_latency {
                self.record_latency(command, each_ns, count);
            }
        }
    }
}

impl Engine {
    /// Tells the timer of the request that is about to run, and of the one straight behind it.
    #[inline]
    pub(crate) fn foresee(
        &mut self,
        command: Option<&Command>,
        request_bytes: usize,
        next: Option<&Command>,
    ) {
        self.stats.timer.is_followed = next.is_some_and(|next| next.is_brief)
            && command.is_some_and(|command| command.is_brief)
            && request_bytes <= BRIEF_BYTES
            && self.config.clients.slowlog_threshold_us() >= MIN_GROUPING_THRESHOLD_US;
    }

    #[inline]
    pub(crate) fn start_timing(&mut self) -> Option<Start> {
        let (stopwatch, timer) = (self.host.stopwatch?, &mut self.stats.timer);
        let ns = *timer.since_ns.get_or_insert_with(stopwatch);
        Some(Start { ns, is_followed: mem::take(&mut timer.is_followed) })
    }

    /// `reply_bytes` is `None` for a command that has blocked.
    #[inline]
    pub(crate) fn end_timing(
        &mut self,
        start: Start,
        id: ClientId,
        command: &Command,
        args: Args,
        reply_bytes: Option<usize>,
    ) {
        let timer = &mut self.stats.timer;
        timer.members[timer.member_count] = command.id as u16;
        timer.member_count += 1;
        let is_small = reply_bytes.is_some_and(|bytes| bytes <= BRIEF_BYTES);
        if !(start.is_followed && is_small && timer.member_count < MAX_GROUP) {
            self.end_group(start, id, command, args, reply_bytes.is_some());
        }
    }

    #[inline(never)]
    fn end_group(&mut self, start: Start, id: ClientId, last: &Command, args: Args, is_done: bool) {
        let now_ns = self.host.stopwatch.map_or(start.ns, |stopwatch| stopwatch());
        let (elapsed_ns, others) =
            (now_ns.saturating_sub(start.ns), self.stats.timer.member_count - 1);
        self.stats.timer.since_ns = Some(now_ns);
        if is_done {
            self.stats.charge_group(elapsed_ns, self.config.clients.tracks_latency);
        } else {
            self.stats.charge_group_but_last(elapsed_ns);
        }

        let (elapsed_us, flags) = (elapsed_ns / 1000, last.spec.flags);
        if elapsed_us >= self.config.clients.slowlog_threshold_us()
            && is_done
            && flags & SKIP_SLOWLOG == 0
        {
            self.log_slow(id, last, args, elapsed_us, others);
        }
        self.note_latency(if flags & FAST == 0 { "command" } else { "fast-command" }, elapsed_ns);
    }

    /// Does work that is no command's, and reports it to LATENCY as `event`.
    pub(crate) fn timed<T>(&mut self, event: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let Some(stopwatch) = self.host.stopwatch else { return work(self) };
        let start_ns = stopwatch();
        let result = work(self);
        let elapsed_ns = stopwatch().saturating_sub(start_ns);
        *self.stats.background_ns.entry(event).or_default() += elapsed_ns;
        self.note_latency(event, elapsed_ns);
        result
    }

    #[inline]
    fn note_latency(&mut self, event: &'static str, elapsed_ns: u64) {
        let (threshold_ms, ms) = (self.config.clients.spike_threshold_ms, elapsed_ns / 1_000_000);
        if threshold_ms > 0 && ms >= threshold_ms {
            self.spikes.add(event, self.now.unix_ms() / 1000, ms);
        }
    }
}
