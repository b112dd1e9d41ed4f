use ruddle_core::Reply;

use crate::support::{Session, check};

/// What Ruddle 0.1.0 dumps after `BF.RESERVE f 0.1 1` and `BF.MADD f a b`.
const OLD_FILTER: &str = include_str!("../filter-of-0.1.0.txt");

#[test]
fn remembers_what_was_added() {
    check(
        r#"
        BF.EXISTS f ann => false
        BF.CARD f => 0
        BF.ADD f ann => true
        BF.ADD f ann => false
        BF.MADD f ann bob bob "" => [false, true, false, true]
        BF.MADD f ann => [false]
        BF.MEXISTS f bob cy => [true, false]
        BF.CARD f => 3
        TYPE f => MBbloom--
        effects => MULTI; BF.LOADCHUNK f 1 …; BF.ADD f ann; EXEC; BF.MADD f bob
        "#,
    );
}

#[test]
fn resp2_has_integers_and_flat_arrays() {
    let mut session = Session::new();
    session.call("HELLO 2");
    session.run(
        r#"
        BF.ADD f ann => 1
        BF.MEXISTS f ann bob => [1, 0]
        BF.INFO f CAPACITY => [100]
        "#,
    );
    let size = &session.strings("BF.INFO f SIZE")[0];
    session.run(&format!(
        "BF.INFO f => [Capacity, 100, Size, {size}, Number of filters, 1, \
         Number of items inserted, 1, Expansion rate, 2]"
    ));
}

#[test]
fn grows_by_its_expansion() {
    let mut session = Session::new();
    session.run(
        r#"
        BF.RESERVE f 0.001 2 EXPANSION 3 => OK
        BF.MADD f a b => [true, true]
        BF.INFO f FILTERS => {Number of filters: 1}
        "#,
    );
    let size = |session: &mut Session| session.strings("BF.INFO f SIZE")[1].parse::<u32>().unwrap();
    let before = size(&mut session);
    session.run(
        r#"
        BF.MADD f a c => [false, true]
        BF.INFO f FILTERS => {Number of filters: 2}
        BF.INFO f capacity => {Capacity: 8}
        BF.INFO f ITEMS => {Number of items inserted: 3}
        BF.INFO f EXPANSION => {Expansion rate: 3}
        BF.INFO f COLOUR => (error) Invalid information value
        BF.INFO g => (error) ERR not found
        "#,
    );
    assert!(size(&mut session) > before);
}

#[test]
fn a_filter_that_may_not_grow_fills_up() {
    check(
        r#"
        BF.RESERVE f 0.001 2 NONSCALING => OK
        BF.MADD f a b c a => [true, true, (error) ERR non scaling filter is full]
        effects => BF.LOADCHUNK f 1 …; BF.MADD f a b
        BF.ADD f c => (error) ERR non scaling filter is full
        BF.ADD f a => false
        BF.MADD f a c => [false, (error) ERR non scaling filter is full]
        effects =>
        BF.INFO f EXPANSION => {Expansion rate: nil}
        BF.RESERVE g 0.1 1 EXPANSION 0 => OK
        BF.INFO g EXPANSION => {Expansion rate: nil}
        "#,
    );
}

#[test]
fn insert_uses_its_options_only_for_a_new_filter() {
    check(
        r#"
        BF.INSERT f NOCREATE ITEMS a => (error) ERR not found
        EXISTS f => 0
        BF.INSERT f CAPACITY 50 ERROR 0.001 EXPANSION 4 ITEMS a ITEMS a => [true, true, false]
        effects => MULTI; BF.LOADCHUNK f 1 …; BF.INSERT f CAPACITY 50 ERROR 0.001 EXPANSION 4 ITEMS a ITEMS; EXEC
        BF.INSERT f NOCREATE CAPACITY 9 NONSCALING ITEMS b => [true]
        BF.INFO f CAPACITY => {Capacity: 50}
        BF.INFO f EXPANSION => {Expansion rate: 4}
        BF.INSERT g NONSCALING EXPANSION 4 ITEMS a => [true]
        BF.INFO g EXPANSION => {Expansion rate: nil}
        "#,
    );
}

#[test]
fn bad_options_make_no_filter() {
    check(
        r#"
        BF.RESERVE f often 100 => (error) ERR bad error rate
        BF.RESERVE f 1 100 => (error) ERR error rate must be in the range (0.000000, 1.000000)
        BF.RESERVE f 0 100 => (error) ERR error rate must be in the range (0.000000, 1.000000)
        BF.RESERVE f 0.1 many => (error) ERR bad capacity
        BF.RESERVE f 0.1 0 => (error) ERR capacity must be in the range [1, 1073741824]
        BF.RESERVE f 0.1 1073741825 => (error) ERR capacity must be in the range [1, 1073741824]
        BF.RESERVE f 0.1 9 EXPANSION => (error) ERR no expansion
        BF.RESERVE f 0.1 9 EXPANSION x => (error) ERR bad expansion
        BF.RESERVE f 0.1 9 EXPANSION 32769 => (error) ERR expansion must be in the range [0, 32768]
        BF.RESERVE f 0.1 9 EXPANSION 2 NONSCALING => (error) Nonscaling filters cannot expand
        BF.RESERVE f 0.1 9 SCALING => (error) ERR syntax error
        BF.INSERT f ERROR 2 ITEMS a => (error) Bad error rate
        BF.INSERT f CAPACITY -1 ITEMS a => (error) Bad capacity
        BF.INSERT f EXPANSION -1 ITEMS a => (error) Bad expansion
        BF.INSERT f a b => (error) Unknown argument received
        BF.INSERT f NOCREATE ITEMS => (error) ERR wrong number of arguments for 'bf.insert' command
        BF.INSERT f NOCREATE ERROR => (error) ERR wrong number of arguments for 'bf.insert' command
        EXISTS f => 0
        "#,
    );
}

