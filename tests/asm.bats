#!/usr/bin/env bats
# exg-asm on hand-written text. A $ in single quotes is an immediate.
# shellcheck disable=SC2016,SC2154

load helpers
load asm

compile() {
	cat >"$BATS_TEST_TMPDIR/loops.c" <<-'END'
		void scale(int n, float *a) { for (int i = 0; i < n; i++) a[i] = a[i] * 2.5f + i; }
		int straight(int x) { return x + 1; }
		long nested(int n, int *a) {
			long sum = 0;
			for (int i = 0; i < n; i++)
				for (int j = 0; j < n; j++) sum += a[j] ^ i;
			return sum;
		}
		int find(int *a, int n, int key) { for (int i = 0; i < n; i++) if (a[i] == key) return i; return -1; }
	END
	"$@" "$BATS_TEST_TMPDIR/loops.c"
}

@test "an instruction becomes a row" {
	run -0 exg-asm <<<'imulq %rax, %rax'
	[ "$(column_of hex <<<"$output")" = 480fafc0 ]
	[ "$(column_of opcode <<<"$output")" = IMUL64rr ]
	[ "$(column_of insts <<<"$output")" = 'IMUL64rr RAX RAX RAX' ]
	[ "$(column_of name <<<"$output")" = 'stdin#1' ]
	[ "$(column_of form <<<"$output")" = reg ]
	[ "$(column_of mode <<<"$output")" = '' ]
}

@test "prefixes, forced encodings and .byte survive" {
	[ "$(cells hex 'lock addl $1, (%rdi)')" = f0830701 ]
	[ "$(cells hex 'rep movsb' 'movq %gs:(%rax), %rax')" = f3a465488b00 ]
	[ "$(cells hex '{vex3} vaddps %xmm0, %xmm1, %xmm2')" = c4e17058d0 ]
	[ "$(cells hex '{evex} vaddps %xmm0, %xmm1, %xmm2')" = 62f1740858d0 ]
	[ "$(cells asm '.byte 0x48, 0x0f' '.byte 0xaf, 0xc0')" = 'imulq %rax, %rax' ]
}

@test "a prefix by itself belongs to the next instruction" {
	[ "$(cells opcode 'lock; incl (%rdi)')" = INC32m ]
	[ "$(cells sizes 'lock; incl (%rdi)' '.byte 0x66' nop)" = '3 2' ]
	refused 2 'ends in a prefix' nop lock
}

@test "the bytes are llvm-mc's, with relaxed branches and alignment" {
	need_llvm_22
	need_command llvm-mc-22
	need_command objcopy
	cd "$BATS_TEST_TMPDIR"
	lines_of 'start: jne near' 'jmp far' 'near: addl $far - start, %ecx' '.p2align 4' '.rept 40' \
		'xacquire lock orl $1, 8(%rdi)' '.endr' 'far: fstsw %ax' '.nops 5' 'leaq near(%rip), %rax' >in.s
	llvm-mc-22 -filetype=obj in.s -o in.o
	objcopy -O binary -j .text in.o in.bin
	[ "$(exg-asm in.s | column_of hex)" = "$(od -An -v -tx1 in.bin | tr -d ' \n')" ]
}

@test "Intel syntax comes by directive, by flag, or when unmistakable" {
	[ "$(cells hex '.intel_syntax noprefix' 'add rax, rbx')" = 4801d8 ]
	[ "$(cells hex 'push rax')" = 50 ]
	[ "$(cells hex 'top: add eax, dword ptr [rdi + 0ffh]' 'jnz top')" = 0387ff000000 ]
	[ "$(exg-asm --syntax intel <<<'push 1' | column_of hex)" = 6a01 ]
	run -1 exg-asm --syntax att <<<'add rax, rbx'
	run -2 exg-asm --syntax masm
}

@test "gcc's own Intel spellings are read" {
	[ "$(cells hex 'movsx rax, edx' 'movsx eax, dx' 'mov edi, OFFSET FLAT:.LC0')" = 4863c20fbfc2bf00000000 ]
	refused 1 'outside code' 'call [QWORD PTR [rax]]'
}

@test "a register without its % is not taken for a variable" {
	refused 2 'needs its %' 'incq %rcx' 'addq rax, %rbx'
}

