//! The one place that joins the engine to the layers above it, which talk to other servers.
//!
//! A host that has no links turns the `links` feature off, and so leaves them out.

#[cfg(not(feature = "links"))]
mod lone;

use crate::engine::Layer;

#[cfg(feature = "links")]
pub static LAYERS: &[Layer] = &[crate::replication::LAYER];
#[cfg(not(feature = "links"))]
pub static LAYERS: &[Layer] = &[lone::LAYER];

/// What each layer keeps, in a field that only it uses.
#[derive(Default)]
pub struct States {
    #[cfg(feature = "links")]
    pub replication: crate::replication::State,
}
