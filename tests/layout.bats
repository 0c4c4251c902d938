#!/usr/bin/env bats
# The shape of the source: lib/README.md's map, names of structs, and circles of calls.

load helpers

setup() {
	cd "$ROOT" || return
}

sources() {
	find "$@" -name '*.[ch]' -o -name '*.cpp' -o -name '*.S' | sort
}

# Each row of the map as "MODULE ALLOWED...", where ALLOWED is a module or one header.
map_of_modules() {
	# shellcheck disable=SC2016 # the backquotes are Markdown
	sed -n '1,/^## /s/^| `\([a-z0-9]*\)` |.*|\([^|]*\)|$/\1\2/p' lib/README.md | tr -d '`'
}

@test "the map has a row for each module, and a module includes only those above it" {
	diff <(map_of_modules | cut -d' ' -f1 | sort) <(basename -a lib/*/ | sort)
	map_of_modules | awk '
		{ for (i = 2; i <= NF; i++) { sub("/.*", "", $i); if (!($i in above)) { print $1, $i; failed = 1 } } }
		{ above[$1] }
		END { exit failed }'
}

@test "a module includes what the map says, and nothing else" {
	sources lib | xargs grep -H '^#include "' | awk -F'"' '
		NR == FNR { count = split($0, row, " "); for (i = 2; i <= count; i++) allowed[row[1] " " row[i]] = 0; next }
		{ split($1, from, "/"); split($2, to, "/"); includes++ }
		to[1] == from[2] || to[1] == "base" { next }
		(from[2] " " to[1]) in allowed { allowed[from[2] " " to[1]]++; next }
		(from[2] " " $2) in allowed { allowed[from[2] " " $2]++; next }
		{ print "not in the map: " $0; failed = 1 }
		END {
			for (edge in allowed) if (!allowed[edge]) { print "only in the map: " edge; failed = 1 }
			exit failed || !includes
		}' <(map_of_modules) -
	run ! grep -rlE '^#include <llvm(-c)?/' bin lib --exclude-dir=llvm
}

@test "no two structs, unions or enums share a name" {
	sources bin lib | xargs grep -HoE '\b(struct|union|enum) [a-zA-Z_0-9]+ \{' | awk -F'[: ]' '
		$3 in where { print $3 " is in " where[$3] " and " $1; failed = 1 }
		{ where[$3] = $1 }
		END { exit failed || !NR }'
}

@test "no files call each other in a circle" {
	cd "${EXG_BIN:-$ROOT/build/bin}/../obj" || return
	(cd "$ROOT" && sources lib) | sed '/\.h$/d; s/$/.o/' | xargs nm -Ag >"$BATS_TEST_TMPDIR/symbols"
	awk '
		{ sub(/:.*/, "", $1) }
		NR == FNR { if ($(NF - 1) ~ /^[TDBR]$/) home[$NF] = $1; next }
		$(NF - 1) == "U" && $NF in home { print $1, home[$NF] }' "$BATS_TEST_TMPDIR"/symbols{,} >"$BATS_TEST_TMPDIR/calls"
	[ -s "$BATS_TEST_TMPDIR/calls" ]
	tsort "$BATS_TEST_TMPDIR/calls" >/dev/null
}

@test "only lib/cpu knows a CPU by its name or its signature" {
	local names='"(znver[0-9]|skylake|cascadelake|icelake|tigerlake|alderlake|sapphirerapids|haswell|gracemont|goldmont)'
	local signatures='__builtin_cpu_is|GenuineIntel|AuthenticAMD|signature_(INTEL|AMD)|__(get_)?cpuid(_count)?\([01],'
	echo 'if (exg_equal(cpu, "znver3"))' | grep -E "$names"
	sources lib | grep -v ^lib/cpu/ | xargs grep -nE "$names|$signatures" |
		grep -vE '^[^:]+:[0-9]+:\s*(/?\*|.*/\*.*".*\*/)' | diff /dev/null -
	sources lib/{exec,measure,calibrate} | xargs grep -nE '\bexg_host_cpu\(|\bexg_cpu_named\(' | diff /dev/null -
}

@test "no figure for people can come out with an exponent" {
	sources bin lib | xargs grep -nE '%#?\.[1-5]g' | diff /dev/null -
}
