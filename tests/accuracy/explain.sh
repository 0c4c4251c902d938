#!/bin/bash
# Holds the limit and the blind prediction of exg-info --explain against the true time of each
# captured kernel.
# usage: explain.sh KERNELS    the measured.tsv that capture.sh leaves
set -euo pipefail

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
PATH=${EXG_BIN:-$root/build/bin}:$PATH

if [ ! -s "$1" ]; then
	echo "explain: skipped: capture.sh left no $1"
	exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each row's name carries its kernel, build and true time through exg-info.
awk -F'\t' -v OFS='\t' '
	$1 == "opcode" || NR == 1 { delete at; for (i = 1; i <= NF; i++) at[$i] = i; print; next }
	{ $at["name"] = $at["function"] " " $at["build"] " " $at["truth"]; print }' "$1" >"$work/loops.tsv"
{
	exg-info --opcodes "$work/loops.tsv" | exg-gen --shapes --opcode -
	exg-info --probes
} | exg-asm | exg-run >"$work/costs.tsv"

exg-info --explain --format tsv --measured "$work/costs.tsv" "$work/loops.tsv" | awk -F'\t' '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	{
		count = split($at["name"], words, " ")
		if (!(truth = words[count]))
			next
		bound = $at["limit_cycles"]
		all++
		miss = $at["predicted"] / truth - 1
		misses += miss = miss < 0 ? -miss : miss
		predicted += miss <= 0.1
		modelled += $at["limit_basis"] == "model"
		if (bound != "" && bound >= 0.9 * truth && bound <= 1.1 * truth)
			near++
		else
			printf "explain: missed: %s %s: %s %.2f, truly %.2f\n", words[1], words[2], $at["limit"], bound, truth
	}
	END {
		printf "explain: %d of %d bounds (%.0f %%) are within 10 %% of the truth (target: 80 %%)\n", near, all, 100 * near / all
		printf "explain: %d blind predictions are; their mean error is %.1f %%\n", predicted, 100 * misses / all
		printf "explain: %d bounds rest on a cost that was not measured\n", modelled
		exit near < 0.8 * all
	}'
