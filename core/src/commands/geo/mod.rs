//! GEO commands: sorted sets whose scores are geohashes.

mod places;
mod query;
mod search;

use super::args::{Keyword, float};
use super::{Error, Outcome};
use crate::resp::Writer;
use crate::text::IntText;
use crate::types::geohash::Point;

pub const ROWS: super::Rows = &[places::ROWS, search::ROWS];

fn parse_point(longitude: &[u8], latitude: &[u8]) -> Outcome<Point> {
    let (longitude, latitude) = (float(longitude)?, float(latitude)?);
    Point::new(longitude, latitude).ok_or_else(|| {
        Error::new(format!("ERR invalid longitude,latitude pair {longitude:.6},{latitude:.6}"))
    })
}

/// The length of a unit in meters.
fn parse_unit(unit: &[u8]) -> Outcome<f64> {
    match &*Keyword::new(unit) {
        "M" => Ok(1.0),
        "KM" => Ok(1000.0),
        "FT" => Ok(0.3048),
        "MI" => Ok(1609.34),
        _ => Err(Error::fixed("ERR unsupported unit provided. please use M, KM, FT, MI")),
    }
}

fn reply_point(reply: &mut Writer, point: Point) {
    reply.array(2);
    reply.double(point.longitude);
    reply.double(point.latitude);
}

/// A string with four decimals, in both protocols.
fn reply_distance(reply: &mut Writer, distance: f64) {
    let scaled = (distance * 10_000.0).round_ties_even() as u64;
    let mut text = [0; 24];
    // A leading one keeps the zeros of the fraction, and the point takes its place.
    let (whole, fraction) = (IntText::new(scaled / 10_000), IntText::new(10_000 + scaled % 10_000));
    let text = &mut text[..whole.len() + fraction.len()];
    text[..whole.len()].copy_from_slice(&whole);
    text[whole.len()..].copy_from_slice(&fraction);
    text[whole.len()] = b'.';
    reply.bulk(text);
}
