#include "fit/patch/style.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "fit/patch/instregex.h"

/* A longer list of opcodes is written as patterns, if each stands for this many on average. */
enum { MOST_NAMES = 12, NAMES_A_PATTERN = 3 };

enum { LINE_WIDTH = 100, DEEPEST_INDENT = 64 };

#define GROUP "WriteResGroup"

static size_t occurrences(const char *code, const char *text)
{
	size_t count = 0;

	for (; (code = strstr(code, text)); code++)
		count++;
	return count;
}

struct exg_td_style exg_td_style_of(const struct exg_patch_plan *plan)
{
	const char *code = plan->file.code;
	struct exg_td_style style = {.records = &plan->records};
	long groups = 0, tight = 0, uops_first = 0; /* votes for, less those against */

	for (size_t i = 0; i < plan->records.all.count; i++) {
		const struct exg_rw *rw = plan->records.all.items[i];
		struct exg_extent def = exg_patch_plan_statement(plan, rw->record), uops, cycles,
				  comma;
		const char *write, *group;

		if (!def.end || !exg_td_is(rw->record, "SchedWriteRes"))
			continue;
		if (!*style.prefix && (write = strstr(rw->name, "Write")))
			snprintf(style.prefix, sizeof style.prefix, "%.*s", (int)(write - rw->name),
			         rw->name);
		groups += (group = strstr(rw->name, GROUP)) ? 1 : -1;
		if (group && strtoul(group + strlen(GROUP), NULL, 10) > style.last_group)
			style.last_group = (unsigned)strtoul(group + strlen(GROUP), NULL, 10);
		comma = exg_syntax_find(code, def, ",");
		if (comma.end)
			tight += code[comma.end] == ' ' ? -1 : 1;
		uops = exg_syntax_find(code, def, "let NumMicroOps");
		cycles = exg_syntax_find(code, def, "let ReleaseAtCycles");
		if (uops.end && cycles.end)
			uops_first += uops.start < cycles.start ? 1 : -1;
	}
	if (groups <= 0)
		style.last_group = 0;
	style.comma = tight > 0 ? "," : ", ";
	style.uops_first = uops_first > 0;
	style.def = occurrences(code, "def: InstRW") > occurrences(code, "def : InstRW") ? "def:"
	                                                                                 : "def :";
	return style;
}

/* Of the groups with the same units, the one that the model uses most has the plainest name. */
static unsigned commonest_alike(const struct exg_records *records, unsigned resource)
{
	unsigned best = resource, most = 0;

	for (unsigned other = resource; other < records->built_in->raw.resource_count; other++) {
		unsigned uses = 0;

		if (exg_records_first_alike(records, other) != resource)
			continue;
		for (size_t i = 0; i < records->all.count; i++)
			for (unsigned k = 0; k < records->all.items[i]->listed_count; k++)
				uses += records->all.items[i]->listed[k] == other;
		if (uses > most) {
			most = uses;
			best = other;
		}
	}
	return best;
}

struct hold_lists {
	const struct exg_td_style *style;
	struct exg_costs left; /* not yet listed */
	struct exg_buffer resources, cycles;
	unsigned count;
	bool several_cycles;
};

static void list_resource(struct hold_lists *lists, unsigned listed)
{
	const struct exg_records *records = lists->style->records;
	unsigned resource = exg_records_first_alike(records, listed);
	unsigned cycles = exg_costs_cycles_on(&lists->left, resource);

	if (!cycles)
		return;
	exg_costs_hold(&lists->left, resource, 0);
	exg_buffer_separate(&lists->resources, lists->style->comma);
	exg_buffer_puts(&lists->resources, records->built_in->resources[listed].raw.name);
	exg_buffer_separate(&lists->cycles, lists->style->comma);
	exg_buffer_printf(&lists->cycles, "%u", cycles);
	lists->count++;
	lists->several_cycles |= cycles > 1;
}

static void list_like(struct hold_lists *lists, const struct exg_rw *like)
{
	for (unsigned i = 0; like && i < like->listed_count; i++)
		list_resource(lists, like->listed[i]);
	for (size_t i = 0; like && i < like->parts.count; i++)
		list_like(lists, like->parts.items[i]);
}

