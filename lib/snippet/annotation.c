#include "snippet/dialect.h"

enum { WORD_SIZE = 48, MOST_TYPOS = 2 };

static const char *const names[EXG_ANNOTATION_COUNT] = {
	[EXG_HEADER] = "EXG-SNIPPET",
	[EXG_EXACT] = "EXG-INST",
	[EXG_REGION_BEGIN] = "LLVM-MCA-BEGIN",
	[EXG_REGION_END] = "LLVM-MCA-END",
	[EXG_DEFREG] = "LLVM-EXEGESIS-DEFREG",
	[EXG_FILL] = "EXG-FILL",
	[EXG_RANDOM] = "EXG-RANDOM",
	[EXG_LIVEIN] = "LLVM-EXEGESIS-LIVEIN",
	[EXG_MEM_DEF] = "LLVM-EXEGESIS-MEM-DEF",
	[EXG_MEM_MAP] = "LLVM-EXEGESIS-MEM-MAP",
	[EXG_ADDRESS] = "LLVM-EXEGESIS-SNIPPET-ADDRESS",
	[EXG_LOOP_REGISTER] = "LLVM-EXEGESIS-LOOP-REGISTER",
	[EXG_HELPER] = "EXG-HELPER",
	[EXG_CUT] = "EXG-CUT",
	[EXG_REST] = "EXG-REST",
};

/* A word in capitals with one of these in it was meant as an annotation. */
static const char *const annotation_stems[] = {"EXG-",      "EXEGESIS", "DEFREG",    "LIVEIN",
                                               "MCA-BEG",   "MCA-END",  "MCA-START", "OSACA-ST",
                                               "OSACA-BEG", "OSACA-END"};

const char *exg_annotation_name(enum exg_annotation annotation)
{
	return names[annotation];
}

static size_t copy_word(const char *text, char word[WORD_SIZE])
{
	size_t length = 0;

	while (length < WORD_SIZE - 1 &&
	       (isalnum((unsigned char)text[length]) || text[length] == '-' || text[length] == '_'))
		length++;
	*(char *)mempcpy(word, text, length) = '\0';
	return length;
}

static void find_nearest(struct exg_suggestions *nearest)
{
	for (unsigned i = EXG_HEADER; i < EXG_ANNOTATION_COUNT; i++)
		exg_suggest(nearest, names[i]);
}

/* In lower case, "exg-run" and "llvm-mca-22" are commands that a comment may well quote. */
static bool is_mistyped(char *word)
{
	struct exg_suggestions nearest = {.typed = word};
	bool capitals = !strpbrk(word, "abcdefghijklmnopqrstuvwxyz");

	for (char *underscore = word; (underscore = strchr(underscore, '_'));)
		*underscore = '-';
	for (size_t i = 0; capitals && i < EXG_COUNT(annotation_stems); i++)
		if (strstr(word, annotation_stems[i]))
			return true;
	if (!strchr(word, '-'))
		return false;
	find_nearest(&nearest);
	return nearest.count && nearest.distances[0] <= MOST_TYPOS &&
	       (capitals || strlen(word) >= strlen("exg-snipet"));
}

enum exg_annotation exg_annotation_of(const char *comment, const char **rest)
{
	const char *text = exg_skip_blanks(comment);
	char word[WORD_SIZE];

	*rest = text =
		exg_skip_blanks(text + strspn(text, *text == '/' || *text == '*' ? "/*" : "#;"));

	const size_t length = copy_word(text, word);

	if (length == 0)
		return EXG_PLAIN_COMMENT;
	*rest = exg_skip_blanks(text + length);
	for (unsigned i = EXG_HEADER; i < EXG_ANNOTATION_COUNT; i++)
		if (strlen(names[i]) == length && exg_equal_nocase(word, names[i]))
			return (enum exg_annotation)i;
	if (exg_equal_nocase(word, "OSACA-BEGIN") || exg_equal_nocase(word, "OSACA-END"))
		return length == strlen("OSACA-END") ? EXG_REGION_END : EXG_REGION_BEGIN;
	*rest = text;
	return is_mistyped(word) ? EXG_MISTYPED : EXG_PLAIN_COMMENT;
}

bool exg_annotation_mistyped(const char *text, struct exg_origin at, struct exg_error *error)
{
	char word[WORD_SIZE];
	struct exg_suggestions nearest = {.typed = word};

	copy_word(text, word);
	find_nearest(&nearest);
	if (nearest.count > 1 && nearest.distances[0] < nearest.distances[1])
		nearest.count = 1;
	return exg_fail_at(error, at, "unknown annotation %s%s", word,
	                   nearest.count ? exg_suggestions_text(&nearest)
	                                 : "; exg-asm(1) lists the annotations");
}
