//! XTRIM, and the trimming options that XADD shares with it.

use super::delete::{References, release};
use super::{effects, ids};
use crate::commands::args::{Options, int, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::Db;
use crate::keyspace::values::stream::StreamMut;
use crate::text::IntText;
use crate::types::stream::{Cut, Stream, StreamId, Threshold, Trim};

pub const ROWS: &[Row<Handler>] = &[command("xtrim", -4, WRITE)
    .key(1, RW | DELETE)
    .syntax(
        "key (MAXLEN [=|~] length:int|MINID [=|~] min-id) [LIMIT limit:int] [KEEPREF|DELREF|ACKED]",
    )
    .summary("Removes a stream's oldest entries, down to a length or up to an ID.")
    .run(xtrim)];

#[derive(Default)]
pub struct TrimOptions {
    threshold: Option<Threshold>,
    is_approximate: bool,
    limit: Option<usize>,
    references: Option<References>,
}

#[derive(Clone, Copy)]
pub struct Trimming {
    trim: Trim,
    pub references: References,
}

fn misuse(what: &str) -> Error {
    Error::new(format!("ERR syntax error, {what}"))
}

fn not_negative(option: &str, argument: &[u8]) -> Outcome<usize> {
    match int(argument)? {
        ..0 => Err(Error::new(format!("ERR The {option} argument must be >= 0."))),
        value => Ok(to_usize(value)),
    }
}

impl TrimOptions {
    /// Takes the arguments of `option`, or says that it is not one of these.
    pub fn accept(&mut self, option: &str, options: &mut Options) -> Outcome<bool> {
        match (option, options.rest) {
            ("MAXLEN" | "MINID", [first, more @ ..]) => {
                if self.threshold.is_some() {
                    return Err(misuse(
                        "MAXLEN and MINID options at the same time are not compatible",
                    ));
                }
                if matches!(*first, b"~" | b"=") && !more.is_empty() {
                    self.is_approximate = options.value()? == b"~";
                }
                self.threshold = Some(match option {
                    "MAXLEN" => Threshold::MaxLen(not_negative(option, options.value()?)?),
                    _ => Threshold::MinId(ids::exact(options.value()?)?),
                });
            }
            ("LIMIT", [_, ..]) => self.limit = Some(not_negative(option, options.value()?)?),
            _ => return Ok(References::accept(&mut self.references, option)),
        }
        Ok(true)
    }

    /// `None` if no trimming was asked for.
    #[inline]
    pub fn finish(&self, db: &Db) -> Outcome<Option<Trimming>> {
        // Redis logs `~` as `=`, but leaves the LIMIT that went with it.
        let limit = self.limit.filter(|_| !db.is_replaying());
        if self.threshold.is_none() && limit.is_some_and(|limit| limit > 0) {
            return Err(misuse("LIMIT cannot be used without specifying a trimming strategy"));
        }
        if limit.is_some() && !self.is_approximate {
            return Err(misuse("LIMIT cannot be used without the special ~ option"));
        }
        let Some(threshold) = self.threshold else { return Ok(None) };
        let limit = match (limit, db.config.stream_node_max_entries) {
            (Some(limit @ 1..), _) => limit,
            (None, 0) if self.is_approximate => 10_000,
            (None, per_chunk) if self.is_approximate => per_chunk.min(10_000) * 100,
            _ => usize::MAX,
        };
        let references = self.references.unwrap_or_default();
        // The other two look at each entry anyway, and so Redis has them trim exactly.
        let whole_chunks_only = self.is_approximate && references == References::Keep;
        Ok(Some(Trimming { trim: Trim { threshold, whole_chunks_only, limit }, references }))
    }
}

impl Trimming {
    pub fn plan(self, stream: &Stream) -> Cut {
        let readers = (self.references == References::Respect).then_some(&stream.groups);
        stream.log.plan_cut(self.trim, readers)
    }
}

/// Logs the removal of a cut's head, before it is made.
pub fn log_head(stream: &mut StreamMut, key: &[u8], cut: &Cut) {
    if cut.head > 0 {
        let len = IntText::new(stream.get().log.len() - cut.head);
        stream.entry.log(&[b"XTRIM", key, b"MAXLEN", &len]);
    }
}

/// Makes a cut. The caller has logged the removal of its head, and this logs the rest.
pub fn apply(stream: &mut StreamMut, key: &[u8], cut: &Cut, references: References) {
    if cut.is_empty() {
        if cut.passes_chunks() {
            stream.housekeep(|stream| stream.log.apply_cut(cut));
        }
        return;
    }
    if references == References::Delete {
        release(stream, key, |stream, group| {
            let head = stream.log.ascending(StreamId::ZERO).take(cut.head).map(|entry| entry.id);
            head.filter(|id| group.pending().contains_key(id)).collect()
        });
    }
    stream.log_mut().apply_cut(cut);
    stream.announce("xtrim");
    if !cut.holes.is_empty() {
        effects::log_ids(stream, &[b"XDEL", key], cut.holes.iter().copied(), &[]);
        // XDEL raises the highest deleted ID, which trimming does not.
        effects::log_counters(stream, key);
    }
}

fn xtrim(cx: &mut Context, args: Args) -> Outcome {
    let (key, mut options) = (args[1], Options::new(&args[2..]));
    let mut trimming = TrimOptions::default();
    while let Some(option) = options.keyword() {
        if !trimming.accept(&option, &mut options)? {
            return Err(Error::SYNTAX);
        }
    }
    if trimming.threshold.is_none() && trimming.limit == Some(0) {
        // The missing strategy is the fault to report, not the LIMIT.
        trimming.limit = None;
    }
    let trimming = trimming.finish(&cx.db)?;
    let trimming =
        trimming.ok_or_else(|| misuse("XTRIM must be called with a trimming strategy"))?;
    let Some(mut stream) = cx.db.edit::<StreamMut>(key)? else {
        cx.reply.count(0);
        return Ok(());
    };
    let cut = trimming.plan(stream.get());
    log_head(&mut stream, key, &cut);
    apply(&mut stream, key, &cut, trimming.references);
    cx.reply.count(cut.len());
    Ok(())
}
