//! The links to one server, and what they tell of whether it is there.
//!
//! Every server gets a link for commands, whose replies come in the order of `Link::awaited`. A node
//! gets a second, which is subscribed to greetings. A sentinel has one contact however many groups
//! it shares with this one.

use core::net::SocketAddr;
use std::collections::{BTreeMap, VecDeque};

use super::{Context, greeting, on_link_event};
use crate::config::replication::Address;
use crate::config::sentinel::{Login, Rules};
use crate::engine::{ClientId, DialTarget, LinkEvent, LinkRole};
use crate::resp::{ReadError, Reply};

/// INFO is the longest, at some tens of kilobytes.
const MAX_REPLY_BYTES: usize = 4 << 20;
/// For each group that uses a contact. Past it, what is periodic is left out.
const MAX_AWAITED: usize = 100;
const MS_BETWEEN_COMPLAINTS: u64 = 60_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ContactId(u64);

pub enum Request {
    Ping,
    Info {
        group: String,
        asked_ms: u64,
    },
    /// Whether the primary, which has this contact, is down; and perhaps a vote.
    Opinion {
        group: String,
        about: ContactId,
    },
    /// Only an error is of interest.
    Order,
    /// Not even that.
    Courtesy,
}

pub enum Heard {
    Greeting(Vec<u8>),
    Reply(ContactId, Request, Reply),
}

#[derive(Default)]
pub struct Contacts {
    all: BTreeMap<ContactId, Contact>,
    owners: BTreeMap<ClientId, (ContactId, Purpose)>,
    last_id: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Commands,
    Greetings,
}

pub struct Contact {
    address: Address,
    is_node: bool,
    pub users: usize,
    /// By [`Purpose`].
    links: [Option<Link>; 2],
    dialled_ms: [Option<u64>; 2],
    /// As they were when it was last dialled.
    login: Login,
    renames: BTreeMap<String, String>,
    pinged_ms: Option<u64>,
    /// Since when a sign of life has been owed: from a ping, or from the loss of the link.
    pub silent_since_ms: Option<u64>,
    /// When a ping last had any reply, and when one that shows a working server.
    pub replied_ms: u64,
    pub alive_ms: u64,
    pub pulse: Pulse,
    complained_ms: Option<u64>,
}

/// What the last reply to a ping was.
#[derive(Clone, Copy, PartialEq)]
pub enum Pulse {
    Ready,
    /// It is loading, or is a replica that serves nothing while it is cut off.
    Waiting,
    InScript,
    Other,
}

struct Link {
    id: ClientId,
    is_connected: bool,
    heard_ms: u64,
    inbox: Vec<u8>,
    awaited: VecDeque<Request>,
}

impl std::ops::Index<ContactId> for Contacts {
    type Output = Contact;

    fn index(&self, id: ContactId) -> &Contact {
        &self.all[&id]
    }
}

impl std::ops::IndexMut<ContactId> for Contacts {
    fn index_mut(&mut self, id: ContactId) -> &mut Contact {
        self.all.get_mut(&id).expect("a contact outlives its users")
    }
}

impl Contact {
    fn link(&self, purpose: Purpose) -> Option<&Link> {
        self.links[purpose as usize].as_ref().filter(|link| link.is_connected)
    }

    pub fn takes_commands(&self) -> bool {
        self.link(Purpose::Commands).is_some()
    }

    pub fn is_connected(&self) -> bool {
        self.takes_commands() && (!self.is_node || self.link(Purpose::Greetings).is_some())
    }

    pub fn awaited(&self) -> impl Iterator<Item = &Request> {
        self.link(Purpose::Commands).into_iter().flat_map(|link| &link.awaited)
    }

    pub fn has_room(&self) -> bool {
        self.link(Purpose::Commands).is_some_and(|it| it.awaited.len() < MAX_AWAITED * self.users)
    }

    fn take_pong(&mut self, reply: &Reply, now_ms: u64) {
        let (Reply::Status(text) | Reply::Error(text)) = reply else { return };
        self.pulse = match text.split(|&byte| byte == b' ').next() {
            Some(b"PONG") => Pulse::Ready,
            Some(b"LOADING" | b"MASTERDOWN") => Pulse::Waiting,
            Some(b"BUSY") => Pulse::InScript,
            _ => Pulse::Other,
        };
        self.replied_ms = now_ms;
        if matches!(self.pulse, Pulse::Ready | Pulse::Waiting) {
            (self.alive_ms, self.silent_since_ms) = (now_ms, None);
        }
    }

    /// A wrong password looks like a dead server, unless the log says what it is.
    fn complain(&mut self, reply: &Reply, now_ms: u64) {
        let parts =
            if let Reply::Array(parts) = reply { parts } else { std::slice::from_ref(reply) };
        let Some(error) = parts.iter().find(|part| matches!(part, Reply::Error(_))) else { return };
        if self.complained_ms.is_none_or(|ms| ms + MS_BETWEEN_COMPLAINTS <= now_ms) {
            self.complained_ms = Some(now_ms);
            // A server that does not know AUTH quotes its arguments.
            let text = error.to_string();
            let text = text.split(", with args").next().unwrap_or_default();
            log::warn!("{}:{} answers {text:.300}", self.address.host, self.address.port);
        }
    }
}

