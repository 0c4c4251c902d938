# Judges the predictions (the second table) by the measured mixes (the first). Interference only
# adds time, so a mix's fastest repeat stands.
table == 1 && cell("status") == "ok" &&
	(!(cell("name") in measured) || cell("value") < measured[cell("name")]) {
	measured[cell("name")] = cell("value")
}

table == 2 && !(cell("name") in measured) {
	unmeasured++
}

table == 2 && cell("name") in measured {
	cycles = measured[cell("name")]
	error = sqrt((cell("cycles") - cycles) ^ 2) / cycles
	total += error
	mixes++
	if (error >= 0.1)
		printf "miss: mix of%s: %.2f cycles, predicted %.2f\n", cell("opcodes"), cycles,
			cell("cycles")
}

END {
	mean = mixes ? 100 * total / mixes : 100
	printf "uops: inferred, %d random mixes (%d more did not settle): mean error %.1f %% " \
		"(target under 10 %%)\n", mixes, unmeasured, mean
	exit mean >= 10 || unmeasured > mixes
}
