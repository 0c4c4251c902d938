/* A bare loop of loads, which addresses.c copies into the bare process. It goes through a list of
 * addresses from (%rsi) up to (%rdi), and leaves in r11 the ticks that those from (%r10) on took.
 * Lines whose address is odd are flushed first. With rbx set, each timed load waits for the last. */
.macro each_address from, to, first, second:vararg
	mov \from, %r8
1:	mov (%r8), %rax
	\first
	\second
2:	add $8, %r8
	cmp \to, %r8
	jb 1b
.endm

.macro flush_if_odd
	test $1, %al
	jz 2f
	clflush (%rax)
.endm

.macro load
	movzbl (%rax,%rdx), %ecx
.endm

.macro read_clock
	mfence
	lfence
	rdtsc
	shl $32, %rdx
	or %rdx, %rax
	xor %edx, %edx
	lfence
.endm

	.section .rodata
	.globl exg_walk, exg_walk_end
exg_walk:
	xor %edx, %edx
	each_address %r10, %rdi, flush_if_odd
	each_address %rsi, %r10, load
	read_clock
	mov %rax, %r9
	test %rbx, %rbx
	jnz .Ldependent
	each_address %r10, %rdi, load
	jmp .Ldone
.Ldependent:
	each_address %r10, %rdi, load, and %ecx, %edx
.Ldone:
	read_clock
	sub %r9, %rax
	mov %rax, %r11
exg_walk_end:

	.section .note.GNU-stack, "", @progbits
