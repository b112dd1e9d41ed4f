//! The regular expressions of `=~`, in the syntax of the `regex` crate, which RedisJSON uses.
//!
//! A lazy DFA does the search, in a small cache. If that fills up, a simulation of the NFA takes over.
//! It costs at most the length of the text times the size of the NFA, which is paid beforehand.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{self, DFA};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::ErrorKind;

use super::{Effort, Refusal};

const MAX_NFA_BYTES: usize = 4 << 20;
const CACHE_BYTES: usize = 512 << 10;
const MAX_NESTING: u32 = 50;
const MAX_REMEMBERED: usize = 16;
/// Ignoring case in a class may look at each of a million characters.
const CLASS_STEPS: usize = 50_000;

/// Those that one search has compiled lately. One that is malformed matches nothing.
#[derive(Default)]
pub struct Patterns(Vec<(Vec<u8>, Option<Box<Pattern>>)>);

struct Pattern {
    nfa: NFA,
    /// `None` once its cache is full. It also passes on a text that is not ASCII, if it has `\b`.
    dfa: Option<(DFA, dfa::Cache)>,
}

impl Patterns {
    pub fn is_match(
        &mut self,
        source: &[u8],
        text: &[u8],
        effort: &mut Effort,
    ) -> Result<bool, Refusal> {
        let known = self.0.iter().position(|(known, _)| known == source);
        if known.is_none() {
            self.0.truncate(MAX_REMEMBERED - 1);
            self.0.insert(0, (source.to_vec(), Pattern::compile(source, effort)?));
        }
        let pattern = self.0[known.unwrap_or(0)].1.as_mut();
        pattern.map_or(Ok(false), |pattern| pattern.is_match(text, effort))
    }
}

impl Pattern {
    fn compile(source: &[u8], effort: &mut Effort) -> Result<Option<Box<Self>>, Refusal> {
        let source = String::from_utf8_lossy(source);
        let classes = if source.contains("(?") { source.matches('[').count() } else { 0 };
        effort.spend(source.len().saturating_mul(256))?;
        effort.spend(classes.saturating_mul(CLASS_STEPS))?;
        let syntax = match ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(&source) {
            Ok(syntax) => syntax,
            Err(regex_syntax::Error::Translate(cause))
                if matches!(
                    cause.kind(),
                    ErrorKind::UnicodePropertyNotFound | ErrorKind::UnicodePropertyValueNotFound
                ) =>
            {
                return Err(Refusal::UnsupportedPattern);
            }
            Err(regex_syntax::Error::Parse(cause))
                if matches!(cause.kind(), regex_syntax::ast::ErrorKind::NestLimitExceeded(_)) =>
            {
                return Err(Refusal::TooCostly);
            }
            Err(_) => return Ok(None),
        };
        let limits = thompson::Config::new()
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(Some(MAX_NFA_BYTES));
        let nfa = NFA::compiler().configure(limits).build_from_hir(&syntax);
        let nfa = nfa.map_err(|_| Refusal::TooCostly)?;
        effort.spend(nfa.memory_usage())?;

        let limits = DFA::config()
            .cache_capacity(CACHE_BYTES)
            .minimum_cache_clear_count(Some(0))
            .unicode_word_boundary(true);
        let dfa = DFA::builder().configure(limits).build_from_nfa(nfa.clone()).ok();
        let cache = dfa.as_ref().map(DFA::create_cache);
        Ok(Some(Box::new(Self { nfa, dfa: dfa.zip(cache) })))
    }

    fn is_match(&mut self, text: &[u8], effort: &mut Effort) -> Result<bool, Refusal> {
        let input = Input::new(text).earliest(true);
        if let Some((dfa, cache)) = &mut self.dfa {
            let before = cache.memory_usage();
            let found = dfa.try_search_fwd(cache, &input);
            effort.spend(text.len() / 8 + cache.memory_usage().saturating_sub(before))?;
            match found {
                Ok(found) => return Ok(found.is_some()),
                Err(_) if text.is_ascii() => self.dfa = None,
                Err(_) => {}
            }
        }
        effort.spend((text.len() + 8).saturating_mul(1 + self.nfa.states().len() / 32))?;
        let simulation = PikeVM::new_from_nfa(self.nfa.clone()).map_err(|_| Refusal::TooCostly)?;
        Ok(simulation.is_match(&mut simulation.create_cache(), input))
    }
}
