//! Making a sentinel of an engine.

use log::Level::Warn;

use super::group::{Group, THE_PRIMARY};
use super::{Context, Groups, Myself, STATE, Sentinel, SentinelHost, commands, saving};
use crate::config::sentinel::{GroupConfig, ID_DIGITS, Options, SentinelConfig, ip_of};
use crate::config::{Config, ConfigError};
use crate::engine::Engine;

impl Engine {
    /// In place of [`open_storage`](Self::open_storage), for settings that
    /// [concern a sentinel](Config::concerns_sentinel). It needs [`Files`](crate::Files), and rewrites
    /// the config file before it returns. On an error the engine is of no further use.
    pub fn start_sentinel(&mut self, host: impl SentinelHost + 'static) -> Result<(), ConfigError> {
        let error = |cause: String| ConfigError::new("sentinel", cause);
        check_mode(&self.config).map_err(|cause| error(cause.into()))?;
        let SentinelConfig { mut id, epoch, options, groups: configs, .. } =
            self.config.sentinel.clone();
        for (name, config) in &configs {
            check_group(config, &options, &host)
                .map_err(|cause| error(format!("master '{}': {cause}", name.escape_debug())))?;
        }
        if id.is_empty() {
            id = (0..ID_DIGITS).map(|_| self.rng.digit(16)).collect();
        }
        let epochs = configs.values().flat_map(|config| [config.config_epoch, config.vote_epoch]);
        let now_ms = self.now.monotonic_ms();
        let mut me = Myself {
            id,
            epoch: epochs.fold(epoch, u64::max),
            options,
            timing: Default::default(),
            host: Box::new(host),
            contacts: Default::default(),
            scripts: Default::default(),
            saving: Default::default(),
            next_tick_ms: 0,
            awake_ms: None,
            tilted_ms: None,
            tilt_count: 0,
        };
        let (mut cx, mut groups) = (Context { engine: self, me: &mut me, now_ms }, Groups::new());
        for (name, mut config) in configs {
            let primary = config.primary.take().expect("it has been checked");
            groups.insert(name.clone(), Group::new(&mut cx, name, primary, config));
        }
        saving::write(&groups, &cx).map_err(error)?;
        log::info!("This is sentinel {}", cx.me.id);
        groups.values().for_each(|group| group.announce_monitoring(&mut cx));
        self.table = commands::table(self.table);
        self.parts[STATE].0 = Some(Box::new(Sentinel { groups, me }));
        Ok(())
    }
}

impl Group {
    pub fn announce_monitoring(&self, cx: &mut Context) {
        self.emit(cx, Warn, "+monitor", THE_PRIMARY, &format!(" quorum {}", self.rules.quorum));
        let is_loopback =
            |host: &str| ip_of(host.trim_start_matches('-')).map(|ip| ip.is_loopback());
        if is_loopback(&self.primary().member.address.host) == Some(false)
            && cx.engine.config.bind().iter().all(|host| is_loopback(host) == Some(true))
        {
            log::warn!(
                "Only this machine can reach this sentinel. Others need 'bind', and 'requirepass' or 'protected-mode no'"
            );
        }
    }
}

fn check_mode(config: &Config) -> Result<(), &'static str> {
    if !config.is_sentinel() {
        Err("these lines are for a server that is started with --sentinel")
    } else if config.process.file.is_none() {
        Err("it needs a config file, to keep its state in")
    } else if config.replication.primary.is_some() || config.is_cluster_node() {
        Err("it holds no data, so 'replicaof' and 'cluster-enabled' must go")
    } else {
        Ok(())
    }
}

fn check_group(
    config: &GroupConfig,
    options: &Options,
    host: &dyn SentinelHost,
) -> Result<(), String> {
    let primary = config.primary.as_ref().ok_or("there is no 'sentinel monitor' line for it")?;
    let others = config.replicas.iter().chain(config.peers.iter().map(|(address, _)| address));
    if let Some(named) = others.chain([primary]).find(|address| !options.admits(address)) {
        return Err(format!(
            "{:?} is not an IP address, and a name needs 'sentinel resolve-hostnames yes'",
            named.host
        ));
    }
    let scripts = [&config.rules.notification_script, &config.rules.reconfig_script];
    match scripts.into_iter().find(|path| !path.is_empty() && !host.is_executable(path)) {
        Some(path) => Err(format!("the script {path:?} is missing, or not executable")),
        None => Ok(()),
    }
}
