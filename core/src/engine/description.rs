//! A client as one line of text, for CLIENT LIST and ACL LOG.

use super::client::Client;
use super::link::LinkRole;
use super::login::INTERNAL_USER;
use super::pubsub::Topic;
use super::tracking::Mode;
use super::{ClientId, Engine};

pub fn describe(engine: &Engine, client: &Client, caller: ClientId) -> String {
    let queued = client.transaction.as_ref();
    let tracker = engine.tracking.trackers.get(&client.id);
    let role = client.link.as_ref().map(|link| link.role);
    let states = [
        ('O', client.is_monitor),
        ('S', role == Some(LinkRole::Replica)),
        ('M', role == Some(LinkRole::Primary)),
        ('P', client.subscriptions.is_active()),
        ('x', queued.is_some()),
        ('b', engine.is_blocked(client.id)),
        ('t', tracker.is_some()),
        ('R', tracker.is_some_and(|tracker| tracker.is_redirect_broken)),
        ('B', tracker.is_some_and(|tracker| tracker.mode == Mode::Broadcast)),
        ('c', client.is_closing),
        ('U', client.peer.socket_path().is_some()),
        ('r', client.reads_replicas),
        ('e', client.is_unevictable),
        ('I', client.login.user_name() == INTERNAL_USER),
        ('T', engine.observers.untouching.contains(&client.id)),
    ];
    let flags: String = states.iter().filter(|(_, is_so)| *is_so).map(|(flag, _)| flag).collect();
    let subscribed = |topic| client.subscriptions.of(topic).len();
    let (queued_bytes, output_bytes) =
        (queued.map_or(0, |queue| queue.queued_bytes), client.reply.pending_len());
    let fields = [
        format!("id={}", client.id.number()),
        format!("addr={} laddr={}", client.peer.address, client.peer.local_address),
        format!("fd={}", client.peer.descriptor),
        format!("name={}", client.name),
        format!("age={}", engine.now.seconds_since(client.connected)),
        format!("idle={}", engine.now.seconds_since(client.last_active)),
        format!("flags={}", if flags.is_empty() { "N" } else { &flags }),
        format!("db={}", client.db),
        format!("sub={}", subscribed(Topic::Channel)),
        format!("psub={}", subscribed(Topic::Pattern)),
        format!("ssub={}", subscribed(Topic::Shard)),
        format!("multi={}", queued.map_or(-1, |queue| queue.queue.len() as i64)),
        format!("watch={}", client.watches.len()),
        format!("qbuf={}", client.input.pending().len()),
        format!("qbuf-free={}", client.input.capacity() - client.input.pending().len()),
        // Arguments are never copied, and replies count as one buffer.
        format!("argv-mem=0 multi-mem={queued_bytes}"),
        format!("obl={output_bytes} oll=0 omem={output_bytes}"),
        format!("tot-mem={}", client.heap_bytes()),
        format!("events={}", if output_bytes > 0 && client.id != caller { "rw" } else { "r" }),
        format!("cmd={}", client.last_command.map_or("NULL", |command| command.name())),
        format!("user={}", String::from_utf8_lossy(client.login.user_name())),
        format!("redir={}", redirect_number(engine, client.id)),
        format!("resp={}", if client.reply.is_resp3() { 3 } else { 2 }),
        format!("lib-name={} lib-ver={}", client.library_name, client.library_version),
        format!("io-thread={} tot-net-in={}", client.peer.io_thread, client.traffic.input_bytes),
        format!("tot-net-out={}", client.pending.delivered),
        format!("tot-cmds={} read-events={}", client.traffic.commands, client.traffic.reads),
    ];
    fields.join(" ") + "\n"
}

/// -1 without tracking, and 0 without redirection.
pub fn redirect_number(engine: &Engine, id: ClientId) -> i64 {
    let tracker = engine.tracking.trackers.get(&id);
    tracker.map_or(-1, |tracker| tracker.redirect.map_or(0, |to| to.number() as i64))
}
