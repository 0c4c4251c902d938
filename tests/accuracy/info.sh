#!/bin/bash
# Holds exg-info against llvm-mca-22 on the instructions of real basic blocks.
# usage: info.sh [EVERY]    takes every EVERYth block; all of them by default
set -euo pipefail

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
blocks=${EXG_SHARED:-$root/../shared}/blocks
PATH=${EXG_BIN:-$root/build/bin}:$PATH
every=${1:-1}

if [ ! -d "$blocks" ] || ! command -v llvm-mca-22 >/dev/null ||
	[[ $(exg-info --version) != *'LLVM 22.'* ]]; then
	echo "info: skipped: needs $blocks, llvm-mca-22 and a build with LLVM 22"
	exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The rows of either tool's table, with one space between words.
cells() {
	awk 'in_table && NF { $1 = $1; print } /^\[1\] .*Instructions:$/ { in_table = 1 }'
}

awk -v every="$every" 'NR % every == 0 { gsub(/../, "0x& "); print }' "$blocks"/*.hex |
	llvm-mc-22 --disassemble -triple=x86_64 | sed 's/#.*//' >"$work/blocks.s"

status=0
for cpu in znver4 skylake alderlake; do
	llvm-mca-22 -mtriple=x86_64 -mcpu=$cpu -instruction-tables=full -resource-pressure=false \
		-show-barriers "$work/blocks.s" 2>/dev/null | cells >"$work/peer"
	exg-info --mcpu $cpu --full --barriers "$work/blocks.s" | cells >"$work/ours"
	total=$(wc -l <"$work/peer")
	equal=$(paste -d '\n' "$work/peer" "$work/ours" |
		awk 'NR % 2 { peer = $0; next } $0 == peer { equal++ } END { print equal + 0 }')
	echo "info: $cpu: $equal of $total instructions equal llvm-mca's (target: all)"
	diff "$work/peer" "$work/ours" | head -20 && [ "$total" -gt 0 ] || status=1
done
exit $status
