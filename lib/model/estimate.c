#include "model/estimate.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/register_chain.h"
#include "model/reloads.h"

static void find_resource_bound(const struct exg_model *model, const double *cycles,
                                struct exg_pass_estimate *estimate)
{
	estimate->resource_bound = estimate->uops / model->raw.issue_width;
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		const struct exg_resource *resource = &model->resources[i];

		if (cycles[i] / resource->raw.copies > estimate->resource_bound) {
			estimate->resource_bound = cycles[i] / resource->raw.copies;
			estimate->busiest = resource->units;
		}
	}
}

static bool uses_x87_stack(const struct exg_opcode_info *info)
{
	for (unsigned i = 0; i < info->implicit_def_count; i++)
		if (exg_equal(exg_register_name(info->implicit_defs[i]), "FPSW"))
			return true;
	return false;
}

unsigned exg_fusible_uops(const struct exg_opcode_info *info)
{
	return (unsigned)info->may_load + info->may_store + info->conditional_branch;
}

static void count_instruction(const struct exg_inst *inst, const struct exg_class *class,
                              struct exg_pass_estimate *estimate)
{
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	estimate->uops += class->raw.uops;
	estimate->fusible += exg_fusible_uops(&info);
	if (exg_class_is_placeholder(class))
		estimate->placeholder = info.name;
	estimate->branches |= estimate->loops;
	estimate->loops = info.branch || info.call;
	estimate->x87 |= uses_x87_stack(&info);
	estimate->touches_memory |= info.may_load || info.may_store;
}

const char *exg_estimate_pass(struct exg_model *model, const struct exg_body *body,
                              struct exg_pass_estimate *estimate)
{
	double *cycles;

	for (size_t i = 0; i < body->count; i++)
		if (!exg_model_class_of(model, &body->items[i])->modelled)
			return exg_opcode_name(body->items[i].opcode);
	*estimate = (struct exg_pass_estimate){0};
	cycles = exg_alloc(model->raw.resource_count, sizeof *cycles);
	for (size_t i = 0; i < body->count; i++) {
		const struct exg_class *class = exg_model_class_of(model, &body->items[i]);

		count_instruction(&body->items[i], class, estimate);
		for (unsigned k = 0; k < class->raw.use_count; k++)
			cycles[class->raw.uses[k].resource] +=
				class->raw.uses[k].release - class->raw.uses[k].acquire;
	}
	find_resource_bound(model, cycles, estimate);
	estimate->chain = exg_longest_register_chain(model, body);
	estimate->reloads = estimate->touches_memory && exg_reloads_a_store(body);
	free(cycles);
	return NULL;
}
