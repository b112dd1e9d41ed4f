//! GEOSHAPE fields: a point or a polygon for each document, in an R-tree of their bounding boxes.

mod ring;
mod surface;
#[cfg(test)]
mod tests;
mod wkt;

use std::collections::BTreeMap;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::{Code, DocId, Effort, Error, Result};
use ring::{Region, Ring, Side};
use surface::{Surface, Vertex};

/// What checking one shape may take: about a second.
const CHECKING_MS: u64 = 1000;
/// For a shape's share of the nodes of two trees.
const ENTRY_BYTES: usize = 2 * (size_of::<Entry>() + size_of::<Shape>());

type Bounds = AABB<[f64; 3]>;
type Entry = GeomWithData<Rectangle<[f64; 3]>, DocId>;

/// How a document's shape must lie to a query's. FT.EXPLAIN shows the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Contains = 1,
    Within,
    Disjoint,
    Intersects,
}

/// A valid point or polygon.
pub struct Shape(Form);

enum Form {
    Point(Vertex),
    /// The outer ring, and then the holes.
    Polygon(Box<[Ring]>),
}

impl Shape {
    /// From a document's well-known text.
    pub fn parse(text: &[u8], is_flat: bool) -> Result<Self> {
        Self::read(text, is_flat, "Error indexing geoshape")
    }

    /// From a query's.
    pub fn query(text: &[u8], is_flat: bool) -> Result<Self> {
        Self::read(text, is_flat, "Error querying geoshape index")
    }

    fn read(text: &[u8], is_flat: bool, context: &str) -> Result<Self> {
        let surface = if is_flat { Surface::Plane } else { Surface::Sphere };
        let form = wkt::parse(text, surface).and_then(|form| {
            let Form::Polygon(rings) = &form else { return Ok(form) };
            match flaw(rings, &Effort::for_ms(CHECKING_MS)) {
                Ok(None) => Ok(form),
                Ok(Some(flaw)) => Err(flaw),
                Err(_) => Err("invalid geometry: Geometry is too intricate to be checked"),
            }
        });
        form.map(Self).map_err(|flaw| Error::new(Code::BadValue, format!("{context}: {flaw}")))
    }

    fn bounds(&self) -> Bounds {
        match &self.0 {
            Form::Point(vertex) => vertex.bounds(),
            Form::Polygon(rings) => rings[0].bounds(),
        }
    }

    fn heap_bytes(&self) -> usize {
        match &self.0 {
            Form::Point(_) => 0,
            Form::Polygon(rings) => rings.iter().map(Ring::bytes).sum(),
        }
    }

    /// A point on a polygon's edge is not within it, and nothing is within a point.
    fn is_within(&self, other: &Self, effort: &Effort) -> Result<bool> {
        let Form::Polygon(others) = &other.0 else { return Ok(false) };
        let rings = match &self.0 {
            Form::Point(vertex) => return Ok(locate(others, vertex, effort)? == Side::Inside),
            Form::Polygon(rings) => rings,
        };
        let outer = Region::inside(&rings[0]);
        if !outer.is_part_of(Region::inside(&others[0]), effort)? {
            return Ok(false);
        }
        let overlaps = |hole: &Ring| {
            let hides = |own: &Ring| Region::inside(hole).is_part_of(Region::inside(own), effort);
            Ok(!outer.is_part_of(Region::outside(hole), effort)? && !any(&rings[1..], &hides)?)
        };
        Ok(!any(&others[1..], &overlaps)?)
    }

    /// To touch is enough.
    fn intersects(&self, other: &Self, effort: &Effort) -> Result<bool> {
        let holds = |rings, vertex| Ok(locate(rings, vertex, effort)? != Side::Outside);
        match (&self.0, &other.0) {
            (Form::Point(one), Form::Point(other)) => Ok(one.is_at(other)),
            (Form::Point(vertex), Form::Polygon(rings))
            | (Form::Polygon(rings), Form::Point(vertex)) => holds(rings, vertex),
            (Form::Polygon(ones), Form::Polygon(others)) => Ok(holds(ones, others[0].first())?
                || holds(others, ones[0].first())?
                || any(ones, &|one| any(others, &|other| one.meets(other, effort)))?),
        }
    }
}

