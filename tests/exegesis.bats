#!/usr/bin/env bats
# exg-exegesis, and bash completion.

load helpers
load patience

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

sample() {
	printf '%s\t%s\t%s\t%s\n' opcode mode cpu value IMUL64rr latency haswell 9 ADD32rr latency haswell 1 | exg-yaml
}

@test "exg-exegesis measures an opcode, with one dash or two, = or a space" {
	for _ in 1 2 3 4 5; do
		exg-exegesis --mode latency -opcode-name=IMUL64rr -num-repetitions 20000 --benchmarks-file='a b.yaml' \
			-max-configs-per-opcode=1
		grep -q status=noisy 'a b.yaml' || break
	done
	grep -x 'min_instructions: 20000' 'a b.yaml'
	exg-yaml 'a b.yaml' >table
	[ "$(column_of opcode <table)" = IMUL64rr ]
	[ "$(column_of status <table)" = ok ]
	between 2.9 "$(column_of value <table)" 3.1
}

@test "exg-exegesis measures by index, and from a file of snippets" {
	index=$(exg-gen --opcode SUB64rr --mode latency | exg-asm | column_of opcode_index | tail -n 1)
	exg-exegesis -mode=uops -opcode-index "$index" | grep -c "'SUB64rr "
	printf '# LLVM-EXEGESIS-DEFREG RAX 2A\nimulq %%rax, %%rax\n' >loop.s
	run -0 exg-exegesis -mode=inverse_throughput -snippets-file=loop.s
	[[ $output == *"'IMUL64rr RAX RAX RAX'"*"'RAX=0x2A'"*'key: inverse_throughput'* ]]
}

@test "exg-exegesis analyses a file or stdin into CSV and HTML" {
	sample | exg-exegesis -mode=analysis -benchmarks-file=- -analysis-numpoints=1 \
		-analysis-clusters-output-file=- -analysis-inconsistencies-output-file=report.html >clusters.csv
	[ "$(grep -c -e '^0,.*,9.00$' -e '^1,.*,1.00$' clusters.csv)" = 2 ]
	grep -q IMUL64rr report.html
}

@test "-mcpu chooses the model only with the override flag" {
	sample >in.yaml
	analyse=(exg-exegesis -mode=analysis -benchmarks-file=in.yaml -analysis-inconsistencies-output-file=- -mcpu=btver2)
	run -0 --separate-stderr "${analyse[@]}"
	[[ $output != *btver2* && ${stderr-} == *'note: -mcpu is ignored'* ]]
	run -0 "${analyse[@]}" -analysis-override-benchmark-triple-and-cpu
	[[ $output == *btver2* ]]
}

@test "a flag that means nothing here gets a note" {
	run -0 --separate-stderr exg-exegesis -mode=latency -opcode-name=ADD32rr -repetition-mode=loop \
		-use-dummy-perf-counters -dump-object-to-disk=false -benchmark-phase=measure
	[[ $output == ---* && ${stderr-} == *'note: -repetition-mode is ignored'* ]]
}

@test "a flag that cannot be honoured, or a wrong one, is a usage error" {
	for flag in -benchmark-phase=soon -random-generator-seed=x -validation-counter=instructions-retired -mtriple=aarch64 \
		-x86-lbr-sample-period=521 -dump-object-to-disk -opcode-nme=X -opcode-index=5 -min-instructions=x -mcpu; do
		run -2 exg-exegesis -mode=latency -opcode-name=ADD32rr "$flag"
		[[ $output == *"${flag%%=*}"* ]]
	done
	run -2 exg-exegesis -opcode-name=ADD32rr
	run -2 exg-exegesis -mode=analysis -benchmarks-file=x
}

# field NAME: that field of each document on stdin.
field() {
	sed -n "s/^ *$1: *//p"
}

@test "the phases before measuring write what llvm-exegesis writes, and run nothing" {
	prepare=(exg-exegesis -mtriple=x86_64-unknown-unknown -mcpu=x86-64 -mode=latency -opcode-name=IMUL64rr)
	"${prepare[@]}" -benchmark-phase=prepare-snippet -random-generator-seed=5 >bare.yaml
	grep -v -e '^    - ' -e '^info:' bare.yaml | diff - <(
		cat <<END
---
mode:            latency
key:
  instructions:
  config:          ''
  register_initial_values:
cpu_name:        x86-64
llvm_triple:     x86_64-unknown-unknown
min_instructions: 10000
measurements:    []
error:           actual measurements skipped.
assembled_snippet: ''
...
END
	)
	"${prepare[@]}" -benchmark-phase=prepare-snippet -random-generator-seed=5 | cmp - bare.yaml
	for flag in -skip-measurements -benchmark-phase={prepare-and-assemble-snippet,assemble-measured-code}; do
		[[ $("${prepare[@]}" "$flag" | field assembled_snippet) == 480FAF?? ]]
	done
	[ "$("${prepare[@]}" -benchmark-phase=dry-run-measurement | field error)" = "''" ]
	[ "$("${prepare[@]}" -skip-measurements -max-configs-per-opcode=2 | field mode | wc -l)" = 2 ]
}

