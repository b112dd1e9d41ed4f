//! Lists: inline up to `list-max-listpack-size`, then in chunks of that size.
//!
//! A list moves back inline once it is one chunk of half that size, so that pushing and popping
//! at the threshold does not convert it each time. A chunked list keeps the settings that it was
//! made under.

use std::ops::{ControlFlow, Range};

use super::{Editor, Form, Large, LargeValue, Record, ValueType, View};
use crate::keyspace::Entry;
use crate::types::buffer::{Buffer, total_len};
use crate::types::list::{Chunked, Element, Encoded, End, Limit, Run, inline};

pub type LargeList = Chunked;

impl LargeValue for LargeList {
    #[inline]
    fn heap_bytes(&self) -> usize {
        Chunked::heap_bytes(self)
    }

    #[inline]
    fn is_spent(&self) -> bool {
        self.len() == 0
    }
}

#[derive(Clone, Copy)]
pub enum List<'a> {
    Inline(Run<'a>),
    Chunked(&'a Chunked),
}

impl<'a> View<'a> for List<'a> {
    const TYPE: ValueType = ValueType::List;

    #[inline]
    fn new(record: &'a Record) -> Self {
        match record.as_boxed() {
            Some(Large::List(list)) => Self::Chunked(list),
            _ => Self::Inline(inline::read(record.bytes())),
        }
    }
}

impl List<'_> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Inline(run) => run.len(),
            Self::Chunked(list) => list.len(),
        }
    }

    #[inline]
    fn walk(self, range: Range<usize>, from: End, visit: impl FnMut(Element) -> ControlFlow<()>) {
        _ = match self {
            Self::Inline(run) => run.walk(range, from, visit),
            Self::Chunked(list) => list.walk(range, from, visit),
        };
    }

    /// Visits the elements at `range`, starting with the one nearest to `from`.
    #[inline]
    pub fn for_each(self, range: Range<usize>, from: End, mut visit: impl FnMut(&[u8])) {
        self.walk(range, from, |element| {
            element.with_text(&mut visit);
            ControlFlow::Continue(())
        });
    }

    /// Visits the position of each element that equals `text`, among the first `reach` from one end.
    pub fn search(
        self,
        text: &[u8],
        from: End,
        reach: usize,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) {
        let (wanted, len, mut passed) = (Encoded::new(text), self.len(), 0);
        self.walk(from.range(reach, len), from, |element| {
            if element.equals(&wanted) {
                visit(from.position(passed, len))?;
            }
            passed += 1;
            ControlFlow::Continue(())
        });
    }

    /// The position of the first element from one end that equals `text`.
    pub fn find(self, text: &[u8], from: End) -> Option<usize> {
        let mut found = None;
        self.search(text, from, usize::MAX, |position| {
            found = Some(position);
            ControlFlow::Break(())
        });
        found
    }
}

pub struct ListMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for ListMut<'a> {
    const TYPE: ValueType = ValueType::List;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Record::inline(key, Form::List as u8, &[], None)
    }
}

