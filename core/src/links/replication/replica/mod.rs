//! Following a primary: the life of the link, from dialling to its loss.

mod acknowledging;
mod download;
mod handshake;
mod stream;

use std::mem;

use acknowledging::Acks;
use download::Download;
use handshake::{Answer, Handshake};
use stream::Stream;

use super::{Replication, with_state};
use crate::engine::{AddField, ClientId, DialTarget, Engine, LinkEvent, LinkRole};
use crate::links::quote;

/// The first try after a loss is at once. Each that fails makes the pause longer, up to a second.
const RETRY_PAUSE_MS: u64 = 100;
const MAX_RETRY_PAUSES: u64 = 10;

#[derive(Default)]
pub struct Upstream {
    /// As the last handshake found.
    may_be_first_release: bool,
    /// There in every stage from `Dialling` to `Streaming`.
    link: Option<ClientId>,
    stage: Stage,
    /// What has arrived and is not yet dealt with.
    input: Vec<u8>,
    /// Some of it came at a time when it could not be.
    has_unread_input: bool,
    /// On the monotonic clock: when the link was dialled, or last had input, or was lost.
    heard_ms: u64,
    /// When a link that was up was last lost.
    down_since_ms: Option<u64>,
    failures: u64,
    /// Why the link is down, if it has failed.
    error: Option<String>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Resting,
    Dialling,
    Greeting(Handshake),
    Downloading(Box<Download>),
    Streaming(Stream, Acks),
    /// Until it is told to follow again.
    Halted,
}

enum Failure {
    /// Another try may go better.
    Passing(String),
    /// The primary has sent what this server cannot run or hold.
    Lasting(String),
}

impl Upstream {
    pub fn is_up(&self) -> bool {
        matches!(self.stage, Stage::Streaming(..))
    }

    /// A pause holds back a primary's writes as it does any others.
    fn is_held(&self, engine: &Engine) -> bool {
        self.is_up() && engine.is_paused()
    }

    /// For how long the link has been down, if it ever was up, or else silent.
    pub fn age_ms(&self, engine: &Engine) -> Option<u64> {
        let since_ms = if self.is_up() { self.heard_ms } else { self.down_since_ms? };
        Some(engine.now.monotonic_ms().saturating_sub(since_ms))
    }

    /// As ROLE gives it.
    pub fn stage_name(&self) -> &'static str {
        match self.stage {
            Stage::Resting => "connect",
            Stage::Dialling => "connecting",
            Stage::Greeting(_) => "handshake",
            Stage::Downloading(_) => "sync",
            Stage::Streaming(..) => "connected",
            Stage::Halted => "none",
        }
    }

    pub fn leave(self, engine: &mut Engine) {
        self.link.into_iter().for_each(|link| engine.drop_link(link));
    }

    /// When the stage ends, unless something is heard.
    fn stage_deadline_ms(&self, engine: &Engine) -> Option<u64> {
        let wait_ms = match self.stage {
            Stage::Resting => RETRY_PAUSE_MS * self.failures.min(MAX_RETRY_PAUSES),
            Stage::Halted => return None,
            _ => engine.config.replication.timeout_seconds * 1000,
        };
        Some(self.heard_ms + wait_ms)
    }

    pub fn deadline_ms(&self, engine: &Engine) -> Option<u64> {
        match &self.stage {
            _ if !engine.is_in_service() => None,
            _ if engine.log_stall().is_some() => self.link.map(|_| 0),
            Stage::Streaming(_, acks) if engine.is_paused() => Some(acks.deadline_ms(engine)),
            _ if self.has_unread_input => Some(0),
            Stage::Streaming(_, acks) => {
                self.stage_deadline_ms(engine).min(Some(acks.deadline_ms(engine)))
            }
            _ => self.stage_deadline_ms(engine),
        }
    }

    pub fn report(&self, engine: &Engine, offset: u64, add: AddField) {
        let seconds_since = |ms: u64| (engine.now.monotonic_ms().saturating_sub(ms) / 1000) as i64;
        let (is_up, silence) = (self.is_up(), seconds_since(self.heard_ms));
        add("master_link_status", &if is_up { "up" } else { "down" });
        add("master_last_io_seconds_ago", &if is_up { silence } else { -1 });
        add("master_sync_in_progress", &u8::from(matches!(self.stage, Stage::Downloading(_))));
        add("slave_read_repl_offset", &(offset + if is_up { self.input.len() as u64 } else { 0 }));
        add("slave_repl_offset", &offset);
        if let Stage::Downloading(download) = &self.stage {
            download.report(add);
            add("master_sync_last_io_seconds_ago", &silence);
        }
        if !is_up {
            add("master_link_down_since_seconds", &self.down_since_ms.map_or(-1, seconds_since));
        }
        self.error.iter().for_each(|error| add("master_link_error", error));
    }
}

