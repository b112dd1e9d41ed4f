//! SORT: orders a list, a set or a sorted set, and may look up other keys by each element.
//!
//! A lookup can expire a key, so nothing stays borrowed from the database: the elements are copied
//! out first. ALPHA compares bytes, as Redis does in the C locale.

mod order;
mod pattern;
mod request;
mod texts;

use std::ops::Range;

use super::spec::*;
use super::{Args, Context, Error, Outcome};
use crate::config::EventClass;
use crate::keyspace::Db;
use crate::keyspace::values::list::{List, ListMut};
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::{Order, SortedSet};
use crate::keyspace::values::{MAX_ELEMENTS, Record, ValueType};
use crate::types::list::End;
use request::Request;
use texts::Texts;

const fn sort_command(name: &'static str, flags: u32) -> Spec {
    command(name, -2, flags)
        .categories(acl::LIST | acl::SET | acl::SORTED_SET | acl::DANGEROUS)
        .key(1, RO | ACCESS)
        .key_spec(KeyStart::Unknown, KeyExtent::Unknown, RO | ACCESS)
}

pub const ROWS: super::Rows = &[&[
    sort_command("sort", WRITE | DENY_OOM)
        .syntax(
            "key [BY by-pattern] [LIMIT offset:int count:int] [GET get-pattern]... [ASC|DESC] \
             [ALPHA] [STORE destination:key]",
        )
        .summary("Sorts the elements of a list, set or sorted set, and returns or stores them.")
        .key_spec(KeyStart::Unknown, KeyExtent::Unknown, OW | UPDATE)
        .key_finder(request::find_keys)
        .run(|cx, args| sort(cx, args, true)),
    sort_command("sort_ro", READONLY)
        .syntax(
            "key [BY by-pattern] [LIMIT offset:int count:int] [GET get-pattern]... [ASC|DESC] \
             [ALPHA]",
        )
        .summary("As SORT, but without STORE.")
        .key_finder(|_| vec![request::SOURCE_KEY])
        .run(|cx, args| sort(cx, args, false)),
]];

/// The most elements in one logged RPUSH.
const ELEMENTS_PER_EFFECT: usize = 1024;

fn sort(cx: &mut Context, args: Args, may_store: bool) -> Outcome {
    let mut request = Request::parse(&args[2..], may_store)?;
    if cx.db.config.is_cluster_node() {
        request.keep_to_slot_of(args[1])?;
    }
    let elements = match cx.db.read_record(args[1]) {
        Some(source) => read_source(source, &mut request, cx.is_in_script)?,
        None => Texts::default(),
    };
    let chosen = order::arrange(&mut cx.db, &elements, &request)?;
    let len = chosen.len().saturating_mul(request.columns.len());
    let Some(destination) = request.destination else {
        cx.reply.array(len);
        project(&mut cx.db, &chosen, &request, |cell| cx.reply.bulk_or_null(cell));
        return Ok(());
    };
    if len > MAX_ELEMENTS {
        return Err(Error::TOO_MANY_ELEMENTS);
    }
    let mut result = Texts::default();
    project(&mut cx.db, &chosen, &request, |cell| result.push(cell.unwrap_or_default()));
    store(&mut cx.db, destination, &result, &request);
    cx.reply.count(len);
    Ok(())
}

/// Copies out what is to be sorted. If it keeps its order, that is just the part that was asked for.
fn read_source(source: &Record, request: &mut Request, is_in_script: bool) -> Outcome<Texts> {
    let mut elements = Texts::default();
    match source.value_type() {
        ValueType::List => {
            let list: List = source.view()?;
            let (range, from) = part_to_read(list.len(), request);
            list.for_each(range, from, |element| elements.push(element));
        }
        ValueType::SortedSet => {
            let set: SortedSet = source.view()?;
            let (range, from) = part_to_read(set.len(), request);
            let order = if from == End::Front { Order::Ascending } else { Order::Descending };
            set.visit(range, order, |(member, _)| elements.push(member));
        }
        _ => {
            let set: Set = source.view()?;
            // A set has no order to keep, and a store or a script must do the same on every copy.
            if request.keeps_order && (request.destination.is_some() || is_in_script) {
                (request.keeps_order, request.is_alpha, request.by) = (false, true, None);
            }
            let range = if request.keeps_order { request.window(set.len()) } else { 0..set.len() };
            set.iter().take(range.end).skip(range.start).for_each(|member| elements.push(&member));
        }
    }
    Ok(elements)
}

/// The positions to read of a source that has an order, and the end to read them from.
fn part_to_read(len: usize, request: &Request) -> (Range<usize>, End) {
    let window = request.window(len);
    match (request.keeps_order, request.is_descending) {
        (false, _) => (0..len, End::Front),
        (true, false) => (window, End::Front),
        (true, true) => (len - window.end..len - window.start, End::Back),
    }
}

/// Visits what each GET pattern gives for each element.
fn project(
    db: &mut Db,
    elements: &[&[u8]],
    request: &Request,
    mut visit: impl FnMut(Option<&[u8]>),
) {
    let mut key = Vec::new();
    for element in elements {
        for column in &request.columns {
            visit(column.look_up(db, element, &mut key));
        }
    }
}

fn store(db: &mut Db, key: &[u8], result: &Texts, request: &Request) {
    if result.len() == 0 {
        if db.delete(key) {
            db.log(&[b"DEL", key]);
        }
        return;
    }
    let mut list = db.overwrite::<ListMut>(key);
    list.fill(result.iter());
    list.entry.announce((EventClass::List, "sortstore"));
    if list.entry.is_logging() && request.leaves_ties() {
        list.entry.log(&[b"DEL", key]);
        for batch in result.iter().collect::<Vec<_>>().chunks(ELEMENTS_PER_EFFECT) {
            list.entry.log(&[&[b"RPUSH", key], batch].concat());
        }
    }
}
