#!/usr/bin/env bats
# exg-fit and the findings, on typed rows and models whose numbers are well known.
load helpers
load typed

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# fit CPU: fits the rows on stdin, which stay in `sweep`, into `mended`.
fit() {
	cat >sweep
	exg-fit --mcpu "$1" sweep >mended 2>told
}

# mended COLUMN: its cells, joined by |.
mended() {
	column_of "$1" <mended | paste -sd'|'
}

verdicts_now() {
	exg-report --mcpu "$1" --model mended sweep | cells verdict
}

@test "one change serves all three modes, and the mended model agrees" {
	table 'opcode|mode|value|method|ports' 'VMULPSYrr|latency|5.02||' 'VMULPSYrr|throughput|1.01||' \
		'VMULPSYrr|uops|2|inferred|FP2+FP3=2' 'ADD32rr|latency|1||' | fit znver3
	[ "$(mended opcode)" = VMULPSYrr ]
	[ "$(mended old_latency) $(mended old_uops) $(mended old_resources)" = '3 1 FP0+FP1=1' ]
	[ "$(mended latency) $(mended uops) $(mended resources)" = '5 2 FP2+FP3=2' ]
	[ "$(verdicts_now znver3)" = 'match match match match' ]
	grep -q 'disagreements: 3 before, 0 after' told
}

@test "only the opcodes that are off change, and those alike form one change" {
	table 'opcode|mode|value' 'AND32rr|latency|1' 'OR32rr|latency|3' 'AND64rr|latency|3.02' | fit skylake
	[ "$(column_of opcode <mended | sort | xargs)" = 'AND64rr OR32rr' ]
	[ "$(mended change)" = '1|1' ]
	[ "$(table 'opcode|mode|value' 'OR64rr|latency|1' | exg-report --model mended | cells verdict)" = match ]
}

@test "one quick source gets a read advance, and one quick result a latency of its own" {
	table 'opcode|mode|src|dst|value' 'VFMADD231PSYr|latency|src1|dst|2' 'VFMADD231PSYr|latency|src2|dst|4' | fit skylake
	[ "$(mended latency) $(mended advances)" = '4 0=2' ]
	table 'opcode|mode|src|dst|value' 'IMUL64rr|latency|src1|dst|3' 'IMUL64rr|latency|src1|flags|5' | fit skylake
	[ "$(mended latency) $(mended advances)" = '3 5 ' ]
	table 'opcode|mode|src|dst|value' 'MUL64r|latency|rax|'{'rax|6','rdx|8'} | fit skylake
	[ "$(mended latency)" = '6 8' ]
}

@test "a register's latency does not become the load's while the address has only a bound" {
	table 'opcode|mode|src|dst|value|bound' 'VMULPSYrm|latency|src1|dst|1|exact' \
		'VMULPSYrm|latency|addr|dst|13|upper' | fit skylake
	[ "$(mended latency) $(mended advances)" = '11 0=10' ]
}

@test "new ports do not spoil a throughput that is right, nor a divider's occupancy" {
	table 'opcode|mode|value|method|ports' 'VDIVPSrr|uops|1|inferred|P5=1' 'VDIVPSrr|throughput|3||' | fit skylake
	[ "$(mended resources)" = 'FDIV=3 P5=1' ]
	table 'opcode|mode|value|method|ports|holds' 'IMUL64rr|uops|1|inferred|P0+P6=1|P0+P6=1' \
		'IMUL64rr|throughput|1|||' | fit skylake
	[ "$(mended resources)" = 'P0+P6=2' ]
	[ "$(verdicts_now skylake)" = 'match match' ]
}

# left CPU: why each case of `sweep` still disagrees.
left() {
	exg-fit --mcpu "$1" --left sweep | column_of why
}

