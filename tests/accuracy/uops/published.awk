# Judges measured rows (the first table) by firm ones (the second). A noisy row is a miss.
function vector_sets(ports,    pairs, count, sets, i) {
	count = split(ports, pairs, " ")
	for (i = 1; i <= count; i++) {
		sub(/=.*/, "", pairs[i])
		if (pairs[i] ~ /^F?P[0-9]/)
			sets = sets (sets == "" ? "" : " ") pairs[i]
	}
	return sets
}

function figure(what, right, judged, target) {
	if (!judged)
		return 0
	printf "uops: %s, %s: %d of %d right, %.1f %% (target %d %%)\n", method, what, right, judged,
		100 * right / judged, target
	return 100 * right < target * judged
}

table == 1 && (!(cell("opcode") in status) || cell("variant") == "") {
	opcode = cell("opcode")
	status[opcode] = cell("status")
	value[opcode] = cell("value")
	ports[opcode] = cell("ports")
	detail[opcode] = cell("status") " " cell("bound") " " cell("reason") cell("note")
	if (cell("status") == "ok")
		method = cell("method")
	if (cell("reason") ~ /^unsupported/)
		absent[opcode]
}

table == 2 && cell("opcode") in status && !(cell("opcode") in absent) {
	opcode = cell("opcode")
	ok = status[opcode] == "ok"
	counts++
	if (ok && (value[opcode] - cell("uops")) ^ 2 < 0.1 ^ 2)
		right_counts++
	else
		printf "miss: count of %s: %s, published %s (%s)\n", opcode, value[opcode],
			cell("uops"), detail[opcode]
	if (cell("pipes") == "" || method == "pmu")
		next
	sets++
	if (ok && vector_sets(ports[opcode]) == cell("pipes"))
		right_sets++
	else
		printf "miss: pipes of %s: '%s', published %s (%s)\n", opcode, ports[opcode],
			cell("pipes"), detail[opcode]
}

END {
	missed = figure("counts", right_counts, counts, 90)
	missed += figure("vector pipe sets", right_sets, sets, 85)
	exit missed > 0 || !counts
}
