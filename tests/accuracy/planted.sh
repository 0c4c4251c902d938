#!/bin/bash
# Scores exg on the programs in planted/: the cause that it names for the hottest loop, the time
# that it gives, and the gain that it promises, against each program's own clock and its fix.
# usage: planted.sh [PROGRAM.c ...]    by default all; those in held-out/ were not developed on
set -euo pipefail

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
PATH=${EXG_BIN:-$root/build/bin}:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- "$root"/tests/accuracy/planted/*/*.c

# A cause that gains less than this share when it is fixed costs nothing on this CPU.
least_gain=0.15

for source; do
	"${CC:-cc}" -O2 -g -pthread -o "$work/program" "$source"
	read -r _ cause _ <"$source"
	printf '%s %s %s %s ' "$(basename "$source" .c)" "${cause%:}" "$("$work/program" slow)" \
		"$("$work/program" fixed)"
	exg --format json -- "$work/program" slow 2>/dev/null | jq -r '
		(map(select(.cause != null)) | first) as $loop |
		[$loop.cause, $loop.nanoseconds, $loop.parts[0].gain] |
		map(if . == null or . == "" then "-" else . end) | join(" ")' || echo
done | awk -v least_gain=$least_gain '
	function off(a, b) { return a > b ? a - b : b - a }
	function score(what, hits, all, target) {
		printf "planted: %s: %d of %d (target: %d %%)\n", what, hits, all, target
		failed += hits < target / 100 * all
	}
	{
		gain = 1 - $4 / $3
		error = $6 > 0 ? off($6 / $3, 1) : ""
		printf "planted: %-11s %-16s named %-16s %8.3f ns, given %8s; gains %3.0f %%, promised %3.0f %%%s\n",
			$1, $2, $5, $3, $6, 100 * gain, 100 * $7, gain < least_gain ? " (harmless here)" : ""
		timed += error != "" && error <= 0.1
		wrong += error != "" && error > 0.25
		if (gain < least_gain)
			next
		harmful++
		named += $5 == $2
		kept += $7 != "-" && off($7, gain) <= 0.15
	}
	END {
		score("the cause is named", named, harmful, 90)
		score("the time is within 10 %", timed, NR, 90)
		score("no time is off by over 25 %", NR - wrong, NR, 100)
		score("the promised gain is within 15 points", kept, harmful, 80)
		exit failed > 0
	}'
