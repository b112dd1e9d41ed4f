//! Asking every other shard the same thing, for a command whose answer has a part in each.
//!
//! The request goes to each primary's port for clients, with the login that a replica would use. The
//! client that asked waits meanwhile. If any shard fails to answer, so does the command: a result is
//! never partial.

use super::cluster;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, DialTarget, Engine, Finish, LinkEvent, LinkRole, Part, Slot, Timer};
use crate::resp::{FrameReader, ReadError, Reply};

pub static PART: Part = Part {
    state: Some(|_| Box::<State>::default()),
    timer: Some(Timer { deadline_ms: |engine| engine.parts[STATE].deadline_ms(), work }),
    ask_other_shards: Some(ask),
    ..Part::NONE
};

const STATE: Slot<State> = Slot::NEW;

/// A link is kept for the next request for this long.
const SPARE_MS: u64 = 10_000;

#[derive(Default)]
struct State {
    rounds: Vec<Round>,
    /// The oldest first, each with when it is to be closed.
    spare: Vec<(ClientId, DialTarget, u64)>,
}

struct Round {
    client: ClientId,
    awaited: Vec<Question>,
    replies: Vec<Reply>,
    failure: Option<Error>,
    deadline_ms: u64,
    finish: Finish,
}

struct Question {
    link: ClientId,
    target: DialTarget,
    input: FrameReader,
    /// Whether the next reply is AUTH's.
    is_logging_in: bool,
}

impl State {
    #[inline]
    fn deadline_ms(&self) -> Option<u64> {
        let rounds =
            self.rounds.iter().map(|round| if round.is_over() { 0 } else { round.deadline_ms });
        rounds.chain(self.spare.first().map(|spare| spare.2)).min()
    }
}

impl Round {
    fn is_over(&self) -> bool {
        self.awaited.is_empty() || self.failure.is_some()
    }
}

fn ask(engine: &mut Engine, id: ClientId, request: Args, finish: Finish) -> Outcome {
    let (topology, uses_tls) = (&cluster(engine).topology, engine.config.cluster.uses_tls);
    let own = topology.head_of(&topology.me).id;
    let others = topology.voters().filter(|node| node.id != own).map(|node| DialTarget {
        host: node.address.ip.clone(),
        port: node.address.client_port(uses_tls),
        uses_tls,
    });
    let targets: Vec<_> = others.collect();
    if targets.is_empty() {
        return finish(engine, Vec::new());
    }
    let awaited = targets.into_iter().map(|target| put(engine, target, request)).collect();
    let deadline_ms = engine.now.monotonic_ms() + engine.config.cluster.timeout_ms;
    let round =
        Round { client: id, awaited, replies: Vec::new(), failure: None, deadline_ms, finish };
    engine.parts[STATE].rounds.push(round);
    engine.suspend(id);
    Ok(())
}

fn put(engine: &mut Engine, target: DialTarget, request: Args) -> Question {
    let spare = &mut engine.parts[STATE].spare;
    let kept = spare.iter().rposition(|spare| spare.1 == target).map(|at| spare.remove(at).0);
    let link = kept.unwrap_or_else(|| engine.dial(target.clone(), LinkRole::Internal, handle_link));
    let login = &engine.config.replication;
    let is_logging_in = kept.is_none() && !login.password.is_empty();
    if is_logging_in {
        let user = if login.user.is_empty() { "default".into() } else { login.user.clone() };
        let password = login.password.clone();
        engine.send_command(link, &[b"AUTH", user.as_bytes(), password.as_bytes()]);
    }
    engine.send_command(link, request);
    Question { link, target, input: FrameReader::default(), is_logging_in }
}

fn handle_link(engine: &mut Engine, link: ClientId, event: LinkEvent) {
    let until_ms = engine.now.monotonic_ms() + SPARE_MS;
    let State { rounds, spare } = &mut engine.parts[STATE];
    let place = |round: &Round| round.awaited.iter().position(|question| question.link == link);
    let Some((at, round)) = rounds.iter_mut().find_map(|round| Some((place(round)?, round))) else {
        spare.retain(|spare| spare.0 != link);
        return engine.drop_link(link);
    };
    let question = &mut round.awaited[at];
    let answer = match event {
        // What was put to it has waited for this.
        LinkEvent::Connected => return engine.announce_output(link),
        LinkEvent::Input(bytes) => question.take(bytes),
        LinkEvent::Error(cause) => Err(cause.into()),
        LinkEvent::Closed => Err("it has closed the connection".into()),
    };
    match answer {
        Ok(None) => {}
        Ok(Some(reply)) => {
            round.replies.push(reply);
            spare.push((link, round.awaited.swap_remove(at).target, until_ms));
        }
        Err(cause) => _ = round.failure.get_or_insert(question.failure(&cause)),
    }
}

impl Question {
    fn take(&mut self, bytes: &[u8]) -> Result<Option<Reply>, String> {
        self.input.extend(bytes);
        loop {
            let reply = match self.input.peek().and_then(|mut frame| Reply::read(&mut frame)) {
                Err(ReadError::Incomplete) => return Ok(None),
                Err(ReadError::Malformed) => return Err("its reply is not RESP".into()),
                Ok(Reply::Error(text)) => return Err(String::from_utf8_lossy(&text).into()),
                Ok(reply) => reply,
            };
            self.input.pop();
            if !std::mem::take(&mut self.is_logging_in) {
                return Ok(Some(reply));
            }
        }
    }

    fn failure(&self, cause: &str) -> Error {
        let DialTarget { host, port, .. } = &self.target;
        let hint =
            if cause.starts_with("NOAUTH") { " Nodes log in with 'masterauth'." } else { "" };
        Error::new(format!("ERR the shard at {host}:{port} has not given its part: {cause}{hint}"))
    }
}

fn work(engine: &mut Engine) {
    let (now_ms, state) = (engine.now.monotonic_ms(), &mut engine.parts[STATE]);
    if state.deadline_ms().is_none_or(|ms| ms > now_ms) {
        return;
    }
    let idle: Vec<_> = state.spare.extract_if(.., |spare| spare.2 <= now_ms).collect();
    let ended: Vec<_> =
        state.rounds.extract_if(.., |it| it.is_over() || it.deadline_ms <= now_ms).collect();
    idle.into_iter().for_each(|(link, ..)| engine.drop_link(link));
    for Round { client, awaited, replies, failure, finish, .. } in ended {
        let failure =
            failure.or_else(|| Some(awaited.first()?.failure("it has not answered in time")));
        awaited.into_iter().for_each(|question| engine.drop_link(question.link));
        engine
            .resume_reading(client, |engine| failure.map_or_else(|| finish(engine, replies), Err));
    }
}
