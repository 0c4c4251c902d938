#!/usr/bin/env bats
# exg-run on hand-written code: what it measures, and what it contains.
# shellcheck disable=SC2016

load helpers
load run
load patience

# costs_one_row REASON LINE...: the snippet is an error that matches REASON, and an imul after it
# still takes three cycles.
costs_one_row() {
	settles 2.9 3.1 then_imul "${@:2}"
	echo "$output"
	[ "$(cell status)" = error ]
	[ -z "$(cell value)" ]
	# shellcheck disable=SC2053
	[[ $(cell reason) == $1 ]]
}

then_imul() {
	output=$(printf '%s\n' '# LLVM-MCA-BEGIN bad' "$@" '# LLVM-MCA-END' '# LLVM-MCA-BEGIN good' \
		'imulq %rax, %rax' '# LLVM-MCA-END' | exg-asm | exg-run --timeout 0.1 2>/dev/null)
}

@test "a chain of imul and add takes four cycles a pass" {
	settles 3.88 4.12 measure 'imulq %rax, %rax' 'addq %rbx, %rax'
	[ "$(cell mode)" = inverse_throughput ]
	[ "$(cell bound)" = exact ]
	[ -z "$(notes_on_setup)" ]
}

@test "raw bytes and r8 are measured like anything else" {
	settles 2.91 3.09 measure '.byte 0x48,0x0f,0xaf,0xc0'
	settles 2.91 3.09 measure 'imulq %r8, %r8'
}

@test "a locked add costs several times a plain one" {
	measure 'addl $1, (%rdi)' 'addl $1, 64(%rdi)' 'addl $1, 128(%rdi)' 'addl $1, 192(%rdi)'
	plain=$(awk -v four="$(cell value)" 'BEGIN { print four / 4 }')
	settles "$(awk -v plain="$plain" 'BEGIN { print 2 * plain }')" 100 measure 'lock addl $1, (%rdi)'
}

@test "an undefined pointer can be chased, and the note says so" {
	settles 2.9 5.2 measure 'movq (%rax), %rax'
	[ "$(cell note)" = 'pages mapped on demand' ]
}

@test "the stack runs out in neither direction" {
	settles 0.2 2.2 measure 'pushq %rax'
	[[ $(cell note) == 'registers reset within '*' passes, to stay in the cache' ]]
	settles 0.1 1.2 measure 'popq %rax'
}

@test "a body may use all sixteen registers and the flags" {
	local lines=() last=r15
	for register in rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15; do
		lines+=("imulq %$last, %$register")
		last=$register
	done
	settles 46.5 49.5 measure "${lines[@]}"
	settles 47.5 51.5 measure 'adcq $0, %r15' "${lines[@]}"
}

@test "the loop keeps a chain through the carry flag" {
	settles 0.97 1.03 measure cmc
	settles 0.97 2.06 measure 'adcq %rbx, %rcx'
}

@test "a body too large to unroll, and one that is slow" {
	settles 1455 1545 measure '.rept 500' 'imulq %rax, %rax' '.endr'
	settles 14500 15600 measure 'movl $5000, %ecx' '1: imulq %rax, %rax' 'decl %ecx' 'jnz 1b' nop
}

@test "denormals are flushed, with a note, unless the author sets MXCSR" {
	measure '# LLVM-EXEGESIS-DEFREG XMM1 00000001' 'addss %xmm1, %xmm0'
	[ "$(cell note)" = 'denormals flushed' ]
	measure '# LLVM-EXEGESIS-DEFREG XMM1 00000001' '# LLVM-EXEGESIS-DEFREG MXCSR 1f80' \
		'addss %xmm1, %xmm0'
	[ -n "$(cell value)" ]
	[ -z "$(notes_on_setup)" ]
}

@test "x87 code finds values on its stack" {
	settles 2.9 7.2 measure 'fadd %st(1), %st'
	[ -z "$(notes_on_setup)" ]
}

@test "defined registers and memory are what every pass finds" {
	measure '# LLVM-EXEGESIS-MEM-DEF block 8192 000000000000002a' \
		'# LLVM-EXEGESIS-MEM-MAP block 1048576' '# LLVM-EXEGESIS-DEFREG RDI 101000' \
		'# LLVM-EXEGESIS-DEFREG XMM3 2a' 'movd %xmm3, %eax' 'cmpq %rax, 8(%rdi)' 'je 1f' ud2 '1: nop'
	[ -n "$(cell value)" ]
	[ -z "$(notes_on_setup)" ]
}

@test "memory is restored for every sample, and after every row" {
	# The count in memory would pass the one in rax if any run's stores survived.
	run_table 'opcode|mode|hex|uses|regs|memory' \
		'A|latency|48ff0748ffc048390774020f0b|rax rdi flags|rax=0 rdi=10000000|10000000:8:00' \
		'B|latency|48c70700000000|rdi|rdi=10000008|' 'C|latency|48833f0075020f0b|rdi flags|rdi=10000008|'
	[ "$(column_of value <<<"$output" | grep -c .)" = 3 ]
}

@test "the code runs at the address asked for" {
	run_table 'name|hex|address' 'here|0f0b|7000123' 'there|480fafc0|7000123' 'taken|90|10000000'
	[[ $(cell reason 1) == *'at offset 0' ]]
	[ -n "$(cell value 2)" ]
	[ "$(cell reason 3)" = 'address: the code cannot be placed at 0x10000000' ]
}

@test "other starting values are tried when ours make a block fault" {
	measure 'divq %rcx'
	[ -n "$(cell value)" ]
	measure 'movaps -120(%rsi), %xmm1'
	[ -n "$(cell value)" ]
}

