#!/usr/bin/env bats
# exg-info --explain, on made-up costs that no model has, so that each figure shows its source.
# shellcheck disable=SC2016 # assembly has dollar signs

load helpers

# costs CPU ROW...: writes costs.tsv.
costs() {
	local row
	{
		echo 'cpu|opcode|mode|src|dst|variant|value|bound|ports|method'
		for row in "${@:2}"; do echo "$1|$row"; done
	} | awk -F'|' -v OFS='\t' '{ $10 = $10; print }' >costs.tsv
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	costs skylake 'NOOP|throughput||||0.25' 'JCC_1|throughput|||taken|1' \
		'ADDSSrr_Int|latency|src1|dst||6' 'ADDSSrr_Int|latency|src2|dst||6' \
		'ADDSSrr_Int|uops||||1||P0=1' 'MOVSSrm|latency|mem|dst||7|upper' \
		'MOV64rm|latency|mem|dst||4|upper' 'MOV64rm|latency|addr|dst||5' \
		'MOV64rm|latency|addr|dst|chase|3' 'MOV64rm|latency|addr|dst|base+index*4 index|8' \
		'ADD64mi8|latency|mem|mem||9|upper' 'ADC64rr|latency|flags|flags||5' \
		'IMUL64rr|latency|src1|dst||3' 'IMUL64rr|latency|src2|dst||3' \
		'XOR32rr|latency|src1|dst|idiom|0.25|upper' 'MOV64rr|latency|src1|dst|move|0.5|upper' \
		'MOVPDI2DIrr|latency|src1|dst||5|upper' 'MOVDI2PDIrr|latency|src1|dst||5|upper' \
		'DIV32r|latency|eax|eax|fast|20' 'DIV32r|latency|eax|eax|slow|60' \
		'DIVPSrr|throughput||||11' 'DIVPSrr|uops||||1||P0=1'
}

# bound INSTRUCTION...: the kind of limit that binds those lines, and its cycles.
bound() {
	printf '%s\n' "$@" | exg-info --explain --measured costs.tsv --format tsv >result
	echo "$(column_of limit <result) $(column_of limit_cycles <result)"
}

# timed CYCLES INSTRUCTION...: a row of that code, as if it had been measured.
timed() {
	printf '%s\n' "${@:2}" | exg-asm |
		awk -v cycles="$1" '{ print $0 (NR == 1 ? "\tvalue\tcpu" : "\t" cycles "\tskylake") }'
}

words() {
	exg-info --explain --measured costs.tsv "$@" | tr -s ' \n' ' '
}

@test "a sum is bound by its chain, and the advice counts accumulators" {
	run -0 words < <(timed 6.3 'addss %xmm1, %xmm0')
	[[ $output == *'Bound by the chain through xmm0: 6.00 cycles; the next limit is port P0, at 1.00; six accumulators'* ]]
	[[ $output == *'Unexplained: 0.30 of 6.30 cycles (5 %)'* ]]
	[[ $output == *'addss %xmm1, %xmm0 1 P0 6.00 xmm0 -> xmm0'* ]]
	# Each partial sum is used, so the chain cannot be split.
	run -0 words < <(printf '%s\n' 'addss %xmm1, %xmm0' 'movss %xmm0, (%rdi)')
	[[ $output == *'chain through xmm0: 6.00'* && $output != *accumulators* ]]
}

@test "chains that are equally slow are all named" {
	run -0 words < <(printf '%s\n' 'imulq %rax, %rax' 'imulq %rcx, %rcx')
	[[ $output == *'Bound by two separate chains through r'[ac]'x and r'[ac]'x: 3.00'* ]]
}

