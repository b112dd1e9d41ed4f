//! A connection between the two ends of a move. What it brings waits here for the next step.

use std::mem;

use super::Step;
use crate::engine::login::INTERNAL_USER;
use crate::engine::{ClientId, DialTarget, Engine, LinkEvent, LinkRole};
use crate::links::cluster::node::NodeId;
use crate::links::cluster::{Cluster, STATE};
use crate::links::quote;
use crate::resp::{ReadError, Reply, Writer};

pub struct Channel {
    id: ClientId,
    pub input: Writer,
    /// Requests that wait for the connection. `None` once it is made.
    queued: Option<Writer>,
    /// Why it has ended. Its input may not all have been read.
    ending: Option<String>,
    /// When it was opened, or last brought something.
    pub heard_ms: u64,
}

impl Channel {
    fn new(engine: &Engine, id: ClientId, queued: Option<Writer>) -> Self {
        let heard_ms = engine.now.monotonic_ms();
        Self { id, input: Writer::default(), queued, ending: None, heard_ms }
    }

    /// Connects to the port of a node's clients. The first reply is that to its login.
    pub fn dial(
        cluster: &Cluster,
        engine: &mut Engine,
        node: NodeId,
        role: LinkRole,
    ) -> Step<Self> {
        let address = cluster.topology.get(node).map(|node| &node.address);
        let address = address.filter(|it| it.is_known()).ok_or("The other node has no address")?;
        let uses_tls = engine.config.replication.uses_tls;
        let (host, port) = (address.ip.clone(), address.client_port(uses_tls));
        let id = engine.dial(DialTarget { host, port, uses_tls }, role, handle_link);
        let mut channel = Self::new(engine, id, Some(Writer::default()));
        channel.request(engine, &[b"AUTH", INTERNAL_USER, cluster.secret.as_ref()]);
        Ok(channel)
    }

    /// For the client whose command is running, which gets `status` as its last reply.
    pub fn adopt(engine: &mut Engine, id: ClientId, status: &str) -> Self {
        engine.clients[id].reply.status(status);
        engine.adopt_link(id, LinkRole::Replica, handle_link);
        Self::new(engine, id, None)
    }

    pub fn id(&self) -> ClientId {
        self.id
    }

    pub fn is_connected(&self) -> bool {
        self.queued.is_none()
    }

    pub fn request(&mut self, engine: &mut Engine, words: &[&[u8]]) {
        match &mut self.queued {
            Some(queued) => queued.bulk_array(words.iter()),
            None => engine.send_command(self.id, words),
        }
    }

    /// Sends CLUSTER SYNCSLOTS with these arguments.
    pub fn signal(&mut self, engine: &mut Engine, words: &[&[u8]]) {
        self.request(engine, &[&[&b"CLUSTER"[..], b"SYNCSLOTS"], words].concat());
    }

    /// The next reply, if it has come. Redis sends empty lines while one is not ready.
    pub fn take_reply(&mut self) -> Step<Option<Reply>> {
        let blank = self.input.pending().iter().take_while(|&&byte| byte == b'\n').count();
        self.input.consume(blank);
        let mut rest = self.input.pending();
        match Reply::read(&mut rest) {
            Ok(reply) => {
                let len = self.input.pending().len() - rest.len();
                self.input.consume(len);
                Ok(Some(reply))
            }
            Err(ReadError::Incomplete) => self.require_open().map(|()| None),
            Err(ReadError::Malformed) => Err("The other node's reply cannot be read".into()),
        }
    }

    pub fn require_open(&self) -> Step {
        self.ending.as_ref().map_or(Ok(()), |cause| Err(format!("Connection is closed: {cause}")))
    }

    pub fn unsent_bytes(&self, engine: &Engine) -> usize {
        engine.clients.get(self.id).map_or(0, |client| client.reply.pending_len())
    }

    pub fn close(&mut self, engine: &mut Engine) {
        engine.drop_link(self.id);
    }
}

/// The cause of a failure, for a reply that is not the one that was hoped for.
pub fn unexpected(reply: &Reply) -> String {
    match reply {
        Reply::Error(text) | Reply::Status(text) => format!("The other node said: {}", quote(text)),
        _ => "The other node's reply is of the wrong type".into(),
    }
}

fn handle_link(engine: &mut Engine, id: ClientId, event: LinkEvent) {
    // Beyond the writes that wait for a snapshot to end, there is room for one command in the making.
    let config = &engine.config;
    let limit = config.clients.output_limits.replica.hard.saturating_add(config.max_bulk_bytes());
    let Some(cluster) = &mut engine.parts[STATE].0 else { return };
    let moves = &mut cluster.moves;
    let is_meant = |channel: &&mut Channel| channel.id == id && channel.ending.is_none();
    let found = moves.attempt.channels().into_iter().flatten().find(is_meant);
    let Some(channel) = found else { return };
    (channel.heard_ms, moves.is_due) = (engine.now.monotonic_ms(), true);
    match event {
        LinkEvent::Connected => {
            let queued = mem::take(&mut channel.queued).unwrap_or_default();
            engine.send(id, queued.pending());
        }
        LinkEvent::Input(bytes) if channel.input.pending().len() + bytes.len() <= limit => {
            channel.input.raw(bytes);
        }
        LinkEvent::Input(_) => {
            channel.ending = Some("more has come than client-output-buffer-limit allows".into());
            channel.input = Writer::default();
            engine.drop_link(id);
        }
        LinkEvent::Error(cause) => channel.ending = Some(cause.into()),
        LinkEvent::Closed => channel.ending = Some("the other node has hung up".into()),
    }
}
