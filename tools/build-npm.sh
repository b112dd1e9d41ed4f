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
generated=bindings-wasm/generated

compile() {
    # This may be another compiler, which would keep invalidating a shared target folder.
    PATH=$wasm:$PATH cargo build --locked --target wasm32-unknown-unknown --target-dir "$target" "$@"
}

# bind PROFILE/CRATE FOLDER
bind() {
    cargo run --locked -p ruddle-wasm-bindgen -- "$target/wasm32-unknown-unknown/$1.wasm" "$2"
}

# optimise FOLDER
optimise() {
    # By name, the copies of a generic function lie side by side, where gzip can see them.
    # For the same reason, one with a single caller is not merged into that unless it is tiny.
    "$node/wasm-opt" -Oz --low-memory-unused --reorder-functions-by-name \
        --one-caller-inline-max-function-size=20 --strip-debug --strip-producers \
        "$1/ruddle_wasm_bg.wasm" -o "$1/ruddle_wasm_bg.wasm"
}

if [ "$profile" = dev ]; then
    # Together, so that the core is compiled once.
    compile -p ruddle-wasm -p ruddle-wasm-lite
    bind debug/ruddle_wasm $generated
    bind debug/ruddle_wasm_lite $generated/lite
else
    # Level z alone inlines next to nothing, not even an accessor.
    compile -p ruddle-wasm --profile wasm \
        --config "target.wasm32-unknown-unknown.rustflags=['-Cllvm-args=-inline-threshold=40']"
    compile -p ruddle-wasm-lite --profile wasm-lite --features ruddle-core/small
    bind wasm/ruddle_wasm $generated
    bind wasm-lite/ruddle_wasm_lite $generated/lite
    optimise $generated
    optimise $generated/lite
fi
node bindings-wasm/build.js
