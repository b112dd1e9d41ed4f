//! The source's side of an attempt, from being asked for slots until it has ended its stream.

use std::mem;

use super::channel::Channel;
use super::contents::Contents;
use super::inquiry::Inquiry;
use super::pledges::Doubt;
use super::standing::Standing;
use super::task::Brief;
use super::{Attempt, Step};
use crate::commands::args::is_keyword;
use crate::engine::Engine;
use crate::keyspace::Reader;
use crate::keyspace::slots::key_slot;
use crate::links::cluster::Cluster;
use crate::resp::{Frame, Reply, Writer, parse_request};
use crate::text::parse_int;

/// The snapshot rests while the destination has this much to take.
const WINDOW_BYTES: usize = 1 << 20;
/// A destination sends nothing but acknowledgements, which are far shorter.
const MAX_REQUEST_BYTES: usize = 1024;

/// Times are on the monotonic clock.
pub struct Export {
    stage: Stage,
    main: Option<Channel>,
    snapshot: Option<Channel>,
    contents: Option<Contents>,
    /// There unless the destination is Ruddle, which ends the attempt if a command fails.
    audit: Option<Audit>,
    /// Offsets in what the main channel carries.
    sent: u64,
    acknowledged: Option<u64>,
    started_ms: u64,
    /// When the destination last took some of the snapshot, or acknowledged.
    progress_ms: u64,
    unsent_snapshot_bytes: usize,
    /// By when a destination that has begun to acknowledge must have caught up.
    catch_up_ends_ms: Option<u64>,
    held_ms: u64,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    AwaitingChannel,
    Preparing,
    Copying,
    Streaming,
    /// Writes are held back, until the destination has run all that came before.
    Draining,
    Auditing,
    /// Until this shard cannot forget that the slots may be about to leave.
    Pledging,
}

/// Redis skips a source's command that fails, as for a type whose module it lacks, and takes the
/// slots without that key. It only counts the error. So it is asked for the count before and after.
#[derive(Default)]
struct Audit {
    inquiry: Option<Inquiry>,
    first_count: Option<i64>,
}

impl Audit {
    /// True once the destination has answered.
    fn step(&mut self, cluster: &Cluster, engine: &mut Engine, brief: &Brief) -> Step<bool> {
        let inquiry = match &mut self.inquiry {
            Some(inquiry) => inquiry,
            none => {
                none.insert(Inquiry::begin(cluster, engine, brief.dest, &[&[b"INFO", b"stats"]])?)
            }
        };
        let Some(answers) = inquiry.answers(engine)? else { return Ok(false) };
        inquiry.channel.close(engine);
        self.inquiry = None;
        let info = if let [Reply::Bulk(info)] = &answers[..] { &info[..] } else { &[] };
        let mut lines = info.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        let count = lines.find_map(|it| parse_int(it.strip_prefix(b"unexpected_error_replies:")?));
        let count = count.ok_or("The destination does not say whether commands have failed")?;
        match *self.first_count.get_or_insert(count) == count {
            true => Ok(true),
            false => Err("The destination could not run some commands, which its log names".into()),
        }
    }
}

impl Export {
    pub fn new(main: Channel, is_for_ruddle: bool) -> Self {
        Self {
            stage: Stage::AwaitingChannel,
            snapshot: None,
            contents: None,
            audit: (!is_for_ruddle).then(Audit::default),
            sent: 0,
            acknowledged: None,
            started_ms: main.heard_ms,
            progress_ms: main.heard_ms,
            unsent_snapshot_bytes: 0,
            catch_up_ends_ms: None,
            held_ms: 0,
            main: Some(main),
        }
    }

