#!/bin/bash
# usage: [PARTS='long heap'] tests/accuracy/capture-cost.sh WORK_DIR
# What exg-capture costs a program of half a minute, and what it makes of a heap of 8 GiB.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
work=$1 status=0
mkdir -p "$work"
"${CC:-cc}" -O2 -g -o "$work/heap" "$(dirname "$0")/capture-live/heap.c"

# capture MIB MILLIONS: prints what the program prints; then the live nanoseconds of its loop, the
# CPU seconds that exg-capture finds to be the program's own, and the table's bytes.
capture() {
	exg-capture -- "$work/heap" "$@" 2>&1 >"$work/rows.tsv" | tr '\n' ' '
	awk -F'\t' -v bytes="$(wc -c <"$work/rows.tsv")" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$at["function"] == "probe" { print $at["nanoseconds"] + 0, $at["run_seconds"], bytes }' "$work/rows.tsv"
}

# The machine's speed may drift between two runs by more than the target, so the one run's wall
# clock is held against its CPU time, less that of the stops.
long() {
	local nanoseconds
	read -r nanoseconds _ < <("$work/heap" 64 2)
	capture 64 "$(awk -v ns="$nanoseconds" 'BEGIN { printf "%d", 30000 / ns }')" | awk '{
		printf "slowdown of a program of %.0f s: %.1f %% (target under 10 %%)\n", $5, 100 * ($3 / $5 - 1)
		exit $3 > 1.1 * $5
	}'
}

heap() {
	if (($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) < 10 << 20)); then
		echo 'heap of 8 GiB: skipped, for lack of memory'
		return
	fi
	capture 8192 5 | awk '{
		printf "heap of 8 GiB: a read takes %s ns for its own %s (target within 10 %%); %.1f s added; a table of %.1f MiB\n",
			$4, $1, $3 - $5, $6 / 1048576
		exit $4 < 0.9 * $1 || $4 > 1.1 * $1
	}'
}

[[ ${PARTS:-long} != *long* ]] || long || status=1
[[ ${PARTS:-heap} != *heap* ]] || heap || status=1
exit $status
