//! XNACK: handing pending entries back to their group, for any consumer to claim at once.

use super::{ids, no_key_or_group};
use crate::commands::args::{Keyword, Options, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::Needs;
use crate::keyspace::values::stream::StreamMut;
use crate::text::parse_int;

pub const ROWS: &[Row<Handler>] = &[command("xnack", -7, WRITE | FAST)
    .key(1, RW | UPDATE)
    .syntax("key group (SILENT|FAIL|FATAL) IDS numids:count id... [RETRYCOUNT count:int] [FORCE]")
    .summary("Releases pending entries without acknowledging them, and counts them.")
    .run(xnack)];

struct Request<'a> {
    /// The count of deliveries that the mode makes of the present one.
    recount: fn(i64) -> i64,
    count: Option<i64>,
    /// Also release an entry that is not pending.
    is_forced: bool,
    ids: Args<'a>,
}

impl<'a> Request<'a> {
    fn parse(args: Args<'a>) -> Outcome<Self> {
        let recount = match &*Keyword::new(args[3]) {
            "SILENT" => |count: i64| (count - 1).max(0),
            "FAIL" => |count| count,
            "FATAL" => |_| i64::MAX,
            _ => return Err(Error::fixed("ERR mode must be SILENT, FAIL, or FATAL")),
        };
        let mut request = Self { recount, count: None, is_forced: false, ids: &[] };
        let mut options = Options::new(&args[4..]);
        while let Ok(argument) = options.value() {
            match (&*Keyword::new(argument), options.rest) {
                ("IDS", [_, ..]) => {
                    let count = parse_int(options.value()?).and_then(|it| i32::try_from(it).ok());
                    let count = count.filter(|&count| count > 0);
                    let count =
                        count.ok_or(Error::fixed("ERR numids must be a positive integer"))?;
                    request.ids = (options.rest.split_off(..count as usize))
                        .ok_or(Error::fixed("ERR number of IDs doesn't match numids"))?;
                }
                ("RETRYCOUNT", [_, ..]) => match int(options.value()?)? {
                    ..0 => return Err(Error::fixed("ERR Invalid RETRYCOUNT value, must be >= 0")),
                    count => request.count = Some(count),
                },
                ("FORCE", _) => request.is_forced = true,
                _ => return Err(Error::quoting("ERR Unrecognized XNACK option '", argument, "'")),
            }
        }
        match request.ids {
            [] => Err(Error::fixed("ERR syntax error, expected IDS keyword")),
            _ => Ok(request),
        }
    }
}

fn xnack(cx: &mut Context, args: Args) -> Outcome {
    let (key, name) = (args[1], args[2]);
    let stream = cx.db.edit::<StreamMut>(key)?.filter(|it| it.get().groups.get(name).is_some());
    let mut stream = stream.ok_or_else(|| no_key_or_group(key, name, ""))?;
    let request = Request::parse(args)?;
    let (ids, mut released) = (ids::list(request.ids)?, 0);
    stream.update_group(name, |group, log| {
        for id in ids {
            let count = match group.pending().get(&id) {
                Some(delivery) => delivery.count,
                None if request.is_forced && log.get(id).is_some() => 0,
                None => continue,
            };
            group.release(id, request.count.unwrap_or((request.recount)(count)));
            released += 1;
        }
    });
    if released > 0 {
        stream.entry.note_effect_needs(Needs::Redis8);
        stream.entry.log(args);
        stream.entry.wake_waiters();
    }
    cx.reply.count(released);
    Ok(())
}
