#!/usr/bin/env bats
# exg-asm on annotations, and on the snippets that exg-gen writes.
# shellcheck disable=SC2016,SC2154

load helpers
load asm

# annotated COLUMN ANNOTATION...: that column for a nop under llvm-exegesis's annotations.
annotated() {
	local column=$1

	shift
	cells "$column" "${@/#/\# LLVM-EXEGESIS-}" nop
}

@test "DEFREG zero-extends a general register and sign-extends a vector" {
	[ "$(annotated regs 'DEFREG EAX ff' 'DEFREG r9 0x123' 'DEFREG %RSP 0')" = 'rax=ff rsp=00 r9=0123' ]
	[ "$(annotated regs 'DEFREG XMM1 80')" = v1=ffffffffffffffffffffffffffffff80 ]
	[ "$(annotated regs 'DEFREG YMM1 080')" = v1=80 ]
	[ "$(annotated regs 'DEFREG AL 1' 'DEFREG AH 2')" = rax=0201 ]
}

@test "DEFREG sets masks, MMX, x87, flags and control words" {
	[ "$(annotated regs 'DEFREG FPCW 37f' 'DEFREG MXCSR 1f80' 'DEFREG EFLAGS 8' 'DEFREG ST1 3fff8000000000000000' \
		'DEFREG MM2 1' 'DEFREG K3 ff')" = 'k3=ff mm2=01 st1=3fff8000000000000000 rflags=08 mxcsr=1f80 fpcw=037f' ]
}

@test "EXG-FILL repeats its value at the width written" {
	[ "$(cells regs '# EXG-FILL 00000001 XMM2 ZMM31 K1' nop)" = 'v2=00000001* v31=00000001* k1=00000001*' ]
}

@test "the other annotations of llvm-exegesis work" {
	[ "$(annotated regs 'LIVEIN RDI' 'LIVEIN XMM0' 'LOOP-REGISTER R11')" = rdi=10000000 ]
	[ "$(annotated memory 'MEM-DEF a 4096 7fff0001' 'MEM-MAP a 65536' 'MEM-MAP a 0x20000')" = \
		'10000:4096:0100ff7f 20000:4096:0100ff7f' ]
	[ "$(annotated address 'SNIPPET-ADDRESS 0x400000')" = 400000 ]
}

@test "DEFREG gives the fs and gs bases, and rip places the code" {
	[ "$(annotated regs 'DEFREG FS 30000' 'DEFREG GS 0x40000')" = 'fs=030000 gs=040000' ]
	[ "$(annotated address 'DEFREG RIP 40000')" = 40000 ]
}

