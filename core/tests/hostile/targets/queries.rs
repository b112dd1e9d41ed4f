//! Search's queries, and the text that it indexes.

use ruddle_core::Reply;

use super::host::{Host, is_success};
use super::{Parser, samples};

pub const PARSERS: &[Parser] = &[
    Parser { run: |text| query(text, b"1"), seeds: || samples::of(QUERIES) },
    Parser { run: |text| query(text, b"2"), seeds: || samples::of(&[QUERIES, LATER].concat()) },
    Parser { run: document, seeds: || samples::of(TEXTS) },
];

const QUERIES: &[&str] = &[
    "running dogs|cat -(fish ~bird)",
    r#"@t|u:("red fox" 12 -3.5e2)=>{$weight:2;$slop:1;$inorder:true}"#,
    r"ru* *ing *nn* %%jhon%% a\-b é",
    r"@g:{a b|c\ d|pre*} @n:[(1 +inf] @p:[1 2 3 km]",
];

const LATER: &[&str] = &[
    r#"w'r?n*' $word "dogs"* @g:{"x y"|$word|""} ismissing(@n)"#,
    "@u:''",
    "@n>=-$k | @n:[$k] | @s:[within $shape]",
    "(@v:[VECTOR_RANGE 1 $blob]=>{$yield_distance_as:d})",
    "(*)=>[KNN $k @v $blob AS d]=>{$shard_k_ratio:1}",
];

const TEXTS: &[&str] =
    &["Running dogs, and a\\-b\nthe ÉTÉ", "学生的朋友，Redis 8。", "αγάπη كتاب ம"];

const INDEX: &str = "FT.CREATE i SCHEMA t TEXT PHONETIC dm:en u TEXT INDEXEMPTY g TAG INDEXEMPTY \
    n NUMERIC INDEXMISSING p GEO s GEOSHAPE FLAT v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2;\
    FT.SYNUPDATE i pets dogs cat;HSET a t running,dogs u red,fox g c n 2 p 1,2 v aaaa;HSET b t john u ''";

/// What has a plan can be run, and the other way round.
fn query(text: &[u8], dialect: &[u8]) -> bool {
    let mut host = Host::new("");
    host.call(INDEX);
    let options = "PARAMS|8|word|dogs|k|2|blob|bbbb|shape|POLYGON((0 0,0 1,1 1,0 0))|HIGHLIGHT|SUMMARIZE|DIALECT";
    let [plan, found, _] = ["FT.EXPLAIN", "FT.SEARCH", "FT.SPELLCHECK"].map(|command| {
        let mut words = vec![command.as_bytes(), b"i", text];
        words.extend(options.split('|').map(str::as_bytes).chain([dialect]));
        is_success(&host.call_words(&words))
    });
    assert_eq!(plan, found);
    found
}

/// Any text can be indexed in any language, summarized, and offered as a suggestion.
fn document(text: &[u8]) -> bool {
    const LANGUAGES: &str = "arabic armenian basque catalan chinese danish dutch english finnish \
        french german greek hindi hungarian indonesian irish italian lithuanian nepali norwegian \
        portuguese romanian russian serbian spanish swedish tamil turkish yiddish";
    let mut host = Host::new("");
    host.call("FT.CREATE i LANGUAGE_FIELD l SCHEMA t TEXT PHONETIC dm:en SORTABLE t AS g TAG");
    for language in LANGUAGES.split(' ').map(str::as_bytes) {
        host.call_words(&[b"HSET", language, b"l", language, b"t", &[text, b"  zzz"].concat()]);
    }
    assert!(is_success(
        &host.call("FT.SEARCH i zzz|dogs|朋友 SUMMARIZE LEN 3 HIGHLIGHT LIMIT 0 30")
    ));
    assert!(is_success(&host.call("FT.SEARCH i * SUMMARIZE LEN 1 LIMIT 0 30")));
    host.call("FT.SUGADD s running 1;FT.SUGADD s 学生 2");
    if host.call_words(&[b"FT.SUGADD", b"s", text, b"1"]) == Reply::Integer(3) {
        host.call_words(&[b"FT.SUGGET", b"s", text, b"FUZZY"]);
        assert_eq!(host.call_words(&[b"FT.SUGDEL", b"s", text]), Reply::Integer(1));
    }
    true
}
