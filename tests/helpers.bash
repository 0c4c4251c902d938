# Loaded by every .bats file: puts the built tools on PATH and gives the shared helpers.
bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
SHARED=${EXG_SHARED:-$ROOT/../shared}
PATH=${EXG_BIN:-$ROOT/build/bin}:$PATH

# column_of NAME: that column of the table on stdin, one cell a line.
column_of() {
	awk -F'\t' -v name="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1; next }
		{ print $at }'
}

# rows_where NAME VALUE: the header, and the rows that have VALUE in that column.
rows_where() {
	awk -F'\t' -v name="$1" -v value="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; print; next }
		$at == value'
}

# between LOW VALUE HIGH
between() {
	awk -v low="$1" -v value="$2" -v high="$3" \
		'BEGIN { exit !(value ~ /^-?[0-9.]+$/ && value + 0 >= low && value + 0 <= high) }' || {
		echo "'$2' is not between $1 and $3" >&2
		return 1
	}
}

need_shared() {
	[ -e "$SHARED/$1" ] || skip "../shared/$1 is missing"
}

need_command() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_cpu_flag() {
	grep -qw "$1" /proc/cpuinfo || skip "this CPU lacks $1"
}

# For tests that compare with LLVM 22's own tools or data.
need_llvm_22() {
	[[ $(exg-cluster --version) == *'LLVM 22.'* ]] || skip "built with another LLVM than 22"
}
