//! What REDUCE makes of a group's rows. Two states of a reducer can be merged, so each shard of a
//! cluster reduces its own rows.

use std::collections::BTreeSet;

use super::Value;
use super::expression::BYTES_PER_STEP;
use super::sketch::Sketch;
use crate::{Code, Effort, Error, Result, Words};

const MAX_SAMPLE: usize = 1000;

pub struct Reducer {
    kind: Kind,
    /// The column that it reads. COUNT has none.
    column: Option<usize>,
}

#[derive(Clone, Copy)]
enum Kind {
    Count,
    Sum,
    Average,
    Deviation,
    Least,
    Greatest,
    Quantile(f64),
    CountDistinct,
    List,
    /// With the column that orders the rows, and whether it is descending.
    First(Option<(usize, bool)>),
    Sample(usize),
    Estimate,
    Sketch,
    SketchSum,
}

pub enum State {
    Moments(Moments),
    Extreme(f64),
    Numbers(Vec<f64>),
    Distinct(BTreeSet<Value>),
    /// A value, and what it is ordered by.
    First(Option<[Value; 2]>),
    /// The values with the lowest luck, each with that and a number that tells them apart.
    Sample(BTreeSet<(u32, u32, Value)>),
    Sketch(Sketch),
}

#[derive(Clone, Copy, Default)]
pub struct Moments {
    count: f64,
    sum: f64,
    mean: f64,
    /// The sum of squared distances from the mean.
    spread: f64,
}

impl Moments {
    fn of(number: f64) -> Self {
        Self { count: 1.0, sum: number, mean: number, spread: 0.0 }
    }

    /// Chan's update, which loses no precision to numbers that are large and close together.
    fn merge(&mut self, other: Self) {
        if self.count == 0.0 {
            *self = other;
        } else if other.count > 0.0 {
            let (count, gap) = (self.count + other.count, other.mean - self.mean);
            self.spread += other.spread + gap * gap * self.count * other.count / count;
            self.mean += gap * other.count / count;
            (self.count, self.sum) = (count, self.sum + other.sum);
        }
    }
}

/// Gives the column of a property that a reducer of some name reads.
type FindColumn<'a> = &'a mut dyn FnMut(&[u8], &str) -> Result<usize>;

impl Reducer {
    pub fn parse(name: &[u8], arguments: &[&[u8]], find: FindColumn) -> Result<Self> {
        let mut kind = match &*name.to_ascii_uppercase() {
            b"COUNT" if arguments.is_empty() => {
                return Ok(Self { kind: Kind::Count, column: None });
            }
            b"COUNT" => {
                return Err(Error::fixed(Code::BadAttribute, "Count accepts 0 values only"));
            }
            b"SUM" => Kind::Sum,
            b"AVG" => Kind::Average,
            b"STDDEV" => Kind::Deviation,
            b"MIN" => Kind::Least,
            b"MAX" => Kind::Greatest,
            b"QUANTILE" => Kind::Quantile(0.0),
            b"COUNT_DISTINCT" => Kind::CountDistinct,
            b"TOLIST" => Kind::List,
            b"FIRST_VALUE" => Kind::First(None),
            b"RANDOM_SAMPLE" => Kind::Sample(0),
            b"COUNT_DISTINCTISH" => Kind::Estimate,
            b"HLL" => Kind::Sketch,
            b"HLL_SUM" => Kind::SketchSum,
            b"COLLECT" => {
                let message =
                    "`COLLECT` is unavailable: Ruddle has none of Redis's unstable features";
                return Err(Error::fixed(Code::BadQuery, message));
            }
            _ => return Err(Error::quoting(Code::NoReducer, "No such reducer: ", name, "")),
        };
        let (name, words) = (&*String::from_utf8_lossy(name), &mut Words(arguments));
        let mut take_column = |words: &mut Words| {
            let missing = |_| Error::new(Code::ParseArgs, format!("Missing arguments for {name}"));
            find(words.word().map_err(missing)?, name)
        };
        let column = Some(take_column(words)?);
        let check = |is_sound: bool, message| {
            is_sound.then_some(()).ok_or(Error::fixed(Code::ParseArgs, message))
        };
        match &mut kind {
            Kind::Quantile(share) => {
                *share = words.number().map_err(|bad| bad.of(name))?;
                check((0.0..=1.0).contains(share), "Percentage must be between 0.0 and 1.0")?;
                // A quantile is exact, so its resolution is only checked.
                if !words.is_empty() {
                    let resolution = words.count().map_err(|bad| bad.of("<resolution>"))?;
                    check((1..=MAX_SAMPLE).contains(&resolution), "Invalid resolution")?;
                }
            }
            Kind::First(order) if words.take("BY") => {
                *order = Some((take_column(words)?, !words.take("ASC") && words.take("DESC")));
            }
            Kind::Sample(size) => {
                *size = words.count().map_err(|bad| bad.of("<sample size>"))?;
                check(*size <= MAX_SAMPLE, "Sample size too large")?;
            }
            _ => {}
        }
        if let (Kind::Quantile(_) | Kind::First(_), Some(word)) = (kind, words.peek()) {
            let after = format!("` at position {} for {name}", arguments.len() - words.0.len());
            return Err(Error::quoting(Code::UnknownArgument, "Unknown argument `", word, &after));
        }
        Ok(Self { kind, column })
    }

