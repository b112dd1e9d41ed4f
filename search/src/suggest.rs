//! Suggestions, for completing what somebody has begun to type.
//!
//! A radix tree whose clones share their nodes. Labels end between characters and keep their letter
//! case, which a search folds as it goes. Children are in the order of their labels' first characters.
//! Each node knows the best score below it, so a search opens only what could make the list. Every
//! node but the root has a suggestion or two children.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::text::{Edits, characters, fold_character};
use crate::{Code, Error, Result};

/// In characters.
pub const MAX_LENGTH: usize = 255;
const MAX_PREFIX_LENGTH: usize = 99;
/// What a suggestion scores that is just what was typed.
const EXACT_SCORE: f32 = i32::MAX as f32;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub text: Box<[u8]>,
    pub score: f32,
    /// Empty if it has none.
    pub payload: Arc<[u8]>,
}

#[derive(Clone, Default)]
struct Node {
    label: Box<[u8]>,
    children: Vec<Arc<Node>>,
    suggestion: Option<Arc<Suggestion>>,
    /// Never below zero.
    best: f32,
}

#[derive(Clone, Default)]
pub struct Suggestions {
    root: Arc<Node>,
    len: usize,
    bytes: usize,
}

/// What `Arc` puts in front of a value.
const COUNTS: usize = 2 * size_of::<usize>();

impl Suggestion {
    pub fn new(text: &[u8], score: f32, payload: &[u8]) -> Self {
        let payload = if payload.is_empty() { Arc::default() } else { payload.into() };
        Self { text: text.into(), score, payload }
    }

    pub fn heap_bytes(&self) -> usize {
        let payload = if self.payload.is_empty() { 0 } else { COUNTS + self.payload.len() };
        COUNTS + size_of::<Self>() + self.text.len().next_multiple_of(8) + payload
    }
}

impl Node {
    /// Its own, with its place in its parent.
    fn bytes(&self) -> usize {
        COUNTS + size_of::<Self>() + size_of::<Arc<Self>>() + self.label.len().next_multiple_of(8)
    }

    fn place_for(&self, text: &[u8]) -> std::result::Result<usize, usize> {
        let wanted = characters(text).next();
        self.children.binary_search_by(|child| characters(&child.label).next().cmp(&wanted))
    }

    /// Sets or removes the suggestion that lies `rest` below this node, and returns the former one.
    fn replace(
        &mut self,
        rest: &[u8],
        new: Option<Arc<Suggestion>>,
        bytes: &mut usize,
    ) -> Option<Arc<Suggestion>> {
        let former = if rest.is_empty() {
            std::mem::replace(&mut self.suggestion, new)
        } else {
            let at = self.place_for(rest).unwrap_or_else(|at| {
                let leaf = Node { label: rest.into(), ..Node::default() };
                *bytes += leaf.bytes();
                self.children.reserve_exact(1);
                self.children.insert(at, Arc::new(leaf));
                at
            });
            let child = Arc::make_mut(&mut self.children[at]);
            let shared = shared_length(&child.label, rest);
            child.split(shared, bytes);
            let former = child.replace(&rest[shared..], new, bytes);
            if child.suggestion.is_none() && child.children.len() < 2 && !child.absorb(bytes) {
                self.children.remove(at);
                self.children.shrink_to_fit();
            }
            former
        };
        let own = self.suggestion.iter().map(|it| it.score);
        self.best = self.children.iter().map(|it| it.best).chain(own).fold(0.0, f32::max);
        former
    }

    /// Cuts the label to a length, moving all else to a new child.
    fn split(&mut self, length: usize, bytes: &mut usize) {
        if length < self.label.len() {
            *bytes -= self.bytes();
            let upper = Node { label: self.label[..length].into(), ..Node::default() };
            let mut lower = std::mem::replace(self, upper);
            lower.label = lower.label[length..].into();
            *bytes += self.bytes() + lower.bytes();
            self.children = vec![Arc::new(lower)];
        }
    }

    /// Becomes one with its only child. False if it has none, and is to go.
    fn absorb(&mut self, bytes: &mut usize) -> bool {
        *bytes -= self.bytes();
        let Some(child) = self.children.pop().map(Arc::unwrap_or_clone) else { return false };
        *bytes -= child.bytes();
        *self = Node { label: [&*self.label, &child.label].concat().into(), ..child };
        *bytes += self.bytes();
        true
    }
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let same = characters(a).zip(characters(b)).take_while(|(a, b)| a == b);
    same.last().map_or(0, |((_, end), _)| end)
}

