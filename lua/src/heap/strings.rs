//! Strings.
//!
//! Most strings only pass through a script, so a new one is copied into a slot and nothing more.
//! It is hashed when it is first used as a key, and is then interned unless an equal one is. Tables
//! and code hold only interned strings, so they compare keys by handle.
//!
//! The set of interned strings is open-addressed with linear probing, and at most half full.

use std::ops::Range;

use super::Meter;
use super::arena::{Arena, Object};
use crate::StrRef;

/// What fits in a slot of 48 bytes.
const MAX_SHORT_LEN: usize = 38;
const MIN_SET_LEN: usize = 512;
const VACANT: Member = Member { handle: u32::MAX, hash: 0 };

enum Bytes {
    Short(u8, [u8; MAX_SHORT_LEN]),
    Long(Box<[u8]>),
}

impl Bytes {
    #[inline(always)]
    fn fill(&mut self, bytes: &[u8]) {
        match self {
            Self::Short(len, short) if bytes.len() <= MAX_SHORT_LEN => {
                copy_short(&mut short[..bytes.len()], bytes);
                *len = bytes.len() as u8;
            }
            _ => *self = Self::Long(bytes.into()),
        }
    }

    #[inline(always)]
    fn get(&self) -> &[u8] {
        match self {
            Self::Short(len, bytes) => &bytes[..usize::from(*len).min(MAX_SHORT_LEN)],
            Self::Long(bytes) => bytes,
        }
    }
}

/// Two moves that overlap take less time than a call of `memcpy`. The lengths are equal.
#[inline(always)]
fn copy_short(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn copy_ends<const LEN: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - LEN;
        to[..LEN].copy_from_slice(&from[..LEN]);
        to[last..][..LEN].copy_from_slice(&from[last..][..LEN]);
    }
    match from.len() {
        0 => {}
        1 => to[0] = from[0],
        2..4 => copy_ends::<2>(to, from),
        4..8 => copy_ends::<4>(to, from),
        8..16 => copy_ends::<8>(to, from),
        16..32 => copy_ends::<16>(to, from),
        _ => copy_ends::<32>(to, from),
    }
}

/// As `==`, but without a call for the shortest.
#[inline(always)]
pub fn are_equal(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const LEN: usize>(bytes: &[u8]) -> (Option<&[u8; LEN]>, Option<&[u8; LEN]>) {
        (bytes.first_chunk(), bytes.last_chunk())
    }
    left.len() == right.len()
        && match left.len() {
            0..4 => left.iter().zip(right).all(|(left, right)| left == right),
            4..8 => ends::<4>(left) == ends(right),
            8..=16 => ends::<8>(left) == ends(right),
            _ => left == right,
        }
}

impl Default for Bytes {
    #[inline]
    fn default() -> Self {
        Self::Short(0, [0; MAX_SHORT_LEN])
    }
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Standing {
    #[default]
    Unhashed,
    Hashed,
    Interned,
}

#[derive(Default)]
pub struct Str {
    bytes: Bytes,
    hash: u32,
    standing: Standing,
}

impl Object for Str {
    #[inline]
    fn owned_bytes(&self) -> usize {
        if let Bytes::Long(bytes) = &self.bytes { bytes.len() } else { 0 }
    }

    #[inline]
    fn recycle(&mut self) {
        self.standing = Standing::Unhashed;
        if let Bytes::Long(_) = self.bytes {
            self.bytes = Bytes::default();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Member {
    handle: u32,
    hash: u32,
}

struct Set {
    members: Vec<Member>,
    count: usize,
}

impl Set {
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash.wrapping_mul(0x9e37_79b9)) * self.members.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        (at + 1) & (self.members.len() - 1)
    }

    /// The first place on the path of `hash` that is vacant, or whose member is wanted.
    #[inline]
    fn probe(&self, hash: u32, is_wanted: impl Fn(Member) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.members[at] != VACANT && !is_wanted(self.members[at]) {
            at = self.after(at);
        }
        at
    }

    fn place(&mut self, member: Member) {
        let at = self.probe(member.hash, |_| false);
        self.members[at] = member;
    }

    fn add(&mut self, member: Member) {
        self.count += 1;
        if self.count * 2 > self.members.len() {
            self.resize();
        }
        self.place(member);
    }

    #[cold]
    fn resize(&mut self) {
        let len = (self.count * 2).next_power_of_two().max(MIN_SET_LEN);
        let members = std::mem::replace(&mut self.members, vec![VACANT; len]);
        members.into_iter().filter(|&it| it != VACANT).for_each(|member| self.place(member));
    }

    #[inline]
    fn forget(&mut self, handle: u32, string: &Str) {
        if string.standing == Standing::Interned {
            self.remove(handle, string.hash);
        }
    }

    /// Those after it move up, unless that would put them before their home.
    fn remove(&mut self, handle: u32, hash: u32) {
        let mut hole = self.probe(hash, |member| member.handle == handle);
        let (mut at, mask) = (self.after(hole), self.members.len() - 1);
        while self.members[at] != VACANT {
            let from_home = at.wrapping_sub(self.home(self.members[at].hash)) & mask;
            if from_home >= at.wrapping_sub(hole) & mask {
                self.members[hole] = self.members[at];
                hole = at;
            }
            at = self.after(at);
        }
        self.members[hole] = VACANT;
        self.count -= 1;
    }
}

pub struct Strings {
    pub(super) arena: Arena<Str>,
    interned: Set,
}

impl Default for Strings {
    fn default() -> Self {
        let interned = Set { members: vec![VACANT; MIN_SET_LEN], count: 0 };
        Self { arena: Arena::default(), interned }
    }
}

/// Lua's own function, over every byte. It decides the order of a table's keys.
fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(bytes.len() as u32, |hash, &byte| {
        hash ^ (hash << 5).wrapping_add(hash >> 2).wrapping_add(byte.into())
    })
}

impl Strings {
    #[inline(always)]
    pub fn bytes(&self, string: StrRef) -> &[u8] {
        self.arena[string.0].bytes.get()
    }

