#!/usr/bin/env bats
# exg-yaml, and the clusters CSV against llvm-exegesis's.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# benchmark INSTRUCTION VALUE
benchmark() {
	cat <<END
---
mode:            latency
key:
  instructions:
    - '$1'
  config:          ''
  register_initial_values:
    - 'EAX=0x0'
cpu_name:        haswell
llvm_triple:     x86_64-unknown-linux-gnu
min_instructions: 10000
measurements:
  - { key: latency, value: $2, per_snippet_value: $2 }
error:           ''
info:            ''
assembled_snippet: 01C8C3
...
END
}

add() {
	benchmark 'ADD32rr EAX EAX ECX' 1.01
}

# peer FILE FLAG...: writes peer.csv.
peer() {
	llvm-exegesis-22 -mode=analysis -benchmarks-file="$1" -analysis-clusters-output-file=peer.csv "${@:2}"
}

need_peer() {
	need_command llvm-exegesis-22
	need_llvm_22
}

@test "a document becomes a row" {
	benchmark 'ADD64rm RAX RAX RDI i_0x1 %noreg i_0xfffffffffffffff8 %noreg' 6 | exg-yaml >table
	for cell in opcode=ADD64rm mode=latency value=6 status=ok cpu=haswell form=mem 'asm=addq -8(%rdi), %rax'; do
		[ "$(column_of "${cell%%=*}" <table)" = "${cell#*=}" ]
	done
}

@test "old field names and flow style are read" {
	exg-yaml >table <<'END'
{ mode: uops, key: { instructions: [NOOP], register_initial_values: }, cpu_name: haswell,
  llvm_triple: x86_64-pc-linux-gnu, num_repetitions: 7, error: '', measurements: [
  { key: '3', debug_string: HWPort0, value: 0.5 }, { key: '4', value: 0.25 } ] }
END
	[ "$(column_of ports <table)" = 'HWPort0=0.5 4=0.25' ]
	[ "$(column_of min_instructions <table)" = 7 ]
	[ "$(exg-cluster -n 1 table | column_of cluster)" = 0 ]
}

@test "YAML as people save it gives the same rows" {
	{ add && add; } | exg-yaml >clean
	{ add && add; } | sed 's/$/\r/' | iconv -t UTF-16 | exg-yaml | cmp - clean
	{ echo 'Latency of eax, Monday' && sleep 0.1 && add && printf '\n\xef\xbb\xbf' && add; } | exg-yaml | cmp - clean
	{ add && add; } | sed 's/ADD32rr EAX/add32rr eax/; s/mode: *latency/Mode: LATENCY/; s/haswell/Haswell/' | exg-yaml | cmp - clean
}

@test "an unknown opcode or register is a skipped row, and the file goes on" {
	{ benchmark 'ADD32rrr EAX' 1 && benchmark 'ADD32rr EAX EAX EQX' 1 && add; } >old.yaml
	run -0 --separate-stderr exg-yaml old.yaml
	[ "$(column_of status <<<"$output" | xargs)" = 'skipped skipped ok' ]
	[[ ${stderr-} == "exg-yaml: old.yaml:5: unknown opcode 'ADD32rrr'; did you mean ADD32rr"*'2 of 3'* ]]
	[ "$(exg-yaml <<<"$output")" = "$(add)" ]
}

@test "ill-formed YAML exits 1 and names its line and cause" {
	while IFS='|' read -r edit message; do
		run -1 exg-yaml < <(add | sed "$edit")
		[[ $output == "exg-yaml: stdin:$message"* ]] || { echo "$output" && false; }
	done <<'END'
s/^info/infos/|15: unknown key 'infos'; did you mean info
/^error/d|2: this document lacks the key 'error'
s/ latency$/ latncy/|2: unknown mode 'latncy'; did you mean latency
s/haswell/haswel/|9: unknown CPU 'haswel'; did you mean haswell
s/x86_64/aarch64/|10: 'aarch64-unknown-linux-gnu' is not an x86-64 triple
/ADD32rr/d|2: this document has no instructions
s/ECX/INVALID/|5: bad operand
s/EAX=0x0/EAX=0/|8: 'EAX=0' is not a register's value
s/ value: 1.01/ value: fast/|13: 'fast' is not a number
s/C8C3/C8C/|16: assembled_snippet must be an even number
s/^info.*/info: *a/|15: aliases are not read
s/^info.*/error: x/|15: 'error' is given twice
s/ }$//|14: bad YAML
END
	run -1 exg-yaml < <({ add && add; } | head -c -7)
	[[ $output == *'stdin:33: the last document is cut short'* ]]
	run -1 exg-yaml <<<$'---\n...'
	[[ $output == *'the input is empty'* ]]
}

