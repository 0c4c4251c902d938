#!/usr/bin/env bats
# exg-fit --patch on tests/patch-target, judged by the tables that llvm-tblgen makes of the result.

load helpers

RELEASE=$(exg-fit --version | sed -n 's/.*LLVM \([0-9]*\.[0-9]*\)\..*/\1/p')
LLVM_CONFIG=llvm-config-${RELEASE%.*}

# make_checkout DIR [MAJOR.MINOR]
make_checkout() {
	local release=${2:-$RELEASE}
	mkdir -p "$1/llvm/lib/Target/X86" "$1/cmake/Modules"
	cp "$ROOT"/tests/patch-target/*.td "$1/llvm/lib/Target/X86"
	ln -s "$("$LLVM_CONFIG" --includedir)" "$1/llvm/include"
	printf '  set(LLVM_VERSION_MAJOR %s)\n  set(LLVM_VERSION_MINOR %s)\n' "${release%.*}" \
		"${release#*.}" >"$1/cmake/Modules/LLVMVersion.cmake"
}

# costs_in CHECKOUT: a line for each opcode of each model.
costs_in() {
	local target=$1/llvm/lib/Target/X86
	"$("$LLVM_CONFIG" --bindir)/llvm-tblgen" -gen-subtarget -I "$target" -I "$1/llvm/include" \
		"$target/X86.td" | awk -f "$ROOT/tests/patch-target/costs.awk" |
		grep -E '^\w+ [A-Z][A-Z0-9]+(r[rm]?)? ' | LC_ALL=C sort
}

# Made-up measurements for skylake. LLVM has 1 cycle for most of these, and 3 for the slow ones.
sweep() {
	printf '%s\n' {ADD,AND,IMUL,POPCNT}64rr {XOR,ANDN,BLSI,PDEP,PEXT}{32,64}rr BSWAP{32,64}r CDQ CQO \
		IMUL64rm LEA64r | exg-gen --mcpu skylake --opcode - | exg-asm | awk -F'\t' '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0 "\tvalue\tcpu"; next }
		{ row = $at["opcode"] " " $at["config"]; value = "" }
		row ~ /^(AND64rr src2|XOR64rr |ANDN64rr |CQO )/ { value = 1 }
		row ~ /^(AND64rr src1|(ADD64rr|XOR32rr|ANDN32rr|BLSI32rr|CDQ|BSWAP32r) )/ { value = 2 }
		row ~ /^(PDEP|PEXT|POPCNT|BLSI64rr)/ { value = 5 }
		row ~ /^(IMUL64rr |IMUL64rm src1|BSWAP64r )/ { value = 4 }
		row ~ /^IMUL64rm addr/ { value = 9 }
		row ~ /^LEA64r / { value = row ~ /base\+index.*disp/ ? 3 : 1 }
		$at["mode"] != "latency" { value = "" }
		$at["mode"] == "inverse_throughput" && row ~ /^(PDEP|PEXT)/ { value = 2 }
		value && $at["status"] == "ok" && $at["bound"] != "upper" && row !~ /idiom/ {
			print $0 "\t" value "\tskylake"
		}'
}

setup_file() {
	command -v "$LLVM_CONFIG" && command -v git &&
		[ -x "$("$LLVM_CONFIG" --bindir)/llvm-tblgen" ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	make_checkout stock
	make_checkout patched
	sweep >sweep.tsv
	# At 2 cycles each, these two additions take 4.
	exg-asm <<<'add %rbx, %rax; add %rbx, %rax' |
		sed '1s/$/\tvalue\tcpu/; 2s/$/\t4\tskylake/' >blocks.tsv
	exg-fit --patch stock --weights blocks.tsv sweep.tsv >fix.diff 2>messages
	git -C patched init -q
	git -C patched apply <fix.diff
	costs_in stock >before
	costs_in patched >after
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	[ -e after ] || skip "needs git, $LLVM_CONFIG and its llvm-tblgen"
	MODEL=patched/llvm/lib/Target/X86/X86SchedSmall.td
}

@test "llvm-tblgen's tables hold the measured costs, and nothing else has moved" {
	[ "$(grep -c '^OtherModel' before)" -gt 20 ]
	diff - <(LC_ALL=C comm -13 before after | sed 's/ SKLPort0156=.*//; s/SKL//g') <<-'END'
		SmallModel ADD64rr uops=1 latency=2
		SmallModel AND64rr uops=1 latency=2 advance=1:1
		SmallModel ANDN32rr uops=1 latency=2 Port15=1
		SmallModel BLSI32rr uops=1 latency=2 Port15=1
		SmallModel BLSI64rr uops=1 latency=5 Port15=1
		SmallModel BSWAP32r uops=1 latency=2 Port15=1
		SmallModel CDQ uops=1 latency=2 Port06=1
		SmallModel IMUL64rm uops=2 latency=9 advance=0:5 Port1=1 Port15=1 Port23=1
		SmallModel IMUL64rr uops=1 latency=4 Port1=1 Port15=1
		SmallModel LEA64r if (MI->getOperand(4).getImm() != 0): uops=1 latency=3 Port15=1
		SmallModel LEA64r otherwise: uops=1 latency=1 Port15=1
		SmallModel PDEP32rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel PDEP64rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel PEXT32rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel PEXT64rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel POPCNT64rr uops=1 latency=5 Port1=1 Port15=1
		SmallModel XOR32rr otherwise: uops=1 latency=2
	END
	grep -q '^SmallModel XOR32rr if .*latency=0$' after
}

