//! The numbers by which RediSearch stores a definition.

/// The version of the record that is written, and the first to have each thing that is read.
pub mod version {
    pub const OLDEST: u64 = 17;
    pub const PATHS: u64 = 18;
    pub const BLOB_LENGTHS: u64 = 20;
    pub const SEVERAL_VECTORS: u64 = 21;
    pub const TIERED_GRAPHS: u64 = 22;
    pub const COORDINATE_SYSTEMS: u64 = 23;
    pub const INDEXALL: u64 = 24;
    /// It also dropped INITIAL_CAP and BLOCK_SIZE.
    pub const EPSILON: u64 = 25;
    pub const CURRENT: u64 = 26;
}

pub mod index {
    pub const OFFSETS: u64 = 1;
    pub const FIELD_MASKS: u64 = 1 << 1;
    pub const OWN_STOP_WORDS: u64 = 1 << 3;
    pub const FREQUENCIES: u64 = 1 << 4;
    pub const HIGHLIGHTS: u64 = 1 << 6;
    pub const WIDE_MASKS: u64 = 1 << 7;
    pub const SYNONYMS: u64 = 1 << 8;
    pub const TEMPORARY: u64 = 1 << 9;
    pub const SOME_PHONETIC: u64 = 1 << 10;
    pub const SKIPS_INITIAL_SCAN: u64 = 1 << 12;
    pub const SOME_RENAMED: u64 = 1 << 14;
    pub const SOME_VECTOR: u64 = 1 << 15;
    pub const SOME_SUFFIX_TRIE: u64 = 1 << 16;
    pub const SOME_UNORDERED: u64 = 1 << 17;
    pub const SOME_SHAPE: u64 = 1 << 18;
    pub const SOME_WITHOUT_EMPTY: u64 = 1 << 19;

    /// The idle time of an index that is not temporary.
    pub const NO_IDLE_MS: u64 = -1000_i64 as u64;
    /// With more TEXT fields than this, masks are wide.
    pub const NARROW_MASK_BITS: usize = 32;
}

pub mod kind {
    pub const TEXT: u64 = 1;
    pub const NUMERIC: u64 = 1 << 1;
    pub const GEO: u64 = 1 << 2;
    pub const TAG: u64 = 1 << 3;
    pub const VECTOR: u64 = 1 << 4;
    pub const SHAPE: u64 = 1 << 5;
}

pub mod field {
    pub const SORTABLE: u64 = 1;
    pub const NOSTEM: u64 = 1 << 1;
    pub const NOINDEX: u64 = 1 << 2;
    pub const PHONETIC: u64 = 1 << 3;
    pub const UNF: u64 = 1 << 5;
    pub const SUFFIX_TRIE: u64 = 1 << 6;
    pub const UNORDERED: u64 = 1 << 7;
    pub const EMPTY: u64 = 1 << 8;
    pub const MISSING: u64 = 1 << 9;

    pub const NO_SORT_POSITION: u64 = u64::MAX;
    pub const NO_TEXT_BIT: u64 = 0xffff;
}

pub mod tag {
    pub const CASE_SENSITIVE: u64 = 1;
    /// Two flags that every tag has.
    pub const USUAL: u64 = 0b110;
}

pub mod algorithm {
    pub const FLAT: u64 = 0;
    pub const HNSW: u64 = 1;
    /// A wrapper of another.
    pub const TIERED: u64 = 2;
    pub const SVS_VAMANA: u64 = 3;
}

const LANGUAGES: &str = "english arabic basque catalan chinese danish dutch finnish french german \
    greek hindi hungarian italian indonesian irish lithuanian nepali norwegian portuguese romanian \
    russian spanish swedish tamil turkish armenian serbian yiddish tagalog";

/// In the order of their numbers.
pub fn languages() -> impl Iterator<Item = &'static str> {
    LANGUAGES.split(' ')
}
