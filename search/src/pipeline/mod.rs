//! What FT.AGGREGATE and FT.HYBRID do with the documents that a query has found.
//!
//! A command's words become [`Steps`]. A [`Plan`] gives each name in them a column, and loads a field
//! no sooner than a step reads it. A [`Pipeline`] then draws rows from a [`Source`] through the plan,
//! and can stop between any two rows, as a cursor does.

mod expression;
mod fusion;
mod grouping;
mod plan;
mod reducers;
mod run;
mod sharing;
mod sketch;
mod sorting;
mod steps;
#[cfg(test)]
mod tests;
mod value;
mod wire;

pub use expression::Expression;
pub use fusion::{Fused, Fusion, Method};
pub use plan::{Extra, Origin, Plan, Setting};
pub use run::{Pipeline, Shown, Source, StageProfile};
pub use sharing::Gathered;
pub use steps::{Limits, Steps};
pub use value::{Value, number_text, significant_digits};
pub use wire::MALFORMED;

/// A property's name. Every row of a reply shares it.
pub type Name = std::sync::Arc<[u8]>;
