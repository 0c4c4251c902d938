#!/usr/bin/env bats
# uops mode, --event and --probe, on the host.

load helpers
load patience

setup_file() {
	exg-run --probe >"$BATS_FILE_TMPDIR/probe"
}

fact() {
	sed -n "s/^$1: *//p" "$BATS_FILE_TMPDIR/probe"
}

need_counters() {
	[ "$(fact counters)" = yes ] || skip "this machine has no counters"
}

# Only the kernel's refusal is a reason to skip.
need_events() {
	local why=$BATS_TEST_TMPDIR/why
	exg-asm <<<nop | exg-run --wait 0 --event "$1" >/dev/null 2>"$why" && return
	cat "$why"
	grep -qE "cannot count|no PMU|no event '$1'" "$why"
	skip "$(head -n 1 "$why")"
}

# settle FLAG...: measures the snippet on stdin until it is ok, and leaves its table in $row.
settle() {
	exg-asm >"$BATS_TEST_TMPDIR/snippet"
	for _ in 1 2 3; do
		exg-run "$@" "$BATS_TEST_TMPDIR/snippet" >"$BATS_TEST_TMPDIR/rows" 2>/dev/null
		row=$(head -n 2 "$BATS_TEST_TMPDIR/rows")
		[ "$(cell status)" != ok ] || return 0
		[ "$(cell status)" = noisy ]
	done
	cell reason
	false
}

cell() {
	column_of "$1" <<<"$row"
}

# infer OPCODE [FLAG...]
infer() {
	settle --mode uops --method clock "${@:2}" < <(exg-gen --mode uops --opcode "$1")
}

# expect_ports OPCODE ZEN INTEL UNNAMED: each a pattern for the whole ports cell.
expect_ports() {
	infer "$1"
	local want=$3
	[[ $(fact 'port streams') != *FP0* ]] || want=$2
	[[ $(fact 'port streams') != U* ]] || want=$4
	echo "$1: $(cell ports); $(cell note)"
	[[ $(cell ports) =~ ^($want)$ ]]
}

ONE_SET='U[0-9]+(\+U[0-9]+)*=1'

@test "an addition takes one slot, and says that this was inferred" {
	infer ADD32rr
	between 1 "$(cell value)" 1
	[ "$(cell method) $(cell bound)" = "inferred exact" ]
}

@test "a widening multiplication takes two slots" {
	need_cpu_flag bmi2
	infer MULX64rr
	between 2 "$(cell value)" 2
}

@test "vector multiplications are on the first two pipes" {
	need_cpu_flag avx
	expect_ports VMULPSYrr 'FP0\+FP1=1' 'P0\+P1=1' "$ONE_SET"
}

@test "legacy SSE additions get their pipes too" {
	expect_ports ADDPSrr 'FP2\+FP3=1' 'P0\+P1=1|P1\+P5=1' "$ONE_SET"
}

@test "the integer multiplier is told from the other ALUs" {
	expect_ports IMUL64rri8 'ALU1=1|ALU0\+ALU1\+ALU2=1' 'P1=1' "$ONE_SET"
}

@test "loads are told from stores" {
	expect_ports MOV64rm 'LD=1' 'P2\+P3(\+P10)?=1' 'LD=1'
	# Zen 5 passes a store's data through one of its six ALUs.
	expect_ports MOV64mr '(ALU0(\+ALU.){5}=1 )?ST=1' '(P2\+P3=1 )?P4(\+P9)?=1( P2\+P3=1)?' \
		'(U[0-9]+(\+U[0-9]+){5}=1 )?ST=1'
}

@test "an unlisted CPU gets sets of the same sizes, under neutral names" {
	need_cpu_flag avx
	local opcode named
	for opcode in VMULPSYrr VPADDDrr IMUL64rri8; do
		infer $opcode
		named=$(cell ports)
		infer $opcode --mcpu x86-64-v3
		echo "$opcode: $named; $(cell ports)"
		[[ $(cell ports) =~ ^$ONE_SET$ ]]
		[ "${named//[^+]/}" = "$(cell ports | tr -cd +)" ]
	done
}

