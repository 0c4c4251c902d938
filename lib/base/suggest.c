#include "base/base.h"

enum { LONGEST_NAME = 63 };

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows[3][LONGEST_NAME + 1], length = strnlen(b, LONGEST_NAME), i = 0;

	for (size_t j = 0; j <= length; j++)
		rows[0][j] = j;
	for (; a[i] && i < LONGEST_NAME; i++) {
		const size_t *above = rows[i % 3], *two_above = rows[(i + 2) % 3];
		size_t *row = rows[(i + 1) % 3];

		row[0] = i + 1;
		for (size_t j = 0; j < length; j++) {
			row[j + 1] = MIN(row[j], above[j + 1]) + 1;
			row[j + 1] = MIN(row[j + 1], above[j] + !same_letter(a[i], b[j]));
			if (i && j && same_letter(a[i], b[j - 1]) && same_letter(a[i - 1], b[j]))
				row[j + 1] = MIN(row[j + 1], two_above[j - 1] + 1);
		}
	}
	return rows[i % 3][length];
}

void exg_suggest(struct exg_suggestions *nearest, const char *name)
{
	size_t distance = edit_distance(nearest->typed, name);

	if (distance > 1 + strnlen(nearest->typed, LONGEST_NAME) / 3)
		return;
	/* Of two names equally near, one that only goes on from what was typed comes first. */
	distance = 2 * distance + (!exg_starts_nocase(name, nearest->typed));
	for (size_t i = 0; i < nearest->count; i++)
		if (strcmp(nearest->names[i], name) == 0)
			return;

	size_t at = nearest->count;

	if (nearest->count < EXG_SUGGESTIONS)
		nearest->count++;
	for (; at > 0 && nearest->distances[at - 1] > distance; at--) {
		if (at == EXG_SUGGESTIONS)
			continue;
		nearest->names[at] = nearest->names[at - 1];
		nearest->distances[at] = nearest->distances[at - 1];
	}
	if (at < EXG_SUGGESTIONS) {
		nearest->names[at] = name;
		nearest->distances[at] = distance;
	}
}

const char *exg_suggestions_text(struct exg_suggestions *nearest)
{
	EXG_SCOPED(buffer) list = {0};

	for (size_t i = 0; i < nearest->count && i < EXG_SUGGESTIONS; i++)
		exg_buffer_put_item(&list, i + 1 == nearest->count ? " or " : ", ",
		                    nearest->names[i]);
	if (nearest->count)
		snprintf(nearest->text, sizeof nearest->text, "; did you mean %s?", list.data);
	return nearest->text;
}
