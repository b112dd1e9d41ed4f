//! The query language: [`parse`] makes a tree, and [`prepare`] makes it ready to run.

mod attributes;
mod checks;
mod expansion;
mod explain;
mod first_dialect;
mod lexer;
mod parameters;
mod parser;
mod ranges;
mod second_dialect;
mod tree;
mod vectors;

pub use expansion::Expander;
pub use explain::explain;
pub use parameters::Parameters;
pub use parser::{MAX_DEPTH, MAX_TOKENS};
pub use tree::{Circle, Kind, Node, NumberRange, Reach, Relation, TagChoice, VectorQuery};

use crate::Result;
use crate::schema::Schema;
use crate::text::{Language, StopWords, Synonyms};

/// What a query's meaning depends on, of its index and of its request.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub schema: &'a Schema,
    /// `None` after NOSTOPWORDS.
    pub stop_words: Option<&'a StopWords>,
    pub synonyms: &'a Synonyms,
    pub language: Language,
    /// Those above 2 have its grammar.
    pub dialect: u8,
    pub parameters: &'a Parameters,
    pub is_verbatim: bool,
    pub expander: Expander,
    /// The request has SLOP or INORDER.
    pub has_slop_or_order: bool,
}

pub fn parse(text: &[u8], context: &Context) -> Result<Node> {
    parser::Parser::new(text, context).query()
}

/// Checks a tree against its schema, and joins each word with its stem, sound and synonyms.
pub fn prepare(root: &mut Node, context: &Context) -> Result {
    checks::check(root, context)?;
    expansion::expand(root, context)
}
