/* One pass through a loop by LLVM's pipeline simulator, the outside judge of lib/sim. */
#include "model/private.h"

#include "isa/instruction.h"
#include "llvm/sched.h"

/* The first passes fill the pipeline, which no measurement of a loop includes: with them, real
 * blocks come out 7 % too slow. The 60 that count are whole periods of a pattern of 1 to 6 passes,
 * and give within 0.1 % in the mean what 1,000 would. */
enum { WARM_UP_PASSES = 40, COUNTED_PASSES = 60, PASSES = WARM_UP_PASSES + COUNTED_PASSES };

static const char *add_costs(struct exg_model *model, const struct exg_inst *inst,
                             struct exg_mca_inst *to)
{
	const struct exg_class *class = exg_model_class_of(model, inst);
	const struct exg_opcode_info *info = &exg_opcode_get(inst->opcode)->info;

	if (info->call || info->returns)
		return "LLVM's simulator does not follow calls and returns";
	if (!class->modelled)
		return "the model has no costs for one of the instructions";
	*to = (struct exg_mca_inst){inst, &class->raw};
	return NULL;
}

const char *exg_simulate_pass(struct exg_model *model, const struct exg_body *body, double *cycles)
{
	EXG_AUTOFREE struct exg_mca_inst *insts = exg_alloc(body->count + 1, sizeof *insts);
	const char *refusal = body->count ? NULL : "there are no instructions to simulate";
	struct exg_sched_resource resources[EXG_MAX_RESOURCES];
	const struct exg_mca_core core = {model->raw.issue_width, model->raw.resource_count,
	                                  resources};
	unsigned finished[PASSES];

	for (unsigned i = 0; i < core.resource_count; i++)
		resources[i] = model->resources[i].raw;
	for (size_t i = 0; i < body->count && !refusal; i++)
		refusal = add_costs(model, &body->items[i], &insts[i]);
	if (!refusal && !exg_mca_run(model->target, insts, body->count, core, finished, PASSES))
		refusal = "LLVM's simulator refuses the loop: it is too long, or an instruction "
			  "uses ports but has no uops";
	if (!refusal)
		*cycles = (double)(finished[PASSES - 1] - finished[WARM_UP_PASSES - 1]) /
		          COUNTED_PASSES;
	return refusal;
}
