//! FT.AGGREGATE, FT.CURSOR, FT.HYBRID and FT.PROFILE.

use ruddle_core::Reply;

use crate::support::Session;

/// Four sales, in RESP2.
fn sales() -> Session {
    let mut session = Session::new();
    session.run(
        r#"
        HELLO 2 => […]
        FT.CREATE sales PREFIX 1 sale: SCHEMA city TAG price NUMERIC SORTABLE count NUMERIC note TEXT SORTABLE at GEO SORTABLE => OK
        HSET sale:1 city Oslo price 20 count 3 note "Red boots" at 10.75,59.91 => 5
        HSET sale:2 city Lima price 5 count 2 note "red hats" => 4
        HSET sale:3 city Oslo price 10.50 count 1 => 3
        HSET sale:4 price 100 extra x => 2
        "#,
    );
    session
}

/// Three documents, of which the first is the best for `tea` and the last the nearest to `NEAR`.
fn notes(metric: &str) -> Session {
    let mut session = Session::new();
    session.run(&format!(
        r#"
        FT.CREATE notes ON JSON SCHEMA $.text AS text TEXT $.year AS year NUMERIC $.v AS v VECTOR FLAT 6 TYPE INT8 DIM 2 DISTANCE_METRIC {metric} => OK
        JSON.SET a $ '{{"text": "tea tea", "year": 1990, "v": [0, 1]}}' => OK
        JSON.SET b $ '{{"text": "tea time", "year": 2000, "v": [1, 1]}}' => OK
        JSON.SET c $ '{{"text": "rain", "year": 2000, "v": [2, 0]}}' => OK
        "#
    ));
    session
}

const NEAR: &str = r#"PARAMS 2 v "\x02\x00""#;

/// The rows of a cursor's reply, and its id.
fn turn(session: &mut Session, command: &str) -> (String, i64) {
    let reply = session.call(command);
    let Reply::Array(both) = &reply else { panic!("{reply}") };
    let [rows, Reply::Integer(id)] = &both[..] else { panic!("{reply}") };
    (rows.to_string(), *id)
}

#[test]
fn steps_group_calculate_filter_and_sort() {
    sales().run(
        r#"
        FT.AGGREGATE sales @city:{oslo|lima} LOAD 1 @count APPLY "@price * @count" AS paid GROUPBY 1 @city REDUCE SUM 1 @paid AS total SORTBY 2 @total DESC => [2, ["city", "Oslo", "total", "70.5"], ["city", "Lima", "total", "10"]]
        FT.AGGREGATE sales * GROUPBY 1 @city REDUCE COUNT 0 FILTER @city==NULL => [1, ["city", nil, "__generated_aliascount", "1"]]
        FT.AGGREGATE sales * FILTER @price<50 SORTBY 2 @count DESC LIMIT 1 1 => [3, ["price", "5", "count", "2"]]
        FT.AGGREGATE sales * LOAD 4 @__key extra AS e SORTBY 2 @price DESC MAX 1 => [4, ["__key", "sale:4", "e", "x", "price", "100"]]
        FT.AGGREGATE sales "@count:[1 1]" LOAD * APPLY @price*2 => [1, ["price", "10.50", "@price*2", "21", "city", "Oslo", "count", "1"]]
        FT.AGGREGATE sales * LIMIT 0 0 => [4]
        FT.AGGREGATE sales * LIMIT 0 1 => [1, []]
        FT.AGGREGATE sales * WITHCOUNT LIMIT 0 1 => [4, []]
        FT.AGGREGATE sales nothing GROUPBY 0 REDUCE COUNT 0 => [0]
        "#,
    );
}

#[test]
fn a_row_can_have_what_the_index_knows() {
    sales().run(
        r##"
        FT.AGGREGATE sales boots APPLY upper(@note) AS u => [1, ["note", "red boots", "u", "RED BOOTS"]]
        FT.AGGREGATE sales boots LOAD 1 @note => [1, ["note", "Red boots"]]
        FT.AGGREGATE sales red|hats VERBATIM APPLY matched_terms() AS t => [2, ["t", ["red"]], ["t", ["red", "hats"]]]
        FT.AGGREGATE sales boots ADDSCORES SCORER DOCSCORE => [1, ["__score", "1"]]
        FT.AGGREGATE sales boots WITHSORTKEYS WITHSCORES SCORER DOCSCORE NOCONTENT SORTBY 1 @price => [1, "1", "#20"]
        FT.AGGREGATE sales boots APPLY "floor(geodistance(@at, 10.75, 60.91) / 1000)" AS at => [1, ["at", "111"]]
        "##,
    );
}

