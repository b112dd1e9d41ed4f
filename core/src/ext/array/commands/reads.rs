//! Reading elements by their indices, and describing an array.

use std::ops::ControlFlow;

use super::{index, limit, reading, write_element, write_pair, write_unsigned};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::array::array::{Array, MAX_INDEX};
use crate::ext::array::element::Element;
use crate::ext::array::settings;
use crate::resp::Writer;
use crate::text::parse_int;

pub const ROWS: &[Row<Handler>] = &[
    reading("arget", 3, FAST)
        .syntax("key index:int")
        .summary("Returns the element at an index of an array.")
        .run(|cx, args| get(cx, args[1], &args[2..])),
    reading("armget", -3, FAST)
        .syntax("key index:int...")
        .summary("Returns the elements at several indices.")
        .run(armget),
    reading("argetrange", 4, 0)
        .syntax("key start:int end:int")
        .summary("Returns each position from one index through another, with nil for an empty one.")
        .run(argetrange),
    reading("arscan", -4, 0)
        .syntax("key start:int end:int [LIMIT limit:int]")
        .summary("Returns the elements from one index through another, each with its index.")
        .run(arscan),
    reading("arlastitems", -3, 0)
        .syntax("key count:int [REV]")
        .summary("Returns the positions before an array's cursor: the newest of a log or a ring.")
        .run(arlastitems),
    reading("arlen", 2, FAST)
        .syntax("key")
        .summary("Returns one more than an array's highest index.")
        .run(|cx, args| measure(cx, args[1], Array::len)),
    reading("arcount", 2, FAST)
        .syntax("key")
        .summary("Counts an array's elements.")
        .run(|cx, args| measure(cx, args[1], Array::count)),
    reading("arnext", 2, FAST)
        .syntax("key")
        .summary("Returns the index at which ARINSERT writes next.")
        .run(arnext),
    reading("arinfo", -2, 0)
        .syntax("key [FULL]")
        .summary("Describes an array and its slices.")
        .run(arinfo),
];

/// Without it, a short request on no data could ask for any number of nils.
const MAX_POSITIONS: u64 = 1_000_000;

#[inline]
fn get(cx: &mut Context, key: &[u8], indices: Args) -> Outcome {
    let array = cx.db.read::<&Array>(key)?;
    for argument in indices {
        let index = index(argument)?;
        write_element(cx.reply, array.and_then(|array| array.get(index)));
    }
    Ok(())
}

fn armget(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.array(args.len() - 2);
    get(cx, args[1], &args[2..])
}

/// Writes each position from `start` through `end`, downwards if that is the lower.
fn write_positions(out: &mut Writer, array: Option<&Array>, start: u64, end: u64) {
    let mut written = 0;
    if let Some(array) = array {
        array.for_each(start, end, |index, element| {
            (written..start.abs_diff(index)).for_each(|_| out.null());
            write_element(out, Some(element));
            written = start.abs_diff(index) + 1;
        });
    }
    (written..=start.abs_diff(end)).for_each(|_| out.null());
}

fn argetrange(cx: &mut Context, args: Args) -> Outcome {
    let (start, end) = (index(args[2])?, index(args[3])?);
    let (array, len) = (cx.db.read::<&Array>(args[1])?, start.abs_diff(end) + 1);
    if len > MAX_POSITIONS {
        return Err(Error::new(format!("ERR range exceeds maximum of {MAX_POSITIONS} items")));
    }
    cx.reply.array(len as usize);
    write_positions(cx.reply, array, start, end);
    Ok(())
}

