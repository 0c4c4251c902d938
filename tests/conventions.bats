#!/usr/bin/env bats
# What every tool does.

load helpers

FILTERS=(exg-gen exg-asm exg-run exg-cluster exg-report exg-info exg-yaml)
mapfile -t PROGRAMS < <(basename -s .c "$ROOT"/bin/*.c)
mapfile -t ALL_TOOLS < <(basename -s .sh "${PROGRAMS[@]}" "$ROOT"/bin/*.sh)

# input_for TOOL: something that it accepts.
input_for() {
	case $1 in
	exg-gen) echo ADD32rr ;;
	exg-asm | exg-info) echo 'addl %ecx, %eax' ;;
	exg-run) exg-asm <<<'addl %ecx, %eax' ;;
	*) exg-asm <<<'addl %ecx, %eax' | exg-run --wait 0 ;;
	esac
}

as_filter() {
	case $1 in
	exg-gen) exg-gen --opcode - ;;
	exg-info) exg-info --mcpu skylake ;;
	exg-run) exg-run --wait 0 ;;
	*) "$1" ;;
	esac
}

# Prints each line of the --help on stdin that is out of the common layout.
out_of_layout() {
	awk -v tool="$1" '
		function wrong(why) { print tool " --help:" NR ": " why ": " $0 }
		length > 80 { wrong("wider than 80 columns") }
		NR == 1 { part = "usage"; if (index($0, "usage: " tool " ") != 1) wrong("no usage line"); next }
		part == "usage" && index($0, "       " tool " ") == 1 { next }
		part == "usage" { part = "purpose"; if (!/^[A-Z][a-z]*s[ ,]/) wrong("does not say what it does") }
		$0 == "" { part = part == "purpose" ? "options" : part == "options" ? "heading" : "too much"; next }
		part == "purpose" { next }
		part == "options" {
			if (!/^  -/ && !/^     +[^ ]/) wrong("neither an option nor its text")
			text = match(substr($0, 3), /  +[^ ]/) ? RSTART + RLENGTH : 0
			if (text && column && text != column) wrong("the text is out of its column")
			if (!column) column = text
			before_last = last; last = $0
			next
		}
		part == "heading" { part = "example"; if ($0 != "example:") wrong("not example:"); next }
		part == "example" && /^  [^ ]|^    / { shown += index($0, tool) > 0; next }
		{ wrong("after the example") }
		END {
			if (before_last !~ /^  -h, --help +show this text$/ || last !~ /^  --version +show the version$/)
				wrong("the options do not end with --help and --version")
			if (!shown) wrong("no example")
			if (NR > 30) wrong("longer than 30 lines")
		}'
}

@test "every --help has the same layout, and fits a screen" {
	run -0 out_of_layout exg-foo <<<$'usage: exg-foo [file]\nDoes it.\n\n  --a  one\n  --bb  two'
	[[ $output == *'5: the text is out of its column'*'no example'* ]]
	for tool in "${ALL_TOOLS[@]}"; do
		"$tool" --help | out_of_layout "$tool"
	done >"$BATS_TEST_TMPDIR/faults"
	diff /dev/null "$BATS_TEST_TMPDIR/faults"
}

@test "every option in --help is in the manual" {
	for tool in "${PROGRAMS[@]}"; do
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
	for tool in "${ALL_TOOLS[@]}"; do
		run -0 "$tool" --version
		[[ $output =~ ^$tool\ [0-9.]+\ \(LLVM\ [0-9]+\. ]]
	done
}

@test "an unknown option is a usage error of one line, on stderr" {
	for tool in "${PROGRAMS[@]}"; do
		run -2 --separate-stderr "$tool" --halp
		[ -z "$output" ]
		# shellcheck disable=SC2154 # run sets it
		[ "$stderr" = "$tool: unknown option --halp; did you mean --help?" ]
	done
}

@test "empty input is a failure of one line" {
	for tool in "${FILTERS[@]}"; do
		run -1 as_filter "$tool" </dev/null
		[ "${#lines[@]}" = 1 ]
	done
}

@test "a failed write is an error" {
	for tool in "${FILTERS[@]}"; do
		input_for "$tool" >"$BATS_TEST_TMPDIR/input"
		status=0
		as_filter "$tool" <"$BATS_TEST_TMPDIR/input" >/dev/full 2>"$BATS_TEST_TMPDIR/errors" || status=$?
		[ "$status" = 1 ]
		grep -q "^$tool: .*No space left" "$BATS_TEST_TMPDIR/errors"
	done
}

@test "a closed pipe ends the pipeline quietly" {
	run -0 bash -c 'exg-gen --all --mode latency | exg-asm | exg-run --wait 0 | head -n 1 >/dev/null'
	[ -z "$output" ]
}

@test "a failure upstream reaches the end of the pipeline" {
	run -1 bash -c 'exg-gen --opcode NOSUCH | exg-asm | exg-run | exg-cluster | exg-report'
	[[ $output == *"exg-gen: unknown opcode 'NOSUCH'"* ]]
}

@test "exg(5) has an entry for every column that passes from tool to tool" {
	columns=$(sed -n '/define EXG_STREAM_COLUMNS/,/^$/p' "$ROOT/lib/table/columns.h" | grep -o '"[a-z_]*"' | tr -d '"')
	[[ $columns == opcode* ]]
	comm -23 <(sort <<<"$columns") <(sed -n 's/^\.It Li //p' "$ROOT/man/exg.5" | tr ' ' '\n' | sort -u) | diff /dev/null -
}
