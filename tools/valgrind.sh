#!/usr/bin/env bash
# Runs the tests that reach `unsafe` code under valgrind, and fails on a bad access or a leak.
set -euo pipefail
cd "$(dirname "$0")/.."

bin=$(tools/provision.sh valgrind)
valgrind=("$bin/valgrind" -q --error-exitcode=1 --leak-check=full
    --show-leak-kinds=definite --errors-for-leak-kinds=definite)
runner="target.'cfg(unix)'.runner=[$(printf "'%s'," "${valgrind[@]}")]"

core_tests() { cargo test --locked --config "$runner" -p ruddle-core "$@"; }

# Records, versions and prefetching, alone and under commands.
core_tests --lib -- types::record types::dict types::member_set types::versioned
core_tests --test commands -- strings:: hashes:: keys:: memory::records_are_moved

# The C interface, and the server's calls to the system behind it. That suite runs valgrind itself.
tools/test.sh c