@test "a chain goes through memory only where a load meets a store" {
	local head=('movss (%rdi,%rax,4), %xmm0' 'addss %xmm1, %xmm0')
	[ "$(bound "${head[@]}" 'movss %xmm0, 4(%rdi,%rax,4)' 'incq %rax')" = 'memory-chain 13.00' ]
	[ "$(bound "${head[@]}" 'movss %xmm0, 8(%rdi,%rax,4)' 'incq %rax')" = 'memory-chain 6.50' ]
	[ "$(bound "${head[@]}" 'addq $4, %rdi' 'movss %xmm0, (%rdi,%rax,4)')" = 'memory-chain 13.00' ]
	[[ $(bound "${head[@]}" 'movss %xmm0, (%rdi,%rax,4)' 'incq %rax') == *' 1.'* ]]
	[[ $(bound "${head[@]}" 'movss %xmm0, 4(%rsi,%rax,4)' 'incq %rax') == *' 1.'* ]]
	[ "$(bound '# LLVM-EXEGESIS-DEFREG RDI 10000000' '# LLVM-EXEGESIS-DEFREG RSI 10000004' \
		"${head[@]}" 'movss %xmm0, (%rsi,%rax,4)' 'incq %rax')" = 'memory-chain 13.00' ]
	[ "$(bound 'addq $1, counter(%rip)' 'addq $1, other(%rip)')" = 'memory-chain 9.00' ]
	[ "$(bound 'addq $1, counter(%rip)' 'addq $1, counter(%rip)')" = 'memory-chain 18.00' ]
}

@test "idioms end a chain, renamed moves are free, and the carry has a chain of its own" {
	[ "$(bound 'imulq %rax, %rax' 'xorl %eax, %eax')" = 'ports 1.00' ]
	[ "$(bound 'imulq %rcx, %rax' 'movq %rax, %rdx' 'movq %rdx, %rax')" = 'chain 3.00' ]
	[ "$(bound 'adcq %rcx, %rax' 'decq %rdx')" = 'chain 5.00' ]
	[ "$(bound 'adcq %rcx, %rax' 'subq $1, %rdx')" = 'chain 1.00' ]
	# Each row is the round trip of 6, less one cycle.
	[ "$(bound 'movd %xmm0, %eax' 'movd %eax, %xmm0')" = 'chain 6.00' ]
}

@test "a pass follows calls and jumps" {
	[ "$(bound 'square: imulq %rax, %rax' ret 'f: 1: call square' 'call square' 'decq %rcx' 'jnz 1b' ret)" = 'chain 6.00' ]
	[ "$(bound 'imulq %rax, %rax' 'jmp 1f' 'imulq %rax, %rax' '1: nop')" = 'chain 3.00' ]
}

@test "a load's latency is that of its kind of address" {
	[ "$(bound 'movq (%rax), %rax')" = 'chain 3.00' ]
	[ "$(bound 'movq %rax, %rdx' 'movslq 8(%rdx), %rax')" = 'chain 3.00' ]
	[ "$(bound 'movq (%rdi,%rax,8), %rax')" = 'chain 8.00' ]
	[ "$(bound 'movq (%rax), %rax' 'notq %rax')" = 'chain 6.00' ]
	# A scale counts for more than the register by which the chain enters.
	costs skylake 'XOR32rm|latency|addr|dst|index|5' 'XOR32rm|latency|addr|dst|base+index*4|7'
	awk -F'\t' -v OFS='\t' '{ print $0, NR == 1 ? "insts" : "XOR32rm EAX EAX RDI i_0x" (NR == 2 ? 1 : 4) " RCX i_0x0 %noreg" }' \
		costs.tsv >shaped.tsv
	mv shaped.tsv costs.tsv
	[ "$(bound 'xorl (%rdi,%rax,4), %eax')" = 'chain 7.00' ]
}

