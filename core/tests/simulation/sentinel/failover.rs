//! Finding a primary down, electing a leader, and what the leader does.

use super::*;
use crate::trace::for_seeds;

fn ip(node: Node) -> String {
    format!("10.0.0.{}", node + 1)
}

#[test]
fn a_failover_tells_of_each_step() {
    let mut world = watched(1, "", &WATCH.replace("6379 2", "6379 1"));
    world.run("c CONFIG SET replica-priority 10 => OK\n+11000ms");
    let (listener, id) = (listen(&mut world, S1), world.call(S1, "SENTINEL MYID").to_string());
    world.run("!kill a\n+4000ms");
    let (old, new) = ("m 10.0.0.1 6379", "m 10.0.0.3 6379");
    let [a, b, c] = NODES.map(|node| format!("slave {0}:6379 {0} 6379 @", ip(node)));
    let expected = format!(
        "+sdown master {old}
        +odown master {old} #quorum 1/1
        +new-epoch 1
        +try-failover master {old}
        +vote-for-leader {} 1
        +elected-leader master {old}
        +failover-state-select-slave master {old}
        +selected-slave {c} {old}
        +failover-state-send-slaveof-noone {c} {old}
        +failover-state-wait-promotion {c} {old}
        -role-change {c} {old} new reported role is master
        +promoted-slave {c} {old}
        +failover-state-reconf-slaves master {old}
        +switch-master {old} 10.0.0.3 6379
        +slave {b} {new}
        +slave {a} {new}
        +sdown {a} {new}
        +slave-reconf-sent {b} {new}
        +slave-reconf-inprog {b} {new}
        +slave-reconf-done {b} {new}
        +failover-end master {new}",
        id.trim_matches('"')
    );
    assert_eq!(events(&mut world, listener), expected.lines().map(str::trim).collect::<Vec<_>>());
    assert!(file_of(&world, 1, CONFIG_FILE).contains("replicaof 10.0.0.3 6379"));
}

#[test]
fn a_lost_primary_is_replaced_at_once_and_follows_as_soon_as_it_is_back() {
    for_seeds(24, |seed| {
        let mut world = World::new(seed);
        add_nodes(&mut world, "");
        add_sentinels(&mut world, 3, WATCH);
        world.run("a SET k v => OK");
        world.run(["!kill a", "!power a", "!freeze a"][seed as usize % 3]);
        let lost_ms = world.now_ms;
        let primary = agreed_primary(&mut world);
        assert!(primary != 0 && world.now_ms - lost_ms < 5000, "{} ms", world.now_ms - lost_ms);
        world.revive(0);
        world.run(&format!("+1500ms\na info master_host => {}\na GET k => \"v\"", ip(primary)));
    });
}

#[test]
fn the_replica_with_the_most_data_is_promoted() {
    for (behind, ahead) in [(1, 2), (2, 1)] {
        let mut world = usual("");
        world.block(0, behind);
        world.run("a SET k v => OK\n!kill a");
        assert_eq!(agreed_primary(&mut world), ahead);
    }
}

#[test]
fn a_replica_that_has_never_synced_comes_last_whatever_its_priority() {
    let mut world = usual("");
    world.run(
        "a SET k v; CONFIG SET repl-diskless-sync-delay 60 => OK; OK
        !kill b
        !start b
        b CONFIG SET replica-priority 1 => OK
        +3000ms
        !kill a",
    );
    assert_eq!(agreed_primary(&mut world), 2);
}

#[test]
fn a_replica_that_is_barred_or_long_out_of_date_is_not_promoted() {
    let mut world = watched(3, "repl-timeout 2; repl-ping-replica-period 1", WATCH);
    world.block(0, 1);
    world.run("c CONFIG SET replica-priority 0 => OK\n+20000ms");
    let listeners: Vec<_> = sentinels(&world).map(|it| listen(&mut world, it)).collect();
    world.run("!kill a\n+10000ms\nb info role => slave\nc info role => slave");
    let all: Vec<_> = listeners.into_iter().flat_map(|it| events(&mut world, it)).collect();
    assert!(all.contains(&"-failover-abort-no-good-slave master m 10.0.0.1 6379".into()));
}

