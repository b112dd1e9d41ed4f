//! Storing a graph without its vectors, which the documents have.
//!
//! A stored node is a hash of its vector, and its links. After a load, the field is flat while its
//! documents are indexed. Then each vector takes a node that has its hash. So an outline need not
//! agree with the documents: a node that nothing takes is removed, and a vector that finds no node is
//! inserted.
//!
//! ```text
//! node:  hash (8 bytes) | level (1) | for each layer: count (2), the linked nodes (4 each)
//! ```
//!
//! Numbers are little-endian, and nodes are numbered from zero in their order.

use std::sync::Arc;

use ruddle_vector::{Graph, Loader, Vectors};
use xxhash_rust::xxh3::xxh3_64;

use super::{NO_SLOT, Node, Store, VectorField, degree};

/// The bytes of a graph's nodes, which cannot be trusted.
#[derive(Clone)]
pub struct Outline(Arc<Vec<u8>>);

/// A graph as it was at one moment, and how much of it has been written.
pub struct FrozenGraph {
    source: Source,
    written: usize,
}

enum Source {
    Graph(Box<Graph>),
    Outline(Outline),
}

fn hash(vectors: &Vectors, slot: u32) -> u64 {
    xxh3_64(&vectors.space().pack(&vectors.get(slot)))
}

impl FrozenGraph {
    /// The next piece of an [`Outline`], from about `work` bytes of memory. The last is empty.
    pub fn next_piece(&mut self, work: usize) -> Vec<u8> {
        let (start, mut piece) = (self.written, Vec::new());
        match &self.source {
            Source::Outline(Outline(bytes)) => {
                self.written = bytes.len().min(start + work);
                piece.extend_from_slice(&bytes[start..self.written]);
            }
            Source::Graph(graph) => {
                let node_bytes = graph.vectors().space().packed_len() + 4 * graph.capacity(0);
                self.written = graph.vectors().len().min(start + work.div_ceil(node_bytes));
                for slot in start as u32..self.written as u32 {
                    piece.extend(hash(graph.vectors(), slot).to_le_bytes());
                    piece.push(graph.level(slot) as u8);
                    for layer in 0..=graph.level(slot) {
                        let links = graph.links(slot, layer);
                        piece.extend((links.len() as u16).to_le_bytes());
                        piece.extend(links.iter().flat_map(|link| link.to_le_bytes()));
                    }
                }
            }
        }
        piece
    }
}

/// A node's links in each of its layers.
type Layers<'a> = Vec<&'a [[u8; 4]]>;

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

impl Outline {
    /// From all the pieces, joined.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.0.capacity()
    }

    fn nodes(&self) -> Option<Vec<(u64, Layers<'_>)>> {
        let (mut bytes, mut nodes) = (&self.0[..], Vec::new());
        while !bytes.is_empty() {
            let (hash, [level]) = (u64::from_le_bytes(take(&mut bytes)?), take(&mut bytes)?);
            let layer = |_| {
                let count = usize::from(u16::from_le_bytes(take(&mut bytes)?));
                Some(bytes.split_off(..4 * count)?.as_chunks().0)
            };
            nodes.push((hash, (0..=level).map(layer).collect::<Option<_>>()?));
        }
        Some(nodes)
    }

    /// Links the vectors that have a node, in the order of their slots. After them come stand-ins
    /// for the nodes that have no vector. Also gives the slots of the vectors that were linked.
    /// `None` if the outline is damaged, or if to mend it would take longer than to start again.
    fn fit(&self, vectors: &Vectors, degree: usize) -> Option<(Graph, Vec<u32>)> {
        let nodes = self.nodes()?;
        let mut untaken: Vec<_> = (0..).zip(&nodes).map(|(at, node)| (node.0, at)).collect();
        untaken.sort_unstable();
        // For the first of each run of equal hashes, how many of the run are taken.
        let mut taken = vec![0; nodes.len()];
        let (mut slot_of, mut order, mut linked) = (vec![NO_SLOT; nodes.len()], vec![], vec![]);
        for slot in 0..vectors.len() as u32 {
            let hash = hash(vectors, slot);
            let run = untaken.partition_point(|it| it.0 < hash);
            let next = taken.get(run).and_then(|taken| untaken.get(run + taken));
            if let Some(&(_, node)) = next.filter(|it| it.0 == hash) {
                taken[run] += 1;
                slot_of[node as usize] = slot;
                order.push(node);
                linked.push(slot);
            }
        }
        if linked.len() <= nodes.len() / 2 {
            return None;
        }
        order.extend((0..nodes.len() as u32).filter(|&node| slot_of[node as usize] == NO_SLOT));
        let mut id_of = vec![0; nodes.len()];
        (1..).zip(&order).for_each(|(id, &node)| id_of[node as usize] = id);

        let mut loader = Loader::new(vectors.space(), degree);
        let node_at = |link: &[u8; 4]| u32::from_le_bytes(*link) as usize;
        for node in order.into_iter().map(|node| node as usize) {
            let layers = &nodes[node].1;
            let ids = |links: &&[[u8; 4]]| {
                links.iter().map(|link| id_of.get(node_at(link)).copied()).collect()
            };
            let ids: Vec<_> = layers.iter().map(ids).collect::<Option<_>>()?;
            // A stand-in lies where one of its neighbours does.
            let near = [node].into_iter().chain(layers[0].iter().map(node_at));
            let slot = near.map(|node| slot_of[node]).find(|&slot| slot != NO_SLOT);
            loader.push(id_of[node], &vectors.get(slot.unwrap_or(0)), &ids)?;
        }
        Some((loader.finish()?, linked))
    }
}

impl VectorField {
    /// `None` if there is no graph to keep.
    pub fn freeze_graph(&self) -> Option<FrozenGraph> {
        let source = match &self.store {
            Store::Graph(graph) if self.count() > 0 => Source::Graph(graph.clone().into()),
            Store::Flat(_, Some(outline)) => Source::Outline(outline.clone()),
            _ => return None,
        };
        Some(FrozenGraph { source, written: 0 })
    }

    /// Has an empty HNSW field link no vector until [`Self::restore_graph`].
    pub fn expect_graph(&mut self, outline: Outline) {
        if self.options.graph.is_some() && self.count() == 0 {
            self.store = Store::Flat(Vectors::new(self.options.space()), Some(outline));
        }
    }

    /// To be called once the documents that exist are indexed. It does nothing unless
    /// [`Self::expect_graph`] was called.
    pub fn restore_graph(&mut self) {
        let (Store::Flat(vectors, Some(outline)), Some(options)) =
            (&self.store, self.options.graph)
        else {
            return;
        };
        let vectors = vectors.clone();
        let afresh = || (Graph::new(vectors.space(), degree(options)), Vec::new());
        let (mut graph, linked) = outline.fit(&vectors, degree(options)).unwrap_or_else(afresh);
        for stand_in in (linked.len()..graph.vectors().len()).rev() {
            graph.swap_remove(stand_in as u32);
        }
        self.store = Store::Graph(graph);
        let old = std::mem::take(&mut self.nodes);
        self.first_slots.fill(NO_SLOT);
        self.documents = 0;
        for (slot, &old_slot) in (0..).zip(&linked) {
            self.nodes.push(old[old_slot as usize]);
            self.chain(old[old_slot as usize].doc, slot);
        }
        for (slot, &Node { doc, .. }) in (0..).zip(&old) {
            if linked.binary_search(&slot).is_err() {
                self.push(doc, &vectors.get(slot));
            }
        }
    }
}
