//! Places in a document by name. Unlike a location, a route outlasts changes to what is around it.

use std::cmp::Reverse;

use ruddle_json::{Kind, Matches, Value};

/// The order of routes is that in which RedisJSON makes a command's changes: what is within a value
/// before the value, names from the first, and indexes from the last. So no change moves an element
/// that is still to come. It shows in the order of the members that a deletion leaves.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Route<'a>(Vec<Turn<'a>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn<'a> {
    Name(&'a [u8]),
    /// An index, or a name that reads as one.
    Number(Reverse<usize>, Option<&'a [u8]>),
    End,
}

impl<'a> Route<'a> {
    pub fn new(root: Value<'a>, location: &[usize]) -> Self {
        let (mut turns, mut value) = (Vec::with_capacity(location.len() + 1), root);
        for &position in location {
            let entry = value.entry(position).expect("the location is in this document");
            let number = |name| str::from_utf8(name).ok()?.parse().ok();
            turns.push(match entry.name() {
                None => Turn::Number(Reverse(position), None),
                Some(name) => {
                    number(name).map_or(Turn::Name(name), |n| Turn::Number(Reverse(n), Some(name)))
                }
            });
            value = entry.value;
        }
        turns.push(Turn::End);
        Self(turns)
    }

    /// Where it leads in a document, and what is there.
    pub fn follow<'b>(&self, mut value: Value<'b>) -> Option<(Vec<usize>, Value<'b>)> {
        let mut location = Vec::with_capacity(self.0.len());
        for turn in &self.0 {
            let position;
            (position, value) = match *turn {
                Turn::Name(name) | Turn::Number(_, Some(name)) => value.member(name)?,
                Turn::Number(Reverse(index), None) if value.kind() == Kind::Array => {
                    (index, value.entry(index)?.value)
                }
                Turn::Number(..) => return None,
                Turn::End => break,
            };
            location.push(position);
        }
        Some((location, value))
    }

    fn is_within(&self, outer: &Self) -> bool {
        self.0.starts_with(&outer.0[..outer.0.len() - 1])
    }
}

/// The matches that are wanted, in the order of their routes. Each has its index among all.
pub fn in_order<'a>(
    root: Value<'a>,
    found: &Matches,
    is_wanted: &dyn Fn(Value) -> bool,
) -> Vec<(Route<'a>, usize)> {
    let wanted = (0..found.values().len()).filter(|&index| is_wanted(found.values()[index]));
    let mut routes: Vec<_> =
        wanted.map(|index| (Route::new(root, found.location(index)), index)).collect();
    routes.sort_unstable();
    routes
}

/// As [`in_order`], without any that repeats another or lies within it.
pub fn outermost<'a>(
    root: Value<'a>,
    found: &Matches,
    is_wanted: &dyn Fn(Value) -> bool,
) -> Vec<(Route<'a>, usize)> {
    let mut routes = in_order(root, found, is_wanted);
    routes.reverse();
    routes.dedup_by(|(route, _), (kept, _)| route.is_within(kept));
    routes.reverse();
    routes
}
