use std::collections::BTreeSet;

use super::*;
use crate::types::hasher::Hasher;

/// A number, which is due at that time when it is even.
impl Item for u64 {
    type Align = ();

    fn deadline(&self) -> Option<u64> {
        self.is_multiple_of(2).then_some(*self)
    }
}

fn hash(item: &u64) -> u64 {
    Hasher::new([1, 2, 3, 4]).hash(&item.to_le_bytes())
}

#[derive(Default)]
struct Pair {
    table: Table<u64>,
    model: BTreeSet<u64>,
}

impl Pair {
    fn filled(count: u64) -> Self {
        let mut pair = Self::default();
        (0..count).for_each(|item| pair.set(item, true));
        pair
    }

    fn set(&mut self, item: u64, present: bool) {
        let slot = self.table.find(hash(&item), |&other| other == item);
        assert_eq!(slot.is_some(), self.model.contains(&item));
        match slot {
            None if present => {
                let slot = self.table.insert(hash(&item), item, hash, |_| {});
                assert_eq!(self.table[slot], item);
                self.model.insert(item);
            }
            Some(slot) if !present => {
                assert_eq!(self.table.remove(slot, hash(&item), hash), item);
                self.model.remove(&item);
            }
            _ => {}
        }
        assert_eq!(self.table.len(), self.model.len());
    }
}

#[test]
fn matches_a_set_while_growing_and_shrinking() {
    let mut rng = Rng::with_seed(1);
    let mut pair = Pair::default();
    for percent_inserts in [90, 5, 60, 0] {
        for _ in 0..40_000 {
            pair.set(rng.u64(..12_000), rng.u8(..100) < percent_inserts);
        }
        assert_eq!(pair.table.iter().copied().collect::<BTreeSet<_>>(), pair.model);
        let bytes = pair.table.segments.iter().map(Segment::heap_bytes).sum();
        assert_eq!(pair.table.segment_bytes, bytes);
    }
}

#[test]
fn a_divided_table_keeps_each_part_apart() {
    // Half of the items are in one part, and most other parts have none.
    let part = |item: &u64| if item.is_multiple_of(2) { 7 } else { item % 1_000 * 16 };
    let hash = |item: &u64| part(item) << (64 - PART_BITS) | hash(item) >> PART_BITS;
    let (mut rng, mut table, mut model) = (Rng::with_seed(4), Table::default(), BTreeSet::new());
    table.divide();
    let empty_bytes = table.heap_bytes();
    for percent_inserts in [90, 5, 60, 0] {
        let mut items: Vec<u64> = (0..12_000).collect();
        rng.shuffle(&mut items);
        for item in items {
            match (table.find(hash(&item), |&other| other == item), rng.u8(..100) < percent_inserts)
            {
                (None, true) => {
                    table.insert(hash(&item), item, hash, |_| {});
                    assert!(model.insert(item));
                }
                (Some(slot), false) => {
                    assert!(model.remove(&table.remove(slot, hash(&item), hash)))
                }
                (found, _) => assert_eq!(found.is_some(), model.contains(&item)),
            }
        }
        for wanted in [7, 16, 17, 15_984] {
            let found = table.part(wanted as usize).flat_map(Segment::items).copied();
            let expected = model.iter().copied().filter(|item| part(item) == wanted);
            assert_eq!(found.collect::<BTreeSet<_>>(), expected.collect());
        }
        let (mut scanned, mut visited) = (Vec::new(), Vec::new());
        let mut cursor = Some(0);
        while let Some(from) = cursor {
            cursor =
                Some(table.scan(from, 50, hash, |&item| scanned.push(item))).filter(|&it| it != 0);
        }
        cursor = Some(0);
        while let Some(from) = cursor {
            cursor = table.visit_segment(from, |item| {
                visited.push(*item);
                ControlFlow::Continue(())
            });
        }
        for mut seen in [scanned, visited] {
            seen.sort_unstable();
            assert!(seen.iter().eq(&model));
        }
    }
    assert_eq!((table.len(), table.heap_bytes()), (0, empty_bytes));
}