@test "ports bind, whether inferred, counted, or known only by a throughput" {
	local body=('vmulps %ymm1, %ymm1, %ymm2' 'vmulps %ymm1, %ymm1, %ymm3' 'vaddps %ymm1, %ymm1, %ymm4')
	[ "$(bound 'movaps %xmm1, %xmm0' 'divps %xmm2, %xmm0')" = 'ports 11.00' ]
	[ "$(column_of cause <result)" = divider ]
	costs znver3 'VMULPSYrr|uops||||1||FP0+FP1=2' 'VADDPSYrr|uops||||1||FP1+FP2=3'
	[ "$(bound "${body[@]}")" = 'ports 2.3333' ]
	run -0 words < <(printf '%s\n' "${body[@]}")
	[[ $output == *'Bound by ports FP0+FP1+FP2'*'%ymm2 1* 2xFP01 0.67'*'%ymm4 1* 3xFP12 1.00'* ]]
	costs skylake 'VMULPSYrr|uops||||1||P0=0.52 P1=0.48 P5=0|pmu' 'VADDPSYrr|uops||||1||P1=1|pmu'
	[ "$(bound "${body[@]}")" = 'ports 1.50' ]
	costs znver3 'VMULPSYrr|throughput||||3'
	[ "$(bound "${body[@]}")" = 'ports 6.00' ]
	costs znver3 'MOV64rm|throughput||||0.33' 'VMOVUPSYrm|throughput||||2'
	[ "$(bound 'vmulps (%rdi), %ymm1, %ymm2' 'vaddps (%rsi), %ymm1, %ymm3')" = 'ports 4.00' ]
	grep -q 'the throughput of vector loads' result
	# A CPU that LLVM has never heard of.
	costs future 'VMULPSYrr|uops||||1||V7=1' 'VADDPSYrr|uops||||1||V7+V8=1'
	[ "$(bound "${body[@]}")" = 'ports 2.00' ]
	costs future 'MOV64rm|uops||||1||LD=1' 'MOV64rm|throughput||||0.25'
	[[ $(words <<<'movq (%rdi), %rax') == *'the load ports: 0.25'*'%rax 1* LD 0.25'* ]]
}

@test "the dispatch width is the measured one, and a compare shares its branch's slot" {
	costs skylake 'NOOP|throughput||||0.5' 'NOOP|uops||||1' 'CMP64rr|uops||||1' 'JCC_1|uops|||not-taken|1'
	run -0 exg-info --explain --measured costs.tsv --format tsv \
		< <(printf 'name\thex\nloop\t90909090904839c675f6\n')
	[ "$(column_of limit <<<"$output") $(column_of limit_cycles <<<"$output")" = 'dispatch 3.00' ]
	[ "$(column_of limit_basis <<<"$output")" = measured ]
}

@test "an unlisted core is as wide as its NOPs show, and a listed one no wider than its list" {
	local nops=('.rept 48' nop .endr)
	costs x86-64-v3 'NOOP|throughput||||0.125'
	[ "$(bound "${nops[@]}")" = 'dispatch 6.00' ]
	costs znver4 'NOOP|throughput||||0.083'
	[ "$(bound "${nops[@]}")" = 'dispatch 8.00' ]
	costs znver5 'NOOP|uops||||1'
	[ "$(bound "${nops[@]}")" = 'dispatch 6.00' ]
	grep -q 'assuming 48 slots, 8 a cycle' result
}

@test "no cause is given that the measurement contradicts, or that falls far short of it" {
	run -0 words < <(timed 1.02 'addss %xmm1, %xmm0')
	[[ $output == *'Bound by port P0: 1.00'*'ruled out by the measurement: the chain'* ]]
	run -0 words < <(timed 0.1 'addss %xmm1, %xmm0')
	[[ $output == *'No limit fits'* && $output != *'Bound by'* ]]
	run -0 words < <(timed 20 'addss %xmm1, %xmm0')
	[[ $output == *'does not explain this time'*'Unexplained: 14.00 of 20.00'* && $output != *accumulators* ]]
}

@test "a divider's operands are those that the measurement allows" {
	printf 'opcode\tmode\tvalue\tports\nDIV32r\tuops\t2\tP0=1\n' >>costs.tsv
	run -0 words < <(timed 21 'xorl %edx, %edx' 'divl %ecx')
	[[ $output == *'chain through eax: 20.00'*'between 20.00 and 60.00'* ]]
	run -0 words < <(timed 59 'xorl %edx, %edx' 'divl %ecx')
	[[ $output == *'chain through eax: 60.00'* ]]
}

