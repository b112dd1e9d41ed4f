//! The first few of many, by some order.
//!
//! Items gather until there are twice as many as are wanted, and then the worse half goes. The last
//! one kept is the bar for all that follow, so most cost one comparison.

use std::cmp::Ordering;

/// Selecting among fewer would cost more in calls than it saves.
const MIN_SPARE: usize = 16;

pub struct Best<T, F> {
    items: Vec<T>,
    count: usize,
    /// Whether `items[count - 1]` is the worst of the first `count`.
    has_bar: bool,
    order: F,
}

impl<T, F: Fn(&T, &T) -> Ordering> Best<T, F> {
    pub fn new(count: usize, order: F) -> Self {
        let items = Vec::with_capacity(count.min(MIN_SPARE) + MIN_SPARE);
        Self { items, count, has_bar: false, order }
    }

    #[inline]
    pub fn offer(&mut self, item: T) {
        if self.count == 0
            || self.has_bar && (self.order)(&item, &self.items[self.count - 1]).is_ge()
        {
            return;
        }
        self.items.push(item);
        if self.items.len() == self.count.saturating_add(self.count.max(MIN_SPARE)) {
            self.items.select_nth_unstable_by(self.count - 1, &self.order);
            self.items.truncate(self.count);
            self.has_bar = true;
        }
    }

    pub fn into_sorted(mut self) -> Vec<T> {
        self.items.sort_unstable_by(&self.order);
        self.items.truncate(self.count);
        self.items
    }
}
