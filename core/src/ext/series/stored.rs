//! A series in a snapshot or a DUMP, as RedisTimeSeries has it. A field's version is the first that has it.
//!
//! ```text
//! STRING    its key
//! UNSIGNED  retention; bytes in a chunk (before 2: samples); 1: flags, of which 1 is "uncompressed"
//! 2:        the last time, a DOUBLE value and the count; 3: the duplicate policy; 2: a flag, and if
//!           that is set, the source's key
//! 8:        IGNORE's time, and its DOUBLE
//! UNSIGNED  labels, each two STRINGs
//! UNSIGNED  rules, each with its target, its step, 6: its origin, its aggregator, its open bucket,
//!           9: whether that has a value, and the aggregator's state
//! UNSIGNED  chunks, in order (before 2: samples, each a time and a DOUBLE)
//! ```
//!
//! Each block is written as one chunk. An uncompressed one has its first time, its count, its size and
//! its samples of sixteen bytes. For a compressed one, see [`gorilla`].

use std::collections::VecDeque;

use super::area::Area;
use super::block::Run;
use super::fold::{Aggregator, Fold};
use super::gorilla::{self, State};
use super::rule::{Grid, Rule};
use super::samples::Sample;
use super::value::{POLICIES, Series, Terms};
use crate::formats::rdb::format::module;
use crate::keyspace::catalog::Label;
use crate::keyspace::values::extension::{Load, Loading, ModuleIn, ModuleOut, Value};

pub const VERSION: u64 = 9;
pub const OLDER_FORMS: &[(u64, Load)] = &[
    (id(0), begin::<0>),
    (id(1), begin::<1>),
    (id(2), begin::<2>),
    (id(3), begin::<3>),
    (id(4), begin::<4>),
    (id(5), begin::<5>),
    (id(6), begin::<6>),
    (id(7), begin::<7>),
    (id(8), begin::<8>),
];

const UNCOMPRESSED: u64 = 1;
const COMPRESSED: u64 = 2;
const SAMPLE_BYTES: usize = 16;

pub const fn id(version: u64) -> u64 {
    module::id(b"TSDB-TYPE", version)
}

enum Field {
    Unsigned(u64),
    Double(f64),
    Text(Vec<u8>),
}

use Field::{Double, Text, Unsigned};

/// How far a series has been written.
#[derive(Default)]
pub struct Saving {
    fields: VecDeque<Field>,
    /// The head is the first, and the tail the last.
    pieces_made: usize,
}

impl Saving {
    /// Says whether that was the last of it.
    pub fn save_more(&mut self, series: &Series, out: &mut dyn ModuleOut) -> bool {
        let (blocks, is_compressed) = (series.samples.blocks(), series.terms.is_compressed);
        if self.fields.is_empty() {
            self.fields = match self.pieces_made.checked_sub(1).map(|at| blocks.get(at)) {
                None => head(series),
                Some(Some(block)) => chunk(&block.unpack(), is_compressed),
                Some(None) => chunk(series.samples.tail(), is_compressed),
            }
            .into();
            self.pieces_made += 1;
        }
        while let Some(field) = self.fields.front() {
            match field {
                Unsigned(number) => out.unsigned(*number),
                Double(number) => out.double(*number),
                Text(text) if !out.string(&&text[..]) => return false,
                Text(text) => out.note_work(text.len()),
            }
            self.fields.pop_front();
        }
        self.pieces_made == blocks.len() + 2
    }
}

fn time(ms: i64) -> Field {
    Unsigned(ms as u64)
}

fn head(series: &Series) -> Vec<Field> {
    let (terms, labels) = (series.terms, series.card.labels());
    let last = series.samples.last().unwrap_or(Sample { time_ms: 0, value: 0.0 });
    let mut fields = vec![
        Text(series.card.key().into()),
        time(terms.retention_ms),
        time(terms.chunk_bytes),
        Unsigned(if terms.is_compressed { COMPRESSED } else { UNCOMPRESSED }),
        time(last.time_ms),
        Double(last.value),
        Unsigned(series.samples.len() as u64),
        Unsigned(terms.policy.map_or(0, |policy| policy as u64)),
        Unsigned(series.source.is_some().into()),
    ];
    fields.extend(series.source.as_deref().map(|source| Text(source.into())));
    fields.extend([
        time(terms.ignored_ms),
        Double(terms.ignored_change),
        Unsigned(labels.len() as u64),
    ]);
    fields.extend(labels.iter().flatten().map(|word| Text(word.to_vec())));
    fields.push(Unsigned(series.rules.len() as u64));
    // Redis reads them in reverse.
    for Rule { target, grid, open_ms, fold, area } in series.rules.iter().rev() {
        fields.extend([Text(target.to_vec()), time(grid.step_ms), time(grid.origin_ms)]);
        fields.extend([Unsigned(fold.aggregator.number()), time(open_ms.unwrap_or(-1))]);
        fields.push(Unsigned((fold.count > 0).into()));
        fields.extend(state_of(fold, area));
    }
    fields.push(Unsigned(series.samples.blocks().len() as u64 + 1));
    fields
}

