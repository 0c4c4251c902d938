#!/usr/bin/env bats
# exg-fit --patch on tests/patch-target, judged by the tables that llvm-tblgen makes of the result.

load helpers
load typed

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
		grep -E '^\w+ [A-Z][A-Z0-9]+(r[rm]?8?)? ' | LC_ALL=C sort
}

# commit_all CHECKOUT
commit_all() {
	git -C "$1" init -q
	git -C "$1" config user.name Tester
	git -C "$1" config user.email tester@example.org
	git -C "$1" add -A
	git -C "$1" commit -qm stock
}

# Made-up measurements for skylake. LLVM has 1 cycle for most of these, and 3 for the slow ones.
sweep() {
	printf '%s\n' {ADD,AND,IMUL,POPCNT}64rr {XOR,ANDN,BLSI,PDEP,PEXT}{32,64}rr BSWAP{32,64}r CDQ CQO \
		IMUL64rm LEA64r MOV{32,64}rm MOVZX32rm8 LZCNT64rr |
		exg-gen --mcpu skylake --opcode - | exg-asm | awk -F'\t' '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0 "\tvalue\tcpu"; next }
		{ row = $at["opcode"] " " $at["config"]; value = "" }
		row ~ /^(AND64rr src2|XOR64rr |ANDN64rr |CQO )/ { value = 1 }
		row ~ /^(AND64rr src1|(ADD64rr|XOR32rr|ANDN32rr|BLSI32rr|CDQ|BSWAP32r) )/ { value = 2 }
		row ~ /^(PDEP|PEXT|POPCNT|BLSI64rr)/ { value = 5 }
		row ~ /^(IMUL64rr |IMUL64rm src1|BSWAP64r )/ { value = 4 }
		row ~ /^IMUL64rm addr/ { value = 9 }
		row ~ /^MOV(32|64)rm / { value = 7 }
		row ~ /^MOVZX32rm8 / { value = 5 }
		row ~ /^LZCNT/ { value = 3 }
		row ~ /^LEA64r / { value = row ~ /base\+index.*disp/ ? 3 : 1 }
		$at["mode"] != "latency" { value = "" }
		$at["mode"] == "inverse_throughput" && row ~ /^(PDEP|PEXT)/ { value = 2 }
		$at["mode"] == "inverse_throughput" && row ~ /^PEXT32/ { value = 4 }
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
	make_checkout borrowed
	sed -i s/SmallModel/HaswellModel/ borrowed/llvm/lib/Target/X86/*.td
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

@test "llvm-tblgen's tables hold the measured costs, and only an unmeasured classmate moves along" {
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
		SmallModel MOV32rm uops=1 latency=7 Port23=1
		SmallModel MOV64rm uops=1 latency=7 Port23=1
		SmallModel PDEP32rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel PDEP64rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel PEXT32rr uops=1 latency=5 Port1=4 Port15=4
		SmallModel PEXT64rr uops=1 latency=5 Port1=2 Port15=2
		SmallModel POPCNT64rm uops=2 latency=10 Port1=1 Port15=1 Port23=1
		SmallModel POPCNT64rr uops=1 latency=5 Port1=1 Port15=1
		SmallModel XOR32rr otherwise: uops=1 latency=2
	END
	grep -q '^SmallModel XOR32rr if .*latency=0$' after
}

@test "a class is edited when most of its opcodes agree, and a Pair stays one statement" {
	grep -Fx 'defm : X86WriteRes<WriteBSWAP32, [SKLPort15], 2, [1], 1>;' "$MODEL"
	grep -Fx 'defm : SKLPair<WriteALU,    [SKLPort0156], 2>;' "$MODEL"
	grep -F 'defm : SKLPair<WriteIMul,   [SKLPort1], 4>; // A comment' "$MODEL"
	grep -Fx 'defm : SKLPair<WritePOPCNT, [SKLPort1], 5>;' "$MODEL"
	[ "$(grep -A2 '^def SKLWriteDeposit' "$MODEL" | tr -d '\n')" = \
		'def SKLWriteDeposit : SchedWriteRes<[SKLSlowInt]> {  let Latency = 5;  let ReleaseAtCycles = [2];' ]
	run ! grep -E 'instrs.*(ADD64|BSWAP|IMUL|POPCNT|MOV64)' "$MODEL"
}

@test "exceptions get an override, with the records, aliases and derivations that the model has" {
	grep -Fx 'def : InstRW<[WriteALU, ReadDefault, SKLReadAdvance1], (instrs AND64rr)>;' "$MODEL"
	grep -Fx 'def SKLWritePEXT32rr : SchedWriteRes<[SKLSlowInt]> {' "$MODEL"
	grep -A1 '^def SKLWriteLoadFast ' "$MODEL" | grep -F 'Latency = !add(SmallModel.LoadLatency, 1);'
	grep -Fx 'def : InstRW<[SKLWriteSignExtend], (instrs CQO, // Stays.' "$MODEL"
	grep -Fx 'def : InstRW<[SKLWriteAndNot], (instrs ANDN64rr)>;' "$MODEL"
}

@test "a derivation stays, a FIXME that is answered goes, and no new line is too long" {
	grep -Fx 'defm : X86WriteRes<WriteLoad, [SKLPort23], !add(SmallModel.LoadLatency, 3), [1], 1>;' "$MODEL"
	grep -Fx '  let Latency = !sub(SKLWriteDeposit.Latency, 2);' "$MODEL"
	run ! grep -E '^\+.{101}' fix.diff
}

@test "an override that comes to say what its class says goes, with its record" {
	exg-fit --patch stock --mcpu skylake --opcode 'BLSI*' >undone.diff < <(table 'opcode|mode|value|ports' \
		BLSI{32,64}'rr|'{'uops|1|P0+P1+P5+P6=1','throughput|0.25|'} | sed '1s/$/\tmethod/; 2,$s/$/\tinferred/')
	[ "$(grep -c '^-.*Isolat' undone.diff)" = 3 ]
	run ! grep '^+[^+]' undone.diff
}

@test "--opcode moves no other opcode, even where it has the majority" {
	exg-fit --patch stock --opcode ADD64rr sweep.tsv >one.diff
	grep -F '(instrs ADD64rr)' one.diff
	run ! grep '^-[^-]' one.diff
}

@test "above the diff stands what a reviewer asks for" {
	text=$(sed '/^--- a/,$d' fix.diff | tr -s '\n ' ' ')
	[[ $text == *'CDQ latency eax->edx: measured 2.00, old model 1.00, new 2.00'* ]]
	[[ $text == *'exg-gen --opcode CDQ | exg-asm | exg-run | exg-report'* ]]
	[[ $text == *'were not measured: skylake-twin.'* ]]
	[[ $text == *'mean error goes from 50.0% to 0.0%: 1 improves and 0 worsen.'* ]]
	[[ $text == *'all that matched still do'* ]]
	[[ $text == *'Not measured, and changed with their class: POPCNT64rm.'* ]]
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

@test "a series applies commit by commit, and comes to the whole patch" {
	local tests=series/llvm/test/tools/llvm-mca/X86/Small
	make_checkout series
	mkdir -p "$tests"
	printf '# RUN: llvm-mca -mcpu=%s < %%s\n%s\n' skylake 'pdepq %rax, %rbx, %rcx' >"$tests/bmi2.s"
	printf '# RUN: llvm-mca -mcpu=%s < %%s\n%s\n' skylake 'pdepq (%rax), %rbx, %rcx' >"$tests/memory.s"
	printf '# RUN: llvm-mca -mcpu=%s < %%s\n%s\n' other 'pdepq %rax, %rbx, %rcx' >"$tests/other.s"
	commit_all series
	exg-fit --patch series/llvm --series mails sweep.tsv >names
	[ "$(cat names)" = "$(printf '%s\n' mails/*)" ]
	[ "$(wc -l <names)" -ge 10 ]
	for mail in mails/*; do
		git -C series am -q "$PWD/$mail"
		[[ $mail != mails/000[26]* ]] || costs_in series | grep -c ^SmallModel
		[ "$(git -C series log -1 --format=%B | wc -l)" -le 36 ]
	done
	cmp "$MODEL" "series/${MODEL#*/}"
	run -0 git -C series log --format='%an: %B' --grep 'Correct SKLWriteDeposit'
	[[ $output == 'Tester: X86: Correct SKLWriteDeposit in SmallModel'*'PDEP32rr'*'measured on skylake'* ]]
	[[ $output == *'tests Small/bmi2.s.'*'update_mca_test_checks.py'*'X86/Small/bmi2.s' ]]
	run -1 exg-fit --patch stock --series mails sweep.tsv
	[[ $output == *'mails: it holds 0'*'name an empty directory'* ]]
	[ "$(exg-fit --patch stock --series three --top 3 sweep.tsv | wc -l)" = 3 ]
}

