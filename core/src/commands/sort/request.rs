//! The options of SORT.

use std::ops::Range;

use super::pattern::Pattern;
use crate::commands::args::{Keyword, Options, int, to_usize};
use crate::commands::spec::{ACCESS, OW, RO, UPDATE};
use crate::commands::{Args, Error, Outcome};
use crate::keyspace::slots::{key_slot, prefix_slot};

#[derive(Default)]
pub struct Request<'a> {
    pub by: Option<Pattern<'a>>,
    /// Some BY named no keys, which is how to ask for no sorting.
    pub keeps_order: bool,
    pub is_alpha: bool,
    pub is_descending: bool,
    offset: usize,
    count: Option<usize>,
    /// What to give for each element: the GET patterns, or else the element itself.
    pub columns: Vec<Pattern<'a>>,
    pub destination: Option<&'a [u8]>,
}

impl<'a> Request<'a> {
    pub fn parse(args: Args<'a>, may_store: bool) -> Outcome<Self> {
        let (mut request, mut options) = (Self::default(), Options::new(args));
        while let Some(option) = options.keyword() {
            match &*option {
                "ASC" => request.is_descending = false,
                "DESC" => request.is_descending = true,
                "ALPHA" => request.is_alpha = true,
                "LIMIT" => {
                    let (offset, count) = (options.value()?, options.value()?);
                    request.offset = to_usize(int(offset)?);
                    request.count = Some(int(count)?).filter(|&count| count >= 0).map(to_usize);
                }
                "BY" => match Pattern::parse(options.value()?) {
                    pattern @ Pattern::Key { .. } => request.by = Some(pattern),
                    _ => request.keeps_order = true,
                },
                "GET" => request.columns.push(Pattern::parse(options.value()?)),
                "STORE" if may_store => request.destination = Some(options.value()?),
                _ => return Err(Error::SYNTAX),
            }
        }
        if request.columns.is_empty() {
            request.columns.push(Pattern::Element);
        }
        Ok(request)
    }

    /// Refuses patterns that could name keys on another node of a cluster.
    pub fn keep_to_slot_of(&self, key: &[u8]) -> Outcome {
        let strays = |pattern: &Pattern| matches!(pattern, Pattern::Key { prefix, .. } if prefix_slot(prefix) != Some(key_slot(key)));
        let option = match self.by.as_ref().is_some_and(strays) {
            true => "BY",
            false if self.columns.iter().any(strays) => "GET",
            false => return Ok(()),
        };
        Err(Error::new(format!(
            "ERR {option} option of SORT denied in Cluster mode when keys formed by the pattern may \
             be in different slots."
        )))
    }

    /// The positions that LIMIT chooses among `len` elements.
    pub fn window(&self, len: usize) -> Range<usize> {
        let start = self.offset.min(len);
        start..start + self.count.unwrap_or(len).min(len - start)
    }

    /// Whether different elements may compare equal, so that a replica might order them otherwise.
    pub fn leaves_ties(&self) -> bool {
        !self.keeps_order && self.is_alpha && self.by.is_some()
    }
}

pub const SOURCE_KEY: (usize, u32) = (1, RO | ACCESS);

/// The source and the last destination. Which keys the patterns name depends on the data.
pub fn find_keys(args: Args) -> Vec<(usize, u32)> {
    let (mut at, mut destination) = (2, None);
    while at + 1 < args.len() {
        at += match &*Keyword::new(args[at]) {
            "LIMIT" => 3,
            "BY" | "GET" => 2,
            "STORE" => {
                destination = Some((at + 1, OW | UPDATE));
                2
            }
            _ => 1,
        };
    }
    [SOURCE_KEY].into_iter().chain(destination).collect()
}
