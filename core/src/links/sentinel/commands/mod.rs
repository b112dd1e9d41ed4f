//! A sentinel's commands: the table, and those that act on a group.

mod listing;
mod settings;

use std::sync::OnceLock;

use log::Level::Warn;

pub(super) use listing::report;

use super::group::{Group, PRIMARY, THE_PRIMARY};
use super::{Context, Groups, enter, greeting, saving};
use crate::commands::args::int;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::config::sentinel::{self as config, GroupConfig, MAX_EPOCH, Rules};
use crate::engine::{Builtin, ClientId, Command, CommandTable, help};
use crate::resp::Writer;
use crate::text::{glob_matches, parse_int};

const NOT_SAVED: Error = Error::fixed("ERR Failed to save config file. Check server logs.");

/// One command that is being run.
pub struct Call<'a, 'b> {
    groups: &'a mut Groups,
    cx: &'a mut Context<'b>,
    client: ClientId,
}

macro_rules! handler {
    ($run:path) => {
        |engine, client, args| enter(engine, |groups, cx| $run(Call { groups, cx, client }, args))
    };
}

/// All that a sentinel offers.
pub fn table(server: &CommandTable) -> &'static CommandTable {
    static TABLE: OnceLock<CommandTable> = OnceLock::new();
    let names = "acl auth client command hello info ping psubscribe publish punsubscribe role \
                 sentinel shutdown subscribe unsubscribe";
    let own: [(_, Builtin); 2] =
        [("publish", handler!(publish)), ("role", handler!(listing::role))];
    let is_offered = |command: &Command| names.split(' ').any(|name| name == command.name());
    TABLE.get_or_init(|| CommandTable::build(server.parts, is_offered, &own))
}

const fn about_group(name: &'static str) -> Spec {
    command(name, 3, ADMIN).syntax("master-name")
}

pub const ROWS: &[Row<Builtin>] = &[
    about_group("sentinel|get-master-addr-by-name")
        .summary("Returns the host and port of a primary.")
        .run(handler!(listing::primary_address)),
    command("sentinel|masters", 2, ADMIN)
        .summary("Describes every primary that is watched.")
        .run(handler!(listing::primaries)),
    about_group("sentinel|master").summary("Describes a primary.").run(handler!(listing::primary)),
    about_group("sentinel|replicas")
        .summary("Describes a primary's replicas.")
        .run(handler!(listing::replicas)),
    about_group("sentinel|slaves")
        .summary("Is the older name of REPLICAS.")
        .run(handler!(listing::replicas)),
    about_group("sentinel|sentinels")
        .summary("Describes the other sentinels that watch a primary.")
        .run(handler!(listing::peers)),
    about_group("sentinel|ckquorum")
        .summary("Says whether enough sentinels are up to replace a primary.")
        .run(handler!(listing::check_quorum)),
    command("sentinel|info-cache", -3, ADMIN)
        .syntax("master-name...")
        .summary("Returns the last INFO of primaries and their replicas, with its age.")
        .run(handler!(listing::info_cache)),
    command("sentinel|myid", 2, ADMIN)
        .summary("Returns this sentinel's id.")
        .run(handler!(listing::id)),
    command("sentinel|pending-scripts", 2, ADMIN)
        .summary("Describes the scripts that are running, or waiting to.")
        .run(handler!(listing::scripts)),
    command("sentinel|monitor", 6, ADMIN)
        .syntax("name ip port:int quorum:int")
        .summary("Starts watching a primary.")
        .run(handler!(monitor)),
    about_group("sentinel|remove").summary("Stops watching a primary.").run(handler!(remove)),
    command("sentinel|reset", 3, ADMIN)
        .syntax("pattern:pattern")
        .summary("Forgets the replicas and sentinels of the primaries whose names match.")
        .run(handler!(reset)),
    about_group("sentinel|failover")
        .summary("Replaces a primary now, without asking the other sentinels.")
        .run(handler!(failover)),
    command("sentinel|is-master-down-by-addr", 6, ADMIN)
        .syntax("ip port:int current-epoch:int runid")
        .summary("Tells another sentinel whether a primary seems down, and may vote for it.")
        .run(handler!(give_opinion)),
    command("sentinel|flushconfig", 2, ADMIN)
        .summary("Rewrites the config file.")
        .run(handler!(flush)),
    command("sentinel|set", -5, ADMIN)
        .syntax("master-name (option value)...")
        .summary("Changes how a primary is watched: all of the options, or on an error none.")
        .run(handler!(settings::set)),
    command("sentinel|config", -4, ADMIN)
        .syntax("(SET (parameter value)...|GET parameter:pattern...)")
        .summary("Returns or changes this sentinel's own settings.")
        .run(handler!(settings::config)),
    command("sentinel|debug", -2, ADMIN)
        .syntax("[(parameter milliseconds:int)...]")
        .summary("Returns the protocol's periods, or changes them until the next start.")
        .run(handler!(settings::debug)),
    help::row("sentinel|help"),
];

impl Call<'_, '_> {
    fn reply(&mut self) -> &mut Writer {
        &mut self.cx.engine.clients[self.client].reply
    }

    /// A change stays in force even if this fails.
    fn save_and_reply(mut self) -> Outcome {
        saving::save(self.groups, self.cx).map_err(|_| NOT_SAVED)?;
        self.reply().ok();
        Ok(())
    }
}

