//! Where the parts that are built on the engine plug into it. The crate's root lists them.
//!
//! A [`Part`] is a set of command rows and hooks. What it keeps lies in a [`Slot`] of its own, which
//! the engine stores without knowing its type, so only the part can reach its fields.

use std::any::{Any, TypeId};
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::keeping::Keeper;
use super::timers::earlier;
use super::{ClientId, Command, CommandTable, Demands, Engine, Request, Stored};
use crate::commands::args::is_keyword;
use crate::commands::spec::{Family, Row};
use crate::commands::{self, Args, Error, Outcome};
use crate::config::{Config, SettingGroup};
use crate::keyspace::slots::SlotSet;
use crate::keyspace::values::extension::Kind;
use crate::resp::Reply;

type AskOtherShards = fn(&mut Engine, ClientId, Args, Finish) -> Outcome;

/// The handler of a command that works on connections or on the engine, rather than on keys.
pub type Builtin = fn(&mut Engine, ClientId, Args) -> Outcome;
/// Adds a field to a section of INFO.
pub type AddField<'a> = &'a mut dyn FnMut(&str, &dyn Display);
/// An aux field of a snapshot: its name and its value.
pub type Field = (&'static str, String);
/// The same, as they were read.
pub type LoadedFields<'a> = &'a [(Vec<u8>, Vec<u8>)];

/// Writes the reply of a command, given those of the other shards.
pub type Finish = Box<dyn FnOnce(&mut Engine, Vec<Reply>) -> Outcome + Send>;

type State = Box<dyn Any + Send>;

pub struct Part {
    pub commands: &'static [(Family, &'static [Row<Builtin>])],
    pub data_commands: &'static [(Family, commands::Rows)],
    /// The types that it adds.
    pub kinds: &'static [&'static Kind],
    /// The module that has those types in Redis 8, if one does.
    pub module: Option<Module>,
    /// Its settings, if [`Config`] does not have them as fields.
    pub settings: Option<&'static SettingGroup>,
    /// Makes what its [`Slot`] holds.
    pub state: Option<fn(&Setup) -> State>,
    pub gate: Option<Gate>,
    pub timer: Option<Timer>,
    /// Acts on the settings: at the start, and after CONFIG SET.
    pub follow_settings: fn(&mut Engine),
    /// Adds its fields to the section of INFO that has this title.
    pub report: fn(&Engine, &str, AddField),
    /// What a saved snapshot should hold for it.
    pub fields_to_save: fn(&mut Engine) -> Vec<Field>,
    /// Hears that storage has been opened, with the fields that were saved with the data.
    pub open: fn(&mut Engine, LoadedFields),
    /// The name of a small file that it keeps beside the data.
    pub file: fn(&Engine) -> Option<String>,
    /// Takes what is in that file, before the data is loaded. An error stops the start.
    pub load_file: fn(&mut Engine, &[u8]) -> Result<(), String>,
    /// Passes on the channel and message that a cluster's client has published, for a shard or not.
    pub spread: fn(&mut Engine, bool, &[u8], &[u8]),
    /// Hears that a command has emptied a database, or with `None` all of them.
    pub note_flush: fn(&mut Engine, Option<usize>),
    /// Hears that a replica's data has been replaced by a snapshot, which had these fields.
    pub note_full_sync: fn(&mut Engine, LoadedFields),

    // At most one part has each of these.
    pub logins: Option<Logins>,
    pub scripts: Option<Scripts>,
    pub membership: Option<Membership>,
    pub guests: Option<Guests>,
    /// Reads the feed of changes, after each outermost command and each eviction that left any.
    pub follow_changes: Option<fn(&mut Engine)>,
    /// Puts back what it gave to `Keyspace::keep_for_undo`.
    pub undo: Option<fn(&mut Engine, State)>,
    pub keeper: Option<Keeper>,
    /// See [`Engine::ask_other_shards`].
    pub ask_other_shards: Option<AskOtherShards>,
    /// Call [`Engine::refresh_gates`] when its answer changes.
    pub stored: Option<fn(&Engine) -> Stored>,
}

/// As MODULE LIST, HELLO and INFO give it.
#[derive(Clone, Copy)]
pub struct Module {
    pub name: &'static str,
    pub version: u32,
}

