//! Lua scripts.

mod libraries;
