//! The settings of primaries and replicas.

use super::kinds::*;
use super::{Setting, setting};

/// The longest name that DNS allows.
const MAX_HOST_BYTES: usize = 255;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

/// A name or an IP address, with nothing that could break a line of INFO or of a config file.
pub fn parse_host(text: &[u8]) -> Option<&str> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_:%".contains(byte);
    let is_host = (1..=MAX_HOST_BYTES).contains(&text.len()) && text.iter().all(is_plain);
    str::from_utf8(text).ok().filter(|_| is_host)
}

#[derive(Clone, Debug)]
pub struct ReplicationConfig {
    /// REPLICAOF keeps it current, so it also says which role the server has.
    pub primary: Option<Address>,
    pub user: String,
    pub password: String,
    pub uses_tls: bool,
    pub is_read_only: bool,
    pub serves_stale_data: bool,
    pub priority: u32,
    pub is_announced: bool,
    pub announced_host: String,
    pub announced_port: u16,
    pub timeout_seconds: u64,
    pub ping_period_seconds: u64,
    pub backlog_bytes: usize,
    pub backlog_ttl_seconds: u64,
    pub gathers_replicas: bool,
    pub gathering_seconds: u64,
    pub gathering_count: usize,
    pub min_to_write: usize,
    pub max_lag_seconds: u64,
    pub min_to_ack: usize,
    pub ack_timeout_ms: u64,
    pub shutdown_timeout_seconds: u64,
    unlinks: bool,
}

impl ReplicationConfig {
    /// The effect of a command that removes a value of any size in passing.
    pub fn deletion(&self) -> &'static [u8] {
        if self.unlinks { b"UNLINK" } else { b"DEL" }
    }
}

impl Default for ReplicationConfig {
    fn default() -> Self {
        Self {
            primary: None,
            user: String::new(),
            password: String::new(),
            uses_tls: false,
            is_read_only: true,
            serves_stale_data: true,
            priority: 100,
            is_announced: true,
            announced_host: String::new(),
            announced_port: 0,
            timeout_seconds: 60,
            ping_period_seconds: 10,
            backlog_bytes: 1 << 20,
            backlog_ttl_seconds: 3600,
            gathers_replicas: true,
            gathering_seconds: 5,
            gathering_count: 0,
            min_to_write: 0,
            max_lag_seconds: 10,
            min_to_ack: 0,
            ack_timeout_ms: 5000,
            shutdown_timeout_seconds: 10,
            unlinks: false,
        }
    }
}

const PRIMARY: Custom<Option<Address>> = Custom {
    takes: "host and port",
    parse: |text| match text.split_whitespace().collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [no, one] if no.eq_ignore_ascii_case("no") && one.eq_ignore_ascii_case("one") => Ok(None),
        [host, port] => Ok(Some(Address {
            host: parse_host(host.as_bytes()).ok_or("Invalid master host")?.into(),
            port: port.parse().map_err(|_| "Invalid master port")?,
        })),
        _ => Err("wrong number of arguments: give a host and a port, with a space between".into()),
    },
    show: |primary| primary.iter().map(|Address { host, port }| format!("{host} {port}")).collect(),
};

const HOST_OR_NONE: Custom<String> = Custom {
    takes: "host",
    parse: |text| match parse_host(text.as_bytes()) {
        None if !text.is_empty() => Err("argument must be a host name or an IP address".into()),
        _ => Ok(text.into()),
    },
    show: String::clone,
};

/// A host without links knows none of them.
pub static SETTINGS: &[Setting] = if cfg!(feature = "links") { ROWS } else { &[] };

