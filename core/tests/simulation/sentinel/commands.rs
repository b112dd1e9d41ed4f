//! What a sentinel answers. tests/clients compares the same with Redis's.

use super::*;

fn alone() -> World {
    watched(1, "", WATCH)
}

#[test]
fn a_sentinel_and_a_server_have_different_commands() {
    alone().run(
        r#"s1 DBSIZE => (error) ERR unknown command 'DBSIZE'
        s1 CONFIG GET port => (error) ERR unknown command 'CONFIG'…
        s1 COMMAND COUNT => 15
        s1 ROLE => ["sentinel", ["m"]]
        s1 info redis_mode => sentinel
        s1 info used_memory =>
        s1 PUBLISH news x => (error) ERR Only HELLO messages are accepted by Sentinel instances.
        s1 HELLO 3 => {…"mode": "sentinel", "modules": []}
        s1 SENTINEL MASTER m => {"name": "m", "ip": "10.0.0.1", "port": "6379", …"flags": "master", …}
        s1 SENTINEL GET-MASTER-ADDR-BY-NAME n => nil
        a SENTINEL MASTERS => (error) ERR unknown command 'SENTINEL'…
        a COMMAND INFO sentinel => [nil]
        a info sentinel_masters =>
        s1 SHUTDOWN => closed"#,
    );
}

#[test]
fn an_epoch_gets_one_vote_even_across_a_restart() {
    let [x, y] = ["x", "y"].map(|letter| letter.repeat(40));
    let ask = "s1 SENTINEL IS-MASTER-DOWN-BY-ADDR 10.0.0.1 6379";
    alone().run(&format!(
        r#"{ask} 5 * => [0, "*", 0]
        {ask} 5 {x} => [0, "{x}", 5]
        {ask} 5 {y} => [0, "{x}", 5]
        {ask} 4 {y} => [0, "{x}", 5]
        !power s1
        !start s1
        {ask} 5 {y} => [0, "*", 5]
        s1 SENTINEL RESET m => 1
        {ask} 5 {y} => [0, "*", 5]
        s1 SENTINEL REMOVE m; SENTINEL MONITOR m 10.0.0.1 6379 2 => OK; OK
        {ask} 5 {y} => [0, "*", 5]
        {ask} 6 {y} => [0, "{y}", 6]
        {ask} -1 {y} => (error) ERR value is out of range, must be positive
        {ask} 7 "a b" => (error) ERR a sentinel's id is 40 letters and digits
        s1 SENTINEL IS-MASTER-DOWN-BY-ADDR 10.0.0.2 6379 7 {x} => [0, "*", 0]
        {ask} 9223372036854775807 {x} => [0, "{x}", 9223372036854775807]
        +200ms
        s1 SENTINEL FAILOVER m => (error) ERR There is no later epoch"#
    ));
}

#[test]
fn a_vote_that_cannot_be_saved_is_neither_told_nor_counted() {
    let mut world = watched(1, "", &WATCH.replace("6379 2", "6379 1"));
    let (files, good) = (world.machines[S1].files.clone(), file_of(&world, S1, CONFIG_FILE));
    files.replace(CONFIG_FILE, b"nonsense").unwrap();
    let x = "x".repeat(40);
    world.run(&format!(
        r#"s1 SENTINEL SET m failover-timeout 2000 => (error) ERR Failed to save config file. Check server logs.
        +1100ms
        s1 SENTINEL IS-MASTER-DOWN-BY-ADDR 10.0.0.1 6379 1 {x} => [0, "*", 1]
        !kill a
        +20000ms
        b info role => slave
        c info role => slave"#
    ));
    files.replace(CONFIG_FILE, good.as_bytes()).unwrap();
    assert_ne!(agreed_primary(&mut world), 0);
}

#[test]
fn a_change_of_settings_is_whole_or_not_at_all() {
    alone().run(
        r#"s1 SENTINEL SET m quorum 7 parallel-syncs 0 => (error) ERR Invalid argument '0' for SENTINEL SET 'parallel-syncs'
        s1 SENTINEL SET m quorum 7 rename-command a => (error) ERR Unknown option or number of arguments for SENTINEL SET 'rename-command'
        s1 SENTINEL SET m quorum 7 notification-script /hang => (error) ERR Reconfiguration of scripts path is denied…
        s1 SENTINEL MASTER m => […"quorum", "2"…]
        s1 SENTINEL CONFIG SET announce-port 1 announce-ip "a,b" => (error) ERR Invalid value 'a,b' to SENTINEL CONFIG SET 'announce-ip'
        s1 SENTINEL CONFIG GET announce-p* => ["announce-port", "0"]
        s1 SENTINEL DEBUG info-period 5 ping-period 0 => (error) ERR Invalid argument '0' for SENTINEL DEBUG 'ping-period'
        s1 SENTINEL DEBUG => ["INFO-PERIOD", "10000"…]
        s1 SENTINEL MONITOR "a,b" 10.0.0.1 6379 1 => (error) ERR a master's name must not…
        s1/ear SUBSCRIBE +set => ["subscribe", "+set", 1]
        s1 SENTINEL SET m Quorum 7 auth-pass secret => OK
        s1/ear => […"master m 10.0.0.1 6379 Quorum 7"]; […"master m 10.0.0.1 6379 auth-pass ******"]"#,
    );
}

#[test]
fn damaged_greetings_are_ignored() {
    let mut world = alone();
    let good = format!("10.0.0.9,6379,{},3,m,10.0.0.2,6379,3", "x".repeat(40));
    for at in 0..8 {
        for wrong in ["", "\\xff", "-1 2", "1,2"] {
            let mut parts: Vec<_> = good.split(',').collect();
            parts[at] = wrong;
            world.call(0, &format!("PUBLISH __sentinel__:hello \"{}\"", parts.join(",")));
        }
    }
    world.run(&format!(
        "+100ms
        s1 info master0 => name=m,status=ok,address=10.0.0.1:6379,slaves=2,sentinels=1
        c PUBLISH __sentinel__:hello {good} => 1…
        s1 info master0 => name=m,status=ok,address=10.0.0.2:6379,slaves=2,sentinels=2"
    ));
}

#[test]
fn reset_forgets_members_that_are_gone_and_remove_drops_the_links() {
    usual("").run(
        "!kill c
        !kill s3
        s1 SENTINEL RESET [m] => 1
        +3000ms
        s1 info master0 => …slaves=1,sentinels=2
        !kill s2
        s1 SENTINEL REMOVE m => OK
        a PUBSUB NUMSUB __sentinel__:hello => […, 0]
        s1 SENTINEL MASTERS => []",
    );
}
