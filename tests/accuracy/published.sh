#!/bin/bash
# usage: tests/accuracy/published.sh SWEEP REFERENCE_DIR
# Holds a sweep against the firm published rows for its CPU, and lists every miss.
#
# An opcode's latency is right when all its exact chains lie in the published range; if it has
# only upper bounds, the lowest must. A noisy or missing row is a miss. The published tables
# leave out idioms, high bytes and chains through memory, so those rows are not compared.
set -euo pipefail
sweep=$1

cpu=$(awk -F'\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "cpu") at = i; next }
	$at != "" { print $at; exit }' "$sweep")
published=$2/$cpu.tsv
if [ ! -f "$published" ]; then
	echo "published timings: skipped, since $published does not exist"
	exit 0
fi

awk -F'\t' -v cpu="$cpu" '
	function cell(name) { return $column[name] }
	function larger(a, b) { return a > b ? a : b }
	function off(value, low, high, floor, share) {
		return value < low - larger(floor, share * low) || value > high + larger(floor, share * high)
	}
	function row_text() {
		return " [" cell("config") (cell("config") == "" ? "" : " ") cell("value") \
			(cell("bound") == "upper" ? " upper" : "") \
			(cell("status") == "ok" ? "" : " " cell("status") " " cell("reason")) "]"
	}
	function judge_latency(op, value) {
		chains[op] = chains[op] row_text()
		if (cell("status") != "ok") {
			wrong[op] = 1
		} else if (cell("bound") == "exact") {
			exact[op] = 1
			if (off(value, low[op], high[op], 0.1, 0.03)) wrong[op] = 1
		} else if (!(op in bound) || value < bound[op]) {
			bound[op] = value
		}
	}
	function judge_throughput(op, value) {
		copies[op] = row_text()
		right[op] = cell("status") == "ok" && !off(value, rate[op], rate[op], 0.03, 0.07)
	}
	function figure(what, hits, total, target) {
		printf "%s within the published range on %s: %d of %d, %.1f %% (target %d %%)\n",
			what, cpu, hits, total, total ? 100 * hits / total : 0, target
	}

	FNR == 1 { split("", column); for (i = 1; i <= NF; i++) column[$i] = i; next }
	NR == FNR {
		if (cell("firm") != 1) next
		op = order[++count] = cell("opcode")
		if (cell("latency_min") != "") { low[op] = cell("latency_min"); high[op] = cell("latency_max") }
		if (cell("throughput") != "") rate[op] = cell("throughput")
		next
	}
	cell("variant") ~ /idiom|high-byte|same/ { next }
	{ op = cell("opcode") }
	cell("mode") == "latency" && op in low { judge_latency(op, cell("value") + 0) }
	cell("mode") == "inverse_throughput" && op in rate && !(op in copies) {
		judge_throughput(op, cell("value") + 0)
	}

	END {
		for (i = 1; i <= count; i++) {
			op = order[i]
			if (op in low) {
				latencies++
				if (!(op in exact) && (!(op in bound) || off(bound[op], low[op], high[op], 0.1, 0.03)))
					wrong[op] = 1
				if (op in wrong)
					print "miss: " op " latency, published " low[op] " to " high[op] ", measured" chains[op]
				else
					latency_hits++
			}
			if (op in rate) {
				rates++
				if (right[op])
					rate_hits++
				else
					print "miss: " op " throughput, published " rate[op] ", measured" copies[op]
			}
		}
		figure("latencies", latency_hits, latencies, 98)
		figure("throughputs", rate_hits, rates, 95)
	}' "$published" "$sweep"
