//! Finding the documents that are nearest to a vector, or within a distance of it.

use std::cell::Cell;

use ruddle_vector::{Graph, Hit, Search, Vector};

use super::{Element, Embedding, Store, Tuning, VectorField};
use crate::{Code, DocId, Effort, Error, Result};

/// With no more vectors, a scan takes a few microseconds, and is exact.
const MAX_ALWAYS_SCANNED: usize = 512;
/// A walk costs as much as a scan of so many vectors, for each candidate that it keeps.
const WALK_COST: usize = 12;
/// A filtered walk keeps at least so many candidates beyond twice its results.
const FILTERED_BREADTH: usize = 64;
/// If under one vector in so many passes a filter, they are looked up and not scanned for.
const SPARSE: usize = 32;

/// A document, and the distance of its nearest vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor {
    pub doc: DocId,
    pub distance: f64,
}

/// The documents that pass a filter, with a bit for each.
struct Accepted {
    words: Vec<u64>,
    /// About how many vectors they have.
    vectors: usize,
}

impl Accepted {
    fn has(&self, doc: DocId) -> bool {
        self.words.get(doc as usize / 64).is_some_and(|word| word >> (doc % 64) & 1 == 1)
    }
}

impl VectorField {
    /// The `count` nearest documents, nearest first. `among` is those that may be, in order.
    pub fn nearest(
        &self,
        Embedding(query): &Embedding,
        count: usize,
        among: Option<&[DocId]>,
        tuning: Tuning,
        effort: &Effort,
    ) -> Result<Vec<Neighbor>> {
        let count = count.min(among.map_or(usize::MAX, <[_]>::len)).min(self.documents);
        if count == 0 {
            return Ok(Vec::new());
        }
        let per_document = self.count().div_ceil(self.documents);
        let mut found = Vec::new();
        if let Some(docs) = among.filter(|docs| docs.len() < self.documents / SPARSE) {
            self.spend(effort, docs.len() * per_document)?;
            found.extend(docs.iter().filter_map(|&doc| self.neighbor(query, doc)));
        } else {
            let accepted = among.map(|docs| {
                let mut words = vec![0; docs.last().map_or(0, |&last| last as usize / 64 + 1)];
                docs.iter().for_each(|&doc| words[doc as usize / 64] |= 1 << (doc % 64));
                Accepted { words, vectors: docs.len().min(self.documents) * per_document }
            });
            // Several of the nearest vectors may be one document's.
            let mut wanted = count;
            loop {
                let hits = self.hits(query, wanted, accepted.as_ref(), tuning, effort)?;
                found = self.neighbors(query, &hits);
                if found.len() >= count || hits.len() < wanted {
                    break;
                }
                wanted = wanted.saturating_mul(per_document.max(2));
            }
        }
        found.sort_by(|one, other| one.distance.total_cmp(&other.distance));
        found.truncate(count);
        Ok(found)
    }

    /// The documents that are no farther than `radius`, in the order of their ids.
    pub fn within(
        &self,
        Embedding(query): &Embedding,
        radius: f64,
        tuning: Tuning,
        effort: &Effort,
    ) -> Result<Vec<Neighbor>> {
        if radius < 0.0 {
            let message = format!(
                "Error parsing vector similarity query: negative radius ({radius}) given in a \
                 range query"
            );
            return Err(Error::new(Code::BadQuery, message));
        }
        let is_double = self.options.element == Element::Float64;
        let radius = if is_double { radius } else { (radius as f32).into() };
        let epsilon = tuning.epsilon.or(self.options.graph.map(|it| it.epsilon)).unwrap_or(0.0);
        let horizon = (radius * (1.0 + epsilon)) as f32;
        // Ask for more and more of the nearest, until the last of them is out of range.
        let mut wanted = FILTERED_BREADTH;
        while wanted < self.count() / WALK_COST {
            let mut hits = self.hits(query, wanted, None, tuning, effort)?;
            if hits[hits.len() - wanted / 4].distance() > horizon {
                hits.retain(|hit| hit.distance() <= horizon);
                let mut found = self.neighbors(query, &hits);
                found.retain(|it| it.distance <= radius);
                return Ok(found);
            }
            wanted = if self.graph().is_some() { wanted * 4 } else { usize::MAX };
        }
        self.spend(effort, 2 * self.count())?;
        let all = (0..self.first_slots.len() as DocId).filter_map(|doc| self.neighbor(query, doc));
        Ok(all.filter(|it| it.distance <= radius).collect())
    }

