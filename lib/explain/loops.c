/* The loops to explain, their measured times and the measured costs, from any input. */

#include "explain/private.h"
#include "table/table.h"

static bool has_failed(const struct exg_row *row)
{
	return exg_has_word("error skipped", exg_row_get(row, EXG_COL_STATUS));
}

/* Cycles for one pass, or NAN. */
static double row_cycles(const struct exg_row *row)
{
	double cycles;

	if (exg_equal(exg_row_get(row, EXG_COL_MODE), "uops") || has_failed(row))
		return NAN;
	return exg_row_number(row, EXG_COL_VALUE, &cycles) && cycles > 0 ? cycles : NAN;
}

static int quality(const struct exg_row *row)
{
	if (isnan(row_cycles(row)))
		return 0;
	return exg_equal(exg_row_get(row, EXG_COL_STATUS), "noisy") ? 1 : 2;
}

/* Of rows with one key, the best measured is kept. */
static void keep(struct exg_row_list *list, const struct exg_row *row, const char *key,
                 size_t length)
{
	const size_t number = exg_map_add(&list->keys, key, length);

	if (number == list->count) {
		*EXG_PUSH(list) = exg_row_copy(row);
	} else if (quality(row) > quality(list->items[number])) {
		exg_row_free(list->items[number]);
		list->items[number] = exg_row_copy(row);
	}
}

/* The same code takes another time on other data. */
static void add_code_key(struct exg_buffer *key, const struct exg_row *row)
{
	exg_key_add(key, exg_row_get(row, EXG_COL_HEX), exg_row_get(row, EXG_COL_REGS),
	            exg_row_get(row, EXG_COL_MEMORY), NULL);
}

static void add_loop(struct exg_loop_set *set, const struct exg_row *row, bool for_time_alone)
{
	EXG_SCOPED(buffer) key = {0};

	add_code_key(&key, row);
	if (!for_time_alone)
		exg_key_add(&key, exg_row_get(row, EXG_COL_NAME),
		            exg_row_get(row, EXG_COL_FUNCTION), exg_row_get(row, EXG_COL_CPU),
		            NULL);
	keep(for_time_alone ? &set->timings : &set->loops, row, key.data, key.length);
}

static bool is_wanted(const struct exg_loop_set *set, const struct exg_row *row)
{
	for (size_t i = 0; i < set->assembler.function_count; i++)
		if (exg_equal(set->assembler.functions[i], exg_row_get(row, EXG_COL_FUNCTION)))
			return true;
	return !set->assembler.function_count;
}

static bool add_row(struct exg_loop_set *set, const struct exg_row *row, bool measured,
                    struct exg_error *error)
{
	const bool has_results = measured || exg_row_has(row, EXG_COL_VALUE);
	const char *name = exg_row_get(row, EXG_COL_NAME);
	struct exg_sample checked;

	if (*name ? exg_starts_with(name, EXG_PROBE_PREFIX)
	          : *exg_row_get(row, EXG_COL_OPCODE) != '\0')
		return !has_results ||
		       exg_cost_table_add(set->costs, set->model->target, row, error);
	if (is_wanted(set, row))
		add_loop(set, row, measured);
	return !has_results || exg_sample_read(&checked, row, &set->costs->pool, error);
}

static bool read_table(struct exg_loop_set *set, struct exg_table_reader *reader, bool measured,
                       struct exg_error *error)
{
	enum exg_read result;
	struct exg_row *row;

	while ((result = exg_table_read(reader, &row, error)) == EXG_READ_OK &&
	       add_row(set, row, measured, error))
		continue;
	exg_table_close(reader);
	return result == EXG_READ_END;
}

static bool read_code(struct exg_loop_set *set, struct exg_input *input, struct exg_error *error)
{
	struct exg_assembler *assembler =
		exg_assembler_open_input(set->model->target, set->assembler, input);
	enum exg_read result;

	while ((result = exg_assembler_next(assembler, error)) == EXG_READ_OK) {
		const struct exg_encoded encoded = exg_assembler_encode(assembler);

		set->has_bad_text |= encoded.bad_input;
		add_loop(set, encoded.row, false);
	}
	exg_assembler_close(assembler);
	return result == EXG_READ_END;
}

bool exg_loop_set_read(struct exg_loop_set *set, const char *path, struct exg_error *error)
{
	struct exg_input *input = exg_input_open(path, error);

	if (!set->costs)
		set->costs = exg_cost_table_new();
	if (!input)
		return false;
	if (!set->assembler.hex && exg_input_await_kind(input) == EXG_INPUT_TABLE)
		return read_table(set, exg_table_open_input(input), false, error);
	return read_code(set, input, error);
}

