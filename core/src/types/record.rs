//! A key and its value in one allocation, behind one thin pointer.
//!
//! ```text
//! header  key length  payload length  [deadline]  key  payload
//!   4       1 or 4        1 or 4          8
//! ```
//!
//! The header holds the flags below, a 4-bit tag for the owner's use and a 24-bit access stamp.
//! The payload is either bytes or, when `BOXED` is set, a `Box<B>` that the record owns. A 16-byte
//! key with a 32-byte value and a deadline is 62 bytes: one cache line and one allocation.
//!
//! Invariants: every byte up to the end of the payload is initialised; the allocation has
//! `size_class` of that many bytes; lengths are `WIDE` exactly when one exceeds a byte. Fields are
//! unaligned and are read as such.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::slice;

use super::allocation::footprint;
use super::buffer::{Buffer, total_len};
use super::prefetch::prefetch;

const TAG_MASK: u32 = 0x0f;
const BOXED: u32 = 1 << 4;
const HAS_DEADLINE: u32 = 1 << 5;
const WIDE: u32 = 1 << 6;
const EPOCH: u32 = 1 << 7;
const ACCESS_SHIFT: u32 = 8;

const HEADER_BYTES: usize = 4;
const DEADLINE_BYTES: usize = 8;

/// Access stamps wrap around at this mask.
pub const ACCESS_MASK: u32 = u32::MAX >> ACCESS_SHIFT;

pub struct Record<B> {
    start: NonNull<u8>,
    owns: PhantomData<Box<B>>,
}

// SAFETY: a record is the only owner of its allocation and of its box, as a `Box<B>` would be.
unsafe impl<B: Send> Send for Record<B> {}
// SAFETY: nothing is written through a shared reference.
unsafe impl<B: Sync> Sync for Record<B> {}

/// Where the parts of a record are.
#[derive(Clone, Copy)]
struct Shape {
    key_at: usize,
    key_len: usize,
    payload_len: usize,
}

impl Shape {
    #[inline]
    fn new(header: u32, key_len: usize, payload_len: usize) -> Self {
        let lengths = if header & WIDE == 0 { 2 } else { 8 };
        let deadline = if header & HAS_DEADLINE == 0 { 0 } else { DEADLINE_BYTES };
        Self { key_at: HEADER_BYTES + lengths + deadline, key_len, payload_len }
    }

    #[inline]
    fn payload_at(self) -> usize {
        self.key_at + self.key_len
    }

    #[inline]
    fn layout(self) -> Layout {
        let size = size_class(self.payload_at() + self.payload_len);
        Layout::from_size_align(size, 1).expect("a record is far smaller than the address space")
    }
}

/// Rounds up as allocators do, so that a small change in length needs no new allocation.
#[inline]
fn size_class(len: usize) -> usize {
    let step = if len <= 128 { 8 } else { 1 << (len.ilog2() - 3) };
    (len + step - 1) & !(step - 1)
}

#[inline]
fn width_flag(key_len: usize, payload_len: usize) -> u32 {
    if (key_len | payload_len) > usize::from(u8::MAX) { WIDE } else { 0 }
}

/// # Safety
/// `to` must be valid for writing `total_len(parts)` bytes, and overlap none of them.
#[inline]
unsafe fn write_parts(mut to: *mut u8, parts: &[&[u8]]) {
    for part in parts {
        // SAFETY: by this function's contract.
        unsafe {
            ptr::copy_nonoverlapping(part.as_ptr(), to, part.len());
            to = to.add(part.len());
        }
    }
}

impl<B> Record<B> {
    #[inline]
    pub fn inline(key: &[u8], tag: u8, payload: &[u8], deadline: Option<u64>) -> Self {
        Self::allocate(u32::from(tag) & TAG_MASK, deadline, key, &[payload])
    }

    pub fn boxed(key: &[u8], value: B, deadline: Option<u64>) -> Self {
        Self::with_box(0, deadline, key, Box::new(value))
    }

    fn with_box(header: u32, deadline: Option<u64>, key: &[u8], value: Box<B>) -> Self {
        let mut record = Self::allocate(header, deadline, key, &[&[0; size_of::<usize>()]]);
        // SAFETY: the payload is as long as a pointer.
        unsafe { record.payload_ptr().cast::<*mut B>().write_unaligned(Box::into_raw(value)) };
        record.set_header(record.header() | BOXED);
        record
    }