    /// `None` if the document has no vector.
    pub fn distance(&self, Embedding(query): &Embedding, doc: DocId) -> Option<f64> {
        self.neighbor(query, doc).map(|it| it.distance)
    }

    fn neighbor(&self, query: &Vector, doc: DocId) -> Option<Neighbor> {
        // Products that overflow both ways sum to NaN.
        let distance = |slot| self.vectors().full_distance(query, slot).min(f64::INFINITY);
        Some(Neighbor { doc, distance: self.slots(doc).map(distance).reduce(f64::min)? })
    }

    /// The documents of some hits, in the order of their ids.
    fn neighbors(&self, query: &Vector, hits: &[Hit]) -> Vec<Neighbor> {
        let mut docs: Vec<_> = hits.iter().map(|hit| self.nodes[hit.slot() as usize].doc).collect();
        docs.sort_unstable();
        docs.dedup();
        docs.into_iter().filter_map(|doc| self.neighbor(query, doc)).collect()
    }

    fn graph(&self) -> Option<&Graph> {
        match &self.store {
            Store::Graph(graph) if self.count() > MAX_ALWAYS_SCANNED => Some(graph),
            _ => None,
        }
    }

    /// The `count` nearest vectors. There are fewer only if no more are accepted.
    fn hits(
        &self,
        query: &Vector,
        count: usize,
        accepted: Option<&Accepted>,
        tuning: Tuning,
        effort: &Effort,
    ) -> Result<Vec<Hit>> {
        if let Some(graph) = self.graph().filter(|_| tuning.must_scan != Some(true)) {
            let breadth = tuning.breadth.unwrap_or(self.options.graph.unwrap_or_default().breadth);
            let search = Search { count, breadth: breadth.max(count) };
            let (hits, cost) = match accepted {
                Some(accepted) => self.walk_among(graph, query, search, accepted),
                None => (graph.search(query, search), search.breadth.saturating_mul(WALK_COST)),
            };
            self.spend(effort, cost.min(self.count()))?;
            if hits.len() == count {
                return Ok(hits);
            }
        }
        self.spend(effort, accepted.map_or(self.count(), |it| it.vectors))?;
        let mut accepts = |slot| accepted.is_none_or(|it| it.has(self.nodes[slot as usize].doc));
        Ok(self.vectors().scan(query, count, &mut accepts))
    }

    /// A walk that goes through every vector and keeps the accepted ones, with its cost. It finds
    /// nothing if a scan looks cheaper, or turns out to be because they lie far from the query.
    fn walk_among(
        &self,
        graph: &Graph,
        query: &Vector,
        search: Search,
        accepted: &Accepted,
    ) -> (Vec<Hit>, usize) {
        let breadth = search.breadth.max(search.count.saturating_mul(2) + FILTERED_BREADTH);
        let passed_per_kept = self.count() as f64 / accepted.vectors as f64;
        if breadth as f64 * passed_per_kept * WALK_COST as f64 > accepted.vectors as f64 {
            return (Vec::new(), 0);
        }
        let (asked, patience) = (Cell::new(0), accepted.vectors / 2);
        // Once everything is accepted, the walk soon ends.
        let mut accepts = |slot| {
            asked.set(asked.get() + 1);
            asked.get() > patience || accepted.has(self.nodes[slot as usize].doc)
        };
        let hits =
            graph.search_among(query, Search { breadth, ..search }, usize::MAX, &mut accepts);
        (if asked.get() > patience { Vec::new() } else { hits }, 4 * asked.get())
    }

    fn spend(&self, effort: &Effort, vectors: usize) -> Result {
        effort.spend(vectors.saturating_mul(1 + self.options.blob_len() / 256))
    }
}
