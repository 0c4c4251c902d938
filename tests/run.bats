#!/usr/bin/env bats
# exg-run as a filter: its columns, options, and long runs.

load helpers
load run
load patience

IMUL=480fafc0 ADD=4801d8

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "a row gains the measured columns and keeps its own" {
	settles 2.91 3.09 run_table 'opcode|mode|hex|mine' "IMUL64rr|latency|$IMUL|kept"
	[ "$(cell mine)" = kept ]
	[[ $(cell method) =~ ^(clock|pmu)$ && $(cell cpuid) =~ ^0x[0-9a-f]{8}$ ]]
	[[ $(cell triple) == x86_64-* && -n $(cell cpu) ]]
	between 0.01 "$(cell spread)" 0.15
}

@test "the value is per instruction under test, less its helpers" {
	settles 2.91 3.09 run_table 'opcode|mode|hex|count' "A|latency|$IMUL$IMUL|2"
	settles 2.88 3.12 run_table 'opcode|mode|hex|helpers' "A|latency|$IMUL$ADD$ADD|chain:1:2:$ADD"
	[ "$(cell bound)" = exact ]
}

@test "a unit helper that takes longer than its links makes an upper bound" {
	settles 4.8 5.2 run_table 'opcode|mode|hex|helpers' "A|latency|$IMUL$IMUL|unit:1:1:$IMUL"
	[ "$(cell bound)" = upper ]
}

@test "a chain is exact only if cutting it makes the body faster" {
	settles 2.91 3.09 run_table 'opcode|mode|hex|cut' "A|latency|$IMUL|b801000000"
	[ "$(cell bound)" = exact ]
	settles 2.91 3.09 run_table 'opcode|mode|hex|cut' "A|latency|$IMUL|bb01000000"
	[ "$(cell bound)" = upper ]
}

@test "breakers make a throughput an upper bound, and an upper bound stays one" {
	run_table 'opcode|mode|hex|breakers|bound' "A|throughput|$IMUL|1|" "B|throughput|$IMUL|0|" \
		"C|latency|$IMUL|0|upper"
	[ "$(column_of bound <<<"$output" | xargs)" = 'upper exact upper' ]
}

@test "what this CPU lacks is skipped, and earlier verdicts pass through" {
	run -0 --separate-stderr exg-run <(table 'opcode|mode|hex|needs|status|reason' \
		'A|latency|0f0b||ok|' 'B|latency|90|no-such-feature|ok|' 'C|latency|||skipped|pseudo: C' \
		"D|latency|$IMUL|sse2|ok|")
	[[ $(cell reason 1) == 'unsupported: '*'illegal instruction'* ]]
	[ "$(cell reason 2)" = 'unsupported: this CPU lacks no-such-feature' ]
	[ "$(cell reason 3)" = 'pseudo: C' ]
	[ "$(column_of cpu <<<"$output" | sort -u | grep -c .)" = 1 ]
	# shellcheck disable=SC2154
	[[ $stderr == 'exg-run: 4 rows: 1 '*', 3 skipped '* ]]
}

@test "a generated snippet whose values drift is an error" {
	run_table 'opcode|mode|hex|uses|regs' 'MULSSrr|latency|f30f59c1|xmm|v0=3f800000 v1=40000000' \
		'ADD_F|latency|d8c1|x87|'
	[ "$(cell reason 1)" = 'fault: floating-point overflow' ]
	[ "$(cell reason 2)" = 'fault: x87 stack overflow or underflow' ]
}

@test "when no row gets a value, the rows are written and the status is 1" {
	run -1 --separate-stderr exg-run <(table 'name|hex' 'a|0f0b')
	[ "$(cell status)" = error ]
	[[ $stderr == *'none has a value'* ]]
}

@test "--mode drops other modes, and a hand-written row takes each one named" {
	table 'opcode|name|mode|hex' "A||latency|$IMUL" "B||uops|$IMUL" "C|mine||$IMUL" >in.tsv
	run -0 --separate-stderr exg-run --mode latency,throughput in.tsv
	[ "$(cut -f1,3 <<<"$output" | xargs)" = 'opcode mode A latency C latency C inverse_throughput' ]
	run -1 exg-run --mode throughput <(head -n 3 in.tsv)
	[[ $output == *'no row has that mode'* ]]
}

