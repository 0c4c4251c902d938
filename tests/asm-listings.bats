#!/usr/bin/env bats
# exg-asm on the listings of profilers, debuggers and disassemblers.
# shellcheck disable=SC2016,SC2154

load helpers
load asm

# imulq (%rdi), %rax; addq $8, %rdi; cmpq %rdx, %rdi; and the closing branch.
LOOP=480faf074883c7084839d77500

@test "each listing among the shared cases gives its multiplying loop, and nothing else" {
	need_shared cases/listings
	for file in "$SHARED"/cases/listings/*.{txt,asm}; do
		run -0 --separate-stderr exg-asm "$file"
		[[ ${#lines[@]} == 2 && -z $stderr && $(column_of asm <<<"$output") == *imul*j* ]]
	done
}

@test "perf annotate --stdio is read, with counts, source and a summary" {
	[ "$(cells hex '   99.74 p.c:7' ' Samples |	Source code & Disassembly of p' '-----' \
		'         : 5    00000000000011c0 <product>:' '         : 8    p *= a[i]; /* open' \
		'       0 :   11d0:   imul   (%rdi),%rax' '     389 :   11d4:   add    $0x8,%rdi // p.c:7' \
		'         : 9    add: ret' '       0 :   11d8:   cmp    %rdx,%rdi' \
		'       0 :   11db:   jne    11d0 <product+0x10>' '       1 :   11dd:   ret')" = $LOOP ]
}

@test "perf annotate --stdio2 is read, and source in assembly is not taken for code" {
	text=('Percent' '            00000000000011c0 <product>:' '            imulq (%rdi), %rax'
		'        10:   imul (%rdi),%rax' '            addq $8, %rdi' ' 99.74        add  $0x8,%rdi'
		'            if (p) {' '              cmp  %rdx,%rdi' '            ↑ jne  10' '            → call add'
		'            ← ret')
	[ "$(cells hex "${text[@]}" "${text[@]}")" = "$LOOP $LOOP" ]
	[ "$(cells function "${text[@]}" "${text[@]}")" = 'product product' ]
	[ "$(lines_of "${text[@]}" | grep -v 'q ' | tr -s ' ' | exg-asm | column_of hex)" = $LOOP ]
	refused 8 mnemonic "${text[@]/cmp/cpm}"
}

@test "a screen of perf's browser is read, with its lines and its scroll bar" {
	[ "$(cells hex 'product  /bin/p [Percent: local period]' 'Percent│   for (;;) /* on        ▒' \
		'       │10:┌─→imul (%rdi),%rax      ▒' ' 99.74 │   │  add  $0x8,%rdi   ▒' \
		'       │   ├──cmp  %rdx,%rdi   ▒' '  0.26 │   └──jne  10   ◆' "Press 'h' for help on key bindings ▒")" = $LOOP ]
}

@test "an operand that perf shows by name is relative to rip" {
	[[ $(cells hex ' 50.00  10:   add  table@@V1+0x8,%rax' '            ↑ jne  10') == 480305* ]]
}

@test "Compiler Explorer's binary view gives the loops of the code itself" {
	need_command gcc
	need_command objdump
	cd "$BATS_TEST_TMPDIR"
	gcc -O3 -mavx2 -mfma -o kernels "$ROOT"/tests/accuracy/capture/{kernels,main}.c -lm
	objdump -d -j .text -M intel --no-show-raw-insn kernels | tail -n +6 >addressed
	sed -E 's/^[0-9a-f]+ <(.*)>:$/\1:/; s/^ *[0-9a-f]+:\t/ /' addressed >bare
	wanted=$(exg-asm addressed 2>/dev/null | column_of sizes)
	[ "$(wc -l <<<"$wanted")" -gt 20 ]
	[ "$(exg-asm bare 2>/dev/null | column_of sizes)" = "$wanted" ]
}

@test "there, bytes are counted as the code has them, and a count that fails is refused" {
	text=(f: ' vaddps ymm0,ymm1,ymm8' ' nop    DWORD PTR [rax+0x0]' ' cld' ' clc' ' jne    d <f+0xd>' ' ret')
	[ "$(cells hex "${text[@]}")" = f8 ]
	refused 6 'do not add up' "${text[@]//d>/6>}"
	[ "$(cells status "${text[@]//d>/6>}" g: ' clc' ' jne    0 <g>' ' ret')" = 'ok error' ]
}

@test "wherever a listing has addresses and bytes, those are read" {
	rows=('1160 48 0f af 07' '1164 48 83 c7 08' '1168 48 39 d7' '116b 75 f3')
	while IFS='|' read -r format gap; do
		for row in "${rows[@]}"; do
			bytes=${row#* }
			# shellcheck disable=SC2059 # each tool's layout
			printf "$format\n" "${row%% *}" "${bytes// /$gap}"
		done >"$BATS_TEST_TMPDIR/listing"
		[ "$(exg-asm "$BATS_TEST_TMPDIR/listing" | column_of hex)" = $LOOP ]
	done <<-'END'
		  p.go:5\t0x40%s\t%s\t\tIMULQ CX, DX|
		00007ff6`0000%s %s        imul    rax,qword ptr [rdi]|
		│ ┌─> 0x0000%s      %s       imul rax, qword [rdi]|
		.text:000000000000%s %s      imul    rax, [rdi] ; a comment| 
		        0010%s %s     IMUL       RAX,qword ptr [RDI]| 
		1234 %s %s \timul (%%rdi),%%rax|
		0x10000%s <+0>: %s  imulq  (%%rdi), %%rax ; <+16>| 
		000000014000%s: %s        imul        rax,qword ptr [rdi]| 
	END
}

@test "bytes that spill onto the next line are read, and bytes that are cut are refused" {
	[ "$(cells hex '00000000  F8  clc' '00000001  FC  cld' '00000002  48B8010203040506  mov rax,0x807060504030201' \
		'         -0708' '0000000C  F9  stc')" = f8fc48b80102030405060708f9 ]
	refused 3 'all its bytes' '0x00001160  f8  clc' '0x00001161  fc  cld' \
		'0x00001162  48b8010203..  movabs rax, 0x807060504030201' '0x0000116c  f9  stc'
}

@test "names in UTF-8 are read" {
	text=('.globl größe' '.type größe, @function' größe: '.L3: addl zähler(%rip), %eax' 'jne .L3' ret)
	[ "$(cells function "${text[@]}") $(cells status "${text[@]}")" = 'größe ok' ]
}

@test "a listing that is refused is not called source code" {
	refused 5 'disassemble /s' 'Dump of assembler code for function f:' '3	for (;;) {' \
		'   0x0000000000001184 <+4>:	imul   %rax,%rax' '4	}' '   0x0000000000001180 <+0>:	jmp    0x1184 <f+4>'
}

@test "a stripped file's heading is no error, and symbolized labels are no functions" {
	run -0 exg-asm < <(lines_of '0000000000001000 <.text>:' '1000: imulq %rax, %rax' '1004: jne 0x1000 <.text>')
	[ "$(column_of status <<<"$output")" = ok ]
	[ "$(cells function '0000000000001000 <f>:' '1000: f8  clc' '<L0>:' '1001: 48 0f af c0  imulq %rax, %rax' \
		'1005: 75 fa  jne <L0>')" = f ]
	run -1 exg-asm < <(lines_of '0000000000001000 <f>:' '<L0>:' '1000: imulq %rax, %rax' '1004: jne <L0>')
	[[ $output == *'stdin:4: this branch shows no address'* ]]
}

@test "a compiler's directives are not taken for a listing's addresses and bytes" {
	[ "$(cells hex '.loc 4 1807 34 view .LVU1' clc '.loc 4 1808 57 view .LVU2' cld)" = f8fc ]
}

@test "a NUL in one of clang's comments does not make the text binary" {
	[ "$(printf '.text\n.p2align 0\n.byte 0xf8 # \0\ncld\n' | exg-asm | column_of hex)" = f8fc ]
}

@test "objdump's spelling of a broadcast is read" {
	[ "$(cells asm 'vmulps zmm1,zmm0,DWORD BCST [rax]' 'vaddpd ymm1{k1},ymm0,QWORD BCST [rax+0x8]')" = \
		'vmulps (%rax){1to16}, %zmm0, %zmm1; vaddpd 8(%rax){1to4}, %ymm0, %ymm1 {%k1}' ]
}

@test "perf's title is no instruction, whatever the program is called" {
	[ "$(cells status ' Percent |	Source code & Disassembly of cl for cpu-clock (2 samples, percent: local period)' \
		'   50.00 :   1000:   imul   %rax,%rax' '   50.00 :   1004:   jne    1000 <f>')" = ok ]
}

@test "bytes on a line above their address, as Compiler Explorer's page has them, are read" {
	text=(square: ' f8' '401120 clc' ' 48 0f af c0' '401121 imul   rax,rax' ' 75 fa' '401125 jne    401121 <square+0x1>' ' c3' '401127 ret')
	[ "$(cells hex "${text[@]}") $(cells function "${text[@]}")" = '480fafc0 square' ]
}
