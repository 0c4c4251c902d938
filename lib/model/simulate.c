#include "model/simulate.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "llvm/mca.h"

/* llvm-mca's default. The cycles that fill the pipeline are spread over this many passes. */
enum { PASSES = 100 };

static const char *add_costs(struct exg_model *model, const struct exg_inst *inst,
                             struct exg_mca_inst *to)
{
	const struct exg_class *class = exg_model_class_of(model, inst);
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	if (info.call || info.returns)
		return "LLVM's simulator does not follow calls and returns";
	if (!class->modelled)
		return "the model has no costs for one of the instructions";
	*to = (struct exg_mca_inst){inst, &class->raw};
	return NULL;
}

const char *exg_simulate_pass(struct exg_model *model, const struct exg_body *body, double *cycles)
{
	struct exg_mca_inst *insts = exg_alloc(body->count + 1, sizeof *insts);
	const char *refusal = body->count ? NULL : "there are no instructions to simulate";

	for (size_t i = 0; i < body->count && !refusal; i++)
		refusal = add_costs(model, &body->items[i], &insts[i]);
	if (!refusal) {
		*cycles = (double)exg_mca_run(model->target, insts, body->count,
		                              model->raw.issue_width, PASSES) /
		          PASSES;
		if (*cycles == 0)
			refusal = "LLVM's simulator refuses the loop: it is too long, or an "
				  "instruction uses ports but has no uops";
	}
	free(insts);
	return refusal;
}
