//! Jobs: what the background lane does, one at a time.
//!
//! A job is a plan, a list of actions that is worked through from the front. An action may put more
//! actions in its own place, which is how a plan depends on what a step finds, and how it loops.
//! The first failure, or a cancellation, swaps the rest of the plan for one that cleans up.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};

use super::checking::Repairable;
use super::logging::Log;
use super::step::StorageErrorKind::Io;
use super::step::{Answer, ExportFor, FileInfo, Notice, Step, StorageError};
use super::{Fallible, Phase, STORAGE, folder};
use crate::engine::{ClientId, Engine, Now};

pub type Plan = Vec<Action>;
type Sequel<T> = Box<dyn FnOnce(&mut Engine, T) -> Fallible<Plan> + Send>;

pub enum Action {
    /// Has the host perform a step, and goes on with its answer.
    Ask(Step, Sequel<Answer>),
    /// A step whose failure does no harm.
    Try(Step),
    /// Goes on at once.
    Then(Sequel<()>),
    /// A slice of long work, which gets a turn of the host's loop to itself.
    Work(Sequel<()>),
    /// Waits for the other lanes.
    Until(Box<dyn Fn(&Log) -> bool + Send>),
}

#[derive(Clone, PartialEq)]
pub enum Goal {
    Open,
    /// The rest of an opening that was only for a look.
    Prepare,
    Check {
        file: String,
        fix: bool,
    },
    /// For SAVE, FLUSHALL or a shutdown, which wait for it.
    Save,
    BackgroundSave,
    Reload(ClientId),
    Rewrite,
    /// Tells the manifest the snapshot's new name, so that a start under that name finds the log.
    Rename,
    Export {
        file: String,
        reader: ExportFor,
    },
}

#[derive(PartialEq)]
enum Course {
    Running,
    /// To stop as soon as no step is out, and to count as this failure if there is one.
    Cancelled(Option<StorageError>),
    /// Its files are in place, and it is too late to cancel.
    Committed,
    /// Cleaning up after this failure, or without one after a cancellation.
    Unwinding(Option<StorageError>),
}

pub struct Job {
    pub goal: Goal,
    pub began: Now,
    /// Files to remove if it does not succeed.
    pub drafts: Vec<String>,
    /// In a check that is to repair what it finds.
    pub repairable: Option<Repairable>,
    plan: VecDeque<Action>,
    /// While a step is out: since when, and what to do with its answer unless it is only tried.
    awaited: Option<(Now, Option<Sequel<Answer>>)>,
    course: Course,
}

impl Job {
    pub fn has_work(&self) -> bool {
        self.awaited.is_none() && matches!(self.plan.front(), Some(Action::Work(_)))
    }

    /// For how long the host has had its step.
    pub fn seconds_stalled(&self, now: Now) -> u64 {
        self.awaited.as_ref().map_or(0, |(asked, _)| now.seconds_since(*asked))
    }

    pub fn cancel(&mut self, error: Option<StorageError>) {
        if self.course == Course::Running {
            self.course = Course::Cancelled(error);
        }
    }

    pub fn commit(&mut self) {
        self.course = Course::Committed;
        self.drafts.clear();
    }
}

pub trait Continue<T>: FnOnce(&mut Engine, T) -> Fallible<Plan> + Send + 'static {}
impl<T, F: FnOnce(&mut Engine, T) -> Fallible<Plan> + Send + 'static> Continue<T> for F {}

pub fn perform(step: Step) -> Action {
    perform_and(step, |_| {})
}

/// Nothing comes between the step and `note`, not even a cancellation.
pub fn perform_and(step: Step, note: impl FnOnce(&mut Engine) + Send + 'static) -> Action {
    let sequel = |engine: &mut Engine, _| {
        note(engine);
        Ok(Plan::new())
    };
    Action::Ask(step, Box::new(sequel))
}

pub fn then(next: impl FnOnce(&mut Engine) -> Fallible<Plan> + Send + 'static) -> Action {
    Action::Then(Box::new(|engine, ()| next(engine)))
}

pub fn work(slice: impl FnOnce(&mut Engine) -> Fallible<Plan> + Send + 'static) -> Action {
    Action::Work(Box::new(|engine, ()| slice(engine)))
}

