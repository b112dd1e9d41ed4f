//! Commands of a few bytes that ask for a great many.

use ruddle_core::Reply;

use crate::host::Host;
use crate::{ALLOCATOR, MB, take_turn};

const ASKS: [&str; 9] = [
    "CF.RESERVE k 1073741824",
    "CMS.INITBYDIM k 100000000 4",
    "TOPK.RESERVE k 50000000",
    "BF.RESERVE k 0.01 1073741824",
    "BF.INSERT k CAPACITY 1073741824 ITEMS a",
    "SETRANGE k 500000000 x",
    "SETBIT k 4000000000 1",
    "BITFIELD k SET u8 4000000000 1",
    "BF.ADD full more",
];

/// The next layer of the filter `full` takes over 100 MB.
fn with_a_full_filter(settings: &str) -> Host {
    let mut host = Host::fresh(settings);
    host.reply_to("BF.RESERVE full 0.0001 2000 EXPANSION 32768");
    (0..2_000).for_each(|item| _ = host.reply_to(&format!("BF.ADD full {item}")));
    assert_eq!(host.reply_to("BF.CARD full").to_string(), "2000");
    host
}

#[test]
fn what_cannot_fit_is_refused_before_it_is_allocated() {
    let _turn = take_turn();
    for policy in ["noeviction", "allkeys-lru", "volatile-ttl"] {
        let settings = format!("appendonly=no, maxmemory=100mb, maxmemory-policy={policy}");
        let mut host = with_a_full_filter(&settings);
        for ask in ASKS {
            let (reply, bytes) = host.measure(ask);
            assert!(reply.to_string().starts_with("(error) OOM "), "{ask}: {reply}");
            assert!(bytes < MB, "{ask} allocated {bytes} bytes");
        }
        assert_eq!(host.call("EXISTS k; BF.CARD full"), "0; 2000");
    }
}

#[test]
fn scratch_space_does_not_grow_with_repeats_or_padding() {
    let _turn = take_turn();
    let mut host = Host::fresh("appendonly=no");
    (0..500).for_each(|number| _ = host.reply_to(&format!("SADD numbers {number}")));
    (0..100).for_each(|number| _ = host.reply_to(&format!("SADD words w{number}")));
    host.call("SETRANGE long 500000 x; SET short x");
    let asks = [
        (format!("SUNIONSTORE union{}", " numbers".repeat(600)), "500"),
        (format!("SINTERCARD 600{}", " words".repeat(600)), "100"),
        ("LCS long short LEN".into(), "1"),
    ];
    for (ask, expected) in asks {
        // It is the peak that counts, since sorting frees its own space each time.
        ALLOCATOR.set_limit(ALLOCATOR.allocated() + MB).unwrap();
        let reply = host.reply_to(&ask);
        ALLOCATOR.set_limit(usize::MAX).unwrap();
        assert_eq!(reply.to_string(), expected);
    }
}

#[test]
fn a_payload_is_refused_before_it_expands() {
    let _turn = take_turn();
    let mut host = Host::fresh("appendonly=no");
    host.reply_to(&format!("SETRANGE k {} x", 8 * MB));
    let Reply::Bulk(payload) = host.reply_to("DUMP k") else { panic!("there is no key") };
    let restore = |host: &mut Host, spare: usize| {
        let (id, before) = (host.client(""), ALLOCATOR.total_allocated());
        ALLOCATOR.set_limit(ALLOCATOR.allocated() + spare).unwrap();
        host.engine.handle_command(id, &[b"RESTORE", b"copy", b"0", &payload]);
        ALLOCATOR.set_limit(usize::MAX).unwrap();
        (host.take_replies("")[0].to_string(), (ALLOCATOR.total_allocated() - before) / MB)
    };
    assert!(restore(&mut host, 4 * MB).0.ends_with("in the memory that it has"));
    host.reply_to("CONFIG SET maxmemory 12mb");
    let (reply, megabytes) = restore(&mut host, 100 * MB);
    assert!(reply.starts_with("(error) OOM ") && megabytes == 0, "{reply}");
    host.reply_to("DEL k");
    assert_eq!(restore(&mut host, 100 * MB), ("OK".to_owned(), 8));
}

/// As in WebAssembly, whose memory ends at 4 GB.
#[test]
fn what_the_allocator_refuses_is_an_error_and_no_change() {
    let _turn = take_turn();
    let mut host = with_a_full_filter("appendonly=no");
    host.reply_to(&format!("SETRANGE long {} x", 8 * MB));
    host.reply_to(&format!("SADD set {}", "x".repeat(MB)));
    host.reply_to("SET short x");
    host.reply_to("WATCH k long full");
    let more =
        ["SETBIT long 4000000000 1", "BITOP NOT k long", "LCS short long", "SRANDMEMBER set -500"];
    ALLOCATOR.set_limit(ALLOCATOR.allocated() + 7 * MB).unwrap();
    let replies = Vec::from_iter(ASKS.iter().chain(&more).map(|ask| (ask, host.reply_to(ask))));
    ALLOCATOR.set_limit(usize::MAX).unwrap();
    for (ask, reply) in replies {
        assert!(reply.to_string().starts_with("(error) "), "{ask}");
    }
    assert_eq!(host.call("MULTI; EXEC"), "OK; []");
}
