//! Search, with the commands of RediSearch. `ruddle-search` has the indexes and the query language.
//!
//! An index is no value of a key. It follows the feed of changed keys, in database 0.

mod catalog;
mod commands;
mod following;
mod records;
mod settings;
mod stored;
mod suggestions;

use crate::commands::spec::{ExtensionFamily, Family};
use crate::engine::{Module, Part, Slot};
use crate::keyspace::Subscription;
use catalog::Catalog;
use commands::aggregating::cursors::Cursors;

pub static PART: Part = Part {
    data_commands: &[(Family::Extension(&FAMILY), &[suggestions::commands::ROWS])],
    commands: &[
        (Family::Extension(&FAMILY), commands::defining::ROWS),
        (Family::Extension(&FAMILY), commands::aliases::ROWS),
        (Family::Extension(&FAMILY), commands::replayed::ROWS),
        (Family::Extension(&FAMILY), commands::info::ROWS),
        (Family::Extension(&FAMILY), commands::searching::ROWS),
        (Family::Extension(&FAMILY), commands::aggregating::ROWS),
        (Family::Extension(&FAMILY), commands::aggregating::cursors::ROWS),
        (Family::Extension(&FAMILY), commands::hybrid::ROWS),
        (Family::Extension(&FAMILY), commands::profile::ROWS),
        (Family::Extension(&FAMILY), commands::shards::ROWS),
        (Family::Extension(&FAMILY), stored::moving::ROWS),
        (Family::Extension(&FAMILY), commands::searching::explaining::ROWS),
        (Family::Extension(&FAMILY), commands::synonyms::ROWS),
        (Family::Extension(&FAMILY), commands::spelling::ROWS),
        (Family::Extension(&FAMILY), commands::configuring::ROWS),
    ],
    kinds: &[&suggestions::KIND],
    module: Some(Module { name: "search", version: 80800 }),
    settings: Some(&settings::GROUP),
    state: Some(|setup| Box::new(Search::new(setup.seed))),
    gate: Some(following::GATE),
    timer: Some(following::TIMER),
    follow_settings: following::follow_settings,
    follow_changes: Some(following::follow),
    undo: Some(following::undo),
    report: commands::info::report,
    keeper: Some(stored::KEEPER),
    note_flush: following::note_flush,
    ..Part::NONE
};

static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "search", title: "Search", acl_category: "@search" };

const SEARCH: Slot<Search> = Slot::NEW;

/// The only one that is indexed, as in Redis.
const DATABASE: usize = 0;

struct Search {
    catalog: Catalog,
    cursors: Cursors,
    /// There while there is an index.
    changes: Option<Subscription>,
    /// Whether, in the last turn, it was for this engine to drop an idle index.
    was_in_charge: bool,
}

impl Search {
    fn new(seed: u128) -> Self {
        Self {
            catalog: Catalog::new(seed),
            cursors: Cursors::default(),
            changes: None,
            was_in_charge: true,
        }
    }
}

impl From<ruddle_search::Error> for crate::commands::Error {
    fn from(error: ruddle_search::Error) -> Self {
        Self::new(error.text())
    }
}
