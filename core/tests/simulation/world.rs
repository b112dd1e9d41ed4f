//! Machines, the network between them, and the loop that moves time from one event to the next.

use std::ops::RangeInclusive;

use fastrand::Rng;
use ruddle_core::{ClientId, Event, Files, Peer, Reply, split_words};

use crate::machine::{CONFIG_FILE, Machine, PORT, Program, SERVER, TextFiles};
use crate::network::{End, Network, Packet};
use crate::trace::{self, Trace};

/// An index of [`World::machines`].
pub type Node = usize;
/// A connection of the test's.
pub type Client = End;

/// How long [`World::call`] and [`World::wait_until`] wait.
const PATIENCE_MS: u64 = 120_000;

pub struct World {
    pub now_ms: u64,
    /// The source of every choice, a scenario's included.
    pub rng: Rng,
    pub machines: Vec<Machine>,
    pub network: Network,
    /// How long each storage step takes.
    pub disk_ms: RangeInclusive<u64>,
    _trace: Trace,
}

impl World {
    /// A world in which a packet takes 1 ms and a disk no time.
    pub fn new(seed: u64) -> Self {
        let (machines, network, rng) = (Vec::new(), Network::default(), Rng::with_seed(seed));
        Self { now_ms: 1, rng, machines, network, disk_ms: 0..=0, _trace: Trace::begin(seed) }
    }

    /// Starts a server. `config` is its file, in which `;` also ends a line.
    pub fn add(&mut self, name: &'static str, config: &str) -> Node {
        self.add_program(name, SERVER, &format!("save \"\"; enable-debug-command yes; {config}"))
    }

    /// The first machine is at 10.0.0.1, and so on. Each can also be dialled by its name.
    pub fn add_program(&mut self, name: &'static str, program: Program, config: &str) -> Node {
        let (node, files) = (self.machines.len(), TextFiles::default());
        let text = format!("protected-mode no\n{}\n", config.replace("; ", "\n"));
        files.replace(CONFIG_FILE, text.as_bytes()).unwrap();
        let (ip, (disk, is_disk_full, skew_ms, has_power, process)) =
            (format!("10.0.0.{}", node + 1), Default::default());
        self.machines.push(Machine {
            name,
            ip,
            program,
            files,
            disk,
            is_disk_full,
            skew_ms,
            has_power,
            process,
        });
        self.start(node);
        self.advance(0);
        node
    }

    pub fn find(&self, host: &str) -> Option<Node> {
        self.machines.iter().position(|machine| machine.name == host || machine.ip == host)
    }

    /// Whether it has a process that is not frozen.
    pub fn is_running(&self, node: Node) -> bool {
        self.machines[node].process.as_ref().is_some_and(|process| !process.is_frozen)
    }

    /// Lets time pass. Engines are woken only by input, or when they have asked to be.
    pub fn advance(&mut self, ms: u64) {
        let end_ms = self.now_ms + ms;
        while self.step(end_ms) {}
        self.now_ms = end_ms;
    }

