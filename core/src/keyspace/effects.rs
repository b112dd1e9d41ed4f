//! The effects log: every change, as commands that give the same result whenever they are run.
//!
//! Most writes are logged as they came. One that depends on the clock or on chance logs what it
//! did instead. A unit is one outermost command with the expiry that it caused; when that is
//! several effects, they are wrapped in MULTI and EXEC.
//!
//! There is a [`Feed`] for each [`Reader`]. They start, stop and select databases apart, and only
//! replicas hear of PUBLISH.

use super::Needs;
use crate::resp::{Mark, Writer};
use crate::text::IntText;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Storage,
    Replicas,
    /// The node that some slots are moving to. It gets every effect, whatever a script says, and
    /// needs neither units nor databases.
    Departure,
}

/// A set of readers, as `redis.set_repl` numbers them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Readers(pub u8);

impl Readers {
    pub const ALL: Self = Self(3);
    #[cfg(feature = "links")]
    pub const STORAGE: Self = Self(1 << Reader::Storage as u8);

    #[inline]
    fn has(self, reader: Reader) -> bool {
        self.0 & 1 << reader as u8 != 0
    }
}

#[derive(Default)]
pub struct Feed {
    commands: Writer,
    selected: Option<usize>,
    unit: Option<Unit>,
}

/// Where the current unit began, and how many effects it has.
type Unit = (Mark, usize);

/// A moment within a unit, to go back to. For each feed: its end, its selection and its unit.
pub struct Savepoint([(Mark, Option<usize>, Option<Unit>); 2], Mark);

#[derive(Default)]
pub struct Effects {
    pub stored: Feed,
    /// How many bytes storage has taken, which is the offset at which `stored` begins.
    pub taken: u64,
    pub streamed: Feed,
    pub departing: Writer,
    on: Readers,
    /// Those of them that the running command's effects go to.
    listening: Readers,
    /// The running command has logged its own effects.
    pub command_is_logged: bool,
    /// What it takes to follow those that replicas have yet to be sent. The value that they are on
    /// may be gone by then.
    pub needs: Needs,
    /// The work that they have caused and that a snapshot would keep, such as linking a graph, as the
    /// bytes that could be written in that time. It only grows.
    pub rework_bytes: u64,
}

impl Effects {
    /// A feed that is turned off loses what it holds.
    pub fn set_on(&mut self, reader: Reader, is_on: bool) {
        if is_on != self.on.has(reader) {
            self.on.0 ^= 1 << reader as u8;
            self.listening = self.on;
            match reader {
                Reader::Storage => self.stored = Feed::default(),
                Reader::Replicas => self.streamed = Feed::default(),
                Reader::Departure => self.departing = Writer::default(),
            }
        }
    }

    /// Keeps effects from the other readers, until it is called with [`Readers::ALL`].
    #[inline]
    pub fn limit_to(&mut self, readers: Readers) {
        self.listening.0 = self.on.0 & (readers.0 | 1 << Reader::Departure as u8);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.listening.0 != 0
    }

    #[inline]
    pub fn log(&mut self, db: usize, command: &[&[u8]]) {
        if self.is_on() {
            self.append(db, command);
        }
    }

    fn append(&mut self, db: usize, command: &[&[u8]]) {
        if self.listening.has(Reader::Storage) {
            // Outside the unit, so that deleting a transaction by hand moves no later command.
            self.stored.select(db);
            self.stored.append(db, command);
        }
        if self.listening.has(Reader::Departure) {
            self.departing.bulk_array(command.iter());
        }
        self.tell_replicas(db, command);
        self.command_is_logged = true;
    }

    /// For a command that changes no data.
    #[inline]
    pub fn tell_replicas(&mut self, db: usize, command: &[&[u8]]) {
        if self.listening.has(Reader::Replicas) {
            self.streamed.append(db, command);
        }
    }

    #[inline(always)]
    pub fn end_unit(&mut self) {
        if self.on.0 != 0 {
            self.stored.end_unit();
            self.streamed.end_unit();
        }
    }

    #[inline]
    pub(super) fn savepoint(&self) -> Savepoint {
        let of = |feed: &Feed| (feed.commands.mark(), feed.selected, feed.unit);
        Savepoint([of(&self.stored), of(&self.streamed)], self.departing.mark())
    }

    pub(super) fn roll_back(&mut self, Savepoint(places, departing): Savepoint) {
        self.departing.rewind(departing);
        for (feed, (end, selected, unit)) in
            [&mut self.stored, &mut self.streamed].into_iter().zip(places)
        {
            feed.commands.rewind(end);
            (feed.selected, feed.unit) = (selected, unit);
        }
    }

    /// Takes back the effects of the current unit.
    pub fn abandon_unit(&mut self) {
        for feed in [&mut self.stored, &mut self.streamed] {
            if let Some((start, _)) = feed.unit.take() {
                feed.commands.rewind(start);
                feed.selected = None;
            }
        }
    }
}

impl Feed {
    #[inline]
    fn select(&mut self, db: usize) {
        if self.selected.replace(db) != Some(db) {
            self.commands.bulk_array([&b"SELECT"[..], &IntText::new(db)].iter());
        }
    }

    fn append(&mut self, db: usize, command: &[&[u8]]) {
        self.unit.get_or_insert((self.commands.mark(), 0)).1 += 1;
        self.select(db);
        self.commands.bulk_array(command.iter());
    }

    #[inline(never)]
    pub fn end_unit(&mut self) {
        if let Some((start, 2..)) = self.unit.take() {
            self.commands.insert_at(start, |commands| commands.bulk_array(["MULTI"].iter()));
            self.commands.bulk_array(["EXEC"].iter());
        }
    }

    /// Has the next effect name its database, for a reader that begins there.
    #[cfg(feature = "links")]
    pub fn forget_selection(&mut self) {
        self.selected = None;
    }

    #[inline]
    pub fn pending(&self) -> &[u8] {
        self.commands.pending()
    }

    pub fn consume(&mut self, count: usize) {
        self.commands.consume(count);
    }
}
