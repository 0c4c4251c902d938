/* port_sets.h: a CPU's ports by the hardware's names, and which of them a loop keeps busiest. */
#ifndef EXG_EXPLAIN_PORT_SETS_H
#define EXG_EXPLAIN_PORT_SETS_H

#include "explain/cost_table.h"

/* The model's units under their own numbers, then the ports that only measured rows name. */
struct exg_port_list {
	const struct exg_model *model;
	char names[EXG_MAX_UNITS][EXG_PORT_NAME_SIZE];
	unsigned copies[EXG_MAX_UNITS];
	unsigned count;
	exg_units throughputs; /* each stands for whatever limits one kind of instruction */
};

/* Cycles of work that any port of the set can do. */
struct exg_port_work {
	exg_units set;
	double cycles;
	enum exg_basis basis;
};

struct exg_port_work_list {
	struct exg_port_work *items;
	size_t count, capacity;
};

void exg_port_list_start(struct exg_port_list *ports, const struct exg_model *model);
/* The ports of those names, which are joined by +. Adds the new ones while there is room. */
exg_units exg_port_set_named(struct exg_port_list *ports, const char *names, size_t length);
/* False for units that no row names, such as dividers and address generators. */
bool exg_are_ports(const struct exg_port_list *ports, exg_units set);
unsigned exg_port_set_width(const struct exg_port_list *ports, exg_units set);
/* Appends "P0+P1+P5", or if `brief`, "P015". */
void exg_port_set_describe(const struct exg_port_list *ports, exg_units set, bool brief,
                           struct exg_buffer *out);

/* The set, apart from `without`, that has the most work for each port which no other port can do.
 * Its cycles are the time that this work takes; 0 when there is none. */
struct exg_port_work exg_busiest_ports(const struct exg_port_list *ports,
                                       const struct exg_port_work_list *uses, exg_units without);

#endif
