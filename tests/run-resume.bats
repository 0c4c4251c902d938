#!/usr/bin/env bats
# exg-run, interrupted and resumed.
# shellcheck disable=SC2094 # --resume reads the file that it appends to

load helpers
load run
load patience

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# measured FILE: that table after a run, with no row noisy.
measured() {
	exg-run --wait 0 "$1" | sed 's/\tnoisy\t/\tok\t/'
}

@test "an interrupt leaves whole rows, and --resume adds the rest" {
	many 4000 >in.tsv
	env --default-signal=INT exg-run in.tsv >out.tsv 2>messages 3>&- &
	pid=$!
	eventually test -s out.tsv
	kill -INT "$pid"
	wait "$pid" || status=$?
	[ "$status" = 130 ]
	grep -q '^exg-run: interrupted after' messages
	[ -z "$(tail -c 1 out.tsv)" ]
	exg-run --resume out.tsv in.tsv >>out.tsv
	column_of config <out.tsv | sort -nu | cmp - <(seq 4000)
	[ -z "$(rows_where status ok <out.tsv | column_of config | sort | uniq -d)" ]
}

@test "--resume mends a file cut anywhere, and keeps the values in it" {
	many 3 >in.tsv
	measured in.tsv >whole.tsv
	header=$(head -n 1 whole.tsv | wc -c) size=$(wc -c <whole.tsv)
	for length in 0 3 20 $((header - 1)) "$header" $((header + 9)) $((size - 5)) $((size - 1)) "$size"; do
		head -c "$length" whole.tsv >out.tsv
		kept=$(wc -l <out.tsv)
		exg-run --wait 0 --resume out.tsv in.tsv >>out.tsv
		[ "$(column_of config <out.tsv | xargs)" = '1 2 3' ]
		cmp <(head -n "$kept" out.tsv) <(head -n "$kept" whole.tsv)
	done
}

@test "--resume writes just what is lacking, and does not count another CPU's rows" {
	many 3 >in.tsv
	measured in.tsv | awk -F'\t' -v OFS='\t' '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == "cpu") at = i }
		NR == 2 { $at = "i386" }
		NR != 4' >part.tsv
	cp part.tsv before.tsv
	run -0 --separate-stderr exg-run --resume part.tsv in.tsv
	[ "$(column_of config <<<"$output" | xargs)" = '1 3' ]
	cmp part.tsv before.tsv
	run -1 exg-run --resume in.tsv in.tsv
	[[ $output == *'in.tsv:2: no cpu column'* ]]
	run -1 exg-run --resume absent.tsv in.tsv
}

@test "--resume measures a noisy row again, once" {
	many 3 >in.tsv
	measured in.tsv | sed '3s/\tok\t/\tnoisy\t/' >out.tsv
	run -0 --separate-stderr exg-run --wait 0 --resume out.tsv in.tsv
	[ "$(column_of config <<<"$output")" = 2 ]
	tail -n 1 <<<"$output" | sed 's/\tnoisy\t/\tok\t/' >>out.tsv
	run -0 --separate-stderr exg-run --resume out.tsv in.tsv
	[ -z "$output" ]
}

@test "--resume takes other code under the same name for another row" {
	table 'opcode|name|mode|hex' 'A|.L3|latency|480fafc0' 'B||latency|480fafc0' >first.tsv
	sed 's/480fafc0/4801d8/' first.tsv >edited.tsv
	measured first.tsv >out.tsv
	run -0 --separate-stderr exg-run --wait 0 --resume out.tsv edited.tsv
	[ "$(column_of opcode <<<"$output" | xargs)" = 'A B' ]
}

@test "--resume appends to no CSV or UTF-16 file" {
	many 2 >in.tsv
	measured in.tsv | head -n 2 >part.tsv
	tr '\t' , <part.tsv >part.csv
	iconv -t UTF-16 part.tsv >part.txt
	for file in part.csv part.txt; do
		cp $file before
		run -1 bash -c "exg-run --resume $file in.tsv 2>&1 >>$file"
		[[ $output == *"$file is "*'write to a new file' ]]
		cmp $file before
	done
}

@test "--resume refuses a file that is not a sweep, and leaves it alone" {
	many 1 >in.tsv
	for text in '#define A 1\n#define B 2\n' '# no newline' 'one word' '\n\n' 'opcode\tnote\n' \
		'opcode\tcpu\nADD32rr\tmine\n' 'opcode\tcpuid\n# a remark\n'; do
		printf '%b' "$text" | tee before >file
		run -1 bash -c 'exg-run --resume file in.tsv 2>&1 >>file'
		[[ $output == 'exg-run: file'* ]]
		cmp file before
	done
}

@test "of two runs into one file, the second is refused" {
	mkfifo input
	exg-run --resume out.tsv <input >>out.tsv 3>&- &
	pid=$!
	exec 5>input
	many 1 >&5
	eventually test -s out.tsv
	many 2 >in.tsv
	run -1 bash -c 'exg-run --resume out.tsv in.tsv 2>&1 >>out.tsv'
	[[ $output == 'exg-run: out.tsv: another run is writing it'* ]]
	exec 5>&-
	wait "$pid"
	exg-run --resume out.tsv in.tsv >>out.tsv
	[ "$(column_of config <out.tsv | sort -u | xargs)" = '1 2' ]
}

@test "a row keeps the release that named it, and an unknown one stays unknown" {
	run_table 'opcode|mode|hex|llvm' 'A|latency|480fafc0|7.0.1'
	[ "$(cell llvm)" = 7.0.1 ]
	run_table 'opcode|mode|hex' 'A|latency|480fafc0'
	[[ $(head -n 1 <<<"$output") == *llvm* && -z $(cell llvm) ]]
}
