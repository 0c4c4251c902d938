# Shared by the tests of exg-report.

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
