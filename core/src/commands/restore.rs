//! RESTORE: a key from what DUMP gave, here or in Redis or Valkey.

use super::args::{Options, int};
use super::keys::put_as;
use super::spec::*;
use super::{Args, Context, Error, Outcome, Rows};
use crate::formats::rdb::format::version;
use crate::formats::rdb::read::Cause;
use crate::formats::rdb::read::payload::Payload;
use crate::formats::rdb::write;
use crate::text::IntText;

pub const ROWS: Rows =
    &[&[restoring("restore", 0).summary("Makes a key from what DUMP returned.").run(restore)]];

pub const CLUSTER_ROWS: Rows = &[&[restoring("restore-asking", ASKING)
    .summary("Is RESTORE as a cluster's MIGRATE sends it, into a slot that is being imported.")
    .run(restore)]];

const fn restoring(name: &'static str, flags: u32) -> Spec {
    command(name, -4, WRITE | DENY_OOM | flags)
        .syntax("key ttl:int payload [REPLACE] [ABSTTL] [IDLETIME seconds:int|FREQ frequency:int]")
        .categories(acl::KEYSPACE | acl::DANGEROUS)
        .key(1, OW | UPDATE)
}

#[derive(Default)]
struct Terms {
    replaces: bool,
    is_ttl_absolute: bool,
    idle_seconds: Option<u64>,
    frequency: Option<u8>,
}

impl Terms {
    fn parse(args: Args) -> Outcome<Self> {
        let (mut terms, mut options) = (Self::default(), Options::new(args));
        while let Some(option) = options.keyword() {
            match &*option {
                "REPLACE" => terms.replaces = true,
                "ABSTTL" => terms.is_ttl_absolute = true,
                "IDLETIME" if terms.frequency.is_none() => {
                    let refusal = Error::fixed("ERR Invalid IDLETIME value, must be >= 0");
                    terms.idle_seconds = Some(int(options.value()?)?.try_into().or(Err(refusal))?);
                }
                "FREQ" if terms.idle_seconds.is_none() => {
                    let refusal = Error::fixed("ERR Invalid FREQ value, must be >= 0 and <= 255");
                    terms.frequency = Some(int(options.value()?)?.try_into().or(Err(refusal))?);
                }
                _ => return Err(Error::SYNTAX),
            }
        }
        Ok(terms)
    }

    fn deadline(&self, ttl: &[u8], now_ms: u64) -> Outcome<Option<i64>> {
        match int(ttl)? {
            ..0 => Err(Error::fixed("ERR Invalid TTL value, must be >= 0")),
            0 => Ok(None),
            deadline if self.is_ttl_absolute => Ok(Some(deadline)),
            ttl => (ttl.checked_add(now_ms as i64).map(Some))
                .ok_or_else(|| Error::invalid_expire_time(b"restore")),
        }
    }
}

fn restore(cx: &mut Context, args: Args) -> Outcome {
    let (key, terms, db) = (args[1], Terms::parse(&args[4..])?, &mut cx.db);
    if !terms.replaces && db.peek(key).is_some() {
        return Err(Error::fixed("BUSYKEY Target key name already exists."));
    }
    let deadline = terms.deadline(args[2], db.now_ms())?;
    let payload = Payload::verify(args[3])
        .ok_or(Error::fixed("ERR DUMP payload version or checksum are wrong"))?;
    let mut record = payload.record(key, db).map_err(|cause| match cause {
        Cause::NoRoom => Error::DOES_NOT_FIT,
        Cause::Unsupported(_) => Error::new(format!("ERR Bad data format: {cause}")),
        _ => Error::fixed("ERR Bad data format"),
    })?;

    if deadline.is_some_and(|deadline| db.has_come(deadline)) {
        if db.delete(key) {
            db.log(&[db.config.replication.deletion(), key]);
        }
    } else {
        // Whoever reads the log may be older than whoever wrote the payload.
        let portable = (db.is_logging() && payload.version > version::PORTABLE)
            .then(|| write::payload(&record, db.config.storage.compresses));
        record.set_deadline(deadline.map(|deadline| deadline as u64));
        db.note_effect_needs(record.needs());
        put_as(db, record, key, &[("restore", key)]);
        let stamp = db.stamp_for(terms.idle_seconds, terms.frequency);
        if let Some(mut entry) = db.entry(key) {
            entry.housekeep(|record| record.set_access(stamp));
        }
        let (deadline, bytes) = (IntText::new(deadline.unwrap_or(0)), portable.as_deref());
        let unit: Args = if terms.is_ttl_absolute { &[] } else { &[b"ABSTTL"] };
        db.log(
            &[&[b"RESTORE", key, &deadline, bytes.unwrap_or(args[3])], &args[4..], unit].concat(),
        );
    }
    cx.reply.ok();
    Ok(())
}
