//! What the engine keeps for each connection.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use slab::Slab;

use super::backlog::Backlog;
use super::blocking::Parked;
use super::gate::Gates;
use super::holds::Pending;
use super::link::{Link, LinkRole};
use super::login::Login;
use super::pubsub::Subscriptions;
use super::transaction::{Transaction, Watches};
use super::{Command, Event, Now};
use crate::commands::{OwnedArgs, Receipts};
use crate::resp::{Protocol, Writer};

const SCRIPT_CLIENT_NUMBER: u64 = 0;

/// Names a client of one engine. It is never used again after a disconnect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId {
    number: u64,
    slot: usize,
}

impl ClientId {
    /// What CLIENT ID returns.
    pub fn number(self) -> u64 {
        self.number
    }

    /// A small index that no other connected client has, for a host's own table of clients.
    pub fn slot(self) -> usize {
        self.slot
    }
}

/// Who is at the other end of a connection.
#[derive(Clone, Debug)]
pub struct Peer {
    pub(crate) kind: PeerKind,
    pub(crate) address: String,
    pub(crate) local_address: String,
    /// -1 without one, as in Redis.
    pub(crate) descriptor: i64,
    protocol: Protocol,
    is_on_folder_socket: bool,
    gathers: bool,
    /// Zero is the engine's own.
    pub(crate) io_thread: usize,
    /// Made up by the guest on whose port this client is, in place of the engine's own.
    pub(crate) port_password: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PeerKind {
    Remote,
    Embedded,
    Replay,
}

impl Peer {
    /// A socket, with its two addresses as CLIENT LIST should show them: `IP:port` or `[IP]:port`, or
    /// for a unix socket `path:0` twice. Any other form counts as one on another machine.
    pub fn remote(address: impl Into<String>, local_address: impl Into<String>) -> Self {
        let (address, local_address) = (address.into(), local_address.into());
        Self {
            kind: PeerKind::Remote,
            address,
            local_address,
            descriptor: -1,
            protocol: Protocol::Resp2,
            is_on_folder_socket: false,
            gathers: false,
            io_thread: 0,
            port_password: None,
        }
    }

    /// A caller in the host's own process.
    pub fn embedded() -> Self {
        Self { kind: PeerKind::Embedded, ..Self::remote("embedded:0", "embedded:0") }
    }

    /// The source of an effects log. Nothing expires or blocks for it, whatever the time.
    pub fn replay() -> Self {
        Self { kind: PeerKind::Replay, ..Self::embedded() }
    }