@test "memory can be filled with random bytes" {
	[ "$(annotated memory 'MEM-DEF a 4096 random' 'MEM-MAP a 65536')" = 10000:4096:random ]
	run -0 exg-asm < <(lines_of '# EXG-RANDOM %rsi' nop)
	IFS=: read -r address size pattern < <(column_of memory <<<"$output")
	offset=$((0x$(column_of regs <<<"$output" | sed s/rsi=//) - 0x$address))
	[[ $pattern == random && $offset -gt 0 && $offset -lt $((size / 2)) ]]
	refused 1 'cannot point at memory' '# EXG-RANDOM XMM0' nop
}

@test "an annotation may stand in any comment, in any letter case" {
	[ "$(cells regs '/* LLVM-EXEGESIS-DEFREG RAX 1 */' 'nop // llvm-exegesis-defreg rcx 2' '#LLVM-EXEGESIS-DEFREG RDX 3')" = \
		'rax=01 rcx=02 rdx=03' ]
}

@test "a mistyped annotation is an error with its line" {
	refused 2 'did you mean LLVM-EXEGESIS-DEFREG?' nop '# LLVM-EXEGESIS-DEFRG RAX 1'
	for typo in 'LLVM-EXGESIS-DEFREG RAX 1' 'llvm_exegesis_livein RDI' 'LLVM-EXEGESIS DEFREG RAX 1' \
		'LLVM-EXEGESIS-COLOUR red' 'DEFREG RAX 1' LLVM-MCA-BEGN 'EXG-SNIPET opcode=NOOP'; do
		refused 1 'unknown annotation' "# $typo" nop
	done
}

@test "a comment that quotes a command is only a comment" {
	[ "$(cells status '# exg-run --mode uops' '# llvm-exegesis-22 -mode=latency' '# llvm-mca-22 this' nop)" = ok ]
}

@test "bad arguments are an error with their line" {
	while IFS='|' read -r annotation cause; do
		refused 2 "$cause" '# LLVM-EXEGESIS-MEM-DEF a 8 00' "# LLVM-EXEGESIS-$annotation" nop
	done <<-'END'
		DEFREG RAX|write REGISTER HEX
		DEFREG RAX 1 2|write REGISTER HEX
		DEFREG RAXX 1|did you mean RAX
		DEFREG RAX 1g|write it in hex
		DEFREG AL 100|does not fit
		DEFREG CR0 1|cannot be given a value
		LIVEIN RXX|unknown register
		LOOP-REGISTER 8|unknown register
		MEM-DEF b 0 00|bad size
		MEM-DEF b 99999999999 00|limit
		MEM-DEF b 8 123|not whole bytes
		MEM-DEF a 8 00|defined twice
		MEM-MAP b 4096|no block is named
		MEM-MAP a 4097|not page-aligned
		SNIPPET-ADDRESS top|bad address
	END
}

@test "an annotation in a region is that region's, and one outside is everyone's" {
	[ "$(cells regs '# LLVM-EXEGESIS-DEFREG RAX 1' '# LLVM-MCA-BEGIN' '# LLVM-EXEGESIS-DEFREG RCX 2' nop '# LLVM-MCA-END' \
		'# LLVM-EXEGESIS-DEFREG RAX 3' '# LLVM-MCA-BEGIN' nop '# LLVM-MCA-END')" = 'rax=01 rcx=02 rax=03' ]
}

@test "in a file of hex, an annotation holds for the lines below it" {
	[ "$(lines_of 90 '# LLVM-EXEGESIS-DEFREG RAX 1' 90 90 | exg-asm --hex | column_of regs | paste -sd,)" = ,rax=01,rax=01 ]
}

@test "a header's values reach their columns" {
	run -0 exg-asm <<-'END'
		# EXG-SNIPPET opcode=add32rr mode=Throughput variant="a \"b\" \\c" breakers=2 bound=upper needs="avx2 fma"
		# EXG-HELPER unit links=2 times=3: cmpq %rcx, %rax; setb %al
		# EXG-CUT movq %r15, %rax
		# EXG-REST xorl %edx, %edx
		xorl %edx, %edx
		addl %ecx, %eax
		addl %eax, %ecx
	END
	while IFS='|' read -r column value; do
		[ "$(column_of "$column" <<<"$output")" = "$value" ]
	done <<-'END'
		opcode|ADD32rr
		name|
		mode|inverse_throughput
		variant|a "b" \\c
		count|2
		breakers|2
		bound|upper
		needs|avx2 fma
		helpers|unit:2:3:4839c80f92c0
		cut|4c89f8
		rest|31d2
		uses|rax rcx rdx r15
	END
}

@test "a chain from the flags keeps them, though LLVM lists no read" {
	[ "$(cells uses '# EXG-SNIPPET opcode=SAHF src=flags' sahf)" = 'rax flags' ]
}

@test "a bad header is an error with its line" {
	refused 1 'did you mean mode' '# EXG-SNIPPET opcode=NOOP moed=uops' nop
	refused 1 latency '# EXG-SNIPPET opcode=NOOP mode=latncy' nop
	refused 1 'bad count' '# EXG-SNIPPET opcode=NOOP count=0' nop
	refused 1 'closing quote' '# EXG-SNIPPET opcode=NOOP note="open' nop
	refused 2 'cannot encode' '# EXG-SNIPPET opcode=NOOP' '# EXG-CUT bogus' nop
}

@test "a skipped opcode is passed on, even one that this LLVM lacks" {
	run -0 exg-asm <<<'# EXG-SNIPPET opcode=NEWER mode=uops status=skipped reason="pseudo: no encoding"'
	[ "$(column_of reason <<<"$output")" = 'pseudo: no encoding' ]
}

@test "EXG-INST gives the bytes of the very opcode" {
	exact='# EXG-INST ADD32rr_REV EAX EAX ECX'
	[ "$(cells hex '# EXG-SNIPPET opcode=ADD32rr_REV' "addl %ecx, %eax $exact" "add  %ecx,%eax $exact" ".byte 3, 0xc1 $exact")" = 03c103c103c1 ]
	[ "$(cells insts '1:' "addl %ecx, %eax $exact" 'jne 1b')" = 'ADD32rr_REV EAX EAX ECX' ]
}

@test "an edited EXG-INST line is an error" {
	refused 2 'no longer matches' '# EXG-SNIPPET opcode=ADD32rr_REV' 'addl %edx, %eax # EXG-INST ADD32rr_REV EAX EAX ECX'
	refused 1 'no longer matches' '.byte 0x03, 0xc2 # EXG-INST ADD32rr_REV EAX EAX ECX'
	refused 1 'cannot be encoded' 'addl %ecx, %eax # EXG-INST ADD32rr_REV EAX XMM0'
	refused 1 'cannot be encoded' 'movb %ah, %sil # EXG-INST MOV8rr SIL AH'
}

@test "a body without the header's opcode is an error" {
	refused 2 'no line of the snippet is ADD32rr' '# EXG-SNIPPET opcode=ADD32rr' 'imull %ecx, %eax'
}

@test "one snippet that fails is a row, and the stream goes on" {
	run -0 --separate-stderr exg-asm < <(lines_of '# EXG-SNIPPET opcode=NOOP' .intel_syntax bogus \
		'# EXG-SNIPPET opcode=INC32r' 'incl %eax')
	[ "$(column_of status <<<"$output" | paste -sd' ')" = 'error ok' ]
	[[ $stderr == 'exg-asm: stdin:3: '* ]]
}

@test "padding that a generated branch jumps over is not an instruction" {
	text=('# EXG-SNIPPET opcode=JCC_1' 'jne 1f' '.fill 30, 1, 0xcc' '1:')
	[ "$(cells sizes "${text[@]}")" = '2 30' ]
	[ "$(cells insts "${text[@]}")" = 'JCC_1 i_0x1e i_0x5' ]
}

@test "a row is written while the input is still open" {
	coproc ASM { exg-asm; }
	lines_of '# EXG-SNIPPET opcode=NOOP' nop '# EXG-SNIPPET opcode=PAUSE' >&"${ASM[1]}"
	read -r -t 10 _ <&"${ASM[0]}"
	read -r -t 10 opcode _ <&"${ASM[0]}"
	kill "$ASM_PID"
	[ "$opcode" = NOOP ]
}

@test "all that exg-gen writes is encoded" {
	run -0 --separate-stderr bash -c 'exg-gen --all --mcpu znver4 --mode latency | exg-asm | cut -f8 | sort -u'
	[ "$output" = $'ok\nskipped\nstatus' ]
	[ "$stderr" = '' ]
}
