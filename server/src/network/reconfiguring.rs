//! Following CONFIG SET: moving listeners, and reading certificates again.

use ruddle_core::{Config, ConfigError, TlsConfig};

use super::Sockets;
use super::listeners::{self, PORTS, Service};
use super::tls::Tls;

/// Reads the certificates that `new` needs, unless it leaves TLS as it is.
pub fn reload_tls(old: &Config, new: &Config) -> Result<Option<Tls>, ConfigError> {
    let state = |config: &Config| {
        let uses = [config.listens_with_tls(), config.dials_with_tls(), config.bus_uses_tls()];
        (config.tls().edition, uses)
    };
    (state(old) != state(new)).then(|| Tls::load(new)).transpose().map_err(|error| {
        log::warn!("TLS stays as it was: {error}");
        let changed = TlsConfig::changed_setting(old, new);
        ConfigError::new(changed, "Unable to update TLS configuration. Check server logs.")
    })
}

impl Sockets {
    /// Makes all of the change, or on an error none. Open connections stay as they are.
    pub fn reconfigure(&mut self, old: &Config, new: &mut Config) -> Result<(), ConfigError> {
        let tls = reload_tls(old, new)?;
        let is_rebound = old.bind() != new.bind();
        let is_moved = |(name, service): &&(&str, _)| match service {
            _ if is_rebound => true,
            Service::Bus => old.bus_port() != new.bus_port() || old.bus_bind() != new.bus_bind(),
            _ => old.get(name) != new.get(name),
        };
        let moved: Vec<_> = PORTS.iter().filter(is_moved).copied().collect();
        if let Err((name, error)) = self.move_ports(&moved, new) {
            log::warn!("The listeners stay as they were: {error}");
            if let Err((_, error)) = self.move_ports(&moved, &mut old.clone()) {
                log::error!("A listener is lost: {error}");
            }
            return Err(match is_rebound {
                true => ConfigError::new("bind", "Failed to bind to specified addresses."),
                false => {
                    ConfigError::new(name, "Unable to listen on this port. Check server logs.")
                }
            });
        }
        self.is_reconfigured = true;
        tls.into_iter().for_each(|tls| self.tls = tls);
        Ok(())
    }

    /// The old ones close first, for the new ones may need their addresses.
    fn move_ports(
        &mut self,
        ports: &[(&'static str, Service)],
        config: &mut Config,
    ) -> Result<(), (&'static str, std::io::Error)> {
        self.listeners.retain(|listener| {
            listener.address().is_none() || ports.iter().all(|port| port.1 != listener.service)
        });
        ports.iter().try_for_each(|&(name, service)| {
            let opened = listeners::open_port(config, name, service);
            let listen = |opened: Vec<_>| opened.into_iter().try_for_each(|one| self.listen(one));
            opened.and_then(listen).map_err(|error| (name, error))
        })
    }
}
