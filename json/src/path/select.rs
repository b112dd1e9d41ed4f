//! Following a path through a document, depth first.

use smallvec::SmallVec;

use super::pattern::Patterns;
use super::{Effort, Path, Refusal, Step};
use crate::MAX_DEPTH;
use crate::value::{Kind, Value};

/// Filters that start again from the root could otherwise multiply the depth of a document.
const MAX_NESTED_STEPS: usize = 3 * MAX_DEPTH;

/// What a path found, in order. A value that it came to twice is there twice.
#[derive(Default)]
pub struct Matches<'a> {
    values: SmallVec<[Value<'a>; 2]>,
    /// The locations, one after another, if they were asked for.
    positions: SmallVec<[usize; 8]>,
    ends: SmallVec<[usize; 2]>,
    has_locations: bool,
}

impl<'a> Matches<'a> {
    #[inline]
    pub fn values(&self) -> &[Value<'a>] {
        &self.values
    }

    /// Where the value with this index is, as [`Value::at`] takes it. Only after [`Path::locate`].
    #[inline]
    pub fn location(&self, index: usize) -> &[usize] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.positions[start..self.ends[index]]
    }
}

impl Path {
    #[inline]
    pub fn select<'a>(&self, root: Value<'a>, effort: &mut Effort) -> Result<Matches<'a>, Refusal> {
        search(&self.steps, root, effort, false)
    }

    /// As [`Path::select`], with the location of each value.
    #[inline]
    pub fn locate<'a>(&self, root: Value<'a>, effort: &mut Effort) -> Result<Matches<'a>, Refusal> {
        search(&self.steps, root, effort, true)
    }

    /// As [`Path::locate`], without the last step.
    pub fn locate_parents<'a>(
        &self,
        root: Value<'a>,
        effort: &mut Effort,
    ) -> Result<Matches<'a>, Refusal> {
        search(&self.steps[..self.steps.len().saturating_sub(1)], root, effort, true)
    }
}

#[inline]
fn search<'a>(
    steps: &[Step],
    root: Value<'a>,
    effort: &mut Effort,
    has_locations: bool,
) -> Result<Matches<'a>, Refusal> {
    let mut found = Matches { has_locations, ..Matches::default() };
    let (location, patterns) = Default::default();
    Search { effort, root, location, nesting: 0, patterns }.follow(steps, root, &mut found)?;
    Ok(found)
}

pub struct Search<'a, 'e> {
    pub effort: &'e mut Effort,
    /// What `$` stands for.
    pub root: Value<'a>,
    pub patterns: Patterns,
    location: SmallVec<[usize; 8]>,
    nesting: usize,
}

/// A negative index counts from the end, and one before the start means the start.
fn position_of(index: i64, len: usize) -> usize {
    let size = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
    if index < 0 { len.saturating_sub(size) } else { size.min(len) }
}

/// In steps. A lookup scans part of a packed value, or of one run.
#[inline]
fn lookup_cost(container: Value) -> usize {
    1 + container.len().min(256) / 16
}

impl<'a> Search<'a, '_> {
    pub fn follow(
        &mut self,
        steps: &[Step],
        value: Value<'a>,
        found: &mut Matches<'a>,
    ) -> Result<(), Refusal> {
        let Some((step, rest)) = steps.split_first() else { return self.keep(value, found) };
        match step {
            Step::Name(name) => self.by_name(name, rest, value, found),
            Step::Names(names) => {
                names.iter().try_for_each(|name| self.by_name(name, rest, value, found))
            }
            Step::Index(index) => self.by_index(*index, rest, value, found),
            Step::Indexes(indexes) => {
                indexes.iter().try_for_each(|&index| self.by_index(index, rest, value, found))
            }
            _ if !value.is_container() => self.effort.spend(1),
            _ => self.by_scanning(step, steps, value, found),
        }
    }

    #[inline]
    fn keep(&mut self, value: Value<'a>, found: &mut Matches<'a>) -> Result<(), Refusal> {
        if found.values.len() >= self.effort.max_matches {
            return Err(Refusal::TooCostly);
        }
        found.values.push(value);
        if found.has_locations {
            self.effort.spend(self.location.len())?;
            self.location.iter().for_each(|&position| found.positions.push(position));
            found.ends.push(found.positions.len());
        }
        Ok(())
    }

    #[inline(always)]
    fn enter(
        &mut self,
        (position, value): (usize, Value<'a>),
        steps: &[Step],
        found: &mut Matches<'a>,
    ) -> Result<(), Refusal> {
        if self.nesting == MAX_NESTED_STEPS {
            return Err(Refusal::TooCostly);
        }
        let has_locations = found.has_locations;
        if has_locations {
            self.location.push(position);
        }
        self.nesting += 1;
        self.follow(steps, value, found)?;
        self.nesting -= 1;
        if has_locations {
            self.location.pop();
        }
        Ok(())
    }

    #[inline]
    fn by_name(
        &mut self,
        name: &[u8],
        rest: &[Step],
        object: Value<'a>,
        found: &mut Matches<'a>,
    ) -> Result<(), Refusal> {
        if object.kind() != Kind::Object {
            return self.effort.spend(1);
        }
        self.effort.spend(lookup_cost(object) + name.len() / 64)?;
        object.member(name).map_or(Ok(()), |member| self.enter(member, rest, found))
    }

    fn by_index(
        &mut self,
        index: i64,
        rest: &[Step],
        array: Value<'a>,
        found: &mut Matches<'a>,
    ) -> Result<(), Refusal> {
        if array.kind() != Kind::Array {
            return self.effort.spend(1);
        }
        self.effort.spend(lookup_cost(array))?;
        let position = position_of(index, array.len());
        array.entry(position).map_or(Ok(()), |it| self.enter((position, it.value), rest, found))
    }

    /// `step` is the first of `steps`, and looks at many entries.
    #[inline(never)]
    fn by_scanning(
        &mut self,
        step: &Step,
        steps: &[Step],
        container: Value<'a>,
        found: &mut Matches<'a>,
    ) -> Result<(), Refusal> {
        let (mut onward, len) = (&steps[1..], container.len());
        let (mut range, mut stride) = (0..len, 1);
        match *step {
            Step::Slice { .. } if container.kind() != Kind::Array => range = 0..0,
            Step::Slice { start, end, stride: given } => {
                (range, stride) = (position_of(start, len)..position_of(end, len), given);
            }
            Step::Descend => {
                self.follow(onward, container, found)?;
                onward = steps;
            }
            _ => {}
        }
        self.effort.spend(lookup_cost(container) + range.len())?;
        let entries = container.entries_from(range.start);
        for (position, entry) in range.zip(entries).step_by(stride) {
            if let Step::Filter(filter) = step
                && !self.passes(filter, entry.value)?
            {
                continue;
            }
            self.enter((position, entry.value), onward, found)?;
        }
        Ok(())
    }
}
