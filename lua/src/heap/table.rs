//! Tables.
//!
//! Programs can see where Lua 5.1 puts each key, through `pairs` and through `#` on a table with
//! holes. So these are its rules:
//!
//! - The keys 1 to n lie in an array, and all others in a power of two of nodes.
//! - Each key has a home among the nodes, from which a chain leads to it. A new key takes its home
//!   from a key that is away from its own. Whoever is left without takes the last unused node.
//! - Setting a key to nil leaves it in its node, and setting a new key to nil gives it one.
//! - Only when no node is unused are the sizes chosen anew: the longest array that would be more
//!   than half full, and nodes for the rest.

use super::Meter;
use super::arena::Object;
use crate::{TableRef, Value};

/// An index beyond all nodes, so that one check of bounds also ends a chain.
const END: u32 = u32::MAX;
const MAX_ARRAY_BITS: usize = 26;
const MAX_KEPT_ITEMS: usize = 32;
const MAX_KEPT_NODES: usize = 16;

/// A value that is ready to be looked up. If it is a string, it is interned.
#[derive(Clone, Copy)]
pub struct Key {
    pub(crate) value: Value,
    pub(crate) hash: u32,
}

impl Key {
    /// For any value but a string.
    #[inline]
    pub(crate) fn plain(value: Value) -> Self {
        let bits = value.float().to_bits();
        let hash = match value {
            _ if value.float() == 0.0 => 0,
            _ if value.is_number() => (bits as u32).wrapping_add((bits >> 32) as u32),
            _ if value.is_object() => value.handle(),
            _ => (value == Value::TRUE).into(),
        };
        Self { value, hash }
    }

    pub fn value(self) -> Value {
        self.value
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub key: Value,
    pub value: Value,
    hash: u32,
    next: u32,
}

const UNUSED: Node = Node { key: Value::NIL, value: Value::NIL, hash: 0, next: END };

/// What a write has to look out for.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Guard {
    #[default]
    Young,
    /// What is stored in it must outlive the call too.
    Old,
    Frozen,
}

#[derive(Clone, Copy)]
pub struct Shape {
    items: usize,
    nodes: usize,
}

impl Shape {
    #[inline]
    pub fn new(items: usize, fields: usize) -> Self {
        Self { items, nodes: if fields == 0 { 0 } else { fields.next_power_of_two() } }
    }

    #[inline]
    pub fn bytes(self) -> usize {
        let items = self.items.saturating_mul(size_of::<Value>());
        items.saturating_add(self.nodes.saturating_mul(size_of::<Node>()))
    }
}

#[derive(Default)]
pub struct Table {
    pub array: Vec<Value>,
    pub nodes: Vec<Node>,
    /// Nil or a table, as a handle plus one, which keeps the whole to a cache line.
    metatable: u32,
    /// No node from here on is unused.
    unused_end: u32,
    /// The node that a traversal gave last, which saves looking its key up for the next step.
    cursor: u32,
    pub guard: Guard,
}

impl Object for Table {
    #[inline]
    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.array) + size_of_val(&*self.nodes)
    }

    #[inline]
    fn recycle(&mut self) {
        if self.array.capacity() > MAX_KEPT_ITEMS || self.nodes.capacity() > MAX_KEPT_NODES {
            *self = Self::default();
        }
        self.array.clear();
        self.nodes.clear();
        (self.metatable, self.unused_end, self.guard) = (0, 0, Guard::Young);
    }

    fn age(&mut self) {
        if self.guard == Guard::Young {
            self.guard = Guard::Old;
        }
    }
}

impl Table {
    #[inline(always)]
    pub fn metatable(&self) -> Option<TableRef> {
        self.metatable.checked_sub(1).map(TableRef)
    }

    pub fn set_metatable(&mut self, metatable: Option<TableRef>) {
        self.metatable = metatable.map_or(0, |table| table.0 + 1);
    }

    /// Beyond the nodes if there are none.
    #[inline(always)]
    fn home(&self, Key { value, hash }: Key) -> usize {
        let mask = (self.nodes.len() as u32).wrapping_sub(1);
        let is_masked = value.is_string() || value == Value::TRUE;
        (if is_masked { hash & mask } else { hash % (mask | 1) }) as usize
    }

    #[inline(always)]
    fn find_from(&self, mut at: usize, is_key: impl Fn(Value) -> bool) -> Option<usize> {
        loop {
            let node = self.nodes.get(at)?;
            if is_key(node.key) {
                return Some(at);
            }
            at = node.next as usize;
        }
    }

