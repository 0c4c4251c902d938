# Reads llvm-tblgen -gen-subtarget, and prints a line for each class of each model:
#     MODEL CLASS uops=N latency=A,B advance=READ:CYCLES RESOURCE=CYCLES...
# A variant gives one for each branch, with "CLASS if CONDITION:" or "CLASS otherwise:".
function numbers(text, into) {
	sub(/\/\/.*/, "", text)
	gsub(/[^-0-9]+/, " ", text)
	return split(text, into, " ")
}

function costs(model, class,    row, entry, i, text) {
	numbers(classes[model, class], row)
	text = "uops=" row[1] " latency="
	for (i = 0; i < row[5]; i++) {
		numbers(rows["X86WriteLatencyTable", row[4] + i], entry)
		text = text (i ? "," : "") entry[1]
	}
	for (i = 0; i < row[7]; i++)
		if (numbers(rows["X86ReadAdvanceTable", row[6] + i], entry) && entry[3])
			text = text " advance=" entry[1] ":" entry[3]
	for (i = 0; i < row[3]; i++) {
		numbers(rows["X86WriteProcResTable", row[2] + i], entry)
		split(rows[model "ProcResources", entry[1]], resource, "\"")
		text = text " " resource[2] "=" entry[2]
	}
	return text
}

/\[\] = \{$/ { table = $(NF - 2); sub(/\[\]/, "", table); count = 0; next }
/^};/ { table = "" }
table ~ /SchedClasses$/ {
	model = substr(table, 1, length(table) - length("SchedClasses"))
	match($0, /DBGFIELD\([^)]*\)/)
	classes[model, count] = substr($0, RSTART + RLENGTH)
	if (match($0, /["*][A-Za-z0-9_]+["*]/))
		names[count] = substr($0, RSTART + 1, RLENGTH - 2)
}
table { rows[table, count++] = $0 }

/^unsigned resolveVariantSchedClassImpl.*,$/ { resolving = 1 }
/^}/ { resolving = 0 }
resolving && $1 == "case" { class = $2 + 0 }
resolving && /CPUID ==/ { model = $NF; next }
resolving && $1 == "if" { condition = $0; sub(/^ */, "", condition) }
resolving && $1 == "return" && $2 + 0 {
	print model, names[class], (condition ? condition : "otherwise") ":", costs(model, $2 + 0)
	has_variants[model, class] = 1
	condition = ""
}

END {
	for (key in classes)
		if (split(key, part, SUBSEP) && !(key in has_variants))
			print part[1], names[part[2]], costs(part[1], part[2])
}
