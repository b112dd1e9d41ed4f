//! The settings of the sockets that a server listens on.

use super::kinds::*;
use super::tls::TlsConfig;
use super::{Config, Setting, setting};

const DEFAULT_PORT: Port = Port::Number(6379);
pub const LOOPBACK: &str = "127.0.0.1 -::1";
const MAX_ADDRESSES: usize = 16;
const EVERYWHERE: &str = "* -::*";

#[derive(Clone, Debug)]
pub struct NetworkConfig {
    port: Option<Port>,
    bind: Bind,
    backlog: u32,
    io_threads: u32,
    keepalive_seconds: u32,
    unix_socket: String,
    unix_socket_mode: u32,
    pub(super) tls: TlsConfig,
}

#[derive(Clone, Debug)]
enum Bind {
    Unset,
    /// What the other settings stood for when the server started.
    Implied {
        addresses: &'static str,
        by_password: bool,
    },
    Given(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Port {
    #[default]
    Off,
    /// The server picks a free one, and puts its number here.
    Auto,
    Number(u16),
}

impl Default for NetworkConfig {
    fn default() -> Self {
        Self {
            port: None,
            bind: Bind::Unset,
            backlog: 511,
            io_threads: 1,
            keepalive_seconds: 300,
            unix_socket: String::new(),
            unix_socket_mode: 0,
            tls: TlsConfig::initial(),
        }
    }
}

impl Config {
    /// Zero if there is none, or if the server has yet to pick it.
    pub fn port(&self) -> u16 {
        if let Port::Number(port) = self.network.port.unwrap_or(DEFAULT_PORT) { port } else { 0 }
    }

    /// The addresses to listen on. One that starts with `-` may be missing on this machine.
    ///
    /// Without `bind` they are those of loopback, unless a password guards the server or
    /// `protected-mode` is off.
    pub fn bind(&self) -> Vec<&str> {
        let addresses = match &self.network.bind {
            Bind::Unset => self.implied_addresses(),
            Bind::Implied { addresses, .. } => addresses,
            Bind::Given(addresses) => addresses,
        };
        addresses.split_whitespace().collect()
    }

    fn implied_addresses(&self) -> &'static str {
        let is_open = !self.access.password.is_empty() || !self.access.is_protected;
        if is_open { EVERYWHERE } else { LOOPBACK }
    }

    /// For the start of a server: a password that is set later must not open it to the world.
    pub fn fix_addresses(&mut self) {
        if let Bind::Unset = self.network.bind {
            let (addresses, by_password) = (self.implied_addresses(), self.is_bound_by_password());
            self.network.bind = Bind::Implied { addresses, by_password };
        }
    }

    /// Whether the operator has named no address, and relies on `requirepass` at all of them.
    pub(super) fn is_bound_by_password(&self) -> bool {
        match self.network.bind {
            Bind::Unset => !self.access.password.is_empty(),
            Bind::Implied { by_password, .. } => by_password,
            Bind::Given(_) => false,
        }
    }

    /// The first setting that asks for a listener, if any does.
    pub fn listener_setting(&self) -> Option<&'static str> {
        let network = &self.network;
        let settings = [
            ("port", network.port.is_some_and(|port| port != Port::Off)),
            ("tls-port", self.listens_with_tls()),
            ("bind", matches!(&network.bind, Bind::Given(bind) if !bind.trim().is_empty())),
            ("unixsocket", !network.unix_socket.is_empty()),
            ("unixsocketperm", network.unix_socket_mode != 0),
        ];
        settings.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }

    /// With the one that runs commands.
    pub fn io_threads(&self) -> usize {
        self.network.io_threads as usize
    }

    pub fn tcp_backlog(&self) -> u32 {
        self.network.backlog
    }

    /// In seconds. Zero is off.
    pub fn tcp_keepalive(&self) -> u32 {
        self.network.keepalive_seconds
    }

    /// The path to listen on, and its permissions: zero leaves those to the umask.
    pub fn unix_socket(&self) -> Option<(&str, u32)> {
        let NetworkConfig { unix_socket, unix_socket_mode, .. } = &self.network;
        (!unix_socket.is_empty()).then_some((unix_socket, *unix_socket_mode))
    }
}

pub const PORT: Custom<Port> = Custom {
    takes: "integer from 0 to 65535, or `auto`",
    parse: |text| match text.eq_ignore_ascii_case("auto") {
        true => Ok(Port::Auto),
        false => {
            let number = Integer(0..=65_535).parse(text)?;
            Ok(if number == 0 { Port::Off } else { Port::Number(number) })
        }
    },
    show: |port| match port {
        Port::Off => "0".into(),
        Port::Auto => "auto".into(),
        Port::Number(number) => number.to_string(),
    },
};

struct Addresses;

impl Kind<Bind> for Addresses {
    fn parse(&self, text: &str) -> Result<Bind, String> {
        match text.split_whitespace().count() {
            ..=MAX_ADDRESSES => Ok(Bind::Given(text.into())),
            _ => Err("Too many bind addresses specified.".into()),
        }
    }

    fn show(&self, bind: &Bind) -> String {
        match bind {
            Bind::Unset => LOOPBACK.into(),
            Bind::Implied { addresses, .. } => (*addresses).into(),
            Bind::Given(addresses) => addresses.clone(),
        }
    }

    fn describe(&self, _: &Bind) -> String {
        "addresses".into()
    }

    /// So that CONFIG REWRITE does not pass implied addresses off as the operator's choice.
    fn is_set(&self, bind: &Bind) -> bool {
        matches!(bind, Bind::Given(_))
    }
}

const PERMISSIONS: Custom<u32> = Custom {
    takes: "octal mode",
    parse: |text| match u32::from_str_radix(text, 8) {
        Ok(mode @ ..=0o777) => Ok(mode),
        Ok(_) => Err("argument must be between 0 and 777 inclusive".into()),
        Err(_) => Err("argument couldn't be parsed as an octal number".into()),
    },
    show: |mode| format!("{mode:o}"),
};

pub static SETTINGS: &[Setting] = &[
    setting!(
        "port",
        network.port,
        Unset(PORT, DEFAULT_PORT),
        "The TCP port without TLS. 0 is none, and `auto` any free one."
    ),
    setting!(
        "bind",
        network.bind,
        Addresses,
        "The addresses to listen on. With `requirepass` or `protected-mode no` at the start, the \
         default is `* -::*`."
    )
    .of_words(),
    setting!(
        "tcp-backlog",
        network.backlog,
        Integer(0..=INT_MAX),
        "How many connections may wait to be accepted."
    )
    .at_start_only(),
    setting!(
        "tcp-keepalive",
        network.keepalive_seconds,
        Integer(0..=INT_MAX),
        "Seconds of silence after which a new connection's peer is probed. 0 is never."
    ),
    setting!(
        "io-threads",
        network.io_threads,
        Integer(1..=128),
        "How many threads the server reads and writes its clients' sockets with, counting the one \
         that runs commands. An embedded database has one."
    )
    .at_start_only(),
    setting!("unixsocket", network.unix_socket, Text, "The path of a unix socket to listen on.")
        .at_start_only(),
    setting!(
        "unixsocketperm",
        network.unix_socket_mode,
        PERMISSIONS,
        "The permissions of that socket. 0 leaves them to the umask."
    )
    .at_start_only(),
];
