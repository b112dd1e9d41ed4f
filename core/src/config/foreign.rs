//! The directives of Redis and Valkey that are not settings here.
//!
//! Most tune machinery that Ruddle does not have, and are ignored. Where that would leave somebody
//! with less security or durability than they asked for, the value is refused. A real setting of
//! the same name hides a row of this list.

use std::sync::LazyLock;

use super::kinds::*;
use super::{Config, Setting};

/// How the settings of the modules that come with Redis 8 begin. Any other module's is `MODULE.NAME`.
pub const MODULE_PREFIXES: [&str; 4] = ["json-", "search-", "ts-", "vset-"];

pub struct Foreign {
    pub name: &'static str,
    /// Redis's own.
    pub default: &'static str,
    pub rule: Rule,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// Ignored, if it is of the same kind as the default: yes or no, or a number.
    Ignored,
    /// Ignored, whatever it is.
    Anything,
    /// Ignored, unless it has this word, which is refused for this reason.
    Unless(&'static str, &'static str),
    /// The default is true of Ruddle, and all else is refused for this reason.
    Fixed(&'static str),
}

impl Foreign {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        // Finding them is most of the work of a rewrite, which a sentinel does for each vote.
        static SHOWN: LazyLock<Vec<&Foreign>> = LazyLock::new(|| {
            DIRECTIVES
                .iter()
                .filter(|foreign| Setting::find(foreign.name.as_bytes()).is_none())
                .collect()
        });
        SHOWN.iter().copied()
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.rule, Rule::Fixed(_))
    }

    pub fn takes_words(&self) -> bool {
        let is_numbers = self.default.contains(' ') && !self.default.contains('{');
        is_numbers || self.name == "ignore-warnings" || !matches!(self.rule, Rule::Ignored)
    }

    pub fn get(&self, config: &Config) -> String {
        config.ignored.get(self.name).map_or(self.default, String::as_str).into()
    }

    pub fn set(&self, config: &mut Config, text: &str) -> Result<(), String> {
        let has = |word: &str| text.split(' ').any(|given| given.eq_ignore_ascii_case(word));
        let value = match self.rule {
            Rule::Fixed(_) if text.eq_ignore_ascii_case(self.default) => return Ok(()),
            Rule::Fixed(reason) => {
                return Err(format!("{reason}, so it must be '{}'", self.default));
            }
            Rule::Unless(word, reason) if has(word) => {
                return Err(format!("{reason}, so it can't be '{word}'"));
            }
            Rule::Ignored if YES_NO.parse(self.default).is_ok() => {
                YES_NO.show(&YES_NO.parse(text)?)
            }
            Rule::Ignored if self.default.parse::<i64>().is_ok() => {
                let integer = Integer(i64::MIN..=i64::MAX).parse(text);
                let number: i64 = Bytes(ANY_SIZE).parse(text).or(integer)?;
                number.to_string()
            }
            _ => text.into(),
        };
        config.ignored.insert(self.name.into(), value);
        Ok(())
    }
}

