//! Cuckoo filters, count-min, top-k and t-digest. Literal answers are those of RedisBloom 8.8.

use fastrand::Rng;
use ruddle_core::{Peer, Reply};

use crate::support::{Session, check};

#[test]
fn a_cuckoo_filter_counts_and_forgets() {
    check(
        r#"
        CF.EXISTS f a => false
        CF.DEL f a => (error) Not found
        CF.ADD f a => true
        effects => MULTI; CF.RESERVE f 1024 BUCKETSIZE 2 MAXITERATIONS 20 EXPANSION 1; CF.ADD f a; EXEC
        CF.ADDNX f a => false
        CF.INSERT f ITEMS a b => [true, true]
        CF.INSERTNX f NOCREATE ITEMS b c => [0, 1]
        CF.COUNT f a => 2
        CF.DEL f a => true
        CF.DEL f z => false
        effects => CF.INSERT f ITEMS a b; CF.INSERTNX f NOCREATE ITEMS c; CF.DEL f a
        CF.MEXISTS f a z => [true, false]
        CF.INFO f => {Size: …, Number of buckets: 512, Number of filters: 1, Number of items inserted: 3, Number of items deleted: 1, Bucket size: 2, Expansion rate: 1, Max iterations: 20}
        TYPE f => MBbloomCF
        COPY f g => (error) ERR not supported for this module key
        "#,
    );
}

#[test]
fn a_cuckoo_filter_grows_and_shrinks_within_its_limits() {
    check(
        r#"
        CF.RESERVE fixed 4 EXPANSION 0 => OK
        CF.INSERT fixed ITEMS c c c c c => [true, true, true, true, false]
        effects => …; CF.INSERT fixed ITEMS c c c c
        CF.ADD fixed c => (error) Filter is full
        CF.INSERTNX fixed ITEMS c z => [0, -1]
        effects =>
        CONFIG SET cf-max-expansions 2 cf-initial-size 4 => OK
        CF.INSERT f ITEMS c c c c c => [true, true, true, true, true]
        CF.ADD f b => (error) Maximum expansions reached
        CF.COMPACT f => OK
        CF.DEBUG f => "bktsize:2 buckets:2 items:5 deletes:0 filters:2 max_iterations:20 expansion:1"
        CF.DEL f c => true
        CF.DEBUG f => "bktsize:2 buckets:2 items:4 deletes:0 filters:1 max_iterations:20 expansion:1"
        "#,
    );
}

#[test]
fn one_request_adds_only_so_many_tables() {
    let mut session = Session::new();
    session.run("CF.RESERVE f 2 BUCKETSIZE 1 MAXITERATIONS 1 => OK");
    session.run(&format!("CF.INSERT f ITEMS{} => [true, …, false]", " c".repeat(2_100)));
    assert!(session.call("CF.DEBUG f").to_string().contains("filters:1024 "));
}

#[test]
fn count_min_counts_and_merges() {
    check(
        "
        CMS.INITBYPROB a 0.01 0.001 => OK
        effects => CMS.INITBYDIM a 200 10
        CMS.INITBYDIM b 200 10 => OK
        CMS.INCRBY a x 3 y 1 x 2 => [3, 1, 5]
        CMS.INCRBY a x 1 y -1 => (error) CMS: Number cannot be negative
        CMS.INCRBY b x 1 z 4294967295 => [1, (error) CMS: INCRBY overflow]
        CMS.MERGE a 2 a b WEIGHTS 1 2 => (error) CMS: MERGE overflow
        CMS.QUERY a x y z => [5, 1, 0]
        EXPIRE b 100 => 1
        CMS.MERGE b 2 a a WEIGHTS 3 -1 => OK
        CMS.QUERY b x y z => [10, 2, 0]
        CMS.INFO b => {width: 200, depth: 10, count: 12}
        TTL b => 100
        CMS.INITBYDIM c 2 2 => OK
        CMS.MERGE a 1 c => (error) CMS: width/depth is not equal
        CMS.MERGE a 2 b => (error) CMS: wrong number of keys
        CMS.MERGE a 1 gone => (error) CMS: key does not exist
        ",
    );
}

#[test]
fn top_k_lists_the_leaders() {
    check(
        r#"
        TOPK.RESERVE t 2 100 3 0.9 => OK
        TOPK.INCRBY t a 5 "" 3 c 1 => [nil, nil, nil]
        TOPK.ADD t c c c => [nil, "", nil]
        TOPK.LIST t WITHCOUNT => ["a", 5, "c", 4]
        TOPK.QUERY t a "" => [true, false]
        TOPK.COUNT t a "" z => [5, 3, 0]
        TOPK.INCRBY t "x\x00y" 9 a -1 c 9 => ["c", (error) TopK: increment must be …]
        TOPK.LIST t => ["x\x00y", "a"]
        TOPK.INFO t => {k: 2, width: 100, depth: 3, decay: 0.9}
        TOPK.RESERVE t 2 => (error) TopK: key already exists
        "#,
    );
}

