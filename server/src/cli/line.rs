//! One line of input, from the prompt or a script.

use std::ops::ControlFlow;

use ruddle_core::cli::{Intent, help};
use ruddle_core::{commands, split_words};

use crate::cli::failure::Failure;
use crate::cli::session::Session;
use crate::cli::{interrupt, output};

const CONTROLS: &str = "\
quit            leave, as Ctrl-D does
Tab completes a word. Ctrl-C ends a wait or a stream of messages.";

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
    match Intent::of_line(&words) {
        Some(intent) => fulfil(session, intent, stops_on_error),
        None => Ok(ControlFlow::Continue(())),
    }
}

pub fn run_command(
    session: &mut Session,
    words: &[Vec<u8>],
    stops_on_error: bool,
) -> Result<(), Failure> {
    fulfil(session, Intent::of_command(words, 1), stops_on_error).map(|_| ())
}

fn fulfil(
    session: &mut Session,
    intent: Intent,
    stops_on_error: bool,
) -> Result<ControlFlow<()>, Failure> {
    match intent {
        Intent::Quit => return Ok(ControlFlow::Break(())),
        Intent::Clear => output::print_line("\x1b[H\x1b[2J")?,
        Intent::Help { topic } => output::print_line(&help(commands(), topic, CONTROLS))?,
        Intent::Run { command, times } => (0..times).try_for_each(|_| {
            interrupt::check()?;
            match session.run(command)? {
                Some(error) if stops_on_error => Err(Failure::new(String::from_utf8_lossy(&error))),
                Some(error) => session.print_error(command, error),
                None => Ok(()),
            }
        })?,
    }
    Ok(ControlFlow::Continue(()))
}