#[test]
fn gives_memory_back_as_it_empties() {
    let mut pair = Pair::filled(20_000);
    (10..20_000).for_each(|item| pair.set(item, false));
    assert_eq!(pair.table.directory.len(), 1);
    assert!(pair.table.heap_bytes() < 1024);
    (0..10).for_each(|item| pair.set(item, false));
    assert_eq!(pair.table.heap_bytes(), 0);
}

#[test]
fn a_scan_sees_each_survivor_once_however_the_table_changes() {
    let mut rng = Rng::with_seed(2);
    let mut pair = Pair::filled(1_000);
    let (mut cursor, mut seen, mut inflated) = (0, Vec::new(), false);
    loop {
        cursor = pair.table.scan(cursor, rng.usize(1..200), hash, |&item| seen.push(item));
        if cursor == 0 {
            break;
        }
        assert!(cursor < 1 << f64::MANTISSA_DIGITS, "a cursor is exact in JavaScript");
        if rng.u8(..4) == 0 {
            inflated = !inflated;
            (1_000..10_000).for_each(|item| pair.set(item, inflated));
        }
    }
    seen.retain(|&item| item < 1_000);
    seen.sort_unstable();
    assert_eq!(seen, (0..1_000).collect::<Vec<_>>());
}

#[test]
fn a_scan_of_a_few_items_ends_at_once() {
    for len in 0..=10 {
        let mut seen = 0;
        assert_eq!(Pair::filled(len).table.scan(0, 10, hash, |_| seen += 1), 0);
        assert_eq!(seen, len);
    }
}

#[test]
fn random_picks_are_even_across_segments_of_different_sizes() {
    let pair = Pair::filled(2_305);
    assert_eq!(pair.table.segments.len(), 3);
    let mut rng = Rng::with_seed(3);
    let mut picks = [0.0f64; 2_305];
    for _ in 0..100 * picks.len() {
        picks[pair.table[pair.table.random(&mut rng).unwrap()] as usize] += 1.0;
    }
    let chi_square: f64 = picks.iter().map(|count| (count - 100.0).powi(2) / 100.0).sum();
    assert!(chi_square < 2_600.0, "{chi_square}");
}

#[test]
fn sweeps_find_exactly_what_is_due() {
    let mut pair = Pair::filled(10_000);
    for now in [1, 500, 9_000] {
        while pair.table.deadline_hint().is_some_and(|hint| hint < now) {
            let mut due = Vec::new();
            pair.table.collect_due(now, |&item| due.push(item));
            due.into_iter().for_each(|item| pair.set(item, false));
        }
        let kept = (0..10_000).filter(|item| item % 2 == 1 || *item >= now);
        assert_eq!(pair.model, kept.collect());
        assert_eq!(pair.table.deadline_hint(), Some(now.next_multiple_of(2)));
    }
}

#[test]
fn a_sweep_of_scattered_deadlines_reads_few_other_items() {
    let (mut pair, mut read) = (Pair::filled(10_000), 0);
    for now in 1..=2_000 {
        while pair.table.deadline_hint().is_some_and(|hint| hint < now) {
            let mut due = Vec::new();
            read += pair.table.collect_due(now, |&item| due.push(item)).unwrap_or(0);
            due.into_iter().for_each(|item| pair.set(item, false));
        }
        if now == 1_000 {
            // These are due already, in stripes whose hints are later.
            (0..100).for_each(|item| pair.set(item, true));
        }
    }
    assert_eq!(pair.model, (0..10_000).filter(|item| item % 2 == 1 || *item >= 2_000).collect());
    assert!(read < 10_000 + 25 * 1_050, "{read}");
}

#[test]
fn a_segment_moves_only_when_asked_and_keeps_its_items() {
    let mut pair = Pair::filled(5_000);
    let address =
        |pair: &Pair| pair.table.segments[pair.table.directory[0] as usize].buckets.as_ptr();
    let before = address(&pair);
    pair.table.relocate_segment(0, |asked| asked != before.addr());
    assert_eq!(address(&pair), before);
    pair.table.relocate_segment(0, |asked| asked == before.addr());
    assert_ne!(address(&pair), before);
    (0..5_000).for_each(|item| pair.set(item, false));
}
