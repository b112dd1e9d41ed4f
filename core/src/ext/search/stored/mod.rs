//! What a snapshot holds for search: RediSearch's two records, which have the definitions of the
//! indexes and the dictionaries, and Ruddle's own copy of each graph. All else is made again from the
//! keys.

mod cells;
mod codes;
mod graphs;
pub mod moving;
mod reading;
mod writing;

use std::collections::{BTreeMap, BTreeSet};

use cells::{CellsIn, CellsOut};
use codes::version;
use reading::StoredIndex;

use super::catalog::Definitions;
use super::{SEARCH, following};
use crate::engine::Engine;
use crate::engine::keeping::{Install, Keeper, Order};
use crate::formats::rdb::format::module;
use crate::formats::rdb::read::Cause;
use crate::formats::rdb::record::{ModuleRecord, describe_module_data};

/// With no version.
const INDEXES: u64 = module::id(b"ft_index0", 0);
const DICTIONARIES: u64 = module::id(b"scdtype00", 1);
/// A dictionary is stored as suggestions are, with a score for each word.
const WORD_SCORE: f64 = 1.0;

const MALFORMED: Cause =
    Cause::Damaged("the record of search's indexes or dictionaries is malformed");

pub const KEEPER: Keeper = Keeper {
    is_empty: |engine| {
        let catalog = &engine.parts[SEARCH].catalog;
        catalog.is_empty() && catalog.dictionaries.names().len() == 0
    },
    holdings: |engine| {
        let catalog = &engine.parts[SEARCH].catalog;
        let indexes = catalog.ids().map(|id| ("search index", catalog[id].name.to_vec()));
        indexes.chain(catalog.dictionaries.names().map(|it| ("dictionary", it.into()))).collect()
    },
    records,
    freeze_derived: |engine| graphs::freeze(&engine.parts[SEARCH].catalog),
    read,
    orders,
    orders_for_shard: moving::orders,
};

fn records(engine: &Engine) -> Vec<ModuleRecord> {
    let catalog = &engine.parts[SEARCH].catalog;
    let mut aliases = BTreeMap::<_, Vec<&[u8]>>::new();
    catalog.aliases.iter().for_each(|(alias, id)| aliases.entry(id).or_default().push(alias));
    let mut indexes = CellsOut::default();
    indexes.count(catalog.ids().len());
    for id in catalog.ids() {
        let aliases = aliases.get(&id).map_or(&[][..], Vec::as_slice);
        writing::write_index(
            &mut indexes,
            &catalog[id].name,
            catalog[id].index.definition(),
            aliases,
        );
    }
    let mut dictionaries = CellsOut::default();
    dictionaries.count(catalog.dictionaries.names().len());
    for name in catalog.dictionaries.names() {
        let words = catalog.dictionaries.words(name);
        dictionaries.text(name);
        dictionaries.count(words.len());
        for word in words {
            dictionaries.text(word);
            dictionaries.double(WORD_SCORE);
        }
    }
    let both = [
        ModuleRecord { id: INDEXES | version::CURRENT, follows_keys: false, cells: indexes.0 },
        ModuleRecord { id: DICTIONARIES, follows_keys: true, cells: dictionaries.0 },
    ];
    both.into_iter().filter(|record| !record.is_empty()).collect()
}

/// What some records hold.
#[derive(Default)]
struct Contents<'a> {
    indexes: Vec<StoredIndex<'a>>,
    /// Each name, with its words.
    dictionaries: Vec<(&'a [u8], Vec<&'a [u8]>)>,
}

impl<'a> Contents<'a> {
    fn of(records: &'a [ModuleRecord]) -> Result<Self, Cause> {
        let mut contents = Self::default();
        for record in records {
            let (input, version) = (&mut CellsIn(record.cells.iter()), record.id ^ INDEXES);
            if (version::OLDEST..=version::CURRENT).contains(&version) {
                let indexes = input.list(|input| StoredIndex::read(input, version));
                contents.indexes.extend(indexes.ok_or(MALFORMED)?);
            } else if record.id == DICTIONARIES {
                let word = |input: &mut CellsIn<'a>| Some((input.text()?, input.double()?).0);
                let dictionaries = input.list(|input| Some((input.text()?, input.list(word)?)));
                contents.dictionaries.extend(dictionaries.ok_or(MALFORMED)?);
            } else {
                return Err(Cause::Unsupported(describe_module_data(record.id)));
            }
            if input.0.len() > 0 {
                return Err(MALFORMED);
            }
        }
        Ok(contents)
    }
}

fn read(records: &[ModuleRecord]) -> Result<Install, Cause> {
    let (contents, mut definitions) = (Contents::of(records)?, Definitions::default());
    let mut names = BTreeSet::new();
    for stored in &contents.indexes {
        let definition = stored.definition().map_err(|error| {
            let (name, reason) = (stored.name.escape_ascii(), error.message.escape_ascii());
            Cause::Unsupported(format!("the search index '{name}' ({reason})"))
        })?;
        if !names.insert(stored.name) {
            return Err(MALFORMED);
        }
        definitions.indexes.push((stored.name.into(), definition));
        definitions
            .aliases
            .extend(stored.aliases.iter().map(|&it| (it.into(), stored.name.into())));
    }
    for (name, words) in &contents.dictionaries {
        definitions.dictionaries.add(name, words);
    }
    Ok(Box::new(|engine, aux| {
        following::replace_all(engine, definitions);
        graphs::expect(&mut engine.parts[SEARCH].catalog, aux);
    }))
}

fn orders(engine: &Engine) -> Vec<Order> {
    let mut orders = Vec::new();
    let mut request = |words: &[&[u8]]| orders.push(words.iter().map(|it| it.to_vec()).collect());
    let records = records(engine);
    let contents = Contents::of(&records).expect("they are our own");
    contents.indexes.iter().for_each(|index| index.tell(&mut request));
    for (name, words) in contents.dictionaries {
        request(&[vec![b"FT.DICTADD", name], words].concat());
    }
    orders
}
