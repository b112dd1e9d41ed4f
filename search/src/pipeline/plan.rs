//! Turning steps into stages, which know properties by column and not by name.
//!
//! A row is only ever added to: each load and each APPLY appends columns, and a name that is given a
//! new value comes to mean the new column. So a load can wait for the first step that reads it, and
//! a field that is only shown is loaded for just the rows that get that far.

use std::collections::BTreeMap;
use std::ops::Range;

use super::expression::MATCHED_TERMS;
use super::grouping::Grouping;
use super::reducers::Reducer;
use super::sorting::Sorting;
use super::steps::{Arrangement, Reduction, Step, unprefixed};
use super::{Expression, Name, Steps};
use crate::schema::{self, FieldKind, Schema};
use crate::{Code, Error, Result};

/// How many rows SORTBY keeps if it is not told.
const DEFAULT_COUNT: usize = 10;

/// Something that a [`Source`](super::Source) can tell of a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Key,
    Score,
    Payload,
    /// A field of the schema, from the document.
    Field(usize),
    /// The same, as the index keeps it for sorting.
    SortKey(usize),
    /// A hash's field, or a JSON path.
    Path(Name),
    /// A map of all its fields.
    Everything,
    /// One of the numbers that the query yields, such as distances.
    Yield(usize),
    /// A list of the terms that it matched.
    Terms,
}

/// What a reply may have for each row, besides its properties.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Extra {
    Score,
    Payload,
    SortKey,
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub schema: &'a Schema,
    pub dialect: u8,
    /// The most rows that a sort keeps.
    pub max_rows: usize,
    /// WITHCOUNT: the rows past a LIMIT are counted too.
    pub counts_all: bool,
    /// Documents can change between rows, so those that a sort holds must be whole.
    pub is_cursor: bool,
    /// In a cluster, a KNN's K, since each shard finds so many. Its distance is the first yield.
    pub nearest: Option<usize>,
    pub extras: &'a [Extra],
}

pub struct Plan {
    /// All that the stages load, in their order.
    pub(super) origins: Vec<Origin>,
    pub(super) stages: Vec<Stage>,
    pub(super) shown: Vec<Property>,
    /// The column of LOAD *.
    pub(super) everything: Option<usize>,
    pub(super) extras: Vec<Option<usize>>,
}

pub(super) struct Property {
    pub name: Name,
    pub column: usize,
    /// It is from the document, so LOAD * has a truer copy of it.
    pub is_stored: bool,
}

pub(super) enum Stage {
    /// These of the plan's origins.
    Load(Range<usize>),
    /// With the column of each name in the expression.
    Apply(Expression, Vec<usize>),
    Filter(Expression, Vec<usize>),
    Page {
        skipped: usize,
        count: usize,
        counts_all: bool,
    },
    Sort(Sorting),
    Group(Grouping),
}

/// What a name means at some point in the steps.
struct Binding {
    name: Name,
    /// `None` if a step made it.
    origin: Option<Origin>,
    /// `None` until it has been loaded.
    column: Option<usize>,
    /// LOAD does not replace it.
    is_final: bool,
}

struct Planner<'a> {
    setting: Setting<'a>,
    origins: Vec<Origin>,
    stages: Vec<Stage>,
    bindings: Vec<Binding>,
    places: BTreeMap<Name, usize>,
    width: usize,
    /// No GROUPBY has come yet.
    has_documents: bool,
    loads_everything: bool,
    everything: Option<usize>,
    sort_key: Option<usize>,
}

impl Plan {
    pub fn new(steps: &Steps, setting: Setting) -> Result<Self> {
        let mut planner = Planner {
            setting,
            origins: Vec::new(),
            stages: Vec::new(),
            bindings: Vec::new(),
            places: BTreeMap::new(),
            width: 0,
            has_documents: true,
            loads_everything: false,
            everything: None,
            sort_key: None,
        };
        if let Some(count) = setting.nearest {
            let keys = vec![(planner.fetch(Origin::Yield(0)), false)];
            let sorting = Sorting { keys, count, is_latest_first: false, counts_dropped: false };
            planner.stages.push(Stage::Sort(sorting));
        }
        steps.all.iter().try_for_each(|step| planner.add(step, steps.is_strict))?;
        Ok(planner.finish())
    }

    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }
}

