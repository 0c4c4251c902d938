# What the tests of exg-asm share.
# shellcheck disable=SC2154

# lines_of LINE...: one line for each argument.
lines_of() {
	printf '%s\n' "$@"
}

# cells COLUMN LINE...: that column of what exg-asm makes of the lines, joined by spaces.
cells() {
	lines_of "${@:2}" | exg-asm 2>/dev/null | column_of "$1" | paste -sd' '
}

# refused LINE_NUMBER PATTERN LINE...: the text is bad input, with a row and a message for that line.
refused() {
	run -1 --separate-stderr exg-asm < <(lines_of "${@:3}")
	[[ $stderr == "exg-asm: stdin:$1: "*$2* ]]
	[[ $(rows_where status error <<<"$output" | column_of reason) == *": stdin:$1: "*$2* ]]
}