fn handle_link(engine: &mut Engine, id: ClientId, event: LinkEvent) {
    with_state(engine, |state, engine| {
        let Some(upstream) = state.upstream.as_mut().filter(|it| it.link == Some(id)) else {
            return;
        };
        upstream.heard_ms = engine.now.monotonic_ms();
        match event {
            LinkEvent::Connected => upstream.stage = Stage::Greeting(Handshake::begin(engine, id)),
            LinkEvent::Input(bytes) => {
                upstream.input.extend_from_slice(bytes);
                upstream.has_unread_input = true;
                state.read_input(engine);
            }
            LinkEvent::Error(cause) => state.fail(engine, Failure::Passing(cause.into())),
            LinkEvent::Closed => {
                state.fail(engine, Failure::Passing("the connection has closed".into()));
            }
        }
    });
}

impl Replication {
    /// Whether this is a replica whose link is down.
    pub(super) fn is_stale(&self) -> bool {
        self.upstream.as_ref().is_some_and(|upstream| !upstream.is_up())
    }

    pub(super) fn has_halted(&self) -> bool {
        self.upstream.as_ref().is_some_and(|upstream| matches!(upstream.stage, Stage::Halted))
    }

    pub(super) fn work_upstream(&mut self, engine: &mut Engine) {
        self.read_input(engine);
        let Some(upstream) = self.upstream.as_mut().filter(|_| engine.is_in_service()) else {
            return;
        };
        if let Some(error) = engine.log_stall() {
            // A primary's writes cannot be refused, and would pile up without end.
            let cause = format!("this server's log cannot be written: {error}");
            if upstream.link.is_some() {
                self.fail(engine, Failure::Passing(cause));
            }
            return;
        }
        let now_ms = engine.now.monotonic_ms();
        let is_due = !upstream.is_held(engine)
            && upstream.stage_deadline_ms(engine).is_some_and(|ms| ms <= now_ms);
        match (&mut upstream.stage, upstream.link, &engine.config.replication.primary) {
            (Stage::Resting, _, Some(primary)) if is_due => {
                let (host, port) = (primary.host.clone(), primary.port);
                let target =
                    DialTarget { host, port, uses_tls: engine.config.replication.uses_tls };
                upstream.link = Some(engine.dial(target, LinkRole::Primary, handle_link));
                (upstream.stage, upstream.heard_ms) = (Stage::Dialling, now_ms);
            }
            _ if is_due => {
                self.fail(engine, Failure::Passing("it has been silent for repl-timeout".into()));
            }
            (Stage::Streaming(_, acks), Some(link), _) => {
                acks.send_if_due(engine, link, self.history.offset());
            }
            _ => {}
        }
    }

    fn read_input(&mut self, engine: &mut Engine) {
        let is_ready = |it: &mut Upstream| {
            it.has_unread_input && engine.is_in_service() && !it.is_held(engine)
        };
        let Some(mut upstream) = self.upstream.take_if(is_ready) else { return };
        upstream.has_unread_input = false;
        let outcome = self.advance(engine, &mut upstream);
        self.upstream = Some(upstream);
        outcome.unwrap_or_else(|failure| self.fail(engine, failure));
    }

