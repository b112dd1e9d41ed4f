//! FT.CURSOR: pipelines that have stopped between two rows.

use std::collections::{BTreeMap, BTreeSet};

use ruddle_search::Code;
use ruddle_search::pipeline::{Pipeline, Value};

use super::request::{Layout, Paging};
use super::{Batch, Job, Supply, write_batch};
use crate::commands::args::is_keyword;
use crate::commands::spec::{READONLY, Row, command};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::ext::search::catalog::IndexId;
use crate::ext::search::commands::finding::Finder;
use crate::ext::search::commands::options::Options;
use crate::ext::search::commands::{authorize, resolve};
use crate::ext::search::settings::SearchSettings;
use crate::ext::search::{SEARCH, following};
use crate::text::parse_int;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.cursor|read", -4, READONLY)
        .syntax("index cursor [COUNT count]")
        .summary("Gives the next rows of an aggregation.")
        .run(read),
    command("ft.cursor|del", -4, READONLY)
        .syntax("index cursor")
        .summary("Drops a cursor before its last rows.")
        .run(delete),
    command("ft.cursor|gc", -3, READONLY)
        .syntax("index")
        .summary("Drops the cursors that have been idle for too long, and counts them.")
        .run(collect),
    help::row("ft.cursor|help"),
];

type CursorId = i64;

struct Cursor {
    index: IndexId,
    pipeline: Pipeline,
    supply: Supply,
    layout: Layout,
    paging: Paging,
    dialect: u8,
    timeout_ms: u64,
    /// What its supply takes, which does not change.
    supply_bytes: usize,
    deadline_ms: u64,
}

#[derive(Default)]
pub struct Cursors {
    all: BTreeMap<CursorId, Box<Cursor>>,
    by_deadline: BTreeSet<(u64, CursorId)>,
    by_index: BTreeSet<(IndexId, CursorId)>,
    bytes: usize,
}

impl Cursor {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.supply_bytes + self.pipeline.heap_bytes()
    }
}

impl Cursors {
    pub fn heap_bytes(&self) -> usize {
        self.bytes
    }

