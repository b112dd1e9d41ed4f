//! The `ruddle-cli` program: a client for people who have no redis-cli.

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

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use failure::Failure;
use options::{Options, Task};
use session::Session;

fn main() -> ExitCode {
    match Options::from_command_line().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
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
