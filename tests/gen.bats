#!/usr/bin/env bats
# exg-gen's text. What the snippets measure is in measured.bats.

load helpers

# configs OPTION...: the config of each snippet, one a line.
configs() {
	exg-gen "$@" | sed -n 's/^# EXG-SNIPPET.* config=\("\([^"]*\)"\|\([^ ]*\)\).*/\2\3/p'
}

body() {
	exg-gen "$@" | grep -v '^#' | grep .
}

reason() {
	exg-gen --mode throughput "$@" | sed -n 's/.* reason="\([a-z-]*\): .*/\1/p'
}

setup_file() {
	exg-gen --all --mcpu znver4 >"$BATS_FILE_TMPDIR/znver4.s"
}

@test "two registers take turns in a chain through the second source" {
	run -0 body --opcode ADD32rr --config 'src2->dst'
	[ "$output" = $'addl %ecx, %eax\naddl %eax, %ecx' ]
}

@test "every source has a chain to every destination, the flags included" {
	[ "$(configs --opcode ADC64rr --mode latency | sort | xargs)" = \
		'flags->dst flags->flags src1->dst src1->flags src2->dst src2->flags' ]
	[ "$(configs --opcode BLENDVPSrr0 --mode latency | xargs)" = 'src1->dst src2->dst xmm0->dst' ]
	[ "$(configs --opcode MOV64mr --mode latency)" = 'src1->mem' ]
}

@test "operands that do not depend on each other get no chain" {
	[ "$(configs --opcode XCHG64rr --mode latency | xargs)" = 'src2->dst src1->dst2' ]
	[ "$(configs --opcode CDQ --mode latency)" = 'eax->edx' ]
}

@test "a partial write has a chain through its destination" {
	[ "$(configs --opcode MOV16ri --mode latency)" = 'dst->dst' ]
	configs --opcode SQRTSSr --mode latency | grep -qx 'dst->dst slow'
}

@test "only the idiom's config has one register twice" {
	run -0 body --opcode XOR32rr --config '*idiom'
	grep -q 'xorl %eax, %eax' <<<"$output"
	run -1 grep -E 'xorl (%e..), \1' < <(body --opcode XOR32rr --config 'src?->dst'
		body --opcode XOR32rr --config '')
}

@test "variants: values, conditions, address shapes, high bytes, moves and branches" {
	[ "$(configs --opcode DIV64r --mode throughput | xargs)" = 'fast slow' ]
	[ "$(configs --opcode SETCCr --mode throughput | xargs)" = \
		'cc=e cc=o cc=b cc=be cc=s cc=p cc=l cc=le' ]
	[ "$(configs --opcode LEA64r --mode throughput | wc -l)" = 7 ]
	[ "$(body --opcode ADD8rr --config 'src1->dst high-byte')" = 'addb %ch, %ah' ]
	[ "$(configs --opcode MOV64rr --mode latency | xargs)" = 'src1->dst move src1->dst same' ]
	[ "$(configs --opcode JRCXZ --mode throughput | xargs)" = 'taken not-taken' ]
}

@test "a multiply-add has enough accumulators" {
	[ "$(body --opcode VFMADD231PSYr --mcpu haswell --mode throughput | sort -u | wc -l)" -ge 10 ]
}

@test "every gather has a mask of its own, and all are refilled after the last" {
	body --opcode VPGATHERDDYrm --mcpu znver2 --mode throughput | awk '
		/^vpgatherdd/ { sub(/,/, "", $2); bad += refills || empty[$2]++; gathers++ }
		$1 == "vmovaps" && empty[$3]-- == 1 { refills++ }
		END { exit bad || !gathers || refills != gathers }'
}

@test "microcode is seldom interrupted by a breaker, and a division always is" {
	exg-gen --opcode SHLD64rrCL --mode throughput | grep -q 'count=16 breakers=1$'
	exg-gen --opcode DIV64r --mode throughput --config slow | grep -q 'count=8 breakers=16$'
	[ "$(body --opcode STD --mode throughput | sort -u)" = std ]
}

@test "loads have a chain from each shape of address" {
	[ "$(body --opcode MOV64rm --config 'addr->dst base+index[*]4 index' | head -1)" = \
		'movq (%rcx,%rdx,4), %rax' ]
	[ "$(body --opcode MOV64rm --config '*chase')" = 'movq (%rax), %rax' ]
	[ "$(configs --opcode MOVZX32rm8 --mode latency | grep -c '^addr')" = 11 ]
	configs --opcode ADD64rm --mode latency | grep -qxF 'addr->dst base+index*4'
	[ -z "$(configs --opcode VADDPSYrm --mcpu skylake --mode uops)" ]
	[ "$(configs --opcode VADDPSYrm --mcpu skylake --mode uops --shapes)" = 'base+index*4' ]
}

