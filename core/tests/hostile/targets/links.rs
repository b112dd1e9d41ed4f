//! What other servers send.

use ruddle_core::ClientId;

use super::host::Host;
use super::{Parser, Seeds, cluster, samples, sentinel};

pub const PARSERS: &[Parser] = &[
    Parser { run: from_primary, seeds: syncs },
    Parser { run: stream, seeds: sessions },
    Parser { run: from_replica, seeds: replica_requests },
    cluster::BUS_BYTES,
    cluster::BUS_MESSAGES,
    cluster::MIGRATION,
    sentinel::HEARING,
];

const ID: &str = "0123456789abcdef0123456789abcdef01234567";
const STREAM: &[u8] = b"SELECT 1\nPING\nMULTI\nSET k v\nINCR n\nEXEC\nREPLCONF GETACK *";

fn greeting() -> String {
    format!("+OK\r\n+OK\r\n-ERR unknown\r\n\n+FULLRESYNC {ID} 7\r\n")
}

fn syncs() -> Seeds {
    let (stream, mut seeds) = (samples::as_resp(STREAM), Vec::new());
    for snapshot in samples::snapshots() {
        let sized = format!("{}${}\r\n", greeting(), snapshot.len());
        let marked = format!("{}$EOF:{ID}\r\n", greeting());
        seeds.push([sized.as_bytes(), &snapshot, &stream].concat());
        seeds.push([marked.as_bytes(), &snapshot, ID.as_bytes(), &stream].concat());
    }
    seeds.push([format!("+OK\r\n+OK\r\n+OK\r\n+CONTINUE {ID}\r\n").as_bytes(), &stream].concat());
    seeds
}

fn sessions() -> Seeds {
    [samples::effects(), vec![STREAM.into()]].concat()
}

/// Gives a link `bytes` in a few reads, lets its timers run, and closes it. Returns what INFO said
/// just before that.
fn feed(host: &mut Host, link: ClientId, bytes: &[u8]) -> String {
    for piece in bytes.chunks(1 + bytes.len() / 7) {
        host.engine.handle_input(link, piece);
        host.advance(300);
        host.take_output(link);
    }
    let info = host.call("ROLE;CLIENT LIST;INFO").to_string();
    host.engine.disconnect(link);
    host.advance(2000);
    info
}

fn from_primary(bytes: &[u8]) -> bool {
    if samples::may_run_script(bytes) {
        return false;
    }
    let mut host = Host::new("");
    host.call("SET own 1;REPLICAOF primary 7000");
    host.advance(1);
    let link = host.connect_dialled()[0];
    let info = feed(&mut host, link, bytes);
    host.call("REPLICAOF NO ONE;SET own 2;INFO replication");
    host.settle();
    info.contains("master_link_status:up")
}

fn stream(lines: &[u8]) -> bool {
    let empty = b"$18\r\nREDIS0011\xff\0\0\0\0\0\0\0\0";
    from_primary(&[greeting().as_bytes(), empty, &samples::as_resp(lines)].concat())
}

fn replica_requests() -> Seeds {
    let acks = "REPLCONF ACK 0\nREPLCONF ACK 30 FACK 30\n".repeat(3);
    let greetings = [
        "REPLCONF listening-port 7001 ip-address replica capa eof capa psync2\nPSYNC ? -1\n",
        "REPLCONF rdb-only 1 rdb-filter-only functions\nSYNC\n",
        "REPLCONF version 9.1.0\nPSYNC 0123 1 FAILOVER\nSYNC\n",
    ];
    let both = |greeting: &str| {
        let lines = format!("{greeting}{acks}").into_bytes();
        [samples::as_resp(&lines), lines]
    };
    greetings.into_iter().flat_map(both).collect()
}

fn from_replica(bytes: &[u8]) -> bool {
    let mut host = Host::new("repl-diskless-sync-delay=0");
    host.call("SET k v;ACL SETUSER default -@all +replconf +psync +sync +info +role +client|list");
    let link = host.stranger();
    feed(&mut host, link, bytes).contains("sync_full:1")
}
