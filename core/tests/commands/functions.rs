//! FUNCTION and FCALL.

use ruddle_core::Reply;

use crate::scripts::timed_session;
use crate::support::{Session, check};

/// Quoted, a library whose functions each return their own name and the library's.
fn library(name: &str, functions: &[&str]) -> String {
    let register = |it: &&str| {
        format!("redis.register_function('{it}', function() return '{name}.{it}' end) ")
    };
    format!(r##""#!lua name={name}\n{}""##, functions.iter().map(register).collect::<String>())
}

#[test]
fn a_library_is_loaded_called_listed_and_deleted() {
    check(
        r##"
        FUNCTION LOAD "#!lua name=counters\nlocal calls = 0 server.register_function('bump', function(keys, args) calls = calls + 1 return {calls, redis.call('INCRBY', keys[1], args[1])} end) redis.register_function{function_name = 'peek', description = 'Reads.', flags = {'no-writes'}, callback = function(keys) return redis.call('GET', keys[1]) end}" => "counters"
        FCALL bump 1 k 5 => [1, 5]
        SCRIPT FLUSH => OK
        FCALL BUMP 1 k 5 => [2, 10]
        FCALL_RO peek 1 k => "10"
        FCALL_RO bump 1 k 5 => (error) ERR Can not execute a script with write flag using *_ro command.
        FCALL bump 1 k x => (error) ERR value is not an integer or out of range script: bump, on @user_function:2.
        FCALL bump x => (error) ERR Bad number of keys provided
        FUNCTION LIST LIBRARYNAME COUNT* => [{"library_name": "counters", "engine": "LUA", "functions": [{"name": "bump", "description": nil, "flags": ~[]}, {"name": "peek", "description": "Reads.", "flags": ~[no-writes]}]}]
        FUNCTION LIST LIBRARYNAME other WITHCODE => []
        FUNCTION STATS => {"running_script": nil, "engines": {"LUA": {"libraries_count": 1, "functions_count": 2}}}
        FUNCTION DELETE counters => OK
        FUNCTION DELETE counters => (error) ERR Library not found
        FCALL peek 1 k => (error) ERR Function not found
    "##,
    );
}

#[test]
fn a_refused_library_changes_nothing() {
    let (a, b) = (library("a", &["f"]), library("b", &["g"]));
    let (new_a, clashing_a) = (library("a", &["h"]), library("a", &["h", "G"]));
    timed_session().run(&format!(r##"
        FUNCTION LOAD {a} => "a"
        FUNCTION LOAD {b} => "b"
        FUNCTION LOAD {new_a} => (error) ERR Library 'a' already exists
        FUNCTION LOAD REPLACE {clashing_a} => (error) ERR Function G already exists
        FUNCTION LOAD REPLACE "#!lua name=a\nreturn" => (error) ERR No functions registered
        FUNCTION LOAD REPLACE "#!lua name=a\nwhile true do end" => (error) ERR Error registering functions: ERR FUNCTION LOAD timeout
        FUNCTION LOAD REPLACE "#!lua name=a\nredis.call('PING')" => (error) ERR Error registering functions: ERR user_function:2: Script attempted to access nonexistent global variable 'call'
        FUNCTION LOAD REPLACE "#!lua name=a\nredis.register_function('f', 1)" => (error) ERR Error registering functions: ERR second argument to redis.register_function must be a function
        FUNCTION LOAD "#!js name=c\n" => (error) ERR Engine 'js' not found
        FUNCTION LOAD "#!lua\n" => (error) ERR Library name was not given
        FUNCTION LOAD "return 1" => (error) ERR Missing library metadata
        FCALL f 0 => "a.f"
        FUNCTION LOAD REPLACE {new_a} => "a"
        FCALL f 0 => (error) ERR Function not found
        FCALL h 0 => "a.h"
    "##));
}

#[test]
fn changes_to_libraries_are_logged_and_a_call_as_its_effects() {
    let mut session = Session::new();
    let source =
        "#!lua name=a\nredis.register_function('f', function() redis.call('SET', 'k', 1) end)";
    session.call(&format!("FUNCTION LOAD {source:?}"));
    let log = session.engine.effects().to_vec();
    assert!(log.ends_with(format!("LOAD\r\n${}\r\n{source}\r\n", source.len()).as_bytes()));
    session.engine.consume_effects(log.len());
    session.run(
        "
        FCALL f 0 => nil
        FUNCTION DELETE none => (error) ERR Library not found
        FUNCTION DELETE a => OK
        FUNCTION FLUSH => OK
        effects => SET k 1; FUNCTION DELETE a; FUNCTION FLUSH
    ",
    );
}

#[test]
fn a_dump_is_restored_whole_or_not_at_all() {
    let mut session = Session::new();
    let (a, b) = (library("a", &["f"]), library("b", &["g"]));
    session.run(&format!("FUNCTION LOAD {a} => \"a\"\nFUNCTION LOAD {b} => \"b\""));
    let dump @ Reply::Bulk(_) = session.call("FUNCTION DUMP") else { panic!("no payload") };
    let (old_b, clashing) = (library("b", &["old"]), library("c", &["f"]));
    session.run(&format!(r#"
        FUNCTION FLUSH => OK
        FUNCTION LOAD {old_b} => "b"
        FUNCTION RESTORE {dump} => (error) ERR Library b already exists
        FUNCTION LOAD {clashing} => "c"
        FUNCTION RESTORE {dump} REPLACE => (error) ERR Function f already exists
        FCALL old 0 => "b.old"
        FUNCTION RESTORE {dump} FLUSH => OK
        FCALL f 0 => "a.f"
        FUNCTION RESTORE {dump} REPLACE => OK
        FUNCTION DUMP => {dump}
        FUNCTION RESTORE "no payload at all" => (error) ERR DUMP payload version or checksum are wrong
    "#));
}

#[test]
fn a_dump_by_redis_is_restored() {
    check(
        r#"
        FUNCTION RESTORE "\xf5@B\x23!lua name=a\x0aredis.register_function('f', function() return 7 end)\x0e\x00\x09\x13\x02K6\xc7\xb9e" => OK
        FCALL f 0 => 7
    "#,
    );
}