    /// Makes an inline record that keeps only the tag, the epoch and the access stamp of `header`.
    #[inline]
    fn allocate(header: u32, deadline: Option<u64>, key: &[u8], payload: &[&[u8]]) -> Self {
        let payload_len = total_len(payload);
        let header = header & !(BOXED | HAS_DEADLINE | WIDE)
            | width_flag(key.len(), payload_len)
            | deadline.map_or(0, |_| HAS_DEADLINE);
        let shape = Shape::new(header, key.len(), payload_len);
        let layout = shape.layout();
        // SAFETY: the layout is never empty, and every write is within the shape it was made from.
        unsafe {
            let start = NonNull::new(alloc::alloc(layout))
                .unwrap_or_else(|| alloc::handle_alloc_error(layout));
            let mut record = ManuallyDrop::new(Self { start, owns: PhantomData });
            record.set_header(header);
            record.write_lengths(shape);
            if let Some(deadline) = deadline {
                record.at(shape.key_at - DEADLINE_BYTES).cast::<u64>().write_unaligned(deadline);
            }
            write_parts(record.at(shape.key_at), &[key]);
            write_parts(record.at(shape.payload_at()), payload);
            ManuallyDrop::into_inner(record)
        }
    }

    #[inline]
    fn at(&self, offset: usize) -> *mut u8 {
        self.start.as_ptr().wrapping_add(offset)
    }

    #[inline]
    fn header(&self) -> u32 {
        // SAFETY: every record begins with a header.
        unsafe { self.at(0).cast::<u32>().read_unaligned() }
    }

    #[inline]
    fn set_header(&mut self, header: u32) {
        // SAFETY: every record begins with a header.
        unsafe { self.at(0).cast::<u32>().write_unaligned(header) }
    }

    #[inline(always)]
    fn shape(&self) -> Shape {
        let header = self.header();
        let lengths = self.at(HEADER_BYTES);
        // SAFETY: two lengths follow the header, in the width that it names.
        let [key_len, payload_len] = unsafe {
            if header & WIDE == 0 {
                lengths.cast::<[u8; 2]>().read().map(usize::from)
            } else {
                lengths.cast::<[u32; 2]>().read_unaligned().map(|len| len as usize)
            }
        };
        Shape::new(header, key_len, payload_len)
    }

    /// # Safety
    /// The allocation must have `shape`'s layout, and the header its width.
    #[inline]
    unsafe fn write_lengths(&mut self, shape: Shape) {
        let lengths = [shape.key_len, shape.payload_len];
        let to = self.at(HEADER_BYTES);
        // SAFETY: by this function's contract.
        unsafe {
            if self.header() & WIDE == 0 {
                to.cast::<[u8; 2]>().write(lengths.map(|len| len as u8));
            } else {
                let narrow = |len| u32::try_from(len).expect("arguments are limited below 4 GB");
                to.cast::<[u32; 2]>().write_unaligned(lengths.map(narrow));
            }
        }
    }

    #[inline]
    fn payload_ptr(&self) -> *mut u8 {
        self.at(self.shape().payload_at())
    }

    #[inline(always)]
    fn box_ptr(&self) -> Option<*mut B> {
        // SAFETY: the payload of a boxed record is a pointer.
        self.is_boxed().then(|| unsafe { self.payload_ptr().cast::<*mut B>().read_unaligned() })
    }

    /// Moves the box out, leaving an inline record of meaningless bytes.
    pub fn take_box(&mut self) -> Option<Box<B>> {
        let pointer = self.box_ptr()?;
        self.set_header(self.header() & !BOXED);
        // SAFETY: the pointer came from `Box::into_raw`, and the record has just given it up.
        Some(unsafe { Box::from_raw(pointer) })
    }

    #[inline]
    pub fn is_boxed(&self) -> bool {
        self.header() & BOXED != 0
    }

    #[inline]
    pub fn key(&self) -> &[u8] {
        let shape = self.shape();
        // SAFETY: the key is initialised and lives as long as the record.
        unsafe { slice::from_raw_parts(self.at(shape.key_at), shape.key_len) }
    }

    #[inline]
    pub fn as_boxed(&self) -> Option<&B> {
        // SAFETY: the record owns the box, so it lives as long as this borrow.
        self.box_ptr().map(|pointer| unsafe { &*pointer })
    }

    #[inline]
    pub fn as_boxed_mut(&mut self) -> Option<&mut B> {
        // SAFETY: the record owns the box, and is borrowed exclusively.
        self.box_ptr().map(|pointer| unsafe { &mut *pointer })
    }

    /// What the owner said that the inline bytes mean.
    #[inline]
    pub fn tag(&self) -> u8 {
        (self.header() & TAG_MASK) as u8
    }

