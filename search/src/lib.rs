//! Indexes of text, tags, numbers, places and vectors, and the queries over them.
//!
//! It knows nothing of keys' storage, clients or replies. The query language, the scores and the
//! texts of errors are those of RediSearch 8.8.

pub mod document;
mod effort;
mod error;
pub mod fields;
pub mod highlight;
pub mod index;
pub mod matching;
pub mod pipeline;
pub mod query;
pub mod schema;
pub mod spelling;
pub mod suggest;
pub mod text;
mod words;

pub use effort::Effort;
pub use error::{Code, Error, Result};
pub use words::{BadWord, Words, parse_number};

/// A document's number in its index. A document that is indexed later has a higher one.
pub type DocId = u32;
