#!/bin/bash
# The measuring filters against llvm-exegesis with dummy counters, and their memory on long input.
# usage: [OPCODES=A,B] sweep.sh [one] [sweep] [encode] [memory]    (all by default)
set -euo pipefail

PATH=${EXG_BIN:-build/bin}:$PATH
peer=${PEER:-llvm-exegesis-22}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

ours=(--all) theirs=(-opcode-index=-1)
[ -z "${OPCODES:-}" ] || ours=(--opcode "$OPCODES") theirs=(-opcode-name="$OPCODES")

# Each part times one of these pairs of functions. A command under `stage` leaves its peak memory.
stage() {
	"${measured[@]}" "$@"
}

run_peer() {
	stage "$peer" -use-dummy-perf-counters "$@"
}

ours_one() {
	stage exg-gen --opcode ADD32rr | stage exg-asm | stage exg-run --mode latency |
		stage exg-cluster -e 0.1 | stage exg-report
}

theirs_one() {
	run_peer -mode=latency -opcode-name=ADD32rr
}

ours_sweep() {
	stage exg-gen "${ours[@]}" | stage exg-asm | stage exg-run
}

theirs_sweep() {
	run_peer "${theirs[@]}" -mode=latency -repetition-mode=loop
	run_peer "${theirs[@]}" -mode=inverse_throughput -repetition-mode=loop
}

ours_encode() {
	stage exg-gen "${ours[@]}" | stage exg-asm
}

theirs_encode() {
	run_peer "${theirs[@]}" -mode=latency -benchmark-phase=prepare-and-assemble-snippet
	run_peer "${theirs[@]}" -mode=inverse_throughput -benchmark-phase=prepare-and-assemble-snippet
}

# microseconds FUNCTION
microseconds() {
	local start=${EPOCHREALTIME/[.,]/}
	"$1" >/dev/null 2>"$scratch/messages" || {
		echo "$1 failed: $(tail -n 1 "$scratch/messages")" >&2
		return 1
	}
	echo $((${EPOCHREALTIME/[.,]/} - start))
}

# cost FUNCTION RUNS: the median time, then each process's peak memory in KiB.
cost() {
	local run
	: >"$scratch/peaks"
	measured=(time -f %M -a -o "$scratch/peaks")
	microseconds "$1" >"$scratch/times"
	measured=()
	for ((run = 1; run < $2; run++)); do
		microseconds "$1" >>"$scratch/times"
	done
	sort -n "$scratch/times" | sed -n "$((($2 + 1) / 2))p"
	cat "$scratch/peaks"
}

# against_peer PART RUNS TITLE TARGET
against_peer() {
	if ! command -v "$peer" >/dev/null; then
		echo "$3: skipped, since $peer is not installed"
		return
	fi
	cost "ours_$1" "$2" >"$scratch/ours"
	cost "theirs_$1" "$2" >"$scratch/theirs"
	awk -v title="$3" -v target="$4" '
		FNR == 1 { seconds[++side] = $1 / 1e6; next }
		side == 1 { ours += $1 }
		side == 2 && $1 > theirs { theirs = $1 }
		END {
			printf "%s: %.1f times as fast as the peer (target %s): ", title,
				seconds[2] / seconds[1], target
			printf "%.3g s and %d MiB in all, against %.3g s and %d MiB\n",
				seconds[1], ours / 1024, seconds[2], theirs / 1024
		}' "$scratch/ours" "$scratch/theirs"
}

# peaks SWEEPS: leaves each filter's peak memory, on input of that length, in the file TOOL.SWEEPS.
peaks() {
	local sweep
	for ((sweep = 0; sweep < $1; sweep++)); do
		exg-gen "${ours[@]}" --list
	done >"$scratch/names"
	command time -f %M -o "$scratch/exg-gen.$1" \
		exg-gen --opcode - --mode latency,throughput <"$scratch/names" >/dev/null
	for ((sweep = 0; sweep < $1; sweep++)); do
		exg-gen "${ours[@]}" --mode latency,throughput
	done | command time -f %M -o "$scratch/exg-asm.$1" exg-asm |
		command time -f %M -o "$scratch/exg-run.$1" exg-run --wait 0 >/dev/null 2>&1
}

memory() {
	local tool
	peaks 1
	peaks 10
	for tool in exg-gen exg-asm exg-run; do
		awk -v tool="$tool" '{ kib[NR] = $1 } END {
			printf "memory of %s: ten sweeps take %.2f times that of one (target 1): ", tool,
				kib[2] / kib[1]
			printf "%.1f MiB against %.1f MiB\n", kib[2] / 1024, kib[1] / 1024
		}' "$scratch/$tool.1" "$scratch/$tool.10"
	done
}

(($#)) || set -- one sweep encode memory
for part; do
	case $part in
	one) against_peer one 21 'one opcode through five filters' 2 ;;
	sweep) against_peer sweep 1 "all three modes of every opcode, against the peer's two" 7 ;;
	encode) against_peer encode 1 'generating and encoding every opcode' 10 ;;
	memory) memory ;;
	*)
		echo "usage: sweep.sh [one] [sweep] [encode] [memory]" >&2
		exit 2
		;;
	esac
done
