#!/bin/bash
# usage: [LOOPS='NAME...'] tests/accuracy/capture-times.sh WORK_DIR
# Holds the live time of loops that are hard to count against each one's own clock. That is
# read in the same run, since a shared machine's speed drifts by more than the target between two.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
mkdir -p "$1"
program=$1/loops
# Unrolled, an iteration of the machine code would be several of the source's.
"${CC:-cc}" -O2 -g -pthread -fno-tree-vectorize -fno-unroll-loops -o "$program" \
	"$(dirname "$0")/capture-live/loops.c"

for loop in ${LOOPS:-$("$program")}; do
	exg-capture -- "$program" "$loop" >"$1/rows.tsv" 2>"$1/truth" || :
	awk -F'\t' -v loop="$loop" -v truth="$(head -n 1 "$1/truth")" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		!time && $at["name"] !~ /^(main|fill|link_nodes|sort_words)@/ && $at["observed"] {
			time = $at["nanoseconds"]
			if (split($at["phases"], phase, /[ :]/)) # the clock gives the mean of both
				time /= phase[2] + phase[4] * phase[1] / phase[3]
			error = $at["observed_error"] / $at["observed"]
		}
		END { print loop, truth, time + 0, error + 0 }' "$1/rows.tsv"
done | awk '
	{
		off = $3 / $2 - 1
		off = off < 0 ? -off : off
		within += off <= 0.1
		wrong += $3 && off > 0.25 && $4 <= 0.1
		if (off > 0.1 || ENVIRON["LOOPS"])
			printf "live time of %s: %s ns (error %.0f %%) for %s\n", $1, $3, 100 * $4, $2
	}
	END {
		printf "live times within 10 %% of their own clock: %d of %d (target 90 %%)\n", within, NR
		printf "firm live times that are off by over 25 %%: %d (target 0)\n", wrong
		exit within < 0.9 * NR || wrong
	}'
