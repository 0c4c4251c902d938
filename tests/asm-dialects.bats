#!/usr/bin/env bats
# exg-asm on the spellings of other compilers and tools.
# shellcheck disable=SC2016,SC2154

load helpers
load asm

@test "demangled labels, calls and variables are read" {
	text=('float ns::dot<float>(float const*, unsigned long):' '.L3: add eax, DWORD PTR f(int)::table[0+rax*4]'
		'call main::{lambda(int)#1}::operator()(int) const' 'jne .L3' ret
		'main::{lambda(int)#1}::operator()(int) const:' ret)
	[ "$(cells status "${text[@]}")" = ok ]
	[ "$(cells function "${text[@]}")" = 'ns::dot<float>' ]
}

@test "MSVC's listing is read" {
	run -0 --separate-stderr exg-asm <<-'END'
		PUBLIC	?twice@@YAMPEAM@Z		; twice
		__real@40000000 DD 040000000r		; 2
		_TEXT	SEGMENT
		a$ = 8
		?twice@@YAMPEAM@Z PROC			; twice, COMDAT
		; 3    :   for (;;) s *= 2;
			movss	xmm1, DWORD PTR __real@40000000
			npad	3
		$LL4@twice:
			mulss	xmm0, xmm1
			mov	QWORD PTR a$[rsp], rcx
			jne	SHORT $LL4@twice
			ret	0
		?twice@@YAMPEAM@Z ENDP
		_TEXT	ENDS
	END
	[ "$(column_of name <<<"$output") $(column_of function <<<"$output")" = '$LL4@twice twice' ]
	[ "$(column_of hex <<<"$output") $(column_of regs <<<"$output")" = 'f30f59c148894c2408 v1=40000000' ]
	[ "$stderr" = '' ]
}

@test "MSVC's lea of an OFFSET is relative to rip" {
	[[ $(cells hex 'lea rcx, OFFSET FLAT:?table@@3PAHA ; table') == 488d0d* ]]
	[[ $(cells fixups 'lea r8, OFFSET FLAT:__ImageBase+16') == 3:4:rel:* ]]
}

@test "icc's spellings, capitals and binary numbers are read" {
	[ "$(cells hex '..B1.2: mov edi, offset flat: .Lname' 'jb ..B1.2')" = bf00000000 ]
	[ "$(cells hex 'LOCK INC DWORD PTR [RSI]' 'REP STOSB')" = f0ff06f3aa ]
	[ "$(cells hex 'andl $101b, %ecx')" = 83e105 ]
	[[ $(cells asm '10: movl $10b, %ecx') != *'$2,'* ]]
}

@test "in Intel syntax, a semicolon before prose begins a comment" {
	run -0 --separate-stderr exg-asm < <(lines_of "; it's \"50%of it" 'top: ; loop counter' 'inc rax ; saves rax, rbx' \
		'dec rcx ; rcx = n; inc ebx' '; TODO:' '; TODO:')
	[ "$(column_of hex <<<"$output")" = 48ffc048ffc9 ]
	[ "$stderr" = '' ]
	[ "$(cells hex 'inc eax' '; LLVM-MCA-BEGIN' cld)" = fc ]
}

@test "before an instruction it separates, with a warning if the text also has such comments" {
	run -0 --separate-stderr exg-asm < <(lines_of 'n = 3' 'add eax, ecx; movsx rcx, eax; shl eax, n')
	[ "$(column_of hex <<<"$output") $stderr" = '01c84863c8c1e003 ' ]
	run -0 --separate-stderr exg-asm < <(lines_of 'inc eax ; the count' 'cld ; inc ecx')
	[ "$(column_of hex <<<"$output")" = ffc0fcffc1 ]
	[[ $stderr == *"stdin:2: "*"'inc ecx' is taken as an instruction"* ]]
	refused 1 "'addd'" 'add eax, ecx; addd ebx, 1'
	refused 1 mnemonic 'incl %eax ; the count'
}

@test "NASM source gets one message" {
	refused 2 'assemble it with nasm' '; a sum' 'bits 64' 'section .text' 'global sum' 'sum: ret'
	[ "$(wc -l <<<"$stderr")" = 1 ]
}

@test "BHive's lines carry their weights" {
	run -0 exg-asm --hex < <(lines_of hex,weight 4801d8,100.0, ,, ,0.5 90,1e-05 '"4801d8";"0,25"' 48,01,d8 90)
	[ "$(column_of hex <<<"$output" | paste -sd' ')" = '4801d8 90 4801d8 4801d8 90' ]
	[ "$(column_of weight <<<"$output" | paste -sd,)" = 100.0,1e-05,0.25,, ]
}

@test "a lone no-break space from Windows-1252 is a space" {
	[ "$(printf 'incl\xa0%%eax # caf\xe9\n' | exg-asm | column_of hex)" = ffc0 ]
}

@test "rep bsf is the tzcnt that a compiler means by it" {
	[ "$(cells opcode 'rep bsfl %edi, %eax') $(cells opcode 'rep nop')" = 'TZCNT32rr PAUSE' ]
}
