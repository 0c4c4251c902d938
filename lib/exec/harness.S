/* The only code that runs between a body and C. A body may leave any register in any state. */
#include "exec/harness.h"

#define FRAME(field) (EXG_FRAME_ADDRESS + EXG_FRAME_##field)
#define GENERAL(number) (FRAME(GENERAL) + 8 * number)
#define PLAIN_FLAGS 0x202
#define DEFAULT_PKRU 0x55555554

.macro function name
	.globl \name
	.type \name, @function
	.p2align 6
\name:
.endm

.macro restore_vectors area
	testb $EXG_HOST_XSAVE, host(%rip)
	jz 8f
	mov $EXG_XSAVE_COMPONENTS, %eax
	xor %edx, %edx
	xrstor64 \area
	jmp 9f
8:	fxrstor64 \area
9:
.endm

	.bss
	.p2align 3
host:		.quad 0
host_handler:	.quad 0
host_rsp:	.quad 0
host_fs_base:	.quad 0

	.section .rodata
	.globl exg_frame
	.p2align 3
exg_frame:
	.quad EXG_FRAME_ADDRESS

	.p2align 6
clean_vectors:
	.word EXG_DEFAULT_FPCW
	.org clean_vectors + 24
	.long EXG_DEFAULT_MXCSR
	.org clean_vectors + EXG_FRAME_GENERAL

.macro piece
	.p2align 6
	.byte 7f - 6f
6:
.endm

.macro end_piece
7:	.p2align 6
.endm

.macro count counter
	piece
	subq $1, \counter
	.byte 0x0f, 0x85, 0, 0, 0, 0 /* jnz */
	end_piece
.endm

/* Only rcx can be tested without the flags. */
.macro count_keeping_flags counter
	piece
	.ifnc \counter, %rcx
	xchg \counter, %rcx
	.endif
	lea -1(%rcx), %rcx
	jrcxz 7f
	.ifnc \counter, %rcx
	xchg \counter, %rcx
	.endif
	.byte 0xe9, 0, 0, 0, 0 /* jmp */
	end_piece
.endm

	.globl exg_piece_start, exg_pieces_count, exg_pieces_count_keeping_flags
	.globl exg_pieces_park, exg_piece_stop
	.p2align 6
exg_piece_start:
	piece
	mfence
	lfence
	rdtsc
	mov %eax, FRAME(STARTED)
	mov %edx, FRAME(STARTED) + 4
	mov GENERAL(0), %rax
	mov GENERAL(2), %rdx
	lfence
	.byte 0xe9, 0, 0, 0, 0 /* jmp */
	end_piece

exg_pieces_count:
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	count %\name
	.endr
	count (FRAME(COUNTER))

exg_pieces_count_keeping_flags:
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	count_keeping_flags %\name
	.endr
	piece
	mov %rcx, FRAME(PARKED)
	mov FRAME(COUNTER), %rcx
	lea -1(%rcx), %rcx
	mov %rcx, FRAME(COUNTER)
	jrcxz 7f
	mov FRAME(PARKED), %rcx
	.byte 0xe9, 0, 0, 0, 0 /* jmp */
	end_piece

exg_pieces_park:
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	piece
	mov %\name, FRAME(PARKED)
	end_piece
	.endr

exg_piece_stop:
	piece
	mfence
	lfence
	rdtsc
	mov %eax, FRAME(ENDED)
	mov %edx, FRAME(ENDED) + 4
	jmp *FRAME(EXIT)
	end_piece

	.text
function exg_harness_init
	mov %edi, host(%rip)
	mov %rsi, host_handler(%rip)
	mov %fs:0, %rax
	mov %rax, host_fs_base(%rip)
	ret

function exg_harness_enter
	.irp name, rbx, rbp, r12, r13, r14, r15
	push %\name
	.endr
	mov %rsp, host_rsp(%rip)
	lea exg_harness_exit(%rip), %rax
	mov %rax, FRAME(EXIT)
	restore_vectors EXG_FRAME_ADDRESS
	/* On Intel cores, each read of an MMX register is slow until an MMX instruction writes it. */
	cmpb $0, FRAME(USES_MMX)
	je 1f
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	movq FRAME(X87) + 16 * \number, %mm\number
	.endr
1:	testb $EXG_HOST_FSGSBASE, host(%rip)
	jz 1f
	mov FRAME(FS_BASE), %rax
	wrfsbase %rax
	mov FRAME(GS_BASE), %rax
	wrgsbase %rax
1:	pushq FRAME(RFLAGS)
	popfq
	.set number, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	mov GENERAL(number), %\name
	.set number, number + 1
	.endr
	jmp *FRAME(ENTRY)