@test "what was not measured, or on another CPU, or did not settle, is marked as LLVM's" {
	run -0 words <<<'popcntq %rax, %rax'
	[[ $output == *'not all measured'*'3.00*'*"* Not measured"*"LLVM's model of skylake"* ]]
	timed 9 'addss %xmm1, %xmm0' | sed 's/skylake$/haswell/' >loop.tsv
	run -0 words loop.tsv
	[[ $output == *'3.00*'*'No costs from haswell'* ]]
	sed -i '1s/$/\tstatus/; 2,$s/$/\tnoisy/' costs.tsv
	run -0 words --mcpu skylake <<<'addss %xmm1, %xmm0'
	[[ $output == *'4.00*'*'or noisy'* ]]
}

@test "text takes its time from a row with the same code, and a stride gives cycles per byte" {
	timed 6 'addss %xmm1, %xmm0' >>costs.tsv
	[[ $(words <<<'addss %xmm1, %xmm0') == *'6.00 cycles per iteration'* ]]
	[[ $(words <<<'addss %xmm2, %xmm0') == *'Not timed'* ]]
	printf 'name\thex\tvalue\tstride\nloop\t90\t3\t-4\n' >loop.tsv
	[[ $(words loop.tsv) == *'3.00 cycles per iteration, 0.75 per byte'* ]]
}

@test "what exg-capture saw of stores and loads makes a chain" {
	# movss (%rdi),%xmm0; addss %xmm1,%xmm0; movss %xmm0,(%rsi)
	printf 'name\thex\tforwards\nloop\tf30f1007f30f58c1f30f1106\t2:0:%s\n' 2:1 >loop.tsv
	[[ $(words loop.tsv) == *'chain through memory: 6.50'* ]]
	sed -i 's/2:0:2:1/2:7:2:1/' loop.tsv
	run -1 exg-info --explain loop.tsv
	[[ $output == *"forwards: bad entry '2:7:2:1'"* ]]
}

@test "JSON has every limit and every instruction" {
	need_command jq
	exg-info --explain --measured costs.tsv --format json <<<'addss %xmm1, %xmm0' >result
	[ "$(jq -c '.[0] | [.limit, .value, .limits[1].limit, .instructions[0].link]' result)" = \
		'["chain",null,"ports","xmm0 -> xmm0"]' ]
}

@test "--opcodes lists each opcode once, with those that the costs rest on" {
	run -0 exg-info --opcodes < <(printf '%s\n' 'imulq %rax, %rax' 'imulq %rcx, %rcx' 'lock incl (%rdi)')
	[ "${lines[*]}" = 'IMUL64rr LOCK_INC32m MOV64rm MOV64mr NOOP' ]
}

@test "input without a loop to explain is a failure that says why" {
	run -1 exg-info --explain costs.tsv
	[[ $output == *'name it with --measured'* ]]
	run -1 exg-info --explain <<<'addl %eax, %rxa'
	[[ $output == *:1:* ]]
	run -1 exg-info --explain < <(printf 'name\thex\nloop\t480f\n')
	[[ $output == *'offset 0 are no instruction'* ]]
	run -1 exg-info --explain < <(printf 'name\thex\tvalue\nloop\t90\tfast\n')
	[[ $output == *":2: value 'fast' is not a number"* ]]
	run -1 exg-info --explain < <(printf '%s\n' '.rept 10001' nop .endr)
	[[ $output == *'more than 10000 instructions'* ]]
}

@test "a captured loop that crosses a fetch block is bound by that" {
	# addq $1,%rax; cmpq %rax,%rsi; jne
	fetch() {
		printf 'name\thex\ttypical\taddresses\nloop\t4883c0014839c675f7\t1\t%s\n' "$2" |
			exg-info --explain --mcpu "$1" | tr '\n' ' '
	}
	[[ $(fetch znver3 '101c 1020 1023') == *'1.00*  1 taken branch'* ]]
	[[ $(fetch znver3 '103c 1040 1043') == *'Bound by instruction fetch (2 blocks of 64 bytes): 2.00'* ]]
	[[ $(fetch skylake '101c 1020 1023') == *'(2 blocks of 32 bytes)'*Aligning* ]]
	[[ $(fetch skylake '101a 101e 1021') == *'(2 blocks of 16 bytes)'*-mbranches-within* ]]
}