    pub fn state(&self) -> &'static str {
        match self.stage {
            Stage::AwaitingChannel => "wait-rdbchannel",
            Stage::Preparing => "wait-bgsave-start",
            Stage::Copying => "send-bulk-and-stream",
            Stage::Streaming => "send-stream",
            Stage::Draining | Stage::Auditing | Stage::Pledging => "handoff",
        }
    }

    pub fn channels(&mut self) -> [Option<&mut Channel>; 3] {
        let inquiry = self.audit.as_mut().and_then(|audit| audit.inquiry.as_mut());
        [self.main.as_mut(), self.snapshot.as_mut(), inquiry.map(|it| &mut it.channel)]
    }

    pub fn awaits_channel(&self) -> bool {
        self.stage == Stage::AwaitingChannel
    }

    pub fn attach(&mut self, snapshot: Channel) {
        (self.snapshot, self.stage) = (Some(snapshot), Stage::Preparing);
    }

    pub fn holds_writes(&self) -> bool {
        self.stage >= Stage::Draining
    }

    pub fn unsent_bytes(&self, engine: &Engine) -> usize {
        self.main.as_ref().map_or(0, |main| main.unsent_bytes(engine))
    }

    fn may_copy(&self, engine: &Engine) -> bool {
        self.stage == Stage::Copying
            && self.snapshot.as_ref().is_some_and(|it| it.unsent_bytes(engine) < WINDOW_BYTES)
    }

    pub fn is_due(&self, cluster: &Cluster, engine: &Engine) -> bool {
        !engine.keyspace.effects.departing.pending().is_empty()
            || self.may_copy(engine)
            || self.stage == Stage::Pledging && cluster.is_word_secure(engine)
    }

    pub fn stop(&mut self, engine: &mut Engine) {
        engine.keyspace.effects.set_on(Reader::Departure, false);
        self.contents.take().into_iter().for_each(|contents| contents.abandon(engine));
    }

    fn step(&mut self, cluster: &Cluster, engine: &mut Engine, brief: &Brief) -> Step {
        self.hear(engine)?;
        self.pass_on_writes(engine, brief)?;
        let lag = self.acknowledged.map(|offset| self.sent.saturating_sub(offset));
        let mut is_audited = |engine: &mut Engine| {
            self.audit.as_mut().map_or(Ok(true), |audit| audit.step(cluster, engine, brief))
        };
        match self.stage {
            Stage::Preparing if is_audited(engine)? => self.stage = Stage::Copying,
            Stage::Auditing if is_audited(engine)? => self.stage = Stage::Pledging,
            Stage::Streaming
                if lag.is_some_and(|it| it <= engine.config.cluster.max_handoff_lag) =>
            {
                (self.stage, self.held_ms) = (Stage::Draining, cluster.now_ms);
            }
            Stage::Draining if lag == Some(0) => self.stage = Stage::Auditing,
            _ => {}
        }
        if self.stage == Stage::Copying {
            self.copy(engine, brief)?;
        }
        self.check_limits(engine)
    }

    fn hear(&mut self, engine: &Engine) -> Step {
        let (Some(main), now_ms) = (&mut self.main, engine.now.monotonic_ms()) else {
            return Ok(());
        };
        loop {
            let (input, mut words) = (main.input.pending(), Vec::new());
            let len = match parse_request(input, MAX_REQUEST_BYTES, &mut words) {
                Ok(Frame::Array { len }) => len,
                Ok(Frame::Incomplete(_)) if input.len() <= MAX_REQUEST_BYTES => break,
                _ => return Err("The destination sends what is no acknowledgement".into()),
            };
            if let [_, _, option, _, offset] = words[..]
                && is_keyword(option, "ACK")
            {
                let offset = parse_int(offset).and_then(|offset| offset.try_into().ok());
                (self.acknowledged, self.progress_ms) = (offset.max(self.acknowledged), now_ms);
                // One that is slower than the writes would otherwise follow them for ever.
                let timeout_ms = engine.config.replication.timeout_seconds * 1000;
                let allowance_ms = timeout_ms.max(2 * (now_ms - self.started_ms));
                self.catch_up_ends_ms.get_or_insert(now_ms + allowance_ms);
            }
            main.input.consume(len);
        }
        main.require_open()
    }

    /// Sends the effects on the slots whose keys have gone before, or are on their way.
    fn pass_on_writes(&mut self, engine: &mut Engine, brief: &Brief) -> Step {
        let (Some(main), Some(contents)) = (&self.main, &self.contents) else { return Ok(()) };
        let mut effects = mem::take(&mut engine.keyspace.effects.departing);
        let (mut rest, mut words) = (effects.pending(), Vec::new());
        while let Ok(Frame::Array { len }) = parse_request(rest, usize::MAX, &mut words) {
            let (mut found, mut is_mixed, mut is_moving) = (None, false, false);
            if let Some(command) = engine.table.resolve(&words) {
                command.for_each_key(&words, |key| {
                    let slot = key_slot(key);
                    is_mixed |= *found.get_or_insert(slot) != slot;
                    is_moving |= brief.slots.contains(slot);
                });
            }
            if is_mixed && is_moving {
                return Err("A write has spanned several slots".into());
            } else if found.is_some_and(|slot| contents.begun.contains(slot)) {
                engine.send(main.id(), &rest[..len]);
                self.sent += len as u64;
            }
            rest = &rest[len..];
            words.clear();
        }
        effects.consume(usize::MAX);
        engine.keyspace.effects.departing = effects;
        Ok(())
    }

    fn copy(&mut self, engine: &mut Engine, brief: &Brief) -> Step {
        let (may_copy, mut out) = (self.may_copy(engine), Writer::default());
        let Some(snapshot) = self.snapshot.as_mut().filter(|_| may_copy) else {
            return self.snapshot.as_ref().map_or(Ok(()), Channel::require_open);
        };
        snapshot.require_open()?;
        engine.keyspace.effects.set_on(Reader::Departure, true);
        let is_for_ruddle = self.audit.is_none();
        let begin = || Contents::begin(engine, &brief.slots, is_for_ruddle, &mut out);
        let has_ended = self.contents.get_or_insert_with(begin).step(engine, &mut out)?;
        // A large value may be long in the making.
        let bytes = if out.pending().is_empty() { b"\r\n" } else { out.pending() };
        engine.send(snapshot.id(), bytes);
        if has_ended {
            snapshot.signal(engine, &[b"SNAPSHOT-EOF"]);
            self.stage = Stage::Streaming;
        }
        self.progress_ms = engine.now.monotonic_ms();
        Ok(())
    }

    fn check_limits(&mut self, engine: &Engine) -> Step {
        let (config, now_ms) = (&engine.config, engine.now.monotonic_ms());
        let unsent = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.unsent_bytes(engine));
        if unsent < mem::replace(&mut self.unsent_snapshot_bytes, unsent) {
            self.progress_ms = now_ms;
        }
        let cause = if self.unsent_bytes(engine) >= config.clients.output_limits.replica.hard {
            "The destination is further behind than client-output-buffer-limit allows"
        } else if self.progress_ms + config.replication.timeout_seconds * 1000 < now_ms {
            "Connection timeout: the destination has been silent for repl-timeout"
        } else if self.holds_writes() && self.held_ms + config.cluster.max_hold_ms < now_ms {
            "Write pause timeout during slot handoff"
        } else if !self.holds_writes() && self.catch_up_ends_ms.is_some_and(|ms| ms < now_ms) {
            "Sync buffer drain timeout: the destination is slower than the writes"
        } else {
            return Ok(());
        };
        Err(cause.into())
    }
}

