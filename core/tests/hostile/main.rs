//! A short, seeded round of every fuzz target. `make fuzz` runs them for long, guided by coverage.

mod targets;

use std::panic::catch_unwind;

use fastrand::Rng;
use targets::Target;

/// Every seed as it is, then this many of them mutated.
fn run(name: &str, rounds: usize) {
    let target = Target::named(name).unwrap();
    let (seeds, mut rng) = (target.seeds(), Rng::with_seed(1));
    let is_accepted = |input: &[u8]| {
        let outcome = catch_unwind(|| target.run(input));
        outcome.unwrap_or_else(|_| panic!("input: {}", input.escape_ascii()))
    };
    // Seeds that are turned away at the door would test little.
    for of_parser in seeds.chunk_by(|one, next| one[0] == next[0]) {
        let accepted = of_parser.iter().filter(|seed| is_accepted(seed)).count();
        assert!(3 * accepted > of_parser.len(), "parser {} accepts {accepted}", of_parser[0][0]);
    }
    for _ in 0..rounds {
        let mut input = seeds[rng.usize(..seeds.len())].clone();
        (0..rng.usize(1..=4)).for_each(|_| targets::mutate(&mut input, &seeds, &mut rng));
        is_accepted(&input);
    }
}

macro_rules! rounds {
    ($($target:ident: $rounds:literal,)*) => {
        $(#[test]
        fn $target() {
            run(stringify!($target), $rounds);
        })*

        #[test]
        fn every_target_has_a_round() {
            let names: Vec<_> = targets::ALL.iter().map(|target| target.name).collect();
            assert_eq!(names, [$(stringify!($target)),*]);
        }
    };
}

rounds! {
    resp: 1000,
    commands: 700,
    values: 1000,
    vectors: 600,
    storage: 500,
    config: 300,
    lua: 700,
    json: 1500,
    queries: 400,
    aggregation: 600,
    links: 300,
}
