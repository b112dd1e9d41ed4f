//! A primary or a replica, and what its INFO says.

use log::Level::{Debug, Info};

use super::Context;
use super::contact::{ContactId, Request};
use super::failover::Progress;
use super::group::{Group, Member, PRIMARY, Who};
use crate::config::replication::Address;
use crate::config::sentinel::address;
use crate::resp::Reply;

pub struct Node {
    pub member: Member,
    pub run_id: String,
    pub info: Option<Report>,
    pub info_asked_ms: Option<u64>,
    /// The role that it reports, and since when.
    pub is_primary: bool,
    pub role_ms: u64,
    /// From the last time that it reported being a replica.
    pub replica: ReplicaFacts,
    /// Since when it has been up, in one role, under one configuration, and left alone.
    pub steady_ms: u64,
    /// This sentinel's epoch at a change of primary that the node has yet to hear of.
    pub left_behind_in: Option<u64>,
    /// When it was seen to have restarted as the primary, until it is ready.
    pub rebooted_ms: Option<u64>,
    pub was_told_to_kill: bool,
    pub progress: Progress,
}

pub struct Report {
    pub text: String,
    pub asked_ms: u64,
    pub received_ms: u64,
}

pub struct ReplicaFacts {
    pub primary: Option<Address>,
    pub is_linked: bool,
    /// Negative if it has never been linked.
    pub unlinked_ms: i64,
    pub priority: i64,
    pub offset: i64,
    pub is_announced: bool,
}

/// The `name:value` lines of a text.
fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once(':'))
}

impl ReplicaFacts {
    fn read(text: &str) -> Self {
        let field = |name| fields(text).find(|field| field.0 == name).map(|field| field.1);
        let number = |name| field(name).and_then(|value| value.parse::<i64>().ok());
        let primary = field("master_host").zip(field("master_port"));
        Self {
            primary: primary.and_then(|(host, port)| address(host, port).ok()),
            is_linked: field("master_link_status") == Some("up"),
            unlinked_ms: number("master_link_down_since_seconds").unwrap_or(0).saturating_mul(1000),
            priority: number("slave_priority").unwrap_or(100),
            offset: number("slave_repl_offset").unwrap_or(0),
            is_announced: number("replica_announced") != Some(0),
        }
    }
}

/// From lines such as `slave0:ip=10.0.0.2,port=6379,state=online`.
fn listed_replicas(text: &str) -> impl Iterator<Item = Address> {
    fields(text).filter_map(|(name, value)| {
        name.strip_prefix("slave")?.parse::<u32>().ok()?;
        let part = |start| value.split(',').find_map(|part| part.strip_prefix(start));
        address(part("ip=")?, part("port=")?).ok()
    })
}

impl Node {
    pub fn new(cx: &mut Context, address: Address, is_primary: bool) -> Self {
        Self {
            member: Member::new(cx, address, true),
            run_id: String::new(),
            info: None,
            info_asked_ms: None,
            is_primary,
            role_ms: cx.now_ms,
            replica: ReplicaFacts::read(""),
            steady_ms: cx.now_ms,
            left_behind_in: None,
            rebooted_ms: None,
            was_told_to_kill: false,
            progress: Progress::Waiting,
        }
    }

    /// Starts its clocks again for a new primary. If it is down, that is announced anew.
    pub fn begin_configuration(&mut self, cx: &Context, misses_it: bool) {
        self.left_behind_in = misses_it.then_some(cx.me.epoch);
        (self.steady_ms, self.progress) = (cx.now_ms, Progress::Waiting);
        (self.member.down_ms, self.info_asked_ms, self.rebooted_ms) = (None, None, None);
    }

    pub fn has_reported_within(&self, cx: &Context, ms: u64) -> bool {
        self.info.as_ref().is_some_and(|info| cx.since(info.received_ms) <= ms)
    }

    pub fn has_reported_since(&self, ms: u64) -> bool {
        self.info.as_ref().is_some_and(|info| info.asked_ms >= ms)
    }

    pub fn is_reachable(&self, cx: &Context) -> bool {
        self.member.down_ms.is_none() && cx.me.contacts[self.member.contact].takes_commands()
    }

    pub fn follows(&self, cx: &Context, primary: &Node) -> bool {
        let is_that = |followed| cx.me.is_same(followed, &primary.member.address);
        !self.is_primary && self.replica.primary.as_ref().is_some_and(is_that)
    }
}

