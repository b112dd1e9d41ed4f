//! Going round a table a few items at a time, to sample it.
//!
//! A stripe is every 64th bucket of a segment: at most three. A segment has a bit for each stripe
//! that may hold a deadline, so a search for those reads few other items, however rare they are.

use super::segment::STRIPES;
use super::{Item, Table};

/// Any value is valid for any table, so it may be kept through changes.
#[derive(Clone, Copy, Default)]
pub struct Stripe {
    segment: usize,
    index: usize,
}

impl<T: Item> Table<T> {
    /// The next stripe from `hand` on, going round, and `None` if the table has none. With
    /// `needs_deadline`, only a stripe that has an item with a deadline counts.
    pub fn next_stripe(&mut self, hand: &mut Stripe, needs_deadline: bool) -> Option<Stripe> {
        for _ in 0..self.segments.len() + 2 {
            if hand.segment >= self.segments.len() {
                *hand = Stripe::default();
            }
            let segment = self.segments.get_mut(hand.segment)?;
            let all = u64::MAX >> STRIPES.saturating_sub(segment.buckets.len());
            let mut ahead = if needs_deadline { segment.timed_stripes } else { all };
            ahead &= u64::MAX.unbounded_shl(hand.index as u32);
            while ahead != 0 {
                let index = ahead.trailing_zeros() as usize;
                segment.stripe(index).for_each(Item::prefetch);
                if !needs_deadline || segment.stripe(index).any(|item| item.deadline().is_some()) {
                    hand.index = index + 1;
                    return Some(Stripe { index, ..*hand });
                }
                segment.timed_stripes &= !(1 << index);
                ahead &= ahead - 1;
            }
            *hand = Stripe { segment: hand.segment + 1, index: 0 };
        }
        None
    }

    pub fn stripe(&self, Stripe { segment, index }: Stripe) -> impl Iterator<Item = &T> {
        self.segments.get(segment).into_iter().flat_map(move |segment| segment.stripe(index))
    }
}