const ROWS: &[Setting] = &[
    setting!("replicaof", replication.primary, PRIMARY, "The primary to follow.")
        .alias("slaveof")
        // A cluster's node has its primary in nodes.conf.
        .set_if(|config| !config.is_cluster_node())
        .of_words()
        .at_start_only(),
    setting!("masteruser", replication.user, Text, "The user that a replica logs in as.")
        .alias("primaryuser")
        .sensitive(),
    setting!("masterauth", replication.password, Text, "The password that a replica logs in with.")
        .alias("primaryauth")
        .sensitive(),
    setting!(
        "tls-replication",
        replication.uses_tls,
        YES_NO,
        "Whether a replica reaches its primary over TLS."
    ),
    setting!(
        "replica-read-only",
        replication.is_read_only,
        YES_NO,
        "Whether a replica refuses its own clients' writes."
    )
    .alias("slave-read-only"),
    setting!(
        "replica-serve-stale-data",
        replication.serves_stale_data,
        YES_NO,
        "Whether a replica answers reads while its link is down."
    )
    .alias("slave-serve-stale-data"),
    setting!(
        "replica-priority",
        replication.priority,
        Integer(0..=INT_MAX),
        "Sentinel promotes the replica with the lowest, and never one with 0."
    )
    .alias("slave-priority"),
    setting!(
        "replica-announced",
        replication.is_announced,
        YES_NO,
        "Whether Sentinel tells clients of this replica."
    ),
    setting!(
        "replica-announce-ip",
        replication.announced_host,
        HOST_OR_NONE,
        "The address that a replica gives its primary, in place of the one that it connects from."
    )
    .alias("slave-announce-ip"),
    setting!(
        "replica-announce-port",
        replication.announced_port,
        Integer(0..=65535),
        "The port that a replica gives its primary. With 0 it is the one that it listens on."
    )
    .alias("slave-announce-port"),
    setting!(
        "repl-timeout",
        replication.timeout_seconds,
        Integer(1..=INT_MAX),
        "The seconds of silence after which either end drops a link."
    ),
    setting!(
        "repl-ping-replica-period",
        replication.ping_period_seconds,
        Integer(1..=INT_MAX),
        "The seconds between a primary's pings. Keep it below its replicas' `repl-timeout`."
    )
    .alias("repl-ping-slave-period"),
    setting!(
        "repl-backlog-size",
        replication.backlog_bytes,
        Bytes(1..=i64::MAX),
        "How much of the stream is kept for replicas that come back. At least 16 KB is."
    ),
    setting!(
        "repl-backlog-ttl",
        replication.backlog_ttl_seconds,
        Integer(ANY_SIZE),
        "The seconds without replicas after which a primary frees its backlog. With 0 it never does."
    ),
    setting!(
        "repl-diskless-sync",
        replication.gathers_replicas,
        YES_NO,
        "With `no`, a full sync begins without `repl-diskless-sync-delay`. None uses the disk."
    ),
    setting!(
        "repl-diskless-sync-delay",
        replication.gathering_seconds,
        Integer(0..=INT_MAX),
        "The seconds that a full sync waits for more replicas to share it."
    ),
    setting!(
        "repl-diskless-sync-max-replicas",
        replication.gathering_count,
        Integer(0..=INT_MAX),
        "That wait ends once so many replicas are there. With 0 it runs its course."
    ),
    setting!(
        "min-replicas-to-write",
        replication.min_to_write,
        Integer(0..=INT_MAX),
        "A primary refuses writes while fewer replicas than this are in touch."
    )
    .alias("min-slaves-to-write"),
    setting!(
        "min-replicas-max-lag",
        replication.max_lag_seconds,
        Integer(0..=INT_MAX),
        "For how many seconds a silent replica counts as in touch. 0 turns that check off."
    )
    .alias("min-slaves-max-lag"),
    setting!(
        "min-replicas-to-ack",
        replication.min_to_ack,
        Integer(0..=INT_MAX),
        "A write's reply waits until so many replicas have the write."
    ),
    setting!(
        "min-replicas-ack-timeout",
        replication.ack_timeout_ms,
        Integer(1..=INT_MAX),
        "The milliseconds after which such a reply becomes an error."
    ),
    setting!(
        "lazyfree-lazy-server-del",
        replication.unlinks,
        YES_NO,
        "Whether a key that SPOP or RESTORE removes reaches replicas as UNLINK, and not as DEL."
    ),
    setting!(
        "shutdown-timeout",
        replication.shutdown_timeout_seconds,
        Integer(0..=INT_MAX),
        "The seconds that a shutdown waits for replicas to catch up."
    ),
];
