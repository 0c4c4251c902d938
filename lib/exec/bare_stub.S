/* Answers on the socket, waits for a command there, and obeys it. It has no stack of its own. */
#include <sys/syscall.h>

#include "exec/bare_stub.h"

#define CONTROL(field) .Lstart + EXG_STUB_BYTES + EXG_CONTROL_##field
#define PLAIN_FLAGS 0x202
#define RANDOM_BRANCHES 2048
#define RANDOM_ROUNDS 128

.macro read_clock
	rdtsc
	shl $32, %rdx
	or %rdx, %rax
.endm

.macro transfer_byte call
	mov $\call, %eax
	mov $EXG_STUB_SOCKET, %edi
	lea CONTROL(STARTED)(%rip), %rsi
	mov $1, %edx
	syscall
	cmp $1, %rax
	jne .Lquit
.endm

	.section .rodata
	.globl exg_stub, exg_stub_serve, exg_stub_on_signal, exg_stub_on_tick
	.p2align 6
exg_stub:
.Lstart:
	.set number, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	mov %\name, CONTROL(AFTER) + 8 * number(%rip)
	.set number, number + 1
	.endr
	lfence
	read_clock
	sub CONTROL(STARTED)(%rip), %rax
	lea CONTROL(TICKS)(%rip), %rdx
	mov CONTROL(RUNS)(%rip), %rcx
	mov %rax, -8(%rdx, %rcx, 8)
	decq CONTROL(RUNS)(%rip)
	jnz .Lenter

exg_stub_serve:
.Lserve:
	transfer_byte SYS_write
	transfer_byte SYS_read
	cmpq $EXG_COMMAND_ENTER, CONTROL(COMMAND)(%rip)
	je .Lenter
	jg .Lresume
	.set number, 0
	.irp name, rax, rdi, rsi, rdx, r10, r8, r9
	mov CONTROL(CALL) + 8 * number(%rip), %\name
	.set number, number + 1
	.endr
	syscall
	mov %rax, CONTROL(CALL)(%rip)
	cmpq $EXG_COMMAND_CALL_AND_RESUME, CONTROL(COMMAND)(%rip)
	je .Lresume
	jmp .Lserve

.Lquit:
	mov $SYS_exit_group, %eax
	xor %edi, %edi
	syscall

exg_stub_on_tick:
	decq CONTROL(PATIENCE)(%rip)
	jz .Lreport
	mov %rdx, %rsp
	jmp .Lreturn
exg_stub_on_signal:
.Lreport:
	mov %rdi, CONTROL(SIGNAL)(%rip)
	mov %rsi, CONTROL(INFO)(%rip)
	mov %rdx, CONTROL(CONTEXT)(%rip)
	jmp .Lserve

.Lresume:
	mov CONTROL(CONTEXT)(%rip), %rsp
.Lreturn:
	mov $SYS_rt_sigreturn, %eax
	syscall

.Lenter:
	lea CONTROL(STARTED) + 8(%rip), %rsp
	pushq $PLAIN_FLAGS
	popfq
	cmpq $0, CONTROL(FORGET)(%rip)
	jne .Lforget
.Lrestore:
	mov CONTROL(COPIES)(%rip), %rbx
	mov CONTROL(COPY_COUNT)(%rip), %rbp
	jmp 2f
1:	mov (%rbx), %rdi
	mov 8(%rbx), %rsi
	mov 16(%rbx), %rcx
	rep movsb
	add $24, %rbx
2:	sub $1, %rbp
	jnc 1b

	mov CONTROL(COMPONENTS)(%rip), %eax
	xor %edx, %edx
	xrstor64 .Lstart + EXG_STUB_BYTES(%rip)
	pushq CONTROL(RFLAGS)(%rip)
	popfq
	.set number, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	mov CONTROL(GENERAL) + 8 * number(%rip), %\name
	.set number, number + 1
	.endr
	mfence
	lfence
	rdtsc
	mov %eax, CONTROL(STARTED)(%rip)
	mov %edx, CONTROL(STARTED) + 4(%rip)
	mov CONTROL(GENERAL)(%rip), %rax
	mov CONTROL(GENERAL) + 16(%rip), %rdx
	lfence
	jmp *CONTROL(RIP)(%rip)

/* Random branches at many addresses push what the predictors have learnt out of their tables. */
.Lforget:
	read_clock
	mov %rax, %rbx
	movabs $0x5851f42d4c957f2d, %rbp
	mov $RANDOM_ROUNDS, %ecx
3:	.rept RANDOM_BRANCHES / 32
	imul %rbp, %rbx
	inc %rbx
	mov %rbx, %rax
	.rept 32
	add %rax, %rax
	jc 1f
	nop
1:
	.endr
	.endr
	dec %ecx
	jnz 3b
	jmp .Lrestore

	.org .Lstart + EXG_STUB_BYTES, 0xcc

	.section .note.GNU-stack, "", @progbits
