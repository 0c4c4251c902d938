#include "fit/patch/in_place.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "fit/patch/agreement.h"

/* The multiclass for one write that all x86 models share. */
#define PLAIN_MULTICLASS "X86WriteRes"

/* The first arguments of that multiclass, and of nearly all that the models have for themselves. */
enum {
	WRITE_ARGUMENT,
	PORTS_ARGUMENT,
	LATENCY_ARGUMENT,
	CYCLES_ARGUMENT,
	UOPS_ARGUMENT,
	ARGUMENTS
};

struct editor {
	struct exg_patch_plan *plan;
	const struct exg_td_style *style;
	const char *code;
	struct exg_agreement *agreements;
	struct exg_extent *statements; /* by write */
};

/* Replaces the value of the def's `let FIELD`; without one, appends such a line to missing. */
static void set_field(struct exg_td_file *file, struct exg_extent def, const char *field,
                      const char *value, struct exg_buffer *missing)
{
	char let[64];
	struct exg_extent found;

	snprintf(let, sizeof let, "let %s = ", field);
	found = exg_syntax_find(file->code, def, let);
	if (found.end)
		exg_td_file_replace(
			file,
			(struct exg_extent){found.end,
		                            found.end + strcspn(file->code + found.end, ";")},
			value);
	else
		exg_buffer_printf(missing, "  %s%s;\n", let, value);
}

/* Adds the lines to the def's body, which may be missing or on one line, and frees them. */
static void add_fields(struct exg_td_file *file, struct exg_extent def, struct exg_buffer *lines)
{
	const size_t last = def.end - 1;
	const bool has_body = file->text[last] == '}';
	struct exg_buffer text = {0};

	if (!lines->length)
		return;
	if (has_body && file->text[last - 1] != '\n')
		for (char *rest = lines->data, *line; (line = strsep(&rest, "\n")) && *line;)
			exg_buffer_printf(&text, "%s ", exg_trim(line));
	else
		exg_buffer_printf(&text, has_body ? "%s" : " {\n%s}", lines->data);
	exg_td_file_replace(file, (struct exg_extent){last, last + !has_body},
	                    exg_buffer_text(&text));
	exg_buffer_free(&text);
	exg_buffer_free(lines);
}

static bool edit_def(struct editor *editor, struct exg_extent def, const struct exg_rw *rw)
{
	const struct exg_costs *costs = &editor->agreements[rw->number].costs;
	const struct exg_write_text text = exg_write_text_of(editor->style, costs, rw);
	const unsigned parts = exg_costs_differences(&rw->costs, costs);
	struct exg_td_file *file = &editor->plan->file;
	struct exg_buffer missing = {0};

	if (!exg_syntax_find(file->code, def, ": SchedWriteRes < [").end &&
	    !exg_syntax_find(file->code, def, ": WriteRes <").end)
		return false;
	if (parts & EXG_COST_LATENCY)
		set_field(file, def, "Latency", text.latency, &missing);
	if (parts & EXG_COST_RESOURCES) {
		if (!text.same_resources)
			exg_td_file_replace(file, exg_syntax_brackets(file->code, def, '['),
			                    text.resources);
		if (!text.one_cycle_each || exg_syntax_find(file->code, def, "ReleaseAtCycles").end)
			set_field(file, def, "ReleaseAtCycles", text.cycles, &missing);
	}
	if (parts & EXG_COST_UOPS)
		set_field(file, def, "NumMicroOps", text.uops, &missing);
	add_fields(file, def, &missing);
	return true;
}

static bool takes_usual_arguments(const struct exg_td_file *file, const char *multiclass)
{
	static const char *const names[ARGUMENTS] = {"SchedRW", "ExePorts", "Lat", "Res", "UOps"};
	struct exg_extents parameters;
	struct exg_extent found;
	char header[160];
	bool usual;

	snprintf(header, sizeof header, "multiclass %s <", multiclass);
	found = exg_syntax_find(file->code, file->whole, header);
	parameters = exg_syntax_items(file->code, exg_syntax_brackets(file->code, found, '<'));
	usual = parameters.count >= ARGUMENTS;
	for (size_t i = 0; usual && i < ARGUMENTS; i++)
		usual = exg_syntax_find(file->code, parameters.items[i], names[i]).end;
	free(parameters.items);
	return usual || exg_equal(multiclass, PLAIN_MULTICLASS);
}

static void edit_arguments(struct editor *editor, struct exg_extent defm, const struct exg_rw *rw)
{
	const struct exg_costs *costs = &editor->agreements[rw->number].costs;
	const struct exg_write_text text = exg_write_text_of(editor->style, costs, rw);
	const char *const values[ARGUMENTS] = {"", text.resources, text.latency, text.cycles,
	                                       text.uops};
	const unsigned parts[ARGUMENTS] = {0, text.same_resources ? 0 : EXG_COST_RESOURCES,
	                                   EXG_COST_LATENCY, EXG_COST_RESOURCES, EXG_COST_UOPS};
	const unsigned changed = exg_costs_differences(&rw->costs, costs);
	struct exg_extent brackets = exg_syntax_brackets(editor->code, defm, '<');
	struct exg_extents given = exg_syntax_items(editor->code, brackets);
	struct exg_buffer more = {0};
	size_t needed = 0;

	for (size_t i = PORTS_ARGUMENT; i < ARGUMENTS; i++) {
		if (i >= given.count)
			exg_buffer_printf(&more, ", %s", values[i]);
		else if (parts[i] & changed)
			exg_td_file_replace(&editor->plan->file, given.items[i], values[i]);
		if (parts[i] & changed)
			needed = more.length;
	}
	exg_buffer_truncate(&more, needed);
	exg_td_file_insert(&editor->plan->file, brackets.end - 1, exg_buffer_text(&more));
	exg_buffer_free(&more);
	free(given.items);
}

