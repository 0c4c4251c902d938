#!/usr/bin/env bats
# exg-report's aligned text, --by-opcode and --summary.
load helpers
load typed
load report

@test "the table leaves out what is empty, and puts what is constant above" {
	run -0 exg-report --format table < <(table 'opcode|mode|value|cpu|note' \
		'OR32rr|latency|1|skylake|' 'AND32rr|latency|2|skylake|')
	[[ ${lines[0]} == 'cpu: skylake  mode: latency'* ]]
	[ "${lines[1]}" = 'opcode   value  model  verdict' ]
	[ "${lines[3]}" = 'AND32rr   2.00   1.00  model-low' ]
}

permutes() {
	table 'opcode|mode|src|dst|value|bound|status|reason|ports|method|cpu' \
		'VPERMDYrr|latency|src1|dst|3.01|exact|ok||||haswell' \
		'VPERMDYrr|latency|src2|dst|2.99|exact|ok||||haswell' \
		'VPERMDYrr|throughput|||1|exact|ok||||haswell' \
		'VPERMDYrr|uops|||1|exact|ok||P5=1|inferred|haswell' \
		'VPERMDYrm|latency|src1|dst|3|exact|ok||||haswell' \
		'VPERMDYrm|latency|addr|dst|11|upper|ok||||haswell' \
		'VPERMDYrm|throughput|||2|exact|ok||||haswell' \
		'VPERMDYrm|uops|||1|exact|noisy|shared: busy||inferred|haswell' \
		'VPERMDZrr|latency|||||skipped|unsupported: needs avx512f|||haswell' \
		'VPERMDZrr|uops|||||skipped|unsupported: needs avx512f|||haswell'
}

@test "--by-opcode has a line for each form that ran, and marks where LLVM differs" {
	run -0 exg-report --by-opcode --format table < <(permutes)
	[ "$(xargs <<<"${lines[0]}")" = 'opcode syntax latency addr throughput uops ports LLVM has' ]
	[ "$(xargs <<<"${lines[1]}")" = 'VPERMDYrr vpermd ymm, ymm, ymm 3 1.00 1 P5=1' ]
	[ "$(xargs <<<"${lines[2]}")" = 'VPERMDYrm vpermd ymm, ymm, m256 3 <=11 2.00* 1? throughput 1.00' ]
	[[ $output != *VPERMDZrr* && $output == *'1 form was not run: unsupported: needs avx512f.' ]]
}

@test "--by-opcode gives the value of a variant that differs, where the cell shows the others'" {
	run -0 exg-report --mcpu skylake --by-opcode --format table < <(table 'opcode|mode|src|dst|variant|value' \
		'MOV64rm|latency|addr|dst||5' 'MOV64rm|latency|addr|dst|chase|4')
	[[ ${lines[1]} == *' 5* '*'from address 5 (addr->dst chase, measured 4)' ]]
}

@test "a loop's long path loses its directories, not its file's name" {
	loops value '/home/someone/projects/codec/kernels/avx2/filter.s#1|3' >"$BATS_TEST_TMPDIR/in"
	run -0 on_terminal exg-report "$BATS_TEST_TMPDIR/in"
	[[ $output == *$'\n.../filter.s#1 '* && $output != */home* ]]
}

@test "--by-opcode narrows itself to a terminal, and is CSV or JSON for a script" {
	permutes >"$BATS_TEST_TMPDIR/in"
	run -0 on_terminal exg-report --by-opcode "$BATS_TEST_TMPDIR/in"
	fits_80_columns "$output"
	[ "${lines[3]}" = '    * LLVM has throughput 1.00' ]
	run -0 exg-report --by-opcode "$BATS_TEST_TMPDIR/in"
	[ "$(cells latency_min <<<"$output")" = '2.99 3.00' ]
	[ "$(cells address_latency_bound <<<"$output")" = ' upper' ]
	[ "$(cells uops_bound <<<"$output")" = 'exact noisy' ]
	run -0 exg-report --by-opcode --format json "$BATS_TEST_TMPDIR/in"
	[[ $output == *'"opcodes": ['*'"latency_max": 3.01,'*'"address_latency_min": null,'* ]]
}