/// What a part's state starts from.
pub struct Setup<'a> {
    pub config: &'a Config,
    pub table: &'static CommandTable,
    pub seed: u128,
}

pub struct Gate {
    /// Whether `admit` has to be asked. Call [`Engine::refresh_gates`] when that changes.
    pub is_raised: fn(&Engine) -> bool,
    /// May refuse a client's request, its retry, or a command that a script calls. With
    /// [`Error::LATER`] a request waits for [`Engine::wake_postponed`].
    pub admit: fn(&Engine, &Request) -> Outcome,
}

pub struct Timer {
    /// The monotonic millisecond at which `work` is due. Zero is now.
    pub deadline_ms: fn(&Engine) -> Option<u64>,
    /// Does what is due, in a short step. It is called in every turn of the host's loop.
    pub work: fn(&mut Engine),
}

pub struct Logins {
    /// Gives a client the login that it has on connecting.
    pub reset: fn(&mut Engine, ClientId),
    /// The error for a new client that is not to be served at all.
    pub refusal: fn(&Engine, ClientId) -> Option<&'static str>,
    /// Checks a request of a client whose login is limited.
    pub authorize: fn(&mut Engine, &Request) -> Outcome,
    /// Whether a client's user may run a request. Nothing is logged.
    pub permits: fn(&Engine, ClientId, &Command, Args) -> bool,
    /// Whether it may read a key that no request has named.
    pub may_read: fn(&Engine, ClientId, &[u8]) -> bool,
    /// Whether it may read every key that has a prefix, or with `true` change them.
    pub may_use_prefix: fn(&Engine, ClientId, &[u8], bool) -> bool,
}

pub struct Scripts {
    /// What the script or function that a request would run declares, if that can be told yet.
    pub declared_demands: fn(&Engine, &Command, Args) -> Option<Demands>,
    /// The source of each library of functions, as a snapshot stores it.
    pub library_sources: fn(&Engine) -> Vec<&[u8]>,
    /// Adds stored libraries, all or none, and with `true` in place of all that are there. That is
    /// no change, and is not logged.
    pub load_libraries: fn(&mut Engine, Args, bool) -> Outcome,
    /// The source of each script that SCRIPT LOAD has been given.
    pub loaded_sources: fn(&Engine) -> Vec<&[u8]>,
}

/// For the clients by which other processes use this engine's folder.
pub struct Guests {
    /// Is offered each request that names no command, and says whether it has taken it.
    pub direct: fn(&mut Engine, ClientId, Args) -> bool,
    /// Follows each piece of input from a guest that is blocked.
    pub attend: fn(&mut Engine, ClientId),
    /// Hears that a guest is about to be disconnected.
    pub leave: fn(&mut Engine, ClientId),
}

/// Each gives `None` unless the engine is a cluster's node.
pub struct Membership {
    /// Those of its shard.
    pub slots: fn(&Engine) -> Option<&SlotSet>,
    /// What other nodes log in with.
    pub secret: fn(&Engine) -> Option<&[u8]>,
}

impl Part {
    /// The settings of an engine that has these parts, each at its default.
    pub fn default_config(parts: &[&Self]) -> Config {
        Config::with_groups(parts.iter().filter_map(|part| part.settings))
    }

    /// A part that does nothing, to take the hooks that another has no use for.
    pub const NONE: Self = Self {
        commands: &[],
        data_commands: &[],
        kinds: &[],
        module: None,
        settings: None,
        state: None,
        gate: None,
        timer: None,
        follow_settings: |_| {},
        report: |_, _, _| {},
        fields_to_save: |_| Vec::new(),
        open: |_, _| {},
        file: |_| None,
        load_file: |_, _| Ok(()),
        spread: |_, _, _, _| {},
        note_flush: |_, _| {},
        note_full_sync: |_, _| {},
        membership: None,
        logins: None,
        scripts: None,
        guests: None,
        follow_changes: None,
        undo: None,
        keeper: None,
        ask_other_shards: None,
        stored: None,
    };
}

