//! Any name that a config file or CONFIG may use: a setting, or a foreign directive.

use super::foreign::{DIRECTIVES, Foreign};
use super::{Config, Setting, Shape, file};

#[derive(Clone, Copy)]
pub enum Directive {
    Setting(&'static Setting),
    Foreign(&'static Foreign),
}

impl Directive {
    pub fn all(config: &Config) -> impl Iterator<Item = Self> {
        config.settings().map(Self::Setting).chain(Foreign::all().map(Self::Foreign))
    }

    pub fn find(config: &Config, name: &[u8]) -> Option<Self> {
        let is_named = |foreign: &&Foreign| foreign.name.as_bytes().eq_ignore_ascii_case(name);
        let foreign = || DIRECTIVES.iter().find(is_named).map(Self::Foreign);
        config.setting(name).map(Self::Setting).or_else(foreign)
    }

    /// As [`Directive::find`], but only among those that CONFIG GET and CONFIG SET know.
    pub fn find_parameter(config: &Config, name: &[u8]) -> Option<Self> {
        Self::find(config, name)
            .filter(|found| !matches!(found, Self::Setting(row) if row.is_file_only))
    }

    /// The names that a pattern can find: only those whose values say something true of Ruddle.
    pub fn listed(config: &Config) -> impl Iterator<Item = (&'static str, Self)> {
        let settings = config.settings().filter(|setting| !setting.is_file_only);
        // Exporters publish what `CONFIG GET *` gives, and know secrets only by Redis's names.
        let named = |it: &'static Setting| {
            let names = it.names().take(if it.is_sensitive { 1 } else { usize::MAX });
            names.map(move |name| (name, Self::Setting(it)))
        };
        let fixed = Foreign::all().filter(|foreign| foreign.is_fixed());
        // The settings come last, so that in a map an extension's hides a directive of its name.
        fixed.map(|it| (it.name, Self::Foreign(it))).chain(settings.flat_map(named))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Setting(setting) => setting.name,
            Self::Foreign(foreign) => foreign.name,
        }
    }

    pub fn shape(self) -> Shape {
        match self {
            Self::Setting(setting) => setting.shape,
            Self::Foreign(foreign) if foreign.takes_words() => Shape::Words,
            Self::Foreign(_) => Shape::Word,
        }
    }

    pub fn get(self, config: &Config) -> String {
        match self {
            Self::Setting(setting) => (setting.get)(config),
            Self::Foreign(foreign) => foreign.get(config),
        }
    }

    pub fn set(self, config: &mut Config, text: &str) -> Result<(), String> {
        match self {
            Self::Setting(setting) => (setting.set)(config, text),
            Self::Foreign(foreign) => foreign.set(config, text),
        }
    }

    /// Takes in a line of a file: the words after the name.
    pub fn read(self, config: &mut Config, words: &[&str]) -> Result<(), String> {
        let has_comment = words.iter().skip(1).any(|word| word.starts_with('#'));
        let outcome = match (self.shape(), words) {
            // Redis takes it for `save ""`, and programs that write its config files rely on that.
            (Shape::Lines { add, .. }, []) if self.name() == "save" => add(config, &[""]),
            (_, []) | (Shape::Word, [_, _, ..]) => Err("wrong number of arguments".into()),
            // A flag has all of its words in one when the shell's quotes are around them.
            (Shape::Lines { add, .. }, [all]) if all.contains(' ') => {
                let words = file::words(all.as_bytes())?;
                let words: Vec<_> = words.iter().map(String::as_str).collect();
                add(config, if words.is_empty() { &[""] } else { &words })
            }
            (Shape::Lines { add, .. }, _) => add(config, words),
            _ => self.set(config, &words.join(" ")),
        };
        let hint = if has_comment { " (a comment needs a line of its own)" } else { "" };
        outcome.map_err(|cause| cause + hint)
    }

    /// The lines, less the name, that stand for its value in a file. There are none if it is unset.
    pub fn lines(self, config: &Config) -> Vec<Vec<String>> {
        let is_set = match self {
            Self::Setting(setting) => (setting.is_set)(config),
            Self::Foreign(foreign) => config.ignored.contains_key(foreign.name),
        };
        let value = self.get(config);
        match self.shape() {
            Shape::Lines { list, .. } => list(config),
            _ if !is_set || value.is_empty() && self.get(&config.defaults()).is_empty() => vec![],
            Shape::Word => vec![vec![value]],
            Shape::Words => vec![value.split(' ').map(String::from).collect()],
        }
    }
}
