#!/usr/bin/env bats
# exg-capture, and exg-run on its rows. The programs are in capture/subject.c.
# shellcheck disable=SC2154 # run sets stderr

load helpers
load run
load patience

setup_file() {
	export SUBJECT=$BATS_FILE_TMPDIR/subject NEST=$BATS_FILE_TMPDIR/nest.tsv
	"${CC:-cc}" -O1 -g -pthread -o "$SUBJECT" "$ROOT/tests/capture/subject.c"
	exg-capture --top 1 -- "$SUBJECT" nest >"$NEST" 2>"$BATS_FILE_TMPDIR/errors" || :
}

setup() {
	! grep -q 'cannot trace' "$BATS_FILE_TMPDIR/errors" || skip 'ptrace is not allowed here'
	cd "$BATS_TEST_TMPDIR" || return
}

# capture ARGUMENT...: leaves the table in rows.tsv and in $output.
capture() {
	exg-capture "$@" >rows.tsv
	output=$(<rows.tsv)
}

replay() {
	output=$(exg-run "$1" 2>/dev/null) || :
}

# edited SCRIPT: what exg-run makes of the nest's row after that sed script.
edited() {
	output=$(sed -E "$1" "$NEST" | exg-run --wait 0 2>/dev/null) || :
}

@test "a row names its function, line and share, and holds one iteration" {
	output=$(<"$NEST")
	[ "$(cell function)" = nest ]
	[[ $(cell name) == nest@0x* ]]
	line=$(grep -n 'count = sixteen; ' "$ROOT/tests/capture/subject.c" | cut -d: -f1)
	[[ $(cell source) == */subject.c:$line ]]
	between 0.7 "$(cell share)" 1
	[ "$(cell insts | grep -o IMUL64rr | wc -l)" = 3 ]
	[[ $(cell asm) == *'; j'*' head' ]]
	[[ $(cell loop) == "start=$(cell addresses | cut -d' ' -f1) "* ]]
	[ "$(cell typical)" = 0.94 ] # 15 of 16 stay in the loop
	[[ $(cell note) == 'caches and predictors are warm'* ]]
}

@test "an inner loop of 16 iterations is timed as its nest runs it" {
	settles 8.7 9.4 replay "$NEST"
	[ "$(cell bound)" = exact ]
}

@test "loops come hottest first, and one that outlasts any sample is ended unchanged" {
	capture -- "$SUBJECT" two_loops
	[ "$(cell function 1) $(cell function 2)" = 'endless nest' ]
	between 0.55 "$(cell share 1)" 0.92
	head -n 2 rows.tsv >first.tsv
	settles 5.8 6.2 replay first.tsv
	[ "$(cell bound)" = exact ]
}

@test "a search through a long text is ended unchanged" {
	capture --top 1 --function searching -- "$SUBJECT" searching
	settles 5.8 6.4 replay rows.tsv
	[ "$(cell bound) $(cell stride)" = 'exact 1' ]
}

@test "a loop that can only be ended by an added counter gives an upper bound" {
	capture --top 1 -- "$SUBJECT" countdown
	settles 12.6 13.6 replay rows.tsv
	[ "$(cell bound)" = upper ]
	[[ $(cell note) == *'a counter that was added'* ]]
}

@test "a thread's loop runs with its indirect call and thread-local memory" {
	capture --function calling -- "$SUBJECT" threaded
	[[ $(cell asm) == *'callq *'*'%fs:'*retq* ]]
	settles 12.6 13.6 replay rows.tsv
}

@test "an overlapping copy shows its stride, and the store that reaches a later load" {
	capture --top 1 -- "$SUBJECT" overlapping
	[ "$(cell stride)" = 1 ]
	[[ $(cell forwards) =~ ^[0-9]:0:2:(0.99|1.00)$ ]] # but for each call's first two
}

@test "branches that the program takes only once are not learnt by the replay" {
	capture --function sift -- "$SUBJECT" fresh_data
	between 0.4 "$(cell flips)" 0.6
	# Every other branch is mispredicted, at 10 cycles or more; learnt, it would take 2 or 3.
	settles 6 25 replay rows.tsv
}

@test "a loop in a shared library is captured, through a shell, with randomization off" {
	setarch -R true || skip 'address randomization cannot be turned off here'
	# shellcheck disable=SC2016
	setarch -R exg-capture --top 1 -- sh -c '"$0" in_library; :' "$SUBJECT" >rows.tsv
	output=$(setarch -R exg-run --wait 0 rows.tsv)
	[[ $(cell name) =~ strcspn|libc ]]
	[[ $(cell status) =~ ok|noisy ]]
}

@test "a stripped program at fixed addresses has its loop named by file and address" {
	"${CC:-cc}" -O0 -s -no-pie -pthread -o plain "$ROOT/tests/capture/subject.c"
	capture --top 1 ./plain endless
	[[ $(cell name) == plain@0x4????? ]]
	[ -z "$(cell function)$(cell source)$(cell bound)" ]
	value=$(exg-run --wait 0 rows.tsv | column_of value)
	between 5 "$value" 60
}

@test "a loop that cannot be replayed is a skipped row with its reason" {
	capture --top 1 -- "$SUBJECT" system_calls
	[ "$(cell function) $(cell status)" = 'system_calls skipped' ]
	[ "$(cell reason)" = 'system-state: the loop makes system calls (getppid)' ]
	[ "$(exg-run rows.tsv | column_of status)" = skipped ]
	capture --top 1 -- "$SUBJECT" clock_watching
	[[ $(cell reason) == 'system-state: the loop '* ]]
}

@test "a row whose replay goes otherwise than the program did gets no value" {
	edited 's/checksum=[0-9a-f]+/checksum=1/'
	[[ $(cell status):$(cell reason) == "error:fault: the loop's results differ"* ]]
	edited 's/start=[0-9a-f]+/start=5000/'
	[ "$(cell reason)" = "fault: the row lacks the loop's memory at 0x5000" ]
	[ -z "$(cell value)" ]
}

@test "a row's code can make no system call, and cannot run for ever" {
	page='s/start=[0-9a-f]+/start=7000000000/; s/ r16=[0-9a-f]*.*/ 7000000000='
	edited "${page}b8270000000f05/" # getpid
	[ "$(cell reason)" = 'fault: system call getpid refused (SIGSYS)' ]
	output=$({ sed -E "${page}ebfe/" "$NEST" && cat "$NEST"; } | exg-run --wait 0 --timeout 0.1)
	[[ $(cell reason 1) == timeout:* ]]
	[[ $(cell status 2) =~ ok|noisy ]]
}

@test "a program that fails, is too brief or is missing gets a message" {
	run -1 exg-capture -- ./missing
	[ "$output" = 'exg-capture: cannot run ./missing: No such file or directory' ]
	run -1 exg-capture -- sh -c 'exit 7'
	[ "$output" = 'exg-capture: sh failed with exit status 7' ]
	run -1 exg-capture -- true
	[[ $output == 'exg-capture: true ended too soon'* ]]
	run -1 exg-capture --function absent -- "$SUBJECT" endless
	[[ $output == *"no loop of a function 'absent'"*'hottest is endless@'* ]]
	run -2 exg-capture
	run -1 --separate-stderr exg-capture -- "$SUBJECT" crashing
	[[ $stderr == *'was ended by signal 11'* ]]
	[ "$(cell function)" = endless ]
}
