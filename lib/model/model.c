#include "model/model.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "model/port_names.h"

static bool read_resources(struct exg_model *model, struct exg_error *error)
{
	model->resources = exg_alloc(model->raw.resource_count + 1, sizeof *model->resources);
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		struct exg_resource *resource = &model->resources[i];

		resource->raw = exg_sched_resource_read(model->target, i);
		if (resource->raw.members)
			continue;
		if (model->unit_count == EXG_MAX_UNITS)
			return exg_fail(error, "the model of %s has more than %d units", model->cpu,
			                EXG_MAX_UNITS);
		resource->units = exg_unit(model->unit_count);
		model->unit_copies[model->unit_count] = resource->raw.copies;
		model->unit_resource[model->unit_count++] = i;
	}
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		struct exg_resource *group = &model->resources[i];

		for (unsigned k = 0; group->raw.members && k < group->raw.copies; k++)
			group->units |= model->resources[group->raw.members[k]].units;
	}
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

static void free_class(struct exg_class *class)
{
	if (!class)
		return;
	free(class->name);
	free(class->raw.writes);
	free(class->raw.advances);
	free(class->raw.uses);
	free(class->demands);
	free(class);
}

void exg_model_close(struct exg_model *model)
{
	if (!model)
		return;
	for (unsigned id = 0; id <= model->raw.class_count; id++)
		free_class(model->classes[id]);
	free(model->classes);
	exg_map_free(&model->identities);
	free(model->resources);
	exg_target_close(model->target);
	free(model);
}

static double reciprocal_throughput(const struct exg_model *model,
                                    const struct exg_sched_class *class)
{
	double busiest = 0;

	for (unsigned i = 0; i < class->use_count; i++) {
		const struct exg_sched_use *use = &class->uses[i];

		busiest = fmax(busiest, (double)(use->release - use->acquire) /
		                                model->resources[use->resource].raw.copies);
	}
	return busiest > 0 ? busiest : (double)class->uops / model->raw.issue_width;
}

/* LLVM adds a resource's cycles to every group that contains it. This takes them out again. */
static void find_demands(const struct exg_model *model, struct exg_class *class)
{
	struct exg_demand *demands = exg_alloc(class->raw.use_count, sizeof *demands);

	for (unsigned i = 0; i < class->raw.use_count; i++) {
		const struct exg_sched_use *use = &class->raw.uses[i];

		demands[i] = (struct exg_demand){model->resources[use->resource].units,
		                                 use->release - use->acquire, use->resource};
	}
	exg_demands_sort(demands, class->raw.use_count);
	for (unsigned i = 0; i < class->raw.use_count; i++) {
		struct exg_demand own = demands[i];

		for (size_t k = 0; k < class->demand_count; k++)
			if (!(demands[k].units & ~own.units))
				own.cycles -= demands[k].cycles;
		if (own.cycles > 0)
			demands[class->demand_count++] = own;
	}
	class->demands = demands;
}

static size_t identify(struct exg_model *model, const struct exg_class *class)
{
	const struct exg_sched_class *raw = &class->raw;
	struct exg_buffer key = {0};
	size_t identity;

	exg_buffer_printf(&key, "%s %u %u %u ", class->name, raw->uops, raw->write_count,
	                  raw->advance_count);
	exg_buffer_add(&key, raw->writes, raw->write_count * sizeof *raw->writes);
	exg_buffer_add(&key, raw->advances, raw->advance_count * sizeof *raw->advances);
	exg_buffer_add(&key, raw->uses, raw->use_count * sizeof *raw->uses);
	identity = exg_map_add(&model->identities, key.data, key.length);
	exg_buffer_free(&key);
	return identity;
}

static struct exg_class *read_class(struct exg_model *model, unsigned id)
{
	struct exg_class *class = exg_alloc(1, sizeof *class);
	struct exg_buffer name = {0};

	class->id = id;
	if (model->raw.class_count) {
		exg_sched_class_name(model->target, id, &name);
		exg_sched_class_read(model->target, id, &class->raw);
	}
	class->name = exg_strdup(exg_buffer_text(&name));
	exg_buffer_free(&name);
	class->modelled = id && class->raw.valid && !class->raw.variant;
	if (!class->modelled)
		return class;
	for (unsigned i = 0; i < class->raw.write_count; i++)
		if (class->raw.writes[i].cycles > class->latency)
			class->latency = class->raw.writes[i].cycles;
	class->identity = identify(model, class);
	class->throughput = reciprocal_throughput(model, &class->raw);
	find_demands(model, class);
	return class;
}

const struct exg_class *exg_model_class(struct exg_model *model, unsigned id)
{
	if (!model->classes[id])
		model->classes[id] = read_class(model, id);
	return model->classes[id];
}

const struct exg_class *exg_model_class_of(struct exg_model *model, const struct exg_inst *inst)
{
	return exg_model_class(model, exg_sched_class_resolve(model->target, inst));
}

void exg_class_pressure(const struct exg_model *model, const struct exg_class *class,
                        double pressure[EXG_MAX_UNITS])
{
	exg_demands_pour(class->demands, class->demand_count, model->unit_copies, pressure);
}

bool exg_class_is_placeholder(const struct exg_class *class)
{
	return class->latency == EXG_PLACEHOLDER_LATENCY;
}
