//! The objects of one type, by handle.
//!
//! A handle is an index into `slots`. `order` holds every handle once: first the old objects, then
//! the young ones, which the present call has made, then the free slots. So allocating moves a
//! boundary, freeing all the young moves it back, and the next call gets the same warm slots.

use std::ops::{Index, IndexMut};

/// Slots up to here keep their small buffers while they are free, and are never given back.
const WARM_SLOTS: u32 = 1024;

/// More than a call fills between two collections of a small heap, and more than the warm slots.
const MAX_IDLE_BYTES: usize = 512 << 10;

pub trait Object: Default {
    /// What it has allocated beside its slot.
    fn owned_bytes(&self) -> usize;

    /// Makes it as new, but may keep small buffers for its successor.
    fn recycle(&mut self) {
        *self = Self::default();
    }

    /// Tells it that it has outlived the call that made it.
    fn age(&mut self) {}
}

#[derive(Default)]
pub struct Arena<T> {
    slots: Vec<T>,
    order: Vec<u32>,
    old: usize,
    used: usize,
    /// By handle. Empty between collections.
    marks: Vec<bool>,
}

impl<T: Object> Arena<T> {
    pub const SLOT_BYTES: usize = size_of::<T>() + size_of::<u32>();

    #[inline(always)]
    pub fn allocate(&mut self) -> (u32, &mut T) {
        let handle = match self.order.get(self.used) {
            Some(&handle) => handle,
            None => self.add_slot(),
        };
        self.used += 1;
        (handle, &mut self.slots[handle as usize])
    }

    /// `None` if they are the same.
    #[inline(always)]
    pub fn both(&mut self, first: u32, second: u32) -> Option<[&mut T; 2]> {
        self.slots.get_disjoint_mut([first as usize, second as usize]).ok()
    }

    #[cold]
    fn add_slot(&mut self) -> u32 {
        let handle = self.slots.len() as u32;
        if self.slots.len() == self.slots.capacity() {
            // The limit does not see spare slots, so they grow by less than the usual double.
            self.slots.reserve_exact(self.slots.len() / 4 + 16);
        }
        self.slots.push(T::default());
        self.order.push(handle);
        handle
    }

    #[inline]
    fn free(&mut self, handle: u32) {
        match &mut self[handle] {
            object if handle < WARM_SLOTS => object.recycle(),
            object => *object = T::default(),
        }
    }

    /// Returns how many bytes that frees.
    #[inline]
    pub fn free_young(&mut self, mut on_free: impl FnMut(u32, &T)) -> usize {
        let mut bytes = 0;
        for at in self.old..self.used {
            let handle = self.order[at];
            bytes += Self::SLOT_BYTES + self[handle].owned_bytes();
            on_free(handle, &self[handle]);
            self.free(handle);
        }
        self.used = self.old;
        bytes
    }

    pub fn age_young(&mut self) {
        for &handle in &self.order[self.old..self.used] {
            self.slots[handle as usize].age();
        }
        self.old = self.used;
    }

    pub fn start_marking(&mut self) {
        self.marks = vec![false; self.slots.len()];
    }

    /// Whether it was unmarked. A register that is not in use may hold any handle of the past.
    #[inline]
    pub fn mark(&mut self, handle: u32) -> bool {
        self.marks.get_mut(handle as usize).is_some_and(|mark| !std::mem::replace(mark, true))
    }

    pub fn is_marked(&self, handle: u32) -> bool {
        self.marks.get(handle as usize) == Some(&true)
    }

    /// Frees what is unmarked, and returns the size of the rest.
    pub fn sweep(&mut self, mut on_free: impl FnMut(u32, &T)) -> usize {
        let (mut kept, mut kept_old, mut bytes) = (0, 0, 0);
        for at in 0..self.used {
            let handle = self.order[at];
            if self.is_marked(handle) {
                self.order.swap(kept, at);
                kept += 1;
                kept_old += usize::from(at < self.old);
                bytes += Self::SLOT_BYTES + self[handle].owned_bytes();
            } else {
                on_free(handle, &self[handle]);
                self.free(handle);
            }
        }
        (self.used, self.old, self.marks) = (kept, kept_old, Vec::new());
        bytes
    }

    /// Gives back the free slots at the end, if most are free.
    pub fn trim(&mut self) {
        if self.slots.len() > 2 * self.used + MAX_IDLE_BYTES / Self::SLOT_BYTES {
            let len = trim_order(&mut self.order, self.used);
            self.slots.truncate(len);
            self.slots.shrink_to_fit();
        }
    }
}

/// It also puts the free handles in order, so that the low slots fill first.
fn trim_order(order: &mut Vec<u32>, used: usize) -> usize {
    order.truncate(used);
    let len = order.iter().fold(WARM_SLOTS, |len, &handle| len.max(handle + 1));
    let mut is_free = vec![true; len as usize];
    order.iter().for_each(|&handle| is_free[handle as usize] = false);
    order.extend((0..len).filter(|&handle| is_free[handle as usize]));
    order.shrink_to_fit();
    len as usize
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, handle: u32) -> &T {
        &self.slots[handle as usize]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, handle: u32) -> &mut T {
        &mut self.slots[handle as usize]
    }
}