static bool is_agreed(const struct editor *editor, const struct exg_rw *rw)
{
	return editor->agreements[rw->number].wanted && !editor->agreements[rw->number].vetoed;
}

static const struct exg_costs *costs_after(const struct editor *editor, const struct exg_rw *rw)
{
	return is_agreed(editor, rw) ? &editor->agreements[rw->number].costs : &rw->costs;
}

/* Whether the folded form is to cost the same more than the register form as it does now. */
static bool move_together(const struct editor *editor, struct exg_rw *const pair[2])
{
	struct exg_costs folded = pair[1]->costs;
	const struct exg_costs *plain = costs_after(editor, pair[0]);

	folded.latency[0] += plain->latency[0] - pair[0]->costs.latency[0];
	return exg_costs_add_work(&folded, plain, 1) &&
	       exg_costs_add_work(&folded, &pair[0]->costs, -1) &&
	       !exg_costs_differences(&folded, costs_after(editor, pair[1]));
}

/* One defm for each write. Where FooPair makes two writes, a model's Foo makes one. */
static void spell_out(struct editor *editor, struct exg_extent defm, char *multiclass,
                      const struct exg_rws *made)
{
	struct exg_buffer lines = {0};
	bool own = exg_ends_with(multiclass, "Pair");

	if (own)
		multiclass[strlen(multiclass) - strlen("Pair")] = '\0';
	own = own && takes_usual_arguments(&editor->plan->file, multiclass);
	for (size_t i = 0; i < made->count; i++) {
		const struct exg_rw *rw = made->items[i];
		struct exg_write_text text =
			exg_write_text_of(editor->style, costs_after(editor, rw), rw);

		exg_buffer_separate(&lines, "\n");
		exg_buffer_printf(&lines, "defm : %s<%s, %s, %s, %s, %s>;",
		                  own ? multiclass : PLAIN_MULTICLASS, rw->name, text.resources,
		                  text.latency, text.cycles, text.uops);
	}
	exg_td_file_replace(&editor->plan->file, defm, exg_buffer_text(&lines));
	exg_buffer_free(&lines);
}

static bool edit_defm(struct editor *editor, struct exg_extent defm, const struct exg_rws *made)
{
	struct exg_extent colon = exg_syntax_find(editor->code, defm, "defm : ");
	char multiclass[128];

	if (!colon.end || sscanf(editor->code + colon.end, "%127[A-Za-z0-9_]", multiclass) != 1)
		return false;
	if (takes_usual_arguments(&editor->plan->file, multiclass) &&
	    (made->count == 1 || (made->count == 2 && move_together(editor, made->items))))
		edit_arguments(editor, defm, made->items[0]);
	else
		spell_out(editor, defm, multiclass, made);
	return true;
}

/* Edits the statement that makes the write, and with it any other write that it makes. */
static void edit_statement(struct editor *editor, struct exg_extent statement)
{
	const struct exg_rws *all = &editor->plan->records.all;
	struct exg_rws made = {0};
	bool edited = true;

	for (size_t i = 0; i < all->count; i++) {
		if (editor->statements[i].end != statement.end)
			continue;
		*EXG_PUSH(&made) = all->items[i];
		edited = edited && all->items[i]->kind == EXG_RW_COSTS && !all->items[i]->is_read;
	}
	/* The name of a folded form is the longer. */
	if (edited && made.count == 2 &&
	    strlen(made.items[0]->name) > strlen(made.items[1]->name)) {
		struct exg_rw *folded = made.items[0];

		made.items[0] = made.items[1];
		made.items[1] = folded;
	}
	if (exg_starts_with(editor->code + statement.start, "defm"))
		edited = edited && edit_defm(editor, statement, &made);
	else
		edited = edited && made.count == 1 && edit_def(editor, statement, made.items[0]);
	for (size_t i = 0; i < made.count; i++) {
		if (edited)
			made.items[i]->costs = *costs_after(editor, made.items[i]);
		editor->agreements[made.items[i]->number].wanted = false;
	}
	free(made.items);
}

void exg_edit_agreed_writes(struct exg_patch_plan *plan, const struct exg_td_style *style)
{
	const struct exg_rws *all = &plan->records.all;
	struct editor editor = {plan, style, plan->file.code, exg_agreements_find(plan),
	                        exg_alloc(all->count + 1, sizeof *editor.statements)};

	for (size_t i = 0; i < all->count; i++)
		editor.statements[i] = exg_patch_plan_statement(plan, all->items[i]->record);
	for (size_t i = 0; i < all->count; i++)
		if (is_agreed(&editor, all->items[i]) && editor.statements[i].end)
			edit_statement(&editor, editor.statements[i]);
	free(editor.agreements);
	free(editor.statements);
}

void exg_edit_issue_width(struct exg_patch_plan *plan, unsigned width)
{
	struct exg_extent def = exg_patch_plan_statement(plan, plan->records.model);
	struct exg_buffer missing = {0};
	char value[12];

	snprintf(value, sizeof value, "%u", width);
	if (!def.end)
		return;
	set_field(&plan->file, def, "IssueWidth", value, &missing);
	add_fields(&plan->file, def, &missing);
}
