//! Keeping the indexes true to the keys.
//!
//! The feed of changes is read after each command, and before each query. The keys that an index finds
//! there already are scanned in slices of background work. A query never sees part of that: a client on
//! a socket waits for the scan, and any other caller finishes it on the spot.
//!
//! Keys and fields are indexed whatever their deadlines, since a log or a primary may yet extend those.
//! A query first takes out what is overdue.

use std::any::Any;
use std::mem;

use ruddle_search::index::{Analysis, Index};
use ruddle_search::schema::Name;

use super::catalog::{Definitions, IndexId};
use super::settings::SearchSettings;
use super::{DATABASE, SEARCH};
use crate::commands::{Error, Outcome};
use crate::engine::{Engine, Gate, Origin, Request, Timer};

/// A slice of the scan ends after this long, or where there is no stopwatch, after so many steps.
const SLICE_NS: u64 = 2_000_000;
const STEPS_PER_SLICE: usize = 64;
/// Few, since linking a vector into a graph can take a millisecond.
const KEYS_PER_STEP: usize = 4;
/// About a millisecond's worth.
const POSTINGS_PER_SWEEP: usize = 50_000;
/// A snapshot writes about so much in the time that it takes to link a vector into a graph.
const BYTES_PER_INSERTION: u64 = 64 << 10;

/// The commands that read all of an index, which is their first argument.
const QUERIES: [&str; 7] = [
    "ft.search",
    "ft.aggregate",
    "ft.hybrid",
    "ft.profile",
    "ft.tagvals",
    "ft.spellcheck",
    "ft.shardread",
];

pub const GATE: Gate =
    Gate { is_raised: |engine| engine.parts[SEARCH].catalog.scan.is_due(), admit };
pub const TIMER: Timer = Timer { deadline_ms, work };

fn admit(engine: &Engine, request: &Request) -> Outcome {
    let (catalog, client) = (&engine.parts[SEARCH].catalog, &engine.clients[request.id]);
    let must_wait = catalog.scan.is_due()
        && request.origin == Origin::Client
        && client.peer.is_remote()
        && client.transaction.is_none()
        && QUERIES.contains(&request.command.name())
        && catalog.find(request.args[1]).is_some_and(|id| catalog.scan.is_due_for(id));
    if must_wait { Err(Error::LATER) } else { Ok(()) }
}

fn deadline_ms(engine: &Engine) -> Option<u64> {
    let search = &engine.parts[SEARCH];
    let changes = search.changes.as_ref().filter(|_| !engine.script.is_paused())?;
    let catalog = &search.catalog;
    if catalog.scan.is_due()
        || !catalog.sweeping.is_empty()
        || engine.keyspace.feed.has_changes(changes)
    {
        return Some(0);
    }
    let idle_ms = catalog.first_idle_ms.filter(|_| engine.may_remove_keys());
    idle_ms.into_iter().chain(search.cursors.first_deadline_ms()).min()
}

fn work(engine: &mut Engine) {
    let (now_ms, is_in_charge) = (engine.now.monotonic_ms(), engine.may_remove_keys());
    // A replica hears of no query, so it cannot tell how long an index has been idle.
    let search = &mut engine.parts[SEARCH];
    if !mem::replace(&mut search.was_in_charge, is_in_charge) && is_in_charge {
        search.catalog.restart_idle_times(now_ms);
    }
    if deadline_ms(engine).is_none_or(|ms| ms > now_ms) {
        return;
    }
    follow(engine);
    engine.parts[SEARCH].cursors.drop_idle(now_ms);
    scan_a_slice(engine);
    let catalog = &mut engine.parts[SEARCH].catalog;
    if let Some(&id) = catalog.sweeping.first() {
        catalog.change(id, |index| index.sweep(POSTINGS_PER_SWEEP));
    }
    if catalog.first_idle_ms.is_some_and(|ms| ms <= now_ms) && is_in_charge {
        drop_idle_indexes(engine, now_ms);
    }
    account(engine);
}

pub fn follow_settings(engine: &mut Engine) {
    let settings: &SearchSettings = engine.config.extension();
    engine.parts[SEARCH].catalog.set_analysis(Analysis {
        min_stem_bytes: settings.min_stem_length,
        min_sound_bytes: settings.min_phonetic_length,
        gap_between_values: settings.multi_text_slop,
    });
}

