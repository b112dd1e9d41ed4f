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
