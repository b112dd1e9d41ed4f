//! JSON commands. `ruddle-json` has the tests of JSON text and of paths.

mod stored;

use ruddle_core::Reply;

use crate::support::{Session, check_events};

const DOCUMENT: &str = r#"{"n":1,"s":"é","l":[1,"x",0.1],"o":{"n":2.5,"t":true},"z":null}"#;

/// Runs a transcript with [`DOCUMENT`] at `d`. In a reply, backticks quote a string as it is.
#[track_caller]
fn check(transcript: &str) -> Session {
    let mut session = Session::new();
    session.call(&format!("JSON.SET d $ '{DOCUMENT}'"));
    session.engine.consume_effects(session.engine.effects().len());
    let quote = |(at, part): (usize, &str)| match at % 2 {
        0 => part.to_owned(),
        _ => Reply::Bulk(part.into()).to_string(),
    };
    session.run(&transcript.split('`').enumerate().map(quote).collect::<String>());
    session
}

#[test]
fn gets_values_as_json() {
    check(
        r#"
        JSON.GET d => `{"n":1,"s":"é","l":[1,"x",0.1],"o":{"n":2.5,"t":true},"z":null}`
        JSON.GET d $..n => `[1,2.5]`
        JSON.GET d ..n => `1`
        JSON.GET d $.nope => `[]`
        JSON.GET d .nope => (error) ERR Path does not exist
        JSON.GET d s .n s => `{"s":"é",".n":1}`
        JSON.GET d s $.nope $[ => `{"s":["é"],"$.nope":[]}`
        JSON.GET d s nope => (error) ERR Path does not exist
        JSON.GET d INDENT _ NEWLINE | SPACE + NOESCAPE $.o => `[|_{|__"n":+2.5,|__"t":+true|_}|]`
        JSON.GET d INDENT => (error) ERR wrong number of arguments for 'json.get' command
        JSON.GET d $. => (error) Error occurred at position 2, Error at position 2: expected one of the following: <string>, '*'
        JSON.GET nokey $. => nil
        SET str v => OK
        JSON.GET str => (error) Existing key has wrong Redis type
        JSON.MGET d str nokey $.n => [`[1]`, nil, nil]
        JSON.MGET d nope => [nil]
        "#,
    );
}

#[test]
fn gets_values_as_replies() {
    check(
        r#"
        JSON.GET d FORMAT EXPAND $.o $.l[0,1] => [[{"n": 2.5, "t": true}], [1, "x"]]
        JSON.GET d FORMAT EXPAND1 $.* => [[1, `"é"`, `[1,"x",0.1]`, `{"n":2.5,"t":true}`, nil]]
        JSON.GET d FORMAT STRINGS => (error) ERR wrong reply format
        JSON.RESP d .o => [{, "n", 2.5, "t", true]
        JSON.RESP d $.l => [[[, 1, "x", 0.1]]
        JSON.ARRPOP d FORMAT EXPAND $.l => [0.1]
        JSON.ARRPOP d FORMAT EXPAND .l => (error) Legacy paths are supported only with FORMAT STRINGS
        HELLO 2 => […]
        JSON.GET d FORMAT EXPAND $ => (error) ERR FORMAT argument is not supported on RESP2
        JSON.TYPE d $..n => ["integer", "number"]
        JSON.NUMINCRBY d $.*[0,1] 1 => `[2,null]`
        JSON.NUMINCRBY d ..n 1 => `3.5`
        JSON.NUMINCRBY d .s 1 => (error) ERR Path does not exist or does not contains a number
        "#,
    );
}

#[test]
fn sets_what_a_path_finds_or_adds_one_member() {
    check(
        r#"
        JSON.SET d $..n 0 => OK
        JSON.SET d $.o.new '[{}]' NX => OK
        JSON.SET d $.o.new 1 NX => nil
        JSON.SET d $.other 1 XX => nil
        JSON.SET d $.no.parent 1 => nil
        JSON.SET d $.l.name 1 => nil
        JSON.SET d $.l[3] 1 => (error) ERR array index out of range
        JSON.SET d $..nope 1 => (error) Err wrong static path
        JSON.SET d $.n '{"a":}' => (error) expected value at line 1 column 6
        JSON.SET d $.n "\"\xff\"" => (error) Couldn't parse as UTF-8 string
        JSON.SET d $.n 1 NX XX => (error) ERR syntax error
        JSON.GET d => `{"n":0,"s":"é","l":[1,"x",0.1],"o":{"n":0,"t":true,"new":[{}]},"z":null}`
        JSON.SET d $..* 7 => OK
        JSON.GET d => `{"n":7,"s":7,"l":7,"o":7,"z":7}`
        JSON.SET new $.a 1 => (error) ERR new objects must be created at the root
        JSON.SET new $ 1 XX => nil
        JSON.SET new $ [ => (error) EOF while parsing a list at line 1 column 1
        EXISTS new => 0
        JSON.SET new . "\x11\x00\x00\x00\x04v\x00\x09\x00\x00\x00\x08\x00\x01\x00\x00" FORMAT BSON => (error) ERR the BSON is malformed, or has a type that JSON lacks
        JSON.SET new . "\x11\x00\x00\x00\x04v\x00\x09\x00\x00\x00\x080\x00\x01\x00\x00" FORMAT BSON => OK
        JSON.GET new => `[true]`
        "#,
    );
}

#[test]
fn mset_is_all_or_nothing() {
    let deep = "[".repeat(127) + &"]".repeat(127);
    check(&format!(
        r#"
        JSON.MSET a $ 1 d $.n 5 d $.s [ => (error) EOF while parsing a list at line 1 column 1
        JSON.MSET a $ 1 d $.n 5 b $.x 1 => (error) ERR new objects must be created at the root
        JSON.MSET a $ 1 d $.n 5 d $.s {deep} => (error) ERR recursion limit exceeded
        JSON.MSET a $ 1 d $.n => (error) ERR wrong number of arguments for 'json.mset' command
        JSON.MGET a d $.n => [nil, `[1]`]
        effects =>
        JSON.MSET a $ 1 d $ '{{"x":0,"n":0}}' d $.n 5 d $.s 6 d $.y 7 d $.y 8 => OK
        JSON.MGET a d . => [`1`, `{{"x":0,"n":5,"y":8}}`]
        "#
    ));
}

#[test]
fn merges_deletes_and_clears() {
    check(
        r#"
        JSON.MERGE d $ '{"n":null,"o":{"t":null,"u":{"v":1,"w":null}}}' => OK
        JSON.GET d => `{"z":null,"s":"é","l":[1,"x",0.1],"o":{"n":2.5,"u":{"v":1}}}`
        JSON.MERGE d $.new '{"a":null}' => OK
        JSON.MERGE d $.o..* '{"v":null}' => OK
        JSON.GET d o new => `{"o":{"n":{},"u":{}},"new":{"a":null}}`
        JSON.DEL d $.l[0,0,2] => 2
        JSON.FORGET d "$['z','s','nope']" => 2
        JSON.GET d => `{"o":{"n":{},"u":{}},"new":{"a":null},"l":["x"]}`
        JSON.CLEAR d $..* => 3
        JSON.CLEAR d $..* => 0
        JSON.GET d => `{"o":{},"new":{},"l":[]}`
        JSON.DEL d $..* => 3
        EXISTS d => 0
        JSON.DEL d => 0
        JSON.CLEAR d => (error) ERR could not perform this operation on a key that doesn't exist
        "#,
    );
}

#[test]
fn changes_numbers_booleans_and_strings() {
    check(
        r#"
        JSON.NUMINCRBY d $..n 2 => [3, 4.5]
        JSON.NUMMULTBY d $.l[*] 2.0 => [2.0, nil, 0.2]
        JSON.NUMPOWBY d .n 3 => [27]
        JSON.NUMPOWBY d .n -1 => (error) ERR numeric overflow
        JSON.NUMMULTBY d .n 1e308 => (error) ERR result is not a number
        JSON.NUMINCRBY d .n true => (error) bad input number
        JSON.NUMINCRBY d .n x => (error) ERR expected value at line 1 column 1
        JSON.NUMINCRBY d "$['n','n']" 1 => [28, 29]
        JSON.SET big $ '{"n":9223372036854775807,"l":[9223372036854775807]}' => OK
        JSON.NUMINCRBY big n 1 => (error) ERR numeric overflow
        JSON.NUMMULTBY big l[0] 2 => [1.8446744073709552e19]
        JSON.NUMINCRBY big l[0] 2 => (error) ERR numeric overflow
        JSON.GET big l => `[18446744073709551614]`
        JSON.TOGGLE d $.o.* => [nil, 0]
        JSON.TOGGLE d o.t => "true"
        JSON.TOGGLE d n => (error) ERR Path does not exist or not a bool
        JSON.STRAPPEND d "$['s','n']" '"\u0000"' => [3, nil]
        JSON.STRAPPEND d s 1 => (error) WRONGTYPE wrong type of path value - expected string
        JSON.STRAPPEND d '"x"' => (error) ERR Path does not exist or not a string
        JSON.GET d => `{"n":29,"s":"é\u0000","l":[2.0,"x",0.2],"o":{"n":4.5,"t":true},"z":null}`
        "#,
    );
}

#[test]
fn changes_arrays_from_the_inside_out() {
    check(
        r#"
        JSON.SET a $ '{"a":[[1],[]]}' => OK
        JSON.ARRINSERT a $..* 0 5 6 => [4, 3, 2, nil]
        JSON.ARRAPPEND a a[-1] 7 => 3
        JSON.GET a a => `[5,6,[5,6,1],[5,6,7]]`
        JSON.ARRPOP a $..[?(@[0])] => [`[5,6]`, `1`, `7`]
        JSON.ARRPOP a a -99 => `5`
        JSON.ARRTRIM a $.a -1 99 => [1]
        JSON.ARRTRIM a a[0] 2 9 => 0
        JSON.ARRPOP a a[0] => nil
        JSON.ARRPOP a => (error) ERR Path does not exist or not an array
        JSON.ARRTRIM a a x 1 => (error) Couldn't parse as integer
        JSON.GET a => `{"a":[[]]}`
        "#,
    );
}

#[test]
fn an_error_at_one_match_leaves_the_others_unchanged() {
    check(
        r#"
        JSON.SET a $ '[[1,2],[18446744073709551615]]' => OK
        effects => …
        JSON.NUMINCRBY a $[*][0] 1 => (error) ERR numeric overflow
        JSON.ARRINSERT a $[1,0] -2 0 => (error) ERR index out of bounds
        JSON.GET a => `[[1,2],[18446744073709551615]]`
        effects =>
        "#,
    );
}

#[test]
fn tells_of_values() {
    check(
        r#"
        JSON.TYPE d $.* => [["integer", "string", "array", "object", "null"]]
        JSON.TYPE d o.t => ["boolean"]
        JSON.TYPE nokey => [nil]
        JSON.STRLEN d $.* => [nil, 2, nil, nil, nil]
        JSON.STRLEN d nope => (error) ERR Path does not exist
        JSON.ARRLEN d l => 3
        JSON.ARRLEN d o => (error) ERR Path does not exist or not an array
        JSON.ARRLEN nokey => nil
        JSON.ARRLEN nokey $ => (error) ERR could not perform this operation on a key that doesn't exist
        JSON.OBJLEN d => 5
        JSON.OBJLEN d nope => nil
        JSON.OBJKEYS d "$['o','l']" => [["n", "t"], nil]
        JSON.ARRINDEX d l 0.1 => 2
        JSON.ARRINDEX d l 1.0 => -1
        JSON.ARRINDEX d $.* 0.1 0 -1 => [nil, nil, -1, nil, nil]
        JSON.DEBUG MEMORY d $.l[0,2] => [1, 9]
        JSON.DEBUG MEMORY nokey => 0
        "#,
    );
}

#[test]
fn only_fpha_rounds_an_array() {
    check(
        r#"
        JSON.SET v $ [100.125,0.5] => OK
        JSON.NUMINCRBY v $[1] 0.1 => [0.6]
        JSON.GET v => `[100.125,0.6]`
        JSON.SET v $ [100.125,1] FPHA fp16 => OK
        JSON.NUMINCRBY v $[1] 0.1 => [1.099609375]
        JSON.GET v . $[0] => `{".":[[100.1,1.1]],"$[0]":[100.125]}`
        JSON.SET v $ [1e5] FPHA FP16 => (error) value out of range for F16 at line 1 column 5
        JSON.SET v $ [1] FPHA FP8 => (error) ERR invalid FPHA type
        "#,
    );
}

#[test]
fn a_short_request_cannot_ask_for_much() {
    let deep = "[".repeat(126) + &"]".repeat(126);
    let (long, again) = ("x".repeat(1 << 20), ",0".repeat(999));
    let zeros = format!("[0{again}]");
    check(&format!(
        r#"
        JSON.SET d $.l[0] {deep} => nil
        JSON.ARRAPPEND d l {deep} => (error) ERR recursion limit exceeded
        JSON.SET d $.n {deep} => OK
        JSON.DEL d $..*..*..*..*..* => (error) ERR the path asks for too much work on a document of this size
        JSON.GET d INDENT {long} => (error) ERR the reply is too long for a document of this size
        JSON.SET d $.l[0] '"{long}"' => OK
        JSON.RESP d $.l[0{again}] => (error) ERR the reply is too long for a document of this size
        JSON.SET a $ {zeros} => OK
        JSON.SET a $[*] '"{long}"' => (error) ERR the copies of the value would take more than 512 MB
        CONFIG SET maxmemory 10mb => OK
        JSON.SET a $[:20] '"{long}"' => (error) OOM command not allowed when it needs more memory than 'maxmemory' leaves.
        JSON.STRAPPEND d $.l[0{again}] '"{long}"' => (error) OOM command not allowed when it needs more memory than 'maxmemory' leaves.
        "#
    ));
}

#[test]
fn a_document_is_a_key_like_any_other_in_either_form() {
    let long = "x".repeat(5000);
    for padding in ["", &long] {
        let mut session = check(&format!(
            r#"
            PEXPIRE d 100 => 1
            JSON.SET d $ '["{padding}",1]' => OK
            JSON.STRAPPEND d [0] '"{long}"' => …
            JSON.SET d [0] '"{padding}"' => OK
            PTTL d => 100
            TYPE d => ReJSON-RL
            OBJECT ENCODING d => "raw"
            SCAN 0 TYPE ReJSON-RL => ["0", ["d"]]
            GET d => (error) WRONGTYPE Operation against a key holding the wrong kind of value
            COPY d copy => 1
            RENAME d moved => OK
            EVAL "return redis.call('JSON.NUMINCRBY', 'moved', '[1]', 1)" 0 => "2"
            JSON.MGET copy moved [1] => ["1", "2"]
            "#
        ));
        let Reply::Integer(bytes) = session.call("MEMORY USAGE moved") else { panic!() };
        assert!((padding.len()..2 * padding.len() + 100).contains(&(bytes as usize)), "{bytes}");
        session.run("+101ms\nDBSIZE => 0");
    }
}

#[test]
fn logs_and_announces_only_changes() {
    check(
        r#"
        JSON.SET d $.n 2 NX => nil
        JSON.DEL d $.nope => 0
        JSON.TOGGLE d $.n => [nil]
        JSON.NUMINCRBY d $.n 1 => [2]
        effects => JSON.NUMINCRBY d $.n 1
        "#,
    );
    check_events(&[
        (r#"JSON.SET d $ '{"l":[1],"t":true,"s":""}'"#, "new json.set"),
        ("JSON.SET d $.l 1 NX", ""),
        ("JSON.MSET d $.n 1 e $ 1", "json.mset new json.mset"),
        ("JSON.SET e $ 2", "json.set"),
        ("JSON.MERGE d $ {}", "json.merge"),
        ("JSON.NUMPOWBY d n 2", "json.numpowby"),
        ("JSON.TOGGLE d t", "json.toggle"),
        (r#"JSON.STRAPPEND d s '"a"'"#, "json.strappend"),
        ("JSON.ARRINSERT d l 0 1", "json.arrinsert"),
        ("JSON.ARRTRIM d l 0 0", "json.arrtrim"),
        ("JSON.ARRPOP d $.l", "json.arrpop"),
        ("JSON.ARRPOP d $.l", ""),
        ("JSON.CLEAR d", "json.clear"),
        ("JSON.FORGET d", "json.del"),
    ]);
}

#[test]
fn clients_can_tell_that_it_is_there_and_who_may_use_it() {
    let mut session = check(
        r#"
        COMMAND GETKEYS JSON.MGET a b $ => ["a", "b"]
        COMMAND GETKEYS JSON.MSET a $ 1 b $ 2 => ["a", "b"]
        COMMAND GETKEYS JSON.DEBUG MEMORY a $ => ["a"]
        COMMAND LIST FILTERBY MODULE rejson => ["json.arrappend", …, "json.type"]
        ACL SETUSER ann on nopass ~d +@json -@write => OK
        ACL DRYRUN ann JSON.GET d => OK
        ACL DRYRUN ann JSON.DEL d => "User ann has no permissions to run the …"
        ACL DRYRUN ann JSON.MGET d e $ => "User ann has no permissions to access the …"
        "#,
    );
    let listed = r#"{"name": "ReJSON", "ver": 80800, "path": "", "args": []}"#;
    assert!(session.call("MODULE LIST").to_string().contains(listed));
    assert!(session.call("HELLO 3").to_string().contains(listed));
    assert!(session.strings("INFO modules")[0].contains("\r\nmodule:name=ReJSON,ver=80800,"));
}
