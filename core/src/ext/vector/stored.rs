//! A vector set in a snapshot or a DUMP, in Redis's form.
//!
//! ```text
//! UNSIGNED  dimensions
//! UNSIGNED  elements
//! UNSIGNED  M << 8 | encoding: 0 for floats, 1 for bytes, 2 for bits
//! UNSIGNED  flags: 1 if there is a projection, 2 if any element has attributes
//! with a projection:
//!     UNSIGNED  dimensions of its input
//!     STRING    its weights as floats, an output at a time
//! for each element:
//!     STRING    name
//!     STRING    attributes or nothing, with flag 2
//!     STRING    the vector, scaled to length one
//!     UNSIGNED  how many numbers follow for this element
//!     UNSIGNED  ID
//!     UNSIGNED  version << 24 | level
//!     for each layer, from the bottom:
//!         UNSIGNED  links
//!         UNSIGNED  room for links
//!         UNSIGNED  the ID of each
//!         UNSIGNED  which of them is the longest, and how long, from version 1 on
//!     UNSIGNED  the bits of two floats: largest component << 32 | length
//! ```
//!
//! We write version 0, from which Redis works the longest links out. An ID is the slot plus one.

use std::borrow::Cow;
use std::sync::Arc;

use ruddle_vector::{Encoding, Loader, MAX_DIMENSIONS, MAX_LEVEL, MAX_LINKS};
use ruddle_vector::{Metric, Projection, Space};

use super::set::{DEFAULT_DEGREE, DEGREES, Names, VectorSet};
use super::value::Held;
use crate::keyspace::values::extension::{Loading, ModuleIn, ModuleOut, Value};
use crate::types::paged::{PAGE_BYTES, Paged};

const ENCODINGS: [Encoding; 3] = [Encoding::Float, Encoding::Byte, Encoding::Bit];
const HAS_PROJECTION: u64 = 1;
const HAS_ATTRIBUTES: u64 = 2;
const MAX_NUMBERS: u64 = (3 + (MAX_LEVEL + 1) * (3 + MAX_LINKS)) as u64;

/// Which string is to be written next, or is being written.
#[derive(Clone, Copy, Default)]
pub enum Progress {
    #[default]
    Start,
    Weights,
    Name(u32),
    Attributes(u32),
    Vector(u32),
}

impl Progress {
    /// Writes a page of one string, with the numbers around it. Says whether that was the last.
    pub fn save_more(&mut self, set: &VectorSet, out: &mut dyn ModuleOut) -> bool {
        let (names, now) = (&set.names, *self);
        let (is_done, next) = match now {
            Self::Start => {
                save_head(set, out);
                (true, Self::Weights)
            }
            Self::Weights => {
                (set.projection.as_deref().is_none_or(|it| out.string(it)), Self::Name(0))
            }
            Self::Name(slot) => (out.string(&names.name(slot)), Self::Attributes(slot)),
            Self::Attributes(slot) => {
                let attributes = names.attributes(slot).unwrap_or_default();
                (names.count_with_attributes() == 0 || out.string(&attributes), Self::Vector(slot))
            }
            Self::Vector(slot) => (save_node(set, slot, out), Self::Name(slot + 1)),
        };
        *self = if is_done { next } else { now };
        matches!(*self, Self::Name(slot) if slot as usize == set.len())
    }
}

fn save_head(set: &VectorSet, out: &mut dyn ModuleOut) {
    let encoding = ENCODINGS.iter().take_while(|&&it| it != set.space().encoding()).count();
    let flags = u64::from(set.projection.is_some()) * HAS_PROJECTION
        + u64::from(set.names.count_with_attributes() > 0) * HAS_ATTRIBUTES;
    out.unsigned(set.space().dimensions() as u64);
    out.unsigned(set.len() as u64);
    out.unsigned((set.graph.degree() << 8 | encoding) as u64);
    out.unsigned(flags);
    if let Some(projection) = &set.projection {
        out.unsigned(projection.inputs() as u64);
    }
}

