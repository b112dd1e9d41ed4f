//! The holder's settings, as its guests check theirs against them, and go on with them.

use crate::config::{Config, ConfigError, Directive, file};

/// The settings that are not at their defaults, as the lines of a config file.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings(String);

/// Each process has its own way to the folder.
const FOLDER: &str = "dir";

impl Settings {
    pub fn of(config: &Config, has_secrets: bool) -> Self {
        let is_told = |directive: &Directive| has_secrets || !is_secret(*directive);
        let lines = chosen(config).filter(is_told).flat_map(|directive| {
            let line = move |words: Vec<String>| file::write_line(directive.name(), &words) + "\n";
            directive.lines(config).into_iter().map(line)
        });
        Self(lines.collect())
    }

    pub fn from_text(text: String) -> Self {
        Self(text)
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Refuses the first setting that `asked` has been given, and that the holder has another value of.
    pub fn check(&self, asked: &Config) -> Result<(), ConfigError> {
        let held = self.apply(asked, |_| true);
        let differs = |directive: &Directive| match directive {
            Directive::Setting(setting) if setting.is_file_only => {
                directive.lines(asked) != directive.lines(&held)
            }
            Directive::Setting(_) => directive.get(asked) != directive.get(&held),
            Directive::Foreign(_) => false,
        };
        let Some(directive) = chosen(asked).find(differs) else { return Ok(()) };
        let value = match is_secret(directive) {
            true => "another value".into(),
            false => format!("{:?}", directive.get(&held)),
        };
        Err(ConfigError::new(directive.name(), format!("the folder is open already, with {value}")))
    }

    /// For a guest that has not been told the holder's settings, and so may ask for none.
    pub fn check_unknown(asked: &Config) -> Result<(), ConfigError> {
        let cause = "the folder's holder tells its settings only after a login";
        chosen(asked).next().map_or(Ok(()), |it| Err(ConfigError::new(it.name(), cause)))
    }

    /// The settings with which an embedded successor goes on: all but those of the server program.
    pub fn inherit(&self, own: &Config) -> Config {
        self.apply(own, |it| it.listener_setting().or(it.program_setting()).is_none())
    }

    /// A line that this release does not know is passed over.
    fn apply(&self, own: &Config, is_allowed: impl Fn(&Config) -> bool) -> Config {
        let mut config = own.defaults();
        config.storage.dir.clone_from(&own.storage.dir);
        for words in file::lines(self.0.as_bytes()).flat_map(file::words) {
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let Some((name, values)) = words.split_first() else { continue };
            let mut changed = config.clone();
            let directive = Directive::find(own, name.as_bytes());
            if directive.is_some_and(|it| it.read(&mut changed, values).is_ok())
                && is_allowed(&changed)
            {
                config = changed;
            }
        }
        config
    }
}

/// The directives that have been given a value, or that differ from their defaults.
fn chosen(config: &Config) -> impl Iterator<Item = Directive> {
    let defaults = config.defaults();
    Directive::all(config).filter(move |directive| {
        let is_given = config.given.contains(&directive.name());
        let differs = directive.lines(config) != directive.lines(&defaults);
        directive.name() != FOLDER && (is_given || differs)
    })
}

fn is_secret(directive: Directive) -> bool {
    matches!(directive, Directive::Setting(setting) if setting.is_sensitive)
}