@test "deep nesting and huge documents are refused" {
	run -1 exg-yaml < <(printf -- '---\nmode: ' && head -c 1000000 /dev/zero | tr '\0' '[')
	[[ $output == *'stdin:2: mode must be one value'* ]]
	run -1 exg-yaml < <(printf -- '---\ninfo: |\n' && yes '  text')
	[[ $output == *'larger than the limit of 4 MiB' ]]
}

@test "YAML to table to YAML loses nothing" {
	{
		add | sed "s/^\(  config: *\).*/\1'it''s: {a}, #b'/; s/^\(info: *\).*/\1\"two\\\\nlines \\\\u0007\"/"
		add | sed 's/ }$/, validation_counters: { instructions-retired: 12, data-tlb-load-misses: 0 } }/'
		add | sed "s/^\(error: *\).*/\1snippet crashed/; /{ key/d; s/^measurements:/&    []/"
		add | sed "/{ key/d; s/^measurements:/&    []/"
		benchmark 'ADD32ri EAX EAX i_0x-1' nan
	} >before.yaml
	exg-yaml before.yaml >table
	[ "$(column_of status <table | xargs)" = 'ok ok error skipped skipped' ]
	exg-yaml table | diff before.yaml -
}

@test "what a value can be trusted for survives a trip through YAML" {
	printf 'opcode\tmode\tcpu\tvalue\tbound\tstatus\tvariant\nXOR32rr\tlatency\tznver3\t0.2\tupper\tnoisy\tidiom cc=b\n' >table
	exg-yaml table | exg-yaml >back
	for column in value bound status variant; do
		[ "$(column_of $column <back)" = "$(column_of $column <table)" ]
	done
}

@test "noisy rows enter YAML with a warning that counts them" {
	printf '%s\t%s\t%s\t%s\t%s\n' opcode mode cpu value status ADD32rr uops znver3 1 ok SUB32rr uops znver3 4 noisy >table
	run -0 --separate-stderr exg-yaml table
	[[ $output == *status=noisy* && ${stderr-} == 'exg-yaml: 1 of 2 rows is noisy'* ]]
	run -0 --separate-stderr exg-yaml < <(head -n 2 table)
	[ -z "${stderr-}" ]
}

@test "bytes that are not UTF-8 pass from YAML as they are, and never into it" {
	add | sed "s/^\(  config: *\).*/\1'"$'\xa3\xf3d\xbc'"'/" | exg-yaml >table
	[ "$(LC_ALL=C column_of config <table)" = $'\xa3\xf3d\xbc' ]
	exg-yaml table | iconv -f UTF-8 -t UTF-16 >/dev/null
}

@test "a set of ports has the hardware's names" {
	printf '%s\t%s\t%s\t%s\t%s\n' opcode mode cpu value ports MULPSrr uops znver3 1 FP0+FP1=1 | exg-yaml >uops.yaml
	grep -F "key: 'FP0+FP1', value: 1," uops.yaml
	[ "$(exg-yaml uops.yaml | column_of ports)" = FP0+FP1=1 ]
}

@test "other code under one name is still another thing after a trip through YAML" {
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' opcode name mode cpu hex value ADD32rr .L3 latency znver3 01c8 1 \
		ADD32rr .L3 latency znver3 01c0 3 | exg-yaml | exg-yaml | exg-cluster -n 1 >clusters
	[ "$(column_of unstable <clusters | xargs)" = '0 0' ]
}

@test "a table of several modes needs --mode, and one of several CPUs is refused" {
	printf '%s\t%s\t%s\t%s\n' opcode mode cpu value ADD32rr latency znver3 1 ADD32rr uops znver3 1 >table
	run -1 --separate-stderr exg-yaml table
	[[ -z $output && ${stderr-} == *'table:3: '*'--mode' ]]
	[ "$(exg-yaml --mode uops table | grep -c '^mode: *uops$')" = 1 ]
	run -1 exg-yaml --mode throughput table
	run -1 exg-yaml < <(sed '3s/uops\tznver3/latency\thaswell/' table)
	[[ $output == *"cpu is 'haswell' here and 'znver3' above"* ]]
}

@test "every uops document lists the same keys, under LLVM's names" {
	printf '%s\t%s\t%s\t%s\t%s\n' opcode mode cpu value ports IMUL64rr uops haswell 1 P1=1 PSHUFBrr uops haswell 1 P5=1 |
		exg-yaml >uops.yaml
	[ "$(sed -n 's/.*key: \(.*\), value: \(.*\),.*/\1=\2/p' uops.yaml | xargs)" = \
		'HWPort1=1 HWPort5=0 NumMicroOps=1 HWPort1=0 HWPort5=1 NumMicroOps=1' ]
}

