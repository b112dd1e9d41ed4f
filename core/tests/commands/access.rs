//! Passwords, users and their permissions.

mod files;
mod strangers;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ruddle_core::Peer;

use crate::support::{Session, check};

const NO_KEY: &str = "(error) NOPERM No permissions to access a key";
const WRONG_PASSWORD: &str =
    "(error) WRONGPASS invalid username-password pair or user is disabled.";
/// SHA-256 of `abc`.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// The client `ann` is logged in as a user with these rules.
fn with_ann(rules: &str) -> Session {
    let mut session = Session::new();
    session.run(&format!("ACL SETUSER ann on nopass {rules} => OK\n@ann AUTH ann any => OK"));
    session
}

fn is_closing(session: &mut Session, name: &str) -> bool {
    let id = session.client(name);
    session.engine.is_closing(id)
}

#[test]
fn only_a_present_password_of_an_enabled_user_logs_in() {
    check(&format!(
        r#"
        ACL SETUSER ann #{ABC} >Second +acl|whoami => OK
        @ann AUTH ann abc => {WRONG_PASSWORD}
        ACL SETUSER ann on => OK
        @ann AUTH ann second => {WRONG_PASSWORD}
        @ann ACL WHOAMI => "default"
        @ann AUTH ann Second => OK
        @ann AUTH ann abc => OK
        ACL SETUSER ann <abc => OK
        @ann HELLO 2 AUTH ann abc SETNAME no => {WRONG_PASSWORD}
        ACL SETUSER ann off => OK
        @ann ACL WHOAMI => "ann"
        @ann RESET => RESET
        @ann ACL WHOAMI => "default"
        "#
    ));
}

#[test]
fn rules_are_listed_without_those_that_were_overruled() {
    check(&format!(
        r#"
        ACL SETUSER ann on >abc %R~a %W~a %r~B &c +@HASH +client|id -hget +client +select|0 (+get ~s* ) => OK
        ACL LIST => ["user ann on sanitize-payload #{ABC} ~a %R~B resetchannels &c -@all +@hash -hget +client +select|0 (~s* resetchannels -@all +get)", "user default on nopass sanitize-payload ~* &* +@all"]
        ACL SETUSER ann reset (allkeys) => OK
        ACL GETUSER ann => {{"flags": ~["off", "sanitize-payload"], "passwords": [], "commands": "-@all", "keys": "", "channels": "", "selectors": [{{"commands": "-@all", "keys": "~*", "channels": ""}}]}}
        CONFIG SET acl-pubsub-default allchannels => OK
        ACL SETUSER bob => OK
        ACL DRYRUN bob PUBLISH c m => "User bob has no permissions to run the \'publish\' command"
        ACL SETUSER bob +publish => OK
        ACL DRYRUN bob PUBLISH c m => OK
        ACL DELUSER ann ann nobody => 1
        ACL USERS => ["bob", "default"]
        ACL CAT transaction => ["discard", "exec", "multi", "unwatch", "watch"]
        "#
    ));
}

