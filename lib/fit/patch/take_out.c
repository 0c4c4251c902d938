/* take_out.c: opcodes leave their InstRW, and records that nothing uses any more leave the file. */
#include "fit/patch/plan.h"

static bool any_leaves(const struct exg_opcode_set *opcodes)
{
	EXG_EACH (opcode, opcodes)
		if ((*opcode)->leaves)
			return true;
	return false;
}

/* Of the separators between two items that stay, keeps one that breaks the line if any does. A
 * comment belongs to the item before it. */
static void join(struct exg_patch *patch, const struct exg_extent *left,
                 const struct exg_extent *right)
{
	const struct exg_extent gap = {left->end, right->start};
	const char *first =
		exg_text_at(patch, patch->file.text, (struct exg_extent){gap.start, left[1].start});
	const char *line = strrchr(exg_text_at(patch, patch->file.text, gap), '\n');

	if (line && !strchr(first, '\n'))
		first = exg_textf(patch, ",%.*s", (int)strspn(line, "\n \t"), line);
	exg_td_file_replace(&patch->file, gap, first);
}

/* Drops each name or pattern that matches an opcode that leaves, unless that would drop them all.
 * Returns the opcodes that the others match. */
static struct exg_opcode_set drop_matches(struct exg_patch *patch, const struct exg_instrw *instrw)
{
	const struct exg_td_value *dag = exg_td_field(instrw->record, "Instrs");
	EXG_AUTOFREE struct exg_extents items =
		exg_syntax_list(patch->file.code, instrw->statement, '(');
	const struct exg_extent *last = NULL;
	struct exg_opcode_set kept = {0};

	if (!exg_has_word("instrs instregex", exg_td_text(dag)) || items.count != exg_td_count(dag))
		return kept;
	EXG_EACH (item, &items) {
		EXG_AUTOFREE struct exg_opcode_set matches = {0};

		exg_opcode_set_add(&matches, &patch->records,
		                   exg_td_item(dag, (size_t)(item - items.items)));
		if (any_leaves(&matches))
			continue;
		EXG_EACH (opcode, &matches)
			*EXG_PUSH(&kept) = *opcode;
		if (last)
			join(patch, last, item);
		else
			exg_td_file_replace(&patch->file,
			                    (struct exg_extent){items.items->start, item->start},
			                    "");
		last = item;
	}
	if (last)
		exg_td_file_replace(
			&patch->file,
			(struct exg_extent){last->end, items.items[items.count - 1].end}, "");
	return kept;
}

/* Opcodes that stay, but whose pattern goes, get a second InstRW with the same list. */
static void take_out_of_instrw(struct exg_patch *patch, const struct exg_instrw *instrw)
{
	struct exg_td_file *file = &patch->file;
	const struct exg_extent list = exg_syntax_brackets(file->code, instrw->statement, '[');
	EXG_AUTOFREE struct exg_opcode_set kept = drop_matches(patch, instrw);
	EXG_AUTOFREE struct exg_opcode_set stranded = {0};
	const char *text;

	EXG_EACH (opcode, &instrw->opcodes)
		if (!(*opcode)->leaves && !exg_opcode_set_has(&kept, *opcode))
			*EXG_PUSH(&stranded) = *opcode;
	if (!kept.count && !stranded.count)
		exg_td_file_remove(file, instrw->statement);
	if (!stranded.count)
		return;
	text = exg_instrw_text(patch, exg_text_at(patch, file->text, exg_inside(list)), &stranded);
	if (kept.count)
		exg_td_file_insert(file, exg_td_file_next_line(file, instrw->statement.end),
		                   exg_textf(patch, "%s\n", text));
	else
		exg_td_file_replace(file, instrw->statement, text);
}

/* The words that stand more than once in the text's code, and so the names that something uses. */
static struct exg_map repeated_words(const char *text)
{
	EXG_AUTOFREE char *code = exg_syntax_code(text);
	EXG_SCOPED(map) seen = {0};
	struct exg_map repeated = {0};

	for (size_t at = 0, length; code[at]; at += length ? length : 1) {
		const size_t known = seen.count;

		length = exg_syntax_word_length(code + at);
		if (length && exg_map_add(&seen, code + at, length) < known)
			exg_map_add(&repeated, code + at, length);
	}
	return repeated;
}

/* Removes the records of the class that had a user, and now have none. */
static void take_out_unused(struct exg_patch *patch, const char *class_name,
                            const struct exg_map *before)
{
	const struct exg_td_value *all = exg_td_records(patch->records.td, class_name), *record;
	EXG_AUTOFREE char *text = exg_td_file_edited(&patch->file);
	EXG_SCOPED(map) now = repeated_words(text);

	for (size_t i = 0, ignored; (record = exg_td_item(all, i)); i++) {
		const char *name = exg_td_text(record);

		if (exg_map_find(before, name, strlen(name), &ignored) &&
		    !exg_map_find(&now, name, strlen(name), &ignored) &&
		    exg_starts_with(patch->file.code + exg_def_of(patch, record).start, "def "))
			exg_td_file_remove(&patch->file, exg_def_of(patch, record));
	}
}

void exg_take_out(struct exg_patch *patch)
{
	EXG_SCOPED(map) before = repeated_words(patch->file.text);

	EXG_EACH (instrw, &patch->records.instrws)
		if (any_leaves(&instrw->opcodes))
			take_out_of_instrw(patch, instrw);
	/* A variant that goes may leave its writes and its predicate unused in turn. */
	take_out_unused(patch, "SchedVariant", &before);
	take_out_unused(patch, "SchedReadWrite", &before);
	take_out_unused(patch, "SchedPredicateBase", &before);
}
