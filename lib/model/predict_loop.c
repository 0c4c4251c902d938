/* What the model expects of hand-written or captured code. */
#include <limits.h>

#include "model/private.h"
#include "sim/sim.h"

/* Fetching a loop costs up to this many cycles an iteration, by its taken branch and its place. */
#define FRONT_END_CYCLES 2
/* A captured row's instructions are one path, which this share of its iterations must take. */
#define USUAL_PATH 0.9
/* A chain through memory that spans more passes is too slack to set the pace. */
enum { NEAR_PASSES = 8 };
/* A stride of this many bytes reaches only 4 of the first-level cache's 64 sets. */
#define FEW_SETS 1024

unsigned exg_fusible_uops(const struct exg_opcode_info *info)
{
	return (unsigned)info->may_load + info->may_store + info->conditional_branch;
}

/* By llvm-mca's rules, which know nothing of memory. No instruction issues before the one whose
 * result it reads, however late it reads it; `latencies` has that one's latency for each place. */
static void add_waits(struct exg_loop_model *loop, struct exg_model *model,
                      const struct exg_instruction *instruction, int *latencies)
{
	const struct exg_class *class = exg_model_class_of(model, &instruction->mc);
	const bool independent = exg_sched_breaks_dependency(model->target, &instruction->mc);
	const bool eliminated = exg_sched_eliminates_move(model->target, &instruction->mc) &&
	                        !exg_repeats_register(instruction);
	struct exg_dependencies reads, writes;
	int own[EXG_COUNT(writes.items)];

	exg_accesses_of(instruction, &reads, &writes);
	if (instruction->opcode->stack_step)
		reads.items[reads.count++] = (struct exg_dependency){EXG_RSP, .number = INT_MAX};
	for (unsigned w = 0; w < writes.count; w++) {
		struct exg_wait wait = {.read.place = EXG_NO_PLACE, .write = writes.items[w]};

		own[w] = eliminated ? 0
		                    : exg_pair_latency(class, EXG_NO_OPERAND, wait.write.number)
		                              .latency;
		exg_add_wait(loop, wait);
		EXG_EACH (read, &reads) {
			const bool merges =
				read->use == EXG_USE_MERGE && read->place < EXG_PLACE_VECTOR;
			const int advance =
				merges ? own[w] - 1
				       : exg_pair_latency(class, read->number, 0).advance;

			wait.read = *read;
			wait.cycles = own[w] - fmin(advance, latencies[read->place]);
			if (merges && !model->raw.renames_whole_registers)
				wait.cycles = 0;
			if (merges || (read->number != EXG_UNLISTED &&
			               (!independent || read->place >= EXG_PLACE_FLAGS)))
				exg_add_wait(loop, wait);
		}
	}
	for (unsigned w = 0; w < writes.count; w++)
		latencies[writes.items[w].place] = own[w];
}

/* The slowest limit, with the model's costs. */
static double estimate(struct exg_model *model, const struct exg_instruction *instructions,
                       size_t count, double uops, struct exg_buffer *remark)
{
	EXG_SCOPED(loop_model) loop = {0};
	int latencies[EXG_PLACE_COUNT] = {0};

	memcpy(loop.core.copies, model->unit_copies, sizeof loop.core.copies);
	/* The first round only finds what a pass leaves to the next. */
	for (size_t i = 0; i < 2 * count; i++) {
		const struct exg_instruction *instruction = &instructions[i % count];
		const struct exg_class *class = exg_model_class_of(model, &instruction->mc);

		if (i == count)
			loop.ops.count = loop.waits.count = loop.work.count = 0;
		exg_add_op(&loop, instruction);
		add_waits(&loop, model, instruction, latencies);
		for (size_t k = 0; k < class->demand_count; k++)
			exg_add_work(&loop, (struct exg_work){class->demands[k].units,
			                                      .cycles = class->demands[k].cycles});
	}

	const struct exg_demand busiest = exg_busiest_of_loop(&loop, 0);
	const double issue = uops / model->raw.issue_width, resources = fmax(issue, busiest.cycles);
	const double chain = exg_chain_cycles(&loop);

	exg_buffer_puts(remark,
	                chain >= resources
	                        ? "in the model, bound by the loop-carried dependency chain; "
	                        : "in the model, bound by resources (");
	if (busiest.cycles > issue * (1 + 1e-9))
		exg_units_describe(model, busiest.units, remark);
	else
		exg_buffer_puts(remark, "issue width");
	if (chain >= resources)
		exg_buffer_printf(remark, " allows %.2f", resources);
	else
		exg_buffer_putc(remark, ')');
	return fmax(chain, resources);
}

