//! Drawing rows through a plan.
//!
//! A sort or a grouping needs all of its rows before it can give one. So the first call runs each of
//! those to its end, in turn, and later calls only take a row from the last of them, or from the
//! source if there is none, through the stages that are left.

use std::ops::Range;
use std::vec;

use super::expression::BYTES_PER_STEP;
use super::grouping::Grouper;
use super::plan::Stage;
use super::sorting::Sorter;
use super::{Name, Plan, Value};
use crate::{Code, Effort, Error, Result};

/// The most memory that the rows of one pipeline may take.
const MAX_HELD_BYTES: usize = 1 << 30;

/// The documents that a query has found, each known by its place among them.
pub trait Source {
    fn count(&self) -> usize;

    /// False if the document has gone since it was found.
    fn has(&mut self, _place: usize) -> bool {
        true
    }

    /// Appends a value for each of these of the plan's [origins](Plan::origins).
    fn load(
        &mut self,
        place: usize,
        origins: Range<usize>,
        values: &mut Vec<Option<Value>>,
    ) -> Result;
}

#[derive(Default)]
pub(super) struct Row {
    /// Its place in the source, or among the groups.
    pub place: usize,
    pub values: Vec<Option<Value>>,
}

/// A row as a reply has it.
pub struct Shown {
    /// One for each of [`Setting::extras`](super::Setting::extras).
    pub extras: Vec<Value>,
    pub properties: Vec<(Name, Value)>,
}

#[derive(Clone, Default)]
pub struct StageProfile {
    /// Empty until it is reported.
    pub title: Vec<u8>,
    /// How many rows it has given.
    pub rows: usize,
    pub nanoseconds: u64,
}

/// The time and the memory that are left.
pub(super) struct Allowance<'a> {
    pub effort: &'a Effort,
    held_bytes: usize,
}

pub struct Pipeline {
    pub(super) plan: Plan,
    pub(super) flow: Flow,
}

/// How far the rows have got.
pub(super) struct Flow {
    pub seed: u64,
    stopwatch: Option<fn() -> u64>,
    /// What the last sort or grouping gave. Before that, rows come from the source.
    sorted: Option<vec::IntoIter<Row>>,
    held_bytes: usize,
    /// What the stages have added to the row that is on its way.
    made_bytes: usize,
    next_place: usize,
    /// The stage that rows go to first.
    first_stage: usize,
    /// For each stage, how many rows have come to it.
    arrivals: Vec<usize>,
    profiles: Vec<StageProfile>,
    is_over: bool,
    /// The rows or groups that have been met, less those that a filter has dropped.
    pub total: usize,
    /// What other shards have made of the first grouping.
    pub begun_groups: Vec<Value>,
}

impl Row {
    pub fn bytes(&self) -> usize {
        let bytes = |value: &Option<Value>| value.as_ref().map_or(size_of_val(value), Value::bytes);
        size_of::<Self>() + self.values.iter().map(bytes).sum::<usize>()
    }
}

impl<'a> Allowance<'a> {
    pub fn new(effort: &'a Effort) -> Self {
        Self { effort, held_bytes: 0 }
    }

    /// For bytes that are read, and not kept.
    pub fn pass(&self, bytes: usize) -> Result {
        self.effort.spend(bytes / BYTES_PER_STEP)
    }

    pub fn hold(&mut self, bytes: usize) -> Result {
        self.held_bytes = self.held_bytes.saturating_add(bytes);
        self.fit(0)?;
        self.pass(bytes)
    }

    /// Fails unless there is room for so many more.
    fn fit(&self, bytes: usize) -> Result {
        if self.held_bytes.saturating_add(bytes) > MAX_HELD_BYTES {
            return Err(Error::fixed(Code::OutOfMemory, "The query's rows take more than 1 GB"));
        }
        Ok(())
    }

    pub fn release(&mut self, bytes: usize) {
        self.held_bytes = self.held_bytes.saturating_sub(bytes);
    }
}

