/* The instructions that keep ports busy. Each stream is a list of instructions, every one after
 * a byte that holds its length, and ends with a zero byte. mix.c repeats the list.
 *
 * No instruction waits for the one before it. They use registers 13 to 15 alone, and r14 points
 * at EXG_BLOCKER_ADDRESS. The vector ones are 128 bits wide, which leaves the upper halves clean
 * for a body in legacy SSE. */

	.macro	insn text:vararg
	.byte	2f - 1f
1:	\text
2:
	.endm

	.macro	begin name
	.globl	exg_stream_\name
exg_stream_\name:
	.endm

	.macro	stream name, text:vararg
	begin	\name
	insn	\text
	.byte	0
	.endm

	.section .rodata

/* One dispatch slot and no port. One-byte NOPs are too dense for Intel's uop caches. */
	stream	nop, nopl (%rax)
	stream	long_nop, nopw 1(%rax,%rax)
	stream	self_move, movq %r14, %r14
	stream	move, movq %r14, %r13

	stream	add, addq %r14, %r13
	stream	andn, andnq %r14, %r15, %r13
	stream	cmp, cmpq %r14, %r15
	stream	imul, imulq $3, %r14, %r13
	stream	lea, leaq (%r14,%r15), %r13
	stream	movsx, movswl %r14w, %r13d
	stream	rorx, rorxq $3, %r14, %r13

/* cmov reads its destination. A move, which needs no port, cuts the chain after every two. */
	begin	cmov
	.byte	2f - 1f
1:	movq	%r14, %r13
	cmovbq	%r14, %r13
2:	insn	cmovbq %r14, %r13
	.byte	0

	stream	pshufd, pshufd $0, %xmm14, %xmm13
	stream	vaddps, vaddps %xmm15, %xmm14, %xmm13
	stream	vcvtdq2ps, vcvtdq2ps %xmm14, %xmm13
	stream	vinsertps, vinsertps $16, %xmm15, %xmm14, %xmm13
	stream	vmaxps, vmaxps %xmm15, %xmm14, %xmm13
	stream	vmovd, vmovd %xmm14, %r13d
	stream	vmovmskps, vmovmskps %xmm14, %r13d
	stream	vmulps, vmulps %xmm15, %xmm14, %xmm13
	stream	vpacksswb, vpacksswb %xmm15, %xmm14, %xmm13
	stream	vpaddd, vpaddd %xmm15, %xmm14, %xmm13
	stream	vpaddd_512, vpaddd %zmm15, %zmm14, %zmm13
	stream	vpaddsw, vpaddsw %xmm15, %xmm14, %xmm13
	stream	vpmullw, vpmullw %xmm15, %xmm14, %xmm13
	stream	vpor, vpor %xmm15, %xmm14, %xmm13
	stream	vpsadbw, vpsadbw %xmm15, %xmm14, %xmm13
	stream	vpshufb, vpshufb %xmm15, %xmm14, %xmm13
	stream	vpshufd, vpshufd $27, %xmm14, %xmm13
	stream	vpslld, vpslld $3, %xmm14, %xmm13
	stream	vucomiss, vucomiss %xmm15, %xmm14

/* Spread over the banks of one line. */
	begin	load
	.irp	offset, 0, 8, 16, 24, 32, 40, 48, 56
	insn	movl \offset(%r14), %r13d
	.endr
	.byte	0

/* Neighbouring stores to one line may retire as a pair, which any other store would break up.
 * Alternating lines never pair, so that one more store costs exactly one more. */
	begin	store
	insn	movq %r14, 512(%r14)
	insn	movq %r14, 584(%r14)
	.byte	0

	.section .note.GNU-stack, "", @progbits