    pub fn first_deadline_ms(&self) -> Option<u64> {
        self.by_deadline.first().map(|first| first.0)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn of_index(&self, index: IndexId) -> impl Iterator<Item = CursorId> {
        self.by_index.range((index, 0)..(index + 1, 0)).map(|entry| entry.1)
    }

    /// Gives how many there were.
    pub fn drop_idle(&mut self, now_ms: u64) -> usize {
        let count = self.len();
        while let Some(&(_, id)) = self.by_deadline.first().filter(|first| first.0 <= now_ms) {
            self.remove(id);
        }
        count - self.len()
    }

    pub fn drop_index(&mut self, index: IndexId) {
        self.of_index(index).collect::<Vec<_>>().into_iter().for_each(|id| _ = self.remove(id));
    }

    fn insert(&mut self, id: CursorId, mut cursor: Box<Cursor>, now_ms: u64) {
        cursor.deadline_ms = now_ms.saturating_add(cursor.paging.max_idle_ms);
        self.by_deadline.insert((cursor.deadline_ms, id));
        self.by_index.insert((cursor.index, id));
        self.bytes += cursor.bytes();
        self.all.insert(id, cursor);
    }

    fn remove(&mut self, id: CursorId) -> Option<Box<Cursor>> {
        let cursor = self.all.remove(&id)?;
        self.by_deadline.remove(&(cursor.deadline_ms, id));
        self.by_index.remove(&(cursor.index, id));
        self.bytes -= cursor.bytes();
        Some(cursor)
    }
}

/// Replies with a job's first rows, and keeps it for the rest.
pub(super) fn open(
    engine: &mut Engine,
    client: ClientId,
    job: Job,
    paging: Paging,
    mut supply: Supply,
    batch: &Batch,
) -> Outcome {
    let Job { index, request, pipeline, .. } = job;
    if batch.0.len() < paging.count {
        write_with_id(engine, client, &request.layout, batch, 0);
        return Ok(());
    }
    let limit = engine.config.extension::<SearchSettings>().index_cursor_limit;
    drop_idle(engine);
    if engine.parts[SEARCH].cursors.of_index(index).count() >= limit {
        let message = format!("INDEX_CURSOR_LIMIT of {limit} has been reached for an index");
        return Err(ruddle_search::Error::new(Code::Limit, message).into());
    } else if engine.is_out_of_memory() {
        let message = "Not enough memory available to execute the query";
        return Err(ruddle_search::Error::fixed(Code::OutOfMemory, message).into());
    }
    let search = &engine.parts[SEARCH];
    let supply_bytes = match &mut supply {
        Supply::Own(matched) => {
            matched.keep(&search.catalog[index].index);
            matched.heap_bytes()
        }
        Supply::Shards(gathered) => gathered.0.iter().map(Value::bytes).sum(),
    };
    let mut ids = std::iter::repeat_with(|| engine.rng.u32(1..).into());
    let id = ids.find(|id| !search.cursors.all.contains_key(id)).unwrap_or_default();
    let (Options { dialect, timeout_ms, .. }, layout) = (request.options, request.layout);
    let cursor = Cursor {
        index,
        pipeline,
        supply,
        layout,
        paging,
        dialect,
        timeout_ms,
        supply_bytes,
        deadline_ms: 0,
    };
    write_with_id(engine, client, &cursor.layout, batch, id);
    put_back(engine, id, Box::new(cursor));
    Ok(())
}

fn write_with_id(
    engine: &mut Engine,
    client: ClientId,
    layout: &Layout,
    batch: &Batch,
    id: CursorId,
) {
    let reply = &mut engine.clients[client].reply;
    reply.array(2);
    write_batch(reply, layout, batch);
    reply.int(id);
}

fn drop_idle(engine: &mut Engine) -> usize {
    let count = engine.parts[SEARCH].cursors.drop_idle(engine.now.monotonic_ms());
    following::account(engine);
    count
}

fn put_back(engine: &mut Engine, id: CursorId, cursor: Box<Cursor>) {
    engine.parts[SEARCH].cursors.insert(id, cursor, engine.now.monotonic_ms());
    following::account(engine);
}

fn cursor_id(engine: &mut Engine, client: ClientId, args: Args) -> Outcome<CursorId> {
    resolve(engine, client, args[2])?;
    parse_int(args[3]).ok_or(Error::fixed("Bad cursor ID"))
}

/// The client must be allowed the cursor's own index, whichever one it has named.
fn take(engine: &mut Engine, client: ClientId, id: CursorId) -> Outcome<Option<Box<Cursor>>> {
    drop_idle(engine);
    if let Some(cursor) = engine.parts[SEARCH].cursors.all.get(&id) {
        authorize(engine, client, cursor.index, false)?;
    }
    let cursor = engine.parts[SEARCH].cursors.remove(id);
    following::account(engine);
    Ok(cursor)
}

fn read(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let id = cursor_id(engine, client, args)?;
    let quoting = |before: &str, word| Error::new([before.as_bytes(), word, b"`"].concat());
    let count = match args[4..] {
        [] | [_] => 0,
        [option, ..] if !is_keyword(option, "COUNT") => {
            return Err(quoting("Unknown argument `", option));
        }
        [_, count, ..] => {
            parse_int(count).ok_or_else(|| quoting("Bad value for COUNT: `", count))?
        }
    };
    let missing = || Error::new(format!("Cursor not found, id: {id}"));
    let mut cursor = take(engine, client, id)?.ok_or_else(missing)?;
    if count != 0 {
        cursor.paging.count = count.try_into().unwrap_or(usize::MAX);
    }
    following::catch_up(engine, cursor.index);
    let mut options = Options::new(&engine.config);
    (options.dialect, options.timeout_ms) = (cursor.dialect, cursor.timeout_ms);
    options.is_expanded = cursor.layout.is_expanded;
    let (finder, count) = (Finder::of(engine, cursor.index, &options), cursor.paging.count);
    let batch = cursor.supply.read(&mut cursor.pipeline, count, finder, &options.effort())?;
    let has_more = batch.0.len() == count;
    write_with_id(engine, client, &cursor.layout, &batch, if has_more { id } else { 0 });
    if has_more {
        put_back(engine, id, cursor);
    }
    Ok(())
}

fn delete(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let id = cursor_id(engine, client, args)?;
    take(engine, client, id)?.ok_or(Error::fixed("Cursor does not exist"))?;
    engine.clients[client].reply.ok();
    Ok(())
}

fn collect(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    resolve(engine, client, args[2])?;
    let count = drop_idle(engine);
    engine.clients[client].reply.count(count);
    Ok(())
}
