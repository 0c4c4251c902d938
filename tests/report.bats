#!/usr/bin/env bats
# exg-report's verdicts on tables that are typed here, against models whose numbers are well known.
load helpers
load typed

@test "the CSV begins with the promised columns, and one record gets a verdict" {
	run -0 exg-report < <(table 'opcode|mode|value|cpu|cluster' 'IMUL64rr|latency|3.01|skylake|noise')
	[[ ${lines[0]} == cluster_id,opcode_name,config,sched_class,mode,value,spread,model,verdict,name,status,bound,method,cpu,reason,note,* ]]
	[[ ${lines[1]} == noise,IMUL64rr,,*,latency,3.01,,3.00,match,* ]]
}

@test "latency is that of the operand pair" {
	run -0 exg-report --mcpu skylake < <(table 'opcode|mode|src|dst|value' \
		'ADD64rm|latency|src1|dst|1' 'ADD64rm|latency|addr|dst|6' 'ADD64rm|latency|src1|dst|6' \
		'MULX64rr|latency|src1|dst|4' 'MULX64rr|latency|rdx|dst2|3' 'ADD64rm|latency|addr|dst|4')
	[ "$(cells model <<<"$output")" = '1.00 6.00 1.00 4.00 3.00 6.00' ]
	[ "$(cells verdict <<<"$output")" = 'match match model-low match match model-high' ]
}

@test "variant classes are resolved from the row's instructions" {
	run -0 exg-report --mcpu haswell < <(table 'opcode|mode|insts|value' \
		'XOR32rr|latency|XOR32rr EAX EAX EAX|0' 'XOR32rr|latency|XOR32rr EAX EAX ECX|1')
	[ "$(cells model <<<"$output")" = '0.00 1.00' ]
}

@test "the tolerance is relative, grows with the spread, and -e makes it absolute" {
	[ "$(verdicts skylake 'opcode|mode|value|spread' 'ADD32rr|throughput|0.33|0.01' 'ADD32rr|throughput|0.26|0' \
		'ADD32rr|throughput|0.33|0.1' 'FSIN|latency|102|0')" = 'model-low match match match' ]
	run -0 exg-report --mcpu skylake -e 0.1 < <(table 'opcode|mode|value' \
		'ADD32rr|throughput|0.33' 'FSIN|latency|102' 'ADD32rr|latency|1.1')
	[ "$(cells verdict <<<"$output")" = 'match model-low match' ]
}

@test "rows that prove nothing are unknown" {
	run -0 verdicts skylake 'opcode|mode|src|dst|value|status|bound' \
		'ADD32rr|latency|src1|dst|7|noisy|exact' \
		'ADD32rr|latency|src1|dst|7|ok|upper' \
		'ADD32mr|latency|mem|mem|1|ok|exact' \
		'ADD64rm|uops|||1|ok|exact' \
		'ADD32mr|uops|||2|ok|exact' \
		'SQRTSSr|latency|dst|dst|1|ok|exact' \
		'POP64r|latency|rsp|rsp|0|ok|exact' \
		'NOSUCH|latency|||1|ok|exact' \
		'ADD32rr|latency|||nan|ok|exact' \
		'MOVNTPSmr|throughput|||40|ok|exact' \
		'HLT|latency||||skipped|'
	[ "$(tr ' ' '\n' <<<"$output" | uniq -c | xargs)" = '11 unknown' ]
}

@test "a zero idiom's fraction of a cycle is no accusation, even without a bound column" {
	[ "$(verdicts skylake 'opcode|mode|insts|value' 'XOR32rr|latency|XOR32rr EAX EAX EAX|0.25' \
		'XOR32rr|latency|XOR32rr EAX EAX EAX|1')" = 'unknown model-low' ]
}

@test "an upper bound below the model, and a gap beyond fusion, are disagreements" {
	[ "$(verdicts skylake 'opcode|mode|value|bound' 'IMUL64rr|latency|2|upper' 'ADD64rm|uops|3|exact' \
		'RCL8rCL|uops|3|exact')" = 'model-high model-low model-high' ]
}

