#include "fit/patch/take_out.h"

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
	const struct exg_td_style *style;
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
	exg_td_style_instrs(instrw->style, &instrw->leaving, &text);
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

	exg_td_style_instrw(instrw->style, list, opcodes, &text);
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
	const struct exg_td_opcodes *opcodes = &instrw->style->records->opcodes;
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

static void take_out(struct exg_patch_plan *plan, const struct exg_td_style *style,
                     const struct exg_instrw *record, const bool *leaving)
{
	const char *code = plan->file.code;
	struct shrinking instrw = {.file = &plan->file, .style = style};
	struct exg_extents arguments;

	for (size_t i = 0; i < record->opcodes.count; i++)
		if (leaving[record->opcodes.items[i]])
			*EXG_PUSH(&instrw.leaving) = record->opcodes.items[i];
	if (!instrw.leaving.count)
		return;
	instrw.statement = exg_patch_plan_statement(plan, record->record);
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

void exg_take_out_of_instrws(struct exg_patch_plan *plan, const struct exg_td_style *style,
                             const bool *leaving)
{
	for (size_t i = 0; i < plan->records.instrw_count; i++)
		take_out(plan, style, &plan->records.instrws[i], leaving);
}

/* The words that stand more than once in the edited code. */
static struct exg_map repeated_words(struct exg_td_file *file)
{
	struct exg_map seen = {0}, repeated = {0};
	struct exg_buffer text = {0};
	char *code;

	exg_td_file_sort_edits(file);
	exg_td_file_edited(file, file->whole, &text);
	code = exg_syntax_code(exg_buffer_text(&text));
	for (size_t at = 0, length; code[at]; at += length ? length : 1) {
		size_t known = seen.count;

		for (length = 0; exg_syntax_is_word(code[at + length]);)
			length++;
		if (length && exg_map_add(&seen, code + at, length) < known)
			exg_map_add(&repeated, code + at, length);
	}
	free(code);
	exg_buffer_free(&text);
	exg_map_free(&seen);
	return repeated;
}

/* Returns whether it removed the write or one of its parts. */
static bool remove_unused(struct exg_patch_plan *plan, const struct exg_rw *rw,
                          const struct exg_map *repeated, bool *removed)
{
	bool any = false;
	size_t ignored;

	if (rw->name && !removed[rw->number] && !rw->shared &&
	    exg_equal(rw->name, exg_td_text(rw->record)) &&
	    !exg_map_find(repeated, rw->name, strlen(rw->name), &ignored)) {
		struct exg_extent def = exg_patch_plan_statement(plan, rw->record);

		any = def.end && !exg_starts_with(plan->file.code + def.start, "defm");
		if (any)
			exg_td_file_remove(&plan->file, def);
		removed[rw->number] = true;
	}
	for (size_t i = 0; i < rw->parts.count; i++)
		any |= remove_unused(plan, rw->parts.items[i], repeated, removed);
	return any;
}

void exg_take_out_unused(struct exg_patch_plan *plan)
{
	bool *removed = exg_alloc(plan->records.all.count + 1, sizeof *removed);

	/* A variant that goes may leave its writes unused in turn. */
	for (bool again = true; again;) {
		struct exg_map repeated = repeated_words(&plan->file);

		again = false;
		for (size_t i = 0; i < plan->order.count; i++) {
			const struct exg_rws *list =
				&plan->records.operands[plan->order.items[i]].list;

			for (size_t k = 0; k < list->count; k++)
				again |= remove_unused(plan, list->items[k], &repeated, removed);
		}
		exg_map_free(&repeated);
	}
	free(removed);
}
