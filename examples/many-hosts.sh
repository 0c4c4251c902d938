#!/usr/bin/env bash
# Measures one encoded table on many machines, and reports on all of them at once.
#
#   exg-gen --opcode 'VMUL*' | exg-asm >snippets.tsv
#   many-hosts.sh hosts.txt snippets.tsv --format html >report.html
#
# hosts.txt has one ssh destination a line, and the hosts need only exg-run. SSH and EXG_RUN
# replace those two commands. Further arguments go to exg-report.
# Every row names the CPU that ran it, so clusters and verdicts keep the machines apart.
set -euo pipefail

if (($# < 2)); then
	echo "usage: ${0##*/} HOSTS SNIPPETS [exg-report options]" >&2
	exit 2
fi
measured=$(mktemp)
trap 'rm -f "$measured"' EXIT

# parallel keeps each host's output together. A host that fails does not stop the others.
status=0
run_there=$(printf '%q' "${EXG_RUN:-exg-run}")
SNIPPETS=$2 parallel --jobs 0 --keep-order --no-run-if-empty --trim lr --arg-file "$1" \
	"${SSH:-ssh} -- {} $run_there <\"\$SNIPPETS\"" >"$measured" || status=1
exg-cluster "$measured" | exg-report "${@:3}"
exit "$status"
