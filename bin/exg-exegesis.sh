#!/usr/bin/env bash
# Runs llvm-exegesis's command line as a pipeline of the filters that stand beside this script.
set -euo pipefail

self=$(readlink -f -- "${BASH_SOURCE[0]}")
PATH=${self%/*}:$PATH

help() {
	cat <<'END'
usage: exg-exegesis -mode=MODE [flags]
Take llvm-exegesis's command line, and write its YAML and CSV and exg's HTML.
A flag has one dash or two, and its value follows = or a space.

  --mode latency|inverse_throughput|uops|analysis
  --benchmarks-file FILE    the YAML to write (stdout) or to analyse
Measuring takes one of the first three:
  --opcode-name A,B    --opcode-index N (-1 for all)    --snippets-file FILE
  --min-instructions N, --num-repetitions N    --max-configs-per-opcode N
  --mcpu CPU    --mattr +A,-B    --benchmark-process-cpu N
  --ignore-invalid-sched-class
Analysis takes one or both of the first two; - is stdout:
  --analysis-clusters-output-file FILE
  --analysis-inconsistencies-output-file FILE
  --analysis-clustering dbscan|naive    --analysis-filter all|reg-only|mem-only
  --analysis-clustering-epsilon E       --analysis-inconsistency-epsilon E
  --analysis-numpoints N                --analysis-display-unstable-clusters
  --analysis-override-benchmark-triple-and-cpu
Also:
  --help    --version

Example:
  exg-exegesis -mode=latency -opcode-name=ADD32rr -benchmarks-file=add.yaml
END
}

say() {
	printf 'exg-exegesis: %s\n' "$*" >&2
}

usage_error() {
	say "$@"
	exit 2
}

# Each flag takes a value, is a switch, or (as a switch that may name a file) is optional.
declare -A kinds=()
for name in mode benchmarks-file opcode-name opcode-index snippets-file min-instructions \
	num-repetitions max-configs-per-opcode mcpu mattr mtriple march benchmark-process-cpu \
	benchmark-phase benchmark-repeat-count execution-mode repetition-mode loop-body-size \
	result-aggregation-mode validation-counter x86-lbr-sample-period analysis-filter \
	analysis-{clusters,inconsistencies}-output-file analysis-{clustering,numpoints} \
	analysis-{clustering,inconsistency}-epsilon; do
	kinds[$name]=value
done
for name in ignore-invalid-sched-class measurements-print-progress use-dummy-perf-counters \
	skip-measurements x86-disable-upper-sse-registers analysis-display-unstable-clusters \
	analysis-override-benchmark-triple-and-cpu; do
	kinds[$name]=switch
done
kinds[dump-object-to-disk]=optional

# The flags that were given; a switch that is off is absent.
declare -A flags=()

refuse_unknown() {
	local name nearest=
	for name in "${!kinds[@]}"; do
		[[ $name != "${1:0:${#1}-2}"* || ${#1} -lt 4 ]] || nearest=$name
	done
	usage_error "unknown flag -$1; ${nearest:+did you mean -$nearest? }see exg-exegesis --help"
}

set_switch() {
	case ${2,,} in
	'' | 1 | true) flags[$1]=true ;;
	0 | false) unset "flags[$1]" ;;
	*)
		[[ ${kinds[$1]} == optional ]] || usage_error "-$1: bad value '$2'; use true or false"
		flags[$1]=$2
		;;
	esac
}

parse_flags() {
	local word name value
	while (($#)); do
		word=${1#-} name='' value=''
		[[ $1 == -?* ]] || usage_error "'$1' is not a flag; name files as in -snippets-file=FILE"
		shift
		word=${word#-} name=${word%%=*}
		[[ $word != *=* ]] || value=${word#*=}
		case $name in
		h | help | help-hidden | help-list) help && exit ;;
		version) echo 'exg-exegesis @VERSION@ (LLVM @LLVM_VERSION@)' && exit ;;
		esac
		[[ $name && ${kinds[$name]-} ]] || refuse_unknown "$name"
		if [[ ${kinds[$name]} != value ]]; then
			set_switch "$name" "$value"
		elif [[ $word == *=* ]]; then
			flags[$name]=$value
		else
			(($#)) || usage_error "-$name needs a value"
			flags[$name]=$1
			shift
		fi
	done
}

# Notes the flags that mean nothing here, and refuses those that would change the result.
screen_flags() {
	local name why
	for name in "${!flags[@]}"; do
		case $name=${flags[$name]} in
		benchmark-phase=measure | x86-lbr-sample-period=0) continue ;;
		mtriple=x86_64* | mtriple=amd64* | march=x86[-_]64) why='exg is for x86-64 alone' ;;
		repetition-mode=* | loop-body-size=*) why='exg-run chooses how to repeat a snippet' ;;
		benchmark-repeat-count=* | result-aggregation-mode=min) why='exg-run samples until a value settles' ;;
		execution-mode=*) why='snippets always run in a worker process' ;;
		measurements-print-progress=*) why='progress shows whenever stderr is a terminal' ;;
		use-dummy-perf-counters=*) why='exg measures real values without counters' ;;
		mtriple=* | march=*) cannot_honour "$name" 'exg is for x86-64 alone' ;;
		benchmark-phase=* | skip-measurements=*) cannot_honour "$name" 'to stop before measuring, run exg-gen | exg-asm' ;;
		dump-object-to-disk=*) cannot_honour "$name" "the code is in the hex column of exg-gen | exg-asm" ;;
		result-aggregation-mode=*) cannot_honour "$name" 'exg-run reports the value that its samples settle on' ;;
		validation-counter=*) cannot_honour "$name" 'count another event with exg-run --event' ;;
		x86-lbr-sample-period=*) cannot_honour "$name" 'exg does not sample branch records' ;;
		x86-disable-upper-sse-registers=*) cannot_honour "$name" 'edit the snippets that exg-gen writes' ;;
		*) continue ;;
		esac
		say "note: -$name is ignored: $why"
	done
}

cannot_honour() {
	usage_error "-$1=${flags[$1]} cannot be honoured; $2"
}

# pass ARRAY FLAG OPTION: adds OPTION=VALUE to the array if the flag has a value.
pass() {
	local -n options=$1
	[[ -z ${flags[$2]-} ]] || options+=("$3=${flags[$2]}")
}

# deliver FILE TARGET: a target is not touched until its contents are whole.
deliver() {
	if [[ ${2:--} == - ]]; then cat -- "$1"; else cat -- "$1" >"$2"; fi
}

snippets() {
	local gen=(--mode="$1") asm=()
	pass asm mcpu --mcpu
	if [[ ${flags[snippets-file]-} ]]; then
		exg-asm "${asm[@]}" -- "${flags[snippets-file]}"
		return
	fi
	pass gen mcpu --mcpu
	pass gen mattr --mattr
	pass gen opcode-name --opcode
	if [[ ${flags[opcode-index]-} == -1 ]]; then gen+=(--all); else pass gen opcode-index --opcode-index; fi
	exg-gen "${gen[@]}" | exg-asm "${asm[@]}"
}

# Applies the flags that choose among snippets, and records -min-instructions for the YAML.
choose_rows() {
	awk -F'\t' -v OFS='\t' -v most="${flags[max-configs-per-opcode]-}" \
		-v modelled_only="${flags[ignore-invalid-sched-class]-}" -v least="${flags[min-instructions]-}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0, "min_instructions"; next }
		modelled_only && $at["sched_class"] ~ /^(InvalidSchedClass|0)$/ { next }
		!most || $at["name"] != "" || ++configs[$at["opcode"]] <= most { print $0, least }'
}

check_measuring_flags() {
	local name sources=0
	[[ ${flags[opcode-index]-} != 0 ]] || unset 'flags[opcode-index]'
	for name in opcode-name opcode-index snippets-file; do
		[[ -z ${flags[$name]-} ]] || sources=$((sources + 1))
	done
	((sources == 1)) || usage_error 'give exactly one of -opcode-name, -opcode-index and -snippets-file'
	for name in min-instructions num-repetitions max-configs-per-opcode; do
		[[ ${flags[$name]-1} =~ ^0*[1-9][0-9]*$ ]] ||
			usage_error "-$name: bad value '${flags[$name]}'; give a whole number from 1"
	done
	flags[min-instructions]=${flags[min-instructions]-${flags[num-repetitions]-}}
	[[ ${flags[mcpu]:-native} == native ]] ||
		say 'note: -mcpu chooses the snippets; cpu_name is the CPU that runs them'
}

measure() {
	local run=(--mode="$1") status=0
	check_measuring_flags
	pass run min-instructions --num-repetitions
	[[ ${flags[benchmark-process-cpu]-} == -1 ]] || pass run benchmark-process-cpu --pin
	snippets "$1" | choose_rows >"$scratch/snippets.tsv"
	# When no snippet gets a value, the rows that say why are still worth writing.
	exg-run "${run[@]}" <"$scratch/snippets.tsv" >"$scratch/measured.tsv" || status=$?
	[[ -s $scratch/measured.tsv ]] || return "$status"
	exg-yaml <"$scratch/measured.tsv" >"$scratch/benchmarks.yaml"
	deliver "$scratch/benchmarks.yaml" "${flags[benchmarks-file]-}"
	return "$status"
}

analyse() {
	local csv=${flags[analysis-clusters-output-file]-} html=${flags[analysis-inconsistencies-output-file]-}
	local model=() cluster=() judge=()
	[[ ${flags[benchmarks-file]-} ]] || usage_error 'analysis needs -benchmarks-file; - is stdin'
	[[ $csv || $html ]] ||
		usage_error 'give -analysis-clusters-output-file or -analysis-inconsistencies-output-file; - is stdout'
	if [[ ${flags[analysis-override-benchmark-triple-and-cpu]-} ]]; then
		model=(--mcpu="${flags[mcpu]:-native}")
	elif [[ ${flags[mcpu]-} ]]; then
		say 'note: -mcpu is ignored without -analysis-override-benchmark-triple-and-cpu'
	fi
	pass cluster analysis-clustering --algorithm
	pass cluster analysis-clustering-epsilon --epsilon
	pass cluster analysis-numpoints --min-points
	pass cluster analysis-filter --filter
	pass judge analysis-inconsistency-epsilon --epsilon
	[[ -z ${flags[analysis-display-unstable-clusters]-} ]] || judge+=(--unstable)

	exg-yaml "${model[@]}" -- "${flags[benchmarks-file]}" >"$scratch/points.tsv"
	exg-cluster "${cluster[@]}" <"$scratch/points.tsv" >"$scratch/clusters.tsv"
	[[ -z $csv ]] || report "$csv" --format=exegesis
	[[ -z $html ]] || report "$html" --format=html "${model[@]}" "${judge[@]}"
}

# report TARGET OPTION...
report() {
	exg-report "${@:2}" <"$scratch/clusters.tsv" >"$scratch/report"
	deliver "$scratch/report" "$1"
}

parse_flags "$@"
screen_flags
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mode=${flags[mode]-}
case ${mode,,} in
latency | inverse_throughput | uops) measure "${mode,,}" ;;
analysis) analyse ;;
'') usage_error 'give -mode=latency, inverse_throughput, uops or analysis' ;;
*) usage_error "unknown mode '$mode'; use latency, inverse_throughput, uops or analysis" ;;
esac
