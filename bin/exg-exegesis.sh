#!/usr/bin/env bash
# Runs llvm-exegesis's command line as a pipeline of the filters that stand beside this script.
set -euo pipefail

self=$(readlink -f -- "${BASH_SOURCE[0]}")
PATH=${self%/*}:$PATH

help() {
	cat <<'END'
usage: exg-exegesis -mode=MODE [options]
Takes llvm-exegesis's command line, and writes its YAML and CSV and exg's HTML.
A flag has one dash or two, and its value follows = or a space.

  --mode latency|inverse_throughput|uops|analysis
  --benchmarks-file F                       the YAML to write or to analyse
  --opcode-name A,B                         measure these opcodes,
  --opcode-index N                          or this one (-1 for all),
  --snippets-file F                         or this assembly
  --benchmark-phase P, --skip-measurements  write the snippets, and run nothing
  --random-generator-seed N                 the snippets are the same for any N
  --min-instructions, --num-repetitions N   at least N instructions in a sample
  --max-configs-per-opcode N                keep an opcode's first N snippets
  --mcpu CPU, --mattr +A,-B                 choose snippets for this CPU
  --benchmark-process-cpu N                 measure on this core
  --ignore-invalid-sched-class              leave out opcodes without a class
  --analysis-clusters-output-file F         write the CSV; - is stdout
  --analysis-inconsistencies-output-file F  write the HTML
  --analysis-clustering dbscan|naive        how to cluster
  --analysis-clustering-epsilon E           points within E are neighbours
  --analysis-numpoints N                    a dense point has N neighbours
  --analysis-filter all|reg-only|mem-only   which forms to keep
  --analysis-inconsistency-epsilon E        values within E match the model
  --analysis-display-unstable-clusters      show repeats that disagree
  --analysis-override-benchmark-triple-and-cpu
  -h, --help                                show this text
  --version                                 show the version

example:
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
	result-aggregation-mode random-generator-seed validation-counter x86-lbr-sample-period \
	analysis-filter analysis-{clusters,inconsistencies}-output-file \
	analysis-{clustering,numpoints} analysis-{clustering,inconsistency}-epsilon; do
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

choose_phase() {
	phase=${flags[benchmark-phase]-measure}
	case $phase in
	prepare-snippet | prepare-and-assemble-snippet | assemble-measured-code | dry-run-measurement) ;;
	measure) [[ -z ${flags[skip-measurements]-} ]] || phase=assemble-measured-code ;;
	*) usage_error "-benchmark-phase: unknown value '$phase'; use prepare-snippet," \
		'prepare-and-assemble-snippet, assemble-measured-code, dry-run-measurement or measure' ;;
	esac
}

# Notes the flags that mean nothing here, and refuses those that would change the result.
screen_flags() {
	local name why
	for name in "${!flags[@]}"; do
		case $name=${flags[$name]} in
		x86-lbr-sample-period=0) continue ;;
		mtriple=x86_64* | mtriple=amd64* | march=x86[-_]64)
			[[ $phase == measure ]] || continue
			why='exg is for x86-64 alone'
			;;
		repetition-mode=* | loop-body-size=*) why='exg-run chooses how to repeat a snippet' ;;
		benchmark-repeat-count=* | result-aggregation-mode=min) why='exg-run samples until a value settles' ;;
		execution-mode=*) why='snippets always run in a worker process' ;;
		measurements-print-progress=*) why='progress shows whenever stderr is a terminal' ;;
		use-dummy-perf-counters=*) why='exg measures real values without counters' ;;
		mtriple=* | march=*) cannot_honour "$name" 'exg is for x86-64 alone' ;;
		dump-object-to-disk=*)
			[[ $phase != prepare-* ]] || continue # llvm-exegesis dumps nothing then
			cannot_honour "$name" 'the code is in the hex column of exg-gen | exg-asm'
			;;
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

# stage COMMAND...: bash runs a trap during `wait`, but not during a command in the foreground.
stage() {
	"$@" <&0 &
	wait $!
}

# stop SIGNAL: ends the running stage, and then this script by the same signal.
stop() {
	local job
	for job in $(jobs -p); do kill "$job" 2>/dev/null || :; done
	wait
	rm -rf "$scratch" ${draft:+"$draft"}
	trap - "$1" EXIT
	kill -s "$1" $$
}

# check_target FILE: fails now if it would fail after the work, and leaves the file as it is.
check_target() {
	local why='Permission denied'
	if [[ ${1:--} == - || (-w $1 && ! -f $1 && ! -d $1) ]]; then
		return
	elif [[ -e $1 || -L $1 ]]; then
		[[ -p $1 ]] || ! why=$({ true >>"$1"; } 2>&1) || return 0
	elif why=$({ true >"$1"; } 2>&1); then
		rm -- "$1"
		return
	fi
	say "$1: cannot write: ${why##*: }"
	exit 1
}

# deliver FILE TARGET: a file is replaced only by a whole one, which is written beside it first.
deliver() {
	local target
	if [[ ${2:--} == - ]]; then
		stage cat -- "$1"
	elif [[ -e $2 && ! -f $2 || $2 == /dev/std* || $2 == /dev/fd/* ]]; then
		stage cat -- "$1" >"$2"
	else
		target=$(readlink -f -- "$2")
		draft=$(mktemp -- "$target.XXXXXX")
		stage cat -- "$1" >"$draft" || {
			say "$2: cannot write it whole; it is left as it was"
			exit 1
		}
		[[ -e $target ]] || : >"$target"
		chmod --reference="$target" -- "$draft"
		mv -f -- "$draft" "$target"
	fi
}

# encode MODE [FEATURES]: writes encoded.tsv.
encode() {
	local gen=(--mode="$1") asm=() features=${2-}${flags[mattr]-} source=${flags[snippets-file]-}
	pass asm mcpu --mcpu
	if [[ -z $source ]]; then
		pass gen mcpu --mcpu
		pass gen opcode-name --opcode
		[[ -z $features ]] || gen+=(--mattr="${features%,}")
		if [[ ${flags[opcode-index]-} == -1 ]]; then gen+=(--all); else pass gen opcode-index --opcode-index; fi
		source=$scratch/snippets.s
		stage exg-gen "${gen[@]}" >"$source"
	fi
	stage exg-asm "${asm[@]}" -- "$source" >"$scratch/encoded.tsv"
}

# Applies the flags that choose among snippets, and records -min-instructions for the YAML.
choose_rows() {
	awk -F'\t' -v OFS='\t' -v most="${flags[max-configs-per-opcode]-}" \
		-v modelled_only="${flags[ignore-invalid-sched-class]-}" -v least="${flags[min-instructions]-}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0, "min_instructions"; next }
		modelled_only && $at["sched_class"] ~ /^(InvalidSchedClass|0)$/ { next }
		!most || $at["name"] != "" || ++configs[$at["opcode"]] <= most { print $0, least }' \
		"$scratch/encoded.tsv" >"$scratch/chosen.tsv"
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
	[[ ${flags[random-generator-seed]-0} =~ ^([0-9]+|0x[[:xdigit:]]+)$ ]] ||
		usage_error "-random-generator-seed: bad value '${flags[random-generator-seed]}'; give a whole number"
	check_target "${flags[benchmarks-file]-}"
}

measure() {
	local run=(--mode="$1") status=0
	[[ ${flags[mcpu]:-native} == native ]] ||
		say 'note: -mcpu chooses the snippets; cpu_name is the CPU that runs them'
	pass run min-instructions --num-repetitions
	[[ ${flags[benchmark-process-cpu]-} == -1 ]] || pass run benchmark-process-cpu --pin
	encode "$1"
	choose_rows
	# When no snippet gets a value, the rows that say why are still worth writing.
	stage exg-run "${run[@]}" <"$scratch/chosen.tsv" >"$scratch/measured.tsv" || status=$?
	[[ -s $scratch/measured.tsv ]] || return "$status"
	stage exg-yaml <"$scratch/measured.tsv" >"$scratch/benchmarks.yaml"
	deliver "$scratch/benchmarks.yaml" "${flags[benchmarks-file]-}"
	return "$status"
}

# The features whose lack made exg-gen skip opcodes, as "+fma4,+xop,".
lacking_features() {
	local feature
	sed -n 's/.*\tunsupported: needs \([a-z0-9.-]*\)\t.*/\1/p' "$scratch/encoded.tsv" | sort -u |
		while read -r feature; do
			# LLVM keeps the opcodes of some features that it has dropped.
			! exg-gen --mattr="+$feature" --opcode=NOOP >/dev/null 2>&1 || printf '+%s,' "$feature"
		done
}

