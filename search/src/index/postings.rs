//! A term, and the documents that have it.
//!
//! One buffer holds the term's text and then a posting for each document, by rising id. A posting
//! starts with a varint: the step from the last id, shifted over two bits that tell its form.
//!
//! | form | what follows | it stands for |
//! |---|---|---|
//! | `BARE` | nothing | one occurrence, in the usual field, at no known position |
//! | `SINGLE` | the position | one occurrence, in the usual field |
//! | `FULL` | the frequency, the fields, a length, and steps between positions | anything else |
//!
//! The usual field is that of the first posting. A long list also notes where each run of
//! [`SKIP_RUN`] postings starts, so that a reader can jump.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use super::renumbering::Renumbering;
use crate::DocId;
use crate::schema::FieldMask;

const BARE: u64 = 0;
const SINGLE: u64 = 1;
const FULL: u64 = 2;
const SKIP_RUN: u32 = 32;

/// Past the last document.
pub const END: DocId = DocId::MAX;

#[derive(Clone, Copy)]
struct Skip {
    /// The id before the run.
    after: DocId,
    offset: usize,
}

#[derive(Clone, Default)]
struct Skips(Vec<Skip>);

#[derive(Clone)]
pub struct Postings {
    bytes: Vec<u8>,
    /// Most lists are short, and pay one word for this.
    skips: Option<Box<Skips>>,
    text_len: u32,
    len: u32,
    last: DocId,
    usual_bit: u8,
}

/// How a term occurs in one document.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub frequency: u32,
    pub fields: FieldMask,
    /// In rising order.
    pub positions: &'a [u32],
}

impl Occurrence<'_> {
    pub const BARE: Self = Self { frequency: 1, fields: 1, positions: &[] };
}

/// Of positions.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: usize,
    pub bytes: usize,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, positions: &[u32]) {
        self.count += positions.len();
        self.bytes += coded_len(positions);
    }
}

fn steps(positions: &[u32]) -> impl Iterator<Item = u64> {
    positions
        .iter()
        .scan(0, |last, &position| Some((position - mem::replace(last, position)).into()))
}

#[inline]
fn coded_len(positions: &[u32]) -> usize {
    steps(positions).map(|step| (step | 1).ilog2() as usize / 7 + 1).sum()
}

impl Postings {
    pub fn new(text: &[u8]) -> Self {
        let mut bytes = Vec::with_capacity((text.len() + 4).next_multiple_of(8));
        bytes.extend_from_slice(text);
        Self { bytes, skips: None, text_len: text.len() as u32, len: 0, last: 0, usual_bit: 0 }
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.text_len as usize]
    }

    /// It counts documents that are gone, until the next sweep.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn heap_bytes(&self) -> usize {
        let skips = |skips: &Skips| size_of::<Skips>() + skips.0.capacity() * size_of::<Skip>();
        self.bytes.capacity() + self.skips.as_deref().map_or(0, skips)
    }

    /// `doc` must be above all that are there, or else it is the last one again, and is passed over.
    pub fn push(&mut self, doc: DocId, Occurrence { frequency, fields, positions }: Occurrence) {
        if self.len == 0 {
            self.usual_bit = fields.trailing_zeros() as u8;
        } else if doc == self.last {
            return;
        }
        let is_usual = frequency == 1 && fields == 1 << self.usual_bit;
        match positions {
            [] if is_usual => self.begin(doc, BARE),
            [position] if is_usual => {
                self.begin(doc, SINGLE);
                self.write((*position).into());
            }
            _ => {
                self.begin(doc, FULL);
                // The low bit of the frequency says whether there are fields past the 64th.
                let high_fields = (fields >> 64) as u64;
                self.write(u64::from(frequency) << 1 | u64::from(high_fields != 0));
                self.write(fields as u64);
                if high_fields != 0 {
                    self.write(high_fields);
                }
                self.write(coded_len(positions) as u64);
                steps(positions).for_each(|step| self.write(step));
            }
        }
    }

    #[inline]
    fn begin(&mut self, doc: DocId, form: u64) {
        if self.len > 0 && self.len.is_multiple_of(SKIP_RUN) {
            let skip = Skip { after: self.last, offset: self.bytes.len() };
            self.skips.get_or_insert_default().0.push(skip);
        }
        self.write(u64::from(doc - self.last) << 2 | form);
        (self.last, self.len) = (doc, self.len + 1);
    }

    #[inline]
    fn write(&mut self, mut number: u64) {
        loop {
            if self.bytes.len() == self.bytes.capacity() {
                // Doubling would leave a quarter of the index unused.
                self.bytes.reserve_exact((self.bytes.len() / 4).next_multiple_of(8).max(8));
            }
            if number < 0x80 {
                return self.bytes.push(number as u8);
            }
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
    }

    /// The same under new ids, less the documents that are gone, and the positions that those had.
    pub fn renumbered(&self, renumbering: &Renumbering) -> (Self, Tally) {
        let (mut kept, mut dropped) = (Self::new(self.text()), Tally::default());
        let (mut reader, mut positions) = (Reader::new(Cow::Borrowed(self)), Vec::new());
        while reader.doc != END {
            positions.clear();
            reader.add_positions(&mut positions);
            let Reader { frequency, fields, .. } = reader;
            match renumbering.get(reader.doc) {
                Some(doc) => {
                    kept.push(doc, Occurrence { frequency, fields, positions: &positions })
                }
                None => dropped.add(&positions),
            }
            reader.advance();
        }
        (kept, dropped)
    }
}

