# Compares the sizes of the arithmetic port sets under the CPU's own name (the first table) with
# those under an unlisted name (the second). The tables have the same rows.

# A sum that does not depend on the sets' names or order.
function sizes(ports,    words, count, sum, pair) {
	for (count = split(ports, words, " "); count > 0; count--)
		if (words[count] !~ /^(LD|ST|P2\+P3[+P0-9]*|P4|P4\+P9)=/) {
			split(words[count], pair, "=")
			sum += pair[2] * 16 ^ gsub(/\+/, "", pair[1])
		}
	return sum + 0
}

table == 1 && cell("status") == "ok" {
	named[FNR] = sizes(cell("ports"))
}

table == 2 && named[FNR] {
	rows++
	same += cell("status") == "ok" && sizes(cell("ports")) == named[FNR]
}

END {
	share = rows ? 100 * same / rows : 0
	printf "uops: under an unlisted name, %d of %d rows have port sets of the same sizes: " \
		"%.1f %% (target 90 %%)\n", same, rows, share
	exit share < 90
}
