//! What SRANDMEMBER, HRANDFIELD and ZRANDMEMBER share: picking with and without repeats.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::args::{int_within, is_keyword, to_usize};
use super::{Args, Error, Outcome};
use crate::resp::Writer;

/// A negative count makes a reply of any size from a few bytes of data, so it has limits.
const MAX_REPEATS: u64 = 10_000_000;
const MAX_REPEATED_BYTES: usize = 1 << 30;
const TOO_LARGE: Error =
    Error::fixed("ERR value is out of range, a negative count allows 10000000 elements or 1 GB");

/// A collection that is not empty.
pub trait Population {
    type Element: Copy;

    fn size(&self) -> usize;

    fn elements(&self) -> impl Iterator<Item = Self::Element>;

    /// A random element with a number that no other has, such as its rank or address. `None` from
    /// a packed collection, which would have to walk for each.
    fn pick(&self, rng: &mut Rng) -> Option<(usize, Self::Element)>;
}

/// Parses `count [WITH…]`, and says whether `with_keyword` was there.
pub fn parse_count(args: Args, with_keyword: &str) -> Outcome<(i64, bool)> {
    let count = int_within(args[0], -i64::MAX..=i64::MAX)?;
    match args[1..] {
        [] => Ok((count, false)),
        [option] if !is_keyword(option, with_keyword) => Err(Error::SYNTAX),
        [_] if count.abs() > i64::MAX / 2 => Err(Error::fixed("ERR value is out of range")),
        [_] => Ok((count, true)),
        _ => Err(Error::SYNTAX),
    }
}

/// Replies with `count` different elements, or with `-count` that may repeat.
pub fn reply_sample<P: Population>(
    population: &P,
    count: i64,
    rng: &mut Rng,
    reply: &mut Writer,
    header: impl FnOnce(&mut Writer, usize),
    mut write: impl FnMut(&mut Writer, P::Element),
) -> Outcome {
    if count >= 0 {
        let chosen = distinct(population, to_usize(count), rng);
        header(reply, chosen.len());
        chosen.into_iter().for_each(|element| write(reply, element));
        return Ok(());
    }
    // Under a lower limit on its output, the client is closed when the reply reaches that.
    if count.unsigned_abs() > MAX_REPEATS && reply.limit > MAX_REPEATED_BYTES {
        return Err(TOO_LARGE);
    }
    let (start, mut listed, mut longest) = (reply.mark(), None, 0);
    header(reply, to_usize(-count));
    for _ in count..0 {
        let element = population.pick(rng).map(|(_, element)| element).unwrap_or_else(|| {
            let all: &Vec<_> = listed.get_or_insert_with(|| population.elements().collect());
            all[rng.usize(..all.len())]
        });
        // The writer would abort if it had to grow by itself and could not.
        reply.try_reserve(2 * longest).map_err(|_| Error::OUT_OF_MEMORY)?;
        let before = reply.mark();
        write(reply, element);
        longest = longest.max(reply.len_since(before) + 16);
        if reply.has_overflowed() {
            break;
        } else if reply.since(start).len() > MAX_REPEATED_BYTES {
            return Err(TOO_LARGE);
        }
    }
    Ok(())
}

/// Up to `count` different elements, in time that follows `count` for a large collection.
pub fn distinct<P: Population>(population: &P, count: usize, rng: &mut Rng) -> Vec<P::Element> {
    let mut unseen = population.size();
    let mut chosen = Vec::with_capacity(count.min(unseen));
    if count <= unseen / 3 {
        let mut seen = BTreeSet::new();
        while chosen.len() < count
            && let Some((identity, element)) = population.pick(rng)
        {
            chosen.extend(seen.insert(identity).then_some(element));
        }
    }
    // Otherwise walk once, taking each element with the chance that fills the sample exactly.
    let mut elements = population.elements();
    while chosen.len() < count
        && let Some(element) = elements.next()
    {
        chosen.extend((rng.usize(..unseen) < count - chosen.len()).then_some(element));
        unseen -= 1;
    }
    chosen
}
