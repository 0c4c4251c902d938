/* A counter that the program's code is made to pass through. It divides a run into laps, times each,
 * and fetches its data beforehand. It keeps all registers and flags. native.c copies it, and
 * appends the instructions that the jump to it displaced.
 *
 * The script holds, for each lap: room for the time at which the last one ended; the lines to
 * fetch, and 0; the passes that it lasts; and room for the time at which it began. A lap of 0 passes
 * ends the run. */
#define SAVED(number) .Lstart - 4096 + 8 * (number)(%rip)
#define COUNT SAVED(0)
#define CURSOR SAVED(1)
#define EXIT SAVED(2)

.macro note_time
	lfence
	rdtsc
	mov %eax, (%rsi)
	mov %edx, 4(%rsi)
	lea 8(%rsi), %rsi
.endm

.macro next_word
	mov (%rsi), %rcx
	lea 8(%rsi), %rsi
.endm

	.section .rodata
	.globl exg_laps, exg_laps_entry, exg_laps_end
exg_laps:
.Lstart:
.Lstop:
	jmp *EXIT
.Lnext_lap:
	mov %rax, SAVED(4)
	mov %rdx, SAVED(5)
	mov %rsi, SAVED(6)
	mov CURSOR, %rsi
	note_time
1:	next_word
	jrcxz 2f
	mov (%rcx), %al
	jmp 1b
2:	next_word
	jrcxz .Lstop
	mov %rcx, COUNT
	mfence
	note_time
	mov %rsi, CURSOR
	mov SAVED(4), %rax
	mov SAVED(5), %rdx
	mov SAVED(6), %rsi
	lfence
	jmp .Lgo_on

	.org .Lstart + 187, 0xcc
.Lexpired:
	{disp32} jmp .Lnext_lap
exg_laps_entry:
	mov %rcx, SAVED(3)
	mov COUNT, %rcx
	lea -1(%rcx), %rcx
	mov %rcx, COUNT
	jrcxz .Lexpired
.Lgo_on:
	mov SAVED(3), %rcx
exg_laps_end:

	.section .note.GNU-stack, "", @progbits
