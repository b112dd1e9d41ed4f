//! The two ways to ask for a filter, each with its own words for a bad value.

use std::num::NonZeroU16;

use super::layers::Plan;
use super::sliced;
use crate::commands::args::Options;
use crate::commands::{Args, Error, Outcome};
use crate::ext::bloom::requests::keyword;
use crate::ext::bloom::settings::{BloomConfig, CAPACITIES, EXPANSIONS, is_error_rate};
use crate::keyspace::Db;
use crate::text::{parse_float, parse_int};

fn valid_error_rate(rate: f64) -> Option<f64> {
    is_error_rate(rate).then_some(rate.min(Plan::MAX_ERROR_RATE))
}

fn valid_capacity(capacity: i64) -> Option<u64> {
    CAPACITIES.contains(&capacity).then_some(capacity as u64)
}

fn valid_expansion(expansion: i64) -> Option<u16> {
    EXPANSIONS.contains(&expansion).then_some(expansion as u16)
}

/// What a request leaves unsaid.
pub fn default_plan(db: &Db) -> Plan {
    if db.is_replaying_ruddle() {
        return sliced::DEFAULT_PLAN;
    }
    let config = db.config.extension::<BloomConfig>();
    let error_rate = config.error_rate.min(Plan::MAX_ERROR_RATE);
    Plan { capacity: config.capacity, error_rate, expansion: NonZeroU16::new(config.expansion) }
}

/// Reads a BF.RESERVE request.
pub fn reservation(args: Args, db: &Db) -> Outcome<Plan> {
    if args.len() > 7 {
        return Err(Error::arity("bf.reserve"));
    }
    let error_rate = parse_float(args[2]).ok_or(Error::fixed("ERR bad error rate"))?;
    let error_rate = valid_error_rate(error_rate)
        .ok_or(Error::fixed("ERR error rate must be in the range (0.000000, 1.000000)"))?;
    let capacity = parse_int(args[3]).ok_or(Error::fixed("ERR bad capacity"))?;
    let capacity = valid_capacity(capacity)
        .ok_or(Error::fixed("ERR capacity must be in the range [1, 1073741824]"))?;

    let (mut options, mut expansion, mut scales) = (Options::new(&args[4..]), None, true);
    while let Some(option) = options.keyword() {
        match &*option {
            "NONSCALING" => scales = false,
            "EXPANSION" => {
                let value = options.value().map_err(|_| Error::fixed("ERR no expansion"))?;
                expansion = Some(parse_int(value).ok_or(Error::fixed("ERR bad expansion"))?);
            }
            // RedisBloom passes over what it does not know.
            _ if db.is_replaying() => {}
            _ => return Err(Error::SYNTAX),
        }
    }
    let expansion = match (expansion, scales) {
        (None, true) => default_plan(db).expansion,
        (None | Some(0), false) => None,
        (Some(_), false) => return Err(Error::fixed("Nonscaling filters cannot expand")),
        (Some(expansion), true) => valid_expansion(expansion)
            .map(NonZeroU16::new)
            .ok_or(Error::fixed("ERR expansion must be in the range [0, 32768]"))?,
    };
    Ok(Plan { capacity, error_rate, expansion })
}

/// What a request to add items asks for.
pub struct Insertion<'a> {
    /// The filter to make if there is none.
    pub plan: Option<Plan>,
    /// The end of the request.
    pub items: Args<'a>,
}

impl<'a> Insertion<'a> {
    /// Reads a BF.INSERT request.
    pub fn parse(args: Args<'a>, db: &Db) -> Outcome<Self> {
        const KEYWORDS: &[(&str, usize)] = &[
            ("ITEMS", 1),
            ("NOCREATE", 3),
            ("NONSCALING", 1),
            ("ERROR", 2),
            ("EXPANSION", 1),
            ("CAPACITY", 1),
        ];
        let too_few = || Error::arity("bf.insert");
        let mut options = Options::new(&args[2..]);
        let (mut plan, mut creates, mut scales) = (default_plan(db), true, true);
        loop {
            let mut value = || options.value().map_err(|_| too_few());
            match keyword(value()?, KEYWORDS, db.is_replaying()) {
                "ITEMS" => break,
                "NOCREATE" => creates = false,
                "NONSCALING" => scales = false,
                "ERROR" => {
                    let rate = parse_float(value()?).and_then(valid_error_rate);
                    plan.error_rate = rate.ok_or(Error::fixed("Bad error rate"))?;
                }
                "CAPACITY" => {
                    let capacity = parse_int(value()?).and_then(valid_capacity);
                    plan.capacity = capacity.ok_or(Error::fixed("Bad capacity"))?;
                }
                "EXPANSION" => {
                    let expansion = parse_int(value()?).and_then(valid_expansion);
                    plan.expansion =
                        NonZeroU16::new(expansion.ok_or(Error::fixed("Bad expansion"))?);
                }
                _ => return Err(Error::fixed("Unknown argument received")),
            }
        }
        if options.rest.is_empty() {
            return Err(too_few());
        }
        plan.expansion = plan.expansion.filter(|_| scales);
        Ok(Self { plan: creates.then_some(plan), items: options.rest })
    }
}
