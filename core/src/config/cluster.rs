//! The settings of a cluster's node.

use super::kinds::*;
use super::network::{LOOPBACK, PORT, Port};
use super::replication::parse_host;
use super::{Config, ConfigError, Setting, setting};

/// The bus port is this far above the clients' port, unless `cluster-port` says otherwise.
pub const BUS_PORT_OFFSET: u16 = 10_000;
const BUS_GUARD: &str = "cluster-bus-port-protected-mode";
/// What the bus has room for.
const MAX_IP_BYTES: usize = 45;
const MAX_NAME_BYTES: usize = 255;
/// Over a century, and small enough that no multiple of it overflows.
const MAX_MILLIS: i64 = 1 << 42;

/// An IP address or a short host name, or nothing.
pub fn parse_ip(text: &[u8]) -> Option<&str> {
    if text.is_empty() { Some("") } else { parse_host(text).filter(|ip| ip.len() <= MAX_IP_BYTES) }
}

/// A host name or a node's name, or nothing. It is one part of one word in nodes.conf.
pub fn parse_name(text: &[u8]) -> Option<&str> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_/".contains(byte);
    let is_name = text.len() <= MAX_NAME_BYTES && text.iter().all(is_plain);
    str::from_utf8(text).ok().filter(|_| is_name)
}

/// How redirections and CLUSTER SLOTS name a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Endpoint {
    Ip,
    Hostname,
    /// The client is to use the host that it has reached this node at.
    Unknown,
}

/// What is counted for each slot, beside its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SlotStats {
    pub cpu: bool,
    pub network: bool,
    pub memory: bool,
}

#[derive(Clone, Debug)]
pub struct ClusterConfig {
    pub is_enabled: bool,
    pub file: String,
    port: Port,
    pub uses_tls: bool,
    /// `None` keeps a bus without TLS to loopback, unless its addresses were chosen.
    demands_tls: Option<bool>,
    pub timeout_ms: u64,
    pub ping_interval_ms: u64,
    pub link_limit: usize,
    pub requires_full_coverage: bool,
    pub reads_when_down: bool,
    pub shard_channels_when_down: bool,
    pub never_stands: bool,
    pub validity_factor: u64,
    pub migrates_replicas: bool,
    pub migration_barrier: usize,
    pub announced_ip: String,
    pub announced_hostname: String,
    pub announced_name: String,
    pub announced_port: u16,
    pub announced_tls_port: u16,
    pub announced_bus_port: u16,
    pub endpoint: Endpoint,
    pub max_handoff_lag: u64,
    pub max_hold_ms: u64,
    pub max_archived_moves: usize,
    pub slot_stats: SlotStats,
}

impl Default for ClusterConfig {
    fn default() -> Self {
        Self {
            is_enabled: false,
            file: "nodes.conf".into(),
            port: Port::Off,
            uses_tls: false,
            demands_tls: None,
            timeout_ms: 15_000,
            ping_interval_ms: 0,
            link_limit: 0,
            requires_full_coverage: true,
            reads_when_down: false,
            shard_channels_when_down: true,
            never_stands: false,
            validity_factor: 10,
            migrates_replicas: true,
            migration_barrier: 1,
            announced_ip: String::new(),
            announced_hostname: String::new(),
            announced_name: String::new(),
            announced_port: 0,
            announced_tls_port: 0,
            announced_bus_port: 0,
            endpoint: Endpoint::Ip,
            max_handoff_lag: 1 << 20,
            max_hold_ms: 10_000,
            max_archived_moves: 32,
            slot_stats: SlotStats::default(),
        }
    }
}

impl Config {
    #[inline]
    pub fn is_cluster_node(&self) -> bool {
        self.cluster.is_enabled
    }

