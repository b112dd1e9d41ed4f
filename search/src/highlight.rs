//! HIGHLIGHT and SUMMARIZE: marking the words that matched, and cutting a text down to them.
//!
//! The index keeps no byte offsets. A returned text is split again, which costs less than storing
//! them for every document.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::document::Document;
use crate::index::{Definition, Index};
use crate::matching::Match;
use crate::schema::{ALL_FIELDS, Field, Name, Schema, Source, TextOptions};
use crate::text::{Language, SOUND_MARK, STEM_MARK, Tokenizer, is_separator, is_space, sound_term};
use crate::{Code, Error, Result, Words};

/// Matches that are further apart than so many words are in different fragments.
const MAX_GAP: u32 = 8;
/// LEN counts words, which are taken to be this long.
const WORD_BYTES: usize = 6;

#[derive(Clone, Debug)]
struct Tags {
    open: Name,
    close: Name,
}

#[derive(Clone, Debug)]
struct Summary {
    fragments: usize,
    words: usize,
    separator: Name,
}

#[derive(Clone, Debug, Default)]
struct Style {
    tags: Option<Tags>,
    summary: Option<Summary>,
}

impl Style {
    fn is_plain(&self) -> bool {
        self.tags.is_none() && self.summary.is_none()
    }
}

/// What a request's HIGHLIGHT and SUMMARIZE ask for.
#[derive(Clone, Debug, Default)]
pub struct Highlighting {
    general: Style,
    by_field: BTreeMap<Name, Style>,
}

impl Highlighting {
    pub fn is_empty(&self) -> bool {
        self.by_field.is_empty() && self.general.is_plain()
    }

    /// Fails unless an index can give what is asked. `returned` has RETURN's names and paths.
    pub fn check<'a>(
        &self,
        schema: &Schema,
        returned: Option<impl Iterator<Item = (&'a [u8], &'a [u8])>>,
    ) -> Result {
        let refusal = |message| Err(Error::fixed(Code::BadQuery, message));
        if self.is_empty() {
            return Ok(());
        } else if schema.source == Source::Json {
            return refusal("HIGHLIGHT/SUMMARIZE is not supported with JSON indexes");
        } else if schema.flags.no_highlights {
            return refusal(
                "Cannot use HIGHLIGHT/SUMMARIZE because NOOFSETS was specified at index level",
            );
        }
        let is_unknown = |name: &[u8]| schema.field(name).is_none();
        let Some(mut returned) = returned else {
            let unknown = self.by_field.keys().find(|name| is_unknown(name));
            let error =
                |name| Err(Error::quoting(Code::NoProperty, "No such property `", name, "`"));
            return unknown.map_or(Ok(()), |name| error(name));
        };
        let is_styled = |name| !self.general.is_plain() || self.by_field.contains_key(name);
        match returned.find(|&(name, path)| is_styled(name) && is_unknown(path)) {
            Some((name, _)) => {
                Err(Error::quoting(Code::BadQuery, "Property `", name, "` is not in schema"))
            }
            None => Ok(()),
        }
    }

    /// Whether it leaves a field alone in a request with no RETURN, where FIELDS says which to touch.
    pub fn passes_over(&self, name: &[u8]) -> bool {
        !self.by_field.is_empty() && !self.by_field.contains_key(name)
    }

    /// Reads what follows the word HIGHLIGHT.
    pub fn read_highlight(&mut self, words: &mut Words) -> Result {
        let bad = |_| Error::fixed(Code::ParseArgs, "Bad arguments for HIGHLIGHT");
        let fields = if words.take("FIELDS") { words.list().map_err(bad)? } else { &[] };
        let (mut open, mut close): (&[u8], &[u8]) = (b"<b>", b"</b>");
        while words.take("TAGS") {
            (open, close) = (words.word().map_err(bad)?, words.word().map_err(bad)?);
        }
        self.set(fields, &|style| {
            style.tags = Some(Tags { open: open.into(), close: close.into() })
        });
        Ok(())
    }

    /// Reads what follows the word SUMMARIZE.
    pub fn read_summarize(&mut self, words: &mut Words) -> Result {
        let bad = |_| Error::fixed(Code::ParseArgs, "Bad arguments for SUMMARIZE");
        let fields = if words.take("FIELDS") { words.list().map_err(bad)? } else { &[] };
        let mut summary = Summary { fragments: 3, words: 20, separator: b"... "[..].into() };
        loop {
            if words.take("FRAGS") {
                summary.fragments = words.count().map_err(bad)?;
            } else if words.take("LEN") {
                summary.words = words.count().map_err(bad)?;
            } else if words.take("SEPARATOR") {
                summary.separator = words.word().map_err(bad)?.into();
            } else {
                self.set(fields, &|style| style.summary = Some(summary.clone()));
                return Ok(());
            }
        }
    }

    fn set(&mut self, fields: &[&[u8]], change: &dyn Fn(&mut Style)) {
        if fields.is_empty() {
            change(&mut self.general);
        }
        for &field in fields {
            change(self.by_field.entry(field.into()).or_default());
        }
    }

    /// What a returned field becomes, or `None` if it stays as it is. It has a name in the reply, and one
    /// in the index.
    pub fn apply(
        &self,
        [name, path]: [&[u8]; 2],
        text: &[u8],
        matched: &Matched,
    ) -> Result<Option<Vec<u8>>> {
        let own = self.by_field.get(name);
        let tags = own.and_then(|it| it.tags.as_ref()).or(self.general.tags.as_ref());
        let summary = own.and_then(|it| it.summary.as_ref()).or(self.general.summary.as_ref());
        if tags.is_none() && summary.is_none() {
            return Ok(None);
        }
        let hits = matched.hits(path, text);
        let added = tags.map_or(0, |it| it.open.len() + it.close.len())
            + summary.map_or(0, |it| it.separator.len());
        if hits.len().saturating_mul(added) > MAX_ADDED_BYTES {
            return Err(Error::fixed(Code::Limit, "Highlighted text would be too long"));
        }
        Ok(match summary {
            _ if hits.is_empty() => summary.filter(|_| tags.is_none()).map(|it| it.opening(text)),
            Some(summary) => Some(summary.of(text, &hits, tags)),
            None => Some(marked(text, 0..text.len(), &hits, tags)),
        })
    }
}

