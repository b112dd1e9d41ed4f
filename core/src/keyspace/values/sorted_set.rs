//! Not built yet.

use super::LargeValue;

#[derive(Clone)]
pub enum LargeSortedSet {}

impl LargeValue for LargeSortedSet {
    fn heap_bytes(&self) -> usize {
        match *self {}
    }

    fn is_spent(&self) -> bool {
        match *self {}
    }
}
