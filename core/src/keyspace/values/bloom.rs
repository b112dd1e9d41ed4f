//! Not built yet.

use super::LargeValue;

#[derive(Clone)]
pub enum LargeBloom {}

impl LargeValue for LargeBloom {
    fn heap_bytes(&self) -> usize {
        match *self {}
    }

    fn is_spent(&self) -> bool {
        match *self {}
    }
}
