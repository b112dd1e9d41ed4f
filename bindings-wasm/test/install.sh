#!/usr/bin/env bash
# Installs the package from git, outside the checkout, and runs examples/node on it.
set -euo pipefail

cd "$(dirname "$0")/../.."
checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target} RUDDLE_WASM_PROFILE=dev
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# shellcheck source=tools/snapshot.sh
source tools/snapshot.sh

mkdir "$scratch/app"
cd "$scratch/app"
echo '{ "type": "module" }' >package.json
npm install --no-audit --no-fund --prefer-offline "git+file://$scratch/repository" >&2
cp "$checkout/examples/node/quickstart.js" .
node quickstart.js
