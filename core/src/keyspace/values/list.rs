//! Not built yet.

use super::LargeValue;

#[derive(Clone)]
pub enum LargeList {}

impl LargeValue for LargeList {
    fn heap_bytes(&self) -> usize {
        match *self {}
    }

    fn is_spent(&self) -> bool {
        match *self {}
    }
}
