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

# The files as they are now, not as committed, since what is built from them shares the target folder.
git init -q "$scratch/repository"
git --git-dir "$scratch/repository/.git" --work-tree . add -A
git -C "$scratch/repository" -c user.name=test -c user.email=test@example.invalid \
    -c commit.gpgsign=false commit -q --no-verify -m snapshot
awk '/^```/ { inside = /python/; next } inside' bindings-python/README.md >"$scratch/example.py"
redis_py=$(grep '^redis==' tools/requirements.txt)

# Gives pip's clone the times of the originals, or cargo would compile the same engine once more.
mkdir "$scratch/hooks"
cat >"$scratch/hooks/post-checkout" <<'HOOK'
#!/bin/sh
git ls-files -z | xargs -0 -I {} touch -r "$CHECKOUT/{}" {}
HOOK
chmod +x "$scratch/hooks/post-checkout"
export CHECKOUT=$PWD GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=$scratch/hooks

for source in "$wheel" "git+file://$scratch/repository"; do
    cd "$(mktemp -d "$scratch/XXXXXX")"
    python3 -m venv venv
    venv/bin/pip install -q --disable-pip-version-check "$source" "$redis_py"
    venv/bin/python ../example.py
    test -d data
done
