//! The `ruddle-server` program.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ruddle_server::run_program(std::env::args_os().skip(1).collect()).into()
}
