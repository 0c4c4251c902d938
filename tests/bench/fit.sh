#!/usr/bin/env bash
# How long a fit takes beside a plain report of the same rows, and how findings grow with the cases.
set -euo pipefail

PATH=${EXG_BIN:-build/bin}:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

seconds() {
	command time -o "$scratch/time" -f %e "$@" >/dev/null 2>&1
	cat "$scratch/time"
}

# Real snippets with made-up values, most of which disagree: more work than any real sweep.
exg-gen --all --mcpu znver3 | exg-asm --mcpu znver3 | awk -F'\t' -v OFS='\t' '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0, "value", "ports", "method", "cpu"; next }
	$at["status"] != "ok" { print $0, "", "", "", "znver3"; next }
	$at["mode"] == "uops" { print $0, 1 + length($1) % 2, "FP0+FP1=1", "inferred", "znver3"; next }
	{ print $0, 1 + length($1) % 5, "", "clock", "znver3" }' >"$scratch/sweep"
echo "fit of a Zen 3 sweep: $(seconds exg-fit "$scratch/sweep") s (target 2 s);" \
	"its plain report: $(seconds exg-report "$scratch/sweep") s"

for cases in 20000 80000; do
	awk -v cases="$cases" 'BEGIN {
		print "opcode,mode,config,value,cpu"
		for (i = 0; i < cases; i++) printf "%s,latency,c%d,%d,skylake\n", i % 2 ? "OR32rr" : "AND32rr", i, 2 + i % 50
	}' >"$scratch/class"
	echo "findings of $cases cases of one class: $(seconds exg-report --inconsistencies "$scratch/class") s"
done
