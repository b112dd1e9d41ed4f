//! Values of every kind, on both sides of each limit of the packed form.

use fastrand::Rng;
use serde_json::{Value, json};

pub fn text(rng: &mut Rng) -> String {
    let len = match rng.u8(..40) {
        0 => rng.usize(1500..9000),
        1..4 => rng.usize(100..160),
        _ => rng.usize(..12),
    };
    let letters: &[char] =
        if rng.bool() { &['a', 'b'] } else { &['a', '"', '\\', '\n', '\0', 'é', '😀'] };
    (0..len).map(|_| *rng.choice(letters).unwrap()).collect()
}

/// Of about `size` values.
pub fn value(rng: &mut Rng, size: usize) -> Value {
    if size < 2 {
        return match rng.u8(..8) {
            0 => json!(null),
            1 => json!(rng.bool()),
            2 => json!(rng.i64(..) >> rng.u8(..64)),
            3 => json!(rng.u64(..) >> rng.u8(..64)),
            4 => json!(f64::from(rng.i32(..)) / 100.0),
            5 if rng.bool() => json!([]),
            5 => json!({}),
            _ => json!(text(rng)),
        };
    }
    let count = if rng.bool() { rng.usize(1..size) } else { rng.usize(1..size.min(5)) };
    if rng.bool() {
        (0..count).map(|_| value(rng, (size - 1) / count)).collect()
    } else {
        (0..count).map(|_| (text(rng), value(rng, (size - 1) / count))).collect()
    }
}

/// Whether a document holds what the model does, with its members in the same order.
#[track_caller]
pub fn assert_same(document: &ruddle_json::Document, model: &Value) {
    assert_eq!(document.value().to_string(), model.to_string());
}
