//! How a client becomes a replica: REPLCONF, and then PSYNC or SYNC.

use std::mem;

use super::{Replica, Stage, handle_link};
use crate::commands::args::{Keyword, int, int_within, is_keyword};
use crate::commands::{Args, Error, Outcome};
use crate::config::replication::{Address, parse_host};
use crate::engine::{ClientId, Engine, LinkRole};
use crate::keyspace::{Database, Needs};
use crate::links::replication::{Replication, with_state};
use crate::resp::{Protocol, Writer};

const HAS_FIELD_DEADLINES: &str =
    "the data has hash fields with TTLs, which Valkey cannot load from this server's snapshot";
const NEEDS_REDIS_8: &str = "the data has what came with Redis 8, such as arrays, idempotent producers or \
    released entries, and this replica has not said `capa rdb-channel-repl`, as Redis 8 does";

/// What a replica runs, as far as its handshake tells.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Software {
    #[default]
    Redis7,
    Redis8,
    Valkey,
    /// Or a tool that only stores what it is sent.
    Ruddle,
}

impl Software {
    /// Why it falls short, if it does.
    pub fn lacks(self, needs: Needs) -> Option<&'static str> {
        match (self, needs) {
            (Self::Ruddle, _) | (Self::Redis8, Needs::Redis8) | (_, Needs::Nothing) => None,
            (_, Needs::Redis8) => Some(NEEDS_REDIS_8),
            (_, Needs::Ruddle(reason)) => Some(reason),
        }
    }
}

/// What a client has said of itself.
#[derive(Default)]
pub struct Offer {
    host: Option<String>,
    port: u16,
    pub software: Software,
    /// A snapshot may end with a mark, rather than begin with its length.
    pub takes_end_mark: bool,
    takes_new_id: bool,
    /// It came by PSYNC.
    pub acknowledges: bool,
    pub wants_only_snapshot: bool,
    wants_no_keys: bool,
    wants_no_libraries: bool,
}

/// What it takes to load the data.
pub fn needs(engine: &Engine) -> Needs {
    engine.keyspace.databases().iter().map(Database::needs).fold(engine.kept_needs(), Needs::max)
}

impl Offer {
    /// Why a snapshot that began now would be of no use to it.
    pub fn obstacle(&self, engine: &Engine) -> Option<&'static str> {
        let mut databases = engine.keyspace.databases().iter();
        let lacks_field_deadlines =
            self.software == Software::Valkey && databases.any(Database::has_field_deadlines);
        self.software.lacks(needs(engine)).or(lacks_field_deadlines.then_some(HAS_FIELD_DEADLINES))
    }

    fn add(&mut self, option: &[u8], value: &[u8]) -> Outcome {
        match (&*Keyword::new(option), &*Keyword::new(value)) {
            ("LISTENING-PORT", _) => self.port = int_within(value, 0..=65535)? as u16,
            ("IP-ADDRESS", _) => {
                let invalid = Error::fixed("ERR REPLCONF ip-address is not a host name or address");
                self.host = Some(parse_host(value).ok_or(invalid)?.into());
            }
            ("CAPA", "EOF") => self.takes_end_mark = true,
            ("CAPA", "PSYNC2") => self.takes_new_id = true,
            ("CAPA", "RUDDLE") => self.software = Software::Ruddle,
            ("CAPA", "RDB-CHANNEL-REPL") if self.software == Software::Redis7 => {
                self.software = Software::Redis8;
            }
            ("VERSION", _) if self.software == Software::Redis7 => self.software = Software::Valkey,
            ("CAPA" | "VERSION", _) => {}
            ("RDB-ONLY", _) => self.wants_only_snapshot = int_within(value, 0..=1)? == 1,
            ("RDB-FILTER-ONLY", "") if value.is_empty() => {
                (self.wants_no_keys, self.wants_no_libraries) = (true, true);
            }
            ("RDB-FILTER-ONLY", "FUNCTIONS") => self.wants_no_keys = true,
            ("RDB-FILTER-ONLY", _) => {
                return Err(Error::quoting("ERR Unsupported rdb-filter-only option: ", value, ""));
            }
            _ => return Err(Error::quoting("ERR Unrecognized REPLCONF option: ", option, "")),
        }
        Ok(())
    }
}

pub fn replconf(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (pairs, []) = args[1..].as_chunks() else { return Err(Error::SYNTAX) };
    // They mean something only on a link, and are never answered.
    if pairs.iter().any(|[option, _]| is_keyword(option, "ACK") || is_keyword(option, "GETACK")) {
        return Ok(());
    }
    let tells_version = with_state(engine, |state, engine| {
        let offers = &mut state.downstream.offers;
        offers.retain(|&id, _| engine.clients.get(id).is_some());
        let offer = offers.entry(id).or_default();
        pairs
            .iter()
            .try_for_each(|[option, value]| offer.add(option, value))
            .map(|()| offer.software == Software::Ruddle && !state.downstream.relays_first_release)
    })?;
    match tells_version && args.get(1).is_some_and(|it| is_keyword(it, "VERSION")) {
        true => engine.clients[id].reply.status(concat!("OK ", env!("CARGO_PKG_VERSION"))),
        false => engine.clients[id].reply.ok(),
    }
    Ok(())
}