impl Config {
    /// The directives that were given and have no effect, with their values, for the host's log.
    pub fn ignored(&self) -> impl Iterator<Item = (&str, &str)> {
        self.ignored.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Ignores a directive that is otherwise unknown, if it is a module's. Returns whether it is.
    pub(crate) fn ignore_module_setting(&mut self, name: &str, words: &[&str]) -> bool {
        let name = name.to_ascii_lowercase();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        let is_dotted =
            name.split_once('.').is_some_and(|(module, rest)| module.len().min(rest.len()) > 0);
        let is_modules = is_dotted || MODULE_PREFIXES.iter().any(|it| name.starts_with(it));
        let is_ignored = is_modules && name.bytes().all(is_plain) && !words.is_empty();
        if is_ignored {
            self.ignored.insert(name, words.join(" "));
        }
        is_ignored
    }
}

macro_rules! directives {
    ($($rule:expr => { $($name:literal $default:literal),* $(,)? })*) => {
        &[$($(Foreign { name: $name, default: $default, rule: $rule },)*)*]
    };
}

pub static DIRECTIVES: &[Foreign] = directives! {
    Rule::Fixed("this host has no links to other servers") => {
        "cluster-enabled" "no", "tls-cluster" "no",
    }
    Rule::Fixed("a log that a crash cut short is always loaded") => {
        "aof-load-truncated" "yes",
    }
    Rule::Fixed("the log has no timestamps to restore to") => {
        "aof-timestamp-enabled" "no",
    }
    Rule::Fixed("a log's old files are always removed") => {
        "aof-disable-auto-gc" "no",
    }
    Rule::Fixed("a message may name a key") => {
        "hide-user-data-from-log" "no",
    }
    Rule::Fixed("a start loads only what is in `dir`") => {
        "preload-file" "",
    }
    Rule::Fixed("clients start in RESP2") => {
        "client-default-resp" "2",
    }
    Rule::Fixed("it is not built") => {
        "masterauth" "",
        "masteruser" "", "primaryauth" "", "primaryuser" "", "replicaof" "", "slaveof" "",
        "min-replicas-to-write" "0", "min-slaves-to-write" "0", "rdb-del-sync-files" "no",
        "bind-source-addr" "", "socket-mark-id" "0", "unixsocket" "",
        "unixsocketperm" "0", "unixsocketgroup" "", "rdma-port" "0", "tls-port" "0",
        "tls-replication" "no", "tls-ciphers" "",
        "tls-ciphersuites" "", "tls-protocols" "", "tls-key-file-pass" "",
        "tls-client-key-file-pass" "", "tls-expected-peer-name" "",
    }
    Rule::Unless("save", "a signal saves only if there are save rules") => {
        "shutdown-on-sigint" "default", "shutdown-on-sigterm" "default",
    }
    Rule::Anything => {
        "oom-score-adj" "no", "sanitize-dump-payload" "no", "enable-module-command" "no",
        "cluster-slot-stats-enabled" "no", "tls-auth-clients" "yes", "repl-compression" "no",
        "repl-compression-max-latency" "0",
    }
    Rule::Ignored => {
        "search-fork-gc-clean-threshold" "100", "search-fork-gc-retry-interval" "5",
        "search-fork-gc-run-interval" "30", "search-max-prefix-expansions" "200",
        "search-min-operation-workers" "4", "search-on-oom" "fail", "search-on-timeout" "fail",
        "search-union-iterator-heap" "20", "search-vss-max-resize" "0", "search-workers" "0",
    }
    Rule::Ignored => {
        "active-defrag-cycle-max" "25", "active-defrag-cycle-min" "1",
        "active-defrag-cycle-us" "500", "active-defrag-ignore-bytes" "104857600",
        "active-defrag-max-scan-fields" "1000", "active-defrag-threshold-lower" "10",
        "active-defrag-threshold-upper" "100", "active-expire-effort" "1", "activedefrag" "no",
        "activerehashing" "yes", "always-show-logo" "no", "aof-load-corrupt-tail-max-size" "0",
        "aof-rewrite-cpulist" "", "aof-rewrite-incremental-fsync" "yes",
        "aof-use-rdb-preamble" "yes", "aof_rewrite_cpulist" "",
        "array-sparse-kmax" "10", "array-sparse-kmin" "5", "availability-zone" "",
        "backup-sealed-ttl" "0", "backupdirname" "backupdir",
        "bgsave-cpulist" "", "bgsave_cpulist" "", "bio-cpulist" "", "bio_cpulist" "",
        "client-output-buffer-limit" "normal 0 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60",
        "cluster-allow-pubsubshard-when-down" "yes", "cluster-allow-reads-when-down" "no",
        "cluster-allow-replica-migration" "yes", "cluster-announce-bus-port" "0",
        "cluster-announce-client-ipv4" "", "cluster-announce-client-ipv6" "",
        "cluster-announce-client-port" "0", "cluster-announce-client-tls-port" "0",
        "cluster-announce-hostname" "", "cluster-announce-human-nodename" "",
        "cluster-announce-ip" "", "cluster-announce-port" "0", "cluster-announce-tls-port" "0",
        "cluster-blacklist-ttl" "60", "cluster-compatibility-sample-ratio" "0",
        "cluster-config-file" "nodes.conf", "cluster-config-save-behavior" "sync",
        "cluster-databases" "1", "cluster-link-sendbuf-limit" "0",
        "cluster-manual-failover-timeout" "5000", "cluster-migration-barrier" "1",
        "cluster-node-timeout" "15000", "cluster-ping-interval" "0", "cluster-port" "0",
        "cluster-preferred-endpoint-type" "ip", "cluster-replica-no-failover" "no",
        "cluster-replica-validity-factor" "10", "cluster-require-full-coverage" "yes",
        "cluster-slave-no-failover" "no", "cluster-slave-validity-factor" "10",
        "cluster-slot-migration-handoff-max-lag-bytes" "1048576",
        "cluster-slot-migration-log-max-len" "1000",
        "cluster-slot-migration-write-pause-timeout" "10000",
        "commandlog-execution-slower-than" "10000", "commandlog-large-reply-max-len" "128",
        "commandlog-large-request-max-len" "128", "commandlog-reply-larger-than" "1048576",
        "commandlog-request-larger-than" "1048576", "commandlog-slow-execution-max-len" "128",
        "crash-log-enabled" "yes", "crash-memcheck-enabled" "yes", "disable-thp" "yes",
        "dual-channel-replication-enabled" "no", "dynamic-hz" "yes",
        "extended-redis-compatibility" "no", "gopher-enabled" "no",
        "hash-max-template-entries" "0", "hash-min-template-entries" "0",
        "hash-rdb-load-max-template-entries" "0", "hash-rdb-load-min-template-entries" "0",
        "hash-rdb-load-template-disassembly-threshold" "0", "hash-seed" "", "hz" "10",
        "ignore-warnings" "", "import-mode" "no", "io-threads-do-reads" "no",
        "jemalloc-bg-thread" "yes", "key-load-delay" "0",
        "latency-monitor-threshold" "0", "latency-tracking" "yes",
        "latency-tracking-info-percentiles" "50 99 99.9", "lazyfree-lazy-eviction" "no",
        "lazyfree-lazy-expire" "no", "lazyfree-lazy-server-del" "no", "lazyfree-lazy-user-del" "no",
        "lazyfree-lazy-user-flush" "no", "lfu-decay-time" "1", "lfu-log-factor" "10",
        "list-max-ziplist-entries" "512", "list-max-ziplist-value" "64",
        "loading-process-events-interval-bytes" "2097152", "locale-collate" "",
        "log-format" "legacy", "log-timestamp-format" "legacy", "lookahead" "16",
        "lua-replicate-commands" "yes", "max-new-connections-per-cycle" "10",
        "max-new-tls-connections-per-cycle" "1", "maxmemory-eviction-tenacity" "10",
        "maxmemory-samples" "5", "min-replicas-max-lag" "10", "min-slaves-max-lag" "10",
        "mptcp" "no", "no-appendfsync-on-rewrite" "no", "oom-score-adj-values" "0 200 800",
        "prefetch-batch-max-size" "16", "proc-title-template" "{title} {listen-addr} {server-mode}",
        "propagation-error-behavior" "ignore", "rdb-key-save-delay" "0",
        "rdb-save-incremental-fsync" "yes", "rdb-version-check" "strict", "rdbchecksum" "yes",
        "rdma-bind" "", "rdma-completion-vector" "-1", "rdma-rx-size" "1048576",
        "repl-backlog-size" "1048576", "repl-backlog-ttl" "3600", "repl-disable-tcp-nodelay" "no",
        "repl-diskless-load" "disabled", "repl-diskless-sync" "yes", "repl-diskless-sync-delay" "5",
        "repl-diskless-sync-max-replicas" "0", "repl-mptcp" "no", "repl-ping-replica-period" "10",
        "repl-ping-slave-period" "10", "repl-timeout" "60", "replica-announce-ip" "",
        "replica-announce-port" "0", "replica-announced" "yes",
        "replica-full-sync-buffer-limit" "0", "replica-ignore-disk-write-errors" "no",
        "replica-ignore-maxmemory" "yes", "replica-lazy-flush" "no", "replica-priority" "100",
        "replica-read-only" "yes", "replica-serve-stale-data" "yes", "req-res-logfile" "",
        "server-cpulist" "", "server_cpulist" "", "set-proc-title" "yes", "shutdown-timeout" "10",
        "slave-announce-ip" "", "slave-announce-port" "0", "slave-ignore-maxmemory" "yes",
        "slave-lazy-flush" "no", "slave-priority" "100", "slave-read-only" "yes",
        "slave-serve-stale-data" "yes", "slot-migration-max-failover-repl-bytes" "0",
        "slowlog-log-slower-than" "10000", "slowlog-max-len" "128",
        "syslog-enabled" "no", "syslog-facility" "local0",
        "syslog-ident" "redis", "timeout" "0", "tls-auto-reload-interval" "0", "tls-ca-cert-dir" "",
        "tls-ca-cert-file" "", "tls-cert-file" "", "tls-client-cert-file" "",
        "tls-client-key-file" "", "tls-dh-params-file" "", "tls-key-file" "",
        "tls-prefer-server-ciphers" "no", "tls-session-cache-size" "20480",
        "tls-session-cache-timeout" "300", "tls-session-caching" "yes",
        "tracking-table-max-keys" "1000000", "use-exit-on-panic" "no",
        "vset-force-single-threaded-execution" "no", "watchdog-period" "0",
    }
};
