#!/bin/bash
# usage: tests/accuracy/counters.sh SWEEP
# Where a sweep was counted, holds it against the clock and against inference.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH

if ! grep -q $'\tpmu\t' "$1"; then
	echo "counters against the clock: skipped, since this machine has none"
	exit
fi
exg-gen --all | exg-asm | exg-run --method clock |
	awk -F'\t' -v title='counters against the clock' -f "$(dirname "$0")/agreement.awk" "$1" -
