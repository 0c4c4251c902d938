#!/bin/bash
# uops.sh [REFERENCE_DIR]: uops mode against published counts and ports, and against the measured
# throughput of random mixes. Lists every miss, and exits 1 when a figure misses its target.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
PATH=${EXG_BIN:-$here/../../build/bin}:$PATH
references=${1:-${EXG_SHARED:-$here/../../../shared}/reference}
seed=${EXG_SEED:-1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0

exg-run --probe >"$work/probe"
fact() {
	sed -n "s/^$1: *//p" "$work/probe"
}
cpu=$(exg-asm <<<nop | exg-run --wait 0 | awk -F'\t' 'NR == 1 { while ($++i != "cpu"); } NR == 2 { print $i }')

# run_awk SCRIPT ARGUMENT...: every script reads its tables through columns.awk.
run_awk() {
	awk -F'\t' -f "$here/uops/columns.awk" -f "$here/uops/$1.awk" "${@:2}"
}

# Nothing is published for Zen 5, whose one-uop instructions are taken to be those of Zen 4.
reference=$references/$cpu.tsv only_single=0
[ "$cpu" != znver5 ] || reference=$references/znver4.tsv only_single=1
if [ -r "$reference" ]; then
	run_awk firm only_single=$only_single "$reference" >"$work/firm"
	tail -n +2 "$work/firm" | cut -f1 | grep -Fxf <(exg-gen --list) >"$work/opcodes"
else
	echo "uops: $reference is missing, so only the mixes are judged"
	exg-gen --list | grep -E '^(V.*Yr[ri]*|[A-Z]+(32|64)r[ri]?8?)$' >"$work/opcodes"
fi

exg-gen --mode uops --opcode - <"$work/opcodes" | exg-asm >"$work/snippets"
exg-run --mode uops --method clock "$work/snippets" >"$work/inferred"

if [ -r "$reference" ]; then
	run_awk published "$work/inferred" "$work/firm" || failed=1
	if [ "$(fact 'uops method')" = pmu ]; then
		exg-run --mode uops "$work/snippets" >"$work/counted"
		run_awk published "$work/counted" "$work/firm" || failed=1
	fi
fi

exg-run --mode uops --method clock --mcpu x86-64-v3 "$work/snippets" >"$work/unlisted"
run_awk unlisted "$work/inferred" "$work/unlisted" || failed=1

# The probe gives up on a core that stays shared.
for _ in 1 2 3 4 5; do
	[[ $(fact 'port streams') == not* ]] || break
	exg-run --probe >"$work/probe"
done
if [[ $(fact 'port streams') != *=* ]]; then
	echo "uops: no mixes; port streams: $(fact 'port streams')"
	exit 1
fi
run_awk mixes seed="$seed" width="$(fact 'dispatch width')" rates="$(fact 'port streams')" \
	predictions="$work/predicted" "$work/inferred" |
	exg-asm >"$work/encoded"
exg-run --mode throughput "$work/encoded"{,,} >"$work/mixes"
run_awk predicted "$work/mixes" "$work/predicted" || failed=1
exit "$failed"
