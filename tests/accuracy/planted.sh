#!/bin/bash
# Scores exg on the programs in planted/: the cause that it names for the hottest loop, the time
# that it gives, and the gain that it promises, against each program's own clock and its fix.
# usage: planted.sh [PROGRAM.c ...]    by default all; those in held-out/ were not developed on
#
# What a fix gains on this CPU decides what the right answer is. Under 15 %, the planted cause is
# harmless here, and a stall must not be named. Under 50 %, a stall is not the largest part, so it
# must be one of the parts. Otherwise it must be the cause.
set -euo pipefail

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
PATH=${EXG_BIN:-$root/build/bin}:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- "$root"/tests/accuracy/planted/*/*.c

# The median of three pairs of runs, since a busy machine may slow either.
real_gain() {
	for _ in 1 2 3; do
		echo "$("$work/program" slow 0.04) $("$work/program" fixed 0.04)"
	done | awk '{ printf "%.6f\n", 1 - $2 / $1 }' | sort -n | sed -n 2p
}

for source; do
	"${CC:-cc}" -O2 -g -pthread -o "$work/program" "$source"
	read -r _ cause _ <"$source"
	cause=${cause%:}
	answer=$(exg --format json -- "$work/program" slow 0.7 2>"$work/errors" |
		jq -r --arg cause "$cause" '
			(map(select(.parts | length > 0)) | first) as $loop |
			($loop.parts // [] | map(select(.cause == $cause)) | first) as $part |
			[$loop.cause, $loop.nanoseconds, $part.cycles, $part.gain] |
			map(if . == null or . == "" then "-" else . end) | join(" ")') || :
	# While exg holds one thread, the other has their line to itself, which its own clock shows.
	[ "$cause" != sharing ] || "$work/program" slow 0.7 >"$work/errors"
	own=$(grep -Em1 '^[0-9.]+$' "$work/errors") || cat "$work/errors" >&2
	echo "$(basename "$source" .c) $cause $(real_gain) ${own:--} ${answer:-- - - -}"
done | awk '
	function off(a, b) { return a > b ? a - b : b - a }
	function score(what, hits, all, target) {
		printf "planted: %s: %d of %d (target: %d %%)\n", what, hits, all, target
		failed += hits < target / 100 * all
	}
	{
		name = $1; planted = $2; gain = $3; own = $4
		named = $5; given = $6; has_part = $7 != "-"; promised = $8
		is_stall = planted !~ /^(chain|memory-chain|ports|divider|dispatch|fetch|calls)$/
		if (gain !~ /^-?[0-9]/ || gain >= 1) # the compiler has left nothing to time
			verdict = "BROKEN"
		else if (gain < 0.15)
			verdict = !is_stall ? "harmless" : named == planted ? "WRONG" : "right"
		else if (gain < 0.5 && is_stall)
			verdict = has_part ? "right" : "WRONG"
		else
			verdict = named == planted ? "right" : "WRONG"
		printf "planted: %-11s %-16s named %-16s %-8s %8.3f ns, given %8.3f;", name, planted,
			named, verdict, own, given
		printf " gains %3.0f %%, promised %3.0f %%\n", 100 * gain, 100 * promised

		judged += verdict != "harmless"
		right += verdict == "right"
		is_timed = given + 0 > 0 && own + 0 > 0
		near += is_timed && off(given / own, 1) <= 0.1
		far += is_timed && off(given / own, 1) > 0.25
		harmful += gain >= 0.15
		kept += gain >= 0.15 && promised != "-" && off(promised, gain) <= 0.15
	}
	END {
		score("the cause is right", right, judged, 90)
		score("the time is within 10 %", near, NR, 90)
		score("no time is off by over 25 %", NR - far, NR, 100)
		score("the promised gain is within 15 points", kept, harmful, 80)
		exit failed > 0
	}'
