//! The one place that joins the engine to the layers above it, which talk to other servers.
//!
//! A host that has no links turns the `links` feature off, and so leaves them out.

mod lone;

use crate::engine::Layer;

pub static LAYERS: &[Layer] = &[lone::LAYER];

/// What each layer keeps, in a field that only it uses.
#[derive(Default)]
pub struct States {}
