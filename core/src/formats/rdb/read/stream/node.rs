//! One node of a stream: its base ID, and a listpack.
//!
//! ```text
//! listpack  live  deleted  count  name…  0  entry…
//! entry     flags  ms  seq  (value… | count  (name  value)…)  cells in the entry
//! ```
//!
//! A node becomes one chunk, so that names which it stores once are stored once here too.

use super::raw_id;
use crate::formats::rdb::format::entry_flag;
use crate::formats::rdb::read::cells::{Cells, Layout};
use crate::formats::rdb::read::input::{Input, Parsed, Text, damaged, require};
use crate::types::stream::{Chunk, Log, MAX_ENTRY_BYTES, StreamId};

const MALFORMED: &str = "a stream's node is malformed";
/// Room for the largest entry and its framing. A chunk made of this much stays below 4 GB.
const MAX_NODE_BYTES: usize = MAX_ENTRY_BYTES + MAX_ENTRY_BYTES / 4;

pub fn read(input: &mut Input, log: &mut Log) -> Parsed {
    let (base, bytes) = (input.string()?, input.string()?);
    let base = raw_id(base[..].try_into().map_err(|_| damaged(MALFORMED))?);
    require(bytes.len() <= MAX_NODE_BYTES, MALFORMED)?;
    let mut cells = Cells::new(Layout::Listpack, &bytes)?;
    let (live, _deleted, name_count) = (cells.int()?, cells.int()?, cells.int()?);
    let (mut names, mut strings) = (Vec::new(), Vec::new());
    read_strings(&mut cells, name_count, &mut names)?;
    require(cells.int()? == 0, MALFORMED)?;

    let mut chunk: Option<Chunk> = None;
    while cells.has_more()? {
        let flags = cells.int()?;
        let ms = base.ms.wrapping_add_signed(cells.int()?);
        let id = StreamId { ms, seq: base.seq.wrapping_add_signed(cells.int()?) };
        let has_names = flags & entry_flag::SHARES_NAMES == 0;
        let count = if has_names { cells.int()?.saturating_mul(2) } else { name_count };
        read_strings(&mut cells, count, &mut strings)?;
        cells.int()?;
        if flags & entry_flag::DELETED == 0 {
            let previous = chunk.as_ref().map_or(log.last_id, |chunk| chunk.latest);
            require(id > previous, "a stream's IDs are out of order")?;
            let chunk = chunk.get_or_insert_with(|| empty_chunk(id, &names, bytes.len()));
            let stored: Vec<&[u8]> = strings.iter().map(|string| &**string).collect();
            chunk.push_stored(id, stored.iter(), has_names);
        }
    }
    require(chunk.as_ref().map_or(0, Chunk::len) as i64 == live, MALFORMED)?;
    chunk.into_iter().for_each(|chunk| log.push_chunk(chunk));
    Ok(())
}

/// Replaces `strings` with the next `count`, of which an entry has at least one.
fn read_strings<'a>(cells: &mut Cells<'a>, count: i64, strings: &mut Vec<Text<'a>>) -> Parsed {
    require(count > 0, MALFORMED)?;
    strings.clear();
    (0..count).try_for_each(|_| cells.text().map(|string| strings.push(string)))
}

fn empty_chunk(base: StreamId, names: &[Text], capacity: usize) -> Chunk {
    let fields: Vec<&[u8]> = names.iter().flat_map(|name| [&**name, b""]).collect();
    Chunk::new(base, &fields, capacity)
}