    /// Starts the client in `protocol`, rather than in RESP2 until it sends HELLO.
    pub fn speaking(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    /// Gives CLIENT LIST the socket's file descriptor.
    pub fn with_descriptor(self, descriptor: i64) -> Self {
        Self { descriptor, ..self }
    }

    /// Says that the host takes its output [in spans](super::Engine::output_spans), so that large
    /// values and messages can be shared with it and not copied.
    pub fn gathering(self) -> Self {
        Self { gathers: true, ..self }
    }

    /// Gives CLIENT LIST the number of the thread that has the socket.
    pub fn on_io_thread(self, io_thread: usize) -> Self {
        Self { io_thread, ..self }
    }

    fn writer(&self, protocol: Protocol) -> Writer {
        if self.gathers { Writer::gathering(protocol) } else { Writer::new(protocol) }
    }

    /// Says that it has come by the socket beside the data, which only their writers can reach.
    pub fn on_folder_socket(self) -> Self {
        Self { is_on_folder_socket: true, ..self }
    }

    /// Whether it may become a guest.
    pub(crate) fn may_attach(&self) -> bool {
        self.is_on_folder_socket || self.kind == PeerKind::Embedded && self.descriptor >= 0
    }

    /// In this process, on a unix socket, whose address is a path, or on the loopback interface.
    pub(crate) fn is_local(&self) -> bool {
        let address = self.address.parse::<core::net::SocketAddr>();
        let is_loopback = address.is_ok_and(|address| address.ip().to_canonical().is_loopback());
        !self.is_on_port() || is_loopback
    }

    /// On a socket that is not known to be a unix one.
    pub(crate) fn is_on_port(&self) -> bool {
        self.is_remote() && self.socket_path().is_none()
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.kind == PeerKind::Remote
    }

    pub(crate) fn socket_path(&self) -> Option<&str> {
        let is_unix = self.is_remote() && self.address == self.local_address;
        self.address.strip_suffix(":0").filter(|path| is_unix && !path.is_empty())
    }

    /// What the client speaks at first, and after RESET.
    pub(crate) fn protocol(&self) -> Protocol {
        self.protocol
    }
}

/// Whether replies are sent, as CLIENT REPLY chose.
#[derive(Clone, Copy, PartialEq)]
pub enum Replies {
    On,
    Off,
    SkipNext,
}

/// What a client has sent so far.
#[derive(Default)]
pub struct Traffic {
    pub input_bytes: u64,
    pub reads: u64,
    pub commands: u64,
}

pub struct Client {
    pub id: ClientId,
    pub peer: Peer,
    pub login: Login,
    pub gates: Gates,
    pub db: usize,
    pub reply: Writer,
    pub replies: Replies,
    /// The running command answered with pushes, which are sent even when replies are off.
    pub reply_is_push: bool,
    pub input: Backlog,
    pub transaction: Option<Transaction>,
    pub watches: Watches,
    pub parked: Option<Parked>,
    pub receipts: Receipts,
    /// The request that a pause holds back.
    pub postponed: Option<Box<OwnedArgs>>,
    /// While its output is over the soft limit, when that will have lasted too long.
    pub soft_deadline_us: Option<u64>,
    /// Its requests wait until it has read more of its replies.
    pub is_congested: bool,
    pub is_monitor: bool,
    pub is_unevictable: bool,
    /// It is another process that has opened this engine's folder.
    pub is_guest: bool,
    /// It has sent READONLY.
    pub reads_replicas: bool,
    /// Its request, or its transaction, came just after ASKING.
    pub is_asking: Cell<bool>,
    pub pending: Pending,
    pub link: Option<Box<Link>>,
    pub subscriptions: Subscriptions,
    pub is_closing: bool,
    /// An `Event::Output` for this client is in the queue.
    pub is_announced: bool,
    pub name: String,
    pub library_name: String,
    pub library_version: String,
    pub traffic: Traffic,
    pub connected: Now,
    pub last_active: Now,
    pub last_command: Option<&'static Command>,
}

impl Client {
    #[inline]
    pub fn runs_scripts(&self) -> bool {
        self.id.number == SCRIPT_CLIENT_NUMBER
    }

    pub fn is_in_exec(&self) -> bool {
        self.last_command.is_some_and(|outermost| outermost.name() == "exec")
    }

    fn is_hidden(&self) -> bool {
        self.runs_scripts()
            || self.link.as_ref().is_some_and(|link| link.role == LinkRole::Internal)
    }

    /// It is closed, with nothing left to read. An embedded host may be slow to disconnect it.
    pub fn is_gone(&self) -> bool {
        self.is_closing && self.reply.pending_len() == 0
    }

    #[inline]
    pub fn takes_requests(&self) -> bool {
        self.parked.is_none()
            && self.postponed.is_none()
            && !self.is_closing
            && !self.is_congested
            && !self.pending.is_waiting()
            && self.link.is_none()
    }

    /// How many bytes the client has ever been given, which is the place of the next.
    #[inline]
    pub fn output_end(&self) -> u64 {
        self.pending.delivered + self.reply.pending_len() as u64
    }

    /// How much of its output may leave.
    #[inline]
    pub fn released_len(&self) -> usize {
        self.pending.released(self.reply.pending_len())
    }

