//! Not built yet.

use super::LargeValue;

#[derive(Clone)]
pub enum LargeStream {}

impl LargeValue for LargeStream {
    fn heap_bytes(&self) -> usize {
        match *self {}
    }

    fn is_spent(&self) -> bool {
        match *self {}
    }
}
