//! FT.SEARCH in a cluster. A shard's part is its total, and its rows as far as the end of the page.

use ruddle_search::matching::Explanation;
use ruddle_search::pipeline::{MALFORMED, Value};

use super::page::{Page, Row, compare_keys};
use super::request::Request;
use super::{parse, write_page};
use crate::commands::{Args, Outcome};
use crate::engine::{ClientId, Engine};
use crate::ext::search::commands::finding::{Finder, nearest_count};
use crate::ext::search::commands::profile::Profile;

pub fn own_part(
    engine: &mut Engine,
    client: ClientId,
    args: Args,
    profile: &mut Profile,
) -> Outcome<Value> {
    let (id, mut request, root) = parse(engine, client, args, profile)?;
    // Any of a shard's nearest may be among the nearest of all, which the page is then taken from.
    let nearest = nearest_count(&root);
    if let Some(count) = nearest {
        (request.offset, request.count) = (0, count);
    }
    let page = Page::find(Finder::of(engine, id, &request.options), &request, &root, 0, profile)?;
    let rows = page.rows.into_iter().map(pack).collect();
    Ok(Value::from_iter([page.total.into(), nearest.map(Value::from).into_iter().collect(), rows]))
}

pub fn merge(
    engine: &mut Engine,
    client: ClientId,
    args: Args,
    parts: &[Value],
    profile: &mut Profile,
) -> Outcome {
    let request = Request::parse(&args[2..], &engine.config)?;
    let (mut total, mut nearest, mut rows) = (0_usize, None, Vec::new());
    for part in parts {
        let [count, its_nearest, its_rows] = part.items() else { return Err(MALFORMED.into()) };
        total = total.saturating_add(count.to_count().ok_or(MALFORMED)?);
        nearest = its_nearest.items().first().and_then(Value::to_count);
        rows.extend(
            its_rows.items().iter().map(unpack).collect::<Option<Vec<_>>>().ok_or(MALFORMED)?,
        );
    }
    if let Some(count) = nearest {
        let distance = |row: &Row| row.distance.unwrap_or_default();
        rows.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
        rows.truncate(count);
        total = rows.len();
    }
    // Rows that tie stay in the order of their shards, so that one page goes on where another ends.
    rows.sort_by(|one, other| match request.order {
        Some(order) => {
            compare_keys(one.sort_key.as_ref(), other.sort_key.as_ref(), order.is_descending)
        }
        None => other.score.total_cmp(&one.score),
    });
    let rows: Vec<_> = rows.into_iter().skip(request.offset).take(request.count).collect();
    profile.end_stage("Sorter", rows.len());
    write_page(&mut engine.clients[client].reply, &request, &Page { total, rows });
    Ok(())
}

/// What may be absent is a list of one value or of none.
fn pack(row: Row) -> Value {
    let fields = row.fields.into_iter().flat_map(|(name, value)| [Value::text(name), value]);
    Value::from_iter([
        Value::text(row.key),
        row.score.into(),
        row.distance.map(Value::from).into_iter().collect(),
        row.explanation.iter().map(pack_explanation).collect(),
        row.payload.map(Value::text).into_iter().collect(),
        row.sort_key.into_iter().collect(),
        fields.collect(),
    ])
}

fn unpack(row: &Value) -> Option<Row> {
    let [key, score, distance, explanation, payload, sort_key, fields] = row.items() else {
        return None;
    };
    let fields = fields.items().as_chunks().0.iter();
    Some(Row {
        key: key.as_text()?.into(),
        score: score.to_number()?,
        distance: distance.items().first().and_then(Value::to_number),
        explanation: explanation.items().first().and_then(unpack_explanation),
        payload: payload.items().first().and_then(Value::as_text).map(Vec::from),
        sort_key: sort_key.items().first().cloned(),
        fields: fields
            .map(|[name, it]| Some((name.as_text()?.into(), it.clone())))
            .collect::<Option<_>>()?,
    })
}

fn pack_explanation(Explanation { text, reasons }: &Explanation) -> Value {
    [Value::text(text)].into_iter().chain(reasons.iter().map(pack_explanation)).collect()
}

fn unpack_explanation(packed: &Value) -> Option<Explanation> {
    let Value::List(items) = packed else { return None };
    let (text, reasons) = items.split_first()?;
    let reasons = reasons.iter().map(unpack_explanation).collect::<Option<_>>()?;
    Some(Explanation { text: String::from_utf8_lossy(text.as_text()?).into(), reasons })
}
