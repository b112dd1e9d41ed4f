//! Sentinels that watch the group `m`: the primary `a` at 10.0.0.1, and its replicas `b` and `c`.

mod chaos;
mod commands;
mod failover;
mod file;
mod scripts;

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr};

use ruddle_core::{Engine, Files, Now, Reply, ScriptExit, SentinelHost};

use crate::machine::{CONFIG_FILE, PORT, Program, SERVER, TextFiles};
use crate::world::{Client, Node, World};

const NODES: [Node; 3] = [0, 1, 2];
const SENTINELS: [&str; 5] = ["s1", "s2", "s3", "s4", "s5"];
const S1: Node = 3;
const WATCH: &str = "sentinel monitor m 10.0.0.1 6379 2; sentinel down-after-milliseconds m 1000";
/// Where the scripts that have been run are listed.
const RUNS_FILE: &str = "/runs";

const SENTINEL: Program =
    Program { start: |files, seed, now| start(files, seed, now).unwrap(), ..SERVER };

fn start(files: TextFiles, seed: u128, now: Now) -> Result<Engine, String> {
    let mut reader = ruddle_core::ConfigReader::new(&files);
    reader.read_file(CONFIG_FILE).map_err(|error| error.to_string())?;
    let mut config = reader.finish();
    config.make_sentinel();
    let mut engine = Engine::new(config, seed, now);
    engine.set_files(files.clone());
    engine.host_info_mut().tcp_port = Some(PORT);
    engine.start_sentinel(Host { files, exits: Vec::new() }).map_err(|error| error.to_string())?;
    Ok(engine)
}

/// The script `/exit/N` ends with that status at once, and `/hang` only when it is killed.
struct Host {
    files: TextFiles,
    exits: Vec<Option<ScriptExit>>,
}

impl SentinelHost for Host {
    fn resolve(&self, name: &str) -> Option<IpAddr> {
        let node = ["a", "b", "c"].iter().chain(&SENTINELS).position(|known| *known == name)?;
        Some(Ipv4Addr::new(10, 0, 0, node as u8 + 1).into())
    }

    fn is_executable(&self, path: &str) -> bool {
        path == "/hang" || path.starts_with("/exit/")
    }

    fn spawn(&mut self, path: &str, arguments: &[String]) -> io::Result<u32> {
        let mut runs = self.files.read(RUNS_FILE).unwrap_or_default();
        runs.extend(format!("{path} {}\n", arguments.join("|")).bytes());
        self.files.replace(RUNS_FILE, &runs)?;
        self.exits
            .push(path.strip_prefix("/exit/").map(|it| ScriptExit::Status(it.parse().unwrap())));
        Ok(self.exits.len() as u32)
    }

    fn poll_exit(&mut self, process: u32) -> Option<ScriptExit> {
        self.exits[process as usize - 1]
    }

    fn kill(&mut self, process: u32) {
        self.exits[process as usize - 1] = Some(ScriptExit::Signal(9));
    }
}

fn add_nodes(world: &mut World, settings: &str) {
    for name in ["a", "b", "c"] {
        let primary = if name == "a" { "no one" } else { "10.0.0.1 6379" };
        world.add(name, &format!("repl-diskless-sync-delay 0; replicaof {primary}; {settings}"));
    }
    world.advance(100);
}

/// Returns once each knows the others, and has heard from both replicas.
fn add_sentinels(world: &mut World, count: usize, config: &str) {
    SENTINELS[..count].iter().for_each(|name| _ = world.add_program(name, SENTINEL, config));
    for sentinel in sentinels(world) {
        world.wait_until("it knows the group", |world| {
            let is_sound = |it: &Fields| !it["flags"].contains(',') && !it["runid"].is_empty();
            let mut count =
                |command| listed(world, sentinel, command).into_iter().filter(is_sound).count();
            (count("REPLICAS m"), count("SENTINELS m") + 1) == (2, sentinels(world).len())
        });
    }
}

fn watched(count: usize, node_settings: &str, config: &str) -> World {
    let mut world = World::new(1);
    add_nodes(&mut world, node_settings);
    add_sentinels(&mut world, count, config);
    world
}

/// Three nodes and three sentinels, with these lines beside the usual.
fn usual(config: &str) -> World {
    watched(3, "", &format!("{WATCH}; {config}"))
}

fn sentinels(world: &World) -> std::ops::Range<Node> {
    S1..world.machines.len()
}

type Fields = BTreeMap<String, String>;

fn words(reply: &Reply) -> Vec<String> {
    let Reply::Array(items) = reply else { panic!("{reply} is no array") };
    items.iter().map(|item| item.to_string().trim_matches('"').into()).collect()
}

fn listed(world: &mut World, sentinel: Node, command: &str) -> Vec<Fields> {
    let Reply::Array(items) = world.call(sentinel, &format!("SENTINEL {command}")) else {
        panic!()
    };
    let fields = |item| words(item).chunks(2).map(|it| (it[0].clone(), it[1].clone())).collect();
    items.iter().map(fields).collect()
}

/// `None` if the sentinel is not running.
fn primary_by(world: &mut World, sentinel: Node) -> Option<Node> {
    let address = world.try_call(sentinel, "SENTINEL GET-MASTER-ADDR-BY-NAME m")?;
    world.find(&words(&address)[0])
}

/// Waits until the running sentinels name one primary, which the other running nodes follow.
#[track_caller]
fn agreed_primary(world: &mut World) -> Node {
    let mut agreed = 0;
    world.wait_until("all agree on a primary", |world| {
        let named: Vec<_> = sentinels(world).filter_map(|it| primary_by(world, it)).collect();
        agreed = named[0];
        let mut field = |node, name| world.info(node, "replication", name);
        let place = [field(agreed, "master_replid"), field(agreed, "role")];
        named.iter().all(|&node| node == agreed)
            && place[1].as_deref() == Some("master")
            && NODES.into_iter().filter(|&node| node != agreed).all(|node| {
                let [host, link] = ["master_host", "master_link_status"]
                    .map(|it| world.info(node, "replication", it));
                !world.is_running(node)
                    || host.and_then(|host| world.find(&host)) == Some(agreed)
                        && link.as_deref() == Some("up")
                        && world.info(node, "replication", "master_replid") == place[0]
            })
    });
    agreed
}

fn file_of(world: &World, node: Node, path: &str) -> String {
    String::from_utf8(world.machines[node].files.read(path).unwrap_or_default()).unwrap()
}

fn listen(world: &mut World, sentinel: Node) -> Client {
    let client = world.connect(sentinel);
    world.send(client, "PSUBSCRIBE *");
    world.advance(0);
    client
}

/// Those since the last call, each as its name and its text.
fn events(world: &mut World, listener: Client) -> Vec<String> {
    let messages = world.replies(listener).into_iter().map(|reply| words(&reply));
    messages.filter(|words| words[0] == "pmessage").map(|words| words[2..].join(" ")).collect()
}