#[test]
fn a_bad_rule_changes_nothing_and_shows_no_password() {
    check(
        r#"
        ACL SETUSER ann on +nosuch => (error) ERR Error in ACL SETUSER modifier '+nosuch': Unknown command or category name in ACL
        ACL SETUSER ann <secret => (error) ERR Error in ACL SETUSER modifier '<(redacted)': The password you are trying to remove from the user does not exist
        ACL SETUSER ann (+get >secret) => (error) ERR Error in ACL SETUSER modifier '(+get >(redacted)': Syntax error
        ACL SETUSER ann (+get => (error) ERR Unmatched parenthesis in acl selector starting at '(+get'.
        ACL SETUSER ann "~a\nuser b" => (error) ERR Error in ACL SETUSER modifier '~a user b': Syntax error
        ACL SETUSER ann "+get|a on" => (error) ERR Error in ACL SETUSER modifier '+get|a on': Syntax error
        ACL SETUSER ann +config|get|x => (error) ERR Error in ACL SETUSER modifier '+config|get|x': Allowing first-arg of a subcommand is not supported
        ACL SETUSER "a\nb" => (error) ERR Usernames can't contain spaces or null characters
        ACL SETUSER "" => (error) ERR Usernames can't be empty
        ACL DELUSER default => (error) ERR The 'default' user cannot be removed
        ACL USERS => ["default"]
        "#,
    );
}

#[test]
fn one_selector_must_allow_the_command_and_all_of_its_keys() {
    with_ann("+@all -flushall -select +select|1 %R~r* %W~w* (+copy ~s*)").run(&format!(
        r#"
        @ann SET w 1 => OK
        @ann SET w 1 GET => {NO_KEY}
        @ann GET w => {NO_KEY}
        @ann STRLEN w => 1
        @ann SET r 1 => {NO_KEY}
        @ann COPY r w2 => 0
        @ann COPY s1 s2 => 0
        @ann COPY r s2 => {NO_KEY}
        @ann FLUSHALL => (error) NOPERM User ann has no permissions to run the 'flushall' command
        @ann SELECT 2 => (error) NOPERM User ann has no permissions to run the 'select' command
        @ann SELECT 1 => OK
        ACL DRYRUN ann MGET r x => "User ann has no permissions to access the \'x\' key"
        "#
    ));
}

#[test]
fn keys_are_found_where_the_command_will_look_for_them() {
    with_ann("+@all ~k* ~STREAMS").run(&format!(
        r#"
        @ann GEORADIUS k 0 0 1 m STORE k1 STORE other => {NO_KEY}
        @ann GEORADIUSBYMEMBER k m 1 m STOREDIST k1 STOREDIST other => {NO_KEY}
        @ann GEORADIUS k 0 0 1 m STORE k1 => 0
        @ann XREADGROUP COUNT 1 GROUP streams k STREAMS other > => {NO_KEY}
        ACL DRYRUN ann XREADGROUP COUNT 1 GROUP streams c STREAMS k > => OK
        @ann SORT k STORE k1 STORE other => {NO_KEY}
        @ann SORT k BY nosort STORE k1 => 0
        @ann SORT k LIMIT 0 1 BY k* => (error) ERR BY option of SORT denied due to insufficient ACL permissions.
        @ann EVAL "return redis.pcall('SORT_RO', 'k', 'GET', '*')" 0 => (error) ERR GET option of SORT denied due to insufficient ACL permissions.
        @ann MULTI => OK
        @ann SORT k GET * => QUEUED
        @ann EXEC => [(error) ERR GET option of SORT denied due to insufficient ACL permissions.]
        ACL SETUSER ann %R~* => OK
        @ann SORT k BY * GET * => []
        @ann BF.EXISTS other x => false
        @ann BF.ADD other x => {NO_KEY}
        @ann CL.THROTTLE other 1 1 1 => {NO_KEY}
        "#
    ));
}

#[test]
fn queued_and_blocked_commands_are_checked_again() {
    with_ann("+@all ~a ~b").run(&format!(
        r#"
        @ann MULTI => OK
        @ann SET c 1 => {NO_KEY}
        @ann EXEC => (error) EXECABORT Transaction discarded because of previous errors.
        @ann MULTI => OK
        @ann SET a 1 => QUEUED
        @ann SET b 1 => QUEUED
        ACL SETUSER ann resetkeys ~b => OK
        @ann EXEC => [(error) NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason: no permission to touch the specified keys, OK]
        DEL a b => 1
        @ann BLPOP b 0 =>
        ACL SETUSER ann resetkeys => OK
        RPUSH b x => 1
        @ann => {NO_KEY}
        LLEN b => 1
        @ann PING => PONG
        "#
    ));
}

#[test]
fn a_script_has_the_rights_of_its_caller() {
    with_ann("+eval +get ~a").run(
        r#"
        @ann EVAL "return redis.pcall('GET', 'b')" 0 => (error) ERR ACL failure in script: No permissions to access a key
        @ann EVAL "return redis.pcall('DEL', 'a')" 0 => (error) ERR ACL failure in script: User ann has no permissions to run the 'del' command
        @ann EVAL "return {tostring(redis.acl_check_cmd('GET', 'a')), tostring(redis.acl_check_cmd('GET', 'b'))}" 0 => ["true", "false"]
        EVAL "return redis.call('DEL', 'a')" 0 => 0
        "#,
    );
}

#[test]
fn a_subscriber_is_dropped_when_its_channel_is_taken_away() {
    let mut session = with_ann("+@all &news:* &old");
    session.run(
        r#"
        @ann PUBLISH other m => (error) NOPERM No permissions to access a channel
        @ann PSUBSCRIBE news:a* => (error) NOPERM No permissions to access a channel
        @ann PSUBSCRIBE news:* => >["psubscribe", "news:*", 1]
        @old AUTH ann any => OK
        @old SSUBSCRIBE old => >["ssubscribe", "old", 1]
        ACL SETUSER ann resetchannels (&news:*) => OK
        "#,
    );
    assert!(is_closing(&mut session, "old") && !is_closing(&mut session, "ann"));
}

#[test]
fn a_deleted_user_runs_nothing_more() {
    let mut session = with_ann("+@all ~*");
    session.run(
        "
        @twin AUTH ann any => OK
        @ann MULTI => OK
        @ann ACL DELUSER ann => QUEUED
        @ann SET k v => QUEUED
        @ann EXEC => [1, (error) NOAUTH Authentication required.]
        EXISTS k => 0
        ",
    );
    assert!(is_closing(&mut session, "ann") && is_closing(&mut session, "twin"));
}

#[test]
fn clients_are_listed_and_killed_by_user() {
    let mut session = with_ann("");
    let list = session.strings("CLIENT LIST").concat();
    assert!(list.contains(" user=ann ") && list.contains(" user=default "), "{list}");
    session.run(
        "
        @other PING => PONG
        CLIENT KILL USER bob => (error) ERR No such user 'bob'
        CLIENT KILL USER ann => 1
        ",
    );
    assert!(is_closing(&mut session, "ann") && !is_closing(&mut session, "other"));
}

#[test]
fn a_twin_has_its_models_user_and_a_replayed_log_has_none() {
    let mut session = with_ann("");
    session.run("ACL SETUSER default off -@all => OK");
    let ann = session.client("ann");
    let engine = &mut session.engine;
    let (twin, log) = (engine.connect_like(ann).unwrap(), engine.connect(Peer::replay()));
    for id in [twin, log] {
        engine.handle_command(id, &[b"SET", b"k", b"v"]);
    }
    assert!(engine.output(twin).starts_with(b"-NOPERM User ann "));
    assert_eq!(engine.output(log), b"+OK\r\n");
}

#[test]
fn refusals_are_logged_folded_and_counted() {
    let mut session = with_ann("+get");
    let latest = |session: &mut Session| {
        let mut entry = session.strings("ACL LOG 1");
        assert!(entry.remove(13).contains(" user=ann "));
        entry.join(" ")
    };
    session.run(&format!("@ann GET k => {NO_KEY}\n+1000ms\n@ann GET k => {NO_KEY}\n+500ms"));
    assert_eq!(
        latest(&mut session),
        "count 2 reason key context toplevel object k username ann age-seconds 0.5 client-info \
         entry-id 0 timestamp-created 1700000000000 timestamp-last-updated 1700000001000"
    );
    session.run(&format!(
        "+60000ms\n@ann GET k => {NO_KEY}\n@ann AUTH bob secret => {WRONG_PASSWORD}"
    ));
    assert!(
        latest(&mut session)
            .starts_with("count 1 reason auth context toplevel object AUTH username bob")
    );
    let entries = |session: &mut Session| session.strings("ACL LOG").len() / 20;
    assert_eq!(entries(&mut session), 3);
    session.run("CONFIG SET acllog-max-len 2 => OK");
    assert_eq!(entries(&mut session), 2);
    session.run("ACL LOG RESET => OK\nACL LOG => []");
    let info = session.strings("INFO stats").concat();
    assert!(
        info.contains("acl_access_denied_auth:1\r\n")
            && info.contains("acl_access_denied_key:3\r\n")
    );
}

#[test]
fn passwords_are_made_apart_from_other_random_replies() {
    let (mut plain, mut drawn_from) = (Session::new(), Session::new());
    drawn_from.run("SADD s a b c => 3");
    drawn_from.call("SRANDMEMBER s -10");
    let first = plain.strings("ACL GENPASS").concat();
    assert_eq!(first, drawn_from.strings("ACL GENPASS").concat());
    assert_ne!(first, plain.strings("ACL GENPASS").concat());
    let lengths =
        ["", "5", "4096"].map(|bits| plain.strings(&format!("ACL GENPASS {bits}"))[0].len());
    assert_eq!(lengths, [64, 2, 1024]);
}

#[test]
fn a_blocked_command_is_timed_only_if_it_comes_to_count_as_a_call() {
    static CLOCK_NS: AtomicU64 = AtomicU64::new(0);
    let mut session = with_ann("+@all ~*");
    session.engine.host_info_mut().stopwatch = Some(|| CLOCK_NS.fetch_add(1000, Relaxed));
    session.run(&format!(
        "
        @ann BLPOP a 0 =>
        RPUSH a x => 1
        @ann => [\"a\", \"x\"]
        @ann BRPOP b 0 =>
        ACL SETUSER ann resetkeys => OK
        RPUSH b x => 1
        @ann => {NO_KEY}
        "
    ));
    let info = session.strings("INFO commandstats").concat();
    assert!(info.contains("blpop:calls=1,usec=2,"), "{info}");
    assert!(info.contains("brpop:calls=0,usec=0,"), "{info}");
}