enum Storage<'a> {
    Inline(&'a mut Record),
    Chunked(&'a mut Chunked),
}

impl ListMut<'_> {
    #[inline(always)]
    pub fn view(&self) -> List<'_> {
        List::new(self.entry.record())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.view().len()
    }

    /// Pushes each of `texts` in turn.
    #[inline]
    pub fn push(&mut self, end: End, texts: &[&[u8]]) {
        match self.storage_for(texts) {
            Storage::Inline(record) => inline::push(record, end, texts),
            Storage::Chunked(list) => texts.iter().for_each(|text| list.push(end, text)),
        }
    }

    /// Fills an empty list, in the form that suits the whole of it.
    pub fn fill<'t>(&mut self, texts: impl Iterator<Item = &'t [u8]>) {
        let mut list = self.to_chunked(inline::read(&[]));
        texts.for_each(|text| list.push(End::Back, text));
        self.entry.record_mut().set_boxed(Large::List(list));
        self.inline_if_within(self.limit());
    }

    /// Puts `text` on one side of the element at `index`.
    pub fn insert(&mut self, index: usize, side: End, text: &[u8]) {
        let at = index + usize::from(side == End::Back);
        match self.storage_for(&[text]) {
            Storage::Inline(record) => inline::splice(record, at..at, Some(&Encoded::new(text))),
            Storage::Chunked(list) => list.insert(index, side, text),
        }
    }

    pub fn set(&mut self, index: usize, text: &[u8]) {
        match self.storage_for(&[text]) {
            Storage::Inline(record) => {
                inline::splice(record, index..index + 1, Some(&Encoded::new(text)));
            }
            Storage::Chunked(list) => list.set(index, text),
        }
        self.after_shrinking();
    }

    /// Removes `count` elements at one end, which must be there.
    #[inline]
    pub fn discard(&mut self, end: End, count: usize) {
        self.cut(end, count);
        self.after_shrinking();
    }

    /// Removes all but the elements at `range`.
    pub fn keep(&mut self, range: Range<usize>) {
        self.cut(End::Back, self.len() - range.end);
        self.discard(End::Front, range.start);
    }

    /// Moves the element at one end, which is `text`, to either end.
    pub fn rotate(&mut self, from: End, to: End, text: &[u8]) {
        self.cut(from, 1);
        self.push(to, &[text]);
        self.after_shrinking();
    }

    /// Removes the first `limit` elements from one end that equal `text`, and says how many went.
    pub fn remove_equal(&mut self, text: &[u8], from: End, limit: usize) -> usize {
        let Some(first) = self.view().find(text, from) else { return 0 };
        let unwanted = Encoded::new(text);
        let removed = match self.storage() {
            Storage::Inline(record) => inline::remove_equal(record, &unwanted, from, limit),
            Storage::Chunked(list) => list.remove_equal(&unwanted, from, limit, first),
        };
        self.after_shrinking();
        removed
    }

    #[inline]
    fn cut(&mut self, end: End, count: usize) {
        let range = end.range(count, self.len());
        match self.storage() {
            Storage::Inline(record) => inline::splice(record, range, None),
            Storage::Chunked(list) => list.discard(end, count),
        }
    }

    #[inline]
    fn limit(&self) -> Limit {
        Limit::new(self.entry.config().list_max_size)
    }

    #[inline]
    fn storage(&mut self) -> Storage<'_> {
        let record = self.entry.record_mut();
        if !record.is_boxed() {
            return Storage::Inline(record);
        }
        let Some(Large::List(list)) = record.as_boxed_mut() else {
            unreachable!("the entry holds a list");
        };
        Storage::Chunked(list)
    }

    /// Storage that can take `texts` as well. Like Redis, this judges them by their plain length.
    #[inline]
    fn storage_for(&mut self, texts: &[&[u8]]) -> Storage<'_> {
        if let List::Inline(run) = self.view() {
            let (size, len) = (run.size() + total_len(texts), run.len() + texts.len());
            if len > inline::MAX_LEN || !self.limit().allows(size, len) {
                let list = self.to_chunked(run);
                self.entry.record_mut().set_boxed(Large::List(list));
            }
        }
        self.storage()
    }

    fn to_chunked(&self, run: Run) -> Chunked {
        Chunked::new(run, self.limit(), self.entry.config().list_compress_depth)
    }

    #[inline]
    fn after_shrinking(&mut self) {
        self.inline_if_within(self.limit().halved());
    }

    #[inline]
    fn inline_if_within(&mut self, limit: Limit) {
        if let List::Chunked(list) = self.view()
            && list.is_one_chunk_within(limit)
        {
            let mut bytes = Vec::new();
            list.with_chunk(0, |run| inline::assign(&mut bytes, run));
            self.entry.record_mut().set_inline(Form::List as u8, &bytes);
        }
    }
}
