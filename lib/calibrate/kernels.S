/* The loops that structure.c times. Each is void *kernel(void *data, size_t count, size_t option),
 * makes `count` iterations, and returns where the next call should go on. */

#include "calibrate/kernels.h"

.macro kernel name
	.globl exg_kernel_\name
	.type exg_kernel_\name, @function
exg_kernel_\name:
	mov %rdi, %rax
.endm

.macro top
	.p2align 6
1:
.endm

.macro repeat
	dec %rsi
	jnz 1b
	ret
.endm

	.text
kernel chase
	top
	mov (%rax), %rax
	repeat

/* It jumps into each run of fillers, so that only the last `option` of them run. */
.macro window name, filler:vararg
kernel \name
	mov (%rdi), %r8
	mov 8(%rdi), %r9
	lea (%rdx, %rdx, 2), %rdx
	lea 2f(%rip), %r10
	lea 3f(%rip), %r11
	sub %rdx, %r10
	sub %rdx, %r11
	top
	mov (%r8), %r8
	notrack jmp *%r10
	.rept EXG_MOST_FILLERS
	\filler
	.endr
2:	mov (%r9), %r9
	notrack jmp *%r11
	.rept EXG_MOST_FILLERS
	\filler
	.endr
3:	dec %rsi
	jnz 1b
	mov %r8, (%rdi)
	mov %r9, 8(%rdi)
	ret
.endm

window window_of_nops, nopl (%rax)
window window_of_moves, mov %rdx, %rcx

kernel read_lines
	top
	mov (%rax), %rcx
	add $64, %rax
	repeat

kernel touch_pages
	top
	movb $1, (%rax)
	add $4096, %rax
	repeat

/* Each byte is loaded an iteration early, so that the load is no part of a misprediction. */
kernel branch_on_bytes
	xor %ecx, %ecx
	top
	mov %ecx, %r8d
	movzbl (%rax), %ecx
	inc %rax
	test %edx, %r8d
	jz 2f
	nop
2:	repeat

kernel widen_store
	xor %ecx, %ecx
	top
	mov %ecx, (%rax)
	mov (%rax), %rcx
	repeat

kernel multiply_by_one
	movd %edx, %xmm0
	mov $0x3f800000, %ecx
	movd %ecx, %xmm1
	top
	mulss %xmm1, %xmm0
	repeat

	.section .note.GNU-stack, "", @progbits
