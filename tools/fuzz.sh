#!/usr/bin/env bash
# Runs the fuzz targets named as arguments, or all of them, one at a time, for FUZZ_SECONDS each.
# What they learn stays in target/fuzz/NAME/corpus, and the input of a finding goes beside that.
set -euo pipefail
cd "$(dirname "$0")/.."

out=${CARGO_TARGET_DIR:-$PWD/target}/fuzz
host=$(rustc --print host-tuple)
program=$out/$host/release/ruddle-fuzz
all=$(sed -n 's/.*Target { name: "\([a-z]*\)".*/\1/p' core/tests/hostile/targets/mod.rs)

# Coverage needs no nightly compiler. With --target, the flags leave build scripts alone.
flags="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 -Cdebug-assertions"
for option in inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$option"
done
tools/provision.sh cxx >/dev/null
RUSTFLAGS=$flags CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
    CARGO_PROFILE_RELEASE_CODEGEN_UNITS=64 cargo build --locked --release \
    -p ruddle-fuzz --features libfuzzer --target "$host" --target-dir "$out"

status=0
for name in ${*:-$all}; do
    mkdir -p "$out/$name/corpus"
    if FUZZ_TARGET=$name FUZZ_CORPUS=$out/$name/corpus "$program" "$out/$name/corpus" \
        -artifact_prefix="$out/$name/" -max_total_time="${FUZZ_SECONDS:-600}" -max_len=8192 \
        -timeout=60 -print_final_stats=1 2>"$out/$name/log"; then
        echo "$name: $(grep '^Done ' "$out/$name/log"), no finding"
    else
        tail -n 30 "$out/$name/log"
        echo "$name: FAILED. To see it again: FUZZ_TARGET=$name $program FILE"
        status=1
    fi
done
exit $status
