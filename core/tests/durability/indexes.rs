//! Search indexes in snapshots and logs.

use fastrand::Rng;
use ruddle_core::storage::{ExportFor, Notice};

use crate::disk::Disk;
use crate::host::*;

const DEFINITIONS: &str = r#"
    FT.CREATE books PREFIX 1 b: FILTER "@year > 1800" LANGUAGE german STOPWORDS 1 der SCHEMA title TEXT WEIGHT 2 year NUMERIC SORTABLE => OK
    FT.ALTER books SCHEMA ADD NOINDEX TAG SEPARATOR / CASESENSITIVE INDEXMISSING => OK
    FT.CREATE places ON JSON SCHEMA $.at AS at GEO $.area AS area GEOSHAPE FLAT $.v[*] AS v VECTOR HNSW 8 TYPE INT8 DIM 2 DISTANCE_METRIC L2 M 4 => OK
    FT.ALIASADD library books; FT.SYNUPDATE books g turm burg; FT.DICTADD names kafka => OK; OK; 1
"#;

const DOCUMENTS: &str = r#"
    HSET b:1 title "Der Turm" year 1925 NOINDEX A/b; HSET b:2 title Burg year 1700 => 3; 2
    JSON.SET p $ '{"at": "2,48", "area": "POINT(1 1)", "v": [[1, 2], [9, 9]]}' => OK
"#;

const CHECKS: &str = r#"
    HELLO 2 => …
    FT.SEARCH library "burg @NOINDEX:{A}" NOCONTENT => [1, "b:1"]
    FT.SEARCH books der NOCONTENT; FT.SEARCH books @NOINDEX:{a} NOCONTENT => [0]; [0]
    FT.SEARCH places "(@at:[2 48 1 m] @area:[INTERSECTS $s])=\x3e[KNN 1 @v $v AS d]" PARAMS 4 s "POINT(1 1)" v "\x09\x07" RETURN 1 d DIALECT 2 => [1, "p", ["d", "4"]]
    FT.DICTDUMP names => ["kafka"]
"#;

const REWRITE: &str = "BGREWRITEAOF => Background append only file rewriting started";

fn filled(settings: &str) -> Host {
    let mut host = Host::fresh(settings);
    host.run(DEFINITIONS).run(DOCUMENTS).run(CHECKS);
    host
}

#[test]
fn definitions_come_back_from_the_log_and_from_its_base() {
    let mut host = filled(LOG).restart(LOG);
    host.run(CHECKS).run(REWRITE);
    let mut host = host.restart(LOG);
    host.run(CHECKS).run("FT.DROPINDEX places DD; FT.ALIASDEL library => OK; OK");
    host.restart(LOG)
        .run("HELLO 2; FT._LIST; EXISTS p; FT.ALIASADD library books => …; [books]; 0; OK");
}

#[test]
fn definitions_come_back_from_a_snapshot() {
    let mut host = filled("appendonly=no, enable-debug-command=yes");
    host.run("DEBUG RELOAD => OK").run(CHECKS);
    host.restart(NO_LOG).run(CHECKS);
}

#[test]
fn an_import_replaces_the_indexes_and_is_logged() {
    let rdb = filled(NO_LOG).engine.export_rdb().unwrap().unwrap();
    let mut host = Host::fresh(LOG);
    host.run(
        "FT.CREATE books SCHEMA a TAG; FT.CREATE old SCHEMA a TAG; FT.DICTADD names x => OK; OK; 1",
    );
    host.engine.import_rdb(&rdb, usize::MAX).unwrap();
    host.run(CHECKS).run("FT.CREATE old SCHEMA a TAG => OK");
    host.restart(LOG).run(CHECKS);
}

#[test]
fn the_log_of_redis_is_replayed() {
    let log = resp(
        "SELECT 0; _FT._CREATEIFNX a SCHEMA t TAG; _FT._CREATEIFNX a SCHEMA u TAG; \
         FT._CREATEIFNX b SCHEMA t TAG; _FT._ALTERIFNX a SCHEMA ADD n NUMERIC; HSET k n 1; \
         _FT._ALIASADDIFNX c a; _FT._ALIASDELIFX d; _FT._DROPINDEXIFX b _FORCEKEEPDOCS; \
         _FT._DROPINDEXIFX b _FORCEKEEPDOCS",
    );
    let mut disk = Disk::default();
    disk.write("appendonly.aof", log.as_bytes());
    Host::open(disk, LOG).run(
        r#"
        HELLO 2 => …
        FT._LIST; FT.SEARCH c "@n:[1 1]" NOCONTENT => [a]; [1, "k"]
        "#,
    );
}

