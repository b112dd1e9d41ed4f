//! MIGRATE: moving keys to another server, within a cluster or not.
//!
//! The server does not stop for it. While keys are in flight they can be read here, and a request
//! that might change one waits. A key is deleted only once the target has said that it has it, so
//! whatever goes wrong, it is in one place or in both.

mod flight;
mod request;

use std::mem;

use flight::{Flight, Progress};
use request::Request;

use super::with_cluster;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{self, ClientId, Command, Demands, Engine, Gate, LinkEvent, Part, Slot, Timer};

pub static PART: Part = Part {
    commands: &[(
        Family::Generic,
        &[command("migrate", -6, WRITE)
            .syntax(
                "host port:int key db:int timeout:int [COPY] [REPLACE] \
                 [AUTH password|AUTH2 username password] [KEYS key...]",
            )
            .summary("Moves or copies keys to another server.")
            .categories(acl::KEYSPACE | acl::DANGEROUS)
            .key(3, RW | ACCESS | DELETE)
            .key_spec(KeyStart::After("KEYS", -2), TO_THE_END, RW | ACCESS | DELETE | INCOMPLETE)
            .key_finder(request::find_keys)
            .run(migrate)],
    )],
    state: Some(|_| Box::new(State::default())),
    gate: Some(Gate { is_raised: |engine| !engine.parts[STATE].flights.is_empty(), admit }),
    timer: Some(Timer { deadline_ms: |engine| engine.parts[STATE].deadline_ms(engine), work }),
    report: |engine, section, add| {
        if section == "Stats" {
            add("migrate_cached_sockets", &engine.parts[STATE].spare.len());
        }
    },
    ..Part::NONE
};

const STATE: Slot<State> = Slot::NEW;

const TO_THE_END: KeyExtent = KeyExtent::Range { last: -1, step: 1, limit: 0 };
/// A connection is kept for the next MIGRATE for this long.
const SPARE_MS: u64 = 10_000;
const MAX_SPARE: usize = 64;

#[derive(Default)]
struct State {
    flights: Vec<Flight>,
    /// The oldest first.
    spare: Vec<Spare>,
}

struct Spare {
    link: ClientId,
    /// The one that it served last, whose login and database it still has.
    request: Request,
    until_ms: u64,
}

impl State {
    #[inline]
    fn deadline_ms(&self, engine: &Engine) -> Option<u64> {
        let flights = self.flights.iter().filter_map(|flight| flight.deadline_ms(engine));
        flights.chain(self.spare.first().map(|spare| spare.until_ms)).min()
    }

    fn take_spare(&mut self, request: &Request) -> Option<ClientId> {
        let fits = |Spare { request: last, .. }: &Spare| {
            (&last.target, last.target_db, &last.credentials)
                == (&request.target, request.target_db, &request.credentials)
        };
        Some(self.spare.remove(self.spare.iter().position(fits)?).link)
    }
}

fn admit(engine: &Engine, request: &engine::Request) -> Outcome {
    let &engine::Request { origin, id, command, args, demands } = request;
    let (flights, client) = (&engine.parts[STATE].flights, &engine.clients[id]);
    if flights.is_empty() || origin.is_script() || !demands.contains(Demands::REPLICATES) {
        return Ok(());
    }
    let disturbs = |command: &Command, args: Args| {
        let (mut has_keys, mut meets_flight) = (false, false);
        command.for_each_key(args, |key| {
            has_keys = true;
            meets_flight |= flights.iter().any(|flight| flight.carries(key));
        });
        // A script may use keys that it does not name, and FLUSHALL names none.
        let is_script = command.family() == Family::Scripting;
        command.spec.flags & PUBSUB == 0
            && (meets_flight || is_script || !has_keys)
            && engine.demands(id, command, args).contains(Demands::REPLICATES)
    };
    let must_wait = match &client.transaction {
        Some(transaction) if command.name() == "exec" => {
            transaction.queue.iter().any(|(command, args)| disturbs(command, &args.slices()))
        }
        Some(_) => false,
        None => disturbs(command, args),
    };
    if must_wait { Err(Error::LATER) } else { Ok(()) }
}

fn migrate(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (mut request, db) = (Request::parse(args)?, engine.clients[id].db);
    request.keys.retain(|key| engine.keyspace.db(db, &engine.config).inspect(key).is_some());
    if request.keys.is_empty() {
        engine.clients[id].reply.status("NOKEY");
        return Ok(());
    } else if !engine.may_suspend(id) {
        return Err(Error::fixed(
            "ERR MIGRATE waits for another server, which a transaction or a script cannot",
        ));
    }
    let spare = engine.parts[STATE].take_spare(&request);
    let flight = Flight::begin(engine, id, request, spare)?;
    engine.suspend(id);
    engine.parts[STATE].flights.push(flight);
    engine.refresh_gates();
    Ok(())
}

fn handle_link(engine: &mut Engine, id: ClientId, event: LinkEvent) {
    let mut flights = mem::take(&mut engine.parts[STATE].flights);
    match flights.iter_mut().find(|flight| flight.link == Some(id)) {
        Some(flight) => flight.handle(engine, event),
        None => {
            engine.parts[STATE].spare.retain(|spare| spare.link != id);
            engine.drop_link(id);
        }
    }
    engine.parts[STATE].flights = flights;
}

fn work(engine: &mut Engine) {
    let now_ms = engine.now.monotonic_ms();
    if engine.parts[STATE].deadline_ms(engine).is_none_or(|ms| ms > now_ms) {
        return;
    }
    let (flights, mut landed) = (mem::take(&mut engine.parts[STATE].flights), Vec::new());
    for mut flight in flights {
        match flight.advance(engine) {
            Progress::Flying => engine.parts[STATE].flights.push(flight),
            Progress::Landed => landed.push(flight),
        }
    }
    for flight in landed {
        land(engine, flight);
    }
    while let spare = &mut engine.parts[STATE].spare
        && spare.first().is_some_and(|oldest| oldest.until_ms <= now_ms || spare.len() > MAX_SPARE)
    {
        let link = spare.remove(0).link;
        engine.drop_link(link);
    }
}

fn land(engine: &mut Engine, mut flight: Flight) {
    let (moved, outcome) = flight.end(engine);
    engine.refresh_gates();
    // Those that have waited go first, so that a stream of migrations cannot starve them.
    engine.wake_postponed();
    engine.resume(flight.client, |engine| {
        engine.delete_moved_keys(flight.db, &moved);
        if engine.config.is_cluster_node() {
            let has_left = |key: &[u8]| moved.iter().any(|moved| **moved == *key);
            with_cluster(engine, |cluster, engine| cluster.redirect_blocked(engine, has_left));
        }
        outcome.map(|()| "OK".into())
    });
    if let Some(link) = flight.link {
        let request = Request { keys: Vec::new(), ..flight.request };
        let until_ms = engine.now.monotonic_ms() + SPARE_MS;
        engine.parts[STATE].spare.push(Spare { link, request, until_ms });
    }
}
