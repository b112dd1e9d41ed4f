//! The fields of RediSearch's records, in which most strings end with a NUL.

use std::slice;

use crate::formats::rdb::record::Cell;

#[derive(Default)]
pub struct CellsOut(pub Vec<Cell>);

impl CellsOut {
    pub fn number(&mut self, number: u64) {
        self.0.push(Cell::Unsigned(number));
    }

    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub fn double(&mut self, number: f64) {
        self.0.push(Cell::Double(number));
    }

    /// With no NUL.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.push(Cell::Text(bytes.into()));
    }

    pub fn text(&mut self, text: &[u8]) {
        self.0.push(Cell::Text([text, b"\0"].concat()));
    }

    pub fn optional_text(&mut self, text: Option<&[u8]>) {
        self.number(text.is_some().into());
        text.into_iter().for_each(|text| self.text(text));
    }

    pub fn texts<'a>(&mut self, texts: impl ExactSizeIterator<Item = &'a [u8]>) {
        self.count(texts.len());
        texts.for_each(|text| self.text(text));
    }
}

/// Each gives `None` if the next field is missing or of another type.
pub struct CellsIn<'a>(pub slice::Iter<'a, Cell>);

impl<'a> CellsIn<'a> {
    pub fn number(&mut self) -> Option<u64> {
        if let Cell::Unsigned(number) = self.0.next()? { Some(*number) } else { None }
    }

    pub fn double(&mut self) -> Option<f64> {
        if let Cell::Double(number) = self.0.next()? { Some(*number) } else { None }
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        if let Cell::Text(bytes) = self.0.next()? { Some(bytes) } else { None }
    }

    pub fn text(&mut self) -> Option<&'a [u8]> {
        self.bytes()?.strip_suffix(b"\0")
    }

    pub fn optional_text(&mut self) -> Option<Option<&'a [u8]>> {
        if self.number()? == 0 { Some(None) } else { self.text().map(Some) }
    }

    /// A count, and so many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    /// A number that is a position in `choices`.
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(usize::try_from(self.number()?).ok()?).copied()
    }
}
