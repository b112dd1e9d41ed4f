//! Looking at a set and its elements.

use std::ops::Bound;

use fastrand::Rng;
use ruddle_vector::Encoding;

use super::similar::score;
use crate::commands::args::{is_keyword, to_usize};
use crate::commands::sampling::{Population, reply_sample};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::vector::set::{Text, VectorSet};
use crate::keyspace::Db;
use crate::resp::Writer;
use crate::text::parse_int;

pub const ROWS: &[Row<Handler>] = &[
    reader("vcard", 2, FAST)
        .syntax("key")
        .summary("Returns how many elements a vector set has.")
        .run(card),
    reader("vdim", 2, FAST)
        .syntax("key")
        .summary("Returns how many dimensions the vectors of a vector set have.")
        .run(dimensions),
    reader("vinfo", 2, FAST)
        .syntax("key")
        .summary("Describes a vector set and its graph.")
        .run(info),
    reader("vismember", 3, 0)
        .syntax("key element")
        .summary("Says whether an element is in a vector set.")
        .run(is_member),
    reader("vgetattr", 3, FAST)
        .syntax("key element")
        .summary("Returns the JSON attributes of an element.")
        .run(attributes),
    reader("vemb", -3, FAST)
        .syntax("key element [RAW]")
        .summary("Returns the vector of an element, as nearly as it has been kept.")
        .run(embedding),
    reader("vlinks", -3, FAST)
        .syntax("key element [WITHSCORES]")
        .summary("Returns the neighbours of an element in each layer of the graph, from the top.")
        .run(links),
    reader("vrandmember", -2, 0)
        .syntax("key [count:int]")
        .summary("Returns random elements of a vector set. With a negative count they may repeat.")
        .run(random),
    reader("vrange", -4, 0)
        .syntax("key start end [count:int]")
        .summary(
            "Returns the elements of a vector set between two names, in the order of their bytes.",
        )
        .run(range),
];

const fn reader(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, READONLY | flags).key(1, RO | ACCESS)
}

/// The set and the slot that the first two arguments name.
fn element<'a>(db: &'a mut Db, args: Args) -> Outcome<Option<(&'a VectorSet, u32)>> {
    Ok(db.read::<&VectorSet>(args[1])?.and_then(|set| Some((set, set.names.slot(args[2])?))))
}

fn encoding_name(set: &VectorSet) -> &'static str {
    match set.space().encoding() {
        Encoding::Float => "f32",
        Encoding::Byte => "int8",
        Encoding::Bit => "bin",
    }
}

fn card(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(cx.db.read::<&VectorSet>(args[1])?.map_or(0, VectorSet::len));
    Ok(())
}

fn dimensions(cx: &mut Context, args: Args) -> Outcome {
    let set = cx.db.read::<&VectorSet>(args[1])?.ok_or(Error::fixed("ERR key does not exist"))?;
    cx.reply.count(set.space().dimensions());
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    let Some(set) = cx.db.read::<&VectorSet>(args[1])? else {
        cx.reply.null_array();
        return Ok(());
    };
    let numbers = [
        ("hnsw-m", set.graph.degree()),
        ("vector-dim", set.space().dimensions()),
        ("projection-input-dim", set.projection.as_ref().map_or(0, |it| it.inputs())),
        ("size", set.len()),
        ("max-level", set.graph.top_level()),
        ("attributes-count", set.names.count_with_attributes()),
        // Redis numbers its sets for its threads' sake. Clients expect the field.
        ("vset-uid", 0),
        ("hnsw-max-node-uid", set.len()),
    ];
    cx.reply.map(1 + numbers.len());
    cx.reply.status("quant-type");
    cx.reply.status(encoding_name(set));
    for (label, number) in numbers {
        cx.reply.status(label);
        cx.reply.count(number);
    }
    Ok(())
}

fn is_member(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.boolean(element(&mut cx.db, args)?.is_some());
    Ok(())
}

fn attributes(cx: &mut Context, args: Args) -> Outcome {
    let found = element(&mut cx.db, args)?;
    cx.reply.bulk_or_null(found.and_then(|(set, slot)| set.names.attributes(slot)));
    Ok(())
}