@test "fast and slow rows match when the model lies between them, in either order" {
	local head='opcode|mode|variant|value'
	[ "$(verdicts skylake "$head" 'IMUL64rr|latency|slow|9' 'ADD32rr|latency||1' 'IMUL64rr|latency|fast|1')" = 'match match match' ]
	[ "$(verdicts skylake "$head" 'IMUL64rr|latency|fast|5' 'IMUL64rr|latency|slow|9')" = 'model-low model-low' ]
	[ "$(verdicts skylake "$head" 'IMUL64rr|latency|fast|1' 'IMUL64rr|latency|slow|2')" = 'model-high model-high' ]
	[ "$(verdicts skylake "$head" 'IMUL64rr|latency|fast|1')" = unknown ]
}

@test "a fast row with no slow one does not hold the CSV back for ever" {
	cd "$BATS_TEST_TMPDIR"
	mkfifo in
	exg-report --mcpu skylake <in >out &
	{
		table 'opcode|mode|variant|value' 'DIV64r|latency|fast|1'
		yes $'NOT32r\tlatency\t\t1' | head -10001
		timeout 10 sh -c 'until grep -q DIV64r out; do sleep 0.05; done'
	} >in
	wait $!
}

@test "a placeholder latency is named" {
	run -0 exg-report --mcpu znver3 < <(table 'opcode|mode|value' 'CPUID|latency|30')
	[[ $output == *placeholder* ]]
}

@test "each row is judged by the model of its own CPU" {
	run -0 exg-report < <(table 'opcode|mode|value|cpu' 'VMULPSYrr|latency|3|znver3' \
		'VMULPSYrr|latency|3|skylake' 'VMULPSYrr|latency|3|nocona' 'VMULPSYrr|latency|3|znver99')
	[ "$(cells verdict <<<"$output")" = 'match model-high unknown unknown' ]
}

@test "a table of opcodes and values takes its mode from --mode" {
	run -0 exg-report --mcpu skylake < <(table 'opcode|value' 'imul64rr|3')
	[[ ${lines[1]} == ,IMUL64rr,*unknown*--mode* ]]
	run -0 exg-report --mcpu skylake --mode latency < <(table 'opcode|value' 'imul64rr|3')
	[ "$(cells verdict <<<"$output")" = match ]
}

@test "counted ports are held against idealized pressure, and a group is the sum of its members" {
	run -0 exg-report < <(table 'opcode|mode|value|cpu|ports' \
		'RCL8rCL|uops|9|haswell|HWPort0=2.25 HWPort1=2.25 HWPort5=2.25 HWPort6=2.25' \
		'MOV32rm|uops|1|icelake-server|ICXPort23=1 ICXPort0=0' \
		'ADD32rr|uops|1|alderlake|ADLPPort00=0.2 ADLPPort05_11=0.4' \
		'MOV32rm|uops|1|alderlake|P2+P3+P10=1.00' \
		'MOV32mr|uops|1|znver3|INT=1.00 ST=1.00 AGU=1.00' \
		'VADDPSrr|uops|1|znver4|Zn4FPU=1 Zn4Int=0 Zn4Divider=0' \
		'IMUL64rr|uops|1|skylake|P0=1.00 P1=0.00')
	[ "$(cells verdict <<<"$output" | sed 's/model-[a-z]*/off/')" = 'match match match match match match off' ]
}

@test "inferred sets are held against the class's resources, and are called inferred" {
	run -0 exg-report --mcpu znver3 < <(table 'opcode|mode|value|method|ports' \
		'VMULPSYrr|uops|1|inferred|FP0+FP1=1' 'VMULPSYrm|uops|1|inferred|FP0+FP1=1 LD=1' \
		'VMULPSYrr|uops|1|inferred|FP2+FP3=1' 'VMULPSYrr|uops|1|inferred|FP0+FP1+FP2+FP3=1' \
		'MOV16mr|uops|1|inferred|LD=1')
	[ "$(cells verdict <<<"$output")" = 'match match model-low model-high match' ]
	[[ $(cells why <<<"$output") == *inferred* ]]
}

