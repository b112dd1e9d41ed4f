//! The `sentinel` lines of a config file, which hold both a sentinel's settings and its memory.
//!
//! They may come in any order, so what spans several lines is checked when the sentinel starts.

use core::net::IpAddr;
use std::collections::BTreeMap;

use super::kinds::*;
use super::replication::{Address, parse_host};
use super::{Config, Setting};

const DEFAULT_PORT: &str = "26379";
pub const ID_DIGITS: usize = 40;
/// Far past any use, and small enough to be multiplied and added without a thought.
pub const MAX_MS: i64 = 1 << 50;
/// The protocol's integers are signed.
pub const MAX_EPOCH: u64 = i64::MAX as u64;

pub static SETTINGS: &[Setting] = &[Setting::directive(
    "sentinel",
    "Says what a sentinel watches, and how: see [sentinel.md](sentinel.md).",
    |_| "option and values".into(),
    |config, words| config.sentinel.read(words),
    // The sentinel edits these lines itself, one by one.
    |_| Vec::new(),
)
.sensitive()];

#[derive(Clone, Debug, Default)]
pub struct SentinelConfig {
    is_enabled: bool,
    has_lines: bool,
    pub id: String,
    pub epoch: u64,
    pub options: Options,
    pub groups: BTreeMap<String, GroupConfig>,
}

/// What holds for all the groups that a sentinel watches.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub resolves_names: bool,
    pub announces_names: bool,
    pub announced_host: String,
    pub announced_port: u16,
    /// For other sentinels.
    pub login: Login,
    pub allows_new_scripts: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Login {
    pub user: String,
    pub password: String,
}

/// A primary, its replicas and the sentinels that watch them.
#[derive(Clone, Debug, Default)]
pub struct GroupConfig {
    pub primary: Option<Address>,
    pub rules: Rules,
    pub config_epoch: u64,
    pub vote_epoch: u64,
    pub replicas: Vec<Address>,
    pub peers: Vec<(Address, String)>,
}

/// What `SENTINEL SET` can change.
#[derive(Clone, Debug)]
pub struct Rules {
    pub quorum: usize,
    pub down_after_ms: u64,
    pub failover_timeout_ms: u64,
    pub parallel_syncs: usize,
    /// Zero is never.
    pub reboot_down_after_ms: u64,
    pub login: Login,
    pub notification_script: String,
    pub reconfig_script: String,
    /// What the nodes call a command, by its real name in upper case.
    pub renames: BTreeMap<String, String>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            quorum: 1,
            down_after_ms: 30_000,
            failover_timeout_ms: 180_000,
            parallel_syncs: 1,
            reboot_down_after_ms: 0,
            login: Login::default(),
            notification_script: String::new(),
            reconfig_script: String::new(),
            renames: BTreeMap::new(),
        }
    }
}

impl Config {
    /// Makes these the settings of a sentinel, as `--sentinel` does.
    pub fn make_sentinel(&mut self) {
        self.sentinel.is_enabled = true;
        if Setting::find(b"port").is_some_and(|port| !(port.is_set)(self)) {
            self.set("port", DEFAULT_PORT).expect("it is a port");
        }
    }

    pub fn is_sentinel(&self) -> bool {
        self.sentinel.is_enabled
    }

    /// Whether any of the settings means something only to a sentinel.
    pub fn concerns_sentinel(&self) -> bool {
        self.sentinel.is_enabled || self.sentinel.has_lines
    }
}

/// `None` if there is no such option, or it takes another number of values.
type Setter = Option<Result<(), String>>;

impl Options {
    pub fn set(&mut self, option: &str, value: &str) -> Setter {
        Some(match option {
            "resolve-hostnames" => YES_NO.parse(value).map(|it| self.resolves_names = it),
            "announce-hostnames" => YES_NO.parse(value).map(|it| self.announces_names = it),
            "announce-ip" if value.is_empty() => any_text(&mut self.announced_host, value),
            "announce-ip" => host(value).map(|it| self.announced_host = it),
            "announce-port" => Integer(0..=65_535).parse(value).map(|it| self.announced_port = it),
            "sentinel-user" => any_text(&mut self.login.user, value),
            "sentinel-pass" => any_text(&mut self.login.password, value),
            _ => return None,
        })
    }

