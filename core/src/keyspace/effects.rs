//! The effects log: every change, as commands that give the same result whenever they are run.
//!
//! Most writes are logged as they came. One that depends on the clock or on chance logs what it
//! did instead. A unit is one outermost command with the expiry that it caused; when that is
//! several effects, they are wrapped in MULTI and EXEC.

use crate::resp::{Mark, Writer};
use crate::text::IntText;

#[derive(Default)]
pub struct Effects {
    /// `None` while nobody wants the log.
    log: Option<Writer>,
    selected: Option<usize>,
    /// Where the current unit began, and how many effects it has.
    unit: Option<(Mark, usize)>,
    /// The running command has logged its own effects.
    pub command_is_logged: bool,
}

impl Effects {
    pub fn set_on(&mut self, is_on: bool) {
        if is_on != self.is_on() {
            *self = Self { log: is_on.then(Writer::default), ..Self::default() };
        }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.log.is_some()
    }

    #[inline]
    pub fn log(&mut self, db: usize, command: &[&[u8]]) {
        if self.is_on() {
            self.append(db, command);
        }
    }

    fn append(&mut self, db: usize, command: &[&[u8]]) {
        let Some(log) = &mut self.log else { return };
        if self.selected.replace(db) != Some(db) {
            log.bulk_array([&b"SELECT"[..], &IntText::new(db)].iter());
        }
        self.unit.get_or_insert((log.mark(), 0)).1 += 1;
        log.bulk_array(command.iter());
        self.command_is_logged = true;
    }

    #[inline]
    pub fn end_unit(&mut self) {
        if let Some(log) = &mut self.log
            && let Some((start, 2..)) = self.unit.take()
        {
            log.insert_at(start, |log| log.bulk_array(["MULTI"].iter()));
            log.bulk_array(["EXEC"].iter());
        }
    }

    /// Takes back the effects of the current unit.
    pub fn abandon_unit(&mut self) {
        if let (Some(log), Some((start, _))) = (&mut self.log, self.unit.take()) {
            log.rewind(start);
            self.selected = None;
        }
    }

    pub fn pending(&self) -> &[u8] {
        self.log.as_ref().map_or(&[], Writer::pending)
    }

    pub fn consume(&mut self, count: usize) {
        if let Some(log) = &mut self.log {
            log.consume(count);
        }
    }
}
