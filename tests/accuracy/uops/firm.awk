# The firm rows of a reference. `pipes` is set, in exg's spelling, for one-uop vector instructions.
function spell(published,    prefix, digits, set, i) {
	if (published !~ /^1\*(FP|p)[0-9AB]+$/)
		return ""
	prefix = published ~ /FP/ ? "FP" : "P"
	digits = substr(published, 3 + length(prefix))
	for (i = 1; i <= length(digits); i++)
		set = set (i > 1 ? "+" : "") prefix (index("0123456789AB", substr(digits, i, 1)) - 1)
	return set
}

BEGIN {
	OFS = "\t"
	print "opcode", "uops", "pipes"
}

cell("firm") == 1 && cell("uops") != "" && (!only_single || cell("uops") == 1) {
	is_judged = !only_single && cell("uops") == 1 && cell("example") ~ /mm[0-9]|%k[0-7]/
	print cell("opcode"), cell("uops"), is_judged ? spell(cell("ports")) : ""
}