#[test]
fn only_an_export_for_redis_8_has_the_definitions() {
    for (reader, left_out) in [(ExportFor::Redis, 0), (ExportFor::Redis7, 4)] {
        let mut host = filled(NO_LOG);
        host.engine.export("out.rdb", reader);
        host.settle();
        let Some(Notice::Exported(Ok(list))) = host.notices.pop() else { panic!("no export") };
        assert_eq!(list.len(), left_out);
        assert!(list.first().is_none_or(|it| it.to_string() == r#"the search index "books""#));
        let mut disk = Disk::default();
        disk.write("dump.rdb", host.disk.read("out.rdb"));
        Host::open(disk, NO_LOG).run(if left_out == 0 {
            CHECKS
        } else {
            "HELLO 2; FT._LIST => …; []"
        });
    }
}

/// Every later version must read these bytes.
const SNAPSHOT: &[u8] = include_bytes!("indexes.rdb");

#[test]
fn the_stored_form_is_pinned() {
    let rdb = filled("appendonly=no, rdbcompression=no").engine.export_rdb().unwrap().unwrap();
    let before_keys = |rdb: &[u8]| {
        let end = rdb.windows(3).position(|it| it == b"\xfe\0\xfb").unwrap();
        rdb[..end].escape_ascii().to_string()
    };
    assert_eq!(before_keys(&rdb), before_keys(SNAPSHOT));
    let mut disk = Disk::default();
    disk.write("dump.rdb", SNAPSHOT);
    Host::open(disk, NO_LOG).run(CHECKS);
}

#[test]
fn a_damaged_definition_is_refused_or_read_and_never_panics() {
    let mut host = Host::fresh(NO_LOG);
    let mut refusals = 0;
    for (at, bit) in (9..SNAPSHOT.len() - 8).zip([1, 0x10].into_iter().cycle()) {
        let mut rdb = SNAPSHOT.to_vec();
        rdb[at] ^= bit;
        // A checksum of zero is not checked.
        rdb[SNAPSHOT.len() - 8..].fill(0);
        refusals += usize::from(host.engine.import_rdb(&rdb, usize::MAX).is_err());
    }
    assert!((100..SNAPSHOT.len() - 20).contains(&refusals), "{refusals}");
}

const SMALL_LOG: &str = "appendonly=yes, save=, auto-aof-rewrite-min-size=1mb";

/// With `EF_RUNTIME 1`, a search of so sparse a graph depends on its every link.
fn rough_answers(host: &mut Host) -> Vec<String> {
    let mut rng = Rng::with_seed(2);
    let search = |_| {
        let query = r#""*=\x3e[KNN 1 @v $v EF_RUNTIME 1]" NOCONTENT DIALECT 2 PARAMS 2 v"#;
        host.call(&format!("FT.SEARCH near {query} {}", vector(&mut rng)))
    };
    (0..50).map(search).collect()
}

fn vector(rng: &mut Rng) -> String {
    (0..16).map(|_| rng.alphanumeric()).collect()
}

fn with_graph(settings: &str) -> Host {
    let (mut host, mut rng) = (Host::fresh(settings), Rng::with_seed(1));
    host.run("FT.CREATE near SCHEMA v VECTOR HNSW 10 TYPE UINT8 DIM 16 DISTANCE_METRIC L2 M 2 EF_CONSTRUCTION 4 => OK");
    (0..700).for_each(|key| _ = host.call(&format!("HSET {key} v {}", vector(&mut rng))));
    host
}

#[test]
fn a_graph_comes_back_with_its_links() {
    let mut host = with_graph(NO_LOG);
    let answers = rough_answers(&mut host);
    host.run("SAVE => OK");
    let mut host = host.restart(SMALL_LOG);
    let restored = rough_answers(&mut host);
    // Slots are in another order now, which only changes where a search starts.
    assert!(answers.iter().zip(&restored).filter(|(one, other)| one == other).count() > 40);
    // No linking was done that a rewrite would have to keep, beyond the one that starts the log.
    host.advance(1000);
    assert_eq!(host.info("aof_rewrites"), "1");
}

#[test]
fn a_log_that_is_slow_to_replay_is_rewritten_early_and_at_the_close() {
    let has_graph = |disk: &Disk| {
        let base = disk.names().into_iter().find(|name| name.ends_with(".base.rdb")).unwrap();
        disk.read(base).windows(11).any(|it| it == b"ruddle-hnsw")
    };
    assert!(has_graph(&with_graph(SMALL_LOG).disk));
    assert!(!has_graph(&with_graph(LOG).close()));

    let mut host = with_graph(LOG);
    host.call(&format!("SET ballast {}", "x".repeat(4 << 20)));
    host.run(
        r#"CONFIG SET auto-aof-rewrite-percentage 1000000000 auto-aof-rewrite-min-size 1mb => OK"#,
    );
    host.advance(1000);
    assert!(!has_graph(&host.disk));
    let disk = host.close();
    assert!(has_graph(&disk));
    Host::open(disk, LOG).run("DBSIZE => 701");
}