/// A place in a list. It starts at the first posting.
pub struct Reader<'a> {
    list: Cow<'a, Postings>,
    /// Where the next posting starts.
    offset: usize,
    /// The first skip that may lie ahead.
    next_skip: usize,
    usual_field: FieldMask,
    pub doc: DocId,
    pub frequency: u32,
    pub fields: FieldMask,
    positions: Range<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(list: Cow<'a, Postings>) -> Self {
        let (offset, usual_field) = (list.text_len as usize, 1 << list.usual_bit);
        let (next_skip, doc, frequency, fields, positions) = Default::default();
        let mut reader =
            Self { list, offset, next_skip, usual_field, doc, frequency, fields, positions };
        reader.advance();
        reader
    }

    pub fn list(&self) -> &Postings {
        &self.list
    }

    #[inline]
    pub fn advance(&mut self) {
        self.read_on_to(0);
    }

    /// Moves to the first document from `target` on, if it is not there or beyond already.
    #[inline]
    pub fn seek(&mut self, target: DocId) {
        if self.doc >= target {
            return;
        }
        if let Some(Skips(skips)) = self.list.skips.as_deref()
            && skips.get(self.next_skip).is_some_and(|skip| skip.after < target)
        {
            self.next_skip += gallop(&skips[self.next_skip..], |skip| skip.after < target);
            let skip = skips[self.next_skip - 1];
            if skip.offset > self.offset {
                (self.doc, self.offset) = (skip.after, skip.offset);
            }
        }
        self.read_on_to(target);
    }

    /// Reads at least one posting. Of those before `target`, it reads only enough to pass them.
    #[inline(always)]
    fn read_on_to(&mut self, target: DocId) {
        let (list, mut doc, mut at) = (&*self.list, self.doc, self.offset);
        let bytes = &list.bytes[..];
        while at < bytes.len() {
            let head = read(bytes, &mut at);
            doc += (head >> 2) as DocId;
            let mut start = at;
            if head & 3 == FULL {
                let frequency = read(bytes, &mut at);
                (self.frequency, self.fields) =
                    ((frequency >> 1) as u32, read(bytes, &mut at).into());
                if frequency & 1 == 1 {
                    self.fields |= FieldMask::from(read(bytes, &mut at)) << 64;
                }
                let length = read(bytes, &mut at) as usize;
                (start, at) = (at, at + length);
            } else if head & 3 == SINGLE {
                read(bytes, &mut at);
            }
            if doc >= target {
                if head & 3 != FULL {
                    (self.frequency, self.fields) = (1, self.usual_field);
                }
                (self.doc, self.offset, self.positions) = (doc, at, start..at);
                return;
            }
        }
        (self.doc, self.offset) = (END, at);
    }

    #[inline]
    pub fn add_positions(&self, positions: &mut Vec<u32>) {
        let (bytes, mut at, mut position) = (&self.list.bytes[..], self.positions.start, 0);
        while at < self.positions.end {
            position += read(bytes, &mut at) as u32;
            positions.push(position);
        }
    }
}

/// As `partition_point`, and quicker when that is near the start.
#[inline]
pub fn gallop<T>(items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let mut reach = 2;
    while items.get(reach).is_some_and(&is_before) {
        reach *= 2;
    }
    items[..reach.min(items.len())].partition_point(is_before)
}

#[inline(always)]
fn read(bytes: &[u8], at: &mut usize) -> u64 {
    // Whether a number takes one byte or two is a toss-up, so those are told apart with no branch.
    if let Some(&[low, high]) = bytes.get(*at..*at + 2)
        && low & high < 0x80
    {
        let is_long = low >> 7;
        *at += 1 + usize::from(is_long);
        return u64::from(low & 0x7f) | u64::from(high * is_long) << 7;
    }
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = bytes[*at];
        *at += 1;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_finds_what_was_pushed_from_any_place() {
        let mut rng = fastrand::Rng::with_seed(2);
        let (mut list, mut model, mut doc) = (Postings::new(b"word"), Vec::new(), 0);
        for _ in 0..2000 {
            let mut positions: Vec<u32> = (0..rng.u8(..3)).map(|_| rng.u32(..100_000)).collect();
            positions.sort_unstable();
            let fields = [1 << 70, 1 << 70, 5, FieldMask::MAX][rng.usize(..4)];
            let frequency = [1, 1, 2, u32::MAX][rng.usize(..4)];
            list.push(doc, Occurrence { frequency, fields, positions: &positions });
            model.push((doc, frequency, fields, positions));
            doc += rng.u32(1..300);
        }
        assert_eq!((list.text(), list.len()), (&b"word"[..], 2000));
        for stride in [2, 200, 40_000] {
            let (mut reader, mut target) = (Reader::new(Cow::Borrowed(&list)), 0);
            while let Some(expected) = model.get(model.partition_point(|it| it.0 < target)) {
                reader.seek(target);
                let mut positions = Vec::new();
                reader.add_positions(&mut positions);
                assert_eq!(&(reader.doc, reader.frequency, reader.fields, positions), expected);
                target = reader.doc + rng.u32(..stride);
            }
            reader.seek(target);
            assert_eq!(reader.doc, END);
        }
    }
}
