//! The links of HNSW graphs, in aux fields, which Redis passes over. Each has a piece of an
//! [`Outline`], and says whose:
//!
//! ```text
//! the length of the index's name (4 bytes) | that name | the field's position (4) | the piece
//! ```
//!
//! Numbers are little-endian. Without these fields, or with damaged ones, a graph is built again.

use std::collections::BTreeMap;

use ruddle_search::fields::Outline;

use crate::engine::LoadedFields;
use crate::ext::search::catalog::Catalog;
use crate::formats::rdb::write::Derived;

const AUX_NAME: &str = "ruddle-hnsw";

pub fn freeze(catalog: &Catalog) -> Derived {
    let mut graphs = Vec::new();
    for listed in catalog.ids().map(|id| &catalog[id]) {
        for at in 0..listed.index.schema().fields.len() {
            if let Some(graph) = listed.index.vectors(at).and_then(|it| it.freeze_graph()) {
                let [length, at] = [listed.name.len(), at].map(|it| (it as u32).to_le_bytes());
                graphs.push(([&length, &*listed.name, &at].concat(), graph));
            }
        }
    }
    Box::new(move |work| {
        while let Some((head, graph)) = graphs.last_mut() {
            let piece = graph.next_piece(work);
            if !piece.is_empty() {
                return Some((AUX_NAME, [&head[..], &piece].concat()));
            }
            graphs.pop();
        }
        None
    })
}

/// Gives their outlines to indexes that have yet to be scanned for.
pub fn expect(catalog: &mut Catalog, aux: LoadedFields) {
    let mut outlines = BTreeMap::<_, Vec<u8>>::new();
    let values = aux.iter().filter(|(name, _)| name == AUX_NAME.as_bytes());
    for (owner, piece) in values.filter_map(|(_, value)| split(value)) {
        outlines.entry(owner).or_default().extend_from_slice(piece);
    }
    for ((name, at), bytes) in outlines {
        if let Some(id) = catalog.named(name) {
            catalog.change(id, |index| index.expect_graph(at, Outline::new(bytes)));
        }
    }
}

/// An index's name, and the position of one of its fields.
type Owner<'a> = (&'a [u8], usize);

fn split(value: &[u8]) -> Option<(Owner<'_>, &[u8])> {
    let (length, rest) = value.split_first_chunk()?;
    let (name, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let (at, piece) = rest.split_first_chunk()?;
    Some(((name, u32::from_le_bytes(*at) as usize), piece))
}