    /// As INFO and HELLO give it.
    pub(crate) fn mode(&self) -> &'static str {
        match self.cluster.is_enabled {
            _ if self.is_sentinel() => "sentinel",
            true => "cluster",
            false => "standalone",
        }
    }

    /// Whether the cluster bus, and MIGRATE, speak TLS.
    pub fn bus_uses_tls(&self) -> bool {
        self.cluster.uses_tls
    }

    /// Whether the bus stays on loopback while clients are served everywhere. `requirepass` guards
    /// only them, so it is no reason to open the bus too.
    pub fn confines_bus(&self) -> bool {
        let ClusterConfig { is_enabled, uses_tls, demands_tls, .. } = self.cluster;
        is_enabled && !uses_tls && demands_tls != Some(false) && self.is_bound_by_password()
    }

    /// As [`Config::bind`], for the cluster bus.
    pub fn bus_bind(&self) -> Vec<&str> {
        if self.confines_bus() { LOOPBACK.split(' ').collect() } else { self.bind() }
    }

    /// Refuses a bus without TLS under `cluster-bus-port-protected-mode yes`. `old` is what CONFIG
    /// SET is about to replace.
    pub fn check_bus_protection(&self, old: Option<&Self>) -> Result<(), ConfigError> {
        let ClusterConfig { is_enabled, uses_tls, demands_tls, .. } = self.cluster;
        if !is_enabled || uses_tls || demands_tls != Some(true) {
            return Ok(());
        }
        let (name, cause) = match old.map(Self::bus_uses_tls) {
            Some(true) => {
                ("tls-cluster", format!("can't disable tls-cluster while {BUS_GUARD} is enabled"))
            }
            Some(false) => {
                (BUS_GUARD, format!("can't enable {BUS_GUARD} while tls-cluster is disabled"))
            }
            None => (
                BUS_GUARD,
                format!(
                    "{BUS_GUARD} is enabled but tls-cluster is disabled. Set 'tls-cluster yes', or \
                 '{BUS_GUARD} no' if only trusted machines can reach the bus"
                ),
            ),
        };
        Err(ConfigError::new(name, cause))
    }

    /// The port of the cluster bus, which is zero while the server has yet to pick it. `None` if it
    /// is to follow from the clients' port, and that is off or too high.
    pub fn bus_port(&self) -> Option<u16> {
        let base = if self.cluster.uses_tls { self.tls_port() } else { self.port() };
        match self.cluster.port {
            Port::Number(port) => Some(port),
            Port::Auto => Some(0),
            Port::Off => base.checked_add(BUS_PORT_OFFSET).filter(|_| base != 0),
        }
    }

    /// Zero if there is none.
    pub(crate) fn tls_port(&self) -> u16 {
        if let Port::Number(port) = self.tls().port { port } else { 0 }
    }
}

const FILE: Custom<String> = Custom {
    takes: "path",
    parse: |text| match text.is_empty() || text.ends_with('/') {
        true => Err("argument must name a file".into()),
        false => Ok(text.into()),
    },
    show: String::clone,
};

const IP: Custom<String> = Custom {
    takes: "address",
    parse: |text| match parse_ip(text.as_bytes()) {
        Some(ip) => Ok(ip.into()),
        None => Err(format!("argument must be an address of at most {MAX_IP_BYTES} characters")),
    },
    show: String::clone,
};

const HOSTNAME: Custom<String> = Custom {
    takes: "host name",
    parse: |text| match parse_name(text.as_bytes()) {
        _ if text.len() > MAX_NAME_BYTES => {
            Err("Hostnames must be less than 256 characters".into())
        }
        Some(name) if !name.contains(['_', '/']) => Ok(name.into()),
        _ => Err("Hostnames may only contain alphanumeric characters, hyphens or dots".into()),
    },
    show: String::clone,
};

const NAME: Custom<String> = Custom {
    takes: "name",
    parse: |text| match parse_name(text.as_bytes()) {
        Some(name) => Ok(name.into()),
        None => Err("Announced human node name contained invalid character".into()),
    },
    show: String::clone,
};

const ENDPOINT: OneOf<Endpoint> = OneOf(&[
    ("ip", Endpoint::Ip),
    ("hostname", Endpoint::Hostname),
    ("unknown-endpoint", Endpoint::Unknown),
]);

const SLOT_STATS: Custom<SlotStats> = Custom {
    takes: "`no`, `yes`, or any of `cpu`, `net` and `mem`",
    parse: |text| {
        const WORDS: OneOf<u8> =
            OneOf(&[("no", 0), ("yes", 7), ("cpu", 1), ("net", 2), ("mem", 4)]);
        let add = |bits: u8, word| WORDS.parse(word).map(|more| bits | more);
        let bits = text.split(' ').try_fold(0, add)?;
        Ok(SlotStats { cpu: bits & 1 != 0, network: bits & 2 != 0, memory: bits & 4 != 0 })
    },
    show: |stats| {
        let words = [(stats.cpu, "cpu"), (stats.network, "net"), (stats.memory, "mem")];
        let words: Vec<_> = words.iter().filter(|it| it.0).map(|it| it.1).collect();
        match words.len() {
            0 => "no".into(),
            3 => "yes".into(),
            _ => words.join(" "),
        }
    },
};

/// A host without links knows none of them.
pub static SETTINGS: &[Setting] = if cfg!(feature = "links") { ROWS } else { &[] };

