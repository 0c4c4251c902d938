#include "fit/patch/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* A pattern that matches both opcodes that leave and opcodes that stay gives way to the names of
 * those that stay. Subtracting the others instead rewrites every line of the InstRW, and is rare
 * in LLVM's models, so it is done only where it saves this many lines. */
enum { LINES_SAVED = 4, NAMES_A_LINE = 3 };

/* An InstRW that loses some of its opcodes. */
struct shrinking {
	struct exg_td_file *file;
	const struct exg_patch_plan *plan;
	struct exg_extent statement, list, dag;
	struct exg_opcode_set leaving;
};

/* Of the separators between two items that stay, keeps one that breaks the line if any does. A
 * comment belongs to the item before it. */
static void join(struct exg_td_file *file, const struct exg_extent *left,
                 const struct exg_extent *right)
{
	struct exg_buffer separator = {0};
	size_t first_length = left[1].start - left->end, line = 0;

	for (size_t at = left->end; at < right->start; at++)
		if (file->text[at] == '\n')
			line = at + 1;
	if (!line || memchr(file->text + left->end, '\n', first_length))
		exg_buffer_add(&separator, file->text + left->end, first_length);
	else
		exg_buffer_printf(&separator, ",\n%.*s", (int)strspn(file->text + line, " \t"),
		                  file->text + line);
	exg_td_file_replace(file, (struct exg_extent){left->end, right->start}, separator.data);
	exg_buffer_free(&separator);
}

/* At least one item stays. */
static void drop_items(struct exg_td_file *file, const struct exg_extents *items, const bool *drop)
{
	const struct exg_extent *kept = NULL, *last = &items->items[items->count - 1];

	for (size_t i = 0; i < items->count; i++) {
		const struct exg_extent *item = &items->items[i];

		if (drop[i])
			continue;
		if (!kept)
			exg_td_file_replace(
				file, (struct exg_extent){items->items[0].start, item->start}, "");
		else if (item != kept + 1)
			join(file, kept, item);
		kept = item;
	}
	if (kept)
		exg_td_file_replace(file, (struct exg_extent){kept->end, last->end}, "");
}

static void subtract(struct shrinking *instrw)
{
	struct exg_td_file *file = instrw->file;
	const int column =
		(int)(instrw->dag.start - exg_td_file_line_start(file, instrw->dag.start));
	struct exg_buffer text = {0};

	exg_buffer_puts(&text, "(sub ");
	for (size_t at = instrw->dag.start; at < instrw->dag.end; at++) {
		exg_buffer_putc(&text, file->text[at]);
		if (file->text[at] == '\n' && file->text[at + 1] == ' ')
			exg_buffer_puts(&text, "     ");
	}
	exg_buffer_printf(&text, ",\n%*s     ", column, "");
	exg_td_style_instrs(instrw->plan, &instrw->leaving, &text);
	exg_buffer_putc(&text, ')');
	exg_td_file_replace(file, instrw->dag, text.data);
	exg_buffer_free(&text);
}

/* A second InstRW with the same writes and reads, after the first or in its place. */
static void name_again(struct shrinking *instrw, const struct exg_opcode_set *opcodes, bool instead)
{
	struct exg_td_file *file = instrw->file;
	char *list = exg_strndup(file->text + instrw->list.start + 1,
	                         instrw->list.end - instrw->list.start - 2);
	struct exg_buffer text = {0};

	exg_td_style_instrw(instrw->plan, list, opcodes, &text);
	if (instead) {
		exg_buffer_truncate(&text, text.length - 1);
		exg_td_file_replace(file, instrw->statement, text.data);
	} else {
		exg_td_file_insert(file, exg_td_file_next_line(file, instrw->statement.end),
		                   text.data);
	}
	exg_buffer_free(&text);
	free(list);
}

/* Drops each name or pattern that matches an opcode that leaves. False when subtracting is better.
 */
