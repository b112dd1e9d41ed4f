//! TLS, by rustls.

mod files;
mod session;
mod verifier;

use std::io;
use std::sync::Arc;

use ruddle_core::{Config, TlsConfig};
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::ServerName;
use rustls::server::{NoServerSessionStorage, WebPkiClientVerifier};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, ClientConnection, ServerConfig, ServerConnection};
use rustls::{SupportedCipherSuite, SupportedProtocolVersion};

pub use session::Session;
use verifier::AuthorityVerifier;

/// The certificates and keys that new connections use.
#[derive(Default)]
pub struct Tls {
    server: Option<Arc<ServerConfig>>,
    /// For the cluster bus, which has no other way to tell a node from a stranger.
    bus: Option<Arc<ServerConfig>>,
    client: Option<Arc<ClientConfig>>,
    /// Of the settings that these were made from.
    edition: u64,
}

impl Tls {
    /// Reads the files that the settings are known to need.
    pub fn load(config: &Config) -> io::Result<Self> {
        let tls = config.tls();
        Ok(Self {
            server: config.listens_with_tls().then(|| server_config(tls, false)).transpose()?,
            bus: config.bus_uses_tls().then(|| server_config(tls, true)).transpose()?,
            client: (config.dials_with_tls() || config.bus_uses_tls())
                .then(|| client_config(tls))
                .transpose()?,
            edition: tls.edition,
        })
    }

    pub fn accept(&self) -> io::Result<Box<Session>> {
        accept(self.server.clone())
    }

    pub fn accept_node(&self) -> io::Result<Box<Session>> {
        accept(self.bus.clone())
    }

    pub fn dial(&mut self, tls: &TlsConfig, host: &str) -> io::Result<Box<Session>> {
        let config = match self.client.clone().filter(|_| self.edition == tls.edition) {
            Some(config) => config,
            None => client_config(tls)?,
        };
        (self.client, self.edition) = (Some(Arc::clone(&config)), tls.edition);
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        Ok(Session::new(ClientConnection::new(config, name).map_err(io::Error::other)?.into()))
    }
}

fn accept(config: Option<Arc<ServerConfig>>) -> io::Result<Box<Session>> {
    let config = config.ok_or(io::ErrorKind::NotConnected)?;
    Ok(Session::new(ServerConnection::new(config).map_err(io::Error::other)?.into()))
}

fn server_config(tls: &TlsConfig, is_for_bus: bool) -> io::Result<Arc<ServerConfig>> {
    let provider = provider(tls)?;
    let identity = files::identity("tls", &tls.cert_file, &tls.key_file, &provider)?;
    let verifier = if is_for_bus || tls.asks_clients_for_certificates() {
        let authorities = Arc::new(files::authorities(tls)?);
        let builder = WebPkiClientVerifier::builder_with_provider(authorities, provider.clone());
        let is_required = is_for_bus || tls.requires_client_certificates();
        let builder = if is_required { builder } else { builder.allow_unauthenticated() };
        builder.build().map_err(io::Error::other)?
    } else {
        WebPkiClientVerifier::no_client_auth()
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&versions(tls))
        .map_err(io::Error::other)?
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(identity);
    config.ignore_client_order = tls.prefers_server_ciphers;
    if !tls.caches_sessions {
        config.session_storage = Arc::new(NoServerSessionStorage {});
    }
    Ok(Arc::new(config))
}

fn client_config(tls: &TlsConfig) -> io::Result<Arc<ClientConfig>> {
    let provider = provider(tls)?;
    let verifier = AuthorityVerifier::new(files::authorities(tls)?, &provider);
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&versions(tls))
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let choices = [
        ("tls-client", &tls.client_cert_file, &tls.client_key_file),
        ("tls", &tls.cert_file, &tls.key_file),
    ];
    let chosen = choices.iter().find(|(_, cert, key)| !cert.is_empty() || !key.is_empty());
    Ok(Arc::new(match chosen {
        Some((prefix, cert, key)) => {
            builder.with_client_cert_resolver(files::identity(prefix, cert, key, &provider)?)
        }
        None => builder.with_no_client_auth(),
    }))
}

fn versions(tls: &TlsConfig) -> Vec<&'static SupportedProtocolVersion> {
    let known = [("TLSv1.3", &TLS13), ("TLSv1.2", &TLS12)].into_iter();
    known.filter(|(name, _)| tls.allows_protocol(name)).map(|(_, version)| version).collect()
}

/// With the TLS 1.3 suites that `tls-ciphersuites` names, in its order.
fn provider(tls: &TlsConfig) -> io::Result<Arc<CryptoProvider>> {
    #[allow(deprecated, reason = "the post-quantum provider takes minutes of C to build")]
    let mut provider = ring::default_provider();
    if !tls.ciphersuites.is_empty() {
        let suites = &mut provider.cipher_suites;
        let has_name = |suite: &SupportedCipherSuite, name: &str| {
            let own = suite.suite().as_str().and_then(|own| own.strip_prefix("TLS13_"));
            own.is_some() && own == name.strip_prefix("TLS_")
        };
        let find = |name| suites.iter().find(|suite| has_name(suite, name)).copied();
        let mut chosen: Vec<_> = tls.ciphersuites.split(':').filter_map(find).collect();
        if chosen.is_empty() {
            return Err(io::Error::other("'tls-ciphersuites' names no suite that is supported"));
        }
        chosen.extend(suites.iter().filter(|suite| suite.tls13().is_none()));
        *suites = chosen;
    }
    Ok(Arc::new(provider))
}
