//! SORTBY: the first few rows in some order, out of any number.

use std::cmp::Ordering;

use super::run::{Allowance, Row};
use crate::Result;

pub struct Sorting {
    /// Each column, and whether it is descending. A row that has no value there comes last.
    pub keys: Vec<(usize, bool)>,
    pub count: usize,
    /// The order of rows that tie.
    pub is_latest_first: bool,
    /// Whether the rows that it drops are still part of the total.
    pub counts_dropped: bool,
}

/// Holds up to twice the rows that are wanted, and then sorts them and drops the worse half. From
/// then on, most rows are turned away by one comparison with the last that was kept.
pub struct Sorter<'a> {
    sorting: &'a Sorting,
    rows: Vec<Row>,
    /// The first `count` rows are in order, and no row after them is wanted.
    has_threshold: bool,
}

impl Sorting {
    fn compare(&self, one: &Row, other: &Row) -> Ordering {
        let directed =
            |order: Ordering, is_reversed| if is_reversed { order.reverse() } else { order };
        let mut orders = self.keys.iter().map(|&(column, is_descending)| {
            match (&one.values[column], &other.values[column]) {
                (Some(one), Some(other)) => directed(one.cmp(other), is_descending),
                (one, other) => other.is_some().cmp(&one.is_some()),
            }
        });
        let by_arrival = || directed(one.place.cmp(&other.place), self.is_latest_first);
        orders.find(|order| order.is_ne()).unwrap_or_else(by_arrival)
    }
}

impl<'a> Sorter<'a> {
    pub fn new(sorting: &'a Sorting) -> Self {
        Self { sorting, rows: Vec::new(), has_threshold: false }
    }

    pub fn add(&mut self, row: &mut Row, allowance: &mut Allowance) -> Result {
        let count = self.sorting.count;
        let is_too_late = || self.sorting.compare(row, &self.rows[count - 1]).is_gt();
        if count == 0 || self.has_threshold && is_too_late() {
            return Ok(());
        }
        allowance.hold(row.bytes())?;
        self.rows.push(std::mem::take(row));
        if self.rows.len() / 2 >= count {
            self.trim(allowance)?;
            self.has_threshold = true;
        }
        Ok(())
    }

    fn trim(&mut self, allowance: &mut Allowance) -> Result {
        let len = self.rows.len();
        allowance.effort.spend(len.saturating_mul(2 * (len + 1).ilog2() as usize))?;
        self.rows.sort_unstable_by(|one, other| self.sorting.compare(one, other));
        let dropped = self.rows.drain(self.sorting.count.min(len)..);
        allowance.release(dropped.map(|row| row.bytes()).sum());
        Ok(())
    }

    pub fn finish(mut self, allowance: &mut Allowance) -> Result<Vec<Row>> {
        self.trim(allowance)?;
        Ok(self.rows)
    }
}
