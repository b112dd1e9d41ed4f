//! A guest's end of one connection, which outlasts any number of holders.
//!
//! A call is one or more *steps*: commands that are sent together, with an `end` behind them. A step
//! is kept until that comes back. If the socket is lost first, the step is sent to the next holder,
//! unless it may have changed something on the last.

use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::time::Duration;

use super::memento::{Bearing, Memento, is_queued};
use super::protocol::*;
use super::settings::Settings;
use crate::commands::Args;
use crate::commands::spec::{ADMIN, READONLY};
use crate::engine::{Command, CommandTable, Demands, Engine};
use crate::resp::{Frame, FrameReader, ReadError, Writer, parse_request};
use crate::session::{NULL, PUSH, Session, concerns_its_client};

/// How a process introduces itself, the same on each of its connections.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Greeting {
    /// Tells its watches from those of other processes, so it should be random.
    pub token: u32,
    pub is_read_only: bool,
    /// A user and a password, for a holder that is a server.
    pub login: Option<(String, String)>,
}

/// A client of a TCP port that a guest's process has opened.
#[derive(Clone, Debug)]
pub struct PortClient {
    pub address: String,
    pub local_address: String,
    /// What it is asked for if the user `default` has no password.
    pub password: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Holder {
    /// New for each engine.
    pub id: String,
    pub pid: Option<u32>,
}

/// What a standby has learned, and the next holder is to go on with.
#[derive(Clone, Debug, Default)]
pub struct Legacy {
    /// `None` if the holder wants a login first.
    pub settings: Option<Settings>,
    /// Whether a TCP port needs a password that is made up.
    pub makes_up_password: bool,
    scripts: Vec<Vec<u8>>,
}

/// How far a call has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Pending,
    /// It waits in a blocking command or a pause, and can be cancelled.
    Blocked,
    /// It has ended, and [`Guest::frame`] has its reply.
    Replied,
    /// It has ended with no reply, for the reason in the text. The next call may work.
    Interrupted(String),
    /// The holder has ended the connection, by QUIT, CLIENT KILL or a limit.
    Closed,
    /// A holder has not taken the connection as it was. The text is its error.
    Refused(String),
}

/// One connection to whichever process holds a folder. It makes one call at a time.
///
/// While it [needs a socket](Guest::needs_socket), its host connects one and calls
/// [`Guest::handle_connected`]. Then it sends the [output](Guest::output), and passes on what comes
/// to [`Guest::handle_input`], and the socket's end to [`Guest::handle_loss`].
pub struct Guest {
    table: &'static CommandTable,
    greeting: Greeting,
    /// Only a standby has one.
    legacy: Option<Legacy>,
    port_client: Option<PortClient>,
    memento: Memento,
    kept_watches: BTreeSet<u64>,
    phase: Phase,
    /// The last that has taken it in.
    holder: Option<Holder>,
    parting: Parting,
    output: Writer,
    inbox: FrameReader,
    call: Option<Call>,
    /// The commands of the call's step, and their replies so far, each with where it ends.
    step: Writer,
    replies: Writer,
    reply_ends: Vec<usize>,
    /// The end of a call, until it is polled.
    ending: Option<Outcome>,
    pushes: VecDeque<Vec<u8>>,
    /// The push that was taken last, if that is later than the reply.
    push: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq)]
enum Phase {
    Apart,
    Greeting,
    /// Errors count until the first `end`, and the second completes it.
    Resuming {
        heeds_errors: bool,
    },
    Ready,
    Ended(Outcome),
}

/// How the connection to the last holder has ended.
#[derive(Clone, Copy, PartialEq)]
enum Parting {
    /// That holder has died, or else has closed this connection.
    Unexplained,
    Farewell,
    /// This end has stopped waiting for it.
    GivenUp,
}

#[derive(Default)]
struct Call {
    /// How many commands its step has, and the steps after that with theirs.
    count: usize,
    rest: VecDeque<(Writer, usize)>,
    is_transaction: bool,
    is_written: bool,
    is_sent: bool,
    is_blocked: bool,
    /// It was lost with a holder, and may have run there.
    is_in_doubt: bool,
    limit_ms: Option<u64>,
}

