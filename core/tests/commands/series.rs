use std::collections::BTreeMap;

use crate::support::{Session, check, check_events};

#[test]
fn samples_are_kept_in_order_of_time() {
    check(
        r#"
        TS.ADD k 20 2.5 => 20
        TS.MADD k 10 1 k 30 nan k 20 9 none 1 1 => [10, 30, (error) ERR TSDB: Error at upsert…, (error) ERR TSDB: the key is not a TSDB key]
        TS.RANGE k - + => [[10, 1.0], [20, 2.5], [30, NaN]]
        TS.REVRANGE k - 29 COUNT 1 => [[20, 2.5]]
        TS.RANGE k - + FILTER_BY_TS 30 10 FILTER_BY_VALUE 0 5 => [[10, 1.0]]
        TS.DEL k 15 + => 2
        TS.GET k => [10, 1.0]
        TS.INCRBY k 2 TIMESTAMP 11 => 11
        TS.DECRBY k 0.5 TIMESTAMP 11 => 11
        TS.GET k => [11, 2.5]
        TYPE k => TSDB-TYPE
        TS.ADD k 1 inf => (error) ERR TSDB: invalid value
        TS.ADD k -1 1 => (error) ERR TSDB: invalid timestamp, must be a nonnegative integer
        TS.GET none => (error) ERR TSDB: the key does not exist
        "#,
    );
}

#[test]
fn resp2_spells_values_as_the_module_does() {
    check(
        r#"
        HELLO 2 => […]
        TS.CREATE k => OK
        TS.MADD k 1 0 k 2 -20.5 k 3 0.25 k 4 1e21 k 5 nan => […]
        TS.RANGE k - + => [[1, 0], [2, -20.5], [3, 2.5E-1], [4, 1E21], [5, NaN]]
        "#,
    );
}

#[test]
fn a_policy_decides_on_a_time_that_is_taken() {
    for (policy, kept) in [("last", 3.0), ("first", 5.0), ("min", 3.0), ("max", 5.0), ("sum", 8.0)]
    {
        check(&format!(
            "TS.ADD k 1 5 DUPLICATE_POLICY {policy} => 1\nTS.ADD k 1 3 => 1\nTS.GET k => [1, {kept:?}]"
        ));
    }
    check(
        r#"
        TS.ADD k 10 1 DUPLICATE_POLICY last IGNORE 5 0.5 RETENTION 100 => 10
        TS.ADD k 15 1.5 => 10
        TS.ADD k 16 1.5 => 16
        TS.ADD k 115 2 => 115
        TS.ADD k 14 2 => (error) ERR TSDB: Timestamp is older than retention
        TS.RANGE k - + => [[16, 1.5], [115, 2.0]]
        "#,
    );
}

#[test]
fn each_aggregator_gives_its_figure() {
    check(
        r#"
        TS.CREATE k => OK
        TS.MADD k 0 1 k 2 nan k 4 5 k 30 7 => […]
        TS.RANGE k 0 9 AGGREGATION min,max,sum,avg,first,last,range 10 => [[0, 1.0, 5.0, 6.0, 3.0, 1.0, 5.0, 4.0]]
        TS.RANGE k 0 9 AGGREGATION count,countnan,countall,var.p,var.s,std.p 10 => [[0, 2.0, 1.0, 3.0, 4.0, 8.0, 2.0]]
        TS.RANGE k 0 4 AGGREGATION twa 10 => [[0, 3.0]]
        TS.RANGE k - + AGGREGATION sum,last,avg 15 EMPTY => [[0, 6.0, 5.0, 3.0], [15, 0.0, 5.0, NaN], [30, 7.0, 7.0, 7.0]]
        TS.REVRANGE k 3 + ALIGN start AGGREGATION count 10 BUCKETTIMESTAMP end => [[33, 1.0], [13, 1.0]]
        "#,
    );
}

#[test]
fn a_gap_of_any_length_is_answered_at_once() {
    check(
        r#"
        TS.CREATE k => OK
        TS.MADD k 0 1 k 9223372036854775807 2 => […]
        TS.RANGE k - + AGGREGATION sum 1 EMPTY => (error) ERR TSDB: EMPTY would report over ten million values…
        TS.RANGE k - + COUNT 2 AGGREGATION sum 1 EMPTY => [[0, 1.0], [1, 0.0]]
        TS.REVRANGE k - + COUNT 1 ALIGN 9223372036854775807 AGGREGATION max 9223372036854775807 => [[9223372036854775807, 2.0]]
        "#,
    );
}

#[test]
fn a_rule_follows_late_samples_removals_and_new_names() {
    check(
        r#"
        TS.CREATE k => OK
        TS.CREATE sums => OK
        TS.CREATERULE k sums AGGREGATION sum 10 => OK
        TS.MADD k 1 1 k 2 2 k 11 3 k 25 4 => […]
        TS.RANGE sums - + LATEST => [[0, 3.0], [10, 3.0], [20, 4.0]]
        TS.MADD k 3 10 k 21 20 => […]
        TS.RANGE sums - + LATEST => [[0, 13.0], [10, 3.0], [20, 24.0]]
        TS.DEL k 2 2 => 1
        TS.DEL k 20 + => 2
        TS.RANGE sums - + => [[0, 11.0]]
        TS.GET sums LATEST => [10, 3.0]
        RENAME k source => OK
        RENAME sums target => OK
        TS.ADD source 40 1 => 40
        TS.RANGE target - + => [[0, 11.0], [10, 3.0]]
        COPY source copy => 1
        TS.ADD copy 99 1 => 99
        TS.GET target => [10, 3.0]
        DEL target => 1
        TS.CREATE target => OK
        TS.ADD source 50 1 => 50
        TS.RANGE target - + LATEST => []
        TS.DELETERULE source target => (error) ERR TSDB: compaction rule does not exist
        "#,
    );
}

