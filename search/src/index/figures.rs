//! How much an index holds.

use super::Index;
use super::column::{Column, Values};

#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    /// With gaps.
    pub ids: usize,
    pub terms: usize,
    /// Of terms and of tags.
    pub postings: usize,
    pub posting_bytes: usize,
    /// How many lists they are in.
    pub lists: usize,
    /// Within the postings.
    pub positions: usize,
    pub position_bytes: usize,
    /// What it takes to find a term's postings.
    pub term_bytes: usize,
    /// The same for tags.
    pub tag_bytes: usize,
    pub document_bytes: usize,
    /// What it takes to find a document by its key.
    pub key_bytes: usize,
    pub sort_bytes: usize,
    pub shape_bytes: usize,
    pub vector_bytes: usize,
}

impl Index {
    /// It takes a moment for each field, whatever the number of documents.
    pub fn heap_bytes(&self) -> usize {
        let of_column = |it: &Column| size_of::<Column>() + it.value_bytes() + it.sort_bytes();
        self.documents.table_bytes()
            + self.documents.lookup_bytes()
            + self.terms.heap_bytes()
            + self.columns.iter().map(of_column).sum::<usize>()
            + self.sweep.map_or(0, |(_, bytes)| bytes)
    }

    pub fn figures(&self) -> Figures {
        let mut figures = Figures {
            ids: self.documents.end() as usize,
            terms: self.terms.len(),
            postings: self.terms.posting_count(),
            posting_bytes: self.terms.posting_bytes(),
            lists: self.terms.len(),
            positions: self.terms.positions.count,
            position_bytes: self.terms.positions.bytes,
            term_bytes: self.terms.heap_bytes() - self.terms.posting_bytes(),
            document_bytes: self.documents.table_bytes(),
            key_bytes: self.documents.lookup_bytes(),
            ..Figures::default()
        };
        for column in &self.columns {
            figures.sort_bytes += column.sort_bytes();
            match &column.values {
                Values::Tags(tags) => {
                    figures.lists += tags.len();
                    figures.postings += tags.posting_count();
                    figures.posting_bytes += tags.posting_bytes();
                    figures.tag_bytes += tags.heap_bytes() - tags.posting_bytes();
                }
                Values::Shapes(shapes) => figures.shape_bytes += shapes.heap_bytes(),
                Values::Vectors(vectors) => figures.vector_bytes += vectors.heap_bytes(),
                Values::None | Values::Numbers(_) | Values::Points(_) => {}
            }
        }
        figures
    }
}
