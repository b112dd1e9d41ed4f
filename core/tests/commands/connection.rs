use ruddle_core::Peer;

use crate::support::{Session, check};

#[test]
fn the_handshake_of_a_client_library() {
    check(
        r#"
        EVAL "return {redis.REDIS_VERSION, string.format('%06x', redis.REDIS_VERSION_NUM)}" 0 => ["8.8.0", "080800"]
        HELLO 3 AUTH default any SETNAME app => {"server": "redis", "version": "8.8.0", "proto": 3, "id": 1, "mode": "standalone", "role": "master", "modules": […]}
        CLIENT SETINFO LIB-NAME lib => OK
        CLIENT MAINT_NOTIFICATIONS ON => (error) ERR unknown subcommand 'MAINT_NOTIFICATIONS'. Try CLIENT HELP.
        CLIENT GETNAME => "app"
        HELLO 4 => (error) NOPROTO unsupported protocol version
        AUTH ann secret => (error) WRONGPASS invalid username-password pair or user is disabled.
        CLIENT SETNAME "a\nid=7" => (error) ERR Client names cannot contain spaces, newlines or special characters.
        PING => PONG
        ECHO hi => "hi"
        TIME => ["1700000000", "0"]
        "#,
    );
}

#[test]
fn an_unknown_command_is_quoted_on_one_line() {
    check(
        r#"
        nope => (error) ERR unknown command 'nope'
        nope "a\r\n+OK" b => (error) ERR unknown command 'nope', with args beginning with: 'a  +OK' 'b'
        "#,
    );
}

#[test]
fn reset_undoes_everything() {
    check(
        r#"
        SET k v => OK
        SELECT 1 => OK
        CLIENT SETNAME app => OK
        MULTI => OK
        RESET => RESET
        GET k => "v"
        CLIENT GETNAME => nil
        "#,
    );
}

#[test]
fn replies_can_be_turned_off() {
    check(
        r#"
        CLIENT REPLY SKIP =>
        INCR n =>
        INCR n => 2
        CLIENT REPLY OFF =>
        INCR n =>
        SUBSCRIBE news => >["subscribe", "news", 1]
        CLIENT REPLY ON => OK
        GET n => "3"
        "#,
    );
}

#[test]
fn a_reply_that_is_off_stays_off_while_its_command_waits() {
    check(
        r#"
        @ann CLIENT REPLY SKIP =>
        @ann BLPOP q 0 =>
        @ann ECHO next =>
        RPUSH q job => 1
        @ann => "next"
        LLEN q => 0
        @ann CLIENT REPLY OFF =>
        @ann BLPOP q 1 =>
        +1000ms
        @ann CLIENT REPLY ON => OK
        "#,
    );
}

#[test]
fn a_refused_client_reply_uses_up_a_skip() {
    check("CLIENT REPLY SKIP => \n CLIENT REPLY MAYBE => \n PING => PONG");
}

#[test]
fn clients_are_listed_and_killed() {
    let mut session = Session::new();
    session.run("@ann CLIENT SETNAME ann => OK \n @ann BLPOP q 0 => \n +2000ms");
    let list = session.strings("CLIENT LIST ID 1").concat();
    assert!(list.contains(" name=ann age=2 idle=2 flags=b db=0 "), "{list}");
    session.run(
        "CLIENT KILL TYPE normal => 1 \n CLIENT KILL 10.0.0.1:1 => (error) ERR No such client",
    );
    let ann = session.client("ann");
    assert!(session.engine.is_closing(ann));
    // Its host has yet to disconnect it.
    assert!(!session.call("CLIENT LIST").to_string().contains("name=ann"));
    assert!(session.call("INFO clients").to_string().contains("connected_clients:1\\r"));
}

#[test]
fn a_client_that_quit_without_reading_can_be_killed() {
    let mut session = Session::new();
    let ann = session.client("ann");
    session.engine.handle_input(ann, b"PING\r\nQUIT\r\n");
    session.run("CLIENT KILL ID 1 => 1 \n @ann => \n CLIENT KILL ID 1 => 0");
}

#[test]
fn a_client_over_the_limit_is_told_so() {
    let mut session = Session::new();
    session.run("CONFIG SET maxclients 1 => OK");
    let late = session.engine.connect(Peer::remote("127.0.0.1:2", "127.0.0.1:1"));
    assert_eq!(session.engine.output(late), b"-ERR max number of clients reached\r\n");
    assert!(session.engine.is_closing(late));
}