/// How much tags and separators may add to one field.
const MAX_ADDED_BYTES: usize = 512 << 20;

/// The terms by which one document matched.
pub struct Matched<'a> {
    index: &'a Index,
    language: Language,
    /// Each one's place in the query, and how rare it is.
    terms: BTreeMap<Name, (usize, f32)>,
}

struct Hit {
    span: Range<usize>,
    position: u32,
    term: (usize, f32),
}

impl<'a> Matched<'a> {
    pub fn new(index: &'a Index, key: &[u8], document: Document, found: &Match) -> Self {
        let mut terms = BTreeMap::new();
        found.each_term(|term, rarity, _| {
            let place = terms.len();
            terms.entry(term.into()).or_insert((place, rarity as f32));
        });
        Self { index, language: index.language_of(key, document), terms }
    }

    fn has_marked(&self, mark: u8) -> bool {
        self.terms.keys().any(|term| term.first() == Some(&mark))
    }

    fn hits(&self, name: &[u8], text: &[u8]) -> Vec<Hit> {
        let Definition { schema, synonyms } = self.index.definition();
        let is_it = |(field, _): &(&Field, _)| *field.name == *name || *field.path == *name;
        let Some((_, &TextOptions { is_stemmed, is_phonetic, .. })) =
            schema.text_fields(ALL_FIELDS).find(is_it)
        else {
            return Vec::new();
        };
        let by_stem = is_stemmed && self.has_marked(STEM_MARK);
        let by_sound = is_phonetic && self.has_marked(SOUND_MARK);
        let mut hits = Vec::new();
        Tokenizer::new(self.language, &schema.stop_words).tokenize(text, |token| {
            let word = token.term;
            let has_stem = by_stem && word.len() >= self.index.analysis.min_stem_bytes;
            let has_sound = by_sound && word.len() >= self.index.analysis.min_sound_bytes;
            let stem = has_stem.then(|| self.language.stem_term(word)).flatten();
            let sound = has_sound.then(|| sound_term(word)).flatten();
            let groups = synonyms.group_terms(word).iter().map(|group| &**group);
            let forms = [Some(word), stem.as_deref(), sound.as_deref()].into_iter().flatten();
            let found = forms.chain(groups).filter_map(|form| self.terms.get(form));
            if let Some(&term) = found.min_by_key(|term| term.0) {
                hits.push(Hit { span: token.span, position: token.position, term });
            }
        });
        hits
    }
}

