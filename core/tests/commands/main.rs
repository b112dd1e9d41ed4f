//! Commands, as a client sees them. Each test is a transcript on virtual time.

mod bitmaps;
mod blocking;
mod bloom;
mod connection;
mod effects;
mod expiry;
mod geo;
mod hash_ttls;
mod hashes;
mod hyperloglog;
mod keys;
mod lists;
mod notifications;
mod protocol;
mod pubsub;
mod server;
mod sets;
mod sort;
mod sorted_sets;
mod streams;
mod strings;
mod support;
mod throttle;
mod transactions;
