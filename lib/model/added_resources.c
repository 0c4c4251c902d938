/* added_resources.c: resources for a core that has more units than LLVM's model of it. LLVM's own
 * stay as they are, so every class keeps its costs until a change moves it. */
#include "model/private.h"

#define RENAMER "RENAME"

static bool has_room(const struct exg_model *model)
{
	return model->raw.resource_count < EXG_MAX_RESOURCES && model->unit_count < EXG_MAX_UNITS;
}

static struct exg_resource *add_resource(struct exg_model *model, const char *name)
{
	struct exg_resource *resource = &model->resources[model->raw.resource_count++];

	resource->raw = (struct exg_sched_resource){exg_pooled(&model->names, name), .buffer = -1};
	return resource;
}

static exg_units add_unit(struct exg_model *model, const char *port, const char *name,
                          unsigned copies)
{
	const unsigned unit = model->unit_count++;
	struct exg_resource *resource;

	snprintf(model->unit_ports[unit], sizeof model->unit_ports[unit], "%s", port);
	model->unit_resource[unit] = model->raw.resource_count;
	resource = add_resource(model, name);
	resource->raw.copies = model->unit_copies[unit] = copies;
	return resource->units = exg_unit(unit);
}

static void set_members(const struct exg_model *model, struct exg_resource *group, exg_units units)
{
	group->units = units;
	group->raw.members = group->members;
	for (group->raw.copies = 0; units;) {
		const unsigned unit = exg_units_take(&units);

		for (unsigned copy = 0; copy < model->unit_copies[unit]; copy++)
			group->members[group->raw.copies++ % EXG_MAX_UNITS] =
				model->unit_resource[unit];
	}
}

/* A scheduler is a group that only queues uops for its units, and that no class holds. */
static bool is_scheduler(struct exg_model *model, unsigned resource)
{
	if (!model->resources[resource].raw.members || model->resources[resource].raw.buffer <= 0)
		return false;
	for (unsigned id = 1; id < model->raw.class_count; id++)
		if (exg_costs_cycles_on(&exg_model_class(model, id)->costs, resource))
			return false;
	return true;
}

/* The length of a name without the number that ends it. */
static int stem_of(const char *name)
{
	size_t length = strlen(name);

	while (length && isdigit((unsigned char)name[length - 1]))
		length--;
	return (int)length;
}

/* The model's first unit among the ports, or -1; and -1 if their names differ in more than their
 * numbers. */
static int known_sibling(const struct exg_model *model, const char *ports)
{
	EXG_AUTOFREE char *list = exg_strdup(ports);
	int sibling = -1;

	for (char *rest = list, *port; (port = strsep(&rest, "+"));) {
		exg_units units = exg_units_of_ports(model, port);

		if (!port[stem_of(port)] || stem_of(port) != stem_of(list) ||
		    strncasecmp(port, list, (size_t)stem_of(port)) != 0)
			return -1;
		if (units && sibling < 0)
			sibling = (int)exg_units_take(&units);
	}
	return sibling;
}

/* With Zn4ALU3 as the sibling, ALU3+ALU4 gives the unit Zn4ALU4 and the group Zn4ALU34. */
static unsigned add_group(struct exg_model *model, const char *ports, int sibling)
{
	const char *like = exg_unit_name(model, (unsigned)sibling);
	EXG_AUTOFREE char *list = exg_strdup(ports);
	EXG_SCOPED(buffer) unit = {0};
	EXG_SCOPED(buffer) group = {0};
	exg_units units = 0, added = 0;

	exg_buffer_add(&group, like, (size_t)stem_of(like));
	for (char *rest = list, *port; has_room(model) && (port = strsep(&rest, "+"));) {
		exg_buffer_set(&unit, "%.*s%s", stem_of(like), like, port + stem_of(port));
		exg_buffer_puts(&group, port + stem_of(port));
		if (!exg_units_of_ports(model, port))
			added |= add_unit(model, port, unit.data, 1);
		units |= exg_units_of_ports(model, port);
	}
	if (!has_room(model))
		return 0;
	for (unsigned i = 1; added && i < model->llvm_resource_count; i++)
		if (model->resources[i].units & units && is_scheduler(model, i))
			set_members(model, &model->resources[i], model->resources[i].units | added);
	set_members(model, add_resource(model, group.data), units);
	return model->raw.resource_count - 1;
}

/* Its name begins as those of LLVM's resources do. */
unsigned exg_model_add_renamer(struct exg_model *model)
{
	const char *first = model->resources[1].raw.name;
	const char *last = model->resources[model->llvm_resource_count - 1].raw.name;
	exg_units units = exg_units_of_ports(model, RENAMER);
	EXG_SCOPED(buffer) name = {0};

	for (; *first && *first == *last; last++)
		exg_buffer_putc(&name, *first++);
	exg_buffer_puts(&name, "Rename");
	if (!units && has_room(model))
		units = add_unit(model, RENAMER, name.data,
		                 exg_sched_model_read(model->target).issue_width);
	return units ? exg_resource_of_units(model, units) : 0;
}

unsigned exg_model_add_ports(struct exg_model *model, const char *ports)
{
	const exg_units units = exg_units_of_ports(model, ports);
	const unsigned resource = units ? exg_resource_of_units(model, units) : 0;
	int sibling;

	if (resource)
		return resource;
	if (exg_equal_nocase(ports, RENAMER))
		return exg_model_add_renamer(model);
	sibling = known_sibling(model, ports);
	return sibling < 0 ? 0 : add_group(model, ports, sibling);
}