#[test]
fn a_minority_cannot_replace_a_primary_even_with_its_quorum() {
    let mut world = watched(3, "", &WATCH.replace("6379 2", "6379 1"));
    world.run(
        "!isolate s1 b
        +30000ms
        s1 info master0 => name=m,status=odown,address=10.0.0.1:6379,slaves=2,sentinels=3
        s1 SENTINEL CKQUORUM m => (error) NOQUORUM 1 usable Sentinels. Not enough available Sentinels to reach the majority and authorize a failover
        s2 SENTINEL CKQUORUM m => OK 2 usable Sentinels. Quorum and failover authorization can be reached
        b info role => slave
        !heal",
    );
    assert_eq!(agreed_primary(&mut world), 0);
}

#[test]
fn a_majority_cannot_without_the_quorum() {
    watched(3, "", &WATCH.replace("6379 2", "6379 3")).run(
        "!kill s3
        !kill a
        +30000ms
        s1 info master0 => name=m,status=sdown,address=10.0.0.1:6379,…",
    );
}

#[test]
fn a_sentinel_that_has_missed_a_failover_does_not_undo_it() {
    let mut world = usual("");
    world.run("!isolate s1 a\n+20000ms\ns1 info master0 => name=m,status=ok,address=10.0.0.1:…");
    let primary = primary_by(&mut world, S1 + 1).unwrap();
    world.heal();
    assert!(primary != 0 && agreed_primary(&mut world) == primary);
}

#[test]
fn a_split_vote_is_tried_again_without_the_long_wait() {
    let mut splits = 0;
    for seed in 0..12 {
        let mut world = World::new(seed);
        add_nodes(&mut world, "");
        add_sentinels(&mut world, 3, &WATCH.replace("6379 2", "6379 1"));
        world.network.delay_ms = 150..=150;
        world.kill(0);
        world.advance(30_000);
        assert_ne!(primary_by(&mut world, S1), Some(0));
        splits += usize::from(listed(&mut world, S1, "MASTERS")[0]["config-epoch"] != "1");
    }
    assert!(splits > 0);
}

#[test]
fn groups_that_fail_together_are_all_replaced_and_share_links() {
    for_seeds(12, |seed| {
        let mut world = World::new(seed);
        add_nodes(&mut world, "");
        let other = "sentinel monitor n 10.0.0.7 6379 2; sentinel down-after-milliseconds n 1000";
        add_sentinels(&mut world, 3, &format!("{WATCH}; {other}"));
        world.add("x", "repl-diskless-sync-delay 0");
        world.add("y", "replicaof 10.0.0.7 6379");
        world.advance(13_000);
        assert_eq!(listed(&mut world, S1, "SENTINELS n")[0]["link-refcount"], "2");
        world.run("!kill a\n!kill x\n+8000ms\ny info role => master");
        assert_ne!(primary_by(&mut world, S1), Some(0));
    });
}

#[test]
fn a_forced_failover_needs_nobody_and_demotes_the_old_primary_at_once() {
    let mut world = usual("");
    world.run(
        "!kill s2
        !kill s3
        a/app PING => PONG
        s1 SENTINEL FAILOVER m; SENTINEL FAILOVER m => OK; (error) INPROG Failover already in progress
        +200ms
        a/app => closed
        a info role => slave
        !start s2
        !start s3",
    );
    assert_ne!(agreed_primary(&mut world), 0);
    world.run("!kill a\n!kill b\n!kill c\n+2000ms");
    world.run("s1 SENTINEL FAILOVER m => (error) NOGOODSLAVE No suitable replica to promote");
}

#[test]
fn stray_replicas_are_put_right_after_a_wait() {
    usual("sentinel failover-timeout m 30000").run(
        "b REPLICAOF NO ONE => OK
        c REPLICAOF 10.0.0.2 6379 => OK
        +7000ms
        b info role => master
        +13000ms
        b info master_host => 10.0.0.1
        c info master_host => 10.0.0.2
        +22000ms
        c info master_host => 10.0.0.1",
    );
}

#[test]
fn a_primary_that_calls_itself_a_replica_is_replaced() {
    let mut world = usual("");
    world.run("a REPLICAOF 10.0.0.2 6379 => OK");
    assert_ne!(agreed_primary(&mut world), 0);
}