    /// All that [`Options::set`] knows.
    pub fn values(&self) -> [(&'static str, String); 6] {
        [
            ("resolve-hostnames", YES_NO.show(&self.resolves_names)),
            ("announce-hostnames", YES_NO.show(&self.announces_names)),
            ("announce-ip", self.announced_host.clone()),
            ("announce-port", self.announced_port.to_string()),
            ("sentinel-user", self.login.user.clone()),
            ("sentinel-pass", self.login.password.clone()),
        ]
    }

    pub fn admits(&self, address: &Address) -> bool {
        self.resolves_names || ip_of(&address.host).is_some()
    }
}

impl Rules {
    pub fn set(&mut self, option: &str, values: &[&str]) -> Setter {
        let ms = |least: i64, text: &str| Integer(least..=MAX_MS).parse(text);
        let count = |text: &str| Integer(1..=INT_MAX).parse(text);
        Some(match (option, values) {
            ("quorum", [value]) => count(value).map(|it| self.quorum = it),
            ("parallel-syncs", [value]) => count(value).map(|it| self.parallel_syncs = it),
            ("down-after-milliseconds", [value]) => ms(1, value).map(|it| self.down_after_ms = it),
            ("failover-timeout", [value]) => ms(1, value).map(|it| self.failover_timeout_ms = it),
            ("master-reboot-down-after-period", [value]) => {
                ms(0, value).map(|it| self.reboot_down_after_ms = it)
            }
            ("auth-user", [value]) => any_text(&mut self.login.user, value),
            ("auth-pass", [value]) => any_text(&mut self.login.password, value),
            ("notification-script", [value]) => any_text(&mut self.notification_script, value),
            ("client-reconfig-script", [value]) => any_text(&mut self.reconfig_script, value),
            ("rename-command", ["", _] | [_, ""]) => Err("a command needs a name".into()),
            ("rename-command", [real, given]) => {
                self.renames.insert(real.to_ascii_uppercase(), given.to_string());
                self.renames.retain(|real, given| !real.eq_ignore_ascii_case(given));
                Ok(())
            }
            _ => return None,
        })
    }

    fn values(&self) -> [(&'static str, String); 8] {
        [
            ("down-after-milliseconds", self.down_after_ms.to_string()),
            ("failover-timeout", self.failover_timeout_ms.to_string()),
            ("parallel-syncs", self.parallel_syncs.to_string()),
            ("master-reboot-down-after-period", self.reboot_down_after_ms.to_string()),
            ("auth-user", self.login.user.clone()),
            ("auth-pass", self.login.password.clone()),
            ("notification-script", self.notification_script.clone()),
            ("client-reconfig-script", self.reconfig_script.clone()),
        ]
    }
}

/// In lower case, and without the spellings of older Redis and of Valkey.
pub fn option_name(word: &str) -> String {
    match &*word.to_ascii_lowercase() {
        "known-slave" => "known-replica".into(),
        "primary-reboot-down-after-period" => "master-reboot-down-after-period".into(),
        name => name.into(),
    }
}

impl SentinelConfig {
    fn read(&mut self, words: &[&str]) -> Result<(), String> {
        self.has_lines = true;
        let option = option_name(words[0]);
        let outcome = match (&*option, &words[1..]) {
            ("myid", [given]) => Some(id(given).map(|it| self.id = it)),
            ("current-epoch", [value]) => Some(raise(&mut self.epoch, value)),
            ("deny-scripts-reconfig", [value]) => {
                Some(YES_NO.parse(value).map(|denies| self.options.allows_new_scripts = !denies))
            }
            (_, [value]) => self.options.set(&option, value),
            ("quorum", _) | (_, []) => None,
            (_, [name, values @ ..]) => {
                self.groups.entry(name.to_string()).or_default().read(&option, name, values)
            }
        };
        let option = option.escape_debug();
        let unknown = || format!("'{option}' is no option, or has the wrong number of arguments");
        outcome.ok_or_else(unknown)?.map_err(|cause| format!("{option}: {cause}"))
    }

