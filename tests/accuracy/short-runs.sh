#!/bin/bash
# usage: [RUNS=N] tests/accuracy/short-runs.sh
# How often a short run in uops mode, the one that needs a quiet core most, has a noisy row.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
runs=${RUNS:-90} noisy=0
table=$(exg-gen --mode uops --opcode ADD32rr,IMUL64rr,MOV64rm,MOV64mr,MULPSrr,PSHUFBrr | exg-asm)

for ((run = 0; run < runs; run++)); do
	[[ $(exg-run <<<"$table" 2>&1 >/dev/null) != *noisy* ]] || noisy=$((noisy + 1))
done
echo "short runs with a noisy row: $noisy of $runs (target at most 1 in 30)"
((30 * noisy <= runs))