#[test]
fn a_sentinel_that_has_stalled_only_listens_for_a_while() {
    let mut world = watched(1, "", &WATCH.replace("6379 2", "6379 1"));
    world.run(
        "!freeze s1
        +3000ms
        !thaw s1
        +20000ms
        !kill a
        +8000ms
        s1 info sentinel_tilt => 1
        s1 info master0 => name=m,status=ok,address=10.0.0.1:…
        +3000ms
        s1 info sentinel_tilt => 0",
    );
    assert_ne!(agreed_primary(&mut world), 0);
}

#[test]
fn passwords_and_renamed_commands_are_used() {
    let nodes = "requirepass secret; masterauth secret; rename-command slaveof obey";
    let config =
        format!("{WATCH}; sentinel auth-pass m secret; sentinel rename-command m slaveof obey");
    let mut world = watched(3, nodes, &config);
    for (sentinel, name) in sentinels(&world).zip(SENTINELS) {
        world.run(&format!("{name} SENTINEL CONFIG SET sentinel-user peer sentinel-pass p => OK"));
        world.call(sentinel, "ACL SETUSER peer on >p allchannels +sentinel +ping +publish");
        world.call(sentinel, "ACL SETUSER default -sentinel +sentinel|get-master-addr-by-name");
    }
    world.run("+2000ms\n!kill a\n+5000ms");
    assert_ne!(primary_by(&mut world, S1), Some(0));
}

#[test]
fn names_are_resolved_and_announced_if_asked() {
    let named = format!("{}; sentinel resolve-hostnames yes", WATCH.replace("10.0.0.1", "a"));
    let mut world = watched(3, "", &named);
    world.run(
        r#"s1 SENTINEL GET-MASTER-ADDR-BY-NAME m => ["10.0.0.1", "6379"]
        s1 SENTINEL CONFIG SET announce-hostnames yes => OK
        s1 SENTINEL GET-MASTER-ADDR-BY-NAME m => ["a", "6379"]
        s1 SENTINEL CONFIG SET resolve-hostnames no => (error) ERR 'resolve-hostnames' is needed while a is known by name
        !kill a"#,
    );
    assert_ne!(agreed_primary(&mut world), 0);
    world.start(0);
    agreed_primary(&mut world);
    world.run("+11000ms\ns1 info master0 => …slaves=2,sentinels=3");
}

#[test]
fn a_sentinel_that_has_lost_its_file_takes_the_place_of_its_old_self() {
    let mut world = usual("");
    world.kill(S1);
    let fresh = format!("protected-mode no; {WATCH}").replace("; ", "\n");
    world.machines[S1].files.replace(CONFIG_FILE, fresh.as_bytes()).unwrap();
    world.run("!start s1\n+3000ms");
    let id = world.call(S1, "SENTINEL MYID").to_string();
    let peers = listed(&mut world, S1 + 1, "SENTINELS m");
    assert!(peers.len() == 2 && peers.iter().any(|peer| id.contains(&peer["runid"])));
}

#[test]
fn the_rights_that_the_manual_lists_are_enough() {
    let manual = include_str!("../../../../docs/sentinel.md");
    let rights = manual.split('`').find(|code| code.starts_with("&__sentinel__")).unwrap();
    let login = "sentinel auth-user m watcher; sentinel auth-pass m secret";
    let mut world =
        watched(3, &format!("user watcher on >secret {rights}"), &format!("{WATCH}; {login}"));
    world.run("!kill a\n+5000ms\nb ACL LOG => []\nc ACL LOG => []");
    assert_ne!(agreed_primary(&mut world), 0);
}

#[test]
fn a_primary_that_is_loading_is_waited_for_unless_that_is_limited() {
    for (limit_ms, is_replaced) in [(0, false), (500, true)] {
        let mut world = usual(&format!("sentinel master-reboot-down-after-period m {limit_ms}"));
        world.disk_ms = 5000..=5000;
        world.run("!kill a\n!start a\n+4000ms\na GET k => (error) LOADING…");
        assert_eq!(primary_by(&mut world, S1) != Some(0), is_replaced);
    }
}
