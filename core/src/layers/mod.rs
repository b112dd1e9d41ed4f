//! The one place that joins the engine to the layers above it, which talk to other servers.
//!
//! A host that has no links turns the `links` feature off, and so leaves them out.

#[cfg(not(feature = "links"))]
mod lone;

use crate::engine::Layer;

/// The first to refuse a request has its say: a cluster's replica answers MOVED, not READONLY.
#[cfg(feature = "links")]
pub static LAYERS: &[Layer] = &[
    crate::cluster::LAYER,
    crate::replication::LAYER,
    crate::cluster::migrate::LAYER,
    crate::sentinel::LAYER,
];
#[cfg(not(feature = "links"))]
pub static LAYERS: &[Layer] = &[lone::LAYER];

/// What each layer keeps, in a field that only it uses.
#[derive(Default)]
pub struct States {
    #[cfg(feature = "links")]
    pub cluster: crate::cluster::State,
    #[cfg(feature = "links")]
    pub migrations: crate::cluster::migrate::State,
    #[cfg(feature = "links")]
    pub replication: crate::replication::State,
    #[cfg(feature = "links")]
    pub sentinel: crate::sentinel::State,
}
