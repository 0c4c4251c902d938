/* A name is cut into mnemonic, vector size and form: VPCMPB Z256 rmik. Names that differ in one
 * part alone are merged, for each part in turn, so a pattern is every combination of its three
 * lists. */
#include "fit/patch/text.h"

enum name_part { MNEMONIC, SIZE, FORM, PART_COUNT };

/* Mnemonics share a pattern only if they begin alike, and while its line stays short. */
enum { SHARED_LETTERS = 4, LONGEST_MNEMONICS = 60 };

struct name_patterns {
	struct name_pattern {
		struct exg_buffer parts[PART_COUNT]; /* alternatives, each ending in | */
	} *items;
	size_t count, capacity;
};

static void add_name(struct name_patterns *patterns, const char *name)
{
	static const char *const sizes[] = {"Z128", "Z256", "Z", "Y"};
	struct exg_buffer *parts = EXG_PUSH(patterns)->parts;
	const int form = (int)strcspn(name, "abcdefghijklmnopqrstuvwxyz");
	int size = form;

	for (size_t i = 0; i < EXG_COUNT(sizes) && size == form; i++) {
		const int start = form - (int)strlen(sizes[i]);

		if (start > 0 && exg_starts_with(name + start, sizes[i]))
			size = start;
	}
	exg_buffer_printf(&parts[MNEMONIC], "%.*s|", size, name);
	exg_buffer_printf(&parts[SIZE], "%.*s|", form - size, name + size);
	exg_buffer_printf(&parts[FORM], "%s|", name + form);
}

static void free_pattern(struct name_pattern *pattern)
{
	for (enum name_part part = MNEMONIC; part < PART_COUNT; part++)
		exg_buffer_free(&pattern->parts[part]);
}

static void merge(struct name_patterns *patterns, enum name_part differing)
{
	size_t *open = exg_alloc(patterns->count, sizeof *open),
	       kept = 0; /* by key: where to merge */
	EXG_SCOPED(buffer) key = {0};
	EXG_SCOPED(map) keys = {0};

	EXG_EACH (pattern, patterns) {
		const size_t known = keys.count;
		size_t number;

		exg_buffer_set(&key, "%.*s", SHARED_LETTERS, pattern->parts[MNEMONIC].data);
		for (enum name_part part = MNEMONIC; part < PART_COUNT; part++)
			exg_buffer_printf(&key, " %s",
			                  part == differing ? "" : pattern->parts[part].data);
		number = exg_map_add(&keys, key.data, key.length);
		if (number == known ||
		    patterns->items[open[number]].parts[MNEMONIC].length > LONGEST_MNEMONICS) {
			open[number] = kept;
			patterns->items[kept++] = *pattern;
			continue;
		}
		exg_buffer_puts(&patterns->items[open[number]].parts[differing],
		                pattern->parts[differing].data);
		free_pattern(pattern);
	}
	patterns->count = kept;
	free(open);
}

/* "Z256|Z|" becomes Z(256)?, since LLVM's patterns have no empty alternative. */
static void write_alternatives(const char *list, struct exg_buffer *out)
{
	size_t shared = strcspn(list, "|");
	EXG_SCOPED(buffer) rests = {0};
	bool optional = false;

	for (const char *word = list; *word; word += strcspn(word, "|") + 1)
		while (strncmp(word, list, shared) != 0)
			shared--;
	for (const char *word = list; *word; word += strcspn(word, "|") + 1) {
		const size_t length = strcspn(word + shared, "|");

		optional |= !length;
		if (length) {
			exg_buffer_separate(&rests, "|");
			exg_buffer_add(&rests, word + shared, length);
		}
	}
	exg_buffer_add(out, list, shared);
	if (rests.length)
		exg_buffer_printf(out, "(%s)%s", rests.data, optional ? "?" : "");
}

size_t exg_instregex_write(const char *const *names, size_t count, struct exg_buffer *out)
{
	struct name_patterns patterns = {0};

	for (size_t i = 0; i < count; i++)
		add_name(&patterns, names[i]);
	merge(&patterns, FORM);
	merge(&patterns, SIZE);
	merge(&patterns, MNEMONIC);
	for (size_t i = 0; i < patterns.count; i++) {
		exg_buffer_puts(out, i ? ", \"" : "\"");
		for (enum name_part part = MNEMONIC; part < PART_COUNT; part++)
			write_alternatives(patterns.items[i].parts[part].data, out);
		exg_buffer_puts(out, "$\"");
		free_pattern(&patterns.items[i]);
	}
	free(patterns.items);
	return patterns.count;
}
