//! Members under 32-bit ids, with no allocation or header for each.
//!
//! An id is a page's number and a slot in it. All members of a page have one length, so a slot is
//! just a note of `NOTE` bytes, which is a sorted set's score, and the member's bytes.
//! Long members are boxed, and count as one more length.
//!
//! The pages of a length form a stack in which only the top has room. A removal fills its hole
//! from the top, so there are never holes, and memory comes back as members go.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use super::allocation::{Pieces, footprint};
use super::hasher::Hasher;
use super::prefetch::prefetch;
use super::table::{Item, Table};
use super::versioned::named::{Named, Undo};

const PAGE_SLOTS: usize = 256;
pub const SCORE_BYTES: usize = size_of::<f64>();
/// Members of this length or more are boxed.
const LONG: usize = 128;
/// Each length may leave most of a page's ids unused.
pub const MAX_MEMBERS: usize = u32::MAX as usize - (LONG + 2) * PAGE_SLOTS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Id(NonZeroU32);

impl Id {
    /// Fills the unused part of an array.
    pub const FILLER: Self = Self(NonZeroU32::MAX);

    #[inline]
    fn new(page: usize, slot: usize) -> Self {
        let id = u32::try_from(page * PAGE_SLOTS + slot + 1).ok().and_then(NonZeroU32::new);
        Self(id.expect("an arena stays within MAX_MEMBERS"))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    /// Its page and slot.
    #[inline]
    fn place(self) -> (usize, usize) {
        (self.index() / PAGE_SLOTS, self.index() % PAGE_SLOTS)
    }
}

impl Item for Id {
    type Align = ();
}

/// Buffers are boxed slices rather than vectors, so that a clone has the same size.
#[derive(Clone, Default)]
pub struct Page<const NOTE: usize> {
    /// For each slot a note, then the member unless it is long.
    slots: Box<[u8]>,
    /// For each slot its member, if they are long.
    long_members: Box<[Box<[u8]>]>,
    /// The next page down in the stack.
    below: Option<u32>,
    len: u16,
    capacity: u16,
    /// The length of the members, or [`LONG`].
    class: u8,
}

impl<const NOTE: usize> Page<NOTE> {
    #[inline]
    fn is_long(&self) -> bool {
        usize::from(self.class) == LONG
    }

    #[inline]
    fn stride(&self) -> usize {
        NOTE + if self.is_long() { 0 } else { self.class.into() }
    }

    #[inline]
    fn slot(&self, slot: usize) -> &[u8] {
        &self.slots[slot * self.stride()..][..self.stride()]
    }

    #[inline]
    fn slot_mut(&mut self, slot: usize) -> &mut [u8] {
        let stride = self.stride();
        &mut self.slots[slot * stride..][..stride]
    }

    #[inline]
    fn member(&self, slot: usize) -> &[u8] {
        if self.is_long() { &self.long_members[slot] } else { &self.slot(slot)[NOTE..] }
    }

    pub fn members(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len.into()).map(|slot| self.member(slot))
    }

    fn heap_bytes(&self) -> usize {
        footprint(self.slots.len()) + footprint(size_of_val(&*self.long_members))
    }
}

impl Page<SCORE_BYTES> {
    #[inline]
    fn score(&self, slot: usize) -> f64 {
        f64::from_ne_bytes(*self.slot(slot).first_chunk().expect("a slot has a score"))
    }
}

/// Where a class has its top. Long members come first, so that a set of those needs one place.
#[inline]
fn top_index(class: usize) -> usize {
    if class == LONG { 0 } else { class + 1 }
}

#[derive(Clone, Default)]
pub struct Arena<const NOTE: usize> {
    pages: Vec<Page<NOTE>>,
    /// For each class, the top of its stack.
    tops: Box<[Option<u32>]>,
    /// The pages in no stack. The last page is never one of them.
    vacant: BTreeSet<u32>,
    /// The memory of the pages' buffers and of long members.
    buffer_bytes: usize,
}

impl Arena<SCORE_BYTES> {
    #[inline]
    pub fn score(&self, id: Id) -> f64 {
        let (page, slot) = id.place();
        self.pages[page].score(slot)
    }

    #[inline]
    pub fn set_score(&mut self, id: Id, score: f64) {
        let (page, slot) = id.place();
        self.pages[page].slot_mut(slot)[..SCORE_BYTES].copy_from_slice(&score.to_ne_bytes());
    }
}

