//! INCREX: an increment that keeps within bounds, and sets the key's deadline with it.

use super::write_options::Expiry;
use crate::commands::args::{Options, TimeUnit, int};
use crate::commands::expire::{self, DEADLINE_SET};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::StrMut;
use crate::resp::Writer;
use crate::text::{IntText, LongDouble, parse_int};

pub const ROWS: &[Row<Handler>] = &[command("increx", -2, WRITE | DENY_OOM | FAST)
    .key(1, RW | ACCESS | UPDATE)
    .syntax(
        "key [BYFLOAT increment:float|BYINT increment:int] [SATURATE] [LBOUND lowerbound] \
         [UBOUND upperbound] \
         [EX seconds:int|PX milliseconds:int|EXAT unix-seconds:time|PXAT unix-ms:time|PERSIST] [ENX]",
    )
    .summary("Adds to a number within bounds, and returns the number and what was added.")
    .run(increx)];

/// An integer or a decimal.
trait Amount: Copy + PartialOrd {
    const ZERO: Self;
    const EVENT: &str;
    /// What is said of an argument that is not one.
    const MALFORMED: &str;
    /// The difference between two of them is not one.
    const TOO_FAR: Error;

    fn limits() -> [Self; 2];

    fn parse(text: &[u8]) -> Option<Self>;

    fn stored(text: &[u8]) -> Outcome<Self>;

    fn plus(self, other: Self) -> Option<Self>;

    fn minus(self, other: Self) -> Option<Self>;

    fn store(self, string: &mut StrMut);

    fn write(self, out: &mut Writer);

    fn argument(name: &str, text: &[u8]) -> Outcome<Self> {
        Self::parse(text).ok_or_else(|| Error::new(format!("ERR {name} is {}", Self::MALFORMED)))
    }
}

impl Amount for i64 {
    const ZERO: Self = 0;
    const EVENT: &str = "incrby";
    const MALFORMED: &str = "not an integer or out of range";
    const TOO_FAR: Error = Error::fixed("ERR applied increment would overflow");

    fn limits() -> [Self; 2] {
        [Self::MIN, Self::MAX]
    }

    fn parse(text: &[u8]) -> Option<Self> {
        parse_int(text)
    }

    fn stored(text: &[u8]) -> Outcome<Self> {
        int(text)
    }

    fn plus(self, other: Self) -> Option<Self> {
        self.checked_add(other)
    }

    fn minus(self, other: Self) -> Option<Self> {
        self.checked_sub(other)
    }

    fn store(self, string: &mut StrMut) {
        string.set(&IntText::new(self));
    }

    fn write(self, out: &mut Writer) {
        out.int(self);
    }
}

impl Amount for LongDouble {
    const ZERO: Self = Self::ZERO;
    const EVENT: &str = "incrbyfloat";
    const MALFORMED: &str = "not a valid float";
    const TOO_FAR: Error = Error::fixed("ERR applied increment would be Infinity");

    fn limits() -> [Self; 2] {
        [-Self::largest(), Self::largest()]
    }

    fn parse(text: &[u8]) -> Option<Self> {
        Self::parse(text)
    }

    fn stored(text: &[u8]) -> Outcome<Self> {
        let value = Some(Self::parse(text).ok_or(Error::NOT_FLOAT)?);
        value.filter(|it| it.is_finite()).ok_or(Error::fixed("ERR value cannot be Infinity"))
    }

    fn plus(self, other: Self) -> Option<Self> {
        self.checked_add(other)
    }

    fn minus(self, other: Self) -> Option<Self> {
        self.checked_add(-other)
    }

    fn store(self, string: &mut StrMut) {
        string.set_text(self.to_string().as_bytes());
    }

    fn write(self, out: &mut Writer) {
        out.double_text(self.to_string().as_bytes());
    }
}

enum Increment {
    Whole(i64),
    Decimal(LongDouble),
}

#[derive(Default)]
struct Terms<'a> {
    bounds: [Option<&'a [u8]>; 2],
    saturates: bool,
    expiry: Expiry<'a>,
    /// ENX: a deadline that the key has stays.
    keeps_deadline: bool,
}

