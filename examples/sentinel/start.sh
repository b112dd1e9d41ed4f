#!/usr/bin/env bash
# Starts a primary, two replicas and three sentinels on this machine. Ctrl-C ends them and removes
# their data.
# Usage: start.sh [SIX PORTS]. RUDDLE_BIN may name the folder of ruddle-server and ruddle-cli.
set -euo pipefail

[ $# -gt 0 ] || set -- 7001 7002 7003 27001 27002 27003
[ $# -eq 6 ] || { echo "Give six ports, or none: three for nodes, then three for sentinels" >&2; exit 2; }
root=$(cd "$(dirname "$0")/../.." && pwd)
if [ -z "${RUDDLE_BIN:-}" ]; then
    cargo build --release --manifest-path "$root/Cargo.toml" -p ruddle-server
    RUDDLE_BIN=${CARGO_TARGET_DIR:-$root/target}/release
fi

data=$(mktemp -d)
# shellcheck disable=SC2046 # One word for each process.
trap 'kill -9 $(jobs -p) 2>/dev/null || true; wait 2>/dev/null; rm -rf "$data"' EXIT

# launch ROLE PORT [FLAG...], with the rest of its config file on standard input.
launch() {
    local folder=$data/$2
    mkdir "$folder"
    { printf 'bind 127.0.0.1\nport %s\n' "$2"; cat; } >"$folder/ruddle.conf"
    "$RUDDLE_BIN/ruddle-server" "$folder/ruddle.conf" --dir "$folder" "${@:3}" >"$folder/log" 2>&1 &
    until grep -qs "Ready to accept connections" "$folder/log"; do
        kill -0 $! 2>/dev/null || { cat "$folder/log" >&2; exit 1; }
        sleep 0.1
    done
    echo "The $1 on port $2 is process $!, and logs to $folder/log"
}

# await PORT TEXT: waits until that server's INFO has the text.
await() {
    for _ in $(seq 600); do
        [[ $("$RUDDLE_BIN/ruddle-cli" -h 127.0.0.1 -p "$1" INFO) == *"$2"* ]] && return
        sleep 0.1
    done
    echo "Port $1 has not come to $2" >&2
    exit 1
}

node=$'appendonly yes\nrepl-diskless-sync-delay 0'
launch primary "$1" <<<"$node"
primary=$!
for port in "$2" "$3"; do
    launch replica "$port" <<<"$node"$'\n'"replicaof 127.0.0.1 $1"
    await "$port" master_link_status:up
done
for port in "${@:4}"; do
    launch sentinel "$port" --sentinel <<CONF
sentinel monitor mymaster 127.0.0.1 $1 2
sentinel down-after-milliseconds mymaster 3000
sentinel failover-timeout mymaster 10000
CONF
done
for port in "${@:4}"; do
    await "$port" slaves=2,sentinels=3
done

echo "All are up. End the primary with \`kill $primary\`, and a few seconds later ask who leads:"
echo "$RUDDLE_BIN/ruddle-cli -p $4 SENTINEL GET-MASTER-ADDR-BY-NAME mymaster"
wait
