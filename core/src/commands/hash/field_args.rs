//! The arguments of the commands that take `FIELDS numfields field…`.
//!
//! Those with no options want the list right after the key. The others take it anywhere among
//! their options. Each group has its own wording for the same mistakes.

use crate::commands::args::{Options, TimeUnit, count_from, int, is_keyword, to_usize};
use crate::commands::{Args, Error, Outcome};
use crate::keyspace::values::hash::MAX_DEADLINE_MS;
use crate::keyspace::{Db, Ttl};
use crate::text::parse_int;

/// The names in a request that is `command key FIELDS numfields field…` and nothing else.
pub fn only_fields(args: Args<'_>, is_replayed: bool) -> Outcome<Args<'_>> {
    const MISPLACED: Error =
        Error::fixed("ERR Mandatory argument FIELDS is missing or not at the right position");
    // Valkey takes any word there, and passes it on.
    if !is_replayed && !is_keyword(args[2], "FIELDS") {
        return Err(MISPLACED);
    }
    let refusal = Error::fixed("ERR Number of fields must be a positive integer");
    if count_from(args[3], 1, refusal)? != args.len() - 4 {
        return Err(Error::fixed(
            "ERR The `numfields` parameter must match the number of arguments",
        ));
    }
    Ok(&args[4..])
}

/// A deadline in Unix milliseconds.
fn deadline(amount: &[u8], unit: TimeUnit, db: &Db, command: &[u8]) -> Outcome<u64> {
    let amount = int(amount)?;
    if amount < 0 {
        return Err(Error::fixed("ERR invalid expire time, must be >= 0"));
    }
    match unit.deadline(amount, db.now_ms()).map(|deadline| deadline as u64) {
        Some(at) if at <= MAX_DEADLINE_MS => Ok(at),
        // Valkey has no such limit, and its stream or log must not stop here.
        Some(_) if db.is_replaying() => Ok(MAX_DEADLINE_MS),
        _ => Err(Error::invalid_expire_time(command)),
    }
}

/// Finds the field list among options. `list` reads what follows FIELDS, and `option` anything
/// else, saying whether it knew the keyword.
fn among_options<'a>(
    args: Args<'a>,
    list: impl Fn(&mut Options<'a>) -> Outcome<Args<'a>>,
    mut option: impl FnMut(&str, &mut Options<'a>) -> Outcome<bool>,
) -> Outcome<Args<'a>> {
    let (mut options, mut fields) = (Options::new(args), None);
    while let Some(&word) = options.rest.first()
        && let Some(keyword) = options.keyword()
    {
        match &*keyword {
            "FIELDS" if fields.is_none() => fields = Some(list(&mut options)?),
            "FIELDS" => return Err(Error::fixed("ERR FIELDS keyword specified multiple times")),
            other if option(other, &mut options)? => {}
            _ => return Err(Error::quoting("ERR unknown argument: ", word, "")),
        }
    }
    fields.ok_or(Error::fixed("ERR missing FIELDS argument"))
}

/// Reads a count, and then that many fields of `width` arguments each.
fn counted<'a>(options: &mut Options<'a>, width: usize, bad_count: Error) -> Outcome<Args<'a>> {
    let count = parse_int(options.value()?).filter(|count| (1..=i32::MAX.into()).contains(count));
    let len = to_usize(count.ok_or(bad_count)?) * width;
    options.rest.split_off(..len).ok_or(Error::fixed("ERR wrong number of arguments"))
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Without,
    With,
    Later,
    Sooner,
}

/// HEXPIRE and its kin.
pub struct Expire<'a> {
    pub deadline: u64,
    condition: Option<Condition>,
    pub names: Args<'a>,
}

impl<'a> Expire<'a> {
    pub fn parse(args: Args<'a>, unit: TimeUnit, db: &Db) -> Outcome<Self> {
        const TOO_SHORT: Error =
            Error::fixed("ERR FIELDS requires at least numfields and one field argument");
        const BAD_COUNT: Error = Error::fixed("ERR Parameter `numFields` should be greater than 0");
        let deadline = deadline(args[2], unit, db, args[0])?;
        let (mut condition, mut conflicts) = (None, false);
        let list = |options: &mut Options<'a>| match options.rest.len() {
            ..2 => Err(TOO_SHORT),
            _ => counted(options, 1, BAD_COUNT),
        };
        let names = among_options(&args[3..], list, |option, _| {
            let new = match option {
                "NX" => Condition::Without,
                "XX" => Condition::With,
                "GT" => Condition::Later,
                "LT" => Condition::Sooner,
                _ => return Ok(false),
            };
            conflicts |= condition.replace(new).is_some_and(|old| old != new);
            Ok(true)
        })?;
        if conflicts {
            return Err(Error::fixed("ERR Multiple condition flags specified"));
        }
        Ok(Self { deadline, condition, names })
    }

    /// Whether the deadline may replace `old`. No deadline counts as later than any.
    pub fn allows(&self, old: Option<u64>) -> bool {
        self.condition.is_none_or(|condition| match condition {
            Condition::Without => old.is_none(),
            Condition::With => old.is_some(),
            Condition::Later => old.is_some_and(|old| self.deadline > old),
            Condition::Sooner => old.is_none_or(|old| self.deadline < old),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Get,
    Set,
}

/// HGETEX and HSETEX.
pub struct WithExpiry<'a> {
    /// PERSIST is `Clear`, and KEEPTTL is `Keep`.
    pub ttl: Option<Ttl>,
    /// FXX is true and FNX is false.
    pub must_exist: Option<bool>,
    /// Names, each followed by a value for HSETEX.
    pub fields: Args<'a>,
}

impl<'a> WithExpiry<'a> {
    pub fn parse(args: Args<'a>, access: Access, db: &Db) -> Outcome<Self> {
        let (name, width, (own_option, own_ttl)) = match access {
            Access::Get => ("hgetex", 1, ("PERSIST", Ttl::Clear)),
            Access::Set => ("hsetex", 2, ("KEEPTTL", Ttl::Keep)),
        };
        let only_one =
            |of: &str| Error::new(format!("ERR Only one of {of} arguments can be specified"));
        let (mut ttl, mut must_exist) = (None, None);
        let list = |options: &mut Options<'a>| match options.rest {
            [] => Err(Error::arity(name)),
            _ => counted(options, width, Error::fixed("ERR invalid number of fields")),
        };
        let fields = among_options(&args[2..], list, |option, options| {
            match (option, TimeUnit::from_option(option)) {
                ("FNX" | "FXX", _) if access == Access::Set => {
                    if must_exist.replace(option == "FXX").is_some() {
                        return Err(only_one("FXX or FNX"));
                    }
                }
                (_, None) if option != own_option => return Ok(false),
                _ if ttl.is_some() => {
                    return Err(only_one(&format!("EX, PX, EXAT, PXAT or {own_option}")));
                }
                (_, None) => ttl = Some(own_ttl),
                (_, Some(unit)) => {
                    let amount =
                        options.value().or(Err(Error::fixed("ERR missing expire time")))?;
                    ttl = Some(Ttl::At(deadline(amount, unit, db, args[0])?));
                }
            }
            Ok(true)
        })?;
        Ok(Self { ttl, must_exist, fields })
    }
}