fn any(rings: &[Ring], test: &dyn Fn(&Ring) -> Result<bool>) -> Result<bool> {
    rings.iter().map(test).find(|it| *it != Ok(false)).unwrap_or(Ok(false))
}

fn locate(rings: &[Ring], vertex: &Vertex, effort: &Effort) -> Result<Side> {
    for hole in &rings[1..] {
        match hole.locate(vertex, effort)? {
            Side::Inside => return Ok(Side::Outside),
            Side::Edge => return Ok(Side::Edge),
            Side::Outside => {}
        }
    }
    rings[0].locate(vertex, effort)
}

/// Why some rings are no polygon.
fn flaw(rings: &[Ring], effort: &Effort) -> Result<Option<&'static str>> {
    if any(rings, &|ring| ring.meets_itself(effort))? {
        return Ok(Some("invalid geometry: Geometry has invalid self-intersections"));
    }
    for (at, hole) in rings.iter().enumerate().skip(1) {
        let hole = Region::inside(hole);
        if !hole.is_part_of(Region::inside(&rings[0]), effort)? {
            const FLAW: &str =
                "invalid geometry: Geometry has interior rings defined outside the outer boundary";
            return Ok(Some(FLAW));
        } else if any(&rings[1..at], &|it| Ok(!hole.is_part_of(Region::outside(it), effort)?))? {
            return Ok(Some("invalid geometry: Geometry has nested interior rings"));
        }
    }
    Ok(None)
}

#[derive(Default)]
pub struct ShapeField {
    shapes: BTreeMap<DocId, Shape>,
    tree: RTree<Entry>,
    shape_bytes: usize,
}

fn entry(doc: DocId, shape: &Shape) -> Entry {
    Entry::new(Rectangle::from_aabb(shape.bounds()), doc)
}

impl ShapeField {
    /// A document has one shape.
    pub fn insert(&mut self, doc: DocId, shape: Shape) {
        self.remove(doc);
        self.tree.insert(entry(doc, &shape));
        self.shape_bytes += shape.heap_bytes();
        self.shapes.insert(doc, shape);
    }

    pub fn remove(&mut self, doc: DocId) {
        if let Some(shape) = self.shapes.remove(&doc) {
            self.tree.remove(&entry(doc, &shape));
            self.shape_bytes -= shape.heap_bytes();
        }
    }

    pub fn renumber(&mut self, new_id: &dyn Fn(DocId) -> DocId) {
        self.tree.iter_mut().for_each(|entry| entry.data = new_id(entry.data));
        for (doc, shape) in std::mem::take(&mut self.shapes) {
            self.shapes.insert(new_id(doc), shape);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.shape_bytes + self.shapes.len() * ENTRY_BYTES
    }

    /// The documents whose shapes lie so to the query's, in order.
    pub fn find(&self, relation: Relation, query: &Shape, effort: &Effort) -> Result<Vec<DocId>> {
        let mut found = Vec::new();
        for &Entry { data: doc, .. } in self.tree.locate_in_envelope_intersecting(&query.bounds()) {
            effort.spend(8)?;
            let shape = &self.shapes[&doc];
            let is_found = match relation {
                Relation::Within => shape.is_within(query, effort)?,
                Relation::Contains => query.is_within(shape, effort)?,
                Relation::Intersects | Relation::Disjoint => shape.intersects(query, effort)?,
            };
            found.extend(is_found.then_some(doc));
        }
        found.sort_unstable();
        if relation == Relation::Disjoint {
            effort.spend(self.shapes.len())?;
            let others = self.shapes.keys().filter(|doc| found.binary_search(doc).is_err());
            found = others.copied().collect();
        }
        Ok(found)
    }
}
