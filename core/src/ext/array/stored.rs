//! An array in a snapshot or a DUMP, as Redis 8.8 has it.
//!
//! ```text
//! length  elements
//! length  1 if the cursor is not at zero, and then a length: the index before the cursor
//! for each element:
//!     length  index
//!     length  a tag, and then a string, or an integer or a double in eight bytes
//! ```
//!
//! Redis tags each element by how it keeps it in memory, but takes any as a string.

use std::borrow::Cow;

use super::array::{Array, MAX_INDEX};
use super::element::Element;
use super::numbers::spell_double;
use super::slice::SliceSize;
use crate::keyspace::values::extension::{Loading, ModuleIn, ModuleOut, Value};
use crate::types::paged::Paged;

const STRING: u64 = 0;
const INTEGER: u64 = 1;
const DOUBLE: u64 = 2;
const SHORT_STRING: u64 = 3;

struct Text<'a>(&'a [u8]);

impl Paged for Text<'_> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        self.0.page_at(start)
    }
}

/// Writes the slice that has the index `next`, or a page of it, and says whether that was the last.
/// `next` is `None` at first.
pub fn save_more(array: &Array, next: &mut Option<u64>, out: &mut dyn ModuleOut) -> bool {
    if next.is_none() {
        out.unsigned(array.count());
        out.unsigned((array.cursor > 0).into());
        array.cursor.checked_sub(1).inspect(|&newest| out.unsigned(newest));
    }
    let mut slices = array.slices_from(*next.get_or_insert(0));
    for (index, element) in slices.next().into_iter().flat_map(|(_, slice)| slice.all()) {
        if !out.is_within_string() {
            out.unsigned(index);
            out.unsigned(STRING);
        }
        // A value of more than a page is alone in its slice.
        if !element.with_text(|text| out.string(&Text(text))) {
            return false;
        }
    }
    *next = slices.next().map(|(bound, _)| bound);
    next.is_none()
}

struct LoadingArray {
    array: Array,
    count: u64,
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let (count, mut array) = (input.unsigned().filter(|&count| count > 0)?, Array::default());
    array.cursor = match input.unsigned()? {
        0 => 0,
        1 => input.unsigned()?.wrapping_add(1),
        _ => return None,
    };
    Some(Box::new(LoadingArray { array, count }))
}

impl Loading for LoadingArray {
    fn is_whole(&self) -> bool {
        self.array.count() == self.count
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        let index = input.unsigned().filter(|&index| index <= MAX_INDEX)?;
        let mut add = |element: Element| self.array.set(index, element, SliceSize::DEFAULT);
        let is_new = match input.unsigned()? {
            STRING | SHORT_STRING => add(Element::new(&input.string()?)),
            INTEGER => add(Element::Int(input.double()?.to_bits() as i64)),
            DOUBLE => add(Element::new(&spell_double(input.double()?))),
            _ => return None,
        };
        is_new.then_some(())
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>> {
        Some(Box::new(self.array))
    }
}