#[test]
fn a_small_digest_is_exact() {
    check(
        "
        TDIGEST.CREATE d => OK
        TDIGEST.QUANTILE d 0.5 => [NaN]
        TDIGEST.RANK d 1 => [-2]
        TDIGEST.ADD d 3 => OK
        TDIGEST.QUANTILE d 0.5 => [3.0]
        TDIGEST.ADD d 1 2 2 10 => OK
        TDIGEST.ADD d 7 inf => (error) ERR T-Digest: val parameter needs to be a finite number
        TDIGEST.QUANTILE d 0 0.5 0.7 1 => [1.0, 2.0, 3.0, 10.0]
        TDIGEST.CDF d 0 2 2.5 10 11 => [0.0, 0.4, 0.6, 0.9, 1.0]
        TDIGEST.RANK d 0 1 2 10 11 => [-1, 0, 2, 4, 5]
        TDIGEST.REVRANK d 0 1 2 10 11 => [5, 4, 3, 0, -1]
        TDIGEST.BYRANK d 0 3 5 => [1.0, 3.0, inf]
        TDIGEST.BYREVRANK d 0 1 5 => [10.0, 3.0, -inf]
        TDIGEST.TRIMMED_MEAN d 0.4 0.8 => 2.5
        TDIGEST.MERGE e 2 d d COMPRESSION 50 => OK
        TDIGEST.MERGE e 1 d => OK
        TDIGEST.INFO e => {Compression: 50, Capacity: 310, Merged nodes: 10, Unmerged nodes: 5, Merged weight: 10, Unmerged weight: 5, Observations: 15, …}
        TDIGEST.RESET d => OK
        TDIGEST.MIN d => NaN
        TDIGEST.ADD d -0 => OK
        TDIGEST.MIN d => 0.0
        TDIGEST.MAX e => 10.0
        ",
    );
}

#[test]
fn a_merge_that_a_read_has_caused_is_logged_with_the_next_write() {
    check(
        "
        TDIGEST.CREATE d => OK
        TDIGEST.ADD d 1 2 => OK
        TDIGEST.QUANTILE d 1 => [2.0]
        effects => TDIGEST.CREATE d; TDIGEST.ADD d 1 2
        TDIGEST.ADD d 3 => OK
        TDIGEST.ADD d 4 => OK
        effects => MULTI; TDIGEST.CDF d 0; TDIGEST.ADD d 3; EXEC; TDIGEST.ADD d 4
        ",
    );
}

#[test]
fn a_size_past_the_limit_is_refused() {
    check(
        "
        CMS.INITBYDIM k 4294967296 1 => (error) CMS: Insufficient memory to create the key
        CMS.INITBYDIM k 4294967296 4294967296 => (error) CMS: invalid init arguments
        CMS.INITBYPROB k 0.5 1e-300 => (error) CMS: invalid init arguments
        TOPK.RESERVE k 4294967295 => (error) ERR Insufficient memory to create topk data structure
        TOPK.RESERVE k 1 4294967295 4294967295 1 => (error) ERR Insufficient memory to create topk data structure
        TDIGEST.CREATE k COMPRESSION 9223372036854775807 => (error) ERR T-Digest: allocation failed
        CF.RESERVE k 1073741825 => (error) Capacity must be in the range [2 * BUCKETSIZE, 1073741824]
        CONFIG SET maxmemory 10mb => OK
        TDIGEST.CREATE k COMPRESSION 1000000 => (error) OOM …
        EXISTS k => 0
        ",
    );
}

/// One copy is loaded midway, and is then given the effects, as a replica is after a full sync.
#[test]
fn a_copy_goes_on_exactly_as_the_original_does() {
    const KEYS: [&str; 5] = ["b", "c", "m", "t", "d"];
    const STEPS: &str = "BF.MADD b # #;CF.INSERT c ITEMS # #;CF.DEL c #;CMS.INCRBY m # #;TOPK.ADD t # # #;\
        TOPK.INCRBY t # #;TDIGEST.ADD d #.# # -#;TDIGEST.ADD d #.#;TDIGEST.QUANTILE d 0.#;TDIGEST.MERGE e 1 d OVERRIDE";
    let (mut rng, mut original, mut copy) = (Rng::with_seed(1), Session::new(), Session::new());
    for making in [
        "BF.RESERVE b 0.1 9",
        "CF.RESERVE c 32",
        "CMS.INITBYDIM m 9 2",
        "TOPK.RESERVE t 3",
        "TDIGEST.CREATE d COMPRESSION 20",
    ] {
        original.run(&format!("{making} => OK"));
    }
    let mut work = |session: &mut Session| {
        for _ in 0..1_000 {
            let step = rng.choice(STEPS.split(';').collect::<Vec<_>>()).unwrap();
            let mut spell = |it| if it == '#' { rng.u8(..).to_string() } else { String::from(it) };
            let reply = session.call(&step.chars().map(&mut spell).collect::<String>());
            assert!(!matches!(reply, Reply::Error(_)), "{step}: {reply}");
        }
    };
    work(&mut original);
    original.run("TDIGEST.ADD d 1 2 3 4 5 6 7 8 9 => OK");
    for key in KEYS {
        copy.run(&format!("RESTORE {key} 0 {} => OK", original.call(&format!("DUMP {key}"))));
    }
    original.engine.record_effects(false);
    original.engine.record_effects(true);
    work(&mut original);
    let link = copy.engine.connect(Peer::replay());
    copy.engine.handle_input(link, original.engine.effects());
    assert_eq!(copy.call("DEBUG DIGEST"), original.call("DEBUG DIGEST"));
}