@test "a model that was made for another core is not patched, but forked" {
	run -1 exg-fit --patch borrowed sweep.tsv
	[[ $output == *'HaswellModel, which was made for Haswell'*'--fork NAME'* && $output != *'+++'* ]]
	cp -a borrowed forked
	commit_all forked
	exg-fit --patch forked --fork Skylake2 --series fork-mails sweep.tsv
	git -C forked am -q "$PWD"/fork-mails/*
	costs_in forked >fork-costs
	diff <(sed -n 's/^SmallModel //p' before) <(sed -n 's/^HaswellModel //p' fork-costs)
	diff <(sed -n 's/SKL//g; s/^SmallModel //p' after) <(sed -n 's/Sk2//g; s/^Skylake2Model //p' fork-costs)
	grep -Fx 'def : ProcessorModel<"skylake", Skylake2Model, []>;' forked/llvm/lib/Target/X86/X86.td
	grep -F 'foreach P = ["skylake-twin"]' forked/llvm/lib/Target/X86/X86.td
	run -1 exg-fit --patch borrowed --fork Other sweep.tsv
	[[ $output == *'uses that name already'* ]]
	run -2 exg-fit --patch borrowed --fork 'a b' sweep.tsv
	run -2 exg-fit --fork Name sweep.tsv
}

@test "a fork has the measured width, and a CPU that LLVM cannot name gets a name" {
	table 'opcode|mode|value|cpu' NOOP{,Q}'|'{throughput'|0.125',uops'|1'}'|generic' \
		'VZEROUPPER|throughput|0.167|generic' >wide.tsv
	exg-fit --patch stock --mcpu skylake --fork Future --top 1 wide.tsv >wide.diff
	grep -Fx '+  let IssueWidth = 8;' wide.diff
	grep -Fx '+def : ProcessorModel<"future", FutureModel, []>;' wide.diff
	run ! grep -E '^\+.*Up to 6|^-[^-]' wide.diff
}

@test "a fork gets the ports that its model lacks" {
	make_checkout more
	table 'opcode|mode|value|method|ports|cpu' NOOP{,Q}'|throughput|0.125|||generic' \
		'IMUL64rr|throughput|0.2|||generic' 'IMUL64rr|uops|1|inferred|P0+P1+P5+P6+P9=1|generic' |
		exg-fit --patch more --mcpu skylake --fork Wide >more.diff
	git -C more init -q
	git -C more apply <more.diff
	grep -Fx '+def WiPort01569 : ProcResGroup<[WiPort0, WiPort1, WiPort5, WiPort6, WiPort9]>;' more.diff
	costs_in more | grep -Fx 'WideModel IMUL64rr uops=1 latency=3 WiPort01569=1'
}

@test "a change that makes real code worse says which" {
	sed '2s/\t4\t/\t2\t/' blocks.tsv >quick.tsv
	text=$(exg-fit --patch stock --weights quick.tsv sweep.tsv | tr -s '\n ' ' ')
	[[ $text == *'1 worsens. So it is a trade.'*'takes 2.00 cycles, and goes from 2.00 to 4.00: addq %rbx, %rax; addq'* ]]
}

# shellcheck disable=SC2154
@test "the message names the CPU of the rows, not that of --mcpu" {
	run -0 --separate-stderr exg-fit --patch stock --mcpu skylake <(sed 's/skylake$/znver3/' sweep.tsv)
	[[ $output == *'measured on znver3 (AMD Zen 3)'* && $output != *'measured on skylake'* ]]
	[[ $stderr == *'the rows are of znver3'*--fork* ]]
}

# shellcheck disable=SC2154
@test "a newer checkout is patched, but for opcodes whose operands may have moved" {
	make_checkout newer 99.0
	run -0 --separate-stderr exg-fit --patch newer sweep.tsv
	[[ $output == *'AND64rr: the checkout may number its operands otherwise'*'+++ b/'* ]]
	[[ $stderr == *'holds LLVM 99.0'*LLVM_CONFIG* ]]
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
