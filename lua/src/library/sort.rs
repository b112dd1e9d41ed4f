//! `table.sort`.
//!
//! The sort is not stable and its comparisons can be watched, so it has to be Lua's: a quicksort
//! around the median of three, with the pivot parked next to the end, and the smaller side first.

use super::table::table_and_length;
use crate::{Error, Result, Returned, TableRef, Value, Vm};

/// Where values wait on the stack, since a comparison may take them out of the table.
const PIVOT: usize = 3;
const LEFT: usize = 4;
const RIGHT: usize = 5;

struct Sorter<'a, 'b> {
    vm: &'a mut Vm<'b>,
    table: TableRef,
    comparison: Value,
}

pub fn sort(vm: &mut Vm) -> Returned {
    let ((table, len), comparison) = (table_and_length(vm.lua)?, vm.lua.argument(2));
    if !comparison.is_nil() {
        vm.lua.function_argument(2)?;
    }
    vm.lua.keep_arguments(RIGHT);
    let (mut sorter, mut waiting) = (Sorter { vm, table, comparison }, vec![(1, i64::from(len))]);
    while let Some((low, high)) = waiting.pop() {
        if let Some(pivot) = sorter.partition(low, high)? {
            let (below, above) = ((low, pivot - 1), (pivot + 1, high));
            waiting.extend(if pivot - low < high - pivot {
                [above, below]
            } else {
                [below, above]
            });
        }
    }
    Ok(0)
}

impl Sorter<'_, '_> {
    #[inline]
    fn hold(&mut self, place: usize, index: i64) -> Value {
        let item = self.vm.lua.item(self.table, index);
        self.vm.lua.set_argument(place, item);
        item
    }

    #[inline]
    fn less(&mut self, left: Value, right: Value) -> Result<bool> {
        if self.comparison.is_nil() {
            self.vm.spend(2)?;
            self.vm.less(left, right)
        } else {
            self.vm.call(self.comparison, &[left, right]).map(Value::is_truthy)
        }
    }

    /// Stores the two values that are held, each at the index that the other came from.
    fn exchange(&mut self, left: i64, right: i64) -> Result {
        let lua = &mut *self.vm.lua;
        lua.set(self.table, (left as f64).into(), lua.argument(RIGHT))?;
        lua.set(self.table, (right as f64).into(), lua.argument(LEFT))
    }

    /// Returns whether they had to be exchanged.
    fn put_in_order(&mut self, first: i64, second: i64) -> Result<bool> {
        let (left, right) = (self.hold(LEFT, first), self.hold(RIGHT, second));
        Ok(self.less(right, left)? && self.exchange(first, second).map(|()| true)?)
    }

    /// Returns where the pivot ends up, unless the range is short enough to be sorted already.
    fn partition(&mut self, low: i64, high: i64) -> Result<Option<i64>> {
        let middle = (low + high) / 2;
        if high - low >= 1 {
            self.put_in_order(low, high)?;
        }
        if high - low >= 2 && !self.put_in_order(low, middle)? {
            self.put_in_order(middle, high)?;
        }
        if high - low < 3 {
            return Ok(None);
        }
        let (pivot, parked) = (self.hold(PIVOT, middle), high - 1);
        self.swap(middle, parked)?;
        let (mut left, mut right) = (low, parked);
        loop {
            left = self.scan(left, 1, high, pivot)?;
            right = self.scan(right, -1, low, pivot)?;
            if right < left {
                return self.swap(parked, left).map(|()| Some(left));
            }
            self.exchange(left, right)?;
        }
    }

    fn swap(&mut self, left: i64, right: i64) -> Result {
        self.hold(LEFT, left);
        self.hold(RIGHT, right);
        self.exchange(left, right)
    }

    /// Finds the next item that does not belong on the side which `step` comes from.
    #[inline(always)]
    fn scan(&mut self, mut index: i64, step: i64, bound: i64, pivot: Value) -> Result<i64> {
        loop {
            index += step;
            let item = self.hold(if step > 0 { LEFT } else { RIGHT }, index);
            let (lesser, greater) = if step > 0 { (item, pivot) } else { (pivot, item) };
            if !self.less(lesser, greater)? {
                return Ok(index);
            } else if (index - bound) * step > 0 {
                return Err(Error::new("invalid order function for sorting"));
            }
        }
    }
}
