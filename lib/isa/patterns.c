#include "isa/names.h"

#include <fnmatch.h>

static bool matches_one(const char *pattern, size_t length, const char *name)
{
	char copy[64];
	size_t same = 0;

	/* Every opcode meets every table, and most patterns fail on their first letters. */
	while (same < length && pattern[same] == name[same])
		same++;
	if (same == length)
		return name[same] == '\0';
	if (pattern[same] != '*' && pattern[same] != '?' && pattern[same] != '[')
		return false;
	if (pattern[same] == '*' && same + 1 == length)
		return true;
	if (length - same >= sizeof copy)
		return false;
	memcpy(copy, pattern + same, length - same);
	copy[length - same] = '\0';
	return fnmatch(copy, name + same, 0) == 0;
}

bool exg_matches(const char *patterns, const char *name)
{
	while (*patterns) {
		const char *end = strchrnul(patterns, ' ');

		if (matches_one(patterns, (size_t)(end - patterns), name))
			return true;
		patterns = *end ? end + 1 : end;
	}
	return false;
}
