#!/usr/bin/env bash
# Runs the suites named as arguments, or all of them, and summarises.
# To add a suite, write a function suite_NAME (with _ for -) and add NAME to one of the lanes.
# shellcheck disable=SC2154,SC2329 # `need` assigns the variables; suites are called by name.
set -u
cd "$(dirname "$0")/.." || exit

# The first suite keeps every core busy. The others spend much of their time waiting, so two lanes
# of them run side by side. Those in one lane share what they build.
first=rust
lanes=("differential threads interop replication clients languages rust-example c" "python libraries node firefox patterns sharing")
all_suites="$first ${lanes[*]}"
target=${CARGO_TARGET_DIR:-$PWD/target}
run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT

suite_rust() {
    need openssl
    # In one call, so that the optimised core is built once.
    PATH=$PATH:$openssl cargo test --locked --no-fail-fast \
        -p ruddle-json -p ruddle-lua -p ruddle-vector -p ruddle-search -p ruddle-core -p ruddle-server -p ruddle-generator
}

suite_differential() {
    need redis valkey
    RUDDLE_REDIS_SERVER=$redis/redis-server RUDDLE_VALKEY_SERVER=$valkey/valkey-server \
        cargo test --locked --test differential -- --ignored
}

# The tests of the server program again, with I/O threads.
suite_threads() {
    need openssl
    RUDDLE_IO_THREADS=4 PATH=$PATH:$openssl cargo test --locked --no-fail-fast \
        --test network --test sockets --test operating --test durability --test replication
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
        once build_server
        export RUDDLE_SERVER=$run/ruddle-server
    fi
    PATH=$PATH:$openssl RUDDLE_REDIS_BIN=$redis "$python/pytest" -q tests/clients
}

suite_languages() {
    need python redis transports go maven
    if [ -z "${RUDDLE_SERVER:-}" ]; then
        once build_server
        export RUDDLE_SERVER=$run/ruddle-server
    fi
    # Maven runs for seconds, so the optimising compiler would cost more than it saves.
    PATH=$PATH:$go:$maven MAVEN_OPTS=-XX:TieredStopAtLevel=1 RUDDLE_REDIS_BIN=$redis \
        PYTHONPATH=tests/clients "$python/pytest" -q tests/languages
}

suite_rust_example() {
    run_example cargo run --locked -p ruddle-example
    run_example cargo run --locked -p ruddle-example --example sockets
}

suite_c() {
    need cxx cmake pkgconfig valgrind hiredis
    # The archives are built in this profile too.
    cargo test --locked --profile dev -p ruddle-c
    PATH=$PATH:$cxx:$cmake:$pkgconfig:$valgrind bindings-c/tests/archives.sh "${hiredis%/bin}"
}

# Copies, since cargo may replace its own while the other lane runs them.
build_server() {
    cargo build --locked -p ruddle-server
    cp "$target"/debug/ruddle-{server,cli} "$run"
}

build_library() {
    cargo build --locked -p ruddle-c
    for library in "$target"/debug/libruddle.{so,dylib}; do
        [ ! -e "$library" ] || cp "$library" "$run"
    done
    # The names by which a program asks for it.
    ln -s libruddle.so "$run/libruddle.so.0"
    ln -s libruddle.dylib "$run/libruddle.0.dylib"
}

