//! What VADD and VSIM both take: a vector, and how widely to search.

use std::ops::RangeInclusive;

use ruddle_vector::{MAX_DIMENSIONS, Projection, Space, Vector};

use crate::commands::args::{Options, to_usize};
use crate::commands::{Error, Outcome};
use crate::text::{parse_float, parse_int};

pub const BAD_VECTOR: Error = Error::fixed("ERR invalid vector specification");

/// `FP32 bytes`, or `VALUES count value…`.
pub fn components(options: &mut Options) -> Outcome<Vec<f32>> {
    let (format, first) = (options.keyword(), options.value().map_err(|_| BAD_VECTOR)?);
    let is_allowed = |count: &usize| (1..=MAX_DIMENSIONS).contains(count);
    let components = match (format.as_deref(), first.as_chunks()) {
        (Some("FP32"), (floats, [])) if is_allowed(&floats.len()) => {
            Some(floats.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        }
        (Some("VALUES"), _) => (parse_int(first).map(to_usize).filter(is_allowed))
            .and_then(|count| options.rest.split_off(..count))
            .and_then(|values| values.iter().map(|it| Some(parse_float(it)? as f32)).collect()),
        _ => None,
    };
    components.ok_or(BAD_VECTOR)
}

pub fn wrong_size(got: usize, space: Space) -> Error {
    let has = space.dimensions();
    Error::new(format!("ERR Vector dimension mismatch - got {got} but set has {has}"))
}

pub fn project(projection: &Projection, components: &[f32]) -> Outcome<Vec<f32>> {
    let (got, expected) = (components.len(), projection.inputs());
    if got != expected {
        return Err(Error::new(format!(
            "ERR Input dimension mismatch for projection - got {got} but projection expects {expected}"
        )));
    }
    Ok(projection.apply(components))
}

pub fn encode(space: Space, components: &[f32]) -> Outcome<Vector<'static>> {
    if components.len() != space.dimensions() {
        return Err(wrong_size(components.len(), space));
    }
    space.encode(components).ok_or(Error::fixed(
        "ERR a vector with a NaN, an infinity or a length above 3.4e38 is not supported",
    ))
}

/// The value of the option `name`.
pub fn number(name: &str, value: &[u8], allowed: RangeInclusive<usize>) -> Outcome<usize> {
    let number = parse_int(value).map(to_usize).filter(|number| allowed.contains(number));
    number.ok_or_else(|| Error::new(format!("ERR invalid {name}")))
}

pub fn breadth(value: &[u8]) -> Outcome<usize> {
    number("EF", value, 1..=1_000_000)
}