impl Group {
    pub fn keep_in_touch(&mut self, cx: &mut Context) {
        self.everyone().for_each(|who| cx.tend(self.member(who).contact, &self.rules));
        for at in 0..self.nodes.len() {
            let (node, contact) = (&self.nodes[at], &cx.me.contacts[self.nodes[at].member.contact]);
            if !contact.takes_commands() {
                // Whatever has cut the link may have changed its role too.
                self.nodes[at].info_asked_ms = None;
            } else if cx.is_due(node.info_asked_ms, self.info_period_ms(cx, at))
                && !contact.awaited().any(|request| matches!(request, Request::Info { .. }))
            {
                self.ask_for_info(cx, at);
            }
        }
    }

    fn info_period_ms(&self, cx: &Context, at: usize) -> u64 {
        let (node, timing) = (&self.nodes[at], &cx.me.timing);
        let is_settled = match at {
            PRIMARY => node.is_primary,
            _ => node.replica.is_linked && node.follows(cx, self.primary()),
        };
        let is_calm = self.failover.is_none() && self.primary().member.down_ms.is_none();
        let period_ms = match node.progress {
            Progress::Ordered(_) | Progress::Syncing => timing.ping_ms / 5,
            _ if is_settled && is_calm => timing.info_ms,
            _ => timing.ping_ms,
        };
        period_ms.min(timing.info_ms)
    }

    pub fn ask_for_info(&mut self, cx: &mut Context, at: usize) {
        self.nodes[at].info_asked_ms = Some(cx.now_ms);
        let request = Request::Info { group: self.name.clone(), asked_ms: cx.now_ms };
        cx.send(self.nodes[at].member.contact, request, &["INFO"]);
    }

    pub fn take_info(&mut self, cx: &mut Context, from: ContactId, asked_ms: u64, reply: Reply) {
        let (Some(at), Reply::Bulk(bytes)) = (self.node_with(from), reply) else { return };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let field = |name| fields(&text).find(|field| field.0 == name).map_or("", |field| field.1);
        self.note_run_id(cx, at, field("run_id"));
        self.note_role(cx, at, field("role") == "master", &text);
        if at == PRIMARY {
            listed_replicas(&text).for_each(|address| self.discover(cx, address));
        }
        self.nodes[at].info = Some(Report { text, asked_ms, received_ms: cx.now_ms });
        if self.failover.is_some() {
            cx.hurry();
        } else if at != PRIMARY && !cx.is_tilted() {
            self.repair(cx, at);
        }
    }

    fn note_run_id(&mut self, cx: &mut Context, at: usize, run_id: &str) {
        let node = &mut self.nodes[at];
        let old = std::mem::replace(&mut node.run_id, run_id.into());
        if !old.is_empty() && old != run_id {
            node.replica = ReplicaFacts::read("");
            node.rebooted_ms = (at == PRIMARY).then_some(cx.now_ms);
            self.emit(cx, Info, "+reboot", Who::Node(at), "");
        }
    }

    fn note_role(&mut self, cx: &mut Context, at: usize, is_primary: bool, text: &str) {
        let node = &mut self.nodes[at];
        if is_primary {
            (node.replica.is_linked, node.replica.unlinked_ms) = (false, 0);
        } else {
            let old = std::mem::replace(&mut node.replica, ReplicaFacts::read(text));
            if old.primary != node.replica.primary {
                node.steady_ms = cx.now_ms;
            }
        }
        if node.is_primary != is_primary {
            (node.is_primary, node.role_ms, node.steady_ms) = (is_primary, cx.now_ms, cx.now_ms);
            let kind = if is_primary == (at == PRIMARY) { "+role-change" } else { "-role-change" };
            let role = if is_primary { "master" } else { "slave" };
            self.emit(cx, Debug, kind, Who::Node(at), &format!(" new reported role is {role}"));
        }
        if self.nodes[at].follows(cx, self.primary()) {
            self.nodes[at].left_behind_in = None;
        }
    }

    fn discover(&mut self, cx: &mut Context, address: Address) {
        if !cx.me.options.admits(&address) {
            log::warn!("The replica {} is ignored: 'resolve-hostnames' is off", address.host);
        } else if let Some(at) = self.add_replica(cx, address) {
            self.emit(cx, Info, "+slave", Who::Node(at), "");
            cx.note_change();
        }
    }
}
