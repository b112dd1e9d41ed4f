//! The `ruddle-server` program.

mod allocator;

use std::process::ExitCode;

use allocator::MIMALLOC;

fn main() -> ExitCode {
    ruddle_server::run_program_with(std::env::args_os().skip(1).collect(), Some(MIMALLOC)).into()
}
