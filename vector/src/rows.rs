//! A table of equally wide rows, whose clones share memory.
//!
//! Rows lie in pages, and pages in books of [`BOOK_PAGES`]. Both are counted references, so a clone
//! copies one pointer for each book, and a write copies one book's pointers and one page. Growing
//! moves nothing, except while there is only one page: that doubles up to its full size. No page is
//! empty, and what lies past the last row is `T::default()`.

use std::iter;
use std::sync::Arc;

const BOOK_PAGES: usize = 128;

type Page<T> = Arc<[T]>;

/// The bytes that the allocator sets aside when it is asked for so many.
pub type Footprint = fn(usize) -> usize;

#[derive(Clone)]
pub struct Rows<T> {
    books: Vec<Arc<[Page<T>]>>,
    width: usize,
    /// A full page has two to this power of rows.
    page_shift: u32,
    len: usize,
    capacity: usize,
}

impl<T: Clone + Default> Rows<T> {
    /// A page has no more than `page_bytes`, unless a single row does.
    pub fn new(width: usize, page_bytes: usize) -> Self {
        let page_shift = (page_bytes / (width * size_of::<T>())).max(1).ilog2();
        Self { books: Vec::new(), width, page_shift, len: 0, capacity: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of a row's page, and where in that it starts.
    #[inline(always)]
    fn locate(&self, row: u32) -> (usize, usize) {
        let (row, mask) = (row as usize, (1 << self.page_shift) - 1);
        (row >> self.page_shift, (row & mask) * self.width)
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[T] {
        let (page, start) = self.locate(row);
        &self.books[page / BOOK_PAGES][page % BOOK_PAGES][start..start + self.width]
    }

    pub fn row_mut(&mut self, row: u32) -> &mut [T] {
        let ((page, start), width) = (self.locate(row), self.width);
        let book = Arc::make_mut(&mut self.books[page / BOOK_PAGES]);
        &mut Arc::make_mut(&mut book[page % BOOK_PAGES])[start..start + width]
    }

    /// Adds a row of default values.
    pub fn push(&mut self) -> &mut [T] {
        let page_rows = 1 << self.page_shift;
        if self.len == self.capacity && self.len < page_rows {
            self.resize_only_page((2 * self.len).max(1));
        } else if self.len == self.capacity {
            let page = iter::repeat_n(T::default(), page_rows * self.width).collect();
            match self.books.last_mut().filter(|book| book.len() < BOOK_PAGES) {
                Some(book) => *book = book.iter().cloned().chain([page]).collect(),
                None => self.books.push([page].into()),
            }
            self.capacity += page_rows;
        }
        self.len += 1;
        self.row_mut(self.len as u32 - 1)
    }

    /// Puts the last row in the place of this one.
    pub fn swap_remove(&mut self, row: u32) {
        self.len -= 1;
        let (last, page_rows) = (self.len as u32, 1 << self.page_shift);
        let mut moved = vec![T::default(); self.width];
        self.row_mut(last).swap_with_slice(&mut moved);
        if row != last {
            self.row_mut(row).swap_with_slice(&mut moved);
        }
        if self.len.is_multiple_of(page_rows) {
            let book = self.books.pop().expect("the row was in a book");
            self.books.extend((book.len() > 1).then(|| book[..book.len() - 1].into()));
            self.capacity = self.len;
        } else if self.len <= self.capacity / 4 {
            self.resize_only_page(self.capacity / 2);
        }
    }

    fn resize_only_page(&mut self, rows: usize) {
        let old = self.books.first().map_or(&[][..], |book| &book[0]);
        let page = (0..rows * self.width).map(|at| old.get(at).cloned().unwrap_or_default());
        self.books = vec![[page.collect()].into()];
        self.capacity = rows;
    }

    /// As if no page were shared.
    pub fn heap_bytes(&self, footprint: Footprint) -> usize {
        let pages = self.capacity.div_ceil(1 << self.page_shift);
        let books = self.books.len() * 2 * size_of::<Page<T>>();
        pages * (footprint(self.page_bytes()) + size_of::<Page<T>>()) + books
    }

    fn page_bytes(&self) -> usize {
        let counts = align_of::<T>().max(2 * size_of::<usize>());
        counts + self.capacity.min(1 << self.page_shift) * self.width * size_of::<T>()
    }

    /// Lets go of a page in each step, and gives its bytes.
    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        let bytes = self.page_bytes();
        self.books.into_iter().flat_map(|book| book.to_vec()).map(move |_| bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_clone_matches_a_copy() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut rows, mut model, mut clones) = (Rows::new(3, 96), Vec::new(), Vec::new());
        for step in 1..16_000_u32 {
            let at = rng.usize(..model.len().max(1));
            match rng.u8(..10) {
                roll if model.is_empty() || roll < if step < 6_000 { 6 } else { 1 } => {
                    let row = rows.push();
                    assert_eq!(row, [0; 3]);
                    row.fill(step);
                    model.push(step);
                }
                ..8 => {
                    rows.swap_remove(at as u32);
                    model.swap_remove(at);
                }
                _ => {
                    rows.row_mut(at as u32).fill(step);
                    model[at] = step;
                }
            }
            if step % 200 == 0 {
                clones.push((rows.clone(), model.clone()));
            }
        }
        assert!(clones.iter().any(|(rows, _)| rows.books.len() > 1));
        assert!(rows.heap_bytes(|bytes| bytes) < 300);
        for (rows, model) in clones {
            assert_eq!(rows.len(), model.len());
            (0..).zip(model).for_each(|(at, value)| assert_eq!(rows.row(at), [value; 3]));
        }
    }
}
