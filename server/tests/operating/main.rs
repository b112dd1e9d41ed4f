//! The program as an operator meets it: config files, running as a service, and limits.

#[cfg(unix)]
mod configuration;
#[cfg(target_os = "linux")]
mod limits;
#[path = "../support/mod.rs"]
mod support;
mod threads;
