//! A query over labels in a cluster: each shard finds its own series, and the node that was asked
//! puts them together.
//!
//! A shard's reply has an array for each series: its key, its times and its values as strings of
//! little-endian numbers, and then the words of its labels.

use std::sync::Arc;

use super::many::Request;
use super::refusal;
use crate::commands::{Args, Error, Outcome, OwnedArgs};
use crate::engine::{ClientId, Engine};
use crate::ext::series::query::Rows;
use crate::keyspace::catalog::Labels;
use crate::resp::Reply;
use crate::types::sorting::Sorting;

const CANNOT_WAIT: Error = Error::fixed(
    "Can not run multi sharded command inside a multi exec, lua, or when blocking is not allowed",
);

pub struct Found {
    pub key: Arc<[u8]>,
    pub labels: Labels,
    pub rows: Rows,
}

/// Replies later, with what the other shards have besides `found`.
pub fn ask(engine: &mut Engine, id: ClientId, args: Args, mut found: Vec<Found>) -> Outcome {
    if !engine.may_suspend(id) {
        return Err(CANNOT_WAIT);
    }
    let asked = OwnedArgs::new(args);
    let finish = move |engine: &mut Engine, replies: Vec<Reply>| {
        for reply in replies {
            let Reply::Array(series) = reply else { return Err(malformed()) };
            found.extend(
                series
                    .into_iter()
                    .map(read_found)
                    .collect::<Option<Vec<_>>>()
                    .ok_or_else(malformed)?,
            );
        }
        found.sort_seldom_by(|one, other| one.key.cmp(&other.key));
        // One that is being migrated may be in two places.
        found.dedup_by(|one, other| one.key == other.key);
        Request::parse(&asked.slices())?.reply(engine, id, found)
    };
    engine.ask_other_shards(id, &[&[&b"TS.SHARD"[..]], args].concat(), Box::new(finish))
}

fn malformed() -> Error {
    refusal("another shard has given a reply that cannot be read")
}

pub fn answer(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let request = Request::parse(&args[1..])?;
    let found = request.find(engine, id)?;
    request.authorize(engine, id, &found)?;
    let reply = &mut engine.clients[id].reply;
    reply.array(found.len());
    for Found { key, labels, rows } in found {
        reply.array(3 + 2 * labels.len());
        reply.bulk(key);
        reply.bulk(rows.times.iter().flat_map(|ms| ms.to_le_bytes()).collect::<Vec<_>>());
        reply.bulk(rows.values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        labels.iter().flatten().for_each(|word| reply.bulk(word));
    }
    Ok(())
}

fn read_found(reply: Reply) -> Option<Found> {
    let Reply::Array(words) = reply else { return None };
    let word =
        |word| if let Reply::Bulk(bytes) = word { Some(bytes.into_boxed_slice()) } else { None };
    let words = words.into_iter().map(word).collect::<Option<Vec<_>>>()?;
    let ([key, times, values], labels) = words.split_first_chunk()?;
    let times: Vec<_> = times.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect();
    let values: Vec<_> = values.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let is_sound = values.len() >= times.len() && values.len().is_multiple_of(times.len());
    is_sound.then(|| Found {
        key: (**key).into(),
        labels: labels.as_chunks().0.into(),
        rows: Rows { times, values },
    })
}
