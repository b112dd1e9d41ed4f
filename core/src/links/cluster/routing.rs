//! Which node a request belongs to, and telling a client that it is another.

use super::claims::database;
use super::node::Node;
use super::{Cluster, cluster};
use crate::commands::spec::{ASKING, PUBSUB, WRITE};
use crate::commands::{Args, Error, Outcome};
use crate::config::cluster::Endpoint;
use crate::engine::{self, ClientId, Command, Demands, Engine, Origin};
use crate::keyspace::slots::{Slot, key_slot};

type Request<'a> = (&'a Command, Args<'a>);

enum Refusal<'a> {
    CrossSlot,
    Unserved,
    Down,
    DownToWrites,
    /// Some of its keys have been migrated, and some have not.
    Unstable,
    /// Its slot is changing hands, and it may write.
    Held,
    Ask(Slot, &'a Node),
    Moved(Slot, &'a Node),
}

pub fn admit(engine: &Engine, request: &engine::Request) -> Outcome {
    let &engine::Request { origin, id, command, args, demands } = request;
    // A blocked request is redirected as soon as its slot moves.
    if !engine.config.is_cluster_node() || origin == Origin::Retry {
        return Ok(());
    }
    let (cluster, client) = (cluster(engine), &engine.clients[id]);
    if origin.is_script() {
        return cluster.admit_call(engine, id, (command, args));
    }
    let routed = match &client.transaction {
        Some(transaction) if command.name() == "exec" => {
            let queue: Vec<_> = transaction.queue.iter().map(|it| (it.0, it.1.slices())).collect();
            let requests: Vec<_> =
                queue.iter().map(|(command, args)| (*command, &args[..])).collect();
            cluster.route(engine, id, &requests)
        }
        Some(_) => {
            let routed = cluster.route(engine, id, &[(command, args)]);
            return routed.map(drop).map_err(|refusal| cluster.refuse(engine, id, refusal));
        }
        None => {
            // ASKING is good for one command, or one transaction.
            client.is_asking.set(client.last_command.is_some_and(|last| last.name() == "asking"));
            cluster.route(engine, id, &[(command, args)])
        }
    };
    let slot = routed.map_err(|refusal| cluster.refuse(engine, id, refusal))?;
    match &cluster.moves.hold {
        Some(hold) if demands.contains(Demands::REPLICATES) && command.spec.flags & PUBSUB == 0 => {
            // What names no key, as a script need not, may be about any slot.
            match (slot.map(|slot| hold.slots.contains(slot)), hold.is_overdue) {
                (Some(true) | None, false) => Err(Error::LATER),
                (Some(true), true) => Err(Refusal::Held.for_client(engine, id)),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

impl Cluster {
    #[cold]
    fn refuse(&self, engine: &Engine, id: ClientId, refusal: Refusal) -> Error {
        match refusal {
            // After a restart, this node must still know where the key may be.
            Refusal::Ask(..) if self.saving.is_catching_up() => Error::LATER,
            _ => refusal.for_client(engine, id),
        }
    }

    /// Returns the slot that the requests are about, if they name any key.
    #[inline]
    fn route(
        &self,
        engine: &Engine,
        id: ClientId,
        requests: &[Request],
    ) -> Result<Option<Slot>, Refusal<'_>> {
        let (mut found, mut is_mixed) = (None, false);
        for (command, args) in requests {
            command.for_each_key(args, |key| {
                let slot = key_slot(key);
                is_mixed |= *found.get_or_insert(slot) != slot;
            });
        }
        let Some(slot) = found else { return Ok(None) };
        if is_mixed {
            return Err(Refusal::CrossSlot);
        }
        let is_plainly_mine = self.topology.me.slots.contains(slot)
            && !self.topology.migrating.contains_key(&slot)
            && self.is_serving(engine.now.monotonic_ms());
        if !is_plainly_mine {
            self.route_with_care(engine, id, requests, slot)?;
        }
        Ok(found)
    }

    #[cold]
    fn route_with_care(
        &self,
        engine: &Engine,
        id: ClientId,
        requests: &[Request],
        slot: Slot,
    ) -> Result<(), Refusal<'_>> {
        let (topology, client, config) =
            (&self.topology, &engine.clients[id], &engine.config.cluster);
        let owner = topology.owner(slot).ok_or(Refusal::Unserved)?;
        let any = |flags: u32| requests.iter().any(|(command, _)| command.spec.flags & flags != 0);
        let writes = || {
            let mut demands =
                requests.iter().map(|(command, args)| engine.demands(id, command, args));
            demands.any(|demands| demands.contains(Demands::WRITES))
        };
        let mut keyed = requests.iter().filter(|(command, _)| command.spec.key_specs().count() > 0);
        let is_for_channels = keyed.all(|(command, _)| command.spec.flags & PUBSUB != 0);
        if !self.is_serving(engine.now.monotonic_ms()) {
            match (is_for_channels, config.reads_when_down) {
                (true, _) if config.shard_channels_when_down => {}
                (false, true) if writes() => return Err(Refusal::DownToWrites),
                (false, true) => {}
                _ => return Err(Refusal::Down),
            }
        }

        let is_mine = owner.id == topology.me.id;
        let is_my_primarys = topology.me.primary() == Some(owner.id);
        let is_here =
            is_mine || is_my_primarys && (client.reads_replicas || is_for_channels) && !writes();
        let target =
            topology.migrating.get(&slot).filter(|_| is_here).and_then(|&id| topology.get(id));
        let is_importing =
            !is_mine && topology.me.is_primary() && topology.importing.contains_key(&slot);
        if (target.is_some() || is_importing) && requests[0].0.name() == "migrate" {
            return Ok(());
        }
        if let Some(target) = target {
            return match Presence::of(engine, requests) {
                Presence { has_missing: false, .. } => Ok(()),
                Presence { has_present: true, .. } => Err(Refusal::Unstable),
                _ => Err(Refusal::Ask(slot, target)),
            };
        }
        if is_importing && (client.is_asking.get() || any(ASKING)) {
            let Presence { has_missing, has_several, .. } = Presence::of(engine, requests);
            return if has_missing && has_several { Err(Refusal::Unstable) } else { Ok(()) };
        }
        if is_here { Ok(()) } else { Err(Refusal::Moved(slot, owner)) }
    }

    /// For a command that a script calls, which cannot be sent elsewhere.
    fn admit_call(&self, engine: &Engine, caller: ClientId, request: Request) -> Outcome {
        let routed = self.route(engine, caller, &[request]);
        let slot = routed.map_err(|refusal| refusal.for_script(request.0))?;
        if let Some((slot, hold)) = slot.zip(self.moves.hold.as_ref())
            && hold.slots.contains(slot)
            && request.0.spec.flags & WRITE != 0
        {
            return Err(Refusal::Held.for_script(request.0));
        }
        if let Some((slot, sole_slot)) = slot.zip(engine.slot_of_script()) {
            if sole_slot.get().is_some_and(|sole| sole != slot) {
                return Err(Error::fixed(
                    "ERR Script attempted to access keys that do not hash to the same slot",
                ));
            }
            sole_slot.set(Some(slot));
        }
        Ok(())
    }

    /// Ends the waits that can no longer be served here. A key that is missing in a migrating slot
    /// is still worth waiting for, unless it `has_left`.
    pub(super) fn redirect_blocked(&self, engine: &mut Engine, has_left: impl Fn(&[u8]) -> bool) {
        let mut redirected = Vec::new();
        for (id, command, args) in engine.blocked_requests() {
            let mut is_deserted = false;
            command.for_each_key(&args, |key| is_deserted |= has_left(key));
            match self.route(engine, id, &[(command, &args)]) {
                Err(Refusal::Ask(..) | Refusal::Unstable) if !is_deserted => {}
                Err(refusal) => redirected.push((id, refusal.for_client(engine, id))),
                Ok(_) => {}
            }
        }
        redirected.into_iter().for_each(|(id, error)| _ = engine.abandon_wait(id, Some(error)));
    }

    /// Ends the subscriptions to shard channels that are not this shard's.
    pub(super) fn dismiss_subscribers(&self, engine: &mut Engine) {
        let (topology, head) = (&self.topology, self.topology.head_of(&self.topology.me));
        engine.end_shard_subscriptions(|channel| {
            let slot = key_slot(channel);
            !head.slots.contains(slot) && !topology.importing.contains_key(&slot)
        });
    }
}

/// Which of a request's keys are here.
#[derive(Default)]
struct Presence {
    has_present: bool,
    has_missing: bool,
    has_several: bool,
}

impl Presence {
    fn of(engine: &Engine, requests: &[Request]) -> Self {
        let (mut presence, mut first) = (Self::default(), None);
        for (command, args) in requests.iter().filter(|it| it.0.spec.flags & PUBSUB == 0) {
            command.for_each_key(args, |key| {
                let is_here = database(engine).has_live(key, engine.now.unix_ms());
                presence.has_present |= is_here;
                presence.has_missing |= !is_here;
                presence.has_several |= *first.get_or_insert(key) != key;
            });
        }
        presence
    }
}

/// How a client is to name a node. `None` is by the host that it has reached this one at.
pub fn endpoint(node: &Node, kind: Endpoint) -> Option<&str> {
    match kind {
        Endpoint::Ip => Some(&node.address.ip),
        Endpoint::Hostname if node.hostname.is_empty() => Some("?"),
        Endpoint::Hostname => Some(&node.hostname),
        Endpoint::Unknown => None,
    }
}

/// A client is given the ports that speak as its own connection does.
pub fn uses_tls(engine: &Engine, id: ClientId) -> bool {
    let port = engine.clients[id].peer.local_address.rsplit(':').next();
    let tls_port = engine.config.tls_port();
    tls_port != 0
        && (engine.config.port() == 0 || port.and_then(|it| it.parse().ok()) == Some(tls_port))
}

impl Refusal<'_> {
    #[cold]
    fn for_client(&self, engine: &Engine, id: ClientId) -> Error {
        let redirect = |code: &str, slot: &Slot, node: &Node| {
            let host = endpoint(node, engine.config.cluster.endpoint).unwrap_or_default();
            let port = node.address.client_port(uses_tls(engine, id));
            Error::new(format!("{code} {slot} {host}:{port}"))
        };
        Error::fixed(match self {
            Self::CrossSlot => "CROSSSLOT Keys in request don't hash to the same slot",
            Self::Unserved => "CLUSTERDOWN Hash slot not served",
            Self::Down => "CLUSTERDOWN The cluster is down",
            Self::DownToWrites => "CLUSTERDOWN The cluster is down and only accepts read commands",
            Self::Unstable => "TRYAGAIN Multiple keys request during rehashing of slot",
            Self::Held => "TRYAGAIN The slot is being handed over to another node",
            Self::Ask(slot, node) => return redirect("ASK", slot, node),
            Self::Moved(slot, node) => return redirect("MOVED", slot, node),
        })
    }

    #[cold]
    fn for_script(&self, command: &Command) -> Error {
        let name = command.name();
        Error::new(match self {
            Self::CrossSlot => format!(
                "ERR Command '{name}' in script attempted to access keys that don't hash to the \
                 same slot"
            ),
            Self::Unstable => format!(
                "ERR Unable to execute command '{name}' in script because undeclared keys were \
                 accessed during rehashing of the slot"
            ),
            Self::Unserved => "ERR Script attempted to access a slot not served".into(),
            Self::Down => {
                "ERR Script attempted to execute a command while the cluster is down".into()
            }
            Self::DownToWrites => {
                "ERR Script attempted to execute a write command while the cluster is down and \
                 readonly"
                    .into()
            }
            Self::Ask(..) | Self::Moved(..) | Self::Held => {
                "ERR Script attempted to access a non local key in a cluster node".into()
            }
        })
    }
}
