#!/bin/bash
# usage: [OPCODES=A,B] tests/accuracy/repeat.sh [SWEEP AGAIN]
# Compares two sweeps, and a third that runs beside a busy loop. Those given serve as the two.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
scratch=$(mktemp -d)
busy_loop=
trap '[ -z "$busy_loop" ] || kill "$busy_loop"; rm -rf "$scratch"' EXIT

selection=(--all)
[ -z "${OPCODES:-}" ] || selection=(--opcode "$OPCODES")
exg-gen "${selection[@]}" | exg-asm >"$scratch/encoded"

# compare TITLE FIRST SECOND
compare() {
	awk -F'\t' -v title="$1" -f "$(dirname "$0")/agreement.awk" "$2" "$3"
}

first=${1:-$scratch/first} second=${2:-$scratch/second}
(($#)) || exg-run "$scratch/encoded" >"$first"
(($# > 1)) || exg-run "$scratch/encoded" >"$second"
compare 'two sweeps' "$first" "$second"

while :; do :; done &
busy_loop=$!
exg-run --mode latency,throughput "$scratch/encoded" >"$scratch/busy"
compare 'beside a busy loop' "$first" "$scratch/busy"
