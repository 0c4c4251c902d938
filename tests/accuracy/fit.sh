#!/bin/bash
# usage: tests/accuracy/fit.sh SWEEP...
# How much of a sweep gets a verdict, and what the mended model makes of its disagreements.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
frequencies=$(dirname "$0")/../../lib/model/frequencies.inc
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# fields KEY...: those members of each row of a JSON report on stdin, separated by tabs.
fields() {
	awk -v keys="$*" '
		BEGIN { count = split(keys, key, " ") }
		/^ *\{"cluster_id"/ {
			for (i = 1; i <= count; i++) {
				match($0, "\"" key[i] "\": \"[^\"]*")
				skip = length(key[i]) + 5
				printf "%s%s", substr($0, RSTART + skip, RLENGTH - skip), i < count ? "\t" : "\n"
			}
		}'
}

exg-fit "$@" >"$scratch/mended" 2>/dev/null
paste <(exg-report --format json "$@" | fields mode status bound src dst verdict) \
	<(exg-report --format json --model "$scratch/mended" "$@" | fields verdict why) | awk -F'\t' '
	$1 == "latency" && $2 == "ok" {
		latencies++
		bounds += $3 == "upper"
		unjudged += $3 == "upper" && $6 == "unknown"
		through_memory += $3 == "upper" && ($4 == "mem" || $5 == "mem")
	}
	{
		matched += $6 == "match"
		lost += $6 == "match" && $7 != "match"
		before += $6 ~ /^model-/
		after += $7 ~ /^model-/
		silent += $7 ~ /^model-/ && $8 == ""
	}
	END {
		printf "latency rows that are upper bounds: %d of %d, %.1f %%\n", bounds, latencies, 100 * bounds / latencies
		printf "upper bounds without a verdict: %d, %.1f %% of the latency rows; %d go through memory\n",
			unjudged, 100 * unjudged / latencies, through_memory
		printf "rows that stop matching when mended: %d of %d (target 0)\n", lost, matched
		printf "disagreements gone when mended: %d of %d, %.1f %%\n",
			before - after, before, before ? 100 * (before - after) / before : 100
		printf "disagreements left without a reason: %d (target 0)\n", silent
	}'
exg-fit --left "$@" | awk -F'\t' '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	{ count[$at["why"]]++ }
	END { for (why in count) print "left: " count[why] ", " why }' | sort -k2,2nr

# An opcode that stands in Debian's programs is one that compilers emit.
exg-report --inconsistencies --format json --rank impact --top 20 "$@" | awk -F'"' '
	NR == FNR { count = split($2, word, " "); for (i = 1; i < count; i += 2) emitted[word[i]]; next }
	$2 == "title" { split($4, word, "[ ,]"); findings++; real += word[1] in emitted || $4 == "the issue width" }
	END { printf "first findings about what compilers emit: %d of %d (target 18 of 20)\n", real, findings }
' "$frequencies" -

# A change of one sweep differs if the other has not the same new costs for the same opcodes.
[ $# -ge 2 ] || exit 0
changes() {
	exg-fit "$1" 2>/dev/null | awk -F'\t' '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ print $at["opcode"], $at["when"], $at["latency"], $at["advances"], $at["uops"], $at["resources"] "\t" $at["change"] }'
}
awk -F'\t' '
	{ change = (NR == FNR) " " $2; changes[change]; seen[$1]++; of[NR] = change; costs[NR] = $1 }
	END {
		for (i = 1; i <= NR; i++)
			if (seen[costs[i]] == 1)
				differing[of[i]]
		for (change in changes) {
			all++
			differ += change in differing
		}
		printf "changes that differ between two sweeps: %d of %d, %.1f %% (target under 2 %%)\n",
			differ, all, 100 * differ / all
	}' <(changes "$1") <(changes "$2")
