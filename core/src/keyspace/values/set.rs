//! Not built yet.

use super::LargeValue;

#[derive(Clone)]
pub enum LargeSet {}

impl LargeValue for LargeSet {
    fn heap_bytes(&self) -> usize {
        match *self {}
    }

    fn is_spent(&self) -> bool {
        match *self {}
    }
}
