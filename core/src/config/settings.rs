//! The table of settings, which drives flags, options and CONFIG alike.

use std::ops::RangeInclusive;

use super::{Config, EventFilter};
use crate::text::parse_int;

pub struct Setting {
    pub name: &'static str,
    /// The name it had in older versions of Redis.
    pub alias: Option<&'static str>,
    /// Whether CONFIG SET may change it.
    pub is_live: bool,
    pub get: fn(&Config) -> String,
    /// The error is the cause, in Redis's words where it has some.
    pub set: fn(&mut Config, &str) -> Result<(), String>,
}

impl Setting {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        SETTINGS.iter().chain(super::storage::SETTINGS)
    }

    pub fn find(name: &[u8]) -> Option<&'static Self> {
        let is_named = |known: &str| known.as_bytes().eq_ignore_ascii_case(name);
        Self::all().find(|setting| setting.names().any(is_named))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.alias)
    }

    const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub(super) const fn at_start_only(self) -> Self {
        Self { is_live: false, ..self }
    }
}

/// A setting kept in `$field`, which `$parse` reads.
macro_rules! field {
    ($name:literal, $field:ident, $parse:ident $(, $range:expr)?) => {
        Setting {
            name: $name,
            alias: None,
            is_live: true,
            get: |config| config.$field.to_string(),
            set: |config, text| $parse(text $(, $range)?).map(|value| config.$field = value as _),
        }
    };
}

/// A setting of a feature that is not built, which takes only the value that turns it off.
macro_rules! only {
    ($name:literal, $value:literal, $feature:literal) => {
        Setting {
            name: $name,
            alias: None,
            is_live: true,
            get: |_| $value.into(),
            set: |_, text| match text.eq_ignore_ascii_case($value) {
                true => Ok(()),
                false => Err(concat!($feature, " is not supported: use '", $value, "'").into()),
            },
        }
    };
}

const ANY_SIZE: RangeInclusive<i64> = 0..=i64::MAX;
const A_MEGABYTE_UP: RangeInclusive<i64> = 1 << 20..=i64::MAX;
const INT_MAX: i64 = i32::MAX as i64;

static SETTINGS: &[Setting] = &[
    field!("port", port, integer, 0..=65_535).at_start_only(),
    Setting {
        name: "bind",
        alias: None,
        is_live: false,
        get: |config| config.bind.join(" "),
        set: |config, text| {
            config.bind = text.split_whitespace().map(String::from).collect();
            Ok(())
        },
    },
    field!("tcp-backlog", tcp_backlog, integer, 0..=INT_MAX).at_start_only(),
    field!("maxclients", max_clients, count, 1..=u32::MAX as i64),
    field!("databases", databases, count, 1..=65_536).at_start_only(),
    field!("proto-max-bulk-len", proto_max_bulk_len, bytes, A_MEGABYTE_UP),
    field!("client-query-buffer-limit", query_buffer_limit, bytes, A_MEGABYTE_UP),
    field!("notify-keyspace-events", events, event_filter),
    field!("hash-max-listpack-entries", hash_max_entries, count, ANY_SIZE)
        .alias("hash-max-ziplist-entries"),
    field!("hash-max-listpack-value", hash_max_value, bytes, ANY_SIZE)
        .alias("hash-max-ziplist-value"),
    field!("set-max-intset-entries", set_max_intset_entries, count, ANY_SIZE),
    field!("set-max-listpack-entries", set_max_entries, count, ANY_SIZE),
    field!("set-max-listpack-value", set_max_value, count, ANY_SIZE),
    field!("zset-max-listpack-entries", zset_max_entries, count, ANY_SIZE)
        .alias("zset-max-ziplist-entries"),
    field!("zset-max-listpack-value", zset_max_value, bytes, ANY_SIZE)
        .alias("zset-max-ziplist-value"),
    field!("list-max-listpack-size", list_max_size, integer, -INT_MAX - 1..=INT_MAX)
        .alias("list-max-ziplist-size"),
    field!("list-compress-depth", list_compress_depth, count, 0..=INT_MAX),
    field!("stream-node-max-bytes", stream_node_max_bytes, bytes, ANY_SIZE),
    field!("stream-node-max-entries", stream_node_max_entries, count, ANY_SIZE),
    field!("hll-sparse-max-bytes", hll_sparse_max_bytes, bytes, ANY_SIZE),
    field!("busy-reply-threshold", busy_reply_threshold_ms, integer, ANY_SIZE)
        .alias("lua-time-limit"),
    field!("lua-memory-limit", lua_memory_limit, bytes, A_MEGABYTE_UP),
    only!("maxmemory", "0", "a memory limit"),
    only!("maxmemory-policy", "noeviction", "eviction"),
];

fn event_filter(text: &str) -> Result<EventFilter, String> {
    EventFilter::parse(text)
}

fn within(value: i64, range: RangeInclusive<i64>) -> Result<i64, String> {
    let (min, max) = (range.start(), range.end());
    let refusal = || format!("argument must be between {min} and {max} inclusive");
    range.contains(&value).then_some(value).ok_or_else(refusal)
}

pub(super) fn integer(text: &str, range: RangeInclusive<i64>) -> Result<i64, String> {
    let value = parse_int(text.as_bytes());
    within(value.ok_or("argument couldn't be parsed into an integer")?, range)
}

/// On a 32-bit host, a size past the address space means no limit.
fn saturate(size: i64) -> usize {
    size.try_into().unwrap_or(usize::MAX)
}

fn count(text: &str, range: RangeInclusive<i64>) -> Result<usize, String> {
    integer(text, range).map(saturate)
}

/// A size such as `100`, `1k` (1000) or `1kb` (1024).
pub(super) fn bytes(text: &str, range: RangeInclusive<i64>) -> Result<usize, String> {
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let scale = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" => Some(1_000),
        "kb" => Some(1 << 10),
        "m" => Some(1_000_000),
        "mb" => Some(1 << 20),
        "g" => Some(1_000_000_000),
        "gb" => Some(1 << 30),
        _ => None,
    };
    let size = scale.and_then(|scale| digits.parse::<i64>().ok()?.checked_mul(scale));
    within(size.ok_or("argument must be a memory value")?, range).map(saturate)
}
