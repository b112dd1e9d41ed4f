//! Rate limiting by the generic cell rate algorithm, with the arguments and replies of the
//! redis-cell module.
//!
//! Picture a funnel that leaks at a steady rate. A request pours in its quantity, or is refused if
//! that would overflow. Measured in the time that it takes to drain, the level is just the moment
//! at which the funnel will be empty. The key holds that, as Unix nanoseconds in decimal, and
//! expires then.

use std::str::FromStr;

use super::spec::*;
use super::{Args, Context, Error, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::Str;
use crate::keyspace::{Db, Ttl};
use crate::text::IntText;

pub const ROWS: super::Rows = &[&[command("cl.throttle", -5, WRITE | DENY_OOM | FAST)
    .syntax("key max-burst:int count:int period:int [quantity:int]")
    .summary("Allows or refuses an action, at a rate of count in each period of seconds.")
    .key(1, RW | ACCESS | UPDATE)
    .run(throttle)]];

const NANOS_PER_MICRO: u64 = 1_000;
const NANOS_PER_MILLI: u64 = 1_000_000;
const NANOS_PER_SECOND: u128 = 1_000_000_000;

struct Funnel {
    /// How long one unit takes to drain. Not zero.
    unit_ns: u64,
    /// How long a full funnel takes.
    depth_ns: u64,
}

impl Funnel {
    fn new(capacity: u64, count: u64, period_seconds: u64, now_ns: u64) -> Outcome<Self> {
        let unit_ns = (u128::from(period_seconds) * NANOS_PER_SECOND).checked_div(count.into());
        let unit_ns = unit_ns.filter(|&unit_ns| unit_ns > 0);
        let unit_ns =
            unit_ns.ok_or(Error::fixed("Cell error: Store error: Zero rates are not supported"))?;
        let depth_ns = unit_ns.saturating_mul(capacity.into());
        if depth_ns >= u128::from(u64::MAX - now_ns) || capacity > i64::MAX as u64 {
            return Err(Error::fixed("ERR the burst or the period is too large"));
        }
        Ok(Self { unit_ns: unit_ns as u64, depth_ns: depth_ns as u64 })
    }

    /// The highest level at which `quantity` fits, if it ever does.
    fn level_to_fit(&self, quantity: u64) -> Option<u64> {
        self.depth_ns.checked_sub(self.unit_ns.checked_mul(quantity)?)
    }

    fn units_free(&self, level_ns: u64) -> u64 {
        self.depth_ns.saturating_sub(level_ns) / self.unit_ns
    }
}

fn parse<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn amount(argument: &[u8]) -> Outcome<u64> {
    let refusal =
        || Error::quoting("Cell error: Store error: Couldn't parse as integer: ", argument, "");
    u64::try_from(parse::<i64>(argument).ok_or_else(refusal)?).map_err(|_| Error::NOT_POSITIVE)
}

/// Rounds up, so that a client that waits this long is not early, but ignores what is less than
/// a millisecond.
fn whole_seconds(nanos: u64) -> i64 {
    (nanos / NANOS_PER_MILLI).div_ceil(1000) as i64
}

fn throttle(cx: &mut Context, args: Args) -> Outcome {
    if args.len() > 6 {
        return Err(Error::arity("cl.throttle"));
    }
    let key = args[1];
    let (capacity, count, period) = (amount(args[2])? + 1, amount(args[3])?, amount(args[4])?);
    let quantity = args.get(5).map_or(Ok(1), |quantity| amount(quantity))?;
    let now_ns = cx.db.now_us().saturating_mul(NANOS_PER_MICRO);
    let funnel = Funnel::new(capacity, count, period, now_ns)?;

    let empty_at_ns: u64 = match cx.db.read(key)? {
        Some(Str(state)) => parse(state).ok_or(Error::NOT_INTEGER)?,
        None => now_ns,
    };
    // The funnel is empty once its key is gone, which `advance` may have brought forward.
    let deadline_ms = cx.db.peek(key).and_then(|record| record.deadline());
    let gone_at_ns = deadline_ms.map_or(u64::MAX, |ms| ms.saturating_mul(NANOS_PER_MILLI));
    let mut level_ns = empty_at_ns.min(gone_at_ns).saturating_sub(now_ns);
    let wait_ns = funnel.level_to_fit(quantity).map(|highest| level_ns.saturating_sub(highest));
    let is_allowed = wait_ns == Some(0);
    if is_allowed && quantity > 0 {
        level_ns += quantity * funnel.unit_ns;
        store(&mut cx.db, key, now_ns + level_ns);
    }

    cx.reply.array(5);
    cx.reply.flag(!is_allowed);
    cx.reply.int(capacity as i64);
    cx.reply.int(funnel.units_free(level_ns) as i64);
    cx.reply.int(wait_ns.filter(|_| !is_allowed).map_or(-1, whole_seconds));
    cx.reply.int(whole_seconds(level_ns));
    Ok(())
}

/// Does and logs what SET with PXAT would, as a replica's clock would give another state.
fn store(db: &mut Db, key: &[u8], empty_at_ns: u64) {
    let (state, deadline_ms) = (IntText::new(empty_at_ns), empty_at_ns.div_ceil(NANOS_PER_MILLI));
    let mut entry = db.put_string(key, &state, Ttl::At(deadline_ms));
    entry.announce((EventClass::String, "set"));
    entry.announce((EventClass::Generic, "expire"));
    if entry.is_logging() {
        entry.log(&[b"SET", key, &state, b"PXAT", &IntText::new(deadline_ms)]);
    }
}