    /// Asks every 50 ms.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let end_ms = self.now_ms + PATIENCE_MS;
        while !is_so(self) {
            assert!(self.now_ms < end_ms, "gave up waiting until {what}");
            self.advance(50);
        }
    }

    /// Does all that is due at the next moment. False if there is none until `end_ms`.
    fn step(&mut self, end_ms: u64) -> bool {
        let is_listening = |node: Node| {
            let Machine { has_power, process, .. } = &self.machines[node];
            *has_power && process.as_ref().is_none_or(|process| !process.is_frozen)
        };
        let arrivals = self.network.arrivals(is_listening);
        let wake_ms =
            |machine: &Machine| machine.process.as_ref().filter(|it| !it.is_frozen)?.wake_ms;
        let times = self.machines.iter().filter_map(wake_ms).chain(arrivals.iter().map(|it| it.0));
        let Some(next_ms) = times.min().filter(|&ms| ms <= end_ms) else { return false };
        self.now_ms = self.now_ms.max(next_ms);
        for (_, end) in arrivals {
            while let Some(packet) = self.network.receive(end, self.now_ms) {
                self.deliver(end, packet);
            }
        }
        for node in 0..self.machines.len() {
            if wake_ms(&self.machines[node]).is_some_and(|ms| ms <= self.now_ms) {
                self.turn(node);
            }
        }
        true
    }

    fn address(&self, end: End) -> String {
        let socket = &self.network[end];
        format!(
            "{}:{}",
            socket.node.map_or("10.0.1.1", |node| &self.machines[node].ip),
            socket.port
        )
    }

    pub(crate) fn post(&mut self, from: End, packet: Packet) {
        self.network.send(from, packet, self.now_ms, &mut self.rng);
    }

    fn deliver(&mut self, end: End, packet: Packet) {
        if let Packet::Bytes(_) = packet {
            // There is room in the window again.
            self.flush(end.other());
        }
        let socket = &mut self.network[end];
        let Some(node) = socket.node else {
            match packet {
                Packet::Bytes(bytes) => socket.inbox.extend(bytes),
                Packet::Closed => socket.is_closed = true,
                Packet::Dial | Packet::Accepted => {}
            }
            return;
        };
        let (id, port, accept) = (socket.id, socket.port, self.machines[node].program.accept);
        let is_opening = matches!(packet, Packet::Dial | Packet::Accepted);
        let addresses = is_opening.then(|| (self.address(end), self.address(end.other())));
        let (local, remote) = addresses.unwrap_or_default();
        let mut process = self.machines[node].enter(self.now_ms);
        process.iter_mut().for_each(|process| process.restless_turns = 0);
        match (packet, process, id) {
            (Packet::Dial, Some(process), _) => {
                let id = accept(&mut process.engine, port, Peer::remote(remote, local));
                process.sockets.extend(id.map(|id| (id, end)));
                self.network[end].id = id;
                self.post(end, if id.is_some() { Packet::Accepted } else { Packet::Closed });
            }
            (Packet::Accepted, Some(process), Some(id)) => {
                process.engine.handle_connected(id, local, remote);
            }
            (Packet::Bytes(bytes), Some(process), Some(id)) => {
                process.engine.handle_input(id, &bytes)
            }
            (Packet::Closed, ..) => self.drop_socket(end),
            _ => self.post(end, Packet::Closed),
        }
    }

    /// Has the engine at this end lose it, if it has it.
    pub(crate) fn drop_socket(&mut self, end: End) {
        let socket = &mut self.network[end];
        let Some((node, id)) = socket.node.zip(socket.id.take()) else { return };
        let process = self.machines[node].enter(self.now_ms).expect("a socket has its process");
        process.sockets.remove(&id);
        process.engine.disconnect(id);
    }

    /// Sends what the engine has for this end, as far as there is room.
    pub(crate) fn flush(&mut self, end: End) {
        let Some((node, id)) = self.network[end].node.zip(self.network[end].id) else { return };
        let process = self.machines[node].process.as_mut();
        let Some(process) = process.filter(|process| !process.is_frozen) else { return };
        let engine = &mut process.engine;
        if engine.dial_target(id).is_none() && !engine.output(id).is_empty() {
            let count = self.network.write(end, engine.output(id), self.now_ms, &mut self.rng);
            engine.consume_output(id, count);
            process.wake_ms = Some(self.now_ms);
        }
        if engine.is_closing(id)
            && (engine.output(id).is_empty() || engine.dial_target(id).is_some())
        {
            self.drop_socket(end);
            self.post(end, Packet::Closed);
        }
    }

    fn turn(&mut self, node: Node) {
        self.machines[node].enter(self.now_ms);
        self.machines[node].work(self.now_ms, &self.disk_ms, &mut self.rng);
        while let Some(process) = &mut self.machines[node].process {
            match process.engine.poll_event() {
                Some(Event::Output(id)) => {
                    process.sockets.get(&id).copied().into_iter().for_each(|end| self.flush(end));
                }
                Some(Event::Dial(id)) => self.dial(node, id),
                Some(Event::Shutdown) => self.kill(node),
                Some(unknown) => panic!("{unknown:?}"),
                None => return process.plan_wake(self.now_ms),
            }
        }
    }

    fn dial(&mut self, node: Node, id: ClientId) {
        let engine = &self.machines[node].process.as_ref().unwrap().engine;
        let Some(target) = engine.dial_target(id) else { return };
        let (to, port) = (self.find(&target.host), target.port);
        let process = self.machines[node].process.as_mut().unwrap();
        let Some(to) = to else {
            process.engine.handle_link_error(id, "no such host");
            return process.engine.disconnect(id);
        };
        let end = self.network.open(Some(node), to, port);
        process.sockets.insert(id, end);
        self.network[end].id = Some(id);
        self.post(end, Packet::Dial);
    }

    /// A client that is as near to `node` as can be.
    pub fn connect(&mut self, node: Node) -> Client {
        let client = self.network.open(None, node, PORT);
        self.post(client, Packet::Dial);
        client
    }

    /// Sends a command as it would be typed into redis-cli. It arrives when time is next moved.
    pub fn send(&mut self, client: Client, line: &str) {
        let words = split_words(line.as_bytes()).expect("quotes are balanced");
        let mut request = format!("*{}\r\n", words.len()).into_bytes();
        for word in words {
            request.extend([format!("${}\r\n", word.len()).as_bytes(), &word, b"\r\n"].concat());
        }
        self.post(client, Packet::Bytes(request));
    }

    /// The whole replies that have come since the last call.
    pub fn replies(&mut self, client: Client) -> Vec<Reply> {
        let (inbox, mut replies) = (&mut self.network[client].inbox, Vec::new());
        let (mut rest, mut left) = (&inbox[..], inbox.len());
        while let Ok(reply) = Reply::read(&mut rest) {
            replies.push(reply);
            left = rest.len();
        }
        inbox.drain(..inbox.len() - left);
        replies
    }

    pub fn is_closed(&self, client: Client) -> bool {
        self.network[client].is_closed
    }

    pub fn disconnect(&mut self, client: Client) {
        self.post(client, Packet::Closed);
    }

    /// Runs a command on a connection of its own, and lets time pass only until the reply comes.
    /// `None` if the server is not running, or closes the connection.
    #[track_caller]
    pub fn try_call(&mut self, node: Node, line: &str) -> Option<Reply> {
        self.is_running(node).then_some(())?;
        let (client, end_ms) = (self.connect(node), self.now_ms + PATIENCE_MS);
        self.send(client, line);
        loop {
            let reply = self.replies(client).pop();
            if reply.is_some() || self.is_closed(client) {
                self.disconnect(client);
                return reply;
            }
            assert!(self.step(end_ms), "no reply to {line}");
        }
    }

    /// For a command that must not fail.
    #[track_caller]
    pub fn call(&mut self, node: Node, line: &str) -> Reply {
        match self.try_call(node, line) {
            Some(Reply::Error(error)) => panic!("{line}: {}", Reply::Error(error)),
            reply => reply.expect(line),
        }
    }

    /// A field of INFO, such as `("replication", "role")`.
    #[track_caller]
    pub fn info(&mut self, node: Node, section: &str, field: &str) -> Option<String> {
        let Reply::Bulk(text) = self.try_call(node, &format!("INFO {section}"))? else {
            return None;
        };
        let value = |line: &str| Some(line.strip_prefix(field)?.strip_prefix(':')?.to_owned());
        String::from_utf8_lossy(&text).lines().find_map(value)
    }

    /// Adds a line to what a failure prints.
    pub fn note(&self, node: Node, text: impl std::fmt::Display) {
        trace::enter(self.now_ms, self.machines[node].name);
        trace::note(text);
    }
}
