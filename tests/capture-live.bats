#!/usr/bin/env bats
# What exg-capture sees of the live program: times, shares and names. See capture/subject.c.

load helpers
load run
load patience

setup_file() {
	export SUBJECT=$BATS_FILE_TMPDIR/subject
	"${CC:-cc}" -O1 -g -pthread -o "$SUBJECT" "$ROOT/tests/capture/subject.c"
	exg-capture true 2>"$BATS_FILE_TMPDIR/errors" || :
}

setup() {
	! grep -q 'cannot trace' "$BATS_FILE_TMPDIR/errors" || skip 'ptrace is not allowed here'
	cd "$BATS_TEST_TMPDIR" || return
}

# observes LOW HIGH ARGUMENT...: the hottest loop takes that many cycles, in one run of five.
observes() {
	for _ in 1 2 3 4 5; do
		output=$(exg-capture --top 1 -- "$SUBJECT" "${@:3}")
		! between "$1" "$(cell observed)" "$2" || return 0
	done
	false
}

@test "a loop is timed by its counter, and a short one by the counter around it" {
	observes 5.6 6.5 endless
	[ "$(cell observed_instructions)" = 5 ]
	between 20 "$(cell sample_count)" 100000
	between 0 "$(cell run_crowded)" 1
	observes 8.4 9.8 nest
}

@test "a counter whose step changes from one entry to the next still counts iterations" {
	observes 5.6 6.5 striding
}

@test "a count of hits is not taken for the loop's counter" {
	observes 5.6 6.5 hits
	[ -z "$(cell phases)" ]
}

@test "a loop with no counter is timed by where it has got to" {
	observes 45 56 ring
}

@test "a loop over one buffer after another is timed by the bytes that were read" {
	[ -r /proc/self/io ] || skip 'this kernel does not count the bytes that a process reads'
	truncate -s 40M input
	observes 8.3 10 reading input
}

@test "of two phases, the one that takes the time is the loop's" {
	observes 30 37 phases
	[[ $(cell phases) =~ ^3[0-9][.0-9]*:0\.[5-8][0-9]\ [2-5][.0-9]*:0\.[1-4][0-9]$ ]]
}

@test "the kernel's time is shown at the loop that causes it" {
	output=$(exg-capture --top 1 -- "$SUBJECT" faulting)
	[[ $(cell function):$(cell kernel) =~ ^faulting:page-faults:(0\.[89]|1) ]]
	between 25000 "$(cell faults)" 34000
	output=$(exg-capture --top 1 -- "$SUBJECT" system_calls)
	[[ $(cell function):$(cell kernel) == system_calls:getppid:* ]]
	[ -z "$(cell caller)" ]
	# The code that started the program is all the user code that a sample may ever show.
	between 0.9 "$(cell share)" 1.01
}

@test "a recursion is a function's row, named by its start in a stripped file" {
	output=$(exg-capture -- "$SUBJECT" recursion)
	[ "$(cell kind) $(cell function)" = 'function descend' ]
	between 0.85 "$(cell share)" 1
	strip -o stripped "$SUBJECT"
	output=$(exg-capture -- ./stripped recursion)
	[ "$(cell name)" = "stripped@0x$(nm "$SUBJECT" | sed -n 's/^0*\(.*\) t descend$/\1/p')" ]
}

@test "a function's time goes to a loop only when the loop has called it" {
	output=$(exg-capture -- "$SUBJECT" two_callers)
	between 0.25 "$(rows_where function two_callers <<<"$output" | column_of share)" 0.7
	between 0.25 "$(rows_where function multiply <<<"$output" | column_of share)" 0.7
}

@test "time spent reading the clock is shown at the call that reads it" {
	output=$(exg-capture --top 1 -- "$SUBJECT" clock_watching)
	[[ $(cell function):$(cell callees) =~ ^clock_watching:[_a-zA-Z]*clock_gettime, ]]
	output=$(exg-capture --top 1 -- "$SUBJECT" cpu_clock_watching)
	[[ $(cell function):$(cell callees) == *clock_gettime* ]]
}

@test "a thread that wakes while the loop is held does not spoil the experiments" {
	output=$(exg-capture --top 1 -- "$SUBJECT" watched)
	[[ $(cell experiments) == straight:* ]]
}

@test "a library's loop names the line that calls it" {
	output=$(exg-capture --top 1 -- "$SUBJECT" in_library)
	line=$(grep -n '= strcspn(' "$ROOT/tests/capture/subject.c" | cut -d: -f1)
	[[ $(cell caller) == in_library,*/subject.c,$line ]]
}

@test "a recording holds the bytes that its loop reads, and none beside them" {
	TOKEN=SECRET exg-capture --top 1 -- "$SUBJECT" beside_secrets >rows.tsv
	grep -q 776861742061206c6f6f702073656573 rows.tsv # what a loop sees
	run -1 grep -c '534543524554\|544552434553' rows.tsv # SECRET, in either order
	[[ $(exg-run --wait 0 rows.tsv | column_of status) =~ ^(ok|noisy)$ ]]
}

@test "memory that is marked MADV_DONTDUMP is not recorded, though its loop is timed" {
	output=$(exg-capture --top 1 -- "$SUBJECT" beside_secrets marked)
	[[ $(cell status):$(cell reason) == skipped:memory:*MADV_DONTDUMP* ]]
	[[ $output != *7768617420* ]]
	between 0.5 "$(cell observed)" 50
}
