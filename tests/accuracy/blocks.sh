#!/bin/bash
# usage: [EVERY=N] [BLOCKS_TO=FILE] tests/accuracy/blocks.sh [DIRECTORY]
# Measures basic blocks of real programs twice: all those in DIRECTORY/*.hex, or every Nth.
# The first measurement is kept in BLOCKS_TO.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
blocks=${1:-${EXG_SHARED:-$(dirname "$0")/../../../shared}/blocks}
if [ ! -d "$blocks" ]; then
	echo "real blocks: skipped, since $blocks is missing"
	exit
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

exg-asm --hex "$blocks"/*.hex | awk -v every="${EVERY:-1}" '(NR - 1) % every == 0' >"$scratch/encoded"
exg-run "$scratch/encoded" >"$scratch/first"
exg-run "$scratch/encoded" >"$scratch/second"
[ -z "${BLOCKS_TO:-}" ] || cp "$scratch/first" "$BLOCKS_TO"

awk -F'\t' '
	FNR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	NR == FNR {
		blocks++
		if ((first[FNR] = $at["value"]) != "") {
			valued++
			next
		}
		cause = $at["reason"]
		sub(/( address 0x| \(SIG|,? at offset).*/, "", cause)
		causes[cause]++
		next
	}
	first[FNR] != "" && $at["value"] != "" {
		repeated += $at["value"] >= 0.97 * first[FNR] && $at["value"] <= 1.03 * first[FNR]
	}
	END {
		for (cause in causes)
			print "blocks without a value: " causes[cause] ", " cause
		printf "real blocks with a value: %d of %d, %.1f %% (target 98 %%)\n",
			valued, blocks, 100 * valued / blocks
		printf "real blocks that repeat within 3 %%: %d of %d, %.1f %% (target 95 %%)\n",
			repeated, valued, 100 * repeated / valued
	}' "$scratch/first" "$scratch/second"
