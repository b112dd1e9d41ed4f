//! The destination's side of an attempt, from dialling the source until it has all of the data.

use std::mem;

use super::applying::{Applier, Halt};
use super::channel::{Channel, unexpected};
use super::standing::{Barrier, Standing};
use super::task::{self, Brief};
use super::{Attempt, Step};
use crate::engine::{ClientId, Engine, LinkRole, Peer};
use crate::links::cluster::claims::database;
use crate::links::cluster::{Cluster, TICK_MS};
use crate::resp::Reply;
use crate::text::IntText;

pub struct Import {
    stage: Stage,
    main: Option<Channel>,
    snapshot: Option<Channel>,
    /// For the snapshot, and then for the main channel.
    applier: Applier,
    /// The offset that the source was last told, and when.
    acknowledged: Option<(u64, u64)>,
}

enum Stage {
    /// Until nodes.conf says that the keys to come are only copies.
    Saving,
    /// For so many replies on the main channel, of which the last is that to SYNC.
    Greeting(u8),
    /// The source was not ready at this time, and is asked again.
    Deferred(u64),
    /// For so many replies on the snapshot's channel.
    Asking(u8),
    Copying,
    /// Until the log and the replicas have the snapshot, so that no write is held back for that.
    Settling(Barrier),
    Following {
        is_behind: bool,
    },
    /// Until the log has everything.
    Securing(Barrier),
}

impl Import {
    pub fn state(&self) -> &'static str {
        match self.stage {
            Stage::Greeting(_) if self.main.as_ref().is_some_and(Channel::is_connected) => {
                "syncslots-reply"
            }
            Stage::Saving | Stage::Greeting(_) => task::CONNECTING,
            Stage::Deferred(_) => "send-syncslots",
            Stage::Asking(_) => "init-rdbchannel",
            Stage::Copying => task::ACCUMULATING,
            Stage::Settling(_) => task::READY_TO_STREAM,
            Stage::Following { is_behind: true } => task::STREAMING,
            Stage::Following { is_behind: false } => task::AWAITING_EOF,
            Stage::Securing(_) => task::TAKEOVER,
        }
    }

    pub fn channels(&mut self) -> [Option<&mut Channel>; 3] {
        [self.main.as_mut(), self.snapshot.as_mut(), None]
    }

    pub fn unread_bytes(&self) -> usize {
        self.main.as_ref().map_or(0, |main| main.input.pending().len())
    }

    pub fn is_due(&self, cluster: &Cluster, engine: &Engine) -> bool {
        match &self.stage {
            Stage::Saving => !cluster.saving.is_owing(),
            Stage::Settling(barrier) => barrier.is_passed(engine),
            Stage::Securing(barrier) => barrier.is_logged(engine),
            _ => false,
        }
    }

    /// [`Halt::End`] once the data is whole and in the log.
    fn step(
        &mut self,
        cluster: &Cluster,
        engine: &mut Engine,
        brief: &Brief,
        runner: ClientId,
    ) -> Step<Halt> {
        let is_due = self.is_due(cluster, engine);
        let dial =
            |engine: &mut Engine| Channel::dial(cluster, engine, brief.source, LinkRole::Primary);
        let Some(main) = &mut self.main else {
            if is_due {
                let main = self.main.insert(dial(engine)?);
                main.signal(
                    engine,
                    &[b"CONF", b"NODE-ID", brief.dest.as_ref(), b"CAPA", b"ruddle"],
                );
                ask_for_slots(engine, main, brief);
                self.stage = Stage::Greeting(3);
            }
            return Ok(Halt::Dry);
        };
        if !matches!(self.stage, Stage::Greeting(_) | Stage::Following { .. } | Stage::Securing(_))
        {
            main.require_open()?;
        }
        self.stage = match (&self.stage, &mut self.snapshot) {
            (&Stage::Greeting(left), _) => match main.take_reply()? {
                None => return idle(engine, main),
                Some(Reply::Status(_)) if left > 1 => Stage::Greeting(left - 1),
                Some(Reply::Status(_)) => {
                    let snapshot = self.snapshot.insert(dial(engine)?);
                    snapshot.signal(engine, &[b"RDBCHANNEL", brief.id.as_ref()]);
                    Stage::Asking(2)
                }
                Some(Reply::Error(text)) if text.starts_with(b"NOTREADY") => {
                    Stage::Deferred(cluster.now_ms)
                }
                Some(other) => return Err(unexpected(&other)),
            },
            (&Stage::Deferred(since_ms), _) if since_ms + TICK_MS <= cluster.now_ms => {
                ask_for_slots(engine, main, brief);
                Stage::Greeting(1)
            }
            (&Stage::Asking(left), Some(snapshot)) => match snapshot.take_reply()? {
                None => return idle(engine, snapshot),
                Some(Reply::Status(_)) if left > 1 => Stage::Asking(left - 1),
                Some(Reply::Status(_)) => Stage::Copying,
                Some(other) => return Err(unexpected(&other)),
            },
            (Stage::Copying, Some(snapshot)) => {
                match self.applier.step(engine, runner, snapshot, &brief.slots, "SNAPSHOT-EOF")? {
                    Halt::Dry => return idle(engine, snapshot),
                    Halt::Rest => Stage::Copying,
                    Halt::End => {
                        snapshot.close(engine);
                        (self.snapshot, self.applier) = Default::default();
                        Stage::Settling(Barrier::raise(engine))
                    }
                }
            }
            (Stage::Settling(_), _) if is_due => {
                main.heard_ms = cluster.now_ms;
                Stage::Following { is_behind: true }
            }
            (Stage::Following { .. }, _) => return self.follow(engine, brief, runner),
            (Stage::Securing(_), _) if is_due => return Ok(Halt::End),
            _ => return Ok(Halt::Dry),
        };
        Ok(Halt::Rest)
    }

    /// Runs the writes that the source has had since its snapshot, and tells it how far that is.
    fn follow(&mut self, engine: &mut Engine, brief: &Brief, runner: ClientId) -> Step<Halt> {
        let Some(main) = &mut self.main else { return Ok(Halt::Dry) };
        let halt = self.applier.step(engine, runner, main, &brief.slots, "STREAM-EOF")?;
        if halt == Halt::End {
            self.stage = Stage::Securing(Barrier::raise(engine));
            return Ok(Halt::Rest);
        }
        let (offset, now_ms) = (self.applier.applied_bytes, engine.now.monotonic_ms());
        let is_behind = halt == Halt::Rest;
        if self.acknowledged.is_none_or(|(told, ms)| told < offset || ms + TICK_MS <= now_ms) {
            let state = if is_behind { task::STREAMING } else { task::AWAITING_EOF };
            main.signal(engine, &[b"ACK", state.as_bytes(), &IntText::new(offset)]);
            self.acknowledged = Some((offset, now_ms));
        }
        self.stage = Stage::Following { is_behind };
        if is_behind { Ok(Halt::Rest) } else { idle(engine, main) }
    }
}

