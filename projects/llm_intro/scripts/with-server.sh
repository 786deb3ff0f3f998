#!/usr/bin/env bash
# Runs a command beside an Ollama server of its own.
set -euo pipefail

export OLLAMA_HOST="127.0.0.1:$((20000 + RANDOM % 10000))"
ollama serve >/dev/null 2>&1 &
server=$!
trap 'kill "$server"' EXIT

until ollama list >/dev/null 2>&1; do
  kill -0 "$server"
  sleep 0.5
done
"$@"
