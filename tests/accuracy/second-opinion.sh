#!/bin/bash
# usage: tests/accuracy/second-opinion.sh <LIST
# Times the throughput of each instruction with examples/second-opinion.c, which shares no code
# with exg. LIST has an opcode, a tab and the published AT&T example on each line. Prints the
# opcode and its cycles, for those that could be timed on a quiet core.
#
# The example is timed as it stands, and as eight copies with destinations of their own. Short
# instructions are also timed with idle prefixes, lest the decoders set the pace. The fastest
# counts, as in the published tables.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

while IFS=$'\t' read -r opcode example; do
	case $opcode in
	WR?SBASE* | WRPKRU* | ENTER | LEAVE* | J* | LOOP*) continue ;; # they would wreck the timer
	esac
	if as -o /dev/null <<<"$example" 2>/dev/null; then
		printf '%s\t%s\n' "$opcode" "$example"
	fi
done | awk -F'\t' '
	function experiment(count, body) {
		printf "X(%d, \"%s\", THROUGHPUT, %d, \"%s\", \"%s\") \\\n", ++number, $1, count,
			$2 ~ /%k/ ? "kxnorq %k0, %k0, %k1; kxnorq %k0, %k0, %k2; kxnorq %k0, %k0, %k3" : \
			$2 ~ /%mm/ ? "pxor %mm1, %mm1; pxor %mm2, %mm2" : "", body
	}
	# Another register of the same kind, or another address; the timer leaves these free.
	function other(operand, i,   names) {
		if (operand == "(%rsi)") return 64 * i operand
		if (operand ~ /^%[xyz]mm/) return substr(operand, 1, 4) (7 + i)
		if (operand ~ /^%mm/) return "%mm" (3 + i % 5)
		if (operand ~ /^%k/) return "%k" (4 + i % 4)
		if (operand == "%rbx") split("rbp rdi r8 r9 r10 r11 r12 r13", names, " ")
		if (operand == "%ebx") split("ebp edi r8d r9d r10d r11d r12d r13d", names, " ")
		if (operand == "%bx") split("bp di r8w r9w r10w r11w r12w r13w", names, " ")
		if (operand == "%bl") split("bpl dil r8b r9b r10b r11b r12b r13b", names, " ")
		return i in names ? "%" names[i] : operand
	}
	function copies(prefixes,   text, masking, body, i) {
		masking = match($2, / \{%k.*/) ? substr($2, RSTART) : ""
		text = substr($2, 1, length($2) - length(masking))
		match(text, /[^ ]+$/)
		for (i = 1; i <= 8; i++)
			body = body prefixes substr(text, 1, RSTART - 1) other(substr(text, RSTART), i) masking "; "
		return body
	}
	BEGIN { print "#define EXPERIMENTS(X) \\" }
	{ experiment(1, $2); experiment(8, copies("")) }
	$2 !~ /%[xyz]?mm|%k/ { experiment(8, copies(".byte 0x3e, 0x3e, 0x3e; ")) }
	END { print "" }' >"$work/list.h"

grep -q '^X' "$work/list.h" || exit 0
cc -O1 -Wa,--no-warn -DLIST="\"$work/list.h\"" -o "$work/timer" \
	"$(dirname "$0")/../../examples/second-opinion.c"
"$work/timer" | awk -F'\t' '
	NR == 1 { next }
	$5 != "ok" { noisy[$1] = 1 }
	!($1 in fastest) || $4 < fastest[$1] { fastest[$1] = $4 }
	END { for (opcode in fastest) if (!(opcode in noisy)) print opcode "\t" fastest[opcode] }'
