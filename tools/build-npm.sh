#!/usr/bin/env bash
# Builds the npm package in bindings-wasm, unoptimised: the module, its glue, then the TypeScript.
set -euo pipefail
cd "$(dirname "$0")/.."

wasm=$(tools/provision.sh wasm)
node=$(tools/provision.sh node)
target=${CARGO_TARGET_DIR:-$PWD/target}/wasm

# This may be another compiler, which would keep invalidating a shared target folder.
PATH=$wasm:$PATH cargo build --locked -p ruddle-wasm \
    --target wasm32-unknown-unknown --target-dir "$target"
cargo run --locked -p ruddle-wasm-bindgen -- \
    "$target/wasm32-unknown-unknown/debug/ruddle_wasm.wasm" bindings-wasm/generated
"$node/tsc" -p bindings-wasm
