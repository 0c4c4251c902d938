# Typed rows for the tests of verdicts and of the fit, which measure nothing.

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

# verdicts CPU COLUMNS ROW...
verdicts() {
	table "${@:2}" | exg-report --mcpu "$1" | cells verdict
}

# loop COLUMNS CELLS INSTRUCTION...: hand-written code, as if measured.
loop() {
	paste <(printf '%s\n' "${@:3}" | exg-asm | column_of hex | sed '1i hex') \
		<(table "name|mode|$1" "loop|throughput|$2")
}

# load_from SCALE INDEX
load_from() {
	echo "MOV64rm RAX RDI i_0x$1 $2 i_0x0 %noreg"
}

ROUND_TRIP='unit:2:1:660f6ec0660f7ec0'

# round_trips CYCLES: movd from a vector register and movd to one, each closed by the other.
round_trips() {
	local out='MOVPDI2DIrr EAX XMM0' back='MOVDI2PDIrr XMM0 EAX' cells="latency|src1|dst|$(($1 - 1))|upper|$ROUND_TRIP"
	table 'opcode|mode|src|dst|value|bound|helpers|insts' "MOVPDI2DIrr|$cells|$out; $back" "MOVDI2PDIrr|$cells|$back; $out"
}
