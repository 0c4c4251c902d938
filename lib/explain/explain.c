/* Predicts a loop blind, and then holds its limits against the measured time. */

#include "explain/private.h"

/* A limit is a sum of timings that are each good to a few percent. One that is slower than the
 * measured time by more than this factor is wrong. */
#define CONTRADICTION 1.10

/* Many cores are slow with denormals in these, though not in a sum. */
#define MULTIPLIERS "*MUL* *DIV* *SQRT* VF*MADD* VF*MSUB* *DPP*"

/* Most vector units lack these, or gain nothing by them. */
#define NO_VECTOR_FORM "DIV[1368]* IDIV* MUL[1368]* MULX* IMUL64*"

/* Finds the limits for those operand values, and returns the prediction. */
static double simulate(struct exg_explanation *explanation, struct exg_cost_source source,
                       const struct exg_core_costs *core, enum exg_speed speed)
{
	source.speed = speed;
	exg_limits_free(&explanation->limits);
	exg_price_pass(explanation, &source, core);
	exg_find_limits(&explanation->loop, &explanation->limits);
	return exg_predict_from(&explanation->loop, &explanation->limits, 0);
}

/* A divider's time depends on its operands, so the limits are for those that fit the measurement.
 * Returns the time with them. */
static double choose_operands(struct exg_explanation *explanation,
                              const struct exg_cost_source *source,
                              const struct exg_core_costs *core, double measured)
{
	const double fast = simulate(explanation, *source, core, EXG_FAST_VALUES);
	const double slow = simulate(explanation, *source, core, EXG_SLOW_VALUES);
	const double target = isnan(measured) ? explanation->predicted : measured;

	if (slow > fast * CONTRADICTION) {
		explanation->with_fast_values = fast;
		explanation->with_slow_values = slow;
	}
	explanation->slow_values =
		slow <= target * CONTRADICTION && fabs(slow - target) <= 2 * fabs(fast - target);
	return explanation->slow_values ? slow
	                                : simulate(explanation, *source, core, EXG_FAST_VALUES);
}

static void find_limits(struct exg_explanation *explanation, const struct exg_cost_source *source,
                        const struct exg_core_costs *core)
{
	const struct exg_limits *limits = &explanation->limits;
	double measured = explanation->measured;
	bool divides = false;

	if (isnan(measured) && !exg_row_number(explanation->row, EXG_COL_OBSERVED, &measured))
		measured = NAN;
	explanation->expected = explanation->predicted =
		simulate(explanation, *source, core, EXG_ANY_VALUES);
	for (size_t i = 0; i < explanation->pass.count; i++)
		divides |= exg_divides(&explanation->pass.instructions[i]);
	if (divides)
		explanation->expected = choose_operands(explanation, source, core, measured);
	for (size_t i = 0; i < limits->count; i++)
		if (limits->items[i].cycles > measured * CONTRADICTION)
			explanation->ruled_out = i + 1;
	if (explanation->ruled_out)
		explanation->expected =
			exg_predict_from(&explanation->loop, limits, explanation->ruled_out);
	if (exg_limit_at(explanation, 0))
		explanation->relaxed =
			exg_predict_from(&explanation->loop, limits, explanation->ruled_out + 1);
}

/* Whether the loop is scalar and straight, and its only chains are counters and reductions. */
static bool could_be_vectorized(const struct exg_explanation *explanation)
{
	const struct exg_pass *pass = &explanation->pass;

	for (size_t i = 0; i < pass->path; i++)
		if ((i + 1 < pass->path && pass->instructions[i].opcode->flow != EXG_STRAIGHT) ||
		    explanation->loop.ops.items[i].memory.reload.passes ||
		    exg_instruction_is(&pass->instructions[i], NO_VECTOR_FORM) ||
		    (exg_uses_vectors(&pass->instructions[i]) &&
		     !exg_instruction_is(&pass->instructions[i],
		                         "*S[SD][rm]* *S[SD]2* *MOVAP?rr *XOR*")))
			return false;
	EXG_EACH (limit, &explanation->limits)
		if (limit->kind == EXG_LIMIT_CHAIN && limit->cycles > CONTRADICTION &&
		    !exg_is_reduction(&explanation->loop, &limit->chain))
			return false;
	return true;
}

/* Returns the cycles of all stalls in a pass. */
static double price_stalls(const struct exg_pass *pass, const struct exg_core_costs *core,
                           struct exg_core_time *time)
{
	double misses = 0;

	for (size_t i = 0; i < pass->count; i++) {
		const bool multiplies = exg_instruction_is(&pass->instructions[i], MULTIPLIERS);

		misses += pass->steps[i].misses;
		time->denormals +=
			pass->steps[i].denormals *
			fmax(0, multiplies ? core->denormal_product : core->denormal_sum);
	}
	time->misprediction = core->misprediction;
	return time->denormals + misses * time->misprediction;
}