pub fn until(is_ready: impl Fn(&Log) -> bool + Send + 'static) -> Action {
    Action::Until(Box::new(is_ready))
}

pub fn sync_folder(folder: &str) -> Action {
    perform(Step::SyncFolder { folder: folder.into() })
}

pub fn read(file: &str, offset: u64, len: usize, next: impl Continue<Vec<u8>>) -> Action {
    let step = Step::Read { file: file.into(), offset, len };
    let unanswered = StorageError::new(Io, file, "the host did not answer with its bytes");
    let sequel = |engine: &mut Engine, answer| match answer {
        Answer::Bytes(bytes) => next(engine, bytes),
        _ => Err(unanswered),
    };
    Action::Ask(step, Box::new(sequel))
}

/// A folder that does not exist is empty.
pub fn list(folder: &str, next: impl Continue<Vec<FileInfo>>) -> Action {
    let unanswered = StorageError::new(Io, folder, "the host did not answer with its files");
    let sequel = |engine: &mut Engine, answer| match answer {
        Answer::Files(files) => next(engine, files),
        _ => Err(unanswered),
    };
    Action::Ask(Step::List { folder: folder.into() }, Box::new(sequel))
}

impl Engine {
    /// Takes the lock on a file, unless it is ours already.
    pub(super) fn lock(&self, file: String) -> Plan {
        if self.parts[STORAGE].locked_files.contains(&file) {
            return Plan::new();
        }
        let mut plan = match folder::split(&file).0 {
            "" => Plan::new(),
            folder => vec![perform(Step::MakeFolder { folder: folder.into() })],
        };
        let step = Step::Lock { file: file.clone() };
        plan.push(perform_and(step, |engine| engine.parts[STORAGE].locked_files.push(file)));
        plan
    }

    /// Takes again the locks that have gone with their folder.
    pub(super) fn reclaim_locks(&self) -> Plan {
        let files = self.parts[STORAGE].locked_files.iter().cloned();
        let reclaim = |file: String| {
            // CONFIG SET may have given one up by its turn.
            then(|engine| {
                let is_held = engine.parts[STORAGE].locked_files.contains(&file);
                Ok(Plan::from_iter(is_held.then(|| perform(Step::Reclaim { file }))))
            })
        };
        files.map(reclaim).collect()
    }

    /// The job that an action belongs to.
    pub(super) fn job(&mut self) -> &mut Job {
        self.parts[STORAGE].job.as_mut().expect("an action runs within its job")
    }

    pub(super) fn is_pursuing(&self, goal: &Goal) -> bool {
        self.parts[STORAGE].job.as_ref().is_some_and(|job| job.goal == *goal)
    }

    /// Has `goal` pursued after those that are waiting, unless it is among them.
    pub(super) fn schedule(&mut self, goal: Goal) {
        if !self.parts[STORAGE].goals.contains(&goal) {
            self.parts[STORAGE].goals.push_back(goal);
        }
    }

    pub(super) fn cancel(&mut self, goal: &Goal) {
        self.parts[STORAGE].goals.retain(|waiting| waiting != goal);
        if self.is_pursuing(goal) {
            self.job().cancel(None);
        }
    }

    pub(super) fn begin(&mut self, goal: Goal) {
        let plan = match &goal {
            Goal::Open => self.plan_opening(),
            Goal::Prepare => self.plan_preparation(),
            Goal::Check { file, fix } => self.plan_check(file.clone(), *fix),
            Goal::Save | Goal::BackgroundSave => self.plan_save(),
            Goal::Reload(_) => self.plan_reload(),
            Goal::Rewrite => self.plan_rewrite(),
            Goal::Rename => self.plan_rename(),
            Goal::Export { file, reader } => self.plan_export(file, *reader),
        };
        let (plan, began, course) = (plan.into(), self.now, Course::Running);
        self.parts[STORAGE].job = Some(Job {
            goal,
            began,
            drafts: Vec::new(),
            repairable: None,
            plan,
            awaited: None,
            course,
        });
        self.refresh_gates();
    }