@test "a form's latency spans its chains, but not its zero idiom" {
	run -0 exg-report --by-opcode --format table --mcpu skylake --mode latency < <(
		table 'opcode|src|dst|variant|value' 'MULX64rr|src1|dst||4' 'MULX64rr|src1|dst2||2' \
			'XOR32rr|src1|dst|idiom|0' 'XOR32rr|src1|dst||1')
	[[ ${lines[1]} == MULX64rr*' 2..4* '*'latency 3 (src1->dst2)' ]]
	[[ ${lines[2]} == XOR32rr*' 1' ]]
}

@test "syntax is that of the vendors' manuals" {
	run -0 exg-report --by-opcode --mode latency < <(table 'opcode|value' 'SHL32rCL|1' 'CMOV64rm|1' \
		'VADDPSZrmbkz|1' 'VCMPPSrri|1' 'LXADD32|1' 'JCC_1|1' 'XCH_F|1' 'NOSUCH|1')
	[ "$(cells syntax <<<"$output")" = '"shl r32, cl" "cmovcc r64, m64" "vaddps zmm{k}{z}, zmm, m32bcst" "vcmpps xmm, xmm, xmm, imm" "lock xadd m32, r32" jcc rel fxch st(i) ' ]
}

@test "every opcode can be shown by --by-opcode" {
	exg-gen --list | sed '1i opcode\tvalue' | sed '2,$s/$/\t1/' >"$BATS_TEST_TMPDIR/in"
	[ "$(exg-report --by-opcode --mode uops "$BATS_TEST_TMPDIR/in" | wc -l)" = "$(wc -l <"$BATS_TEST_TMPDIR/in")" ]
}

@test "--summary counts what ran, and averages the error of exact values" {
	table 'opcode|mode|value|bound|status' 'IMUL64rr|latency|3||' 'IMUL64rr|latency|6||' \
		'IMUL64rr|latency|1||' 'IMUL64rr|latency|9|upper|' 'IMUL64rr|latency|30||noisy' \
		'HLT|latency|||skipped' 'ADD32rr|uops|1||' >"$BATS_TEST_TMPDIR/in"
	run -0 exg-report --summary --mcpu skylake "$BATS_TEST_TMPDIR/in"
	[ "${lines[0]}" = cpu,mode,rows,match,model_high,model_low,unknown,no_value,skipped,compared,mean_error_percent,median_error_percent,unjudged_bounds ]
	[ "${lines[1]}" = ,latency,5,1,1,1,2,0,1,3,83.33,50.00,1 ]
	[ "${lines[2]}" = ,uops,1,1,0,0,0,0,0,1,0.00,0.00,0 ]
	run -3 on_terminal exg-report --summary --check --mcpu skylake "$BATS_TEST_TMPDIR/in"
	[[ $output == *'mean error 83.3 %, median 50.0 %, over 3 exact values'* ]]
}

@test "--opcode picks rows by patterns in any case, and fails when it picks none" {
	table 'opcode|mode|value' 'IMUL64rr|latency|3' 'ADD32rr|latency|1' 'OR32rr|latency|1' \
		'NOT32r|latency|1' >"$BATS_TEST_TMPDIR/in"
	run -0 exg-report --opcode 'imul*,OR32rr' --opcode 'NOT??r' "$BATS_TEST_TMPDIR/in"
	[ "$(cells opcode_name <<<"$output")" = 'IMUL64rr OR32rr NOT32r' ]
	run -1 exg-report --opcode 'SUB*' "$BATS_TEST_TMPDIR/in"
	[[ $output == *"no row has an opcode that matches 'SUB*'" ]]
}

@test "a terminal gets a count of the rows that the CPU cannot run, and a pipe gets the rows" {
	permutes >"$BATS_TEST_TMPDIR/in"
	run -0 on_terminal exg-report "$BATS_TEST_TMPDIR/in"
	[[ $output != *VPERMDZrr* && $output == *'2 rows that the CPU cannot run'* ]]
	[ "$(exg-report --format table "$BATS_TEST_TMPDIR/in" | grep -c VPERMDZrr)" = 2 ]
}

