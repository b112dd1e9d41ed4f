//! The commands that only tell, and INFO's section.

use super::{Call, find};
use crate::commands::{Args, Error, Outcome};
use crate::engine::AddField;
use crate::links::sentinel::failover::{Progress, Stage};
use crate::links::sentinel::group::{Group, Peer, THE_PRIMARY, Who};
use crate::links::sentinel::node::Node;
use crate::links::sentinel::scripts::State;
use crate::links::sentinel::{Context, Sentinel};
use crate::resp::Writer;

#[derive(Default)]
struct Fields(Vec<(&'static str, String)>);

impl Fields {
    fn add(&mut self, name: &'static str, value: impl ToString) {
        self.0.push((name, value.to_string()));
    }

    fn write(&self, reply: &mut Writer) {
        reply.map(self.0.len());
        for (name, value) in &self.0 {
            reply.bulk(name);
            reply.bulk(value);
        }
    }
}

impl Group {
    fn flags(&self, cx: &Context, who: Who) -> String {
        let (member, is_primary) = (self.member(who), who == THE_PRIMARY);
        let failover = self.failover.filter(|_| is_primary);
        let (node, peer) = match who {
            Who::Node(at) => (Some(&self.nodes[at]), None),
            Who::Peer(at) => (None, Some(&self.peers[at])),
        };
        let is_chosen =
            self.failover.is_some_and(|it| it.stage == Stage::Promoting(member.contact));
        let progress = node.map(|node| node.progress).filter(|_| !is_chosen);
        let flags = [
            ("s_down", member.down_ms.is_some()),
            ("o_down", is_primary && self.agreed_down_ms.is_some()),
            (self.title(cx.me, who).0, true),
            ("disconnected", !cx.me.contacts[member.contact].is_connected()),
            ("master_down", peer.and_then(|it| it.opinion.as_ref()).is_some_and(|it| it.is_down)),
            ("failover_in_progress", failover.is_some()),
            ("promoted", is_chosen),
            ("reconf_sent", matches!(progress, Some(Progress::Ordered(_)))),
            ("reconf_inprog", progress == Some(Progress::Syncing)),
            ("reconf_done", progress == Some(Progress::Done)),
            ("force_failover", failover.is_some_and(|it| it.is_forced)),
            ("script_kill_sent", node.is_some_and(|it| it.was_told_to_kill)),
            ("master_reboot", node.is_some_and(|it| it.rebooted_ms.is_some())),
        ];
        let flags: Vec<_> =
            flags.into_iter().filter_map(|(name, has)| has.then_some(name)).collect();
        flags.join(",")
    }

    fn describe(&self, cx: &Context, who: Who) -> Fields {
        let (member, mut fields) = (self.member(who), Fields::default());
        let (contact, is_primary) = (&cx.me.contacts[member.contact], who == THE_PRIMARY);
        fields.add("name", self.title(cx.me, who).1);
        fields.add("ip", cx.me.shown(&member.address));
        fields.add("port", member.address.port);
        match who {
            Who::Node(at) => fields.add("runid", &self.nodes[at].run_id),
            Who::Peer(at) => fields.add("runid", &self.peers[at].id),
        }
        fields.add("flags", self.flags(cx, who));
        fields.add("link-pending-commands", contact.awaited().count());
        fields.add("link-refcount", contact.users);
        if let Some(failover) = self.failover.filter(|_| is_primary) {
            fields.add("failover-state", failover.stage.name());
        }
        fields.add("last-ping-sent", contact.silent_since_ms.map_or(0, |ms| cx.since(ms)));
        fields.add("last-ok-ping-reply", cx.since(contact.alive_ms));
        fields.add("last-ping-reply", cx.since(contact.replied_ms));
        member.down_ms.inspect(|&ms| fields.add("s-down-time", cx.since(ms)));
        self.agreed_down_ms
            .filter(|_| is_primary)
            .inspect(|&ms| fields.add("o-down-time", cx.since(ms)));
        fields.add("down-after-milliseconds", self.rules.down_after_ms);
        match who {
            Who::Node(at) => {
                let node = &self.nodes[at];
                fields.add("info-refresh", info_age_ms(cx, node));
                fields.add("role-reported", if node.is_primary { "master" } else { "slave" });
                fields.add("role-reported-time", cx.since(node.role_ms));
                if is_primary {
                    self.describe_rules(&mut fields)
                } else {
                    describe_replica(node, &mut fields)
                }
            }
            Who::Peer(at) => describe_peer(cx, &self.peers[at], &mut fields),
        }
        fields
    }

    fn describe_rules(&self, fields: &mut Fields) {
        let rules = &self.rules;
        fields.add("config-epoch", self.config_epoch);
        fields.add("num-slaves", self.replicas().len());
        fields.add("num-other-sentinels", self.peers.len());
        fields.add("quorum", rules.quorum);
        fields.add("failover-timeout", rules.failover_timeout_ms);
        fields.add("parallel-syncs", rules.parallel_syncs);
        let scripts = [
            ("notification-script", &rules.notification_script),
            ("client-reconfig-script", &rules.reconfig_script),
        ];
        scripts
            .iter()
            .filter(|it| !it.1.is_empty())
            .for_each(|(name, path)| fields.add(name, path));
    }
}

fn info_age_ms(cx: &Context, node: &Node) -> u64 {
    node.info.as_ref().map_or(0, |info| cx.since(info.received_ms))
}

fn describe_replica(Node { replica, .. }: &Node, fields: &mut Fields) {
    fields.add("master-link-down-time", replica.unlinked_ms);
    fields.add("master-link-status", if replica.is_linked { "ok" } else { "err" });
    fields.add("master-host", replica.primary.as_ref().map_or("?", |it| &it.host));
    fields.add("master-port", replica.primary.as_ref().map_or(0, |it| it.port));
    fields.add("slave-priority", replica.priority);
    fields.add("slave-repl-offset", replica.offset);
    fields.add("replica-announced", u8::from(replica.is_announced));
}

fn describe_peer(cx: &Context, peer: &Peer, fields: &mut Fields) {
    let vote = peer.opinion.as_ref().and_then(|opinion| opinion.vote.as_ref());
    fields.add("last-hello-message", cx.since(peer.heard_ms));
    fields.add("voted-leader", vote.map_or("?", |vote| &vote.0));
    fields.add("voted-leader-epoch", vote.map_or(0, |vote| vote.1));
}

fn reply_list(mut call: Call, list: Vec<Fields>) -> Outcome {
    call.reply().array(list.len());
    list.iter().for_each(|fields| fields.write(call.reply()));
    Ok(())
}

pub fn primaries(call: Call, _: Args) -> Outcome {
    let list = call.groups.values().map(|group| group.describe(call.cx, THE_PRIMARY)).collect();
    reply_list(call, list)
}

pub fn primary(mut call: Call, args: Args) -> Outcome {
    find(call.groups, args[2])?.describe(call.cx, THE_PRIMARY).write(call.reply());
    Ok(())
}

pub fn replicas(call: Call, args: Args) -> Outcome {
    let group = find(call.groups, args[2])?;
    let announced = group.replicas().filter(|&at| group.nodes[at].replica.is_announced);
    let list = announced.map(|at| group.describe(call.cx, Who::Node(at))).collect();
    reply_list(call, list)
}

pub fn peers(call: Call, args: Args) -> Outcome {
    let group = find(call.groups, args[2])?;
    let list = (0..group.peers.len()).map(|at| group.describe(call.cx, Who::Peer(at))).collect();
    reply_list(call, list)
}

pub fn primary_address(mut call: Call, args: Args) -> Outcome {
    let address = find(call.groups, args[2]).map(|group| &group.primary().member.address);
    match address.map(|it| [call.cx.me.shown(it), it.port.to_string()]) {
        Ok(words) => call.reply().bulk_array(words.iter()),
        Err(_) => call.reply().null_array(),
    }
    Ok(())
}

pub fn check_quorum(mut call: Call, args: Args) -> Outcome {
    let group = find(call.groups, args[2])?;
    let usable = 1 + group.peers.iter().filter(|peer| peer.member.down_ms.is_none()).count();
    let goals = [
        (group.rules.quorum, "specified quorum for this master"),
        (group.majority(), "majority and authorize a failover"),
    ];
    let missed = goals.iter().filter(|(needed, _)| usable < *needed);
    let missed: Vec<_> = missed
        .map(|(_, goal)| format!("Not enough available Sentinels to reach the {goal}"))
        .collect();
    if !missed.is_empty() {
        return Err(Error::new(format!(
            "NOQUORUM {usable} usable Sentinels. {}",
            missed.join(". ")
        )));
    }
    call.reply().status(&format!(
        "OK {usable} usable Sentinels. Quorum and failover authorization can be reached"
    ));
    Ok(())
}

pub fn info_cache(Call { groups, cx, client }: Call, args: Args) -> Outcome {
    let asked: Vec<_> =
        groups.values().filter(|it| args[2..].contains(&it.name.as_bytes())).collect();
    cx.engine.clients[client].reply.array(2 * asked.len());
    for group in asked {
        let ages: Vec<_> = group.nodes.iter().map(|node| info_age_ms(cx, node)).collect();
        let reply = &mut cx.engine.clients[client].reply;
        reply.bulk(&group.name);
        reply.array(ages.len());
        for (node, age_ms) in group.nodes.iter().zip(ages) {
            reply.array(2);
            reply.int(age_ms as i64);
            reply.bulk_or_null(node.info.as_ref().map(|info| &info.text));
        }
    }
    Ok(())
}

pub fn id(Call { cx, client, .. }: Call, _: Args) -> Outcome {
    cx.engine.clients[client].reply.bulk(&cx.me.id);
    Ok(())
}

pub fn role(Call { groups, cx, client }: Call, _: Args) -> Outcome {
    let reply = &mut cx.engine.clients[client].reply;
    reply.array(2);
    reply.bulk("sentinel");
    reply.bulk_array(groups.keys());
    Ok(())
}

pub fn scripts(Call { cx, client, .. }: Call, _: Args) -> Outcome {
    let reply = &mut cx.engine.clients[client].reply;
    reply.array(cx.me.scripts.len());
    for script in &cx.me.scripts {
        let (flag, process, timer, ms) = match script.state {
            State::Running { process, started_ms, .. } => {
                ("running", process, "run-time", cx.now_ms.saturating_sub(started_ms))
            }
            State::Scheduled { due_ms } => {
                ("scheduled", 0, "run-delay", due_ms.saturating_sub(cx.now_ms))
            }
        };
        reply.map(5);
        reply.bulk("argv");
        reply.array(1 + script.arguments.len());
        [&script.path].into_iter().chain(&script.arguments).for_each(|word| reply.bulk(word));
        reply.bulk("flags");
        reply.bulk(flag);
        for (name, number) in
            [("pid", process.into()), (timer, ms), ("retry-num", script.runs.into())]
        {
            reply.bulk(name);
            reply.bulk_int(number);
        }
    }
    Ok(())
}

pub fn report(Sentinel { groups, me }: &Sentinel, now_ms: u64, add: AddField) {
    let tilted_seconds = me.tilted_ms.map(|ms| (now_ms.saturating_sub(ms) / 1000) as i64);
    add("sentinel_masters", &groups.len());
    add("sentinel_tilt", &u8::from(me.tilted_ms.is_some()));
    add("sentinel_tilt_since_seconds", &tilted_seconds.unwrap_or(-1));
    add("sentinel_total_tilt", &me.tilt_count);
    add("sentinel_running_scripts", &me.scripts.iter().filter(|it| it.is_running()).count());
    add("sentinel_scripts_queue_length", &me.scripts.len());
    for (number, (name, group)) in groups.iter().enumerate() {
        let primary = &group.primary().member;
        let status = match (group.agreed_down_ms, primary.down_ms) {
            (Some(_), _) => "odown",
            (None, Some(_)) => "sdown",
            (None, None) => "ok",
        };
        let address = format!("{}:{}", me.shown(&primary.address), primary.address.port);
        let counts =
            format!("slaves={},sentinels={}", group.replicas().len(), group.peers.len() + 1);
        add(
            &format!("master{number}"),
            &format!("name={name},status={status},address={address},{counts}"),
        );
    }
}
