//! Output that is shared with a value, or between readers.

use ruddle_core::{ClientId, Peer};

use crate::host::Host;
use crate::{ALLOCATOR, KB, take_turn};

const VALUE_BYTES: usize = 1_000 * KB;

fn readers(host: &mut Host, request: &str) -> Vec<ClientId> {
    let peer = Peer::remote("127.0.0.1:2", "127.0.0.1:1").gathering();
    let ids: Vec<_> = (0..20).map(|_| host.engine.connect(peer.clone())).collect();
    ids.iter().for_each(|&id| host.engine.handle_input(id, request.as_bytes()));
    ids
}

fn read_all(host: &mut Host, id: ClientId) -> Vec<u8> {
    let spans: Vec<_> = host.engine.output_spans(id, 0..usize::MAX).map(|it| it.bytes).collect();
    let output = spans.concat();
    host.engine.consume_output(id, output.len());
    output
}

#[test]
fn slow_readers_share_a_value_and_get_it_as_it_was() {
    let _turn = take_turn();
    let bulk = |len| [format!("${len}\r\n").into_bytes(), vec![0; len], b"\r\n".into()].concat();
    let expected = [bulk(VALUE_BYTES), b"*2\r\n".into(), bulk(VALUE_BYTES), b"$-1\r\n".into()];
    let expected = [expected.concat(), bulk(VALUE_BYTES - 7)].concat();
    for change in [
        "SETRANGE k 9 x",
        "APPEND k x",
        "BITOP NOT k k",
        "DEL k",
        "EVAL redis.call('SETBIT','k',9,1) 0",
    ] {
        let mut host = Host::fresh("appendonly=no, save=");
        host.call(&format!("SETBIT k {} 0", 4 * VALUE_BYTES));
        host.call(&format!("SETBIT k {} 0", 8 * VALUE_BYTES - 1));
        let before = ALLOCATOR.allocated();
        let ids = readers(&mut host, "GET k\r\nMGET k none\r\nGETRANGE k 7 -1\r\n");
        assert!(ALLOCATOR.allocated().saturating_sub(before) < VALUE_BYTES / 4);
        host.call(change);
        assert!(ids.iter().all(|&id| read_all(&mut host, id) == expected), "{change}");
    }
}

#[test]
fn stalled_subscribers_share_their_messages() {
    let _turn = take_turn();
    let mut host = Host::fresh("appendonly=no, save=");
    let ids = readers(&mut host, "SUBSCRIBE c\r\n");
    host.engine.handle_input(ids[0], b"RESET\r\nHELLO 3\r\nSUBSCRIBE c\r\n");
    ids.iter().for_each(|&id| _ = read_all(&mut host, id));
    let mut expected = String::new();
    let mut publish = |numbers: std::ops::Range<usize>| {
        for message in numbers.map(|number| format!("{number:02000}")) {
            host.call(&format!("PUBLISH c {message}"));
            expected += &format!("*3\r\n$7\r\nmessage\r\n$1\r\nc\r\n$2000\r\n{message}\r\n");
        }
        ALLOCATOR.allocated() - expected.capacity()
    };
    let before = publish(0..600);
    assert!(publish(600..1_600) - before < 3 * 2_000 * 1_000);
    assert!(read_all(&mut host, ids[0]) == expected.replace('*', ">").as_bytes());
    assert!(ids[1..].iter().all(|&id| read_all(&mut host, id) == expected.as_bytes()));
}