    /// The node of a key that is a string.
    #[inline(always)]
    pub fn find_field(&self, name: Key) -> Option<usize> {
        let home = name.hash as usize & self.nodes.len().wrapping_sub(1);
        self.find_from(home, |key| key == name.value)
    }

    #[inline]
    fn find(&self, key: Key) -> Option<usize> {
        match key.value.as_number() {
            _ if self.nodes.is_empty() => None,
            Some(number) => self.find_from(self.home(key), |other| other.float() == number),
            None if key.value.is_nil() => None,
            None => self.find_from(self.home(key), |other| other == key.value),
        }
    }

    #[inline(always)]
    pub fn field(&self, name: Key) -> Value {
        self.find_field(name).map_or(Value::NIL, |at| self.nodes[at].value)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Value {
        match self.array.get(key.value.array_offset()) {
            Some(&item) => item,
            None => self.find(key).map_or(Value::NIL, |at| self.nodes[at].value),
        }
    }

    #[inline]
    pub fn item(&self, index: i64) -> Value {
        let offset = usize::try_from(index.wrapping_sub(1)).unwrap_or(usize::MAX);
        self.array.get(offset).copied().unwrap_or_else(|| self.item_among_nodes(index))
    }

    fn item_among_nodes(&self, index: i64) -> Value {
        self.get(Key::plain(Value::real(index as f64)))
    }

    /// Does nothing, and returns false, if the table must first grow. The key is not nil or NaN.
    #[inline]
    pub fn try_set(&mut self, key: Key, value: Value) -> bool {
        if let Some(item) = self.array.get_mut(key.value.array_offset()) {
            *item = value;
        } else if let Some(at) = self.find(key) {
            self.nodes[at].value = value;
        } else {
            return self.try_add(key, value);
        }
        true
    }

    /// As `try_set`, for a key that has no place yet.
    #[inline]
    pub fn try_add(&mut self, key: Key, value: Value) -> bool {
        let home = self.home(key);
        let Some(&tenant) = self.nodes.get(home) else { return false };
        let new = Node { key: key.value, value, hash: key.hash, next: tenant.next };
        if tenant.value.is_nil() {
            self.nodes[home] = new;
            return true;
        }
        let below = &self.nodes[..self.unused_end as usize];
        let unused = below.iter().rposition(|node| node.key.is_nil());
        self.unused_end = unused.unwrap_or(0) as u32;
        let Some(unused) = unused else { return false };
        let mut before = self.home(Key { value: tenant.key, hash: tenant.hash });
        if before == home {
            self.nodes[unused] = new;
        } else {
            while self.nodes[before].next as usize != home {
                before = self.nodes[before].next as usize;
            }
            (self.nodes[unused], self.nodes[home]) = (tenant, Node { next: END, ..new });
        }
        self.nodes[before].next = unused as u32;
        true
    }

    /// The sizes for what it holds, and for `key` too.
    pub fn shape_with(&self, key: Key) -> Shape {
        let live = self.nodes.iter().filter(|node| !node.value.is_nil());
        if self.array.is_empty()
            && key.value.is_string()
            && live.clone().all(|it| it.key.is_string())
        {
            return Shape::new(0, live.count() + 1);
        }
        // By the number of bits in its offset, how many keys could lie in an array.
        let mut counts = [0; MAX_ARRAY_BITS + 1];
        let (mut total, mut start) = (0, 0);
        for (bits, count) in counts.iter_mut().enumerate() {
            let end = self.array.len().min(1 << bits);
            if start == end {
                break;
            }
            *count = self.array[start..end].iter().filter(|item| !item.is_nil()).count() as u32;
            (total, start) = (total + *count as usize, end);
        }
        total += self.array[start..].iter().filter(|item| !item.is_nil()).count();
        let mut candidates = total;
        for key in live.map(|node| node.key).chain([key.value]) {
            let bits = usize::BITS - key.array_offset().leading_zeros();
            if let Some(count) = counts.get_mut(bits as usize) {
                *count += 1;
                candidates += 1;
            }
            total += 1;
        }
        let (mut items, mut in_array, mut so_far) = (0, 0, 0);
        for (bits, &count) in counts.iter().enumerate() {
            if (1 << bits) / 2 >= candidates {
                break;
            }
            so_far += count as usize;
            if count > 0 && so_far > (1 << bits) / 2 {
                (items, in_array) = (1 << bits, so_far);
            }
        }
        Shape::new(items, total - in_array)
    }

    pub fn shape_with_items(&self, items: usize) -> Shape {
        Shape { items, nodes: self.nodes.len() }
    }

    /// It must have no nodes, and no more items than the shape.
    #[inline]
    pub fn make_room(&mut self, shape: Shape) {
        if shape.items > self.array.len() {
            self.array.reserve_exact(shape.items - self.array.len());
            self.array.resize(shape.items, Value::NIL);
        }
        if shape.nodes > 0 {
            self.nodes.reserve_exact(shape.nodes);
            self.nodes.resize(shape.nodes, UNUSED);
        }
        self.unused_end = shape.nodes as u32;
    }

    /// All that it holds must fit. `spare` is an empty buffer.
    pub fn reshape(&mut self, shape: Shape, spare: &mut Vec<Node>) {
        let mut taken = Vec::new();
        if self.nodes.capacity() <= MAX_KEPT_NODES {
            spare.append(&mut self.nodes);
        } else {
            taken = std::mem::take(&mut self.nodes);
        }
        self.make_room(shape);
        if shape.items < self.array.len() {
            for offset in shape.items..self.array.len() {
                if !self.array[offset].is_nil() {
                    self.try_add(Key::plain((offset + 1).into()), self.array[offset]);
                }
            }
            self.array.truncate(shape.items);
            self.array.shrink_to_fit();
        }
        let nodes = if taken.is_empty() { &*spare } else { &taken };
        for node in nodes.iter().rev().filter(|node| !node.value.is_nil()) {
            match self.array.get_mut(node.key.array_offset()) {
                Some(item) => *item = node.value,
                None => _ = self.try_add(Key { value: node.key, hash: node.hash }, node.value),
            }
        }
        spare.clear();
    }

    /// What `#` gives, unless the nodes have a say: an index with a value, before one without.
    #[inline]
    pub fn length_in_array(&self) -> Option<usize> {
        match self.array.last() {
            Some(&Value::NIL) => Some(border(0, self.array.len(), |index| self.array[index - 1])),
            _ => self.nodes.is_empty().then_some(self.array.len()),
        }
    }

    pub fn length_beyond_array(&self, meter: &mut Meter) -> usize {
        let mut item = |index: usize| {
            meter.spend(2);
            self.item(index as i64)
        };
        let (mut present, mut absent) = (self.array.len(), self.array.len() + 1);
        while !item(absent).is_nil() {
            if absent > i32::MAX as usize / 2 {
                return (1..).take_while(|&index| !item(index).is_nil()).count();
            }
            (present, absent) = (absent, absent * 2);
        }
        border(present, absent, item)
    }

    /// How many positions a traversal has: the array's, and then the nodes'.
    pub fn positions(&self) -> usize {
        self.array.len() + self.nodes.len()
    }

    /// The position after that of `key`, if that can be told without a search.
    #[inline(always)]
    pub fn quick_position_after(&self, key: Value) -> Option<usize> {
        let (offset, cursor) = (key.array_offset(), self.cursor as usize);
        if offset < self.array.len() {
            Some(offset + 1)
        } else if key.is_nil() {
            Some(0)
        } else {
            (self.nodes.get(cursor)?.key == key).then_some(self.array.len() + cursor + 1)
        }
    }

    pub fn position_after(&self, key: Key) -> Option<usize> {
        let search = || Some(self.array.len() + self.find(key)? + 1);
        self.quick_position_after(key.value).or_else(search)
    }

    /// The first key and value from `position` on. It moves past them, or to the end.
    #[inline(always)]
    pub fn next_entry(&mut self, position: &mut usize) -> Option<(Value, Value)> {
        while let Some(&item) = self.array.get(*position) {
            *position += 1;
            if !item.is_nil() {
                return Some(((*position).into(), item));
            }
        }
        loop {
            let at = *position - self.array.len();
            let node = self.nodes.get(at)?;
            *position += 1;
            if !node.value.is_nil() {
                self.cursor = at as u32;
                return Some((node.key, node.value));
            }
        }
    }
}

#[inline(always)]
fn border(mut present: usize, mut absent: usize, mut item: impl FnMut(usize) -> Value) -> usize {
    while absent - present > 1 {
        let middle = (present + absent) / 2;
        if item(middle).is_nil() { absent = middle } else { present = middle }
    }
    present
}
