#!/bin/bash
# usage: [PROGRAMS='NAME...'] [RUNS=5] tests/accuracy/capture-programs.sh WORK_DIR
# Runs exg on real programs: how much of each run is timed and explained, whether the runs agree on
# the hottest loop and its time, whether the shares agree with perf's, and how long exg takes.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$(cd "${EXG_BIN:-build/bin}" && pwd):$PATH
mkdir -p "$1"
cd "$1"
export LC_ALL=C
[ -s text ] || awk -v lines=200000 -f "$here/capture-live/text.awk" >text
head -c 1500000 text >short

# Each works for about a second. Its output goes to a file, since grep skips work for /dev/null.
set_command() {
	# shellcheck disable=SC2016
	case $1 in
	gzip) command=(gzip -c text) ;;
	xz) command=(xz -T1 -c short) ;;
	zstd) command=(zstd -q -9 --single-thread -c text) ;;
	bzip2) command=(bzip2 -c text) ;;
	sort) command=(sort --parallel=1 -k2 text text text text) ;;
	grep) command=(grep -cE '[a-e]+t[a-z]*.h[a-z]+s$' text text text text text text text text text text) ;;
	perl) command=(perl -ne '$n{$_}++ for split' text) ;;
	python3) command=("$(python3 -c 'import sys; print(sys.executable)')" -c '
n = {}
for line in open("text"):
    for word in line.split():
        n[word] = n.get(word, 0) + 1') ;;
	esac
}

seconds_of() {
	local TIMEFORMAT=%R
	{ time "$@" >output 2>errors; } 2>&1
}

# Without address randomization, exg and perf see the same addresses.
explain() {
	setarch -R exg --format tsv --save "$1.rows" -- sh -c 'exec "$@" >output' sh "${command[@]}" >"$1.answer"
}

# The largest difference in points between a row's share and perf's. Each of perf's samples goes to
# the rows that have exg's samples in the same 16 bytes of code, or else in the same 256 or 4,096.
off_from_perf() {
	setarch -R perf record -q -e cpu-clock --user-regs=ip -o perf.data -- "${command[@]}" >output 2>&1 &&
		perf script -i perf.data -F uregs 2>/dev/null | awk -F'\t' '
		function block(hex, digits) { return digits ":" substr(hex, 1, length(hex) - digits) }
		/^#/ { next }
		!headed++ { for (i = 1; i <= NF; i++) at[$i] = i; next }
		NR == FNR && $at["kind"] {
			off[++rows] = $at["share"]
			for (i = split($at["samples"], samples, " "); i; i--)
				for (digits = split(samples[i], field, ",") ? 3 : 0; digits; digits--) {
					mine[rows, block(field[1], digits)] += $at["share"] * field[2]
					all[block(field[1], digits)] += $at["share"] * field[2]
				}
		}
		NR > FNR && sub(/.*IP:0x/, "") {
			sub(/ .*/, "")
			for (digits = 1; digits < 3 && !all[block($0, digits)];)
				digits++
			seen[block($0, digits)]++
			count++
		}
		END {
			for (row = 1; row <= rows; row++) {
				for (key in seen)
					off[row] -= all[key] ? seen[key] / count * mine[row, key] / all[key] : 0
				worst = off[row] > worst ? off[row] : -off[row] > worst ? -off[row] : worst
			}
			printf "%.1f\n", 100 * worst
		}' "$1" -
}

for name in ${PROGRAMS:-gzip xz zstd bzip2 sort grep perl python3}; do
	if ! command -v "$name" >/dev/null; then
		echo "real programs: $name skipped, since it is not installed" >&2
		continue
	fi
	set_command "$name"
	alone=$(seconds_of "${command[@]}")
	for run in $(seq "${RUNS:-5}"); do
		printf '%s %s %s ' "$name" "$alone" "$(seconds_of explain "$name.$run")"
		awk -F'\t' '
			/^#/ { next }
			!headed[FILENAME]++ { for (i = 1; i <= NF; i++) at[$i] = i; next }
			NR == FNR { covered += $at["observed"] && $at["cause"] ? $at["share"] : 0; next }
			!hottest && $at["kind"] == "loop" {
				hottest = $at["name"] " " $at["observed"] + 0 " " $at["nanoseconds"] / $at["run_seconds"]
			}
			END { printf "%s %s ", covered + 0, hottest ? hottest : "none 0 0" }' "$name.$run".{answer,rows}
		((run == 1)) && off_from_perf "$name.1.rows" || echo
	done
done | tee runs | awk '
	function median(values, name,  i, j, below) {
		for (i = 1; i <= runs[name]; i++) {
			for (below = j = 0; j++ < runs[name];)
				below += values[name, j] < values[name, i] || (values[name, j] == values[name, i] && j < i)
			if (below == int(runs[name] / 2))
				return values[name, i]
		}
	}
	# The furthest that a run lies from the median, in per cent.
	function scatter(values, name,  middle, i, off, most) {
		if (!(middle = median(values, name)))
			return 100
		for (i = 1; i <= runs[name]; i++) {
			off = values[name, i] / middle - 1
			most = off > most ? off : -off > most ? -off : most
		}
		return 100 * most
	}
	{
		if (!runs[$1]++) {
			names[++count] = $1
			hottest[$1] = $5
			off[$1] = $8
		}
		same[$1] += $5 == hottest[$1]
		added[$1, runs[$1]] = $3 - $2
		covered[$1, runs[$1]] = 100 * $4
		cycles[$1, runs[$1]] = $6
		relative[$1, runs[$1]] = $7
	}
	END {
		print "real programs: targets: 70 % explained; one hottest loop, its times within 15 %; shares within 5 points; 3 s added"
		for (i = 1; i <= count; i++) {
			name = names[i]
			printf "real programs: %-7s %2.0f %% explained; hottest in %d of %d, within %2.0f %% (%2.0f %% as a part of the run); %s; %.1f s added\n",
				name, median(covered, name), same[name], runs[name], scatter(cycles, name), scatter(relative, name),
				off[name] == "" ? "perf did not run" : "shares within " off[name], median(added, name)
			missed += median(covered, name) < 70 || same[name] < runs[name] || scatter(cycles, name) > 15 ||
				off[name] > 5 || median(added, name) > 3
		}
		exit missed > 0
	}'
