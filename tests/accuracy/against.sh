#!/bin/bash
# usage: tests/accuracy/against.sh [RUNS]
# How often a program that is compared with itself shows a change. Prints each that did.
set -euo pipefail
runs=${1:-20}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
seq 1 400000 | shuf --random-source=/usr/bin/bash >"$work/numbers"
programs=('gzip -9 -c' 'xz -1 -c' 'sort --parallel=1 -n' 'bzip2 -c')

changed=0
for ((run = 0; run < runs; run++)); do
	read -ra program <<<"${programs[run % ${#programs[@]}]}"
	exg --save "$work/old.tsv" -- "${program[@]}" "$work/numbers" >/dev/null 2>&1
	exg --against "$work/old.tsv" -- "${program[@]}" "$work/numbers" >"$work/answer" 2>/dev/null
	grep -q '^The whole run' "$work/answer"
	! grep -E 'times (faster|slower)' "$work/answer" || changed=$((changed + 1))
done
echo "A program compared with itself showed a change in $changed of $runs runs (target: 1 of 20)"
((changed * 20 <= runs))
