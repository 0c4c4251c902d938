# Compares the ok rows of two sweeps, and lists those that differ. Cycles agree within the sum of
# their spreads, or 3 %. Exact counts of one method must be equal, and so must inferred ports;
# two upper bounds agree within the smaller spread.
function larger(a, b) { return a > b ? a : b }
function share(part, whole) { return whole ? 100 * part / whole : 0 }

FNR == 1 { table++; for (i = 1; i <= NF; i++) at[$i] = i; next }
{
	key = $at["opcode"] " " $at["mode"] " " $at["config"]
	status = $at["status"]; value = $at["value"]; spread = $at["spread"]
	ports = $at["ports"]; method = $at["method"]
}
table == 1 {
	if (status == "ok") {
		values[key] = value; spreads[key] = spread; ports_of[key] = ports; methods[key] = method
		bounds[key] = $at["bound"]
	}
	next
}
status == "noisy" { noisy++ }
value != "" { measured++ }
status != "ok" || !(key in values) { next }
{ gap = larger(value - values[key], values[key] - value) }
$at["mode"] != "uops" {
	timed++
	if (gap <= larger(spread + spreads[key], 0.03 * larger(value, values[key])))
		agreeing++
	else
		print "differs: " key ": " values[key] " against " value
	next
}
{
	counted++
	inferred = method == "inferred" && methods[key] == method
	slack = bounds[key] $at["bound"] == "upperupper" ? -larger(-spread, -spreads[key]) : 0
	new_count = gap > (inferred ? slack : 0.3) && (inferred || $at["bound"] == "exact")
	new_ports = inferred && ports != ports_of[key]
	counts += new_count; port_changes += new_ports
	if (new_count || new_ports)
		print "differs: " key ": " values[key] " " ports_of[key] " against " value " " ports
}
END {
	printf "%s: %d of %d ok timings agree, %.2f %% (target 99.5 %%)\n", title, agreeing, timed,
		share(agreeing, timed)
	if (counted)
		printf "%s: of %d uops rows, %.2f %% change their count and %.2f %% their ports %s\n",
			title, counted, share(counts, counted), share(port_changes, counted),
			"(target under 0.3 % each)"
	printf "%s: %d of %d rows are noisy, %.2f %% (target at most 0.5 %%)\n", title, noisy, measured,
		share(noisy, measured)
}
