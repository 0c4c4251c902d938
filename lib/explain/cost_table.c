/* The measured rows of single instructions, and which of them fits an instruction. */
#include <limits.h>

#include "explain/private.h"
#include "model/model.h"

/* How much each difference between a row and an instruction counts against the row. */
enum { FOR_UPPER = 1, FOR_ENTRY = 2, FOR_SHAPE_BIT = 4, FOR_INDEX = 32, FOR_ORDINARY = 64 };
enum { NO_FIT = INT_MAX };

/* Cycles. No instruction takes so long, and sums of larger values could overflow. */
#define MOST_CYCLES 1e9
/* Cycles. A shared core makes no instruction of full throughput as slow as this. */
#define SLOW_UNIT 2.5

struct wanted {
	struct exg_cost_query query;
	unsigned shape;
	bool indexed, repeats_register, slow;
	bool not_taken; /* what a branch costs more when it is taken is counted as fetch */
};

static bool is_indexed(const struct exg_instruction *instruction)
{
	const struct exg_operand *address = exg_memory_reference(instruction);

	return address && address[EXG_MEM_INDEX].value;
}

struct exg_cost_table *exg_cost_table_new(void)
{
	return exg_alloc(1, sizeof(struct exg_cost_table) +
	                            exg_opcode_count() * sizeof(struct exg_cost_list));
}

bool exg_cost_table_add(struct exg_cost_table *table, struct exg_target *target,
                        const struct exg_row *row, struct exg_error *error)
{
	struct exg_instruction tested;
	struct exg_sample sample;
	struct exg_inst inst;

	if (!exg_sample_read(&sample, row, &table->pool, error))
		return false;
	table->noisy_rows += exg_equal(sample.status, "noisy") && !*sample.name;
	/* Another thread on the core adds little to a latency, or to a slow unit's throughput. They
	 * are then usable bounds. */
	const bool is_bound =
		(sample.mode == EXG_LATENCY ||
	         (sample.mode == EXG_INVERSE_THROUGHPUT && sample.value > SLOW_UNIT)) &&
		!*sample.name && exg_equal(sample.status, "noisy") &&
		exg_starts_with(exg_row_get(row, EXG_COL_REASON), "shared");

	if ((exg_sample_flaw(&sample) && !is_bound) ||
	    !(sample.value >= 0 && sample.value < MOST_CYCLES) || *sample.core)
		return true;
	if (*sample.name)
		*EXG_PUSH(&table->probes) =
			(struct exg_cost_row){sample.cpu, sample.name, .value = sample.value};
	if (!sample.known_opcode || *sample.name)
		return true;
	if (*sample.cpu)
		exg_map_add(&table->cpus, sample.cpu, strlen(sample.cpu));
	exg_tested_inst(target, row, sample.opcode_number, &inst);
	tested = exg_instruction_of(&inst);
	table->opcode_rows++;
	*EXG_PUSH(&table->by_opcode[sample.opcode_number]) = (struct exg_cost_row){
		.cpu = sample.cpu,
		.src = sample.src,
		.dst = sample.dst,
		.variant = sample.variant,
		.ports = sample.ports,
		.mode = sample.mode,
		.value = sample.value,
		.floor = is_bound && !sample.upper && sample.mode != EXG_LATENCY
	                         ? sample.value
	                         : fmax(0, sample.floor),
		.upper = sample.upper || is_bound,
		.counted = exg_equal(sample.method, "pmu"),
		.ports_in_doubt = strstr(sample.note, "not told apart") || !*sample.ports,
		.microcoded = strstr(sample.note, "it holds up dispatch"),
		.indexed = strstr(sample.variant, "index") || is_indexed(&tested),
		.shape = exg_inst_shape(&inst),
	};
	return true;
}

void exg_cost_table_free(struct exg_cost_table *table)
{
	if (!table)
		return;
	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++)
		free(table->by_opcode[opcode].items);
	free(table->probes.items);
	exg_map_free(&table->pool);
	exg_map_free(&table->cpus);
	free(table);
}

static bool is_from(const struct exg_cost_source *source, const struct exg_cost_row *cost)
{
	return !*cost->cpu || exg_equal_nocase(cost->cpu, source->cpu);
}

static bool is_about(const struct exg_cost_row *cost, const struct wanted *wanted)
{
	const struct exg_cost_query *query = &wanted->query;

	return cost->mode == query->mode &&
	       (!query->src || (exg_equal_nocase(cost->src, query->src) &&
	                        exg_equal_nocase(cost->dst, query->dst))) &&
	       !exg_has_word(cost->variant, wanted->slow ? "fast" : "slow") &&
	       !exg_has_word(cost->variant, wanted->not_taken ? "taken" : "not-taken");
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
static const struct exg_cost_row *find(const struct exg_cost_source *source, unsigned opcode,
                                       const struct wanted *wanted)
{
	const struct exg_cost_list *list = &source->table->by_opcode[opcode];
	const struct exg_cost_row *best = NULL;
	int least = NO_FIT;

	EXG_EACH (cost, list) {
		const int own = is_about(cost, wanted) && is_from(source, cost)
		                        ? distance(cost, wanted)
		                        : NO_FIT;

		if (own < least || (best && own == least && cost->value < best->value)) {
			best = cost;
			least = own;
		}
	}
	return best;
}

/* With rbp or r13 as the base, the encoding has a displacement even if it is 0. */
static unsigned encoded_shape(const struct exg_instruction *instruction)
{
	struct exg_inst inst = instruction->mc;

	if (exg_memory_reference(instruction)) {
		struct exg_operand *address =
			&inst.operands[instruction->opcode->info.memory_operand];
		const int base = exg_register_place(address[EXG_MEM_BASE].value);

		address[EXG_MEM_DISP].value |= base >= 0 && base % 8 == EXG_RBP;
	}
	return exg_inst_shape(&inst);
}

/* Programs mostly divide small integers, and floating-point numbers with full mantissas. */
const struct exg_cost_row *exg_cost_of(const struct exg_cost_source *source,
                                       const struct exg_instruction *instruction,
                                       struct exg_cost_query query)
{
	const bool slow = source->speed == EXG_ANY_VALUES
	                          ? !exg_instruction_is(instruction, "DIV[1368]* IDIV*")
	                          : source->speed == EXG_SLOW_VALUES;
	const struct wanted wanted = {query,
	                              encoded_shape(instruction),
	                              is_indexed(instruction),
	                              exg_repeats_register(instruction),
	                              slow,
	                              instruction->opcode->flow == EXG_BRANCH};

	/* The opcode's rows leave out what such a prefix costs. */
	if (instruction->repeated ||
	    (instruction->locked && !exg_instruction_has(instruction, EXG_LOCKED)))
		return NULL;
	return find(source, instruction->mc.opcode, &wanted);
}

const struct exg_cost_row *exg_cost_of_opcode(const struct exg_cost_source *source,
                                              const char *opcode, struct exg_cost_query query)
{
	unsigned number;

	return exg_opcode_find(opcode, &number)
	               ? find(source, number, &(struct wanted){.query = query})
	               : NULL;
}

double exg_cost_of_probe(const struct exg_cost_source *source, const char *name)
{
	const struct exg_cost_list *probes = &source->table->probes;
	double least = NAN;

	EXG_EACH (probe, probes)
		if (exg_equal(probe->name + strlen(EXG_PROBE_PREFIX), name) &&
		    is_from(source, probe))
			least = fmin(least, probe->value);
	return least;
}
