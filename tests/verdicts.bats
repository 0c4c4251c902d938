#!/usr/bin/env bats
# What may be held against a model, on typed rows and models whose numbers are well known.
load helpers
load typed

@test "a round trip is judged whole, against the model's sum for both moves" {
	run -0 exg-report --mcpu skylake < <(round_trips 6 && round_trips 3 | sed 1d)
	[ "$(cells verdict <<<"$output")" = 'model-low model-low match match' ]
	[[ ${lines[1]} == *'takes 6 cycles, and 3 in the model'* ]]
}

@test "a round trip that did not set the pace stays an upper bound" {
	run -0 exg-report --mcpu skylake < <(round_trips 6 |
		sed '1s/$/\tnote/; 2,$s/$/\tthe chain did not set the pace/')
	[ "$(cells verdict <<<"$output")" = 'unknown unknown' ]
}

@test "an upper bound accuses the model only by its floor" {
	[ "$(verdicts skylake 'opcode|mode|value|bound|floor' 'IMUL64rr|throughput|8|upper|7.5' \
		'IMUL64rr|throughput|8|upper|0.9' 'IMUL64rr|throughput|8|upper|')" = 'model-low unknown unknown' ]
}

@test "a stored row without a floor gets one from breakers that are known to be cheap" {
	[ "$(verdicts skylake 'opcode|mode|value|bound|count|breakers|insts' \
		'MUL64r|throughput|8|upper|1|1|MUL64r RCX; MOV64rr RAX RBX' \
		'MUL64r|throughput|2|upper|1|1|MUL64r RCX; MOV64rr RAX RBX' \
		'STD|throughput|119|upper|1|1|STD; CLD')" = 'model-low unknown unknown' ]
}

@test "dispatch slots are not held against the uops of a memory form" {
	[ "$(verdicts znver3 'opcode|mode|value|method' 'ADD8mi|uops|2|inferred' 'ADD8mi|uops|2|pmu' \
		'ADD8mi|uops|6|inferred' 'ADD8ri|uops|2|inferred')" = 'unknown model-low model-low model-low' ]
}

@test "what a hypervisor intercepts, or what had one value, accuses nothing" {
	run -0 exg-report --mcpu znver3 < <(table 'opcode|mode|value' 'CPUID|throughput|3000' 'VERRr|throughput|200')
	[ "$(cells verdict <<<"$output")" = 'unknown unknown' ]
	[[ ${lines[1]} == *hypervisor* && ${lines[2]} == *'not varied'* ]]
}

@test "what the front end limits is not held against a model" {
	local rows=('opcode|mode|value' 'ADD16ri|throughput|3.3' 'MOV64ri|throughput|1' 'JCC_1|throughput|1.3' 'MOV64ri|throughput|3')
	[ "$(verdicts skylake "${rows[@]}")" = 'unknown unknown unknown model-low' ]
	[ "$(verdicts znver3 "${rows[@]::2}")" = model-low ]
}

@test "a complex address may take a cycle more than the model's one load latency" {
	local load='MOV64rm|latency|addr|dst'
	[ "$(verdicts skylake 'opcode|mode|src|dst|value|insts' "$load|6|$(load_from 8 RCX)" \
		"$load|7|$(load_from 8 RCX)" "$load|6|$(load_from 1 %noreg)")" = 'unknown model-low model-low' ]
}

@test "a port that counted zero is evidence, written or not" {
	run -0 exg-report < <(table 'cpu|opcode|mode|value|method|ports' \
		'icelake-server|POP64r|uops|1|pmu|'{'P2+P3=1','P0=0 P1=0 P2+P3=1 P5=0 P6=0'} \
		'icelake-server|MOV64rm|uops|1|pmu|P2+P3=1')
	[ "$(cells verdict <<<"$output")" = 'model-high model-high match' ]
	[[ ${lines[1]} == *'ports differ on P0+P1+P5+P6'* ]]
}

@test "ports have the hardware's names, and those that differ are named" {
	run -0 exg-report < <(table 'cpu|opcode|mode|value|ports' 'haswell|POPCNT64rr|uops|1|HWPort0=0 HWPort1=0 HWPort5=1')
	[[ $output == *'P0=0 P1=0 P5=1,P1=1,'*'ports differ on P1+P5'* && $output != *HWPort* ]]
	for format in csv json table html; do
		run -0 exg-report --inconsistencies --format "$format" < <(table 'cpu|opcode|mode|value' 'znver3|VMULPSYrr|latency|9')
		[[ $output == *FP0+FP1* && $output != *Zn3FP* ]]
	done
}

@test "a row from an efficiency core is not judged, nor pooled with the others" {
	local rows=('opcode|mode|value|core' 'IMUL64rr|latency|5|efficiency' 'IMUL64rr|latency|3|')
	[ "$(verdicts alderlake "${rows[@]}")" = 'unknown match' ]
	run -0 exg-report --mcpu alderlake --unstable --format table < <(table "${rows[@]}")
	[[ $output == 'Nothing is unstable'* ]]
}