impl CommandTable {
    pub fn kinds(&self) -> Vec<&'static Kind> {
        self.parts.iter().flat_map(|part| part.kinds).copied().collect()
    }

    pub fn extension_categories(&self) -> impl Iterator<Item = &'static str> {
        let families = self.parts.iter().flat_map(|part| part.data_commands);
        families.filter_map(|(family, _)| family.extension_category())
    }
}

/// Finds a part's state in [`Parts`], by its type.
pub struct Slot<T>(PhantomData<T>);

impl<T> Slot<T> {
    pub const NEW: Self = Self(PhantomData);
}

/// The parts of one engine, with their states.
pub struct Parts {
    pub all: &'static [&'static Part],
    states: Vec<(TypeId, State)>,
    // The hooks that each request or each turn may call.
    gates: Vec<&'static Gate>,
    timers: Vec<&'static Timer>,
    pub logins: Option<&'static Logins>,
    pub scripts: Option<&'static Scripts>,
    pub guests: Option<&'static Guests>,
    pub stored: Option<fn(&Engine) -> Stored>,
    follow_changes: Option<fn(&mut Engine)>,
}

const NO_STATE: &str = "a part's slot is filled when the engine is made";

impl Parts {
    pub(super) fn new(setup: &Setup) -> Self {
        let all = setup.table.parts;
        let states = all.iter().filter_map(|part| Some(part.state?(setup)));
        Self {
            all,
            states: states.map(|state| ((*state).type_id(), state)).collect(),
            gates: all.iter().filter_map(|part| part.gate.as_ref()).collect(),
            timers: all.iter().filter_map(|part| part.timer.as_ref()).collect(),
            logins: all.iter().find_map(|part| part.logins.as_ref()),
            scripts: all.iter().find_map(|part| part.scripts.as_ref()),
            guests: all.iter().find_map(|part| part.guests.as_ref()),
            stored: all.iter().find_map(|part| part.stored),
            follow_changes: all.iter().find_map(|part| part.follow_changes),
        }
    }

    #[inline]
    fn position<T: Any>(&self) -> usize {
        self.states.iter().position(|(kind, _)| *kind == TypeId::of::<T>()).expect(NO_STATE)
    }
}

impl<T: Any> Index<Slot<T>> for Parts {
    type Output = T;

    #[inline]
    fn index(&self, _: Slot<T>) -> &T {
        self.states[self.position::<T>()].1.downcast_ref().expect(NO_STATE)
    }
}

impl<T: Any> IndexMut<Slot<T>> for Parts {
    #[inline]
    fn index_mut(&mut self, _: Slot<T>) -> &mut T {
        let at = self.position::<T>();
        self.states[at].1.downcast_mut().expect(NO_STATE)
    }
}

impl Engine {
    pub(crate) fn is_restricted_by_parts(&self) -> bool {
        self.parts.gates.iter().any(|gate| (gate.is_raised)(self))
    }

    pub(crate) fn admit_to_parts(&self, request: &Request) -> Outcome {
        self.parts.gates.iter().try_for_each(|gate| (gate.admit)(self, request))
    }

    #[inline]
    pub(super) fn parts_deadline_ms(&self) -> Option<u64> {
        let mut first_ms = None;
        for timer in &self.parts.timers {
            first_ms = earlier(first_ms, (timer.deadline_ms)(self));
        }
        first_ms
    }

    pub(super) fn work_on_parts(&mut self) {
        for at in 0..self.parts.timers.len() {
            (self.parts.timers[at].work)(self);
        }
    }

    pub(crate) fn fields_of_parts(&mut self) -> Vec<Field> {
        self.parts.all.iter().flat_map(|part| (part.fields_to_save)(self)).collect()
    }

    pub(crate) fn tell_parts_of_opening(&mut self, fields: LoadedFields) {
        self.parts.all.iter().for_each(|part| (part.open)(self, fields));
    }

    pub(crate) fn tell_parts_of_full_sync(&mut self, fields: LoadedFields) {
        self.parts.all.iter().for_each(|part| (part.note_full_sync)(self, fields));
    }

    /// See [`Membership`].
    pub(crate) fn served_slots(&self) -> Option<&SlotSet> {
        self.parts.all.iter().find_map(|part| (part.membership.as_ref()?.slots)(self))
    }

