//! Setting and deleting elements, and moving the cursor. Each is its own effect.

use std::ops::RangeInclusive;

use super::{INVALID_INDEX, index, indices, write_unsigned};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::array::array::{Array, between};
use crate::ext::array::element::Element;
use crate::ext::array::slice::SliceSize;
use crate::ext::array::value::ArrayMut;
use crate::text::{parse_int, parse_unsigned_lenient};

pub const ROWS: &[Row<Handler>] = &[
    storing("arset", -4, FAST)
        .syntax("key index:int value...")
        .summary("Stores values from an index on, and counts the positions that were empty.")
        .run(arset),
    storing("armset", -4, FAST)
        .syntax("key (index:int value)...")
        .summary("Stores values at any indices, and counts the positions that were empty.")
        .run(armset),
    storing("arinsert", -3, FAST)
        .syntax("key value...")
        .summary("Stores values from an array's cursor on, and returns the index of the last.")
        .run(arinsert),
    storing("arring", -4, 0)
        .syntax("key size:int value...")
        .summary("Adds values to a ring of some size, and returns the index of the last.")
        .run(arring),
    command("arseek", 3, WRITE | FAST)
        .key(1, RW | UPDATE)
        .syntax("key index:int")
        .summary("Moves the cursor at which ARINSERT and ARRING write.")
        .run(arseek),
    command("ardel", -3, WRITE | FAST)
        .key(1, RW | DELETE)
        .syntax("key index:int...")
        .summary("Deletes elements of an array and counts them. The others keep their indices.")
        .run(ardel),
    command("ardelrange", -4, WRITE)
        .key(1, RW | DELETE)
        .syntax("key (start:int end:int)...")
        .summary("Deletes the elements in ranges of indices and counts them.")
        .run(ardelrange),
];

const fn storing(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, WRITE | DENY_OOM | flags).key(1, RW | UPDATE)
}

/// Counts the indices that are new.
#[inline]
fn store<'a>(
    array: &mut Array,
    size: SliceSize,
    values: impl Iterator<Item = (u64, &'a &'a [u8])>,
) -> usize {
    values.filter(|(index, text)| array.set(*index, Element::new(text), size)).count()
}

fn arset(cx: &mut Context, args: Args) -> Outcome {
    let (start, values) = (index(args[2])?, &args[3..]);
    let end = start.checked_add(values.len() as u64);
    let end = end.ok_or(Error::fixed("ERR array index overflow"))?;
    let mut array = cx.db.edit_or_create::<ArrayMut>(args[1])?;
    cx.reply.count(array.change("arset", |it, size| store(it, size, (start..end).zip(values))));
    Ok(())
}

fn armset(cx: &mut Context, args: Args) -> Outcome {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::arity("armset")) };
    let values = pairs.iter().map(|[at, value]| Ok((index(at)?, value)));
    let values = values.collect::<Outcome<Vec<_>>>()?.into_iter();
    let mut array = cx.db.edit_or_create::<ArrayMut>(args[1])?;
    cx.reply.count(array.change("armset", |it, size| store(it, size, values)));
    Ok(())
}

fn arinsert(cx: &mut Context, args: Args) -> Outcome {
    let mut array = cx.db.edit_or_create::<ArrayMut>(args[1])?;
    let (start, values) = (array.get().cursor, &args[2..]);
    let end = start.checked_add(values.len() as u64);
    let end = end.ok_or(Error::fixed("ERR insert index overflow"))?;
    array.change("arinsert", |array, size| {
        store(array, size, (start..end).zip(values));
        array.cursor = end;
    });
    write_unsigned(cx.reply, end - 1);
    Ok(())
}

fn arring(cx: &mut Context, args: Args) -> Outcome {
    let ring_len = match parse_int(args[2]).ok_or(Error::fixed("ERR invalid size"))? {
        ..=0 => return Err(Error::fixed("ERR size must be positive")),
        ring_len => ring_len as u64,
    };
    let last = cx.db.edit_or_create::<ArrayMut>(args[1])?.change("arring", |array, size| {
        array.resize_ring(ring_len, size);
        args[3..].iter().fold(0, |_, text| array.push_to_ring(ring_len, Element::new(text), size))
    });
    write_unsigned(cx.reply, last);
    Ok(())
}

fn arseek(cx: &mut Context, args: Args) -> Outcome {
    let cursor = parse_unsigned_lenient(args[2]).ok_or(INVALID_INDEX)?;
    let array = cx.db.edit::<ArrayMut>(args[1])?;
    let moved = array.map(|mut array| array.change("arseek", |array, _| array.cursor = cursor));
    cx.reply.flag(moved.is_some());
    Ok(())
}

fn ardel(cx: &mut Context, args: Args) -> Outcome {
    delete(cx, args[1], "ardel", indices(&args[2..])?.iter().map(|&index| index..=index))
}

fn ardelrange(cx: &mut Context, args: Args) -> Outcome {
    if !args.len().is_multiple_of(2) {
        return Err(Error::arity("ardelrange"));
    }
    let ends = indices(&args[2..])?;
    let ranges = ends.as_chunks().0.iter().map(|&[start, end]| between(start, end));
    delete(cx, args[1], "ardelrange", ranges)
}

fn delete(
    cx: &mut Context,
    key: &[u8],
    event: &'static str,
    ranges: impl Iterator<Item = RangeInclusive<u64>>,
) -> Outcome {
    let (mut ranges, mut deleted) = (ranges.peekable(), 0);
    if let Some(mut array) = cx.db.edit::<ArrayMut>(key)? {
        // The key changes only if something is there.
        while ranges.next_if(|range| array.get().count_in(range) == 0).is_some() {}
        if ranges.peek().is_some() {
            deleted = array.change(event, |it, size| ranges.map(|one| it.remove(&one, size)).sum());
        }
    }
    write_unsigned(cx.reply, deleted);
    Ok(())
}