/// A part of a text, with tags around its hits.
fn marked(text: &[u8], part: Range<usize>, hits: &[Hit], tags: Option<&Tags>) -> Vec<u8> {
    let (mut out, mut from) = (Vec::with_capacity(part.len()), part.start);
    for (hit, tags) in hits.iter().zip(tags.into_iter().cycle()) {
        for piece in [&text[from..hit.span.start], &tags.open, &text[hit.span.clone()], &tags.close]
        {
            out.extend_from_slice(piece);
        }
        from = hit.span.end;
    }
    out.extend_from_slice(&text[from..part.end]);
    out
}

/// Keeps the first of each run of white space, as a plain space.
fn squeeze(text: &mut Vec<u8>) {
    text.iter_mut().filter(|byte| is_space(**byte)).for_each(|byte| *byte = b' ');
    text.dedup_by(|a, b| *a == b' ' && *b == b' ');
}

/// The first offset from `at` on that is not within a character.
fn boundary_from(text: &[u8], at: usize) -> usize {
    at + text[at..].iter().take_while(|&&byte| byte & 0xc0 == 0x80).count()
}

fn span(hits: &[Hit]) -> Range<usize> {
    hits[0].span.start..hits[hits.len() - 1].span.end
}

impl Summary {
    /// The best fragments, in the order of the text. One scores the rarity of each term that it has.
    fn of(&self, text: &[u8], hits: &[Hit], tags: Option<&Tags>) -> Vec<u8> {
        let score = |hits: &[Hit]| {
            let terms: BTreeMap<usize, f32> = hits.iter().map(|hit| hit.term).collect();
            terms.values().sum::<f32>()
        };
        let fragments = hits.chunk_by(|a, b| b.position - a.position <= MAX_GAP);
        let mut fragments: Vec<_> = fragments.map(|hits| (score(hits), hits)).collect();
        fragments.sort_by(|a, b| b.0.total_cmp(&a.0));
        fragments.truncate(self.fragments);
        fragments.sort_by_key(|(_, hits)| hits[0].position);

        let (mut out, mut first) = (Vec::new(), 0);
        for (index, (_, hits)) in fragments.iter().enumerate() {
            let last = fragments
                .get(index + 1)
                .map_or(text.len().saturating_sub(1), |next| span(next.1).start);
            let mut piece = marked(text, self.with_context(text, hits, first, last), hits, tags);
            squeeze(&mut piece);
            out.extend_from_slice(&piece);
            out.extend_from_slice(&self.separator);
            first = span(hits).end;
        }
        out
    }

    /// A fragment with whole words around it, which lie between the bytes `first` and `last`.
    fn with_context(&self, text: &[u8], hits: &[Hit], first: usize, last: usize) -> Range<usize> {
        let Range { start, end } = span(hits);
        let between = (hits[hits.len() - 1].position - hits[0].position) as usize + 1 - hits.len();
        if self.words <= between {
            return start..end;
        }
        let reach = ((self.words - between) / 2).saturating_mul(WORD_BYTES);
        let (first, last) =
            (start.saturating_sub(reach).max(first), end.saturating_add(reach).min(last));
        // The word at each far end may be cut, so it goes, with the separators beside it.
        let in_word = |at: &usize| !is_separator(text[*at]);
        let first = (first..start).skip_while(in_word).find(in_word).unwrap_or(start);
        let last =
            (end + 1..=last).rev().skip_while(in_word).find(in_word).unwrap_or(last.min(end));
        first..boundary_from(text, text.len().min(last + 1))
    }

    /// The start of a text in which nothing matched, up to its last separator.
    fn opening(&self, text: &[u8]) -> Vec<u8> {
        let words = self.words.saturating_mul(self.fragments).saturating_add(1);
        let mut head = text[..text.len().min(words.saturating_mul(WORD_BYTES))].to_vec();
        squeeze(&mut head);
        let last = head.iter().rposition(|&byte| is_separator(byte)).unwrap_or(0);
        head.truncate(boundary_from(&head, head.len().min(last + 1)));
        head.pop_if(|byte| *byte == b' ');
        head
    }
}
