#!/usr/bin/env bats
# What exg-capture tells exg-info --explain of a loop's branches and data.

load helpers
load patience

setup_file() {
	"${CC:-cc}" -O1 -o "$BATS_FILE_TMPDIR/habits" "$ROOT/tests/capture/habits.c"
}

capture() {
	cd "$BATS_TEST_TMPDIR" || return
	exg-capture --top 1 --function "$1" -- "$BATS_FILE_TMPDIR/habits" "$1" >row.tsv 2>errors || :
	! grep -q 'cannot trace' errors || skip 'ptrace is not allowed here'
	cat errors
}

# step_of COLUMN: the instruction that the column's only word names, and its share.
step_of() {
	local word
	word=$(column_of "$1" <row.tsv)
	echo "$(column_of asm <row.tsv | sed 's/; /\n/g' | sed -n "$((${word%%:*} + 1))s/ .*//p") ${word#*:}"
}

@test "a random branch is mispredicted half of the time, and a regular one is not" {
	capture branches
	column_of blocks <row.tsv | tr ' ' '\n' |
		awk -F: '{ print; misses += $5 } END { exit !(misses > 0.45 && misses < 0.55) }'
	[[ $(column_of detour <row.tsv) == *:0.3* ]]
	[[ $(exg-info --explain row.tsv) == *' mispredictions: the branch at '* ]]
}

@test "a histogram's loads meet the stores that its data decides" {
	capture histogram
	[ "$(column_of meetings <row.tsv | tr ' ' '\n' | cut -d: -f3 | sort -u | xargs)" = '1 5' ]
}

@test "the instructions that meet a denormal or span two lines are named" {
	capture denormal
	[ "$(step_of denormals)" = 'mulss 1.00' ]
	[ "$(step_of splits)" = 'movups 1.00' ]
}