# Unpacks the wheel in $run/site. Not in the cached environment, which every checkout shares.
build_wheel() {
    need python
    "$python/maturin" build -i "$python/python" -o "$run"
    "$python/pip" install -q --disable-pip-version-check --no-index -t "$run/site" "$run"/*.whl
}

build_npm() {
    tools/build-npm.sh
}

suite_python() {
    need python redispy5
    once build_wheel
    PYTHONPATH=$run/site RUDDLE_OLDEST_REDIS_PY=$redispy5 "$python/pytest" -q bindings-python/tests
    bindings-python/tests/install.sh "$run"/*.whl
}

suite_libraries() {
    need libraries
    once build_wheel
    PYTHONPATH=$run/site "$libraries/pytest" -q tests/libraries
}

suite_node() {
    need wasm node node_tests bullmq chromium
    once build_npm
    once build_server
    npm install --silent --no-package-lock --prefix examples/playground
    RUDDLE_SERVER=$run/ruddle-server RUDDLE_CHROMIUM=$chromium/chromium \
        node --test --test-concurrency=2 bindings-wasm/test/*.test.js
    run_example bindings-wasm/test/install.sh
}

suite_firefox() {
    need wasm node node_tests firefox
    once build_npm
    RUDDLE_FIREFOX=$firefox/firefox node --test bindings-wasm/test/{browser,tabs}.test.js
}

suite_patterns() {
    need python wasm node node_tests chromium redis
    once build_wheel
    once build_npm
    once build_server
    npm install --silent --no-package-lock --prefix examples/cookbook
    export RUDDLE_SERVER=$run/ruddle-server RUDDLE_CHROMIUM=$chromium/chromium
    export RUDDLE_REDIS_BIN=$redis RUDDLE_REDIS_SERVER=$redis/redis-server
    PYTHONPATH=$run/site:tests/clients "$python/pytest" -q tests/patterns
    node --test --test-concurrency=2 bindings-wasm/test/patterns/*.test.js
}

suite_sharing() {
    need python wasm node nextjs
    once build_wheel
    once build_npm
    once build_server
    once build_library
    PYTHONPATH=$run/site RUDDLE_SERVER=$run/ruddle-server RUDDLE_LIBRARY=$run \
        "$python/pytest" -q tests/sharing
}

# run_example COMMAND...: the examples do the same job in each language.
run_example() {
    local printed
    printed=$("$@")
    diff <(echo "bob has 2.5 points") - <<<"$printed"
}

# alone LOCK COMMAND...: runs it while the other lane has nothing under that lock.
alone() (
    until mkdir "$run/$1.lock" 2>/dev/null; do sleep 0.2; done
    lock=$run/$1.lock
    trap 'rmdir "$lock"' EXIT
    "${@:2}"
)

unless_done() {
    if [ ! -e "$run/$1.done" ]; then
        "$1"
        touch "$run/$1.done"
    fi
}

# once FUNCTION: builds something for every suite that asks.
once() {
    alone "$1" unless_done "$1"
}

# need NAME...: sets $NAME to the folder of that prerequisite's programs, or ends the suite.
need() {
    local name folder
    for name in "$@"; do
        if ! folder=$(alone provision tools/provision.sh "$name"); then
            echo "$name" >"$missing"
            exit 1
        fi
        printf -v "$name" %s "$folder"
    done
}

suites=${*:-$all_suites}
for suite in $suites; do
    if [[ " $all_suites " != *" $suite "* ]]; then
        echo "no suite is called $suite; there are: $all_suites" >&2
        exit 2
    fi
done

run_suite() {
    local missing=$run/$1.missing outcome code
    SECONDS=0
    # Not the condition of an `if`, where bash would ignore `set -e`.
    (
        set -e
        "suite_${1//-/_}"
    )
    code=$?
    if [ $code -eq 0 ]; then
        outcome="passed in $SECONDS s"
    elif [ ! -s "$missing" ]; then
        outcome=FAILED
    elif [ "${CI:-}" = true ]; then
        outcome="FAILED: needs $(cat "$missing"), and CI skips nothing"
    else
        outcome="SKIPPED: needs $(cat "$missing")"
    fi
    echo "$outcome" >"$run/$1.outcome"
}

# Runs those of its arguments that were asked for.
run_lane() {
    local suite
    for suite in "$@"; do
        if [[ " $suites " == *" $suite "* ]]; then
            printf '\n== %s\n' "$suite"
            run_suite "$suite"
        fi
    done
}

run_lane $first
# shellcheck disable=SC2086 # A lane is a list of words.
{
    # Its output is shown afterwards, so that the two do not mix. In a pipeline it can be interrupted.
    run_lane ${lanes[1]} >"$run/second-lane.log" 2>&1 | run_lane ${lanes[0]}
}
cat "$run/second-lane.log"

printf '\n== summary\n'
status=0
for suite in $suites; do
    outcome=$(cat "$run/$suite.outcome" || echo FAILED)
    printf '%-14s %s\n' "$suite" "$outcome"
    [[ $outcome != FAILED* ]] || status=1
done
exit $status