impl Cluster {
    pub(super) fn advance_export(&mut self, engine: &mut Engine) -> Step {
        let mut attempt = mem::take(&mut self.moves.attempt);
        let (Attempt::Exporting(export), Some(task)) = (&mut attempt, &self.moves.task) else {
            unreachable!("an attempt has its task");
        };
        let before = export.stage;
        let stepped = export.step(self, engine, &task.brief);
        let (after, held_ms) = (export.stage, export.held_ms);
        let may_end = stepped.is_ok() && before == Stage::Pledging && self.is_word_secure(engine);
        let ended = export.main.take_if(|_| may_end);
        self.moves.attempt = attempt;
        stepped?;

        self.moves.is_due |= after != before;
        let Some(task) = &mut self.moves.task else { return Ok(()) };
        if let Some(mut main) = ended {
            main.signal(engine, &[b"STREAM-EOF"]);
            let doubt = Doubt::new(Some(main), held_ms, self.now_ms);
            self.moves.replace_attempt(engine, Attempt::Doubting(Box::new(doubt)));
        } else if after != before && after == Stage::Draining {
            task.held_ms = Some(engine.now.unix_ms());
        } else if after != before && after == Stage::Pledging {
            let brief = task.brief.clone();
            self.take_standing(Standing { brief, is_pledged: true });
        }
        Ok(())
    }
}