@test "narrow stores lie side by side, and locked ones share an address" {
	[ "$(body --opcode MOV16mr --mode throughput | sed -n 2p)" = 'movw %ax, 2(%rcx)' ]
	body --opcode XCHG64rm --mode throughput | sed -n 2p | grep -qF ', (%rax)'
}

@test "copies are never too dense for a µop cache of 18 µops in 32 bytes" {
	exg-gen --opcode CDQ,BSWAP64r,XCHG32rr --mode throughput | exg-asm >"$BATS_TEST_TMPDIR/rows"
	# They have one, two and three µops.
	column_of sizes <"$BATS_TEST_TMPDIR/rows" | awk '
		{ for (i = 1; i <= NF; i++) if (NR * 32 / $i > 19.5) exit 1 } END { exit NR != 3 }'
}

rest() {
	exg-gen --mcpu znver4 "$@" | sed -n 's/^# EXG-REST //p'
}

@test "a rest has all that could slow the pass, and exists only where a floor is sound" {
	[ "$(rest --opcode MUL64r --mode throughput | tr ';' '\n' | xargs -n3 | uniq -c | xargs)" = \
		'8 xorl %eax, %eax' ]
	[ "$(rest --opcode MOVAPSrm --config 'addr->dst')" = \
		'movd %eax, %xmm0; movd %xmm0, %eax; xorq %rcx, %rax; xorq %rdx, %rax' ]
	[[ $(rest --opcode VADDPSZrrkz --config 'src1->dst') == *'vpmovm2d %k1, %zmm0' ]]
	[ -z "$(rest --opcode MOVAPSrm --config 'mem->dst')" ]
	[ -z "$(rest --opcode ADC8rr --config high-byte)" ]
	[ -z "$(rest --opcode MUL64r --mode uops)" ]
}

@test "a 16-bit immediate gives an upper bound only where it stalls the decoders" {
	exg-gen --opcode ADD16ri --mode throughput --mcpu skylake | grep -q bound=upper
	run -0 exg-gen --opcode ADD16ri --mode throughput --mcpu znver3
	[[ $output != *bound=upper* ]]
	run -0 exg-gen --opcode SHL16ri --mode throughput --mcpu skylake
	[[ $output != *bound=upper* ]]
}

@test "no gather has one register twice, which would be an invalid instruction" {
	grep -E '^vp?gather[dq]' "$BATS_FILE_TMPDIR/znver4.s" | sed 's/ #.*//' >"$BATS_TEST_TMPDIR/gathers"
	[ -s "$BATS_TEST_TMPDIR/gathers" ]
	run -1 grep -E 'mm([0-9]+)\b.*mm\1\b' "$BATS_TEST_TMPDIR/gathers"
}

@test "pushes end with the stack pointer where it began" {
	run -0 exg-gen --opcode PUSH64r --mode throughput
	start=$(sed -n 's/.*DEFREG RSP //p' <<<"$output")
	[ "${lines[-1]}" = "movl \$0x$start, %esp" ]
}

@test "--mcpu and --mattr decide the registers and the opcodes" {
	run -0 exg-gen --opcode VPADDDYrr --mcpu znver2
	[[ $output == *ymm15* ]]
	run -1 grep -E 'mm(1[6-9]|[23][0-9])' <<<"$output"
	[ "$(reason --opcode VPADDDZrr --mcpu znver2)" = unsupported ]
	body --opcode VPADDDZrr --mcpu znver2 --mattr +avx512f | grep -q zmm
	[ "$(reason --opcode LZCNT32rr --mcpu znver2 --mattr -lzcnt)" = unsupported ]
}

@test "what cannot be measured is skipped with its reason" {
	[ "$(reason --opcode PHI,HLT,RET64,PUSH32r,INC32r_alt,ADD8ri8,POPFS64 | xargs)" = \
		'pseudo privileged control-flow unsupported unsupported unsupported system-state' ]
	exg-gen --opcode MOV32ri --mode latency | grep -q 'reason="no-chain: '
}

@test "every opcode is accounted for in every mode, and no config comes twice" {
	sed -n 's/^# EXG-SNIPPET \(opcode=[^ ]* mode=[^ ]*\( config=\("[^"]*"\|[^ ]*\)\)\?\).*/\1/p' \
		"$BATS_FILE_TMPDIR/znver4.s" >"$BATS_TEST_TMPDIR/keys"
	[ -z "$(sort "$BATS_TEST_TMPDIR/keys" | uniq -d)" ]
	[ "$(cut -d' ' -f1,2 "$BATS_TEST_TMPDIR/keys" | uniq | wc -l)" = $((3 * $(exg-gen --list | wc -l))) ]
}

@test "snippets for uops leave registers 13 to 15 free" {
	awk '/^# EXG-SNIPPET/ { uops = /mode=uops/; next } uops && !/^#/' "$BATS_FILE_TMPDIR/znver4.s" \
		>"$BATS_TEST_TMPDIR/bodies"
	grep -q '%r11' "$BATS_TEST_TMPDIR/bodies"
	run -1 grep -E '%(r|[xyz]mm)1[345]' "$BATS_TEST_TMPDIR/bodies"
}

