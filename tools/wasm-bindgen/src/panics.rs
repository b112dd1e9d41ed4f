//! Takes the messages of panics out of a module.
//!
//! WebAssembly has nowhere to print one, so a panic is a bare trap with or without them. Yet the code
//! that formats them, and their files and lines, are a twentieth of the download.

use std::ops::Range;

use walrus::ir::Value;
use walrus::{ConstExpr, DataKind, FunctionKind, Module};

/// How the names of functions that do nothing but panic begin, or end.
const STARTS: &[&str] = &["core::panicking::", "core::cell::panic_already_"];
const ENDS: &[&str] = &[
    "::assert_failed",
    "::len_mismatch_fail",
    "alloc::raw_vec::capacity_overflow",
    "alloc::raw_vec::handle_error",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::result::unwrap_failed",
    "core::slice::index::slice_index_fail",
    "core::str::slice_error_fail",
];

pub fn strip(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        if let FunctionKind::Local(local) = &mut function.kind
            && function.name.as_deref().is_some_and(only_panics)
        {
            // wasm-opt then drops what its callers did to make the arguments.
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
    let constants = module.data.iter().find(|data| data.name.as_deref() == Some(".rodata"));
    let constants = module.data.get_mut(constants.expect("the linker names its segments").id());
    if let DataKind::Active { offset: ConstExpr::Value(Value::I32(base)), .. } = constants.kind {
        for range in locations(&constants.value, base as usize) {
            constants.value[range].fill(0);
        }
    }
}

fn only_panics(name: &str) -> bool {
    // A name may have a crate's hash in brackets, and one of its own at the end.
    let name: String = name.split(['[', ']']).step_by(2).collect();
    let name =
        name.rsplit_once("::h").filter(|(_, hash)| hash.len() == 16).map_or(&*name, |it| it.0);
    STARTS.iter().any(|start| name.starts_with(start)) || ENDS.iter().any(|end| name.ends_with(end))
}

/// Finds each `core::panic::Location`, which is four words: the address and the length of a file's
/// name, a line and a column. It is known by that name, which ends in `.rs` and a zero byte.
fn locations(constants: &[u8], base: usize) -> Vec<Range<usize>> {
    let word = |at: usize| u32::from_le_bytes(constants[at..at + 4].try_into().unwrap()) as usize;
    let names_a_file = |&at: &usize| {
        let name = word(at)
            .checked_sub(base)
            .and_then(|start| constants.get(start..=start + word(at + 4)));
        name.is_some_and(|name| {
            name.ends_with(b".rs\0") && name[..name.len() - 1].iter().all(u8::is_ascii_graphic)
        })
    };
    let found = (0..constants.len().saturating_sub(15)).step_by(4).filter(names_a_file);
    found.flat_map(|at| [at..at + 16, word(at) - base..word(at) - base + word(at + 4)]).collect()
}
