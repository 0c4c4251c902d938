#!/usr/bin/env bats
# exg-run --structure, against sysfs and what holds for every x86-64 core.

load helpers
load run
load patience

# within NAME LOW HIGH: that row is ok, and has such a value.
within() {
	output=$(rows_where name "$1" <"$BATS_TEST_TMPDIR/table")
	[ "$(cell status)" = ok ] && between "$2" "$(cell value)" "$3" && between 0.001 "$(cell spread)" "$3"
}

is_plausible() {
	within width 1.9 10.5 && within 'reorder buffer' 30 1000 &&
		within 'L1 cache latency' 2.9 5.2 && within 'L2 cache latency' 9 30 &&
		within 'memory latency' 100 3000 && within 'memory bandwidth' 0.3 40 &&
		within 'L1 TLB reach' 64 1024 && within misprediction 8 35 &&
		within 'failed forwarding' 8 30 && within 'page fault' 300 100000 &&
		within 'L1 cache size' 16 64 && [[ $(cell note) =~ ^(sysfs.*agrees)?$ ]]
}

@test "the core's structure is measured, and its first cache has the size that sysfs gives" {
	for _ in 1 2 3; do
		exg-run --structure --wait 20 >"$BATS_TEST_TMPDIR/table"
		! is_plausible || return 0
	done
	cat "$BATS_TEST_TMPDIR/table"
	return 1
}
