#include "explain/cost_table.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "isa/names.h"
#include "model/body.h"

/* How much each difference between a row and an instruction counts against the row. */
enum { FOR_UPPER = 1, FOR_SHAPE_BIT = 2, FOR_INDEX = 8, FOR_ENTRY = 32, FOR_ORDINARY = 64 };
enum { NO_FIT = INT_MAX };

struct exg_cost_list {
	struct exg_cost_row *items;
	size_t count, capacity;
};

struct wanted {
	struct exg_cost_query query;
	unsigned shape;
	bool indexed, repeats_register, taken;
};

static bool is_indexed(const struct exg_inst *inst)
{
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	return info.memory_operand >= 0 &&
	       inst->operands[info.memory_operand + EXG_MEM_INDEX].value;
}

static void add_probe(struct exg_cost_table *costs, enum exg_cost_probe probe,
                      const struct exg_sample *sample)
{
	if (!costs->by_probe)
		costs->by_probe = exg_alloc(EXG_PROBE_COUNT, sizeof *costs->by_probe);
	*EXG_PUSH(&costs->by_probe[probe]) =
		(struct exg_cost_row){.cpu = sample->cpu, .value = sample->value};
}

bool exg_cost_table_add(struct exg_cost_table *costs, struct exg_target *target,
                        const struct exg_row *row, struct exg_error *error)
{
	struct exg_sample sample;
	struct exg_inst inst;

	if (!exg_sample_read(&sample, row, &costs->pool, error))
		return false;
	costs->noisy_rows += exg_equal(sample.status, "noisy");
	if (exg_sample_flaw(&sample) || !(sample.value >= 0) || *sample.core)
		return true;
	if (exg_probe_named(sample.name) != EXG_PROBE_COUNT)
		add_probe(costs, exg_probe_named(sample.name), &sample);
	if (!sample.known_opcode || *sample.name)
		return true;
	if (!costs->by_opcode)
		costs->by_opcode = exg_alloc(exg_opcode_count(), sizeof *costs->by_opcode);
	if (*sample.cpu)
		exg_map_add(&costs->cpus, sample.cpu, strlen(sample.cpu));
	exg_tested_inst(target, row, sample.opcode_number, &inst);
	*EXG_PUSH(&costs->by_opcode[sample.opcode_number]) = (struct exg_cost_row){
		.cpu = sample.cpu,
		.src = sample.src,
		.dst = sample.dst,
		.variant = sample.variant,
		.ports = sample.ports,
		.mode = sample.mode,
		.value = sample.value,
		.floor = fmax(0, sample.floor),
		.upper = sample.upper,
		.counted = exg_equal(sample.method, "pmu"),
		.ports_in_doubt = strstr(sample.note, "not told apart") || !*sample.ports,
		.microcoded = strstr(sample.note, "it holds up dispatch"),
		.indexed = strstr(sample.variant, "index") || is_indexed(&inst),
		.shape = exg_inst_shape(&inst),
	};
	return true;
}

void exg_cost_table_free(struct exg_cost_table *costs)
{
	for (unsigned opcode = 0; costs->by_opcode && opcode < exg_opcode_count(); opcode++)
		free(costs->by_opcode[opcode].items);
	for (size_t probe = 0; costs->by_probe && probe < EXG_PROBE_COUNT; probe++)
		free(costs->by_probe[probe].items);
	free(costs->by_opcode);
	free(costs->by_probe);
	exg_map_free(&costs->pool);
	exg_map_free(&costs->cpus);
}

static bool is_from(const struct exg_prices *prices, const struct exg_cost_row *cost)
{
	return !*cost->cpu || exg_equal_nocase(cost->cpu, prices->cpu);
}

static bool is_about(const struct exg_prices *prices, const struct exg_cost_row *cost,
                     const struct wanted *wanted)
{
	const struct exg_cost_query *query = &wanted->query;

	return cost->mode == query->mode && is_from(prices, cost) &&
	       (!query->src || (exg_equal_nocase(cost->src, query->src) &&
	                        exg_equal_nocase(cost->dst, query->dst))) &&
	       !exg_has_word(cost->variant, prices->slow_values ? "fast" : "slow") &&
	       !exg_has_word(cost->variant, wanted->taken ? "not-taken" : "taken");
}

static int distance(const struct exg_cost_row *cost, const struct wanted *wanted)
{
	const bool one_register =
		exg_has_word(cost->variant, "idiom") || exg_has_word(cost->variant, "same");
	const bool chase = exg_has_word(cost->variant, "chase");
	const unsigned differences =
		(cost->shape ^ wanted->shape) & ~(unsigned)EXG_SHAPE_SAME_SOURCES;

	if ((one_register && !wanted->repeats_register) || (chase && !wanted->query.chased))
		return NO_FIT;
	return FOR_ORDINARY * !(one_register || chase) +
	       FOR_ENTRY * (exg_has_word(cost->variant, "index") != wanted->query.by_index) +
	       FOR_INDEX * (cost->indexed != wanted->indexed) +
	       FOR_SHAPE_BIT * __builtin_popcount(differences) + FOR_UPPER * cost->upper;
}

/* Of repeats the lowest wins, since interference only adds time. */
static const struct exg_cost_row *find(const struct exg_prices *prices, unsigned opcode,
                                       const struct wanted *wanted)
{
	const struct exg_cost_list *lists = prices->costs->by_opcode;
	const struct exg_cost_row *best = NULL;
	int least = NO_FIT;

	for (size_t i = 0; lists && i < lists[opcode].count; i++) {
		const struct exg_cost_row *cost = &lists[opcode].items[i];
		const int own = is_about(prices, cost, wanted) ? distance(cost, wanted) : NO_FIT;

		if (own < least || (best && own == least && cost->value < best->value)) {
			best = cost;
			least = own;
		}
	}
	return best;
}

/* With rbp or r13 as the base, the encoding has a displacement even if it is 0. */
static unsigned encoded_shape(const struct exg_step *step)
{
	struct exg_inst inst = step->inst;

	if (step->info.memory_operand >= 0) {
		struct exg_operand *address = &inst.operands[step->info.memory_operand];
		const struct exg_register base =
			exg_register_describe((unsigned)address[EXG_MEM_BASE].value);

		address[EXG_MEM_DISP].value |=
			base.file == EXG_FILE_GENERAL && base.index % 8 == EXG_RBP;
	}
	return exg_inst_shape(&inst);
}

const struct exg_cost_row *exg_cost_of_step(const struct exg_prices *prices,
                                            const struct exg_step *step,
                                            struct exg_cost_query query)
{
	const struct wanted wanted = {query, encoded_shape(step), is_indexed(&step->inst),
	                              exg_step_repeats_register(step), step->taken};

	return step->prefixed ? NULL : find(prices, step->inst.opcode, &wanted);
}

const struct exg_cost_row *exg_cost_of_opcode(const struct exg_prices *prices, const char *opcode,
                                              struct exg_cost_query query)
{
	const struct wanted wanted = {.query = query, .taken = true};
	unsigned number;

	return exg_opcode_find(opcode, &number) ? find(prices, number, &wanted) : NULL;
}

double exg_cost_of_probe(const struct exg_prices *prices, enum exg_cost_probe probe)
{
	const struct exg_cost_list *lists = prices->costs->by_probe;
	double least = NAN;

	for (size_t i = 0; lists && i < lists[probe].count; i++)
		if (is_from(prices, &lists[probe].items[i]))
			least = fmin(least, lists[probe].items[i].value);
	return least;
}