impl Guest {
    pub(crate) fn with_table(table: &'static CommandTable, greeting: Greeting) -> Self {
        Self {
            table,
            greeting,
            legacy: None,
            port_client: None,
            memento: Memento::default(),
            kept_watches: BTreeSet::new(),
            phase: Phase::Apart,
            holder: None,
            parting: Parting::Unexplained,
            output: Writer::default(),
            inbox: FrameReader::default(),
            call: None,
            step: Writer::default(),
            replies: Writer::default(),
            reply_ends: Vec::new(),
            ending: None,
            pushes: VecDeque::new(),
            push: None,
        }
    }

    /// Makes this the idle connection by which a process learns the holder's [`Legacy`], and that
    /// the holder has gone. It gives the next holder the scripts of the last.
    pub fn into_standby(self) -> Self {
        Self { legacy: Some(Legacy::default()), ..self }
    }

    /// Makes this the connection of a stock client, which speaks RESP2 at first. One on a port does
    /// not have the process's login.
    pub fn into_bridge(mut self, port_client: Option<PortClient>) -> Self {
        self.greeting.login.take_if(|_| port_client.is_some());
        Self { memento: Memento::new(true), port_client, ..self }
    }

    /// Starts it in the database and the protocol of a connection that a fork has inherited.
    pub fn with_bearing(self, bearing: Bearing) -> Self {
        Self { memento: bearing.into(), ..self }
    }

    pub fn bearing(&self) -> Bearing {
        self.memento.bearing()
    }

    /// A new guest with the same database, protocol and user, so that one call which waits holds up
    /// no other. `None` within MULTI, or under a mode such as tracking.
    pub fn stand_in(&self) -> Option<Self> {
        let memento = self.memento.of_stand_in()?;
        Some(Self { memento, ..Self::with_table(self.table, self.greeting.clone()) })
    }

    /// Whether a stand-in may run this command, which is not about the connection itself.
    pub fn may_delegate(&self, args: &[&[u8]]) -> bool {
        !self.table.resolve(args).is_some_and(concerns_its_client)
    }

    /// Whether this stand-in, which has been kept, is still like the new `other`.
    pub fn is_like(&self, other: &Self) -> bool {
        self.memento == other.memento && !matches!(self.phase, Phase::Ended(_))
    }

    /// Between calls, goes on as a session of an engine in this process, if nothing is lost by that.
    pub fn move_into(&self, engine: &mut Engine) -> Option<Session> {
        let is_idle = self.call.is_none() && self.ending.is_none() && self.pushes.is_empty();
        if !is_idle || !self.memento.is_plain() || matches!(self.phase, Phase::Ended(_)) {
            return None;
        }
        let (mut session, mut commands) = (Session::open(engine), Writer::default());
        self.memento.write_standing(&mut commands, true);
        engine.handle_input(session.id(), commands.pending());
        if engine.is_blocked(session.id()) || engine.is_awaiting_storage(session.id()) {
            session.close(engine);
            return None;
        }
        session.consume_output(engine);
        Some(session)
    }

    pub fn needs_socket(&self) -> bool {
        self.phase == Phase::Apart
    }

    /// Whether a holder has taken it in, and restored what it had.
    pub fn is_ready(&self) -> bool {
        self.phase == Phase::Ready
    }

    /// Whether it must be reconnected even while it has no call, for it is sent messages.
    pub fn listens(&self) -> bool {
        self.memento.listens() && !matches!(self.phase, Phase::Ended(_))
    }

    /// The last that has taken it in.
    pub fn holder(&self) -> Option<&Holder> {
        self.holder.as_ref()
    }

    /// That holder, if it has said that it is going.
    pub fn departed_holder(&self) -> Option<&Holder> {
        self.holder.as_ref().filter(|_| self.parting == Parting::Farewell)
    }

    pub fn legacy(&self) -> Option<&Legacy> {
        self.legacy.as_ref()
    }

    pub fn handle_connected(&mut self) {
        if self.phase == Phase::Apart {
            self.phase = Phase::Greeting;
            let (token, is_standby) = (self.greeting.token.to_string(), self.legacy.is_some());
            let flags = [self.greeting.is_read_only, is_standby, self.memento.starts_in_resp2];
            let mut words = vec![ATTACH, VERSION, token.as_bytes()];
            words.extend(flags.map(flag));
            if let Some(PortClient { address, local_address, password }) = &self.port_client {
                words.extend(
                    [address, local_address].into_iter().chain(password).map(|it| it.as_bytes()),
                );
            }
            write_direction(&mut self.output, &words);
        }
    }

