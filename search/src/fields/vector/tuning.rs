//! The attributes by which a query steers a search of vectors, such as EF_RUNTIME.

use super::VectorOptions;
use crate::{Code, Error, Result, parse_number};

/// What a query asks of a vector field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Nearest,
    FilteredNearest,
    Range,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuning {
    pub(super) breadth: Option<usize>,
    pub(super) epsilon: Option<f64>,
    /// Whether HYBRID_POLICY is ADHOC_BF. BATCHES leaves the choice to the field.
    pub(super) must_scan: Option<bool>,
    batch_size: Option<usize>,
}

fn refusal(code: Code, reason: &str) -> Error {
    Error::new(code, format!("{reason} (Error parsing vector similarity parameters)"))
}

fn set_once<T>(place: &mut Option<T>, value: Option<T>) -> Result {
    if place.is_some() {
        return Err(refusal(Code::DuplicateParameter, "Parameter was specified twice"));
    }
    *place = Some(value.ok_or_else(|| refusal(Code::BadValue, "Invalid value was given"))?);
    Ok(())
}

impl Tuning {
    /// From names and values, less the one that names the distance.
    pub fn parse<'a>(
        options: &VectorOptions,
        probe: Probe,
        attributes: impl IntoIterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<Self> {
        let mut tuning = Self::default();
        for (name, value) in attributes {
            tuning.read(name, value, options.graph.is_some(), probe)?;
        }
        let (code, name) = match tuning {
            Self { must_scan: Some(true), batch_size: Some(_), .. } => {
                (Code::AdhocBatchSize, "batch size")
            }
            Self { must_scan: Some(true), breadth: Some(_), .. } => {
                (Code::AdhocEfRuntime, "EF_RUNTIME")
            }
            _ => return Ok(tuning),
        };
        Err(refusal(code, &format!("'{name}' is irrelevant for the selected policy")))
    }

    fn read(&mut self, name: &[u8], value: &[u8], has_graph: bool, probe: Probe) -> Result {
        let count = str::from_utf8(value).ok().and_then(|it| it.parse::<u64>().ok());
        let count = count.filter(|&it| it > 0).map(|it| it.try_into().unwrap_or(usize::MAX));
        match &name.to_ascii_uppercase()[..] {
            b"EF_RUNTIME" if has_graph && probe != Probe::Range => {
                set_once(&mut self.breadth, count)
            }
            b"EPSILON" if has_graph && probe == Probe::Range => {
                set_once(&mut self.epsilon, parse_number(value).filter(|&it| it > 0.0))
            }
            b"EPSILON" if has_graph => {
                let reason = "range query attributes were sent for a non-range query";
                Err(refusal(Code::NotRange, reason))
            }
            b"BATCH_SIZE" | b"HYBRID_POLICY" if probe != Probe::FilteredNearest => {
                let reason = "hybrid query attributes were sent for a non-hybrid query";
                Err(refusal(Code::NotHybrid, reason))
            }
            b"BATCH_SIZE" => set_once(&mut self.batch_size, count),
            b"HYBRID_POLICY" => match &value.to_ascii_uppercase()[..] {
                b"BATCHES" => set_once(&mut self.must_scan, Some(false)),
                b"ADHOC_BF" => set_once(&mut self.must_scan, Some(true)),
                _ => Err(refusal(Code::BadHybridPolicy, "invalid hybrid policy was given")),
            },
            _ => Err(refusal(Code::NoOption, "Invalid option")),
        }
    }
}