#[test]
fn a_digest_that_outgrows_its_capacity_can_be_restored() {
    let mut session = Session::new();
    session.run("TDIGEST.CREATE t COMPRESSION 1 => OK");
    for round in 0..45 {
        session.call(&format!("TDIGEST.ADD t {round} -{round}"));
        session.call("TDIGEST.MERGE t 1 t");
        let payload = session.call("DUMP t");
        session.run(&format!("RESTORE copy 0 {payload} REPLACE => OK"));
    }
}

/// Restores a stored value as `k`, with a checksum of zero, which stands for none.
fn restored(hex: &str) -> Session {
    let (mut session, hex) = (Session::new(), format!("{hex}0b00{}", "00".repeat(8)));
    let escaped: String =
        (0..hex.len()).step_by(2).map(|at| format!("\\x{}", &hex[at..at + 2])).collect();
    session.run("CONFIG SET rdbcompression no => OK");
    session.run(&format!("RESTORE k 0 \"{escaped}\" => OK"));
    session
}

/// The first three are what RedisBloom dumps. It differs in the others only where they say.
#[test]
fn the_stored_forms_are_fixed() {
    for (making, hex) in [
        (
            "BF.RESERVE k 0.1 1;BF.MADD k x y",
            "07813016e5a289bef80402020202020502020201049a9999999999a93f0205044af7d49edef0184002404002\
             000508004040004000404002010202049a9999999999993f0206040bd81f7830b61e40024040020005080004\
             040400404040020100",
        ),
        (
            "CF.RESERVE k 4;CF.INSERT k ITEMS x y z",
            "07813016e5a2898214040201020202030200020202140201020205046a000f2500",
        ),
        (
            "CMS.INITBYDIM k 2 2;CMS.INCRBY k x 3 y 1",
            "078108c4a4f9360f100002020202020405100300000001000000010000000300000000",
        ),
        // It has a pointer in the heap.
        (
            "TOPK.RESERVE k 1 2 1 1;TOPK.ADD k x x",
            "07814e8a4af9360f100002010202020104000000000000f03f05103441729202000000000000000000000005\
             183441729201000000000000000000000002000000000000000502780000",
        ),
        // It merges first, and its weights are whole.
        (
            "TDIGEST.CREATE k;TDIGEST.ADD k 2 1",
            "07814c3212f9360f100004000000000000594004000000000000f03f04000000000000004002426202020200\
             020004000000000000004004000000000000000004000000000000f03f040000000000000040040000000400\
             00f03f04000000020000f03f00",
        ),
    ] {
        let mut session = Session::new();
        session.run("CONFIG SET rdbcompression no => OK");
        making.split(';').for_each(|command| _ = session.call(command));
        let Reply::Bulk(payload) = session.call("DUMP k") else { panic!("{making}") };
        let found: String =
            payload[..payload.len() - 10].iter().map(|it| format!("{it:02x}")).collect();
        assert_eq!(found, hex, "{making}");
        assert_eq!(restored(hex).call("DUMP k"), Reply::Bulk(payload));
    }
}

#[test]
fn other_forms_of_redis_are_read() {
    // Version 3 has no settings.
    restored("07813016e5a28982140302010202020305046a000f2500")
        .run("CF.MEXISTS k x z => [true, true]");
    // Version 1 has no options, and so has 64 bits that a narrow hash chooses among. It grows alike.
    restored(
        "07813016e5a289bef801020102010201049a9999999999a93f0205044af7d49edef01840020002060508\
              0000000000000000020100",
    )
    .run(
        r#"
        BF.MADD k x x => [true, false]
        BF.DEBUG k => […, "bytes:8 bits:64 hashes:6 hashwidth:32 capacity:2 size:1 ratio:0.025"]
        "#,
    );
    // A lone value is stored only as the least and the greatest.
    restored(
        "07814c3212f9360f100004000000000000594004000000000000004004000000000000004002426202000201\
              020004000000000000000004000000000000f03f00",
    )
    .run("TDIGEST.QUANTILE k 0.5 => [2.0]");
}