impl<const NOTE: usize> Arena<NOTE> {
    pub fn into_pieces(self) -> impl Pieces {
        self.pages.into_iter().map(|page| {
            page.heap_bytes() + page.long_members.iter().map(|member| member.len()).sum::<usize>()
        })
    }

    pub fn heap_bytes(&self) -> usize {
        self.buffer_bytes
            + self.pages.capacity() * size_of::<Page<NOTE>>()
            + size_of_val(&*self.tops)
            + self.vacant.len() * size_of::<u32>()
    }

    /// Does not touch the member's own memory, so a caller that only skips it takes no cache miss.
    #[inline]
    pub fn member(&self, id: Id) -> &[u8] {
        let (page, slot) = id.place();
        self.pages[page].member(slot)
    }

    /// Starts loading the slot of the member that a lookup in `table` would compare first.
    #[inline]
    pub fn prefetch(&self, table: &Table<Id>, hash: u64) {
        if let Some(id) = table.guess(hash) {
            self.prefetch_slot(id);
        }
    }

    #[inline]
    pub fn prefetch_slot(&self, id: &Id) {
        let (page, slot) = id.place();
        let slot = self.pages[page].slot(slot).as_ptr_range();
        prefetch(slot.start);
        prefetch(slot.end.wrapping_sub(1));
    }

    /// Puts a new member's id in `table`.
    #[inline]
    pub fn enter(&self, id: Id, hash: u64, table: &mut Table<Id>, hasher: &Hasher) {
        table.insert(hash, id, self.rehash(hasher), |id| self.prefetch_slot(id));
    }

    /// Some may be empty.
    pub fn pages(&self) -> &[Page<NOTE>] {
        &self.pages
    }

    /// Visits the members among up to `count` ids from the index `from` on. Returns the index to go
    /// on from: zero at the end.
    pub fn scan(&self, from: u64, count: usize, visit: impl FnMut(Id)) -> u64 {
        let (at, slot) = (from as usize / PAGE_SLOTS, from as usize % PAGE_SLOTS);
        let Some(page) = self.pages.get(at) else { return 0 };
        let end = PAGE_SLOTS.min(slot + count);
        (slot..end.min(page.len.into())).map(|slot| Id::new(at, slot)).for_each(visit);
        (at * PAGE_SLOTS + if end < page.len.into() { end } else { PAGE_SLOTS }) as u64
    }

    /// Saves what a version needs before the member `id`, which has `value`, is removed.
    pub fn save_removal<T: Named>(&self, id: Id, value: T::Saved, set: &T, undo: &mut Undo<T>) {
        if undo.wants(set, self.member(id)) {
            undo.save(self.member(id), Some(value));
        }
        undo.note_removal(id.index() as u64, self.heir(id).index() as u64);
    }

    /// The hash of each id's member, for a table of ids.
    #[inline]
    pub fn rehash(&self, hasher: &Hasher) -> impl Fn(&Id) -> u64 {
        |&id| hasher.hash(self.member(id))
    }

    /// The new member's note is arbitrary.
    #[inline]
    pub fn add(&mut self, member: &[u8]) -> Id {
        let top = self.page_with_room(member.len().min(LONG));
        let page = &mut self.pages[top];
        let slot = usize::from(page.len);
        page.len += 1;
        if page.is_long() {
            page.long_members[slot] = member.into();
            self.buffer_bytes += footprint(member.len());
        } else {
            page.slot_mut(slot)[NOTE..].copy_from_slice(member);
        }
        Id::new(top, slot)
    }

    /// The member that takes over `id` when that is removed, or `id` itself if none does.
    fn heir(&self, id: Id) -> Id {
        let class = self.pages[id.place().0].class;
        let top =
            self.tops[top_index(class.into())].expect("a member's page is in a stack") as usize;
        Id::new(top, usize::from(self.pages[top].len) - 1)
    }

    /// Must precede the removal of `id`, which `table` no longer has. If another member is to take
    /// over the id, renames it in the table and returns its old id.
    pub fn bequeath(&self, id: Id, table: &mut Table<Id>, hasher: &Hasher) -> Option<Id> {
        let heir = Some(self.heir(id)).filter(|&heir| heir != id)?;
        let slot = table.find(hasher.hash(self.member(heir)), |&other| other == heir);
        table[slot.expect("every member is in the table")] = id;
        Some(heir)
    }

