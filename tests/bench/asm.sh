#!/usr/bin/env bash
# exg-gen --all | exg-asm against the peer's sweeps that only assemble, and exg-asm's memory.
# usage: asm.sh [peer] [memory]    (both by default)
set -euo pipefail

PATH=${EXG_BIN:-build/bin}:$PATH
peer=${PEER:-llvm-exegesis-22}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# timed NAME COMMAND...: leaves "seconds KiB" in the file NAME.
timed() {
	command time -q -f '%e %M' -o "$scratch/$1" "${@:2}"
}

against_peer() {
	if ! command -v "$peer" >/dev/null; then
		echo "generate and encode: skipped, since $peer is not installed"
		return
	fi
	for mode in latency inverse_throughput; do
		timed "$mode" "$peer" -use-dummy-perf-counters -mode="$mode" -opcode-index=-1 \
			-benchmark-phase=prepare-and-assemble-snippet &>/dev/null
	done
	timed gen exg-gen --all | timed asm exg-asm >/dev/null
	awk '
		NR <= 2 { peer_seconds += $1; if ($2 > peer_kib) peer_kib = $2; next }
		{ kib += $2; if ($1 > seconds) seconds = $1 }
		END {
			printf "exg-gen --all | exg-asm: %.1f times as fast as the peer (target 10): %.2f s against %.1f s; %d MiB against %d MiB\n",
				peer_seconds / seconds, seconds, peer_seconds, kib / 1024, peer_kib / 1024
		}' "$scratch"/{latency,inverse_throughput,gen,asm}
}

memory() {
	exg-gen --all >"$scratch/sweep.s"
	timed one exg-asm <"$scratch/sweep.s" >/dev/null
	for _ in {1..10}; do cat "$scratch/sweep.s"; done | timed ten exg-asm >/dev/null
	awk '{ kib[NR] = $2 } END {
		printf "exg-asm on ten sweeps: %.2f times its memory on one (target 1): %.1f MiB against %.1f MiB\n",
			kib[2] / kib[1], kib[2] / 1024, kib[1] / 1024 }' "$scratch"/{one,ten}
}

(($#)) || set -- peer memory
for part; do
	if [[ $part == peer ]]; then
		against_peer
	else
		memory
	fi
done