static bool drop_matches(struct shrinking *instrw, const struct exg_instrw *record,
                         const bool *leaving)
{
	const struct exg_td_opcodes *opcodes = &instrw->plan->records.opcodes;
	const struct exg_td_value *dag = exg_td_field(record->record, "Instrs");
	struct exg_extents items = exg_syntax_items(instrw->file->code, instrw->dag);
	struct exg_opcode_set kept = {0}, stranded = {0};
	bool *drop = exg_alloc(items.count + 1, sizeof *drop);
	bool fits = exg_has_word("instrs instregex", exg_td_text(dag)) &&
	            items.count == exg_td_count(dag);
	/* What little is left of a list of names reads better written afresh, unless it has
	 * comments. */
	const bool afresh = exg_equal(exg_td_text(dag), "instrs") &&
	                    2 * instrw->leaving.count > items.count &&
	                    !memchr(instrw->file->text + instrw->dag.start, '/',
	                            instrw->dag.end - instrw->dag.start);

	for (size_t i = 0; fits && !afresh && i < items.count; i++) {
		struct exg_opcode_set matches = {0};

		exg_opcode_set_add(&matches, opcodes, exg_td_item(dag, i));
		for (size_t k = 0; k < matches.count; k++)
			drop[i] |= leaving[matches.items[k]];
		for (size_t k = 0; !drop[i] && k < matches.count; k++)
			*EXG_PUSH(&kept) = matches.items[k];
		free(matches.items);
	}
	for (size_t i = 0; i < record->opcodes.count; i++)
		if (!leaving[record->opcodes.items[i]] &&
		    !exg_opcode_set_has(&kept, record->opcodes.items[i]))
			*EXG_PUSH(&stranded) = record->opcodes.items[i];
	fits = fits &&
	       stranded.count < instrw->leaving.count + NAMES_A_LINE * (items.count + LINES_SAVED);
	if (fits && kept.count)
		drop_items(instrw->file, &items, drop);
	if (fits && stranded.count)
		name_again(instrw, &stranded, !kept.count);
	free(items.items);
	free(kept.items);
	free(stranded.items);
	free(drop);
	return fits;
}

static void take_out(struct exg_patch_plan *plan, const struct exg_instrw *record,
                     const bool *leaving)
{
	const char *code = plan->file.code;
	struct shrinking instrw = {
		.file = &plan->file, .plan = plan, .statement = record->statement};
	struct exg_extents arguments;

	for (size_t i = 0; i < record->opcodes.count; i++)
		if (leaving[record->opcodes.items[i]])
			*EXG_PUSH(&instrw.leaving) = record->opcodes.items[i];
	if (!instrw.leaving.count)
		return;
	arguments = exg_syntax_items(code, exg_syntax_brackets(code, instrw.statement, '<'));
	if (instrw.leaving.count == record->opcodes.count) {
		exg_td_file_remove(&plan->file, instrw.statement);
	} else if (arguments.count == 2) {
		instrw.list = arguments.items[0];
		instrw.dag = arguments.items[1];
		if (!drop_matches(&instrw, record, leaving))
			subtract(&instrw);
	}
	free(arguments.items);
	free(instrw.leaving.items);
}

void exg_take_out_of_instrws(struct exg_patch_plan *plan, const bool *leaving)
{
	for (size_t i = 0; i < plan->records.instrw_count; i++)
		take_out(plan, &plan->records.instrws[i], leaving);
}

/* The words that stand more than once in the code. */
static struct exg_map repeated_words(const char *code)
{
	struct exg_map seen = {0}, repeated = {0};

	for (size_t length; *code; code += length ? length : 1) {
		const size_t known = seen.count;

		length = exg_syntax_word_length(code);
		if (length && exg_map_add(&seen, code, length) < known)
			exg_map_add(&repeated, code, length);
	}
	exg_map_free(&seen);
	return repeated;
}

struct use_census {
	struct exg_map before, now; /* names that something refers to */
	struct exg_map removed;
};

static void remove_if_unused(struct exg_patch_plan *plan, const char *name, struct exg_extent def,
                             struct use_census *used)
{
	size_t ignored;

	if (def.end && !exg_starts_with(plan->file.code + def.start, "defm") &&
	    exg_map_find(&used->before, name, strlen(name), &ignored) &&
	    !exg_map_find(&used->now, name, strlen(name), &ignored)) {
		exg_td_file_remove(&plan->file, def);
		exg_map_add(&used->removed, name, strlen(name));
	}
}

void exg_take_out_unused(struct exg_patch_plan *plan)
{
	const struct exg_td_value *predicates =
		exg_td_records(plan->records.td, "SchedPredicateBase");
	const struct exg_td_value *predicate;
	struct use_census used = {.before = repeated_words(plan->file.code)};

	/* A variant that goes may leave its writes and its predicate unused in turn. */
	for (size_t removed = SIZE_MAX; removed != used.removed.count;) {
		char *text = exg_td_file_edited(&plan->file), *code = exg_syntax_code(text);

		removed = used.removed.count;
		used.now = repeated_words(code);
		for (size_t i = 0; i < plan->records.all.count; i++) {
			const struct exg_rw *rw = plan->records.all.items[i];

			if (rw->name && !rw->shared && exg_equal(rw->name, exg_td_text(rw->record)))
				remove_if_unused(plan, rw->name, rw->statement, &used);
		}
		for (size_t i = 0; (predicate = exg_td_item(predicates, i)); i++)
			remove_if_unused(plan, exg_td_text(predicate),
			                 exg_patch_plan_statement(plan, predicate), &used);
		exg_map_free(&used.now);
		free(text);
		free(code);
	}
	exg_map_free(&used.before);
	exg_map_free(&used.removed);
}
