#!/bin/bash
# usage: tests/accuracy/mended.sh SWEEP BLOCKS
# Fits the model to a sweep of all three modes, and simulates measured blocks of real programs,
# which the fit never sees, on the stock and on the mended model.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
sweep=${1:?usage: $0 SWEEP BLOCKS} blocks=${2:?usage: $0 SWEEP BLOCKS}

if [ ! -s "$blocks" ]; then
	echo "mended model: skipped, since there are no measured blocks"
	exit
fi
mended=$(mktemp)
trap 'rm -f "$mended"' EXIT
exg-fit "$sweep" >"$mended"

# Prints the number of blocks, and their mean and median error in percent.
error() {
	exg-report --summary --simulate --format csv "$@" "$blocks" | awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		NR == 2 { print $at["compared"], $at["mean_error_percent"], $at["median_error_percent"] }'
}

stock=$(error) after=$(error --model "$mended")
awk '{
	printf "error of the stock model on %d real blocks: mean %.1f %%, median %.1f %%\n", $1, $2, $3
	printf "error of the mended model on %d real blocks: mean %.1f %%, median %.1f %%\n", $4, $5, $6
	printf "mended over stock mean error: %.2f (target 0.50)\n", $5 / $2
}' <<<"$stock $after"
