/* opcode_set.c: the opcodes that an InstRW names. */
#include "fit/patch/plan.h"

#include <regex.h>

struct exg_td_opcode *exg_opcode_named(const struct exg_records *records, const char *name)
{
	size_t number;

	return exg_map_find(&records->names, name, strlen(name), &number)
	               ? &records->opcodes.items[number]
	               : NULL;
}

bool exg_opcode_set_has(const struct exg_opcode_set *set, const struct exg_td_opcode *opcode)
{
	EXG_EACH (member, set)
		if (*member == opcode)
			return true;
	return false;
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
static bool add_matches(struct exg_opcode_set *set, const struct exg_records *records,
                        const char *pattern)
{
	EXG_AUTOFREE char *required = required_text(pattern);
	EXG_SCOPED(buffer) anchored = {0};
	bool matched = false;
	regex_t regex;

	exg_buffer_printf(&anchored, *pattern == '^' ? "%s" : "^(%s)", pattern);
	if (regcomp(&regex, anchored.data, REG_EXTENDED | REG_NOSUB) != 0)
		return false;
	EXG_EACH (opcode, &records->opcodes)
		if (strstr(opcode->name, required) &&
		    regexec(&regex, opcode->name, 0, NULL, 0) == 0) {
			if (!exg_opcode_set_has(set, opcode))
				*EXG_PUSH(set) = opcode;
			matched = true;
		}
	regfree(&regex);
	return matched;
}

bool exg_opcode_set_add(struct exg_opcode_set *set, const struct exg_records *records,
                        const struct exg_td_value *value)
{
	const char *text = exg_td_text(value);

	if (exg_td_is(value, "Instruction")) {
		if (!exg_opcode_set_has(set, exg_opcode_named(records, text)))
			*EXG_PUSH(set) = exg_opcode_named(records, text);
		return true;
	}
	if (!exg_td_count(value))
		return add_matches(set, records, text);
	for (size_t i = 0; i < exg_td_count(value); i++)
		if (!exg_opcode_set_add(set, records, exg_td_item(value, i)))
			return false;
	return exg_has_word("instrs instregex add", text);
}
