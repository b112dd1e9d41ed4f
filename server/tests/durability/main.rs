//! The server program and the embedded handle, on real files.
//!
//! The tests in `interop` need Redis and Valkey: `make test SUITES=interop` runs them.

#![cfg(unix)]

mod embedded;
mod faults;
mod files;
mod fixtures;
mod folders;
mod interop;
mod modes;
mod moving_in;
mod restoring;
mod sample;
#[path = "../support/mod.rs"]
mod support;
mod tools;

const LOG: &[&str] = &["--appendonly", "yes", "--save", ""];
const ALWAYS: &[&str] = &["--appendonly", "yes", "--save", "", "--appendfsync", "always"];

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
