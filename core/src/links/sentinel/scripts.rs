//! The queue of users' programs that events have set off.

use std::collections::VecDeque;

use log::Level::Warn;

use super::{Context, ScriptExit};

const MAX_QUEUED: usize = 256;
const MAX_RUNNING: usize = 16;
const MAX_RUNS: u32 = 10;
/// The status by which a program asks to be run again.
const RETRY: i32 = 1;
/// The status that a program gets if it cannot be started.
const NOT_STARTED: i32 = 2;

pub type Scripts = VecDeque<Script>;

pub struct Script {
    pub path: String,
    pub arguments: Vec<String>,
    pub runs: u32,
    pub state: State,
}

#[derive(Clone, Copy)]
pub enum State {
    Scheduled { due_ms: u64 },
    Running { process: u32, started_ms: u64, is_killed: bool },
}

impl Script {
    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running { .. })
    }
}

impl Context<'_> {
    /// An empty path is no program.
    pub fn schedule_script(&mut self, path: &str, arguments: Vec<String>) {
        let scripts = &mut self.me.scripts;
        if path.is_empty() {
            return;
        } else if scripts.len() == MAX_QUEUED {
            let oldest = scripts.iter().position(|script| !script.is_running());
            if let Some(dropped) = oldest.and_then(|at| scripts.remove(at)) {
                log::warn!(
                    "{MAX_QUEUED} scripts are queued, so a run of {:?} is dropped",
                    dropped.path
                );
            }
        }
        let state = State::Scheduled { due_ms: self.now_ms };
        scripts.push_back(Script { path: path.into(), arguments, runs: 0, state });
    }

    pub fn run_scripts(&mut self) {
        let mut scripts = std::mem::take(&mut self.me.scripts);
        let mut running = scripts.iter().filter(|script| script.is_running()).count();
        scripts.retain_mut(|script| {
            let exit = match script.state {
                State::Scheduled { due_ms } if due_ms <= self.now_ms && running < MAX_RUNNING => {
                    running += 1;
                    self.start_script(script)
                }
                State::Scheduled { .. } => None,
                State::Running { .. } => self.watch_script(script),
            };
            exit.is_none_or(|exit| self.will_retry(script, exit))
        });
        self.me.scripts = scripts;
    }

    fn start_script(&mut self, script: &mut Script) -> Option<ScriptExit> {
        script.runs += 1;
        match self.me.host.spawn(&script.path, &script.arguments) {
            Ok(process) => {
                script.state =
                    State::Running { process, started_ms: self.now_ms, is_killed: false };
                None
            }
            Err(error) => {
                log::warn!("Cannot run {:?}: {error}", script.path);
                Some(ScriptExit::Status(NOT_STARTED))
            }
        }
    }

    fn watch_script(&mut self, script: &mut Script) -> Option<ScriptExit> {
        let State::Running { process, started_ms, is_killed } = &mut script.state else {
            return None;
        };
        let exit = self.me.host.poll_exit(*process);
        if exit.is_none() && !*is_killed && self.since(*started_ms) > self.me.timing.script_ms {
            *is_killed = true;
            self.me.host.kill(*process);
            self.publish(Warn, "-script-timeout", &format!("{} {process}", script.path));
        }
        exit
    }

    fn will_retry(&mut self, script: &mut Script, exit: ScriptExit) -> bool {
        let (signal, status) = match exit {
            ScriptExit::Status(0) => return false,
            ScriptExit::Status(RETRY) | ScriptExit::Signal(_) if script.runs < MAX_RUNS => {
                let delay_ms = self.me.timing.script_retry_ms << (script.runs - 1);
                script.state = State::Scheduled { due_ms: self.now_ms + delay_ms };
                return true;
            }
            ScriptExit::Status(status) => (0, status),
            ScriptExit::Signal(signal) => (signal, 0),
        };
        self.publish(Warn, "-script-error", &format!("{} {signal} {status}", script.path));
        false
    }
}
