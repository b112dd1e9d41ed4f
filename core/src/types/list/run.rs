//! Elements back to back, with nothing around them.

use std::ops::{ControlFlow, Range};

use super::{Element, Encoded, End};

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) len: usize,
}

impl<'a> Run<'a> {
    /// The entries of a listpack from elsewhere, if each is encoded as it would be here.
    pub fn checked(bytes: &'a [u8]) -> Option<Self> {
        let (mut rest, mut len) = (bytes, 0);
        while !rest.is_empty() {
            (rest, len) = (Element::skip_checked(rest)?, len + 1);
        }
        Some(Self { bytes, len })
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn size(self) -> usize {
        self.bytes.len()
    }

    /// The elements, which are also the entries of a listpack.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Takes off the element at one end.
    #[inline]
    fn pop(&mut self, end: End) -> Option<Element<'a>> {
        self.len = self.len.checked_sub(1)?;
        Some(match end {
            End::Front => Element::split_first(&mut self.bytes),
            End::Back => Element::split_last(&mut self.bytes),
        })
    }

    /// The size of the first `count` elements, measured from the nearer end.
    #[inline]
    fn offset(mut self, count: usize) -> usize {
        let size = self.size();
        if count <= self.len / 2 {
            (0..count).for_each(|_| _ = self.pop(End::Front));
            size - self.size()
        } else {
            (count..self.len).for_each(|_| _ = self.pop(End::Back));
            self.size()
        }
    }

    /// The bytes that hold the elements at `range`.
    #[inline]
    pub(super) fn span(self, range: Range<usize>) -> Range<usize> {
        let start = self.offset(range.start);
        let rest = Self { bytes: &self.bytes[start..], len: self.len - range.start };
        start..start + rest.offset(range.len())
    }

    #[inline]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        Self { len: range.len(), bytes: &self.bytes[self.span(range)] }
    }

    /// Visits the elements at `range`, starting with the one nearest to `from`.
    #[inline]
    pub fn walk(
        self,
        range: Range<usize>,
        from: End,
        mut visit: impl FnMut(Element) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // The walk finds the range's far end by itself.
        let mut rest = self.slice(match from {
            End::Front => range.start..self.len,
            End::Back => 0..range.end,
        });
        rest.len = range.len();
        while let Some(element) = rest.pop(from) {
            visit(element)?;
        }
        ControlFlow::Continue(())
    }

    /// The bytes without the first `limit` elements from one end that equal `unwanted`, and how
    /// many that left out. `None` if there are none.
    pub(super) fn without(
        self,
        unwanted: &Encoded,
        from: End,
        limit: usize,
    ) -> Option<(Vec<u8>, usize)> {
        let (mut rest, mut gaps) = (self, Vec::new());
        while gaps.len() < limit
            && let Some(element) = rest.pop(from)
        {
            if element.equals(unwanted) {
                gaps.push(match from {
                    End::Front => self.size() - rest.size() - element.size(),
                    End::Back => rest.size(),
                });
            }
        }
        let count = Some(gaps.len()).filter(|&count| count > 0)?;
        let mut kept = Vec::with_capacity(self.size() - count * unwanted.size());
        let (mut gaps, mut at) = (gaps.into_iter(), 0);
        while let Some(gap) = from.next(&mut gaps) {
            kept.extend_from_slice(&self.bytes[at..gap]);
            at = gap + unwanted.size();
        }
        kept.extend_from_slice(&self.bytes[at..]);
        Some((kept, count))
    }
}