    /// The words, after `sentinel`, of a line for each value, whether it is the default or not.
    pub fn lines(&self) -> Vec<Vec<String>> {
        let own = [
            ("myid", self.id.clone()),
            ("current-epoch", self.epoch.to_string()),
            ("deny-scripts-reconfig", YES_NO.show(&!self.options.allows_new_scripts)),
        ];
        let own = own.into_iter().chain(self.options.values());
        let mut lines: Vec<_> = own.map(|(option, value)| vec![option.into(), value]).collect();
        for (name, group) in &self.groups {
            let mut add = |option: &str, values: &[&dyn ToString]| {
                let values = values.iter().map(|value| value.to_string());
                lines.push([option.into(), name.clone()].into_iter().chain(values).collect());
            };
            if let Some(Address { host, port }) = &group.primary {
                add("monitor", &[host, port, &group.rules.quorum]);
            }
            group.rules.values().iter().for_each(|(option, value)| add(option, &[value]));
            for (real, given) in &group.rules.renames {
                add("rename-command", &[real, given]);
            }
            add("config-epoch", &[&group.config_epoch]);
            add("leader-epoch", &[&group.vote_epoch]);
            group.replicas.iter().for_each(|at| add("known-replica", &[&at.host, &at.port]));
            group
                .peers
                .iter()
                .for_each(|(at, id)| add("known-sentinel", &[&at.host, &at.port, id]));
        }
        lines
    }
}

impl GroupConfig {
    fn read(&mut self, option: &str, name: &str, values: &[&str]) -> Setter {
        Some(match (option, values) {
            ("monitor", [_, _, _]) if self.primary.is_some() => Err(DUPLICATE_NAME.into()),
            ("monitor", [host, port, quorum]) => check_name(name)
                .and_then(|()| address(host, port))
                .map(|it| self.primary = Some(it))
                .and(self.rules.set("quorum", &[quorum])?),
            ("config-epoch", [value]) => raise(&mut self.config_epoch, value),
            ("leader-epoch", [value]) => raise(&mut self.vote_epoch, value),
            ("known-replica", [host, port]) => address(host, port).map(|it| self.replicas.push(it)),
            // Redis wrote the first before sentinels had ids, and the second for one that had moved.
            ("known-sentinel", [_, _] | [_, "0", _]) => Ok(()),
            ("known-sentinel", [host, port, given]) => {
                address(host, port).and_then(|it| id(given).map(|id| self.peers.push((it, id))))
            }
            _ => return self.rules.set(option, values),
        })
    }
}

pub const DUPLICATE_NAME: &str = "Duplicate master name.";

/// Sentinels part the fields of their messages with commas, and INFO its lines with line ends.
pub fn check_name(name: &str) -> Result<(), String> {
    match name.is_empty() || name.contains(|letter: char| letter == ',' || letter.is_control()) {
        true => {
            Err("a master's name must not be empty, or have a comma or a control character".into())
        }
        false => Ok(()),
    }
}

pub fn id(text: &str) -> Result<String, String> {
    match text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        true => Ok(text.into()),
        false => Err(format!("a sentinel's id is {ID_DIGITS} letters and digits")),
    }
}

pub fn epoch(text: &str) -> Result<u64, String> {
    Integer(0..=i64::MAX).parse(text)
}

/// An epoch never goes back, even if a file gives it twice.
fn raise(field: &mut u64, text: &str) -> Result<(), String> {
    epoch(text).map(|epoch| *field = epoch.max(*field))
}

fn any_text(field: &mut String, text: &str) -> Result<(), String> {
    *field = text.into();
    Ok(())
}

fn host(text: &str) -> Result<String, String> {
    let host = parse_host(text.as_bytes()).map(String::from);
    host.ok_or_else(|| format!("{text:?} is neither an IP address nor a host name"))
}

pub fn address(name: &str, port: &str) -> Result<Address, String> {
    let port = Integer(1..=65_535).parse(port).map_err(|_| format!("{port:?} is not a port"));
    Ok(Address { host: host(name)?, port: port? })
}

/// `None` for a name. An IPv6 address may have a zone.
pub fn ip_of(host: &str) -> Option<IpAddr> {
    host.split('%').next()?.parse::<IpAddr>().ok().map(|ip| ip.to_canonical())
}
