/* What a table of measurements has on an instruction that someone wrote. */

#include "report/info.h"
#include "llvm/host.h"

/* As a distance, it outweighs all the bits of a shape. */
enum { OTHER_ADDRESS_FORM = 32 };

struct exg_measured_table {
	struct exg_table_reader *reader;
	struct exg_judge *judge;
	const char *cpu;
	struct exg_judged_list *by_opcode;
};

/* What is being looked up, and the rows of its opcode. */
struct measured_query {
	const struct exg_judged_list *rows;
	const struct exg_class *class;
	unsigned shape;
	bool indexed, scaled; /* its address */
	enum exg_mode mode;
	bool special; /* only the rows for idioms and moves onto themselves apply */
};

static bool is_evidence(const struct exg_judged *row)
{
	return !*row->sample.name && row->expected.class && !row->expected.no_verdict &&
	       !exg_sample_flaw(&row->sample) && !isnan(row->sample.value);
}

static bool keep_one_cpu(struct exg_measured_table *table, const struct exg_judged_list *rows,
                         const char *cpu, const char *path, struct exg_error *error)
{
	const char *wanted = cpu && !exg_equal_nocase(cpu, "native") ? cpu : exg_host_cpu();
	bool several = false;

	for (size_t i = 0; i < rows->count; i++)
		several |= !exg_equal(rows->items[i].sample.cpu, rows->items[0].sample.cpu);
	EXG_EACH (row, rows)
		if (!several || exg_equal_nocase(row->sample.cpu, wanted)) {
			*EXG_PUSH(&table->by_opcode[row->sample.opcode_number]) = *row;
			table->cpu = row->expected.model->cpu;
		}
	if (!table->cpu && several)
		return exg_fail(error, "%s: has several CPUs, and not %s; pick one with --mcpu",
		                path, wanted);
	return table->cpu ||
	       exg_fail(error, "%s: has no settled value of an opcode that the model knows", path);
}

struct exg_measured_table *exg_measured_table_read(char *path, const char *cpu,
                                                   const struct exg_mended *mended,
                                                   struct exg_error *error)
{
	struct exg_measured_table *table = exg_alloc(1, sizeof *table);
	EXG_AUTOFREE struct exg_judged_list rows = {0};
	enum exg_read result;
	struct exg_judged row;

	table->by_opcode = exg_alloc(exg_opcode_count(), sizeof *table->by_opcode);
	table->reader = exg_table_open(1, &path);
	table->judge = exg_judge_open(table->reader,
	                              (struct exg_judge_options){.cpu = cpu, .mended = mended});
	while ((result = exg_judge_next(table->judge, &row, error)) == EXG_READ_OK)
		if (is_evidence(&row))
			*EXG_PUSH(&rows) = row;
	if (result == EXG_READ_FAILED || !keep_one_cpu(table, &rows, cpu, path, error)) {
		exg_measured_table_free(table);
		table = NULL;
	}
	return table;
}

void exg_measured_table_free(struct exg_measured_table *table)
{
	if (!table)
		return;
	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++)
		free(table->by_opcode[opcode].items);
	free(table->by_opcode);
	exg_judge_close(table->judge);
	exg_table_close(table->reader);
	free(table);
}

const char *exg_measured_table_cpu(const struct exg_measured_table *table)
{
	return table->cpu;
}

static bool is_special(const struct exg_judged *row)
{
	return exg_has_word(row->sample.variant, "idiom") ||
	       exg_has_word(row->sample.variant, "same");
}

static bool has_same_address_form(const struct measured_query *query, const struct exg_judged *row)
{
	return query->indexed == !!strstr(row->sample.variant, "index") &&
	       query->scaled == !!strchr(row->sample.variant, '*');
}

/* An index or a scale may add a cycle to a load, so an exact chain through another form of address
 * says nothing of this one. A chase is an exception to its opcode's cost. */
