#!/bin/bash
# usage: tests/accuracy/published.sh SWEEP REFERENCE_DIR
# Holds a sweep against the published rows for its CPU, firm or not, and lists every miss.
#
# An opcode's latency is right when all its exact chains lie in the published range; if it has
# only upper bounds, the lowest must. A noisy row is a miss. So is a missing or skipped one, if the
# published row is firm; the others include what only a kernel may run. The published tables
# leave out idioms, high bytes and pointer chasing, so those rows are not compared.
#
# Every missed throughput is timed again by second-opinion.sh. If that agrees with exg and not with
# the table, this machine differs from the published one, and the miss is called confirmed.
set -euo pipefail
sweep=$1

cpu=$(awk -F'\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "cpu") at = i; next }
	$at != "" { print $at; exit }' "$sweep")
published=$2/$cpu.tsv
if [ ! -f "$published" ]; then
	echo "published timings: skipped, since $published does not exist"
	exit 0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# judge OPINIONS: prints the misses and figures, and leaves the missed throughputs in $work/missed.
judge() {
	awk -F'\t' -v cpu="$cpu" -v opinions="$1" -v missed="$work/missed" '
	function cell(name) { return $column[name] }
	function larger(a, b) { return a > b ? a : b }
	function off(value, low, high, floor, share) {
		return value < low - larger(floor, share * low) || value > high + larger(floor, share * high)
	}
	function off_latency(value, op) { return off(value, low[op], high[op], 0.1, 0.03) }
	function off_rate(value, rate) { return off(value, rate, rate, 0.03, 0.07) }
	function row_text() {
		return " [" cell("config") (cell("config") == "" ? "" : " ") cell("value") \
			(cell("bound") == "upper" ? " upper" : "") \
			(cell("status") == "ok" ? "" : " " cell("status") " " cell("reason")) "]"
	}
	function add_chain(op, value) {
		chains[op] = chains[op] row_text()
		if (cell("status") != "ok") {
			wrong[op] = 1
		} else if (cell("bound") == "exact") {
			exact[op] = 1
			if (off_latency(value, op)) wrong[op] = 1
		} else if (!(op in bound) || value < bound[op]) {
			bound[op] = value
		}
	}
	function miss(kind, op, text) { print "miss" (kind == "firm" ? "" : ", not firm") ": " op " " text }
	function judge_latency(op, kind) {
		latencies[kind]++
		if (op in wrong || (!(op in exact) && (!(op in bound) || off_latency(bound[op], op))))
			miss(kind, op, "latency, published " low[op] " to " high[op] ", measured" chains[op])
		else
			latency_hits[kind]++
	}
	function judge_throughput(op, kind,   text) {
		rates[kind]++
		if (op in measured && !off_rate(measured[op], rate[op])) {
			rate_hits[kind]++
			return
		}
		text = "throughput, published " rate[op] ", measured" copies[op]
		if (op in measured) print op "\t" example[op] >missed
		if (op in second) text = text ", second opinion " second[op]
		if (op in second && !off_rate(measured[op], second[op]) && off_rate(second[op], rate[op])) {
			confirmed[kind]++
			text = text ": confirmed"
		}
		miss(kind, op, text)
	}
	function figure(what, hits, total, target) {
		printf "%s on %s: %d of %d, %.1f %%%s\n", what, cpu, hits, total,
			total ? 100 * hits / total : 0, target ? " (target " target " %)" : ""
	}

	BEGIN {
		printf "" >missed
		while ((getline <opinions) > 0) second[$1] = $2 + 0
	}
	FNR == 1 { split("", column); for (i = 1; i <= NF; i++) column[$i] = i; next }
	NR == FNR {
		op = order[++count] = cell("opcode")
		kinds[op] = cell("firm") == 1 ? "firm" : "other"
		example[op] = cell("example")
		if (cell("latency_min") != "") { low[op] = cell("latency_min"); high[op] = cell("latency_max") }
		if (cell("throughput") != "") rate[op] = cell("throughput")
		next
	}
	{ op = cell("opcode") }
	!(op in kinds) || cell("variant") ~ /idiom|high-byte|same|chase/ { next }
	cell("status") == "skipped" && kinds[op] != "firm" { next }
	cell("mode") == "latency" && op in low { add_chain(op, cell("value") + 0) }
	cell("mode") == "inverse_throughput" && op in rate && !(op in copies) {
		copies[op] = row_text()
		if (cell("status") == "ok") measured[op] = cell("value") + 0
	}

	END {
		for (i = 1; i <= count; i++) {
			op = order[i]
			if (op in low && (kinds[op] == "firm" || op in chains)) judge_latency(op, kinds[op])
			if (op in rate && (kinds[op] == "firm" || op in copies)) judge_throughput(op, kinds[op])
		}
		figure("latencies within the published range", latency_hits["firm"], latencies["firm"], 98)
		figure("throughputs within the published range", rate_hits["firm"], rates["firm"], 98)
		figure("latencies that are not firm, within the range", latency_hits["other"], latencies["other"])
		figure("throughputs that are not firm, within the range", rate_hits["other"], rates["other"])
		figure("the same without the " confirmed["other"] + 0 " confirmed misses",
			rate_hits["other"], rates["other"] - confirmed["other"], 95)
	}' "$published" "$sweep"
}

judge /dev/null >/dev/null
"$(dirname "$0")/second-opinion.sh" <"$work/missed" >"$work/opinions" ||
	echo "the second opinion failed, so no miss is confirmed"
judge "$work/opinions"