fn increx(cx: &mut Context, args: Args) -> Outcome {
    let (mut terms, mut increment, mut options) =
        (Terms::default(), None, Options::new(&args[2..]));
    while let Some(option) = options.keyword() {
        let has_expiry = terms.expiry != Expiry::Unstated;
        match &*option {
            "BYINT" if increment.is_none() => {
                increment = Some(Increment::Whole(i64::argument("Increment", options.value()?)?));
            }
            "BYFLOAT" if increment.is_none() => {
                let by = LongDouble::argument("Increment", options.value()?)?;
                if !by.is_finite() {
                    return Err(Error::fixed("ERR BYFLOAT increment cannot be Infinity"));
                }
                increment = Some(Increment::Decimal(by));
            }
            "LBOUND" if terms.bounds[0].is_none() => terms.bounds[0] = Some(options.value()?),
            "UBOUND" if terms.bounds[1].is_none() => terms.bounds[1] = Some(options.value()?),
            "SATURATE" if !terms.saturates => terms.saturates = true,
            "ENX" if !terms.keeps_deadline && terms.expiry != Expiry::Persist => {
                terms.keeps_deadline = true;
            }
            "PERSIST" if !has_expiry && !terms.keeps_deadline => terms.expiry = Expiry::Persist,
            other => {
                let unit = TimeUnit::from_option(other).filter(|_| !has_expiry);
                terms.expiry = Expiry::After(unit.ok_or(Error::SYNTAX)?, options.value()?);
            }
        }
    }
    match increment.unwrap_or(Increment::Whole(1)) {
        Increment::Whole(by) => terms.add(cx, args, by),
        Increment::Decimal(by) => terms.add(cx, args, by),
    }
}

impl Terms<'_> {
    fn bounds<A: Amount>(&self) -> Outcome<[A; 2]> {
        let bound = |at: usize, name| {
            self.bounds[at].map_or(Ok(A::limits()[at]), |text| A::argument(name, text))
        };
        match [bound(0, "LBOUND")?, bound(1, "UBOUND")?] {
            [low, high] if low > high => {
                Err(Error::fixed("ERR LBOUND can't be greater than UBOUND"))
            }
            bounds => Ok(bounds),
        }
    }

    /// `None` is out of bounds.
    fn sum<A: Amount>(&self, old: A, by: A, [low, high]: [A; 2]) -> Option<A> {
        let nearest = match old.plus(by) {
            Some(sum) if sum < low => low,
            Some(sum) if sum > high => high,
            Some(sum) => return Some(sum),
            None if by < A::ZERO => low,
            None => high,
        };
        self.saturates.then_some(nearest)
    }

    fn add<A: Amount>(&self, cx: &mut Context, args: Args, by: A) -> Outcome {
        let (key, bounds) = (args[1], self.bounds()?);
        let deadline = self.expiry.deadline(&cx.db, args[0])?;
        if self.keeps_deadline && deadline.is_none() {
            return Err(Error::fixed("ERR ENX flag requires an expiration"));
        }
        let has_come = deadline.is_some_and(|deadline| cx.db.has_come(deadline));
        let string = cx.db.edit_or_create::<StrMut>(key)?;
        let old = if string.entry.is_new() { A::ZERO } else { A::stored(string.get())? };
        let new = self.sum(old, by, bounds);
        let applied = new.map_or(Some(A::ZERO), |new| new.minus(old)).ok_or(A::TOO_FAR)?;
        cx.reply.array(2);
        [new.unwrap_or(old), applied].into_iter().for_each(|amount| amount.write(cx.reply));
        let Some(new) = new else { return Ok(()) };

        let has_deadline = string.entry.record().deadline().is_some();
        match deadline.filter(|_| !(self.keeps_deadline && has_deadline)) {
            Some(deadline) if has_come => {
                drop(string);
                expire::set_deadline(&mut cx.db, key, deadline);
            }
            deadline => self.store(string, key, new, deadline),
        }
        Ok(())
    }

    /// Logs it as a SET, which any replica knows, and whatever its floating point.
    fn store<A: Amount>(&self, mut string: StrMut, key: &[u8], new: A, deadline: Option<i64>) {
        new.store(&mut string);
        string.entry.announce((EventClass::String, A::EVENT));
        let (entry, deadline_text) = (&mut string.entry, deadline.map(IntText::new));
        let expiry: Args = if let (Some(deadline), Some(text)) = (deadline, &deadline_text) {
            entry.record_mut().set_deadline(Some(deadline as u64));
            entry.announce(DEADLINE_SET);
            &[b"PXAT", text]
        } else if self.expiry == Expiry::Persist {
            if entry.record().deadline().is_some() {
                entry.record_mut().set_deadline(None);
                entry.announce((EventClass::Generic, "persist"));
            }
            &[]
        } else {
            &[b"KEEPTTL"]
        };
        if string.entry.is_logging() {
            let value = string.get().to_vec();
            string.entry.log(&[&[b"SET", key, &value], expiry].concat());
        }
    }
}