    pub fn output(&self) -> &[u8] {
        self.output.pending()
    }

    /// Drops the first `count` bytes of [`Guest::output`], which the socket may have delivered.
    pub fn consume_output(&mut self, count: usize) {
        self.output.consume(count);
        self.output.release_if_large();
        if let Some(call) = &mut self.call {
            call.is_sent |= call.is_written && count > 0;
        }
    }

    /// Takes bytes from the socket, in pieces of any size.
    pub fn handle_input(&mut self, bytes: &[u8]) {
        let mut inbox = mem::take(&mut self.inbox);
        inbox.extend(bytes);
        while !matches!(self.phase, Phase::Apart | Phase::Ended(_)) {
            match inbox.peek_marked(Some(NOTICE)) {
                Ok([NOTICE, notice @ ..]) => requests(notice).for_each(|it| self.heed(&it)),
                Ok(frame) => self.receive(frame),
                Err(ReadError::Incomplete) => return self.inbox = inbox,
                Err(ReadError::Malformed) => return self.refuse("its reply is not RESP"),
            }
            inbox.pop();
        }
    }

    /// Says that the socket has ended, once all that came on it has been passed on.
    pub fn handle_loss(&mut self) {
        self.part(Parting::Unexplained);
    }

    /// Stops waiting for a holder, and so needs a new socket. A call ends as interrupted, with a text
    /// that begins with `cause`.
    pub fn give_up(&mut self, cause: &str) {
        self.part(Parting::GivenUp);
        self.interrupt(cause);
    }

    /// Begins a call of one command. The call before it must have ended.
    pub fn start(&mut self, args: &[&[u8]]) {
        self.step.consume(usize::MAX);
        write_command(&mut self.step, args);
        self.begin(Call { count: 1, ..Call::default() });
    }

    /// As [`Session::start_transaction`].
    pub fn start_transaction<'a>(&mut self, commands: impl IntoIterator<Item = &'a [&'a [u8]]>) {
        if self.memento.queued().is_some() {
            // That is refused, and leaves the caller's own transaction as it is.
            return self.start(&[b"MULTI"]);
        }
        // Each step is sent only once the one before it has been accepted.
        let (mut queue, mut exec) = (Writer::default(), Writer::default());
        let count = commands.into_iter().map(|args| write_command(&mut queue, args)).count();
        exec.bulk_array(["EXEC"].iter());
        let rest = [(queue, count), (exec, 1)].into();
        self.step.consume(usize::MAX);
        self.step.bulk_array(["MULTI"].iter());
        self.begin(Call { count: 1, rest, is_transaction: true, ..Call::default() });
    }

    /// Begins a call that does what [`Engine::advance`] does.
    pub fn start_advance(&mut self, by: Duration) {
        let micros = by.as_micros().min(i64::MAX as u128).to_string();
        self.step.consume(usize::MAX);
        write_direction(&mut self.step, &[ADVANCE, micros.as_bytes()]);
        self.begin(Call { count: 1, ..Call::default() });
    }

    /// Has a blocked call end as its timeout would. Its reply is still to be waited for.
    pub fn cancel(&mut self) {
        let Some(call) = &mut self.call else { return };
        call.limit_ms = Some(0);
        if call.is_written {
            write_direction(&mut self.output, &[WITHIN, b"0"]);
        }
    }

    /// Says that the reply to the latest call reaches nobody, so that what it took is put back.
    pub fn give_back(&mut self) {
        self.direct(&[GIVE_BACK]);
    }

    /// Whether a call has been started, whose end has not been polled.
    pub fn is_in_call(&self) -> bool {
        self.call.is_some() || self.ending.is_some()
    }