# A chain of one multiplication, which takes 3 cycles, with these further columns and rows.
loops() {
	table "name|opcode|hex|mode|cpu|$1"
	shift
	for row; do table "${row%%|*}|IMUL64rr|480fafc0|throughput|skylake|${row#*|}"; done
}

@test "a loop's line fits 80 columns and loses nothing" {
	local function='std::vector<unsigned long>::_M_default_append(unsigned long)'
	loops 'value|function|source|share|stride|range|note' \
		".L4|3|$function|src/containers/vector.tcc:640|0.62|8||$(printf 'word %.0s' {1..40})end" \
		'.L9|4|histogram|hist.c:7|0.3|1|1.15 4.00|' >"$BATS_TEST_TMPDIR/in"
	run -0 on_terminal exg-report "$BATS_TEST_TMPDIR/in"
	fits_80_columns "$output"
	[[ $output == *'std::vector<unsigned'*' 62% '*' 3.00 '*' 0.375 '*match* && $output != *Write* ]]
	[[ $output == *"$function .L4"* && $output == *vector.tcc:640* && $output == *'word end'* ]]
	[[ $output == *'histogram .L9'*' 4.00 '*'1.15..4.00'* ]]
	run -0 exg-report --format table "$BATS_TEST_TMPDIR/in"
	fits_80_columns "$output"
	[ "$(awk '$1 == ".L4" { print $2, $3, $4, $5 }' <<<"$output")" = 'IMUL64rr 3.00 3.00 match' ]
}

@test "--against says how much faster a function is, for each byte" {
	cd "$BATS_TEST_TMPDIR"
	loops 'value|function|stride' '.L3|3|sum|4' '.L7|6|scale|4' >gcc
	loops 'value|function|stride' '.LBB0_2|12|sum|16' '.LBB1_4|8|scale|16' >clang
	run -0 on_terminal exg-report --against gcc clang
	fits_80_columns "$output"
	[[ $(grep ^sum <<<"$output") == *' 12.00 '*' 0.750 '*' 3.00 '*' 0.750 '*'same speed' ]]
	[[ $(grep ^scale <<<"$output") == *' 0.500 '*' 1.500 '*'3.00x faster' ]]
}

@test "views that exclude each other are refused" {
	run -2 exg-report --summary --by-opcode </dev/null
	run -2 exg-report --summary --inconsistencies </dev/null
	run -2 exg-report --top 3 </dev/null
	run -2 exg-report --by-opcode --format exegesis </dev/null
}

@test "--by-opcode drops no loop in silence, and gives up the opcodes to fit a terminal" {
	{
		table 'opcode|mode|value|ports|cpu' 'VPERMI2DZ256rmbkz|uops|2|P0+P1+P5=1 P5=1 P2+P3=1|skylake-avx512'
		loops value '.L4|3'
	} >"$BATS_TEST_TMPDIR/in"
	run -0 on_terminal exg-report --by-opcode "$BATS_TEST_TMPDIR/in"
	fits_80_columns "$output"
	[[ ${lines[1]} == 'vpermi2d ymm{k}{z}, ymm, m32bcst '* && $output == *$'\n.L4 '* ]]
	run -0 --separate-stderr exg-report --by-opcode "$BATS_TEST_TMPDIR/in"
	[[ ${stderr?} == *'leaves out the loops'* ]]
}