#[test]
fn labels_find_a_series_whatever_has_become_of_its_key() {
    check(
        r#"
        TS.ADD a 1 1 LABELS kind t floor 1 => 1
        TS.ADD b 1 2 LABELS kind t floor 2 => 1
        TS.ADD c 1 4 LABELS kind t => 1
        TS.QUERYINDEX kind=t floor!=1 => ~["b", "c"]
        TS.QUERYINDEX kind=(t,u) floor= => ~["c"]
        TS.QUERYINDEX floor!= => (error) ERR TSDB: please provide at least one matcher
        TS.MGET SELECTED_LABELS floor FILTER floor=2 => {"b": [{"floor": "2"}, [1, 2.0]]}
        TS.MRANGE - + FILTER kind=t GROUPBY kind REDUCE sum => {"kind=t": [{}, {"reducers": ["sum"]}, {"sources": ["a", "b", "c"]}, [[1, 7.0]]]}
        RENAME a d => OK
        COPY b e => 1
        SET b text => OK
        TS.ALTER c LABELS kind u => OK
        TS.QUERYINDEX kind=t => ~["d", "e"]
        MOVE d 1 => 1
        PEXPIRE e 10 => 1
        +11ms
        TS.QUERYINDEX kind=t => ~[]
        SWAPDB 0 1 => OK
        TS.QUERYINDEX kind=t => ~["d"]
        ACL SETUSER ann on nopass +@all ~a* => OK
        AUTH ann x => OK
        TS.MGET FILTER kind=t => (error) NOPERM TSDB: …
        EVAL "return redis.call('TS.MGET', 'FILTER', 'kind=t')" 0 => (error) NOPERM TSDB: …
        "#,
    );
}

#[test]
fn the_log_leaves_nothing_to_the_clock_or_the_settings() {
    let terms = "CHUNK_SIZE 4096 ENCODING COMPRESSED DUPLICATE_POLICY block IGNORE 0 0 LABELS";
    check(&format!(
        r#"
        CONFIG SET ts-compaction-policy max:1s:1d ts-retention-policy 5000 => OK
        TS.ADD k * 1 => 1700000000000
        effects => MULTI; TS.CREATE k RETENTION 5000 {terms}; TS.CREATE k_MAX_1000 RETENTION 86400000 {terms} aggregation MAX time_bucket 1000; TS.CREATERULE k k_MAX_1000 AGGREGATION MAX 1000 0; TS.ADD k 1700000000000 1; EXEC
        TS.INCRBY k 2 => 1700000000000
        effects => TS.INCRBY k 2 TIMESTAMP 1700000000000
        CONFIG GET ts-compaction-policy => {{"ts-compaction-policy": "max:1s:1d"}}
        "#
    ));
}

#[test]
fn each_write_raises_its_event() {
    check_events(&[
        ("TS.CREATE k", "new ts.create"),
        ("TS.CREATE sums", "new ts.create"),
        ("TS.CREATERULE k sums AGGREGATION sum 10", "ts.createrule:src ts.createrule:dest"),
        ("TS.ADD k 1 1", "ts.add"),
        ("TS.INCRBY k 1 TIMESTAMP 10", "ts.add:dest ts.incrby"),
        ("TS.ALTER k RETENTION 0", "ts.alter"),
        ("TS.DEL k 1 1", "ts.del"),
        ("TS.DELETERULE k sums", "ts.deleterule:src ts.deleterule:dest"),
    ]);
}

#[test]
fn a_target_is_always_the_aggregate_of_its_source() {
    let mut rng = fastrand::Rng::with_seed(5);
    for aggregator in ["sum", "min", "max", "count", "first", "last", "avg", "range", "countall"] {
        let (mut session, mut model) = (Session::new(), BTreeMap::new());
        session.run(&format!(
            "TS.CREATE k DUPLICATE_POLICY last => OK\nTS.CREATE t => OK\n\
             TS.CREATERULE k t AGGREGATION {aggregator} 50 7 => OK"
        ));
        for _ in 0..700 {
            let last = model.keys().next_back().copied().unwrap_or(0);
            let (time, value) = (rng.i64(0..=last), rng.i8(..));
            match rng.u8(..40) {
                0 => {
                    let (end, before) = (time + rng.i64(0..200), model.len());
                    model.retain(|at, _| !(time..=end).contains(at));
                    session.run(&format!("TS.DEL k {time} {end} => {}", before - model.len()));
                }
                draw => {
                    let time = if draw < 10 { time } else { last + rng.i64(1..30) };
                    model.insert(time, value);
                    session.run(&format!("TS.ADD k {time} {value} => {time}"));
                }
            }
        }
        let rows = session.call(&format!("TS.RANGE k - + ALIGN 7 AGGREGATION {aggregator} 50"));
        assert_eq!(session.call("TS.RANGE t - + LATEST"), rows, "{aggregator}");
    }
}
