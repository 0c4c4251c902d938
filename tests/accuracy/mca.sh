#!/bin/bash
# usage: [CPUS='CPU ...'] tests/accuracy/mca.sh [EVERY]
# Holds exg-report --simulate against llvm-mca on every EVERYth real basic block (default 40).
set -euo pipefail

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
blocks=${EXG_SHARED:-$root/../shared}/blocks
PATH=${EXG_BIN:-$root/build/bin}:$PATH
peer=llvm-mca-$(exg-report --version | sed -n 's/.*LLVM \([0-9]*\)\..*/\1/p')

if [ ! -d "$blocks" ] || ! command -v "$peer" >/dev/null; then
	echo "simulation: skipped: needs $blocks and $peer"
	exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Both tools get the same text. The rows need a value to be judged, and any will do.
awk -v every="${1:-40}" 'NR % every == 0' "$blocks"/*.hex | exg-asm --hex | awk -F'\t' '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	$at["status"] == "ok" { print "# LLVM-MCA-BEGIN b" NR "\n" $at["asm"] "\n# LLVM-MCA-END" }
' >"$work/blocks.s"
exg-asm "$work/blocks.s" | sed '1s/$/\tvalue/; 1!s/$/\t1/' >"$work/rows"

# Each block's name, and its cycles an iteration from the end of the 40th to that of the 100th.
peer_cycles() {
	"$peer" -mtriple=x86_64 -mcpu="$1" -all-views=false -json -timeline -timeline-max-cycles=0 \
		-timeline-max-iterations=100 "$work/blocks.s" | awk -F'[":, ]+' '
		function finish() {
			if (count)
				print name, (retired[count] - retired[count * 40 / 100]) / 60
			count = 0
		}
		$2 == "Name" { finish(); name = $3 }
		$2 == "CycleRetired" { retired[++count] = $3 }
		END { finish() }'
}

status=0
for cpu in ${CPUS:-skylake-avx512 znver3 alderlake}; do
	peer_cycles "$cpu" >"$work/peer"
	exg-report --simulate --mcpu "$cpu" --mode throughput --format json "$work/rows" |
		jq -r '.rows[] | "\(.name) \(.model)"' |
		awk -v cpu="$cpu" -v peer="$peer" '
			NR == FNR { cycles[$1] = $2; total++; next }
			($2 - cycles[$1]) ^ 2 < 0.001 ^ 2 { equal++; next }
			shown++ < 10 { print "simulation: " $1 " takes " $2 ", not " cycles[$1] }
			END {
				printf "simulation: %s: %d of %d blocks take the cycles of %s (target: all)\n",
					cpu, equal, total, peer
				exit !total || equal != total
			}' "$work/peer" - || status=1
done
exit $status
