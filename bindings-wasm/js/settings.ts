// `make docs` writes this file from the table of settings.

/** Settings of redis.conf, under their own names or in camel case: `hashMaxListpackEntries`. */
export interface Options {
  /** Who may change protected settings. It takes: `no`, `yes`, `local`. */
  readonly enableProtectedConfigs?: boolean | string | undefined;
  readonly "enable-protected-configs"?: boolean | string | undefined;
  /** The password of the user `default`. It takes: text. */
  readonly requirepass?: number | bigint | string | undefined;
  /** Refuses clients on other machines while the user `default` has no password. It takes: `yes`, `no`. */
  readonly protectedMode?: boolean | string | undefined;
  readonly "protected-mode"?: boolean | string | undefined;
  /** Whether a new user may use every channel, or none. It takes: `allchannels`, `resetchannels`. */
  readonly aclPubsubDefault?: number | bigint | string | undefined;
  readonly "acl-pubsub-default"?: number | bigint | string | undefined;
  /** How many entries ACL LOG keeps. It takes: integer. */
  readonly acllogMaxLen?: number | bigint | string | undefined;
  readonly "acllog-max-len"?: number | bigint | string | undefined;
  /** How many clients may be connected at once. It takes: integer from 1. */
  readonly maxclients?: number | bigint | string | undefined;
  /** A client with more input than this waiting is dropped. It takes: size from 1048576. */
  readonly clientQueryBufferLimit?: number | bigint | string | undefined;
  readonly "client-query-buffer-limit"?: number | bigint | string | undefined;
  /** A client is dropped once its unread output reaches the hard size, or has stayed at the soft size for so many seconds. A size of 0 is no limit. It takes: `normal`, `replica` or `pubsub`, a hard size, a soft size and seconds. */
  readonly clientOutputBufferLimit?: number | bigint | string | undefined;
  readonly "client-output-buffer-limit"?: number | bigint | string | undefined;
  /** The largest clients are dropped while the buffers of all take more than this. 0 is no limit. It takes: size, or a percentage of `maxmemory`. */
  readonly maxmemoryClients?: number | bigint | string | undefined;
  readonly "maxmemory-clients"?: number | bigint | string | undefined;
  /** Close a client that has been idle for this many seconds, or 0 for never. It takes: integer. */
  readonly timeout?: number | bigint | string | undefined;
  /** How many keys CLIENT TRACKING remembers, or 0 for no limit. It takes: integer. */
  readonly trackingTableMaxKeys?: number | bigint | string | undefined;
  readonly "tracking-table-max-keys"?: number | bigint | string | undefined;
  /** SLOWLOG keeps commands that take this many microseconds, or with -1 none. It takes: integer. */
  readonly slowlogLogSlowerThan?: number | bigint | string | undefined;
  readonly "slowlog-log-slower-than"?: number | bigint | string | undefined;
  /** How many entries SLOWLOG keeps. It takes: integer. */
  readonly slowlogMaxLen?: number | bigint | string | undefined;
  readonly "slowlog-max-len"?: number | bigint | string | undefined;
  /** How many words of a command an entry keeps. It takes: integer from 2. */
  readonly slowlogEntryMaxArgc?: number | bigint | string | undefined;
  readonly "slowlog-entry-max-argc"?: number | bigint | string | undefined;
  /** How many bytes of each word it keeps. It takes: integer from 1. */
  readonly slowlogEntryMaxStringLen?: number | bigint | string | undefined;
  readonly "slowlog-entry-max-string-len"?: number | bigint | string | undefined;
  /** LATENCY keeps events that take this many milliseconds, or with 0 none. It takes: integer. */
  readonly latencyMonitorThreshold?: number | bigint | string | undefined;
  readonly "latency-monitor-threshold"?: number | bigint | string | undefined;
  /** Keep a histogram of each command's times. It takes: `yes`, `no`. */
  readonly latencyTracking?: boolean | string | undefined;
  readonly "latency-tracking"?: boolean | string | undefined;
  /** The percentiles in INFO latencystats. It takes: numbers from 0 to 100. */
  readonly latencyTrackingInfoPercentiles?: number | bigint | string | undefined;
  readonly "latency-tracking-info-percentiles"?: number | bigint | string | undefined;
  /** The most memory that data may take. 0 is no limit. It takes: size. */
  readonly maxmemory?: number | bigint | string | undefined;
  /** Which keys are evicted at the limit. It takes: `volatile-lru`, `volatile-lfu`, `volatile-random`, `volatile-ttl`, `volatile-lrm`, `allkeys-lru`, `allkeys-lfu`, `allkeys-random`, `allkeys-lrm`, `noeviction`. */
  readonly maxmemoryPolicy?: number | bigint | string | undefined;
  readonly "maxmemory-policy"?: number | bigint | string | undefined;
  /** How many keys are looked at for each eviction. It takes: integer from 1 to 64. */
  readonly maxmemorySamples?: number | bigint | string | undefined;
  readonly "maxmemory-samples"?: number | bigint | string | undefined;
  /** Whether `INFO keysizes` counts the keys of each type by their length and their memory. It takes: `yes`, `no`. */
  readonly keyMemoryHistograms?: boolean | string | undefined;
  readonly "key-memory-histograms"?: boolean | string | undefined;
  /** The higher it is, the more uses it takes to raise a key's frequency. It takes: integer. */
  readonly lfuLogFactor?: number | bigint | string | undefined;
  readonly "lfu-log-factor"?: number | bigint | string | undefined;
  /** The minutes without a use that lower a key's frequency by one. 0 is never. It takes: integer. */
  readonly lfuDecayTime?: number | bigint | string | undefined;
  readonly "lfu-decay-time"?: number | bigint | string | undefined;
  /** Whether FLUSHDB and FLUSHALL are ASYNC unless they say SYNC. It takes: `yes`, `no`. */
  readonly lazyfreeLazyUserFlush?: boolean | string | undefined;
  readonly "lazyfree-lazy-user-flush"?: boolean | string | undefined;
  /** The snapshot's file. It takes: name. */
  readonly dbfilename?: number | bigint | string | undefined;
  /** How the names of the log's files begin. It takes: name. */
  readonly appendfilename?: number | bigint | string | undefined;
  /** The log's folder, inside `dir`. It takes: name. */
  readonly appenddirname?: number | bigint | string | undefined;
  /** Take a snapshot after so many seconds, given so many changes. `""` for never. It takes: pairs of seconds and changes. */
  readonly save?: number | bigint | string | undefined;
  /** Compress strings in snapshots. It takes: `yes`, `no`. */
  readonly rdbcompression?: boolean | string | undefined;
  /** Refuse writes while snapshots fail. It takes: `yes`, `no`. */
  readonly stopWritesOnBgsaveError?: boolean | string | undefined;
  readonly "stop-writes-on-bgsave-error"?: boolean | string | undefined;
  /** Log every change. Unset, a folder has the log on, unless `save` is `""` and it has no log yet. It takes: `yes`, `no`. */
  readonly appendonly?: boolean | string | undefined;
  /** When the log is synced to disk. It takes: `everysec`, `always`, `no`. */
  readonly appendfsync?: number | bigint | string | undefined;
  /** Rewrite the log once it has grown by this much, or 0 for never. It takes: integer. */
  readonly autoAofRewritePercentage?: number | bigint | string | undefined;
  readonly "auto-aof-rewrite-percentage"?: number | bigint | string | undefined;
  /** Leave a log smaller than this as it is. It takes: size. */
  readonly autoAofRewriteMinSize?: number | bigint | string | undefined;
  readonly "auto-aof-rewrite-min-size"?: number | bigint | string | undefined;
  /** Who may use DEBUG. It takes: `no`, `yes`, `local`. */
  readonly enableDebugCommand?: boolean | string | undefined;
  readonly "enable-debug-command"?: boolean | string | undefined;
  /** How many numbered databases there are. It takes: integer from 1 to 65536. */
  readonly databases?: number | bigint | string | undefined;
  /** The longest argument or string. It takes: size from 1048576. */
  readonly protoMaxBulkLen?: number | bigint | string | undefined;
  readonly "proto-max-bulk-len"?: number | bigint | string | undefined;
  /** Which keyspace notifications are published. It takes: letters of `Ag$lshzxeKEtmdnoca`. */
  readonly notifyKeyspaceEvents?: number | bigint | string | undefined;
  readonly "notify-keyspace-events"?: number | bigint | string | undefined;
  /** The most fields in a packed hash. It takes: integer. */
  readonly hashMaxListpackEntries?: number | bigint | string | undefined;
  readonly "hash-max-listpack-entries"?: number | bigint | string | undefined;
  readonly hashMaxZiplistEntries?: number | bigint | string | undefined;
  readonly "hash-max-ziplist-entries"?: number | bigint | string | undefined;
  /** The longest field or value in a packed hash. It takes: size. */
  readonly hashMaxListpackValue?: number | bigint | string | undefined;
  readonly "hash-max-listpack-value"?: number | bigint | string | undefined;
  readonly hashMaxZiplistValue?: number | bigint | string | undefined;
  readonly "hash-max-ziplist-value"?: number | bigint | string | undefined;
  /** The most members in a packed set of integers. It takes: integer. */
  readonly setMaxIntsetEntries?: number | bigint | string | undefined;
  readonly "set-max-intset-entries"?: number | bigint | string | undefined;
  /** The most members in a packed set. It takes: integer. */
  readonly setMaxListpackEntries?: number | bigint | string | undefined;
  readonly "set-max-listpack-entries"?: number | bigint | string | undefined;
  /** The longest member of a packed set. It takes: integer. */
  readonly setMaxListpackValue?: number | bigint | string | undefined;
  readonly "set-max-listpack-value"?: number | bigint | string | undefined;
  /** The most members in a packed sorted set. It takes: integer. */
  readonly zsetMaxListpackEntries?: number | bigint | string | undefined;
  readonly "zset-max-listpack-entries"?: number | bigint | string | undefined;
  readonly zsetMaxZiplistEntries?: number | bigint | string | undefined;
  readonly "zset-max-ziplist-entries"?: number | bigint | string | undefined;
  /** The longest member of a packed sorted set. It takes: size. */
  readonly zsetMaxListpackValue?: number | bigint | string | undefined;
  readonly "zset-max-listpack-value"?: number | bigint | string | undefined;
  readonly zsetMaxZiplistValue?: number | bigint | string | undefined;
  readonly "zset-max-ziplist-value"?: number | bigint | string | undefined;
  /** The most elements in a node of a list, or from -1 to -5 a size from 4 to 64 KB. It takes: integer. */
  readonly listMaxListpackSize?: number | bigint | string | undefined;
  readonly "list-max-listpack-size"?: number | bigint | string | undefined;
  readonly listMaxZiplistSize?: number | bigint | string | undefined;
  readonly "list-max-ziplist-size"?: number | bigint | string | undefined;
  /** How many nodes at each end of a list stay uncompressed, or 0 for all. It takes: integer. */
  readonly listCompressDepth?: number | bigint | string | undefined;
  readonly "list-compress-depth"?: number | bigint | string | undefined;
  /** The size of a node of a stream, or 0 for no limit. It takes: size. */
  readonly streamNodeMaxBytes?: number | bigint | string | undefined;
  readonly "stream-node-max-bytes"?: number | bigint | string | undefined;
  /** The most entries in a node of a stream, or 0 for no limit. It takes: integer. */
  readonly streamNodeMaxEntries?: number | bigint | string | undefined;
  readonly "stream-node-max-entries"?: number | bigint | string | undefined;
  /** For how many seconds a new stream knows an idempotent producer's message. It takes: integer from 1 to 86400. */
  readonly streamIdmpDuration?: number | bigint | string | undefined;
  readonly "stream-idmp-duration"?: number | bigint | string | undefined;
  /** How many of each producer's messages it knows. It takes: integer from 1 to 10000. */
  readonly streamIdmpMaxsize?: number | bigint | string | undefined;
  readonly "stream-idmp-maxsize"?: number | bigint | string | undefined;
  /** The size at which a HyperLogLog turns dense. It takes: size. */
  readonly hllSparseMaxBytes?: number | bigint | string | undefined;
  readonly "hll-sparse-max-bytes"?: number | bigint | string | undefined;
  /** How many milliseconds a script runs before other clients are told BUSY. It takes: integer. */
  readonly busyReplyThreshold?: number | bigint | string | undefined;
  readonly "busy-reply-threshold"?: number | bigint | string | undefined;
  readonly luaTimeLimit?: number | bigint | string | undefined;
  readonly "lua-time-limit"?: number | bigint | string | undefined;
  /** The most memory that scripts may hold. It takes: size from 1048576. */
  readonly luaMemoryLimit?: number | bigint | string | undefined;
  readonly "lua-memory-limit"?: number | bigint | string | undefined;
  /** A write splits a slice of an array past 1/32 of this in elements, or half of it in bytes. It takes: power of two from 256 to 65536. */
  readonly arraySliceSize?: number | bigint | string | undefined;
  readonly "array-slice-size"?: number | bigint | string | undefined;
  /** A new Bloom filter's rate of false positives, unless its command gives one. Above 0.25 it is 0.25. It takes: number between 0 and 1. */
  readonly bfErrorRate?: number | bigint | string | undefined;
  readonly "bf-error-rate"?: number | bigint | string | undefined;
  /** How many items it holds before it grows. It takes: integer from 1 to 1073741824. */
  readonly bfInitialSize?: number | bigint | string | undefined;
  readonly "bf-initial-size"?: number | bigint | string | undefined;
  /** How many times larger each of its layers is than the last. With 0 it never grows. It takes: integer from 0 to 32768. */
  readonly bfExpansionFactor?: number | bigint | string | undefined;
  readonly "bf-expansion-factor"?: number | bigint | string | undefined;
  /** How many items a new cuckoo filter has room for, unless its command says. It must be at least twice the next. It takes: integer from 2 to 1073741824. */
  readonly cfInitialSize?: number | bigint | string | undefined;
  readonly "cf-initial-size"?: number | bigint | string | undefined;
  /** How many items each of its buckets holds. Larger ones fill further, and give more false positives. It takes: integer from 1 to 255. */
  readonly cfBucketSize?: number | bigint | string | undefined;
  readonly "cf-bucket-size"?: number | bigint | string | undefined;
  /** How many items it moves to make room for one, before it grows. It takes: integer from 1 to 65535. */
  readonly cfMaxIterations?: number | bigint | string | undefined;
  readonly "cf-max-iterations"?: number | bigint | string | undefined;
  /** How many times larger each of its tables is than the last. With 0 it never grows. It takes: integer from 0 to 32768. */
  readonly cfExpansionFactor?: number | bigint | string | undefined;
  readonly "cf-expansion-factor"?: number | bigint | string | undefined;
  /** A cuckoo filter that has this many tables takes no more items. It takes: integer from 1 to 65536. */
  readonly cfMaxExpansions?: number | bigint | string | undefined;
  readonly "cf-max-expansions"?: number | bigint | string | undefined;
  /** The dialect of a query that has no DIALECT. It takes: integer from 1 to 4. */
  readonly searchDefaultDialect?: number | bigint | string | undefined;
  readonly "search-default-dialect"?: number | bigint | string | undefined;
  /** The scorer of a query that has no SCORER. It takes: name of a scorer. */
  readonly searchDefaultScorer?: number | bigint | string | undefined;
  readonly "search-default-scorer"?: number | bigint | string | undefined;
  /** About how many milliseconds of work a query may do before it fails. With 0 there is no limit. It takes: integer. */
  readonly searchTimeout?: number | bigint | string | undefined;
  readonly "search-timeout"?: number | bigint | string | undefined;
  /** A prefix, suffix or infix of fewer bytes matches nothing. It takes: integer from 1. */
  readonly searchMinPrefix?: number | bigint | string | undefined;
  readonly "search-min-prefix"?: number | bigint | string | undefined;
  /** A word of fewer bytes is not indexed under its stem. It takes: integer from 2. */
  readonly searchMinStemLen?: number | bigint | string | undefined;
  readonly "search-min-stem-len"?: number | bigint | string | undefined;
  /** A word of fewer bytes is not indexed under its sound. It takes: integer from 1. */
  readonly searchMinPhoneticTermLen?: number | bigint | string | undefined;
  readonly "search-min-phonetic-term-len"?: number | bigint | string | undefined;
  /** How many positions apart the strings of a JSON array are indexed, so that no phrase spans two. It takes: integer from 1 to 1048576. */
  readonly searchMultiTextSlop?: number | bigint | string | undefined;
  readonly "search-multi-text-slop"?: number | bigint | string | undefined;
  /** What the scorer BM25STD.TANH divides a score by. It takes: integer from 1 to 10000. */
  readonly searchBm25stdTanhFactor?: number | bigint | string | undefined;
  readonly "search-bm25std-tanh-factor"?: number | bigint | string | undefined;
  /** The largest offset or count that FT.SEARCH's LIMIT may have. It takes: integer. */
  readonly searchMaxSearchResults?: number | bigint | string | undefined;
  readonly "search-max-search-results"?: number | bigint | string | undefined;
  /** The largest offset or count that FT.AGGREGATE's LIMIT may have. It takes: integer. */
  readonly searchMaxAggregateResults?: number | bigint | string | undefined;
  readonly "search-max-aggregate-results"?: number | bigint | string | undefined;
  /** How many milliseconds a cursor may go unread before it is dropped. It takes: integer from 1. */
  readonly searchCursorMaxIdle?: number | bigint | string | undefined;
  readonly "search-cursor-max-idle"?: number | bigint | string | undefined;
  /** How many cursors an index may have open. It takes: integer. */
  readonly searchIndexCursorLimit?: number | bigint | string | undefined;
  readonly "search-index-cursor-limit"?: number | bigint | string | undefined;
  /** Rules for each series that a sample makes: an aggregator, a bucket, a retention and perhaps an alignment. It takes: rules such as `avg:1M:30d;max:1h:0`. */
  readonly tsCompactionPolicy?: number | bigint | string | undefined;
  readonly "ts-compaction-policy"?: number | bigint | string | undefined;
  /** What a new series does with a sample whose time is taken. It takes: `block`, `last`, `first`, `min`, `max`, `sum`. */
  readonly tsDuplicatePolicy?: number | bigint | string | undefined;
  readonly "ts-duplicate-policy"?: number | bigint | string | undefined;
  /** For how many milliseconds before its last sample it keeps others, or 0 for ever. It takes: integer. */
  readonly tsRetentionPolicy?: number | bigint | string | undefined;
  readonly "ts-retention-policy"?: number | bigint | string | undefined;
  /** The first number of its IGNORE. It takes: integer. */
  readonly tsIgnoreMaxTimeDiff?: number | bigint | string | undefined;
  readonly "ts-ignore-max-time-diff"?: number | bigint | string | undefined;
  /** The second. It takes: number from 0. */
  readonly tsIgnoreMaxValDiff?: number | bigint | string | undefined;
  readonly "ts-ignore-max-val-diff"?: number | bigint | string | undefined;
  /** Its CHUNK_SIZE, which is kept for a Redis that loads it, and changes nothing here. It takes: multiple of 8, from 48 to 1048576. */
  readonly tsChunkSizeBytes?: number | bigint | string | undefined;
  readonly "ts-chunk-size-bytes"?: number | bigint | string | undefined;
  /** Its form in a snapshot. In memory it is always packed. It takes: `compressed`, `uncompressed`. */
  readonly tsEncoding?: number | bigint | string | undefined;
  readonly "ts-encoding"?: number | bigint | string | undefined;
}
