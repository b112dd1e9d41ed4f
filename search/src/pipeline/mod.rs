//! What FT.AGGREGATE and FT.HYBRID do with the documents that a query has found.

mod expression;
mod value;

pub use expression::Expression;
pub use value::{Value, number_text, significant_digits};
