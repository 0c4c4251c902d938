#!/usr/bin/env bats
# What earlier releases stored still reads whole, and their flags are still taken.

load helpers

setup() {
	need_shared released/1
	need_shared released/2
	OLD=$SHARED/released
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
	for file in "$OLD"/*/*; do
		grep -qF "${file##*/}" "$BATS_TEST_FILENAME"
	done
}

@test "stored tables keep every cell" {
	for file in "$OLD"/*/measured.tsv "$OLD"/1/clustered.tsv "$OLD"/2/captured-measured.tsv; do
		exg-cluster "$file" | paste -d'\n' "$file" - |
			awk 'NR % 2 { stored = $0; next } index($0, stored "\t") != 1 { exit 1 }'
	done
	for file in "$OLD"/*/measured.tsv; do
		exg-report --format csv "$file" | exg-cluster >report
		same_columns "$file" report opcode mode status
		# Where this LLVM numbers the operands otherwise, the note has the stored config.
		paste <(column_of config <"$file") <(column_of config <report) <(column_of note <report) |
			awk -F'\t' '$1 != $2 && !($3 ~ /another LLVM named it/ && index($3, $1)) { exit 1 }'
		paste <(column_of value <"$file") <(column_of value <report) |
			awk -F'\t' '$1 + 0 != $2 + 0 || ($1 == "") != ($2 == "") { exit 1 }'
	done
}

@test "release 1's upper bounds gain the floor that their breakers allow" {
	exg-cluster "$OLD/1/measured.tsv" | rows_where config fast | rows_where mode inverse_throughput >now
	[ "$(for column in value breakers count floor; do column_of $column <now; done | xargs)" = '7.01 16 8 5.0100' ]
}

@test "stored snippets assemble to the same bytes" {
	need_llvm_22
	for release in "$OLD"/[12]; do
		exg-asm --mcpu znver3 "$release/snippets.s" >now
		same_columns "$release/encoded.tsv" now opcode mode config status hex insts count helpers cut regs memory
	done
	exg-asm --mcpu znver3 "$OLD/2/dot-product.s" >now
	same_columns "$OLD/2/loops.tsv" now opcode name hex insts
}

@test "a stored sweep resumes with nothing left to measure" {
	cpu=$(printf 'hex\tstatus\n90\tskipped\n' | exg-run 2>/dev/null | column_of cpu)
	for release in "$OLD"/[12]; do
		sed "s/\tznver3\t/\t$cpu\t/; s/\tnoisy\t/\tok\t/" "$release/measured.tsv" >sweep.tsv
		run -0 --separate-stderr exg-run --wait 0 --resume sweep.tsv "$release/encoded.tsv"
		[ -z "$output" ]
	done
}

@test "stored loops and recordings run" {
	for file in "$OLD"/*/loops.tsv "$OLD/2/captured.tsv"; do
		exg-run --wait 0 --mode latency "$file" >now
		same_columns "$file" now opcode name hex regs
		[ "$(column_of value <now | grep -c '^[0-9]')" = "$(tail -n +2 "$file" | wc -l)" ]
	done
	same_columns "$OLD/2/captured.tsv" now loop blocks typical
}

@test "a stored recording is explained as it was, under the same keys" {
	exg-info --explain --format tsv "$OLD/2/captured-measured.tsv" >now
	same_columns "$OLD/2/explained.tsv" now name function share cpu status value limit
	for column in $(head -n 1 "$OLD/2/explained.tsv"); do
		column_of "$column" <now
	done
	exg-info --explain --format json "$OLD/2/captured-measured.tsv" >now
	grep -o '"[a-z_]*":' "$OLD/2/explained.json" | sort -u | while read -r key; do
		grep -qF "$key" now
	done
}

# As a spreadsheet saves it where the decimal mark is a comma: with tabs, and as CSV.
@test "a recording that was saved with decimal commas reads like the original" {
	exg-cluster "$OLD/2/captured-measured.tsv" >clean
	for separator in '\t' ';' ','; do
		sed '2s/\t0.999\t/\t1.000\t/; 2s/\t0.000\t/\t1.250\t/' clean | tee want | awk -F'\t' -v OFS="$separator" '{
			for (i = 1; i <= NF; i++) {
				if ($i ~ /^-?[0-9]+\.[0-9]+$/) sub(/\./, ",", $i)
				if (OFS != "\t") $i = "\"" $i "\""
			}
			print
		}' >saved
		grep -q '1,000.*1,00.*1,250' saved
		exg-cluster saved | cmp - want
		exg-info --explain saved | diff - <(exg-info --explain want)
	done
}

@test "a stored mended model still judges" {
	need_llvm_22
	exg-report --format tsv --model "$OLD/2/mended.tsv" "$OLD/2/measured.tsv" | rows_where opcode_name MOV64mr >now
	[ "$(rows_where mode inverse_throughput <now | column_of model | sort -u)" = 0.50 ]
}

@test "stored reports read back, and pass as baselines of their own measurements" {
	for file in "$OLD"/*/report.csv "$OLD/1/findings.csv"; do
		leading_cells 2,3,5,6 <"$file" | sed '1s/opcode_name/opcode/' >leading
		exg-cluster "$file" >now
		same_columns leading now opcode config mode value
	done
	need_llvm_22
	for release in "$OLD"/[12]; do
		run -3 exg-report --check "$release/measured.tsv"
		for file in report.csv report.json; do
			run -0 exg-report --check --baseline "$release/$file" "$release/measured.tsv"
		done
	done
}

@test "stored YAML keeps its documents and values" {
	need_llvm_22
	exg-yaml "$OLD/1/latency.yaml" >now
	[ "$(tail -n +2 now | wc -l)" = "$(grep -c '^---' "$OLD/1/latency.yaml")" ]
	column_of value <now | grep . | diff - <(sed -n 's/.*{ key: latency, value: \([^,]*\),.*/\1/p' "$OLD/1/latency.yaml")
	exg-yaml now | cmp - "$OLD/1/latency.yaml"
}

@test "every released flag is still taken" {
	# The lists were made from --help, whose examples have other tools' flags.
	local of_others='(cluster|run).--opcode|fit.--(all|blocks|model)|yaml.--inconsistencies'
	while IFS=$'\t' read -r tool flag; do
		# Options are read in order, so the tool stops at --version or at a bad value.
		run "$tool" "$flag" --version --version </dev/null
		[[ $status == 0 && $output != '' || $output == *"'--version'"* || $output == *'--version: '* ]] || {
			echo "$tool $flag: $output"
			false
		}
	done < <(tail -qn +2 "$OLD"/*/flags.tsv | sort -u | grep -vE "$of_others")
}

@test "a report's columns keep their released places" {
	printf 'opcode\tmode\tvalue\tweight\nIMUL64rr\tlatency\t9\t2\n' >in
	for report in "$OLD"/*/report.csv; do
		[[ $(exg-report --mcpu znver3 in) == "$(head -n 1 "$report")"[,$'\n']* ]]
	done
	[[ $(exg-report --mcpu znver3 --inconsistencies in) == "$(head -n 1 "$OLD/1/findings.csv")",* ]]
	sed -i s/weight/seconds/ in
	[[ $(exg-report --mcpu znver3 in) == "$(head -n 1 "$OLD/1/report.csv")",seconds,* ]]
}
