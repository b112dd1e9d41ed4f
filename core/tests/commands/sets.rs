use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

use crate::support::{Session, check, check_events};

/// Members that give a set each of its forms.
const FORMS: [(&str, Range<u32>, &str); 3] =
    [("", 0..100, "intset"), ("m", 0..100, "listpack"), ("m", 0..3_000, "hashtable")];

/// Adds numbered members to the set `s`, and returns them.
fn fill(session: &mut Session, prefix: &str, numbers: Range<u32>) -> BTreeSet<String> {
    let members: Vec<_> = numbers.map(|number| format!("{prefix}{number}")).collect();
    session.call(&format!("SADD s {}", members.join(" ")));
    members.into_iter().collect()
}

/// The strings of a reply in which none repeats.
#[track_caller]
fn distinct(session: &mut Session, command: &str) -> BTreeSet<String> {
    let listed = session.strings(command);
    let members = BTreeSet::from_iter(listed.clone());
    assert_eq!(members.len(), listed.len(), "{command}");
    members
}

#[test]
fn members_come_and_go() {
    check(
        r#"
        SADD s b a b "" => 3
        SADD s a c => 1
        SMEMBERS s => ~["b", "a", "", "c"]
        SCARD s => 4
        SISMEMBER s a => 1
        SMISMEMBER s a z "" => [1, 0, 1]
        SREM s a z a => 1
        SSCAN s 0 MATCH ? COUNT 1 => ["0", ["b", "c"]]
        SREM s b c "" => 3
        EXISTS s => 0
        SMEMBERS s => ~[]
        SCARD s => 0
        SMISMEMBER s a => [0]
        SSCAN s 0 => ["0", []]
        "#,
    );
}

#[test]
fn integers_are_sorted_and_keep_their_spelling() {
    check(
        r#"
        SADD s 5 -70000 9223372036854775807 300 -9223372036854775808 => 5
        OBJECT ENCODING s => "intset"
        SMISMEMBER s 5 05 +5 x => [1, 0, 0, 0]
        SREM s 05 9223372036854775807 => 1
        SADD s 05 1 => 2
        OBJECT ENCODING s => "listpack"
        SMEMBERS s => ~["-9223372036854775808", "-70000", "5", "300", "05", "1"]
        "#,
    );
}

#[test]
fn forms_change_at_the_thresholds() {
    check(
        r#"
        CONFIG SET set-max-intset-entries 3 set-max-listpack-entries 2 set-max-listpack-value 4 => OK
        SADD ints 1 2 3 => 3
        OBJECT ENCODING ints => "intset"
        SADD ints 4 => 1
        OBJECT ENCODING ints => "hashtable"
        SADD words a four => 2
        SADD words a => 0
        OBJECT ENCODING words => "listpack"
        SADD words c => 1
        OBJECT ENCODING words => "hashtable"
        SADD long seven => 1
        OBJECT ENCODING long => "hashtable"
        SADD wide 12345 a => 2
        OBJECT ENCODING wide => "hashtable"
        SMISMEMBER wide 12345 a b => [1, 1, 0]
        SREM ints 1 2 3 9 => 3
        OBJECT ENCODING ints => "hashtable"
        SUNIONSTORE small ints => 1
        OBJECT ENCODING small => "intset"
        COPY words copy => 1
        SREM words a four c => 3
        EXISTS words => 0
        SCARD copy => 3
        "#,
    );
}

#[test]
fn smove_checks_both_keys_before_it_moves() {
    check(
        r#"
        SADD from a b => 2
        SET text v => OK
        SMOVE missing text a => 0
        SMOVE from text a => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        SMOVE from from a => 1
        SMOVE from to z => 0
        EXISTS to => 0
        SMOVE from to a => 1
        SMEMBERS from => ~["b"]
        SMEMBERS to => ~["a"]
        "#,
    );
}

#[test]
fn sets_combine() {
    check(
        r#"
        SADD a 9 3 x => 3
        SADD b 3 1 => 2
        SADD c 2 9 => 2
        SINTER a b => ~["3"]
        SINTER a missing => ~[]
        SUNION c missing b => ~["1", "2", "3", "9"]
        SDIFF a b missing => ~["9", "x"]
        SDIFF a a => ~[]
        SDIFF missing a => ~[]
        SINTERCARD 2 a a => 3
        SINTERCARD 2 a a LIMIT 2 => 2
        SINTERCARD 3 a b => (error) ERR Number of keys can't be greater than number of args
        SINTERCARD 1 a LIMIT -1 => (error) ERR LIMIT can't be negative
        SET out v EX 10 => OK
        SINTER missing out => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        SUNIONSTORE out c a b => 5
        SMEMBERS out => ~["2", "3", "9", "x", "1"]
        TTL out => -1
        SDIFFSTORE out out a => 2
        OBJECT ENCODING out => "intset"
        SINTERSTORE out out a => 0
        EXISTS out => 0
        "#,
    );
}