@test "a malformed cell names its line and column, after the rows before it" {
	for bad in 'hex|0f0' 'count|0' 'regs|rax=xyz' 'regs|r99=1' 'regs|fpcw=12345' 'memory|10:4' \
		'fixups|3:4:rel:20000000' 'helpers|odd:1:1:90' 'uses|rzx' 'address|here' 'counter|rax:0::0'; do
		if [[ $bad == hex* ]]; then
			table 'opcode|hex' "A|$IMUL" "B|${bad#*|}" >in.tsv
		else
			table "opcode|hex|${bad%|*}" "A|$IMUL|" "B|$IMUL|${bad#*|}" >in.tsv
		fi
		run -1 --separate-stderr exg-run in.tsv
		[[ $stderr == "exg-run: in.tsv:3: ${bad%|*}: bad entry "* ]]
		[ "$(column_of opcode <<<"$output")" = A ]
	done
}

@test "code or memory past the stated limits is refused" {
	printf 'name\thex\na\t%0524290d\n' 0 >in.tsv
	run -1 exg-run in.tsv
	[[ $output == *'in.tsv:2: hex: 262145 bytes of code; the limit is 256 KiB' ]]
	run -1 exg-run <(table 'name|hex|memory' 'a|90|1000:1073741825:00')
	[[ $output == *'the limit is 1 GiB' ]]
	printf 'name\thex\tmemory\na\t90\t1000:8:%04194304d\n' 0 >in.tsv
	run -1 exg-run in.tsv
	[[ $output == *'the limit is 4 MiB' ]]
}

@test "a generated row that lost a column gets no value" {
	exg-gen --opcode CMP64rr --mode latency --config 'src1->flags' | exg-asm >latency.tsv
	exg-gen --opcode ADC64rr --mode throughput | exg-asm >throughput.tsv
	for lost in latency:helpers latency:cut latency:regs throughput:count throughput:breakers; do
		at=$(head -n 1 "${lost%:*}.tsv" | tr '\t' '\n' | grep -nx "${lost#*:}")
		run -1 --separate-stderr exg-run <(cut --complement -f "${at%:*}" "${lost%:*}.tsv")
		[[ $(cell reason) == "incomplete: "*" ${lost#*:} column"* && -z $(cell value) ]]
	done
	run_table 'opcode|mode|config|hex' "ADD64rr|throughput||$ADD$ADD"
	[[ $(cell reason) == 'incomplete: '*' count column'* ]]
}

@test "hex that ends inside an instruction is an error" {
	run_table 'name|hex|sizes' 'a|b8|' "b|${IMUL}4801|4 3" 'c|c5f858|' 'd|48f7f1b801|'
	[ "$(column_of reason <<<"$output" | sed 's/^encoding: the bytes end inside.* //' | xargs)" = '0 4 0 3' ]
}

@test "the rest of a pass gives an upper bound its floor" {
	settles 5.8 6.2 run_table 'opcode|mode|hex|breakers|rest' "A|throughput|$IMUL$IMUL|1|$IMUL"
	[ "$(cell bound)" = upper ]
	between 2.8 "$(cell floor)" 3.1
	between 5.8 "$(cell pass_cycles)" 6.2
}

@test "input for another stage is named" {
	run -1 exg-run <<<'addl %ecx, %eax'
	[[ $output == *'pipe it through exg-asm'* ]]
	run -1 exg-run <(table 'opcode|value' 'A|1')
	[[ $output == *'no code in the hex column'* ]]
}

@test "a closed standard stream is a failure, not a hang" {
	many 1 >in.tsv
	run -1 timeout 10 sh -c 'exg-run in.tsv >&-'
	run -1 timeout 10 sh -c 'exg-run <&-'
}

@test "bad options are usage errors that name the value" {
	for bad in '--mode latncy' '--method tsc' '--pin 99999' '--pin x' '-j 0' '--timeout 0' \
		'--wait -1' '--width 0' '--num-repetitions 1.5' '--event no-such-event'; do
		# shellcheck disable=SC2086
		run -2 exg-run $bad </dev/null
		[[ $output == *"${bad#* }"* ]]
	done
}

@test "--method pmu counts, or says why it cannot" {
	run --separate-stderr exg-run --method pmu <(many 1)
	if ((status == 0)); then
		[ "$(cell method)" = pmu ]
	else
		[[ $status == 1 && $stderr == 'exg-run: --method pmu: '*'; '* ]]
	fi
	run -0 --separate-stderr exg-run --method clock <(many 1)
	[ "$(cell method)" = clock ]
}

