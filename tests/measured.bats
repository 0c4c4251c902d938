#!/usr/bin/env bats
# Generated snippets, measured on this machine, against values known from outside exg.

load helpers
load patience

setup_file() {
	CPU=$(exg-asm <<<nop | exg-run --wait 0 2>/dev/null | column_of cpu)
	export CPU
}

# row OPCODE MODE CONFIG: that row, measured, with its header.
row() {
	exg-gen --opcode "$1" --mode "$2" --config "$3" | exg-asm | exg-run 2>/dev/null
}

# measures OPCODE MODE CONFIG LOW HIGH [BOUND]
# exg-run sits out a busy machine, and a noisy row is tried again. No ok row fails, as do two wrong.
measures() {
	local table wrong=0
	for _ in 1 2 3 4 5 6 7 8; do
		table=$(row "$1" "$2" "$3")
		case $(column_of status <<<"$table") in
		noisy) continue ;;
		ok) ;;
		*) wrong=2 ;;
		esac
		between "$4" "$(column_of value <<<"$table")" "$5" &&
			[[ $(column_of bound <<<"$table") =~ ^${6:-.*}$ ]] && return
		((++wrong < 2)) || break
		sleep 1 # or the same disturbance would cover the next run
	done
	echo "$table"
	return 1
}

# near VALUE PERCENT: the two ends of that range.
near() {
	awk -v value="$1" -v share="$2" 'BEGIN { print value * (1 - share / 100), value * (1 + share / 100) }'
}

latency_is() {
	local range
	read -ra range < <(near "$3" 3)
	measures "$1" latency "$2" "${range[@]}" exact
}

throughput_is() {
	local range
	read -ra range < <(near "$3" 7)
	measures "$1" throughput "$2" "${range[@]}" exact
}

need_known_cpu() {
	case $CPU in
	znver[2-5] | haswell | broadwell | skylake* | cascadelake | icelake* | tigerlake | *rapids) ;;
	*) skip "no values are known for $CPU" ;;
	esac
}

@test "the main pipeline answers for one opcode" {
	run -0 --separate-stderr bash -c \
		'exg-gen --opcode ADD32rr | exg-asm | exg-run --mode latency | exg-cluster -e 0.1 | exg-report'
	[[ ${lines[0]} == cluster_id,opcode_name,config,sched_class,mode,value,spread,model,verdict,* ]]
	[[ ${lines[1]} == *,ADD32rr,src1-\>dst,*,latency,* ]]
	[[ ${lines[1]} == *,ok,exact,* ]]
	between 0.97 "$(cut -d, -f6 <<<"${lines[1]}")" 1.03
}

@test "add, xor and sub take one cycle from either source" {
	for opcode in ADD32rr XOR32rr SUB64rr; do
		latency_is $opcode 'src1->dst' 1
		latency_is $opcode 'src2->dst' 1
	done
	measures ADD32rr throughput '' 0.15 0.34
}

@test "the zero idiom is a row of its own, and only a bound" {
	measures XOR32rr latency 'src1->dst idiom' 0.1 0.6 upper
}

@test "imul" {
	need_known_cpu
	latency_is IMUL64rr 'src2->dst' 3
	throughput_is IMUL64rr '' "$([ "$CPU" = znver5 ] && echo 0.333 || echo 1)"
}

@test "vmulps and vfmadd231ps" {
	need_known_cpu
	case $CPU in
	znver2) multiply=3 fused=5 ;;
	znver*) multiply=3 fused=4 ;;
	haswell) multiply=5 fused=5 ;;
	broadwell) multiply=3 fused=5 ;;
	*) multiply=4 fused=4 ;;
	esac
	latency_is VMULPSYrr 'src1->dst' $multiply
	latency_is VFMADD231PSYr 'src2->dst' $fused
	throughput_is VMULPSYrr '' 0.5
	throughput_is VFMADD231PSYr '' 0.5
}