static bool reloads_a_store(const struct exg_instruction *instructions, size_t count)
{
	struct exg_footprint *footprints = exg_trace_memory(
		instructions, count, &(struct exg_known_registers){0}, NEAR_PASSES + 1, 0);
	bool found = false;

	for (size_t i = 0; i < count; i++)
		found |= footprints[i].reload.found;
	free(footprints);
	return found;
}

/* Notes what no scheduling model can express, which excuses some disagreements. */
static void note_facts(struct exg_trial *trial, const struct exg_instruction *instructions,
                       size_t count, const struct exg_sample *sample)
{
	bool loads = false, stores = false, loops = false;

	for (size_t i = 0; i < count; i++) {
		const struct exg_opcode *opcode = instructions[i].opcode;

		trial->fusible += exg_fusible_uops(&opcode->info);
		trial->hazards |=
			exg_instruction_has(&instructions[i], EXG_X87) ? EXG_HIDDEN_CHAIN : 0;
		trial->hazards |= loops ? EXG_INNER_BRANCHES : 0;
		loops = opcode->info.branch || opcode->info.call;
		loads |= opcode->loads;
		stores |= opcode->stores;
	}
	trial->accesses = trial->fusible;
	if ((sample->captured && (loads || stores)) ||
	    (sample->stride > 0 && fmod(sample->stride, FEW_SETS) == 0))
		trial->hazards |= EXG_UNCACHED;
	if (loads && stores && reloads_a_store(instructions, count))
		trial->hazards |= EXG_HIDDEN_CHAIN;
	if (sample->mode != EXG_UOPS && (sample->captured || loops))
		trial->fetch_cycles = FRONT_END_CYCLES;
}

static void predict_body(const struct exg_predictor *predictor, const struct exg_body *body,
                         const struct exg_sample *sample, struct exg_prediction *prediction)
{
	EXG_AUTOFREE struct exg_instruction *instructions =
		exg_alloc(body->count, sizeof *instructions);
	EXG_SCOPED(buffer) remark = {0};
	const char *placeholder = NULL;
	double uops = 0;

	for (size_t i = 0; i < body->count; i++) {
		const struct exg_class *class =
			exg_model_class_of(predictor->model, &body->items[i]);

		instructions[i] = exg_instruction_of(&body->items[i]);
		uops += class->raw.uops;
		if (exg_class_is_placeholder(class))
			placeholder = instructions[i].opcode->info.name;
	}
	note_facts(&prediction->trial, instructions, body->count, sample);
	if (sample->mode == EXG_UOPS)
		prediction->value = uops;
	else if (!predictor->simulate)
		prediction->value =
			estimate(predictor->model, instructions, body->count, uops, &remark);
	else if ((prediction->no_verdict =
	                  exg_simulate_pass(predictor->model, body, &prediction->value)))
		prediction->value = NAN;
	else
		exg_buffer_puts(&remark, "simulated as by llvm-mca");
	if ((prediction->placeholder = placeholder))
		exg_buffer_join(&remark, "; ", "%s has only the placeholder latency", placeholder);
	prediction->remark = exg_pooled(predictor->pool, exg_buffer_text(&remark));
}

static const char *why_unrepresentative(const struct exg_row *row, const struct exg_sample *sample)
{
	double typical;

	if (*sample->range && sample->speeds[1] == 0)
		return "the value depends on data that exg had to invent";
	if (sample->captured && exg_row_number(row, EXG_COL_TYPICAL, &typical) &&
	    typical < USUAL_PATH)
		return "its iterations take different paths";
	return NULL;
}

void exg_predict_loop(const struct exg_predictor *predictor, const struct exg_row *row,
                      const struct exg_sample *sample, struct exg_prediction *prediction)
{
	EXG_AUTOFREE struct exg_body body = {0};

	if (!exg_body_read(&body, predictor->model->target, row))
		prediction->no_verdict = "the row does not give all of the body's instructions";
	for (size_t i = 0; i < body.count && !prediction->no_verdict; i++)
		if (!exg_model_class_of(predictor->model, &body.items[i])->modelled)
			prediction->no_verdict =
				exg_pooled_format(predictor->pool, "%s has no model",
			                          exg_opcode_name(body.items[i].opcode));
	if (!prediction->no_verdict)
		predict_body(predictor, &body, sample, prediction);
	if (!prediction->no_verdict)
		prediction->no_verdict = why_unrepresentative(row, sample);
}
