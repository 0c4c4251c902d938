#!/usr/bin/env bash
# The size of a sweep's page, and how long it takes to write, open, search and sort.
set -euo pipefail

PATH=${EXG_BIN:-build/bin}:$PATH
# shellcheck source=tests/report.bash
. "${0%/*}/../report.bash"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# sweep CPU PORTS: real snippets with made-up values, most of which disagree with the model.
sweep() {
	exg-gen --all --mcpu "$1" | exg-asm --mcpu "$1" | awk -F'\t' -v OFS='\t' -v cpu="$1" -v ports="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print $0, "value", "ports", "method", "cpu"; next }
		$at["status"] != "ok" { print $0, "", "", "", cpu; next }
		$at["mode"] == "uops" { print $0, 1 + length($1) % 2, ports, "inferred", cpu; next }
		{ print $0, 1 + length($1) % 5 + NR % 3 / 100, "", "clock", cpu }'
}

time_browser() {
	cat >>"$scratch/page.html" <<-'END'
		<script>{
		  const timed = work => {
		    const start = performance.now();
		    work();
		    document.body.offsetHeight;
		    return Math.round(performance.now() - start);
		  };
		  document.body.offsetHeight;
		  const opened = Math.round(performance.now());
		  const show = hash => timed(() => {
		    history.replaceState(null, '', hash);
		    followAddress();
		  });
		  const sorted = show('#sort=latency'), searched = show('#q=vaddps');
		  document.body.textContent =
		    `opens in ${opened} ms; a sort takes ${sorted} ms and the first search ${searched} ms`;
		}</script>
	END
	(cd "$scratch" && dump_page "file://$scratch/page.html" 2>/dev/null) | grep -o 'opens in [0-9][^<]*'
}

# bench CPU PORTS
bench() {
	sweep "$@" >"$scratch/sweep.tsv"
	for format in csv html; do
		command time -o "$scratch/time" -f '%e s and %M KiB' \
			exg-report --format $format "$scratch/sweep.tsv" >"$scratch/page.$format"
		echo "report on $1: $format written in $(<"$scratch/time")"
	done
	echo "report on $1: $(($(wc -l <"$scratch/sweep.tsv") - 1)) rows make a page of" \
		"$(($(wc -c <"$scratch/page.html") / 1024)) KiB"
	if command -v chromium >/dev/null; then
		echo "report on $1: the page $(time_browser)"
	else
		echo "report on $1: the browser is skipped, since chromium is not installed"
	fi
}

bench znver3 'FP0+FP1=1'
bench skylake-avx512 'P0+P5=1'