    pub fn start(&self) -> State {
        match self.kind {
            Kind::Count | Kind::Sum | Kind::Average | Kind::Deviation => {
                State::Moments(Moments::default())
            }
            Kind::Least => State::Extreme(f64::INFINITY),
            Kind::Greatest => State::Extreme(f64::NEG_INFINITY),
            Kind::Quantile(_) => State::Numbers(Vec::new()),
            Kind::CountDistinct | Kind::List => State::Distinct(BTreeSet::new()),
            Kind::First(_) => State::First(None),
            Kind::Sample(_) => State::Sample(BTreeSet::new()),
            Kind::Estimate | Kind::Sketch | Kind::SketchSum => State::Sketch(Sketch::default()),
        }
    }

    /// Gives the bytes by which the state has grown, as `merge` does.
    pub fn add(
        &self,
        state: &mut State,
        row: &[Option<Value>],
        luck: u32,
        effort: &Effort,
    ) -> Result<usize> {
        let Some(column) = self.column else { return Ok(self.absorb(state, &0.0.into(), luck)) };
        let or_null = |column: usize| row[column].as_ref().unwrap_or(&Value::Null);
        let value = or_null(column);
        effort.spend(value.bytes() / BYTES_PER_STEP)?;
        let values = match self.kind {
            Kind::First(order) => {
                let by = order.map_or(&Value::Null, |(column, _)| or_null(column));
                return Ok(self.offer_first(state, value, by));
            }
            _ if row[column].is_none() => &[],
            Kind::Deviation | Kind::Quantile(_) | Kind::List => value.items(),
            _ => std::slice::from_ref(value),
        };
        if matches!(state, State::Distinct(_) | State::Numbers(_) | State::Sample(_)) {
            effort.spend(16 * values.len())?;
        }
        Ok(values.iter().map(|value| self.absorb(state, value, luck)).sum())
    }

    fn absorb(&self, state: &mut State, value: &Value, luck: u32) -> usize {
        match (state, self.kind) {
            (State::Moments(all), _) => {
                value.to_number().into_iter().for_each(|it| all.merge(Moments::of(it)))
            }
            (State::Extreme(least), Kind::Least) => {
                *least = least.min(value.to_number().unwrap_or(f64::NAN))
            }
            (State::Extreme(most), _) => *most = most.max(value.to_number().unwrap_or(f64::NAN)),
            (State::Numbers(all), _) => {
                all.extend(value.to_number());
                return size_of::<f64>();
            }
            (State::Distinct(_), Kind::CountDistinct) | (State::Sketch(_), _)
                if value.is_null() => {}
            (State::Distinct(all), _) => {
                return if all.insert(value.clone()) { value.bytes() } else { 0 };
            }
            (State::Sample(all), Kind::Sample(size)) => {
                let rivals = all.range((luck, 0, Value::Null)..).take_while(|it| it.0 == luck);
                let serial = rivals.last().map_or(0, |rival| rival.1 + 1);
                all.insert((luck, serial, value.clone()));
                let dropped = if all.len() > size { all.pop_last() } else { None };
                return value.bytes().saturating_sub(dropped.map_or(0, |it| it.2.bytes()));
            }
            (State::Sketch(sketch), Kind::SketchSum) => return sketch.merge(value),
            (State::Sketch(sketch), _) => return sketch.add(value),
            (State::First(_) | State::Sample(_), _) => {}
        }
        0
    }

