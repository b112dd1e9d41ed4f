//! The settings of search, under RediSearch's names. Those that tune its own machinery are foreign
//! directives, which are ignored.

use ruddle_search::matching::Scorer;

use crate::config::kinds::{ANY_SIZE, Custom, INT_MAX, Integer};
use crate::config::{Setting, SettingGroup, setting};

#[derive(Clone, Debug)]
pub struct SearchSettings {
    pub default_dialect: u8,
    pub default_scorer: String,
    /// In milliseconds. Zero is no limit.
    pub timeout: u64,
    pub min_prefix: usize,
    pub min_stem_length: usize,
    pub min_phonetic_length: usize,
    pub multi_text_slop: u32,
    pub bm25_tanh_factor: u64,
    pub max_search_results: usize,
    pub max_aggregate_results: usize,
    /// In milliseconds.
    pub cursor_max_idle: u64,
    pub index_cursor_limit: usize,
}

pub const MAX_RESULTS: i64 = 1 << 31;

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            default_dialect: 1,
            default_scorer: "BM25STD".into(),
            timeout: 500,
            min_prefix: 2,
            min_stem_length: 4,
            min_phonetic_length: 3,
            multi_text_slop: 100,
            bm25_tanh_factor: 4,
            max_search_results: 1_000_000,
            max_aggregate_results: MAX_RESULTS as usize,
            cursor_max_idle: 300_000,
            index_cursor_limit: 128,
        }
    }
}

const SCORER: Custom<String> = Custom {
    takes: "name of a scorer",
    parse: |name| {
        let known = Scorer::named(name.as_bytes()).map(|_| name.into());
        known.ok_or("Invalid default scorer value".into())
    },
    show: String::clone,
};

pub static GROUP: SettingGroup = SettingGroup {
    title: super::FAMILY.title,
    settings: SETTINGS,
    defaults: || Box::new(SearchSettings::default()),
};

static SETTINGS: &[Setting] = &[
    setting!(
        "search-default-dialect",
        SearchSettings => default_dialect,
        Integer(1..=4),
        "The dialect of a query that has no DIALECT."
    ),
    setting!(
        "search-default-scorer",
        SearchSettings => default_scorer,
        SCORER,
        "The scorer of a query that has no SCORER."
    ),
    setting!(
        "search-timeout",
        SearchSettings => timeout,
        Integer(ANY_SIZE),
        "About how many milliseconds of work a query may do before it fails. With 0 there is no limit."
    ),
    setting!(
        "search-min-prefix",
        SearchSettings => min_prefix,
        Integer(1..=INT_MAX),
        "A prefix, suffix or infix of fewer bytes matches nothing."
    ),
    setting!(
        "search-min-stem-len",
        SearchSettings => min_stem_length,
        Integer(2..=INT_MAX),
        "A word of fewer bytes is not indexed under its stem."
    ),
    setting!(
        "search-min-phonetic-term-len",
        SearchSettings => min_phonetic_length,
        Integer(1..=INT_MAX),
        "A word of fewer bytes is not indexed under its sound."
    ),
    setting!(
        "search-multi-text-slop",
        SearchSettings => multi_text_slop,
        Integer(1..=1 << 20),
        "How many positions apart the strings of a JSON array are indexed, so that no phrase spans two."
    ),
    setting!(
        "search-bm25std-tanh-factor",
        SearchSettings => bm25_tanh_factor,
        Integer(1..=10_000),
        "What the scorer BM25STD.TANH divides a score by."
    ),
    setting!(
        "search-max-search-results",
        SearchSettings => max_search_results,
        Integer(0..=MAX_RESULTS),
        "The largest offset or count that FT.SEARCH's LIMIT may have."
    ),
    setting!(
        "search-max-aggregate-results",
        SearchSettings => max_aggregate_results,
        Integer(0..=MAX_RESULTS),
        "The largest offset or count that FT.AGGREGATE's LIMIT may have."
    ),
    setting!(
        "search-cursor-max-idle",
        SearchSettings => cursor_max_idle,
        Integer(1..=i64::MAX),
        "How many milliseconds a cursor may go unread before it is dropped."
    ),
    setting!(
        "search-index-cursor-limit",
        SearchSettings => index_cursor_limit,
        Integer(ANY_SIZE),
        "How many cursors an index may have open."
    ),
];
