#include "model/private.h"

static bool read_resources(struct exg_model *model, struct exg_error *error)
{
	if (model->raw.resource_count > EXG_MAX_RESOURCES)
		return exg_fail(error, "the model of %s has more than %d resources", model->cpu,
		                EXG_MAX_RESOURCES - 1);
	model->resources = exg_alloc(EXG_MAX_RESOURCES, sizeof *model->resources);
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		struct exg_resource *resource = &model->resources[i];

		resource->raw = exg_sched_resource_read(model->target, i);
		if (resource->raw.members)
			continue;
		resource->units = exg_unit(model->unit_count);
		model->unit_copies[model->unit_count] = resource->raw.copies;
		model->unit_resource[model->unit_count++] = i;
	}
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		struct exg_resource *group = &model->resources[i];

		for (unsigned k = 0; group->raw.members && k < group->raw.copies; k++)
			group->units |= model->resources[group->raw.members[k]].units;
	}
	model->llvm_resource_count = model->raw.resource_count;
	model->llvm_unit_count = model->unit_count;
	exg_name_ports(model);
	return true;
}

struct exg_model *exg_model_open(const char *cpu, struct exg_error *error)
{
	struct exg_target *target = exg_target_open(cpu, NULL, error);
	struct exg_model *model;

	if (!target)
		return NULL;
	model = exg_alloc(1, sizeof *model);
	model->target = target;
	model->cpu = exg_target_cpu(target);
	model->raw = exg_sched_model_read(target);
	model->classes = exg_alloc(model->raw.class_count + 1, sizeof(struct exg_class *));
	if (read_resources(model, error))
		return model;
	exg_model_close(model);
	return NULL;
}

void exg_model_close(struct exg_model *model)
{
	if (!model)
		return;
	for (unsigned id = 0; id <= model->raw.class_count; id++)
		exg_class_free(model->classes[id]);
	EXG_EACH (mend, &model->mends)
		exg_class_free(mend->class);
	free(model->classes);
	free(model->mends.items);
	free(model->last_mend);
	exg_map_free(&model->identities);
	exg_map_free(&model->names);
	free(model->resources);
	exg_target_close(model->target);
	free(model);
}

static struct exg_class *identified(struct exg_model *model, struct exg_class *class)
{
	EXG_SCOPED(buffer) key = {0};

	exg_buffer_puts(&key, class->name);
	exg_buffer_add(&key, &class->costs, sizeof class->costs);
	class->identity = exg_map_add(&model->identities, key.data, key.length);
	return class;
}

const struct exg_class *exg_model_class(struct exg_model *model, unsigned id)
{
	if (!model->classes[id])
		model->classes[id] = identified(model, exg_class_read(model, id));
	return model->classes[id];
}

const struct exg_class *exg_model_class_of(struct exg_model *model, const struct exg_inst *inst)
{
	const struct exg_class *class =
		exg_model_class(model, exg_sched_class_resolve(model->target, inst));

	for (size_t number = model->last_mend ? model->last_mend[inst->opcode] : 0; number;) {
		const struct exg_mend *mend = &model->mends.items[number - 1];

		if (mend->identity == class->identity && exg_condition_holds(mend->when, inst))
			return mend->class;
		number = mend->earlier;
	}
	return class;
}

void exg_model_mend(struct exg_model *model, const struct exg_inst *example,
                    struct exg_condition when, const struct exg_costs *costs)
{
	const struct exg_class *class =
		exg_model_class(model, exg_sched_class_resolve(model->target, example));

	if (!model->last_mend)
		model->last_mend = exg_alloc(exg_opcode_count(), sizeof *model->last_mend);
	*EXG_PUSH(&model->mends) = (struct exg_mend){
		class->identity, when, identified(model, exg_class_with_costs(model, class, costs)),
		model->last_mend[example->opcode]};
	model->last_mend[example->opcode] = model->mends.count;
	model->mended = true;
}