@test "a record changes where it stands when all its opcodes agree" {
	grep -Fx 'defm : X86WriteRes<WriteBSWAP32, [SKLPort15], 2, [1], 1>;' "$MODEL"
	grep -F 'defm : SKLPair<WriteIMul,   [SKLPort1], 4>; // A comment' "$MODEL"
	[ "$(grep -A2 '^def SKLWriteDeposit' "$MODEL" | tr -d '\n')" = \
		'def SKLWriteDeposit : SchedWriteRes<[SKLPort1]> {  let Latency = 5;  let ReleaseAtCycles = [2];' ]
	run ! grep -E 'instrs.*(BSWAP|IMUL|POPCNT|PDEP)' "$MODEL"
}

@test "other opcodes leave their InstRW, and a record that none uses goes" {
	grep -Fx 'defm : SKLPair<WriteALU,    [SKLPort0156], 1>;' "$MODEL"
	grep -Fx 'def : InstRW<[SKLWriteSignExtend], (instrs CQO, // Stays.' "$MODEL"
	grep -Fx 'def : InstRW<[SKLWriteAndNot], (instrs ANDN64rr)>;' "$MODEL"
	run ! grep Isolat "$MODEL"
}

@test "above the diff stands what a reviewer asks for" {
	text=$(sed '/^--- a/,$d' fix.diff | tr -s '\n ' ' ')
	[[ $text == *'CDQ latency eax->edx: measured 2.00, old model 1.00, new 2.00'* ]]
	[[ $text == *'exg-gen --opcode CDQ | exg-asm | exg-run | exg-report'* ]]
	[[ $text == *'were not measured: skylake-twin.'* ]]
	[[ $text == *'mean error goes from 50.0% to 0.0%'* ]]
	[[ $text == *'Left out: BSWAP64r: the checkout has no such opcode'* ]]
	grep -F 'left out BSWAP64r' messages
}

@test "the checkout is only read" {
	diff -r -x '*.awk' "$ROOT/tests/patch-target" stock/llvm/lib/Target/X86
	[ -z "$(find stock -newer sweep.tsv)" ]
}

@test "a patched checkout needs no second patch, also when named by its llvm directory" {
	run -0 --separate-stderr exg-fit --patch patched/llvm sweep.tsv
	[ -z "$output" ]
	# shellcheck disable=SC2154
	[[ $stderr == *'has the new costs already'*'nothing to change'* ]]
}

@test "a wrong directory, release or CPU gets a message that says what to do" {
	run -1 exg-fit --patch nowhere sweep.tsv
	[[ $output == *'nowhere: No such file'*'checkout of llvm-project'* ]]
	run -1 exg-fit --patch stock/cmake sweep.tsv
	[[ $output == *'cannot read llvm/lib/Target/X86/X86.td'* ]]
	make_checkout old 18.1
	run -1 exg-fit --patch old sweep.tsv
	[[ $output == *"holds LLVM 18.1, but exg was built with LLVM $RELEASE"*'LLVM_CONFIG='* ]]
	rm old/cmake/Modules/LLVMVersion.cmake
	run -1 exg-fit --patch old sweep.tsv
	[[ $output == *'cannot tell which release'* ]]
	run -1 exg-fit --patch stock <(sed '2,20s/skylake$/haswell/' sweep.tsv)
	[[ $output == *haswell* && $output == *skylake* ]]
	run -1 exg-fit --patch stock --mcpu k8 sweep.tsv
	[[ $output == *k8*--mcpu* ]]
}

@test "a checkout that TableGen refuses, or that lacks the CPU, gives no patch" {
	make_checkout broken
	echo 'def Broken : Missing;' >broken/llvm/lib/Target/X86/X86.td
	run -1 exg-fit --patch broken sweep.tsv
	[[ $output == *'X86.td:1:'*'TableGen refuses it'* ]]
	echo 'def Empty;' >broken/llvm/lib/Target/X86/X86.td
	run -1 exg-fit --patch broken sweep.tsv
	[[ $output == *'no scheduling model for skylake'*--mcpu* ]]
}