# Makes the chosen rows read as llvm-exegesis's documents do when it runs nothing. Like it, this
# lists an opcode that may not be run, names one that cannot be repeated, and fails on bad assembly.
mark_unmeasured() {
	CPU=${flags[mcpu]:-native} TRIPLE=${flags[mtriple]:-native} awk -F'\t' -v OFS='\t' -v mode="$1" -v phase="$phase" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0, "value", "cpu", "triple"; next }
		$at["status"] == "error" && $at["name"] != "" {
			print "exg-exegesis: " $at["name"] ": " $at["reason"] >"/dev/stderr"
			exit 1
		}
		$at["status"] != "ok" && $at["reason"] !~ /^privileged/ {
			print $at["opcode"] ": unsupported opcode (" $at["reason"] ")" >"/dev/stderr"
			next
		}
		{
			$at["mode"] = mode
			$at["name"] = $at["config"] = $at["bound"] = ""
			$at["status"] = "ok"
			$at["reason"] = phase == "dry-run-measurement" ? "unmeasured: a dry run" : "imported: actual measurements skipped."
			if (phase == "prepare-snippet") $at["hex"] = ""
			print $0, "", ENVIRON["CPU"], ENVIRON["TRIPLE"]
		}' "$scratch/chosen.tsv" >"$scratch/unmeasured.tsv"
}