    /// Takes back the output from that place on, none of which has been delivered.
    pub fn withdraw_output(&mut self, start: u64) {
        self.reply.truncate((start - self.pending.delivered) as usize);
    }

    /// Drops what the client is owed, with the holds that point into it.
    pub fn discard_output(&mut self) {
        self.reply = self.peer.writer(self.reply.protocol);
        self.pending = Pending::default();
        self.receipts.note_discard();
    }

    pub fn heap_bytes(&self) -> usize {
        let queued = self.transaction.as_ref().map_or(0, |transaction| transaction.queued_bytes);
        size_of::<Self>() + self.input.capacity() + self.reply.capacity() + queued
    }

    /// Tells the host, once, if there is something for it to do about this client.
    #[inline]
    pub fn announce_output(&mut self, events: &mut VecDeque<Event>) {
        if !self.is_announced && (self.is_closing || self.reply.pending_len() > 0) {
            self.is_announced = true;
            events.push_back(Event::Output(self.id));
        }
    }
}

#[derive(Default)]
pub struct Clients {
    slots: Slab<Client>,
    last_number: u64,
    /// How many are neither counted nor listed.
    hidden: usize,
}

impl Clients {
    pub fn add(&mut self, peer: Peer, now: Now) -> ClientId {
        self.last_number += 1;
        self.insert(self.last_number, peer, now)
    }

    pub fn add_link(&mut self, peer: Peer, now: Now, link: Link) -> ClientId {
        let id = self.add(peer, now);
        self[id].link = Some(Box::new(link));
        self.hidden += usize::from(self[id].is_hidden());
        id
    }

    /// Adds the one client that runs the commands of scripts. It is neither counted nor listed.
    pub fn add_for_scripts(&mut self, now: Now) -> ClientId {
        self.hidden += 1;
        self.insert(SCRIPT_CLIENT_NUMBER, Peer::embedded(), now)
    }

    fn insert(&mut self, number: u64, peer: Peer, now: Now) -> ClientId {
        let id = ClientId { number, slot: self.slots.vacant_key() };
        self.slots.insert(Client {
            id,
            reply: peer.writer(peer.protocol),
            peer,
            login: Login::default(),
            gates: Gates::empty(),
            db: 0,
            replies: Replies::On,
            reply_is_push: false,
            input: Backlog::default(),
            transaction: None,
            watches: Watches::default(),
            parked: None,
            receipts: Receipts::default(),
            postponed: None,
            soft_deadline_us: None,
            is_congested: false,
            is_monitor: false,
            is_unevictable: false,
            is_guest: false,
            reads_replicas: false,
            is_asking: Cell::new(false),
            pending: Pending::default(),
            link: None,
            subscriptions: Subscriptions::default(),
            is_closing: false,
            is_announced: false,
            name: String::new(),
            library_name: String::new(),
            library_version: String::new(),
            traffic: Traffic::default(),
            connected: now,
            last_active: now,
            last_command: None,
        });
        id
    }

    pub fn remove(&mut self, id: ClientId) -> Client {
        let client = self.slots.remove(id.slot);
        self.hidden -= usize::from(client.is_hidden());
        client
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.hidden
    }

    #[inline]
    pub fn get(&self, id: ClientId) -> Option<&Client> {
        self.slots.get(id.slot).filter(|client| client.id == id)
    }

    #[inline]
    pub fn get_mut(&mut self, id: ClientId) -> Option<&mut Client> {
        self.slots.get_mut(id.slot).filter(|client| client.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Client> {
        self.slots.iter().map(|(_, client)| client).filter(|client| !client.is_hidden())
    }
}

/// For a client that is known to be connected.
impl Index<ClientId> for Clients {
    type Output = Client;

    #[inline]
    fn index(&self, id: ClientId) -> &Client {
        &self.slots[id.slot]
    }
}

impl IndexMut<ClientId> for Clients {
    #[inline]
    fn index_mut(&mut self, id: ClientId) -> &mut Client {
        &mut self.slots[id.slot]
    }
}
