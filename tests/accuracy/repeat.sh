#!/bin/bash
# usage: [OPCODES=A,B] tests/accuracy/repeat.sh [SWEEP]
# Compares two sweeps, and a third that runs beside a busy loop. SWEEP serves as the first.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
scratch=$(mktemp -d)
busy_loop=
trap '[ -z "$busy_loop" ] || kill "$busy_loop"; rm -rf "$scratch"' EXIT

selection=(--all)
[ -z "${OPCODES:-}" ] || selection=(--opcode "$OPCODES")
exg-gen "${selection[@]}" --mode latency,throughput | exg-asm >"$scratch/encoded"

# compare TITLE FIRST SECOND AGREEMENT_TARGET NOISY_TARGET
compare() {
	awk -F'\t' -v title="$1" -v agreement="$4" -v noise="$5" '
		function larger(a, b) { return a > b ? a : b }
		FNR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{
			key = $at["opcode"] " " $at["mode"] " " $at["config"]
			status = $at["status"]; value = $at["value"]; spread = $at["spread"]
		}
		NR == FNR { if (status == "ok") { values[key] = value; spreads[key] = spread }; next }
		status == "noisy" { noisy++ }
		value != "" { measured++ }
		status == "ok" && key in values {
			both++
			gap = larger(value - values[key], values[key] - value)
			if (gap <= larger(spread + spreads[key], 0.03 * larger(value, values[key])))
				agreeing++
			else
				print "differs: " key ": " values[key] " against " value
		}
		END {
			printf "%s: %d of %d ok rows agree, %.2f %% (target %s)\n",
				title, agreeing, both, both ? 100 * agreeing / both : 0, agreement
			printf "%s: %d of %d rows are noisy, %.2f %% (%s)\n",
				title, noisy, measured, 100 * noisy / measured, noise
		}' "$2" "$3"
}

first=${1:-$scratch/first}
(($#)) || exg-run "$scratch/encoded" >"$first"
exg-run "$scratch/encoded" >"$scratch/second"
compare 'two sweeps' "$first" "$scratch/second" '99 %' 'target at most 3 %'

while :; do :; done &
busy_loop=$!
exg-run "$scratch/encoded" >"$scratch/busy"
compare 'beside a busy loop' "$first" "$scratch/busy" '98 %' 'no target'