function exg_harness_exit
	mov host_rsp(%rip), %rsp
	pushfq
	popq FRAME(AFTER)
	pushq $PLAIN_FLAGS
	popfq
	stmxcsr FRAME(AFTER) + 16
	fnstsw FRAME(AFTER) + 20
	restore_vectors clean_vectors(%rip)

	testb $EXG_HOST_PKRU, host(%rip)
	jz 1f
	xor %ecx, %ecx
	rdpkru
	cmp $DEFAULT_PKRU, %eax
	je 1f
	mov $DEFAULT_PKRU, %eax
	wrpkru

1:	mov FRAME(FS_BASE), %rax
	testb $EXG_HOST_FSGSBASE, host(%rip)
	jz 3f
	rdfsbase %rax
	xor %edx, %edx
	.irp name, ds, es, fs, gs
	mov %\name, %ecx
	test %cx, %cx
	jz 2f
	mov %edx, %\name
2:
	.endr
	mov host_fs_base(%rip), %rcx
	wrfsbase %rcx
3:	mov %rax, FRAME(AFTER) + 8
	.irp name, r15, r14, r13, r12, rbp, rbx
	pop %\name
	.endr
	ret

/* The kernel leaves the body's fs base and alignment check in force. */
function exg_harness_signal
	pushq $PLAIN_FLAGS
	popfq
	testb $EXG_HOST_FSGSBASE, host(%rip)
	jnz 1f
	jmp *host_handler(%rip)
1:	rdfsbase %rax
	push %rax
	mov host_fs_base(%rip), %rax
	wrfsbase %rax
	call *host_handler(%rip)
	pop %rax
	wrfsbase %rax
	ret

/* cpuid would do, but a hypervisor traps it. */
function exg_harness_serialize
	mov %rsp, %rcx
	mov %ss, %eax
	push %rax
	push %rcx
	pushfq
	mov %cs, %eax
	push %rax
	lea 1f(%rip), %rax
	push %rax
	iretq
1:	ret

.macro read_clock
	lfence
	rdtsc
	shl $32, %rdx
	or %rdx, %rax
	lfence
.endm

.macro timed_loop label, before
function \label
	\before
	push %r14
	read_clock
	mov %rax, %r14
	.p2align 6
1:
.endm

/* Each loop has a length that keeps this pair within 32 bytes; loop.c says why. */
.macro end_timed_loop after
	dec %rdi
	jnz 1b
	read_clock
	sub %r14, %rax
	\after
	pop %r14
	ret
.endm

/* Not an immediate: recent Intel cores add those at rename. */
timed_loop exg_chain_of_adds
	.rept EXG_CHAIN_LINKS
	add %r14, %rax
	.endr
end_timed_loop

timed_loop exg_chain_of_multiplies
	.rept EXG_CHAIN_LINKS
	imul %r14, %rax
	.endr
end_timed_loop

/* In these streams the loop's branch takes the last slot. */
timed_loop exg_stream_of_nops
	.rept EXG_STREAM_SLOTS - 1
	nopl (%rax)
	.endr
end_timed_loop

timed_loop exg_stream_of_few_nops
	.rept EXG_SHORT_STREAM_SLOTS - 1
	nopl (%rax)
	.endr
end_timed_loop

timed_loop exg_stream_of_long_nops
	.rept EXG_STREAM_SLOTS - 1
	nopl 1(%rax, %rax)
	.endr
end_timed_loop

timed_loop exg_stream_of_moves
	.rept EXG_STREAM_SLOTS - 1
	mov %r14, %rax
	.endr
end_timed_loop

/* Needs AVX. Its operands are zeros, and it reads clean_vectors for want of other data. */
.macro vector_stream kind
timed_loop exg_stream_of_\kind, vzeroall
	lea clean_vectors(%rip), %rsi
	.rept EXG_VECTOR_GROUPS / 12
	.irp number, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
	vmovups 32 * \number(%rsi), %\kind\number
	vmulps %\kind\()0, %\kind\()1, %\kind\()14
	vaddps %\kind\()0, %\kind\()1, %\kind\()15
	.endr
	.endr
end_timed_loop vzeroupper
.endm

vector_stream xmm
vector_stream ymm

/* Needs AVX-512. */
timed_loop exg_stream_of_zmm, vzeroall
	.rept EXG_VECTOR_GROUPS
	vmulps %zmm0, %zmm1, %zmm2
	.endr
end_timed_loop vzeroupper

timed_loop exg_indirect_jumps
	lea 2f(%rip), %rax
	notrack jmp *%rax
2:
end_timed_loop

timed_loop exg_stream_of_stores, "lea -64(%rsp), %rsi"
	.rept 8
	mov %eax, (%rsi)
	.endr
end_timed_loop

	.section .note.GNU-stack, "", @progbits