@test "a helper's latency is subtracted" {
	need_known_cpu
	[ "$CPU" != haswell ] || skip 'cmov and adc take two cycles on Haswell'
	latency_is CMP64rr 'src1->flags' 1
	latency_is ADC64rr 'src1->dst' 1
	latency_is ADC64rr 'flags->dst' 1
	latency_is CMOV64rr 'flags->dst cc=e' 1
}

@test "a helper that cannot be timed alone makes an upper bound" {
	measures MOV64toPQIrr latency 'src1->dst' 1 15 upper
}

@test "loads take the first-level cache's latency from their address" {
	measures MOV64rm latency 'addr->dst' 3.88 5.15 exact
	measures ADD64rm latency 'addr->dst' 4.85 6.18 exact
	latency_is ADD64rm 'src1->dst' 1
}

@test "divisions do not fault, and slow operands are not faster" {
	measures DIV64r latency 'rax->rax fast' 6 45
	measures DIV64r latency 'rax->rax slow' 13 110
	measures IDIV32r latency 'src1->eax slow' 9 35
	measures DIV8r throughput fast 3 15
}

@test "floating-point chains never meet the slow path of a denormal" {
	measures DIVPSrr latency 'src1->dst slow' 9 15
	measures SQRTPDr latency 'src1->dst slow' 14 24
	measures MULPDrr latency 'src2->dst' 2.9 5.2
}

@test "the implicit xmm0 has a chain" {
	need_cpu_flag sse4_1
	measures BLENDVPSrr0 latency 'xmm0->dst' 0.97 3.1
}

@test "push and pop are measured" {
	measures PUSH64r throughput '' 0.4 1.2
	measures POP64r throughput '' 0.2 0.7
}

@test "MMX registers are not slowed by having been loaded" {
	measures MMX_PADDDrr latency 'src1->dst' 0.97 2.06 exact
}

@test "a gather really loads its eight lanes" {
	need_cpu_flag avx2
	measures VPGATHERDDYrm throughput '' 2.5 60
}

@test "every opcode of this CPU runs without a fault" {
	exg-gen --all --runnable --mode latency,throughput | exg-asm |
		exg-run -j 2 --wait 0 >"$BATS_TEST_TMPDIR/rows"
	run -0 rows_where status error <"$BATS_TEST_TMPDIR/rows"
	[ "${#lines[@]}" = 1 ]
	# A fault shows on a shared core too, so this does not wait for a quiet one.
	[ "$(column_of value <"$BATS_TEST_TMPDIR/rows" | grep -c .)" -gt 5000 ]
}

@test "the demo shows a dozen instructions beside the model" {
	run -0 --separate-stderr "$ROOT/examples/demo.sh"
	# A star marks a value with which LLVM disagrees, as it may on any CPU.
	[ "$(grep -cE '^[A-Z0-9]+[rmi0-9]+ .* [0-9]\.[0-9]{2}\*? ' <<<"$output")" = 12 ]
	[[ $output != *noisy* ]]
	[[ $output == *latency*throughput*uops*dot-product.s*'find, table.c'*'cache misses'* ]]
}

@test "a scalar conversion waits for the register that it merges into" {
	need_known_cpu
	measures CVTSS2SDrr_Int latency 'src1->dst' 0.97 5.15 exact
}

@test "code that NOPs speed up says that it has two speeds" {
	[ "$CPU" = znver3 ] || skip 'only Zen 3 is known to crowd this instruction'
	measures VPERMDYrr throughput '' 0.95 1.1
	table=$(printf 'vpermd %%ymm1, %%ymm0, %%ymm%d\n' 2 3 4 5 | exg-asm | exg-run)
	read -r low high < <(column_of range <<<"$table")
	between 3.9 "$low" 4.4
	between 5.2 "$high" 5.5
	[[ $(column_of note <<<"$table") == 'two speeds: '* ]]
}