    pub(crate) fn cluster_secret(&self) -> Option<&[u8]> {
        self.parts.all.iter().find_map(|part| (part.membership.as_ref()?.secret)(self))
    }

    pub(super) fn spread_by_parts(&mut self, is_for_shard: bool, channel: &[u8], payload: &[u8]) {
        self.parts.all.iter().for_each(|part| (part.spread)(self, is_for_shard, channel, payload));
    }

    /// Hears of a short command that has changed something, in case it is a flush.
    #[inline(never)]
    pub(crate) fn note_if_flush(&mut self, db: usize, name: &[u8]) {
        let is_all = is_keyword(name, "FLUSHALL");
        if is_all || is_keyword(name, "FLUSHDB") {
            let db = (!is_all).then_some(db);
            self.forget_receipts(db);
            self.parts.all.iter().for_each(|part| (part.note_flush)(self, db));
        }
    }

    pub(crate) fn tell_parts_of_settings(&mut self) {
        self.parts.all.iter().for_each(|part| (part.follow_settings)(self));
        self.refresh_gates();
    }

    pub(crate) fn report_parts(&self, section: &str, add: AddField) {
        self.parts.all.iter().for_each(|part| (part.report)(self, section, add));
    }

    /// In a cluster, sends a request to every other shard, and has the client wait for `finish`. It is
    /// only for a command that [may be suspended](Engine::may_suspend).
    pub(crate) fn ask_other_shards(
        &mut self,
        id: ClientId,
        request: Args,
        finish: Finish,
    ) -> Outcome {
        match self.parts.all.iter().find_map(|part| part.ask_other_shards) {
            Some(ask) => ask(self, id, request, finish),
            None => finish(self, Vec::new()),
        }
    }

    /// The client whose login a command runs under, if that is limited.
    fn limited_login(&self, id: ClientId) -> Option<(&'static Logins, ClientId)> {
        let id = self.script.caller.filter(|_| self.clients[id].runs_scripts()).unwrap_or(id);
        Some((self.parts.logins.filter(|_| self.clients[id].login.is_limited())?, id))
    }

    /// See [`Logins::may_read`].
    pub(crate) fn may_read(&self, id: ClientId, key: &[u8]) -> bool {
        self.limited_login(id).is_none_or(|(logins, id)| (logins.may_read)(self, id, key))
    }

    /// See [`Logins::may_use_prefix`].
    pub(crate) fn may_use_prefix(&self, id: ClientId, prefix: &[u8], is_write: bool) -> bool {
        let limited = self.limited_login(id);
        limited.is_none_or(|(logins, id)| (logins.may_use_prefix)(self, id, prefix, is_write))
    }

    /// Undoes all that has changed since the journal was opened.
    pub(crate) fn undo_changes(&mut self) {
        if let Some(kept) = self.keyspace.undo_changes(&self.config)
            && let Some(undo) = self.parts.all.iter().find_map(|part| part.undo)
        {
            undo(self, kept);
        }
    }

    /// Brings what is derived from the keys up to date.
    #[inline(always)]
    pub(crate) fn follow_changes(&mut self) {
        if self.keyspace.feed.has_readers()
            && let Some(follow) = self.parts.follow_changes
        {
            follow(self);
        }
    }

    /// Makes a client what it is on connecting.
    pub(crate) fn reset_login(&mut self, id: ClientId) {
        self.parts.logins.inspect(|logins| (logins.reset)(self, id));
    }

    /// The source of each library of functions, as a snapshot stores it.
    pub(crate) fn library_sources(&self) -> impl Iterator<Item = &[u8]> {
        self.parts.scripts.into_iter().flat_map(|scripts| (scripts.library_sources)(self))
    }

    /// See [`Scripts::load_libraries`].
    pub(crate) fn load_libraries(&mut self, sources: Args, replaces_all: bool) -> Outcome {
        match self.parts.scripts {
            Some(scripts) => (scripts.load_libraries)(self, sources, replaces_all),
            None if sources.is_empty() => Ok(()),
            None => Err(Error::fixed("ERR this build of Ruddle has no Lua")),
        }
    }
}