#[test]
fn algebra_matches_a_model_across_forms() {
    let (mut session, mut rng) = (Session::new(), Rng::with_seed(1));
    for _ in 0..60 {
        let sets = ["a", "b", "c"].map(|key| {
            let (prefix, len) = (["", "m"][rng.usize(..2)], [3, 40, 900][rng.usize(..3)]);
            let start = rng.u32(..40);
            let members = fill(&mut session, prefix, start..start + len);
            session.call(&format!("RENAME s {key}"));
            members
        });
        let [a, b, c] = &sets;
        let results = [("SINTER", &(a & b) & c), ("SUNION", &(a | b) | c), ("SDIFF", &(a - b) - c)];
        for (command, expected) in results {
            assert_eq!(distinct(&mut session, &format!("{command} a b c")), expected);
            session.run(&format!("{command}STORE out a b c => {}", expected.len()));
            assert_eq!(distinct(&mut session, "SMEMBERS out"), expected);
        }
    }
}

#[test]
fn random_members_come_from_the_whole_set() {
    for (prefix, numbers, encoding) in FORMS {
        let mut session = Session::new();
        let all = fill(&mut session, prefix, numbers);
        assert_eq!(session.strings("OBJECT ENCODING s"), [encoding]);
        for count in [0, 1, 20, 99, 5_000] {
            let sample = distinct(&mut session, &format!("SRANDMEMBER s {count}"));
            assert!(sample.len() == all.len().min(count) && sample.is_subset(&all));
        }
        let repeats = session.strings(&format!("SRANDMEMBER s -{}", all.len() * 20));
        assert_eq!((repeats.len(), &BTreeSet::from_iter(repeats)), (all.len() * 20, &all));
        let singles: BTreeSet<_> = (0..50).flat_map(|_| session.strings("SRANDMEMBER s")).collect();
        assert!(singles.len() > 25 && singles.is_subset(&all));
    }
}

#[test]
fn spop_takes_each_member_once() {
    for (prefix, numbers, _) in FORMS {
        let mut session = Session::new();
        let mut left = fill(&mut session, prefix, numbers);
        for (count, expected) in
            [(String::new(), 1), ((left.len() / 2).to_string(), left.len() / 2)]
        {
            let popped = session.strings(&format!("SPOP s {count}"));
            assert!(popped.len() == expected && popped.iter().all(|member| left.remove(member)));
        }
        assert_eq!(distinct(&mut session, "SPOP s 9223372036854775807"), left);
        session.run("EXISTS s => 0");
    }
}

#[test]
fn counts_are_checked() {
    check(
        r#"
        SPOP s => nil
        SPOP s 1 => ~[]
        SRANDMEMBER s => nil
        SRANDMEMBER s -5 => []
        SADD s a => 1
        SPOP s 0 => ~[]
        SPOP s -1 => (error) ERR value is out of range, must be positive
        SPOP s 1 2 => (error) ERR syntax error
        SRANDMEMBER s -2 => ["a", "a"]
        SRANDMEMBER s 1 2 => (error) ERR syntax error
        "#,
    );
}

#[test]
fn sscan_pages_through_a_large_set() {
    let mut session = Session::new();
    let mut unseen = fill(&mut session, "m", 0..1_000);
    let mut cursor = String::from("0");
    while !unseen.is_empty() {
        let mut page = session.strings(&format!("SSCAN s {cursor} COUNT 50"));
        cursor = page.remove(0);
        assert!(page.len() < 200 && page.iter().all(|member| unseen.remove(member)));
    }
}

#[test]
fn only_changes_are_logged_and_chance_is_not() {
    let mut session = Session::new();
    session.run(
        r#"
        SADD s a b c d => 4
        SADD s a => 0
        SREM s z => 0
        SMOVE s s a => 1
        SINTERSTORE missing missing => 0
        effects => SADD s a b c d
        "#,
    );
    let [one, two] = ["SPOP s", "SPOP s 2"].map(|command| session.strings(command).join(" "));
    session.call("SPOP s 1");
    session.run(&format!("effects => SREM s {one}; SREM s {two}; DEL s"));
}

#[test]
fn changes_are_announced() {
    check_events(&[
        ("SADD s a b c", "new sadd"),
        ("SADD s a", ""),
        ("SREM s z", ""),
        ("SMOVE s t a", "srem new sadd"),
        ("SUNIONSTORE t s t", "overwritten sunionstore"),
        ("SINTERSTORE u s t", "new sinterstore"),
        ("SDIFFSTORE u s t", "del"),
        ("SPOP s", "spop"),
        ("SPOP s 5", "spop del"),
        ("SREM t a b c", "srem del"),
    ]);
}
