#include "fit/patch/plan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* A longer list of opcodes is written as patterns, if each stands for this many on average. */
enum { MOST_NAMES = 12, NAMES_A_PATTERN = 3 };

enum { DEEPEST_INDENT = 56 };

/* Mnemonics that share fewer first letters than this have nothing to do with each other. */
enum { SHORTEST_STEM = 4 };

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
	struct exg_td_style style = {0};
	long groups = 0, tight = 0, uops_first = 0; /* votes for, less those against */

	for (size_t i = 0; i < plan->records.all.count; i++) {
		const struct exg_rw *rw = plan->records.all.items[i];
		struct exg_extent def = rw->statement, uops, cycles, comma;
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

struct exg_mnemonic exg_mnemonic_of(const char *opcode)
{
	struct exg_mnemonic mnemonic;
	int length = 0;

	opcode += exg_starts_with(opcode, "MMX_") ? strlen("MMX_") : *opcode == 'V';
	while (isupper((unsigned char)opcode[length]))
		length++;
	if (length > 3 && opcode[length] && strchr("YZ", opcode[length - 1]))
		length--;
	snprintf(mnemonic.text, sizeof mnemonic.text, "%.*s", length, opcode);
	return mnemonic;
}

static size_t common_length(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

struct exg_mnemonic exg_operation_of(const char *opcode)
{
	struct exg_mnemonic operation = exg_mnemonic_of(opcode);
	const size_t length = strlen(operation.text);

	if (length > SHORTEST_STEM && strchr("BWLDQS", operation.text[length - 1]))
		operation.text[length - 1] = '*';
	return operation;
}

bool exg_same_operation(const char *opcode, const char *other)
{
	return exg_equal(exg_operation_of(opcode).text, exg_operation_of(other).text);
}

/* The text for one of the write's resources, which may be an alias: Zn3Divider for Zn3ALU0. A
 * multiclass adds resources only in front of those that it is given. */
static struct exg_extent spelling_in(const struct exg_patch_plan *plan, const struct exg_rw *write,
                                     unsigned position)
{
	const char *code = plan->file.code;
	struct exg_extents given =
		exg_syntax_items(code, exg_syntax_brackets(code, write->statement, '['));
	const struct exg_rw *plain = write->plain ? write->plain : write;
	const size_t from_end = write->listed_count - position;
	struct exg_extent found = {0};

	if (given.count == plain->listed_count && from_end <= given.count &&
	    plain->listed[given.count - from_end] == write->listed[position])
		found = given.items[given.count - from_end];
	free(given.items);
	return found;
}

struct hold_lists {
	const struct exg_patch_plan *plan;
	struct exg_costs left; /* not yet listed */
	struct exg_buffer resources, cycles;
	unsigned count;
	bool several_cycles;
};

static void list_resource(struct hold_lists *lists, unsigned listed, struct exg_extent spelling)
{
	const struct exg_patch_plan *plan = lists->plan;
	const unsigned resource = exg_records_first_alike(&plan->records, listed);
	const unsigned cycles = exg_costs_cycles_on(&lists->left, resource);

	if (!cycles)
		return;
	exg_costs_hold(&lists->left, resource, 0);
	exg_buffer_separate(&lists->resources, plan->style.comma);
	if (spelling.end)
		exg_buffer_add(&lists->resources, plan->file.text + spelling.start,
		               spelling.end - spelling.start);
	else
		exg_buffer_puts(&lists->resources,
		                plan->records.built_in->resources[listed].raw.name);
	exg_buffer_separate(&lists->cycles, plan->style.comma);
	exg_buffer_printf(&lists->cycles, "%u", cycles);
	lists->count++;
	lists->several_cycles |= cycles > 1;
}

static void list_like(struct hold_lists *lists, const struct exg_rw *like)
{
	for (unsigned i = 0; like && i < like->listed_count; i++)
		list_resource(lists, like->listed[i], spelling_in(lists->plan, like, i));
	for (size_t i = 0; like && i < like->parts.count; i++)
		list_like(lists, like->parts.items[i]);
}

/* Models name the same pipes by their job: Zn3FPFMul01, Zn3FPVAdd01, Zn3FPAES01. The opcode gets
 * the name that the opcode with the nearest mnemonic has, else the commonest; and an alias only
 * from its own operation. */
static void list_as_for_similar(struct hold_lists *lists, unsigned resource, size_t opcode)
{
	const struct exg_records *records = &lists->plan->records;
	const char *name = records->opcodes.items[opcode].name;
	const struct exg_mnemonic own = exg_mnemonic_of(name);
	struct exg_extent spelling = {0};
	unsigned listed = resource;
	size_t nearest = 0, most_users = 0;

	for (size_t i = 0; i < records->all.count; i++) {
		const struct exg_rw *rw = records->all.items[i];
		unsigned at = 0;

		while (at < rw->listed_count &&
		       exg_records_first_alike(records, rw->listed[at]) != resource)
			at++;
		for (size_t k = 0; at < rw->listed_count && k < rw->users.count; k++) {
			const char *other = records->opcodes.items[rw->users.items[k]].name;
			size_t common = common_length(own.text, exg_mnemonic_of(other).text);

			if (common < SHORTEST_STEM && !exg_same_operation(name, other))
				common = 0;
			if (common < nearest ||
			    (common == nearest && rw->users.count <= most_users))
				continue;
			nearest = common;
			most_users = rw->users.count;
			listed = rw->listed[at];
			spelling = exg_same_operation(name, other)
			                   ? spelling_in(lists->plan, rw, at)
			                   : (struct exg_extent){0};
		}
	}
	list_resource(lists, listed, spelling);
}

/* The model's field from which the write's latency is derived, as in Znver3Model.VecLoadLatency. */
static struct exg_extent base_latency_of(const struct exg_patch_plan *plan,
                                         const struct exg_rw *write)
{
	struct exg_extent found;
	char access[128];

	snprintf(access, sizeof access, "%s.", exg_td_text(plan->records.model));
	found = exg_syntax_find(plan->file.code, write->statement, access);
	if (!found.end && write->plain)
		found = exg_syntax_find(plan->file.code,
		                        exg_multiclass_of(&plan->file, write->statement), access);
	for (size_t i = 0; !found.end && i < write->parts.count; i++)
		found = base_latency_of(plan, write->parts.items[i]);
	return found;
}

static void write_latency(const struct exg_patch_plan *plan, int latency, const struct exg_rw *like,
                          struct exg_write_text *text)
{
	const struct exg_extent base = like ? base_latency_of(plan, like) : (struct exg_extent){0};
	const char *model = exg_td_text(plan->records.model), *name = plan->file.code + base.end;
	char *field = exg_strndup(name, base.end ? exg_syntax_word_length(name) : 0);
	const int value = (int)exg_td_number(exg_td_field(plan->records.model, field));

	if (!exg_ends_with(field, "Latency") || latency < value)
		snprintf(text->latency, sizeof text->latency, "%d", latency);
	else if (latency == value)
		snprintf(text->latency, sizeof text->latency, "%s.%s", model, field);
	else
		snprintf(text->latency, sizeof text->latency, "!add(%s.%s, %d)", model, field,
		         latency - value);
	free(field);
}

struct exg_write_text exg_write_text_of(const struct exg_patch_plan *plan,
                                        const struct exg_costs *costs, const struct exg_rw *like,
                                        size_t opcode)
{
	struct hold_lists lists = {.plan = plan, .left = *costs};
	struct exg_write_text text = {.uops = costs->uops};

	list_like(&lists, like);
	text.same_resources = like && lists.count == like->listed_count && !lists.left.hold_count;
	for (unsigned i = 0; i < costs->hold_count; i++)
		if (exg_costs_cycles_on(&lists.left, costs->holds[i].resource))
			list_as_for_similar(&lists, costs->holds[i].resource, opcode);
	snprintf(text.resources, sizeof text.resources, "[%s]", exg_buffer_text(&lists.resources));
	snprintf(text.cycles, sizeof text.cycles, "[%s]", exg_buffer_text(&lists.cycles));
	write_latency(plan, costs->latency[0], like, &text);
	text.one_cycle_each = !lists.several_cycles;
	exg_buffer_free(&lists.resources);
	exg_buffer_free(&lists.cycles);
	return text;
}

void exg_td_style_write(const struct exg_td_style *style, const struct exg_write_text *text,
                        struct exg_buffer *out)
{
	exg_buffer_printf(out, "SchedWriteRes<%s> {\n  let Latency = %s;\n", text->resources,
	                  text->latency);
	if (style->uops_first)
		exg_buffer_printf(out, "  let NumMicroOps = %u;\n", text->uops);
	if (!exg_equal(text->cycles, "[]"))
		exg_buffer_printf(out, "  let ReleaseAtCycles = %s;\n", text->cycles);
	if (!style->uops_first)
		exg_buffer_printf(out, "  let NumMicroOps = %u;\n", text->uops);
	exg_buffer_putc(out, '}');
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
		if (i && column_of(out) + strlen(", )>;") + strlen(names[i]) > EXG_TD_COLUMNS)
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

void exg_td_style_instrs(const struct exg_patch_plan *plan, const struct exg_opcode_set *opcodes,
                         struct exg_buffer *out)
{
	const char **names = exg_alloc(opcodes->count, sizeof *names);
	struct exg_buffer patterns = {0};

	for (size_t i = 0; i < opcodes->count; i++)
		names[i] = plan->records.opcodes.items[opcodes->items[i]].name;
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

void exg_td_style_instrw(const struct exg_patch_plan *plan, const char *list,
                         const struct exg_opcode_set *opcodes, struct exg_buffer *out)
{
	const struct exg_td_style *style = &plan->style;
	struct exg_buffer line = {0};

	exg_buffer_printf(&line, "%s InstRW<[%s],", style->def, list);
	if (column_of(&line) > DEEPEST_INDENT)
		exg_buffer_printf(&line, "\n%*s", (int)(strlen(style->def) + strlen(" InstRW")),
		                  "");
	exg_buffer_putc(&line, ' ');
	exg_td_style_instrs(plan, opcodes, &line);
	exg_buffer_printf(out, "%s>;\n", line.data);
	exg_buffer_free(&line);
}
