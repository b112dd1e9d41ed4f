#!/usr/bin/env bash
# Builds the npm package in bindings-wasm/dist: the two modules, their glue, then the TypeScript.
# Usage: tools/build-npm.sh [--release]
# RUDDLE_WASM_PROFILE=dev overrides the flag, which makes an install from git quick.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
    "") profile=dev ;;
    --release) profile=${RUDDLE_WASM_PROFILE:-wasm} ;;
    *) echo "usage: $0 [--release]" >&2 && exit 2 ;;
esac
wasm=$(tools/provision.sh wasm)
node=$(tools/provision.sh node)
target=${CARGO_TARGET_DIR:-$PWD/target}/wasm

# This may be another compiler, which would keep invalidating a shared target folder.
PATH=$wasm:$PATH cargo build --locked -p ruddle-wasm -p ruddle-wasm-lite --profile "$profile" \
    --target wasm32-unknown-unknown --target-dir "$target"

# bind CRATE FOLDER
bind() {
    local module=$2/ruddle_wasm_bg.wasm
    cargo run --locked -p ruddle-wasm-bindgen -- \
        "$target/wasm32-unknown-unknown/${profile/dev/debug}/$1.wasm" "$2"
    if [ "$profile" = wasm ]; then
        "$node/wasm-opt" -Oz --strip-debug --strip-producers "$module" -o "$module"
    fi
}
bind ruddle_wasm bindings-wasm/generated
bind ruddle_wasm_lite bindings-wasm/generated/lite
node bindings-wasm/build.js