#[test]
fn json_paths_give_every_value_from_dialect_3() {
    notes("L2").run(
        r#"
        FT.AGGREGATE notes rain LOAD 3 $.v[*] AS n APPLY @n*2 AS m => {attributes: [], format: STRING, results: [{extra_attributes: {"n": "2", "m": "4"}, values: []}], total_results: 1, warning: []}
        FT.AGGREGATE notes rain LOAD 3 $.v[*] AS n FORMAT EXPAND => {attributes: [], format: EXPAND, results: [{extra_attributes: {"n": [2, 0]}, values: []}], total_results: 1, warning: []}
        HELLO 2 => […]
        FT.AGGREGATE notes rain LOAD 3 $.v[*] AS n APPLY @n*2 AS m DIALECT 3 => [1, ["n", "[2,0]", "m", "4"]]
        FT.AGGREGATE notes rain LOAD * => [1, ["$", "{\"text\":\"rain\",\"year\":2000,\"v\":[2,0]}"]]
        "#,
    );
}

#[test]
fn the_nearest_vectors_come_first() {
    let session = &mut notes("L2");
    session.call("HELLO 2");
    let command =
        format!(r#"FT.AGGREGATE notes "*=>[KNN 2 @v $v AS d]" LOAD 1 __key {NEAR} DIALECT 2"#);
    assert_eq!(session.strings(&command).join(" "), "2 d 0 __key c d 2 __key b");
    let clash = command.replace("AS d", "AS year");
    assert!(session.call(&clash).to_string().ends_with("Property `year` already exists in schema"));
}

#[test]
fn a_fault_in_any_row_fails_the_command() {
    sales().run(
        r#"
        FT.AGGREGATE sales * LOAD 1 @count APPLY @count*2 AS c => (error) SEARCH_VALUE_NOT_FOUND Could not find the value…for count
        FT.AGGREGATE sales * APPLY @count => (error) SEARCH_PROP_NOT_FOUND Property not loaded nor in pipeline: `count`
        FT.AGGREGATE sales * GROUPBY 0 REDUCE QUANTILE 1 @price => (error) SEARCH_PARSE_ARGS Bad arguments for QUANTILE: Expected an argument, but none provided
        FT.AGGREGATE sales * LOAD 0 NONSENSE => (error) SEARCH_ARG_UNRECOGNIZED Unknown argument `NONSENSE` at position 3 for <main>
        FT.AGGREGATE none * => (error) SEARCH_INDEX_NOT_FOUND Index not found: none
        "#,
    );
    let lists = r#" APPLY "split('a,b,c,d,e,f,g,h,i,j')" AS "#;
    let wide = format!(
        "FT.AGGREGATE sales *{lists}a{lists}b{lists}c{lists}d GROUPBY 4 @a @b @c @d LIMIT 0 0"
    );
    sales().run(&format!(
        "{wide} TIMEOUT 1 => (error) SEARCH_TIMEOUT Timeout limit was reached\n{wide} => [10000]"
    ));
}

#[test]
fn a_cursor_loads_each_document_in_its_turn() {
    let session = &mut sales();
    let (rows, id) = turn(session, "FT.AGGREGATE sales * LOAD 1 @price WITHCURSOR COUNT 1");
    assert_eq!(rows, r#"[1, ["price", "20"]]"#);
    session.run("DEL sale:2 => 1\nHSET sale:3 price 11 => 0\nHSET sale:5 price 1 => 1");
    let read = format!("FT.CURSOR READ sales {id}");
    assert_eq!(turn(session, &read), (r#"[1, ["price", "11"]]"#.into(), id));
    assert_eq!(turn(session, &format!("{read} COUNT 5")), (r#"[1, ["price", "100"]]"#.into(), 0));
    session.run(&format!("{read} => (error) Cursor not found, id: {id}"));
}

#[test]
fn a_sorted_cursor_keeps_its_rows_whole() {
    let session = &mut sales();
    let (_, id) =
        turn(session, "FT.AGGREGATE sales * LOAD 1 @city SORTBY 1 @price WITHCURSOR COUNT 2");
    session.run("HSET sale:1 city Rome price 0 => 0");
    let (rows, _) = turn(session, &format!("FT.CURSOR READ sales {id} COUNT 1"));
    assert_eq!(rows, r#"[0, ["city", "Oslo", "price", "20"]]"#);
}

#[test]
fn an_idle_cursor_gives_its_memory_back_and_leaves_no_timer() {
    let session = &mut sales();
    session.advance(10_000);
    let used =
        |session: &mut Session| session.info("used_memory_dataset").parse::<usize>().unwrap();
    let before = used(session);
    let (_, id) = turn(session, "FT.AGGREGATE sales * WITHCURSOR COUNT 1 MAXIDLE 500");
    assert!(used(session) > before);
    session.advance(400);
    turn(session, &format!("FT.CURSOR READ sales {id}"));
    session.advance(499);
    assert!(used(session) > before);
    session.advance(10_000);
    assert_eq!((session.engine.poll_timeout(), used(session)), (None, before));
}

#[test]
fn cursors_are_bounded_and_go_with_their_index() {
    let (session, open) = (&mut sales(), "FT.AGGREGATE sales * WITHCURSOR COUNT 1");
    let ids: Vec<_> = (0..128).map(|_| turn(session, open).1).collect();
    session.run(&format!(
        r#"
        {open} => (error) SEARCH_LIMIT_OVER INDEX_CURSOR_LIMIT of 128 has been reached for an index
        FT.CURSOR DEL sales {0} => OK
        FT.CURSOR DEL sales {0} => (error) Cursor does not exist
        CONFIG SET maxmemory 1 => OK
        {open} => (error) SEARCH_OOM Not enough memory available to execute the query
        CONFIG SET maxmemory 0 => OK
        FT.DROPINDEX sales => OK
        FT.CREATE sales SCHEMA other TAG => OK
        FT.CURSOR READ sales {1} => (error) Cursor not found, id: {1}
        "#,
        ids[0], ids[1]
    ));
}

#[test]
fn a_user_gets_no_row_of_an_index_whose_keys_it_may_not_read() {
    let session = &mut sales();
    let (_, id) = turn(session, "FT.AGGREGATE sales * LOAD * WITHCURSOR COUNT 1");
    session.run(&format!(
        r#"
        FT.CREATE own PREFIX 1 ann: SCHEMA t TAG => OK
        ACL SETUSER ann on nopass ~ann:* +@all -ft.dropindex => OK
        @ann AUTH ann x => OK
        @ann FT.AGGREGATE own * => {{…}}
        @ann FT.AGGREGATE sales * GROUPBY 0 REDUCE COUNT 0 => (error) NOPERM…
        @ann FT.PROFILE sales SEARCH QUERY * => (error) NOPERM…
        @ann FT.HYBRID sales SEARCH red VSIM @v $v => (error) NOPERM…
        @ann FT.CURSOR READ own {id} => (error) NOPERM…
        @ann FT.CURSOR DEL own {id} => (error) NOPERM…
        @ann FT.SHARDREAD sales FT.SEARCH * => (error) NOPERM…
        @ann FT.SHARDWRITE FT.DROPINDEX own => (error) NOPERM…
        FT.CURSOR DEL sales {id} => OK
        "#
    ));
}

#[test]
fn reading_and_writing_do_not_include_the_definitions() {
    sales().run(
        r#"
        ACL SETUSER app on nopass ~* +@read +@write => OK
        @app AUTH app x => OK
        @app FT.AGGREGATE sales * => {…}
        @app FT.INFO sales => (error) NOPERM…
        @app FT.CREATE other SCHEMA t TAG => (error) NOPERM…
        @app FT._CREATEIFNX other SCHEMA t TAG => (error) NOPERM…
        "#,
    );
}

#[test]
fn a_hybrid_search_fuses_two_rankings() {
    let mut session = notes("L2");
    for (options, total, rows) in [
        (
            "COMBINE RRF 2 CONSTANT 0",
            3,
            r#"{"__key": "a", "__score": "1.33333333333"}, {"__key": "b", "__score": "1"}, {"__key": "c", "__score": "1"}"#,
        ),
        ("KNN 2 K 1 COMBINE RRF 2 WINDOW 1 LOAD 1 @__key", 2, r#"{"__key": "a"}, {"__key": "c"}"#),
        (
            "YIELD_SCORE_AS near COMBINE LINEAR 6 ALPHA 0 BETA 3 YIELD_SCORE_AS all LIMIT 1 1",
            3,
            r#"{"__key": "b", "near": "0.333333333333", "all": "1"}"#,
        ),
        (
            r#"RANGE 2 RADIUS 2 FILTER "-rain" YIELD_SCORE_AS near LOAD 1 @year SORTBY 1 @year"#,
            2,
            r#"{"year": "1990"}, {"year": "2000", "near": "0.333333333333"}"#,
        ),
        (
            "LOAD 1 @year GROUPBY 1 @year REDUCE COUNT 0 AS n FILTER @n>1",
            1,
            r#"{"year": "2000", "n": "2"}"#,
        ),
    ] {
        session.run(&format!(
            "FT.HYBRID notes SEARCH tea VSIM @v $v {options} {NEAR} => \
             {{total_results: {total}, results: [{rows}], warnings: [], execution_time: 0.0}}"
        ));
    }
    session.run(&format!(
        r#"
        FT.HYBRID notes SEARCH tea VSIM @text $v {NEAR} => (error) SEARCH_SYNTAX Expected a VECTOR field `text`
        FT.HYBRID notes SEARCH tea VSIM @v $w {NEAR} => (error) SEARCH_PARAM_NOT_FOUND…
        FT.HYBRID notes SEARCH tea VSIM @v $v KNN 2 EF_RUNTIME 5 => (error) SEARCH_PARSE_ARGS Missing required argument K
        FT.HYBRID notes SEARCH tea VSIM @v $v LOAD 1 year => (error) SEARCH_PARSE_ARGS Missing prefix…got: year in LOAD
        "#
    ));
}

#[test]
fn in_every_metric_a_nearer_vector_scores_more() {
    for metric in ["L2", "IP", "COSINE"] {
        let command = format!(
            "FT.HYBRID notes SEARCH none VSIM @v $v COMBINE LINEAR 2 WINDOW 3 LOAD 1 @__key {NEAR}"
        );
        assert!(
            notes(metric).strings(&command).join(" ").contains("__key c __key b __key a"),
            "{metric}"
        );
    }
}

#[test]
fn a_profile_counts_the_rows_of_each_stage() {
    sales().run(
        r#"
        FT.PROFILE sales AGGREGATE QUERY * FILTER @price>5 GROUPBY 1 @city LIMIT 0 1 => [[2, ["city", "Oslo"]], [Shards, [["Warning", ["None"], "Result processors profile", [["Type", "Index", "Results processed", 4], ["Type", "Loader", "Results processed", 4], ["Type", "Filter - Predicate >", "Results processed", 3], ["Type", "Loader", "Results processed", 3], ["Type", "Grouper", "Results processed", 2], ["Type", "Pager/Limiter", "Results processed", 1]]]], Coordinator, []]]
        FT.PROFILE sales SEARCH LIMITED QUERY red NOCONTENT LIMIT 0 1 => [[2, "sale:1"], […[["Type", "Index", "Results processed", 2], ["Type", "Loader", "Results processed", 1]]]], Coordinator, []]]
        FT.PROFILE sales SEARCH LIMITED * => (error) The QUERY keyword is expected
        FT.PROFILE sales AGGREGATE QUERY * WITHCURSOR => (error) …FT.PROFILE does not support cursor
        "#,
    );
    notes("L2").run(&format!(
        r#"FT.PROFILE notes HYBRID QUERY SEARCH tea VSIM @v $v {NEAR} => {{total_results: 3, …"Type": "Sorter", "Results processed": 3}}, {{"Type": "Loader", "Results processed": 3}}]}}], Coordinator: {{}}}}}}"#
    ));
}
