//! Adding, removing, testing and listing members.

use super::reply_whole;
use crate::commands::scan::{ScanOptions, Scanned, parse_cursor, reply_page};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::Db;
use crate::keyspace::values::Record;
use crate::keyspace::values::set::MAX_MEMBERS;
use crate::keyspace::values::set::{Set, SetMut};

pub const ROWS: &[Row<Handler>] = &[
    command("sadd", -3, WRITE | DENY_OOM | FAST)
        .syntax("key member...")
        .summary("Adds members to a set, and returns how many were new.")
        .key(1, RW | INSERT)
        .run(sadd),
    command("srem", -3, WRITE | FAST)
        .syntax("key member...")
        .summary("Removes members from a set, and returns how many were there.")
        .key(1, RW | DELETE)
        .run(srem),
    command("smove", 4, WRITE | FAST)
        .syntax("source:key destination:key member")
        .summary("Moves a member from one set to another.")
        .key(1, RW | ACCESS | DELETE)
        .key(2, RW | INSERT)
        .run(smove),
    command("scard", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns how many members a set has.")
        .key(1, RO)
        .run(scard),
    command("sismember", 3, READONLY | FAST)
        .syntax("key member")
        .summary("Says whether a set has a member.")
        .key(1, RO)
        .run(sismember),
    command("smismember", -3, READONLY | FAST)
        .syntax("key member...")
        .summary("Says for each of several members whether a set has it.")
        .key(1, RO | ACCESS)
        .run(smismember),
    command("smembers", 2, READONLY)
        .syntax("key")
        .summary("Returns all members of a set.")
        .key(1, RO | ACCESS)
        .run(smembers),
    command("sscan", -3, READONLY)
        .syntax("key cursor:int [MATCH pattern:pattern] [COUNT count:int]")
        .summary("Returns the members of a set, a page at a time.")
        .key(1, RO | ACCESS)
        .run(sscan),
];

fn check_room(set: Set, more: usize) -> Outcome {
    if more > MAX_MEMBERS - set.len() { Err(Error::TOO_MANY_ELEMENTS) } else { Ok(()) }
}

fn add(db: &mut Db, key: &[u8], members: Args) -> Outcome<usize> {
    let mut set = db.edit_or_create::<SetMut>(key)?;
    check_room(set.view(), members.len())?;
    let added = set.add(members);
    if added > 0 {
        set.entry.announce((EventClass::Set, "sadd"));
    }
    Ok(added)
}

fn remove(db: &mut Db, key: &[u8], members: Args) -> Outcome<usize> {
    let Some(mut set) = db.edit::<SetMut>(key)? else { return Ok(0) };
    let removed = members.iter().filter(|member| set.remove(member)).count();
    if removed > 0 {
        set.entry.announce((EventClass::Set, "srem"));
    }
    Ok(removed)
}

fn sadd(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(add(&mut cx.db, args[1], &args[2..])?);
    Ok(())
}

fn srem(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(remove(&mut cx.db, args[1], &args[2..])?);
    Ok(())
}

fn smove(cx: &mut Context, args: Args) -> Outcome {
    let (source, destination, member) = (args[1], args[2], args[3]);
    let Some(is_member) = cx.db.edit::<SetMut>(source)?.map(|set| set.view().contains(member))
    else {
        cx.reply.flag(false);
        return Ok(());
    };
    let target = cx.db.peek(destination).map(Record::view::<Set>).transpose()?;
    if is_member && source != destination {
        target.map_or(Ok(()), |target| check_room(target, 1))?;
        remove(&mut cx.db, source, &[member])?;
        add(&mut cx.db, destination, &[member])?;
    }
    cx.reply.flag(is_member);
    Ok(())
}

fn scard(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(cx.db.read::<Set>(args[1])?.map_or(0, Set::len));
    Ok(())
}

fn sismember(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.flag(cx.db.read::<Set>(args[1])?.is_some_and(|set| set.contains(args[2])));
    Ok(())
}

fn smismember(cx: &mut Context, args: Args) -> Outcome {
    let set = cx.db.read::<Set>(args[1])?;
    cx.reply.array(args.len() - 2);
    for member in &args[2..] {
        cx.reply.flag(set.is_some_and(|set| set.contains(member)));
    }
    Ok(())
}

fn smembers(cx: &mut Context, args: Args) -> Outcome {
    match cx.db.read::<Set>(args[1])? {
        Some(set) => reply_whole(cx.reply, set),
        None => cx.reply.set(0),
    }
    Ok(())
}

fn sscan(cx: &mut Context, args: Args) -> Outcome {
    let cursor = parse_cursor(args[2])?;
    let Some(set) = cx.db.read::<Set>(args[1])? else {
        reply_page(cx.reply, |_| 0);
        return Ok(());
    };
    let options = ScanOptions::parse(&args[3..], Scanned::Members)?;
    reply_page(cx.reply, |emit| {
        set.scan(cursor, options.count, |member| {
            if options.matches(member) {
                emit(member);
            }
        })
    });
    Ok(())
}
