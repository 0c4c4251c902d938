/* take_out.c: opcodes leave their InstRW, and records that nothing uses any more leave the file. */
#include "fit/patch/plan.h"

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

/* Drops each name or pattern that matches an opcode that leaves, unless that would drop them all.
 * Returns the opcodes that the others match. */
static struct exg_opcode_set drop_matches(struct exg_patch_plan *plan,
                                          const struct exg_instrw *instrw, const bool *leaving)
{
	const struct exg_td_value *dag = exg_td_field(instrw->record, "Instrs");
	struct exg_extents items = exg_syntax_items(
		plan->file.code, exg_syntax_brackets(plan->file.code, instrw->statement, '('));
	const bool is_list = exg_has_word("instrs instregex", exg_td_text(dag)) &&
	                     items.count == exg_td_count(dag);
	bool *drop = exg_alloc(items.count + 1, sizeof *drop);
	struct exg_opcode_set kept = {0};

	for (size_t i = 0; is_list && i < items.count; i++) {
		struct exg_opcode_set matches = {0};

		exg_opcode_set_add(&matches, &plan->records.opcodes, exg_td_item(dag, i));
		for (size_t k = 0; k < matches.count; k++)
			drop[i] |= leaving[matches.items[k]];
		for (size_t k = 0; !drop[i] && k < matches.count; k++)
			*EXG_PUSH(&kept) = matches.items[k];
		free(matches.items);
	}
	if (kept.count)
		drop_items(&plan->file, &items, drop);
	free(items.items);
	free(drop);
	return kept;
}

/* Opcodes that stay, but whose pattern goes, get a second InstRW with the same list. */
void exg_take_out_of_instrw(struct exg_patch_plan *plan, const struct exg_instrw *instrw,
                            const bool *leaving)
{
	struct exg_td_file *file = &plan->file;
	struct exg_opcode_set kept, stranded = {0};
	struct exg_buffer text = {0};
	size_t first = 0;

	while (first < instrw->opcodes.count && !leaving[instrw->opcodes.items[first]])
		first++;
	if (first == instrw->opcodes.count)
		return;
	kept = drop_matches(plan, instrw, leaving);
	for (size_t i = 0; i < instrw->opcodes.count; i++)
		if (!leaving[instrw->opcodes.items[i]] &&
		    !exg_opcode_set_has(&kept, instrw->opcodes.items[i]))
			*EXG_PUSH(&stranded) = instrw->opcodes.items[i];
	if (stranded.count) {
		const struct exg_extent old =
			exg_syntax_brackets(file->code, instrw->statement, '[');
		char *list = exg_strndup(file->text + old.start + 1, old.end - old.start - 2);

		exg_write_instrw(plan, list, &stranded, &text);
		free(list);
	}
	if (kept.count && stranded.count) {
		exg_buffer_putc(&text, '\n');
		exg_td_file_insert(file, exg_td_file_next_line(file, instrw->statement.end),
		                   text.data);
	} else if (stranded.count) {
		exg_td_file_replace(file, instrw->statement, text.data);
	} else if (!kept.count) {
		exg_td_file_remove(file, instrw->statement);
	}
	exg_buffer_free(&text);
	free(kept.items);
	free(stranded.items);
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
