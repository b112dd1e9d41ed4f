//! Cormode and Muthukrishnan's count-min sketch (2005).
//!
//! The one table is `depth` rows of `width` counters, of four little-endian bytes each. An item has
//! a counter in each row, and its count is the least of them. A counter stops at its largest value.
//!
//! It is stored as UNSIGNED width, depth and total, and the table as a STRING.

use super::KIND;
use crate::ext::bloom::murmur::cells;
use crate::ext::bloom::sketch::{Head, NoRoom, Sketch, Tables};
use crate::ext::bloom::stored::Field::{self, Table, Unsigned};
use crate::ext::bloom::stored::{dimension, in_parts, read_table};
use crate::keyspace::values::extension::{Kind, Loading, ModuleIn};

const COUNTER_BYTES: usize = 4;

pub type CountMin = Sketch<Grid>;

#[derive(Clone, Copy)]
pub struct Grid {
    /// The width and the depth.
    pub shape: (u32, u32),
    /// Of all that has been counted.
    pub total: u64,
}

impl Grid {
    fn bytes(&self) -> u64 {
        (u64::from(self.shape.0) * u64::from(self.shape.1)).saturating_mul(COUNTER_BYTES as u64)
    }
}

impl Head for Grid {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn fields(&self) -> Vec<Field> {
        let (width, depth) = self.shape;
        vec![Unsigned(width.into()), Unsigned(depth.into()), Unsigned(self.total), Table(0)]
    }
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let head = Grid { shape: (dimension(input)?, dimension(input)?), total: input.unsigned()? };
    in_parts(CountMin { head, tables: Tables::default() }, 1, |sketch, _, input| {
        read_table(sketch, sketch.head.bytes(), input)
    })
}

impl CountMin {
    pub fn new(shape: (u32, u32), room: usize) -> Result<Self, NoRoom> {
        let head = Grid { shape, total: 0 };
        Ok(Self { head, tables: Tables::new(head.bytes(), room)? })
    }

    pub fn count(&self, item: &[u8]) -> u32 {
        let counters = cells(item, self.head.shape, COUNTER_BYTES).map(|at| self.tables.word(at));
        counters.fold(u32::MAX, u32::min)
    }

    /// Returns the item's new count.
    pub fn add(&mut self, item: &[u8], amount: u64) -> u32 {
        self.head.total = self.head.total.wrapping_add(amount);
        cells(item, self.head.shape, COUNTER_BYTES).fold(u32::MAX, |least, at| {
            let counter =
                self.tables.word(at).saturating_add(amount.try_into().unwrap_or(u32::MAX));
            self.tables.set_word(at, counter);
            least.min(counter)
        })
    }

    /// Makes this the weighted sum of sketches of its shape. It fails if a counter or the total
    /// would be negative or too large.
    pub fn set_to_sum(&mut self, terms: &[(&Self, i64)]) -> Option<()> {
        let sum = |of: &dyn Fn(&Self) -> i64| {
            terms
                .iter()
                .try_fold(0, |sum, &(term, weight)| of(term).checked_mul(weight)?.checked_add(sum))
        };
        self.head.total = sum(&|term| term.head.total as i64)?.try_into().ok()?;
        for at in (0..self.tables.all[0].len()).step_by(COUNTER_BYTES) {
            self.tables.set_word(at, sum(&|term| term.tables.word(at).into())?.try_into().ok()?);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn never_counts_too_few_and_seldom_far_too_many() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut sketch, mut model) = (CountMin::new((200, 7), usize::MAX).unwrap(), [0; 1_000]);
        for _ in 0..10_000 {
            let (item, amount) = (rng.usize(..1_000) >> rng.u32(..8), rng.u32(..10));
            model[item] += amount;
            assert!(sketch.add(&item.to_le_bytes(), amount.into()) >= model[item]);
        }
        let excess = (0..1_000_usize).map(|item| sketch.count(&item.to_le_bytes()) - model[item]);
        assert!(excess.filter(|&excess| u64::from(excess) > sketch.head.total / 100).count() < 10);
    }
}
