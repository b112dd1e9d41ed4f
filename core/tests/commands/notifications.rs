use crate::support::{Session, check};

#[test]
fn both_channels_and_only_the_chosen_classes() {
    check(
        r#"
        CONFIG SET notify-keyspace-events KE$ => OK
        @ear PSUBSCRIBE __key* => >["psubscribe", "__key*", 1]
        SET k v => OK
        DEL k => 1
        @ear => >["pmessage", "__key*", "__keyspace@0__:k", "set"]; >["pmessage", "__key*", "__keyevent@0__:set", "k"]
        CONFIG SET notify-keyspace-events KEg$lshzxetda => OK
        CONFIG GET notify-keyspace-events => {"notify-keyspace-events": "AKE"}
        "#,
    );
}

#[test]
fn the_life_of_a_key() {
    let mut session = Session::new();
    session.run("CONFIG SET notify-keyspace-events KAnmoc => OK");
    session.run(r#"SUBSCRIBE __keyspace@0__:k => >["subscribe", "__keyspace@0__:k", 1]"#);
    session.run(
        r#"
        @user GET k => nil
        @user SADD k a => 1
        @user SREM k a => 1
        @user RPUSH k a => 1
        @user SET k v PX 10 => OK
        +11ms
        "#,
    );
    let events = [
        "keymiss",
        "new",
        "sadd",
        "srem",
        "del",
        "new",
        "rpush",
        "overwritten",
        "type_changed",
        "set",
        "expire",
        "expired",
    ];
    let heard = events.map(|event| format!(r#">["message", "__keyspace@0__:k", "{event}"]"#));
    session.run(&format!("=> {}", heard.join("; ")));
}

#[test]
fn the_fields_of_a_hash_are_named_in_each_of_four_ways() {
    check(
        r#"
        CONFIG SET notify-keyspace-events hSTIV => OK
        @ear PSUBSCRIBE * => >["psubscribe", "*", 1]
        HSET k a 1 bc 2 => 2
        @ear => >["pmessage", "*", "__subkeyspace@0__:k", "hset|1:a,2:bc"]; >["pmessage", "*", "__subkeyevent@0__:hset", "1:k|1:a,2:bc"]; >["pmessage", "*", "__subkeyspaceitem@0__:k\na", "hset"]; >["pmessage", "*", "__subkeyspaceitem@0__:k\nbc", "hset"]; >["pmessage", "*", "__subkeyspaceevent@0__:hset|k", "1:a,2:bc"]
        CONFIG SET notify-keyspace-events AS => OK
        HDEL k a missing => 1
        HPEXPIRE k 10 FIELDS 2 bc missing => [1, -2]
        +100ms
        @ear => >["pmessage", "*", "__subkeyspace@0__:k", "hdel|1:a"]; >["pmessage", "*", "__subkeyspace@0__:k", "hexpire|2:bc"]; >["pmessage", "*", "__subkeyspace@0__:k", "hexpired|2:bc"]
        "#,
    );
}
