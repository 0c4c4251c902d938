#!/usr/bin/env bash
# How long a report of 150,000 rows takes to write, and a browser to open, search and sort.
set -euo pipefail

PATH=${EXG_BIN:-build/bin}:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Real snippets with made-up values, repeated. Most of them disagree with the model.
exg-gen --all --mcpu skylake | exg-asm --mcpu skylake | awk -F'\t' -v OFS='\t' '
	NR == 1 { for (i = 1; i <= NF; i++) if ($i == "status") status = i; print $0, "value", "cpu" }
	$status == "ok" { rows[count++] = $0 }
	END { for (i = 0; i < 150000; i++) print rows[i % count], 1 + i % count % 5, "skylake" }
' >"$scratch/rows.tsv"

for format in csv html; do
	command time -o "$scratch/time" -f '%e s and %M KiB' \
		exg-report --format $format "$scratch/rows.tsv" >"$scratch/report.$format"
	echo "report of 150,000 rows: $format written in $(<"$scratch/time")"
done

if ! command -v chromium >/dev/null; then
	echo 'report in a browser: skipped, since chromium is not installed'
	exit 0
fi
cat >>"$scratch/report.html" <<'END'
<script>{
  const opened = performance.now();
  const timed = work => { const start = performance.now(); work(); return performance.now() - start; };
  const searched = timed(() => { search.value = 'vaddps model-low'; update(); });
  const sorted = timed(() => { search.value = ''; sortRows(4); });
  document.body.textContent = `report in a browser: ${rows.length} rows open in ${opened | 0} ms, ` +
    `a search takes ${searched | 0} ms and a sort ${sorted | 0} ms`;
}</script>
END
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync --user-data-dir="$scratch/profile")
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
chromium "${flags[@]}" --dump-dom "file://$scratch/report.html" 2>/dev/null |
	grep -o 'report in a browser[^<]*'
