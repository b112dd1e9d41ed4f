//! The expressions and the steps of FT.AGGREGATE, and the arguments of FT.HYBRID.

use ruddle_core::Reply;

use super::host::{Host, is_success};
use super::{Parser, samples};

pub const PARSERS: &[Parser] = &[
    Parser { run: expression, seeds: || samples::of(EXPRESSIONS) },
    Parser { run: steps, seeds: || samples::of(STEPS) },
    Parser { run: hybrid, seeds: || samples::of(HYBRIDS) },
];

const EXPRESSIONS: &[&str] = &[
    "(@n ^ 2 - -1.5e3) % 7 / 2 * @n <= 9 && !(@t == 'a\\'b' || exists(@none))",
    "case(@n > inf, NULL, format('%s:%s%%', upper(@t), substr(@t, -3, 2))) != to_str(sqrt(-1))",
    "parsetime(timefmt(@n * 1e9, '%c %G-%V %_5j %^b'), '%a %b %e %T %Y') > month(1e10)",
    "parsetime('20 24 9 4 +01:00 1', '%C %y %W %u %z %s') || dayofweek(@n)",
    "split(@t, ' ,', 'a') && contains(@t, 'e') + geodistance(@p, 1, 2) && matched_terms(2)",
];

const STEPS: &[&str] = &[
    "LOAD 4 @t @n AS m APPLY split(@t) AS l GROUPBY 1 @l REDUCE QUANTILE 2 @m 0.5 AS q SORTBY 2 @q DESC MAX 2",
    "LOAD * ADDSCORES FILTER @n>1 LIMIT 1 5 WITHSCORES WITHSORTKEYS WITHPAYLOADS",
    "GROUPBY 2 @g @n REDUCE FIRST_VALUE 4 @t BY @n DESC REDUCE HLL 1 @t AS h GROUPBY 0 REDUCE HLL_SUM 1 @h",
    "SORTBY 3 @g @n ASC GROUPBY 0 REDUCE TOLIST 1 @t REDUCE STDDEV 1 @n REDUCE COUNT_DISTINCT 1 @p",
];

const HYBRIDS: &[&str] = &[
    "SEARCH tea YIELD_SCORE_AS s VSIM @v $v KNN 2 K 2 FILTER 3 @g:{a} POLICY ADHOC COMBINE RRF 2 WINDOW 3 LIMIT 0 2",
    "2 SEARCH * VSIM @v $v RANGE 2 RADIUS 9 YIELD_SCORE_AS d COMBINE LINEAR 4 ALPHA 1 BETA 2 LOAD * SORTBY 1 @d",
    "SEARCH tea SCORER TFIDF VSIM @v $v LOAD 1 @g GROUPBY 1 @g REDUCE COUNT 0 AS c APPLY @c*2 NOSORT",
];

fn host() -> Host {
    let mut host = Host::new("search-timeout=20");
    host.call(
        "FT.CREATE i SCHEMA t TEXT SORTABLE g TAG n NUMERIC SORTABLE p GEO SORTABLE \
         v VECTOR FLAT 6 TYPE UINT8 DIM 1 DISTANCE_METRIC L2;\
         HSET a t green,tea g a n 2 p 1,2 v a;HSET b t tea g b n -0.5 p 3,4 v b;HSET c t rain n 7 p 0,0",
    );
    host
}

fn with_words<'a>(start: &'a str, input: &'a [u8], end: &'a str) -> Vec<&'a [u8]> {
    let own = |text: &'a str| text.split_whitespace().map(str::as_bytes);
    own(start).chain(input.split(|&byte| byte == b' ')).chain(own(end)).collect()
}

/// Each row passes either a filter or its opposite.
fn expression(text: &[u8]) -> bool {
    let mut host = host();
    let mut count = |filter: &[u8]| {
        let mut words = with_words("FT.AGGREGATE i tea|rain LOAD 1", b"none", "FILTER");
        words.push(filter);
        if let Reply::Array(rows) = host.call_words(&words) { Some(rows.len() - 1) } else { None }
    };
    let Some(kept) = count(text) else { return false };
    // The brackets may take it past a limit.
    if let Some(dropped) = count(&[b"!( ", text, b" )"].concat()) {
        assert_eq!(kept + dropped, 3);
    }
    true
}

/// A cursor gives as many rows as one reply does.
fn steps(text: &[u8]) -> bool {
    let mut host = host();
    let Reply::Array(whole) = host.call_words(&with_words("FT.AGGREGATE i *", text, "")) else {
        return false;
    };
    let mut reply = host.call_words(&with_words("FT.AGGREGATE i *", text, "WITHCURSOR COUNT 2"));
    let mut count = 0;
    while let Reply::Array(both) = &reply
        && let [Reply::Array(rows), Reply::Integer(id)] = &both[..]
    {
        count += rows.len() - 1;
        if *id == 0 {
            let is_cursor_or_random = matches!(whole[0], Reply::Array(_))
                || text.to_ascii_uppercase().windows(6).any(|word| word == b"RANDOM");
            assert!(is_cursor_or_random || count == whole.len() - 1);
            break;
        }
        reply = host.call(&format!("FT.CURSOR READ i {id}"));
    }
    true
}

fn hybrid(text: &[u8]) -> bool {
    is_success(&host().call_words(&with_words("FT.HYBRID i", text, "PARAMS 2 v c")))
}
