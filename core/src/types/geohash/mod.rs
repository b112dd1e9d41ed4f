//! Places on the Earth as scores.
//!
//! The map is a grid of 2^26 by 2^26 cells. A place's score interleaves the bits of its cell's
//! column and row, so any cell of a coarser grid is one range of scores. The constants, and the
//! order of the arithmetic, are those that give Redis's digits.

mod region;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use region::{Region, Shape};

const FINEST_LEVEL: u32 = 26;
const EARTH_RADIUS_METERS: f64 = 6_372_797.560_856;

const LONGITUDE: Axis = Axis { limit: 180.0 };
/// The latitudes of the Web Mercator map.
const LATITUDE: Axis = Axis { limit: 85.051_128_78 };
/// The latitudes of geohashes in text.
const WHOLE_LATITUDE: Axis = Axis { limit: 90.0 };

/// The degrees from `-limit` to `limit`, which the grid of a level cuts into `2^level` bands.
#[derive(Clone, Copy)]
struct Axis {
    limit: f64,
}

impl Axis {
    /// The limit itself falls in a band of its own, past the last.
    fn band(self, degrees: f64, level: u32) -> u32 {
        ((degrees + self.limit) / (2.0 * self.limit) * f64::from(1 << level)) as u32
    }

    #[inline]
    fn edges(self, band: u32, level: u32) -> Range<f64> {
        let edge = |band: f64| band / f64::from(1 << level) * (2.0 * self.limit) - self.limit;
        edge(band.into())..edge(f64::from(band) + 1.0)
    }

    #[inline]
    fn middle(self, band: u32) -> f64 {
        let edges = self.edges(band, FINEST_LEVEL);
        ((edges.start + edges.end) / 2.0).min(self.limit)
    }
}

fn interleave(column: u32, row: u32) -> u64 {
    spread(column) << 1 | spread(row)
}

/// Runs of 1, 2, 4, 8, 16 and 32 ones, with as many zeros between.
const RUNS: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Moves each bit to twice its position.
fn spread(bits: u32) -> u64 {
    (0..5).rfold(bits.into(), |bits, run| (bits | bits << (1 << run)) & RUNS[run])
}

/// Undoes [`spread`], ignoring the odd bits.
#[inline]
fn gather(bits: u64) -> u32 {
    (0..5).fold(bits & RUNS[0], |bits, run| (bits | bits >> (1 << run)) & RUNS[run + 1]) as u32
}

/// In degrees, and on the map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub longitude: f64,
    pub latitude: f64,
}

impl Point {
    pub fn new(longitude: f64, latitude: f64) -> Option<Self> {
        let is_on_map = longitude.abs() <= LONGITUDE.limit && latitude.abs() <= LATITUDE.limit;
        is_on_map.then_some(Self { longitude, latitude })
    }

    /// The middle of a score's cell. ZADD can give a member any score, and those that are no
    /// geohash land where they do with Redis on x86-64.
    #[inline]
    pub fn from_score(score: f64) -> Self {
        let bits = match score {
            ..0.0 => score as i64 as u64,
            _ if score < u64::MAX as f64 => score as u64,
            _ => 0,
        };
        Self {
            longitude: LONGITUDE.middle(gather(bits >> 1)),
            latitude: LATITUDE.middle(gather(bits)),
        }
    }

    pub fn score(self) -> f64 {
        self.bits(LATITUDE) as f64
    }

    fn bits(self, latitudes: Axis) -> u64 {
        let column = LONGITUDE.band(self.longitude, FINEST_LEVEL);
        interleave(column, latitudes.band(self.latitude, FINEST_LEVEL))
    }

    /// The standard geohash. There are too few bits for an eleventh digit, which is always zero.
    pub fn text(self) -> [u8; 11] {
        const DIGITS: &[u8; 32] = b"0123456789bcdefghjkmnpqrstuvwxyz";
        let bits = self.bits(WHOLE_LATITUDE);
        let digit = |at: usize| DIGITS[(bits >> (47 - 5 * at)) as usize % 32];
        std::array::from_fn(|at| if at < 10 { digit(at) } else { b'0' })
    }

    /// Along a great circle.
    pub fn meters_to(self, other: Self) -> f64 {
        Origin::new(self).meters_to(other)
    }

    /// Along a meridian, to the other's latitude.
    #[inline]
    fn meters_north_or_south(self, other: Self) -> f64 {
        EARTH_RADIUS_METERS * (other.latitude.to_radians() - self.latitude.to_radians()).abs()
    }
}

/// A point to measure many distances from.
#[derive(Clone, Copy)]
struct Origin {
    point: Point,
    cos_latitude: f64,
}

impl Origin {
    #[inline]
    fn new(point: Point) -> Self {
        Self { point, cos_latitude: libm::cos(point.latitude.to_radians()) }
    }

    /// By the haversine formula.
    #[inline]
    fn meters_to(self, to: Point) -> f64 {
        let half_sine = |from: f64, to: f64| libm::sin((to.to_radians() - from.to_radians()) / 2.0);
        let across = half_sine(self.point.longitude, to.longitude);
        if across == 0.0 {
            return self.point.meters_north_or_south(to);
        }
        let along = half_sine(self.point.latitude, to.latitude);
        let cosines = self.cos_latitude * libm::cos(to.latitude.to_radians());
        // Between opposite points, rounding could take this past one.
        let haversine = (along * along + cosines * across * across).min(1.0);
        2.0 * EARTH_RADIUS_METERS * libm::asin(haversine.sqrt())
    }
}
