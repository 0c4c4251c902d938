# Gives cell(NAME) for the current line of a table, and counts the tables in `table`.
function cell(name) {
	return name in column ? $column[name] : ""
}

FNR == 1 {
	table++
	split("", column)
	for (i = 1; i <= NF; i++)
		column[$i] = i
	next
}
