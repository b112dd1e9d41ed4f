//! GEO fields: points on the Earth, and those within a distance of one.
//!
//! The map is a grid of 2^26 by 2^26 cells, and a stored point is the middle of its cell. Points are
//! sorted by *strip*, a run of rows about 300 metres high, and then from west to east. So a circle is
//! a range or two in each strip that it crosses.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_2;

use crate::{Code, DocId, Effort, Error, Result, parse_number};

const EARTH_RADIUS_METERS: f64 = 6_372_797.560_856;
const MAX_LONGITUDE: f64 = 180.0;
const MAX_LATITUDE: f64 = 85.051_128_78;
const GRID_BITS: u32 = 26;
const GRID: f64 = (1 << GRID_BITS) as f64;
const STRIP_ROWS: u32 = 1 << 10;
const MAX_TEXT_BYTES: usize = 128;
/// In each of two trees, whose nodes are about two thirds full.
const BYTES_PER_POINT: usize = 2 * size_of::<[u32; 4]>() * 3 / 2;

/// In degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub longitude: f64,
    pub latitude: f64,
}

fn band(degrees: f64, limit: f64) -> u32 {
    ((degrees.clamp(-limit, limit) + limit) / (2.0 * limit) * GRID) as u32
}

fn middle(band: u32, limit: f64) -> f64 {
    ((f64::from(band) + 0.5) / GRID * (2.0 * limit) - limit).min(limit)
}

impl Point {
    /// A longitude and a latitude, with a comma or a space between. It must be on the map.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let point @ Self { longitude, latitude } = Self::parse_anywhere(text)?;
        if longitude.abs() > MAX_LONGITUDE || latitude.abs() > MAX_LATITUDE {
            let message = format!("Invalid geo coordinates: {longitude:.6}, {latitude:.6}");
            return Err(Error::new(Code::BadCoordinates, message));
        }
        Ok(point)
    }

    /// The same, but it may be near a pole.
    pub fn parse_anywhere(text: &[u8]) -> Result<Self> {
        if text.len() > MAX_TEXT_BYTES {
            let message = "Geo string cannot be longer than 128 bytes";
            return Err(Error::fixed(Code::ParseArgs, message));
        }
        let mut numbers = text
            .trim_ascii_start()
            .splitn(2, |byte| b" ,".contains(byte))
            .map(|part| parse_number(part.trim_ascii_start()));
        let (Some(Some(longitude)), Some(Some(latitude))) = (numbers.next(), numbers.next()) else {
            return Err(Error::fixed(Code::ParseArgs, "Invalid geo string"));
        };
        Ok(Self { longitude, latitude })
    }

    fn cell(self) -> [u32; 2] {
        [band(self.longitude, MAX_LONGITUDE), band(self.latitude, MAX_LATITUDE)]
    }

    /// The number by which a SORTABLE field sorts it: the bits of its column and row in turn.
    pub fn geohash(self) -> f64 {
        let [column, row] = self.cell().map(u64::from);
        let pair = |bit| ((column >> bit & 1) << 1 | row >> bit & 1) << (2 * bit);
        (0..=GRID_BITS).map(pair).sum::<u64>() as f64
    }

    /// The middle of the cell that has this number.
    pub fn from_geohash(geohash: f64) -> Self {
        let bit = |at: u32| (geohash as u64 >> at & 1) as u32;
        let band = |first| (0..=GRID_BITS).map(|at| bit(first + 2 * at) << at).sum();
        Self { longitude: middle(band(1), MAX_LONGITUDE), latitude: middle(band(0), MAX_LATITUDE) }
    }

    /// Along a great circle.
    pub fn meters_to(self, other: Self) -> f64 {
        let haversine = |degrees: f64| libm::sin(degrees.to_radians() / 2.0).powi(2);
        let widths = libm::cos(self.latitude.to_radians()) * libm::cos(other.latitude.to_radians());
        let across = widths * haversine(other.longitude - self.longitude);
        let whole = haversine(other.latitude - self.latitude) + across;
        2.0 * EARTH_RADIUS_METERS * libm::asin(whole.min(1.0).sqrt())
    }
}

#[derive(Default)]
pub struct PointField {
    /// Strip, column, row and document.
    by_place: BTreeSet<[u32; 4]>,
    /// The same, with the document first.
    by_document: BTreeSet<[u32; 4]>,
}

impl PointField {
    /// A document may have several points.
    pub fn insert(&mut self, doc: DocId, point: Point) {
        let [column, row] = point.cell();
        self.by_place.insert([row / STRIP_ROWS, column, row, doc]);
        self.by_document.insert([doc, row / STRIP_ROWS, column, row]);
    }

