#!/bin/sh
# A maintainer's round: read what the report says to fix, then check it by other means.
#
# The opcodes below led the findings of a whole sweep of a Zen 3:
#     exg-gen --all --mode latency,throughput | exg-asm | exg-run | exg-report --inconsistencies
# Ten are throughputs that the model takes for those of a plain addition, move or load: pause,
# writes to a segment register, fnstsw, popf, and xchg with memory, which is always locked.
# The last, from further down, is a latency. The register that cvtpi2ps merges into has no read
# advance, so the model charges it for the load.
#
# second-opinion.c times each again and shares nothing with exg. Where the last table shows a
# match, the finding stands on this machine. Where it does not, doubt the snippet before the
# model: the HTML report has it, with its command. IMUL64rr is there to check the second clock.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

{
	exg-gen --mode throughput \
		--opcode PAUSE,MOV32sr,MOV16sm,MOV64sr,FNSTSW16r,POPF64,POPF16,XCHG8rm,XCHG16rm,XCHG32rm
	exg-gen --mode latency --opcode MMX_CVTPI2PSrm,IMUL64rr --config 'src1->dst'
} | exg-asm | exg-run >"$work/exg.tsv"
exg-report --inconsistencies --format table "$work/exg.tsv"

cc -O2 -o "$work/second-opinion" "$(dirname "$0")/second-opinion.c"
"$work/second-opinion" >"$work/second.tsv"
printf '\nexg against the second opinion:\n'
exg-report --format table --against "$work/second.tsv" "$work/exg.tsv"
