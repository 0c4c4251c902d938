/* upgrade.c: gives the rows of release 0.1 the meaning that a row has today. Those of 0.2 have it.
 */
#include <fnmatch.h>

#include "cpu/cpu.h"
#include "table/private.h"

/* Release 0.1 ended a header that could pass for a row with an empty cell. */
bool exg_is_marked_header(const struct exg_header *header, const struct exg_cells *cells)
{
	return header->separator == '\t' && cells->count > header->columns.count;
}

static bool is_one_cycle_breaker(const char *opcode)
{
	static const char *const patterns[] = {"XOR32rr",  "MOV32r[ri]", "MOV64r[ri]",
	                                       "KXNOR?kk", "KXNOR?rr",   "*PCMPEQD*rr"};

	EXG_EACH_OF (pattern, patterns)
		if (fnmatch(*pattern, opcode, 0) == 0)
			return true;
	return false;
}

/* The least that an upper bound on a throughput can be, if each breaker adds a cycle at most. */
static double floor_of(const struct exg_row *row)
{
	const char *insts = exg_row_get(row, EXG_COL_INSTS);
	double value, breakers, count;

	if (!exg_equal(exg_row_get(row, EXG_COL_MODE), "inverse_throughput") ||
	    !exg_equal(exg_row_get(row, EXG_COL_BOUND), "upper") ||
	    *exg_row_get(row, EXG_COL_NAME) || !*insts ||
	    !exg_row_number(row, EXG_COL_VALUE, &value) ||
	    !exg_row_number(row, EXG_COL_BREAKERS, &breakers) ||
	    !exg_row_number(row, EXG_COL_COUNT, &count) || breakers < 1 || count < 1)
		return NAN;
	for (; *(insts += strspn(insts, "; ")); insts += strcspn(insts, ";")) {
		char opcode[64];

		snprintf(opcode, sizeof opcode, "%.*s", (int)strcspn(insts, "; "), insts);
		if (!exg_equal_nocase(opcode, exg_row_get(row, EXG_COL_OPCODE)) &&
		    !is_one_cycle_breaker(opcode))
			return NAN;
	}
	return fmax(0, value - breakers / count);
}

/* Counters counted every port, but only the busy ones were written. A list with a zero, or with
 * one of llvm-exegesis's names, is no such list. */
static void add_idle_ports(struct exg_row *row)
{
	const struct exg_cpu_events *events = exg_cpu_named(exg_row_get(row, EXG_COL_CPU))->events;
	const char *rest = exg_row_get(row, EXG_COL_PORTS);
	struct exg_pair_text port, found;
	double count;

	if (!events || !*rest || strpbrk(rest, "abcdefghijklmnopqrstuvwxyz"))
		return;
	while (exg_pairs_next(&rest, &port))
		if (!exg_pair_number(&port, &count) || count == 0)
			return;
	for (size_t i = 0; i < EXG_MOST_PORT_EVENTS && events->ports[i].name; i++)
		for (rest = events->ports[i].ports; exg_pairs_next(&rest, &port);)
			if (!exg_pairs_find(exg_row_get(row, EXG_COL_PORTS), port.key,
			                    port.key_length, &found))
				exg_row_setf(row, EXG_COL_PORTS, "%s %.*s=0",
				             exg_row_get(row, EXG_COL_PORTS), (int)port.key_length,
				             port.key);
}

/* Release 0.1's measurements are known by having no floor column. */
void exg_upgrade_row(struct exg_row *row)
{
	if (exg_row_has(row, EXG_COL_FLOOR) || !exg_row_has(row, EXG_COL_VALUE))
		return;
	if (exg_equal(exg_row_get(row, EXG_COL_METHOD), "pmu"))
		add_idle_ports(row);
	if (exg_row_has(row, EXG_COL_BREAKERS)) {
		const double floor = floor_of(row);

		if (isnan(floor))
			exg_row_set(row, EXG_COL_FLOOR, "");
		else
			exg_row_setf(row, EXG_COL_FLOOR, "%.4f", floor);
	}
}
