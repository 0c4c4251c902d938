#!/usr/bin/env bats
# What exg says of programs with a planted cause. Only causes that cost much on any CPU are tried
# here; accuracy/planted.sh scores all.

load helpers
load patience

setup() {
	need_command jq
	cd "$BATS_TEST_TMPDIR" || return
}

# names PROGRAM CAUSE: exg must find that cause in the hottest loop, with parts that add up. Leaves
# the largest part's text in $text. A busy machine may spoil a run, so it has three.
names() {
	"${CC:-cc}" -O2 -g -pthread -o program \
		"$ROOT/tests/accuracy/planted/development/$1.c"
	for _ in 1 2 3; do
		exg --format json -- ./program slow 0.2 >answer.json 2>errors || :
		! grep -q 'cannot trace' errors || skip 'ptrace is not allowed here'
		jq 'map(select(.observed)) | first' answer.json >loop.json
		[ "$(jq -r .cause loop.json)" != "$2" ] || break
	done
	cat errors loop.json
	[ "$(jq -r .cause loop.json)" = "$2" ]
	[ "$(jq -r '.parts[0].basis' loop.json)" = "${3:-experiment}" ]
	between 0.99 "$(jq '([.parts[].cycles] | add) / .observed' loop.json)" 1.01
	text=$(jq -r '.parts[0].text' loop.json)
}

# line_of PROGRAM TEXT: the program's file, and the first line that holds the text.
line_of() {
	echo "$1.c:$(grep -nF -m1 "$2" "$ROOT/tests/accuracy/planted/development/$1.c" | cut -d: -f1)"
}

@test "a branch on random data is named, with how often it is guessed wrongly" {
	names filter mispredictions
	[[ $text == *"the branch at $(line_of filter 'if (in[i] > 0)') "*'a misprediction in '[45]?' % of the'* ]]
}

@test "a call to a random method is a misprediction, and not the cost of a call" {
	names shapes mispredictions
	[[ $text == *"target of the jump or call at $(line_of shapes 's += methods') "* ]]
	[[ $(jq -r '.parts[0].advice' loop.json) == group* ]]
}

@test "a load that no one store covers is named, with that store" {
	names pixel store-forwarding
	[[ $text == *"load at $(line_of pixel '^= pixel.all') "*"at $(line_of pixel 'part[1] =')"* ]]
}

@test "a column of a matrix conflicts in the cache's sets" {
	names columns cache-conflicts
	[[ $text == *"load at $(line_of columns 's += matrix') "*'4 KiB apart'* ]]
}

@test "a permutation misses the cache, and its set and pattern are named" {
	names cycle cache-misses
	[[ $text =~ set\ of\ (3\.9.?|4|4\.0.)\ MiB.*,\ each\ load\ waiting ]]
}

@test "the misses of a binary search wait for each other" {
	names search cache-misses
	[[ $text == *"load at $(line_of search 'p += p[n]') "*'each load waiting'* ]]
}

@test "false sharing names the line and the threads" {
	[ "$(lscpu -p=CORE | grep -v '#' | sort -u | wc -l)" -gt 1 ] && [ "$(nproc)" -gt 1 ] ||
		skip 'it needs two cores'
	names neighbours sharing
	[[ $text =~ threads\ [0-9]+\ and\ [0-9]+,\ line\ 0x[0-9a-f]+[048c]0\ \(counts ]]
}
