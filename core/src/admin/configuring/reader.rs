//! Building settings from config files and flags.

use crate::config::{Config, ConfigError, Directive, UNKNOWN, file};
use crate::engine::{CommandTable, Files, Part, check_last_rename};

const MAX_INCLUDE_DEPTH: usize = 16;
/// Keeps files that each include the next several times from taking for ever.
const MAX_INCLUDED_FILES: usize = 10_000;

/// Starts from the default settings, and takes in directives in the order that it is given them.
pub struct ConfigReader<'a> {
    files: &'a dyn Files,
    table: &'static CommandTable,
    pub(super) config: Config,
    /// What included files have said.
    pub(super) inherited: Vec<(Directive, Vec<String>)>,
    depth: usize,
    included_count: usize,
}

impl<'a> ConfigReader<'a> {
    pub(crate) fn with_table(files: &'a dyn Files, table: &'static CommandTable) -> Self {
        Self {
            files,
            table,
            config: Part::default_config(table.parts),
            inherited: vec![],
            depth: 0,
            included_count: 0,
        }
    }

    /// Reads the file that CONFIG REWRITE is to replace, so `path` has to stay good.
    pub fn read_file(&mut self, path: &str) -> Result<(), ConfigError> {
        let text = self.files.read(path).map_err(|error| ConfigError {
            place: Some(path.escape_debug().to_string()),
            ..ConfigError::new("", format!("cannot read it: {error}"))
        })?;
        self.config.process.file = Some(path.into());
        self.read_text(path, &text)
    }

    /// An error names `source` and the line.
    pub fn read_text(&mut self, source: &str, text: &[u8]) -> Result<(), ConfigError> {
        for (line, number) in file::lines(text).zip(1u64..) {
            let words = file::words(line).map_err(|cause| ConfigError::new("", cause));
            words.and_then(|words| self.read_directive(&words)).map_err(|mut error| {
                error.place.get_or_insert(format!("{}, line {number}", source.escape_debug()));
                error
            })?;
        }
        Ok(())
    }

    /// Takes in one line that has been split into words, of which the first is the name.
    pub fn read_directive(&mut self, words: &[impl AsRef<str>]) -> Result<(), ConfigError> {
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        let Some((&name, values)) = words.split_first() else { return Ok(()) };
        let error = |cause: String| ConfigError::new(name, cause);
        if name.eq_ignore_ascii_case("include") {
            return self.include(values);
        }
        let Some(directive) = Directive::find(&self.config, name.as_bytes()) else {
            let is_ignored = self.config.ignore_module_setting(name, values);
            return if is_ignored { Ok(()) } else { Err(error(UNKNOWN.into())) };
        };
        directive.read(&mut self.config, values).map_err(error)?;
        if directive.name() == "rename-command" {
            check_last_rename(&self.config, self.table).map_err(|cause| error(cause.into()))?;
        } else if let ("user", [first, ..]) = (directive.name(), values) {
            crate::acl::check_declaration(&self.config, self.table, first).map_err(error)?;
        }
        if self.depth > 0 {
            self.inherited.push((directive, values.iter().map(ToString::to_string).collect()));
        }
        Ok(())
    }

    pub fn finish(self) -> Config {
        self.config
    }

    fn include(&mut self, values: &[&str]) -> Result<(), ConfigError> {
        let error = |cause: String| ConfigError::new("include", cause);
        let [pattern] = values else { return Err(error("wrong number of arguments".into())) };
        let unreadable = |path: &str, cause| error(format!("cannot read {path:?}: {cause}"));
        let paths = self.files.expand(pattern, self.config.dir());
        for path in paths.map_err(|cause| unreadable(pattern, cause))? {
            self.included_count += 1;
            if self.depth == MAX_INCLUDE_DEPTH {
                return Err(error(format!(
                    "files are nested more than {MAX_INCLUDE_DEPTH} deep. Does one include itself?"
                )));
            } else if self.included_count > MAX_INCLUDED_FILES {
                return Err(error(format!("more than {MAX_INCLUDED_FILES} files are included")));
            }
            let text = self.files.read(&path).map_err(|cause| unreadable(&path, cause))?;
            self.depth += 1;
            let outcome = self.read_text(&path, &text);
            self.depth -= 1;
            outcome?;
        }
        Ok(())
    }
}
