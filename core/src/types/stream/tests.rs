use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

const START: Progress = Progress { last_delivered: StreamId::ZERO, entries_read: None };

fn owned(entry: StreamEntry) -> (StreamId, Vec<Vec<u8>>) {
    let (id, field_count) = (entry.id, entry.field_count());
    let fields: Vec<_> = entry.fields().flatten().map(<[u8]>::to_vec).collect();
    assert_eq!(fields.len(), 2 * field_count);
    (id, fields)
}

fn random_fields(rng: &mut Rng) -> Vec<Vec<u8>> {
    let field = |_| {
        let longest = if rng.u8(..50) == 0 { 20_000 } else { 80 };
        [vec![b'f'; rng.usize(..2)], vec![rng.u8(..); rng.usize(..longest)]]
    };
    (0..2).map(field).collect::<Vec<_>>()[rng.usize(..2)..].concat()
}

#[test]
fn the_log_matches_an_ordered_map() {
    let mut rng = Rng::with_seed(1);
    let (mut log, mut model) = (Log::default(), BTreeMap::new());
    for _ in 0..10_000 {
        let near = model.keys().nth(rng.usize(..=model.len())).copied().unwrap_or(log.last_id);
        let near = StreamId { seq: near.seq ^ rng.u64(..2), ..near };
        match rng.u8(..40) {
            0 => {
                let len = rng.usize(model.len() / 2..=model.len());
                let threshold = [Threshold::MaxLen(len), Threshold::MinId(near)][rng.usize(..2)];
                let trim = Trim { threshold, whole_chunks_only: false, limit: usize::MAX };
                log.apply_cut(&log.plan_cut(trim, None));
                match threshold {
                    Threshold::MaxLen(len) => {
                        (len..model.len()).for_each(|_| _ = model.pop_first())
                    }
                    Threshold::MinId(min) => model = model.split_off(&min),
                }
            }
            1 => log = log.clone(),
            2..14 => {
                log.delete(near);
                model.remove(&near);
            }
            _ => {
                let jump = StreamId { ms: log.last_id.ms + rng.u64(1..300), seq: rng.u64(..) };
                let id = if rng.bool() { jump } else { log.last_id.next().unwrap() };
                let fields = random_fields(&mut rng);
                let slices: Vec<_> = fields.iter().map(Vec::as_slice).collect();
                log.push(id, &slices, ChunkLimits { entries: 8, bytes: 30_000 });
                model.insert(id, fields);
            }
        }
        let copy = |(id, fields): (&StreamId, &Vec<Vec<u8>>)| (*id, fields.clone());
        assert_eq!(log.len(), model.len());
        assert_eq!(log.get(near).map(owned), model.get_key_value(&near).map(copy));
        assert_eq!(log.last().map(owned), model.last_key_value().map(copy));
        assert!(log.ascending(near).map(owned).take(9).eq(model.range(near..).map(copy).take(9)));
        let backwards = model.range(..=near).rev().map(copy);
        assert!(log.descending(near).map(owned).take(9).eq(backwards.take(9)));
        let buffers: usize = log.chunks.iter().map(chunk::Chunk::heap_bytes).sum();
        assert_eq!(log.heap_bytes(), buffers + log.chunks.capacity() * size_of::<chunk::Chunk>());
    }
}

#[test]
fn a_group_matches_a_map_of_owners() {
    let mut rng = Rng::with_seed(2);
    let (mut groups, mut model) = (Groups::default(), BTreeMap::new());
    groups.create(b"g", START);
    for _ in 0..3_000 {
        let (id, name) = (StreamId { ms: rng.u64(..40), seq: 0 }, [rng.u8(..4)]);
        groups.update(b"g", |group| match rng.u8(..20) {
            0 => {
                let before = model.len();
                model.retain(|_, owner| *owner != name);
                assert_eq!(group.remove_consumer(&name).unwrap_or(0), before - model.len());
            }
            1..8 => assert_eq!(group.acknowledge(id), model.remove(&id).is_some()),
            _ => {
                let consumer = group.see_consumer(&name, 0);
                group.deliver(id, consumer, 0, 1);
                model.insert(id, name);
            }
        });
        let group = groups.get(b"g").unwrap();
        let owner = |delivery: &Delivery| [group.owner_name(delivery)[0]];
        assert!(group.pending().iter().map(|(id, sent)| (*id, owner(sent))).eq(model.clone()));
        for consumer in group.consumers() {
            let owned = model.iter().filter(|(_, owner)| **owner == *consumer.name);
            assert!(consumer.pending().iter().eq(owned.map(|(id, _)| id)));
        }
    }
    assert!(groups.remove(b"g"));
    assert_eq!(groups.heap_bytes(), 0);
}

#[test]
fn shared_names_are_stored_once() {
    let mut log = Log::default();
    for seq in 0..10_000 {
        let fields: [&[u8]; 2] = [b"a rather long field name", b"ten bytes."];
        let limits = ChunkLimits { entries: 100, bytes: 4096 };
        log.push(StreamId { ms: 1_700_000_000_000, seq }, &fields, limits);
    }
    assert_eq!(log.heap_bytes() / log.len(), 16);
}

#[test]
fn ids_carry_between_their_halves() {
    let (low, high) = (StreamId { ms: 1, seq: u64::MAX }, StreamId { ms: 2, seq: 0 });
    assert_eq!((low.next(), high.previous()), (Some(high), Some(low)));
    assert_eq!((StreamId::MAX.next(), StreamId::ZERO.previous()), (None, None));
    assert_eq!(*StreamId::MAX.text(), *b"18446744073709551615-18446744073709551615");
}
