//! The options that SET, MSETEX and GETEX share, and the conditions of SET and DELEX.

use xxhash_rust::xxh3::xxh3_64;

use crate::commands::args::{Options, TimeUnit, int};
use crate::commands::{Args, Error, Outcome};
use crate::keyspace::Db;

/// What DIGEST returns.
pub fn digest(value: &[u8]) -> String {
    format!("{:016x}", xxh3_64(value))
}

/// IFEQ, IFNE, IFDEQ or IFDNE.
#[derive(Clone, Copy, PartialEq)]
pub struct Comparison {
    pub wants_equal: bool,
    is_by_digest: bool,
}

impl Comparison {
    pub fn from_option(option: &str) -> Option<Self> {
        let (wants_equal, is_by_digest) = match option {
            "IFEQ" => (true, false),
            "IFNE" => (false, false),
            "IFDEQ" => (true, true),
            "IFDNE" => (false, true),
            _ => return None,
        };
        Some(Self { wants_equal, is_by_digest })
    }

    pub fn holds(self, value: &[u8], operand: &[u8]) -> Outcome<bool> {
        if !self.is_by_digest {
            return Ok((value == operand) == self.wants_equal);
        }
        if operand.len() != 16 {
            return Err(Error::fixed("ERR must be exactly 16 hexadecimal characters"));
        }
        Ok(digest(value).as_bytes().eq_ignore_ascii_case(operand) == self.wants_equal)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writing {
    Set,
    MSetEx,
    GetEx,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Expiry<'a> {
    #[default]
    Unstated,
    Keep,
    Persist,
    After(TimeUnit, &'a [u8]),
}

#[derive(Default)]
pub struct WriteOptions<'a> {
    /// XX is true and NX is false.
    pub must_exist: Option<bool>,
    pub comparison: Option<(Comparison, &'a [u8])>,
    pub returns_old: bool,
    pub expiry: Expiry<'a>,
}

impl<'a> WriteOptions<'a> {
    /// An option may be repeated, but not joined by its opposite.
    pub fn parse(args: Args<'a>, command: Writing) -> Outcome<Self> {
        let mut parsed = Self::default();
        let mut options = Options::new(args);
        while let Some(option) = options.keyword() {
            let agrees = match &*option {
                "NX" | "XX" if command != Writing::GetEx => {
                    let must_exist = &*option == "XX";
                    parsed.must_exist.replace(must_exist) != Some(!must_exist)
                }
                "GET" if command == Writing::Set => {
                    parsed.returns_old = true;
                    true
                }
                "KEEPTTL" if command != Writing::GetEx => parsed.set_expiry(Expiry::Keep),
                "PERSIST" if command == Writing::GetEx => parsed.set_expiry(Expiry::Persist),
                other => match (TimeUnit::from_option(other), Comparison::from_option(other)) {
                    (Some(unit), _) => parsed.set_expiry(Expiry::After(unit, options.value()?)),
                    (_, Some(new)) if command == Writing::Set => {
                        let old = parsed.comparison.replace((new, options.value()?));
                        parsed.must_exist.is_none() && old.is_none_or(|(old, _)| old == new)
                    }
                    _ => false,
                },
            };
            if !agrees {
                return Err(Error::SYNTAX);
            }
        }
        Ok(parsed)
    }

    fn set_expiry(&mut self, new: Expiry<'a>) -> bool {
        match (std::mem::replace(&mut self.expiry, new), new) {
            (Expiry::After(old, _), Expiry::After(new, _)) => old == new,
            (old, new) => old == Expiry::Unstated || old == new,
        }
    }
}

impl Expiry<'_> {
    /// The deadline that was asked for, in Unix milliseconds.
    pub fn deadline(self, db: &Db, command: &[u8]) -> Outcome<Option<i64>> {
        let Self::After(unit, amount) = self else { return Ok(None) };
        let amount = Some(int(amount)?).filter(|&amount| amount > 0);
        let deadline = amount.and_then(|amount| unit.deadline(amount, db.now_ms()));
        deadline.map(Some).ok_or_else(|| Error::invalid_expire_time(command))
    }
}
