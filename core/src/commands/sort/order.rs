//! Weighing elements, and putting in order those that LIMIT chooses.

use std::cmp::Ordering;

use super::pattern::Pattern;
use super::request::Request;
use super::texts::Texts;
use crate::commands::{Error, Outcome};
use crate::keyspace::Db;
use crate::text::parse_float;
use crate::types::sorting::Sorting;

const NOT_NUMERIC: Error = Error::fixed("ERR One or more scores can't be converted into double");

/// The elements of the result, in its order.
pub fn arrange<'e>(db: &mut Db, elements: &'e Texts, request: &Request) -> Outcome<Vec<&'e [u8]>> {
    match &request.by {
        _ if request.keeps_order => Ok(elements.iter().collect()),
        by if !request.is_alpha => {
            by_number(db, elements, by.as_ref().unwrap_or(&Pattern::Element), request)
        }
        Some(by) => Ok(by_text(db, elements, by, request)),
        None => {
            let compare = |a: &&[u8], b: &&[u8]| directed(a.cmp(b), request);
            Ok(sorted_window(elements.iter().collect(), request, compare).collect())
        }
    }
}

/// A missing weight is zero, and equal weights are settled by the elements' bytes.
fn by_number<'e>(
    db: &mut Db,
    elements: &'e Texts,
    by: &Pattern,
    request: &Request,
) -> Outcome<Vec<&'e [u8]>> {
    let (mut weighed, mut key) = (Vec::with_capacity(elements.len()), Vec::new());
    for element in elements.iter() {
        let weight = by.look_up(db, element, &mut key).map_or(Some(0.0), parse_float);
        weighed.push((weight.ok_or(NOT_NUMERIC)?, element));
    }
    let compare = |a: &(f64, &[u8]), b: &(f64, &[u8])| {
        directed(a.partial_cmp(b).expect("NaN does not parse"), request)
    };
    Ok(sorted_window(weighed, request, compare).map(|(_, element)| element).collect())
}

/// A missing weight is the least, and equal weights keep the source's order in either direction.
fn by_text<'e>(db: &mut Db, elements: &'e Texts, by: &Pattern, request: &Request) -> Vec<&'e [u8]> {
    let (mut weights, mut key) = (Texts::default(), Vec::new());
    let weigh = |(index, element)| {
        let weight = by.look_up(db, element, &mut key);
        weights.push(weight.unwrap_or_default());
        (index, weight.is_some())
    };
    let weighed = elements.iter().enumerate().map(weigh).collect();
    let weight = |&(index, exists): &(usize, bool)| exists.then(|| weights.get(index));
    let compare = |a: &_, b: &_| directed(weight(a).cmp(&weight(b)), request).then(a.cmp(b));
    sorted_window(weighed, request, compare).map(|(index, _)| elements.get(index)).collect()
}

fn directed(ordering: Ordering, request: &Request) -> Ordering {
    if request.is_descending { ordering.reverse() } else { ordering }
}

/// Sorts only what LIMIT chooses, having set the rest aside in linear time.
fn sorted_window<T>(
    mut items: Vec<T>,
    request: &Request,
    compare: impl Fn(&T, &T) -> Ordering,
) -> impl Iterator<Item = T> {
    let window = request.window(items.len());
    if window.end < items.len() {
        items.select_by(window.end, &compare);
        items.truncate(window.end);
    }
    if 0 < window.start && window.start < items.len() {
        items.select_by(window.start, &compare);
    }
    items[window.start..].sort_often_by(&compare);
    items.into_iter().skip(window.start)
}