    #[inline]
    pub(super) fn size_for(len: usize) -> usize {
        Arena::<Str>::SLOT_BYTES + if len > MAX_SHORT_LEN { len } else { 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, bytes: &[u8]) -> StrRef {
        let (handle, string) = self.arena.allocate();
        string.bytes.fill(bytes);
        StrRef(handle)
    }

    pub(super) fn adopt(&mut self, bytes: Box<[u8]>) -> StrRef {
        let (handle, string) = self.arena.allocate();
        string.bytes = Bytes::Long(bytes);
        StrRef(handle)
    }

    #[inline]
    pub(super) fn add_part(&mut self, whole: StrRef, range: Range<usize>) -> StrRef {
        let (handle, _) = self.arena.allocate();
        if let Some([part, whole]) = self.arena.both(handle, whole.0) {
            part.bytes.fill(whole.bytes.get().get(range).unwrap_or_default());
        }
        StrRef(handle)
    }

    #[inline(always)]
    pub(crate) fn hash_if_interned(&self, string: StrRef) -> Option<u32> {
        let string = &self.arena[string.0];
        (string.standing == Standing::Interned).then_some(string.hash)
    }

    #[inline]
    fn find(&self, bytes: &[u8], hash: u32, meter: &mut Meter) -> Option<StrRef> {
        let is_equal =
            |it: Member| it.hash == hash && are_equal(self.bytes(StrRef(it.handle)), bytes);
        let (at, set) = (self.interned.probe(hash, is_equal), &self.interned);
        let (member, probes) =
            (set.members[at], at.wrapping_sub(set.home(hash)) & (set.members.len() - 1));
        meter.spend((1 + probes).saturating_mul(1 + bytes.len() / 2));
        (member != VACANT).then_some(StrRef(member.handle))
    }

    /// The hash of `bytes`, and the interned string that has them, if there is one.
    #[inline]
    pub(super) fn look_up(&self, bytes: &[u8], meter: &mut Meter) -> (Option<StrRef>, u32) {
        let hash = hash(bytes);
        (self.find(bytes, hash, meter), hash)
    }

    /// No equal string may be interned.
    pub(super) fn enrol(&mut self, StrRef(handle): StrRef, hash: u32) {
        let string = &mut self.arena[handle];
        (string.hash, string.standing) = (hash, Standing::Interned);
        self.interned.add(Member { handle, hash });
    }

    /// The interned string that equals this one, which may be itself, and its hash.
    pub(super) fn intern(&mut self, string: StrRef, meter: &mut Meter) -> (StrRef, u32) {
        let slot = &mut self.arena[string.0];
        if slot.standing == Standing::Unhashed {
            (slot.hash, slot.standing) = (hash(slot.bytes.get()), Standing::Hashed);
        }
        let hash = slot.hash;
        let found = self.find(self.bytes(string), hash, meter);
        if found.is_none() {
            self.enrol(string, hash);
        }
        (found.unwrap_or(string), hash)
    }

    #[inline]
    pub(super) fn free_young(&mut self) -> usize {
        self.arena.free_young(|handle, string| self.interned.forget(handle, string))
    }

    pub(super) fn sweep(&mut self) -> usize {
        self.arena.sweep(|handle, string| self.interned.forget(handle, string))
    }

    pub(super) fn trim(&mut self) {
        self.arena.trim();
        if self.interned.members.len() > (8 * self.interned.count).max(4 * MIN_SET_LEN) {
            self.interned.resize();
        }
    }
}