    /// A row that has nothing to be ordered by comes last.
    fn offer_first(&self, state: &mut State, value: &Value, by: &Value) -> usize {
        let State::First(first) = state else { return 0 };
        let is_descending = matches!(self.kind, Kind::First(Some((_, true))));
        let is_earlier = |[_, best]: &[Value; 2]| {
            !by.is_null() && (best.is_null() || if is_descending { by > best } else { by < best })
        };
        if !first.as_ref().is_none_or(is_earlier) {
            return 0;
        }
        let old = first.replace([value.clone(), by.clone()]);
        (value.bytes() + by.bytes()).saturating_sub(old.iter().flatten().map(Value::bytes).sum())
    }

    /// Takes in what [`State::into_value`] has made. Gives `None` if it is anything else.
    pub fn merge(&self, state: &mut State, part: &Value) -> Option<usize> {
        Some(match (&mut *state, part.items()) {
            (State::Moments(all), [count, sum, mean, spread]) => {
                let [count, sum, mean, spread] = [count, sum, mean, spread].map(Value::to_number);
                all.merge(Moments { count: count?, sum: sum?, mean: mean?, spread: spread? });
                0
            }
            (State::First(_), [value, by]) => self.offer_first(state, value, by),
            (State::Moments(_) | State::First(_), _) => return None,
            (State::Sketch(sketch), _) => sketch.merge(part),
            (State::Sample(_), items) => {
                let luck = |luck: &Value| luck.to_number().unwrap_or_default() as u32;
                items.as_chunks().0.iter().map(|[by, it]| self.absorb(state, it, luck(by))).sum()
            }
            (_, items) => items.iter().map(|item| self.absorb(state, item, 0)).sum(),
        })
    }

    pub fn finish(&self, state: State) -> Value {
        match (state, self.kind) {
            (State::Moments(Moments { count, sum, spread, .. }), kind) => {
                Value::Number(match kind {
                    Kind::Count => count,
                    Kind::Deviation => {
                        if count > 1.0 {
                            (spread / (count - 1.0)).sqrt()
                        } else {
                            0.0
                        }
                    }
                    _ if count == 0.0 => f64::NAN,
                    Kind::Average => sum / count,
                    _ => sum,
                })
            }
            (State::Numbers(mut all), Kind::Quantile(share)) => {
                all.sort_unstable_by(f64::total_cmp);
                let rank = (share * all.len() as f64).ceil() as usize;
                all.get(rank.saturating_sub(1)).map_or(f64::NAN, |it| *it).into()
            }
            (State::Distinct(all), Kind::CountDistinct) => all.len().into(),
            (State::First(first), _) => first.map(|[value, _]| value).unwrap_or_default(),
            (State::Sample(all), _) => all.into_iter().map(|(.., value)| value).collect(),
            (State::Sketch(sketch), Kind::Estimate | Kind::SketchSum) => sketch.estimate().into(),
            (state, _) => state.into_value(),
        }
    }
}

impl State {
    pub fn into_value(self) -> Value {
        match self {
            Self::Moments(Moments { count, sum, mean, spread }) => {
                [count, sum, mean, spread].map(Value::from).into_iter().collect()
            }
            Self::Extreme(number) => number.into(),
            Self::Numbers(all) => all.into_iter().map(Value::from).collect(),
            Self::Distinct(all) => all.into_iter().collect(),
            Self::First(first) => first.into_iter().flatten().collect(),
            Self::Sample(all) => {
                all.into_iter().flat_map(|(luck, _, it)| [f64::from(luck).into(), it]).collect()
            }
            Self::Sketch(sketch) => sketch.to_value(),
        }
    }
}