#[test]
fn a_size_past_the_limit_is_refused() {
    let mut session = Session::new();
    session.run(
        r#"
        BF.RESERVE f 1e-9 1073741824 => (error) ERR Insufficient memory to create filter
        BF.INSERT f ERROR 5e-324 CAPACITY 1073741824 ITEMS a => (error) ERR Insufficient memory to create filter
        EXISTS f => 0
        BF.RESERVE f 1e-300 400 EXPANSION 32768 => OK
        "#,
    );
    let items: String = (0..400).map(|item| format!(" {item}")).collect();
    assert_eq!(
        session.call(&format!("BF.MADD f{items}")),
        Reply::Array(vec![Reply::Boolean(true); 400])
    );
    session.run(
        r#"
        BF.MADD f more 7 => [(error) ERR problem inserting into filter, false]
        BF.CARD f => 400
        "#,
    );
}

#[test]
fn a_filter_is_a_key_like_any_other() {
    check(
        r#"
        BF.RESERVE f 0.01 10 => OK
        BF.RESERVE f 0.01 10 => (error) ERR item exists
        BF.ADD f a => true
        effects => …
        COPY f g => 1
        effects => RESTORE g 0 … REPLACE ABSTTL
        BF.ADD g b => true
        BF.MEXISTS f a b => [true, false]
        BF.MEXISTS g a b => [true, true]
        GET f => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        SET s v => OK
        BF.ADD s a => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        BF.RESERVE s 0.01 10 => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        BF.CARD s => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        BF.EXISTS s a => false
        "#,
    );
}

#[test]
fn the_settings_say_what_a_request_does_not() {
    check(
        r#"
        CONFIG SET bf-error-rate 0.001 bf-initial-size 2 bf-expansion-factor 0 => OK
        BF.ADD f a => true
        BF.MADD f b c => [true, (error) ERR non scaling filter is full]
        BF.INSERT g CAPACITY 9 ITEMS a => [true]
        BF.DEBUG g => ["size:1", "bytes:24 bits:192 hashes:10 hashwidth:64 capacity:9 size:1 ratio:0.001"]
        BF.RESERVE h 0.1 7 => OK
        BF.INFO h EXPANSION => {Expansion rate: nil}
        CONFIG SET bf-error-rate 1 => (error) ERR CONFIG SET failed (possibly related to argument 'bf-error-rate') - argument must be a number above 0 and below 1
        "#,
    );
}

#[test]
fn chunks_copy_a_filter_of_either_kind() {
    for (family, making) in [("BF", "0.01 4"), ("CF", "4")] {
        let mut session = Session::new();
        session.run(&format!("{family}.RESERVE f {making} => OK"));
        session.call(&format!("{family}.INSERT f ITEMS a b c d e f g h i j k l m"));
        let (mut position, mut pieces) = (Reply::Integer(0), 0);
        while let Reply::Array(piece) = session.call(&format!("{family}.SCANDUMP f {position}"))
            && piece[0] != Reply::Integer(0)
        {
            let loaded = session.call(&format!("{family}.LOADCHUNK g {} {}", piece[0], piece[1]));
            assert_eq!(loaded.to_string(), "OK");
            (position, pieces) = (piece[0].clone(), pieces + 1);
        }
        assert!(pieces > 2);
        assert_eq!(session.call("DUMP g"), session.call("DUMP f"));
    }
}

#[test]
fn a_chunk_must_fit() {
    check(
        r#"
        BF.LOADCHUNK f 1 junk => (error) ERR received bad data
        BF.LOADCHUNK f 5 junk => (error) ERR not found
        BF.RESERVE f 0.1 2 => OK
        BF.LOADCHUNK f x junk => (error) ERR Second argument must be numeric
        BF.LOADCHUNK f 3 junk => (error) ERR received bad data
        BF.LOADCHUNK f 10 junk => (error) ERR invalid chunk - Too big for current filter
        BF.LOADCHUNK f 13 junk => (error) ERR invalid offset - no link found
        BF.LOADCHUNK f 9 junk => OK
        BF.SCANDUMP f 5 => [9, "junk"]
        BF.SCANDUMP f 9 => [0, ""]
        "#,
    );
}

#[test]
fn a_filter_of_the_first_release_keeps_its_form() {
    check(&format!(
        "
        RESTORE f 0 {OLD_FILTER} => OK
        TYPE f => MBbloom--
        BF.MEXISTS f a b c => [true, true, false]
        BF.INFO f CAPACITY => {{Capacity: 3}}
        BF.SCANDUMP f 0 => (error) ERR a Bloom filter of Ruddle 0.1.0 has no chunks: use DUMP and RESTORE
        "
    ));
    let mut session = Session::new();
    session.call(&format!("RESTORE f 0 {OLD_FILTER}"));
    let payload = ruddle_core::split_words(OLD_FILTER.as_bytes()).unwrap().remove(0);
    assert_eq!(session.call("DUMP f"), Reply::Bulk(payload));
}