@test "comments of every kind are skipped, but not inside quotes" {
	[ "$(cells hex '/* ud2' 'ud2 */ nop // ud2' "movb \$'#', %al # ud2" '.ascii "##"')" = 90b0232323 ]
	run -1 exg-asm <<<'nop /* open'
	[[ $output == *'stdin:1: '*'ends inside a comment'* ]]
}

@test "macros and .rept expand, and an error in one names the line that called it" {
	[ "$(cells hex '.macro bump by' 'addq $\by, %rax' '.endm' 'bump 1' '.rept 2' 'bump 2' '.endr')" = \
		4883c0014883c0024883c002 ]
	refused 5 "invalid instruction mnemonic 'bogus'" '.macro m' bogus '.endm' nop m
	refused 5 'outside code' '.macro m' 'call f' '.endm' nop m
}

@test "expansion without end is refused" {
	refused 2 'past the limit' nop '.rept 1000000000' nop '.endr'
	refused 1 'past the limit' '.fill 4000000000, 1, 0x90'
	refused 1 'past the limit of 256 KiB' '.space 300000'
	run -1 exg-asm < <(lines_of '.macro m a' 'm \a\a\a\a\a\a\a\a\a\a' '.endm' 'm x')
	[[ $output == *'past the limit'* ]]
}

@test "a file past the limit on instructions is refused at that line" {
	run -1 exg-asm < <(yes 'nop; nop' | head -n 300000)
	[[ $output == *'stdin:125001: past the limit of 250000 instructions'* ]]
}

@test "a text that would crash LLVM costs one row" {
	refused 1 '' 'movb %ah, %sil'
	refused 2 '' nop "addq \$$(printf '%0500000d' 0 | tr 0 '(')"
}

@test "directives cannot read files, write to stdout or leave 64-bit mode" {
	echo nop >"$BATS_TEST_TMPDIR/other.s"
	refused 1 'not supported' ".include \"$BATS_TEST_TMPDIR/other.s\""
	refused 2 'unknown directive' nop ".INCBIN \"$BATS_TEST_TMPDIR/other.s\""
	refused 1 'not supported' '.print "opcode"'
	refused 2 '64-bit' .code32 'incl %eax'
}

@test "a closing branch whose count cannot be set is dropped, and the row says so" {
	run -0 exg-asm < <(lines_of '.p2align 4' '.L3:' 'movq (%rax), %rax' 'testq %rax, %rax' 'jne .L3' '.p2align 4')
	[ "$(column_of hex <<<"$output")" = 488b004885c0 ]
	[ "$(column_of name <<<"$output")" = .L3 ]
	[ "$(column_of note <<<"$output")" = 'closing branch dropped' ]
}

@test "a loop that is only its branch keeps it" {
	[ "$(cells hex '1: jmp 1b')" = ebfe ]
}

@test "branches inside the body stay, an inner loop included" {
	[ "$(cells hex 'movb $3, %cl' '1: decb %cl' 'jnz 1b' 'js 2f' nop '2:')" = b103fec975fc780190 ]
	[ "$(cells hex 'call 1f' 'jmp 2f' '1: ret' '2:')" = e802000000eb01c3 ]
	[ "$(cells asm 'jmp end' '.byte 0xb8' 'end: nop')" = 'jmp end; .byte 0xb8; nop' ]
}

@test "a loop's exits go on, and its branches to the top begin the next pass" {
	[ "$(cells hex 'top: je .Lelsewhere' 'js top' nop 'jne top')" = 0f8400000000780190 ]
	[ "$(cells hex 'top: jne 1f' 'jmp out' '1: nop' 'jmp top' 'out: .p2align 1' '.type top, @function')" = 7502eb0090 ]
	[[ $(cells note 'top: nop' 'je out' 'jne top') == *'out of the loop on line 2'* ]]
}

@test "a call, jump or return to outside code is refused by line" {
	refused 2 "'call printf@PLT' calls outside code" nop 'call printf@PLT'
	refused 2 'jumps to outside code' nop 'jne .L3'
	refused 2 'jumps to outside code' 'top: nop' 'jmp away' 'jne top'
	refused 1 'outside code' 'jmp *%rax'
	refused 2 'returns to outside code' 'pushq %rax' ret
	[[ $(cells reason 'call f') == 'control-flow: '* ]]
}

@test "a constant comes with its bytes, where the fix-up points" {
	run -0 exg-asm < <(lines_of 'mulps .LC0(%rip), %xmm0' '.section .rodata' '.p2align 4' '.LC0: .float 1, 2, 1, 2')
	IFS=: read -r address size bytes < <(column_of memory <<<"$output")
	[ "$size:$bytes" = 16:0000803f000000400000803f00000040 ]
	[ $((0x$address % 16)) = 0 ]
	[ "$(column_of fixups <<<"$output")" = "$(printf '3:4:rel:%x' $((0x$address - 4)))" ]
}

@test "a constant that follows the code is not run" {
	run -0 exg-asm < <(lines_of 'mulss one(%rip), %xmm0' 'one: .float 1')
	[ "$(column_of hex <<<"$output")" = f30f590500000000 ]
	[[ $(column_of memory <<<"$output") == *:4:0000803f ]]
}

@test "each undefined symbol gets a place of its own" {
	read -r a b again < <(cells fixups 'movl a(,%rax,4), %ecx' 'movl b(,%rax,4), %ecx' 'cmpb $1, a+8(%rip)')
	[[ $a == 3:4:abs:* && $b == 10:4:abs:* && $again == 16:4:rel:* ]]
	[ $((0x${b##*:} - 0x${a##*:})) -ge 65536 ]
	[ $((0x${again##*:} + 5 - 0x${a##*:})) = 8 ]
}

@test "a symbol's entry in the GOT points at memory" {
	[[ $(cells memory 'movq x@GOTPCREL(%rip), %rax') == 20??????:8:??????2000000000 ]]
}

@test "uses names implicit registers, flags that are read, and register files" {
	[ "$(cells uses 'mulq %r9')" = 'rax rdx r9' ]
	[ "$(cells uses 'adcb %ah, %bl')" = 'rax rbx flags' ]
	[ "$(cells uses 'rep stosb')" = 'rax rcx rdi' ]
	[ "$(cells uses 'fcmovb %st(1), %st')" = 'flags x87' ]
	[ "$(cells uses 'vaddps %zmm14, %zmm1, %zmm1 {%k1}')" = 'zmm mask v13-15' ]
	[ "$(cells uses 'loop 1f' '1:')" = 'rcx branch' ]
	[ "$(cells uses '.byte 0x06')" = all ]
	[ "$(cells uses 'vfpclasspsz $1, (%rax), %k1')" = 'rax zmm mask' ]
	[ "$(cells uses 'vcvtpd2dqy (%rax), %xmm1')" = 'rax xmm ymm' ]
	[ "$(cells form stosb)" = mem ]
}

@test "each LLVM-MCA region is a snippet, and regions may overlap" {
	text=(ud2 '# LLVM-MCA-BEGIN outer' nop '// LLVM-MCA-BEGIN inner' pause '# LLVM-MCA-END outer' cld
		'# LLVM-MCA-END' ud2 '# LLVM-MCA-BEGIN' cmc '# LLVM-MCA-END' '# LLVM-MCA-BEGIN outer' stc)
	[ "$(cells hex "${text[@]}")" = '90f390 f390fc f5 f9' ]
	[ "$(cells name "${text[@]}")" = 'outer inner stdin#3 outer (stdin#4)' ]
	refused 2 'no open region' nop '# LLVM-MCA-END'
	refused 2 'no instructions in this region' nop '# LLVM-MCA-BEGIN' '# LLVM-MCA-END'
}

@test "an error in one region, or between regions, spares the others" {
	[ "$(cells status '# LLVM-MCA-BEGIN' bogus '# LLVM-MCA-END' '# LLVM-MCA-BEGIN' nop '# LLVM-MCA-END' bogus)" = \
		'error ok error' ]
}

@test "a compiler's file gives its innermost loops" {
	need_command gcc
	for flags in -O0 -O1 '-O1 -g' '-O1 -masm=intel -fno-pic' '-O1 -ffunction-sections'; do
		# shellcheck disable=SC2086
		run -0 exg-asm < <(compile gcc $flags -S -o -)
		[ "$(column_of status <<<"$output" | paste -sd' ')" = 'ok ok ok' ]
		[ "$(column_of name <<<"$output" | grep -c '^\.L')" = 3 ]
		[[ $(column_of asm <<<"$output" | sed -n 2p) == *xor* ]]
	done
}

@test "objdump's lines give the same loops as the compiler's text" {
	need_command gcc
	need_command objdump
	cd "$BATS_TEST_TMPDIR"
	compile gcc -O1 -c -o loops.o
	wanted=$(compile gcc -O1 -S -o - | exg-asm | column_of hex)
	[ "$(objdump -dr loops.o | exg-asm | column_of hex)" = "$wanted" ]
	[ "$(objdump -d -M intel loops.o | expand | exg-asm | column_of hex)" = "$wanted" ]
	[ "$(objdump -d --no-show-raw-insn loops.o | exg-asm | column_of hex)" = "$wanted" ]
}

@test "a backward jump from cold code is not a loop" {
	[ "$(cells name '.type f, @function' 'f: js .Lcold' '.Lback: nop' '.Lloop: decl %eax' 'jne .Lloop' ret \
		'.Lcold: negl %eax' 'jmp .Lback')" = .Lloop ]
}

@test "a loop with a call is a row, and the file's other loops are encoded" {
	run -0 --separate-stderr exg-asm < <(lines_of 'f:' '.La: call g' 'jne .La' '.Lb: nop' 'jne .Lb' ret)
	[ "$(column_of status <<<"$output" | paste -sd' ')" = 'error ok' ]
	[[ $stderr == *stdin:2:* ]]
}

@test "functions without loops are measured without their ret" {
	text=('square: imull %edi, %edi' ret '.p2align 4' 'negate: negl %edi' ret)
	[ "$(cells name "${text[@]}")" = 'square negate' ]
	[ "$(cells hex "${text[@]}")" = '0fafff f7df' ]
}

@test "the bytes that objdump shows are the bytes that run" {
	[ "$(cells hex '  401126:	03 c1                	add    %ecx,%eax' \
		'  401128:	48 b8 01 02 03 04 05 	movabs $0x807060504030201,%rax' '  40112f:	06 07 08 ' \
		'  401132:	75 f2                	jne    401126 <main+0x16>')" = 03c148b80102030405060708 ]
	[ "$(cells hex '=> 0x0000555555555131 <+8>:	48 0f af c0	imul   %rax,%rax')" = 480fafc0 ]
}

@test "a branch in objdump's lines still finds its target when lines are left out" {
	[ "$(cells hex '10: 74 05  je 17' '16: 90  nop' '17: f8  clc')" = 740190f8 ]
}

@test "damaged objdump lines are refused" {
	refused 1 'cut short' '  401128:	48 b8 01 02 03 04 05 	movabs $0x807060504030201,%rax'
	refused 2 'no address and bytes' '  10: 90  nop' 'addl %eax, %ebx'
	refused 1 'calls outside code' '   4:	e8 00 00 00 00       	call   9 <f+0x9>' '   9:	90	nop'
}

@test "--hex takes a snippet from each line, however it is spelled" {
	run -0 exg-asm --hex < <(lines_of '# blocks' 480FAFC0 '' ' 48 0f af c0 ' '0x48, 0xf, 0xaf, 0xc0' '\x48\x0f\xaf\xc0' 480fafc075fa)
	[ "$(column_of hex <<<"$output" | uniq -c | tr -d ' ')" = 5480fafc0 ]
	[ "$(column_of name <<<"$output" | tail -n 1)" = 'stdin#5' ]
}

@test "a bad line of hex is an error row among the others" {
	run -1 --separate-stderr exg-asm --hex < <(lines_of 90 909 nop 480faf 4883c610,25,1 90)
	[ "$(column_of status <<<"$output" | paste -sd' ')" = 'ok error error error error ok' ]
	[[ $stderr == *:2:*'odd number'*:3:*'not hex'*:4:*'cut short'*:5:*comma* ]]
}

@test "hex that ends before the opcode of a three-byte map is cut short" {
	run -1 --separate-stderr exg-asm --hex < <(lines_of 660f3a 660f38 0f3a)
	[ "$(column_of status <<<"$output" | paste -sd' ')" = 'error error error' ]
}

@test "every real block gets through --hex unchanged" {
	need_shared blocks/gzip.hex
	diff <(exg-asm --hex "$SHARED"/blocks/*.hex | rows_where status ok | column_of hex) <(cat "$SHARED"/blocks/*.hex)
}

@test "a file as Windows, a web page or a terminal leaves it reads like a clean one" {
	[ "$(printf '\xef\xbb\xbfIMULQ %%RAX,\xc2\xa0%%RAX\r\n\r\n' | exg-asm | column_of hex)" = 480fafc0 ]
	[ "$(printf '10:\xc2\xa0f3\xc2\xa090\t\e[33mpause\e[0m\n\e[1m12:\e[0m 90\tnop\n' | exg-asm | column_of hex)" = f39090 ]
	[ "$(printf '\xff\xfe9\x000\x00\r\x00\n\x00' | exg-asm --hex | column_of hex)" = 90 ]
}

@test "input for another stage or option is named" {
	run -1 exg-asm < <(exg-asm <<<nop)
	[[ $output == *'this is a table'*exg-run* ]]
	refused 1 'give --hex' 480fafc0
	refused 1 'exg-gen' ADD32rr
	run -1 exg-asm <<<'# only a comment'
	[ "$output" = 'exg-asm: stdin: no snippets; the input is empty' ]
}

@test "the examples assemble" {
	run -0 exg-asm "$ROOT"/examples/{dot-product,times-ten,pointer-chase}.s
	[ "$(column_of opcode <<<"$output" | paste -sd' ' | sed 's/_alt//')" = 'MOVSSrm IMUL64rri8 LEA64r MOV64rm' ]
	[ "$(column_of memory <<<"$output" | tail -n 1)" = 50000000:4096:0000005000000000 ]
}
