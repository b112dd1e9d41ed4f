#!/usr/bin/env bash
# Runs the suites named as arguments, or all of them, and summarises.
# To add a suite, write a function suite_NAME (with _ for -) and add NAME to all_suites.
# shellcheck disable=SC2154,SC2329 # `need` assigns the variables; suites are called by name.
set -u
cd "$(dirname "$0")/.." || exit

all_suites="rust differential interop replication clients rust-example c python node patterns"
target=${CARGO_TARGET_DIR:-$PWD/target}

suite_rust() {
    need openssl
    PATH=$PATH:$openssl cargo test --locked
}

suite_differential() {
    need redis valkey
    RUDDLE_REDIS_SERVER=$redis/redis-server RUDDLE_VALKEY_SERVER=$valkey/valkey-server \
        cargo test --locked --test differential -- --ignored
}

suite_interop() {
    need redis62 redis74 redis valkey
    RUDDLE_REDIS_62=$redis62/redis-server RUDDLE_REDIS_74=$redis74/redis-server \
        RUDDLE_REDIS_SERVER=$redis/redis-server RUDDLE_VALKEY_SERVER=$valkey/valkey-server \
        cargo test --locked --test durability --test operating -- \
        --ignored interop:: the_stock_files
}

suite_replication() {
    need redis62 redis74 redis valkey openssl
    RUDDLE_REDIS_62=$redis62/redis-server RUDDLE_REDIS_74=$redis74/redis-server \
        RUDDLE_REDIS_SERVER=$redis/redis-server RUDDLE_VALKEY_SERVER=$valkey/valkey-server \
        PATH=$PATH:$openssl cargo test --locked --test replication -- --ignored
}

suite_clients() {
    need python redis redis74 bullmq transports openssl
    export RUDDLE_REDIS_74=$redis74/redis-server
    # Naming redis-server in RUDDLE_SERVER checks the tests' own expectations.
    if [ -z "${RUDDLE_SERVER:-}" ]; then
        cargo build --locked
        export RUDDLE_SERVER=$target/debug/ruddle-server
    fi
    PATH=$PATH:$openssl RUDDLE_REDIS_BIN=$redis "$python/pytest" -q tests/clients
}

suite_rust_example() {
    run_example cargo run --locked -p ruddle-example
    run_example cargo run --locked -p ruddle-example --example sockets
}

suite_c() {
    need cxx cmake pkgconfig valgrind hiredis
    cargo test --locked -p ruddle-c
    PATH=$PATH:$cxx:$cmake:$pkgconfig:$valgrind bindings-c/tests/archives.sh "${hiredis%/bin}"
}

# Builds the wheel in $out, and unpacks it in $out/site. Not in the cached environment, which every
# checkout shares.
build_wheel() {
    need python
    out=$target/python
    rm -rf "$out"
    "$python/maturin" build -i "$python/python" -o "$out"
    "$python/pip" install -q --disable-pip-version-check --no-index -t "$out/site" "$out"/*.whl
}

suite_python() {
    need redispy5
    cargo test --locked -p ruddle-python-generator
    build_wheel
    PYTHONPATH=$out/site RUDDLE_OLDEST_REDIS_PY=$redispy5 "$python/pytest" -q bindings-python/tests
    bindings-python/tests/install.sh "$out"/*.whl
}

suite_node() {
    need wasm node node_tests bullmq chromium
    tools/build-npm.sh
    cargo build --locked -p ruddle-server
    npm install --silent --no-package-lock --prefix examples/playground
    RUDDLE_SERVER=$target/debug/ruddle-server RUDDLE_CHROMIUM=$chromium/chromium \
        node --test --test-concurrency=2 bindings-wasm/test/*.test.js
    run_example bindings-wasm/test/install.sh
}

suite_patterns() {
    need wasm node node_tests chromium redis
    build_wheel
    tools/build-npm.sh
    cargo build --locked -p ruddle-server
    npm install --silent --no-package-lock --prefix examples/cookbook
    export RUDDLE_SERVER=$target/debug/ruddle-server RUDDLE_CHROMIUM=$chromium/chromium
    export RUDDLE_REDIS_BIN=$redis RUDDLE_REDIS_SERVER=$redis/redis-server
    PYTHONPATH=$out/site:tests/clients "$python/pytest" -q tests/patterns
    node --test --test-concurrency=2 bindings-wasm/test/patterns/*.test.js
}

# run_example COMMAND...: the examples do the same job in each language.
run_example() {
    local printed
    printed=$("$@")
    diff <(echo "bob has 2.5 points") - <<<"$printed"
}

# need NAME...: sets $NAME to the folder of that prerequisite's programs, or ends the suite.
need() {
    local name folder
    for name in "$@"; do
        if ! folder=$(tools/provision.sh "$name"); then
            echo "$name" >"$missing"
            exit 1
        fi
        printf -v "$name" %s "$folder"
    done
}

suites=${*:-$all_suites}
for suite in $suites; do
    if ! declare -F "suite_${suite//-/_}" >/dev/null; then
        echo "no suite is called $suite; there are: $all_suites" >&2
        exit 2
    fi
done

missing=$(mktemp)
trap 'rm -f "$missing"' EXIT
summary=
status=0
for suite in $suites; do
    printf '\n== %s\n' "$suite"
    : >"$missing"
    SECONDS=0
    # Not the condition of an `if`, where bash would ignore `set -e`.
    (
        set -e
        "suite_${suite//-/_}"
    )
    code=$?
    if [ $code -eq 0 ]; then
        outcome="passed in $SECONDS s"
    elif [ ! -s "$missing" ]; then
        outcome=FAILED status=1
    elif [ "${CI:-}" = true ]; then
        outcome="FAILED: needs $(cat "$missing"), and CI skips nothing" status=1
    else
        outcome="SKIPPED: needs $(cat "$missing")"
    fi
    summary+=$(printf '\n%-14s %s' "$suite" "$outcome")
done
printf '\n== summary%s\n' "$summary"
exit $status
