//! Indexes, and FT.SEARCH. The query language and aggregation have files of their own.

mod following;
mod random;

use crate::support::Session;

/// Three books as hashes, and a client that speaks RESP2, whose replies are the shorter.
fn library() -> Session {
    let mut session = Session::new();
    session.run(
        r#"
        HELLO 2 => […]
        HSET book:1 title "Running water" blurb "A river runs through a quiet town" tags "Nature, travel" year 1999 => 4
        FT.CREATE books PREFIX 1 book: SCHEMA title TEXT WEIGHT 5 SORTABLE blurb TEXT tags TAG year NUMERIC => OK
        HSET book:2 title "Quiet rivers" blurb "Water and more water" tags nature year 2010 => 4
        HSET book:3 title "a Town" year 1850.50 => 2
        HSET film:1 title "Running water" => 1
        "#,
    );
    session
}

/// The value that follows a name in FT.INFO.
fn fact(session: &mut Session, index: &str, name: &str) -> String {
    let words = session.strings(&format!("FT.INFO {index}"));
    words[words.iter().position(|word| word == name).unwrap() + 1].clone()
}

#[test]
fn the_best_match_comes_first() {
    library().run(
        r#"
        FT.SEARCH books water NOCONTENT => [2, "book:1", "book:2"]
        FT.SEARCH books river NOCONTENT => [2, "book:2", "book:1"]
        FT.SEARCH books river NOCONTENT VERBATIM => [1, "book:1"]
        FT.SEARCH books town NOCONTENT INFIELDS 1 blurb => [1, "book:1"]
        FT.SEARCH books town NOCONTENT INKEYS 2 book:3 film:1 => [1, "book:3"]
        FT.SEARCH books "river town" NOCONTENT SLOP 2 => [0]
        FT.SEARCH books "town river" NOCONTENT SLOP 3 => [1, "book:1"]
        FT.SEARCH books "town river" NOCONTENT SLOP 3 INORDER => [0]
        FT.SEARCH books "\"town town\"" NOCONTENT => [0]
        FT.SEARCH books water NOCONTENT FILTER year (1999 +inf => [1, "book:2"]
        FT.SEARCH books water LIMIT 1 1 RETURN 3 year AS when => [2, "book:2", ["when", "2010"]]
        FT.SEARCH books * LIMIT 0 0 => [3]
        FT.SEARCH books "-@tags:{nature}" => [1, "book:3", ["title", "a Town", "year", "1850.50"]]
        HELLO 3 => {…}
        FT.SEARCH books "@year:[0 1900]" RETURN 1 year DIALECT 2 => {attributes: [], format: STRING, results: [{id: "book:3", extra_attributes: {"year": "1850.5"}, values: []}], total_results: 1, warning: []}
        "#,
    );
}

#[test]
fn any_field_sorts_and_what_lacks_it_comes_last() {
    library().run(
        r##"
        FT.SEARCH books * SORTBY title NOCONTENT WITHSORTKEYS => [3, "book:3", "$a town", "book:2", "$quiet rivers", "book:1", "$running water"]
        FT.SEARCH books * SORTBY year DESC NOCONTENT WITHSORTKEYS LIMIT 1 5 => [3, "book:1", "#1999", "book:3", "#1850.5"]
        FT.SEARCH books * SORTBY blurb NOCONTENT => [3, "book:1", "book:2", "book:3"]
        FT.SEARCH books * SORTBY blurb DESC NOCONTENT => [3, "book:2", "book:1", "book:3"]
        FT.SEARCH books * SORTBY pages => (error) SEARCH_PROP_NOT_FOUND Property `pages` not loaded nor in schema
        "##,
    );
}

#[test]
fn each_scorer_explains_itself() {
    let mut session = library();
    session.run(
        r#"
        FT.SEARCH books water NOCONTENT WITHSCORES SCORER DISMAX => [2, "book:1", "5", "book:2", "2"]
        FT.SEARCH books water NOCONTENT WITHSCORES SCORER DOCSCORE => [2, "book:1", "1", "book:2", "1"]
        FT.SEARCH books water NOCONTENT WITHSCORES SCORER BM25STD.NORM LIMIT 0 1 => [2, "book:1", "1"]
        FT.SEARCH books more NOCONTENT WITHSCORES EXPLAINSCORE SCORER TFIDF => [1, "book:2", ["0.4", [Final TFIDF : words TFIDF 2.00 * document score 1.00 / norm 5 / slop 1, [(TFIDF 2.00 = Weight 1.00 * TF 1 * IDF 2.00)]]]]
        FT.SEARCH books x SCORER best => (error) SEARCH_QUERY_BAD No such scorer best
        FT.CREATE bits PREFIX 1 bit: SCORE_FIELD s PAYLOAD_FIELD p SCHEMA t TEXT => OK
        HSET bit:1 t x s 0.25 p aa => 3
        FT.SEARCH bits x WITHSCORES WITHPAYLOADS SCORER HAMMING PAYLOAD ac => [1, "bit:1", "0.5", "aa", ["t", "x"]]
        FT.SEARCH bits x WITHSCORES NOCONTENT SCORER DOCSCORE => [1, "bit:1", "0.25"]
        "#,
    );
    // One of three documents has it, once. That one has 13 of the 33 weighted words.
    let score: f64 =
        session.strings("FT.SEARCH books more NOCONTENT WITHSCORES")[2].parse().unwrap();
    let expected = (1.0_f64 + 2.5 / 1.5).ln() * 2.2 / (1.0 + 1.2 * (0.25 + 0.75 * 13.0 / 11.0));
    assert!((score - expected).abs() < 1e-6, "{score} {expected}");
}

#[test]
fn a_prefix_finds_every_word_that_has_it() {
    let mut session = library();
    for number in 0..500 {
        session.call(&format!("HSET book:x{number} blurb word{number}"));
    }
    session.run("FT.SEARCH books word* LIMIT 0 0 => [500]");
}

#[test]
fn json_is_indexed_by_paths() {
    library().run(
        r#"
        FT.CREATE people ON JSON FILTER "@age>=18" SCHEMA $.name AS name TEXT $.pets[*] AS pets TAG $.age AS age NUMERIC $.busy AS busy TAG => OK
        JSON.SET ann $ '{"name":"Ann Lee","pets":["cat","a,b"],"age":30,"busy":true}' => OK
        JSON.SET bob $ '{"name":"Bob Lee","pets":[],"age":17}' => OK
        FT.SEARCH people lee RETURN 3 pets $.age none => [1, "ann", ["pets", "cat", "$.age", "30"]]
        FT.SEARCH people "@pets:{a\\,b} @busy:{true}" RETURN 1 pets DIALECT 3 => [1, "ann", ["pets", "[\"cat\",\"a,b\"]"]]
        JSON.NUMINCRBY bob $.age 1 => "[18]"
        FT.SEARCH people bob => [1, "bob", ["$", "{\"name\":\"Bob Lee\",\"pets\":[],\"age\":18}"]]
        JSON.CLEAR ann $.pets => 1
        FT.TAGVALS people pets => []
        FT.SEARCH people bob FORMAT EXPAND => (error) SEARCH_VALUE_BAD EXPAND format is only supported with RESP3
        HELLO 3 => {…}
        FT.SEARCH people bob FORMAT EXPAND => {attributes: [], format: EXPAND, results: [{id: "bob", extra_attributes: {"$": [{"name": "Bob Lee", "pets": [], "age": 18}]}, values: []}], total_results: 1, warning: []}
        "#,
    );
}

#[test]
fn a_document_with_a_field_of_the_wrong_type_leaves_the_index() {
    let mut session = library();
    session.run(
        r#"
        HSET book:1 year soon => 0
        FT.SEARCH books water NOCONTENT => [1, "book:2"]
        "#,
    );
    assert_eq!(fact(&mut session, "books", "num_docs"), "2");
    assert_eq!(fact(&mut session, "books", "hash_indexing_failures"), "1");
    assert_eq!(fact(&mut session, "books", "last indexing error key"), "book:1");
    session.run(
        r#"
        HSET book:1 year 1 => 0
        FT.SEARCH books water LIMIT 0 0 => [2]
        "#,
    );
}

#[test]
fn an_index_is_extended_named_and_dropped() {
    library().run(
        r#"
        HSET book:1 author Ann => 1
        effects => …
        FT.ALTER books SCHEMA ADD author TAG year TEXT => (error) SEARCH_QUERY_BAD Duplicate field in schema - year
        FT.ALTER books SCHEMA ADD author TAG => OK
        FT.ALIASADD shelf books => OK
        FT.ALIASADD shelf books => (error) SEARCH_INDEX_EXISTS Alias already exists
        FT.SEARCH shelf @author:{ann} NOCONTENT => [1, "book:1"]
        FT.TAGVALS shelf tags => ["nature", "travel"]
        FT.CREATE books SCHEMA a TEXT => (error) SEARCH_INDEX_EXISTS Index already exists
        FT.CREATE later SKIPINITIALSCAN SCHEMA title TEXT => OK
        FT.ALIASUPDATE shelf later => OK
        FT.SEARCH shelf * => [0]
        FT.DROPINDEX shelf => OK
        FT.ALIASDEL shelf => (error) Alias does not exist
        FT._LIST => [books]
        FT.DROPINDEX books DD => OK
        KEYS * => ["film:1"]
        FT.INFO books => (error) SEARCH_INDEX_NOT_FOUND Index not found: books
        SELECT 1 => OK
        FT.CREATE books SCHEMA a TEXT => (error) Cannot create index on db != 0
        "#,
    );
}

#[test]
fn a_user_reaches_only_an_index_whose_keys_are_all_theirs() {
    library().run(
        r#"
        ACL SETUSER one on nopass +@all ~book:1 ~book: ~book:? => OK
        ACL SETUSER reader on nopass +@search %R~bo* => OK
        @one AUTH one x => OK
        @one FT.SEARCH books * => (error) NOPERM User does not have the required permissions to query the index
        @one FT.TAGVALS books tags => (error) NOPERM …
        @one EVAL "return redis.call('FT.SEARCH','books','*')" 0 => (error) NOPERM …
        @reader AUTH reader x => OK
        @reader FT.SEARCH books * LIMIT 0 0 => {…total_results: 3, warning: []}
        @reader FT.DROPINDEX books DD => (error) NOPERM …
        @reader FT.CREATE brief TEMPORARY 1 PREFIX 1 book: SCHEMA t TEXT => (error) NOPERM …
        FT.ALIASADD shelf books => OK
        @one FT.CREATE shelf PREFIX 1 mine: SCHEMA t TEXT => (error) NOPERM …
        DBSIZE => 4
        "#,
    );
}
