//! A list: as a rule its own chunks, which hold the entries of listpacks already.
//!
//! Redis 7.4 frames an entry of exactly 2^14 - 1, 2^21 - 1 or 2^28 - 1 bytes otherwise than Redis
//! 8.8 and Valkey do, and neither side reads the other's. So no listpack here is that large. An
//! element that has a chunk to itself is written bare, and so are all of a list with larger chunks.

use std::ops::ControlFlow;

use super::encoder::Encoder;
use crate::formats::rdb::format::{kind, node};
use crate::keyspace::values::list::List;
use crate::types::list::{Chunk, Chunked, End, Run};
use crate::types::versioned::chunks::Chunks;

const DISPUTED_BYTES: usize = (1 << 14) - 1;

pub fn kind(list: List) -> u8 {
    match list {
        List::Inline(run) if run.size() >= DISPUTED_BYTES => kind::LIST,
        List::Inline(_) => kind::LIST_OF_NODES,
        List::Chunked(list) => chunked_kind(list),
    }
}

pub fn chunked_kind(list: &Chunked<impl Chunks<Chunk>>) -> u8 {
    if list.limit().allows(DISPUTED_BYTES, 1) { kind::LIST } else { kind::LIST_OF_NODES }
}

pub fn write(encoder: &mut Encoder, list: List) {
    match list {
        List::Chunked(list) => {
            (0..list.chunk_count()).for_each(|at| _ = write_piece(encoder, list, at))
        }
        List::Inline(run) if kind(list) == kind::LIST => {
            encoder.count(run.len());
            elements(encoder, run);
        }
        List::Inline(run) => {
            encoder.count(1);
            node(encoder, run);
        }
    }
}

/// Writes a chunk, and says whether it is the last.
pub fn write_piece(
    encoder: &mut Encoder,
    list: &Chunked<impl Chunks<Chunk>>,
    piece: usize,
) -> bool {
    let has_nodes = chunked_kind(list) == kind::LIST_OF_NODES;
    if piece == 0 {
        encoder.count(if has_nodes { list.chunk_count() } else { list.len() });
    }
    let write = if has_nodes { node } else { elements };
    list.with_chunk(piece, |run| write(encoder, run));
    piece + 1 == list.chunk_count()
}

fn node(encoder: &mut Encoder, run: Run) {
    if run.len() == 1 && run.size() >= DISPUTED_BYTES {
        encoder.number(node::ELEMENT);
        elements(encoder, run);
    } else {
        encoder.number(node::LISTPACK);
        encoder.listpack(|listpack| listpack.run(run));
    }
}

fn elements(encoder: &mut Encoder, run: Run) {
    _ = run.walk(0..run.len(), End::Front, |element| {
        element.with_text(|text| encoder.string(text));
        ControlFlow::Continue(())
    });
}