@test "--event adds a column" {
	run --separate-stderr exg-run --event page-faults --event task-clock <(many 1)
	[[ $status != 1 || $stderr != *'cannot count'* ]] || skip "perf events are refused here: $stderr"
	[ "$status" = 0 ]
	between 0 "$(cell page-faults)" 0
	between 0.2 "$(cell task-clock)" 20
}

@test "--num-repetitions leaves the value as it is" {
	repeated() { output=$(many 1 | exg-run --num-repetitions 100000 2>/dev/null); }
	settles 2.91 3.09 repeated
}

@test "a row comes out while the input is still open" {
	mkfifo in
	exg-run <in >out.tsv 2>/dev/null 3>&- &
	pid=$!
	exec 4>in
	many 1 >&4
	eventually grep -q IMUL64rr out.tsv
	exec 4>&-
	wait "$pid"
}

@test "-j keeps the order of more rows than the window holds" {
	many 3000 >in.tsv
	exg-run --wait 0 -j 2 in.tsv 2>/dev/null | column_of config | cmp - <(seq 3000)
}

@test "workers are pinned apart, sealed, hold none of our files, and die with exg-run" {
	need_children_list
	mkfifo in
	exg-run -j 2 <in >out.tsv 2>messages 3>&- 5>secret &
	pid=$!
	exec 4>in
	many 1 >&4
	eventually grep -q IMUL64rr out.tsv
	mapfile -t workers < <(workers_of "$pid")
	for worker in "${workers[@]}"; do
		is_sealed "$worker"
		run -1 grep -vE '^(socket:|/memfd:exg-code|anon_inode:.perf_event)' < <(readlink "/proc/$worker/fd/"*)
		cpu=$(awk '/^Cpus_allowed_list/ { print $2 }' "/proc/$worker/status")
		[[ $cpu =~ ^[0-9]+$ ]]
		cat "/sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list" >>cores
	done
	[ "$(sort -u cores | wc -l)" = ${#workers[@]} ]
	((${#workers[@]} == 2)) || grep -q 'only 1 physical core' messages
	kill -KILL "$pid"
	for worker in "${workers[@]}"; do
		eventually has_gone "$worker"
	done
}

@test "a worker in an endless loop dies with exg-run" {
	need_children_list
	table 'name|hex' 'loop|ebfe' >in.tsv
	exg-run --timeout 100 in.tsv >/dev/null 2>&1 3>&- &
	pid=$!
	worker=$(eventually workers_of "$pid")
	eventually is_sealed "$worker"
	kill -KILL "$pid"
	eventually has_gone "$worker"
}

@test "a worker that is killed costs no row" {
	need_children_list
	many 3000 >in.tsv
	exg-run --wait 0 in.tsv >out.tsv 2>/dev/null 3>&- &
	pid=$!
	eventually test -s out.tsv
	kill -KILL "$(workers_of "$pid")"
	wait "$pid"
	[ "$(column_of value <out.tsv | grep -c .)" = 3000 ]
}

@test "a worker that is stopped costs no row" {
	need_children_list
	many 3000 >in.tsv
	timeout 60 exg-run --wait 0 in.tsv >out.tsv 2>/dev/null 3>&- &
	pid=$!
	eventually test -s out.tsv
	kill -STOP "$(workers_of "$(workers_of "$pid")")"
	wait "$pid"
	[ "$(column_of value <out.tsv | grep -c .)" = 3000 ]
}

@test "the worker's own data lies out of reach of a snippet's stores" {
	# The type in the ELF header: 3 is position-independent.
	[ "$(od -An -tu2 -j16 -N2 "$(command -v exg-run)" | xargs)" = 3 ]
}

@test "a terminal shows count and rate, and the time left for a file" {
	need_command script
	table 'name|hex' a\|90 b\|ebfe c\|ebfe d\|90 >in.tsv
	many 2500 >>in.tsv
	run -0 script -qec 'exg-run --wait 0 --timeout 0.3 in.tsv >out.tsv' /dev/null
	[[ $output =~ [0-9]+\ of\ 250[45]\ rows,\ [0-9]+/s,\ [0-9]+:[0-9]{2}\ left ]]
	run -0 script -qec 'cat in.tsv | exg-run --wait 0 --timeout 0.3 >out.tsv' /dev/null
	[[ $output =~ [0-9]+\ rows,\ [0-9]+/s ]]
	[ "$(grep -c IMUL64rr out.tsv)" = 2500 ]
	run -0 --separate-stderr exg-run --timeout 0.3 <(head -n 3 in.tsv)
	# shellcheck disable=SC2154
	[ "${#stderr_lines[@]}" = 1 ]
}