struct exg_write_text exg_write_text_of(const struct exg_td_style *style,
                                        const struct exg_costs *costs, const struct exg_rw *like)
{
	struct hold_lists lists = {.style = style, .left = *costs};
	struct exg_write_text text;

	list_like(&lists, like);
	text.same_resources = like && lists.count == like->listed_count && !lists.left.hold_count;
	for (unsigned i = 0; i < costs->hold_count; i++)
		if (exg_costs_cycles_on(&lists.left, costs->holds[i].resource))
			list_resource(&lists,
			              commonest_alike(style->records, costs->holds[i].resource));
	snprintf(text.resources, sizeof text.resources, "[%s]", exg_buffer_text(&lists.resources));
	snprintf(text.cycles, sizeof text.cycles, "[%s]", exg_buffer_text(&lists.cycles));
	snprintf(text.latency, sizeof text.latency, "%d", costs->latency[0]);
	snprintf(text.uops, sizeof text.uops, "%u", costs->uops);
	text.one_cycle_each = !lists.several_cycles;
	exg_buffer_free(&lists.resources);
	exg_buffer_free(&lists.cycles);
	return text;
}

void exg_td_style_write(const struct exg_td_style *style, const char *name,
                        const struct exg_write_text *text, struct exg_buffer *out)
{
	exg_buffer_printf(out, "def %s : SchedWriteRes<%s> {\n  let Latency = %s;\n", name,
	                  text->resources, text->latency);
	if (style->uops_first)
		exg_buffer_printf(out, "  let NumMicroOps = %s;\n", text->uops);
	if (strcmp(text->cycles, "[]") != 0)
		exg_buffer_printf(out, "  let ReleaseAtCycles = %s;\n", text->cycles);
	if (!style->uops_first)
		exg_buffer_printf(out, "  let NumMicroOps = %s;\n", text->uops);
	exg_buffer_puts(out, "}\n");
}

static size_t column_of(const struct exg_buffer *out)
{
	const char *newline = strrchr(exg_buffer_text(out), '\n');

	return newline ? strlen(newline + 1) : out->length;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void write_names(const char *const *names, size_t count, struct exg_buffer *out)
{
	exg_buffer_puts(out, "(instrs ");

	const int indent = (int)column_of(out);

	for (size_t i = 0; i < count; i++) {
		if (i && column_of(out) + strlen(", )>;") + strlen(names[i]) > LINE_WIDTH)
			exg_buffer_printf(out, ",\n%*s", indent, "");
		else if (i)
			exg_buffer_puts(out, ", ");
		exg_buffer_puts(out, names[i]);
	}
}

static void write_patterns(const char *patterns, struct exg_buffer *out)
{
	exg_buffer_puts(out, "(instregex ");

	const int indent = (int)column_of(out);

	for (const char *end; (end = strchr(patterns, '\n')); patterns = end + 1) {
		exg_buffer_printf(out, "\"%.*s\"", (int)(end - patterns), patterns);
		if (end[1])
			exg_buffer_printf(out, ",\n%*s", indent, "");
	}
}

void exg_td_style_instrs(const struct exg_td_style *style, const struct exg_opcode_set *opcodes,
                         struct exg_buffer *out)
{
	const char **names = exg_alloc(opcodes->count, sizeof *names);
	struct exg_buffer patterns = {0};

	for (size_t i = 0; i < opcodes->count; i++)
		names[i] = style->records->opcodes.items[opcodes->items[i]].name;
	qsort((void *)names, opcodes->count, sizeof *names, by_text);
	if (opcodes->count > MOST_NAMES &&
	    NAMES_A_PATTERN * exg_instregex_write(names, opcodes->count, &patterns) <=
	            opcodes->count)
		write_patterns(patterns.data, out);
	else
		write_names(names, opcodes->count, out);
	exg_buffer_putc(out, ')');
	exg_buffer_free(&patterns);
	free((void *)names);
}

void exg_td_style_instrw(const struct exg_td_style *style, const char *list,
                         const struct exg_opcode_set *opcodes, struct exg_buffer *out)
{
	struct exg_buffer line = {0};

	exg_buffer_printf(&line, "%s InstRW<[%s],", style->def, list);
	if (column_of(&line) > DEEPEST_INDENT)
		exg_buffer_printf(&line, "\n%*s", (int)(strlen(style->def) + strlen(" InstRW")),
		                  "");
	exg_buffer_putc(&line, ' ');
	exg_td_style_instrs(style, opcodes, &line);
	exg_buffer_printf(out, "%s>;\n", line.data);
	exg_buffer_free(&line);
}
