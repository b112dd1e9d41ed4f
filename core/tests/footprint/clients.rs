//! What clients keep between their requests.

use ruddle_core::{ClientId, Peer};

use crate::host::{ALWAYS, Host};
use crate::{ALLOCATOR, KB, take_turn};

const CLIENTS: usize = 200;

fn with_clients(settings: &str, peer: &Peer) -> (Host, Vec<ClientId>) {
    let mut host = Host::fresh(settings);
    host.call(&format!("SETRANGE k {} x", 60 * KB));
    let clients = (0..CLIENTS).map(|_| host.engine.connect(peer.clone())).collect();
    (host, clients)
}

fn remote() -> Peer {
    Peer::remote("127.0.0.1:2", "127.0.0.1:1")
}

fn read_all(host: &mut Host, id: ClientId) {
    host.settle();
    host.engine.consume_output(id, host.engine.output(id).len());
    while host.engine.poll_event().is_some() {}
}

#[test]
fn idle_clients_give_their_buffers_back() {
    let _turn = take_turn();
    let long = "x".repeat(30 * KB);
    let (head, tail) = (format!("*2\r\n$6\r\nEXISTS\r\n${}\r\n{long}", long.len()), "\r\n");
    let pipeline = "INCR n\r\n".repeat(300);
    let pops = "RPUSH q a\r\nBLPOP q 0\r\n".repeat(100);
    for peer in [remote(), Peer::embedded()] {
        for pieces in [
            &["GET k\r\n"][..],
            &["CLIENT REPLY OFF\r\nGET k\r\n"],
            &[&head, tail],
            &[&head, "\r\n*1\r\n$4\r\nPI"],
            &[&pipeline],
            &[&pops],
        ] {
            let (mut host, clients) = with_clients("appendonly=no, save=", &peer);
            let before = ALLOCATOR.allocated();
            for &id in &clients {
                pieces.iter().for_each(|piece| host.engine.handle_input(id, piece.as_bytes()));
                read_all(&mut host, id);
            }
            host.advance(250);
            let kept = ALLOCATOR.allocated().saturating_sub(before) / CLIENTS;
            assert!(kept < KB, "each has kept {kept} bytes after {:.20}", pieces[0]);
            assert_eq!(host.engine.poll_timeout(), None);
        }
    }
}

#[test]
fn so_do_those_whose_replies_have_waited_for_the_log() {
    let _turn = take_turn();
    let (mut host, clients) = with_clients(ALWAYS, &remote());
    for &id in &clients[..20] {
        host.engine.handle_input(id, "INCR n\r\n".repeat(300).as_bytes());
        read_all(&mut host, id);
    }
    host.advance(250);
    let idle = ALLOCATOR.allocated();
    clients[..20].iter().for_each(|&id| host.engine.disconnect(id));
    assert!(idle.saturating_sub(ALLOCATOR.allocated()) < 20 * KB);
}

#[test]
fn only_a_client_that_needs_its_buffer_keeps_it() {
    let _turn = take_turn();
    let (mut host, clients) = with_clients("appendonly=no, save=", &remote());
    let turn = |host: &mut Host, request: &str| {
        let before = ALLOCATOR.total_allocated();
        host.engine.handle_input(clients[0], request.as_bytes());
        read_all(host, clients[0]);
        host.advance(40);
        ALLOCATOR.total_allocated() - before
    };
    assert!(turn(&mut host, "GET k\r\n") > 60 * KB);
    (0..20).for_each(|_| assert!(turn(&mut host, "GET k\r\n") < 60 * KB));
    (0..7).for_each(|_| _ = turn(&mut host, "PING\r\n"));
    assert!(turn(&mut host, "GET k\r\n") > 60 * KB);
}

#[test]
fn spare_room_goes_before_any_client_is_closed() {
    let _turn = take_turn();
    let (mut host, clients) =
        with_clients("appendonly=no, save=, maxmemory-clients=1mb", &remote());
    let before = ALLOCATOR.allocated();
    for &id in &clients {
        host.engine.handle_input(id, b"GET k\r\n");
        host.skip(1);
        read_all(&mut host, id);
        assert!(ALLOCATOR.allocated() < before + 1_200 * KB);
    }
    assert!(clients.iter().all(|&id| !host.engine.is_closing(id)));
}
