#!/usr/bin/env bats
# exg-report's findings, on tables that are typed here.
load helpers
load typed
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

# Enough wrong throughputs, each of another size, for more findings than a terminal shows.
many_findings() {
	exg-gen --list --opcode 'VP[A-M]*Yrr' | awk -v OFS='\t' '
		NR == 1 { print "opcode", "mode", "value", "cpu" } { print $1, "throughput", 20 + 5 * NR, "skylake" }'
}

@test "a terminal shows the first 20 findings in 80 columns, and says how to get the rest" {
	many_findings >"$BATS_TEST_TMPDIR/in"
	run -0 on_terminal exg-report --inconsistencies "$BATS_TEST_TMPDIR/in"
	fits_80_columns "$output"
	[ "$(grep -c '^[0-9]*\. ' <<<"$output")" = 20 ]
	[[ ${lines[-1]} == "These are the first 20 of ${lines[0]%% *}."*'--top 0'* ]]
	local all=${lines[0]%% *}
	[ "$(on_terminal exg-report --inconsistencies --top 0 "$BATS_TEST_TMPDIR/in" | grep -c '^[0-9]*\. ')" = "$all" ]
	[ "$(exg-report --inconsistencies --format table "$BATS_TEST_TMPDIR/in" | grep -c '^[0-9]*\. ')" = "$all" ]
}

@test "people get findings by impact, scripts by ratio, and --rank and --weights decide otherwise" {
	cd "$BATS_TEST_TMPDIR"
	table 'opcode|mode|value|cpu' 'PDEP64rr|latency|30|skylake' 'ADD64rr|latency|2|skylake' >in
	first() {
		exg-report --inconsistencies "$@" in | grep -m1 -oE 'PDEP64rr|ADD64rr' | head -1
	}
	[ "$(first --format table)" = ADD64rr ]
	exg-report --format html in | grep -q 'id=finding-1 .*<b>ADD64rr'
	[ "$(first --format csv)" = PDEP64rr ]
	[ "$(first --format csv --rank impact)" = ADD64rr ]
	[ "$(first --format table --rank ratio)" = PDEP64rr ]
	exg-asm <<<'pdepq %rax, %rbx, %rcx' >weights
	[ "$(first --format table --weights weights)" = PDEP64rr ]
	run -1 exg-report --inconsistencies --weights nosuch in
}

@test "a finding that is only about ports shows the ports, not two equal counts" {
	run -0 exg-report --inconsistencies --format table < <(table 'cpu|opcode|mode|value|ports' \
		'haswell|POPCNT64rr|uops|1|HWPort0=0 HWPort1=0 HWPort5=1')
	[[ $output == *'measured on P0=0 P1=0 P5=1, but the model has P1=1'* ]]
	[[ $output != *HWPort* ]]
	run -1 grep -E '1\.00 +1\.00' <<<"$output"
}

@test "a finding names every class of its opcodes" {
	need_llvm_22
	run -0 exg-report --inconsistencies --format table < <(table 'cpu|opcode|mode|value' \
		'znver3|MOV64mr|throughput|0.5' 'znver3|MOV32mr|throughput|0.5' 'znver3|MOV8mr|throughput|0.5' \
		'znver3|PUSH64r|throughput|0.5')
	for class in WriteStore PUSH64r MOV8mi_MOV8mr; do
		grep -E '^   class' <<<"$output" | grep -qw "$class"
	done
}
