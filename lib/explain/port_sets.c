#include "explain/port_sets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/port_names.h"

/* Real cores give a few dozen sets; this bounds the time that a made-up table can take. */
enum { MOST_SETS = 1024 };
/* Of two sets that are equally busy within this factor, the narrower explains more. */
#define CLEARLY_BUSIER 1.001

void exg_port_list_start(struct exg_port_list *ports, const struct exg_model *model)
{
	*ports = (struct exg_port_list){.model = model, .count = model->unit_count};
	memcpy(ports->names, model->unit_ports, sizeof ports->names);
	memcpy(ports->copies, model->unit_copies, sizeof ports->copies);
}

static exg_units port_named(struct exg_port_list *ports, const char *name)
{
	const exg_units known = exg_units_of_ports(ports->model, name);

	if (known)
		return known;
	for (unsigned i = 0; i < ports->count; i++)
		if (exg_equal_nocase(ports->names[i], name))
			return exg_unit(i);
	if (ports->count == EXG_MAX_UNITS)
		return 0;
	snprintf(ports->names[ports->count], EXG_PORT_NAME_SIZE, "%s", name);
	ports->copies[ports->count] = 1;
	return exg_unit(ports->count++);
}

exg_units exg_port_set_named(struct exg_port_list *ports, const char *names, size_t length)
{
	char *copy = exg_strndup(names, length), *rest = copy;
	exg_units set = 0;

	for (const char *name; (name = strsep(&rest, "+"));)
		set |= *name ? port_named(ports, name) : 0;
	free(copy);
	return set;
}

bool exg_are_ports(const struct exg_port_list *ports, exg_units set)
{
	static const char *const stems[] = {"P", "FP", "ALU", "LD", "ST"};

	for (set &= ~ports->throughputs; set;) {
		const char *name = ports->names[exg_units_take(&set)];

		for (size_t i = 0; i < EXG_COUNT(stems); i++)
			if (exg_starts_with(name, stems[i]))
				return true;
	}
	return false;
}

unsigned exg_port_set_width(const struct exg_port_list *ports, exg_units set)
{
	unsigned width = 0;

	while (set)
		width += ports->copies[exg_units_take(&set)];
	return width;
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void exg_port_set_describe(const struct exg_port_list *ports, exg_units set, bool brief,
                           struct exg_buffer *out)
{
	const char *names[EXG_MAX_UNITS];
	size_t count = 0;

	while (set)
		names[count++] = ports->names[exg_units_take(&set)];
	qsort(names, count, sizeof *names, by_name);
	for (size_t i = 0; i < count; i++) {
		const size_t stem = strcspn(names[i], "0123456789");
		const bool same_stem = i && strncmp(names[i], names[i - 1], stem) == 0;

		if (brief && same_stem && strlen(names[i]) == stem + 1)
			exg_buffer_puts(out, names[i] + stem);
		else
			exg_buffer_printf(out, "%s%s", i ? "+" : "", names[i]);
	}
}

static void add_work(struct exg_port_work_list *totals, exg_units set, double cycles)
{
	for (size_t i = 0; i < totals->count; i++)
		if (totals->items[i].set == set) {
			totals->items[i].cycles += cycles;
			return;
		}
	if (totals->count < MOST_SETS)
		*EXG_PUSH(totals) = (struct exg_port_work){.set = set, .cycles = cycles};
}

/* However the core shares the work out, what fits only a set's ports takes them that long. The
 * sets worth trying are the unions of those in use that overlap. */
struct exg_port_work exg_busiest_ports(const struct exg_port_list *ports,
                                       const struct exg_port_work_list *uses, exg_units without)
{
	struct exg_port_work_list sets = {0};
	struct exg_port_work busiest = {0};

	for (size_t i = 0; i < uses->count; i++)
		if (uses->items[i].set && !(uses->items[i].set & without))
			add_work(&sets, uses->items[i].set, uses->items[i].cycles);
	for (size_t i = 0, in_use = sets.count; i < sets.count; i++) {
		const exg_units set = sets.items[i].set;
		double cycles = 0;

		for (size_t k = 0; k < in_use; k++)
			if (!(sets.items[k].set & ~set))
				cycles += sets.items[k].cycles;
			else if (sets.items[k].set & set)
				add_work(&sets, sets.items[k].set | set, 0);
		cycles /= exg_port_set_width(ports, set);
		if (cycles > busiest.cycles * CLEARLY_BUSIER ||
		    (cycles * CLEARLY_BUSIER >= busiest.cycles && !(set & ~busiest.set)))
			busiest = (struct exg_port_work){.set = set, .cycles = cycles};
	}
	free(sets.items);
	return busiest;
}
