//! The settings of TLS. The host reads the files that they name.

use super::kinds::*;
use super::network::{PORT, Port};
use super::{Config, Setting, setting};

/// The `tls-*` settings, as [`Config::tls`] gives them. Text that is not set is empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TlsConfig {
    pub cert_file: String,
    pub key_file: String,
    pub client_cert_file: String,
    pub client_key_file: String,
    pub ca_cert_file: String,
    pub ca_cert_dir: String,
    pub ciphersuites: String,
    pub prefers_server_ciphers: bool,
    pub caches_sessions: bool,
    /// Whether a client is the user that the common name of its certificate names.
    pub logs_in_by_name: bool,
    /// Goes up whenever one of these is set, even to what it was: a file's contents may be new.
    pub edition: u64,
    pub(super) port: Port,
    client_certificates: ClientCertificates,
    protocols: String,
    /// The name of the setting that began this edition.
    last_set: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum ClientCertificates {
    #[default]
    Required,
    Optional,
    Ignored,
}

impl TlsConfig {
    pub(super) fn initial() -> Self {
        Self { caches_sessions: true, ..Self::default() }
    }

    pub fn asks_clients_for_certificates(&self) -> bool {
        self.client_certificates != ClientCertificates::Ignored
    }

    pub fn requires_client_certificates(&self) -> bool {
        self.client_certificates == ClientCertificates::Required
    }

    /// Whether a version such as `TLSv1.3` may be spoken.
    pub fn allows_protocol(&self, name: &str) -> bool {
        self.protocols.is_empty() || lists(&self.protocols, &[name])
    }

    /// The setting to blame if TLS worked under `old` and does not under `new`.
    pub fn changed_setting(old: &Config, new: &Config) -> &'static str {
        let is_edited = old.tls().edition != new.tls().edition;
        let switch = if old.bus_uses_tls() == new.bus_uses_tls() {
            "tls-replication"
        } else {
            "tls-cluster"
        };
        new.tls().last_set.filter(|_| is_edited).unwrap_or(switch)
    }
}

impl Config {
    pub fn tls(&self) -> &TlsConfig {
        &self.network.tls
    }

    pub fn listens_with_tls(&self) -> bool {
        self.network.tls.port != Port::Off
    }

    /// Whether links to other servers are to use TLS.
    pub fn dials_with_tls(&self) -> bool {
        self.get("tls-replication").is_some_and(|value| value == "yes")
    }
}

fn lists(words: &str, names: &[&str]) -> bool {
    words.split_whitespace().any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
}

/// Versions before 1.2 may be listed, and are never spoken.
const PROTOCOLS: Custom<String> = Custom {
    takes: "`TLSv1.2`, `TLSv1.3` or both",
    parse: |text| {
        let is_known = |word| lists(word, &["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"]);
        let is_usable = text.is_empty() || lists(text, &["TLSv1.2", "TLSv1.3"]);
        match is_usable && text.split_whitespace().all(is_known) {
            true => Ok(text.into()),
            false => Err("argument must list TLSv1.2, TLSv1.3 or both".into()),
        }
    },
    show: String::clone,
};

const CLIENT_CERTIFICATES: OneOf<ClientCertificates> = OneOf(&[
    ("yes", ClientCertificates::Required),
    ("no", ClientCertificates::Ignored),
    ("optional", ClientCertificates::Optional),
]);

/// A setting that begins a new edition.
macro_rules! tls_setting {
    ($name:literal, $field:ident, $kind:expr, $summary:expr) => {
        Setting {
            set: |config, text| {
                let tls = &mut config.network.tls;
                tls.$field = Kind::parse(&$kind, text)?;
                (tls.edition, tls.last_set) = (tls.edition + 1, Some($name));
                Ok(())
            },
            ..setting!($name, network.tls.$field, $kind, $summary)
        }
    };
}

pub static SETTINGS: &[Setting] = &[
    tls_setting!(
        "tls-port",
        port,
        PORT,
        "The TCP port for TLS. 0 is none, and `auto` any free one."
    ),
    tls_setting!("tls-cert-file", cert_file, Text, "The server's certificate chain, in PEM."),
    tls_setting!("tls-key-file", key_file, Text, "Its private key, in PEM and not encrypted."),
    tls_setting!(
        "tls-client-cert-file",
        client_cert_file,
        Text,
        "The certificate chain for links to other servers, if not `tls-cert-file`."
    ),
    tls_setting!("tls-client-key-file", client_key_file, Text, "Its private key."),
    tls_setting!("tls-ca-cert-file", ca_cert_file, Text, "The authorities that vouch for peers."),
    tls_setting!(
        "tls-ca-cert-dir",
        ca_cert_dir,
        Text,
        "A folder of more of them, as `openssl rehash` leaves it."
    ),
    tls_setting!(
        "tls-auth-clients",
        client_certificates,
        CLIENT_CERTIFICATES,
        "Whether a client needs a certificate. One that is `optional` is checked if it is sent."
    ),
    setting!(
        "tls-auth-clients-user",
        network.tls.logs_in_by_name,
        OneOf(&[("CN", true), ("off", false)]),
        "With `CN`, a client is logged in as the user that its certificate's common name names."
    ),
    tls_setting!("tls-protocols", protocols, PROTOCOLS, "The versions to speak. Empty is both."),
    tls_setting!(
        "tls-ciphersuites",
        ciphersuites,
        Text,
        "The suites of TLS 1.3 to offer, with colons between. Empty is all three."
    ),
    tls_setting!(
        "tls-prefer-server-ciphers",
        prefers_server_ciphers,
        YES_NO,
        "Whether the server's order of ciphers counts, and not the client's."
    ),
    tls_setting!(
        "tls-session-caching",
        caches_sessions,
        YES_NO,
        "Whether sessions may be resumed."
    ),
];