@test "a slow instruction is not charged for ports that it leaves free" {
	local columns='opcode|mode|value|method|ports|holds' alus=ALU0+ALU1+ALU2+ALU3
	table "$columns" 'VDIVPDYrr|uops|1|inferred|FP0+FP1=1|FP0+FP1=1' 'VDIVPDYrr|throughput|4.5|||' \
		"XCHG32rm|uops|2|inferred||$alus=0.25 LD=0.8 ST=1" 'XCHG32rm|throughput|7.5|||' | fit znver3
	[ "$(wc -l <mended)" = 1 ]
	[ "$(left znver3 | grep -c 'leaves free for other code')" = "$(left znver3 | wc -l)" ]
	[ "$(left znver3 | wc -l)" -ge 2 ]
	table "$columns" "ADD32rr|uops|1|inferred|$alus=1|$alus=2" 'ADD32rr|throughput|2|||' | fit znver3
	[ "$(mended resources)" = "$alus=8" ]
	table "$columns" "ADD32rr|uops|1|inferred|$alus=1|" 'ADD32rr|throughput|2|||' | fit znver3
	[[ $(left znver3) == 'nothing shows which ports'* ]]
}

@test "ports are not mended at the price of a throughput" {
	table 'opcode|mode|value|method|ports|holds' 'DIVSSrr|uops|1|inferred|FP0+FP1=1|FP0+FP1=1' \
		'DIVSSrr|throughput|4|||' | fit znver3
	[ "$(wc -l <mended)" = 1 ] || between 3 "$(mended throughput)" 4
}

@test "nothing is added to ports that the model wrongly charges to loads" {
	local rows=('opcode|mode|value|method|ports|holds' 'PMOVMSKBrr|uops|1|inferred|FP4+FP5=1|FP4+FP5=1')
	table "${rows[@]}" | fit znver3
	[[ $(mended resources) == *FP4+FP5=1* ]]
	table "${rows[@]}" 'MOVAPSrm|uops|1|inferred|LD=1|FP4+FP5=0 LD=0.33' | fit znver3
	[ "$(wc -l <mended)" = 1 ]
}

@test "a trade says what gets worse" {
	table 'opcode|mode|value|method|ports|holds' 'MOV64mr|uops|1|inferred|ST=1|ST=1' \
		'MOV64mr|throughput|0.5|||' | fit znver3
	[ "$(mended throughput)" = 0.5 ]
	[[ $(mended summary) == *'trade: among stores to other cache lines'*'from 1 to 0.5' ]]
}

@test "a bound, a placeholder and a string instruction without its prefix are not written" {
	table 'opcode|mode|value|bound' 'BSF32rr|uops|3|upper' 'DIV32r|throughput|4|upper' \
		'VMULPSYrm|latency|6|upper' | fit znver3
	[ "$(wc -l <mended) $(left znver3 | sort -u)" = '1 only a bound was measured' ]
	table 'opcode|mode|value' 'XGETBV|uops|5' 'STOSQ|latency|1' 'STOSQ|uops|3' | fit znver3
	[ "$(wc -l <mended)" = 1 ]
	[[ $(left znver3) == *'placeholder of 100'* && $(left znver3) == *prefix* ]]
}

@test "a read-modify-write keeps its load" {
	table 'opcode|mode|value|method|ports' 'ADD32mr|throughput|0.5||' \
		'ADD32mr|uops|1|inferred|ALU0+ALU1+ALU2+ALU3=1 ST=1' | fit znver3
	[[ $(wc -l <mended) == 1 && $(left znver3) == 'no whole number of cycles'* ]]
}

@test "LEA moves to the ALUs that it was seen on, even if the model lacks some" {
	local alus=ALU0+ALU1+ALU2+ALU3
	table 'opcode|mode|value|method|ports' 'LEA64r|throughput|0.25||' "LEA64r|uops|1|inferred|$alus=1" | fit znver3
	[ "$(mended resources)" = "$alus=1" ]
	table 'opcode|mode|variant|value|method|ports' 'LEA64r|throughput|base+disp|0.17||' 'LEA64r|uops|base|1|inferred|' \
		"LEA64r|uops|base+disp|1|inferred|$alus+ALU4+ALU5=1" | fit znver4
	[ "$(mended resources)" = "$alus+ALU4+ALU5=1" ]
	[ "$(verdicts_now znver4)" = 'match match match' ]
}

