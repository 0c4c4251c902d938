#!/usr/bin/env bats
load helpers

# row FLAG...: the cells of the last row of the table, with one space between them.
row() {
	exg-info "$@" | tail -1 | awk '{ $1 = $1; print }'
}

@test "exg-info gives uops, latency, throughput and flags for any CPU" {
	[ "$(row --mcpu skylake <<<'imulq %rbx, %rax')" = '1 3 1.00 imulq %rbx, %rax' ]
	[ "$(row --mcpu skylake <<<'add rax, [rdi]')" = '2 6 0.50 * addq (%rdi), %rax' ]
	[ "$(row --mcpu haswell --hex <<<31c0)" = '1 0 0.25 xorl %eax, %eax' ]
}

@test "--full adds resources, bypass latency, the opcode and the comment" {
	run -0 exg-info --mcpu btver2 --full <<<'addq (%rdi), %rax // sum'
	[[ $output == *'- JALU01:2    JALU0, JALU1'* ]]
	[[ ${lines[-1]} =~ ^\ 1\ +4\ +1.00\ +\*\ +1\ +JALU01,JLAGU,JLSAGU\ +ADD64rm\ .*//\ sum$ ]]
}

@test "a negative read advance adds to the latency" {
	[ "$(exg-info --mcpu btver2 --format tsv <<<"pinsrb \$0, %eax, %xmm0" | column_of latency)" = 7 ]
}

@test "--encoding and --barriers" {
	run -0 exg-info --format tsv --encoding --barriers < <(printf '%s\n' lfence sfence mfence nop)
	[ "$(column_of hex <<<"$output" | xargs)" = '0faee8 0faef8 0faef0 90' ]
	[ "$(column_of load_barrier <<<"$output" | xargs)" = '1 0 1 0' ]
	[ "$(column_of store_barrier <<<"$output" | xargs)" = '0 1 1 0' ]
}

@test "JSON has llvm-mca's keys" {
	run -0 exg-info --mcpu skylake --format json <<<'imulq %rbx, %rax'
	[[ $output == *'"CodeRegions"'*'"InstructionInfoView"'*'"InstructionList"'* ]]
	[[ $output == *'"NumMicroOpcodes": 1, "Latency": 3, "RThroughput": 1.0, "mayLoad": false'* ]]
}

@test "--measured marks what the model misjudges, and tells a zero idiom from its opcode" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' 'opcode|mode|src|dst|variant|value|cpu' 'IMUL64rr|latency|src1|dst||5|skylake' \
		'IMUL64rr|throughput||||1|skylake' 'XOR32rr|latency|src1|dst||1|skylake' \
		'XOR32rr|latency|src1|dst|idiom|0.1|skylake' 'INC32m|throughput||||1|skylake' \
		'LOCK_INC32m|throughput||||18|skylake' | tr '|' '\t' >sweep.tsv
	printf '%s\n' 'imulq %rbx, %rax' 'xorl %ecx, %edx' 'xorl %ecx, %ecx' nop >loop.s
	run -0 exg-info --measured sweep.tsv --format tsv loop.s
	[ "$(column_of measured_latency <<<"$output" | paste -sd,)" = '5.00,1.00,0.10,' ]
	[ "$(column_of latency_verdict <<<"$output" | paste -sd,)" = 'model-low,match,match,' ]
	run -0 exg-info --measured sweep.tsv --format tsv < <(printf '%s\n' 'incl (%rdi)' 'lock incl (%rdi)')
	[ "$(column_of measured_rthroughput <<<"$output" | xargs)" = '1.00 18.00' ]
	run -0 exg-info --measured sweep.tsv loop.s
	[[ $output == *'for skylake'*'5.00!'*'latency src1->dst is 5.00, not 3.00'* ]]
}

@test "a mistake is named by its line, and so is a CPU without a model" {
	run -1 exg-info < <(printf '%s\n' nop 'addl %eax, %rxa')
	[[ $output == *:2:* ]]
	run -1 exg-info --mcpu nocona <<<nop
	[[ $output == *'no scheduling model for nocona'* ]]
	run -2 exg-info --mcpu znver <<<nop
}

@test "the numbers equal llvm-mca's on a sample of real blocks" {
	need_llvm_22
	need_command llvm-mca-22
	need_shared blocks
	run -0 "$ROOT/tests/accuracy/info.sh" 25
	[ "$(grep -c 'equal llvm-mca' <<<"$output")" = 3 ]
}

@test "--measured takes a load's latency only from rows with its form of address" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' 'opcode|mode|src|dst|variant|value|cpu' 'MOV64rm|latency|addr|dst||4|znver3' \
		'MOV64rm|latency|addr|dst|chase|3|znver3' | tr '|' '\t' >sweep.tsv
	printf '%s\n' 'movq 8(%rax), %rax' 'movq (%rax,%rcx,8), %rax' >loop.s
	run -0 exg-info --measured sweep.tsv --format tsv loop.s
	[ "$(column_of measured_latency <<<"$output" | paste -sd,)" = '4.00,' ]
	printf 'MOV64rm\tlatency\taddr\tdst\tbase+index*4\t5\tznver3\n' >>sweep.tsv
	run -0 exg-info --measured sweep.tsv --format tsv loop.s
	[ "$(column_of measured_latency <<<"$output" | paste -sd,)" = '4.00,5.00' ]
	[ "$(column_of latency_verdict <<<"$output" | tail -1)" = match ]
}

@test "a function gives its loop and says what is left out; --all and --function choose" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' 'f: notq %rsi' '.L1: decq %rdx' 'jnz .L1' ret 'g: negq %rax' ret >two.s
	run -0 exg-info two.s
	[[ $output == *decq* && $output != *notq* && $output == *'left out 4 instructions'*--all* ]]
	run -0 exg-info --all --format tsv two.s
	[ "${#lines[@]}" = 7 ]
	[ "$(exg-info --all --function g --format tsv two.s | column_of instruction | xargs)" = 'negq %rax retq' ]
}

@test "regions and binary literals are read as llvm-mca reads them, and Intel syntax can be had back" {
	[[ $(printf '%s\n' 'notl %eax' '# LLVM-MCA-END' 'negl %eax' | row) == *'notl %eax' ]]
	run -0 exg-info < <(printf '# LLVM-MCA-%s\n' 'BEGIN none' END 'BEGIN one' && echo nop)
	[[ $output == *one:* && $output != *none:* ]]
	[[ $(row <<<"orl \$101b, %eax") == *"orl \$5, %eax" ]]
	[[ $(row --output-syntax intel <<<'addq 8(%rdi), %rax') == *'add rax, qword ptr [rdi + 8]' ]]
}

@test "--model shows the mended costs" {
	cd "$BATS_TEST_TMPDIR"
	exg-gen --opcode IMUL64rr --mode latency --mcpu skylake | exg-asm --mcpu skylake |
		awk '{ print $0 (NR == 1 ? "\tvalue\tcpu" : "\t7\tskylake") }' | exg-fit >mended.tsv
	[ "$(row --model mended.tsv <<<'imulq %rbx, %rax')" = '1 7 1.00 imulq %rbx, %rax' ]
	[[ $(exg-info --explain --model mended.tsv <<<'imulq %rbx, %rax') == *'7.00*'* ]]
	run -2 exg-info --model mended.tsv --mcpu znver3 <<<nop
}
