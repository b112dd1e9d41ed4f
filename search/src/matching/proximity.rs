//! How near to each other the words of a query stand in a document.

use super::cursor::Cursor;
use crate::Effort;

/// A demand on the words of an intersection. Children with no positions, such as tags, are exempt.
pub struct Proximity {
    /// How many other words may stand among them.
    slop: u32,
    is_ordered: bool,
    /// For each child, kept from one document to the next to spare allocating.
    lanes: Vec<Lane>,
}

#[derive(Default)]
struct Lane {
    positions: Vec<u32>,
    at: usize,
}

impl Lane {
    fn position(&self) -> Option<u32> {
        self.positions.get(self.at).copied()
    }
}

impl Proximity {
    pub fn new(slop: Option<u32>, is_ordered: bool) -> Option<Self> {
        let demand = Self { slop: slop.unwrap_or(u32::MAX), is_ordered, lanes: Vec::new() };
        (slop.is_some() || is_ordered).then_some(demand)
    }

    pub fn holds(&mut self, children: &[Cursor], effort: &Effort) -> bool {
        self.lanes.resize_with(children.len(), Lane::default);
        let (mut count, mut total) = (0, 0_usize);
        for child in children {
            let lane = &mut self.lanes[count];
            child.list_positions(false, &mut lane.positions);
            lane.at = 0;
            total += lane.positions.len();
            count += usize::from(!lane.positions.is_empty());
        }
        if effort.spend(total.saturating_mul(count)).is_err() {
            return false;
        }
        let reach = u64::from(self.slop) + count as u64;
        match &mut self.lanes[..count] {
            [] | [_] => true,
            [first, rest @ ..] if self.is_ordered => follow_within(first, rest, reach).is_some(),
            lanes => gather_within(lanes, reach).is_some(),
        }
    }
}

/// Whether a position of each lane, in their order, lies within a window of `reach` words.
fn follow_within(first: &Lane, rest: &mut [Lane], reach: u64) -> Option<()> {
    for &start in &first.positions {
        let mut last = start;
        for lane in &mut *rest {
            while lane.position()? <= last {
                lane.at += 1;
            }
            last = lane.position()?;
        }
        if u64::from(last - start) < reach {
            return Some(());
        }
    }
    None
}

/// The same in any order. One word cannot serve for all.
fn gather_within(lanes: &mut [Lane], reach: u64) -> Option<()> {
    let mut last = lanes.iter().filter_map(Lane::position).max()?;
    loop {
        let hindmost = lanes.iter_mut().min_by_key(|lane| lane.position())?;
        if (1..reach).contains(&u64::from(last - hindmost.position()?)) {
            return Some(());
        }
        hindmost.at += 1;
        last = last.max(hindmost.position()?);
    }
}

/// What the older scorers divide by: the root of the squared gaps within each pair of the children.
pub fn spread(cursor: &Cursor) -> u32 {
    let (mut children, mut lists) = (0_u32, Vec::new());
    cursor.each_reason(true, |child| {
        let mut positions = Vec::new();
        child.list_positions(true, &mut positions);
        children += 1;
        lists.extend((!positions.is_empty()).then_some(positions));
    });
    let gaps = lists.as_chunks().0.iter().map(|[one, other]| f64::from(least_gap(one, other)));
    let squares: f64 = gaps.map(|gap| gap * gap).sum();
    if squares > 0.0 { squares.sqrt() as u32 } else { children.saturating_sub(1).max(1) }
}

/// It settles for the first that is below two.
fn least_gap(mut one: &[u32], mut other: &[u32]) -> u32 {
    let mut least = u32::MAX;
    while least > 1
        && let ([a, after_a @ ..], [b, after_b @ ..]) = (one, other)
    {
        least = least.min(a.abs_diff(*b));
        (one, other) = if a < b { (after_a, other) } else { (one, after_b) };
    }
    least
}