@test "ports that a row's note doubts are not judged, and its others are" {
	run -0 exg-report --mcpu znver3 < <(table 'opcode|mode|value|method|ports|note' \
		'VMULPSYrr|uops|1|inferred|FP2+FP3=1|ports not told apart: FP0+FP1' \
		'VMULPSYrr|uops|1|inferred|FP2+FP3=1|ports not told apart: it holds up dispatch' \
		'VMULPSYrr|uops|1|inferred|FP2+FP3=1|breakers may add to the ports' \
		'VMULPSYrm|uops|1|inferred|FP2+FP3=1|ports not told apart: LD; another note')
	[ "$(cells verdict <<<"$output")" = 'match match match model-low' ]
}

@test "a hand-written snippet gets the larger bound, and which one that is" {
	estimate() {
		printf '%s\n' "$@" | exg-asm | awk -F'\t' -v OFS='\t' '{ print $0, NR == 1 ? "value" : 4 }' |
			exg-report --mcpu skylake --mode throughput
	}
	run -0 estimate 'imulq %rax, %rax' 'addq %rbx, %rax'
	[[ $output == *,4.00,match,*'dependency chain'* ]]
	run -0 estimate "imulq \$3, %rbx, %rax" "imulq \$3, %rbx, %rcx"
	[[ $output == *,2.00,model-low,*'resources (P1)'* ]]
	run -0 estimate 'xorl %eax, %eax' 'imulq %rax, %rax'
	[ "$(cells model <<<"$output")" = 1.00 ]
	run -0 estimate "addl \$1, (%rdi)"
	[[ $output == *unknown*store-to-load* ]]
}

@test "--check exits 3, and with a baseline only for what is new" {
	cd "$BATS_TEST_TMPDIR"
	table 'opcode|mode|config|value|cpu' 'OR32rr|latency|=a,"b"|3|skylake' 'IMUL64rr|latency||3|skylake' >old
	sed 's/IMUL64rr\(.*\)3/IMUL64rr\15/' old >new
	run -0 exg-report --check < <(sed 2d old)
	run -3 exg-report --check old
	for flags in '--format csv' '--format json' --inconsistencies '--inconsistencies --format json'; do
		# shellcheck disable=SC2086
		exg-report $flags old >baseline
		run -0 exg-report --check --baseline baseline old
		run -3 --separate-stderr exg-report --check --baseline baseline new
		[[ ${stderr?} == *IMUL64rr*'1 new disagreement' && $stderr != *OR32rr* ]]
	done
	sed 2d old | exg-report --inconsistencies >baseline
	run -3 exg-report --check --baseline baseline old
	run -1 exg-report --check --baseline old old
}

@test "--against compares two runs" {
	cd "$BATS_TEST_TMPDIR"
	table 'opcode|mode|value|cpu|bound' 'OR32rr|latency|1|skylake|' 'IMUL64rr|latency|4|skylake|' \
		'VMULPSYrr|latency|4|skylake|' 'ADC32rr|latency|4|skylake|upper' >other
	table 'opcode|mode|value|cpu' 'OR32rr|latency|1.02|znver3' 'IMUL64rr|latency|6|znver3' \
		'VMULPSYrr|latency|3|znver3' 'ADC32rr|latency|1|znver3' 'NOT32r|latency|1|znver3' >this
	run -0 exg-report --against other this
	[[ ${lines[0]} == *,spread,other,verdict,* ]]
	[ "$(cells verdict <<<"$output")" = 'match higher lower unknown unknown' ]
}

