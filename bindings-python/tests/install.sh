#!/usr/bin/env bash
# Installs the package into clean environments outside the checkout, from a wheel and from git, and
# runs the README's example in each. Usage: install.sh WHEEL
set -euo pipefail

wheel=$(realpath "$1")
cd "$(dirname "$0")/../.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target} MATURIN_PEP517_ARGS="--profile dev"
unset PYTHONPATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# shellcheck source=tools/snapshot.sh
source tools/snapshot.sh
awk '/^```/ { inside = /python/; next } inside' bindings-python/README.md >"$scratch/example.py"
redis_py=$(grep '^redis==' tools/requirements.txt)

for source in "$wheel" "git+file://$scratch/repository"; do
    cd "$(mktemp -d "$scratch/XXXXXX")"
    python3 -m venv venv
    venv/bin/pip install -q --disable-pip-version-check "$source" "$redis_py"
    venv/bin/python ../example.py
    test -d data
    venv/bin/ruddle-server --version | grep -q '^Ruddle server'
    test "$(venv/bin/ruddle-cli --open data ZSCORE board ann)" = 1
done
