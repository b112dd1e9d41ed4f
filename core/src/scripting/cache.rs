//! Compiled scripts, by the SHA-1 of their source.
//!
//! Those from SCRIPT LOAD stay until a flush. Those from EVAL are bounded, since programs that
//! format values into their scripts make new ones for ever: the least recently run gives way.

use std::collections::BTreeMap;

use super::Flags;
use super::interpreter::Callable;

const MAX_EVALUATED: usize = 500;

/// A SHA-1 in lower-case hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest(pub [u8; 40]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let sum = sha1_smol::Sha1::from(bytes).digest().bytes();
        let nibble = |at: usize| sum[at / 2] >> if at.is_multiple_of(2) { 4 } else { 0 } & 0xf;
        Self(std::array::from_fn(|at| b"0123456789abcdef"[usize::from(nibble(at))]))
    }

    pub fn parse(hex: &[u8]) -> Option<Self> {
        let mut digest = Self(hex.try_into().ok()?);
        digest.0.make_ascii_lowercase();
        Some(digest)
    }
}

#[derive(Clone, Copy)]
pub struct Script {
    pub code: Callable,
    /// `None` without a header.
    pub flags: Option<Flags>,
}

#[derive(Default)]
pub struct Cache {
    /// Each with its source, for whichever process has the folder next.
    loaded: BTreeMap<Digest, (Script, Box<[u8]>)>,
    /// Each with the tick of its last use.
    evaluated: BTreeMap<Digest, (Script, u64)>,
    ticks: u64,
}

impl Cache {
    pub fn len(&self) -> usize {
        self.loaded.len() + self.evaluated.len()
    }

    pub fn contains(&self, digest: &Digest) -> bool {
        self.loaded.contains_key(digest) || self.evaluated.contains_key(digest)
    }

    pub fn peek(&self, digest: &Digest) -> Option<&Script> {
        let loaded = self.loaded.get(digest).map(|(script, _)| script);
        loaded.or_else(|| self.evaluated.get(digest).map(|(script, _)| script))
    }

    /// Counts as a use.
    pub fn find(&mut self, digest: &Digest) -> Option<Script> {
        self.loaded.get(digest).map(|(script, _)| *script).or_else(|| {
            let (script, last_use) = self.evaluated.get_mut(digest)?;
            self.ticks += 1;
            *last_use = self.ticks;
            Some(*script)
        })
    }

    pub fn keep(&mut self, digest: Digest, script: Script, source: &[u8]) {
        self.evaluated.remove(&digest);
        self.loaded.entry(digest).or_insert_with(|| (script, source.into()));
    }

    pub fn loaded_sources(&self) -> Vec<&[u8]> {
        self.loaded.values().map(|(_, source)| &**source).collect()
    }

    /// Returns the script that gave way, if one did.
    pub fn remember(&mut self, digest: Digest, script: Script) -> Option<Script> {
        self.ticks += 1;
        self.evaluated.insert(digest, (script, self.ticks));
        if self.evaluated.len() <= MAX_EVALUATED {
            return None;
        }
        let (&oldest, _) = self.evaluated.iter().min_by_key(|(_, (_, last_use))| last_use)?;
        self.evaluated.remove(&oldest).map(|(script, _)| script)
    }
}
