#!/usr/bin/env bash
# Starts three primaries and three replicas on this machine. Ctrl-C ends them and removes their data.
# Usage: start.sh [SIX PORTS]. RUDDLE_BIN may name the folder of ruddle-server and ruddle-cli.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
if [ -z "${RUDDLE_BIN:-}" ]; then
    cargo build --release --manifest-path "$root/Cargo.toml" -p ruddle-server
    RUDDLE_BIN=${CARGO_TARGET_DIR:-$root/target}/release
fi
[ $# -gt 0 ] || set -- 7001 7002 7003 7004 7005 7006

data=$(mktemp -d)
# shellcheck disable=SC2046 # One word for each process.
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$data"' EXIT

for port in "$@"; do
    mkdir "$data/$port"
    log=$data/$port/log
    "$RUDDLE_BIN/ruddle-server" --bind 127.0.0.1 --port "$port" --dir "$data/$port" --appendonly yes \
        --cluster-enabled yes --cluster-port auto --cluster-node-timeout 5000 \
        --repl-diskless-sync-delay 0 >"$log" 2>&1 &
    until grep -qs "Ready to accept connections" "$log"; do
        kill -0 $! 2>/dev/null || { cat "$log" >&2; exit 1; }
        sleep 0.1
    done
    echo "Port $port is process $!, and logs to $log"
done

"$RUDDLE_BIN/ruddle-cli" --cluster create "${@/#/127.0.0.1:}" --cluster-replicas 1 --cluster-yes
echo "The cluster is up. Try: $RUDDLE_BIN/ruddle-cli -c -p $1 SET name Ada"
wait
