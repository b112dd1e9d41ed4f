//! An index: all that is derived from the documents that one schema covers.
//!
//! A document gets the next id each time that its indexed content changes, so every list of ids grows
//! only at its end. A removal leaves the id in the lists of terms, tags and numbers, where queries pass
//! over it. Once such gaps are a quarter of it, by number or by bulk, the index *renumbers*: tables that go by id close
//! up at once, and the dictionaries follow in a sweep, to which each later removal gives a share.

pub(crate) mod column;
pub(crate) mod dictionary;
pub(crate) mod documents;
mod figures;
mod graphs;
mod lookup;
mod ordered;
pub(crate) mod postings;
mod renumbering;
mod rules;
mod words;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use ahash::RandomState;
use smallvec::SmallVec;

pub use column::Failures;
use column::{Column, Values};
use dictionary::Dictionary;
use documents::{Details, Documents, Norms};
pub use figures::Figures;
use postings::{END, Reader};
use rules::Rules;
pub use words::Analysis;
use words::Words;

use crate::document::{Content, Document};
use crate::fields::VectorField;
use crate::pipeline::Value;
use crate::schema::{FieldKind, Schema};
use crate::text::Synonyms;
use crate::{DocId, Error};

/// Fewer gaps than this are not worth closing, unless they are all there is.
const MIN_GAPS: usize = 128;
const MIN_GAP_BULK: u64 = 8192;
/// So a sweep keeps up with the rewriting of a large document, too.
const SWEPT_PER_BULK: u64 = 16;

/// All that it takes to make an index again, given its documents.
#[derive(Clone)]
pub struct Definition {
    pub schema: Arc<Schema>,
    pub synonyms: Arc<Synonyms>,
}

pub struct Index {
    definition: Definition,
    /// It goes up when the definition changes, which outdates every fingerprint.
    edition: u64,
    pub analysis: Analysis,
    hasher: RandomState,
    rules: Rules,
    pub(crate) documents: Documents,
    pub(crate) terms: Dictionary,
    /// One for each field.
    pub(crate) columns: Vec<Column>,
    /// While a sweep runs: the postings that each removal sweeps, and the bytes of its table of ids.
    sweep: Option<(usize, usize)>,
    failures: Failures,
}

/// For a long list that is about to grow by one. Doubling would leave too much of it unused.
fn make_room<T>(items: &mut Vec<T>) {
    if items.len() == items.capacity() {
        items.reserve_exact(items.len() / 4 + 4);
    }
}

impl Index {
    /// `seeds` key its hash tables.
    pub fn new(definition: Definition, [a, b, c, d]: [u64; 4]) -> Self {
        Self::with_hasher(definition, RandomState::with_seeds(a, b, c, d))
    }

    fn with_hasher(definition: Definition, hasher: RandomState) -> Self {
        let mut index = Self {
            rules: Rules::new(&definition.schema),
            definition: definition.clone(),
            edition: 0,
            analysis: Analysis::default(),
            documents: Documents::new(&hasher),
            terms: Dictionary::new(&hasher),
            hasher,
            columns: Vec::new(),
            sweep: None,
            failures: Failures::default(),
        };
        index.extend(definition);
        index
    }

