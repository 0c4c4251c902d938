#!/usr/bin/env bats
# What every tool does.

load helpers

TOOLS=(exg-gen exg-asm exg-run exg-cluster exg-report exg-info exg-yaml)

# input_for TOOL: something that it accepts.
input_for() {
	case $1 in
	exg-gen) echo ADD32rr ;;
	exg-asm | exg-info) echo 'addl %ecx, %eax' ;;
	exg-run) exg-asm <<<'addl %ecx, %eax' ;;
	*) exg-asm <<<'addl %ecx, %eax' | exg-run ;;
	esac
}

as_filter() {
	case $1 in
	exg-gen) exg-gen --opcode - ;;
	exg-info) exg-info --mcpu skylake ;;
	*) "$1" ;;
	esac
}

@test "--help fits a screen and ends with an example" {
	for tool in "${TOOLS[@]}" exg-exegesis; do
		run -0 "$tool" --help
		[ "$(wc -l <<<"$output")" -le 30 ]
		[ "$(wc -L <<<"$output")" -le 80 ]
		tail -n 3 <<<"$output" | grep -q "^  .*$tool"
	done
}

@test "every option in --help is in the manual" {
	for tool in "${TOOLS[@]}"; do
		for option in $("$tool" --help | grep -oE '^ +(-[a-z], )?--[a-z-]+' | grep -oE -- '--.*' |
			grep -vx -e --help -e --version); do
			grep -qE -- "(Fl|,) ${option#-}" "$ROOT/man/$tool.1" || {
				echo "$tool.1 lacks $option"
				false
			}
		done
	done
}

@test "--version names LLVM's" {
	for tool in "${TOOLS[@]}" exg-exegesis; do
		run -0 "$tool" --version
		[[ $output =~ ^$tool\ [0-9.]+\ \(LLVM\ [0-9]+\. ]]
	done
}

@test "an unknown option is a usage error of one line, on stderr" {
	for tool in "${TOOLS[@]}"; do
		run -2 --separate-stderr "$tool" --halp
		[ -z "$output" ]
		# shellcheck disable=SC2154 # run sets it
		[ "$stderr" = "$tool: unknown option --halp; did you mean --help?" ]
	done
}

@test "empty input is a failure of one line" {
	for tool in "${TOOLS[@]}"; do
		run -1 as_filter "$tool" </dev/null
		[ "${#lines[@]}" = 1 ]
	done
}

@test "a failed write is an error" {
	for tool in "${TOOLS[@]}"; do
		input_for "$tool" >"$BATS_TEST_TMPDIR/input"
		status=0
		as_filter "$tool" <"$BATS_TEST_TMPDIR/input" >/dev/full 2>"$BATS_TEST_TMPDIR/errors" || status=$?
		[ "$status" = 1 ]
		grep -q "^$tool: .*No space left" "$BATS_TEST_TMPDIR/errors"
	done
}

@test "a closed pipe ends the pipeline quietly" {
	run -0 bash -c 'exg-gen --all --mode latency | exg-asm | exg-run | head -n 1 >/dev/null'
	[ -z "$output" ]
}

@test "a failure upstream reaches the end of the pipeline" {
	run -1 bash -c 'exg-gen --opcode NOSUCH | exg-asm | exg-run | exg-cluster | exg-report'
	[[ $output == *"exg-gen: unknown opcode 'NOSUCH'"* ]]
}