impl Pipeline {
    /// With a stopwatch, of nanoseconds, each stage is timed.
    pub fn new(plan: Plan, seed: u64, stopwatch: Option<fn() -> u64>) -> Self {
        let flow = Flow {
            seed,
            stopwatch,
            sorted: None,
            held_bytes: 0,
            made_bytes: 0,
            next_place: 0,
            first_stage: 0,
            arrivals: vec![0; plan.stages.len()],
            profiles: vec![StageProfile::default(); plan.stages.len()],
            is_over: false,
            total: 0,
            begun_groups: Vec::new(),
        };
        Self { plan, flow }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Gives the next rows, and the total that they add. If there are fewer than `count`, they are
    /// the last. It cannot go on after an error.
    pub fn read(
        &mut self,
        count: usize,
        source: &mut dyn Source,
        effort: &Effort,
    ) -> Result<(Vec<Shown>, usize)> {
        let Self { plan, flow } = self;
        let allowance = &mut Allowance { effort, held_bytes: flow.held_bytes };
        for at in flow.first_stage..plan.stages.len() {
            if matches!(plan.stages[at], Stage::Sort(_) | Stage::Group(_)) {
                flow.gather(plan, at, source, allowance)?;
            }
        }
        let (mut rows, row) = (Vec::new(), &mut Row::default());
        while rows.len() < count && flow.next(plan, plan.stages.len(), row, source, allowance)? {
            allowance
                .hold(row.bytes() + plan.shown.iter().map(|it| it.name.len()).sum::<usize>())?;
            rows.push(plan.show(row, effort)?);
        }
        Ok((rows, std::mem::take(&mut flow.total)))
    }

    pub fn heap_bytes(&self) -> usize {
        let of_stage = |stage: &Stage| match stage {
            Stage::Apply(expression, _) | Stage::Filter(expression, _) => expression.heap_bytes(),
            _ => 0,
        };
        let Plan { origins, stages, shown, .. } = &self.plan;
        self.flow.held_bytes
            + stages.iter().map(|it| size_of_val(it) + of_stage(it)).sum::<usize>()
            + shown.iter().map(|it| size_of_val(it) + it.name.len()).sum::<usize>()
            + size_of_val(&**origins)
    }

    pub fn profile(&self) -> Vec<StageProfile> {
        let titled = |(stage, profile): (&Stage, &StageProfile)| {
            let (kind, detail) = match stage {
                Stage::Load(_) => ("Loader", Vec::new()),
                Stage::Apply(expression, _) => ("Projector - ", expression.summary()),
                Stage::Filter(expression, _) => ("Filter - ", expression.summary()),
                Stage::Page { count: 0, .. } => ("Counter", Vec::new()),
                Stage::Page { .. } => ("Pager/Limiter", Vec::new()),
                Stage::Sort(_) => ("Sorter", Vec::new()),
                Stage::Group(_) => ("Grouper", Vec::new()),
            };
            StageProfile { title: [kind.as_bytes(), &detail].concat(), ..*profile }
        };
        self.plan.stages.iter().zip(&self.flow.profiles).map(titled).collect()
    }
}

impl Flow {
    /// Runs the sort or grouping at this stage, whose rows then take the place of those before.
    pub fn gather(
        &mut self,
        plan: &Plan,
        at: usize,
        source: &mut dyn Source,
        allowance: &mut Allowance,
    ) -> Result {
        let rows = match &plan.stages[at] {
            Stage::Sort(sorting) => {
                let mut sorter = Sorter::new(sorting);
                self.drain(plan, at, source, allowance, &mut |row, it| sorter.add(row, it))?;
                let rows = self.timed(at, |_| sorter.finish(allowance))?;
                self.total = if sorting.counts_dropped { self.total } else { rows.len() };
                rows
            }
            Stage::Group(grouping) => {
                let mut grouper = Grouper::new(grouping, self.seed);
                self.drain(plan, at, source, allowance, &mut |row, it| grouper.add(row, it))?;
                for group in std::mem::take(&mut self.begun_groups) {
                    grouper.merge(&group, allowance)?;
                }
                let rows = self.timed(at, |_| grouper.finish());
                self.total = rows.len();
                rows
            }
            _ => return Ok(()),
        };
        self.held_bytes = rows.iter().map(Row::bytes).sum();
        allowance.held_bytes = self.held_bytes;
        self.profiles[at].rows = rows.len();
        (self.sorted, self.first_stage, self.is_over) = (Some(rows.into_iter()), at + 1, false);
        Ok(())
    }

    /// Hands over every row that gets as far as the stage `end`.
    pub fn drain(
        &mut self,
        plan: &Plan,
        end: usize,
        source: &mut dyn Source,
        allowance: &mut Allowance,
        take: &mut dyn FnMut(&mut Row, &mut Allowance) -> Result,
    ) -> Result {
        let row = &mut Row::default();
        while self.next(plan, end, row, source, allowance)? {
            self.timed(end, |_| take(row, allowance))?;
        }
        Ok(())
    }

