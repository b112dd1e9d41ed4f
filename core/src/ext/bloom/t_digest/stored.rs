//! A t-digest as RedisBloom stores it.
//!
//! ```text
//! DOUBLE    compression, least value, greatest value
//! UNSIGNED  capacity, merged centroids, unmerged ones, merges
//! DOUBLE    merged weight, unmerged weight
//! DOUBLE    the mean of each merged centroid, in order, and then the weight of each
//! ```
//!
//! Unmerged centroids have no place there, and a replica needs them to go on as its primary does. So
//! Ruddle writes them among the merged ones, each with its place in the order of arrival as a
//! fraction of its weight. Redis drops the fractions, and has a digest with more detail than usual.

use std::sync::Arc;

use super::centroids::{Centroid, Centroids, Digest, MAX_WEIGHT};
use crate::ext::bloom::stored::Field::{self, Double, Unsigned};
use crate::ext::bloom::stored::in_parts;
use crate::keyspace::values::extension::{Loading, ModuleIn};
use crate::types::sorting::Sorting;

/// More than a list can hold.
const PLACES: f64 = (1 << 27) as f64;
/// A greater weight would leave a double no room for a place.
pub const MAX_UNMERGED_WEIGHT: f64 = (1 << 26) as f64;

pub fn fields(digest: &Centroids) -> Vec<Field> {
    let mut list = digest.list.to_vec();
    for (place, centroid) in (1..).zip(&mut list[digest.merged..]) {
        centroid.weight += f64::from(place) / PLACES;
    }
    list.sort_seldom_by(|left, right| left.mean.total_cmp(&right.mean));
    let mut fields = Vec::from([digest.compression as f64, digest.min, digest.max].map(Double));
    fields.extend([digest.capacity() as u64, list.len() as u64, 0, digest.merges].map(Unsigned));
    fields.extend([digest.weight, 0.0].map(Double));
    fields.extend(list.iter().map(|centroid| Double(centroid.mean)));
    fields.extend(list.iter().map(|centroid| Double(centroid.weight)));
    fields
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let compression = input.double().filter(|&compression| compression >= 1.0)?;
    let mut digest = Centroids::new(compression as u64, usize::MAX).ok()?;
    let (min, _max, _capacity) = (input.double()?, input.double()?, input.unsigned()?);
    // A tiny compression cannot always keep within its capacity. The list grows only as it is read.
    let count = input.unsigned().filter(|&count| count <= i32::MAX as u64)?;
    let (unmerged, merges) = (input.unsigned()?, input.unsigned()?);
    let _weights = (input.double()?, input.double()?);
    // RedisBloom does not merge a lone value, and so stores it only as the least and the greatest.
    if (count, unmerged) == (0, 1) {
        digest.add(Centroid { mean: Some(min).filter(|min| min.is_finite())?, weight: 1.0 });
    }
    (digest.merged, digest.merges) = (count as usize, merges);
    in_parts(digest.into_value(), 2 * count, read_number)
}

fn read_number(
    Digest { head, .. }: &mut Digest,
    at: usize,
    input: &mut dyn ModuleIn,
) -> Option<()> {
    let (number, list) = (input.double()?, Arc::make_mut(&mut head.list));
    if let Some(at) = at.checked_sub(head.merged) {
        list[at].weight = Some(number).filter(|weight| (1.0..=MAX_WEIGHT).contains(weight))?;
        if at + 1 == list.len() {
            let place = |centroid: &Centroid| centroid.weight - libm::floor(centroid.weight);
            list.sort_seldom_by(|left, right| place(left).total_cmp(&place(right)));
            head.merged = list.partition_point(|centroid| place(centroid) == 0.0);
            list.iter_mut().for_each(|centroid| centroid.weight = libm::floor(centroid.weight));
            head.weight = list.iter().map(|centroid| centroid.weight).sum();
        }
    } else {
        // Means overflow in RedisBloom, where values are far enough apart.
        let mean = if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) + 0.0 };
        let mean = list.last().map_or(mean, |last| mean.max(last.mean));
        list.push(Centroid { mean, weight: 1.0 });
        (head.min, head.max) = (head.min.min(mean), head.max.max(mean));
    }
    Some(())
}
