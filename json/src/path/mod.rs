//! Paths, in RedisJSON's two dialects: JSONPath, which begins with `$`, and the older dotted form.
//!
//! They differ only in how they begin. Where RedisJSON and RFC 9535 disagree on the rest, this
//! follows RedisJSON.

mod effort;
mod filter;
mod parse;
mod pattern;
mod select;

pub use effort::{Effort, Refusal};
pub use parse::PathError;
pub use select::Matches;
use smallvec::SmallVec;

use crate::document::Document;

/// A path that has been read, and may be used on any number of documents.
pub struct Path {
    steps: Steps,
}

type Steps = SmallVec<[Step; 4]>;
type Name = SmallVec<[u8; 24]>;

enum Step {
    Name(Name),
    Names(Vec<Name>),
    Index(i64),
    Indexes(Vec<i64>),
    Slice {
        start: i64,
        end: i64,
        stride: usize,
    },
    All,
    /// The value itself, and all that is within it. Another step always follows.
    Descend,
    Filter(Filter),
}

/// It holds if all the tests of one of its alternatives do.
struct Filter(Vec<Vec<Test>>);

enum Test {
    Exists(Operand),
    Compare(Operand, Comparison, Operand),
    Group(Filter),
}

enum Operand {
    Literal(Document),
    /// After `@`.
    Relative(Vec<Step>),
    /// After `$`.
    Absolute(Vec<Step>),
}

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    AtLeast,
    Above,
    AtMost,
    Below,
    Equal,
    Unequal,
    Matches,
}

impl Path {
    /// Whether a text is in the older dialect, which it is unless it begins as a JSONPath must.
    #[inline]
    pub fn is_legacy(text: &[u8]) -> bool {
        !matches!(text, [b'$'] | [b'$', b'.' | b'[', ..])
    }

    /// Whether a text is a path to the whole document.
    #[inline]
    pub fn is_root(text: &[u8]) -> bool {
        matches!(text, b"$" | b".")
    }

    /// Whether each step is one name or one index, so that it finds one value at most.
    pub fn is_singular(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Name(_) | Step::Index(_)))
    }

    /// The last step, if that is one name.
    pub fn last_name(&self) -> Option<&[u8]> {
        if let Step::Name(name) = self.steps.last()? { Some(name) } else { None }
    }
}
