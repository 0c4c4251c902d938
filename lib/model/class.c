/* class.c: between a class's costs as its source has them and as TableGen expands them. */
#include "model/private.h"

bool exg_resource_encloses(const struct exg_model *model, unsigned outer, unsigned inner)
{
	const struct exg_resource *resources = model->resources;

	if (resources[outer].raw.members)
		return !(resources[inner].units & ~resources[outer].units);
	while (inner && inner != outer)
		inner = resources[inner].raw.super;
	return inner == outer;
}

unsigned exg_cycles_charged(const struct exg_model *model, const struct exg_costs *costs,
                            unsigned resource)
{
	unsigned cycles = 0;

	for (unsigned i = 0; i < costs->hold_count; i++)
		if (exg_resource_encloses(model, resource, costs->holds[i].resource))
			cycles += costs->holds[i].cycles;
	return cycles;
}

/* Parts of a unit come before the unit, units before groups, and narrow groups before wide ones. */
static unsigned depth_of(const struct exg_model *model, unsigned resource)
{
	const struct exg_resource *own = &model->resources[resource];
	unsigned depth = EXG_MAX_UNITS;

	if (own->raw.members)
		return depth + (unsigned)__builtin_popcountll(own->units);
	for (unsigned super = own->raw.super; super; super = model->resources[super].raw.super)
		depth--;
	return depth;
}

static void find_holds(const struct exg_model *model, struct exg_class *class)
{
	const struct exg_sched_class *raw = &class->raw;
	struct exg_costs *costs = &class->costs;

	for (unsigned depth = 0, next; depth != UINT32_MAX; depth = next) {
		next = UINT32_MAX;
		for (const struct exg_sched_use *use = raw->uses; use < raw->uses + raw->use_count;
		     use++) {
			const unsigned own_depth = depth_of(model, use->resource);
			long cycles = (long)use->release - use->acquire;

			if (own_depth > depth && own_depth < next)
				next = own_depth;
			if (own_depth != depth)
				continue;
			cycles -= exg_cycles_charged(model, costs, use->resource);
			if (cycles > 0)
				exg_costs_hold(costs, use->resource, (unsigned)cycles);
		}
	}
}

static void find_costs(const struct exg_model *model, struct exg_class *class)
{
	const struct exg_sched_class *raw = &class->raw;
	struct exg_costs *costs = &class->costs;

	costs->uops = raw->uops;
	for (; costs->write_count < raw->write_count && costs->write_count < EXG_MAX_WRITES;
	     costs->write_count++)
		costs->latency[costs->write_count] = raw->writes[costs->write_count].cycles;
	for (unsigned i = 0; i < raw->advance_count; i++)
		if (raw->advances[i].use < EXG_MAX_READS && !raw->advances[i].write_id)
			costs->advance[raw->advances[i].use] = raw->advances[i].cycles;
	find_holds(model, class);
}

static void expand_costs(const struct exg_model *model, struct exg_class *class)
{
	const struct exg_costs *costs = &class->costs;
	struct exg_sched_class *raw = &class->raw;

	*raw = (struct exg_sched_class){
		.valid = true,
		.uops = costs->uops,
		.writes = exg_alloc(costs->write_count, sizeof *raw->writes),
		.advances = exg_alloc(EXG_MAX_READS, sizeof *raw->advances),
		.uses = exg_alloc(model->raw.resource_count, sizeof *raw->uses),
	};
	for (; raw->write_count < costs->write_count; raw->write_count++)
		raw->writes[raw->write_count].cycles = costs->latency[raw->write_count];
	for (unsigned read = 0; read < EXG_MAX_READS; read++)
		if (costs->advance[read])
			raw->advances[raw->advance_count++] =
				(struct exg_sched_advance){read, 0, costs->advance[read]};
	for (unsigned resource = 1; resource < model->raw.resource_count; resource++) {
		const unsigned cycles = exg_cycles_charged(model, costs, resource);

		if (cycles)
			raw->uses[raw->use_count++] = (struct exg_sched_use){resource, 0, cycles};
	}
}

double exg_costs_throughput(const struct exg_model *model, const struct exg_costs *costs)
{
	double busiest = 0;

	for (unsigned resource = 1; resource < model->raw.resource_count; resource++)
		busiest = fmax(busiest, (double)exg_cycles_charged(model, costs, resource) /
		                                model->resources[resource].raw.copies);
	return busiest > 0 ? busiest : (double)costs->uops / model->raw.issue_width;
}

/* A hold on a part of a unit is a demand on that unit too. */
void exg_class_summarize(const struct exg_model *model, struct exg_class *class)
{
	struct exg_costs own = class->costs;

	for (unsigned i = 0; i < class->costs.hold_count; i++)
		for (unsigned super = class->costs.holds[i].resource;
		     (super = model->resources[super].raw.super);)
			exg_costs_hold(&own, super,
			               exg_cycles_charged(model, &class->costs, super));
	for (unsigned i = 0; i < own.hold_count; i++)
		class->demands[i] =
			(struct exg_demand){model->resources[own.holds[i].resource].units,
		                            own.holds[i].cycles, own.holds[i].resource};
	class->demand_count = own.hold_count;
	exg_demands_sort(class->demands, class->demand_count);
	class->latency = exg_costs_latency(&class->costs, EXG_NO_OPERAND);
	class->throughput = exg_costs_throughput(model, &class->costs);
}

struct exg_class *exg_class_read(const struct exg_model *model, unsigned id)
{
	struct exg_class *class = exg_alloc(1, sizeof *class);
	EXG_SCOPED(buffer) name = {0};

	class->id = id;
	if (model->raw.class_count) {
		exg_sched_class_name(model->target, id, &name);
		exg_sched_class_read(model->target, id, &class->raw);
	}
	class->name = exg_strdup(exg_buffer_text(&name));
	class->modelled = id && class->raw.valid && !class->raw.variant;
	if (class->modelled) {
		find_costs(model, class);
		exg_class_summarize(model, class);
	}
	return class;
}

struct exg_class *exg_class_with_costs(const struct exg_model *model, const struct exg_class *class,
                                       const struct exg_costs *costs)
{
	struct exg_class *copy = exg_alloc(1, sizeof *copy);

	*copy = (struct exg_class){.id = class->id,
	                           .identity = class->identity,
	                           .name = exg_strdup(class->name),
	                           .modelled = true,
	                           .mended = true,
	                           .rerouted = class->rerouted ||
	                                       exg_costs_differences(&class->costs, costs) &
	                                               EXG_COST_RESOURCES,
	                           .costs = *costs};
	expand_costs(model, copy);
	exg_class_summarize(model, copy);
	return copy;
}

void exg_class_free(struct exg_class *class)
{
	if (!class)
		return;
	free(class->name);
	free(class->raw.writes);
	free(class->raw.advances);
	free(class->raw.uses);
	free(class);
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
