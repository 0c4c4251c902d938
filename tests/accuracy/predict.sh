#!/bin/bash
# usage: [ABLATE=1] tests/accuracy/predict.sh BLOCKS [COSTS]
# Holds exg-info's blind prediction against measured blocks, such as blocks.sh keeps. The costs of
# their opcodes and the probes are measured first, unless COSTS has them. With ABLATE, each of the
# simulator's mechanisms is then switched off in turn. The simulator was developed on the odd blocks
# of exg-asm's table, so only the even ones are scored.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
blocks=${1:?usage: $0 BLOCKS [COSTS]}

if [ ! -s "$blocks" ]; then
	echo "prediction: skipped, since there are no measured blocks"
	exit
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
costs=${2:-$work/costs}
if [ ! -s "$costs" ]; then
	{
		exg-info --opcodes "$blocks" | exg-gen --shapes --opcode -
		exg-info --probes
	} | exg-asm | exg-run >"$costs"
fi

# error COLUMN TABLE: the count of blocks, their mean error, and the share within 10 %. The
# explanations are of the code alone, so that no column can have seen a block's time.
error() {
	awk -F'\t' -v column="$1" '
		FNR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		NR == FNR { if ($at["status"] == "ok") time[$at["name"]] = $at["value"]; next }
		$at["name"] in time {
			miss = $at[column] / time[$at["name"]] - 1
			miss = miss < 0 ? -miss : miss
			count++; sum += miss; near += miss <= 0.1
		}
		END { printf "%d %.2f %.1f\n", count, 100 * sum / count, 100 * near / count }
	' "$blocks" "$2"
}

awk -F'\t' -v OFS='\t' '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
	NR > 1 { $at["value"] = "" }
	NR % 2 { print }' "$blocks" >"$work/code"
exg-info --explain --format tsv --measured "$costs" "$work/code" >"$work/all"
read -r count mean near < <(error predicted "$work/all")
echo "prediction of $count real blocks: mean error $mean % (target 6 %), $near % within 10 % (target 85 %)"

# without MECHANISM PROBES VALUE: those probes get the value of a core that lacks the mechanism.
without() {
	awk -F'\t' -v OFS='\t' -v probes="^probe:($2)\$" -v value="$3" '
		$1 == "opcode" { for (i = 1; i <= NF; i++) at[$i] = i }
		$at["name"] ~ probes { $at["value"] = value; $at["status"] = value == "" ? "skipped" : "ok" }
		{ print }' "$costs" >"$work/fewer"
	exg-info --explain --format tsv --measured "$work/fewer" "$work/code" >"$work/without"
	show "$1" predicted "$work/without"
}

show() {
	error "$2" "$3" | awk -v what="$1" '{ printf "prediction without %s: %s %%, %s %%\n", what, $2, $3 }'
}

if [ -n "${ABLATE:-}" ]; then
	show 'the scheduler' limit_cycles "$work/all"
	without 'fetch by length' 'fetch-([4-9]|16|20)' ''
	without 'port conflicts' dependent ''
	without 'fused moves' move-and-add ''
	without "the vector unit's width" vector-slot ''
	without 'the reorder buffer' broken-chain 0.001
	without 'shared address units' 'accesses-.' ''
	without 'conflicts of loads' load-and-use ''
	without 'narrow stores' commit-byte ''
	without 'the commit of stores' 'commit-.*' 0
	without 'stores that grow the stack' fresh-stack ''
	without 'the stack engine' 'sync-.*' ''
	without 'renamed reloads' stack-reload 100
	without 'updates amid other work' update ''
	without 'reloads whose address was written' moved-update ''
	without 'blocked loads' blocked-load ''
	without 'free merges of scalars' scalar-merge ''
	without 'any probe' '.*' ''
fi
awk -v mean="$mean" -v near="$near" 'BEGIN { exit mean > 6 || near < 85 }'
