#include "report/info_loops.h"

#include <string.h>

#include "base/text.h"
#include "explain/observations.h"
#include "report/info_explain.h"

static bool has_failed(const struct exg_row *row)
{
	const char *status = exg_row_get(row, EXG_COL_STATUS);

	return exg_equal(status, "error") || exg_equal(status, "skipped");
}

static bool read_pass(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                      struct exg_error *error)
{
	return exg_pass_read(pass, target, row, error) &&
	       exg_observations_read(pass, target, row, error);
}

/* False when the loop failed to run, or has no code to explain. */
static bool explain_loop(struct exg_info *info, struct exg_prices prices, bool intel,
                         struct exg_explained_loop loop)
{
	struct exg_explanation explanation;
	struct exg_pass pass = {0};
	struct exg_error error;
	const bool read = read_pass(&pass, prices.model->target, loop.row, &error);

	if (has_failed(loop.row))
		loop.problem = exg_row_get(loop.row, EXG_COL_REASON);
	else
		loop.problem = read ? "" : error.text;
	if (read) {
		if (intel)
			exg_pass_use_intel_syntax(&pass, prices.model->target);
		exg_explain(&explanation, prices, &pass, exg_row_cycles(loop.timing));
		loop.explanation = &explanation;
	}
	if (info->format == EXG_INFO_TABLE)
		exg_info_print_explanation(info, &loop);
	else
		exg_info_write_explanation(info, &loop);
	if (read)
		exg_explanation_free(&explanation);
	exg_pass_free(&pass);
	return read && !has_failed(loop.row);
}

static bool has_costs_from(const struct exg_cost_table *costs, const char *cpu)
{
	size_t number;

	return costs->by_opcode &&
	       (!costs->cpus.count || exg_map_find(&costs->cpus, cpu, strlen(cpu), &number));
}

size_t exg_info_explain(struct exg_info *info, const struct exg_loop_set *set, bool own_models)
{
	struct exg_model *own = NULL;
	struct exg_error unknown_cpu;
	size_t explained = 0;

	for (size_t i = 0; i < set->loops.count; i++) {
		const struct exg_row *row = set->loops.items[i],
				     *timing = exg_loop_timing(set, row);
		struct exg_prices prices = {&set->costs, info->model,
		                            exg_loop_cpu(set, timing, info->model->cpu), false};

		if (own_models && !exg_equal(prices.cpu, info->model->cpu)) {
			if (!own || !exg_equal(prices.cpu, own->cpu)) {
				exg_model_close(own);
				own = exg_model_open(prices.cpu, &unknown_cpu);
			}
			prices.model = own ? own : info->model;
		}
		explained +=
			explain_loop(info, prices, set->assembler.intel_text,
		                     (struct exg_explained_loop){
					     .row = row,
					     .timing = timing,
					     .cpu = prices.cpu,
					     .model_cpu = prices.model->cpu,
					     .has_costs = has_costs_from(&set->costs, prices.cpu),
					     .some_noisy = set->costs.noisy_rows,
				     });
	}
	exg_info_finish_explanations(info);
	exg_model_close(own);
	return explained;
}

/* A loop without code adds nothing here; its explanation will say why. */
void exg_info_list_opcodes(const struct exg_info *info, const struct exg_loop_set *set)
{
	struct exg_map names = {0};
	struct exg_error ignored;

	for (size_t i = 0; i < set->loops.count; i++) {
		struct exg_pass pass = {0};

		if (!read_pass(&pass, set->target, set->loops.items[i], &ignored))
			exg_pass_free(&pass);
		exg_opcodes_to_measure(&pass, &names);
		exg_pass_free(&pass);
	}
	for (size_t i = 0; i < names.count; i++)
		fprintf(info->out, "%s\n", names.items[i].bytes);
	exg_map_free(&names);
}
