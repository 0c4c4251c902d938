# For the tests of exg-run.

# table COLUMNS ROW...: a table, from lines whose cells are separated by |.
table() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# cell NAME [ROW]: from the table in $output.
cell() {
	# shellcheck disable=SC2154
	column_of "$1" <<<"$output" | sed -n "${2:-1}p"
}

# notes_on_setup: the notes in $output, less those that any code may get from its core.
notes_on_setup() {
	cell note | sed 's/; /\n/g' | grep -vE '^(two speeds|the core was taken|set it with --width)' || :
}

# measure LINE...: runs that hand-written snippet, and leaves its table in $output.
measure() {
	output=$(printf '%s\n' "$@" | exg-asm | exg-run 2>/dev/null) || :
}

# settles LOW HIGH COMMAND...: the last row of the table that the command leaves in $output.
# exg-run sits out a busy machine, and a noisy row is tried again. No ok row fails, as do two wrong.
settles() {
	local wrong=0
	for _ in 1 2 3 4 5 6; do
		"${@:3}"
		case $(cell status '$') in
		noisy) continue ;;
		ok) between "$1" "$(cell value '$')" "$2" && return ;;
		esac
		((++wrong < 2)) || break
		sleep 1 # or the same disturbance would cover the next run
	done
	echo "$output"
	return 1
}

# run_table COLUMNS ROW...: measures that table, and leaves the result in $output.
run_table() {
	output=$(table "$@" | exg-run 2>/dev/null) || :
}

# many COUNT: a table of that many rows, each an imul with a config of its own.
many() {
	awk -v count="$1" 'BEGIN {
		print "opcode\tmode\tconfig\thex\tuses\tform"
		for (i = 1; i <= count; i++) print "IMUL64rr\tlatency\t" i "\t480fafc0\trax\treg" }'
}

# eventually COMMAND...: waits up to ten seconds for it to succeed.
eventually() {
	for _ in {1..500}; do
		"$@" && return
		sleep 0.02
	done
	return 1
}

workers_of() {
	local workers
	read -ra workers <"/proc/$1/task/$1/children" || :
	((${#workers[@]})) && printf '%s\n' "${workers[@]}"
}

need_children_list() {
	[ -e "/proc/$$/task/$$/children" ] || skip 'this kernel does not list child processes'
}

is_sealed() {
	grep -qs '^NoNewPrivs:.1' "/proc/$1/status" && grep -qs '^Seccomp:.2' "/proc/$1/status"
}

has_gone() {
	[ ! -e "/proc/$1" ] || grep -qs '^State:.Z' "/proc/$1/status"
}

# A test that starts a process leaves its id in $pid.
teardown() {
	[ -z "${pid:-}" ] || kill -KILL "$pid" 2>/dev/null || :
}
