//! Keeping nodes.conf current, and holding back whatever must not get ahead of it.
//!
//! Each change makes a new edition. Most are about other nodes, could be learnt again, and are saved
//! at leisure. One about this node's own votes, epoch, slots or role is *promised*: until it is
//! synced no message leaves on the bus, and the command that made it gets no reply. The host's
//! storage does the writing, so clients are served meanwhile.

use super::node::Node;
use super::nodes_file::{self, LinkState};
use super::{Cluster, TICK_MS};
use crate::commands::Error;
use crate::engine::{ClientId, Engine};

const RETRY_TICKS: u64 = 1000 / TICK_MS;

pub struct Saving {
    edition: u64,
    promised: u64,
    saved: u64,
    writing: Option<u64>,
    /// How many ticks must pass before a save that nobody waits for, or any after a failure.
    rest_ticks: u64,
    has_failed: bool,
    waiters: Vec<Waiter>,
}

struct Waiter {
    client: ClientId,
    edition: u64,
    status: String,
    is_write: bool,
}

impl Default for Saving {
    /// A new node's id is its first promise.
    fn default() -> Self {
        let (writing, waiters) = (None, Vec::new());
        Self {
            edition: 1,
            promised: 1,
            saved: 0,
            writing,
            rest_ticks: 0,
            has_failed: false,
            waiters,
        }
    }
}

impl Saving {
    pub fn note_change(&mut self) {
        self.edition += 1;
    }

    pub fn promise(&mut self) {
        self.promised = self.edition;
    }

    pub fn is_owing(&self) -> bool {
        self.saved < self.promised
    }

    /// Whether it owes a save that is likely to come soon.
    pub fn is_catching_up(&self) -> bool {
        self.is_owing() && !self.has_failed
    }

    pub fn allow_background(&mut self) {
        self.rest_ticks = self.rest_ticks.saturating_sub(1);
    }

    /// Has `status` sent to a suspended client once all changes so far are synced.
    pub fn reply_when_saved(&mut self, client: ClientId, status: String, is_write: bool) {
        self.note_change();
        self.promise();
        self.waiters.push(Waiter { client, edition: self.edition, status, is_write });
    }

    pub fn has_work(&self, engine: &Engine) -> bool {
        if self.writing.is_some() {
            return engine.has_replaced_file() && !engine.script.is_paused();
        }
        let is_urgent = self.is_catching_up() || !self.waiters.is_empty();
        self.saved < self.edition && (is_urgent || self.rest_ticks == 0) && engine.is_in_service()
    }
}

impl Cluster {
    /// Takes the place that the file gives this node, if it gives one.
    pub(super) fn load(&mut self, engine: &mut Engine, text: &[u8]) -> Result<(), String> {
        if engine.is_replica() {
            return Err(
                "a cluster's node has its primary in this file, so 'replicaof' must go".into()
            );
        }
        match nodes_file::parse(text, engine.config.cluster.uses_tls, &mut engine.rng)? {
            Some(topology) => {
                log::info!("This is node {} of a cluster", topology.me.id);
                (self.topology, self.moves) = (topology, Default::default());
            }
            None => log::info!("This is a new cluster node, {}", self.topology.me.id),
        }
        self.topology.peers.values_mut().for_each(|node| node.failed_ms = self.now_ms);
        self.describe_myself(engine);
        self.rearranged();
        Ok(())
    }

    pub(super) fn link_state(&self, engine: &Engine, node: &Node) -> LinkState {
        LinkState {
            asked_ms: Self::unix_ms(engine, node.contact.asked_ms),
            answered_ms: Self::unix_ms(engine, node.contact.answered_ms),
            is_connected: self.bus.is_connected(node),
        }
    }

    pub(super) fn save(&mut self, engine: &mut Engine) {
        while self.saving.has_work(engine) {
            match self.saving.writing.take() {
                Some(edition) => self.end_save(engine, edition),
                None => {
                    let (uses_tls, file) =
                        (engine.config.cluster.uses_tls, engine.config.cluster.file.clone());
                    let text = nodes_file::render(&self.topology, uses_tls, |it| {
                        self.link_state(engine, it)
                    });
                    engine.replace_file(&file, text.into_bytes());
                    self.saving.writing = Some(self.saving.edition);
                }
            }
        }
    }

    fn end_save(&mut self, engine: &mut Engine, edition: u64) {
        let (saving, failure) = (&mut self.saving, engine.take_replacement().err());
        match &failure {
            None => saving.saved = edition,
            Some(error) if !saving.has_failed => {
                log::error!("The cluster's state is not saved: {error}")
            }
            Some(_) => {}
        }
        saving.has_failed = failure.is_some();
        saving.rest_ticks = if saving.has_failed { RETRY_TICKS } else { 2 };
        for waiter in saving.waiters.extract_if(.., |waiter| waiter.edition <= edition) {
            let refusal =
                |error| Error::new(format!("ERR error saving the cluster node config: {error}"));
            engine.resume(waiter.client, |engine| {
                engine.count_as_write(waiter.is_write);
                failure.as_ref().map(refusal).map_or(Ok(waiter.status), Err)
            });
        }
        engine.wake_postponed();
        if !self.saving.is_owing() {
            self.release_messages(engine);
        }
    }
}