@test "ports that the model lacks are added, and llvm-mca's library runs on them" {
	local six=ALU0+ALU1+ALU2+ALU3+ALU4+ALU5
	table 'opcode|mode|value|method|ports' 'MOV32ri|throughput|0.167||' "MOV32ri|uops|1|inferred|$six=1" \
		'IMUL64rr|throughput|0.333||' 'IMUL64rr|uops|1|inferred|ALU0+ALU1+ALU2=1' | fit znver4
	[ "$(mended resources)" = "$six=1|ALU0+ALU1+ALU2=1" ]
	loop value 1 "movl \$1, %e"{ax,bx,cx,dx,si,di} >moves
	between 0.99 "$(exg-report --mcpu znver4 --simulate --model mended moves | cells model)" 1.05
}

@test "a wider issue costs no match: what needs no port keeps its rate" {
	table 'opcode|mode|variant|value' {XOR,SUB}32rr'|throughput|idiom|0.125' 'VXORPSrr|throughput|idiom|0.167' |
		fit znver3
	[ "$(mended issue_width) $(mended opcode) $(mended resources)" = '8 VXORPSrr RENAME=1' ]
	[ "$(verdicts_now znver3)" = 'match match match' ]
}

@test "forms of one operation with the same value are read alike" {
	local bound='VPCOMPRESSDZ128rrk|uops|2|upper|inferred|FP1+FP2=2' slow='VMULPSrr|latency|4|0.03||'
	table 'opcode|mode|value|bound|method|ports' "$bound" | fit znver4
	[ "$(wc -l <mended)" = 1 ]
	table 'opcode|mode|value|bound|method|ports' "$bound" 'VPCOMPRESSQZ128rrk|uops|2||inferred|FP1+FP2=2' | fit znver4
	[ "$(mended uops)" = '2|2' ]
	table 'opcode|mode|value|spread|range|x' "$slow" 'VMULPSYrr|latency|3.02|1|3.02 4.02|' | fit znver3
	[[ $(wc -l <mended) == 1 && $(left znver3) == 'other forms'* ]]
}

@test "a sweep of throughputs alone does not charge microcode to the ports" {
	table 'opcode|mode|value|method' 'XCHG32rm|throughput|20|clock' 'IMUL64rr|throughput|2|clock' | fit znver3
	[[ $(mended opcode) == IMUL64rr && $(left znver3) == 'nothing shows which ports'* ]]
}

@test "a chain that is sometimes faster gets its usual latency, and no read advance" {
	table 'opcode|mode|src|dst|value|spread|range' 'VMULPSrr|latency|src1|dst|6.01|1.06|6.01 7.07' \
		'VMULPSrr|latency|src2|dst|7.02|0.05|' | fit skylake
	[ "$(mended latency) $(mended advances)" = '7 ' ]
}

@test "counted ports become resources, and one that counted zero is dropped" {
	table 'opcode|mode|value|method|ports' 'POP64r|uops|1|pmu|P0=0 P1=0 P5=0 P6=0 P2+P3=1' \
		'ADD32rr|uops|2|pmu|P0=0.33 P1=1 P5=0.33 P6=0.34' | fit icelake-server
	[ "$(mended resources)" = 'P2+P3=1|P1=1 P0+P1+P5+P6=1' ]
	[ "$(verdicts_now icelake-server)" = 'unknown match' ]
}

@test "a round trip is divided only as other chains show, and they keep their costs" {
	round_trips 6 | fit znver3
	[ "$(wc -l <mended)" = 1 ]
	[[ $(left znver3) == 'only the sum'* ]]
	{
		round_trips 6
		for opcode in ADDPSrm MULPSrm SUBPSrm; do
			table "$opcode|latency|addr|dst|10|upper|$ROUND_TRIP|$opcode XMM0 XMM0 RAX i_0x1 %noreg i_0x0 %noreg; MOVPDI2DIrr EAX XMM0"
		done
	} | fit znver3
	[ "$(mended opcode) $(mended latency)" = 'MOVDI2PDIrr 5' ]
	[[ $(mended summary) == *'its division is not'* ]]
	[ "$(verdicts_now znver3)" = 'match match match match match' ]
}