    pub fn is_blocked(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.is_blocked)
    }

    /// Whether a caller that waits for its call, or without one for a push, has something to take.
    pub fn has_news(&self) -> bool {
        self.ending.is_some() || self.ending().is_some() || self.call.is_none() && self.has_pushes()
    }

    /// Whether its present holder keeps watches that would end with it.
    pub fn has_kept_watches(&self) -> bool {
        !self.kept_watches.is_empty()
    }

    /// As [`Session::keep_watch`], under a number above zero that the process has not used before.
    pub fn keep_watch(&mut self, number: u64) {
        self.memento.is_watching = false;
        self.kept_watches.extend(self.is_ready().then_some(number));
        self.direct(&[KEEP, number.to_string().as_bytes()]);
    }

    /// Makes the next EXEC depend on that watch. One that its holder has gone with counts as changed.
    pub fn impose_watch(&mut self, number: u64) {
        self.memento.is_watching = true;
        self.direct(&[IMPOSE, number.to_string().as_bytes()]);
    }

    pub fn end_watch(&mut self, number: u64) {
        self.kept_watches.remove(&number);
        self.direct(&[FORGET, number.to_string().as_bytes()]);
    }

    /// The end of a call is told once. With no call, all is [`Outcome::Replied`] until the connection
    /// has ended.
    pub fn poll(&mut self) -> Outcome {
        match (self.ending.take(), &self.phase, &self.call) {
            (Some(ending), ..) => {
                self.push = None;
                ending
            }
            (_, Phase::Ended(outcome), _) => outcome.clone(),
            (.., Some(Call { is_blocked: true, .. })) => Outcome::Blocked,
            (.., Some(_)) => Outcome::Pending,
            (.., None) => {
                self.push = Some(NULL.into());
                Outcome::Replied
            }
        }
    }

    /// Whether the connection has ended for good.
    pub fn ending(&self) -> Option<&Outcome> {
        if let Phase::Ended(outcome) = &self.phase { Some(outcome) } else { None }
    }

    pub fn has_pushes(&self) -> bool {
        !self.pushes.is_empty()
    }

    /// Makes the oldest push the [frame](Guest::frame). False if there is none.
    pub fn take_push(&mut self) -> bool {
        self.pushes.pop_front().map(|push| self.push = Some(push)).is_some()
    }

    /// The reply or the push that was taken last. It is empty for a call that had no reply.
    pub fn frame(&self) -> &[u8] {
        self.push.as_deref().unwrap_or(self.replies.pending())
    }

    /// Moves that frame into a buffer, with a null for no reply, as a [`Session`] gives.
    pub fn take_frame(&mut self, buffer: &mut Vec<u8>) {
        if let Some(push) = self.push.take() {
            return *buffer = push;
        }
        buffer.clear();
        buffer.extend_from_slice(Some(self.frame()).filter(|it| !it.is_empty()).unwrap_or(NULL));
        self.forget_replies();
    }

    fn begin(&mut self, call: Call) {
        (self.call, self.ending) = (Some(call), None);
        self.send_step();
    }

    fn direct(&mut self, words: &[&[u8]]) {
        if self.phase == Phase::Ready {
            write_direction(&mut self.output, words);
        } else if words[0] == IMPOSE && matches!(self.phase, Phase::Resuming { .. }) {
            // It is too late for the memento to say so.
            write_direction(&mut self.output, &[IMPOSE, b"0"]);
        }
    }

    fn send_step(&mut self) {
        self.forget_replies();
        let Some(call) = self.call.as_mut().filter(|_| self.phase == Phase::Ready) else { return };
        (call.is_written, call.is_sent, call.is_blocked) = (true, false, false);
        self.output.raw(self.step.pending());
        write_direction(&mut self.output, &[END]);
        if let Some(limit_ms) = call.limit_ms {
            write_direction(&mut self.output, &[WITHIN, limit_ms.to_string().as_bytes()]);
        }
    }

    fn forget_replies(&mut self) {
        self.replies.consume(usize::MAX);
        self.replies.release_if_large();
        self.reply_ends.clear();
    }

    fn receive(&mut self, frame: &[u8]) {
        let error = frame.strip_prefix(b"-").map(|text| String::from_utf8_lossy(text.trim_ascii()));
        let is_awaited = |call: &Call| call.is_written && self.reply_ends.len() < call.count;
        match (&self.phase, error) {
            (Phase::Greeting | Phase::Resuming { heeds_errors: true }, Some(error)) => {
                self.refuse(&error);
            }
            // Any message among these is sent again by `catch-up`.
            (Phase::Greeting | Phase::Resuming { .. }, _) => {}
            _ if frame[0] != PUSH && self.call.as_ref().is_some_and(is_awaited) => {
                self.replies.raw(frame);
                self.reply_ends.push(self.replies.pending().len());
            }
            _ => self.pushes.push_back(frame.into()),
        }
    }

    fn heed(&mut self, notice: Args) {
        let text = |word: &[u8]| String::from_utf8_lossy(word).into_owned();
        match (notice, &mut self.legacy, &mut self.call) {
            ([ATTACH, id, pid, is_trusted], ..) => {
                let pid = number(pid).and_then(|pid| pid.try_into().ok());
                self.meet(Holder { id: text(id), pid }, *is_trusted == flag(true));
            }
            ([END], ..) => match self.phase {
                Phase::Resuming { heeds_errors: true } => {
                    self.phase = Phase::Resuming { heeds_errors: false };
                }
                Phase::Resuming { .. } => self.become_ready(),
                _ => self.end_step(),
            },
            ([BLOCKED, command @ ..], _, Some(call)) => {
                call.is_blocked = true;
                if call.count == 1 && !command.is_empty() {
                    self.step.consume(usize::MAX);
                    self.step.bulk_array(command.iter());
                }
            }
            ([SETTINGS, lines, makes_up_password], Some(legacy), _) => {
                legacy.settings = Some(Settings::from_text(text(lines)));
                legacy.makes_up_password = *makes_up_password == flag(true);
            }
            ([SCRIPTS, sources @ ..], Some(legacy), _) => {
                legacy.scripts = sources.iter().map(|source| source.to_vec()).collect();
            }
            ([FAREWELL, left @ ..], _, call) => {
                if let Some((call, left_ms)) =
                    call.as_mut().zip(left.first().and_then(|it| number(it)))
                {
                    call.limit_ms = Some(call.limit_ms.map_or(left_ms, |ms| ms.min(left_ms)));
                }
                self.part(Parting::Farewell);
            }
            _ => {}
        }
    }

    fn meet(&mut self, holder: Holder, is_trusted: bool) {
        let is_same = self.holder.as_ref() == Some(&holder);
        if is_same && self.parting == Parting::Unexplained && self.legacy.is_none() {
            return self.end(Outcome::Closed);
        }
        if self.call.as_ref().is_some_and(|call| call.is_in_doubt) {
            let pid = self.holder.as_ref().and_then(|it| it.pid);
            let name = pid.map_or(String::new(), |pid| format!(", process {pid},"));
            self.interrupt(&format!("its holder{name} has ended"));
        }
        let is_successor = self.holder.is_some() && !is_same;
        let had_holder = self.holder.replace(holder).is_some();
        self.parting = Parting::Unexplained;
        let out = &mut self.output;
        if let Some((user, password)) = self.greeting.login.as_ref().filter(|_| !is_trusted) {
            out.bulk_array(["AUTH", user, password].iter());
        }
        self.memento.write_standing(out, is_trusted);
        write_direction(out, &[END]);
        self.memento.write_transaction(out);
        if let Some(legacy) = &self.legacy {
            for source in &legacy.scripts {
                out.bulk_array([&b"SCRIPT"[..], b"LOAD", source].iter());
            }
            write_direction(out, &[SETTINGS]);
        }
        write_direction(out, &[if is_successor { CATCH_UP } else { END }]);
        self.pushes.extend(self.memento.invalidation().filter(|_| had_holder).map(Vec::from));
        self.phase = Phase::Resuming { heeds_errors: true };
    }

    fn become_ready(&mut self) {
        self.phase = Phase::Ready;
        if let Some(legacy) = &mut self.legacy {
            legacy.scripts.clear();
        }
        if self.call.is_some() {
            self.send_step();
        }
    }

    fn end_step(&mut self) {
        let Some(mut call) = self.call.take() else { return };
        call.is_written = false;
        let starts = [0].into_iter().chain(self.reply_ends.iter().copied());
        let mut ranges = starts.zip(&self.reply_ends).map(|(start, &end)| start..end);
        let (mut refusal, mut has_quit) = (None, false);
        for args in requests(self.step.pending()) {
            let range = ranges.next().unwrap_or_default();
            let reply = &self.replies.pending()[range.clone()];
            refusal = refusal.or(reply.starts_with(b"-").then_some(range));
            self.memento.note(self.table, &args, reply);
            has_quit |= self.table.resolve(&args).is_some_and(|command| command.name() == "quit");
        }
        self.step.consume(usize::MAX);
        self.step.release_if_large();
        match (call.rest.pop_front(), refusal) {
            (Some(next), None) => {
                (self.step, call.count) = next;
                self.call = Some(call);
                return self.send_step();
            }
            (Some(_), Some(range)) => {
                let refusal = self.replies.pending()[range].to_vec();
                self.forget_replies();
                self.replies.raw(&refusal);
                self.memento.end_transaction();
                self.direct(&[ABORT]);
            }
            (None, _) => {}
        }
        self.ending = Some(Outcome::Replied);
        if has_quit {
            self.end(Outcome::Closed);
        }
    }

    fn part(&mut self, parting: Parting) {
        let was_met = matches!(self.phase, Phase::Resuming { .. } | Phase::Ready);
        if !was_met && self.phase != Phase::Greeting {
            return;
        }
        (self.phase, self.output, self.inbox) =
            (Phase::Apart, Writer::default(), FrameReader::default());
        self.kept_watches.clear();
        if was_met {
            self.parting = parting;
        }
        let is_plain = self.memento.replies_plainly();
        let Some(call) = self.call.as_ref().filter(|call| call.is_written) else { return };
        if is_plain && self.reply_ends.len() == call.count {
            return self.end_step();
        }
        let is_unanswered = parting == Parting::Farewell && is_plain && self.reply_ends.is_empty();
        let is_in_doubt = call.is_sent && !is_unanswered && !self.is_step_repeatable();
        // Sent again, it would end one holder after another.
        if call.is_sent && self.step_has("shutdown") {
            return self.end(Outcome::Closed);
        }
        if let Some(call) = &mut self.call {
            (call.is_written, call.is_sent, call.is_in_doubt) = (false, false, is_in_doubt);
        }
    }

    fn step_has(&self, name: &str) -> bool {
        let mut commands = requests(self.step.pending()).flat_map(|args| self.table.resolve(&args));
        commands.any(|command| command.name() == name)
    }

    fn is_step_repeatable(&self) -> bool {
        let queued = self.memento.queued();
        let step = requests(self.step.pending()).map(|args| self.table.resolve(&args));
        if queued.is_some() && step.clone().flatten().all(is_queued) {
            return true;
        }
        let queued = queued.into_iter().flatten().map(|args| self.table.resolve(&args.slices()));
        let is_direction =
            requests(self.step.pending()).any(|args| args.first() == Some(&DIRECTION));
        !is_direction && step.chain(queued).flatten().all(changes_nothing)
    }

    fn interrupt(&mut self, cause: &str) {
        let Some(call) = self.call.take() else { return };
        match call.is_transaction || self.step_has("exec") || self.step_has("discard") {
            true => self.memento.end_transaction(),
            false => self.memento.doom_transaction(),
        }
        let verdict =
            if call.is_in_doubt { "may or may not have run" } else { "has changed nothing" };
        self.ending = Some(Outcome::Interrupted(format!("{cause}, and this call {verdict}")));
    }

    fn refuse(&mut self, error: &str) {
        self.end(Outcome::Refused(error.into()));
    }

    fn end(&mut self, outcome: Outcome) {
        (self.phase, self.call, self.output) = (Phase::Ended(outcome), None, Writer::default());
    }
}

/// A caller's words are never taken for a direction.
fn write_command(out: &mut Writer, args: Args) {
    match args {
        [DIRECTION, ..] => out.bulk_array(["@?"].iter()),
        _ => out.bulk_array(args.iter()),
    }
}

fn changes_nothing(command: &Command) -> bool {
    let flags = command.spec.flags;
    flags & READONLY != 0 || !command.demands.contains(Demands::REPLICATES) && !steers(command)
}

/// Whether a command may act on the holder as a whole, as CONFIG SET and SAVE do.
pub(super) fn steers(command: &Command) -> bool {
    let only_looks = ["config|get", "client|list", "slowlog|get", "slowlog|len", "monitor", "role"];
    command.spec.flags & ADMIN != 0 && !only_looks.contains(&command.name())
}

/// The words of each whole array in `bytes`.
pub(super) fn requests(mut bytes: &[u8]) -> impl Iterator<Item = Vec<&[u8]>> + Clone {
    std::iter::from_fn(move || {
        let mut words = Vec::new();
        let Ok(Frame::Array { len }) = parse_request(bytes, usize::MAX, &mut words) else {
            return None;
        };
        bytes = &bytes[len..];
        Some(words)
    })
}
