//! A circle or a box on the map, and the cells to search for the places in it.
//!
//! The grid is chosen so that the center's cell and its eight neighbours cover the region. Which
//! grid that is and the order of the nine decide the order of unsorted results, so both are Redis's.

use std::f64::consts::PI;
use std::ops::Range;

use super::{Axis, EARTH_RADIUS_METERS, FINEST_LEVEL, LATITUDE, LONGITUDE};
use super::{Origin, Point, interleave};

const HALF_EQUATOR_METERS: f64 = 20_037_726.37;
/// Steps east and north from the center's cell.
const NEIGHBOURS: [(i32, i32); 9] =
    [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

/// In meters, and not negative.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Circle { radius: f64 },
    Box { width: f64, height: f64 },
}

pub struct Region {
    center: Origin,
    shape: Shape,
}

impl Region {
    pub fn new(center: Point, shape: Shape) -> Self {
        Self { center: Origin::new(center), shape }
    }

    /// How far a point is from the center, if it is inside.
    #[inline]
    pub fn meters_within(&self, point: Point) -> Option<f64> {
        let center = self.center.point;
        let north_or_south = center.meters_north_or_south(point);
        match self.shape {
            // This spares most points outside the trigonometry. The margin is for rounding.
            Shape::Circle { radius } if north_or_south > radius * 1.000_001 => None,
            Shape::Circle { radius } => {
                Some(self.center.meters_to(point)).filter(|&meters| meters <= radius)
            }
            Shape::Box { width, height } => {
                let abreast = Point { longitude: center.longitude, ..point };
                let is_inside =
                    north_or_south <= height / 2.0 && point.meters_to(abreast) <= width / 2.0;
                is_inside.then(|| self.center.meters_to(point))
            }
        }
    }

    /// Up to nine ranges of scores, none overlapping, that have the region's places among theirs.
    pub fn score_ranges(&self) -> impl Iterator<Item = Range<f64>> {
        let (longitudes, latitudes) = self.bounds();
        let strips = |level| {
            let Point { longitude, latitude } = self.center.point;
            (
                Strip::new(LONGITUDE, longitude, &longitudes, level),
                Strip::new(LATITUDE, latitude, &latitudes, level),
            )
        };
        let mut level = self.estimate_level();
        let (mut columns, mut rows) = strips(level);
        if level > 1 && (columns.falls_short() || rows.falls_short()) {
            level -= 1;
            (columns, rows) = strips(level);
        }
        NEIGHBOURS.into_iter().filter_map(move |(east, north)| {
            let cell = interleave(columns.needed(east)?, rows.needed(north)?);
            let first_score = |cell: u64| (cell << (2 * (FINEST_LEVEL - level))) as f64;
            Some(first_score(cell)..first_score(cell + 1))
        })
    }

    /// The longitudes and latitudes that the region spans.
    fn bounds(&self) -> (Range<f64>, Range<f64>) {
        let (half_width, half_height) = match self.shape {
            Shape::Circle { radius } => (radius, radius),
            Shape::Box { width, height } => (width / 2.0, height / 2.0),
        };
        let Point { longitude, latitude } = self.center.point;
        let degrees = |radians: f64| radians / (PI / 180.0);
        let along = degrees(half_height / EARTH_RADIUS_METERS);
        // A meter is the most longitude on the side that faces the pole.
        let shrinkage = libm::cos((latitude.abs() + along).to_radians());
        let across = degrees(half_width / EARTH_RADIUS_METERS / shrinkage);
        (longitude - across..longitude + across, latitude - along..latitude + along)
    }

    /// The level whose cells are a little wider than the region reaches from its center.
    fn estimate_level(&self) -> u32 {
        let reach = match self.shape {
            Shape::Circle { radius } => radius,
            Shape::Box { width, height } => (width * width + height * height).sqrt() / 2.0,
        };
        let falls_short =
            |&doublings: &u32| reach * f64::from(1 << doublings) < HALF_EQUATOR_METERS;
        let doublings = (0..FINEST_LEVEL + 3).take_while(falls_short).count() as u32;
        // Cells narrow toward the poles.
        let latitude = self.center.point.latitude.abs();
        let coarsening = 1 + u32::from(latitude > 66.0) + u32::from(latitude > 80.0);
        doublings.saturating_sub(coarsening).clamp(1, FINEST_LEVEL)
    }
}

/// Along one axis, the center's band and the two beside it.
struct Strip {
    axis: Axis,
    level: u32,
    center: u32,
    /// The degrees to cover.
    wanted: Range<f64>,
}

impl Strip {
    fn new(axis: Axis, center: f64, wanted: &Range<f64>, level: u32) -> Self {
        Self { axis, level, center: axis.band(center, level), wanted: wanted.clone() }
    }

    /// The map wraps around at its edges.
    fn band(&self, step: i32) -> u32 {
        if step == 0 {
            self.center
        } else {
            self.center.wrapping_add_signed(step) % (1 << self.level)
        }
    }

    fn edges(&self, step: i32) -> Range<f64> {
        self.axis.edges(self.band(step), self.level)
    }

    fn falls_short(&self) -> bool {
        self.edges(-1).start > self.wanted.start || self.edges(1).end < self.wanted.end
    }

    /// The band a step away, unless it has nothing to add.
    fn needed(&self, step: i32) -> Option<u32> {
        let is_idle = match (step, self.level) {
            (0, _) => false,
            // With two bands, the one before is the one after.
            (_, 1) => step < 0,
            (..0, _) => self.edges(0).start < self.wanted.start,
            (1.., _) => self.edges(0).end > self.wanted.end,
        };
        (!is_idle).then(|| self.band(step))
    }
}
