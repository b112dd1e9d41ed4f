//! Writes to values that a snapshot has yet to save.

use ruddle_core::Reply;

use crate::host::Host;
use crate::{ALLOCATOR, KB, MB, take_turn};

/// Enough for a few chunks or nodes, and for the histogram of a command that is new.
const MOST_BYTES: usize = 96 * KB;

/// Makes the key `k`, starts a snapshot, and checks what each write allocates.
#[track_caller]
fn check(making: impl IntoIterator<Item = String>, writes: &[&str]) {
    let _turn = take_turn();
    let mut host = Host::fresh("save=, appendonly=no, rdbcompression=no");
    making
        .into_iter()
        .for_each(|command| assert!(!matches!(host.reply_to(&command), Reply::Error(_))));
    let Reply::Integer(size) = host.reply_to("MEMORY USAGE k") else { panic!("there is no key") };
    assert!(size as usize > 10 * MOST_BYTES);
    host.reply_to("BGSAVE");
    host.turn();
    for write in writes {
        let (reply, bytes) = host.measure(write);
        assert!(!matches!(reply, Reply::Error(_)), "{write}: {reply}");
        assert!(bytes < MOST_BYTES, "{write} allocated {bytes} bytes");
    }
    // The writes were not cheap merely because no snapshot held the value.
    let before = ALLOCATOR.allocated();
    host.reply_to("DEL k");
    host.reply_to("MEMORY PURGE");
    assert!(before.saturating_sub(ALLOCATOR.allocated()) < size as usize / 2);
}

/// A command for each number, which stands where it has `#`. A `~` stands for `padding` bytes.
fn each(count: usize, command: &str, padding: usize) -> impl Iterator<Item = String> + use<> {
    let command = command.replace('~', &"-".repeat(padding));
    (1..=count).map(move |number| command.replace('#', &number.to_string()))
}

#[test]
fn a_hash_of_large_values_or_names() {
    let writes = ["HSET k 1 new", "HSET k more new", "HDEL k 2", "HSETEX k KEEPTTL FIELDS 1 3 new"];
    check(each(50, "HSET k # ~", 200 * KB), &writes);
    check(each(50, "HSET k #~ v", 200 * KB), &["HSET k a 1", "HINCRBY k a 1", "HDEL k a"]);
}

#[test]
fn a_hash_of_many_fields() {
    let writes = ["HSET k 1 new", "HDEL k 2", "HEXPIRE k 9 FIELDS 1 3", "EXPIRE k 9"];
    check(each(20_000, "HSET k # ~", 60), &writes);
}

#[test]
fn sets_and_sorted_sets() {
    for (count, padding) in [(300, 10 * KB), (20_000, 60)] {
        let member = format!("new{}", "-".repeat(padding));
        check(each(count, "SADD k #~", padding), &[&format!("SADD k {member}"), "SPOP k"]);
        let writes = [&format!("ZADD k 5 {member}"), "ZPOPMIN k", "ZREMRANGEBYRANK k 7 8"];
        check(each(count, "ZADD k # #~", padding), &writes);
    }
}

#[test]
fn lists() {
    let writes = ["LPUSH k a", "RPUSH k b", "LSET k 10 c", "LTRIM k 2 -3", "LINSERT k AFTER c d"];
    check(each(20, "RPUSH k #~", 200 * KB), &writes);
    check(each(20_000, "RPUSH k #~", KB), &["LSET k 9000 c", "LINSERT k AFTER c d", "LPOP k"]);
}

#[test]
fn arrays() {
    let writes =
        ["ARSET k 7 new", "ARINSERT k new", "ARDEL k 9", "ARDELRANGE k 11 13", "ARSEEK k 1"];
    check(each(20, "ARINSERT k #~", 200 * KB), &writes);
    check(each(20_000, "ARINSERT k #~", 60), &writes);
}

#[test]
fn idempotent_producers() {
    check(each(10_000, "XADD k IDMP # m * f v", 0), &["XADD k IDMP 7 new * f v"]);
}

#[test]
fn streams() {
    let writes = ["XADD k * f v", "XDEL k 9-0", "XTRIM k MINID 2", "XTRIM k MAXLEN ~ 15"];
    check(each(20, "XADD k # f ~", 200 * KB), &writes);
    check(each(20_000, "XADD k # f ~", 60), &writes[..3]);
}

#[test]
fn consumer_groups() {
    let writes = ["XREADGROUP GROUP g 7 STREAMS k >", "XACK k g 9000", "XCLAIM k g new 0 5"];
    for (consumers, count) in [(1, 19_990), (19_990, 1)] {
        let entries = each(20_000, "XADD k # f v", 0).chain(["XGROUP CREATE k g 0".to_owned()]);
        let reads = each(consumers, &format!("XREADGROUP GROUP g # COUNT {count} STREAMS k >"), 0);
        check(entries.chain(reads), &writes);
    }
    check(each(10_000, "XGROUP CREATE k # 0 MKSTREAM", 0), &["XGROUP SETID k 7 $", "XADD k * f v"]);
}

#[test]
fn strings_and_sketches() {
    // The append leaves room for more, as growing a string may move it, snapshot or not.
    let making = [format!("SETRANGE k {} x", 4 * MB), "APPEND k x".to_owned()];
    let writes =
        ["SETBIT k 7 1", "SETRANGE k 99999 abc", "APPEND k a", "BITFIELD k SET u8 #9000 1"];
    check(making, &writes);
    check(["BF.RESERVE k 0.0001 2000000".to_owned()], &["BF.ADD k a", "BF.MADD k b c d"]);
    check(["CF.RESERVE k 4000000".to_owned()], &["CF.ADD k a", "CF.DEL k a"]);
    check(["CMS.INITBYDIM k 200000 5".to_owned()], &["CMS.INCRBY k a 1 b 2"]);
    check(["TOPK.RESERVE k 100 100000 5 0.9".to_owned()], &["TOPK.ADD k a b"]);
}

#[test]
fn json_documents() {
    let empty = r#"JSON.SET k $ {"rows":[],"names":{},"text":""}"#.to_owned();
    let making = std::iter::once(empty)
        .chain(each(20_000, r#"JSON.ARRAPPEND k rows {"id":#,"name":"~"}"#, 60))
        .chain(each(20_000, "JSON.SET k names.n# #", 0))
        .chain(each(20, r#"JSON.STRAPPEND k text "~""#, 100 * KB));
    let writes = [
        "JSON.SET k rows[9000].name null",
        "JSON.ARRINSERT k rows 5000 1",
        "JSON.ARRPOP k rows 0",
        "JSON.NUMINCRBY k $.rows[1,-1].id 1",
        "JSON.MSET k names.a 1 k names.b 2",
        r#"JSON.MERGE k $ {"names":{"n7":null,"c":3}}"#,
        "JSON.DEL k names.n9",
        r#"JSON.STRAPPEND k text "more""#,
    ];
    check(making, &writes);
}

#[test]
fn time_series() {
    let writes = ["TS.ADD k 900000 1", "TS.ADD k 77 2 ON_DUPLICATE LAST", "TS.DEL k 5000 5010"];
    // Values that hardly pack.
    check((1..=200_000).map(|ms| format!("TS.ADD k {ms} {}", f64::from(ms).sin())), &writes);
}

#[test]
fn vector_sets() {
    let writes = ["VSETATTR k 7 {}", "VADD k VALUES 2 1 1 new M 4", "VREM k 9"];
    check(each(10_000, "VADD k VALUES 2 5000 # # M 4 EF 9", 0), &writes);
}