@test "every view can be had as TSV, with the cells of its CSV" {
	permutes >"$BATS_TEST_TMPDIR/in"
	for view in --mode=latency --by-opcode --summary --inconsistencies; do
		set -- "$view" "$BATS_TEST_TMPDIR/in"
		run -0 exg-report --format tsv "$@"
		((${#lines[@]} > 1))
		diff <(tr '\t' , <<<"$output") <(exg-report --format csv "$@" | tr -d '"')
	done
}

@test "an upper bound is shown as one, in every view for people" {
	cd "$BATS_TEST_TMPDIR"
	table 'opcode|mode|value|bound|cpu' 'IMUL64rr|latency|2|upper|skylake' >opcode
	loops 'value|bound|stride' '.L4|2|upper|4' >loop
	for view in --mode=latency --by-opcode --inconsistencies; do
		[[ $(on_terminal exg-report "$view" opcode) == *' <=2'* ]]
	done
	[[ $(on_terminal exg-report loop) == *' <=2.00 '*' <=0.500 '* ]]
	[[ $(exg-report --format table opcode | grep ^IMUL) == *' upper'* ]]
	[[ $(exg-report --format table loop | grep ^.L4) == *' upper'* ]]
	[[ $(exg-report --format html loop) == *'<td>≤2.00<td>≤0.500'* ]]
	run -3 --separate-stderr exg-report --check opcode
	[[ $stderr == *': <=2.00 against 3.00'* ]]
}

@test "people see the CPU's own name beside LLVM's" {
	table 'opcode|mode|value|cpu' 'IMUL64rr|latency|7|znver3' >"$BATS_TEST_TMPDIR/in"
	for view in --mode=latency --by-opcode --summary --inconsistencies; do
		[[ $(on_terminal exg-report "$view" "$BATS_TEST_TMPDIR/in" | xargs -d'\n') == *'znver3 (AMD Zen 3)'* ]]
	done
}

@test "a core's structure is shown in every format" {
	cd "$BATS_TEST_TMPDIR"
	table 'name|value|spread|unit|status|note' 'L1 size|32|0|KiB|ok|<sysfs> agrees' \
		'L1 latency|4.013|0.02|cycles|ok|' 'memory|1234.5|20.25|cycles|noisy|' 'L4 size|||KiB|skipped|none' |
		sed '1s/$/\tcpu/; 2,$s/$/\tznver3/' >in
	run -0 exg-report --format table in
	[ "$(xargs -d'\n' <<<"$output" | xargs)" = 'cpu: znver3 (AMD Zen 3) name value +/- unit status note L1 size 32 0 KiB <sysfs> agrees L1 latency 4.01 0.02 cycles memory 1234 20 cycles noisy L4 size KiB skipped none' ]
	[ "$(exg-report --format tsv in | column_of value | xargs)" = '32 4.013 1234.50' ]
	[[ $(exg-report --format json in) == *'"structure": ['*'"value": 4.013, "spread": 0.02, "unit": "cycles"'*'"value": null'* ]]
	[[ $(exg-report --format html in) == '<!DOCTYPE'*'&lt;sysfs&gt; agrees'* ]]
	run -1 exg-report < <(sed s/4.013/fast/ in)
	[[ $output == *":3: value 'fast' is not a number" ]]
}

@test "a captured loop's time in its own program stands beside its replay's" {
	cd "$BATS_TEST_TMPDIR"
	loops 'value|observed|seconds|samples|loop' 'find@0x10|3|212.5|0.9|10,1|start=10' >in
	run -0 on_terminal exg-report in
	[ "$(xargs <<<"${lines[1]}")/$(xargs <<<"${lines[2]}")" = 'loop live cycles/iter model verdict/find@0x10 212.50 3.00 3.00 match' ]
	run -0 exg-report in
	[[ ${lines[0]} == *,why,function,*,code,observed,seconds && ${lines[1]} == *,212.50,0.90 ]]
	[[ $(exg-report --format json in) == *'"observed": 212.50,'* ]]
}

@test "--by-opcode shows both speeds of code that has two, and a loop's cost is per byte used" {
	run -0 exg-report --by-opcode --format table < <(table 'opcode|mode|value|range|cpu' \
		'VPERMDYrr|throughput|1|1.00 1.34|haswell')
	[[ ${lines[1]} == *' 1.00..1.34' ]]
	[ "$(loops 'value|stride|bytes' 'column|4|4096|8' 'row|4|16|' | exg-report | cells cycles_per_byte)" = '0.50 0.25' ]
}
