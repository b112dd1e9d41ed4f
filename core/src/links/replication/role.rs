//! What another layer may ask of replication. None of it may be called from within replication.

use super::{state, with_state};
use crate::config::replication::Address;
use crate::engine::{ClientId, Engine};

/// A replica's link to its primary.
#[derive(Clone, Copy)]
pub struct Link {
    pub is_up: bool,
    /// While it is up, the time since the primary was heard, and else the time since it was lost.
    /// `None` if the data is not this primary's: it never was up, or replication has stopped.
    pub age_ms: Option<u64>,
}

/// The replicas that get what is added to the stream now.
pub enum Audience {
    Nobody,
    IncludesRedis,
    /// They are all Ruddle or Valkey, and this one came last.
    Newest(ClientId),
}

pub fn audience(engine: &Engine) -> Audience {
    state(engine).audience()
}

/// The last to come of the replicas that get what is added to the stream now.
pub fn newest_replica(engine: &Engine) -> Option<ClientId> {
    state(engine).newest_replica()
}

/// As REPLICAOF. False if it follows that address already, and so does nothing.
pub fn follow(engine: &mut Engine, host: &str, port: u16) -> bool {
    let is_same = |known: &Address| known.host.eq_ignore_ascii_case(host) && known.port == port;
    if primary(engine).is_some_and(is_same) && !state(engine).has_halted() {
        return false;
    }
    with_state(engine, |state, engine| state.follow(engine, Address { host: host.into(), port }));
    true
}

/// As REPLICAOF NO ONE.
pub fn lead(engine: &mut Engine) {
    with_state(engine, |state, engine| state.lead(engine));
}

/// Whom this server follows.
pub fn primary(engine: &Engine) -> Option<&Address> {
    engine.config.replication.primary.as_ref()
}

/// How much of the stream a primary has written, or a replica has run. It stands still in a pause.
pub fn offset(engine: &Engine) -> u64 {
    state(engine).history.offset() + engine.keyspace.effects.streamed.pending().len() as u64
}

/// `None` on a primary.
pub fn link(engine: &Engine) -> Option<Link> {
    let (state, upstream) = (state(engine), state(engine).upstream.as_ref()?);
    let age_ms = upstream.age_ms(engine).filter(|_| !state.has_halted());
    Some(Link { is_up: upstream.is_up(), age_ms })
}
