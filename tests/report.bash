# Shared by the tests of exg-report.

# table COLUMNS ROW...: cells are separated by |.
table() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# cells NAME: that column of the CSV on stdin, on one line.
cells() {
	awk -v name="$1" '{
		for (n = 0; match($0, /^("([^"]|"")*"|[^,"]*)/); $0 = substr($0, RLENGTH + 2)) {
			cell[++n] = substr($0, 1, RLENGTH)
			if (RLENGTH == length($0)) break
		}
		if (NR == 1) { for (i = 1; i <= n; i++) if (cell[i] == name) at = i; next }
		printf "%s%s", (NR > 2 ? " " : ""), cell[at]
	}'
}

# on_terminal COMMAND...: its output on a terminal of 80 columns.
on_terminal() {
	NO_COLOR=1 script -qec "stty cols 80 -onlcr; ${*@Q}" /dev/null </dev/null
}

# fits_80_columns TEXT
fits_80_columns() {
	! grep -E '^.{81}' <<<"$1"
}

# dump_page URL [FLAG...]: the page as Chromium has it once its scripts have run. Writes to ./profile.
dump_page() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --user-data-dir=profile)
	[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
	timeout 60 chromium "${flags[@]}" "${@:2}" --dump-dom "$1"
}