@test "a loop whose value depends on invented data has no verdict" {
	[ "$(loop 'value|range' '9|' 'imulq %rax, %rax' | exg-report --mcpu skylake | cells verdict)" = model-low ]
	[ "$(loop 'value|range' '9|3 9' 'imulq %rax, %rax' | exg-report --mcpu skylake | cells verdict)" = unknown ]
}

@test "a captured loop accuses the model only of what a model can express" {
	captured() { loop 'value|loop|typical' "$@" | exg-report --mcpu skylake | cells verdict; }
	[ "$(captured '9|x|1' 'imulq %rax, %rax')" = model-low ]
	[ "$(captured '9|x|0.6' 'imulq %rax, %rax')" = unknown ]
	[ "$(captured '9|x|1' 'imulq (%rdi), %rax')" = unknown ]
	[ "$(captured '1|x|1' 'imulq (%rdi), %rax')" = model-high ]
}

@test "neither a stride within a few cache sets nor a dropped merge accuses the model" {
	judged() { loop "$@" | exg-report --mcpu znver3 | cells verdict; }
	[ "$(judged 'value|stride' '9.4|4096' 'addsd (%rsi,%rax), %xmm0')" = unknown ]
	[ "$(judged 'value|stride' '9.4|4104' 'addsd (%rsi,%rax), %xmm0')" = model-low ]
	[ "$(judged 'value|note' '1|upper lanes of scalars assumed to be zero' 'sqrtsd %xmm0, %xmm0')" = unknown ]
	[ "$(judged 'value|note' '1|' 'sqrtsd %xmm0, %xmm0')" = model-high ]
}

@test "a store that a later pass loads is a chain through memory" {
	stepping() {
		loop value 10 "vmovss $1(%rdi,%rax,4), %xmm0" 'vmovss %xmm0, 4(%rdi,%rax,4)' 'incq %rax' |
			exg-report --mcpu znver3
	}
	[[ $(stepping 0) == *,unknown,*'chain through memory'* ]]
	[[ $(stepping 8) == *,model-low,* ]]
}

@test "the estimate follows llvm-mca through a write to part of a register" {
	local body=('imull %ebx, %eax' 'popcntw (%rsi), %ax')
	[ "$(loop value 5 "${body[@]}" | exg-report --mcpu znver3 | cells model)" = 5.00 ]
	[ "$(loop value 5 "${body[@]}" | exg-report --mcpu skylake | cells model)" = 3.00 ]
}

@test "different code under one label is not pooled as repeats" {
	run -0 exg-report --mcpu skylake --inconsistencies < <(table 'name|opcode|mode|hex|value' \
		'.L3|ADD64rr|throughput|4801c0|5' '.L3|ADD64rr|throughput|4801c0480fafc0|9')
	[ "$(cells repeats <<<"$output")" = '1 1' ]
	[ "$(cells rank <<<"$output")" = '1 2' ]
}

@test "--against pairs loops by function, and compares them for each byte" {
	local head='function|name|opcode|mode|hex|stride|value'
	cd "$BATS_TEST_TMPDIR"
	table "$head" 'dot|.L3|ADD64rr|throughput|4801c0|4|3' 'sum|.L7|ADD64rr|throughput|4801c0|4|1' \
		'sum|.L8|ADD64rr|throughput|4801c1||7' >gcc
	table "$head" 'sum|.L3|ADD64rr|throughput|4801c3|32|2' 'sum|.LBB1_4|INC64r|throughput|48ffc1||7' \
		'dot|.LBB0_2|INC64r|throughput|48ffc0|16|12' 'new|.LBB2_1|INC64r|throughput|48ffc0|16|12' >clang
	run -0 exg-report --against gcc clang
	[ "$(cells verdict <<<"$output")" = 'lower match match unknown' ]
	[ "$(cells other <<<"$output")" = '1.00 7.00 3.00 ' ]
	[ "$(cells cycles_per_byte <<<"$output")" = '0.0625  0.75 0.75' ]
}

@test "--against holds a main loop against the other's, never against one for the left-over bytes" {
	local head='function|name|opcode|mode|hex|stride|value'
	cd "$BATS_TEST_TMPDIR"
	table "$head" 'sum|.L3|ADD64rr|throughput|4801c0|8|2' >gcc
	table "$head" 'sum|.L3|ADD64rr|throughput|4801c1|8|2' 'sum|.L4|ADD64rr|throughput|4801c2|32|8' \
		'sum|.L5|ADD64rr|throughput|4801c3|32|2' >clang
	[ "$(exg-report --against clang gcc | cells verdict)" = higher ]
	run -0 exg-report --against gcc clang
	[ "$(cells verdict <<<"$output")" = 'unknown unknown lower' ]
	[[ ${lines[2]} == *'only their main loops are compared'* ]]
}

