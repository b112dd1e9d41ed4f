//! Search indexes, which a replica keeps for itself from the keys.

use super::{converge, group};

#[test]
fn definitions_reach_a_replica_by_the_stream_and_by_a_full_sync() {
    let mut world = group(1, "");
    world.run(
        r#"a FT.CREATE films SCHEMA title TEXT; FT.ALIASADD all films => OK; OK
        a FT.SYNUPDATE films g film movie; FT.DICTADD names alien => OK; 1
        a HSET f title "A film" v ab => 2
        a FT.ALTER films SCHEMA ADD v VECTOR HNSW 6 TYPE INT8 DIM 2 DISTANCE_METRIC L2 => OK"#,
    );
    let checks = r#"b FT.SEARCH all "movie=\x3e[KNN 1 @v $v]" PARAMS 2 v aa NOCONTENT DIALECT 2 => [1, "f"]
        b FT.DICTDUMP names => ["alien"]
        b FT.CREATE own SCHEMA t TAG => (error) READONLY …"#;
    converge(&mut world, 0);
    world.run(checks);
    world.run(
        r#"b REPLICAOF NO ONE; FT.DROPINDEX films; FT.CREATE stray SCHEMA t TAG => OK; OK; OK
        b REPLICAOF a 6379 => OK
        a info sync_full => 2
        b FT.INFO stray => (error) SEARCH_INDEX_NOT_FOUND …"#,
    );
    world.run(checks);
    world.run("a FT.DROPINDEX films DD => OK");
    converge(&mut world, 0);
    world.run("b FT.INFO all => (error) SEARCH_INDEX_NOT_FOUND …");
}
