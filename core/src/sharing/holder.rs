//! The holder's end: what the engine does for a client that is a guest.

use std::collections::BTreeMap;
use std::time::Duration;

use super::guest::{requests, steers};
use super::protocol::*;
use super::settings::Settings;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{
    ClientId, Demands, Engine, Gate, Guests, Origin, Part, Peer, Request, Slot, Timer,
};
use crate::resp::{Protocol, Writer};
use crate::session::{MAX_NUMBERED_WATCHES, Session, Watch};

const READ_ONLY: Error = Error::fixed("READONLY This database has been opened read-only.");

pub static PART: Part = Part {
    state: Some(|_| Box::<Sharing>::default()),
    gate: Some(Gate { is_raised, admit }),
    timer: Some(Timer {
        deadline_ms: Engine::recent_messages_deadline_ms,
        work: Engine::forget_old_messages,
    }),
    guests: Some(Guests { direct, attend, leave }),
    ..Part::NONE
};

const SHARING: Slot<Sharing> = Slot::NEW;

#[derive(Default)]
struct Sharing {
    visits: BTreeMap<ClientId, Visit>,
    read_only_visits: usize,
    /// No client may write, guest or not.
    is_read_only: bool,
    /// By the token and the number, each with the guest whose end is the watch's too.
    watches: BTreeMap<(u64, u64), (ClientId, Watch)>,
}

#[derive(Clone, Copy)]
struct Visit {
    token: u64,
    is_read_only: bool,
    is_standby: bool,
}

impl Engine {
    /// Has every write refused, and every command that would touch a file.
    pub fn make_read_only(&mut self) {
        self.parts[SHARING].is_read_only = true;
        self.refresh_gates();
    }

    /// Tells the guests that this holder is going, and closes them. Their sockets should then be
    /// given time to take that. A guest that is still owed a reply is left: then this returns false.
    pub fn bid_farewell(&mut self) -> bool {
        let visits = self.parts[SHARING].visits.clone();
        let mut is_done = true;
        for (id, visit) in visits {
            if self.clients[id].is_closing {
                continue;
            } else if self.is_awaiting_storage(id) && !self.is_blocked(id) {
                is_done = false;
                continue;
            }
            if visit.is_standby {
                tell_settings(self, id);
                tell_scripts(self, id);
            }
            let left_ms = self.time_left_ms(id).map(|ms| ms.to_string());
            let words = [FAREWELL].into_iter().chain(left_ms.as_deref().map(str::as_bytes));
            notify(self, id, &words.collect::<Vec<_>>());
            self.close(id);
        }
        is_done
    }

    /// Whether some guest has not been sent all that it is owed.
    pub fn owes_guests(&self) -> bool {
        self.parts[SHARING].visits.keys().any(|&id| !self.output(id).is_empty())
    }
}

fn is_raised(engine: &Engine) -> bool {
    let sharing = &engine.parts[SHARING];
    sharing.is_read_only
        || sharing.read_only_visits > 0
        || !sharing.visits.is_empty() && engine.is_shutting_down()
}

fn admit(engine: &Engine, request: &Request) -> Outcome {
    let (sharing, writes) = (&engine.parts[SHARING], request.demands.contains(Demands::WRITES));
    let visit = sharing.visits.get(&request.id);
    let is_read_only = sharing.is_read_only || visit.is_some_and(|visit| visit.is_read_only);
    if is_read_only && (writes || steers(request.command)) {
        return Err(READ_ONLY);
    }
    // It will run on the next holder, so it must not be refused by this one.
    let is_for_successor = visit.is_some()
        && request.origin == Origin::Client
        && request.demands.contains(Demands::REPLICATES)
        && engine.is_shutting_down();
    if is_for_successor { Err(Error::LATER) } else { Ok(()) }
}

/// Takes a request that names no command, and says whether it was a direction.
fn direct(engine: &mut Engine, id: ClientId, args: Args) -> bool {
    let [DIRECTION, words @ ..] = args else { return false };
    match (words, engine.parts[SHARING].visits.get(&id).copied()) {
        (_, Some(visit)) => direct_guest(engine, id, visit, words),
        _ if !engine.clients[id].peer.may_attach() => return false,
        ([ATTACH, VERSION, token, is_read_only, is_standby, speaks_resp2, port @ ..], None) => {
            let [is_read_only, is_standby, speaks_resp2] =
                [is_read_only, is_standby, speaks_resp2].map(|word| *word == flag(true));
            put_on_port(engine, id, port);
            let visit = Visit { token: number(token).unwrap_or(0), is_read_only, is_standby };
            attach(engine, id, visit, if speaks_resp2 { Protocol::Resp2 } else { Protocol::Resp3 });
        }
        ([ATTACH, ..], None) => {
            engine
                .reply_error(id, b"ERR it runs a release of Ruddle that this one cannot attach to");
        }
        _ => return false,
    }
    true
}

fn put_on_port(engine: &mut Engine, id: ClientId, port: Args) {
    let [address, local_address, password @ ..] = port else { return };
    let text = |word: &&[u8]| String::from_utf8_lossy(word).into_owned();
    let mut peer = Peer::remote(text(address), text(local_address));
    peer.port_password = password.first().map(text);
    engine.clients[id].peer = peer.with_descriptor(engine.clients[id].peer.descriptor);
    engine.reset_login(id);
}

