#!/bin/bash
# usage: [KERNELS='NAME...'] [BUILDS='gcc-O2...'] tests/accuracy/capture.sh WORK_DIR
# Captures and measures each kernel, and holds the value against the kernel's own clock.
# Leaves WORK_DIR/measured.tsv: the rows without their memory, with the columns build and truth.
set -euo pipefail
PATH=${EXG_BIN:-build/bin}:$PATH
sources=$(dirname "$0")/capture
work=$1
mkdir -p "$work"
: >"$work/measured.tsv"

# measure BUILD KERNEL BEFORE. The truth is the lower of two timings that lie many seconds apart,
# since one may fall in a busy spell.
measure() {
	local program=$work/$1 before=$3 after first=1
	[ ! -s "$work/measured.tsv" ] || first=0
	exg-capture --function "$2" --top 1 -- "$program" "$2" 0.05 >"$work/captured.tsv" || return 0
	exg-run "$work/captured.tsv" >"$work/row.tsv" 2>/dev/null
	after=$("$program" "$2" 0.1 time)
	awk -F'\t' -v OFS='\t' -v build="$1" -v truths="$before $after" -v first="$first" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; if (first) print $0, "build", "truth"; next }
		{
			split(truths, timed, " ")
			elements = timed[2] ? $at["stride"] / timed[2] : 1
			$at["loop"] = ""
			print $0, build, elements * (timed[1] < timed[3] ? timed[1] : timed[3])
		}' "$work/row.tsv" >>"$work/measured.tsv"
}

tried=0
for build in ${BUILDS:-gcc-O2 gcc-O3 clang-O2 clang-O3}; do
	if ! command -v "${build%-*}" >/dev/null; then
		echo "captured kernels: $build skipped, since ${build%-*} is not installed"
		continue
	fi
	program=$work/$build
	"${build%-*}" "-${build##*-}" -g -fno-math-errno -o "$program" "$sources"/*.c -lm
	for kernel in ${KERNELS:-$("$program")}; do
		echo "$kernel $("$program" "$kernel" 0.1 time)"
	done >"$work/timings"
	while read -r kernel timing; do
		measure "$build" "$kernel" "$timing" </dev/null
		tried=$((tried + 1))
	done <"$work/timings"
done
[ "$tried" -gt 0 ] || exit 0

awk -F'\t' -v tried="$tried" '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	{ kernel = $at["function"] " " $at["build"] }
	$at["status"] != "ok" || !$at["truth"] {
		print "kernel not judged: " kernel ": " ($at["reason"] == "" ? "no stride" : $at["reason"])
		next
	}
	{
		error = $at["value"] / $at["truth"] - 1
		error = error < 0 ? -error : error
		errors += error
		valued++
		within += error <= 0.1
		if (error > 0.1)
			printf "kernel off: %s: %s (%s) for %.2f\n", kernel, $at["value"], $at["bound"], $at["truth"]
	}
	END {
		printf "captured kernels within 10 %% of their own clock: %d of %d, %.1f %% (target 90 %%)\n",
			within, tried, 100 * within / tried
		printf "mean error of captured kernels: %.1f %% (target under 5 %%)\n",
			valued ? 100 * errors / valued : 100
	}' "$work/measured.tsv"