@test "a value that depends on invented data has a range" {
	# A zero byte takes the path of four multiplications, and invented pointers are mostly zeros.
	settles 6 40 measure 'cmpb $0, 7(%rsi)' 'jne 1f' '.rept 4' 'imulq %rax, %rax' '.endr' '1: nop'
	read -r low high <<<"$(cell range)"
	between 0.5 "$low" 4
	between "$(cell value)" "$high" 40
	[[ $(cell note) == 'depends on the data: '*' on random bytes'* ]]
	settles 2.91 3.09 measure 'imulq (%rsi), %rax'
	[ -z "$(cell range)" ]
}

@test "the fs and gs bases can be given" {
	need_cpu_flag fsgsbase
	run_table 'name|hex|regs|memory' 'a|6448833c25000000000774020f0b||10000000:8:0700000000000000' \
		'b|6548833c25000000000774020f0b|gs=10000000|10000000:8:0700000000000000' \
		'c|6448833c25000000000774020f0b|fs=10000000|10000000:8:0700000000000000'
	[ "$(column_of value <<<"$output" | grep -c .)" = 2 ]
}

@test "an instruction that the CPU lacks is named, with its feature" {
	# No CPU has both.
	measure 'vpperm %xmm0, %xmm1, %xmm2, %xmm3' 'vpermb %zmm0, %zmm1, %zmm2'
	[ "$(cell status)" = skipped ]
	[[ $(cell reason) =~ ^unsupported:\ this\ CPU\ lacks\ (xop|avx512[a-z]+),\ needed\ by\ vp ]]
}

@test "an endless loop is a timeout" {
	costs_one_row 'timeout: still running after 0.1 s at offset 1' nop '1: jmp 1b' nop
}

@test "a system call is refused, even one that the worker itself may make" {
	costs_one_row 'fault: system call getpid refused (SIGSYS) at offset 5' 'movl $39, %eax' syscall
	costs_one_row 'fault: system call exit_group refused (SIGSYS) at offset 5' 'movl $231, %eax' syscall
	costs_one_row 'fault: * at offset 5' 'movl $1, %eax' 'int $0x80'
}

@test "ud2, int3, hlt and a division by zero name their cause and offset" {
	costs_one_row 'fault: illegal instruction (SIGILL) at offset 1' nop ud2
	costs_one_row 'fault: breakpoint trap (SIGTRAP) at offset 2' nop nop int3
	costs_one_row 'fault: general protection: privileged instruction*at offset 0' hlt
	costs_one_row 'fault: divide error (SIGFPE) at offset 2' 'xorl %ecx, %ecx' 'divl %ecx'
}

@test "a wild store, a smashed stack and a wild jump" {
	costs_one_row 'fault: store to address 0x0 (SIGSEGV) at offset 0' 'movq $1, 0'
	costs_one_row 'fault: general protection*at offset 10' 'movabsq $0x8888888888888888, %rax' \
		'movq %rax, (%rax)'
	costs_one_row 'fault: store to address 0xfffffffffffffff8 *at offset 2' 'xorl %esp, %esp' 'pushq %rax'
	run_table 'name|hex' 'return|c3'
	[[ $(cell reason) == 'fault: jump out of the snippet, to address 0x'* ]]
}

@test "a body that touches too much memory is stopped" {
	costs_one_row 'memory: touched more than 16 MiB at offset *' 'movl $0x60000000, %edi' \
		'1: movb $1, (%rdi)' 'addq $4096, %rdi' 'jmp 1b' nop
}

@test "a changed direction flag, MXCSR or fs base" {
	costs_one_row 'fault: changed the direction flag *at offset 3' std cld nop std nop
	costs_one_row 'fault: changed MXCSR *at offset 7' 'movl $0x7f80, (%rsp)' 'ldmxcsr (%rsp)'
	measure std cld
	[ -n "$(cell value)" ]
	need_cpu_flag fsgsbase
	costs_one_row 'fault: changed the fs base *at offset 0' 'wrfsbase %rax'
	costs_one_row 'fault: illegal instruction*at offset 7' 'xorl %eax, %eax' 'wrfsbase %rax' ud2
}

@test "single-stepping, alignment checks and protection keys stay with their row" {
	costs_one_row 'fault: breakpoint trap*' pushfq 'orl $0x100, (%rsp)' popfq nop nop
	costs_one_row 'fault: misaligned access*' pushfq 'orl $0x40000, (%rsp)' popfq 'movl 1(%rsp), %eax'
	need_cpu_flag ospke
	costs_one_row 'fault: *' 'movl $-1, %eax' 'xorl %ecx, %ecx' 'xorl %edx, %edx' wrpkru 'pushq %rax'
}

@test "thread-local data and a store over it leave the worker's own alone" {
	need_cpu_flag fsgsbase
	settles 2.9 3.1 then_imul 'movq $0, %fs:0' 'movq $0, %fs:16' 'movq $0, %fs:40'
	[ -n "$(cell value)" ]
}

@test "a loop that streams through memory stays in the first-level cache" {
	local at body=
	for ((at = 0; at < 512; at += 16)); do
		body+="movups $at(%rsi,%rax), %xmm0; addps $at(%rdx,%rax), %xmm0; movups %xmm0, $at(%rdi,%rax); "
	done
	measure "1: ${body}add \$512, %rax; cmp %rax, %rcx; jne 1b"
	[[ $(cell note) =~ within\ ([0-9]+)\ passes ]]
	((BASH_REMATCH[1] * 3 * 512 < 28 * 1024))
	[[ $(cell note) != *'depends on the data'* ]]
}
