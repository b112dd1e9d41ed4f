//! Documents and paths through the crate's own interface, with `serde_json` as the plain model.

mod editing;
mod paths;
mod random;
mod text;

use ruddle_json::{Document, Seed};

const SEED: Seed = Seed(1);

#[track_caller]
fn parse(text: &str) -> Document {
    Document::parse(text, SEED).unwrap()
}
