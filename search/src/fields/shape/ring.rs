//! Closed lines, and how the regions on either side of them lie to each other.
//!
//! A ring runs anticlockwise, so its inside is on its left. On the sphere, the inside is the smaller
//! part. No new point is ever computed: every answer comes from which side of an edge a vertex is on.

use std::cmp::Ordering;

use rstar::Envelope;

use super::Bounds;
use super::surface::{Surface, Vertex};
use crate::{Effort, Result};

pub struct Ring {
    /// At least three. No two neighbours are equal, and the first is not repeated.
    vertices: Box<[Vertex]>,
    surface: Surface,
    /// Of its inside.
    bounds: Bounds,
    has_north_pole: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Inside,
    Edge,
    Outside,
}

/// Where a line comes from and goes to, as it passes through some point.
type Passage<'a> = [&'a Vertex; 2];

/// How two edges meet. An edge has its start, and not its end.
enum Meeting<'a> {
    Crossing,
    Touch(&'a Vertex, Passage<'a>, Passage<'a>),
}

impl Ring {
    pub fn new(
        mut vertices: Vec<Vertex>,
        surface: Surface,
    ) -> std::result::Result<Self, &'static str> {
        vertices.dedup_by(|one, other| one.is_at(other));
        let first = vertices[0];
        vertices.pop_if(|last| last.is_at(&first));
        if vertices.len() < 3 {
            return Err("invalid geometry: Geometry has too few points");
        }
        let (vertices, bounds) = (vertices.into(), first.bounds());
        let mut ring = Self { vertices, surface, bounds, has_north_pole: false };
        let (mut turning, mut laps) = (0.0, 0);
        for at in 0..ring.vertices.len() {
            let (corner, [before, after]) = (&ring.vertices[at], ring.passage(at));
            let (sine, cosine) = surface.angle(corner, after, before);
            if cosine >= 0.0 && surface.side(corner, after, before).is_eq() {
                return Err("invalid geometry: Geometry has spikes");
            }
            turning += libm::atan2(sine, -cosine);
            if surface.wraps(corner, after) {
                laps += if corner.x > after.x { 1 } else { -1 };
            }
            ring.bounds = ring.bounds.merged(&surface.edge_bounds(corner, after));
        }
        if turning < 0.0 {
            ring.vertices.reverse();
            laps = -laps;
        }
        ring.has_north_pole = laps > 0;
        for extreme in surface.extremes() {
            if ring.side_of(&extreme) != Side::Outside {
                ring.bounds.merge(&extreme.bounds());
            }
        }
        Ok(ring)
    }

    pub fn first(&self) -> &Vertex {
        &self.vertices[0]
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.vertices)
    }

    fn passage(&self, at: usize) -> Passage<'_> {
        let count = self.vertices.len();
        [&self.vertices[(at + count - 1) % count], self.edge(at)[1]]
    }

    fn edge(&self, at: usize) -> Passage<'_> {
        [&self.vertices[at], self.vertices.get(at + 1).unwrap_or(self.first())]
    }

    pub fn locate(&self, point: &Vertex, effort: &Effort) -> Result<Side> {
        let is_near = self.bounds.intersects(&point.bounds());
        effort.spend(if is_near { self.vertices.len() } else { 1 })?;
        Ok(if is_near { self.side_of(point) } else { Side::Outside })
    }

    /// By the number of edges that are due north of the point.
    fn side_of(&self, point: &Vertex) -> Side {
        let mut is_inside = self.has_north_pole;
        for [from, to] in (0..self.vertices.len()).map(|at| self.edge(at)) {
            if from.is_at(point) || self.surface.is_between(from, to, point) {
                return Side::Edge;
            }
            let wraps = self.surface.wraps(from, to);
            if ((from.x <= point.x) != (to.x <= point.x)) != wraps {
                let goes_east = (from.x < to.x) != wraps;
                is_inside ^= self.surface.side(from, to, point).is_lt() == goes_east;
            }
        }
        if is_inside { Side::Inside } else { Side::Outside }
    }

    pub fn meets(&self, other: &Self, effort: &Effort) -> Result<bool> {
        self.any_pair(other, effort, &mut |own, its| self.meeting(own, other, its).is_some())
    }

    pub fn meets_itself(&self, effort: &Effort) -> Result<bool> {
        let mut meet = |one, other| one < other && self.meeting(one, self, other).is_some();
        self.any_pair(self, effort, &mut meet)
    }

    fn meeting<'a>(&'a self, own: usize, other: &'a Self, its: usize) -> Option<Meeting<'a>> {
        let (surface, [a, b], [c, d]) = (self.surface, self.edge(own), other.edge(its));
        if a.is_at(c) {
            Some(Meeting::Touch(a, self.passage(own), other.passage(its)))
        } else if surface.is_between(c, d, a) {
            Some(Meeting::Touch(a, self.passage(own), [c, d]))
        } else if surface.is_between(a, b, c) {
            Some(Meeting::Touch(c, [a, b], other.passage(its)))
        } else {
            let side = surface.side(a, b, d);
            let others = [(b, a, c), (c, d, a), (d, c, b)];
            let agree = others.into_iter().all(|(from, to, it)| surface.side(from, to, it) == side);
            (side.is_ne() && agree).then_some(Meeting::Crossing)
        }
    }

    /// Whether `test` holds for an edge of each ring. It is asked only about edges that are near
    /// each other, which a sweep along the rings' longest side finds.
    fn any_pair(
        &self,
        other: &Self,
        effort: &Effort,
        test: &mut dyn FnMut(usize, usize) -> bool,
    ) -> Result<bool> {
        effort.spend(1)?;
        if !self.bounds.intersects(&other.bounds) {
            return Ok(false);
        }
        let extent = |axis: usize| self.bounds.upper()[axis] - self.bounds.lower()[axis];
        let axis =
            (1..3).fold(0, |best, axis| if extent(axis) > extent(best) { axis } else { best });
        let mut edges = Vec::new();
        for (which, (ring, opposite)) in [(self, other), (other, self)].into_iter().enumerate() {
            effort.spend(4 * ring.vertices.len())?;
            for at in 0..ring.vertices.len() {
                let [from, to] = ring.edge(at);
                let bounds = ring.surface.edge_bounds(from, to);
                edges.extend(bounds.intersects(&opposite.bounds).then_some((bounds, which, at)));
            }
        }
        edges.sort_unstable_by(|one, other| one.0.lower()[axis].total_cmp(&other.0.lower()[axis]));
        let mut open: [Vec<(Bounds, usize)>; 2] = Default::default();
        for (bounds, which, at) in edges {
            let opposite = &mut open[1 - which];
            opposite.retain(|it| it.0.upper()[axis] >= bounds.lower()[axis]);
            effort.spend(opposite.len())?;
            for &(_, met) in opposite.iter().filter(|it| it.0.intersects(&bounds)) {
                effort.spend(8)?;
                if if which == 0 { test(at, met) } else { test(met, at) } {
                    return Ok(true);
                }
            }
            open[which].push((bounds, at));
        }
        Ok(false)
    }
}