    /// Goes through as many stages as the input allows.
    fn advance(&mut self, engine: &mut Engine, upstream: &mut Upstream) -> Result<(), Failure> {
        let Some(link) = upstream.link else { return Ok(()) };
        loop {
            match &mut upstream.stage {
                Stage::Greeting(handshake) => {
                    let asks_to_lead = self.failover.is_some();
                    let psync = || handshake::psync(&self.history, asks_to_lead);
                    let Some(answer) = handshake.read(engine, link, &mut upstream.input, psync)?
                    else {
                        return Ok(());
                    };
                    upstream.may_be_first_release = handshake.may_be_first_release;
                    self.note_kind_of_primary(engine, upstream.may_be_first_release, &answer);
                    self.end_failover(engine);
                    match answer {
                        Answer::Snapshot { id, offset } => {
                            log::info!("The primary is sending a snapshot");
                            upstream.stage = Stage::Downloading(Download::new(engine, id, offset));
                        }
                        Answer::Continue { id } => self.go_on(engine, upstream, link, id)?,
                    }
                }
                Stage::Downloading(download) => {
                    if !download.read(engine, &mut upstream.input)? {
                        return Ok(());
                    }
                    if let Stage::Downloading(download) = mem::take(&mut upstream.stage) {
                        download.install(engine, &mut self.history)?;
                    }
                    self.restart_downstream(engine);
                    self.start_following(engine, upstream, link);
                }
                Stage::Streaming(stream, acks) => {
                    engine.keyspace.is_replaying_ruddle = upstream.may_be_first_release;
                    let outcome = self.apply(engine, link, stream, acks, &mut upstream.input);
                    engine.keyspace.is_replaying_ruddle = false;
                    return outcome;
                }
                _ => return Ok(()),
            }
        }
    }

    /// Its stream is passed on as it is, and stays in the backlog until a snapshot replaces that.
    fn note_kind_of_primary(&mut self, engine: &mut Engine, may_be_first: bool, answer: &Answer) {
        let was_relaying = self.downstream.relays_first_release;
        let keeps_backlog = matches!(answer, Answer::Continue { .. });
        self.downstream.relays_first_release = may_be_first || was_relaying && keeps_backlog;
        if may_be_first && !was_relaying {
            self.drop_replicas(engine);
        }
    }

    fn go_on(
        &mut self,
        engine: &mut Engine,
        upstream: &mut Upstream,
        link: ClientId,
        id: Option<String>,
    ) -> Result<(), Failure> {
        if !self.history.is_kept() {
            return Err(Failure::Passing("it offered to go on from nowhere".into()));
        }
        log::info!("The primary goes on from offset {}", self.history.offset());
        if let Some(id) = id.filter(|id| id != self.history.id()) {
            self.history.continue_as(id);
            self.drop_replicas(engine);
        }
        self.start_following(engine, upstream, link);
        Ok(())
    }

    fn start_following(&self, engine: &mut Engine, upstream: &mut Upstream, link: ClientId) {
        engine.trust_as_primary(link, self.history.db);
        upstream.stage =
            Stage::Streaming(Stream::default(), Acks::new(engine, self.history.offset()));
        (upstream.failures, upstream.error) = (0, None);
    }

    fn fail(&mut self, engine: &mut Engine, failure: Failure) {
        let Some(upstream) = &mut self.upstream else { return };
        let now_ms = engine.now.monotonic_ms();
        upstream.link.take().into_iter().for_each(|link| engine.drop_link(link));
        if upstream.is_up() {
            upstream.down_since_ms = Some(now_ms);
        } else {
            upstream.failures += 1;
        }
        (upstream.input, upstream.has_unread_input, upstream.heard_ms) =
            (Vec::new(), false, now_ms);
        match failure {
            Failure::Passing(cause) => {
                let cause = cause.replace(['\r', '\n'], " ");
                if upstream.error.as_ref() != Some(&cause) {
                    log::warn!("The link to the primary is down: {cause}");
                }
                (upstream.stage, upstream.error) = (Stage::Resting, Some(cause));
            }
            Failure::Lasting(cause) => {
                log::error!("Replication has stopped until REPLICAOF is given again: {cause}");
                (upstream.stage, upstream.error) = (Stage::Halted, Some(cause));
                self.history.forget(&mut engine.rng);
                self.drop_replicas(engine);
            }
        }
        self.abort_failover(engine, "the replica did not take over");
    }
}