static bool applies(const struct measured_query *query, const struct exg_judged *row)
{
	const struct exg_sample *sample = &row->sample;

	if (exg_has_word(sample->variant, "chase") ||
	    (exg_sample_is_address_chain(sample) && !sample->upper &&
	     !has_same_address_form(query, row)))
		return false;
	return sample->mode == query->mode && is_special(row) == query->special &&
	       exg_equal(row->expected.class->name, query->class->name);
}

static int distance(const struct measured_query *query, const struct exg_judged *row)
{
	return OTHER_ADDRESS_FORM * !has_same_address_form(query, row) +
	       __builtin_popcount((query->shape ^ row->expected.shape) &
	                          ~(unsigned)EXG_SHAPE_SAME_SOURCES);
}

/* Whether another row for the same operands has a shape more like the instruction's. */
static bool has_better(const struct measured_query *query, const struct exg_judged *row)
{
	EXG_EACH (other, query->rows)
		if (applies(query, other) && distance(query, other) < distance(query, row) &&
		    exg_equal(other->sample.src, row->sample.src) &&
		    exg_equal(other->sample.dst, row->sample.dst))
			return true;
	return false;
}

/* A disagreement is told by its first repeat, and only if no repeat contradicts it. */
static bool tells_disagreement(const struct measured_query *query, const struct exg_judged *row)
{
	EXG_EACH (other, query->rows)
		if (other->sample.mode == row->sample.mode &&
		    exg_equal(other->sample.label, row->sample.label) &&
		    other->verdict != EXG_UNKNOWN &&
		    (other < row || other->verdict != row->verdict))
			return false;
	return exg_disagrees(row->verdict);
}

static void word_disagreement(const struct exg_judged *row, struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;

	exg_buffer_separate(out, "; ");
	if (row->ports_only) {
		exg_buffer_printf(out, "ports are %s, not ", sample->ports);
		exg_ports_of_class(row->expected.model, row->expected.class, out);
		return;
	}
	exg_buffer_printf(out, "%s%s%s is %s%.2f, not %.2f", sample->mode_name,
	                  *sample->label ? " " : "", sample->label, sample->upper ? "at most " : "",
	                  sample->value, row->expected.value);
}

/* The model's column shows its slowest result, so a pair with a write of its own stands beside it.
 */
static bool is_slower(const struct exg_judged *row, const struct exg_judged *than)
{
	if (!than || row->expected.pair.own_write != than->expected.pair.own_write)
		return !than || row->expected.pair.own_write;
	return row->sample.value > than->sample.value;
}

static void look_up_mode(struct measured_query query, struct exg_measured *measured)
{
	const struct exg_judged *first = query.rows->items, *end = first + query.rows->count;
	enum exg_verdict *verdict = &measured->verdicts[query.mode];
	bool has_special = false;

	query.special = query.shape & EXG_SHAPE_SAME_SOURCES;
	for (const struct exg_judged *row = first; row < end; row++)
		has_special |= applies(&query, row);
	query.special &= has_special;
	for (const struct exg_judged *row = first; row < end; row++) {
		if (!applies(&query, row) || has_better(&query, row))
			continue;
		if (is_slower(row, measured->slowest[query.mode]))
			measured->slowest[query.mode] = row;
		if (tells_disagreement(&query, row)) {
			word_disagreement(row, &measured->disagreements);
			*verdict = row->verdict;
		} else if (row->verdict == EXG_MATCH && *verdict == EXG_UNKNOWN) {
			*verdict = EXG_MATCH;
		}
	}
}

void exg_measured_look_up(const struct exg_measured_table *table, const struct exg_inst *inst,
                          const struct exg_class *class, struct exg_measured *measured)
{
	struct measured_query query = {.rows = &table->by_opcode[inst->opcode],
	                               .class = class,
	                               .shape = exg_inst_shape(inst)};
	const int memory = exg_opcode_get(inst->opcode)->info.memory_operand;

	query.indexed = memory >= 0 && inst->operands[memory + EXG_MEM_INDEX].value;
	query.scaled = memory >= 0 && inst->operands[memory + EXG_MEM_SCALE].value > 1;
	for (; query.rows->count && query.mode < EXG_MODE_COUNT; query.mode++)
		look_up_mode(query, measured);
}