fn duplicate(name: &[u8]) -> Error {
    Error::quoting(Code::DuplicateField, "Property `", name, "` specified more than once")
}

fn not_loaded(name: &[u8]) -> Error {
    Error::quoting(Code::NoProperty, "Property not loaded nor in pipeline: `", name, "`")
}

impl Planner<'_> {
    fn add(&mut self, step: &Step, is_strict: bool) -> Result {
        match step {
            Step::Provide(name, _) if self.places.contains_key(name) => {
                return Err(duplicate(name));
            }
            Step::Provide(name, origin) => _ = self.bind(name, Some(origin.clone()), true),
            Step::Load { .. } | Step::LoadAll if !self.has_documents => {
                let message = "LOAD cannot be applied after projectors or reducers";
                return Err(Error::fixed(Code::BadQuery, message));
            }
            Step::Load { path, name } => self.load(path, name),
            Step::LoadAll => self.loads_everything = true,
            Step::Apply { expression, name } => {
                let (expression, columns) = self.compile(expression)?;
                self.stages.push(Stage::Apply(expression, columns));
                self.bind(name, None, true);
            }
            Step::Filter(expression) => {
                let (expression, columns) = self.compile(expression)?;
                self.stages.push(Stage::Filter(expression, columns));
            }
            Step::Group { names, reductions } => self.group(names, reductions, is_strict)?,
            Step::Arrange(arrangement) => self.arrange(arrangement)?,
        }
        Ok(())
    }

    /// Without an origin, the name is that of the next column. Gives the binding's place.
    fn bind(&mut self, name: &[u8], origin: Option<Origin>, is_final: bool) -> usize {
        let column = origin.is_none().then(|| self.next_column());
        let binding = Binding { name: name.into(), origin, column, is_final };
        let place = *self.places.entry(binding.name.clone()).or_insert(self.bindings.len());
        match self.bindings.get_mut(place) {
            Some(old) => *old = binding,
            None => self.bindings.push(binding),
        }
        place
    }

    fn next_column(&mut self) -> usize {
        self.width += 1;
        self.width - 1
    }

    fn load(&mut self, path: &[u8], name: &[u8]) {
        if self.places.get(name).is_some_and(|&place| self.bindings[place].is_final) {
            return;
        }
        let Setting { schema, dialect, .. } = self.setting;
        // Before dialect 3, a JSON path gives a value that its sort key may not be.
        let trusts_sort_keys = schema.source == schema::Source::Hash || dialect >= 3;
        let origin = match schema.field(path) {
            Some((at, field)) => {
                let is_exact = field.is_unnormalized || matches!(field.kind, FieldKind::Numeric);
                match field.is_sortable && is_exact && trusts_sort_keys {
                    true => Origin::SortKey(at),
                    false => Origin::Field(at),
                }
            }
            None if path == b"__key" => Origin::Key,
            None => Origin::Path(path.into()),
        };
        self.bind(name, Some(origin), true);
    }

    /// Has the rows load something now, and gives its column.
    fn fetch(&mut self, origin: Origin) -> usize {
        self.origins.push(origin);
        let end = self.origins.len();
        match self.stages.last_mut() {
            Some(Stage::Load(origins)) => origins.end = end,
            _ => self.stages.push(Stage::Load(end - 1..end)),
        }
        self.next_column()
    }

    fn column_at(&mut self, place: usize) -> usize {
        if let Binding { column: None, origin: Some(origin), .. } = &self.bindings[place] {
            self.bindings[place].column = Some(self.fetch(origin.clone()));
        }
        self.bindings[place].column.unwrap_or_default()
    }

    /// A sortable field needs no LOAD. Nor does any other in the schema, if the step `loads`.
    fn column(&mut self, name: &[u8], loads: bool) -> Option<usize> {
        if let Some(&place) = self.places.get(name) {
            return Some(self.column_at(place));
        }
        let schema = self.setting.schema;
        let (at, field) = schema.field(name).filter(|_| self.has_documents)?;
        let is_loaded = self.loads_everything && schema.source == schema::Source::Hash;
        let origin = match (field.is_sortable && !is_loaded, loads || is_loaded) {
            (true, _) => Origin::SortKey(at),
            (false, true) => Origin::Field(at),
            (false, false) => return None,
        };
        let place = self.bind(name, Some(origin), false);
        Some(self.column_at(place))
    }

    fn compile(&mut self, text: &[u8]) -> Result<(Expression, Vec<usize>)> {
        let expression = Expression::parse(text)?;
        let columns = expression.names().iter().map(|name| match &**name {
            MATCHED_TERMS if self.has_documents => Ok(self.fetch(Origin::Terms)),
            MATCHED_TERMS => Err(Error::fixed(Code::Expression, "A group has no matched terms")),
            name => self.column(name, false).ok_or_else(|| not_loaded(name)),
        });
        let columns = columns.collect::<Result<_>>()?;
        Ok((expression, columns))
    }

    fn group(&mut self, names: &[&[u8]], reductions: &[Reduction], is_strict: bool) -> Result {
        let mut grouping = Grouping { keys: Vec::new(), reducers: Vec::new() };
        for name in names {
            let unknown = || Error::quoting(Code::NoProperty, "No such property `", name, "`");
            grouping.keys.push(self.column(name, true).ok_or_else(unknown)?);
        }
        for Reduction { reducer, arguments, .. } in reductions {
            grouping.reducers.push(Reducer::parse(reducer, arguments, &mut |word, reducer| {
                let name = unprefixed(word, is_strict, reducer)?;
                self.column(name, true).ok_or_else(|| not_loaded(name))
            })?);
        }
        self.stages.push(Stage::Group(grouping));
        (self.bindings, self.places, self.width) = Default::default();
        (self.has_documents, self.loads_everything) = (false, false);
        (self.everything, self.sort_key) = (None, None);
        for name in names.iter().copied().chain(reductions.iter().map(|it| &*it.name)) {
            if self.places.contains_key(name) {
                return Err(duplicate(name));
            }
            self.bind(name, None, true);
        }
        Ok(())
    }

    fn arrange(&mut self, arrangement: &Arrangement) -> Result {
        let Arrangement { ref keys, is_ranked, offset: skipped, count } = *arrangement;
        let is_sorted = (is_ranked || !keys.is_empty()) && count != Some(0);
        let count = count.unwrap_or(DEFAULT_COUNT);
        if is_sorted {
            let is_latest_first = keys.last().is_some_and(|key| key.1);
            let keys = keys.iter().map(|&(name, is_descending)| {
                let after = "` not loaded nor in schema";
                let unknown = || Error::quoting(Code::NoProperty, "Property `", name, after);
                Ok((self.column(name, true).ok_or_else(unknown)?, is_descending))
            });
            let mut keys: Vec<_> = keys.collect::<Result<_>>()?;
            self.sort_key = keys.first().map(|key| key.0);
            if keys.is_empty() && self.has_documents {
                keys.push((self.fetch(Origin::Score), true));
            }
            if self.setting.is_cursor {
                self.load_what_is_shown();
            }
            let count = skipped.saturating_add(count).min(self.setting.max_rows);
            let sorting = Sorting { keys, count, is_latest_first, counts_dropped: true };
            self.stages.push(Stage::Sort(sorting));
        }
        if !is_sorted || skipped > 0 {
            let counts_all = self.setting.counts_all || count == 0;
            self.stages.push(Stage::Page { skipped, count, counts_all });
        }
        Ok(())
    }

    fn load_what_is_shown(&mut self) {
        (0..self.bindings.len()).for_each(|place| _ = self.column_at(place));
        if self.loads_everything && self.everything.is_none() {
            self.everything = Some(self.fetch(Origin::Everything));
        }
    }

    fn finish(mut self) -> Plan {
        self.load_what_is_shown();
        let extras = self.setting.extras.iter().map(|extra| match extra {
            Extra::Score => self.has_documents.then(|| self.fetch(Origin::Score)),
            Extra::Payload => self.has_documents.then(|| self.fetch(Origin::Payload)),
            Extra::SortKey => self.sort_key,
        });
        let extras = extras.collect();
        let shown = self.bindings.into_iter().map(|Binding { name, origin, column, .. }| {
            let is_stored = matches!(origin, Some(Origin::Field(_) | Origin::SortKey(_)));
            Property { name, column: column.unwrap_or_default(), is_stored }
        });
        let Self { origins, stages, everything, .. } = self;
        Plan { origins, stages, shown: shown.collect(), everything, extras }
    }
}