fn ask_for_slots(engine: &mut Engine, main: &mut Channel, brief: &Brief) {
    let ends = brief.slots.ranges().flat_map(|range| [*range.start(), *range.end()]);
    let ends: Vec<_> = ends.map(IntText::new).collect();
    let words = [&b"SYNC"[..], brief.id.as_ref()].into_iter().chain(ends.iter().map(|end| &**end));
    main.signal(engine, &words.collect::<Vec<_>>());
}

/// For a channel that has to bring more before anything can happen.
fn idle(engine: &Engine, channel: &Channel) -> Step<Halt> {
    let timeout_ms = engine.config.replication.timeout_seconds * 1000;
    match channel.heard_ms + timeout_ms < engine.now.monotonic_ms() {
        true => Err("Connection timeout: the source has been silent for repl-timeout".into()),
        false => Ok(Halt::Dry),
    }
}

impl Cluster {
    /// Begins an attempt, once the slots are empty here and the last move is off this node's hands.
    pub(super) fn start_import(&mut self, engine: &mut Engine) -> Step {
        let Some(slots) = self.moves.task.as_ref().map(|task| task.brief.slots.clone()) else {
            return Ok(());
        };
        let source = match self.source_of(&slots) {
            Ok(source) if source != self.topology.me.id => source,
            other => {
                self.cancel_move(
                    engine,
                    &other.err().unwrap_or("slots owned by myself now".into()),
                );
                return Ok(());
            }
        };
        if slots.iter().any(|slot| database(engine).slot_len(slot) > 0) {
            self.mark_strays(&slots);
            return Ok(());
        } else if !self.make_way_for_move() {
            return Ok(());
        }
        let Some(task) = &mut self.moves.task else { return Ok(()) };
        task.brief.source = source;
        task.start(engine);
        let brief = task.brief.clone();
        self.take_standing(Standing { brief, is_pledged: false });
        // The two have one secret once each has heard the other.
        self.ping(engine, source);
        let (main, snapshot, applier, acknowledged) = Default::default();
        let import = Import { stage: Stage::Saving, main, snapshot, applier, acknowledged };
        self.moves.replace_attempt(engine, Attempt::Importing(Box::new(import)));
        Ok(())
    }

    pub(super) fn advance_import(&mut self, engine: &mut Engine) -> Step {
        if let Some(error) = engine.log_stall() {
            return Err(format!("The log cannot be written: {error}"));
        }
        let hidden_client = || engine.accept_link(Peer::replay(), LinkRole::Internal, |_, _, _| {});
        let runner = *self.moves.runner.get_or_insert_with(hidden_client);
        let mut attempt = mem::take(&mut self.moves.attempt);
        let (Attempt::Importing(import), Some(task)) = (&mut attempt, &self.moves.task) else {
            unreachable!("an attempt has its task");
        };
        let (unread_bytes, halt) =
            (import.unread_bytes(), import.step(self, engine, &task.brief, runner));
        self.moves.attempt = attempt;
        self.moves.peak_input_bytes = self.moves.peak_input_bytes.max(unread_bytes);
        match halt? {
            Halt::Dry => {}
            Halt::Rest => self.moves.is_due = true,
            Halt::End => {
                self.pledge();
                self.moves.replace_attempt(engine, Attempt::Pledged);
            }
        }
        Ok(())
    }
}
