#!/bin/bash
# usage: tests/accuracy/coverage.sh SWEEP
# Counts the opcodes that a sweep gives a value, against those that llvm-exegesis runs here.
set -euo pipefail
sweep=$1 peer=${PEER:-llvm-exegesis-22}

# ours MODE: how many opcodes have a value.
ours() {
	awk -F'\t' -v mode="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		$at["mode"] == mode && $at["value"] != "" && !seen[$at["opcode"]]++ { count++ }
		END { print count + 0 }' "$sweep"
}

# theirs MODE: how many opcodes head a record with no error. A crash ends the count early.
theirs() {
	{ "$peer" -use-dummy-perf-counters -mode="$1" -repetition-mode=loop -opcode-index=-1 \
		2>/dev/null || echo "$peer ended with status $?" >&2; } | awk '
		/^ *instructions:/ { getline; opcode = $2; gsub(/\047/, "", opcode) }
		/^error: +\047\047$/ && !seen[opcode]++ { count++ }
		END { print count + 0 }'
}

compare() {
	awk -v mode="$1" -v target="$2" -v ours="$(ours "$1")" -v theirs="$(theirs "$1")" 'BEGIN {
		printf "opcodes with a value, %s: %d against the peer\047s %d, %.2f times (target %s)\n",
			mode, ours, theirs, theirs ? ours / theirs : 0, target }'
}

awk -F'\t' '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	$at["status"] != "skipped" { rows++ }
	$at["status"] == "error" {
		errors++
		print "error row: " $at["opcode"], $at["mode"], $at["config"], $at["reason"]
	}
	END { printf "error rows: %d of %d run, %.3f %% (target under 0.2 %%)\n", errors, rows,
		100 * errors / rows }' "$sweep"

if command -v "$peer" >/dev/null; then
	compare latency '2 or more'
	compare inverse_throughput 'above 1'
else
	echo "coverage against the peer: skipped, since $peer is not installed"
fi
