//! Combining sets that are all sorted integers, with no need to spell a member.

use crate::commands::copying::Operation;
use crate::keyspace::values::set::Set;
use crate::types::intset::IntSet;
use crate::types::sorting::Sorting;

const MIN_UNSORTED: usize = 4096;

/// `None` unless every set is of integers. A missing one is empty.
pub fn operands<'a>(sets: &[Option<Set<'a>>]) -> Option<Vec<IntSet<'a>>> {
    let as_integers = |set: &Option<Set<'a>>| match *set {
        Some(Set::Ints(integers)) => Some(integers),
        Some(_) => None,
        None => Some(IntSet::new(&[])),
    };
    sets.iter().map(as_integers).collect()
}

/// In ascending order.
pub fn combine(operation: Operation, sets: Vec<IntSet>) -> Vec<i64> {
    match operation {
        Operation::Intersection => intersection(sets).collect(),
        Operation::Union => {
            let (mut values, mut distinct) = (Vec::new(), 0);
            for (at, set) in sets.iter().enumerate() {
                values.extend(set.iter());
                // Repeats go as they pile up, so that memory follows the result and not the operands.
                if at + 1 == sets.len() || values.len() > 2 * distinct + MIN_UNSORTED {
                    values.sort_often_by(Ord::cmp);
                    values.dedup();
                    distinct = values.len();
                }
            }
            values
        }
        Operation::Difference => {
            let mut values: Vec<_> = sets[0].iter().collect();
            sets[1..].iter().for_each(|set| values.retain(|&value| set.search(value).is_err()));
            values
        }
    }
}

/// In ascending order. There is at least one set.
pub fn intersection(mut sets: Vec<IntSet<'_>>) -> impl Iterator<Item = i64> {
    sets.sort_seldom_by_key(|set| set.len());
    let smallest = sets.remove(0);
    smallest.iter().filter(move |&value| sets.iter().all(|set| set.search(value).is_ok()))
}
