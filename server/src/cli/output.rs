//! Standard output.

use std::io::{self, BufWriter, StdoutLock, Write};

use crate::cli::failure::Failure;

type Out = BufWriter<StdoutLock<'static>>;

/// Writes to standard output and flushes it.
pub fn print(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(Failure::of_output)
}

pub fn print_line(text: &str) -> Result<(), Failure> {
    print(|out| writeln!(out, "{text}"))
}