impl Suggestions {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn heap_bytes(&self) -> usize {
        self.root.bytes() + self.bytes
    }

    /// Whether a clone has all that this has.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.root) > 1
    }

    pub fn get(&self, mut text: &[u8]) -> Option<&Suggestion> {
        let mut node = &*self.root;
        while !text.is_empty() {
            node = &node.children[node.place_for(text).ok()?];
            if shared_length(&node.label, text) < node.label.len() {
                return None;
            }
            text = &text[node.label.len()..];
        }
        node.suggestion.as_deref()
    }

    pub fn check_length(text: &[u8]) -> Result {
        if characters(text).nth(MAX_LENGTH).is_some() {
            let message = format!("Suggestion is longer than {MAX_LENGTH} characters");
            return Err(Error::new(Code::Limit, message));
        }
        Ok(())
    }

    /// It replaces one of the same text, which must have passed [`Self::check_length`].
    pub fn insert(&mut self, suggestion: Suggestion) {
        let new = Arc::new(suggestion);
        self.len += 1;
        self.bytes += new.heap_bytes();
        self.replace(&new.text, Some(new.clone()));
    }

    pub fn remove(&mut self, text: &[u8]) {
        if self.get(text).is_some() {
            self.replace(text, None);
        }
    }

    fn replace(&mut self, text: &[u8], new: Option<Arc<Suggestion>>) {
        if let Some(former) = Arc::make_mut(&mut self.root).replace(text, new, &mut self.bytes) {
            self.len -= 1;
            self.bytes -= former.heap_bytes();
        }
    }

    /// The best completions, with what they score for this prefix. Longer ones score less, and so do
    /// those that need the one edit that `is_fuzzy` allows.
    pub fn complete(&self, prefix: &[u8], is_fuzzy: bool) -> Result<Completions<'_>> {
        let mut folded = Vec::new();
        let mut start = 0;
        for (_, end) in characters(prefix) {
            folded.extend(fold_character(&prefix[start..end]));
            start = end;
        }
        if characters(&folded).nth(MAX_PREFIX_LENGTH).is_some() {
            return Err(Error::fixed(Code::None, "Invalid query"));
        }
        let mut edits = Edits::new(&folded, is_fuzzy.into());
        let mut found = Completions { typed_bytes: prefix.len(), folded, queue: BinaryHeap::new() };
        let distance = edits.distance_at(0);
        found.descend(&self.root, 0, distance, &mut edits);
        Ok(found)
    }
}

/// It takes the tree apart as it goes, where no clone has it too.
impl IntoIterator for Suggestions {
    type Item = Arc<Suggestion>;
    type IntoIter = Drain;

    fn into_iter(self) -> Drain {
        Drain(vec![self.root])
    }
}

pub struct Drain(Vec<Arc<Node>>);

impl Iterator for Drain {
    type Item = Arc<Suggestion>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let node = self.0.pop()?;
            self.0.extend(node.children.iter().rev().cloned());
            if let Some(suggestion) = &node.suggestion {
                return Some(suggestion.clone());
            }
        }
    }
}

/// Suggestions with their scores, best first.
pub struct Completions<'a> {
    typed_bytes: usize,
    folded: Vec<u8>,
    queue: BinaryHeap<Candidate<'a>>,
}

struct Candidate<'a> {
    /// A suggestion's own, or the most that any below a node can have.
    score: f32,
    node: &'a Node,
    is_suggestion: bool,
    /// In characters, at the end of the node's label.
    depth: usize,
    distance: u8,
}

impl<'a> Completions<'a> {
    /// Follows the prefix for as long as more characters could bring a text nearer to it.
    fn descend(
        &mut self,
        node: &'a Node,
        mut depth: usize,
        mut distance: Option<u8>,
        edits: &mut Edits,
    ) {
        let (mut start, mut is_open) = (0, true);
        for (_, end) in characters(&node.label) {
            depth += 1;
            let folded = fold_character(&node.label[start..end]);
            is_open = is_open && characters(&folded).all(|(code, _)| edits.step(depth, code));
            let here = if is_open { edits.distance_at(depth) } else { None };
            distance = [distance, here].into_iter().flatten().min();
            start = end;
        }
        if let Some(distance) = distance {
            self.offer(node, depth, distance, is_open);
        }
        if is_open {
            node.children.iter().for_each(|child| self.descend(child, depth, distance, edits));
        }
    }

