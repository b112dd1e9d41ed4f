//! The settings of databases, encodings and scripts, whose fields are in [`Config`](super::Config).

use super::kinds::*;
use super::{EventFilter, Setting, setting};

const EVENTS: Custom<EventFilter> = Custom {
    takes: "letters of `Ag$lshzxeKEtmdnoca`",
    parse: EventFilter::parse,
    show: EventFilter::to_string,
};

pub static SETTINGS: &[Setting] = &[
    setting!("databases", databases, Integer(1..=65_536), "How many numbered databases there are.")
        .at_start_only(),
    setting!(
        "proto-max-bulk-len",
        proto_max_bulk_len,
        Bytes(A_MEGABYTE_UP),
        "The longest argument or string."
    ),
    setting!(
        "notify-keyspace-events",
        events,
        EVENTS,
        "Which keyspace notifications are published."
    ),
    setting!(
        "hash-max-listpack-entries",
        hash_max_entries,
        Integer(ANY_SIZE),
        "The most fields in a packed hash."
    )
    .alias("hash-max-ziplist-entries"),
    setting!(
        "hash-max-listpack-value",
        hash_max_value,
        Bytes(ANY_SIZE),
        "The longest field or value in a packed hash."
    )
    .alias("hash-max-ziplist-value"),
    setting!(
        "set-max-intset-entries",
        set_max_intset_entries,
        Integer(ANY_SIZE),
        "The most members in a packed set of integers."
    ),
    setting!(
        "set-max-listpack-entries",
        set_max_entries,
        Integer(ANY_SIZE),
        "The most members in a packed set."
    ),
    setting!(
        "set-max-listpack-value",
        set_max_value,
        Integer(ANY_SIZE),
        "The longest member of a packed set."
    ),
    setting!(
        "zset-max-listpack-entries",
        zset_max_entries,
        Integer(ANY_SIZE),
        "The most members in a packed sorted set."
    )
    .alias("zset-max-ziplist-entries"),
    setting!(
        "zset-max-listpack-value",
        zset_max_value,
        Bytes(ANY_SIZE),
        "The longest member of a packed sorted set."
    )
    .alias("zset-max-ziplist-value"),
    setting!(
        "list-max-listpack-size",
        list_max_size,
        Integer(-INT_MAX - 1..=INT_MAX),
        "The most elements in a node of a list, or from -1 to -5 a size from 4 to 64 KB."
    )
    .alias("list-max-ziplist-size"),
    setting!(
        "list-compress-depth",
        list_compress_depth,
        Integer(0..=INT_MAX),
        "How many nodes at each end of a list stay uncompressed, or 0 for all."
    ),
    setting!(
        "stream-node-max-bytes",
        stream_node_max_bytes,
        Bytes(ANY_SIZE),
        "The size of a node of a stream, or 0 for no limit."
    ),
    setting!(
        "stream-node-max-entries",
        stream_node_max_entries,
        Integer(ANY_SIZE),
        "The most entries in a node of a stream, or 0 for no limit."
    ),
    setting!(
        "stream-idmp-duration",
        stream_idmp_seconds,
        Integer(1..=86_400),
        "For how many seconds a new stream knows an idempotent producer's message."
    ),
    setting!(
        "stream-idmp-maxsize",
        stream_idmp_messages,
        Integer(1..=10_000),
        "How many of each producer's messages it knows."
    ),
    setting!(
        "hll-sparse-max-bytes",
        hll_sparse_max_bytes,
        Bytes(ANY_SIZE),
        "The size at which a HyperLogLog turns dense."
    ),
    setting!(
        "busy-reply-threshold",
        busy_reply_threshold_ms,
        Integer(ANY_SIZE),
        "How many milliseconds a script runs before other clients are told BUSY."
    )
    .alias("lua-time-limit"),
    setting!(
        "lua-memory-limit",
        lua_memory_limit,
        Bytes(A_MEGABYTE_UP),
        "The most memory that scripts may hold."
    ),
];
