//! Search covers every shard.

use std::collections::BTreeSet;

use ruddle_core::Reply;

use super::{add, run, settle, three_shards};
use crate::machine::PORT;
use crate::world::{Node, World};

const INDEX: &str = "FT.CREATE i SCHEMA text TEXT kind TAG n NUMERIC \
                     v VECTOR FLAT 6 TYPE UINT8 DIM 1 DISTANCE_METRIC L2";

/// Gives 24 documents to the shards in turn, or all to one node.
fn fill(world: &mut World, shards: &[Node]) {
    assert_eq!(world.call(shards[0], INDEX).to_string(), "OK");
    for n in 0..24 {
        let (tag, kind) = (["bar", "c", "foo"][n % 3], ["odd", "even", "rare"][n * n % 7 % 3]);
        let text = format!("{}{kind}ish", "tea,".repeat(n + 1));
        let vector = char::from(b'A' + (n * 7 % 24) as u8);
        let command = format!("HSET {{{tag}}}{n} text {text} kind {kind} n {n} v {vector}");
        assert_eq!(world.call(shards[n % shards.len()], &command), Reply::Integer(4));
    }
}

#[test]
fn any_node_answers_as_one_with_all_the_keys_would() {
    let (cluster, single) = (&mut three_shards(4, ""), &mut World::new(1));
    single.add("a", "save \"\"");
    fill(cluster, &[0, 1, 2]);
    fill(single, &[0]);
    cluster.advance(100);
    let near = "PARAMS 2 v A DIALECT 2";
    for command in [
        "FT.SEARCH i tea SCORER DISMAX WITHSCORES LIMIT 2 5",
        "FT.SEARCH i @kind:{even} SORTBY n DESC WITHSORTKEYS RETURN 1 kind LIMIT 1 3",
        "FT.SEARCH i * LIMIT 0 0",
        &format!("FT.SEARCH i '*=>[KNN 5 @v $v AS d]' SORTBY n RETURN 1 n LIMIT 0 4 {near}"),
        &format!("FT.SEARCH i '*=>[KNN 5 @v $v AS d]' SORTBY d RETURN 1 d {near}"),
        &format!("FT.AGGREGATE i '*=>[KNN 5 @v $v AS d]' GROUPBY 0 REDUCE SUM 1 @d {near}"),
        "FT.AGGREGATE i * GROUPBY 1 @kind REDUCE AVG 1 @n REDUCE QUANTILE 2 @n 0.5 SORTBY 1 @kind",
        "FT.AGGREGATE i * LOAD * FILTER @n>3 SORTBY 2 @n DESC LIMIT 1 2",
        "FT.HYBRID i SEARCH tea SCORER DISMAX VSIM @v $v KNN 2 K 4 COMBINE RRF 2 WINDOW 6 \
         LOAD 2 @n @__score SORTBY 1 @n PARAMS 2 v A",
        "FT.TAGVALS i kind",
        "FT.SPELLCHECK i 'evenisx oddish'",
    ] {
        let wanted = single.call(0, command).to_string();
        for node in 0..4 {
            assert_eq!(cluster.call(node, command).to_string(), wanted, "{command}");
        }
    }
    cluster.run(
        "b FT.SEARCH i ( => (error) SEARCH_SYNTAX …
         b FT.INFO i => …num_docs, 24,…
         b FT.PROFILE i AGGREGATE QUERY * LIMIT 0 0 => [[24], …Index…8…Index…8…Index…8…Coordinator…",
    );
}

#[test]
fn pages_of_equal_scores_do_not_overlap_whichever_node_gives_them() {
    let world = &mut three_shards(3, "");
    fill(world, &[0, 1, 2]);
    let page = |n: usize| {
        let command = format!("FT.SEARCH i * SCORER DOCSCORE NOCONTENT LIMIT {} 4", 4 * n);
        let Reply::Array(keys) = world.call(n % 3, &command) else { panic!("{command}") };
        keys.into_iter().skip(1).map(|key| key.to_string())
    };
    assert_eq!((0..6).flat_map(page).collect::<BTreeSet<_>>().len(), 24);
}

#[test]
fn a_cursor_has_the_rows_of_every_shard() {
    let world = &mut three_shards(3, "");
    fill(world, &[0, 1, 2]);
    let (mut command, mut count) = ("FT.AGGREGATE i * LOAD 1 @n WITHCURSOR COUNT 5".to_owned(), 0);
    while let Some(Reply::Array(reply)) = world.try_call(1, &command)
        && let [Reply::Array(rows), id] = &reply[..]
    {
        (command, count) = (format!("FT.CURSOR READ i {id}"), count + rows.len() - 1);
    }
    assert_eq!((&*command, count), ("FT.CURSOR READ i 0", 24));
}

#[test]
fn a_change_to_a_definition_reaches_every_shard_and_its_replicas() {
    run(
        &mut three_shards(6, "appendonly yes; appendfsync always"),
        r#"a FT.CREATE i SCHEMA t TEXT; FT.ALIASADD j i => OK; OK
        b FT.SYNUPDATE j pets dog cat; FT.ALTER i SCHEMA ADD n NUMERIC => OK; OK
        c FT.DICTADD d word; HSET foo t cat n 1 => 1; 2
        a HSET bar t dog n 2; FT.DICTDUMP d => 2; ["word"]
        e FT.SEARCH j dog NOCONTENT SORTBY n => [2, "foo", "bar"]
        c FT.CREATE i SCHEMA t TAG => (error) SEARCH_INDEX_EXISTS …
        b MULTI; FT.SEARCH i *; EXEC => OK; QUEUED; [(error) Cannot perform `FT.SEARCH`: Cannot block]
        b FT.DROPINDEX i DD => OK
        f FT._LIST; DBSIZE => []; 0"#,
    );
}

#[test]
fn a_shard_that_is_down_is_an_error_and_a_repeat_makes_up_for_it() {
    run(
        &mut three_shards(3, "appendonly yes; cluster-require-full-coverage no"),
        r#"a FT.CREATE old SCHEMA t TEXT => OK
        +1500ms
        !kill c
        a FT.SEARCH old * => (error) ERR the shard at 10.0.0.3:6379 has not given its part…
        a FT.CREATE new SCHEMA t TEXT => (error) ERR the shard at 10.0.0.3:6379 …
        a FT.ALTER old SCHEMA ADD n NUMERIC => (error) ERR the shard at 10.0.0.3:6379 …
        !start c
        +3000ms
        a FT.SEARCH new * => (error) …Index not found: new
        a FT.CREATE new SCHEMA t TEXT => (error) SEARCH_INDEX_EXISTS …
        a FT.SEARCH old * => (error) SEARCH_INDEX_MISMATCH …
        a FT.ALTER old SCHEMA ADD n NUMERIC => (error) SEARCH_QUERY_BAD Duplicate field…
        a FT.SEARCH new *; FT.SEARCH old * => [0]; [0]"#,
    );
}

#[test]
fn a_user_cannot_reach_other_keys_through_another_shard() {
    run(
        &mut three_shards(3, ""),
        r#"a ACL SETUSER ann on nopass ~ann:* +@all => OK
        a FT.SHARDWRITE FT.CREATE i PREFIX 1 ann: SCHEMA t TEXT => OK
        b FT.SHARDWRITE FT.CREATE i SCHEMA t TEXT; FT.SHARDWRITE FT.CREATE j SCHEMA t TEXT => OK; OK
        c FT.SHARDWRITE FT.CREATE i SCHEMA t TEXT => OK
        b HSET c t secret => 1
        a/ann AUTH ann x; FT.SEARCH i * => OK; (error) SEARCH_INDEX_MISMATCH …
        a/ann FT.DROPINDEX j DD => (error) SEARCH_INDEX_NOT_FOUND …
        b EXISTS c => 1"#,
    );
}

#[test]
fn a_new_shard_gets_the_definitions_with_its_first_slots() {
    let world = &mut three_shards(3, "");
    world.run(
        "a FT.CREATE i SCHEMA t TEXT; FT.ALIASADD j i; FT.SYNUPDATE i pets dog cat => OK; OK; OK
         a FT.DICTADD words one; HSET bar t dog => 1; 1",
    );
    let new = add(world, "");
    world.call(new, &format!("CLUSTER MEET 10.0.0.1 {PORT}"));
    settle(world);
    world.run(
        r#"d CLUSTER MIGRATION IMPORT 5061 5061 => "…"
        +500ms
        d DBSIZE; FT.DICTDUMP words => 1; ["one"]
        b FT.SEARCH j cat NOCONTENT => [1, "bar"]
        d CLUSTER MIGRATION IMPORT 0 10 => "…"
        +500ms
        d CLUSTER MIGRATION STATUS ALL => [[…"0-10"…"completed"…"5061-5061"…
        d _FT._RESTOREIFNX SCHEMA 26 nonsense => (error) ERR the definition of that index cannot be read"#,
    );
}