/* The time if the limits before that rank took none. Keeps the limit's words in `text`. */
static struct exg_core_time core_time_of(const struct exg_explanation *explanation, size_t rank,
                                         struct exg_buffer *text)
{
	const struct exg_limit *limit = exg_limit_at(explanation, rank);
	double cycles[2] = {explanation->expected, explanation->relaxed};

	if (!limit)
		return (struct exg_core_time){NAN, EXG_CAUSE_UNEXPLAINED, "", .step = -1};
	for (size_t i = 0; rank && i < 2; i++)
		cycles[i] = exg_predict_from(&explanation->loop, &explanation->limits,
		                             explanation->ruled_out + rank + i);
	exg_word_limit_plainly(explanation, limit, text);
	return (struct exg_core_time){cycles[0],
	                              exg_limit_cause(explanation, limit),
	                              text->data,
	                              fmax(0, cycles[0] - cycles[1]),
	                              (int)exg_main_step(explanation, limit),
	                              .independent_iterations = could_be_vectorized(explanation)};
}

static void find_parts(struct exg_explanation *explanation, const struct exg_core_costs *core)
{
	struct exg_buffer texts[2] = {0};
	struct exg_core_time time = core_time_of(explanation, 0, &texts[0]), straight;
	size_t rank = 0;

	/* Straight code with aligned, forwarded accesses is spared the causes from fetch on. */
	while (exg_limit_at(explanation, rank) &&
	       exg_limit_cause(explanation, exg_limit_at(explanation, rank)) >= EXG_CAUSE_FETCH)
		rank++;
	if (rank && exg_limit_at(explanation, rank)) {
		straight = core_time_of(explanation, rank, &texts[1]);
		straight.independent_iterations &= time.cause <= EXG_CAUSE_CALLS;
		time.straight = &straight;
	}
	explanation->core_cause = time.cause;

	const double stalls = price_stalls(&explanation->pass, core, &time);
	const double cycles = explanation->timing ? explanation->measured : time.cycles + stalls;

	explanation->predicted += stalls;
	if (!exg_cause_parts_find(&explanation->parts, explanation->row, cycles, &time,
	                          &explanation->problem))
		explanation->parts.count = 0;
	exg_buffer_free(&texts[0]);
	exg_buffer_free(&texts[1]);
}

/* A loop that walks down a column uses less than its stride. */
static double bytes_used(const struct exg_explanation *explanation)
{
	double bytes, stride, loaded = 0, stored = 0;

	if (exg_row_number(explanation->row, EXG_COL_BYTES, &bytes) && bytes > 0)
		return bytes;
	if (!exg_row_number(explanation->row, EXG_COL_STRIDE, &stride) || stride == 0)
		return NAN;
	for (size_t i = 0; i < explanation->pass.path; i++) {
		const struct exg_op *op = &explanation->loop.ops.items[i];

		if (fabs((double)op->memory.stride) == fabs(stride))
			*(op->instruction->opcode->stores ? &stored : &loaded) +=
				op->instruction->opcode->memory_bytes;
	}
	bytes = fmax(loaded, stored);
	return bytes > 0 ? fmin(bytes, fabs(stride)) : fabs(stride);
}

static const char *omission_of(const struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->path; i++) {
		const struct exg_instruction *instruction = &pass->instructions[i];

		if (instruction->repeated)
			return "the repeats of a string instruction";
		if (exg_instruction_has(instruction, EXG_X87))
			return "chains through the x87 stack";
		if (!pass->captured && i + 1 < pass->path &&
		    instruction->opcode->flow == EXG_BRANCH)
			return exg_branch_target(instruction) <= instruction->address
			               ? "all but one iteration of an inner loop"
			               : "the paths on which an inner branch is taken";
	}
	return NULL;
}

void exg_explain(struct exg_explanation *explanation, struct exg_loop_set *set, size_t loop)
{
	const struct exg_cost_source source = exg_loop_begin(explanation, set, loop);
	const struct exg_core_costs core = exg_core_costs_of(&source);
	struct exg_pass *pass = &explanation->pass;
	struct exg_error error;

	if (exg_pass_read(pass, source.model->target, explanation->row, &error)) {
		find_limits(explanation, &source, &core);
	} else {
		exg_pass_free(pass);
		if (!*explanation->problem.text)
			explanation->problem = error;
	}
	/* Labels and symbols become numbers. */
	for (size_t i = 0; set->assembler.intel_text && i < pass->path; i++) {
		struct exg_buffer text = {0};

		exg_inst_print_intel(source.model->target, &pass->instructions[i].mc, &text);
		free(pass->steps[i].text);
		pass->steps[i].text = text.data;
	}
	explanation->bytes = bytes_used(explanation);
	explanation->omission = omission_of(pass);
	find_parts(explanation, &core);
}

void exg_explanation_free(struct exg_explanation *explanation)
{
	exg_limits_free(&explanation->limits);
	exg_loop_model_free(&explanation->loop);
	exg_pass_free(&explanation->pass);
}
