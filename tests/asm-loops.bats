#!/usr/bin/env bats
# What exg-asm makes of a loop, and of the code around it.
# shellcheck disable=SC2016,SC2154

load helpers
load asm

@test "a counted loop keeps its closing branch, aimed at its end" {
	run -0 exg-asm < <(lines_of 'top: addl (%rdi,%rax), %ecx' 'addq $4, %rax' 'cmpq %rax, %rsi' 'jne top')
	[ "$(column_of hex <<<"$output")" = 030c074883c0044839c67500 ]
	[ "$(column_of counter <<<"$output")" = rax:4:rsi:0 ]
	[ "$(column_of note <<<"$output")" = '' ]
}

@test "a register whose value matters is not taken for the count" {
	[ "$(cells note 'top: divq %rsi' 'incq %rcx' 'cmpq %rcx, %rsi' 'jne top')" = 'closing branch dropped' ]
	[ "$(cells counter '# LLVM-EXEGESIS-DEFREG RCX 7' 'top: divq %rcx' 'decq %rcx' 'jne top')" = '' ]
	[ "$(cells counter 'top: js 1f' 'incq %rcx' '1: cmpq %rcx, %rsi' 'jne top')" = '' ]
}

@test "IACA's and OSACA's markers pick the loop, and are not run" {
	begin=('movl $111, %ebx' '.byte 100, 103, 144')
	end=('movl $222, %ebx' '.byte 100, 103, 144')
	[ "$(cells hex ud2 "${begin[@]}" 'top: decl %ebx' 'jnz top' "${end[@]}" ud2)" = ffcb7500 ]
	[ "$(cells hex 'top:' "${begin[@]}" 'decl %ebx' 'jnz top' "${end[@]}")" = ffcb7500 ]
	[ "$(cells regs "${begin[@]}" 'top: decl %ebx' 'jnz top' "${end[@]}")" = '' ]
	[ "$(cells hex 'movb $111, %gs:111' cld 'movb $222, %gs:222' ud2)" = fc ]
	[ "$(cells hex ud2 '# OSACA-BEGIN' cld '# OSACA-END' ud2)" = fc ]
}

