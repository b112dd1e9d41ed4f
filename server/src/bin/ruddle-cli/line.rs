//! One line of input, from the prompt or a script.

use std::ops::ControlFlow;

use ruddle_core::split_words;

use crate::failure::Failure;
use crate::session::Session;
use crate::{help, interrupt, output};

/// Breaks when the line asks to leave.
pub fn run(
    session: &mut Session,
    line: &[u8],
    stops_on_error: bool,
) -> Result<ControlFlow<()>, Failure> {
    let Some(words) = split_words(line) else {
        const COMPLAINT: &str = "Invalid argument(s)";
        if stops_on_error {
            return Err(Failure::new(COMPLAINT));
        }
        return output::print_line(COMPLAINT).map(ControlFlow::Continue);
    };
    let Some((first, rest)) = words.split_first() else { return Ok(ControlFlow::Continue(())) };
    let first = String::from_utf8_lossy(first).to_ascii_lowercase();
    match (first.as_str(), first.parse::<u64>()) {
        ("quit" | "exit", _) => return Ok(ControlFlow::Break(())),
        ("clear", _) if rest.is_empty() => output::print_line("\x1b[H\x1b[2J")?,
        (_, Ok(times)) if !rest.is_empty() => (0..times).try_for_each(|_| {
            interrupt::check()?;
            run_command(session, rest, stops_on_error)
        })?,
        _ => run_command(session, &words, stops_on_error)?,
    }
    Ok(ControlFlow::Continue(()))
}

pub fn run_command(
    session: &mut Session,
    words: &[Vec<u8>],
    stops_on_error: bool,
) -> Result<(), Failure> {
    if words[0].eq_ignore_ascii_case(b"help") || words[0] == b"?" {
        return output::print_line(&help::about(&words[1..]));
    }
    match session.run(words)? {
        Some(error) if stops_on_error => Err(Failure::new(String::from_utf8_lossy(&error))),
        Some(error) => session.print_error(words, error),
        None => Ok(()),
    }
}
