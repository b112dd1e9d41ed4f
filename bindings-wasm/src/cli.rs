//! The splitting and printing of `ruddle-cli`, for `js/cli.ts`. None of it needs an engine.

use std::io::{self, ErrorKind, Write};

use js_sys::{Array, Error, SyntaxError, Uint8Array};
use ruddle_core::cli::{self, Intent, Line, QuoteError, Role, Screen, Style, Value};
use wasm_bindgen::prelude::*;

/// Goes before the letter of a role. Formatted text has no control character of its own.
const ROLE_MARK: u8 = 0x1e;

/// Gives `[text, intent, times, ...words]` for each line, or throws if any cannot be split.
#[wasm_bindgen(js_name = splitLines)]
pub fn split_lines(text: &str) -> Result<Array, JsValue> {
    let lines = cli::split_lines(text.as_bytes()).map_err(|(error, offset)| {
        let number = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let place = if text.contains('\n') { format!(" on line {number}") } else { String::new() };
        let fault = match error {
            QuoteError::LeftOpen => "is never closed",
            QuoteError::ClosedWithinWord => "closes with no space after it",
        };
        SyntaxError::new(&format!("Invalid argument(s): a quote that opens{place} {fault}"))
    })?;
    Ok(lines.iter().filter_map(describe).collect())
}

fn describe(line: &Line) -> Option<Array> {
    let (intent, times, words) = match Intent::of_line(&line.words)? {
        Intent::Quit => ("quit", 1, &[][..]),
        Intent::Clear => ("clear", 1, &[][..]),
        Intent::Help { topic } => ("help", 1, topic),
        Intent::Run { command, times } => ("run", times, command),
    };
    let text = JsValue::from_str(&String::from_utf8_lossy(line.text));
    let words = words.iter().map(|word| Uint8Array::from(&word[..]).into());
    Some([text, intent.into(), (times as f64).into()].into_iter().chain(words).collect())
}

#[wasm_bindgen(js_name = helpText)]
pub fn help_text(topic: Vec<String>, controls: &str) -> String {
    let topic: Vec<_> = topic.into_iter().map(String::into_bytes).collect();
    cli::help(ruddle_core::commands(), &topic, controls)
}

/// Prints each reply that `resp` holds, with its roles marked. One that has passed `limit` bytes is
/// cut there, and ends with the mark of the role `c`. `command` is its first word or two.
#[wasm_bindgen(js_name = printReplies)]
pub fn print_replies(
    command: Vec<String>,
    mut resp: &[u8],
    limit: usize,
) -> Result<Vec<String>, JsValue> {
    let command: Vec<_> = command.into_iter().map(String::into_bytes).collect();
    let mut printouts = Vec::new();
    while !resp.is_empty() {
        let reply = Value::parse(&mut resp).map_err(|_| Error::new("cannot read the reply"))?;
        let mut sheet = Sheet { text: Vec::new(), room: limit, role: None };
        if Style::Formatted.write_reply(&mut sheet, &command, &reply).is_err() {
            sheet.text.extend([ROLE_MARK, b'c']);
        }
        printouts.push(String::from_utf8_lossy(&sheet.text).into_owned());
    }
    Ok(printouts)
}

struct Sheet {
    text: Vec<u8>,
    room: usize,
    role: Option<Role>,
}

impl Write for Sheet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len()).ok_or(ErrorKind::StorageFull)?;
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Screen for Sheet {
    fn begin(&mut self, role: Role) {
        let letter = match role {
            Role::Frame => b'f',
            Role::Text => b't',
            Role::Quoted => b'q',
            Role::Number => b'n',
            Role::Error => b'e',
        };
        if self.role.replace(role) != Some(role) {
            self.text.extend([ROLE_MARK, letter]);
        }
    }
}
