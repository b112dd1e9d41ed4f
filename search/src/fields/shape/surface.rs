//! All that differs between the plane, where edges are straight, and the sphere, where they are the
//! shorter arcs of great circles.

use std::array;
use std::cmp::Ordering;

use rstar::Envelope;

use super::Bounds;

/// With no larger coordinates, no product or volume overflows.
const MAX_COORDINATE: f64 = 1e75;
/// What rounding can move a point on the sphere by. On the Earth it is a few nanometres.
const NOISE: f64 = 4.0 * f64::EPSILON;

type Triple = [f64; 3];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    Plane,
    Sphere,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    /// As it was given. On the sphere it is the longitude, from -180 up to 180.
    pub x: f64,
    /// `[x, y, 0]` on the plane, and of length one on the sphere.
    place: Triple,
}

fn minus(one: Triple, other: Triple) -> Triple {
    array::from_fn(|at| one[at] - other[at])
}

fn dot(one: Triple, other: Triple) -> f64 {
    one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
}

fn cross([a, b, c]: Triple, [x, y, z]: Triple) -> Triple {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

/// Exact at multiples of a right angle.
fn sine_and_cosine(degrees: f64) -> (f64, f64) {
    let quarters = libm::round(degrees / 90.0);
    let (sine, cosine) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    [(sine, cosine), (cosine, -sine), (-sine, -cosine), (-cosine, sine)]
        [quarters as i32 as usize % 4]
}

/// The same angle, from -180 up to 180.
fn wrapped(degrees: f64) -> f64 {
    degrees - 360.0 * libm::floor((degrees + 180.0) / 360.0)
}

impl Vertex {
    pub fn is_at(&self, other: &Self) -> bool {
        self.place == other.place
    }

    pub fn bounds(&self) -> Bounds {
        self.widened(NOISE)
    }

    fn widened(&self, margin: f64) -> Bounds {
        Bounds::from_corners(self.place.map(|it| it - margin), self.place.map(|it| it + margin))
    }
}

impl Surface {
    pub fn vertex(self, x: f64, y: f64) -> Option<Vertex> {
        match self {
            Self::Plane => {
                (x.abs().max(y.abs()) <= MAX_COORDINATE).then_some(Vertex { x, place: [x, y, 0.0] })
            }
            Self::Sphere => (x.abs() <= 360.0 && y.abs() <= 90.0).then(|| {
                let ((east, ahead), (north, width)) = (sine_and_cosine(x), sine_and_cosine(y));
                Vertex { x: wrapped(x), place: [width * ahead, width * east, north] }
            }),
        }
    }

    /// Where some coordinate is greatest or least, so that a region which has one bulges there.
    pub fn extremes(self) -> impl Iterator<Item = Vertex> {
        let all = [(0.0, 0.0), (90.0, 0.0), (180.0, 0.0), (-90.0, 0.0), (0.0, 90.0), (0.0, -90.0)];
        all.into_iter().filter_map(move |(x, y)| self.vertex(x, y).filter(|_| self == Self::Sphere))
    }

    /// Whether an edge goes round the back of the sphere, from 180 degrees to -180 or the reverse.
    pub fn wraps(self, from: &Vertex, to: &Vertex) -> bool {
        self == Self::Sphere && (to.x - from.x).abs() > 180.0
    }

    pub fn edge_bounds(self, from: &Vertex, to: &Vertex) -> Bounds {
        let chord = minus(to.place, from.place);
        let bulge = if self == Self::Sphere { dot(chord, chord) / 4.0 } else { 0.0 };
        from.widened(bulge + NOISE).merged(&to.widened(bulge + NOISE))
    }

    /// `Greater` if `point` is left of the line from `from` to `to`, and `Equal` if it is on it.
    pub fn side(self, from: &Vertex, to: &Vertex, point: &Vertex) -> Ordering {
        let (area, noise) = match self {
            Self::Plane => {
                let flat = |it: &Vertex| robust::Coord { x: it.place[0], y: it.place[1] };
                (robust::orient2d(flat(from), flat(to), flat(point)), 0.0)
            }
            Self::Sphere => {
                let [one, other] = [to, point].map(|it| minus(it.place, from.place));
                let reach = dot(one, one).max(dot(other, other)).sqrt();
                (dot(cross(one, other), from.place), NOISE * reach)
            }
        };
        if area.abs() <= noise { Ordering::Equal } else { area.total_cmp(&0.0) }
    }

    /// The sine and cosine of the angle at `corner` from `one` round to `other`, to some scale.
    pub fn angle(self, corner: &Vertex, one: &Vertex, other: &Vertex) -> (f64, f64) {
        let up = if self == Self::Sphere { corner.place } else { [0.0, 0.0, 1.0] };
        let [one, other] = [one, other].map(|it| cross(up, minus(it.place, corner.place)));
        (dot(cross(one, other), up), dot(one, other))
    }

    /// Whether a point is on an edge, and is neither of its ends.
    pub fn is_between(self, from: &Vertex, to: &Vertex, point: &Vertex) -> bool {
        self.side(from, to, point).is_eq()
            && self.angle(point, from, to).1 < 0.0
            && self.angle(from, point, to).1 > 0.0
    }
}