@test "a division leaves its port free for most of its time" {
	need_cpu_flag avx
	settle --mode throughput < <(exg-gen --mode throughput --opcode VDIVPDYrr)
	local cycles longest
	cycles=$(cell value)
	infer VDIVPDYrr
	longest=$(cell holds | tr ' ' '\n' | cut -d= -f2 | sort -g | tail -n 1)
	echo "$cycles cycles; holds $(cell holds)"
	between 0.3 "$longest" "$(awk -v cycles="$cycles" 'BEGIN { print 0.6 * cycles }')"
}

@test "a hand-written snippet gets the slots of a pass" {
	settle --mode uops --method clock <<<$'movl $1, %eax\nmovl $2, %ecx\nmovl $3, %edx'
	between 3 "$(cell value)" 3
}

@test "a snippet that uses the streams' registers keeps them, and says what it lacks" {
	settle --mode uops --method clock <<<'movq (%r13), %r14'
	[ "$(cell ports)" = "" ]
	[[ $(cell note) == *'ports not told apart'* ]]
}

@test "an instruction too slow to pad is an upper bound without ports" {
	infer CPUID
	[ "$(cell bound) $(cell ports)" = "upper " ]
	[[ $(cell note) == *'no ports'* ]]
}

@test "the third mode runs through the whole pipeline" {
	need_cpu_flag avx
	settle --mode uops < <(exg-gen --mode uops --opcode VMULPSYrr)
	exg-cluster "$BATS_TEST_TMPDIR/rows" | exg-report >"$BATS_TEST_TMPDIR/report"
	[ "$(grep -c ',VMULPSYrr,.*,uops,.*,match,' "$BATS_TEST_TMPDIR/report")" = 1 ]
}

@test "--probe names the machine's facts and the methods that rows then carry" {
	for name in cpu counters perf_event_paranoid 'time-stamp counter' SMT 'hybrid cores' noise \
		'unshared width'; do
		[ -n "$(fact "$name")" ]
	done
	[ "$(fact counters)" = yes ] || [[ $(fact advice) == *'cannot count cycles: '*'; '* ]]
	settle <<<nop
	[ "$(cell method)" = "$(fact 'cycles method')" ]
	settle --mode uops <<<nop
	[ "$(cell method)" = "$(fact 'uops method' | cut -d';' -f1)" ]
}

@test "--probe finds counters exactly when perf does" {
	need_command perf
	local found=no
	if perf stat -x, -e instructions:u true 2>&1 | grep -q '^[1-9][0-9]*,'; then
		found=yes
	fi
	[ "$(fact counters)" = $found ]
}

@test "--event adds a column for each event, in any mode" {
	need_events page-faults
	for mode in latency throughput uops; do
		settle --mode $mode --event page-faults --event task-clock \
			< <(exg-gen --mode $mode --opcode IMUL64rri8)
		between 0 "$(cell page-faults)" 0
		between 0 "$(cell task-clock)" 20
	done
}

@test "msr/tsc counts the ticks of an instruction" {
	need_events msr/tsc/
	settle --mode latency --event msr/tsc/ <<<'imulq %rax, %rax'
	between 0.7 "$(cell msr/tsc/)" 20
}

@test "an unknown event is refused with the nearest name" {
	need_events page-faults
	run -2 exg-run --event page-fault </dev/null
	[[ ${output,,} == *"no event 'page-fault'"*'did you mean page-faults'* ]]
}

@test "counters and the clock agree on cycles" {
	need_counters
	for mode in latency throughput; do
		settle --method clock < <(exg-gen --mode $mode --opcode MULPSrr)
		local clock
		clock=$(cell value)
		settle --method pmu < <(exg-gen --mode $mode --opcode MULPSrr)
		[ "$(cell method)" = pmu ]
		between 0.95 "$(awk -v a="$(cell value)" -v b="$clock" 'BEGIN { print a / b }')" 1.05
	done
}

@test "counters and inference agree on slots" {
	need_counters
	need_cpu_flag bmi2
	[ "$(fact 'uops method')" = pmu ] || skip "$(fact 'uops method')"
	for opcode in ADD32rr MULX64rr; do
		infer $opcode
		local inferred
		inferred=$(cell value)
		settle --mode uops --event instructions < <(exg-gen --mode uops --opcode $opcode)
		[ "$(cell method)" = pmu ]
		[ -n "$(cell ports)" ]
		between 0.95 "$(awk -v a="$(cell value)" -v b="$inferred" 'BEGIN { print a / b }')" 1.05
		between 0.98 "$(cell instructions)" 1.02
	done
}