@test "users' text stays text" {
	table 'opcode|mode|config|value|@mine' 'OR32rr|latency|=1+1</noscript><img src=x>"\\|3|-x'$'\e' >"$BATS_TEST_TMPDIR/in"
	run -0 exg-report "$BATS_TEST_TMPDIR/in"
	[[ $output == *",'@mine"*",\"'=1+1"*",'-x"* ]]
	run -0 exg-report --format html "$BATS_TEST_TMPDIR/in"
	[[ $output != *'<img'* && $output == *'&lt;img src=x&gt;'* ]]
	run -0 exg-report --format table "$BATS_TEST_TMPDIR/in"
	[[ $output != *$'\e'* ]]
	run -0 exg-report --format json "$BATS_TEST_TMPDIR/in"
	[[ $output == *'<img src=x>\"\\"'*'"-x\u001B"'* ]]
}

@test "bad input and bad options are refused with their cause" {
	run -1 exg-report </dev/null
	run -1 exg-report < <(exg-gen --opcode ADD32rr | exg-asm)
	[[ $output == *exg-run* ]]
	run -1 exg-report < <(table 'opcode|value' 'ADD32rr|fast')
	[[ $output == *":2: value 'fast' is not a number" ]]
	run -2 exg-report --mcpu skylak </dev/null
	[[ $output == *skylake* ]]
	run -2 exg-report --format exegesis --check </dev/null
}

@test "--model judges by what exg-fit mended, and --simulate runs loops on it" {
	cd "$BATS_TEST_TMPDIR"
	table 'opcode|mode|src|dst|value|cpu' 'IMUL64rr|latency|src1|dst|7|skylake' \
		'IMUL64rr|latency|src2|dst|7|skylake' >sweep
	table 'name|hex|mode|value|cpu' 'chain|480fafc0|throughput|7|skylake' >loop
	exg-fit sweep >mended
	[ "$(exg-report sweep loop | cells verdict)" = 'model-low model-low model-low' ]
	[ "$(exg-report --model mended sweep loop | cells verdict)" = 'match match match' ]
	[ "$(exg-report --simulate loop | cells model)" = 3.00 ]
	[ "$(exg-report --simulate --model mended loop | cells model)" = 7.00 ]
	between 57 "$(exg-report --summary --simulate loop | cells mean_error_percent)" 57.2
	between 0 "$(exg-report --summary --simulate --model mended loop | cells mean_error_percent)" 0
	run -1 exg-report --model nosuch sweep
	run -2 exg-report --against sweep --simulate sweep
}

@test "a check says what the baseline had, and numbers that it left without a verdict are not new" {
	cd "$BATS_TEST_TMPDIR"
	table 'opcode|mode|value|cpu' 'IMUL64rr|latency|7|skylake' 'OR32rr|latency|3|skylake' >in
	table 'opcode|mode|value|cpu|model|verdict' 'IMUL64rr|latency|7.02|skylake|3|unknown' >baseline
	run -3 --separate-stderr exg-report --check --baseline baseline in
	[[ $stderr == *'OR32rr latency: 3.00 against 1.00; the baseline lacks it'*'1 disagreement counts as known'* ]]
	[ "$(cells baseline <<<"$output")" = 'known new' ]
	for before in '7|skylake|6|unknown' '5|skylake|3|unknown' '7|skylake|3|match'; do
		table 'opcode|mode|value|cpu|model|verdict' "IMUL64rr|latency|$before" >baseline
		run -3 --separate-stderr exg-report --check --baseline baseline in
		[[ $stderr == *"7.00 against 3.00; the baseline has ${before##*|}, ${before%%|*}.00 against "*'2 new disagreements' ]]
	done
	echo '{"rows": [{"verdict": ' >baseline
	run -1 exg-report --baseline baseline in
	[[ $output == *'baseline:2: not JSON'* ]]
}

@test "every column that passes between the tools is in the manual" {
	columns=$(sed -n '/define EXG_STREAM_COLUMNS/,/^$/p' "$ROOT/lib/table/columns.h" | grep -o '"[a-z_]*"' | tr -d '"')
	[[ $columns == opcode*per_snippet ]]
	for column in $columns; do
		grep -E '^\.It Li' "$ROOT/man/exg.5" | grep -qw "$column" || grep -qw "$column" "$ROOT/man/exg-yaml.1"
	done
}
