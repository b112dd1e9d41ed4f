#!/usr/bin/env bash
# Starts three web workers and a queue's worker on one folder, until Ctrl-C.
# Usage: start.sh [PORT]. It needs the packages ruddle and gunicorn. DATA may name the folder.
set -euo pipefail
cd "$(dirname "$0")"
address=127.0.0.1:${1:-8000}

# shellcheck disable=SC2046 # One word for each process.
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
python -m gunicorn --workers 3 --bind "$address" --no-control-socket web:app &
python worker.py &

cat <<TEXT
Try these, and kill any of the workers in between:
  curl -d 'to be or not to be' $address
  curl $address
  python $PWD/cron.py
TEXT
wait