fn save_node(VectorSet { graph, .. }: &VectorSet, slot: u32, out: &mut dyn ModuleOut) -> bool {
    let (vector, level) = (graph.vectors().get(slot), graph.level(slot));
    if !out.string(&&graph.vectors().space().pack(&vector)[..]) {
        return false;
    }
    let id = |slot: u32| u64::from(slot) + 1;
    let mut numbers = vec![id(slot), level as u64];
    for layer in 0..=level {
        let links = graph.links(slot, layer);
        numbers.extend([links.len() as u64, links.len().max(graph.capacity(layer)) as u64]);
        numbers.extend(links.iter().copied().map(id));
    }
    numbers.push(u64::from(vector.peak.to_bits()) << 32 | u64::from(vector.norm.to_bits()));
    out.unsigned(numbers.len() as u64);
    numbers.into_iter().for_each(|number| out.unsigned(number));
    true
}

impl Paged for Projection {
    fn len(&self) -> usize {
        4 * self.inputs() * self.outputs()
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        let (places, inputs) = (start / 4..self.len().min(start + PAGE_BYTES) / 4, self.inputs());
        places.flat_map(|at| self.weight(at / inputs, at % inputs).to_le_bytes()).collect()
    }
}

struct LoadingSet {
    graph: Loader,
    names: Names,
    projection: Option<Arc<Projection>>,
    space: Space,
    has_attributes: bool,
    elements_left: u64,
}

fn size(input: &mut dyn ModuleIn) -> Option<usize> {
    input.unsigned()?.try_into().ok()
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let (dimensions, elements_left, shape) = (size(input)?, input.unsigned()?, size(input)?);
    let space = Space::new(dimensions, *ENCODINGS.get(shape & 0xff)?, Metric::Cosine)?;
    // The first releases had no choice of M, and stored none.
    let degree = if shape >> 8 == 0 { DEFAULT_DEGREE } else { shape >> 8 };
    let flags = input.unsigned()?;
    if elements_left == 0 || !DEGREES.contains(&degree) || flags > HAS_PROJECTION | HAS_ATTRIBUTES {
        return None;
    }
    let projection = match flags & HAS_PROJECTION {
        0 => None,
        _ => Some(Arc::new(load_projection(input, dimensions)?)),
    };
    let (graph, names) = (Loader::new(space, degree), Names::default());
    let has_attributes = flags & HAS_ATTRIBUTES != 0;
    Some(Box::new(LoadingSet { graph, names, projection, space, has_attributes, elements_left }))
}

fn load_projection(input: &mut dyn ModuleIn, outputs: usize) -> Option<Projection> {
    let inputs = size(input).filter(|inputs| (1..=MAX_DIMENSIONS).contains(inputs))?;
    let bytes =
        input.string().filter(|it| it.len() as u64 == 4 * inputs as u64 * outputs as u64)?;
    let weights = bytes.as_chunks().0;
    Projection::new(inputs, outputs, |row, at| f32::from_le_bytes(weights[row * inputs + at]))
}

/// The numbers that follow an element's vector.
struct Node {
    id: u64,
    layers: Vec<Vec<u64>>,
    scales: u64,
}

impl Node {
    fn read(input: &mut dyn ModuleIn) -> Option<Self> {
        let mut left = input.unsigned().filter(|&count| count <= MAX_NUMBERS)?;
        let mut next = || {
            left = left.checked_sub(1)?;
            input.unsigned()
        };
        let (id, head) = (next()?, next()?);
        let (level, version) = (head & 0xff, Some(head >> 24).filter(|&version| version <= 1)?);
        let mut layer = || {
            let (count, _room) = (next()?, next()?);
            let ids = (0..count).map(|_| next()).collect::<Option<Vec<_>>>()?;
            if version == 1 {
                next()?;
            }
            Some(ids)
        };
        let layers = (0..=level).map(|_| layer()).collect::<Option<_>>()?;
        let scales = next()?;
        (left == 0).then_some(Self { id, layers, scales })
    }
}

impl Loading for LoadingSet {
    fn is_whole(&self) -> bool {
        self.elements_left == 0
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        let name = input.string().filter(|name| self.names.slot(name).is_none())?;
        let attributes = if self.has_attributes { input.string()? } else { Cow::default() };
        let (bytes, Node { id, layers, scales }) = (input.string()?, Node::read(input)?);
        let [norm, peak] = [scales as u32, (scales >> 32) as u32].map(f32::from_bits);
        let slot = self.graph.push(id, &self.space.unpack(&bytes, norm, peak)?, &layers)?;
        self.names.push(&name);
        self.names.set_attributes(slot, &attributes);
        self.elements_left -= 1;
        Some(())
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>> {
        let Self { graph, names, projection, .. } = *self;
        Some(Box::new(Held::from(VectorSet { graph: graph.finish()?, names, projection })))
    }
}
