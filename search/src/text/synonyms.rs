//! An index's groups of synonyms.
//!
//! A word is indexed under a term for each of its groups, and a query for it looks for those terms.

use std::collections::BTreeMap;

use super::{SYNONYM_MARK, lowercase};
use crate::{Code, Error, Result};

const MAX_WORDS: usize = 1_000_000;
const MAX_GROUPS_OF_WORD: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Synonyms {
    /// For each word in lower case, the terms of its groups, in the order that it joined them.
    groups: BTreeMap<Box<[u8]>, Vec<Box<[u8]>>>,
}

impl Synonyms {
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Adds words to a group. Past a limit, it adds none.
    pub fn add(&mut self, group: &[u8], words: &[&[u8]]) -> Result {
        let term: Box<[u8]> = [&[SYNONYM_MARK], group].concat().into();
        let mut words: Vec<Box<[u8]>> = words.iter().map(|word| lowercase(word).into()).collect();
        words.sort_unstable();
        words.dedup();
        words.retain(|word| !self.group_terms(word).contains(&term));
        let new = words.iter().filter(|&word| !self.groups.contains_key(word)).count();
        if self.groups.len() + new > MAX_WORDS {
            return Err(Error::fixed(Code::None, "Maximum synonym terms limit reached"));
        }
        if words.iter().any(|word| self.group_terms(word).len() == MAX_GROUPS_OF_WORD) {
            return Err(Error::fixed(Code::None, "Maximum group IDs per term limit reached"));
        }
        for word in words {
            self.groups.entry(word).or_default().push(term.clone());
        }
        Ok(())
    }

    /// The marked terms of the groups that a term is in.
    #[inline]
    pub fn group_terms(&self, term: &[u8]) -> &[Box<[u8]>] {
        self.groups.get(term).map_or(&[], Vec::as_slice)
    }

    /// Each word, with the names of its groups.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&[u8], impl ExactSizeIterator<Item = &[u8]>)> {
        self.groups.iter().map(|(word, terms)| (&**word, terms.iter().map(|term| &term[1..])))
    }
}