    #[inline]
    pub fn set_tag(&mut self, tag: u8) {
        self.set_header(self.header() & !TAG_MASK | u32::from(tag) & TAG_MASK);
    }

    /// A bit for the owner's use, which tells the records that a snapshot has yet to get.
    #[inline]
    pub fn epoch(&self) -> bool {
        self.header() & EPOCH != 0
    }

    #[inline]
    pub fn set_epoch(&mut self, epoch: bool) {
        self.set_header(self.header() & !EPOCH | if epoch { EPOCH } else { 0 });
    }

    #[inline]
    pub fn access(&self) -> u32 {
        self.header() >> ACCESS_SHIFT
    }

    #[inline]
    pub fn set_access(&mut self, stamp: u32) {
        // Skipping an equal stamp keeps the cache line clean.
        if self.access() != stamp {
            self.set_header(self.header() & ((1 << ACCESS_SHIFT) - 1) | stamp << ACCESS_SHIFT);
        }
    }

    #[inline(always)]
    fn deadline_ptr(&self) -> Option<*mut u64> {
        (self.header() & HAS_DEADLINE != 0)
            .then(|| self.at(self.shape().key_at - DEADLINE_BYTES).cast())
    }

    /// Unix time in milliseconds.
    #[inline]
    pub fn deadline(&self) -> Option<u64> {
        // SAFETY: the header says that a deadline is there.
        self.deadline_ptr().map(|pointer| unsafe { pointer.read_unaligned() })
    }

    #[inline]
    pub fn set_deadline(&mut self, deadline: Option<u64>) {
        match (self.deadline_ptr(), deadline) {
            (None, None) => {}
            // SAFETY: the header says that a deadline is there.
            (Some(pointer), Some(deadline)) => unsafe { pointer.write_unaligned(deadline) },
            _ => self.rebuild(None, deadline),
        }
    }

    pub fn set_key(&mut self, key: &[u8]) {
        self.rebuild(Some(key), self.deadline());
    }

    fn rebuild(&mut self, key: Option<&[u8]>, deadline: Option<u64>) {
        let (header, boxed) = (self.header(), self.take_box());
        let key = key.unwrap_or(self.key());
        *self = match boxed {
            Some(value) => Self::with_box(header, deadline, key, value),
            None => Self::allocate(header, deadline, key, &[self.bytes()]),
        };
    }

    /// Replaces the value with bytes, in place when they fit. The deadline stays.
    #[inline]
    pub fn set_inline(&mut self, tag: u8, payload: &[u8]) {
        if self.is_boxed() {
            drop(self.take_box());
        }
        self.set_tag(tag);
        match self.bytes_mut() {
            old if old.len() == payload.len() => old.copy_from_slice(payload),
            _ => self.replace(0..self.bytes().len(), &[payload]),
        }
    }

    /// Replaces the value with a box. The deadline stays.
    pub fn set_boxed(&mut self, value: B) {
        *self = Self::with_box(self.header(), self.deadline(), self.key(), Box::new(value));
    }

    /// What the record's own allocation costs, without its box.
    #[inline]
    pub fn allocated_bytes(&self) -> usize {
        let shape = self.shape();
        footprint(shape.payload_at() + shape.payload_len)
    }

    /// Starts loading the record without touching it.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(self.at(0));
        // Most records are about a line long, but only some size classes start on one.
        prefetch(self.at(55));
    }

    /// As [`Record::prefetch`], for as much as has a key of a usual length.
    #[inline]
    pub fn prefetch_key(&self) {
        prefetch(self.at(0));
        prefetch(self.at(31));
    }
}

/// The inline payload. That of a boxed record is empty, and may not be replaced.
impl<B> Buffer for Record<B> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        let shape = self.shape();
        let len = if self.is_boxed() { 0 } else { shape.payload_len };
        // SAFETY: the payload is initialised and lives as long as the record.
        unsafe { slice::from_raw_parts(self.at(shape.payload_at()), len) }
    }

    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        let len = self.bytes().len();
        // SAFETY: as in `bytes`, and the record is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.payload_ptr(), len) }
    }

    #[inline]
    fn replace(&mut self, range: Range<usize>, parts: &[&[u8]]) {
        let old = self.shape();
        assert!(!self.is_boxed() && range.start <= range.end && range.end <= old.payload_len);
        let inserted = total_len(parts);
        let new = Shape { payload_len: old.payload_len - range.len() + inserted, ..old };
        let same_width = width_flag(new.key_len, new.payload_len) == self.header() & WIDE;
        if !same_width || new.layout() != old.layout() {
            return self.reallocate(range, parts);
        }
        let payload = self.at(old.payload_at());
        // SAFETY: the allocation has the new shape's layout and width, so the tail and the parts
        // fit. The parts cannot borrow from a record that is borrowed exclusively.
        unsafe {
            if inserted != range.len() {
                let tail_len = old.payload_len - range.end;
                ptr::copy(payload.add(range.end), payload.add(range.start + inserted), tail_len);
                self.write_lengths(new);
            }
            write_parts(payload.add(range.start), parts);
        }
    }
}

