//! The table of settings, which drives files, flags, options, CONFIG and the manual alike.
//!
//! Each group has a struct in [`Config`] and a list of rows such as this one:
//!
//! ```text
//! setting!("tcp-backlog", network.backlog, Integer(0..=INT_MAX), "What it does.").at_start_only()
//! ```

use super::{Config, access, clients, data, memory, network, process, replication, storage};

/// The groups that are no extension's, under their headings in the manual.
static GROUPS: &[(&str, &[Setting])] = &[
    ("Process", process::SETTINGS),
    ("Network", network::SETTINGS),
    ("TLS", super::tls::SETTINGS),
    ("Access", access::SETTINGS),
    ("Clients", clients::SETTINGS),
    ("Memory", memory::SETTINGS),
    ("Storage", storage::SETTINGS),
    ("Replication", replication::SETTINGS),
    ("Cluster", super::cluster::SETTINGS),
    #[cfg(feature = "links")]
    ("Sentinel", super::sentinel::SETTINGS),
    ("Data", data::SETTINGS),
];

pub struct Setting {
    pub name: &'static str,
    /// The name it had in older versions of Redis.
    pub alias: Option<&'static str>,
    /// One sentence or two for the manual.
    pub summary: &'static str,
    /// What kind of value it takes, for the manual.
    pub takes: fn(&Config) -> String,
    pub get: fn(&Config) -> String,
    /// The error is the cause, in Redis's words where it has some.
    pub set: fn(&mut Config, &str) -> Result<(), String>,
    /// See [`Kind::is_set`](super::kinds::Kind::is_set).
    pub is_set: fn(&Config) -> bool,
    pub shape: Shape,
    /// Whether CONFIG SET may change it.
    pub is_live: bool,
    /// Whether CONFIG SET needs the leave of `enable-protected-configs`.
    pub is_protected: bool,
    /// Whether its value is kept out of logs, messages, SLOWLOG and MONITOR.
    pub is_sensitive: bool,
    /// Whether CONFIG GET and CONFIG SET deny knowing it.
    pub is_file_only: bool,
}

/// How a setting stands in a file.
#[derive(Clone, Copy)]
pub enum Shape {
    /// One word. A later line replaces an earlier one.
    Word,
    /// Several words, which `set` gets joined by spaces. A later line replaces an earlier one.
    Words,
    /// Lines that add up.
    Lines { add: AddLine, list: ListLines },
}

/// Takes in the words of one line, after the name.
pub type AddLine = fn(&mut Config, &[&str]) -> Result<(), String>;
/// The words, after the name, of the lines that would bring a default `Config` to this one.
pub type ListLines = fn(&Config) -> Vec<Vec<String>>;

impl Config {
    /// With their headings in the manual.
    pub(super) fn groups(&self) -> impl Iterator<Item = (&'static str, &'static [Setting])> {
        let extensions = self.extensions.iter().map(|held| (held.group.title, held.group.settings));
        GROUPS.iter().copied().chain(extensions)
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = &'static Setting> {
        self.groups().flat_map(|(_, settings)| settings)
    }

    pub(super) fn setting(&self, name: &[u8]) -> Option<&'static Setting> {
        self.settings().find(|setting| setting.is_named(name))
    }
}

impl Setting {
    /// Finds one that is no extension's.
    pub fn find(name: &[u8]) -> Option<&'static Self> {
        GROUPS.iter().flat_map(|(_, settings)| *settings).find(|setting| setting.is_named(name))
    }

    fn is_named(&self, name: &[u8]) -> bool {
        self.names().any(|known| known.as_bytes().eq_ignore_ascii_case(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.alias)
    }

    /// A setting that is not just one field: see [`setting!`] for those that are.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        takes: fn(&Config) -> String,
        get: fn(&Config) -> String,
        set: fn(&mut Config, &str) -> Result<(), String>,
    ) -> Self {
        // No module of WebAssembly writes the manual.
        let unsaid: fn(&Config) -> String = |_| String::new();
        let (summary, takes) =
            if cfg!(target_family = "wasm") { ("", unsaid) } else { (summary, takes) };
        Self {
            name,
            alias: None,
            summary,
            takes,
            get,
            set,
            is_set: |_| true,
            shape: Shape::Word,
            is_live: true,
            is_protected: false,
            is_sensitive: false,
            is_file_only: false,
        }
    }

    /// A directive such as `user`, which only files and flags have, and whose lines add up.
    pub const fn directive(
        name: &'static str,
        summary: &'static str,
        takes: fn(&Config) -> String,
        add: AddLine,
        list: ListLines,
    ) -> Self {
        let refuse = |_: &mut Config, _: &str| Err("only a config file or a flag sets it".into());
        let plain = Self::new(name, summary, takes, |_| String::new(), refuse);
        Self { is_file_only: true, ..plain.of_lines(add, list) }
    }

    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub const fn at_start_only(self) -> Self {
        Self { is_live: false, ..self }
    }

    pub const fn protected(self) -> Self {
        Self { is_protected: true, ..self }
    }

    pub const fn sensitive(self) -> Self {
        Self { is_sensitive: true, ..self }
    }

    pub const fn set_if(self, is_set: fn(&Config) -> bool) -> Self {
        Self { is_set, ..self }
    }

    pub const fn of_words(self) -> Self {
        Self { shape: Shape::Words, ..self }
    }

    pub const fn of_lines(self, add: AddLine, list: ListLines) -> Self {
        Self { shape: Shape::Lines { add, list }, ..self }
    }
}

/// A setting kept in one field of [`Config`], of some [`Kind`](super::kinds::Kind).
/// An extension names its own struct first: `Struct => field`.
macro_rules! setting {
    ($name:literal, $group:ident => $field:ident, $kind:expr, $summary:expr $(,)?) => {
        $crate::config::setting!(
            @ $name, [extension::<$group>().$field], [extension_mut::<$group>().$field], $kind, $summary
        )
    };
    ($name:literal, $($field:tt).+, $kind:expr, $summary:expr $(,)?) => {
        $crate::config::setting!(@ $name, [$($field).+], [$($field).+], $kind, $summary)
    };
    (@ $name:literal, [$($read:tt)+], [$($write:tt)+], $kind:expr, $summary:expr) => {{
        use $crate::config::kinds::Kind;
        $crate::config::Setting::new(
            $name,
            $summary,
            |config| Kind::describe(&$kind, &config.$($read)+),
            |config| Kind::show(&$kind, &config.$($read)+),
            |config, text| Kind::parse(&$kind, text).map(|value| config.$($write)+ = value),
        )
        .set_if(|config| Kind::is_set(&$kind, &config.$($read)+))
    }};
}
pub(crate) use setting;