pub fn sync(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    with_state(engine, |state, engine| {
        state.admit_replica(engine, id)?;
        let offer = state.downstream.offers.remove(&id).unwrap_or_default();
        state.begin_full_sync(engine, id, Offer { software: Software::Ruddle, ..offer })
    })
}

pub fn psync(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    // It names the first byte that it lacks.
    let (history, offset) = (args[1], u64::try_from(int(args[2])?.saturating_sub(1)).ok());
    with_state(engine, |state, engine| {
        if args.get(3).is_some_and(|option| is_keyword(option, "FAILOVER")) {
            if !engine.is_replica() {
                return Err(Error::fixed("ERR PSYNC FAILOVER can't be sent to a master."));
            } else if !state.history.id().as_bytes().eq_ignore_ascii_case(history) {
                return Err(Error::fixed("ERR PSYNC FAILOVER replid must match my replid."));
            }
            state.lead(engine);
        }
        state.admit_replica(engine, id)?;
        state.pass_on_effects(engine);
        let offer = state.downstream.offers.remove(&id).unwrap_or_default();
        let offer = Offer { acknowledges: true, ..offer };
        let can_follow = |offset: &u64| {
            let lacks = |needs| offer.software.lacks(needs).is_some();
            let mut stretches = state.downstream.needed_until.iter();
            !lacks(needs(engine)) && !stretches.any(|(&needs, end)| offset < end && lacks(needs))
        };
        let offset = offset.filter(can_follow).filter(|_| !offer.wants_only_snapshot);
        let Some(missing) = offset.and_then(|offset| state.history.since(history, offset)) else {
            state.begin_full_sync(engine, id, offer)?;
            engine.stats.syncs.failed_partial += u64::from(history != b"?");
            return Ok(());
        };
        let new_id = if offer.takes_new_id { state.history.id() } else { "" };
        engine.clients[id].reply.status(format!("CONTINUE {new_id}").trim_end());
        missing.iter().for_each(|bytes| engine.send(id, bytes));
        engine.stats.syncs.partial += 1;
        let mut replica = Replica::adopt(engine, id, offer);
        let Address { host, port } = &replica.address;
        log::info!("The replica at {host}:{port} goes on from offset {}", offset.unwrap_or(0));
        replica.start_streaming(engine);
        state.add_replica(engine, replica);
        Ok(())
    })
}

impl Replica {
    fn adopt(engine: &mut Engine, id: ClientId, mut offer: Offer) -> Self {
        engine.adopt_link(id, LinkRole::Replica, handle_link);
        let (peer, now_ms) = (&engine.clients[id].peer.address, engine.now.monotonic_ms());
        let peer_host = peer.rsplit_once(':').map_or(&peer[..], |(host, _)| host);
        let host = offer.host.take().unwrap_or_else(|| peer_host.trim_matches(['[', ']']).into());
        Self {
            id,
            address: Address { host, port: offer.port },
            offer,
            stage: Stage::Waiting { since_ms: now_ms },
            withheld: Writer::gathering(Protocol::Resp2),
            input: Vec::new(),
            acknowledged: Default::default(),
            doubted_at: None,
            heard_ms: now_ms,
            delivered: 0,
            over_soft_limit_since_ms: None,
        }
    }
}

/// A replica that meets any other error asks again with SYNC. This one it logs, and tries later.
pub fn refusal(cause: &str) -> Error {
    Error::new(format!("NOMASTERLINK Can't SYNC: {cause}"))
}

impl Replication {
    fn admit_replica(&self, engine: &Engine, id: ClientId) -> Outcome {
        if self.failover.is_some() {
            Err(Error::fixed("NOMASTERLINK Can't SYNC while failing over"))
        } else if self.is_stale() {
            Err(Error::fixed("NOMASTERLINK Can't SYNC while not connected with my master"))
        } else if !engine.clients[id].peer.is_remote() {
            Err(Error::fixed("ERR a replica needs a connection of its own"))
        } else {
            Ok(())
        }
    }

    fn begin_full_sync(&mut self, engine: &mut Engine, id: ClientId, mut offer: Offer) -> Outcome {
        if offer.wants_only_snapshot {
            offer.software = Software::Ruddle;
        }
        if let Some(cause) = offer.obstacle(engine) {
            log::warn!("The replica from {} is refused: {cause}", engine.clients[id].peer.address);
            return Err(refusal(cause));
        } else if offer.wants_no_keys && !offer.wants_only_snapshot {
            return Err(Error::fixed("ERR rdb-filter-only needs rdb-only"));
        }
        engine.stats.syncs.full += 1;
        if !self.history.is_kept() {
            self.history.rename(&mut engine.rng);
            self.start_stream(engine);
        }
        let wants_keys = !mem::take(&mut offer.wants_no_keys);
        let wants_libraries = !offer.wants_no_libraries;
        let replica = Replica::adopt(engine, id, offer);
        if wants_keys {
            let Address { host, port } = &replica.address;
            log::info!("The replica at {host}:{port} needs a full sync");
            self.add_replica(engine, replica);
        } else {
            self.send_without_keys(engine, replica, wants_libraries);
        }
        Ok(())
    }
}
