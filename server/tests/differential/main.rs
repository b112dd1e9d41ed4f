//! Sends the same seeded random commands, good and bad, to Ruddle and to Redis 8.8, and compares
//! replies, keyspace events and the data. Commands are drawn from the command table's grammar, so
//! a new command joins by being in the table. `leveling.rs` lists every allowance that is made.
//!
//! `make test SUITES=differential` runs it. The environment can change what it does:
//!
//! | variable | meaning | default |
//! |---|---|---|
//! | `RUDDLE_REDIS_SERVER` | the path of `redis-server` | |
//! | `RUDDLE_VALKEY_SERVER` | the path of `valkey-server`, for `replicating.rs` | |
//! | `COMMANDS` | how many, in each protocol | 100000 |
//! | `SEED` | | 1 |
//! | `FAMILY` | one to concentrate on, as COMMAND DOCS names it, or `sort` | all |
//! | `PROGRAMS` | how many Lua programs, for `programs/` | 5000 |
//! | `PROGRAM` | the seed of the only one to run, as a failure prints it | |
//! | `REPORTS` | how many failing programs to gather | 8 |
//! | `RUDDLE_SERVER` | the `ruddle-server` that runs them, such as an optimised one | this build's |

mod agreement;
mod command_info;
mod draws;
mod episode;
mod following;
mod leveling;
mod nodes;
mod programs;
mod read_back;
mod replicating;
mod scripts;
mod vectors;

use std::collections::BTreeMap;
use std::env;

use ruddle_core::Protocol;

use episode::Episode;
use nodes::RedisServer;

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| text.parse().expect("a number"))
}

fn finds_no_difference(protocol: Protocol) {
    let redis = RedisServer::start();
    let family = env::var("FAMILY").ok();
    let mut seeds = fastrand::Rng::with_seed(number("SEED", 1) * 2 + protocol as u64);
    let (mut compared, mut differences) = (0, BTreeMap::new());
    while compared < number("COMMANDS", 100_000) && differences.len() < 8 {
        let mut episode = Episode::new(&redis, protocol, seeds.u64(..), family.as_deref());
        if let Err(difference) = episode.play() {
            differences.entry(difference.command).or_insert(difference.report);
        }
        compared += episode.compared.max(1);
    }
    let reports: Vec<_> = differences.into_values().collect();
    assert!(reports.is_empty(), "in {compared} commands:\n\n{}", reports.join("\n"));
    println!("{protocol:?}: no difference in {compared} commands");
}

#[test]
#[ignore = "needs Redis 8.8"]
fn resp2_replies_are_those_of_redis() {
    finds_no_difference(Protocol::Resp2);
}

#[test]
#[ignore = "needs Redis 8.8"]
fn resp3_replies_are_those_of_redis() {
    finds_no_difference(Protocol::Resp3);
}
