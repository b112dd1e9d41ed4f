//! The fields that are searched by nearness: vectors, points on the Earth, and shapes.
//!
//! Each has a value that is read and checked first, so that a document is refused before any of it
//! is indexed. Each is keyed by [`DocId`](crate::DocId), and `renumber` must keep those in order.

mod point;
mod shape;
mod vector;

pub use point::{Point, PointField};
pub use shape::{Relation, Shape, ShapeField};
pub use vector::{
    Element, Embedding, FrozenGraph, GraphOptions, InfoValue, Metric, Neighbor, Outline, Probe,
    Tuning, VectorField, VectorOptions,
};
