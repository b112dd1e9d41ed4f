//! Dunning and Ertl's merging t-digest (2019): a distribution as centroids, which are small near
//! its ends.
//!
//! New values join the list as centroids of their own. When that is full it is sorted, and
//! neighbours are merged. The first and the last are then the least and the greatest value.
//!
//! Estimates are made from merged centroids. RedisBloom merges in place for a read, which changes
//! all later results. Here a read only leaves its merged list behind, and the next write adopts it
//! and logs that. So the replies are those of Redis, and yet a replica ends up with the same digest.

use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use super::{KIND, stored};
use crate::ext::bloom::sketch::{Head, NoRoom, Sketch, ensure_room};
use crate::ext::bloom::stored::Field;
use crate::keyspace::values::extension::Kind;
use crate::types::allocation::footprint;
use crate::types::sorting::Sorting;

/// [`sort`] keeps to quicksort for lists up to this long, which it may take quadratic time over.
const MAX_QUICKSORTED: usize = 2048;
/// Weights are reported as integers of 64 bits.
pub const MAX_WEIGHT: f64 = i64::MAX as f64;

pub type Digest = Sketch<Centroids>;

#[derive(Clone, Copy)]
pub struct Centroid {
    pub mean: f64,
    /// A whole number, from 1 up.
    pub weight: f64,
}

#[derive(Clone)]
pub struct Centroids {
    pub compression: u64,
    /// A frozen digest shares it until it changes.
    pub list: Arc<Vec<Centroid>>,
    /// How many at the start of the list came from the last merge.
    pub merged: usize,
    pub merges: u64,
    pub weight: f64,
    pub min: f64,
    pub max: f64,
    /// What merging the list gives, if a read has needed that.
    read: OnceLock<Arc<[Centroid]>>,
}

impl Head for Centroids {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    /// A read cannot change this, so it allows for what one leaves behind.
    fn heap_bytes(&self) -> usize {
        let read = self.list.len().min(self.compression as usize);
        footprint(size_of::<[usize; 5]>())
            + footprint((self.list.capacity() + read) * size_of::<Centroid>())
    }

    fn fields(&self) -> Vec<Field> {
        stored::fields(self)
    }
}

impl Centroids {
    /// It is refused if it could come to take more than `room` bytes.
    pub fn new(compression: u64, room: usize) -> Result<Self, NoRoom> {
        ensure_room(0, compression.saturating_mul(7 * size_of::<Centroid>() as u64), room)?;
        Ok(Self::empty(compression))
    }

    pub fn empty(compression: u64) -> Self {
        let (list, read) = Default::default();
        Self {
            compression,
            list,
            merged: 0,
            merges: 0,
            weight: 0.0,
            min: f64::MAX,
            max: f64::MIN,
            read,
        }
    }

    pub fn into_value(self) -> Digest {
        Digest { head: self, tables: Default::default() }
    }

    /// The list is merged when it has about so many centroids.
    pub fn capacity(&self) -> usize {
        6 * self.compression as usize + 10
    }

    pub fn add(&mut self, centroid: Centroid) {
        self.read.take();
        if self.list.len() + 1 >= self.capacity() {
            self.merge();
        }
        let (capacity, list) = (self.capacity(), Arc::make_mut(&mut self.list));
        if list.len() == list.capacity() {
            list.reserve_exact(list.len().min(capacity.saturating_sub(list.len())).max(4));
        }
        list.push(centroid);
        self.weight += centroid.weight;
        (self.min, self.max) = (self.min.min(centroid.mean), self.max.max(centroid.mean));
    }

    /// The merged centroids, in order.
    pub fn read(&self) -> &[Centroid] {
        if self.is_settled() {
            &self.list
        } else {
            self.read.get_or_init(|| self.merged_list().into())
        }
    }

    fn is_settled(&self) -> bool {
        self.merged == self.list.len() || self.weight == 1.0
    }

    /// What a read has merged since the last write.
    pub fn merged_by_read(&self) -> Option<&[Centroid]> {
        self.read.get().map(|read| &read[..])
    }

    pub fn merge(&mut self) {
        if self.is_settled() {
            return;
        }
        let merged = self.read.take().unwrap_or_else(|| self.merged_list().into());
        let list = Arc::make_mut(&mut self.list);
        list.clear();
        list.extend_from_slice(&merged);
        (self.merged, self.merges) = (merged.len(), self.merges.wrapping_add(1));
    }

    /// A centroid may span a share of the weight in proportion to `q * (1 - q)`, at both of its ends.
    fn merged_list(&self) -> Vec<Centroid> {
        let (mut list, total, mut before) = (self.list.to_vec(), self.weight, 0.0);
        sort(&mut list);
        let scale = self.compression as f64 / (TAU * total * libm::log(total));
        list.dedup_by(|next, last| {
            let weight = last.weight + next.weight;
            let allows = |rank: f64| weight * scale <= rank / total * (1.0 - rank / total);
            let joins = allows(before) && allows(before + weight);
            if joins {
                // The limit is for means so far apart that their distance overflows.
                let mean = last.mean + (next.mean - last.mean) * next.weight / weight;
                *last = Centroid { mean: mean.min(next.mean), weight };
            } else {
                before += last.weight;
            }
            joins
        });
        list
    }
}

/// By mean. Which of equal means comes first decides what is merged, so this is the sort that
/// RedisBloom has: quicksort with the middle for its pivot, and Lomuto's partition.
fn sort(mut list: &mut [Centroid]) {
    if list.len() > MAX_QUICKSORTED {
        return list.sort_seldom_by(|left, right| left.mean.total_cmp(&right.mean));
    }
    while let last @ 2.. = list.len().saturating_sub(1) {
        list.swap(last / 2, last);
        let (pivot, mut lesser) = (list[last].mean, 0);
        for at in 0..last {
            if list[at].mean < pivot {
                list.swap(lesser, at);
                lesser += 1;
            }
        }
        list.swap(lesser, last);
        let (lower, upper) = list.split_at_mut(lesser);
        let mut sides = [lower, &mut upper[1..]];
        if sides[0].len() > sides[1].len() {
            sides.swap(0, 1);
        }
        let [shorter, longer] = sides;
        sort(shorter);
        list = longer;
    }
    if let [left, right] = list
        && left.mean > right.mean
    {
        std::mem::swap(left, right);
    }
}
