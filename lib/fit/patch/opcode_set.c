#include "fit/patch/plan.h"

#include <regex.h>

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct exg_td_opcode *)a)->name,
	              ((const struct exg_td_opcode *)b)->name);
}

struct exg_td_opcodes exg_td_opcodes_read(struct exg_td *td)
{
	const struct exg_td_value *records = exg_td_records(td, "Instruction");
	struct exg_td_opcodes opcodes = {.count = exg_td_count(records)};

	opcodes.items = exg_alloc(opcodes.count + 1, sizeof *opcodes.items);
	for (size_t i = 0; i < opcodes.count; i++) {
		opcodes.items[i].record = exg_td_item(records, i);
		opcodes.items[i].name = exg_td_text(opcodes.items[i].record);
	}
	qsort(opcodes.items, opcodes.count, sizeof *opcodes.items, by_name);
	return opcodes;
}

bool exg_td_opcodes_find(const struct exg_td_opcodes *opcodes, const char *name, size_t *opcode)
{
	const struct exg_td_opcode key = {name, NULL};
	const struct exg_td_opcode *found =
		bsearch(&key, opcodes->items, opcodes->count, sizeof key, by_name);

	if (found)
		*opcode = (size_t)(found - opcodes->items);
	return found;
}

bool exg_opcode_set_has(const struct exg_opcode_set *set, size_t opcode)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->items[i] == opcode)
			return true;
	return false;
}

static void add_opcode(struct exg_opcode_set *set, size_t opcode)
{
	if (!exg_opcode_set_has(set, opcode))
		*EXG_PUSH(set) = opcode;
}

/* The longest plain text that every match holds. Looking for it first spares most of regexec's
 * work, which would else take longer than parsing the target. */
static char *required_text(const char *pattern)
{
	const char *best = pattern;
	size_t best_length = 0;
	int depth = 0;

	for (const char *at = pattern; *at;) {
		size_t run = strcspn(at, "()[]{}|^$.*+?\\");
		size_t required = run && at[run] && strchr("*?{", at[run]) ? run - 1 : run;

		if (!depth && (*at == '|' || *at == '\\'))
			return exg_strdup("");
		if (!depth && required > best_length) {
			best = at;
			best_length = required;
		}
		depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
		at += run ? run : 1;
	}
	return exg_strndup(best, best_length);
}

/* A pattern matches the start of a name. */
static bool add_matches(struct exg_opcode_set *set, const struct exg_td_opcodes *opcodes,
                        const char *pattern)
{
	char *required = required_text(pattern);
	struct exg_buffer anchored = {0};
	bool matched = false;
	regex_t regex;

	exg_buffer_printf(&anchored, *pattern == '^' ? "%s" : "^(%s)", pattern);
	if (regcomp(&regex, anchored.data, REG_EXTENDED | REG_NOSUB) == 0) {
		for (size_t i = 0; i < opcodes->count; i++) {
			const char *name = opcodes->items[i].name;

			if (strstr(name, required) && regexec(&regex, name, 0, NULL, 0) == 0) {
				add_opcode(set, i);
				matched = true;
			}
		}
		regfree(&regex);
	}
	exg_buffer_free(&anchored);
	free(required);
	return matched;
}

/* (sub A, B...) is what A has and the rest lack; (and A, B) is what both have. */
static bool add_filtered(struct exg_opcode_set *set, const struct exg_td_opcodes *opcodes,
                         const struct exg_td_value *dag, bool in_rest)
{
	struct exg_opcode_set first = {0}, rest = {0};
	bool known = true;

	for (size_t i = 0; known && i < exg_td_count(dag); i++)
		known = exg_opcode_set_add(i ? &rest : &first, opcodes, exg_td_item(dag, i));
	for (size_t i = 0; i < first.count; i++)
		if (exg_opcode_set_has(&rest, first.items[i]) == in_rest)
			add_opcode(set, first.items[i]);
	free(first.items);
	free(rest.items);
	return known;
}

bool exg_opcode_set_add(struct exg_opcode_set *set, const struct exg_td_opcodes *opcodes,
                        const struct exg_td_value *value)
{
	const char *text = exg_td_text(value);
	size_t opcode;

	if (exg_td_is(value, "Instruction") && exg_td_opcodes_find(opcodes, text, &opcode)) {
		add_opcode(set, opcode);
		return true;
	}
	if (!exg_td_count(value))
		return add_matches(set, opcodes, text);
	if (exg_has_word("sub and", text))
		return add_filtered(set, opcodes, value, exg_equal(text, "and"));
	for (size_t i = 0; i < exg_td_count(value); i++)
		if (!exg_opcode_set_add(set, opcodes, exg_td_item(value, i)))
			return false;
	return exg_has_word("instrs instregex add", text);
}
