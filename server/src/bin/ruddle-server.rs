//! The `ruddle-server` program.

use std::process::ExitCode;

use ruddle_server::Allocator;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MIMALLOC: Allocator = Allocator {
    name: || {
        let version = mimalloc::version();
        format!("mimalloc-{}.{}.{}", version / 10_000, version / 100 % 100, version % 100)
    },
    purge: || mimalloc::collect(true),
    statistics: || mimalloc::stats_json().map_or_else(String::new, |json| json.as_str().into()),
};

fn main() -> ExitCode {
    ruddle_server::run_program_with(std::env::args_os().skip(1).collect(), Some(MIMALLOC)).into()
}
