//! Nearest-neighbour search, exact ([`Vectors`]) and by an HNSW graph ([`Graph`]).
//!
//! ```
//! use ruddle_vector::{Encoding, Graph, Metric, Search, Space};
//!
//! let space = Space::new(2, Encoding::Float, Metric::Euclidean).unwrap();
//! let mut graph = Graph::new(space, 16);
//! for (seed, point) in [(7, [0.0, 0.0]), (8, [3.0, 4.0])] {
//!     graph.insert(&space.encode(&point).unwrap(), seed, 200);
//! }
//! let query = space.encode(&[3.0, 3.0]).unwrap();
//! let nearest = graph.search(&query, Search { count: 1, breadth: 100 })[0];
//! assert_eq!((nearest.slot(), nearest.distance()), (1, 1.0));
//! ```
//!
//! - **Slots are dense.** A vector is known by its position, and removing one moves the last into
//!   its place. So nothing is left behind, and a caller can keep its own data in [`Rows`].
//! - **A clone shares its pages**, and a write copies only those that it touches.
//! - **Answers are reproducible.** The same calls give the same bits on every processor, and a graph
//!   that has been through a [`Loader`] goes on exactly as the original would.

mod graph;
mod hit;
mod kernels;
mod plain;
mod projection;
mod rows;
mod space;
mod vectors;

pub use graph::{Graph, Loader, MAX_LEVEL, MAX_LINKS, Search};
pub use hit::Hit;
pub use plain::Plain;
pub use projection::Projection;
pub use rows::{Footprint, Rows};
pub use space::{Encoding, MAX_DIMENSIONS, Metric, Space, Vector};
pub use vectors::{MAX_LEN, Vectors};