@test "a loop pasted with lines around it is the snippet" {
	loop=('top: incq %rax' 'cmpq %rax, %rsi' 'jne top')
	for text in 'xorl %eax, %eax|' '|movq %rax, %rdx' 'movq %rdi, %rax|' 'movq (%rdi), %rsi; xorl %eax, %eax|'; do
		[ "$(cells hex "${text%|*}" "${loop[@]}" "${text#*|}")" = 48ffc04839c67500 ]
	done
	[[ $(cells note "${loop[@]}" nop) == 'only the loop is timed'* ]]
	[ "$(cells name '# LLVM-MCA-BEGIN sum' 'xorl %eax, %eax' "${loop[@]}" '# LLVM-MCA-END')" = sum ]
	[ "$(cells hex 'movq %rdi, %rax' '1: movq (%rax), %rax' 'testq %rax, %rax' 'jne 1b')" = 488b004885c0 ]
}

@test "text that sets its loop's count is timed whole, and says so" {
	while read -r text; do
		[[ $(cells note "$text") == 'timed whole'*'line 1'* ]]
	done <<-'END'
		movl $1000, %ecx; 1: imulq %rax, %rax; decl %ecx; jnz 1b; nop
		movl $9, %ecx; 1: loop 1b
		xorl %eax, %eax; 1: incq %rax; cmpq $100, %rax; jne 1b
		leaq 400(%rdi), %rsi; 1: addq $4, %rdi; cmpq %rdi, %rsi; jne 1b
		movl $9, (%rsp); 1: decl (%rsp); jnz 1b
		andl $7, %ecx; 1: decl %ecx; jns 1b
	END
	[[ $(cells note '# LLVM-EXEGESIS-DEFREG RSI 9' 'movq %rsi, %rcx' '1: decq %rcx' 'jnz 1b') == 'timed whole'* ]]
}

@test "a function of the same input follows the body, behind a jump" {
	run -0 exg-asm < <(lines_of 'f: .La: call g' 'decl %ebx' 'jne .La' ret 'unused: ud2' 'g: incl %eax' 'jmp h' 'h: ret')
	[ "$(column_of hex <<<"$output")" = e807000000ffcbe905000000ffc0eb00c3 ]
	[ "$(column_of function <<<"$output")" = f ]
	[[ $(column_of note <<<"$output") == *'the code called from line 1 runs' ]]
}

@test "a callee's path to outside code traps, and one that has no other is refused" {
	loop=('f: .La: call g' 'jne .La' ret)
	[ "$(cells hex "${loop[@]}" 'g: js .Lbad' ret '.Lbad: call abort')" = e806000000e905000000cc7801c3cc ]
	refused 1 'calls outside code' "${loop[@]}" 'g: call h' ret
}

@test "constants loaded before the loop are its initial values" {
	data=('.section .rodata' 'one: .long 0x3f800000' 'bytes: .byte 1, -1, 2, 3')
	while IFS='|' read -r before reader wanted; do
		[ "$(cells regs "f: $before" ".L1: $reader" 'jne .L1' ret "${data[@]}")" = "$wanted" ]
	done <<-'END'
		movl $-7, %ecx|divq %rcx|rcx=fffffff9
		movl $5, %edx; leal 2(%rdx,%rdx,2), %ecx|addl %ecx, %eax|rcx=11
		movss one(%rip), %xmm1; shufps $0, %xmm1, %xmm1|mulps %xmm1, %xmm0|v1=3f8000003f8000003f8000003f800000
		movl $0x102, %eax; vmovd %eax, %xmm2; vpbroadcastw %xmm2, %xmm1|paddw %xmm1, %xmm0|v1=01020102010201020102010201020102
		pcmpeqd %xmm1, %xmm1; psrlq $56, %xmm1|pand %xmm1, %xmm0|v1=ff00000000000000ff
		pmovsxbd bytes(%rip), %xmm1|paddd %xmm1, %xmm0|v1=0300000002ffffffff00000001
		kxnorw %k0, %k0, %k1|kmovw %k1, %k2|k1=ffff
		movl $1, %ecx; js .L0; movl $1, %ecx; .L0:|divq %rcx|rcx=01
		movl $1, %ecx; js .L0; movl $2, %ecx; .L0:|divq %rcx|
		js .L0; movl $2, %ecx; .L0:|divq %rcx|
		movl $2, %ecx; movb (%rdi), %cl|divq %rcx|
		movl $2, %eax; call g|addl %eax, %ecx|
	END
}

@test "an annotation overrules a constant, and another region's code sets nothing" {
	[ "$(cells regs '# LLVM-EXEGESIS-DEFREG RCX 3' 'f: movl $7, %ecx' '.L1: divq %rcx' 'jne .L1' ret)" = rcx=03 ]
	[ "$(cells regs '# LLVM-MCA-BEGIN' 'xorl %ecx, %ecx' '# LLVM-MCA-END' '# LLVM-MCA-BEGIN' '1: divq %rcx' 'jne 1b')" = ' ' ]
}

@test "stride is the bytes that a pass steps through memory" {
	while IFS='|' read -r body wanted; do
		[ "$(cells stride "1: $body" 'jne 1b')" = "$wanted" ]
	done <<-'END'
		addss (%rdi,%rax,4), %xmm0; incq %rax|4
		addps (%rdi), %xmm0; addps 16(%rdi), %xmm0; subq $-32, %rdi|32
		movzbl (%rsi,%rcx), %eax; movl %eax, (%rdi,%rcx,4); decq %rcx|4
		movslq %ecx, %rdx; shlq $3, %rdx; addq (%rdi,%rdx), %rax; addl $2, %ecx|16
		movq (%rax), %rax|
		addq (%rdi), %rax; addq %rsi, %rdi|
		leaq (%rdi,%rcx), %rax; incq %rcx|
	END
}

@test "a loop that stores and loads through different pointers says what it assumes" {
	assumes() { [[ $(cells note "${@:2}" "1: $1" 'incq %rdi' 'jne 1b') == *'assumed not to overlap'* ]]; }
	assumes 'movb (%rdi), %al; movb %al, (%rdi,%rsi)'
	assumes 'movq 8(%rsp), %rdx; movb (%rdx), %al; movq 16(%rsp), %rdx; movb %al, (%rdx)'
	run ! assumes 'movb (%rdi), %al; movb %al, 1(%rdi)'
	run ! assumes 'movb (%rdi), %al; movb %al, 8(%rsp)'
	run ! assumes 'movb (%rdi), %al; movb %al, (%rdi,%rsi)' '# LLVM-EXEGESIS-DEFREG RSI 1'
}

@test "a row names the features that it needs, and the first instruction that needs each" {
	text=('vaddps %ymm1, %ymm0, %ymm0' 'vpermb %zmm1, %zmm2, %zmm3' 'vpaddd %ymm1, %ymm0, %ymm0' 'pdep %eax, %eax, %eax')
	[ "$(cells needs "${text[@]}")" = 'avx avx512f avx512vbmi avx2 bmi2' ]
	[[ $(cells needed_by "${text[@]}") == 'vaddps '*'; vpermb '*'; vpermb '*'; vpaddd '*'; pdepl '* ]]
	[ "$(cells needs 'prefetchw (%rax)' 'popq (%rax)' 'paddd %xmm0, %xmm1')" = '' ]
}

@test "a register that is only merged into holds a scalar, as a compiler leaves it" {
	regs_of() {
		exg-asm <<<"1: $1; dec %rcx; jnz 1b" | column_of regs
	}
	[ "$(regs_of 'cvtsi2sd %rcx, %xmm2; mulsd %xmm3, %xmm2')" = v2=3ff0000000000000 ]
	[ "$(regs_of 'sqrtss (%rdi), %xmm1')" = v1=3f800000 ]
	# Here the lanes that xmm2 brings to the next pass are those of xmm3.
	[ "$(regs_of 'vcvtsi2ss %ecx, %xmm2, %xmm2; vmulss %xmm2, %xmm3, %xmm2')" = "v2=3f800000 v3=3f800000" ]
	[ "$(regs_of 'pxor %xmm2, %xmm2; cvtsi2sd %rcx, %xmm2')" = "" ]
	[ "$(regs_of 'sqrtsd %xmm0, %xmm0')" = "" ]
	[ "$(regs_of $'cvtsi2sd %rcx, %xmm2\n# EXG-FILL 40000000 XMM2\nnop')" = "v2=40000000*" ]
}

@test "data is marked as ignored only where no value can change the time" {
	data_of() {
		exg-asm <<<"1: $1; add \$32, %rax; cmp %rax, %rcx; jne 1b" | column_of data
	}
	[ "$(data_of 'vmovupd (%rsi,%rax), %ymm0; vmovupd %ymm0, (%rdi,%rax)')" = ignored ]
	[ "$(data_of 'mulsd (%rsi,%rax), %xmm0')" = ignored ]
	for body in 'divsd (%rsi,%rax), %xmm0' 'movzbl (%rsi,%rax), %edx; incl (%rdi,%rdx,4)' \
		'mov (%rdi), %rdi' 'cmpl $0, (%rsi,%rax); je 2f; nop; 2:' 'rep movsb' \
		$'mulsd (%rsi), %xmm0\n# LLVM-EXEGESIS-DEFREG MXCSR 1f80\nnop'; do
		[ "$(data_of "$body")" = "" ]
	done
}
