//! Subscribing, publishing and PUBSUB.

use super::client::Client;
use super::pubsub::Topic::{self, Channel, Pattern, Shard};
use super::{Builtin, ClientId, Engine, help};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::text::glob_matches;

const ANY_STATE: u32 = PUBSUB | LOADING | STALE;
const SUBSCRIBING: u32 = ANY_STATE | NO_SCRIPT | WHILE_SUBSCRIBED;

pub const ROWS: &[Row<Builtin>] = &[
    command("subscribe", -2, SUBSCRIBING | DENY_OOM)
        .syntax("channel...")
        .summary("Listens to channels.")
        .run(|engine, id, args| subscribe(engine, id, args, Channel, "subscribe")),
    command("psubscribe", -2, SUBSCRIBING | DENY_OOM)
        .syntax("pattern:pattern...")
        .summary("Listens to every channel that matches a pattern.")
        .run(|engine, id, args| subscribe(engine, id, args, Pattern, "psubscribe")),
    command("ssubscribe", -2, SUBSCRIBING | DENY_OOM)
        .syntax("shardchannel...")
        .summary("Listens to shard channels.")
        .keys(1, -1, 1, NOT_KEY)
        .run(|engine, id, args| subscribe(engine, id, args, Shard, "ssubscribe")),
    command("unsubscribe", -1, SUBSCRIBING)
        .syntax("[channel...]")
        .summary("Stops listening to some channels, or to all.")
        .run(|engine, id, args| unsubscribe(engine, id, args, Channel, "unsubscribe")),
    command("punsubscribe", -1, SUBSCRIBING)
        .syntax("[pattern:pattern...]")
        .summary("Stops listening to some patterns, or to all.")
        .run(|engine, id, args| unsubscribe(engine, id, args, Pattern, "punsubscribe")),
    command("sunsubscribe", -1, SUBSCRIBING)
        .syntax("[shardchannel...]")
        .summary("Stops listening to some shard channels, or to all.")
        .keys(1, -1, 1, NOT_KEY)
        .run(|engine, id, args| unsubscribe(engine, id, args, Shard, "sunsubscribe")),
    command("publish", 3, ANY_STATE | FAST | MAY_REPLICATE)
        .syntax("channel message")
        .summary("Sends a message to a channel, and counts its deliveries.")
        .run(|engine, id, args| publish(engine, id, args, Channel)),
    command("spublish", 3, ANY_STATE | FAST | MAY_REPLICATE)
        .syntax("shardchannel message")
        .summary("Sends a message to a shard channel, and counts its deliveries.")
        .key(1, NOT_KEY)
        .run(|engine, id, args| publish(engine, id, args, Shard)),
    command("pubsub|channels", -2, ANY_STATE)
        .syntax("[pattern:pattern]")
        .summary("Lists the channels that have subscribers.")
        .run(|engine, id, args| channels(engine, id, args, Channel)),
    command("pubsub|shardchannels", -2, ANY_STATE)
        .syntax("[pattern:pattern]")
        .summary("Lists the shard channels that have subscribers.")
        .run(|engine, id, args| channels(engine, id, args, Shard)),
    command("pubsub|numsub", -2, ANY_STATE)
        .syntax("[channel...]")
        .summary("Counts the subscribers of channels.")
        .run(|engine, id, args| numsub(engine, id, args, Channel)),
    command("pubsub|shardnumsub", -2, ANY_STATE)
        .syntax("[shardchannel...]")
        .summary("Counts the subscribers of shard channels.")
        .run(|engine, id, args| numsub(engine, id, args, Shard)),
    command("pubsub|numpat", 2, ANY_STATE)
        .summary("Counts the patterns that have subscribers.")
        .run(numpat),
    help::spec("pubsub|help").categories(0).run(help::help),
];

/// Shard channels are counted apart from channels and patterns.
pub fn confirm(client: &mut Client, topic: Topic, kind: &str, name: Option<&[u8]>) {
    let counted: &[Topic] = if topic == Shard { &[Shard] } else { &[Channel, Pattern] };
    client.reply.push(3);
    client.reply.bulk(kind);
    client.reply.bulk_or_null(name);
    client.reply.count(counted.iter().map(|&topic| client.subscriptions.of(topic).len()).sum());
    client.reply_is_push = true;
}

fn subscribe(engine: &mut Engine, id: ClientId, args: Args, topic: Topic, kind: &str) -> Outcome {
    for name in &args[1..] {
        engine.subscribe(id, topic, name);
        confirm(&mut engine.clients[id], topic, kind, Some(name));
    }
    Ok(())
}

fn unsubscribe(engine: &mut Engine, id: ClientId, args: Args, topic: Topic, kind: &str) -> Outcome {
    let names: Vec<Box<[u8]>> = match &args[1..] {
        [] => engine.clients[id].subscriptions.of(topic).iter().cloned().collect(),
        names => names.iter().map(|&name| name.into()).collect(),
    };
    if names.is_empty() {
        confirm(&mut engine.clients[id], topic, kind, None);
    }
    for name in names {
        engine.unsubscribe(id, topic, &name);
        confirm(&mut engine.clients[id], topic, kind, Some(&name));
    }
    Ok(())
}

fn publish(engine: &mut Engine, id: ClientId, args: Args, topic: Topic) -> Outcome {
    let deliveries = engine.publish(Some(id), topic, args[1], args[2]);
    if !engine.config.is_cluster_node() {
        engine.keyspace.effects.tell_replicas(engine.clients[id].db, args);
    } else if !engine.is_replaying(id) {
        engine.spread_by_parts(topic == Shard, args[1], args[2]);
    }
    engine.clients[id].reply.count(deliveries);
    Ok(())
}

fn channels(engine: &mut Engine, id: ClientId, args: Args, topic: Topic) -> Outcome {
    if args.len() > 3 {
        return Err(Error::subcommand_syntax(args));
    }
    let mut names: Vec<_> = engine.pubsub.listeners(topic).keys().collect();
    names.retain(|name| args.get(2).is_none_or(|pattern| glob_matches(pattern, name)));
    engine.clients[id].reply.bulk_array(names.into_iter());
    Ok(())
}

fn numsub(engine: &mut Engine, id: ClientId, args: Args, topic: Topic) -> Outcome {
    let reply = &mut engine.clients[id].reply;
    reply.array(2 * args[2..].len());
    for &name in &args[2..] {
        reply.bulk(name);
        reply.count(engine.pubsub.listeners(topic).get(name).map_or(0, |ids| ids.len()));
    }
    Ok(())
}

fn numpat(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.clients[id].reply.count(engine.pubsub.listeners(Pattern).len());
    Ok(())
}