const ROWS: &[Setting] = &[
    setting!("cluster-enabled", cluster.is_enabled, YES_NO, "Whether this is a node of a cluster.")
        .at_start_only(),
    setting!(
        "cluster-config-file",
        cluster.file,
        FILE,
        "Where the node keeps what it knows of the cluster. It is relative to `dir`."
    )
    .at_start_only(),
    setting!(
        "cluster-port",
        cluster.port,
        PORT,
        "The port of the bus. 0 is 10000 above the clients' port, and `auto` any free one."
    )
    .at_start_only(),
    setting!("tls-cluster", cluster.uses_tls, YES_NO, "Whether the bus and MIGRATE use TLS."),
    setting!(
        "cluster-bus-port-protected-mode",
        cluster.demands_tls,
        Unset(YES_NO, false),
        "`yes` refuses a bus without `tls-cluster`, and `no` allows one anywhere. While it is unset, \
         such a bus stays on loopback under `requirepass` without `bind`."
    ),
    setting!(
        "cluster-node-timeout",
        cluster.timeout_ms,
        Integer(1..=MAX_MILLIS),
        "The milliseconds of silence after which a node is suspected to have failed."
    ),
    setting!(
        "cluster-ping-interval",
        cluster.ping_interval_ms,
        Integer(0..=MAX_MILLIS),
        "The milliseconds without news after which a node is pinged. 0 is half the timeout."
    ),
    setting!(
        "cluster-link-sendbuf-limit",
        cluster.link_limit,
        Bytes(ANY_SIZE),
        "A link of the bus that has more than this to send is dropped. 0 is no limit."
    ),
    setting!(
        "cluster-require-full-coverage",
        cluster.requires_full_coverage,
        YES_NO,
        "Whether the whole cluster is down while any slot is not served."
    ),
    setting!(
        "cluster-allow-reads-when-down",
        cluster.reads_when_down,
        YES_NO,
        "Whether a node serves reads while the cluster is down."
    ),
    setting!(
        "cluster-allow-pubsubshard-when-down",
        cluster.shard_channels_when_down,
        YES_NO,
        "Whether it serves shard channels then."
    ),
    setting!(
        "cluster-replica-no-failover",
        cluster.never_stands,
        YES_NO,
        "With `yes`, a replica takes over only by CLUSTER FAILOVER."
    )
    .alias("cluster-slave-no-failover"),
    setting!(
        "cluster-replica-validity-factor",
        cluster.validity_factor,
        Integer(0..=INT_MAX),
        "A replica that has been cut off for so many node timeouts does not take over. With 0 it \
         always may."
    )
    .alias("cluster-slave-validity-factor"),
    setting!(
        "cluster-allow-replica-migration",
        cluster.migrates_replicas,
        YES_NO,
        "Whether a node moves to another shard by itself: to one without replicas, or from one \
         without slots."
    ),
    setting!(
        "cluster-migration-barrier",
        cluster.migration_barrier,
        Integer(0..=INT_MAX),
        "How many replicas a primary must keep if one is to leave for a primary that has none."
    ),
    setting!(
        "cluster-announce-ip",
        cluster.announced_ip,
        IP,
        "The address that others are given, in place of the one that they see."
    ),
    setting!(
        "cluster-announce-port",
        cluster.announced_port,
        Integer(0..=65_535),
        "What they are given in place of `port`."
    ),
    setting!(
        "cluster-announce-tls-port",
        cluster.announced_tls_port,
        Integer(0..=65_535),
        "What they are given in place of `tls-port`."
    ),
    setting!(
        "cluster-announce-bus-port",
        cluster.announced_bus_port,
        Integer(0..=65_535),
        "What they are given in place of `cluster-port`."
    ),
    setting!(
        "cluster-announce-hostname",
        cluster.announced_hostname,
        HOSTNAME,
        "A host name for clients, as TLS may need."
    ),
    setting!(
        "cluster-announce-human-nodename",
        cluster.announced_name,
        NAME,
        "What the logs of other nodes call this one."
    ),
    setting!(
        "cluster-preferred-endpoint-type",
        cluster.endpoint,
        ENDPOINT,
        "How redirections and CLUSTER SLOTS name a node."
    ),
    setting!(
        "cluster-slot-migration-handoff-max-lag-bytes",
        cluster.max_handoff_lag,
        Bytes(ANY_SIZE),
        "The source of a move holds back writes to its slots once the destination is no further \
         behind than this."
    ),
    setting!(
        "cluster-slot-migration-write-pause-timeout",
        cluster.max_hold_ms,
        Integer(0..=MAX_MILLIS),
        "For how many milliseconds it holds them back at most."
    ),
    setting!(
        "cluster-slot-migration-max-archived-tasks",
        cluster.max_archived_moves,
        Integer(1..=INT_MAX),
        "How many moves that have ended CLUSTER MIGRATION STATUS remembers."
    ),
    setting!(
        "cluster-slot-stats-enabled",
        cluster.slot_stats,
        SLOT_STATS,
        "What CLUSTER SLOT-STATS counts beside keys: time, traffic, memory, or with `yes` all three."
    )
    .of_words(),
];