@test "a hand-written snippet's value is for each instruction" {
	printf 'addl %%ecx, %%eax\nimull %%eax, %%eax\n' | exg-asm |
		awk -F'\t' -v OFS='\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "mode") mode = i; print $0, "value", "cpu"; next }
			{ $mode = "latency"; print $0, 4, "znver3" }' | exg-yaml >loop.yaml
	grep -F 'value: 2, per_snippet_value: 4 }' loop.yaml
}

@test "llvm-exegesis accepts the YAML of measured rows" {
	need_peer
	exg-gen --opcode ADD32ri,CMP64rr,MOV64rm,MULPSrr,ADD_FST0r,HLT | exg-asm | exg-run --wait 0 --mode latency,throughput >table
	for mode in latency inverse_throughput; do
		exg-yaml --mode $mode table >$mode.yaml
		peer $mode.yaml -analysis-numpoints=1 -analysis-inconsistencies-output-file=peer.html
		grep -q mulps peer.csv
	done
}

@test "the clusters CSV equals llvm-exegesis's on its own test data" {
	need_shared cases/peer-yaml
	need_llvm_22
	cases=$SHARED/cases/peer-yaml compared=0
	while IFS=$'\t' read -r file flags expected; do
		[[ $expected == *.csv ]] || continue
		# shellcheck disable=SC2086
		exg-exegesis -mode=analysis -benchmarks-file="$cases/$file" -analysis-clusters-output-file=- $flags |
			cmp - "$cases/$expected"
		compared=$((compared + 1))
	done <"$cases/cases.tsv"
	((compared > 20))
}

@test "the clusters CSV equals llvm-exegesis's on random input" {
	need_peer
	generate=$(dirname "$(command -v exg-yaml)")/../bench/analysis-input
	[ -x "$generate" ] || skip "make bench-programs has not run"
	epsilons=(0.015625 0.0625 0.125 0.25) seed=0
	for mode in latency inverse_throughput uops; do
		for algorithm in dbscan dbscan dbscan dbscan naive; do
			seed=$((seed + 1)) epsilon=${epsilons[seed % 4]} points=$((seed % 5 + 1))
			"$generate" yaml $mode $seed $((seed % 3 ? 20 * seed : 1500)) >random.yaml
			peer random.yaml -analysis-clustering=$algorithm -analysis-clustering-epsilon="$epsilon" -analysis-numpoints=$points
			exg-yaml random.yaml | exg-cluster --algorithm $algorithm -e "$epsilon" -n $points |
				exg-report --format exegesis | cmp - peer.csv
		done
	done
}

@test "error points neither join clusters nor strip the CSV's header" {
	{ add | sed "s/^\(error: *\).*/\1crashed/; /{ key/d" && add; } | exg-yaml | exg-cluster --algorithm naive |
		exg-report --format exegesis >clusters.csv
	[ "$(head -n 1 clusters.csv)" = cluster_id,opcode_name,config,sched_class,latency ]
	[ "$(grep -c addl clusters.csv)" = 1 ]
}

@test "a config never becomes a formula in the clusters CSV" {
	add | sed "s/^\(  config: *\).*/\1=1+1/" | exg-yaml | exg-cluster -n 1 | exg-report --format exegesis | grep -F ",'=1+1,"
}

@test "a long file keeps its order, and an error in it names its line" {
	add >one.yaml
	awk '{ lines[NR] = $0 } END {
		for (n = 1; n <= 5000; n++) for (i = 1; i <= NR; i++) { line = lines[i]; sub(/1\.01/, n, line); print line }
	}' one.yaml >long.yaml
	exg-yaml long.yaml | column_of value | cmp - <(seq 5000)
	grep -vx '\.\.\.' long.yaml | exg-yaml | column_of value | cmp - <(seq 5000)
	run -1 --separate-stderr exg-yaml < <(sed '/value: 4000,/s/key/kay/' long.yaml)
	[[ ${#lines[@]} == 4000 && ${stderr-} == "exg-yaml: stdin:$((3999 * 17 + 13)): unknown key 'kay'"* ]]
}

@test "a document's row comes out before the next document goes in" {
	mkfifo in out
	exg-yaml <in >out 3>&- &
	exec 7>in 8<out
	add >&7
	read -r -t 10 _ <&8
	read -r -t 10 opcode _ <&8
	exec 7>&- 8<&-
	wait $!
	[ "$opcode" = ADD32rr ]
}
