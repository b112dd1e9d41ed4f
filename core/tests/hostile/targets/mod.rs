//! The fuzz targets, which the seeded round and `make fuzz` share.
//!
//! A target is a group of parsers. The first byte of an input chooses one, and the rest reaches it
//! through the engine's public interface, as it would from a client, a file or another server.
//! Beyond a panic, a hang or a runaway allocation, each checks what must hold for any input.

mod aggregation;
mod cluster;
mod commands;
mod config;
#[allow(dead_code, reason = "no power is cut here")]
#[path = "../../durability/disk.rs"]
mod disk;
mod host;
mod json;
mod links;
mod lua;
mod mutation;
mod queries;
mod resp;
mod samples;
mod sentinel;
mod storage;
mod values;
mod vectors;

use std::alloc::System;

pub use mutation::mutate;

/// Far above what any input needs under the limits in `host::SETTINGS`.
#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, 512 << 20);

pub static ALL: &[Target] = &[
    Target { name: "resp", parsers: resp::PARSERS },
    Target { name: "commands", parsers: commands::PARSERS },
    Target { name: "values", parsers: values::PARSERS },
    Target { name: "vectors", parsers: vectors::PARSERS },
    Target { name: "storage", parsers: storage::PARSERS },
    Target { name: "config", parsers: config::PARSERS },
    Target { name: "lua", parsers: lua::PARSERS },
    Target { name: "json", parsers: json::PARSERS },
    Target { name: "queries", parsers: queries::PARSERS },
    Target { name: "aggregation", parsers: aggregation::PARSERS },
    Target { name: "links", parsers: links::PARSERS },
];

pub struct Target {
    pub name: &'static str,
    parsers: &'static [Parser],
}

type Seeds = Vec<Vec<u8>>;

struct Parser {
    /// Says whether the input was accepted.
    run: fn(&[u8]) -> bool,
    /// Inputs that get far, to start from.
    seeds: fn() -> Seeds,
}

impl Target {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|target| target.name == name)
    }

    pub fn run(&self, input: &[u8]) -> bool {
        let Some((&choice, rest)) = input.split_first() else { return false };
        (self.parsers[usize::from(choice) % self.parsers.len()].run)(rest)
    }

    pub fn seeds(&self) -> Seeds {
        let of = |(parser, choice): (&Parser, u8)| {
            (parser.seeds)().into_iter().map(move |seed| [&[choice], &seed[..]].concat())
        };
        self.parsers.iter().zip(0..).flat_map(of).collect()
    }
}
