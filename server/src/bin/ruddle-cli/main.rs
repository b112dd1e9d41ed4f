//! The `ruddle-cli` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    ruddle_server::run_cli(std::env::args_os().skip(1).collect()).into()
}
