//! Sorting that does not copy the standard library's code for each type and each order.
//!
//! A copy takes 5 to 10 KB, which a page has to download. So a sort that is seldom long, or seldom
//! run, goes through one shared copy that orders indexes. The others keep a copy of their own, except
//! in the `small` build.

use std::cmp::Ordering;

/// Up to this many items are sorted in place, with no allocation.
const FEW: usize = 12;

pub trait Sorting<T> {
    /// Stable, and two or three times slower than `sort_by`.
    fn sort_seldom_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn sort_seldom_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_seldom_by(|left, right| key(left).cmp(&key(right)));
    }

    /// As `sort_unstable_by`.
    fn sort_often_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// As `select_nth_unstable_by`.
    fn select_by(&mut self, index: usize, compare: impl Fn(&T, &T) -> Ordering);
}

impl<T> Sorting<T> for [T] {
    fn sort_seldom_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        sort(self.len(), &mut Pair { items: self, compare });
    }

    #[inline]
    fn sort_often_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if cfg!(feature = "small") {
            self.sort_seldom_by(compare);
        } else {
            self.sort_unstable_by(compare);
        }
    }

    #[inline]
    fn select_by(&mut self, index: usize, compare: impl Fn(&T, &T) -> Ordering) {
        if cfg!(feature = "small") {
            self.sort_seldom_by(compare);
        } else {
            self.select_nth_unstable_by(index, compare);
        }
    }
}

/// Items that are known only by their places.
trait Places {
    fn compare(&self, left: usize, right: usize) -> Ordering;
    fn swap(&mut self, left: usize, right: usize);
}

struct Pair<'a, T, F> {
    items: &'a mut [T],
    compare: F,
}

impl<T, F: Fn(&T, &T) -> Ordering> Places for Pair<'_, T, F> {
    fn compare(&self, left: usize, right: usize) -> Ordering {
        (self.compare)(&self.items[left], &self.items[right])
    }

    fn swap(&mut self, left: usize, right: usize) {
        self.items.swap(left, right);
    }
}

#[inline(never)]
fn sort(len: usize, places: &mut dyn Places) {
    if len <= FEW {
        for mut at in 1..len {
            while at > 0 && places.compare(at - 1, at).is_gt() {
                places.swap(at - 1, at);
                at -= 1;
            }
        }
        return;
    }
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_unstable_by(|&left, &right| places.compare(left, right).then(left.cmp(&right)));
    // Each cycle of the permutation is followed once. A place that is done is its own source.
    for start in 0..len {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start || source == at {
                break;
            }
            places.swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_sort_agrees_with_the_stable_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in (0..4 * FEW).chain([1000]) {
            let mut items: Vec<_> = (0..len).map(|place| (rng.usize(..=len / 2), place)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.sort_seldom_by_key(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