fn embedding(cx: &mut Context, args: Args) -> Outcome {
    if !args[3..].iter().all(|option| is_keyword(option, "RAW")) {
        return Err(Error::fixed("ERR invalid option"));
    }
    let Some((set, slot)) = element(&mut cx.db, args)? else {
        cx.reply.null();
        return Ok(());
    };
    let (space, vector) = (set.space(), set.graph.vectors().get(slot));
    let numbers = if args.len() == 3 {
        cx.reply.array(space.dimensions());
        space.decode(&vector)
    } else {
        let peak = Some(vector.peak).filter(|_| space.encoding() == Encoding::Byte);
        cx.reply.array(3 + usize::from(peak.is_some()));
        cx.reply.status(encoding_name(set));
        cx.reply.bulk(space.pack(&vector));
        [vector.norm].into_iter().chain(peak).collect()
    };
    numbers.into_iter().for_each(|number| cx.reply.double(number.into()));
    Ok(())
}

fn links(cx: &mut Context, args: Args) -> Outcome {
    let with_scores = match args[3..] {
        [] => false,
        [option] if is_keyword(option, "WITHSCORES") => true,
        _ => return Err(Error::arity("vlinks")),
    };
    let Some((VectorSet { graph, names, .. }, slot)) = element(&mut cx.db, args)? else {
        cx.reply.null();
        return Ok(());
    };
    let vector = graph.vectors().get(slot);
    cx.reply.array(graph.level(slot) + 1);
    for links in (0..=graph.level(slot)).rev().map(|layer| graph.links(slot, layer)) {
        if with_scores {
            cx.reply.map(links.len())
        } else {
            cx.reply.array(links.len())
        }
        for &other in links {
            cx.reply.bulk(names.name(other));
            if with_scores {
                // Unlike VSIM's, it has single precision.
                cx.reply.double((score(graph.vectors().distance(&vector, other)) as f32).into());
            }
        }
    }
    Ok(())
}

impl Population for VectorSet {
    type Element = u32;

    fn size(&self) -> usize {
        self.len()
    }

    fn elements(&self) -> impl Iterator<Item = u32> {
        0..self.len() as u32
    }

    fn pick(&self, rng: &mut Rng) -> Option<(usize, u32)> {
        let slot = rng.u32(..self.len() as u32);
        Some((slot as usize, slot))
    }
}

fn random(cx: &mut Context, args: Args) -> Outcome {
    let count = match args[2..] {
        [] => {
            let set = cx.db.read::<&VectorSet>(args[1])?;
            cx.reply.bulk_or_null(set.and_then(|set| Some(set.names.name(set.pick(cx.rng)?.1))));
            return Ok(());
        }
        [count] => parse_int(count).ok_or(Error::fixed("ERR COUNT value is not an integer"))?,
        _ => return Err(Error::arity("vrandmember")),
    };
    let set = if count == 0 { None } else { cx.db.read::<&VectorSet>(args[1])? };
    let Some(set) = set else {
        cx.reply.array(0);
        return Ok(());
    };
    let write = |reply: &mut Writer, slot| reply.bulk(set.names.name(slot));
    reply_sample(set, count.max(-i64::MAX), cx.rng, cx.reply, Writer::array, write)
}

fn bound(word: &[u8], which: &str) -> Outcome<Bound<Text>> {
    match word {
        b"-" | b"+" => Ok(Bound::Unbounded),
        [b'[', _, ..] => Ok(Bound::Included(word[1..].into())),
        [b'(', _, ..] => Ok(Bound::Excluded(word[1..].into())),
        _ => Err(Error::new(format!("ERR invalid {which} range format"))),
    }
}

fn range(cx: &mut Context, args: Args) -> Outcome {
    let count = match args[4..] {
        [] => -1,
        [count] => parse_int(count).ok_or(Error::fixed("ERR invalid COUNT value"))?,
        _ => return Err(Error::arity("vrange")),
    };
    let (start, end) = (bound(args[2], "start")?, bound(args[3], "end")?);
    if args[2] == b"+" || args[3] == b"-" {
        return Err(Error::fixed("ERR '-' can only be used as first argument, '+' only as second"));
    }
    let names = cx.db.read::<&VectorSet>(args[1])?.map(|set| set.names.between(start, end));
    let count = if count < 0 { usize::MAX } else { to_usize(count) };
    let names: Vec<_> = names.into_iter().flatten().take(count).collect();
    cx.reply.bulk_array(names.into_iter());
    Ok(())
}
