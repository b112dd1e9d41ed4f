//! Setting and reading the deadlines of keys.

use super::args::{Keyword, TimeUnit, int};
use super::spec::*;
use super::{Args, Context, Error, Outcome};
use crate::config::EventClass;
use crate::keyspace::{Db, Event};
use crate::text::IntText;

pub const ROWS: super::Rows = &[&[
    setter("expire")
        .syntax("key seconds:int [NX|XX|GT|LT]")
        .summary("Makes a key expire after some seconds.")
        .run(|cx, args| expire(cx, args, TimeUnit::Seconds)),
    setter("pexpire")
        .syntax("key milliseconds:int [NX|XX|GT|LT]")
        .summary("Makes a key expire after some milliseconds.")
        .run(|cx, args| expire(cx, args, TimeUnit::Millis)),
    setter("expireat")
        .syntax("key unix-seconds:time [NX|XX|GT|LT]")
        .summary("Makes a key expire at a Unix time in seconds.")
        .run(|cx, args| expire(cx, args, TimeUnit::UnixSeconds)),
    setter("pexpireat")
        .syntax("key unix-ms:time [NX|XX|GT|LT]")
        .summary("Makes a key expire at a Unix time in milliseconds.")
        .run(|cx, args| expire(cx, args, TimeUnit::UnixMillis)),
    command("persist", 2, WRITE | FAST)
        .syntax("key")
        .summary("Takes away the deadline of a key.")
        .key(1, RW | UPDATE)
        .run(persist),
    getter("ttl")
        .summary("Returns the seconds that a key has left.")
        .run(|cx, args| ttl(cx, args[1], TimeUnit::Seconds)),
    getter("pttl")
        .summary("Returns the milliseconds that a key has left.")
        .run(|cx, args| ttl(cx, args[1], TimeUnit::Millis)),
    getter("expiretime")
        .summary("Returns the deadline of a key as a Unix time in seconds.")
        .run(|cx, args| ttl(cx, args[1], TimeUnit::UnixSeconds)),
    getter("pexpiretime")
        .summary("Returns the deadline of a key as a Unix time in milliseconds.")
        .run(|cx, args| ttl(cx, args[1], TimeUnit::UnixMillis)),
]];

pub const DEADLINE_SET: Event = (EventClass::Generic, "expire");

const fn setter(name: &'static str) -> Spec {
    command(name, -3, WRITE | FAST).key(1, RW | UPDATE)
}

const fn getter(name: &'static str) -> Spec {
    command(name, 2, READONLY | FAST).syntax("key").key(1, RO | ACCESS)
}

/// Gives a key a deadline, or deletes it if that has come, and logs which.
pub fn set_deadline(db: &mut Db, key: &[u8], deadline: i64) {
    if db.has_come(deadline) {
        if db.delete(key) {
            db.log(&[b"DEL", key]);
        }
    } else if let Some(mut entry) = db.entry(key) {
        entry.record_mut().set_deadline(Some(deadline.max(0) as u64));
        entry.announce(DEADLINE_SET);
        entry.log(&[b"PEXPIREAT", key, &IntText::new(deadline)]);
    }
}

/// Takes away a key's deadline and logs that, if it has one.
pub fn clear_deadline(db: &mut Db, key: &[u8]) -> bool {
    let Some(mut entry) = db.entry(key).filter(|entry| entry.record().deadline().is_some()) else {
        return false;
    };
    entry.record_mut().set_deadline(None);
    entry.announce((EventClass::Generic, "persist"));
    entry.log(&[b"PERSIST", key]);
    true
}

#[derive(Default)]
struct Conditions {
    only_without: bool,
    only_with: bool,
    only_later: bool,
    only_sooner: bool,
}

impl Conditions {
    fn parse(options: Args) -> Outcome<Self> {
        let mut parsed = Self::default();
        for option in options {
            match &*Keyword::new(option) {
                "NX" => parsed.only_without = true,
                "XX" => parsed.only_with = true,
                "GT" => parsed.only_later = true,
                "LT" => parsed.only_sooner = true,
                _ => return Err(Error::quoting("ERR Unsupported option ", option, "")),
            }
        }
        if parsed.only_without && (parsed.only_with || parsed.only_later || parsed.only_sooner) {
            return Err(Error::fixed(
                "ERR NX and XX, GT or LT options at the same time are not compatible",
            ));
        }
        if parsed.only_later && parsed.only_sooner {
            return Err(Error::fixed("ERR GT and LT options at the same time are not compatible"));
        }
        Ok(parsed)
    }

    /// No deadline counts as later than any.
    fn allow(&self, old: Option<u64>, new: i64) -> bool {
        match old.map(|old| old as i64) {
            None => !self.only_with && !self.only_later,
            Some(old) => {
                !self.only_without
                    && (!self.only_later || new > old)
                    && (!self.only_sooner || new < old)
            }
        }
    }
}

fn expire(cx: &mut Context, args: Args, unit: TimeUnit) -> Outcome {
    let conditions = Conditions::parse(&args[3..])?;
    let deadline = unit.deadline(int(args[2])?, cx.db.now_ms());
    let deadline = deadline.ok_or_else(|| Error::invalid_expire_time(args[0]))?;
    let proceeds =
        cx.db.peek(args[1]).is_some_and(|old| conditions.allow(old.deadline(), deadline));
    if proceeds {
        set_deadline(&mut cx.db, args[1], deadline);
    }
    cx.reply.flag(proceeds);
    Ok(())
}

fn persist(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.flag(clear_deadline(&mut cx.db, args[1]));
    Ok(())
}

fn ttl(cx: &mut Context, key: &[u8], unit: TimeUnit) -> Outcome {
    let now_ms = cx.db.now_ms();
    let in_unit = |deadline: u64| match unit {
        TimeUnit::Seconds => (deadline.saturating_sub(now_ms) + 500) / 1000,
        TimeUnit::Millis => deadline.saturating_sub(now_ms),
        TimeUnit::UnixSeconds => (deadline + 500) / 1000,
        TimeUnit::UnixMillis => deadline,
    };
    cx.reply.int(match cx.db.inspect(key) {
        Some(record) => record.deadline().map_or(-1, |deadline| in_unit(deadline) as i64),
        None => -2,
    });
    Ok(())
}