    /// One with the same definition, and no documents.
    pub fn blank(&self) -> Self {
        let blank = Self::with_hasher(self.definition.clone(), self.hasher.clone());
        Self { analysis: self.analysis, ..blank }
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    pub fn schema(&self) -> &Schema {
        &self.definition.schema
    }

    /// Takes a definition that has more fields or synonyms. A document gains them when it is next put.
    pub fn extend(&mut self, definition: Definition) {
        let schema = &definition.schema;
        let added = self.columns.len()..schema.fields.len();
        self.columns.extend(added.map(|at| Column::new(schema, at, &self.hasher)));
        self.rules = Rules::new(schema);
        (self.definition, self.edition) = (definition, self.edition + 1);
    }

    /// The documents are found by the group once they are put again.
    pub fn add_synonyms(&mut self, group: &[u8], words: &[&[u8]]) -> crate::Result {
        self.edition += 1;
        Arc::make_mut(&mut self.definition.synonyms).add(group, words)
    }

    /// The language that a document is indexed in.
    pub(crate) fn language_of(&self, key: &[u8], document: Document) -> crate::text::Language {
        self.rules.traits(self.schema(), key, document).language
    }

    /// Brings a key up to date, whose name has one of the prefixes. It leaves the index if it does not
    /// pass the filter, or if a field is not of its type.
    pub fn put(&mut self, key: &[u8], document: Document, deadline_ms: Option<u64>) {
        let (former, gap_bulk) = (self.documents.find(key), self.documents.gap_bulk);
        let doc = match self.rules.admit(self.schema(), key, document) {
            true => self.write(key, document, former).map_err(|it| self.note_failure(key, it)).ok(),
            false => None,
        };
        match doc {
            Some(doc) => self.documents.set_deadline(doc, deadline_ms),
            None => return self.remove(key),
        }
        if former.is_some() && former != doc {
            self.tidy(gap_bulk);
        }
    }

    /// Nothing changes if it fails. The error comes with its field.
    fn write(
        &mut self,
        key: &[u8],
        document: Document,
        former: Option<DocId>,
    ) -> Result<DocId, (usize, Error)> {
        let Definition { schema, synonyms } = &self.definition;
        let traits = self.rules.traits(schema, key, document);
        let mut fingerprint = self.hasher.build_hasher();
        (self.edition, &traits).hash(&mut fingerprint);
        let mut contents = SmallVec::<[_; 8]>::new();
        for (at, (field, column)) in schema.fields.iter().zip(&self.columns).enumerate() {
            let read = Content::read(field, &column.property, document, &mut fingerprint);
            contents.push(read.map_err(|error| (at, error))?);
        }
        let (doc, fingerprint) = (self.documents.end(), fingerprint.finish());
        if let Some(former) = former {
            if self.documents.details(former).has_fingerprint(fingerprint) {
                return Ok(former);
            }
            self.documents.remove(former);
        }
        let bulk = contents.iter().map(|(content, _)| content.bulk()).sum();

        let mut words =
            Words::new(schema, synonyms, self.analysis, traits.language, &mut self.terms);
        for ((field, column), read) in schema.fields.iter().zip(&mut self.columns).zip(contents) {
            if let (FieldKind::Text(options), Content::Texts(texts)) = (&field.kind, &read.0) {
                words.add(field, options, texts);
            }
            column.put(field, former, doc, read);
        }
        let (length, max_frequency) = words.post(doc);
        self.documents.push(
            Norms { length, score: f32::from_bits(traits.score_bits) },
            Details::new(key, &traits.payload, max_frequency, fingerprint, bulk),
        );
        Ok(doc)
    }

    #[cold]
    fn note_failure(&mut self, key: &[u8], (field, error): (usize, Error)) {
        self.failures.note(key, &error.text());
        self.columns[field].failures.note(key, &error.text());
    }

    pub fn remove(&mut self, key: &[u8]) {
        if let Some(doc) = self.documents.find(key) {
            let gap_bulk = self.documents.gap_bulk;
            self.documents.remove(doc);
            self.columns.iter_mut().for_each(|column| column.remove(doc));
            self.tidy(gap_bulk);
        }
    }

    /// Follows each new gap, given the bulk of the gaps before it.
    fn tidy(&mut self, former_gap_bulk: u64) {
        let bulk = self.documents.gap_bulk - former_gap_bulk;
        match self.sweep {
            Some((share, _)) => self.sweep(share.saturating_add((SWEPT_PER_BULK * bulk) as usize)),
            None => self.renumber_if_due(),
        }
    }

    fn renumber_if_due(&mut self) {
        let (ids, len) = (self.documents.end() as usize, self.documents.len());
        let is_due = ids - len >= (ids / 4).max(MIN_GAPS)
            || self.documents.gap_bulk >= (self.documents.bulk / 3).max(MIN_GAP_BULK)
            || len == 0 && ids > 0;
        if !is_due {
            return;
        }
        let renumbering = Arc::new(self.documents.renumber());
        self.columns.iter_mut().for_each(|column| column.renumber(&renumbering));
        let work: usize = self.dictionaries().map(|it| it.begin_sweep(&renumbering)).sum();
        // So it is over well before there are as many gaps again.
        let share = work.div_ceil(len.max(MIN_GAPS) / 8);
        self.sweep = Some((share, renumbering.heap_bytes()));
    }

    fn dictionaries(&mut self) -> impl Iterator<Item = &mut Dictionary> {
        self.columns.iter_mut().filter_map(Column::tags_mut).chain([&mut self.terms])
    }

    /// Whether [`Index::sweep`] has memory to give back.
    pub fn is_sweeping(&self) -> bool {
        self.sweep.is_some()
    }

    /// Reads about `budget` postings.
    pub fn sweep(&mut self, mut budget: usize) {
        if self.dictionaries().all(|dictionary| dictionary.sweep(&mut budget)) {
            self.sweep = None;
            self.renumber_if_due();
        }
    }

    /// How many documents it has.
    pub fn count(&self) -> usize {
        self.documents.len()
    }

    /// In the order in which they were indexed.
    pub fn docs(&self) -> impl Iterator<Item = DocId> {
        (0..self.documents.end()).filter(|&doc| self.documents.has(doc))
    }

    /// An id holds until the index is next changed.
    pub fn find(&self, key: &[u8]) -> Option<DocId> {
        self.documents.find(key)
    }

    pub fn key(&self, doc: DocId) -> &[u8] {
        self.documents.details(doc).key()
    }

    pub fn payload(&self, doc: DocId) -> Option<&[u8]> {
        Some(self.documents.details(doc).payload()).filter(|payload| !payload.is_empty())
    }

    /// Only a SORTABLE field has them.
    #[inline]
    pub fn sort_key(&self, field: usize, doc: DocId) -> Option<&Value> {
        self.columns[field].sort_key(doc)
    }

    /// A key whose deadline is before a time. It must be put again or removed.
    pub fn overdue_key(&self, now_ms: u64) -> Option<&[u8]> {
        let (_, doc) = self.documents.first_deadline().filter(|(ms, _)| *ms < now_ms)?;
        Some(self.key(doc))
    }

    /// In order. `None` unless it is an indexed TAG field.
    pub fn tags(&self, field: usize) -> Option<impl Iterator<Item = &[u8]>> {
        let Values::Tags(tags) = &self.columns[field].values else { return None };
        let in_use = tags.from(b"").filter(|&(id, _)| self.having(tags, id).next().is_some());
        Some(in_use.map(|(_, tag)| tag))
    }

    /// The terms from `start` on, in order, with stems and the like. Some may be in no document now.
    pub fn terms_from(&self, start: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.terms.from(start).map(|(_, term)| term)
    }

    /// How many documents have a term.
    pub fn count_having(&self, term: &[u8]) -> usize {
        self.terms.find(term).map_or(0, |id| self.having(&self.terms, id).count())
    }

    fn having(
        &self,
        dictionary: &Dictionary,
        id: dictionary::TermId,
    ) -> impl Iterator<Item = DocId> {
        let mut reader = Reader::new(dictionary.postings(id));
        let next = move || {
            let doc = reader.doc;
            (doc != END).then(|| reader.advance()).map(|()| doc)
        };
        std::iter::from_fn(next).filter(|&doc| self.documents.has(doc))
    }

    pub fn vectors(&self, field: usize) -> Option<&VectorField> {
        if let Values::Vectors(vectors) = &self.columns[field].values {
            Some(vectors)
        } else {
            None
        }
    }

    /// Those that were the fault of one field, or else all.
    pub fn failures(&self, field: Option<usize>) -> &Failures {
        field.map_or(&self.failures, |at| &self.columns[at].failures)
    }

    /// Frees a little at each step, and gives about how many bytes that was.
    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        let columns = self.columns.into_iter().flat_map(Column::into_pieces);
        self.terms.into_pieces().chain(self.documents.into_pieces()).chain(columns)
    }
}
