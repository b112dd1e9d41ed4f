//! A check that sketches work on the machine at hand. Its inputs are fixed, so it cannot fail by
//! chance.

use fastrand::Rng;

use super::{EMPTY, Invalid, REGISTERS, SketchMut, dense};

const PACKING_ROUNDS: usize = 8;
const MAX_ELEMENTS: i64 = 1_000_000;
const MAX_SPARSE_BYTES: usize = 3000;
/// Fewer elements than this fit in [`MAX_SPARSE_BYTES`].
const SURELY_SPARSE: i64 = 1500;
/// Six standard errors.
const TOLERANCE: f64 = 6.0 * 1.04 / REGISTERS.isqrt() as f64;

/// What went wrong, in Redis's words where it has any.
pub struct Failure(pub String);

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self(format!("a new sketch is invalid: {invalid:?}"))
    }
}

pub fn self_test() -> Result<(), Failure> {
    check_packing()?;
    check_counts()
}

/// No register disturbs its neighbours.
fn check_packing() -> Result<(), Failure> {
    let (mut rng, mut packed) = (Rng::with_seed(1), [0; dense::BYTES]);
    for _ in 0..PACKING_ROUNDS {
        let ranks: [u8; REGISTERS] = std::array::from_fn(|_| rng.u8(..64));
        for (register, &rank) in ranks.iter().enumerate() {
            dense::set(&mut packed, register, rank);
        }
        for (register, &rank) in ranks.iter().enumerate() {
            let found = dense::get(&packed, register);
            if found != rank {
                return Err(Failure(format!(
                    "Register {register} should be {rank} but is {found}"
                )));
            }
        }
    }
    Ok(())
}

/// At each power of ten, both encodings give one count and it is near the truth.
fn check_counts() -> Result<(), Failure> {
    let (mut first, mut second) = (EMPTY.to_vec(), EMPTY.to_vec());
    let mut growing = SketchMut::new(&mut first, MAX_SPARSE_BYTES)?;
    let mut dense = SketchMut::new(&mut second, MAX_SPARSE_BYTES)?;
    dense.make_dense()?;
    let mut checkpoint = 1;
    for count in 1..=MAX_ELEMENTS {
        growing.add(&count.to_le_bytes())?;
        dense.add(&count.to_le_bytes())?;
        if count < checkpoint {
            continue;
        }
        checkpoint *= 10;
        if count < SURELY_SPARSE && growing.view().is_dense() {
            return Err(Failure("sparse encoding not used".into()));
        }
        let estimate = dense.recount()?;
        if growing.recount()? != estimate {
            return Err(Failure("dense/sparse disagree".into()));
        }
        let error = estimate.abs_diff(count);
        if error as f64 > (count as f64 * TOLERANCE).ceil() {
            return Err(Failure(format!("Too big error. card:{count} abserr:{error}")));
        }
    }
    Ok(())
}