@test "a few chance matches among many chains do not divide a round trip" {
	{
		round_trips 6
		for chain in {ADD,MUL,SUB}PSrm:10 {ADD,MUL,SUB}PDrm:14 ADDSUBPSrm:14; do
			table "${chain%:*}|latency|addr|dst|${chain#*:}|upper|$ROUND_TRIP|${chain%:*} XMM0 XMM0 RAX i_0x1 %noreg i_0x0 %noreg; MOVPDI2DIrr EAX XMM0"
		done
	} | fit znver3
	[ "$(wc -l <mended)" = 1 ]
}

@test "a bound that leaves room for only one cycle on a resource is written" {
	table 'opcode|mode|value|bound' 'ADC64rr|throughput|0.33|upper' 'SBB64rr|throughput|0.6|upper' | fit znver3
	[ "$(mended opcode) $(mended throughput)" = 'ADC64rr 0.25' ]
}

@test "a round trip that matches keeps its halves, whatever other chains say" {
	{
		round_trips 3
		for opcode in ADDPSrm MULPSrm SUBPSrm; do
			table "$opcode|latency|addr|dst|10|upper|$ROUND_TRIP|$opcode XMM0 XMM0 RAX i_0x1 %noreg i_0x0 %noreg; MOVPDI2DIrr EAX XMM0"
		done
	} | fit skylake
	[ "$(column_of opcode <mended | sort | xargs)" = 'ADDPSrm MULPSrm SUBPSrm' ]
}

@test "an opcode is not blamed for a helper that was not measured" {
	table 'opcode|mode|src|dst|value|bound|helpers|insts' \
		"ADDPSrm|latency|addr|dst|14|upper|$ROUND_TRIP|ADDPSrm XMM0 XMM0 RAX i_0x1 %noreg i_0x0 %noreg; MOVPDI2DIrr EAX XMM0" | fit znver3
	[ "$(wc -l <mended)" = 1 ]
	[[ $(exg-fit --mcpu znver3 --left sweep | column_of why) == *helper* ]]
}

@test "a predicate divides an opcode where one cost would break a match" {
	local load='MOV64rm|latency|addr|dst'
	table 'opcode|mode|src|dst|variant|value|bound|insts' "$load||4||$(load_from 1 %noreg)" \
		"$load|base+index*4|5||$(load_from 4 RCX)" | fit znver3
	[ "$(mended when) $(mended latency)" = 'no scaled index 4' ]
	[ "$(verdicts_now znver3)" = 'match match' ]
	table 'opcode|mode|src|dst|variant|value|bound|insts' 'MOV64rr|latency|src1|dst|move|0.25|upper|MOV64rr RAX RCX' \
		'MOV64rr|latency|src1|dst|same|1||MOV64rr RAX RAX' | fit skylake
	[ "$(mended when) $(mended latency)" = 'different registers 0' ]
	[ "$(verdicts_now skylake)" = 'unknown match' ]
}

@test "the issue width follows what needs no port, and the uops then count slots" {
	local rows=('opcode|mode|variant|value|method' 'ADD64rm|uops||1|inferred')
	for opcode in XOR32rr XOR64rr SUB32rr; do
		rows+=("$opcode|throughput|idiom|0.25|")
	done
	table "${rows[@]}" | fit skylake
	[ "$(mended old_issue_width) $(mended issue_width) $(mended opcode) $(mended uops)" = '6 4 ADD64rm 1' ]
	[ "$(verdicts_now skylake)" = 'match match match match' ]
	[ "$(exg-fit --mcpu skylake --top 20 sweep | wc -l)" = 1 ]
}

@test "it learns only from generated rows that are ok, and that repeats agree on" {
	table 'opcode|name|mode|value|status|hex|core' 'ADD32rr||latency|1|ok||' 'AND32rr||latency|3|noisy||' \
		'IMUL64rr|loop|latency|9|ok|480fafc0|' 'OR32rr||latency|3|ok||' 'OR32rr||latency|5|ok||' \
		'NOT32r||latency|4|ok||efficiency' 'NEG32r||latency|3|ok||' 'NEG32r||latency|3.02|ok||' \
		'NEG32r||latency|7|noisy||' | fit skylake
	[ "$(mended opcode) $(mended latency)" = 'NEG32r 3' ]
	[ "$(exg-fit --mcpu skylake --left sweep | column_of why)" = 'its repeats do not agree' ]
}

