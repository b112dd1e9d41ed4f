use crate::support::check;

#[test]
fn channels_patterns_and_shard_channels() {
    check(
        r#"
        @ann SUBSCRIBE news sport => >["subscribe", "news", 1]; >["subscribe", "sport", 2]
        @ann PSUBSCRIBE n* => >["psubscribe", "n*", 3]
        @bob SSUBSCRIBE news => >["ssubscribe", "news", 1]
        PUBLISH news hi => 2
        SPUBLISH news psst => 1
        @ann => >["message", "news", "hi"]; >["pmessage", "n*", "news", "hi"]
        @bob => >["smessage", "news", "psst"]
        PUBSUB CHANNELS s* => ["sport"]
        PUBSUB NUMSUB news none => ["news", 1, "none", 0]
        PUBSUB NUMPAT => 1
        PUBSUB SHARDCHANNELS => ["news"]
        @ann UNSUBSCRIBE => >["unsubscribe", "news", 2]; >["unsubscribe", "sport", 1]
        @ann UNSUBSCRIBE => >["unsubscribe", nil, 1]
        @bob QUIT => OK
        SPUBLISH news psst => 0
        "#,
    );
}

#[test]
fn a_resp2_subscriber_may_do_little_else() {
    let mut session = crate::support::Session::new();
    session.call("HELLO 2");
    session.run(
        r#"
        SUBSCRIBE news => ["subscribe", "news", 1]
        GET k => (error) ERR Can't execute 'get': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context
        @ann PUBLISH news hi => 1
        PING => ["message", "news", "hi"]; ["pong", ""]
        RESET => RESET
        GET k => nil
        "#,
    );
}

#[test]
fn a_message_to_oneself_follows_the_reply() {
    check(
        r#"
        SUBSCRIBE news => >["subscribe", "news", 1]
        MULTI => OK
        PUBLISH news hi => QUEUED
        PING => QUEUED
        EXEC => [1, PONG]; >["message", "news", "hi"]
        "#,
    );
}
