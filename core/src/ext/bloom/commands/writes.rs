//! Making filters and adding to them.

use std::num::NonZeroU16;

use super::NOT_FOUND;
use super::options::{Insertion, default_plan, reservation};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::KIND;
use crate::ext::bloom::filter::{NoRoom, Plan};
use crate::ext::bloom::value::FilterMut;
use crate::text::{FloatText, IntText};

pub const ROWS: &[Row<Handler>] = &[
    command("bf.reserve", -4, WRITE | DENY_OOM)
        .syntax("key error-rate:float capacity:int [EXPANSION expansion:int|NONSCALING]")
        .summary("Makes an empty Bloom filter for a number of items and a rate of false positives.")
        .key(1, RW | INSERT)
        .run(reserve),
    adder("bf.add", 3)
        .syntax("key item")
        .summary("Adds an item to a Bloom filter, and says whether it is new.")
        .run(add),
    adder("bf.madd", -3)
        .syntax("key item...")
        .summary("Adds items to a Bloom filter, and says of each whether it is new.")
        .run(|cx, args| {
            insert(cx, args, Insertion { plan: Some(default_plan(&cx.db)), items: &args[2..] })
        }),
    adder("bf.insert", -4)
        .syntax(
            "key [CAPACITY capacity:int] [ERROR error-rate:float] [EXPANSION expansion:int] \
             [NOCREATE] [NONSCALING] ITEMS item...",
        )
        .summary("Adds items to a Bloom filter, with options for making it if it is missing.")
        .run(|cx, args| insert(cx, args, Insertion::parse(args, default_plan(&cx.db))?)),
];

const fn adder(name: &'static str, arity: i32) -> Spec {
    command(name, arity, WRITE | DENY_OOM).key(1, RW | ACCESS | INSERT)
}

/// If the settings have had a say in `plan`, it is logged in full, and the caller logs the rest.
fn create(filter: &mut FilterMut, key: &[u8], plan: Plan, default: Plan) -> Outcome {
    filter.reset(plan).map_err(|cause| match cause {
        NoRoom::OverLimit => Error::DOES_NOT_FIT,
        _ => Error::fixed("ERR Insufficient memory to create filter"),
    })?;
    if default != Plan::DEFAULT {
        let expansion = IntText::new(plan.expansion.map_or(0, NonZeroU16::get));
        let (rate, capacity) =
            (FloatText::new(plan.error_rate), IntText::new(plan.capacity as i64));
        filter.entry.log(&[b"BF.RESERVE", key, &rate, &capacity, b"EXPANSION", &expansion]);
    }
    Ok(())
}

fn refusal(cause: NoRoom) -> Error {
    match cause {
        NoRoom::Full => Error::fixed("ERR non scaling filter is full"),
        NoRoom::TooLarge => Error::fixed("ERR problem inserting into filter"),
        NoRoom::OverLimit => Error::DOES_NOT_FIT,
    }
}

fn reserve(cx: &mut Context, args: Args) -> Outcome {
    let default = default_plan(&cx.db);
    let plan = reservation(args, default)?;
    let mut filter = cx.db.edit_or_create::<FilterMut>(args[1])?;
    if !filter.entry.is_new() {
        return Err(Error::fixed("ERR item exists"));
    }
    create(&mut filter, args[1], plan, default)?;
    drop(filter);
    cx.db.note_effect_on(&KIND);
    cx.reply.ok();
    Ok(())
}

fn add(cx: &mut Context, args: Args) -> Outcome {
    let default = default_plan(&cx.db);
    let mut filter = cx.db.edit_or_create::<FilterMut>(args[1])?;
    if filter.entry.is_new() && default != Plan::DEFAULT {
        create(&mut filter, args[1], default, default)?;
        filter.entry.log(args);
    }
    let is_new = filter.add(args[2]).map_err(refusal)?;
    drop(filter);
    cx.db.note_effect_on(&KIND);
    cx.reply.boolean(is_new);
    Ok(())
}

/// An item that is refused has an error in its place, and a full filter ends the reply there.
fn insert(cx: &mut Context, args: Args, Insertion { plan, items }: Insertion) -> Outcome {
    let default = default_plan(&cx.db);
    let mut filter = cx.db.edit_or_create::<FilterMut>(args[1])?;
    if filter.entry.is_new() {
        create(&mut filter, args[1], plan.ok_or(NOT_FOUND)?, default)?;
    }
    // Only the items that went in are logged: a replica might find the memory for the others.
    let head = &args[..args.len() - items.len()];
    let mut effect = filter.entry.is_logging().then(|| head.to_vec());
    let (start, mut answers) = (cx.reply.mark(), 0);
    for item in items {
        let outcome = filter.add(item);
        match outcome {
            Ok(is_new) => cx.reply.boolean(is_new),
            Err(cause) => cx.reply.error(refusal(cause).text()),
        }
        answers += 1;
        match (outcome, &mut effect) {
            (Ok(true), Some(effect)) => effect.push(item),
            (Err(NoRoom::Full), _) => break,
            _ => {}
        }
    }
    cx.reply.insert_at(start, |reply| reply.array(answers));
    if let Some(effect) = effect.filter(|effect| effect.len() > head.len()) {
        filter.entry.log(&effect);
    }
    drop(filter);
    cx.db.note_effect_on(&KIND);
    Ok(())
}