@test "an opcode without evidence keeps its costs" {
	table 'opcode|mode|value' 'ADD32mr|uops|1' 'ADD64mr|throughput|3' | fit znver3
	[ "$(mended opcode)" = ADD64mr ]
}

@test "what no model can express is left, with its reason" {
	table 'opcode|mode|value' 'IMUL64rr|latency|3.5' 'IMUL32rr|throughput|1.4' | fit skylake
	[ "$(wc -l <mended)" = 1 ]
	run -0 exg-fit --mcpu skylake --left sweep
	[[ $output == *'only whole numbers'* && $output == *'no whole number of cycles'* ]]
	[[ $(exg-report --mcpu skylake --model mended sweep) == *model-low*'only whole numbers'* ]]
}

@test "the stored Zen 3 sample loses no match, and its stores are mended" {
	need_shared released/1/measured.tsv
	need_llvm_22
	fit znver3 <"$SHARED/released/1/measured.tsv"
	[ "$(rows_where opcode MOV64mr <mended | column_of throughput)" = 0.5 ]
	paste -d' ' <(exg-report sweep | cells verdict | tr ' ' '\n') <(verdicts_now znver3 | tr ' ' '\n') >pairs
	grep -q '^match match$' pairs
	run ! grep -E '^match (model|unknown)' pairs
}

@test "--top, --opcode, --sched-class and --weights choose among the changes" {
	table 'opcode|mode|value' 'AESENCrr|latency|40' 'ADD64rr|latency|2' 'IMUL64rr|latency|4' | fit skylake
	chosen() { exg-fit --mcpu skylake "$@" sweep | column_of opcode | xargs; }
	[ "$(chosen --top 1)" = ADD64rr ]
	[ "$(chosen --opcode 'aes*' --opcode 'IMUL*,NOT*' | tr ' ' '\n' | sort | xargs)" = 'AESENCrr IMUL64rr' ]
	[ "$(chosen --sched-class "$(mended sched_class | cut -d'|' -f1)")" = ADD64rr ]
	exg-asm <<<'aesenc %xmm1, %xmm0' >weights
	[ "$(chosen --top 1 --weights weights)" = AESENCrr ]
	run -1 exg-fit --mcpu skylake --opcode 'VADD*' sweep
	[[ $output == *"matches 'VADD*'"* ]]
}

@test "rows that cannot be fitted are refused with what to do" {
	table 'opcode|mode|value|cpu' 'ADD32rr|latency|2|skylake' 'ADD32rr|latency|3|znver3' >two
	run -1 exg-fit two
	[[ $output == *'several CPUs'*--mcpu* ]]
	[ "$(exg-fit --mcpu znver3 two | column_of latency)" = 3 ]
	run -1 exg-fit < <(table 'opcode|mode|value|cpu' 'ADD32rr|latency|2|nocona')
	[[ $output == *'no scheduling model for nocona'*--mcpu* ]]
	run -1 exg-fit < <(loop value 3 'imulq %rax, %rax')
	[[ $output == *'exg-gen --all'* ]]
	run -2 exg-fit --mcpu skylak two
}

@test "a mended table may be typed, and a bad one is refused with its line" {
	table 'opcode|mode|value|cpu' 'IMUL64rr|latency|5|skylake' >sweep
	judge() { table "$@" >mended && exg-report --model mended sweep; }
	[ "$(judge 'opcode|cpu|latency' 'imul64rr|skylake|5' | cells verdict)" = match ]
	run -1 judge 'opcode|cpu|latency' 'IMUL64rr|skylake|5.5'
	[[ $output == *"mended:2: latency: bad entry '5.5'"* ]]
	run -1 judge 'opcode|cpu|resources' 'IMUL64rr|skylake|FP0=1'
	[[ $output == *"mended:2: resources: bad entry 'FP0=1'"* ]]
	run -1 judge 'opcode|cpu|latency' 'IMUL64rr|znver3|5'
	[[ $output == *'mends the model of znver3, not that of skylake'* ]]
	run -1 exg-report --model /dev/null sweep
	run -1 exg-report --model sweep sweep
	[[ $output == *'make one with exg-fit'* ]]
}

