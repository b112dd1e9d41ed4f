//! A pipeline in a cluster.
//!
//! Each shard runs it as far as the first stage that needs every shard's rows. If that is a grouping,
//! the shard's part is its groups, unfinished. Otherwise it is the documents that could still be in
//! the result, with all that the plan loads, and the whole pipeline is then run over those.

use std::ops::Range;

use super::grouping::Grouper;
use super::plan::Stage;
use super::run::{Allowance, Row};
use super::wire::MALFORMED;
use super::{Pipeline, Plan, Source, Value};
use crate::{Effort, Result};

/// Documents that have come from shards, each as a list with a list of one value, or of none, for
/// each origin.
#[derive(Default)]
pub struct Gathered(pub Vec<Value>);

impl Gathered {
    /// Some documents, as they are sent.
    pub fn pack(
        source: &mut dyn Source,
        places: &[usize],
        plan: &Plan,
        effort: &Effort,
    ) -> Result<Value> {
        let (mut allowance, mut values) = (Allowance::new(effort), Vec::new());
        let documents = places.iter().map(|&place| {
            source.load(place, 0..plan.origins.len(), &mut values)?;
            let document: Value = values.drain(..).map(Value::from_iter).collect();
            allowance.hold(document.bytes()).map(|()| document)
        });
        documents.collect()
    }
}

impl Source for Gathered {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn load(
        &mut self,
        place: usize,
        origins: Range<usize>,
        values: &mut Vec<Option<Value>>,
    ) -> Result {
        let packed = self.0[place].items().get(origins).ok_or(MALFORMED)?;
        values.extend(packed.iter().map(|it| it.items().first().cloned()));
        Ok(())
    }
}

impl Pipeline {
    /// A list of how many rows this shard has counted but left out, its documents, and its groups.
    pub fn own_part(&mut self, source: &mut dyn Source, effort: &Effort) -> Result<Value> {
        let Self { plan, flow } = self;
        let allowance = &mut Allowance::new(effort);
        let is_shared =
            |it: &Stage| matches!(it, Stage::Page { .. } | Stage::Sort(_) | Stage::Group(_));
        let mut end = plan.stages.iter().position(is_shared).unwrap_or(plan.stages.len());
        let (mut wanted, mut counts_rest) = (usize::MAX, false);
        match plan.stages.get(end) {
            Some(Stage::Group(grouping)) => {
                let mut grouper = Grouper::new(grouping, flow.seed);
                flow.drain(plan, end, source, allowance, &mut |row, it| grouper.add(row, it))?;
                return Ok(Value::from_iter([
                    0.0.into(),
                    Value::from_iter([]),
                    grouper.unfinished(),
                ]));
            }
            Some(Stage::Sort(_)) => {
                flow.gather(plan, end, source, allowance)?;
                end += 1;
            }
            Some(&Stage::Page { skipped, count, counts_all }) => {
                (wanted, counts_rest) = (skipped.saturating_add(count), counts_all);
            }
            _ => {}
        }
        let (mut places, row) = (Vec::new(), &mut Row::default());
        while (counts_rest || places.len() < wanted)
            && flow.next(plan, end, row, source, allowance)?
        {
            places.extend((places.len() < wanted).then_some(row.place));
        }
        // Rows that tie are sorted by their places.
        places.sort_unstable();
        let documents = Gathered::pack(source, &places, plan, effort)?;
        Ok(Value::from_iter([(flow.total - places.len()).into(), documents, Value::from_iter([])]))
    }

    /// Takes in a shard's [part](Self::own_part), before the first read.
    pub fn add_part(&mut self, part: &Value, gathered: &mut Gathered) -> Result {
        let [Value::Number(left_out), Value::List(documents), Value::List(groups)] = part.items()
        else {
            return Err(MALFORMED);
        };
        self.flow.total = self.flow.total.saturating_add(*left_out as u32 as usize);
        self.flow.begun_groups.extend_from_slice(groups);
        gathered.0.extend_from_slice(documents);
        Ok(())
    }
}