@test "the output is the same on every run, and llvm-mc accepts it" {
	exg-gen --opcode '[A-U]*' --mcpu znver4 >"$BATS_TEST_TMPDIR/first.s"
	exg-gen --opcode '[A-U]*' --mcpu znver4 | cmp - "$BATS_TEST_TMPDIR/first.s"
	need_command llvm-mc-22
	llvm-mc-22 -filetype=obj -o /dev/null "$BATS_TEST_TMPDIR/first.s"
}

@test "a line whose text would be another opcode names the exact one" {
	[ "$(body --opcode ADD32rr_REV --config 'src1->dst')" = \
		'addl %ecx, %eax # EXG-INST ADD32rr_REV EAX EAX ECX' ]
}

@test "a mnemonic's other spellings choose the same opcodes" {
	for pair in jz=je JNZ=jne jc=jb jpe=jp setz=sete cmovnz=cmovne sall=shll loopz=loope \
		fcmovna=fcmovbe ud2a=ud2; do
		exg-gen --list --name "${pair%=*}" | sort >"$BATS_TEST_TMPDIR/alias"
		[ -s "$BATS_TEST_TMPDIR/alias" ]
		exg-gen --list --mnemonic "${pair#*=}" | sort | cmp - "$BATS_TEST_TMPDIR/alias"
	done
	exg-gen --list --mnemonic sal | grep -qx SHL64rCL
	run -1 exg-gen --list --name lock
}

@test "opcodes are chosen by name, pattern, mnemonic, class and number" {
	[ "$(exg-gen --list --opcode imul64RR,ADD32rr --opcode IMUL64rr | xargs)" = 'IMUL64rr ADD32rr' ]
	[ "$(exg-gen --list --opcode 'POPCNT??rr' | xargs)" = 'POPCNT16rr POPCNT32rr POPCNT64rr' ]
	exg-gen --list --mnemonic vaddps | grep -qx VADDPSZrrk
	exg-gen --list --mnemonic add | grep -qx ADD64mi8
	exg-gen --list --mnemonic cmovne | grep -qx CMOV32rr
	exg-gen --list --mnemonic cmpps | grep -qx CMPPSrri
	exg-gen --list --mcpu skylake --sched-class WriteIMul64Reg | grep -qx IMUL64rr
	number=$(($(exg-gen --list | grep -nx ADD32rr | cut -d: -f1) - 1))
	[ "$(exg-gen --list --opcode-index "$number")" = ADD32rr ]
}

@test "--name takes an opcode or a mnemonic, and --runnable keeps what the CPU runs" {
	[ "$(exg-gen --list --name IMUL64rr,add32RR | xargs)" = 'IMUL64rr ADD32rr' ]
	[ "$(exg-gen --list --name vpermd --runnable --mcpu znver3 | xargs)" = 'VPERMDYrm VPERMDYrr' ]
	run -1 exg-gen --name vpermb --runnable --mcpu skylake-avx512
	[[ $output == *'needs avx512vbmi'* ]]
	run -1 exg-gen --name vpermdd
	[[ $output == *'did you mean vpermd'* ]]
}

@test "a list of opcodes reads the same however it was saved" {
	list=$'\xef\xbb\xbfOpcode\r\n\r\n  add32rr  # the first\r\n"IMUL64rr",\r\n'
	[ "$(exg-gen --list --opcode - <<<"$list" | xargs)" = 'ADD32rr IMUL64rr' ]
	[ "$(printf 'ADD32rr\r\n' | iconv -t UTF-16 | exg-gen --list --opcode -)" = ADD32rr ]
}

@test "mistakes are named, with the nearest names" {
	run -1 exg-gen --opcode ADD32r
	[[ $output == "exg-gen: unknown opcode 'ADD32r'; did you mean "*ADD32rr* ]]
	run -1 exg-gen --opcode - <<<$'ADD32rr\nIMUL64rx'
	[[ $output == *:2:*IMUL64rr* ]]
	run -1 exg-gen --mnemonic vadps
	[[ $output == *vaddps* ]]
	run -1 exg-gen --opcode ADD32rr --config nothing
	run -1 exg-gen --opcode - </dev/null
	run -2 exg-gen --opcode ADD32rr --mcpu zenver4
	[[ $output == *znver4* ]]
	run -2 exg-gen --opcode ADD32rr --mode latncy
	[[ $output == *'did you mean latency'* ]]
	run -2 exg-gen --opcode ADD32rr --mattr +avx3
	run -2 exg-gen
}

@test "a very long word is refused like any other that names nothing" {
	run -1 exg-gen --name "$(printf 'q%.0s' {1..60000})"
	[[ $output == *'no opcode has the name or mnemonic'* ]]
}