    pub fn remove(&mut self, doc: DocId) {
        while let Some(&entry @ [owner, strip, column, row]) =
            self.by_document.range([doc, 0, 0, 0]..).next()
            && owner == doc
        {
            self.by_document.remove(&entry);
            self.by_place.remove(&[strip, column, row, doc]);
        }
    }

    pub fn renumber(&mut self, new_id: &dyn Fn(DocId) -> DocId) {
        for (set, at) in [(&mut self.by_place, 3), (&mut self.by_document, 0)] {
            for mut entry in std::mem::take(set) {
                entry[at] = new_id(entry[at]);
                set.insert(entry);
            }
        }
    }

    /// How many points it has.
    pub fn count(&self) -> usize {
        self.by_place.len()
    }

    pub fn heap_bytes(&self) -> usize {
        self.count() * BYTES_PER_POINT
    }

    /// The documents that have a point so near, in order.
    pub fn within(&self, center: Point, meters: f64, effort: &Effort) -> Result<Vec<DocId>> {
        let angle = meters / EARTH_RADIUS_METERS;
        let [first_strip, last_strip] = [-angle, angle]
            .map(|it| band(center.latitude + it.to_degrees(), MAX_LATITUDE) / STRIP_ROWS);
        let mut found = Vec::new();
        for [west, east] in column_ranges(center, angle) {
            let mut strip = first_strip;
            while let Some(&[next, ..]) = self.by_place.range([strip, west, 0, 0]..).next()
                && next <= last_strip
            {
                effort.spend(16)?;
                let entries = self.by_place.range([next, west, 0, 0]..[next, east + 1, 0, 0]);
                for &[_, column, row, doc] in entries {
                    effort.spend(8)?;
                    let longitude = middle(column, MAX_LONGITUDE);
                    let point = Point { longitude, latitude: middle(row, MAX_LATITUDE) };
                    found.extend((center.meters_to(point) <= meters).then_some(doc));
                }
                strip = next + 1;
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

/// The first and last columns that a circle reaches, on each side of the 180th meridian.
fn column_ranges(center: Point, angle: f64) -> impl Iterator<Item = [u32; 2]> {
    let latitude = center.latitude.to_radians();
    let reach = if angle + latitude.abs() < FRAC_PI_2 {
        libm::asin((libm::sin(angle) / libm::cos(latitude)).min(1.0)).to_degrees()
    } else {
        MAX_LONGITUDE
    };
    [-360.0, 0.0, 360.0]
        .into_iter()
        .map(move |turn| [center.longitude + turn - reach, center.longitude + turn + reach])
        .filter(|&[west, east]| west <= MAX_LONGITUDE && east >= -MAX_LONGITUDE)
        .map(|ends| ends.map(|it| band(it, MAX_LONGITUDE)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_finds_what_a_scan_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut place = || {
            let [x, y] = [(); 2].map(|()| rng.f64() * 2.0 - 1.0);
            let [column, row] = Point { longitude: x * 180.0, latitude: y * 85.0 }.cell();
            Point { longitude: middle(column, MAX_LONGITUDE), latitude: middle(row, MAX_LATITUDE) }
        };
        let (mut field, mut model) = (PointField::default(), Vec::new());
        for doc in (0..600).flat_map(|doc| [doc, doc]) {
            let point = place();
            field.insert(doc, point);
            model.extend((doc % 2 == 0).then_some((doc / 2, point)));
        }
        (1..600).step_by(2).for_each(|doc| field.remove(doc));
        field.renumber(&|doc| doc / 2);
        assert_eq!(field.count(), model.len());
        for meters in (0..200).map(|step| 1e5 * f64::from(step)) {
            let center = place();
            let near = model.iter().filter(|(_, point)| center.meters_to(*point) <= meters);
            let mut expected: Vec<_> = near.map(|&(doc, _)| doc).collect();
            expected.dedup();
            assert_eq!(field.within(center, meters, &Effort::for_ms(0)), Ok(expected));
        }
    }

    #[test]
    fn a_point_is_two_numbers_on_the_map() {
        let palermo = Point::parse(b"13.361389, 38.115556").unwrap();
        assert_eq!(palermo.geohash(), 3_479_099_956_230_698.0);
        assert_eq!(Point::parse(b"13.361389 38.115556"), Ok(palermo));
        for text in ["", "1", "1,", "1,2,3", "nan,1", "181,0", "0,86", "inf,0"] {
            assert!(Point::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