/// Replies with what `write` makes of the elements in a range, until it has said true `limit` times.
#[inline]
pub fn list(
    out: &mut Writer,
    array: Option<&Array>,
    [start, end]: [u64; 2],
    limit: u64,
    mut write: impl FnMut(&mut Writer, u64, Element) -> bool,
) {
    let (mark, mut listed) = (out.mark(), 0);
    if let Some(array) = array {
        array.scan(start, end, |index, element| {
            listed += u64::from(write(out, index, element));
            if listed == limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    out.insert_at(mark, |out| out.array(listed as usize));
}

fn arscan(cx: &mut Context, args: Args) -> Outcome {
    let ends = [index(args[2])?, index(args[3])?];
    let limit = match args[4..] {
        [] => u64::MAX,
        [option, count] if is_keyword(option, "LIMIT") => limit(count)?,
        [_, _] => return Err(Error::SYNTAX),
        _ => return Err(Error::arity("arscan")),
    };
    list(cx.reply, cx.db.read(args[1])?, ends, limit, |out, index, element| {
        write_pair(out, index, element);
        true
    });
    Ok(())
}

fn arlastitems(cx: &mut Context, args: Args) -> Outcome {
    let count = parse_int(args[2]).ok_or(Error::fixed("ERR invalid COUNT"))?;
    let array = match args[3..] {
        _ if count <= 0 => None,
        [option] if !is_keyword(option, "REV") => return Err(Error::SYNTAX),
        [] | [_] => cx.db.read::<&Array>(args[1])?,
        _ => return Err(Error::arity("arlastitems")),
    };
    let count = array.map_or(0, |array| array.count().min(count as u64));
    cx.reply.array(count as usize);
    let Some(array) = array else { return Ok(()) };
    // From the newest down to zero, and then down from the top.
    let (newest, len) = (array.newest(), array.len());
    let wrapped = count.saturating_sub(newest + 1);
    let recent = Some((newest, newest.saturating_sub(count - 1)));
    let runs = [recent, (wrapped > 0).then(|| (len - 1, len - wrapped))].into_iter().flatten();
    match args.len() {
        3 => runs.rev().for_each(|(high, low)| write_positions(cx.reply, Some(array), low, high)),
        _ => runs.for_each(|(high, low)| write_positions(cx.reply, Some(array), high, low)),
    }
    Ok(())
}

fn measure(cx: &mut Context, key: &[u8], of: fn(&Array) -> u64) -> Outcome {
    write_unsigned(cx.reply, cx.db.read(key)?.map_or(0, of));
    Ok(())
}

fn arnext(cx: &mut Context, args: Args) -> Outcome {
    match cx.db.read::<&Array>(args[1])?.map_or(0, |array| array.cursor) {
        cursor @ ..=MAX_INDEX => write_unsigned(cx.reply, cursor),
        _ => cx.reply.null(),
    }
    Ok(())
}

fn arinfo(cx: &mut Context, args: Args) -> Outcome {
    let is_full = match args[2..] {
        [] => false,
        [option] if is_keyword(option, "FULL") => true,
        _ => return Err(Error::SYNTAX),
    };
    let size = settings::slice_size(cx.db.config);
    let (array, out): (&Array, _) =
        (cx.db.read(args[1])?.ok_or(Error::NO_SUCH_KEY)?, &mut *cx.reply);
    let slices = array.slice_count() as u64;
    // The directory has an entry for each slice and no other, and nothing is above it.
    let mut counts = vec![
        ("count", array.count()),
        ("len", array.len()),
        ("next-insert-index", if array.cursor > MAX_INDEX { 0 } else { array.cursor }),
        ("slices", slices),
        ("directory-size", slices),
        ("super-dir-entries", 0),
        ("slice-size", size.0.into()),
    ];
    let mut means = Vec::new();
    if is_full {
        let dense = array.slices_from(0).filter(|(_, slice)| slice.is_dense());
        let (dense, in_dense) = dense
            .fold((0, 0), |(slices, elements), (_, it)| (slices + 1, elements + it.len() as u64));
        let mean = |total: u64, count: u64| total as f64 / count.max(1) as f64;
        counts.extend([("dense-slices", dense), ("sparse-slices", slices - dense)]);
        means.extend([
            ("avg-dense-size", mean(in_dense, dense)),
            // A dense slice has no gaps.
            ("avg-dense-fill", mean(dense, dense)),
            ("avg-sparse-size", mean(array.count() - in_dense, slices - dense)),
        ]);
    }
    out.map(counts.len() + means.len());
    for (name, count) in counts {
        out.bulk(name);
        write_unsigned(out, count);
    }
    for (name, mean) in means {
        out.bulk(name);
        out.double(mean);
    }
    Ok(())
}