    /// Queues a node's suggestion, or all that is in and below it.
    fn offer(&mut self, node: &'a Node, depth: usize, distance: u8, is_suggestion: bool) {
        let (score, length_gap) = match &node.suggestion {
            _ if !is_suggestion => (node.best, depth.saturating_sub(self.typed_bytes)),
            Some(it) if *it.text == *self.folded => (EXACT_SCORE, depth.abs_diff(self.typed_bytes)),
            Some(it) => (it.score, depth.abs_diff(self.typed_bytes)),
            None => return,
        };
        let score = (f64::from(score) * libm::exp(-2.0 * f64::from(distance))) as f32;
        let score = (f64::from(score) / (1.0 + length_gap as f64).sqrt()) as f32;
        self.queue.push(Candidate { score, node, is_suggestion, depth, distance });
    }
}

impl<'a> Iterator for Completions<'a> {
    type Item = (&'a Suggestion, f32);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Candidate { score, node, is_suggestion, depth, distance } = self.queue.pop()?;
            if is_suggestion {
                return Some((node.suggestion.as_deref()?, score));
            }
            self.offer(node, depth, distance, true);
            for child in &node.children {
                self.offer(child, depth + characters(&child.label).count(), distance, false);
            }
        }
    }
}

impl Candidate<'_> {
    fn text(&self) -> Option<&[u8]> {
        self.node.suggestion.as_ref().filter(|_| self.is_suggestion).map(|it| &*it.text)
    }
}

/// Of equal scores, a node is opened first, so that equal suggestions come in the order of their texts.
impl Ord for Candidate<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then_with(|| other.text().cmp(&self.text()))
    }
}

impl PartialOrd for Candidate<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate<'_> {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::text::lowercase;

    fn word(random: &mut fastrand::Rng, most: usize) -> Vec<u8> {
        let letters = ["a", "b", "A", "é", "É", "è"];
        (0..random.usize(1..=most)).flat_map(|_| letters[random.usize(..6)].bytes()).collect()
    }

    /// What `complete` should give, by scoring every text.
    fn scan(model: &BTreeMap<Vec<u8>, f32>, prefix: &[u8], is_fuzzy: bool) -> Vec<(Vec<u8>, f32)> {
        let mut edits = Edits::new(&lowercase(prefix), is_fuzzy.into());
        let scored = model.iter().filter_map(|(text, &score)| {
            let ends = characters(text).map(|(_, end)| end).chain([0]);
            let distance =
                ends.filter_map(|end| edits.distance(&lowercase(&text[..end])).ok()?).min()?;
            let score = if *text == lowercase(prefix) { EXACT_SCORE } else { score };
            let score = (f64::from(score) * libm::exp(-2.0 * f64::from(distance))) as f32;
            let gap = characters(text).count().abs_diff(prefix.len());
            Some((text.clone(), (f64::from(score) / (1.0 + gap as f64).sqrt()) as f32))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored
    }

    #[test]
    fn completions_agree_with_a_scan_and_clones_stay_as_they_were() {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut tree, mut model) = (Suggestions::default(), BTreeMap::new());
        for _ in 0..30 {
            let (frozen, frozen_model) = (tree.clone(), model.clone());
            for _ in 0..40 {
                let (text, score) = (word(&mut random, 4), random.i8(-3..9).into());
                if random.u8(..3) == 0 {
                    tree.remove(&text);
                    model.remove(&text);
                } else {
                    tree.insert(Suggestion::new(&text, score, b""));
                    model.insert(text, score);
                }
                let (prefix, is_fuzzy) = (word(&mut random, 3), random.bool());
                let found = tree.complete(&prefix, is_fuzzy).unwrap();
                let found: Vec<_> = found.map(|(it, score)| (it.text.to_vec(), score)).collect();
                assert_eq!(found, scan(&model, &prefix, is_fuzzy));
            }
            assert_eq!(tree.len(), model.len());
            let kept = frozen.into_iter().map(|it| (it.text.to_vec(), it.score));
            assert_eq!(kept.collect::<BTreeMap<_, _>>(), frozen_model);
        }
        model.keys().for_each(|text| tree.remove(text));
        assert_eq!(tree.heap_bytes(), Suggestions::default().heap_bytes());
    }
}