fn state_of(&Fold { aggregator, count, main, other, is_mean }: &Fold, area: &Area) -> Vec<Field> {
    use Aggregator::*;
    let previous = area.previous.unwrap_or(Sample { time_ms: 0, value: 0.0 });
    match aggregator {
        Min | Max | Range => vec![Double(main), Double(other)],
        Sum | Last => vec![Double(main)],
        Count | CountNan | CountAll => vec![Double(count as f64)],
        Avg => vec![Double(main), Double(count as f64), Unsigned(is_mean.into())],
        First => vec![Double(main), Unsigned((count == 0).into())],
        StdP | StdS | VarP | VarS => vec![Double(main), Double(other), Unsigned(count)],
        Twa => {
            let times = [area.entry_ms, area.exit_ms, area.first_ms, area.last_ms].map(time);
            let has_none_before = Unsigned(area.previous.is_none().into());
            let start = [Double(area.total), time(previous.time_ms), Double(previous.value)];
            start
                .into_iter()
                .chain(times)
                .chain([has_none_before, Unsigned(area.count), Unsigned(0)])
                .collect()
        }
    }
}

fn chunk(run: &Run, is_compressed: bool) -> Vec<Field> {
    let (count, first_ms) =
        (Unsigned(run.len() as u64), time(run.times.first().map_or(0, |ms| *ms)));
    // Redis's own first chunk is empty too, and must take any first sample.
    if !is_compressed {
        let samples = run.times.iter().zip(&run.values);
        let mut bytes: Vec<_> = samples
            .flat_map(|(ms, value)| [ms.to_le_bytes(), value.to_le_bytes()])
            .flatten()
            .collect();
        bytes.resize(bytes.len().max(SAMPLE_BYTES), 0);
        return vec![first_ms, count, Unsigned(bytes.len() as u64), Text(bytes)];
    }
    let gorilla::Chunk { bytes, bit_count, end } = gorilla::encode(run);
    let first_value = Unsigned(run.values.first().map_or(0, |value| value.to_bits()));
    let mut fields =
        vec![Unsigned(bytes.len() as u64), count, Unsigned(bit_count), first_value, first_ms];
    fields.extend([time(end.time_ms), time(end.step_ms), Unsigned(end.value_bits)]);
    fields.extend([Unsigned(end.leading.into()), Unsigned(end.trailing.into()), Text(bytes)]);
    fields
}

struct LoadingSeries {
    version: u64,
    series: Series,
    labels: Vec<Label>,
    section: Section,
    /// Of the section's items.
    left: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Labels,
    Rules,
    Chunks,
}

fn read_time(input: &mut dyn ModuleIn) -> Option<i64> {
    input.unsigned()?.try_into().ok()
}

pub fn begin<const V: u64>(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    begin_version(V, input)
}

fn begin_version(version: u64, input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    input.string()?;
    let (retention_ms, chunk_size) = (read_time(input)?, read_time(input)?);
    let mut terms = Terms {
        retention_ms,
        chunk_bytes: chunk_size.checked_mul(if version < 2 { SAMPLE_BYTES as i64 } else { 1 })?,
        is_compressed: version >= 1 && input.unsigned()? & UNCOMPRESSED == 0,
        policy: None,
        ignored_ms: 0,
        ignored_change: 0.0,
    };
    let mut source = None;
    if version >= 2 {
        // The samples tell these again.
        let _ = (input.unsigned()?, input.double()?, input.unsigned()?);
        if let Some(at) = if version >= 3 { input.unsigned()?.checked_sub(1) } else { None } {
            terms.policy = Some(POLICIES.get(usize::try_from(at).ok()?)?.1);
        }
        if input.unsigned()? != 0 {
            source = Some(input.string()?.into());
        }
    }
    if version >= 8 {
        (terms.ignored_ms, terms.ignored_change) = (read_time(input)?, input.double()?);
    }
    let series = Series { source, ..Series::new(terms, Default::default()) };
    let (section, left) = (Section::Labels, input.unsigned()?);
    Some(Box::new(LoadingSeries { version, series, labels: Vec::new(), section, left }))
}

