#!/usr/bin/env bats
# A program does under exg-capture what it does alone.
# shellcheck disable=SC2154 # run sets stderr

load helpers
load run

setup_file() {
	export SUBJECT=$BATS_FILE_TMPDIR/subject CALLS=$BATS_FILE_TMPDIR/calls
	"${CC:-cc}" -O1 -pthread -o "$SUBJECT" "$ROOT/tests/capture/subject.c"
	"${CC:-cc}" -O1 -pthread -o "$CALLS" "$ROOT/tests/capture/calls.c"
	exg-capture true 2>"$BATS_FILE_TMPDIR/errors" || :
}

setup() {
	! grep -q 'cannot trace' "$BATS_FILE_TMPDIR/errors" || skip 'ptrace is not allowed here'
	cd "$BATS_TEST_TMPDIR" || return
}

is_untraced() {
	grep -q '^TracerPid:.0$' "/proc/$1/status" && grep -q '^State:.[RS]' "/proc/$1/status"
}

@test "the program gets its stdin and arguments, and its output goes to stderr" {
	# shellcheck disable=SC2016
	run -0 --separate-stderr exg-capture sh -c 'cat; echo "$1"; "$0" endless' "$SUBJECT" --top <<<in
	[ "$stderr" = $'in\n--top' ]
	[ "$(cell function)" = endless ]
}

@test "capturing writes nothing to the program's shared memory" {
	# No run may do harm, and one at least must have gone as far as a recording.
	for _ in 1 2 3 4 5; do
		head -c 8 /dev/zero >count
		run -0 --separate-stderr exg-capture -- "$SUBJECT" shared_count count
		[ "$(od -An -td8 count | xargs)" = 20000000 ]
		[ "$(cell function) $(cell status)" != 'shared_count ok' ] || return 0
	done
	false
}

@test "the program inherits the caller's environment, descriptors and signal settings" {
	local show='env | grep -v ^_= | sort; ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status'
	env --ignore-signal=INT,CHLD --block-signal=TERM bash -c "$show" >alone
	# shellcheck disable=SC2016
	run env --ignore-signal=INT,CHLD --block-signal=TERM \
		bash -c 'exec exg-capture bash -c "$0" 2>&1 >/dev/null' "$show"
	diff <(grep -v ^SHLVL alone) <(grep -v '^SHLVL\|^exg-capture: ' <<<"$output")
}

@test "blocking calls give what they give alone" {
	"$CALLS" >alone
	[ "$(grep -c ' 0$' alone)" = 21 ]
	run --separate-stderr timeout -s KILL 60 exg-capture -- "$CALLS"
	diff alone <(grep -v '^exg-capture: ' <<<"$stderr")
}

@test "a signal arrives once and as itself, whether it was sent to exg-capture or its group" {
	for signal in INT TERM; do
		for targets in 'PID' '-PID' 'PID -PID' '-PID PID'; do
			rm -f pid
			setsid env --default-signal exg-capture -- "$SUBJECT" forever pid >rows.tsv 2>errors 3>&- &
			eventually test -s pid
			# shellcheck disable=SC2086
			kill -s "$signal" -- ${targets//PID/$!}
			wait $!
			[ "$(<errors)" = "got $(kill -l "$signal")" ]
			[ "$(column_of function <rows.tsv | head -n 1)" = endless ]
		done
	done
}

@test "the program can be stopped and continued" {
	exg-capture -- "$SUBJECT" forever pid >/dev/null 2>&1 3>&- &
	eventually test -s pid
	kill -STOP "$(<pid)"
	eventually grep -q '^State:.T' "/proc/$(<pid)/status"
	before=$(cut -d' ' -f14 "/proc/$(<pid)/stat")
	sleep 0.1
	after=$(cut -d' ' -f14 "/proc/$(<pid)/stat")
	kill -CONT "$(<pid)"
	kill -TERM $!
	wait $!
	[ "$before" = "$after" ]
}

@test "the program dies with exg-capture, and what it leaves behind lives" {
	need_children_list
	exg-capture -- "$SUBJECT" forever pid >/dev/null 3>&- &
	eventually test -s pid
	sampler=$(workers_of $!)
	kill -KILL $!
	eventually has_gone "$(<pid)"
	eventually has_gone "$sampler"
	# shellcheck disable=SC2016
	exg-capture -- sh -c 'sleep 20 >/dev/null 2>&1 3>&- & echo $! >left; "$0" endless' "$SUBJECT" >/dev/null
	pid=$(<left)
	is_untraced "$pid"
}

@test "a running process is watched, and goes on whatever happens to exg-capture" {
	local scope=/proc/sys/kernel/yama/ptrace_scope
	((!EUID)) || [ ! -r $scope ] || [ "$(<$scope)" = 0 ] || skip 'only a parent may trace here'
	"$SUBJECT" forever pid >/dev/null 3>&- &
	server=$!
	eventually test -s pid
	run --separate-stderr exg-capture --pid $server --seconds 1.5
	for signal in KILL TERM; do
		exg-capture --pid $server &>/dev/null 3>&- &
		sleep 0.3
		kill -s $signal $!
		wait $! || :
	done
	eventually is_untraced $server
	kill $server
	wait $server
	[ "$status $(cell function)" = '0 endless' ]
	between 4 "$(cell observed)" 12
	run -1 exg-capture --pid $server
	[ "$output" = "exg-capture: there is no process $server" ]
}

@test "an execute-only program runs, and the message says why it has no rows" {
	local user=() place
	place=$(mktemp -d)
	((EUID)) || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	install -m 111 "$SUBJECT" "$place/closed"
	cp "$(command -v exg-capture)" "$place"
	chmod 755 "$place"
	run "${user[@]}" "$place/exg-capture" "$place/closed" endless
	rm -rf "$place"
	[[ $status == 1 && $output == 'exg-capture: cannot trace closed '*execute-only* ]]
}
