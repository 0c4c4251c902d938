# Writes seeded random mixes of two to five instructions as assembly, and to the file
# `predictions` the cycles that their inferred slots and ports give. Of the machine it knows the
# dispatch `width`, and the `rates` of the sets that the probe lists.
BEGIN {
	MIXES = 1000
	ROUNDS = VECTOR_TARGETS = 13
	GENERAL_TARGETS = 11
	name_general("rbx ebx bx bl|rbp ebp bp bpl|rsi esi si sil")
	for (n = 8; n < 16; n++)
		name_general("r" n " r" n "d r" n "w r" n "b")
	name_general("rdi edi di dil|rcx ecx cx cl|rax eax ax al|rdx edx dx dl")
}

function name_general(registers,    each, count, names, i, size) {
	count = split(registers, each, "|")
	for (i = 1; i <= count; i++) {
		split(each[i], names, " ")
		for (size = 1; size <= 4; size++) {
			general[generals + 0, size] = "%" names[size]
			size_of["%" names[size]] = size
		}
		generals++
	}
}

# awk's own generator differs from one awk to the next.
function random_below(limit) {
	seed = (seed * 48271 + 11) % 2147483647
	return int(seed / 16) % limit
}

# The last operand rotates through registers that nothing else reads, so no copy waits for another.
function renamed(text,    operands, count, i, out, operand, vectors, integers) {
	out = text
	sub(/[ \t][%$].*/, "", out)
	count = split(substr(text, length(out) + 2), operands, /, */)
	for (i = 1; i <= count; i++) {
		operand = operands[i]
		if (operand ~ /^%[xyz]mm/)
			operand = substr(operand, 1, 4) \
				(i == count ? next_vector++ % VECTOR_TARGETS : VECTOR_TARGETS + vectors++)
		else if (operand in size_of)
			operand = general[i == count ? next_general++ % GENERAL_TARGETS : \
				GENERAL_TARGETS + integers++ % 2, size_of[operand]]
		out = out (i > 1 ? ", " : " ") operand
	}
	return out
}

# Legacy SSE cannot be mixed with AVX, and the renaming knows neither fixed nor mask registers.
function can_be_mixed(text) {
	return text ~ /%/ && text !~ /%(mm|st|k|cl|[a-d]h)|[({]/ && (text ~ /^v/ || text !~ /mm/) &&
		cell("uses") !~ /flags/ && cell("form") == "reg" && cell("variant") == "" &&
		cell("breakers") + 0 == 0
}

function ports_in(sets, chosen, count,    seen, names, total, i, j) {
	for (i = 1; i <= count; i++)
		if (i in chosen)
			for (j = split(sets[i], names, "+"); j > 0; j--)
				total += !seen[names[j]]++
	return total
}

# The busiest union of sets, or dispatch, sets the pace.
function predict(slots, pairs,    each, demand, sets, count, cycles, choice, chosen, uops, i, pair) {
	for (i = split(pairs, each, " "); i > 0; i--) {
		split(each[i], pair, "=")
		if (!(pair[1] in demand))
			sets[++count] = pair[1]
		demand[pair[1]] += pair[2]
	}
	cycles = slots / width
	for (choice = 1; choice < 2 ^ count; choice++) {
		split("", chosen)
		uops = 0
		for (i = 1; i <= count; i++) {
			if (int(choice / 2 ^ (i - 1)) % 2) {
				chosen[i]
				uops += demand[sets[i]]
			}
		}
		cycles = larger(cycles, uops / ports_in(sets, chosen, count))
	}
	for (i = split(rates, each, " "); i > 0; i--) {
		split(each[i], pair, "=")
		if (pair[1] in demand)
			cycles = larger(cycles, demand[pair[1]] / pair[2])
	}
	return cycles
}

function larger(a, b) {
	return a > b ? a : b
}

function write_mix(name,    size, picks, slots, pairs, members, round, i) {
	size = 2 + random_below(4)
	for (i = 0; i < size; i++) {
		picks[i] = random_below(pool)
		slots += pool_slots[picks[i]]
		pairs = pairs " " pool_ports[picks[i]]
		members = members " " pool_opcode[picks[i]]
	}
	print "# LLVM-MCA-BEGIN " name
	for (round = 0; round < ROUNDS; round++)
		for (i = 0; i < size; i++)
			print renamed(pool_text[picks[i]])
	print "# LLVM-MCA-END"
	print name "\t" ROUNDS * predict(slots, pairs) "\t" members >predictions
}

# An upper bound predicts no time.
cell("status") == "ok" && cell("bound") == "exact" {
	text = cell("asm")
	sub(/;.*/, "", text)
	gsub(/\\t/, " ", text)
	if (can_be_mixed(text)) {
		pool_text[pool + 0] = text
		pool_opcode[pool + 0] = cell("opcode")
		pool_slots[pool + 0] = cell("value")
		pool_ports[pool++] = cell("ports")
	}
}

END {
	print "name\tcycles\topcodes" >predictions
	for (mix = 1; pool && mix <= MIXES; mix++)
		write_mix("mix" mix)
}
