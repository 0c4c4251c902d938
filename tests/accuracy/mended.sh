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

# Prints a line for each block that has a value: the model's error as a share of that.
errors() {
	exg-report --simulate --format json "$@" "$blocks" | awk '
		function number(key) {
			return match($0, "\"" key "\": [0-9][^,]*") ? substr($0, RSTART + length(key) + 4) + 0 : 0
		}
		/"status": "ok"/ && /"bound": "exact"/ && number("value") && number("model") {
			print sqrt((number("model") / number("value") - 1) ^ 2)
		}'
}

paste <(errors) <(errors --model "$mended") | awk '
	{ stock += $1; mended += $2; better += $2 < $1 - 0.01; worse += $2 > $1 + 0.01 }
	END {
		printf "mean error on %d real blocks: stock model %.1f %%, mended %.1f %%\n",
			NR, 100 * stock / NR, 100 * mended / NR
		printf "blocks that the mended model predicts better: %d; worse: %d\n", better, worse
		printf "mended over stock mean error: %.2f (target 0.50)\n", mended / stock
	}'