/// Applies what the feed has.
pub fn follow(engine: &mut Engine) {
    let (search, feed) = (&engine.parts[SEARCH], &mut engine.keyspace.feed);
    let Some(reader) = search.changes.as_ref().filter(|it| feed.has_changes(it)) else { return };
    let changes = feed.take(reader);
    if changes.resets.contains(&DATABASE) {
        start_again(engine);
    }
    let (catalog, now_ms) = (&mut engine.parts[SEARCH].catalog, engine.now.monotonic_ms());
    let (database, mut ids) = (&engine.keyspace.databases()[DATABASE], Vec::new());
    for same in changes.keys.chunk_by(|one, next| one == next) {
        if let (DATABASE, key) = &same[0] {
            catalog.covering(key, &mut ids);
            ids.iter().for_each(|&id| catalog.follow(id, key, database.record(key), now_ms));
        }
    }
    account(engine);
}

/// Makes an index whole and current, for a query.
pub fn catch_up(engine: &mut Engine, id: IndexId) {
    while engine.parts[SEARCH].catalog.scan.is_due_for(id) {
        scan_a_slice(engine);
    }
    drop_overdue(engine, id);
}

pub fn drop_overdue(engine: &mut Engine, id: IndexId) {
    let (catalog, now_ms) = (&mut engine.parts[SEARCH].catalog, engine.keyspace.now_ms);
    while let Some(key) = catalog[id].index.overdue_key(now_ms).map(Name::from) {
        // Where keys may expire, this one now does, so it cannot come back if the clock does.
        let mut db = engine.keyspace.db(DATABASE, &engine.config);
        db.peek(&key);
        catalog.update(id, &key, db.database().record(&key), now_ms);
    }
    account(engine);
}

/// Has an index take in the keys that exist, starting now.
pub fn rescan(engine: &mut Engine, id: IndexId) {
    let scan = &mut engine.parts[SEARCH].catalog.scan;
    scan.running.remove(&id);
    scan.waiting.insert(id);
    engine.refresh_gates();
    scan_a_slice(engine);
}

fn scan_a_slice(engine: &mut Engine) {
    let (catalog, stopwatch) = (&mut engine.parts[SEARCH].catalog, engine.host.stopwatch);
    if catalog.scan.running.is_empty() {
        let scan = &mut catalog.scan;
        (scan.running, scan.cursor, scan.keys_seen) = (mem::take(&mut scan.waiting), 0, 0);
    }
    let (database, mut ids) = (&engine.keyspace.databases()[DATABASE], Vec::new());
    let (end_ns, mut steps) = (stopwatch.map(|now_ns| now_ns() + SLICE_NS), 0);
    while !catalog.scan.running.is_empty() {
        catalog.scan.cursor = database.scan(catalog.scan.cursor, KEYS_PER_STEP, |record| {
            catalog.scan.keys_seen += 1;
            catalog.covering(record.key(), &mut ids);
            ids.retain(|id| catalog.scan.running.contains(id));
            ids.iter().for_each(|&id| catalog.update(id, record.key(), Some(record), 0));
        });
        steps += 1;
        if catalog.scan.cursor == 0 {
            for id in mem::take(&mut catalog.scan.running) {
                catalog.change(id, Index::restore_graphs);
            }
            engine.refresh_gates();
            engine.wake_postponed();
            break;
        } else if stopwatch.map_or(steps == STEPS_PER_SLICE, |now_ns| Some(now_ns()) >= end_ns) {
            break;
        }
    }
    account(engine);
}

/// Any key may have changed.
fn start_again(engine: &mut Engine) {
    let catalog = &mut engine.parts[SEARCH].catalog;
    catalog.scan.running.clear();
    catalog.scan.waiting = catalog.ids().collect();
    for id in catalog.scan.waiting.clone() {
        let blank = engine.parts[SEARCH].catalog[id].index.blank();
        let old = engine.parts[SEARCH].catalog.change(id, |index| mem::replace(index, blank));
        discard(engine, old);
    }
    engine.refresh_gates();
}

