#!/usr/bin/env bats
# Tables as people save, cut and sort them. tests/unit/table.c has the finer cases.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' opcode name mode cpu asm value \
		ADD32rr '' latency haswell 'addl %ecx, %eax' 1 \
		IMUL64rr '' latency haswell 'imulq %rcx, %rax' 9 >table
}

# named NAME: a table of one hand-written row that disagrees with the model.
named() {
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' opcode name mode cpu insts value ADD32rr "$1" latency haswell 'ADD32rr EAX EAX ECX' 5
}

@test "output of grep or sort is said to lack its header, and the advice works" {
	run -1 exg-cluster < <(grep IMUL table)
	[[ $output == *'stdin:1: the header is missing'*'(sed -u 1q; grep WORD)'* ]]
	run -1 exg-cluster < <(LC_ALL=C sort table)
	[[ $output == *'stdin:1: this row stands above the header'* ]]
	[ "$( (sed -u 1q && grep IMUL) <table | exg-cluster | column_of value)" = 9 ]
}

@test "a whole last row needs no newline, but gets a warning" {
	run -0 --separate-stderr exg-cluster < <(head -c -1 table)
	[ "$(column_of value <<<"$output" | xargs)" = '1 9' ]
	[[ ${stderr-} == 'exg-cluster: stdin:3: the last line has no newline'* ]]
	run -1 exg-cluster < <(head -c -3 table)
	[[ $output == *'stdin:3: the last line is cut short'* ]]
}

@test "UTF-16 of many reads, with characters across their ends, reads like UTF-8" {
	{ named 😀 && for ((i = 0; i < 40; i++)); do named "$(printf '😀%.0s' {1..999})" | tail -n 1; done; } >long
	exg-cluster long >expected
	for encoding in UTF-16 UTF-16LE UTF-16BE; do
		iconv -f UTF-8 -t $encoding long | exg-cluster | cmp - expected
	done
}

@test "Latin-2 passes as it is, and JSON and HTML stay UTF-8" {
	named $'\xa3\xf3d\xbc' >latin
	exg-cluster latin | exg-report --format csv | LC_ALL=C grep -q $'\xa3\xf3d\xbc'
	for format in json html; do
		exg-report --format $format latin >report
		iconv -f UTF-8 -t UTF-16 report >/dev/null
	done
}

@test "a JSON baseline matches a name however JSON spells it" {
	for name in 😀 $'\xa3\xf3d\xbc' $'a\xc2\x85\xe2\x80\xa8 b' 'C:\\ud83d'; do
		named "$name" >rows
		run -3 exg-report --check rows
		exg-report --format json rows | sed 's/😀/\\ud83d\\uDE00/' >baseline.json
		run -0 exg-report --check --baseline baseline.json rows
		run -3 exg-report --check --baseline baseline.json < <(named other)
	done
}