    /// Makes `row` the next that gets as far as the stage `end`, if there is one.
    pub fn next(
        &mut self,
        plan: &Plan,
        end: usize,
        row: &mut Row,
        source: &mut dyn Source,
        allowance: &mut Allowance,
    ) -> Result<bool> {
        'rows: while !self.is_over && self.draw(row, source, allowance) {
            allowance.effort.spend(1 + end - self.first_stage)?;
            self.made_bytes = 0;
            for at in self.first_stage..end {
                if !self.timed(at, |flow| flow.pass(plan, at, row, source, allowance))? {
                    continue 'rows;
                }
                self.profiles[at].rows += 1;
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn draw(&mut self, row: &mut Row, source: &mut dyn Source, allowance: &mut Allowance) -> bool {
        if let Some(rows) = &mut self.sorted {
            let Some(next) = rows.next() else { return false };
            self.held_bytes = self.held_bytes.saturating_sub(next.bytes());
            allowance.release(next.bytes());
            *row = next;
            return true;
        }
        let place = (self.next_place..source.count()).find(|&place| source.has(place));
        self.next_place = place.map_or(source.count(), |place| place + 1);
        self.total += usize::from(place.is_some());
        row.place = place.unwrap_or_default();
        row.values.clear();
        place.is_some()
    }

    /// Whether a row goes on from a stage.
    fn pass(
        &mut self,
        plan: &Plan,
        at: usize,
        row: &mut Row,
        source: &mut dyn Source,
        allowance: &Allowance,
    ) -> Result<bool> {
        let values = &mut row.values;
        let evaluate = |expression: &super::Expression, columns: &[usize]| {
            expression.evaluate(&mut |name| values[columns[name]].clone(), allowance.effort)
        };
        match &plan.stages[at] {
            Stage::Load(origins) => {
                let old_len = values.len();
                source.load(row.place, origins.clone(), values)?;
                let bytes = values[old_len..].iter().flatten().map(Value::bytes).sum();
                self.made_bytes += bytes;
                allowance.pass(bytes)?;
                allowance.fit(self.made_bytes)?;
            }
            Stage::Apply(expression, columns) => {
                let value = evaluate(expression, columns)?;
                self.made_bytes += value.bytes();
                allowance.fit(self.made_bytes)?;
                values.push(Some(value));
            }
            Stage::Filter(expression, columns) => {
                let is_kept = evaluate(expression, columns)?.is_true();
                self.total = self.total.saturating_sub((!is_kept).into());
                return Ok(is_kept);
            }
            &Stage::Page { skipped, count, counts_all } => {
                self.arrivals[at] += 1;
                let end = skipped.saturating_add(count);
                self.is_over |= self.arrivals[at] >= end && !counts_all;
                return Ok(skipped < self.arrivals[at] && self.arrivals[at] <= end);
            }
            Stage::Sort(_) | Stage::Group(_) => {}
        }
        Ok(true)
    }

    #[inline]
    fn timed<T>(&mut self, at: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.stopwatch.map(|stopwatch| stopwatch());
        let result = work(self);
        if let (Some(stopwatch), Some(start)) = (self.stopwatch, start) {
            self.profiles[at].nanoseconds += stopwatch().saturating_sub(start);
        }
        result
    }
}

impl Plan {
    fn show(&self, row: &Row, effort: &Effort) -> Result<Shown> {
        let value = |column: usize| row.values[column].clone();
        let everything = self.everything.and_then(value);
        let mut fields: Vec<_> = match &everything {
            Some(Value::Map(fields)) => fields.as_chunks().0.iter().map(Some).collect(),
            _ => Vec::new(),
        };
        effort.spend(self.shown.len().saturating_mul(fields.len()) / 4)?;
        let mut properties = Vec::with_capacity(self.shown.len() + fields.len());
        for property in &self.shown {
            let has_name = |[name, _]: &mut &[Value; 2]| name.as_text() == Some(&property.name);
            let field = fields.iter_mut().find_map(|field| field.take_if(has_name));
            let stored = field.filter(|_| property.is_stored).map(|[_, value]| value.clone());
            properties
                .extend(stored.or(value(property.column)).map(|it| (property.name.clone(), it)));
        }
        properties.extend(fields.into_iter().flatten().filter_map(|field| match field {
            [Value::Text(name), value] => Some((name.clone(), value.clone())),
            _ => None,
        }));
        let extras = self.extras.iter().map(|column| column.and_then(value).unwrap_or_default());
        Ok(Shown { extras: extras.collect(), properties })
    }
}
