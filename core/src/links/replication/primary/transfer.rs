//! A full sync: one snapshot, sent to every replica that waits for one while it is being taken.
//!
//! The walk keeps pace with the slowest of them, so the snapshot is never in memory whole. Only a
//! client that must be told the length first, as none since Redis 2.8 does, has it collected.

use std::mem;

use super::attaching::refusal;
use super::{Replica, Stage};
use crate::engine::Engine;
use crate::formats::rdb::write::{Options, Snapshot};
use crate::keyspace::Database;
use crate::links::replication::Replication;
use crate::links::replication::history::random_id;

/// A slice of the walk reads about this much memory, in about half a millisecond.
const SLICE_BYTES: usize = 256 << 10;
/// The walk rests while a replica has this much to take.
const WINDOW_BYTES: usize = 1 << 20;
/// Such a replica is dropped once the old values that writers have left for the snapshot exceed
/// both this size and a quarter of the data.
const MAX_SURRENDERED_BYTES: usize = 256 << 20;

pub struct Transfer {
    snapshot: Snapshot,
    end_mark: String,
    piece: Vec<u8>,
}

impl Replica {
    fn is_receiving(&self) -> bool {
        matches!(self.stage, Stage::Receiving { .. })
    }

    fn holds_walk_back(&self, engine: &Engine) -> bool {
        self.is_receiving() && self.unsent_bytes(engine) >= WINDOW_BYTES
    }

    fn begin_snapshot(&mut self, engine: &mut Engine, announcement: &str, end_mark: &str) {
        if self.offer.acknowledges {
            engine.send(self.id, announcement.as_bytes());
        }
        if self.offer.takes_end_mark {
            engine.send(self.id, format!("$EOF:{end_mark}\r\n").as_bytes());
        }
        self.stage = Stage::Receiving { whole: Vec::new() };
        self.heard_ms = engine.now.monotonic_ms();
    }

    fn receive(&mut self, engine: &mut Engine, piece: &[u8]) {
        match &mut self.stage {
            Stage::Receiving { .. } if self.offer.takes_end_mark => engine.send(self.id, piece),
            Stage::Receiving { whole } => whole.extend_from_slice(piece),
            _ => {}
        }
    }

    /// False if that is all it came for.
    fn end_snapshot(&mut self, engine: &mut Engine, end_mark: &str) -> bool {
        let Stage::Receiving { whole } = &mut self.stage else { return true };
        self.heard_ms = engine.now.monotonic_ms();
        if self.offer.takes_end_mark {
            engine.send(self.id, end_mark.as_bytes());
            self.stage = Stage::Loading;
        } else {
            engine.send(self.id, format!("${}\r\n", whole.len()).as_bytes());
            engine.send(self.id, &mem::take(whole));
            self.start_streaming(engine);
        }
        if self.offer.wants_only_snapshot {
            engine.close(self.id);
        }
        !self.offer.wants_only_snapshot
    }
}

impl Replication {
    pub(super) fn transfer_deadline_ms(&self, engine: &Engine) -> Option<u64> {
        if self.downstream.transfer.is_some() {
            let is_held = self.replicas().any(|replica| replica.holds_walk_back(engine));
            return (!is_held || !engine.is_in_service()).then_some(0);
        }
        let waiting = || {
            self.replicas().filter_map(|replica| match replica.stage {
                Stage::Waiting { since_ms } => Some((since_ms, replica.offer.takes_end_mark)),
                _ => None,
            })
        };
        let (first_ms, config) = (waiting().min()?.0, &engine.config.replication);
        let gathers = config.gathers_replicas
            && waiting().all(|(_, takes_end_mark)| takes_end_mark)
            && !(1..=waiting().count()).contains(&config.gathering_count);
        let due_ms = if gathers { first_ms + config.gathering_seconds * 1000 } else { 0 };
        (engine.is_in_service() && engine.is_storage_idle()).then_some(due_ms)
    }

    pub(super) fn work_on_transfer(&mut self, engine: &mut Engine) {
        if self.downstream.transfer.is_some() {
            self.drop_obstructing_replicas(engine);
        }
        if self.transfer_deadline_ms(engine).is_some_and(|ms| ms <= engine.now.monotonic_ms()) {
            let transfer = self.downstream.transfer.take();
            let transfer = transfer.unwrap_or_else(|| self.begin_transfer(engine));
            self.downstream.transfer = self.step_transfer(engine, transfer);
        }
    }

    fn drop_obstructing_replicas(&mut self, engine: &mut Engine) {
        let surrendered = engine.keyspace.surrendered_bytes();
        let data = || engine.keyspace.databases().iter().map(Database::heap_bytes).sum::<usize>();
        let is_overfull = surrendered > MAX_SURRENDERED_BYTES && surrendered > data() / 4;
        self.drop_replicas_if(engine, |replica, engine| {
            if replica.is_receiving() && !engine.is_in_service() {
                return Some("the server is shutting down");
            }
            (is_overfull && replica.holds_walk_back(engine))
                .then_some("it takes its snapshot too slowly for the rate of writes")
        });
    }

    fn begin_transfer(&mut self, engine: &mut Engine) -> Transfer {
        let fields = self.mark_place(engine);
        let (announcement, end_mark) = (self.announcement(), random_id(&mut engine.rng));
        self.downstream.replicas.retain_mut(|replica| {
            if !matches!(replica.stage, Stage::Waiting { .. }) {
                return true;
            }
            // The data may have changed while it waited.
            let Some(cause) = replica.offer.obstacle(engine) else {
                replica.begin_snapshot(engine, &announcement, &end_mark);
                return true;
            };
            engine.clients[replica.id].reply.error(refusal(cause).text());
            engine.close(replica.id);
            false
        });
        Transfer { snapshot: engine.new_snapshot(&fields, None), end_mark, piece: Vec::new() }
    }

    fn announcement(&self) -> String {
        format!("+FULLRESYNC {} {}\r\n", self.history.id(), self.history.offset())
    }

    /// Returns the transfer unless it has ended.
    fn step_transfer(&mut self, engine: &mut Engine, mut transfer: Transfer) -> Option<Transfer> {
        let (Transfer { snapshot, end_mark, piece }, replicas) =
            (&mut transfer, &mut self.downstream.replicas);
        if !replicas.iter().any(Replica::is_receiving) {
            snapshot.abandon(&mut engine.keyspace);
        }
        piece.clear();
        let has_ended = snapshot.step(&mut engine.keyspace, SLICE_BYTES, piece);
        replicas.iter_mut().for_each(|replica| replica.receive(engine, piece));
        if !has_ended {
            return Some(transfer);
        }
        replicas.retain_mut(|replica| replica.end_snapshot(engine, end_mark));
        self.publish_acks(engine);
        None
    }

    /// For `redis-cli --functions-rdb`. With no keys to walk, it need not wait its turn.
    pub(super) fn send_without_keys(
        &self,
        engine: &mut Engine,
        mut replica: Replica,
        has_libraries: bool,
    ) {
        let (mut blank, mut file) = (engine.keyspace.blank(), Vec::new());
        let libraries: Vec<_> = engine.library_sources().filter(|_| has_libraries).collect();
        let options = Options::WHOLE;
        let mut snapshot = Snapshot::start(&mut blank, &[], &libraries, options);
        while !snapshot.step(&mut blank, SLICE_BYTES, &mut file) {}
        let end_mark = random_id(&mut engine.rng);
        replica.begin_snapshot(engine, &self.announcement(), &end_mark);
        replica.receive(engine, &file);
        replica.end_snapshot(engine, &end_mark);
    }
}
