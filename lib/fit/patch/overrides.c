#include "fit/patch/overrides.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "fit/patch/take_out.h"

/* The opcodes that get the same writes and reads, and the records that they need first. */
struct override {
	struct exg_buffer defs;
	struct exg_opcode_set opcodes;
	bool has_new_names;
};

struct builder {
	struct exg_patch_plan *plan;
	struct exg_td_style style;
	size_t opcode;          /* the one at hand */
	struct exg_buffer defs; /* new for it */
	bool has_new_names;     /* in its list */
	struct exg_map made;    /* what each new record says, numbered as its name is */
	struct exg_map names;
	struct exg_map lists; /* numbered as the overrides are */
	struct {
		struct override *items;
		size_t count, capacity;
	} overrides;
};

/* Finds the name of a new record that says the same. If there is none, makes a free name from the
 * model's prefix and the stem, and sets *fresh. */
static const char *name_for(struct builder *builder, const void *content, size_t length,
                            const char *kind, const char *stem, bool *fresh)
{
	size_t number = exg_map_add(&builder->made, content, length), base;
	struct exg_buffer name = {0};

	*fresh = number == builder->names.count;
	builder->has_new_names = true;
	if (!stem && *fresh && builder->style.last_group)
		exg_buffer_printf(&name, "%sWriteResGroup%u", builder->style.prefix,
		                  ++builder->style.last_group);
	else
		exg_buffer_printf(
			&name, "%s%s%s", builder->style.prefix, kind,
			stem ? stem : builder->plan->records.opcodes.items[builder->opcode].name);
	base = name.length;
	for (unsigned n = 2; number == builder->names.count; n++) {
		if (!exg_td_defines(builder->plan->records.td, name.data))
			exg_map_add(&builder->names, name.data, name.length);
		exg_buffer_truncate(&name, base);
		exg_buffer_printf(&name, "_%u", n);
	}
	exg_buffer_free(&name);
	return builder->names.items[number].bytes;
}

/* The write or read at that position in the opcode's list as it stands, or NULL. */
static const struct exg_rw *listed_at(const struct builder *builder, bool read, unsigned position)
{
	const struct exg_rws *list = &builder->plan->records.operands[builder->opcode].list;

	for (size_t i = 0; i < list->count; i++)
		if (list->items[i]->is_read == read && !position--)
			return list->items[i];
	return NULL;
}

static const char *write_for(struct builder *builder, const struct exg_branch *branch,
                             unsigned position)
{
	const struct exg_rw *old = branch->writes[position],
			    *listed = listed_at(builder, false, position);
	const struct exg_costs wanted = exg_branch_wanted_write(branch, position);
	const struct exg_costs now = exg_rw_costs(old);
	struct exg_write_text text;
	struct exg_buffer content = {0}, stem = {0};
	const char *name;
	bool fresh;

	if (old && old->name && !exg_costs_differences(&now, &wanted))
		return old->name;
	text = exg_write_text_of(&builder->style, &wanted, old);
	exg_td_style_write(&builder->style, "", &text, &content);
	if (!wanted.uops && !wanted.hold_count)
		exg_buffer_printf(&stem, "Latency%d", wanted.latency[0]);
	/* A write that is named after an opcode serves only those that had the same write before.
	 */
	else if (!builder->style.last_group && listed)
		exg_buffer_puts(&content, listed->name);
	name = name_for(builder, content.data, content.length, "Write", stem.data, &fresh);
	if (fresh)
		exg_td_style_write(&builder->style, name, &text, &builder->defs);
	exg_buffer_free(&content);
	exg_buffer_free(&stem);
	return name;
}

/* The model's own read for a register beside a folded load, if it has that many cycles. */
static const char *read_after_load(const struct builder *builder, int cycles)
{
	const struct exg_records *records = &builder->plan->records;
	struct exg_opcode_info info;
	unsigned opcode;

	exg_opcode_find(records->opcodes.items[builder->opcode].name, &opcode);
	exg_opcode_describe(opcode, &info);
	for (size_t i = 0; info.may_load && i < records->all.count; i++) {
		const struct exg_rw *rw = records->all.items[i];

		if (rw->is_read && rw->kind == EXG_RW_COSTS && rw->costs.advance[0] == cycles &&
		    exg_starts_with(rw->name, "ReadAfter"))
			return rw->name;
	}
	return NULL;
}