# probe NAME VALUE: adds its row to costs.tsv.
probe() {
	printf 'opcode\tname\tmode\tvalue\tcpu\nNOOP\tprobe:%s\tthroughput\t%s\tskylake\n' "$@" >>costs.tsv
}

# captured COLUMN=CELL...: the kind of limit that binds such a row, and its cycles.
captured() {
	local IFS=$'\t'
	printf 'name\t%s\nloop\t%s\n' "${*%%=*}" "${*#*=}" >loop.tsv
	exg-info --explain --measured costs.tsv --format tsv loop.tsv >result || return
	printf '%s %.1f\n' "$(column_of limit <result)" "$(column_of limit_cycles <result)"
}

@test "mispredictions cost the probe's penalty, on top of all paths" {
	# imulq %rdx,%rax; js over a nop, half of the time; jmp back
	local loop=(hex=480fafc27801ebf7 typical=0.5 'addresses=1000 1004 1007')
	costs skylake 'NOOP|throughput||||0.25' 'JCC_1|throughput|||taken|1' 'IMUL64rr|latency|src1|flags||3'
	# 2048 * (3 + (30 + 1) / 2)
	probe random-branch 37888
	[ "$(captured "${loop[@]}" 'blocks=1000:480fafc27801:1:0.5:0.5 1006:90:0.5:0:0 1007:ebf7:1:1:0')" = 'mispredictions 18.0' ]
	[ "$(column_of predicted <result)" = 18.00 ]
	[[ $(words loop.tsv) == *'Bound by mispredictions: 15.00'*'(other paths, in the mean) 0.5'*'1.5 taken branches'* ]]
	[[ $(captured "${loop[@]}" 'blocks=1000:480fafc27801:1:0.5:0') == chain* ]]
	run ! captured "${loop[@]}" 'blocks=1000:480fafc27801:1:2:0'
}

@test "a denormal costs what its kind of operation was measured to" {
	probe denormal-product 200
	probe denormal-sum 0.5
	# movaps %xmm0,%xmm2, then mulps or addps %xmm1,%xmm2, which take under a cycle themselves
	[[ $(captured hex=0f28d00f59d1 typical=1 denormals=1:0.5) == 'denormals 100.'[1-9] ]]
	[[ $(captured hex=0f28d00f58d1 typical=1 denormals=1:0.5) != denormals* ]]
}

@test "a chain that a detour breaks overlaps with its next piece, and one that it carries on does not" {
	# addss %xmm1,%xmm0 and seven nops; the detour has xorps %xmm0,%xmm0 or %xmm2,%xmm2
	local loop=(hex=f30f58c190909090909090 typical=0.99)
	# Of 99 links at 6 cycles, those in Skylake's window of 224 slots overlap: (99 - 28) * 6 / 100.
	[ "$(captured "${loop[@]}" detour=0f57c0:0.01)" = 'chain 4.3' ]
	[[ $(words loop.tsv) == *'Unbroken, the chain would take 6.00'* ]]
	[ "$(captured "${loop[@]}" detour=0f57d2:0.01)" = 'chain 6.0' ]
	# The probe's window of (128 - 342 / 3) * 8 slots holds half as many links.
	probe broken-chain 342
	[ "$(captured "${loop[@]}" detour=0f57c0:0.01)" = 'chain 5.2' ]
	loop+=('addresses=0 4 5 6 7 8 9 a' "blocks=0:${loop[0]#*=}:1:0:0.01")
	[ "$(captured "${loop[@]}" detour=0f57c0:0.01)" = 'chain 6.0' ]
}

@test "a chain through memory goes at the pace of the meetings that were seen" {
	# addq $1,(%rdi,%rax,8), whose address comes back every iteration, or every third
	meetings() { for pass in $(seq "$1" 399); do printf '0:0:%s:%s ' "$1" "$pass"; done; }
	[ "$(captured hex=488304c701 typical=1 forwards=0:0:1:0.5 "meetings=$(meetings 1)")" = 'memory-chain 9.0' ]
	[ "$(captured hex=488304c701 typical=1 forwards=0:0:1:0.5 "meetings=$(meetings 3)")" = 'memory-chain 3.0' ]
	run ! captured hex=488304c701 typical=1 meetings=0:0:2:1
	run ! captured hex=488304c701 typical=most
}

