//! FAILOVER: a primary changes places with a replica, and no write is lost.
//!
//! It pauses writes until the replica has the whole stream, follows it, and asks it with `PSYNC …
//! FAILOVER` to lead. The paused writes then run, and are told that this is a replica.

use super::{Replication, state, with_state};
use crate::commands::args::{Options, int, is_keyword};
use crate::commands::{Args, Error, Outcome};
use crate::config::replication::Address;
use crate::engine::pause::{Cause, Scope};
use crate::engine::{ClientId, Engine};

pub enum Failover {
    Waiting {
        /// With none, the first replica to catch up will do.
        target: Option<Address>,
        deadline_ms: Option<u64>,
        is_forced: bool,
    },
    Switching,
}

pub fn failover(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if engine.config.is_cluster_node() {
        return Err(Error::fixed(
            "ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.",
        ));
    }
    if matches!(args[1..], [option] if is_keyword(option, "ABORT")) {
        if state(engine).failover.is_none() {
            return Err(Error::fixed("ERR No failover in progress."));
        }
        with_state(engine, |state, engine| state.abort_failover(engine, "it was aborted"));
    } else {
        let failover = parse(engine, args)?;
        engine.pause(Cause::Failover, Scope::Writes, u64::MAX);
        engine.holds.replicas.are_awaited = true;
        with_state(engine, |state, _| state.failover = Some(failover));
    }
    engine.clients[id].reply.ok();
    Ok(())
}

fn parse(engine: &Engine, args: Args) -> Outcome<Failover> {
    let (mut to, mut timeout_ms, mut is_forced) = (None, None, false);
    let mut options = Options::new(&args[1..]);
    while let Some(option) = options.keyword() {
        match &*option {
            "TIMEOUT" if timeout_ms.is_none() => match int(options.value()?)? {
                ..=0 => return Err(Error::fixed("ERR FAILOVER timeout must be greater than 0")),
                ms => timeout_ms = Some(ms as u64),
            },
            "TO" if to.is_none() => to = Some((options.value()?, int(options.value()?)?)),
            "FORCE" if !is_forced => is_forced = true,
            _ => return Err(Error::SYNTAX),
        }
    }
    let state = state(engine);
    let replica = to.map(|(host, port)| {
        state.replicas().find(|replica| {
            replica.address.host.as_bytes().eq_ignore_ascii_case(host)
                && i64::from(replica.address.port) == port
        })
    });
    Err(Error::fixed(match replica {
        _ if state.failover.is_some() => "ERR FAILOVER already in progress.",
        _ if engine.is_replica() => "ERR FAILOVER is not valid when server is a replica.",
        _ if !state.has_replicas() => "ERR FAILOVER requires connected replicas.",
        _ if is_forced && (to.is_none() || timeout_ms.is_none()) => {
            "ERR FAILOVER with force option requires both a timeout and target HOST and IP."
        }
        Some(None) => "ERR FAILOVER target HOST and PORT is not a replica.",
        Some(Some(replica)) if !replica.is_online() => "ERR FAILOVER target replica is not online.",
        _ => {
            let target = replica.flatten().map(|replica| replica.address.clone());
            let deadline_ms = timeout_ms.map(|ms| engine.now.monotonic_ms().saturating_add(ms));
            return Ok(Failover::Waiting { target, deadline_ms, is_forced });
        }
    }))
}

impl Replication {
    pub(super) fn failover_state(&self) -> &'static str {
        match self.failover {
            None => "no-failover",
            Some(Failover::Waiting { .. }) => "waiting-for-sync",
            Some(Failover::Switching) => "failover-in-progress",
        }
    }

    pub(super) fn failover_deadline_ms(&self) -> Option<u64> {
        let Some(Failover::Waiting { deadline_ms, .. }) = self.failover else { return None };
        if self.successor().is_some() { Some(0) } else { deadline_ms }
    }

    /// A replica that will do, and has caught up. One with no port could not be followed.
    fn successor(&self) -> Option<&Address> {
        let Some(Failover::Waiting { target, .. }) = &self.failover else { return None };
        let end = Some(self.history.offset());
        let caught_up = self.online_replicas().filter(|it| it.acknowledged.applied >= end);
        let mut addresses = caught_up.map(|replica| &replica.address).filter(|it| it.port != 0);
        addresses.find(|&address| target.as_ref().is_none_or(|target| target == address))
    }

    pub(super) fn work_on_failover(&mut self, engine: &mut Engine) {
        let Some(Failover::Waiting { target, deadline_ms, is_forced }) = &self.failover else {
            return;
        };
        let is_late = deadline_ms.is_some_and(|ms| ms <= engine.now.monotonic_ms());
        let forced = target.as_ref().filter(|_| is_late && *is_forced);
        if let Some(successor) = self.successor().or(forced).cloned() {
            self.failover = Some(Failover::Switching);
            self.follow(engine, successor);
        } else if is_late {
            self.abort_failover(engine, "no replica caught up in time");
        }
    }

    /// Does nothing unless there is one.
    pub(super) fn abort_failover(&mut self, engine: &mut Engine, cause: &str) {
        if self.failover.is_some() {
            log::warn!("The failover has ended, since {cause}");
            self.lead(engine);
            self.end_failover(engine);
        }
    }

    pub(super) fn end_failover(&mut self, engine: &mut Engine) {
        if self.failover.take().is_some() {
            engine.unpause(Cause::Failover);
        }
    }
}
