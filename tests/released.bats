#!/usr/bin/env bats
# What earlier releases stored still reads whole, and their flags are still taken.

load helpers

setup() {
	need_shared released/1
	OLD=$SHARED/released/1
	cd "$BATS_TEST_TMPDIR" || return
}

# same_columns STORED NEW COLUMN...
same_columns() {
	local column
	for column in "${@:3}"; do
		column_of "$column" <"$1" >stored
		column_of "$column" <"$2" | diff stored -
		[ -s stored ]
	done
}

# A CSV's first cells, which hold no comma.
leading_cells() {
	cut -d, -f"$1" | tr , '\t'
}

@test "every stored file has a test here" {
	for file in "$OLD"/*; do
		grep -qF "${file##*/}" "$BATS_TEST_FILENAME"
	done
}

@test "stored tables keep every cell" {
	for file in measured.tsv clustered.tsv; do
		exg-cluster "$OLD/$file" >now
		# shellcheck disable=SC2046 # one word for each column
		same_columns "$OLD/$file" now $(head -n 1 "$OLD/$file")
		exg-report --format csv "$OLD/$file" | exg-cluster >report
		same_columns "$OLD/$file" report opcode config mode status
		paste <(column_of value <"$OLD/$file") <(column_of value <report) |
			awk -F'\t' '$1 + 0 != $2 + 0 || ($1 == "") != ($2 == "") { exit 1 }'
	done
}

@test "stored snippets assemble to the same bytes" {
	need_llvm_22
	exg-asm --mcpu znver3 "$OLD/snippets.s" >now
	same_columns "$OLD/encoded.tsv" now opcode mode config status hex insts count helpers cut regs memory
}

@test "a stored sweep resumes with nothing left to measure" {
	cpu=$(printf 'hex\tstatus\n90\tskipped\n' | exg-run 2>/dev/null | column_of cpu)
	sed "s/\tznver3\t/\t$cpu\t/; s/\tnoisy\t/\tok\t/" "$OLD/measured.tsv" >sweep.tsv
	run -0 --separate-stderr exg-run --wait 0 --resume sweep.tsv "$OLD/encoded.tsv"
	[ -z "$output" ]
}

@test "stored loops run" {
	exg-run --wait 0 --mode latency "$OLD/loops.tsv" >now
	same_columns "$OLD/loops.tsv" now opcode name hex regs memory
	[ "$(column_of value <now | grep -c '^[0-9]')" = 4 ]
}

@test "stored reports read back, and serve as baselines" {
	for file in report.csv findings.csv; do
		leading_cells 2,3,5,6 <"$OLD/$file" | sed '1s/opcode_name/opcode/' >leading
		exg-cluster "$OLD/$file" >now
		same_columns leading now opcode config mode value
	done
	need_llvm_22
	# Today's verdicts may find more, so only cycles that disagreed then are checked.
	awk -F, 'NR == 1 || $9 ~ /^model-/ && $5 != "uops"' "$OLD/report.csv" >disagreed.csv
	run -3 exg-report --check disagreed.csv
	for file in report.csv report.json; do
		run -0 exg-report --check --baseline "$OLD/$file" disagreed.csv
	done
}

@test "stored YAML keeps its documents and values" {
	need_llvm_22
	exg-yaml "$OLD/latency.yaml" >now
	[ "$(tail -n +2 now | wc -l)" = "$(grep -c '^---' "$OLD/latency.yaml")" ]
	column_of value <now | grep . | diff - <(sed -n 's/.*{ key: latency, value: \([^,]*\),.*/\1/p' "$OLD/latency.yaml")
	exg-yaml now | cmp - "$OLD/latency.yaml"
}

@test "every released flag is still taken" {
	while IFS=$'\t' read -r tool flag; do
		# Options are read in order, so the tool stops at --version or at a bad value.
		run "$tool" "$flag" --version --version </dev/null
		[[ $status == 0 && $output != '' || $output == *"'--version'"* || $output == *'--version: '* ]] || {
			echo "$tool $flag: $output"
			false
		}
	done < <(tail -n +2 "$OLD/flags.tsv")
}

@test "a report's columns keep their released places" {
	need_shared released/1/findings.csv
	local report findings
	report=$(head -n 1 "$SHARED/released/1/report.csv")
	findings=$(head -n 1 "$SHARED/released/1/findings.csv")
	printf 'opcode\tmode\tvalue\tweight\nIMUL64rr\tlatency\t9\t2\n' >"$BATS_TEST_TMPDIR/in"
	[[ $(exg-report --mcpu znver3 "$BATS_TEST_TMPDIR/in") == "$report",* ]]
	[[ $(exg-report --mcpu znver3 --inconsistencies "$BATS_TEST_TMPDIR/in") == "$findings",* ]]
	sed -i s/weight/mine/ "$BATS_TEST_TMPDIR/in"
	[[ $(exg-report --mcpu znver3 "$BATS_TEST_TMPDIR/in") == "$report",mine,* ]]
}
