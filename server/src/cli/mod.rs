//! What the `ruddle-cli` program does: it is a client for people who have no redis-cli.

mod batch;
mod cluster;
mod failure;
mod grammar;
mod interrupt;
mod line;
mod link;
mod options;
mod output;
mod pipe;
mod prompt;
mod session;
mod target;
mod tls;
mod url;

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use failure::Failure;
use options::{Options, Task};
use session::Session;

/// Does all that ruddle-cli does with these arguments, and returns its exit status. After `--help`
/// or `--version` it ends the process.
pub fn run_cli(args: Vec<OsString>) -> u8 {
    match Options::from_command_line(args).and_then(run) {
        Ok(()) => 0,
        Err(failure) => {
            failure.report();
            1
        }
    }
}

fn run(options: Options) -> Result<(), Failure> {
    let target = options.target;
    let mut session = Session::new(&target, options.login, options.style);
    session.follows_redirects = options.follows_redirects;
    let outcome = match options.task {
        Task::Command(words) => line::run_command(&mut session, &words, options.stops_on_error),
        Task::Lines if io::stdin().is_terminal() => prompt::run(&mut session),
        Task::Lines => batch::lines(&mut session, options.stops_on_error),
        Task::Scan { pattern, count } => batch::scan(&mut session, &pattern, count),
        Task::Pipe => pipe::run(&session),
        Task::Cluster(job) => {
            cluster::run(job, &cluster::Access { login: &session.login, tls: target.tls() })
        }
    };
    target.close().and(outcome)
}