@test "without measuring, any feature and privileged opcodes are allowed, and a refusal is named" {
	run -0 --separate-stderr exg-exegesis -mcpu=x86-64 -mode=uops -skip-measurements -opcode-name=HLT,SYSENTER,VFMADDSS4rm
	[[ $output == *"- 'HLT'"*"- 'VFMADDSS4rm XMM"* && ${stderr-} == 'SYSENTER: unsupported opcode'* ]]
	run -0 --separate-stderr exg-exegesis -mode=uops -skip-measurements -opcode-name=SYSENTER
	[ -z "$output" ]
	run -0 exg-exegesis -mode=uops -skip-measurements -snippets-file=- <<<$'# LLVM-EXEGESIS-DEFREG RAX 0\nud2\nincq %rax'
	[[ $output == *'mode:            uops'*"'RAX=0x0'"* ]]
	run -1 exg-exegesis -mode=uops -skip-measurements -snippets-file=- <<<'div8r %cl'
	[[ $output == *"invalid instruction mnemonic 'div8r'"* ]]
}

@test "a file that cannot be written is found before any work" {
	mkdir directory
	for file in missing/out directory; do
		run -1 exg-exegesis -mode=latency -opcode-name=NOSUCH -benchmarks-file=$file
		[[ $output == "exg-exegesis: $file: cannot write: "* && ${#lines[@]} == 1 ]]
	done
	run -1 exg-exegesis -mode=analysis -benchmarks-file=- -analysis-clusters-output-file=new.csv \
		-analysis-inconsistencies-output-file=missing/out < <(sample)
	[[ $output == *'missing/out: cannot write'* && ! -e new.csv ]]
}

@test "SIGTERM ends exg-run too, and leaves no file" {
	need_command pgrep
	mkdir scratch
	for ((i = 0; i < 60; i++)); do printf '# EXG-SNIPPET name=s%d\npause\n' $i; done >slow.s
	TMPDIR=$PWD/scratch exg-exegesis -mode=latency -snippets-file=slow.s -min-instructions=10000000 -benchmarks-file=out 3>&- &
	script=$!
	until runner=$(pgrep -P $script -x exg-run); do
		kill -0 $script
		sleep 0.02
	done
	kill $script
	wait $script || status=$?
	[[ $status == 143 && ! -e /proc/$runner && ! -e out && -z $(ls scratch) ]]
}

@test "a failure leaves the output file as it was" {
	echo earlier >out
	run ! exg-exegesis -mode=latency -opcode-name=ADD32rrr -benchmarks-file=out
	[[ $output == *'did you mean'* ]]
	run -1 exg-exegesis -mode=analysis -benchmarks-file=missing.yaml -analysis-clusters-output-file=out
	[ "$(<out)" = earlier ]
}

@test "on a full disk the old file stays whole, and otherwise it keeps its mode and its link" {
	mkdir small
	sample >in.yaml
	analyse=(exg-exegesis -mode=analysis -benchmarks-file=in.yaml)
	echo earlier >small/out
	chmod 640 small/out
	ln -s small/out link
	"${analyse[@]}" -analysis-inconsistencies-output-file=link
	[[ -L link && $(stat -c %a small/out) == 640 && $(<small/out) == *IMUL64rr* ]]
	unshare -rm true || skip 'a file system cannot be mounted here'
	# shellcheck disable=SC2016 # for the inner shell
	run -0 unshare -rm sh -c 'mount -t tmpfs -o size=8k none small && echo earlier >small/out &&
		! "$@" -analysis-inconsistencies-output-file=small/out && cat small/*' sh "${analyse[@]}"
	[[ $output == *'left as it was'$'\n'earlier ]]
}

# completions WORD...: what bash offers for the last word.
completions() {
	bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _exg "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' \
		"$ROOT/.packaging/completion.bash" "$@"
}

@test "bash completes flags, choices, modes and opcodes" {
	[ "$(completions exg-cluster --m)" = '--merge-modes --min-points' ]
	[ "$(completions exg-cluster --algorithm '')" = 'dbscan naive' ]
	[ "$(completions exg-run --mode latency,u)" = latency,uops ]
	[ "$(completions exg-gen --opcode = ADD32rr_R)" = ADD32rr_REV ]
	[ "$(completions exg-exegesis -opcode-n)" = -opcode-name ]
	[ "$(completions exg-exegesis -mode = an)" = analysis ]
}