static const char *read_for(struct builder *builder, const struct exg_branch *branch,
                            unsigned position)
{
	const int cycles = branch->wanted.advance[position];
	struct exg_buffer stem = {0};
	const char *name;
	bool fresh;

	if (branch->reads[position] && branch->old.advance[position] == cycles)
		return branch->reads[position]->name;
	if (!cycles)
		return "ReadDefault";
	if ((name = read_after_load(builder, cycles)))
		return name;
	exg_buffer_printf(&stem, "%s%d", cycles > 0 ? "Advance" : "Delay", abs(cycles));
	name = name_for(builder, stem.data, stem.length, "Read", stem.data, &fresh);
	if (fresh)
		exg_buffer_printf(&builder->defs, "def %s : SchedReadAdvance<%d>;\n", name, cycles);
	exg_buffer_free(&stem);
	return name;
}

static const char *variant_for(struct builder *builder, bool read, const char *const *choices)
{
	const struct exg_branches *branches = &builder->plan->changed[builder->opcode];
	struct exg_buffer body = {0}, stem = {0};
	const char *name;
	size_t widest = 0;
	bool fresh;

	for (size_t i = 0; i < branches->count; i++)
		if (strlen(branches->items[i].predicate) > widest)
			widest = strlen(branches->items[i].predicate);
	exg_buffer_printf(&body, "Sched%sVariant<[", read ? "Read" : "Write");
	for (size_t i = 0; i < branches->count; i++) {
		const char *predicate = branches->items[i].predicate;

		exg_buffer_printf(&body, "%s\n  SchedVar<%s,%*s [%s]>", i ? "," : "", predicate,
		                  (int)(widest - strlen(predicate)), "", choices[i]);
	}
	exg_buffer_printf(&stem, "%sVariant",
	                  builder->plan->records.opcodes.items[builder->opcode].name);
	name = name_for(builder, body.data, body.length, read ? "Read" : "Write", stem.data,
	                &fresh);
	if (fresh)
		exg_buffer_printf(&builder->defs, "def %s : %s\n]>;\n", name, body.data);
	exg_buffer_free(&body);
	exg_buffer_free(&stem);
	return name;
}

/* Appends what is to stand at one position of the list. Returns whether that is a change. */
static bool add_position(struct builder *builder, bool read, unsigned position,
                         struct exg_buffer *list)
{
	const struct exg_branches *branches = &builder->plan->changed[builder->opcode];
	const struct exg_rw *old = listed_at(builder, read, position);
	const char **choices = exg_alloc(branches->count, sizeof *choices), *name;
	bool stays = old, alike = true;

	for (size_t i = 0; i < branches->count; i++) {
		const struct exg_branch *branch = &branches->items[i];
		const struct exg_rw *had = (read ? branch->reads : branch->writes)[position];

		choices[i] = (read ? read_for : write_for)(builder, branch, position);
		stays = stays && choices[i] == had->name;
		alike = alike && exg_equal(choices[i], choices[0]);
	}
	name = stays ? old->name : alike ? choices[0] : variant_for(builder, read, choices);
	exg_buffer_separate(list, ", ");
	exg_buffer_puts(list, name);
	free(choices);
	return !stays;
}

/* Returns whether the opcode needs an override, and then adds it to one. */
static bool add_opcode(struct builder *builder)
{
	const struct exg_branches *branches = &builder->plan->changed[builder->opcode];
	const unsigned write_count = branches->items[0].wanted.write_count;
	bool changes = listed_at(builder, false, write_count);
	struct exg_buffer list = {0};
	unsigned read_count = 0;

	builder->has_new_names = false;
	for (size_t i = 0; i < branches->count; i++)
		for (unsigned k = read_count; k < EXG_MAX_READS; k++)
			if (branches->items[i].wanted.advance[k] ||
			    branches->items[i].old.advance[k])
				read_count = k + 1;
	for (unsigned i = 0; i < write_count; i++)
		changes |= add_position(builder, false, i, &list);
	for (unsigned i = 0; i < read_count; i++)
		changes |= add_position(builder, true, i, &list);
	while (exg_ends_with(exg_buffer_text(&list), ", ReadDefault"))
		exg_buffer_truncate(&list, list.length - strlen(", ReadDefault"));
	if (changes) {
		size_t number = exg_map_add(&builder->lists, list.data, list.length);

		if (number == builder->overrides.count) {
			*EXG_PUSH(&builder->overrides) =
				(struct override){builder->defs, {0}, builder->has_new_names};
			builder->defs = (struct exg_buffer){0};
		}
		*EXG_PUSH(&builder->overrides.items[number].opcodes) = builder->opcode;
	}
	exg_buffer_free(&list);
	return changes;
}