@test "a split access counts twice, and microcode takes whole cycles of dispatch" {
	costs skylake 'NOOP|throughput||||0.25' 'MOVUPSmr|uops||||1||P4=1' 'DIV32r|throughput||||6'
	[ "$(captured hex=0f1107 typical=1 splits=0:0.5)" = 'ports 1.5' ]
	printf 'opcode\tmode\tvalue\tbound\tnote\nDIV32r\tuops\t23\tupper\tit holds up dispatch\n' >>costs.tsv
	# 6 cycles of microcode, and 2 for the five other slots.
	[ "$(bound 'movl $9, %eax' 'movl $0, %edx' 'divl %ecx' nop nop nop)" = 'dispatch 8.00' ]
}

@test "an inner loop, of which one iteration is shown, is named as left out" {
	run -0 words < <(timed 900 'movl $99, %ecx' '1: decl %ecx' 'jnz 1b' 'addq %rdx, %rax')
	[[ $output == *'leaves out all but one iteration of an inner loop'* ]]
}

@test "the probes assemble, and are costs rather than loops" {
	exg-info --probes | exg-asm >probes.tsv
	[ "$(column_of status <probes.tsv | sort -u)" = ok ]
	run -1 exg-info --explain probes.tsv
	[[ $output == *'give a loop'* ]]
}

# predicted INSTRUCTION...: the blind prediction for those lines.
predicted() {
	printf '%s\n' "$@" | exg-info --explain --measured costs.tsv --format tsv >result
	printf '%.1f\n' "$(column_of predicted <result)"
}

@test "the prediction is blind to the loop's time, and the parts add up to that time" {
	need_command jq
	for cycles in 1 6 21 59; do
		timed "$cycles" 'addss %xmm1, %xmm0' | exg-info --explain --measured costs.tsv --format json |
			jq -c '.[0] | [.predicted, ([.parts[].cycles] | add | round), .cause]'
		timed "$cycles" 'xorl %edx, %edx' 'divl %ecx' |
			exg-info --explain --measured costs.tsv --format tsv | column_of predicted >>divisions
	done | xargs >result
	[ "$(<result)" = '[6,1,ports] [6,6,chain] [6,21,] [6,59,]' ]
	[ "$(sort -u divisions | wc -l)" = 1 ]
}

@test "from a shared core, a latency or a slow throughput is an approximate cost, and a fast one is none" {
	printf 'skylake\tMULPSrr\tthroughput\t\t\t\t1.7\t\t\t\n' >>costs.tsv
	sed -i '1s/$/\tstatus\treason/; 2,$s/$/\tnoisy\tshared: another thread/' costs.tsv
	[ "$(bound 'addss %xmm1, %xmm0')" = 'chain 6.00' ]
	[ "$(column_of limit_basis <result)" = approximate ]
	[ "$(bound 'movaps %xmm2, %xmm0' 'divps %xmm1, %xmm0')" = 'ports 11.00' ]
	[ "$(column_of limit_basis <result)" = approximate ]
	[[ $(bound 'movaps %xmm2, %xmm0' 'mulps %xmm1, %xmm0') != *' 1.70' ]]
}

@test "an upper bound is shown as one" {
	printf 'name\thex\tvalue\tbound\nloop\t90\t300\tupper\n' >loop.tsv
	[[ $(words loop.tsv) == *'at most 300.00 cycles per iteration'*'Unexplained: at most'* ]]
	[ "$(exg-info --explain --format tsv loop.tsv | column_of bound)" = upper ]
}

@test "no explanation names one of LLVM's resources" {
	for cpu in znver3 skylake btver2 atom; do
		printf '%s\n' 'movq %rax, (%rdi)' 'vdivps %xmm0, %xmm1, %xmm2' 'movq (%rsi), %rcx' |
			exg-info --explain --mcpu "$cpu"
	done >result
	run ! grep -E 'Zn3|SKL|J[A-Z]{3}|AtomPort|(ALU|FP|P)[0-9]' result
	grep -q 'the ports of' result
}

