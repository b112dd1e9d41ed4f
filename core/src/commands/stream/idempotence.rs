//! Idempotent producers: XADD's IDMP and IDMPAUTO, XCFGSET and XIDMPRECORD.

use std::ops::RangeInclusive;

use super::ids;
use crate::commands::args::{Options, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::Needs;
use crate::keyspace::values::stream::StreamMut;
use crate::types::stream::{Retention, StreamId, content_name};

pub const ROWS: &[Row<Handler>] = &[
    command("xcfgset", -2, WRITE | FAST)
        .key(1, RW | UPDATE)
        .syntax("key [IDMP-DURATION idmp-duration:int] [IDMP-MAXSIZE idmp-maxsize:int]")
        .summary("Sets for how many seconds a stream knows a producer's messages, and how many.")
        .run(xcfgset),
    command("xidmprecord", 5, WRITE | DENY_OOM | FAST)
        .key(1, RW | UPDATE)
        .syntax("key pid iid stream-id")
        .summary("Notes which producer's message an entry is, as when a stream is restored.")
        .run(xidmprecord),
];

/// Who sends an XADD.
#[derive(Clone, Copy)]
pub struct Sender<'a> {
    producer: &'a [u8],
    /// `None` names the message by its content.
    message: Option<&'a [u8]>,
}

impl<'a> Sender<'a> {
    /// Takes the arguments of `option`, or says that it is not one of these.
    pub fn accept(
        sender: &mut Option<Self>,
        option: &str,
        options: &mut Options<'a>,
    ) -> Outcome<bool> {
        let (producer, message, rest) = match (option, options.rest) {
            ("IDMP", &[producer, message, ref rest @ ..]) => (producer, Some(message), rest),
            ("IDMPAUTO", &[producer, ref rest @ ..]) => (producer, None, rest),
            _ => return Ok(false),
        };
        options.rest = rest;
        let fault = match sender.replace(Self { producer, message }) {
            Some(_) => "IDMP/IDMPAUTO specified multiple times".into(),
            None if producer.is_empty() => format!("{option} requires a non-empty producer ID"),
            None if message == Some(b"") => "IDMP requires a non-empty idempotent ID".into(),
            None => return Ok(true),
        };
        Err(Error::new(format!("ERR syntax error, {fault}")))
    }

    pub fn message(self, fields: Args) -> Message<'a> {
        let name = self.message.map_or_else(|| content_name(fields).to_vec().into(), Into::into);
        Message { producer: self.producer, name }
    }
}

pub struct Message<'a> {
    producer: &'a [u8],
    name: std::borrow::Cow<'a, [u8]>,
}

impl Message<'_> {
    /// The entry that it became, if it has been sent before.
    pub fn find(&self, stream: &StreamMut) -> Option<StreamId> {
        stream.get().producers.find(self.producer, &self.name, stream.entry.now_ms())
    }

    /// It is logged apart from the XADD, which a replica with another clock could take for a duplicate.
    pub fn remember(&self, stream: &mut StreamMut, key: &[u8], id: StreamId) {
        stream.housekeep(|stream| stream.producers.remember(self.producer, &self.name, id));
        stream.entry.note_effect_needs(Needs::Redis8);
        if stream.entry.is_logging() {
            stream.entry.log(&[b"XIDMPRECORD", key, self.producer, &self.name, &id.text()]);
        }
    }
}

/// It is not logged: Redis's way is to send the XADD again, which a replica could take for new.
pub fn count_duplicate(stream: &mut StreamMut) {
    if stream.get().producers.is_used() {
        stream.housekeep(|stream| {
            let totals = stream.producers.totals_mut();
            totals.duplicates = totals.duplicates.saturating_add(1);
        });
    }
}

fn xidmprecord(cx: &mut Context, args: Args) -> Outcome {
    let (id, message) = (ids::exact(args[4])?, Message { producer: args[2], name: args[3].into() });
    if message.producer.is_empty() {
        return Err(Error::fixed("ERR producer ID must be non-empty"));
    } else if message.name.is_empty() {
        return Err(Error::fixed("ERR idempotent ID must be non-empty"));
    }
    let is_replaying = cx.db.is_replaying();
    let mut stream = cx.db.edit::<StreamMut>(args[1])?.ok_or(Error::NO_SUCH_KEY)?;
    stream.get().log.get(id).ok_or(Error::fixed("ERR No such message in stream"))?;
    match message.find(&stream) {
        Some(known) if known == id => {}
        Some(_) if !is_replaying => {
            return Err(Error::fixed(
                "ERR IID already exists for this producer with a different stream ID",
            ));
        }
        _ => message.remember(&mut stream, args[1], id),
    }
    cx.reply.ok();
    Ok(())
}

fn xcfgset(cx: &mut Context, args: Args) -> Outcome {
    let mut stream = cx.db.edit::<StreamMut>(args[1])?.ok_or(Error::NO_SUCH_KEY)?;
    let (mut options, mut seconds, mut messages) = (Options::new(&args[2..]), None, None);
    while let Some(option) = options.keyword() {
        let (setting, range, unit) = match &*option {
            "IDMP-DURATION" => (&mut seconds, Retention::SECONDS, "seconds"),
            "IDMP-MAXSIZE" => (&mut messages, Retention::MESSAGES, "entries"),
            _ => return Err(Error::SYNTAX),
        };
        let argument = options.value()?;
        if setting.is_some() {
            return Err(Error::new(format!("ERR {} specified multiple times", &*option)));
        }
        *setting = Some(within(&option, int(argument)?, range, unit)?);
    }
    seconds.or(messages).ok_or(Error::fixed("ERR At least one parameter must be specified"))?;
    let old = stream.get().producers.retention();
    let (seconds, messages) = (seconds.unwrap_or(old.seconds), messages.unwrap_or(old.messages));
    let new = Retention { seconds, messages };
    if new != old {
        stream.housekeep(|stream| stream.producers.set_retention(new));
        stream.entry.note_effect_needs(Needs::Redis8);
        stream.entry.log(args);
    }
    cx.reply.ok();
    Ok(())
}

fn within(option: &str, value: i64, range: RangeInclusive<i64>, unit: &str) -> Outcome<u32> {
    let (min, max) = (range.start(), range.end());
    let refusal = || Error::new(format!("ERR {option} must be between {min} and {max} {unit}"));
    range.contains(&value).then_some(value as u32).ok_or_else(refusal)
}
