//! `--pipe`: loading in bulk.
//!
//! One thread copies standard input to the server, unparsed, and then an ECHO of a random marker.
//! The other counts replies until the marker comes back.

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use ruddle_core::cli::Value;

use crate::cli::failure::{self, Failure};
use crate::cli::link::{self, Link};
use crate::cli::output;
use crate::cli::session::Session;

/// Input that stops inside a command swallows the marker, so the wait for it must have an end.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(session: &Session) -> Result<(), Failure> {
    let mut link = Link::connect(session.target)?;
    session.login.perform(&mut link)?;

    let mut marker = [0; 20];
    getrandom::fill(&mut marker).map_err(|error| Failure::new(format!("Error: {error}")))?;
    let (mut writer, (sender, sent)) = (link.writer()?, mpsc::channel());
    thread::spawn(move || {
        let mut send_all = || {
            io::copy(&mut io::stdin().lock(), &mut writer)?;
            output::print_line("All data transferred. Waiting for the last reply...")?;
            // The line end completes a last inline command that has none.
            Ok(writer.write_all(&[&b"\r\n"[..], &link::encode(&[b"ECHO", &marker])].concat())?)
        };
        sender.send(send_all())
    });

    let (mut replies, mut errors) = (0_u64, 0_u64);
    let heard = Rc::new(Cell::new(Instant::now()));
    link.watch = Box::new(watchdog(sent, Rc::clone(&heard)));
    let outcome = loop {
        match link.receive() {
            Ok(Value::Bulk(echo)) if echo == marker => {
                break output::print_line("Last reply received from server.");
            }
            Ok(Value::Error(text)) => {
                failure::complain(&text);
                errors += 1;
            }
            Ok(_) => {}
            Err(failure) => break Err(failure),
        }
        replies += 1;
        heard.set(Instant::now());
    };
    output::print_line(&format!("errors: {errors}, replies: {replies}"))?;
    outcome.and(if errors == 0 { Ok(()) } else { Err(Failure::Silent) })
}

/// Fails when the sending has, or when it is over and the server stays silent.
fn watchdog(
    sent: Receiver<Result<(), Failure>>,
    heard: Rc<Cell<Instant>>,
) -> impl FnMut() -> Result<(), Failure> {
    let mut sent_at = None;
    move || {
        match sent.try_recv() {
            // A server that hangs up has often said why, and that is still to be read.
            Ok(Ok(()) | Err(Failure::Closed)) => sent_at = Some(Instant::now()),
            Ok(Err(failure)) => return Err(failure),
            Err(_) => {}
        }
        if sent_at.is_some_and(|sent_at| heard.get().max(sent_at).elapsed() > PATIENCE) {
            let seconds = PATIENCE.as_secs();
            return Err(Failure::new(format!("No replies for {seconds} seconds: exiting.")));
        }
        Ok(())
    }
}