/// All that is on one side of a ring, with the ring itself.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    ring: &'a Ring,
    side: Side,
}

impl<'a> Region<'a> {
    pub fn inside(ring: &'a Ring) -> Self {
        Self { ring, side: Side::Inside }
    }

    pub fn outside(ring: &'a Ring) -> Self {
        Self { ring, side: Side::Outside }
    }

    pub fn is_part_of(self, other: Self, effort: &Effort) -> Result<bool> {
        let mut have_touched = false;
        let mut leaves = |own, its| match self.ring.meeting(own, other.ring, its) {
            None => false,
            Some(Meeting::Crossing) => true,
            Some(Meeting::Touch(point, own, its)) => {
                have_touched = true;
                !is_wedge_within(self.ring.surface, point, self.wedge(own), other.wedge(its))
            }
        };
        if self.ring.any_pair(other.ring, effort, &mut leaves)? {
            return Ok(false);
        }
        Ok(have_touched
            || other.ring.locate(self.ring.first(), effort)? == other.side
                && self.ring.locate(other.ring.first(), effort)? != self.side)
    }

    /// Around a point of its ring, it fills the angle from the first of these, anticlockwise.
    fn wedge<'b>(self, [before, after]: Passage<'b>) -> Passage<'b> {
        if self.side == Side::Inside { [after, before] } else { [before, after] }
    }
}

fn is_wedge_within(surface: Surface, point: &Vertex, inner: Passage, outer: Passage) -> bool {
    // How far round from the start of the outer wedge: not at all, under half, half, or more.
    let sector = |ray: &Vertex| match surface.side(point, outer[0], ray) {
        Ordering::Equal if surface.angle(point, outer[0], ray).1 > 0.0 => 0,
        Ordering::Greater => 1,
        Ordering::Equal => 2,
        Ordering::Less => 3,
    };
    let order = |one, other| sector(one).cmp(&sector(other)).then(surface.side(point, other, one));
    order(inner[0], inner[1]).is_lt() && order(inner[1], outer[1]).is_le()
}