/// Must precede each change to a definition or an alias, so that a script can be undone.
pub fn before_redefining(engine: &mut Engine) {
    follow(engine);
    let catalog = &engine.parts[SEARCH].catalog;
    engine.keyspace.keep_for_undo(|| Box::new(catalog.definitions()));
}

pub fn undo(engine: &mut Engine, kept: Box<dyn Any + Send>) {
    replace_all(engine, *kept.downcast().expect("`before_redefining` has kept it"));
}

/// Drops every index, and makes these in their place. They are filled by a scan.
pub fn replace_all(engine: &mut Engine, definitions: Definitions) {
    for id in engine.parts[SEARCH].catalog.ids().collect::<Vec<_>>() {
        drop_index(engine, id);
    }
    let (catalog, now_ms) = (&mut engine.parts[SEARCH].catalog, engine.now.monotonic_ms());
    catalog.dictionaries = definitions.dictionaries;
    for (name, definition) in definitions.indexes {
        let id = catalog.add(&name, definition, now_ms);
        catalog.scan.waiting.insert(id);
    }
    for (alias, name) in definitions.aliases {
        catalog.aliases.extend(catalog.named(&name).map(|id| (alias, id)));
    }
    follow_catalog(engine);
}

/// As in Redis, the indexes go with the keys.
pub fn note_flush(engine: &mut Engine, db: Option<usize>) {
    let catalog = &engine.parts[SEARCH].catalog;
    let has_any = !catalog.is_empty() || catalog.dictionaries.names().len() > 0;
    if db.is_none_or(|db| db == DATABASE) && has_any {
        before_redefining(engine);
        replace_all(engine, Definitions::default());
    }
}

pub fn drop_index(engine: &mut Engine, id: IndexId) {
    engine.parts[SEARCH].cursors.drop_index(id);
    let index = engine.parts[SEARCH].catalog.remove(id);
    discard(engine, index);
    follow_catalog(engine);
    engine.wake_postponed();
}

/// Deletes the keys of an index's documents, and logs that.
pub fn delete_documents(engine: &mut Engine, id: IndexId) {
    catch_up(engine, id);
    let index = &engine.parts[SEARCH].catalog[id].index;
    let mut db = engine.keyspace.db(DATABASE, &engine.config);
    for key in index.docs().map(|doc| index.key(doc)) {
        if !db.hides_key(key) && db.delete(key) {
            db.log(&[b"DEL", key]);
        }
    }
}

fn drop_idle_indexes(engine: &mut Engine, now_ms: u64) {
    let catalog = &engine.parts[SEARCH].catalog;
    let deadlines = catalog.ids().filter_map(|id| Some((catalog[id].idle_deadline_ms()?, id)));
    let (idle, used): (Vec<_>, Vec<_>) = deadlines.partition(|(ms, _)| *ms <= now_ms);
    engine.parts[SEARCH].catalog.first_idle_ms = used.iter().map(|(ms, _)| *ms).min();
    for (_, id) in idle {
        delete_documents(engine, id);
        let name = engine.parts[SEARCH].catalog[id].name.clone();
        drop_index(engine, id);
        super::commands::log_change(engine, &[b"FT.DROPINDEX", &name]);
        engine.keyspace.effects.end_unit();
    }
    engine.publish_notifications(None);
}

fn discard(engine: &mut Engine, index: Index) {
    let bytes = index.heap_bytes();
    engine.keyspace.garbage.add_derived(Box::new(index.into_pieces()), bytes);
}

/// Must follow the adding of an index.
pub fn follow_catalog(engine: &mut Engine) {
    let (search, feed) = (&mut engine.parts[SEARCH], &mut engine.keyspace.feed);
    match search.changes.take() {
        Some(reader) if search.catalog.is_empty() => feed.unsubscribe(reader),
        None if search.catalog.is_empty() => {}
        reader => search.changes = Some(reader.unwrap_or_else(|| feed.subscribe())),
    }
    account(engine);
    engine.refresh_gates();
}

pub fn account(engine: &mut Engine) {
    let search = &engine.parts[SEARCH];
    engine.keyspace.derived_bytes = search.catalog.heap_bytes() + search.cursors.heap_bytes();
    engine.keyspace.effects.rework_bytes = search.catalog.insertions * BYTES_PER_INSERTION;
}