@test "--against names no winner when one loop may be unrolled by an unknown factor" {
	local head='function|name|opcode|mode|hex|stride|counter|value'
	cd "$BATS_TEST_TMPDIR"
	table "$head" 'f|.L3|ADD64rr|throughput|4801c0||rcx:1::0|4' 'g|.L4|ADD64rr|throughput|4801c0|||4' \
		'h|.L5|ADD64rr|throughput|4801c0||rcx:1::0|4' >gcc
	table "$head" 'f|.L3|ADD64rr|throughput|4801c1||rcx:-8::0|32' 'g|.L4|ADD64rr|throughput|4801c1|32||2' \
		'h|.L5|ADD64rr|throughput|4801c1||rcx:-1::0|2' >clang
	[ "$(exg-report --against gcc clang | cells verdict)" = 'unknown unknown lower' ]
}

@test "JSON is UTF-8 whatever bytes a cell holds" {
	run -0 exg-report --mcpu skylake --format json < <(table 'opcode|mode|value|note' $'ADD32rr|latency|1|caf\xe9')
	iconv -f UTF-8 -t UTF-16 <<<"$output" >/dev/null
	[[ $output == *'"note": "caf'* ]]
}

@test "a row that names no operands never matches by whichever pair happens to fit" {
	# From its register IMUL64rm takes 3 cycles, and from its address 8.
	[ "$(verdicts skylake 'opcode|mode|value' 'IMUL64rm|latency|'{8,3,2,12})" = \
		'match unknown model-high model-low' ]
}

@test "code with two speeds does not accuse a model that has one of them" {
	[ "$(verdicts skylake 'opcode|mode|value|range' 'IMUL64rr|throughput|1.34|'{'1.00 1.34','0.5 1.34','1.34 2',''})" = \
		'match unknown model-low model-low' ]
}

@test "a row of another LLVM is matched by its bytes, stamped or not" {
	local head='opcode|mode|src|dst|value|hex|sizes|insts|llvm'
	for stamp in '' 99.1.0; do
		run -0 exg-report --mcpu skylake < <(table "$head" \
			"MULTIPLY|latency|src2|dst|3|904801c8480fafc1|1 3 4|NOOP; PLUS RAX RCX; MULTIPLY RAX RAX RCX|$stamp" \
			"ADD64rr|latency|src2|dst|3|480fafc1|4|ADD64rr RAX RAX RCX|$stamp")
		[ "$(cells opcode_name <<<"$output")" = 'IMUL64rr IMUL64rr' ]
		[ "$(cells verdict <<<"$output")" = 'match match' ]
	done
}

# shellcheck disable=SC2154
@test "sources are renumbered where another LLVM has a tied one more or less" {
	local head='opcode|mode|src|dst|value|hex|sizes|insts' more='f3480fb8c1|5|POPCNT64rr RAX RAX RCX'
	run -0 --separate-stderr exg-report --mcpu skylake < <(table "$head" \
		"POPCNT64rr|latency|src2|dst|3|$more" "POPCNT64rr|latency|src1|dst|1|$more" \
		'IMUL64rr|latency|src1|dst|3|480fafc1|4|IMUL64rr RAX RCX')
	[ "$(cells src <<<"$output")" = 'src1 src1 src2' ]
	[ "$(cells verdict <<<"$output")" = 'match unknown match' ]
	[[ $stderr == *':3: 1 row cannot be matched'*POPCNT64rr ]]
}

@test "rows that cannot be matched are named, by exg-fit too" {
	local rows=('opcode|mode|src|dst|value|hex|sizes|insts|asm|llvm' 'IMUL64rr|throughput|||1|||||'
		'FUTURE|throughput|||1|0f1f00|3|FUTURE RAX|future (%rax)|' 'GONE|throughput|||1|||||99.1.0'
		'ADD64rr|latency|src1|dst|9|||||99.1.0')
	for tool in exg-report exg-fit; do
		run -0 --separate-stderr "$tool" --mcpu skylake < <(table "${rows[@]}")
		[[ $stderr == *'3 rows cannot be matched'*'FUTURE GONE ADD64rr'* && $output != *model-low* ]]
	done
}

@test "a loop that is faster among NOPs has two speeds, and does not depend on its data" {
	judged() { loop 'value|range|note' "3.01|3.01 4.02|$1" 'imulq %rax, %rax' | exg-report --mcpu skylake; }
	[[ $(judged 'timed with NOPs added; 4.02 without them') == *,match,* ]]
	[[ $(judged 'depends on the data: 4.02 on random bytes') == *,unknown,*'had to invent'* ]]
}
