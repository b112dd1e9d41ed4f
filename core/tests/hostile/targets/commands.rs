//! The arguments of every command, and with them numbers, globs, stream IDs and ACL rules.
//!
//! An input has a request on each line. One that starts with `@name` is another client's.

use ruddle_core::{Family, Peer, commands};

use super::host::{Host, replies, slices};
use super::{Parser, samples};

pub const PARSERS: &[Parser] = &[Parser { run: session, seeds: samples::sessions }];

/// They lift the limits that keep an input cheap.
const LIMITS: [&str; 4] = ["proto-max", "lua-", "busy-reply", "enable-debug"];

fn session(lines: &[u8]) -> bool {
    let mut host = Host::new("notify-keyspace-events=KEA");
    host.engine.record_effects(true);
    let clients = [host.stranger(), host.stranger(), host.stranger()];
    let mut is_about_data = true;
    for words in samples::requests(lines) {
        let (id, words) = match words[0][..] {
            [b'@', .., last] if words.len() > 1 => (clients[1 + last as usize % 2], &words[1..]),
            _ => (clients[0], &words[..]),
        };
        let names_limit = |word: &Vec<u8>| {
            LIMITS.iter().any(|name| word.to_ascii_lowercase().starts_with(name.as_bytes()))
        };
        if !words.iter().any(names_limit) {
            is_about_data &= !is_about_the_server(&words[0]);
            host.engine.handle_command(id, &slices(words));
        }
    }
    if is_about_data {
        let mut copy = Host::new("");
        let replay = copy.engine.connect(Peer::replay());
        copy.engine.handle_input(replay, host.engine.effects());
        assert_eq!(copy.digest(), host.digest(), "{}", host.engine.effects().escape_ascii());
    }
    host.advance(2000);
    for id in clients {
        let output = host.take_output(id);
        // It may have become a replica, which is sent more than replies.
        if !lines.to_ascii_lowercase().windows(4).any(|word| word == b"sync") {
            replies(&output);
        }
        host.engine.disconnect(id);
    }
    host.settle();
    !host.engine.effects().is_empty()
}

/// Such a command may keep its writes out of the effects, or keep us from asking for a digest.
fn is_about_the_server(name: &[u8]) -> bool {
    let command = commands().iter().find(|it| name.eq_ignore_ascii_case(it.name().as_bytes()));
    let family = command.map(|command| command.family());
    matches!(family, Some(Family::Server | Family::Connection | Family::Scripting))
}
