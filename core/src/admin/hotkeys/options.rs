//! The arguments of HOTKEYS START.

use std::ops::RangeInclusive;

use crate::commands::args::{Keyword, is_keyword};
use crate::commands::{Args, Error, Outcome};
use crate::engine::Engine;
use crate::keyspace::slots::{SLOT_COUNT, SlotSet, parse_slot};
use crate::text::parse_int;

pub struct Options {
    pub by_cpu: bool,
    pub by_net: bool,
    pub count: usize,
    pub duration_ms: Option<u64>,
    pub sample_ratio: u64,
    pub slots: Option<SlotSet>,
}

fn number(text: &[u8], range: RangeInclusive<i64>, refusal: &'static str) -> Outcome<u64> {
    let number = parse_int(text).filter(|number| range.contains(number));
    number.map(i64::cast_unsigned).ok_or(Error::fixed(refusal))
}

impl Options {
    pub fn parse(engine: &Engine, args: Args) -> Outcome<Self> {
        let (count, rest) = match args {
            [word, count, rest @ ..] if is_keyword(word, "METRICS") => (count, rest),
            _ => return Err(Error::fixed("ERR METRICS parameter is required")),
        };
        let count = number(count, 1..=2, "ERR METRICS count must be > 0 and <= 2")?;
        let (metrics, mut rest) = rest.split_at_checked(count as usize).ok_or(Error::fixed(
            "ERR METRICS count does not match number of metric types provided",
        ))?;
        let has = |name: &str| match metrics.iter().filter(|it| is_keyword(it, name)).count() {
            2.. => Err(Error::new(format!("ERR METRICS {name} defined more than once!"))),
            count => Ok(count == 1),
        };
        let (by_cpu, by_net) = (has("CPU")?, has("NET")?);
        if !by_cpu && !by_net {
            return Err(Error::fixed("ERR METRICS no valid metrics passed. Supported: CPU|NET"));
        }
        let mut options =
            Self { by_cpu, by_net, count: 10, duration_ms: None, sample_ratio: 1, slots: None };
        while let [option, value, after @ ..] = rest {
            rest = after;
            match &*Keyword::new(option) {
                "COUNT" => {
                    let refusal = "ERR COUNT must be between 1 and 64";
                    options.count = number(value, 1..=64, refusal)? as usize;
                }
                "DURATION" => {
                    let refusal = "ERR DURATION must be between 1 and 1000000";
                    options.duration_ms = Some(number(value, 1..=1_000_000, refusal)? * 1000);
                }
                "SAMPLE" => {
                    let refusal = "ERR SAMPLE ratio must be positive";
                    options.sample_ratio = number(value, 1..=i32::MAX.into(), refusal)?;
                }
                "SLOTS" => rest = options.read_slots(engine, value, rest)?,
                _ => return Err(Error::SYNTAX),
            }
        }
        if rest.is_empty() { Ok(options) } else { Err(Error::SYNTAX) }
    }

    /// Returns the words that follow the slots.
    fn read_slots<'a>(
        &mut self,
        engine: &Engine,
        count: &[u8],
        rest: Args<'a>,
    ) -> Outcome<Args<'a>> {
        let no_cluster = Error::fixed("ERR SLOTS parameter cannot be used in non-cluster mode");
        let served = engine.served_slots().ok_or(no_cluster)?;
        if self.slots.is_some() {
            return Err(Error::fixed("ERR SLOTS parameter already specified"));
        }
        let refusal = "ERR SLOTS count must be between 1 and 16384";
        let count = number(count, 1..=SLOT_COUNT as i64, refusal)? as usize;
        let too_few = Error::fixed("ERR not enough slot numbers provided");
        let ((words, rest), slots) =
            (rest.split_at_checked(count).ok_or(too_few)?, self.slots.insert(SlotSet::default()));
        for word in words {
            let slot = parse_slot(word).ok_or(Error::INVALID_SLOT)?;
            if !served.contains(slot) {
                return Err(Error::new(format!("ERR slot {slot} not handled by this node")));
            } else if !slots.insert(slot) {
                return Err(Error::fixed("ERR duplicate slot number"));
            }
        }
        Ok(rest)
    }
}