fn attach(engine: &mut Engine, id: ClientId, visit: Visit, protocol: Protocol) {
    let client = &mut engine.clients[id];
    client.peer = client.peer.clone().speaking(protocol);
    (client.reply.protocol, client.is_guest) = (protocol, true);
    let is_trusted = !client.peer.is_remote();
    let sharing = &mut engine.parts[SHARING];
    sharing.visits.insert(id, visit);
    sharing.read_only_visits += usize::from(visit.is_read_only);
    engine.refresh_gates();
    let pid = engine.host.process_id.map_or(String::new(), |pid| pid.to_string());
    let holder = engine.run_id.clone();
    notify(engine, id, &[ATTACH, holder.as_bytes(), pid.as_bytes(), flag(is_trusted)]);
}

fn direct_guest(engine: &mut Engine, id: ClientId, visit: Visit, words: Args) {
    let name = |word: &[u8]| (visit.token, number(word).unwrap_or(0));
    match words {
        [END] => notify(engine, id, &[END]),
        [CATCH_UP] => {
            notify(engine, id, &[END]);
            engine.send_recent_messages(id);
        }
        [GIVE_BACK] => _ = engine.return_last_reply(id),
        [ABORT] => _ = engine.end_transaction(id),
        [KEEP, number] => {
            let watch = Session::of_client(id).keep_watch(engine);
            let watches = &mut engine.parts[SHARING].watches;
            let replaced = watches.insert(name(number), (id, watch));
            let is_full = watches.len() > MAX_NUMBERED_WATCHES;
            let oldest = is_full.then(|| watches.pop_first()).flatten().map(|(_, kept)| kept);
            replaced.into_iter().chain(oldest).for_each(|(_, watch)| watch.end(engine));
        }
        [IMPOSE, number] => {
            let kept = engine.parts[SHARING].watches.remove(&name(number));
            Session::of_client(id).impose_watch(engine, kept.as_ref().map(|(_, watch)| watch));
            engine.parts[SHARING].watches.extend(kept.map(|kept| (name(number), kept)));
        }
        [FORGET, number] => {
            if let Some((_, watch)) = engine.parts[SHARING].watches.remove(&name(number)) {
                watch.end(engine);
            }
        }
        [ADVANCE, micros] => match advance(engine, id, visit, number(micros).unwrap_or(0)) {
            Ok(()) => engine.clients[id].reply.ok(),
            Err(error) => engine.reply_error(id, error.text()),
        },
        [SETTINGS] => tell_settings(engine, id),
        // Among them is a `within` whose call has ended.
        _ => {}
    }
}

fn advance(engine: &mut Engine, id: ClientId, visit: Visit, micros: u64) -> Outcome {
    if visit.is_read_only {
        return Err(READ_ONLY);
    } else if engine.clients[id].login.is_limited() || engine.script.is_paused() {
        return Err(Error::fixed("ERR this connection may not move the clock now"));
    }
    engine
        .advance(Duration::from_micros(micros))
        .map_err(|error| Error::new(format!("ERR {error}")))
}

/// Follows each piece of input from a guest that is blocked, and so runs no direction.
fn attend(engine: &mut Engine, id: ClientId) {
    let limit_of = |words: Vec<&[u8]>| match words[..] {
        [DIRECTION, WITHIN, ms] => number(ms),
        _ => None,
    };
    let limit_ms = requests(engine.clients[id].input.pending()).filter_map(limit_of).min();
    if limit_ms == Some(0) {
        // Under a pause, each command of a transaction waits in turn.
        while engine.unblock(id) {}
        return;
    }
    if let Some(limit_ms) = limit_ms {
        engine.shorten_wait(id, limit_ms);
    }
    let mut notice = Writer::default();
    let command = engine.clients[id].parked.as_ref().map(|parked| parked.request().1);
    write_notice(&mut notice, &[&[BLOCKED][..], &command.unwrap_or_default()].concat());
    engine.send(id, notice.pending());
}

fn leave(engine: &mut Engine, id: ClientId) {
    let sharing = &mut engine.parts[SHARING];
    let Some(visit) = sharing.visits.remove(&id) else { return };
    sharing.read_only_visits -= usize::from(visit.is_read_only);
    let of_process = sharing.watches.range((visit.token, 0)..=(visit.token, u64::MAX));
    let names: Vec<_> =
        of_process.filter(|(_, kept)| kept.0 == id).map(|(name, _)| *name).collect();
    let watches: Vec<_> = names.iter().filter_map(|name| sharing.watches.remove(name)).collect();
    watches.into_iter().for_each(|(_, watch)| watch.end(engine));
    engine.refresh_gates();
}

fn tell_settings(engine: &mut Engine, id: ClientId) {
    let login = &engine.clients[id].login;
    if !login.is_locked() {
        let settings = Settings::of(&engine.config, !login.is_limited());
        let makes_up_password = flag(engine.makes_up_port_password());
        notify(engine, id, &[SETTINGS, settings.text().as_bytes(), makes_up_password]);
    }
}

fn tell_scripts(engine: &mut Engine, id: ClientId) {
    let scripts = engine.parts.scripts.filter(|_| !engine.clients[id].login.is_limited());
    let sources = scripts.map(|scripts| (scripts.loaded_sources)(engine)).unwrap_or_default();
    let mut notice = Writer::default();
    write_notice(&mut notice, &[&[SCRIPTS][..], &sources].concat());
    engine.send(id, notice.pending());
}

/// A notice counts as part of the reply before it, so that this can still be given back.
fn notify(engine: &mut Engine, id: ClientId, words: Args) {
    let client = &mut engine.clients[id];
    let before = client.reply.pending_len();
    write_notice(&mut client.reply, words);
    client.receipts.lengthen_last(before, client.reply.pending_len());
}
