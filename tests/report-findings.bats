#!/usr/bin/env bats
# exg-report's findings, on tables that are typed here.
load helpers
load report

@test "unstable cases are shown by --unstable, and only there" {
	table 'opcode|mode|value|unstable' 'OR32rr|latency|3|1' 'IMUL64rr|latency|3|0' 'IMUL64rr|latency|9|0' \
		'VMULPSYrr|latency|9|0' >"$BATS_TEST_TMPDIR/in"
	run -0 exg-report --mcpu skylake --inconsistencies "$BATS_TEST_TMPDIR/in"
	[ "$(cells opcode_name <<<"$output")" = VMULPSYrr ]
	run -0 exg-report --mcpu skylake --unstable "$BATS_TEST_TMPDIR/in"
	[ "$(cells opcode_name <<<"$output")" = 'OR32rr IMUL64rr' ]
}

@test "the example confirms findings with a clock of its own" {
	need_command cc
	for _ in 1 2 3; do
		run -0 --separate-stderr "$ROOT/examples/confirm-findings.sh"
		other=$(awk '/^exg against/ { on = 1 } on && $1 == "IMUL64rr" { print $6 }' <<<"$output")
		if between 2.7 "$other" 3.3; then break; fi
	done
	between 2.7 "$other" 3.3
	[[ $output == *PAUSE*diagnosis* ]]
}
