use crate::support::{Session, check};

#[test]
fn set_and_get_any_bytes() {
    check(
        r#"
        GET k => nil
        SET k "a\x00\r\n\xff" => OK
        GET k => "a\x00\r\n\xff"
        STRLEN k => 5
        SET "" "" => OK
        GET "" => ""
        GETSET k new => "a\x00\r\n\xff"
        GETDEL k => "new"
        GET k => nil
        "#,
    );
}

#[test]
fn set_has_conditions() {
    check(
        r#"
        SET k v XX => nil
        SET k v NX => OK
        SET k w NX GET => "v"
        SETNX k w => 0
        SET k w IFEQ other => nil
        SET k w IFEQ v GET => "v"
        SET k v IFNE v => OK
        DIGEST k => "f7042be43fb80714"
        SET k x IFDNE F7042BE43FB80714 => nil
        SET k x IFDEQ bad GET => (error) ERR must be exactly 16 hexadecimal characters
        SET k v NX XX => (error) ERR syntax error
        DELEX k IFNE v => 0
        DELEX k IFDEQ f7042be43fb80714 => 1
        effects => SET k v; SET k w; SET k v; DEL k
        "#,
    );
}

#[test]
fn set_and_getex_have_deadlines() {
    check(
        r#"
        SET k v EX 10 => OK
        SET k w KEEPTTL => OK
        PTTL k => 10000
        GETEX k PX 5 => "w"
        GETEX k PERSIST => "w"
        effects => SET k v PXAT 1700000010000; SET k w KEEPTTL; PEXPIREAT k 1700000000005; PERSIST k
        SETEX k 7 v => OK
        SET k v => OK
        TTL k => -1
        SET k v PXAT 1 => OK
        EXISTS k => 0
        SET k v EX 0 => (error) ERR invalid expire time in 'set' command
        PSETEX k 9223372036854775807 v => (error) ERR invalid expire time in 'psetex' command
        SET k v EX 1 PX 1 => (error) ERR syntax error
        "#,
    );
}

#[test]
fn several_keys_at_once() {
    check(
        r#"
        MSET a 1 b 2 => OK
        MSETNX b 3 c 4 => 0
        MGET a b c => ["1", "2", nil]
        MSET a 1 b => (error) ERR wrong number of arguments for 'mset' command
        MSETEX 2 a x c y XX => 0
        effects => MSET a 1 b 2
        MSETEX 2 a x b y XX PX 5 => 1
        effects => MULTI; SET a x PXAT 1700000000005; SET b y PXAT 1700000000005; EXEC
        MSETEX 2 a x => (error) ERR wrong number of key-value pairs
        "#,
    );
}

#[test]
fn counters() {
    check(
        r#"
        INCR n => 1
        INCRBY n 9223372036854775806 => 9223372036854775807
        INCR n => (error) ERR increment or decrement would overflow
        DECRBY n -9223372036854775808 => (error) ERR decrement would overflow
        SET n 007 => OK
        DECR n => (error) ERR value is not an integer or out of range
        INCRBYFLOAT missing x => (error) ERR value is not a valid float
        EXISTS missing => 0
        INCRBYFLOAT f 0.1 => "0.1"
        INCRBYFLOAT f 0.2 => "0.3"
        INCRBYFLOAT f inf => (error) ERR increment would produce NaN or Infinity
        "#,
    );
}

#[test]
fn parts_of_a_string() {
    check(
        r#"
        APPEND k Hello => 5
        SETRANGE k 7 World => 12
        GET k => "Hello\x00\x00World"
        GETRANGE k -5 -1 => "World"
        GETRANGE k 0 -100 => "H"
        GETRANGE k 5 3 => ""
        SETRANGE k 2000 end => 2003
        GETRANGE k 1999 5000 => "\x00end"
        SETRANGE none 5 "" => 0
        SETRANGE none 536870912 x => (error) ERR string exceeds maximum allowed size (proto-max-bulk-len)
        EXISTS none => 0
        "#,
    );
}

#[test]
fn encodings_have_redis_names() {
    let mut session = Session::new();
    for (value, encoding) in
        [("-12", "int"), ("012", "embstr"), (&"x".repeat(44), "embstr"), (&"x".repeat(45), "raw")]
    {
        session.run(&format!("SET k {value} => OK \n OBJECT ENCODING k => \"{encoding}\""));
    }
    session.run(
        r#"
        SET k 1 => OK
        APPEND k 2 => 2
        OBJECT ENCODING k => "raw"
        INCR k => 13
        OBJECT ENCODING k => "int"
        "#,
    );
}

#[test]
fn longest_common_subsequence() {
    check(
        r#"
        MSET a ohmytext b mynewtext => OK
        LCS a b => "mytext"
        LCS a b LEN => 6
        LCS a b IDX => {"matches": [[[4, 7], [5, 8]], [[2, 3], [0, 1]]], "len": 6}
        LCS a b IDX MINMATCHLEN 4 WITHMATCHLEN => {"matches": [[[4, 7], [5, 8], 4]], "len": 6}
        LCS a missing => ""
        SETRANGE a 20000 x => 20001
        LCS a a => (error) ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len
        "#,
    );
}

#[test]
fn an_increment_keeps_within_its_bounds() {
    check(
        r#"
        INCREX n BYINT 5 UBOUND 3 EX 10 => [0, 0]
        EXISTS n => 0
        INCREX n BYINT 5 UBOUND 3 SATURATE => [3, 3]
        INCREX n BYINT 9223372036854775807 => [3, 0]
        INCREX n UBOUND -9223372036854775808 SATURATE => (error) ERR applied increment would overflow
        INCREX n BYFLOAT -9.5 LBOUND 0.5 SATURATE => [0.5, -2.5]
        INCREX n => (error) ERR value is not an integer or out of range
        INCREX n LBOUND 2 UBOUND 1 => (error) ERR LBOUND can't be greater than UBOUND
        effects => SET n 3 KEEPTTL; SET n 0.5 KEEPTTL
        "#,
    );
}

#[test]
fn an_increment_sets_the_deadline_with_it() {
    check(
        r#"
        INCREX n EX 10 ENX => [1, 1]
        INCREX n EX 99 ENX => [2, 1]
        TTL n => 10
        INCREX n PERSIST => [3, 1]
        TTL n => -1
        INCREX n PXAT 1 => [4, 1]
        INCREX n ENX => (error) ERR ENX flag requires an expiration
        effects => SET n 1 PXAT 1700000010000; SET n 2 KEEPTTL; SET n 3; DEL n
        "#,
    );
}
