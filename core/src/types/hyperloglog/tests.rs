use fastrand::Rng;

use super::sparse::Cursor;
use super::*;

fn union_of(strings: &[&[u8]]) -> Result<Union, Invalid> {
    let mut union = Union::new();
    strings.iter().try_for_each(|string| union.include(Sketch::new(string)?))?;
    Ok(union)
}

/// A sketch and its ranks. Few registers and low ranks make for many runs to split and join.
fn crowded(rng: &mut Rng, max_sparse_bytes: usize) -> (Vec<u8>, Vec<u8>) {
    let (mut string, mut model) = (EMPTY.to_vec(), vec![0; REGISTERS]);
    let mut sketch = SketchMut::new(&mut string, max_sparse_bytes).unwrap();
    for _ in 0..rng.usize(..300) {
        let register = (REGISTERS - 60 + rng.usize(..120)) % REGISTERS;
        let rank = if rng.u16(..500) == 0 { rng.u8(31..=MAX_RANK) } else { rng.u8(1..4) };
        let is_raised = sketch.raise(register, rank, &mut Cursor::default());
        assert_eq!(is_raised, Ok(rank > model[register]));
        model[register] = rank.max(model[register]);
    }
    (string, model)
}

#[test]
fn behaves_like_an_array_of_ranks() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let max_sparse_bytes = rng.usize(EMPTY.len()..250);
        let (string, model) = crowded(&mut rng, max_sparse_bytes);
        let (sketch, union) = (Sketch::new(&string).unwrap(), union_of(&[&string]).unwrap());
        assert!(sketch.is_dense() || string.len() <= max_sparse_bytes);
        assert_eq!(union.ranks().collect::<Vec<_>>(), model);
        assert_eq!(sketch.estimate(), Ok(union.estimate()));
    }
}

#[test]
fn merging_in_one_pass_spells_what_single_updates_would() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let ((mut merged, ours), (other, theirs)) =
            (crowded(&mut rng, 130), crowded(&mut rng, 130));
        let union = union_of(&[&merged, &other]).unwrap();
        let mut updated = merged.clone();
        let mut sketch = SketchMut::new(&mut updated, 130).unwrap();
        if union.has_dense_part {
            sketch.make_dense().unwrap();
        }
        for (register, (&our, their)) in ours.iter().zip(theirs).enumerate() {
            if their > our {
                sketch.raise(register, their, &mut Cursor::default()).unwrap();
            }
        }
        SketchMut::new(&mut merged, 130).unwrap().assign(&union).unwrap();
        assert_eq!(merged, updated);
    }
}

#[test]
fn every_reader_agrees_on_what_is_damaged() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let (mut string, _) = crowded(&mut rng, 3000);
        let at = rng.usize(..string.len());
        match rng.u8(..3) {
            0 => string.truncate(at),
            1 => string.insert(at, rng.u8(..)),
            _ => string[at] = rng.u8(..),
        }
        let fault = union_of(&[&string]).err();
        let Ok(mut sketch) = SketchMut::new(&mut string, 3000) else {
            assert_eq!(fault, Some(Invalid::NotASketch));
            continue;
        };
        // Adding reads only as far as its register, so it may miss damage, but never mends it.
        for element in 0..20 {
            assert!(sketch.add(&[element]).is_ok() || fault.is_some());
        }
        assert_eq!(sketch.recount().err(), fault);
        assert_eq!(sketch.make_dense().err(), fault);
    }
}

#[test]
fn full_registers_give_the_largest_count() {
    for rank in [MAX_RANK, 63] {
        assert_eq!(Union { planes: [[rank; _]; _], has_dense_part: true }.estimate(), i64::MAX);
    }
}
