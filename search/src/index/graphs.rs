//! The graphs of an index's vector fields, which are too slow to build at each opening.

use super::Index;
use super::column::Values;
use crate::fields::{Outline, VectorField};

impl Index {
    fn vector_fields(&mut self) -> impl Iterator<Item = (usize, &mut VectorField)> {
        self.columns.iter_mut().enumerate().filter_map(|(at, column)| match &mut column.values {
            Values::Vectors(vectors) => Some((at, vectors)),
            _ => None,
        })
    }

    /// See [`VectorField::expect_graph`]. A field of another kind has no use for the outline.
    pub fn expect_graph(&mut self, field: usize, outline: Outline) {
        if let Some((_, vectors)) = self.vector_fields().find(|(at, _)| *at == field) {
            vectors.expect_graph(outline);
        }
    }

    /// See [`VectorField::restore_graph`].
    pub fn restore_graphs(&mut self) {
        self.vector_fields().for_each(|(_, vectors)| vectors.restore_graph());
    }

    /// See [`VectorField::take_insertions`].
    pub fn take_insertions(&mut self) -> u64 {
        self.vector_fields().map(|(_, vectors)| vectors.take_insertions()).sum()
    }
}
