//! A cluster's bus and its nodes.conf, and the replies that MIGRATE reads.

use ruddle_core::{ClientId, Peer};

use super::disk::Disk;
use super::host::{Host, replies};
use super::{Parser, Seeds, samples};

pub const BUS_BYTES: Parser = Parser { run: bus_bytes, seeds: || vec![frame(&heartbeat(0, b'2'))] };
pub const BUS_MESSAGES: Parser = Parser { run: bus_messages, seeds: conversations };
pub const NODES_FILE: Parser = Parser { run: nodes_file, seeds: || samples::of(&[NODES]) };
pub const MIGRATION: Parser =
    Parser { run: migration, seeds: || samples::of(&["+OK\r\n+OK\r\n+OK\r\n-BUSYKEY no\r\n"]) };

const NODES: &str = include_str!("../../../../server/tests/fixtures/0.1.0/nodes.conf");
const REPORTS: &str = "CLUSTER NODES;CLUSTER SLOTS;CLUSTER SHARDS;CLUSTER LINKS;GET k;CLUSTER INFO";

/// A message is written without its signature and its length, and with this many bytes for each
/// bitmap of slots. Otherwise most changes would fall in a bitmap, or break the frame.
const SHORT_BITMAP: usize = 8;
const BITMAP_START: usize = 72;
const UPDATE: u8 = 7;

fn start(nodes: &[u8]) -> Option<Host> {
    let host = Host::new("cluster-enabled=yes cluster-node-timeout=1000");
    host.open(Disk::with(&[("nodes.conf", nodes)])).ok()
}

/// Whatever it has come to believe, a node can describe it, and can start again.
fn check_end(mut host: Host) -> String {
    let info = host.call(REPORTS).to_string();
    host.advance(3000);
    host.call(REPORTS);
    host.call("CLUSTER SAVECONFIG");
    let saved = host.disk.read("nodes.conf");
    assert!(start(&saved).is_some(), "{}", saved.escape_ascii());
    info
}

fn nodes_file(text: &[u8]) -> bool {
    start(text).map(check_end).is_some()
}

/// A link that another node has made, then those that this one has.
fn connect(host: &mut Host) -> Vec<ClientId> {
    host.advance(100);
    let inbound = host.engine.connect_to_bus(Peer::remote("192.0.2.2:50000", "10.0.0.1:16379"));
    [vec![inbound], host.connect_dialled()].concat()
}

fn bus_bytes(bytes: &[u8]) -> bool {
    let mut host = start(NODES.as_bytes()).unwrap();
    let link = connect(&mut host)[0];
    bytes.chunks(1 + bytes.len() / 7).for_each(|piece| host.engine.handle_input(link, piece));
    !check_end(host).contains("cluster_stats_messages_received:0")
}

/// `|` separates messages, each of which starts with a byte that chooses its link.
fn bus_messages(input: &[u8]) -> bool {
    let mut host = start(NODES.as_bytes()).unwrap();
    let mut links = connect(&mut host);
    for part in input.split(|&byte| byte == b'|').take(20) {
        if let Some((&choice, message)) = part.split_first() {
            host.engine.handle_input(links[usize::from(choice) % links.len()], &frame(message));
        }
        host.advance(300);
        links.extend(host.connect_dialled());
    }
    !check_end(host).contains("cluster_stats_messages_received:0")
}

fn frame(message: &[u8]) -> Vec<u8> {
    let mut body = message.to_vec();
    let mut widen = |at: usize| {
        if let Some(short) = message.get(at..at + SHORT_BITMAP) {
            let wide = short.iter().flat_map(|&byte| [byte; 2048 / SHORT_BITMAP]);
            body.splice(at..at + SHORT_BITMAP, wide);
        }
    };
    if message.len() > BITMAP_START + 2 * SHORT_BITMAP && message[5] == UPDATE {
        widen(message.len() - SHORT_BITMAP);
    }
    widen(BITMAP_START);
    [b"RCmb", &(8 + body.len() as u32).to_be_bytes()[..], &body].concat()
}

fn shorts(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

fn ip(text: &str) -> Vec<u8> {
    format!("{text:\0<46}").into()
}

/// From the node whose id repeats `digit`. Node 4 is a replica of node 1, which is the one tested.
fn header(kind: u8, digit: u8, [rumours, extensions]: [u16; 2]) -> Vec<u8> {
    let (primary, role) = if digit == b'4' { (b'1', 2) } else { (0, 1) };
    [
        &shorts(&[1, 6379, kind.into(), rumours])[..],
        &[7, 5, 100].map(u64::to_be_bytes).concat(),
        &[digit; 40],
        &[1, 0, 0, 255, 255, 0, 0, 0],
        &[primary; 40],
        &ip("10.0.0.2"),
        &shorts(&[extensions]),
        &[0; 30],
        &shorts(&[0, 16379, 16 | role]),
        &[0, 4, 0, 0],
    ]
    .concat()
}

fn heartbeat(kind: u8, digit: u8) -> Vec<u8> {
    let rumour = |digit: u8, flags: u16| {
        [&[digit; 40][..], &[0; 8], &ip("10.0.0.9"), &shorts(&[6379, 16379, flags, 0, 0])].concat()
    };
    let extension =
        |kind: u16, data: &[u8]| [&shorts(&[0, 8 + data.len() as u16, kind, 0])[..], data].concat();
    [
        header(kind, digit, [2, 3]),
        rumour(b'4', 2 | 4),
        rumour(b'9', 1),
        extension(0, b"a.test\0\0"),
        extension(2, &[&[b'5'; 40][..], &60u64.to_be_bytes()].concat()),
        extension(3, &[b'b'; 40]),
    ]
    .concat()
}

/// Each kind of message, after a PONG, from each of some nodes and on each of some links.
fn conversations() -> Seeds {
    let message = |kind: u8, digit: u8| {
        let body = match kind {
            0..=2 => return heartbeat(kind, digit),
            3 => vec![b'2'; 40],
            4 | 10 => b"\0\0\0\x01\0\0\0\x02abc".to_vec(),
            UPDATE => [&9u64.to_be_bytes()[..], &[b'4'; 40], &[255; SHORT_BITMAP]].concat(),
            _ => Vec::new(),
        };
        [header(kind, digit, [0, 0]), body].concat()
    };
    let conversation = |kind, (link, digit): (u8, u8)| {
        [&[link][..], &message(1, digit), &[b'|', link], &message(kind, digit)].concat()
    };
    let senders = [(0, b'9'), (0, b'4'), (1, b'2'), (2, b'3'), (3, b'4')];
    (0..=10).flat_map(|kind| senders.map(|sender| conversation(kind, sender))).collect()
}

fn migration(bytes: &[u8]) -> bool {
    let mut host = Host::new("");
    let id = host.stranger();
    host.engine.handle_input(id, b"MSET k 1 l 2\nMIGRATE target 7000 '' 0 500 AUTH a KEYS k l\n");
    host.settle();
    for link in host.connect_dialled() {
        for piece in bytes.chunks(1 + bytes.len() / 3) {
            host.engine.handle_input(link, piece);
            host.settle();
            host.take_output(link);
        }
    }
    host.advance(1000);
    host.advance(1000);
    assert_eq!(replies(&host.take_output(id)).len(), 2);
    host.call("EXISTS k").to_string() == "0"
}