fn find<'a>(groups: &'a mut Groups, name: &[u8]) -> Outcome<&'a mut Group> {
    let found = str::from_utf8(name).ok().and_then(|name| groups.get_mut(name));
    found.ok_or(Error::fixed("ERR No such master with that name"))
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("ERR {cause}"))
}

fn text(word: &[u8]) -> Outcome<&str> {
    str::from_utf8(word).map_err(|_| Error::fixed("ERR An argument is not UTF-8 text"))
}

fn publish(mut call: Call, args: Args) -> Outcome {
    if args[1] != greeting::CHANNEL.as_bytes() {
        return Err(Error::fixed("ERR Only HELLO messages are accepted by Sentinel instances."));
    }
    greeting::receive(call.groups, call.cx, args[2]);
    call.reply().int(1);
    Ok(())
}

fn monitor(call: Call, args: Args) -> Outcome {
    let (name, host, timing) = (text(args[2])?, text(args[3])?, &call.cx.me.timing);
    parse_int(args[5]).ok_or(Error::fixed("ERR Invalid quorum"))?;
    let port = parse_int(args[4]).ok_or(Error::fixed("ERR Invalid port"))?;
    let mut rules = Rules {
        down_after_ms: timing.default_down_after_ms,
        failover_timeout_ms: timing.default_failover_timeout_ms,
        ..Rules::default()
    };
    if rules.set("quorum", &[text(args[5])?]) != Some(Ok(())) {
        return Err(Error::fixed("ERR Quorum must be 1 or greater."));
    } else if !(1..=65_535).contains(&port) {
        return Err(Error::fixed("ERR Invalid port number."));
    }
    let primary =
        config::address(host, text(args[4])?).ok().filter(|it| call.cx.me.options.admits(it));
    let primary = primary.ok_or(Error::fixed("ERR Invalid IP address or hostname specified"))?;
    config::check_name(name).map_err(refusal)?;
    if call.groups.contains_key(name) {
        return Err(refusal(config::DUPLICATE_NAME));
    }
    // It may have watched this primary before, and voted in any epoch so far.
    let config = GroupConfig { rules, vote_epoch: call.cx.me.epoch, ..GroupConfig::default() };
    let group = Group::new(call.cx, name.into(), primary, config);
    group.announce_monitoring(call.cx);
    call.groups.insert(name.into(), group);
    call.save_and_reply()
}

fn remove(call: Call, args: Args) -> Outcome {
    let group = find(call.groups, args[2])?;
    group.emit(call.cx, Warn, "-monitor", THE_PRIMARY, "");
    group.disband(call.cx);
    call.groups.remove(text(args[2])?);
    call.save_and_reply()
}

fn reset(mut call: Call, args: Args) -> Outcome {
    let groups = call.groups.values_mut().filter(|it| glob_matches(args[2], it.name.as_bytes()));
    let count = groups.fold(0, |count, group| {
        group.reset(call.cx);
        count + 1
    });
    saving::save(call.groups, call.cx).map_err(|_| NOT_SAVED)?;
    call.reply().count(count);
    Ok(())
}

fn flush(call: Call, _: Args) -> Outcome {
    call.save_and_reply()
}

fn failover(call: Call, args: Args) -> Outcome {
    let group = find(call.groups, args[2])?;
    if group.failover.is_some() {
        return Err(Error::fixed("INPROG Failover already in progress"));
    } else if group.best_replica(call.cx).is_none() {
        return Err(Error::fixed("NOGOODSLAVE No suitable replica to promote"));
    } else if call.cx.me.epoch == MAX_EPOCH {
        return Err(Error::fixed("ERR There is no later epoch"));
    }
    log::info!("A client has asked for a failover of '{}'", group.name);
    group.stand(call.cx, true);
    if saving::save(call.groups, call.cx).is_err() {
        find(call.groups, args[2])?.end_failover(call.cx, "-failover-abort-not-elected");
        return Err(NOT_SAVED);
    }
    call.cx.engine.clients[call.client].reply.ok();
    Ok(())
}

fn give_opinion(mut call: Call, args: Args) -> Outcome {
    int(args[3])?;
    let epoch = u64::try_from(int(args[4])?).map_err(|_| Error::NOT_POSITIVE)?;
    let candidate =
        (args[5] != b"*").then(|| config::id(text(args[5])?).map_err(refusal)).transpose()?;
    let address = config::address(text(args[2])?, text(args[3])?).ok();
    let has_it = |group: &&mut Group| {
        address.as_ref().is_some_and(|address| {
            call.cx.me.is_same(&group.nodes[PRIMARY].member.address, address)
        })
    };
    let (mut is_down, mut leader, mut vote_epoch) = (false, "*".to_owned(), 0);
    if let Some(group) = call.groups.values_mut().find(has_it) {
        is_down = group.primary().member.down_ms.is_some() && !call.cx.is_tilted();
        if let Some(candidate) = candidate {
            group.consider_vote(call.cx, &candidate, epoch);
            let name = group.name.clone();
            saving::save_if_due(call.groups, call.cx);
            let vote = &call.groups[&name].vote;
            (leader, vote_epoch) = (vote.public().unwrap_or("*").into(), vote.epoch);
        }
    }
    let reply = call.reply();
    reply.array(3);
    reply.flag(is_down);
    reply.bulk(leader);
    reply.int(vote_epoch as i64);
    Ok(())
}
