//! One program for all the targets, so that the engine is linked once. `FUZZ_TARGET` chooses.
#![no_main]

#[path = "../../core/tests/hostile/targets/mod.rs"]
mod targets;

use std::sync::LazyLock;
use std::{env, fs};

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::Target;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let names: Vec<_> = targets::ALL.iter().map(|target| target.name).collect();
    let target = env::var("FUZZ_TARGET").ok().and_then(|name| Target::named(&name));
    target.unwrap_or_else(|| panic!("FUZZ_TARGET must be one of {names:?}"))
});
static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| TARGET.seeds());

fn write_seeds() {
    let Ok(folder) = env::var("FUZZ_CORPUS") else { return };
    for (number, seed) in SEEDS.iter().enumerate() {
        fs::write(format!("{folder}/seed-{number}"), seed).expect("the corpus can be written");
    }
}

fuzz_target!(init: write_seeds(), |input: &[u8]| { TARGET.run(input); });

// Half of the changes are libFuzzer's own, which learn from the comparisons that the code makes.
fuzz_mutator!(|buffer: &mut [u8], len: usize, room: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    if rng.bool() {
        return fuzzer_mutate(buffer, len, room);
    }
    let mut input = buffer[..len].to_vec();
    targets::mutate(&mut input, &SEEDS, &mut rng);
    input.truncate(room);
    buffer[..input.len()].copy_from_slice(&input);
    input.len()
});
