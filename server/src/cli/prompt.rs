//! The interactive prompt: line editing, history, hints and completion.

use std::borrow::Cow;
use std::env;
use std::ops::ControlFlow;
use std::path::PathBuf;

use ruddle_core::split_words;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use crate::cli::failure::Failure;
use crate::cli::session::Session;
use crate::cli::{grammar, interrupt, line};

const HISTORY_LINES: usize = 1000;

pub fn run(session: &mut Session) -> Result<(), Failure> {
    let config = Config::builder().completion_type(CompletionType::List);
    let config = config.max_history_size(HISTORY_LINES)?.build();
    let mut editor = Editor::<Assistant, FileHistory>::with_config(config)?;
    editor.set_helper(Some(Assistant));
    // The prompt is of use without a history file, so failing to read or write one is no error.
    let history = history_file();
    if let Some(path) = &history {
        _ = editor.load_history(path);
    }
    if let Err(failure) = session.connect() {
        failure.report();
    }
    interrupt::catch()?;
    loop {
        let text = match editor.readline(&session.prompt()) {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        // A Ctrl-C from before this line was not meant for it.
        _ = interrupt::check();
        // A paste can hold many lines.
        for typed in text.lines() {
            if !may_hold_password(typed)
                && editor.add_history_entry(typed)?
                && let Some(path) = &history
            {
                _ = editor.append_history(path);
            }
            match line::run(session, typed.as_bytes(), false) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => return Ok(()),
                Err(failure) => {
                    failure.report();
                    if matches!(failure, Failure::Interrupted) {
                        session.connect().err().inspect(Failure::report);
                    }
                    break;
                }
            }
        }
    }
}

fn history_file() -> Option<PathBuf> {
    match env::var_os("RUDDLECLI_HISTFILE") {
        Some(path) => (!path.is_empty() && path != "/dev/null").then(|| path.into()),
        None => Some(env::home_dir()?.join(".ruddlecli_history")),
    }
}

/// Looks at every word, wherever it stands, so that a mistyped command is caught too.
fn may_hold_password(line: &str) -> bool {
    const SIGNS: [&str; 5] = ["auth", "auth2", "masterauth", "primaryauth", "setuser"];
    let line = line.to_ascii_lowercase();
    let mut words = line.split(|letter: char| letter.is_whitespace() || "\"'".contains(letter));
    words.any(|word| SIGNS.contains(&word) || word == "requirepass" || word.ends_with("-pass"))
}

impl From<ReadlineError> for Failure {
    fn from(error: ReadlineError) -> Self {
        Self::new(format!("Error reading from the terminal: {error}"))
    }
}

struct Assistant;

impl Helper for Assistant {}

impl Validator for Assistant {}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].rfind(' ').map_or(0, |space| space + 1);
        let begun = &line[start..at];
        let before = split_words(&line.as_bytes()[..start]);
        let mut words = before.map(|before| grammar::next_words(&before)).unwrap_or_default();
        words.retain(|word| word.starts_with(&begun.to_ascii_uppercase()));
        if begun.contains(char::is_lowercase) {
            words.iter_mut().for_each(|word| word.make_ascii_lowercase());
        }
        Ok((start, words))
    }
}

/// A hint that is only shown: the right arrow does not type it in.
struct Arguments(String);

impl Hint for Arguments {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Arguments;

    fn hint(&self, line: &str, at: usize, _: &Context) -> Option<Arguments> {
        let words = split_words(line.as_bytes()).filter(|_| at == line.len())?;
        let gap = if line.ends_with(' ') { "" } else { " " };
        Some(Arguments(format!("{gap}{}", grammar::hint(&words)?)))
    }
}

impl Highlighter for Assistant {
    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("\x1b[90m{hint}\x1b[0m").into()
    }
}

#[cfg(test)]
mod tests {
    use super::may_hold_password;

    #[test]
    fn lines_with_passwords_stay_out_of_the_history() {
        for line in [
            "AUTH secret",
            "2 \"auth\" ann 'unclosed",
            "hello 3 auth ann secret",
            "acl setuser ann >secret",
            "config set maxmemory 1 requirepass secret",
            "config set tls-key-file-pass secret",
            "migrate host 1 key 0 5 auth2 ann secret",
        ] {
            assert!(may_hold_password(line), "{line}");
        }
        assert!(!may_hold_password("set author compass"));
    }
}
