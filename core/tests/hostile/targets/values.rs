//! Values that arrive encoded: RESTORE's and FUNCTION RESTORE's payloads, and HyperLogLog strings.

use ruddle_core::Reply;

use super::host::{Host, is_success};
use super::{Parser, Seeds, samples};

pub const PARSERS: &[Parser] = &[
    Parser { run: |payload| restore(payload, ""), seeds: payloads },
    Parser { run: |payload| restore(payload, ROOMY), seeds: payloads },
    Parser {
        run: restore_functions,
        seeds: || dumps(&["FUNCTION DUMP"]).pop().into_iter().collect(),
    },
    Parser { run: hyperloglog, seeds: sketches },
];

const ROOMY: &str = "hash-max-listpack-entries=99 set-max-intset-entries=99 \
    set-max-listpack-entries=99 zset-max-listpack-entries=99 list-max-listpack-size=-2";

/// Whatever has been taken in must stand up to every kind of use.
const USES: &str = "OBJECT ENCODING k;MEMORY USAGE k;COPY k c;APPEND k a;INCR k;SORT k ALPHA;\
    LRANGE k 0 -1;LINSERT k BEFORE a b;LREM k 0 1;RPOP k 2;SMEMBERS k;SINTER k c;SADD k 7;SPOP k 2;\
    HGETALL k;HTTL k FIELDS 2 a b;HEXPIRETIME k FIELDS 2 a b;HSET k a 1;HDEL k b;\
    ZRANGE k 0 -1 WITHSCORES;ZINCRBY k 1 a;ZRANK k b;ZUNION 2 k c;GEOPOS k a b;ZPOPMAX k 2;\
    JSON.GET k $..*;JSON.NUMINCRBY k $..* 1;JSON.ARRAPPEND k $..* 0.5;JSON.DEL k $..a;\
    CF.INSERT k ITEMS x y z;CF.DEL k a;CF.COMPACT k;CF.SCANDUMP k 1;CMS.INCRBY k a 1;CMS.MERGE k 1 k;\
    TOPK.INCRBY k a 9 z 9;TOPK.LIST k;TDIGEST.QUANTILE k 0.5;TDIGEST.RANK k 2;TDIGEST.ADD k 1;\
    TDIGEST.INFO k;TDIGEST.MERGE c 2 k k;BF.DEBUG k;BF.SCANDUMP k 0;\
    BF.INFO k;BF.EXISTS k a;BF.ADD k z;XINFO STREAM k FULL;XINFO GROUPS k;XREVRANGE k + -;\
    XADD k * a 1;XPENDING k a;XPENDING k g - + 9;XAUTOCLAIM k a z 0 0;XAUTOCLAIM k g z 0 0;\
    XREADGROUP GROUP a z STREAMS k >;XREADGROUP GROUP g z STREAMS k >;XINFO CONSUMERS k a;\
    XTRIM k MAXLEN 1;XINFO STREAM k FULL";

fn dumps(requests: &[&str]) -> Seeds {
    let of = |mut host: Host| requests.iter().map(|it| host.call(it)).collect::<Vec<_>>();
    let bytes = |reply| if let Reply::Bulk(bytes) = reply { Some(bytes) } else { None };
    samples::hosts_with_data().flat_map(of).filter_map(bytes).map(without_checksum).collect()
}

fn payloads() -> Seeds {
    let foreign = samples::payloads().map(without_checksum);
    foreign.chain(dumps(&["DUMP k", "DUMP l"])).collect()
}

pub fn without_checksum(mut payload: Vec<u8>) -> Vec<u8> {
    payload.truncate(payload.len() - 8);
    payload
}

/// A checksum of zero is not checked.
pub fn sealed(payload: &[u8]) -> Vec<u8> {
    [payload, &[0; 8]].concat()
}

fn restore(payload: &[u8], settings: &str) -> bool {
    let mut host = Host::new(settings);
    let is_taken = is_success(&host.call_words(&[b"RESTORE", b"k", b"0", &sealed(payload)]));
    if is_taken {
        check_dump(&mut host);
        host.call(USES);
        check_dump(&mut host);
        host.advance(2000);
    }
    is_taken
}

/// What we take in we can write out, and take in again.
pub fn check_dump(host: &mut Host) {
    host.settle();
    let Reply::Bulk(dump) = host.call("DUMP k") else { return };
    let outcome = host.call_words(&[b"RESTORE", b"again", b"0", &dump, b"REPLACE"]);
    assert_eq!(outcome.to_string(), "OK", "{}", dump.escape_ascii());
    // As in Redis, a score of minus zero loses its sign in a set that comes back in the small form.
    if !has_minus_zero(&host.call("ZRANGE k 0 0 BYSCORE WITHSCORES")) {
        assert_eq!(host.call("DEBUG DIGEST-VALUE k"), host.call("DEBUG DIGEST-VALUE again"));
    }
}

fn has_minus_zero(reply: &Reply) -> bool {
    match reply {
        Reply::Array(items) => items.iter().any(has_minus_zero),
        Reply::Double(score) => score.is_sign_negative(),
        Reply::Bulk(score) => score == b"-0",
        _ => false,
    }
}

fn restore_functions(payload: &[u8]) -> bool {
    let mut host = Host::new("");
    host.call_words(&[b"FUNCTION", b"RESTORE", &sealed(payload)]);
    is_success(&host.call("FUNCTION LIST WITHCODE;FUNCTION DUMP;FCALL f 0"))
}

fn sketches() -> Seeds {
    let many: String = (0..60).map(|number| format!(" {number}")).collect();
    let sketch = |requests: &str| match Host::new("").call(&format!("{requests};GET k")) {
        Reply::Bulk(bytes) => bytes[..bytes.len().min(200)].to_vec(),
        other => panic!("{other}"),
    };
    ["PFADD k", "PFADD k a b c", &format!("PFADD k{many}"), "PFADD k a;PFDEBUG TODENSE k"]
        .map(sketch)
        .into()
}

fn hyperloglog(start: &[u8]) -> bool {
    const DENSE_BYTES: usize = 16 + 16384 * 6 / 8;
    // A dense sketch has one length, which is too much for an input.
    let len = if start.starts_with(b"HYLL\0") { DENSE_BYTES } else { start.len() };
    let sketch: Vec<u8> = start.iter().copied().cycle().take(len).collect();
    let mut host = Host::new("hll-sparse-max-bytes=190");
    host.call_words(&[b"MSET", b"k", &sketch, b"l", &sketch]);
    host.call("PFCOUNT k;PFDEBUG DECODE k;PFADD k x y z 1;PFCOUNT k l;PFMERGE k l");
    is_success(&host.call("PFDEBUG TODENSE l"))
}