impl Context<'_> {
    /// [`Context::release`] must follow.
    pub fn acquire(&mut self, address: &Address, is_node: bool) -> ContactId {
        let Contacts { all, last_id, .. } = &mut self.me.contacts;
        let is_shared = |it: &Contact| !is_node && !it.is_node && it.address == *address;
        if let Some((&id, contact)) = all.iter_mut().find(|(_, contact)| is_shared(contact)) {
            contact.users += 1;
            return id;
        }
        *last_id += 1;
        let contact = Contact {
            address: address.clone(),
            is_node,
            users: 1,
            links: [None, None],
            dialled_ms: [None; 2],
            login: Login::default(),
            renames: BTreeMap::new(),
            pinged_ms: None,
            silent_since_ms: Some(self.now_ms),
            replied_ms: self.now_ms,
            alive_ms: self.now_ms,
            pulse: Pulse::Other,
            complained_ms: None,
        };
        all.insert(ContactId(*last_id), contact);
        ContactId(*last_id)
    }

    pub fn release(&mut self, id: ContactId) {
        self.me.contacts[id].users -= 1;
        if self.me.contacts[id].users == 0 {
            self.reconnect(id);
            self.me.contacts.all.remove(&id);
        }
    }

    /// Drops its links, so that the next tick makes others.
    pub fn reconnect(&mut self, id: ContactId) {
        self.hang_up(id, Purpose::Commands);
        self.hang_up(id, Purpose::Greetings);
        let contact = &mut self.me.contacts[id];
        (contact.dialled_ms, contact.complained_ms) = ([None; 2], None);
    }

    fn hang_up(&mut self, id: ContactId, purpose: Purpose) {
        let contact = &mut self.me.contacts[id];
        let Some(link) = contact.links[purpose as usize].take() else { return };
        if purpose == Purpose::Commands {
            contact.silent_since_ms.get_or_insert(self.now_ms);
        }
        self.me.contacts.owners.remove(&link.id);
        self.engine.drop_link(link.id);
    }

    /// Makes the links that are missing, replaces those that are stuck, and pings.
    pub fn tend(&mut self, id: ContactId, rules: &Rules) {
        let ping_ms = self.me.timing.ping_ms.min(rules.down_after_ms);
        for purpose in [Purpose::Commands, Purpose::Greetings] {
            if self.is_stuck(id, purpose, rules) {
                self.hang_up(id, purpose);
            }
            let contact = &self.me.contacts[id];
            let is_wanted =
                purpose == Purpose::Commands || contact.is_node && contact.takes_commands();
            if is_wanted
                && contact.links[purpose as usize].is_none()
                && self.is_due(contact.dialled_ms[purpose as usize], ping_ms / 4)
            {
                self.dial(id, purpose, rules);
            }
        }
        let contact = &self.me.contacts[id];
        if self.is_due(contact.pinged_ms, ping_ms)
            && !contact.awaited().any(|request| matches!(request, Request::Ping))
        {
            self.ping(id);
        }
    }

    fn is_stuck(&self, id: ContactId, purpose: Purpose, rules: &Rules) -> bool {
        let (contact, timing) = (&self.me.contacts[id], &self.me.timing);
        let Some(link) = &contact.links[purpose as usize] else { return false };
        let is_older = |ms| self.is_due(contact.dialled_ms[purpose as usize], ms);
        if !link.is_connected {
            return is_older(rules.down_after_ms.max(timing.ping_ms).min(timing.link_trial_ms));
        }
        let (quiet_since_ms, patience_ms) = match purpose {
            Purpose::Commands => (contact.silent_since_ms, rules.down_after_ms / 2),
            // Its own greetings come back on it.
            Purpose::Greetings => (Some(link.heard_ms), timing.greeting_ms * 3),
        };
        is_older(timing.link_trial_ms)
            && quiet_since_ms.is_some_and(|ms| self.since(ms) > patience_ms)
    }

    fn dial(&mut self, id: ContactId, purpose: Purpose, rules: &Rules) {
        let (contact, config) = (&mut self.me.contacts[id], &self.engine.config);
        if contact.is_node {
            (contact.login, contact.renames) = (rules.login.clone(), rules.renames.clone());
        } else if self.me.options.login.password.is_empty() {
            contact.login = Login { user: String::new(), password: config.access.password.clone() };
        } else {
            contact.login = self.me.options.login.clone();
        }
        let Address { host, port } = contact.address.clone();
        let target = DialTarget { host, port, uses_tls: config.dials_with_tls() };
        let link = self.engine.dial(target, LinkRole::Internal, on_link_event);
        let (inbox, awaited, heard_ms) = (Vec::new(), VecDeque::new(), self.now_ms);
        contact.links[purpose as usize] =
            Some(Link { id: link, is_connected: false, heard_ms, inbox, awaited });
        contact.dialled_ms[purpose as usize] = Some(self.now_ms);
        self.me.contacts.owners.insert(link, (id, purpose));
    }

    fn ping(&mut self, id: ContactId) {
        let contact = &mut self.me.contacts[id];
        if contact.takes_commands() {
            contact.pinged_ms = Some(self.now_ms);
            contact.silent_since_ms.get_or_insert(self.now_ms);
            self.send(id, Request::Ping, &["PING"]);
        }
    }

    /// Does nothing unless the contact [takes commands](Contact::takes_commands).
    pub fn send(&mut self, id: ContactId, request: Request, words: &[&str]) {
        self.send_on(id, Purpose::Commands, request, words);
    }

    fn send_on(&mut self, id: ContactId, purpose: Purpose, request: Request, words: &[&str]) {
        let Contact { links, renames, .. } = &mut self.me.contacts[id];
        let Some(link) = links[purpose as usize].as_mut().filter(|it| it.is_connected) else {
            return;
        };
        let mut bytes: Vec<_> = words.iter().map(|word| word.as_bytes()).collect();
        bytes[0] = renames.get(words[0]).map_or(bytes[0], String::as_bytes);
        link.awaited.push_back(request);
        self.engine.send_command(link.id, &bytes);
    }

    /// The address from which this sentinel reaches a server.
    pub fn own_ip(&self, id: ContactId) -> Option<String> {
        let client = self.engine.clients.get(self.me.contacts[id].link(Purpose::Commands)?.id)?;
        let address: SocketAddr = client.peer.local_address.parse().ok()?;
        Some(address.ip().to_canonical().to_string())
    }

    pub fn handle_link(&mut self, link: ClientId, event: LinkEvent) -> Vec<Heard> {
        let Some(&(id, purpose)) = self.me.contacts.owners.get(&link) else { return Vec::new() };
        match event {
            LinkEvent::Connected => self.introduce(id, purpose),
            LinkEvent::Input(bytes) => return self.read(id, purpose, bytes),
            LinkEvent::Error(cause) => {
                let Address { host, port } = &self.me.contacts[id].address;
                log::debug!("The link to {host}:{port} has failed: {cause}");
            }
            LinkEvent::Closed => self.hang_up(id, purpose),
        }
        Vec::new()
    }

    fn introduce(&mut self, id: ContactId, purpose: Purpose) {
        let contact = &mut self.me.contacts[id];
        contact.links[purpose as usize].iter_mut().for_each(|link| link.is_connected = true);
        let Login { user, password } = contact.login.clone();
        if !password.is_empty() {
            let words = ["AUTH", &user, &password].into_iter().filter(|word| !word.is_empty());
            self.send_on(id, purpose, Request::Order, &words.collect::<Vec<_>>());
        }
        let kind = if purpose == Purpose::Commands { "cmd" } else { "pubsub" };
        let name = format!("sentinel-{:.8}-{kind}", self.me.id);
        self.send_on(id, purpose, Request::Courtesy, &["CLIENT", "SETNAME", &name]);
        match purpose {
            Purpose::Commands => self.ping(id),
            Purpose::Greetings => {
                self.send_on(id, purpose, Request::Order, &["SUBSCRIBE", greeting::CHANNEL]);
            }
        }
    }

    fn read(&mut self, id: ContactId, purpose: Purpose, bytes: &[u8]) -> Vec<Heard> {
        let (contact, mut heard) = (&mut self.me.contacts[id], Vec::new());
        let link = contact.links[purpose as usize].as_mut().expect("it has an owner");
        link.heard_ms = self.now_ms;
        link.inbox.extend_from_slice(bytes);
        let (mut rest, mut replies) = (&link.inbox[..], Vec::new());
        let mut is_sound = loop {
            match Reply::read(&mut rest) {
                Ok(reply) => replies.push((link.awaited.pop_front(), reply)),
                Err(ReadError::Incomplete) => break rest.len() <= MAX_REPLY_BYTES,
                Err(ReadError::Malformed) => break false,
            }
        };
        link.inbox.drain(..link.inbox.len() - rest.len());
        for (request, reply) in replies {
            match (request, reply) {
                (None, Reply::Array(mut parts)) if purpose == Purpose::Greetings => {
                    if let Some(Reply::Bulk(text)) = parts.pop() {
                        heard.push(Heard::Greeting(text));
                    }
                }
                (None, _) => is_sound = false,
                (Some(Request::Courtesy), _) => {}
                (Some(Request::Ping), reply) => {
                    contact.take_pong(&reply, self.now_ms);
                    if contact.pulse == Pulse::Other {
                        contact.complain(&reply, self.now_ms);
                    }
                }
                (Some(request), reply) => {
                    contact.complain(&reply, self.now_ms);
                    heard.push(Heard::Reply(id, request, reply));
                }
            }
        }
        if !is_sound {
            contact.complain(&Reply::Error(b"something that is no reply".into()), self.now_ms);
            self.hang_up(id, purpose);
        }
        heard
    }
}