# The phases before measuring. They have llvm-exegesis's defaults, and any feature is allowed.
prepare() {
	local lacking features=''
	flags[min-instructions]=${flags[min-instructions]:-10000}
	flags[max-configs-per-opcode]=${flags[max-configs-per-opcode]-1}
	encode "$1"
	# A refusal names one feature, and an opcode may need another.
	while lacking=$(lacking_features) && [[ $features != *"$lacking"* ]]; do
		features+=$lacking
		encode "$1" "$features"
	done
	choose_rows
	mark_unmeasured "$1"
	: >"$scratch/benchmarks.yaml"
	(($(wc -l <"$scratch/unmeasured.tsv") == 1)) ||
		stage exg-yaml <"$scratch/unmeasured.tsv" >"$scratch/benchmarks.yaml"
	# llvm-exegesis writes a register's value without leading zeros.
	sed -i "s/^\(    - '[A-Z0-9]*=0x\)0*\([0-9A-F]\)/\1\2/" "$scratch/benchmarks.yaml"
	deliver "$scratch/benchmarks.yaml" "${flags[benchmarks-file]-}"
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

	check_target "$csv"
	check_target "$html"
	stage exg-yaml "${model[@]}" -- "${flags[benchmarks-file]}" >"$scratch/points.tsv"
	stage exg-cluster "${cluster[@]}" <"$scratch/points.tsv" >"$scratch/clusters.tsv"
	[[ -z $csv ]] || report "$csv" --format=exegesis
	[[ -z $html ]] || report "$html" --format=html "${model[@]}" "${judge[@]}"
}

# report TARGET OPTION...
report() {
	stage exg-report "${@:2}" <"$scratch/clusters.tsv" >"$scratch/report"
	deliver "$scratch/report" "$1"
}

parse_flags "$@"
choose_phase
screen_flags
scratch=$(mktemp -d) draft=''
trap 'rm -rf "$scratch" ${draft:+"$draft"}' EXIT
trap 'stop HUP' HUP
trap 'stop INT' INT
trap 'stop TERM' TERM

mode=${flags[mode]-}
case ${mode,,} in
latency | inverse_throughput | uops)
	check_measuring_flags
	if [[ $phase == measure ]]; then measure "${mode,,}"; else prepare "${mode,,}"; fi
	;;
analysis) analyse ;;
'') usage_error 'give -mode=latency, inverse_throughput, uops or analysis' ;;
*) usage_error "unknown mode '$mode'; use latency, inverse_throughput, uops or analysis" ;;
esac
