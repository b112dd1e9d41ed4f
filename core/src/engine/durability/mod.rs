//! Keeping the data in a host's storage.

mod host;