bool exg_loop_set_read_measured(struct exg_loop_set *set, char *path, struct exg_error *error)
{
	return read_table(set, exg_table_open(1, &path), true, error);
}

static void free_rows(struct exg_row_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		exg_row_free(list->items[i]);
	free(list->items);
	exg_map_free(&list->keys);
}

void exg_loop_set_free(struct exg_loop_set *set)
{
	free_rows(&set->loops);
	free_rows(&set->timings);
	exg_cost_table_free(set->costs);
	EXG_EACH (model, &set->other_models)
		exg_model_close(*model);
	free(set->other_models.items);
}

/* The row that has the loop's measured time: its own, or another with the same code; or NULL. */
static const struct exg_row *timing_of(const struct exg_loop_set *set, const struct exg_row *loop)
{
	const struct exg_row *timing = NULL;
	EXG_SCOPED(buffer) key = {0};
	size_t number;

	if (quality(loop))
		return loop;
	add_code_key(&key, loop);
	if (exg_map_find(&set->timings.keys, key.data, key.length, &number) &&
	    quality(set->timings.items[number]))
		timing = set->timings.items[number];
	return timing;
}

static struct exg_model *model_for(struct exg_loop_set *set, const char *cpu)
{
	struct exg_error unknown_cpu;
	struct exg_model *model;

	if (!set->follows_cpu || exg_equal(cpu, set->model->cpu))
		return set->model;
	for (size_t i = 0; i < set->other_models.count; i++)
		if (exg_equal(cpu, set->other_models.items[i]->cpu))
			return set->other_models.items[i];
	model = exg_model_open(cpu, &unknown_cpu);
	return model ? *EXG_PUSH(&set->other_models) = model : set->model;
}

/* The costs are those of the CPU that timed the loop, else of the only one that has costs. */
struct exg_cost_source exg_loop_begin(struct exg_explanation *explanation, struct exg_loop_set *set,
                                      size_t loop)
{
	const struct exg_row *row = set->loops.items[loop], *timing = timing_of(set, row);
	const struct exg_map *cpus = &set->costs->cpus;
	const char *cpu = exg_row_get(timing ? timing : row, EXG_COL_CPU);
	struct exg_model *model;
	size_t number;

	if (!*cpu)
		cpu = cpus->count == 1 ? cpus->items[0].bytes : set->model->cpu;
	model = model_for(set, cpu);
	*explanation = (struct exg_explanation){
		.row = row,
		.timing = timing,
		.cpu = cpu,
		.model_cpu = model->cpu,
		.has_costs = set->costs->opcode_rows &&
	                     (!cpus->count || exg_map_find(cpus, cpu, strlen(cpu), &number)),
		.some_noisy = set->costs->noisy_rows,
		.measured = timing ? row_cycles(timing) : NAN,
		.is_upper = timing && exg_equal(exg_row_get(timing, EXG_COL_BOUND), "upper"),
		.predicted = NAN,
	};
	if (has_failed(row))
		exg_fail(&explanation->problem, "%s", exg_row_get(row, EXG_COL_REASON));
	return (struct exg_cost_source){set->costs, model, cpu, EXG_ANY_VALUES};
}

static void add_name(struct exg_map *names, const char *name)
{
	if (name)
		exg_map_add(names, name, strlen(name));
}

static void add_opcodes(struct exg_map *names, const struct exg_instruction *instruction)
{
	const struct exg_opcode *opcode = instruction->opcode;

	add_name(names, opcode->info.name);
	add_name(names, exg_plain_vector_load(instruction));
	add_name(names, opcode->loads || opcode->stores ? EXG_LOAD_OPCODE : NULL);
	add_name(names, opcode->stores ? EXG_STORE_OPCODE : NULL);
	add_name(names, opcode->flow != EXG_STRAIGHT ? EXG_BRANCH_OPCODE : NULL);
}

/* A loop without code adds nothing here; its explanation will say why. */
void exg_opcodes_write(const struct exg_loop_set *set, FILE *out)
{
	EXG_SCOPED(map) names = {0};
	struct exg_error ignored;

	for (size_t loop = 0; loop < set->loops.count; loop++) {
		EXG_SCOPED(pass) pass = {0};
		const bool read =
			exg_pass_read(&pass, set->model->target, set->loops.items[loop], &ignored);

		for (size_t i = 0; read && i < pass.count; i++)
			if (i < pass.detour_end || pass.steps[i].runs >= EXG_RARE_RUNS)
				add_opcodes(&names, &pass.instructions[i]);
	}
	add_name(&names, EXG_WIDTH_OPCODE);
	EXG_EACH (name, &names)
		fprintf(out, "%s\n", name->bytes);
}