/* When all of an InstRW's opcodes get one list, of records that exist, the InstRW takes the list.
 */
static void relist(struct builder *builder, size_t number, const struct exg_instrw *instrw,
                   bool *leaving)
{
	struct exg_opcode_set *opcodes = &builder->overrides.items[number].opcodes;
	struct exg_patch_plan *plan = builder->plan;
	struct exg_extent list = exg_syntax_brackets(
		plan->file.code, exg_patch_plan_statement(plan, instrw->record), '[');

	for (size_t i = 0; i < instrw->opcodes.count; i++)
		if (!exg_opcode_set_has(opcodes, instrw->opcodes.items[i]))
			return;
	exg_td_file_replace(&plan->file, (struct exg_extent){list.start + 1, list.end - 1},
	                    builder->lists.items[number].bytes);
	for (size_t i = 0; i < instrw->opcodes.count; i++)
		leaving[instrw->opcodes.items[i]] = false;
}

static void keep_instrws_that_fit(struct builder *builder, bool *leaving)
{
	for (size_t number = 0; number < builder->overrides.count; number++) {
		struct override *override = &builder->overrides.items[number];
		struct exg_opcode_set *opcodes = &override->opcodes;
		size_t kept = 0;

		for (size_t i = 0; i < opcodes->count && !override->has_new_names; i++) {
			const struct exg_instrw *from =
				builder->plan->records.operands[opcodes->items[i]].from;

			if (from && from->opcodes.items[0] == opcodes->items[i])
				relist(builder, number, from, leaving);
		}
		for (size_t i = 0; i < opcodes->count; i++)
			if (leaving[opcodes->items[i]])
				opcodes->items[kept++] = opcodes->items[i];
		opcodes->count = kept;
	}
}

static void insert_overrides(struct builder *builder)
{
	struct exg_td_file *file = &builder->plan->file;
	const size_t brace = builder->plan->block.end - 1;
	struct exg_buffer text = {0};
	size_t heading;

	if (exg_td_file_line_start(file, brace) != brace)
		exg_buffer_putc(&text, '\n');
	exg_buffer_printf(&text, "// Costs measured on %s.\n\n",
	                  builder->plan->records.built_in->cpu);
	heading = text.length;
	for (size_t i = 0; i < builder->overrides.count; i++) {
		struct override *override = &builder->overrides.items[i];

		if (override->opcodes.count) {
			exg_buffer_puts(&text, exg_buffer_text(&override->defs));
			exg_td_style_instrw(&builder->style, builder->lists.items[i].bytes,
			                    &override->opcodes, &text);
			exg_buffer_putc(&text, '\n');
		}
		exg_buffer_free(&override->defs);
		free(override->opcodes.items);
	}
	if (text.length > heading)
		exg_td_file_insert(file, brace, text.data);
	exg_buffer_free(&text);
}

void exg_add_overrides(struct exg_patch_plan *plan, const struct exg_td_style *style)
{
	struct builder builder = {.plan = plan, .style = *style};
	bool *leaving = exg_alloc(plan->records.opcodes.count + 1, sizeof *leaving);

	for (size_t i = 0; i < plan->order.count; i++) {
		builder.opcode = plan->order.items[i];
		leaving[builder.opcode] = add_opcode(&builder);
	}
	keep_instrws_that_fit(&builder, leaving);
	insert_overrides(&builder);
	exg_take_out_of_instrws(plan, style, leaving);
	exg_take_out_unused(plan);
	free(leaving);
	free(builder.overrides.items);
	exg_map_free(&builder.made);
	exg_map_free(&builder.names);
	exg_map_free(&builder.lists);
}
