//! JSON documents that are small in memory, and cheap to change and to copy at any size.
//!
//! A [`Document`] owns its data, and a [`Value`] is a view of any part of it. A small value is one
//! run of bytes, which its owner may keep wherever it likes. A large one is a tree of such runs,
//! which its clones share. A [`Path`] finds values and their locations, and a [`Change`] edits one.
//!
//! Text is UTF-8 throughout, held as bytes. Number formats, error texts and the meaning of a path
//! are those of RedisJSON 8.8.
//!
//! ```
//! use ruddle_json::{Change, Document, Effort, Path, Seed};
//!
//! let seed = Seed(7);
//! let mut order = Document::parse(r#"{"items": [{"qty": 1}, {"qty": 0}]}"#, seed)?;
//! let path = Path::parse("$.items[?(@.qty == 0)].qty")?;
//! let location = path.locate(order.value(), &mut Effort::unlimited())?.location(0).to_vec();
//!
//! order.apply(&location, &Change::replace(Document::parse("2", seed)?), seed);
//! assert_eq!(order.value().to_string(), r#"{"items":[{"qty":1},{"qty":2}]}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod document;
mod edit;
mod index;
mod number;
mod packed;
mod parse;
mod path;
mod print;
mod rope;
mod tree;
mod value;

pub use builder::{Builder, Container};
pub use document::{Document, Remains};
pub use edit::Change;
pub use index::Seed;
pub use number::{Number, Precision};
pub use parse::SyntaxError;
pub use path::{Effort, Matches, Path, PathError, Refusal};
pub use print::{Archiver, Layout, Printer};
pub use value::{Entries, Entry, Kind, Value};

/// The most arrays and objects that may lie within each other. It bounds every recursion here.
pub const MAX_DEPTH: usize = 127;
