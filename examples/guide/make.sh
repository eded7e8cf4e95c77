#!/usr/bin/env bash
# Teaches the memory server, and writes its guide to memory-server/ beside this script. Arguments go to `teach`.
# To keep the evidence small, it teaches three scenarios and explores only two tools.
# It needs `supervisor`, `jq`, and `mcp-server-memory` from npm's @modelcontextprotocol/server-memory.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

server=(--scratch --mcp mcp-server-memory --mcp-env 'MEMORY_FILE_PATH={scratch}/graph.jsonl')
supervisor discover "${server[@]}" --charter |
	jq '.manifestation_space[0].values = ["create_entities", "create_relations"]' >"$work/tools.json"
supervisor discover "${server[@]}" --charter --scenarios ../memory.scenarios.yaml >"$work/scenarios.json"
for charter in tools scenarios; do
	supervisor teach "${server[@]}" "$@" "$work/$charter.json" >"$work/$charter.jsonl"
done
supervisor pack --guide --notes notes.md -o . "$work"/*.jsonl
