/* added.c: defining the resources that the fit has added to the model, once an edit uses them. */
#include "fit/patch/plan.h"

/* The def of one of LLVM's groups. */
static struct exg_extent statement_of(const struct exg_patch *patch, unsigned resource)
{
	const char *name = patch->records.built_in->resources[resource].raw.name;

	return exg_def_of(patch, exg_records_find(&patch->records, "ProcResGroup", name));
}

static void list_units(const struct exg_model *model, exg_units units, struct exg_buffer *out)
{
	while (units) {
		exg_buffer_puts(out, exg_unit_name(model, exg_units_take(&units)));
		exg_buffer_puts(out, units ? ", " : "");
	}
}

/* After the first group that has one of the units, and so before any write or scheduler. */
static size_t place_for(const struct exg_patch *patch, exg_units units)
{
	const struct exg_model *model = patch->records.built_in;
	size_t place = SIZE_MAX;

	for (unsigned i = 1; i < model->llvm_resource_count; i++) {
		const size_t end =
			model->resources[i].units & units ? statement_of(patch, i).end : 0;

		if (end && end < place)
			place = end;
	}
	return exg_td_file_next_line(&patch->file, place == SIZE_MAX ? patch->block.start : place);
}

/* The fit's model has them in the scheduler of their siblings already. */
static void add_to_schedulers(struct exg_patch *patch, exg_units added)
{
	const struct exg_model *model = patch->records.built_in;

	for (unsigned i = 1; i < model->llvm_resource_count; i++) {
		const struct exg_extent list =
			exg_syntax_brackets(patch->file.code, statement_of(patch, i), '[');
		EXG_SCOPED(buffer) units = {0};

		if (!list.end || !(model->resources[i].units & added))
			continue;
		list_units(model, model->resources[i].units & added, &units);
		exg_buffer_printf(
			&units, ",\n%*s",
			(int)(list.start + 1 - exg_td_file_line_start(&patch->file, list.start)),
			"");
		exg_td_file_insert(&patch->file, list.start + 1, units.data);
	}
}

static bool is_used(const struct exg_td_file *file, const char *name)
{
	EXG_EACH (edit, &file->edits) {
		const struct exg_extent whole = {0, strlen(edit->text)};

		if (exg_syntax_find(edit->text, whole, name).end)
			return true;
	}
	return false;
}

void exg_define_added_resources(struct exg_patch *patch)
{
	const struct exg_model *model = patch->records.built_in;
	EXG_SCOPED(buffer) text = {0};
	exg_units units = 0, added = 0;

	for (unsigned i = model->llvm_resource_count; i < model->raw.resource_count; i++)
		if (is_used(&patch->file, model->resources[i].raw.name))
			units |= model->resources[i].units;
	/* TableGen wants a group around any two that overlap. */
	for (unsigned i = model->llvm_resource_count; i < model->raw.resource_count; i++)
		if (model->resources[i].units & units)
			units |= model->resources[i].units;
	for (unsigned i = model->llvm_resource_count; i < model->raw.resource_count; i++) {
		const struct exg_resource *resource = &model->resources[i];

		if (!(resource->units & units) ||
		    exg_td_defines(patch->records.td, resource->raw.name))
			continue;
		if (!text.length)
			exg_buffer_puts(&text, "\n// These resources were found by measurement.\n");
		exg_buffer_printf(&text, "def %s : ", resource->raw.name);
		if (resource->raw.members) {
			exg_buffer_puts(&text, "ProcResGroup<[");
			list_units(model, resource->units, &text);
			exg_buffer_puts(&text, "]>;\n");
			continue;
		}
		exg_buffer_printf(
			&text, "ProcResource<%u>;%s\n", resource->raw.copies,
			resource->raw.copies > 1 ? " // Limits the uops that need no port." : "");
		added |= resource->units;
	}
	exg_td_file_insert(&patch->file, place_for(patch, units), exg_buffer_text(&text));
	add_to_schedulers(patch, added);
}
