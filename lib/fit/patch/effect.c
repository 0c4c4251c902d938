/* effect.c: what a patch does to the model's error, on the measured cases and on real code. */
#include "fit/patch/plan.h"

#include "isa/instruction.h"

/* A block is better or worse when its error moves by this share of its measured time. */
static const double least_move = 0.01;

enum { MOST_INSTRUCTIONS_SHOWN = 6 };

bool exg_example_of(const struct exg_td_opcode *opcode, const struct exg_branch *branch,
                    struct exg_inst *inst)
{
	const struct exg_opcode_info *info = &exg_opcode_get(opcode->built_in)->info;

	if (branch->cases.count) {
		*inst = *branch->cases.items[0]->row->expected.trial.inst;
		return true;
	}
	if (!opcode->known || info->pseudo)
		return false;
	*inst = (struct exg_inst){.opcode = opcode->built_in};
	exg_example_operands(info, inst);
	return exg_inst_is_well_formed(inst);
}

struct exg_model *exg_patched_model(const struct exg_patch *patch, unsigned issue_width)
{
	struct exg_model *stock = patch->request->fit->model;
	struct exg_error error;
	struct exg_model *model = exg_model_open(stock->cpu, &error);
	struct exg_inst inst;

	model->raw.issue_width = issue_width;
	for (unsigned i = stock->llvm_resource_count; i < stock->raw.resource_count; i++) {
		EXG_SCOPED(buffer) ports = {0};

		exg_units_describe(stock, stock->resources[i].units, &ports);
		exg_model_add_ports(model, ports.data);
	}
	EXG_EACH (opcode, &patch->records.opcodes)
		EXG_EACH (branch, &opcode->branches)
			if (!exg_same_costs(&branch->old, &branch->wanted) &&
			    exg_example_of(opcode, branch, &inst) &&
			    exg_same_costs(&exg_model_class_of(stock, &inst)->costs, &branch->old))
				exg_model_mend(model, &inst, branch->when, &branch->wanted);
	return model;
}

struct exg_retrial exg_retrial_under(struct exg_model *model, const struct exg_case *measured)
{
	const struct exg_trial *trial = &measured->row->expected.trial;

	return exg_judge_again(measured->row, model, &exg_model_class_of(model, trial->inst)->costs,
	                       exg_helper_excess(model, trial), &(struct exg_tolerance){0});
}

static void add_effect_on_cases(const struct exg_cases *cases, const struct exg_commit *commit,
                                struct exg_buffer *out)
{
	size_t before = 0, after = 0, broken = 0;

	EXG_EACH (measured, cases) {
		const enum exg_verdict had = exg_retrial_under(commit->before, measured).verdict;
		const enum exg_verdict has = exg_retrial_under(commit->after, measured).verdict;

		before += exg_disagrees(had);
		after += exg_disagrees(has);
		broken += had == EXG_MATCH && has != EXG_MATCH;
	}
	exg_buffer_printf(out,
	                  "Of %zu measurements, %zu disagree with the model before and %zu after; ",
	                  cases->count, before, after);
	if (broken)
		exg_buffer_printf(out, "%zu that matched no longer do.", broken);
	else
		exg_buffer_puts(out, "all that matched still do.");
}

/* Every this many blocks are simulated. An instruction takes the two models about 0.5 ms. */
static size_t sampling_step(const struct exg_weights *weights)
{
	const size_t most_instructions = 20000;
	size_t instructions = 0;

	EXG_EACH (block, &weights->timed)
		instructions += block->body.count;
	return 1 + instructions / most_instructions;
}

static bool is_touched(const struct exg_commit *commit, const struct exg_body *body)
{
	EXG_EACH (inst, body)
		if (!exg_same_costs(&exg_model_class_of(commit->before, inst)->costs,
		                    &exg_model_class_of(commit->after, inst)->costs))
			return true;
	return commit->before->raw.issue_width != commit->after->raw.issue_width;
}

/* NAN for a block of another CPU, and for one that llvm-mca does not take. */
static double simulate(const struct exg_patch *patch, struct exg_model *model,
                       const struct exg_timed_block *block)
{
	const char *cpu = patch->request->input->cases.items[0].row->sample.cpu;
	double cycles;

	if (*block->cpu && !exg_equal(block->cpu, *cpu ? cpu : model->cpu))
		return NAN;
	return exg_simulate_pass(model, &block->body, &cycles) ? NAN : cycles;
}

/* The block that loses most, with llvm-mca's cycles for it. */
struct worst_block {
	const struct exg_timed_block *block;
	double loss, old, new;
};

static void describe_trade(struct exg_target *target, const struct worst_block *worst,
                           struct exg_buffer *out)
{
	const struct exg_body *body = &worst->block->body;

	exg_buffer_printf(
		out,
		" So it is a trade. The block that loses most takes %.2f cycles, and goes "
		"from %.2f to %.2f:",
		worst->block->cycles, worst->old, worst->new);
	for (size_t i = 0; i < MIN(body->count, MOST_INSTRUCTIONS_SHOWN); i++) {
		exg_buffer_puts(out, i ? "; " : " ");
		exg_inst_print(target, &body->items[i], out);
	}
	if (body->count > MOST_INSTRUCTIONS_SHOWN)
		exg_buffer_printf(out, "; and %zu more", body->count - MOST_INSTRUCTIONS_SHOWN);
}

static void add_effect_on_blocks(const struct exg_patch *patch, const struct exg_commit *commit,
                                 double *cycles, struct exg_buffer *out)
{
	const struct exg_weights *weights = patch->request->weights;
	const size_t step = sampling_step(weights);
	size_t count = 0, better = 0, worse = 0;
	struct worst_block worst = {.loss = least_move};
	double before = 0, after = 0;

	for (size_t i = 0; i < weights->timed.count; i += step) {
		const struct exg_timed_block *block = &weights->timed.items[i];
		const double was =
			cycles[i] != 0 ? cycles[i] : simulate(patch, commit->before, block);

		cycles[i] = !isnan(was) && is_touched(commit, &block->body)
		                    ? simulate(patch, commit->after, block)
		                    : was;
		const double old = fabs(was / block->cycles - 1),
			     new = fabs(cycles[i] / block->cycles - 1);

		if (isnan(new))
			continue;
		before += old;
		after += new;
		better += new < old - least_move;
		worse += new > old + least_move;
		count++;
		if (new - old > worst.loss)
			worst = (struct worst_block){block, new - old, was, cycles[i]};
	}
	if (!count) {
		exg_buffer_puts(out, " The error on real code is not known: none of the blocks was "
		                     "measured on this CPU.");
		return;
	}
	exg_buffer_printf(out,
	                  " On %zu measured block%s of real code, llvm-mca's mean error goes from "
	                  "%.1f%% to %.1f%%: %zu improve%s and %zu worsen%s.",
	                  count, exg_plural(count), 100 * before / (double)count,
	                  100 * after / (double)count, better, better == 1 ? "s" : "", worse,
	                  worse == 1 ? "s" : "");
	if (step > 1)
		exg_buffer_printf(out, " They are one in %zu of all.", step);
	if (worst.block)
		describe_trade(commit->after->target, &worst, out);
}

const char *exg_describe_effect(const struct exg_patch *patch, const struct exg_commit *commit)
{
	EXG_SCOPED(buffer) text = {0};

	add_effect_on_cases(&patch->request->input->cases, commit, &text);
	if (patch->request->weights->timed.count)
		add_effect_on_blocks(patch, commit, patch->block_cycles, &text);
	return exg_pooled(patch->texts, text.data);
}