impl<B> Record<B> {
    #[inline(never)]
    fn reallocate(&mut self, range: Range<usize>, parts: &[&[u8]]) {
        let (head, tail) = (&self.bytes()[..range.start], &self.bytes()[range.end..]);
        let build =
            |payload: &[&[u8]]| Self::allocate(self.header(), self.deadline(), self.key(), payload);
        *self = match parts {
            [part] => build(&[head, part, tail]),
            _ => build(&[&[head], parts, &[tail]].concat()),
        };
    }
}

impl<B: Clone> Clone for Record<B> {
    fn clone(&self) -> Self {
        let (header, deadline, key) = (self.header(), self.deadline(), self.key());
        match self.as_boxed() {
            Some(value) => Self::with_box(header, deadline, key, Box::new(value.clone())),
            None => Self::allocate(header, deadline, key, &[self.bytes()]),
        }
    }
}

impl<B> Drop for Record<B> {
    #[inline]
    fn drop(&mut self) {
        if self.is_boxed() {
            drop(self.take_box());
        }
        // SAFETY: the allocation was made with its shape's layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.shape().layout()) }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use fastrand::Rng;

    use super::*;

    /// Lengths on both sides of the narrow limit.
    fn random_bytes(rng: &mut Rng) -> Vec<u8> {
        let len = if rng.bool() { rng.usize(..20) } else { rng.usize(..400) };
        (0..len).map(|_| rng.u8(..)).collect()
    }

    #[test]
    fn behaves_like_a_plain_struct() {
        let mut rng = Rng::with_seed(1);
        let shared = Rc::new(());
        let mut record = Record::<Rc<()>>::inline(b"", 0, b"", None);
        let (mut key, mut inline) = (Vec::new(), Some((0, Vec::new())));
        let (mut deadline, mut access) = (None, 0);
        for _ in 0..20_000 {
            match (rng.u8(..10), &mut inline) {
                (0, _) => {
                    key = random_bytes(&mut rng);
                    record.set_key(&key);
                }
                (1, _) => {
                    deadline = rng.bool().then(|| rng.u64(..));
                    record.set_deadline(deadline);
                }
                (2, _) => {
                    access = rng.u32(..=ACCESS_MASK);
                    record.set_access(access);
                    record.set_epoch(access % 2 == 1);
                }
                (3, _) => {
                    inline = None;
                    record.set_boxed(Rc::clone(&shared));
                }
                (4, _) => record = record.clone(),
                (5, _) | (_, None) => {
                    let (tag, bytes) = inline.insert((rng.u8(..16), random_bytes(&mut rng)));
                    record.set_inline(*tag, bytes);
                }
                (_, Some((_, bytes))) => {
                    let start = rng.usize(..=bytes.len());
                    let range = start..rng.usize(start..=bytes.len().min(start + 30));
                    let parts = [vec![rng.u8(..); rng.usize(..12)], vec![7; rng.usize(..12)]];
                    record.replace(range.clone(), &[&parts[0], &parts[1]]);
                    bytes.splice(range, parts.concat());
                }
            }
            assert_eq!((record.key(), record.deadline()), (&key[..], deadline));
            assert_eq!((record.access(), record.epoch()), (access, access % 2 == 1));
            assert_eq!(Rc::strong_count(&shared), 1 + usize::from(inline.is_none()));
            match &inline {
                Some((tag, bytes)) => {
                    assert_eq!((record.tag(), record.bytes()), (*tag, &bytes[..]))
                }
                None => assert!(Rc::ptr_eq(record.as_boxed().unwrap(), &shared)),
            }
        }
    }

    #[test]
    fn a_typical_string_key_fits_a_cache_line() {
        assert_eq!(Record::<()>::inline(&[0; 16], 0, &[0; 32], Some(1)).allocated_bytes(), 64);
        assert_eq!(size_of::<Option<Record<()>>>(), size_of::<usize>());
    }
}
