//! Taking over entries that another consumer has left pending.

use super::consumer::{Visit, Visitor};
use super::{ids, no_key_or_group, read_group, reply};
use crate::commands::args::{Keyword, Options, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::stream::StreamMut;
use crate::resp::Writer;
use crate::text::parse_int;
use crate::types::stream::StreamId;

pub const ROWS: &[Row<Handler>] = &[
    command("xclaim", -6, WRITE | FAST)
        .key(1, RW | UPDATE)
        .syntax(
            "key group consumer min-idle-time:int id... [IDLE ms:int] \
             [TIME unix-time-milliseconds:time] [RETRYCOUNT count:int] [FORCE] [JUSTID] \
             [LASTID last-id]",
        )
        .summary("Gives pending entries to another consumer, if they have been idle long enough.")
        .run(xclaim),
    command("xautoclaim", -6, WRITE | FAST)
        .key(1, RW | DELETE)
        .syntax("key group consumer min-idle-time:int start [COUNT count:int] [JUSTID]")
        .summary("Scans a group's pending entries, and gives the idle ones to a consumer.")
        .run(xautoclaim),
];

/// XAUTOCLAIM looks at up to this many pending entries for each one that it may claim.
const ATTEMPTS_PER_CLAIM: usize = 10;
/// The highest COUNT that Redis lets XAUTOCLAIM have.
const MAX_COUNT: i64 = i64::MAX / 16;

#[derive(Default)]
struct Terms {
    min_idle_ms: u64,
    /// What to record of the delivery, in place of the present time and one more than before.
    time_ms: Option<u64>,
    count: Option<i64>,
    /// Also claim an entry that is not pending.
    is_forced: bool,
    is_id_only: bool,
}

enum Attempt {
    Claimed,
    Refused,
    /// The entry was deleted, so its ID is pending no longer.
    Gone,
}

impl Terms {
    fn new(min_idle: &[u8], command: &str) -> Outcome<Self> {
        let min_idle_ms = number(min_idle, "min-idle-time", command)?.max(0) as u64;
        Ok(Self { min_idle_ms, ..Self::default() })
    }

    /// Writes the entry if it is claimed.
    fn claim(&self, visit: &mut Visit, out: &mut Writer, id: StreamId) -> Attempt {
        let Some(entry) = visit.log.get(id) else {
            visit.forget(id);
            return Attempt::Gone;
        };
        let deliveries = match visit.group.pending().get(&id) {
            Some(earlier) if earlier.has_been_idle(self.min_idle_ms, visit.now_ms) => earlier.count,
            None if self.is_forced => 1,
            _ => return Attempt::Refused,
        };
        let count = self.count.unwrap_or(deliveries.saturating_add((!self.is_id_only).into()));
        visit.deliver(id, self.time_ms.unwrap_or(visit.now_ms), count);
        visit.note_activity();
        match self.is_id_only {
            true => reply::id(out, id),
            false => reply::entry(out, entry),
        }
        Attempt::Claimed
    }
}

fn number(argument: &[u8], what: &str, command: &str) -> Outcome<i64> {
    parse_int(argument)
        .ok_or_else(|| Error::new(format!("ERR Invalid {what} argument for {command}")))
}

fn require_group(cx: &mut Context, args: Args) -> Outcome {
    let group = read_group(&mut cx.db, args[1], args[2])?;
    group.map(drop).ok_or_else(|| no_key_or_group(args[1], args[2], ""))
}

/// Runs `act` as the consumer that the request names, in a group that exists.
fn as_consumer(cx: &mut Context, args: Args, act: impl FnOnce(&mut Visit, &mut Writer)) -> Outcome {
    let visitor = Visitor { key: args[1], group: args[2], consumer: args[3] };
    if let Some(mut stream) = cx.db.edit::<StreamMut>(visitor.key)? {
        visitor.visit(&mut stream, |visit| act(visit, cx.reply));
    }
    Ok(())
}

fn xclaim(cx: &mut Context, args: Args) -> Outcome {
    require_group(cx, args)?;
    let mut terms = Terms::new(args[4], "XCLAIM")?;
    let ids = args[5..].iter().map_while(|argument| ids::exact(argument).ok());
    let mut options = Options::new(&args[5 + ids.clone().count()..]);
    let (now_ms, mut last_id) = (cx.db.now_ms(), StreamId::ZERO);
    // A client's clock may be wrong, so its future is taken as the present. A primary's is not.
    let latest_ms = if cx.db.is_replaying() { u64::MAX } else { now_ms };
    let if_past = |time: i64| u64::try_from(time).ok().filter(|&time| time <= latest_ms);
    while let Ok(argument) = options.value() {
        let (option, has_value) = (Keyword::new(argument), !options.rest.is_empty());
        let mut value = |what| number(options.value()?, what, "XCLAIM");
        match (&*option, has_value) {
            ("FORCE", _) => terms.is_forced = true,
            ("JUSTID", _) => terms.is_id_only = true,
            ("IDLE", true) => {
                terms.time_ms = if_past((now_ms as i64).saturating_sub(value("IDLE option")?));
            }
            ("TIME", true) => terms.time_ms = if_past(value("TIME option")?),
            ("RETRYCOUNT", true) => {
                terms.count = Some(value("RETRYCOUNT option")?).filter(|&count| count >= 0);
            }
            ("LASTID", true) => last_id = ids::exact(options.value()?)?,
            _ => return Err(Error::quoting("ERR Unrecognized XCLAIM option '", argument, "'")),
        }
    }
    as_consumer(cx, args, |visit, out| {
        let progress = &mut visit.group.progress;
        progress.last_delivered = progress.last_delivered.max(last_id);
        let start = out.mark();
        let attempts = ids.map(|id| terms.claim(visit, out, id));
        let claimed = attempts.filter(|attempt| matches!(attempt, Attempt::Claimed)).count();
        out.insert_at(start, |out| out.array(claimed));
    })
}

fn xautoclaim(cx: &mut Context, args: Args) -> Outcome {
    // The key is looked up first, but a fault in the arguments is reported first.
    let has_group = require_group(cx, args);
    let mut terms = Terms::new(args[4], "XAUTOCLAIM")?;
    let start = ids::range_start(args[5])?;
    let (mut options, mut count) = (Options::new(&args[6..]), 100);
    while let Some(option) = options.keyword() {
        match &*option {
            "COUNT" => match parse_int(options.value()?) {
                Some(value @ 1..=MAX_COUNT) => count = to_usize(value),
                _ => return Err(Error::fixed("ERR COUNT must be > 0")),
            },
            "JUSTID" => terms.is_id_only = true,
            _ => return Err(Error::SYNTAX),
        }
    }
    has_group?;
    as_consumer(cx, args, |visit, out| {
        let pending_from = |visit: &Visit, start: StreamId| {
            visit.group.pending().range(start..).next().map(|(id, _)| *id)
        };
        let (reply_start, mut cursor) = (out.mark(), pending_from(visit, start));
        let (mut claimed, mut gone) = (0, Vec::new());
        for _ in 0..count.saturating_mul(ATTEMPTS_PER_CLAIM) {
            let Some(id) = cursor.filter(|_| claimed + gone.len() < count) else { break };
            match terms.claim(visit, out, id) {
                Attempt::Claimed => claimed += 1,
                Attempt::Gone => gone.push(id),
                Attempt::Refused => {}
            }
            cursor = id.next().and_then(|next| pending_from(visit, next));
        }
        out.insert_at(reply_start, |out| {
            out.array(3);
            reply::id(out, cursor.unwrap_or(StreamId::ZERO));
            out.array(claimed);
        });
        reply::each(out, gone.into_iter(), reply::id);
    })
}
