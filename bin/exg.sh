#!/usr/bin/env bash
# The front door: picks a pipeline of the filters that stand beside this script, and runs it.
# shellcheck disable=SC2016 # a pipeline is text, whose variables expand when it runs
set -euo pipefail

self=$(readlink -f -- "${BASH_SOURCE[0]}")
PATH=${self%/*}:$PATH

help() {
	cat <<'END'
usage: exg [-n] instruction ...
       exg [-n] [--function NAME] file ...
       exg [-n] [--function NAME] [--top N] -- program [argument ...]
       exg [-n] sweep [file]
Measures instructions, named by mnemonic or LLVM opcode; or measures and
explains the loops of assembly, objects or a running program; or sweeps the
whole CPU into a file (sweep.tsv) and shows where LLVM's model is wrong.

  -n, --dry-run    print the pipeline instead of running it
  --function NAME  only the loops of that function
  --top N          the program's N hottest loops, or the sweep's first findings
  --wait S         sit out a busy core for at most S seconds
  -h, --help       show this text
  --version        show the version

example:
  exg vpermd
  exg -- gzip -k big.txt
END
}

usage_error() {
	printf 'exg: %s\n' "$*" >&2
	exit 2
}

# quote WORD...: each after a space, as any POSIX shell reads it back.
quote() {
	local word
	for word; do
		[[ $word =~ ^[-A-Za-z0-9_./:,=+@%]+$ ]] || word="'${word//\'/\'\\\'\'}'"
		printf ' %s' "$word"
	done
}

dry_run='' words=() program=() function=() top=() wait=()

read_arguments() {
	while (($#)); do
		case $1 in
		-n | --dry-run) dry_run=1 ;;
		-h | --help) help && exit ;;
		--version) echo 'exg @VERSION@ (LLVM @LLVM_VERSION@)' && exit ;;
		--function=* | --top=* | --wait=*)
			set -- "${1%%=*}" "${1#*=}" "${@:2}"
			continue
			;;
		--function | --top | --wait)
			(($# > 1)) || usage_error "$1 needs a value"
			local -n option=${1#--}
			option+=("$1" "$2")
			shift
			;;
		--)
			(($# > 1)) || usage_error 'name a program after --'
			program=("${@:2}")
			return
			;;
		-?*) usage_error "unknown option $1; see exg --help" ;;
		*) words+=("$1") ;;
		esac
		shift
	done
}

# refuse OPTION WHAT: the option means nothing for that kind of argument.
refuse() {
	local -n given=$1
	((${#given[@]} == 0)) || usage_error "--$1 does not apply to $2"
}

look_up() {
	local word names=()
	refuse function 'an instruction'
	refuse top 'an instruction'
	for word in "${words[@]}"; do names+=(--name "$word"); done
	cat <<END
snippets=\$(exg-gen --runnable$(quote "${names[@]}")) &&
printf '%s\\n' "\$snippets" | exg-asm | exg-run$(quote "${wait[@]}") |
  exg-report --by-opcode --format table
END
}

# explain COMMAND...: the loops that the command writes go to exg-run with their own opcodes.
# Only a captured loop shows how often it meets what the probes time.
explain() {
	local command probes=''
	[[ $1 != exg-capture ]] || probes=$'\n  exg-info --probes | exg-asm'
	command=$(quote "$@")
	cat <<END
loops=\$(${command# }) &&
{ printf '%s\\n' "\$loops"
  printf '%s\\n' "\$loops" | exg-info --opcodes |
    exg-gen --shapes --opcode - | exg-asm$probes
} | exg-run$(quote "${wait[@]}") | exg-info --explain
END
}

sweep() {
	local table
	refuse function 'a sweep'
	((${#words[@]} <= 2)) || usage_error 'a sweep takes one file, to keep its table in'
	table=${words[1]:-sweep.tsv}
	[[ $table != - ]] || usage_error 'a sweep keeps its table in a file; name one'
	table=$(quote "$table")
	((${#top[@]})) || top=(--top 10)
	cat <<END
exg-gen --all | exg-asm | exg-run$(quote "${wait[@]}") --resume$table >>$table &&
exg-report --inconsistencies --format table --rank impact$(quote "${top[@]}")$table &&
printf '%s\\n' '' 'To go on with:' \\
 $(quote "  exg-report --format html$table >report.html   # every instruction and finding") \\
 $(quote "  exg-fit$table >mended.tsv   # the costs that LLVM should have") \\
 $(quote "  exg-fit --patch LLVM_DIR --top 20$table   # the same, as a patch") \\
 $(quote "  exg-info --explain --measured$table loop.s   # why a loop is slow")
END
}

# No mnemonic or opcode has a dot or a slash, so a missing file is still reported as one.
is_file() {
	[[ $1 == - || $1 == *[./]* || (-e $1 && ! -d $1) ]]
}

pick_pipeline() {
	local word files=0
	for word in "${words[@]}"; do
		! is_file "$word" || files=$((files + 1))
	done
	if ((${#program[@]})); then
		((${#words[@]} == 0)) || usage_error "'${words[0]}' stands before --; give files or a program"
		explain exg-capture "${function[@]}" "${top[@]}" -- "${program[@]}"
	elif ((${#words[@]} == 0)); then
		usage_error 'name an instruction, a file, -- and a program, or sweep; see exg --help'
	elif [[ ${words[0]} == sweep ]]; then
		sweep
	elif ((files == 0)); then
		look_up
	elif ((files == ${#words[@]})); then
		refuse top 'a file'
		explain exg-asm "${function[@]}" "${words[@]}"
	else
		usage_error 'some of those are files and some are not; give instructions or files'
	fi
}

# descendants PID: each before its own children.
descendants() {
	local status statuses
	statuses=$(grep -ls "^PPid:.$1\$" /proc/[0-9]*/status) || true
	for status in $statuses; do
		echo "${status//[^0-9]/}"
		descendants "${status//[^0-9]/}"
	done
}

# A signal sent to this shell alone would leave the pipeline running.
end_by_signal() {
	local job stages=() tries
	trap '' HUP INT TERM
	for job in $(jobs -p); do
		mapfile -t stages < <(echo "$job" && descendants "$job")
		kill -s TERM "${stages[@]}" 2>/dev/null || true
		wait "$job" 2>/dev/null || true
	done
	# The stages get a second to write their last rows.
	for ((tries = 0; tries < 20; tries++)); do
		kill -s 0 "${stages[@]}" 2>/dev/null || break
		sleep 0.05
	done
	trap - "$1"
	kill -s "$1" $$
}

read_arguments "$@"
pipeline=$(pick_pipeline)
if [[ $dry_run ]]; then
	printf '%s\n' "$pipeline"
	exit
fi
for signal in HUP INT TERM; do
	# shellcheck disable=SC2064 # the name is wanted now
	trap "end_by_signal $signal" "$signal"
done
# Only a shell that waits for a background job acts on a signal at once. Such a job would ignore
# the keyboard's signals and read nothing, so it is given both back.
env --default-signal=INT,QUIT "$BASH" -o pipefail -c "$pipeline" exg <&0 &
wait $!
