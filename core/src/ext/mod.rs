//! The types beyond the classic six. Each is a folder, a cargo feature and a line of `PARTS`.
//!
//! docs/architecture.md says how to add one.

#[cfg(feature = "array")]
pub mod array;
#[cfg(feature = "bloom")]
pub mod bloom;
#[cfg(feature = "json")]
pub mod json;
#[cfg(feature = "search")]
pub mod search;
#[cfg(feature = "series")]
pub mod series;
#[cfg(feature = "vector")]
pub mod vector;
