#!/usr/bin/env bats
# exg-run on a busy core, and on one that is not what its name says.
# shellcheck disable=SC2016,SC2034

load helpers
load run
load patience

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# with FLAG...: one multiplication, measured with those flags, in $output.
with() {
	output=$(many 1 | exg-run "$@" 2>/dev/null)
}

@test "a width that the core never reaches makes rows noisy, and a terminal shows the wait" {
	need_command script
	many 2 >in.tsv
	run -0 script -qec 'exg-run --width 30 --wait 1 in.tsv >out.tsv' /dev/null
	[[ $output == *'waiting for a quiet core'*'(--wait)'* ]]
	[ "$(column_of status <out.tsv | xargs)" = 'noisy noisy' ]
	[[ $(column_of reason <out.tsv) == 'shared: the core never '*'--width says 30'* ]]
	exg-run --width 30 --wait 0 --probe | grep '^unshared width: .*--width says 30'
}

@test "an unlisted CPU is measured, and its rows say what was assumed" {
	settles 2.91 3.09 with --mcpu future
	[[ $(cell cpu) == future && $(cell note) == *'future is not listed'*'--width'* ]]
	exg-run --mcpu future --wait 1 --probe | grep '^unshared width: .*future is not listed'
}

@test "--width overrules the list" {
	width=$(exg-run --probe | sed -n 's/^dispatch width: *//p')
	settles 2.91 3.09 with --mcpu znver5 --width "$width"
	[[ $(cell note) != *listed* ]]
}

@test "a pass that keeps losing its core is never ok at a wrong value" {
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	printf '%s\n' 'movl $3000000, %ecx' '1: imulq %rax, %rax' 'decl %ecx' 'jnz 1b' | exg-asm >in.tsv
	taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
	pid=$!
	output=$(exg-run --pin "$cpu" --wait 0.5 in.tsv)
	[[ $(cell reason) == shared:* ]] || between 8700000 "$(cell value)" 9400000
	kill "$pid"
	settles 8700000 9400000 eval 'output=$(exg-run in.tsv)'
}

@test "a sweep on a core that is never quiet ends with one message, and --resume finishes it" {
	many 1200 >in.tsv
	run -1 bash -c 'exg-run --width 30 --wait 0.3 --resume out.tsv in.tsv 2>&1 >>out.tsv'
	[[ ${#lines[@]} == 1 && $output == *'no quiet core after 0.3 s'*'--width says 30'*--resume* ]]
	[ ! -s out.tsv ]
	bash -c 'exg-run --resume out.tsv in.tsv >>out.tsv'
	[ "$(rows_where status ok <out.tsv | wc -l)" -gt 1190 ]
}

@test "a long table with a program's loop in it is finished on a core that stays shared" {
	{
		printf 'opcode\tmode\thex\tshare\nA\tthroughput\t90\t1\n'
		yes $'A\tthroughput\t90\t' | head -n 1100
	} | exg-run --width 30 --wait 0.1 >out.tsv
	[ "$(rows_where status noisy <out.tsv | wc -l)" -ge 1101 ]
}

@test "known code is timed rightly here, under any name" {
	for cpu in native x86-64-v3; do
		exg-run --mcpu $cpu --probe >probe
		grep '^known code: *timed rightly' probe
		width=$(sed -n 's/^dispatch width: *//p' probe)
		read -r low high < <(awk -v width="$width" 'BEGIN { print 0.96 / width, 1.04 / width }')
		case $(<probe) in
		*'filler is a NOP'*) hex=0f1f00 ;;
		*'filler is a long NOP'*) hex=660f1f440000 ;;
		*) hex=4889d8 ;;
		esac
		settles "$low" "$high" eval \
			'output=$(table "opcode|mode|hex|uses" "A|throughput|$hex|rax rbx" | exg-run --mcpu $cpu)'
	done
}

@test "--trace records the loops, the gauge and the time" {
	with --wait 0 --trace trace
	for kind in load long short multiplies; do
		grep -qE "^[0-9]+ $kind [0-9]" trace
	done
	cut -d' ' -f1 trace | sort -nc
	run -1 exg-run --trace no/such/file </dev/null
	[ "$output" = 'exg-run: no/such/file: No such file or directory' ]
}
