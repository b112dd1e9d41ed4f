//! A sentinel's config file, and what it hears: replies, INFO texts and greetings.

use std::io;
use std::net::IpAddr;

use ruddle_core::{ClientId, ConfigReader, Peer, Reply, ScriptExit, SentinelHost};

use super::host::{Host, TextFiles, is_success, replies, slices};
use super::{Parser, samples};

pub const FILE: Parser = Parser { run: file, seeds: || samples::of(&[CONFIG, RARE_LINES]) };
pub const HEARING: Parser = Parser { run: hearing, seeds: || samples::of(&[ANSWERS]) };
pub const COMMANDS: Parser = Parser { run: commands, seeds: || samples::of(&[REQUESTS]) };

const PATH: &str = "sentinel.conf";
const CONFIG: &str = "sentinel monitor m 192.0.2.1 7000 1\nsentinel down-after-milliseconds m 900
sentinel known-replica m 192.0.2.2 7000
sentinel known-sentinel m 192.0.2.3 7000 3333333333333333333333333333333333333333\n";
const RARE_LINES: &str = "sentinel myid 1111111111111111111111111111111111111111
sentinel resolve-hostnames yes\nsentinel announce-ip a.test\nsentinel current-epoch 7
sentinel monitor m primary.test 7000 2\nsentinel auth-pass m \"a b\"\nsentinel config-epoch m 5
sentinel leader-epoch m 6\nsentinel rename-command m INFO about\nsentinel parallel-syncs m 2
sentinel notification-script m notify\nsentinel failover-timeout m 5000\n";
const REQUESTS: &str = "SENTINEL MONITOR n 192.0.2.9 7000 2\nSENTINEL SET m quorum 2 auth-pass a
SENTINEL CONFIG SET announce-port 1\nSENTINEL CONFIG GET *\nSENTINEL FAILOVER m\nSENTINEL RESET n*
SENTINEL IS-MASTER-DOWN-BY-ADDR 192.0.2.1 7000 5 3333333333333333333333333333333333333333
PUBLISH __sentinel__:hello 192.0.2.4,7000,4444444444444444444444444444444444444444,2,m,192.0.2.2,7000,1
SENTINEL CKQUORUM m\nSENTINEL INFO-CACHE m\nSENTINEL DEBUG ping-period 5\nSENTINEL REMOVE n\n";

/// With `|` between them: the primary's INFO, a replica's, a greeting, and a peer's vote.
const ANSWERS: &str = "run_id:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\r\nrole:master\r
slave0:ip=192.0.2.5,port=7000,state=online,offset=7,lag=0\r\nslave1:192.0.2.6,7000,online\r\n|\
role:slave\r\nmaster_host:192.0.2.1\r\nmaster_port:7000\r\nmaster_link_status:down\r
master_link_down_since_seconds:1\r\nslave_priority:9\r\nslave_repl_offset:7\r\nreplica_announced:1\r\n|\
192.0.2.4,7000,4444444444444444444444444444444444444444,2,m,192.0.2.1,7000,0|\
*3\r\n:1\r\n$40\r\n3333333333333333333333333333333333333333\r\n:1\r\n";

/// Every name stands for one address, and no script starts.
struct Nowhere;

impl SentinelHost for Nowhere {
    fn resolve(&self, _: &str) -> Option<IpAddr> {
        Some([192, 0, 2, 7].into())
    }

    fn is_executable(&self, _: &str) -> bool {
        true
    }

    fn spawn(&mut self, _: &str, _: &[String]) -> io::Result<u32> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn poll_exit(&mut self, _: u32) -> Option<ScriptExit> {
        unreachable!("none has started")
    }

    fn kill(&mut self, _: u32) {
        unreachable!("none has started")
    }
}

fn start(files: &TextFiles) -> Result<Host, ruddle_core::ConfigError> {
    let mut reader = ConfigReader::new(files);
    reader.read_file(PATH)?;
    let mut config = reader.finish();
    config.make_sentinel();
    let mut host = Host::with(config);
    host.caller = Peer::replay();
    host.engine.set_files(files.clone());
    host.engine.start_sentinel(Nowhere).map(|()| host)
}

/// Whatever it has come to believe, a sentinel can describe it, and can start again.
fn check_end(mut host: Host, files: &TextFiles) -> String {
    host.advance(200);
    let replicas = host.call("INFO;SENTINEL MASTERS;SENTINEL SENTINELS m;SENTINEL REPLICAS m");
    host.call("SENTINEL FLUSHCONFIG");
    start(files).unwrap_or_else(|error| panic!("{error}"));
    replicas.to_string()
}

fn file(text: &[u8]) -> bool {
    let files = TextFiles::with(&[(PATH, text)]);
    start(&files).map(|host| check_end(host, &files)).is_ok()
}

fn commands(lines: &[u8]) -> bool {
    let files = TextFiles::with(&[(PATH, CONFIG.as_bytes())]);
    let mut host = start(&files).unwrap();
    let id = host.engine.connect(Peer::embedded());
    for words in samples::requests(lines).take(30) {
        host.engine.handle_command(id, &slices(&words));
        host.advance(200);
    }
    let is_any_done = replies(&host.take_output(id)).iter().any(is_success);
    check_end(host, &files);
    is_any_done
}

/// The primary answers for a second and then falls silent, so that a failover begins.
fn hearing(input: &[u8]) -> bool {
    let mut parts = input.split(|&byte| byte == b'|');
    let [primary, replica, greeting, vote] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let bulk = |text: &[u8]| [format!("${}\r\n", text.len()).as_bytes(), text, b"\r\n"].concat();
    let files = TextFiles::with(&[(PATH, CONFIG.as_bytes())]);
    let (mut host, mut links) = (start(&files).unwrap(), Vec::<(ClientId, bool)>::new());
    for turn in 0..20 {
        host.advance(250);
        let is_primary = |id| host.engine.dial_target(id).is_some_and(|it| it.host == "192.0.2.1");
        links.extend(host.dialled.iter().map(|&id| (id, is_primary(id))));
        host.connect_dialled();
        for &(link, is_primary) in links.iter().filter(|(_, is_primary)| turn < 4 || !is_primary) {
            for request in replies(&host.take_output(link)) {
                let Reply::Array(words) = request else { panic!("{request}") };
                let answer = match &*words[0].to_string() {
                    "\"PING\"" => b"+PONG\r\n".to_vec(),
                    "\"INFO\"" => bulk(if is_primary { primary } else { replica }),
                    "\"SUBSCRIBE\"" => [b"+OK\r\n*1\r\n", &bulk(greeting)[..]].concat(),
                    "\"SENTINEL\"" => vote.to_vec(),
                    _ => b"+OK\r\n".to_vec(),
                };
                host.engine.handle_input(link, &answer);
            }
        }
    }
    check_end(host, &files).contains("192.0.2.5")
}
