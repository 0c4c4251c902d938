/* names.c: a new record is named after what its opcodes have in common: Zn3WriteXADD32rm,
 * Zn3WriteADC_SBBrm, or by their class, Zn3WriteStoreSlow. */
#include "fit/patch/plan.h"

#include <string.h>

#include "base/text.h"

enum { MOST_MNEMONICS = 3, SHORTEST_STEM = 4 };

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

static const char *opcode_at(const struct exg_patch_plan *plan, const struct exg_opcode_set *users,
                             size_t position)
{
	return plan->records.opcodes.items[users->items[position]].name;
}

/* Appends "rm" if all the opcodes have that form. */
static void add_common_form(const struct exg_patch_plan *plan, const struct exg_opcode_set *users,
                            struct exg_buffer *out)
{
	const char *first = opcode_at(plan, users, 0), *form = first + strcspn(first, LOWER_CASE);
	size_t length = strspn(form, LOWER_CASE);

	for (size_t i = 1; i < users->count; i++) {
		const char *other = opcode_at(plan, users, i);

		while (strncmp(other + strcspn(other, LOWER_CASE), form, length) != 0)
			length--;
	}
	exg_buffer_add(out, form, length > 1 ? length : 0);
}

/* The mnemonics of a record's opcodes. */
struct mnemonics {
	struct exg_map all;
	const char *prefix; /* that all the opcodes have: "V", "MMX_" or "" */
	size_t common;      /* how many first letters they share */
};

static struct mnemonics mnemonics_of(const struct exg_patch_plan *plan,
                                     const struct exg_opcode_set *users)
{
	struct mnemonics found = {
		.prefix = exg_starts_with(opcode_at(plan, users, 0), "MMX_") ? "MMX_" : "V",
		.common = SIZE_MAX};

	for (size_t i = 0; i < users->count; i++) {
		const struct exg_mnemonic own = exg_mnemonic_of(opcode_at(plan, users, i));

		exg_map_add(&found.all, own.text, strlen(own.text));
		if (!exg_starts_with(opcode_at(plan, users, i), found.prefix))
			found.prefix = "";
		if (found.common > strlen(own.text))
			found.common = strlen(own.text);
		while (strncmp(own.text, found.all.items[0].bytes, found.common) != 0)
			found.common--;
	}
	return found;
}

static void add_stem(const struct exg_patch_plan *plan, struct exg_name_parts parts, bool by_class,
                     struct exg_buffer *out)
{
	const struct exg_rws *class = &plan->records.operands[parts.users->items[0]].own;
	struct mnemonics mnemonics = mnemonics_of(plan, parts.users);
	const struct exg_map *all = &mnemonics.all;

	if (mnemonics.common >= SHORTEST_STEM) {
		exg_buffer_printf(out, "%s%.*s", mnemonics.prefix, (int)mnemonics.common,
		                  all->items[0].bytes);
		add_common_form(plan, parts.users, out);
	} else if (by_class && all->count != 2 && class->count &&
	           exg_starts_with(class->items[0]->name, "Write")) {
		exg_buffer_printf(out, "%s%s", class->items[0]->name + strlen("Write"),
		                  parts.contrast ? parts.contrast : "");
	} else {
		exg_buffer_puts(out, mnemonics.prefix);
		for (size_t i = 0; i < all->count && i < MOST_MNEMONICS; i++)
			exg_buffer_printf(out, "%s%s", i ? "_" : "", all->items[i].bytes);
		add_common_form(plan, parts.users, out);
	}
	exg_map_free(&mnemonics.all);
}

static void make_name(const struct exg_patch_plan *plan, struct exg_name_parts parts,
                      unsigned attempt, struct exg_buffer *name)
{
	exg_buffer_clear(name);
	exg_buffer_printf(name, "%s%s", plan->style.prefix, parts.kind);
	if (parts.stem)
		exg_buffer_puts(name, parts.stem);
	else if (plan->style.last_group && !*parts.suffix)
		exg_buffer_printf(name, "ResGroup%u", plan->style.last_group + 1 + attempt);
	else if (parts.users->count == 1)
		exg_buffer_puts(name, opcode_at(plan, parts.users, 0));
	else
		add_stem(plan, parts, !attempt && (parts.contrast || *parts.suffix), name);
	exg_buffer_puts(name, parts.suffix);
	if (attempt > 1 && !strstr(name->data, "ResGroup"))
		exg_buffer_printf(name, "_%u", attempt);
}

const char *exg_name_record(struct exg_patch_plan *plan, const char *content,
                            struct exg_name_parts parts)
{
	const size_t number = exg_map_add(&plan->new_records, content, strlen(content));
	struct exg_buffer name = {0};

	for (unsigned attempt = 0; number == plan->new_names.count; attempt++) {
		make_name(plan, parts, attempt, &name);
		if (!exg_td_defines(plan->records.td, name.data))
			exg_map_add(&plan->new_names, name.data, name.length);
	}
	exg_buffer_free(&name);
	return plan->new_names.items[number].bytes;
}
