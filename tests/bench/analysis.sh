#!/usr/bin/env bash
# The analysis filters against llvm-exegesis's DBSCAN, and exg-cluster's growth with its input.
# usage: analysis.sh [peer] [SHAPE ...]    (all by default; analysis-input.c has the shapes)
set -euo pipefail

bin=${EXG_BIN:-build/bin}
PATH=$bin:$bin/../bench:$PATH
peer=${PEER:-llvm-exegesis-22}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# timed NAME COMMAND...: leaves "seconds KiB" in the file NAME.
timed() {
	command time -f '%e %M' -o "$scratch/$1" "${@:2}"
}

median_seconds() {
	for _ in 1 2 3; do
		timed run "$@" >/dev/null
		cut -d' ' -f1 "$scratch/run"
	done | sort -g | sed -n 2p
}

against_peer() {
	local yaml=$scratch/latency.yaml seconds
	if ! command -v "$peer" >/dev/null; then
		echo "analysis: skipped, since $peer is not installed"
		return
	fi
	analysis-input yaml latency 1 40000 >"$yaml"
	timed peer "$peer" -mode=analysis -benchmarks-file="$yaml" \
		-analysis-clusters-output-file="$scratch/peer.csv" &>/dev/null
	timed yaml exg-yaml "$yaml" | timed cluster exg-cluster |
		timed report exg-report --format exegesis | cmp - "$scratch/peer.csv"
	# shellcheck disable=SC2016
	seconds=$(median_seconds sh -c 'exg-yaml "$1" | exg-cluster | exg-report --format exegesis' - "$yaml")
	awk -v seconds="$seconds" '
		NR == 1 { peer_seconds = $1; peer_kib = $2; next }
		{ kib += $2 }
		END {
			printf "analysis of 40,000 records: %.1f times as fast as the peer (target 25): %.2f s against %.1f s\n",
				peer_seconds / seconds, seconds, peer_seconds
			printf "analysis of 40,000 records: %.2f of the peer'\''s memory (target under 1): %d MiB in all against %d MiB\n",
				kib / peer_kib, kib / 1024, peer_kib / 1024
		}' "$scratch"/{peer,yaml,cluster,report}
}

growth() {
	local small large
	analysis-input table "$1" "$2" 100000 >"$scratch/small.tsv"
	analysis-input table "$1" "$2" 1000000 >"$scratch/large.tsv"
	small=$(median_seconds exg-cluster "$scratch/small.tsv")
	large=$(median_seconds exg-cluster "$scratch/large.tsv")
	awk -v what="$1 points in $2-D" -v small="$small" -v large="$large" 'BEGIN {
		printf "exg-cluster, %s: 1,000,000 rows take %.1f times 100,000 (target 15): %.2f s against %.2f s\n",
			what, large / small, large, small }'
}

(($#)) || set -- peer equal measured blobs scattered cube
for part; do
	if [[ $part == peer ]]; then
		against_peer
	else
		growth "$part" 1
		growth "$part" 8
	fi
done