@test "a finding is one change across modes, ranked by impact, and says what should be" {
	table 'opcode|mode|value' 'PAUSE|throughput|900' 'MOV64mr|throughput|0.5' 'MOV32mr|throughput|0.5' \
		'IMUL64rr|latency|5' 'IMUL64rr|throughput|2' >sweep
	run -0 exg-report --mcpu znver3 --inconsistencies --rank impact sweep
	[ "$(cells rank <<<"$output")" = '1 1 2 2 3' ]
	[ "$(cells opcode_name <<<"$output")" = 'MOV64mr MOV32mr IMUL64rr IMUL64rr PAUSE' ]
	[[ ${lines[1]} == *'inverse throughput is 0.5, not 1; the model should have '*ST=1*'MOV64mr and MOV32mr'* ]]
	[[ ${lines[3]} == *'latency is 5, not 3; inverse throughput is 2, not 1'* ]]
}

@test "CSV and JSON go by class and mode, worst first, with advice from the fit" {
	table 'opcode|mode|value|cluster' 'VMULPSYrr|latency|5|0' 'VMULPSYrr|latency|5.02|0' 'VMULPSYrr|throughput|1|3' \
		'AND32rr|latency|1|1' 'OR32rr|latency|3|2' 'AND64rr|latency|3.02|2' 'IMUL64rr|latency|3|2' >sweep
	run -0 exg-report --mcpu skylake --inconsistencies sweep
	[ "$(cells rank <<<"$output")" = '1 1 1 2 3' ]
	[ "$(cells diagnosis <<<"$output")" = 'split split split whole-class whole-class' ]
	[ "$(cells class_should_be <<<"$output")" = '3.00 3.00 1.00 1.00 5.00' ]
	[ "$(cells cluster_centroid <<<"$output")" = '3.01 3.01 1.00 1.00 5.01' ]
	run -0 exg-report --mcpu skylake --inconsistencies --format json sweep
	[[ $output == *'"latency 3", "opcodes": ["AND64rr", "OR32rr"]'*'"keep latency 1", "opcodes": ["AND32rr"]'* ]]
}

@test "repeating records changes no finding" {
	local rows=('OR32rr|latency|3' 'AND32rr|latency|1')
	advice() { table 'opcode|mode|value' "$@" | exg-report --mcpu skylake --inconsistencies | cells advice; }
	[[ $(advice "${rows[@]}") == *split* ]]
	[ "$(advice "${rows[@]}")" = "$(advice "${rows[@]}" "${rows[@]}" "${rows[@]}")" ]
}

@test "the report's first findings are the first changes" {
	table 'opcode|mode|value|method|holds' 'XCHG32rm|throughput|7.5||' 'XCHG32rm|uops|2|inferred|ST=1' \
		'PDEP64rr|latency|5||' 'IMUL64rr|latency|6||' 'IMUL32rr|latency|6||' 'MOV32ri|throughput|0.25||' |
		fit znver3
	[ "$(mended change)" = '1|2|2|3' ]
	diff <(column_of summary <mended | uniq | head -n 3) \
		<(exg-report --mcpu znver3 --inconsistencies --rank impact --top 3 --format json sweep |
			sed -n 's/^ *"summary": "\(.*\)",$/\1/p')
}

@test "x87, which only long double gets, ranks below scalar SSE that is as far off" {
	table 'opcode|mode|value' 'XCH_F|latency|34' 'DIVSSrr_Int|latency|22' | fit skylake
	[[ $(mended opcode) == DIVSSrr_Int* ]]
}

@test "a change's summary names the case that its new cost comes from" {
	table 'opcode|mode|variant|value' 'DIV64r|throughput|fast|21' 'DIV64r|throughput|slow|82' | fit skylake
	[[ $(mended summary) == 'inverse throughput is 21, '* ]]
}
