//! Dictionaries, and corrections for the words of a query.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::index::Index;
use crate::index::postings::{END, Reader};
use crate::query::{Kind, Node};
use crate::schema::{FieldMask, Name};
use crate::text::{Edits, is_derived, lowercase};
use crate::{Code, Effort, Error, Result};

pub const MAX_DISTANCE: u8 = Edits::MAX as u8;

/// Words in lower case, each with the form in which it was given.
type Dictionary = BTreeSet<(Name, Name)>;

/// Named sets of words. None is empty. A clone shares each set until one of the two changes it.
#[derive(Clone, Default)]
pub struct Dictionaries {
    by_name: BTreeMap<Name, Arc<Dictionary>>,
    bytes: usize,
}

fn entry(word: &[u8]) -> (Name, Name) {
    (lowercase(word).into(), word.into())
}

/// About how much memory a word takes, in a tree whose nodes are two thirds full.
fn bytes_for(word: &[u8]) -> usize {
    size_of::<(Name, Name)>() * 3 / 2 + 2 * word.len().next_multiple_of(8)
}

impl Dictionaries {
    pub fn heap_bytes(&self) -> usize {
        self.bytes
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.by_name.keys().map(|name| &**name)
    }

    /// In the order of their bytes.
    pub fn words(&self, name: &[u8]) -> Vec<&[u8]> {
        let words = self.by_name.get(name).into_iter().flat_map(|words| words.iter());
        let mut words: Vec<&[u8]> = words.map(|(_, given)| &**given).collect();
        words.sort_unstable();
        words
    }

    /// Returns how many were new. The empty word never is.
    pub fn add(&mut self, name: &[u8], words: &[&[u8]]) -> usize {
        let mut added = 0;
        for word in words.iter().filter(|word| !word.is_empty()) {
            if Arc::make_mut(self.by_name.entry(name.into()).or_default()).insert(entry(word)) {
                self.bytes += bytes_for(word);
                added += 1;
            }
        }
        added
    }

    /// Returns how many it had.
    pub fn remove(&mut self, name: &[u8], words: &[&[u8]]) -> usize {
        let Some(dictionary) = self.by_name.get_mut(name).map(Arc::make_mut) else { return 0 };
        let removed = words.iter().filter(|word| dictionary.remove(&entry(word)));
        let removed = removed.inspect(|word| self.bytes -= bytes_for(word)).count();
        if dictionary.is_empty() {
            self.by_name.remove(name);
        }
        removed
    }

    fn named(&self, names: &[&[u8]]) -> Result<Vec<&Dictionary>> {
        let missing = |name| Error::quoting(Code::None, "Dict does not exist: ", name, "");
        names
            .iter()
            .map(|&name| Ok(&**self.by_name.get(name).ok_or_else(|| missing(name))?))
            .collect()
    }
}

/// What is known of one word of a query.
#[derive(Debug, PartialEq)]
pub struct Verdict {
    pub word: Vec<u8>,
    /// Each with how many documents have it, most first. `None` if the index has the word itself.
    pub corrections: Option<Vec<(Vec<u8>, usize)>>,
}

pub struct SpellCheck<'a> {
    index: &'a Index,
    distance: u8,
    included: Vec<&'a Dictionary>,
    excluded: Vec<&'a Dictionary>,
    effort: &'a Effort,
}

impl<'a> SpellCheck<'a> {
    /// The words of `included` are offered too, and those of `excluded` are taken to be right.
    pub fn new(
        index: &'a Index,
        distance: u8,
        dictionaries: &'a Dictionaries,
        [included, excluded]: [&[&[u8]]; 2],
        effort: &'a Effort,
    ) -> Result<Self> {
        let (included, excluded) = (dictionaries.named(included)?, dictionaries.named(excluded)?);
        Ok(Self { index, distance, included, excluded, effort })
    }

    /// Adds a verdict on each word of a query, but for the excluded ones.
    pub fn check(&self, node: &Node, verdicts: &mut Vec<Verdict>) -> Result {
        if let Kind::Term { term, .. } = &node.kind {
            let lowest = (term[..].into(), Name::default());
            let has = |words: &&Dictionary| {
                words.range(&lowest..).next().is_some_and(|it| it.0 == lowest.0)
            };
            let count = self.index.count_having(term);
            self.effort.spend(count)?;
            if count > 0 {
                verdicts.push(Verdict { word: term.clone(), corrections: None });
            } else if !self.excluded.iter().any(has) {
                let corrections = Some(self.corrections(term, node.fields)?);
                verdicts.push(Verdict { word: term.clone(), corrections });
            }
        }
        node.children().iter().try_for_each(|child| self.check(child, verdicts))
    }

    fn is_in_fields(&self, term: &[u8], fields: FieldMask) -> bool {
        let Index { terms, documents, .. } = self.index;
        let Some(id) = terms.find(term) else { return false };
        let mut reader = Reader::new(terms.postings(id));
        while reader.doc != END && !(reader.fields & fields != 0 && documents.has(reader.doc)) {
            reader.advance();
        }
        reader.doc != END
    }

    fn corrections(&self, word: &[u8], fields: FieldMask) -> Result<Vec<(Vec<u8>, usize)>> {
        let mut edits = Edits::new(word, self.distance);
        let terms = self.index.terms_from(b"").filter(|term| !term.is_empty() && !is_derived(term));
        let listed = self.included.iter().flat_map(|words| words.iter());
        let mut found = BTreeMap::new();
        for (lowered, given) in terms.map(|it| (it, it)).chain(listed.map(|it| (&*it.0, &*it.1))) {
            self.effort.spend(2)?;
            if matches!(edits.distance(lowered), Ok(Some(_))) {
                let count = self.index.count_having(lowered);
                self.effort.spend(count)?;
                if count == 0 || self.is_in_fields(lowered, fields) {
                    found.entry(lowered).or_insert((given.to_vec(), count));
                }
            }
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Ok(found)
    }
}
