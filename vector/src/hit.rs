//! A slot with its distance from something, and the nearest few of many.

use std::collections::BinaryHeap;
use std::fmt;

/// One integer, which sorts by distance and then by slot. So no two hits tie, and no result depends
/// on the order in which they were found. The lowest bit is a mark for a search's own use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit(u64);

const SIGN: u32 = 1 << 31;

impl Hit {
    pub(crate) const FARTHEST: Self = Self(u64::MAX);

    /// A NaN, whose bits differ between processors, counts as infinitely far.
    #[inline(always)]
    pub(crate) fn new(slot: u32, distance: f32) -> Self {
        let bits = if distance.is_nan() { f32::INFINITY } else { distance }.to_bits();
        let rank = if bits & SIGN == 0 { bits | SIGN } else { !bits };
        Self(u64::from(rank) << 32 | u64::from(slot) << 1)
    }

    #[inline(always)]
    pub fn slot(self) -> u32 {
        self.0 as u32 >> 1
    }

    #[inline(always)]
    pub fn distance(self) -> f32 {
        let rank = (self.0 >> 32) as u32;
        f32::from_bits(if rank & SIGN == 0 { !rank } else { rank ^ SIGN })
    }

    #[inline(always)]
    pub(crate) fn is_marked(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn with_mark(self, is_marked: bool) -> Self {
        Self(self.0 & !1 | u64::from(is_marked))
    }
}

impl fmt::Debug for Hit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} at {}", self.slot(), self.distance())
    }
}

/// Keeps the `count` nearest hits that it is offered.
pub(crate) struct Nearest {
    heap: BinaryHeap<Hit>,
    count: usize,
}

impl Nearest {
    pub fn new(count: usize) -> Self {
        Self { heap: BinaryHeap::with_capacity(count.min(1024)), count }
    }

    /// The hit that a new one must beat, once there are enough.
    #[inline]
    pub fn worst(&self) -> Option<Hit> {
        self.heap.peek().copied().filter(|_| self.heap.len() == self.count)
    }

    #[inline]
    pub fn offer(&mut self, hit: Hit) {
        if self.heap.len() < self.count {
            self.heap.push(hit);
        } else if let Some(mut worst) = self.heap.peek_mut().filter(|worst| hit < **worst) {
            *worst = hit;
        }
    }

    pub fn into_sorted(self) -> Vec<Hit> {
        let mut hits = self.heap.into_vec();
        hits.sort_unstable();
        hits
    }
}