    /// Removes a member, and gives its id to its heir.
    pub fn remove(&mut self, id: Id) {
        let ((page, slot), (top, last)) = (id.place(), self.heir(id).place());
        if let Ok([hole, heir]) = self.pages.get_disjoint_mut([page, top]) {
            hole.slot_mut(slot).copy_from_slice(heir.slot(last));
        } else {
            let stride = self.pages[top].stride();
            self.pages[top].slots.copy_within(last * stride..(last + 1) * stride, slot * stride);
        }
        if self.pages[top].is_long() {
            self.buffer_bytes -= footprint(self.member(id).len());
            let heir = std::mem::take(&mut self.pages[top].long_members[last]);
            if (page, slot) != (top, last) {
                self.pages[page].long_members[slot] = heir;
            }
        }
        self.pages[top].len -= 1;
        if last == 0 {
            self.pop_page(top);
        } else if last < usize::from(self.pages[top].capacity) / 4 {
            self.refit(top);
        }
    }

    /// Removes many members, which the caller has taken out of its table and all else that names
    /// them. The caller must then rename the others.
    pub fn remove_all(&mut self, ids: &[Id]) -> Moves {
        let mut moves = Moves(vec![None; self.pages.len() * PAGE_SLOTS]);
        for &id in ids {
            let id = moves.follow(id);
            let heir = self.heir(id);
            moves.0[heir.index()] = Some(id).filter(|&id| id != heir);
            self.remove(id);
        }
        moves
    }

    #[inline]
    fn page_with_room(&mut self, class: usize) -> usize {
        let top = self.tops.get(top_index(class)).copied().flatten().map(|top| top as usize);
        let top = top.filter(|&top| usize::from(self.pages[top].len) < PAGE_SLOTS);
        let top = top.unwrap_or_else(|| self.push_page(class));
        let page = &self.pages[top];
        if page.len == page.capacity {
            self.refit(top);
        }
        top
    }

    /// Sizes a page for some more members: an eighth, or what the whole arena would not notice.
    #[cold]
    fn refit(&mut self, at: usize) {
        let page = &mut self.pages[at];
        let (len, stride) = (usize::from(page.len), page.stride());
        let slot_bytes = if page.is_long() { size_of::<Box<[u8]>>() } else { stride.max(1) };
        let room = (len / 8).max(self.buffer_bytes / 512 / slot_bytes) + 1;
        let capacity = (footprint((len + room) * slot_bytes) / slot_bytes).min(PAGE_SLOTS);
        self.buffer_bytes -= page.heap_bytes();
        page.capacity = capacity as u16;
        resize(&mut page.slots, capacity * stride);
        if page.is_long() {
            resize(&mut page.long_members, capacity);
        }
        self.buffer_bytes += page.heap_bytes();
    }

    #[cold]
    fn push_page(&mut self, class: usize) -> usize {
        if self.tops.len() <= top_index(class) {
            resize(&mut self.tops, top_index(class) + 1);
        }
        let at = self.vacant.pop_first().unwrap_or_else(|| {
            if self.pages.len() == self.pages.capacity() {
                self.pages.reserve_exact(self.pages.len() / 4 + 1);
            }
            self.pages.push(Page::default());
            self.pages.len() as u32 - 1
        });
        let below = self.tops[top_index(class)].replace(at);
        self.pages[at as usize] = Page { below, class: class as u8, ..Page::default() };
        at as usize
    }

    #[cold]
    fn pop_page(&mut self, top: usize) {
        let page = std::mem::take(&mut self.pages[top]);
        self.buffer_bytes -= page.heap_bytes();
        self.tops[top_index(page.class.into())] = page.below;
        self.vacant.insert(top as u32);
        while self.vacant.last().is_some_and(|&last| last as usize + 1 == self.pages.len()) {
            self.vacant.pop_last();
            self.pages.pop();
        }
        if self.pages.len() < self.pages.capacity() / 4 {
            self.pages.shrink_to_fit();
        }
    }
}

/// For each id that a member has left, the one that it went to. It may have left that too.
pub struct Moves(Vec<Option<Id>>);

impl Moves {
    /// The id that the member which had `id` has now.
    #[inline]
    pub fn follow(&self, mut id: Id) -> Id {
        while let Some(next) = self.0[id.index()] {
            id = next;
        }
        id
    }
}

fn resize<T: Default>(slice: &mut Box<[T]>, len: usize) {
    let mut items = std::mem::take(slice).into_vec();
    items.reserve_exact(len.saturating_sub(items.len()));
    items.resize_with(len, T::default);
    *slice = items.into_boxed_slice();
}