    /// Works through the plan as far as its next step.
    pub(super) fn next_job_step(&mut self) -> Option<Step> {
        loop {
            let job = self.parts[STORAGE].job.as_mut().filter(|job| job.awaited.is_none())?;
            if let Course::Cancelled(error) = &mut job.course {
                let error = error.take();
                self.unwind(error);
                continue;
            }
            let (step, sequel) = match job.plan.pop_front() {
                Some(Action::Ask(step, sequel)) => (step, Some(sequel)),
                Some(Action::Try(step)) => (step, None),
                Some(Action::Then(sequel)) => {
                    self.follow(|engine| sequel(engine, ()));
                    continue;
                }
                Some(Action::Until(is_ready)) if is_ready(&self.parts[STORAGE].log) => continue,
                Some(waiting) => {
                    self.job().plan.push_front(waiting);
                    return None;
                }
                None => {
                    self.end_job();
                    self.advance_storage();
                    continue;
                }
            };
            self.job().awaited = Some((self.now, sequel));
            return Some(step);
        }
    }

    pub(super) fn handle_job_answer(&mut self, step: &Step, result: io::Result<Answer>) {
        let awaited = self.parts[STORAGE].job.as_mut().and_then(|job| job.awaited.take());
        let Some((_, Some(sequel))) = awaited else { return };
        self.follow(|engine| match (result, step) {
            (Ok(answer), _) => sequel(engine, answer),
            (Err(error), Step::List { .. }) if error.kind() == ErrorKind::NotFound => {
                sequel(engine, Answer::Files(Vec::new()))
            }
            (Err(error), _) => Err(StorageError::of_step(step, &error)),
        });
    }

    pub(super) fn work_on_job(&mut self) {
        if let Some(job) = self.parts[STORAGE].job.as_mut().filter(|job| job.has_work())
            && let Some(Action::Work(slice)) = job.plan.pop_front()
        {
            self.follow(|engine| slice(engine, ()));
        }
    }

    fn follow(&mut self, sequel: impl FnOnce(&mut Self) -> Fallible<Plan>) {
        match sequel(self).or_else(|error| self.repair_or_fail(error)) {
            Ok(plan) => plan.into_iter().rev().for_each(|next| self.job().plan.push_front(next)),
            Err(error) => self.unwind(Some(error)),
        }
    }

    fn unwind(&mut self, error: Option<StorageError>) {
        self.give_up_starting_log(error.as_ref());
        let mut plan = VecDeque::from(self.abandon_snapshot());
        plan.push_back(until(|log| !log.appender.has_stale_tasks()));
        let job = self.job();
        plan.extend(job.drafts.drain(..).map(|file| Action::Try(Step::Remove { file })));
        (job.plan, job.course) = (plan, Course::Unwinding(error));
    }

    fn end_job(&mut self) {
        let Some(Job { goal, began, course, .. }) = self.parts[STORAGE].job.take() else { return };
        let outcome = match course {
            Course::Unwinding(None) => return,
            Course::Unwinding(Some(error)) => Err(error),
            _ => Ok(()),
        };
        match goal {
            Goal::Open | Goal::Check { .. } => {
                if goal == Goal::Open && outcome.is_ok() {
                    self.parts[STORAGE].phase = Phase::Serving;
                    let fields = std::mem::take(&mut self.parts[STORAGE].loaded.fields);
                    self.tell_parts_of_opening(&fields);
                }
                self.parts[STORAGE].notices.push_back(Notice::Opened(outcome));
            }
            Goal::Prepare => self.end_preparation(outcome),
            Goal::Save | Goal::BackgroundSave => self.end_save(&outcome, began),
            Goal::Reload(id) => self.end_reload(id, &outcome),
            Goal::Rewrite => self.end_rewrite(&outcome, began),
            Goal::Rename => {
                if let Err(error) = outcome {
                    self.parts[STORAGE]
                        .warn(format!("The log does not know the new dbfilename: {error}"));
                }
            }
            Goal::Export { .. } => {
                let failure = outcome.err().map(|error| Notice::Exported(Err(error)));
                self.parts[STORAGE].notices.extend(failure);
            }
        }
        self.refresh_gates();
        self.resume_waiters();
    }
}