@test "stores cost by the blocks that they commit, as the probes show" {
	costs skylake 'NOOP|throughput||||0.125' 'MOV64mr|uops||||1||P4+P9=1' 'MOV64mr|throughput||||0.5'
	probe accesses-3 0.3
	probe commit-lines 6
	[ "$(predicted 'movq %rax, (%rdi)' 'movq %rax, 32(%rdi)')" = 1.0 ]
	[ "$(predicted 'movq %rax, (%rdi)' 'movq %rax, 64(%rdi)')" = 6.0 ]
	[ "$(predicted 'movq %rax, (%rdi)' 'movq %rax, 8(%rdi)' 'movq %rax, (%rsi)')" = 6.0 ]
	probe commit-halves 6
	[ "$(predicted 'movq %rax, (%rdi)' 'movq %rax, 32(%rdi)')" = 6.0 ]
	probe commit-byte 10
	[ "$(predicted 'movb %al, (%rdi)' 'movw %ax, 64(%rdi)')" = 10.0 ]
	[ "$(predicted 'movl %eax, (%rdi)' 'movq %rax, 64(%rdi)')" = 6.0 ]
}

@test "loads that compute, or need each other, cost what the probe shows" {
	costs skylake 'NOOP|throughput||||0.125' 'MOV64rm|uops||||1||P2=1' 'MOV64rm|throughput||||1' \
		'CMP64rm|uops||||1||P2=1'
	probe load-and-use 3
	[ "$(predicted 'movq (%rdi), %rax' 'movq 8(%rdi), %rcx')" = 2.0 ]
	[ "$(predicted 'movq (%rdi), %rax' 'cmpq 8(%rdi), %rcx')" = 3.0 ]
	[ "$(predicted 'movq (%rdi), %rax' 'movq 8(%rax), %rcx')" = 3.0 ]
	[ "$(predicted 'cmpq 8(%rdi), %rcx')" = 1.0 ]
}

