//! Search's query language and its handling of text, with synonyms, suggestions and spelling.

use ruddle_core::Reply;

use crate::support::{Session, check};

/// Five notes, in RESP2.
fn notes() -> Session {
    let mut session = Session::new();
    session.call("HELLO 2");
    session.run(
        r#"
        FT.CREATE notes SCHEMA title TEXT body TEXT name TEXT NOSTEM PHONETIC dm:en who TEXT PHONETIC dm:en tag TAG code TAG CASESENSITIVE n NUMERIC INDEXMISSING at GEO v VECTOR FLAT 6 TYPE INT8 DIM 1 DISTANCE_METRIC L2 => OK
        HSET a title "Running dogs" body "the red fox runs" who John tag "sci-fi,New York" n 1 v a => 6
        HSET b title "Red information" body "a fox that is red" code "Ab Cd" n 2 v b => 5
        HSET c title "users\\.u\\-1" body "Über café" name walking n 3 at 10,60 => 5
        HSET d title dog tag news n -4.5 => 3
        HSET e title "red box" => 1
        "#,
    );
    session
}

fn call(session: &mut Session, command: &str, query: &str, options: &str) -> Reply {
    let quoted: String = query.bytes().map(|byte| format!("\\x{byte:02x}")).collect();
    session.call(&format!(r#"{command} notes "{quoted}" {options}"#))
}

/// Each line is a query, `→`, and the keys that it finds or its error.
#[track_caller]
fn finds(options: &str, cases: &str) {
    let mut session = notes();
    for (query, expected) in cases.lines().filter_map(|line| line.split_once('→')) {
        let found =
            match call(&mut session, "FT.SEARCH", query.trim(), &format!("NOCONTENT {options}")) {
                Reply::Array(items) => {
                    let mut keys: Vec<_> = items[1..].iter().map(Reply::to_string).collect();
                    keys.sort();
                    keys.join(" ").replace('"', "")
                }
                error => error.to_string(),
            };
        assert_eq!(found, expected.trim(), "{query}");
    }
}

/// The text of FT.EXPLAIN, on one line.
fn plan(query: &str, options: &str) -> String {
    let Reply::Bulk(text) = call(&mut notes(), "FT.EXPLAIN", query, options) else {
        panic!("{query}")
    };
    String::from_utf8(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn words_match_by_stem_sound_and_pattern() {
    finds(
        "DIALECT 2",
        r#"
        run → a
        "run" →
        DOGS → a d
        the →
        "red fox" → a
        (fox red)=>{$slop:0; $inorder:true} → b
        @title:red → b e
        @title|body:(red -fox) → e
        -information → a c d e
        users\.u\-1 → c
        users\.u* → c
        ÜBER → c
        @name:walk →
        @who:jon → a
        @who:(jon=>{$phonetic:false}) →
        inf* | *afé | *unni* → a b c
        d* →
        w'?ox' → a b e
        %fax% → a b
        %%fax%% → a b e
        "#,
    );
}

#[test]
fn filters_take_literals_and_parameters() {
    finds(
        r#"PARAMS 12 one 1 open "(1" tag sci-fi hostile "x} | @n:[1 9]" unit km blob b DIALECT 2"#,
        r#"
        @tag:{sci\-fi} → a
        @tag:{"SCI-FI" | news} → a d
        @tag:{new york} → a
        @tag:{new*} → a d
        @tag:{$tag} → a
        @tag:{$hostile} →
        @code:{Ab Cd} → b
        @code:{ab\ cd} →
        @n:[(1 +inf] → b c
        @n:[$open 2] → b
        @n:[-4.5] → d
        (@n>$one) → b c
        @n <= -$one → d
        @n!=2 → a c d e
        ismissing(@n) → e
        @at:[10 60.001 1 $unit] → c
        (@n:[1 1])=>[KNN $one @v $blob] → a
        @v:[VECTOR_RANGE 0 $blob] → b
        "#,
    );
}

#[test]
fn each_dialect_has_its_own_precedence() {
    let (first, second) =
        (|query| plan(query, "VERBATIM"), |query| plan(query, "VERBATIM DIALECT 2"));
    assert_eq!(first("x* y*|z"), "INTERSECT { PREFIX{x*} UNION { PREFIX{y*} z } }");
    assert_eq!(second("x y|z"), "UNION { INTERSECT { x y } z }");
    assert_eq!(first("-x y"), "NOT{ INTERSECT { x y } }");
    assert_eq!(second("-x y"), "INTERSECT { NOT{ x } y }");
    assert_eq!(second("-x y*"), "NOT{ INTERSECT { x PREFIX{y*} } }");
    assert_eq!(first("@title:x y"), "@title:INTERSECT { @title:x @title:y }");
    assert_eq!(second("@title:x y"), "INTERSECT { @title:x y }");
    assert_eq!(first("@unknown:x @unknown:{y}"), "@NULL:x");
    assert_eq!(second("--x"), "x");
}

#[test]
fn a_plan_shows_expansions_and_attributes() {
    assert_eq!(
        plan("@body:runs=>{$weight:0.5}", "DIALECT 2"),
        "@body:UNION { @body:runs => {$weight: 0.5;} @body:+run(expanded) @body:run(expanded) }"
    );
    assert_eq!(
        plan("(@n>1)=>[KNN 2 @v $b AS far]", "PARAMS 2 b x DIALECT 2"),
        "VECTOR { NUMERIC {1.000000 < @n <= inf} } => {K=2 nearest vectors to `$b` in vector \
         index associated with field @v, yields distance as `far`}"
    );
    notes().run("FT.EXPLAINCLI notes ~12 DIALECT 2 => [OPTIONAL{,   12, }, ]");
}

#[test]
fn errors_say_where() {
    finds(
        "PARAMS 2 word red DIALECT 2",
        r#"
        red (fox → (error) SEARCH_SYNTAX Syntax error at offset 5 near fox
        red ] → (error) SEARCH_SYNTAX Syntax error at offset 4 near red
        x @nope:red → (error) SEARCH_SYNTAX Unknown field at offset 2 near nope
        @n:{red} → (error) SEARCH_SYNTAX Expected a TAG field at offset 0 near n
        $nope → (error) SEARCH_PARAM_NOT_FOUND Parameter not found `nope`
        @n>$word → (error) SEARCH_NUMERIC_VALUE_INVALID Invalid numeric value (red) for parameter `word`
        @n:[2 1] → (error) SEARCH_SYNTAX Invalid numeric range (min > max): @n:[2.000000 1.000000]
        @at:[1 2 3 yards] → (error) SEARCH_SYNTAX Invalid GeoFilter unit
        red=>{$slop:far} → (error) SEARCH_SYNTAX Invalid value (far) for `slop`
        red=>{$colour:1} → (error) SEARCH_OPTION_INVALID Invalid attribute colour
        @tag:{""} → (error) SEARCH_SYNTAX Use `INDEXEMPTY` in field creation in order to index and query for empty strings
        "#,
    );
}

#[test]
fn a_query_that_is_too_deep_or_too_wide_is_refused() {
    let mut session = notes();
    for dialect in 1..=2 {
        let mut count = |query: String| {
            session
                .call(&format!("FT.SEARCH notes '{query}' LIMIT 0 0 DIALECT {dialect}"))
                .to_string()
        };
        assert_eq!(count(format!("{}fox{}", "(".repeat(250), ")".repeat(250))), "[2]");
        assert_eq!(count(format!("{}fox{}", "-(dog|".repeat(80), ")".repeat(80))), "[1]");
        for opening in ["(", "-", "~", "x|(", "x* y|("] {
            assert!(count(opening.repeat(5000)).contains("Parser stack overflow"), "{opening}");
        }
    }
    let wide = format!(r#"FT.SEARCH notes '"{}"' DIALECT 2"#, "x ".repeat(500_000));
    assert!(session.call(&wide).to_string().contains("over 500000 tokens"));
}

#[test]
fn highlights_and_summaries_keep_the_text_as_written() {
    notes().run(
        r#"
        FT.SEARCH notes run RETURN 2 title body HIGHLIGHT => [1, "a", ["title", "<b>Running</b> dogs", "body", "the red fox <b>runs</b>"]]
        FT.SEARCH notes run RETURN 2 title body HIGHLIGHT FIELDS 1 body TAGS ( ) => [1, "a", ["title", "Running dogs", "body", "the red fox (runs)"]]
        FT.SEARCH notes jon RETURN 1 who HIGHLIGHT => [1, "a", ["who", "<b>John</b>"]]
        FT.SEARCH notes "red box" HIGHLIGHT FIELDS 1 body SUMMARIZE => [1, "e", ["title", "red box"]]
        FT.SEARCH notes run HIGHLIGHT FIELDS 1 nope => (error) SEARCH_PROP_NOT_FOUND No such property `nope`
        HSET f body "one two  three owl four five six seven eight nine ten eleven twelve owl hoot last words" title "no match in these few words" => 2
        FT.SEARCH notes owl RETURN 1 body SUMMARIZE LEN 4 => [1, "f", ["body", "two three owl four five... twelve owl hoot last... "]]
        FT.SEARCH notes "owl hoot" RETURN 1 body SUMMARIZE FRAGS 1 LEN 0 SEPARATOR / HIGHLIGHT => [1, "f", ["body", "<b>owl</b> <b>hoot</b>/"]]
        FT.SEARCH notes owl RETURN 1 title SUMMARIZE FRAGS 1 LEN 1 => [1, "f", ["title", "no match in"]]
        "#,
    );
}

#[test]
fn an_empty_text_can_be_found_and_summarized() {
    check(
        r#"
        HELLO 2 => […]
        FT.CREATE i SCHEMA t TEXT INDEXEMPTY => OK
        HSET a t "" => 1
        FT.SEARCH i '@t:""' SUMMARIZE HIGHLIGHT DIALECT 2 => [1, "a", ["t", "<b></b>... "]]
        "#,
    );
}

#[test]
fn a_document_is_read_in_its_own_language() {
    check(
        r#"
        HELLO 2 => […]
        FT.CREATE i LANGUAGE_FIELD language SCHEMA t TEXT => OK
        HSET de language german t Häuser => 2
        HSET zh language chinese t 北京和音乐 => 2
        FT.SEARCH i haus LANGUAGE german HIGHLIGHT => [1, "de", ["t", "<b>H\xc3\xa4user</b>"]]
        FT.SEARCH i 音乐 NOCONTENT => [1, "zh"]
        FT.SEARCH i 音乐北京 NOCONTENT LANGUAGE chinese => [1, "zh"]
        FT.SEARCH i 京 NOCONTENT LANGUAGE chinese => [0]
        "#,
    );
}

#[test]
fn synonyms_reach_the_documents_that_exist() {
    notes().run(
        r#"
        FT.SYNUPDATE notes crates Box crate => OK
        FT.SEARCH notes crate RETURN 1 title HIGHLIGHT => [1, "e", ["title", "red <b>box</b>"]]
        FT.SEARCH notes crate VERBATIM => [0]
        FT.SYNUPDATE notes late SKIPINITIALSCAN box chest => OK
        FT.SEARCH notes chest => [0]
        FT.SYNDUMP notes => ["box", ["crates", "late"], "chest", ["late"], "crate", ["crates"]]
        "#,
    );
}

#[test]
fn spelling_comes_from_the_index_and_from_dictionaries() {
    notes().run(
        r#"
        FT.SPELLCHECK notes "red sox" => [[TERM, "sox", [["0.4", "fox"], ["0.2", "box"]]]]
        FT.SPELLCHECK notes @title:sox => [[TERM, "sox", [["0.2", "box"]]]]
        FT.SPELLCHECK notes infromation DISTANCE 2 => [[TERM, "infromation", [["0.2", "information"]]]]
        FT.DICTADD words Socks sax sax => 2
        FT.DICTDUMP words => ["Socks", "sax"]
        FT.SPELLCHECK notes sock TERMS INCLUDE words => [[TERM, "sock", [["0", "Socks"]]]]
        FT.SPELLCHECK notes socks TERMS EXCLUDE words => []
        FT.SPELLCHECK notes socks TERMS EXCLUDE none => (error) Dict does not exist: none
        HELLO 3 => {…}
        FT.SPELLCHECK notes doge => {results: {"doge": [{"dog": 0.2}, {"dogs": 0.2}]}}
        FT.DICTDEL words sax other => 1
        FLUSHALL => OK
        FT.DICTDEL words Socks => 0
        "#,
    );
}

#[test]
fn suggestions_are_ranked_and_go_with_their_key() {
    check(
        r#"
        FT.SUGADD s "Hello there" 3 PAYLOAD greeting => 1
        FT.SUGADD s hello 0.5 => 2
        FT.SUGADD s hello 0.5 INCR => 2
        FT.SUGADD s ignored 0 => 2
        FT.SUGGET s HEL WITHPAYLOADS => ["Hello there", "greeting", "hello", nil]
        FT.SUGGET s hel MAX 1 WITHSCORES => ["Hello there", 1.0]
        FT.SUGGET s hello TRIM => ["hello"]
        FT.SUGGET s hal => []
        FT.SUGGET s hal FUZZY => ["Hello there", "hello"]
        FT.SUGADD t Straße 1 => 1
        FT.SUGGET t STRAS => ["Stra\xc3\x9fe"]
        FT.SUGADD s big inf => 3
        FT.SUGADD s big -inf INCR => (error) ERR invalid score
        TYPE s => trietype0
        FT.SUGDEL s big => 1
        FT.SUGDEL s big => 0
        FT.SUGDEL s hello => 1
        FT.SUGDEL s "Hello there" => 1
        FT.SUGADD s ignored 0 => 0
        EXISTS s => 0
        "#,
    );
}

#[test]
fn the_stored_form_of_suggestions_is_fixed() {
    check(
        r#"
        FT.SUGADD s ab 2 PAYLOAD p => 1
        DUMP s => "\x07\x81\xb6\xb8\x9e\xb7*^\xd0\x02\x02\x01\x05\x03ab\x00\x04\x00\x00\x00\x00\x00\x00\x00@\x05\x02p\x00\x02\x00\x00\x0b\x00\xa3\x18{B^VR\x91"
        RESTORE t 0 "\x07\x81\xb6\xb8\x9e\xb7*^\xd0\x02\x02\x01\x05\x03ab\x00\x04\x00\x00\x00\x00\x00\x00\x00@\x05\x02p\x00\x02\x00\x00\x0b\x00\xa3\x18{B^VR\x91" => OK
        FT.SUGGET t ab WITHPAYLOADS => ["ab", "p"]
        # Redis may end a payload with any byte.
        RESTORE u 0 "\x07\x81\xb6\xb8\x9e\xb7\x2a\x5e\xd0\x02\x02\x01\x05\x03ab\x00\x04\x00\x00\x00\x00\x00\x00\x00\x40\x05\x02p\x3f\x02\x00\x00\x0b\x00\x18\xcd\x9e\xc2\x2e\x23\xb5\x5e" => OK
        FT.SUGGET u ab WITHPAYLOADS => ["ab", "p"]
        "#,
    );
}

#[test]
fn settings_have_two_names() {
    notes().run(
        r#"
        FT.CONFIG SET minprefix 1 => OK
        FT.SEARCH notes b* NOCONTENT => [1, "e"]
        CONFIG SET search-default-dialect 2 => OK
        FT.SEARCH notes @n==2 NOCONTENT => [1, "b"]
        FT.CONFIG GET DEFAULT_DIALECT => [[DEFAULT_DIALECT, "2"]]
        FT.CONFIG SET DEFAULT_DIALECT 5 => (error) SEARCH_PARSE_ARGS argument must be between 1 and 4 inclusive
        FT.CONFIG SET NOPE 1 => (error) SEARCH_OPTION_INVALID Invalid option
        FT.CONFIG SET WORKERS 4 => OK
        FT.CONFIG HELP WORKERS => [[WORKERS, Description, It has no effect in Ruddle., Value, "4"]]
        CONFIG SET search-min-stem-len 9 => OK
        HSET f title jumping => 1
        FT.SEARCH notes jump => [0]
        "#,
    );
}