impl Loading for LoadingSeries {
    fn is_whole(&self) -> bool {
        self.section == Section::Chunks && self.left == 0
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        if self.left == 0 {
            let next =
                if self.section == Section::Labels { Section::Rules } else { Section::Chunks };
            (self.left, self.section) = (input.unsigned()?, next);
            return Some(());
        }
        match self.section {
            Section::Labels => self.labels.push([input.string()?.into(), input.string()?.into()]),
            Section::Rules => self.series.rules.push(read_rule(self.version, input)?),
            Section::Chunks => self.read_chunk(input)?,
        }
        self.left -= 1;
        Some(())
    }

    fn finish(mut self: Box<Self>) -> Option<Box<dyn Value>> {
        self.series.card.set_labels(self.labels.into());
        self.series.rules.reverse();
        Some(Box::new(self.series))
    }
}

impl LoadingSeries {
    fn read_chunk(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        let is_compressed = self.series.terms.is_compressed;
        let mut take = |time_ms: i64, value| {
            let is_in_order = time_ms >= 0 && self.series.is_later(time_ms);
            is_in_order.then(|| _ = self.series.samples.push(Sample { time_ms, value }))
        };
        if self.version < 2 {
            return take(read_time(input)?, input.double()?);
        } else if !is_compressed {
            let (_, count, _, bytes) =
                (input.unsigned()?, input.unsigned()?, input.unsigned()?, input.string()?);
            let samples =
                bytes.as_chunks::<8>().0.as_chunks::<2>().0.get(..usize::try_from(count).ok()?)?;
            let mut samples = samples.iter();
            return samples.try_for_each(|[ms, value]| {
                take(i64::from_le_bytes(*ms), f64::from_le_bytes(*value))
            });
        }
        let mut numbers = [0; 10];
        numbers.iter_mut().try_for_each(|number| input.unsigned().map(|read| *number = read))?;
        let [_, count, _, first_value, first_ms, ..] = numbers;
        gorilla::decode(&input.string()?, count, State::at(first_ms as i64, first_value), take)
    }
}

fn read_rule(version: u64, input: &mut dyn ModuleIn) -> Option<Rule> {
    let (target, step_ms) = (input.string()?, read_time(input).filter(|ms| *ms > 0)?);
    let grid = Grid { step_ms, origin_ms: if version >= 6 { read_time(input)? } else { 0 } };
    let mut rule = Rule::new(&target, Aggregator::of_number(input.unsigned()?)?, grid);
    rule.open_ms = input.unsigned()?.try_into().ok();
    let has_value = if version >= 9 { input.unsigned()? != 0 } else { rule.open_ms.is_some() };
    rule.fold.count = has_value.into();
    read_state(version, input, &mut rule).map(|()| rule)
}

fn read_state(
    version: u64,
    input: &mut dyn ModuleIn,
    Rule { fold, area, .. }: &mut Rule,
) -> Option<()> {
    use Aggregator::*;
    fold.main = input.double()?;
    match fold.aggregator {
        Min | Max | Range => {
            fold.other = input.double()?;
            if version < 6 {
                input.string()?;
            }
        }
        Sum | Last | Count | CountNan | CountAll => {
            if (3..7).contains(&version) {
                input.unsigned()?;
            }
            fold.count = if fold.aggregator.counts() { fold.main as u64 } else { fold.count };
        }
        Avg => {
            fold.count = input.double()? as u64;
            fold.is_mean = version >= 4 && input.unsigned()? != 0;
        }
        First if version >= 3 => fold.count = (input.unsigned()? == 0).into(),
        First => {}
        StdP | StdS | VarP | VarS => {
            (fold.other, fold.count) = (input.double()?, input.unsigned()?)
        }
        Twa => {
            let previous = Sample { time_ms: read_time(input)?, value: input.double()? };
            let mut time = || input.unsigned().map(|ms| ms.min(i64::MAX as u64) as i64);
            let [entry_ms, exit_ms, first_ms, last_ms] = [time()?, time()?, time()?, time()?];
            let (has_none_before, count, _) =
                (input.unsigned()? != 0, input.unsigned()?, input.unsigned()?);
            let previous = (count > 0 || !has_none_before).then_some(previous);
            *area =
                Area { total: fold.main, entry_ms, exit_ms, previous, count, first_ms, last_ms };
        }
    }
    Some(())
}