@test "the stack engine, renamed reloads and blocked loads cost what the probes show" {
	local spill=('movq %rax, 8(%rsp)' 'movq 8(%rsp), %rax' 'imulq %rax, %rax')
	[ "$(predicted "${spill[@]}")" = 7.0 ]
	probe stack-reload 4
	[ "$(predicted "${spill[@]}")" = 4.0 ]
	[ "$(predicted "${spill[@]//rsp/rdi}")" = 7.0 ]
	probe sync-write 5
	[ "$(predicted 'popq %rax' 'addq $8, %rsp')" = 5.0 ]
	probe fresh-stack 3
	[ "$(predicted 'pushq %rax' 'pushq %rcx')" = 6.0 ]
	probe blocked-load 15
	[ "$(predicted 'movl %eax, (%rdi)' 'movq (%rdi), %rcx' 'movq (%rdi), %rdx')" = 15.0 ]
	[ "$(column_of cause <result)" = store-forwarding ]
}

@test "a reload is not renamed once its address's register has been written" {
	costs skylake 'MOV64rm|latency|mem|dst||0.5|upper' 'ADD64mi8|latency|mem|mem||2' \
		'ADD32mi8|latency|mem|mem||15|upper'
	probe moved-update 12
	[ "$(predicted 'addq $1, 8(%rdi)' 'movq %rsi, %rax')" = 2.0 ]
	[ "$(predicted 'addq $1, 8(%rdi)' 'movq %rsi, %rdi')" = 12.0 ]
	[ "$(predicted 'movq 8(%rdi), %rax' 'addq $1, %rax' 'movq %rax, 8(%rdi)')" = 1.0 ]
	# Invented memory holds one pointer, so each pass updates the same place.
	[ "$(predicted 'addq $1, 8(%rdi)' 'popq %rdi')" = 12.0 ]
	# The opcode's own row, of updates back to back, is no floor.
	[ "$(predicted 'addl $1, 8(%rdi)' 'movq %rsi, %rdi')" = 12.0 ]
}

@test "straight code is fetched at the rate of NOPs of its mean length, and a short loop is not" {
	probe fetch-12 0.5
	probe fetch-6 4
	probe fetch-7 6
	local moves=('movq %rax, %rcx' 'movq %rax, %rdx' 'movq %rax, %rsi')
	[ "$(predicted "${moves[@]}")" = 6.0 ]
	grep -q 'instruction fetch (3.0 bytes an instruction)' result
	# 3.25 bytes in the mean
	[ "$(predicted "${moves[@]}" 'leaq 8(%rax), %rdi')" = 10.0 ]
	[ "$(predicted '1:' "${moves[@]}" 'decq %r8' 'jnz 1b')" = 1.0 ]
}

@test "fused moves, the vector unit's width, port conflicts and calls cost what the probes show" {
	costs skylake 'NOOP|throughput||||1' 'MOV64rr|uops|||move|1' 'VXORPSrr|uops||||1||P5=1' \
		'ADD64rr|uops||||1||P0+P1=1' 'JCC_1|throughput|||taken|1'
	local sums=('movq %rsi, %rdi' 'addq %rbx, %rdi')
	[ "$(predicted "${sums[@]}")" = 2.0 ]
	probe move-and-other 5
	probe move-and-add 4
	[ "$(predicted "${sums[@]}")" = 1.0 ]
	[ "$(predicted 'movq %rsi, %rax' 'addq %rbx, %rdi')" = 2.0 ]
	probe independent 0.5
	probe dependent 12.5
	[ "$(predicted "${sums[@]}")" = 4.0 ]
	probe vector-slot 3
	[ "$(predicted 'vxorps %xmm1, %xmm2, %xmm3')" = 3.0 ]
	probe calls 81
	[ "$(predicted 'g: ret' 'f: 1: call g' 'decq %rcx' 'jnz 1b' ret)" = 20.0 ]
	[ "$(column_of cause <result) $(column_of limit <result)" = 'calls fetch' ]
}

@test "a division whose ports were not told apart is bound by the divider, and NOPs by dispatch" {
	costs znver5 'DIV64r|throughput||||7' 'NOOP|throughput||||0.125'
	[ "$(bound 'movl $9, %eax' 'movl $0, %edx' 'divq %rcx')" = 'ports 7.00' ]
	grep -q 'Bound by the divider' result
	[ "$(bound '.rept 40' 'nopl (%rax)' .endr)" = 'dispatch 5.00' ]
}

@test "a scalar waits for the register that it merges into only where the probe does" {
	costs skylake 'SQRTSDr_Int|latency|src1|dst||30' 'SQRTSDr_Int|latency|src2|dst||30' \
		'SQRTSDr_Int|throughput||||8'
	[ "$(predicted 'sqrtsd %xmm1, %xmm0')" = 30.0 ]
	probe scalar-merge 1
	[ "$(predicted 'sqrtsd %xmm1, %xmm0')" = 8.0 ]
	[ "$(predicted 'sqrtsd %xmm1, %xmm0' 'sqrtsd %xmm0, %xmm1')" = 60.0 ]
}

@test "a compare fuses with its branch only as on that CPU" {
	# decq %rcx; js back
	slots() {
		printf 'name\thex\nloop\t48ffc978fb\n' | exg-info --explain --mcpu "$1" | grep -c fused
	}
	[ "$(slots znver3)" = 1 ]
	run -1 slots skylake
	run -1 slots znver2
}

@test "a loop that steps down a column is charged for the bytes that it uses" {
	# movl (%rdi),%eax; addq $2048,%rdi
	printf 'name\thex\tvalue\tstride\nloop\t8b074881c700080000\t6\t2048\n' >loop.tsv
	[[ $(words loop.tsv) == *'1.5 per byte'* ]]
}

@test "--against needs two runs of a program" {
	run -1 exg-info --explain --against <(echo nop) <<<nop
	[[ $output == *'is no run of a program'* ]]
	run -2 exg-info --against x <<<nop
}
