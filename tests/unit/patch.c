/* The text side of exg-fit --patch: finding things in TableGen, and editing it. */
#include <regex.h>

#include "check.h"
#include "fit/patch/text.h"

static const char *text_of(const char *text, struct exg_extent extent)
{
	static char copy[256];

	snprintf(copy, sizeof copy, "%.*s", (int)(extent.end - extent.start), text + extent.start);
	return copy;
}

static void comments_and_strings_hide_their_brackets(void)
{
	const char *text =
		"def A; // ; {\n"
		"def : RW<[W], (instregex \"a,\\\"(\", /* , > */ \"b\")> { let N = 1; }\n"
		"let N = 2 in def B;";
	char *code = exg_syntax_code(text);
	struct exg_extent def = exg_syntax_statement(code, strstr(text, "RW") - text);
	struct exg_extents items = exg_syntax_list(code, def, '(');

	CHECK(text + def.start == strstr(text, "def :") && text[def.end] == '\n');
	if (CHECK(items.count == 2)) {
		CHECK_TEXT(text_of(text, items.items[0]), "\"a,\\\"(\"");
		CHECK_TEXT(text_of(text, items.items[1]), "\"b\"");
	}
	CHECK_TEXT(text_of(text, exg_syntax_find(code, def, "let N = ")), "let N = ");
	CHECK(!exg_syntax_find(code, def, "regex").end && !exg_syntax_find(code, def, "inst").end);
	CHECK(!exg_syntax_statement(code, strlen(text) - 2).end);
	free(items.items);
	free(code);
}

static void unfinished_text_is_not_read_past_its_end(void)
{
	static const char *const texts[] = {"def A<[", "def A /* ", "def A \"\\", "def A [{",
	                                    "def A {"};

	for (size_t i = 0; i < EXG_COUNT(texts); i++) {
		char *code = exg_syntax_code(texts[i]);

		CHECK(exg_syntax_statement(code, 4).end == strlen(texts[i]));
		free(code);
	}
}

static void a_removed_paragraph_takes_its_comment_and_one_blank_line(void)
{
	struct exg_td_file file =
		exg_td_file_of("def A;\n\n// About B.\ndef B;\ndef C; // C.\n\ndef D;\n");
	char *edited;

	exg_td_file_remove(&file,
	                   exg_syntax_statement(file.code, strstr(file.code, "C;") - file.code));
	exg_td_file_remove(&file,
	                   exg_syntax_statement(file.code, strstr(file.code, "B;") - file.code));
	CHECK_TEXT(edited = exg_td_file_edited(&file), "def A;\n\ndef D;\n");
	free(edited);
	exg_td_file_free(&file);
}

static void check_wrapped(const char *text, const char *expected)
{
	char *wrapped = exg_wrap_new_lines("", text), *kept = exg_wrap_new_lines(text, text);

	CHECK_TEXT(wrapped, expected);
	CHECK_TEXT(kept, text);
	free(wrapped);
	free(kept);
}

#define FORTY "Name456789012345678901234567890123456789"

static void only_new_lines_are_wrapped_and_at_their_outermost_comma(void)
{
	check_wrapped("def : A<" FORTY ", [" FORTY ", " FORTY "]>;\n",
	              "def : A<" FORTY ",\n        [" FORTY ", " FORTY "]>;\n");
	check_wrapped("def : A<" FORTY "> { let B = [1, 2]; let " FORTY " = 3; }\n",
	              "def : A<" FORTY "> {\n  let B = [1, 2];\n  let " FORTY " = 3;\n}\n");
	check_wrapped("  def " FORTY "; // " FORTY ", " FORTY " " FORTY "\n",
	              "  // " FORTY ", " FORTY "\n  // " FORTY "\n  def " FORTY ";\n");
}

/* The text after its latency, which is 5, has changed. */
static void check_comments(const char *text, const char *expected)
{
	struct exg_td_file file = exg_td_file_of(text);
	const size_t place = (size_t)(strchr(file.code, '5') - file.code);
	const struct exg_changed_value latency = {"latenc", 5};
	char *edited;

	exg_drop_stale_comments(&file, exg_syntax_statement(file.code, place), place, latency);
	exg_drop_comparisons(&file, "W", latency);
	CHECK_TEXT(edited = exg_td_file_edited(&file), expected ? expected : text);
	free(edited);
	exg_td_file_free(&file);
}

static void comments_go_only_if_the_edit_makes_them_false(void)
{
	check_comments("defm : M<W, 5>; // FIXME: not measured // Moves.\n",
	               "defm : M<W, 5>; // Moves.\n");
	check_comments(
		"// Loads.\n// FIXME: the latency is\n// a guess.\n// FIXME: so are the uops.\n"
		"defm : M<V, 1>;\ndefm : M<W, 5>;\n",
		"// Loads.\n// FIXME: so are the uops.\ndefm : M<V, 1>;\ndefm : M<W, 5>;\n");
	check_comments("def A;\n// A 5-cycle\n// latency.\ndefm : M<W, 5>;\n// Has W's latency.\n",
	               "def A;\ndefm : M<W, 5>;\n");
	check_comments("defm : M<W, 5>; // FIXME: uops not measured\n", NULL);
	check_comments(
		"// Section 2.5, on the latency of P15 and WW.\ndefm : M<W, 5>; // 5 ports.\n",
		NULL);
}

static void names_that_differ_in_one_part_share_a_pattern(void)
{
	static const char *const names[] = {"VPCMPBZ256rmi", "VPCMPBZ256rmik", "VPCMPBZrmi",
	                                    "VPCMPBZrmik",   "VPCMPWZ256rmi",  "VPCMPWZ256rmik",
	                                    "VPCMPWZrmi",    "VPCMPWZrmik",    "XCH_F"};
	struct exg_buffer patterns = {0};

	CHECK(exg_instregex_write(names, EXG_COUNT(names), &patterns) == 2);
	CHECK_TEXT(patterns.data, "\"VPCMP(B|W)Z(256)?rmi(k)?$\", \"XCH_F$\"");
	exg_buffer_free(&patterns);
}

static void patterns_match_the_given_names_and_no_others(void)
{
	static const char *const mnemonics[] = {"VMOV", "VMOVD", "VMOVDQA32", "VZ", "ADD8"};
	static const char *const sizes[] = {"", "Y", "Z", "Z128", "Z256"};
	static const char *const forms[] = {"", "rm", "rmk", "rr_REV"};
	enum { NAMES = 5 * 5 * 4 };
	char all[NAMES][32];
	uint64_t seed = 1;

	for (size_t i = 0; i < NAMES; i++)
		snprintf(all[i], sizeof all[i], "%s%s%s", mnemonics[i / 20], sizes[i / 4 % 5],
		         forms[i % 4]);
	for (unsigned round = 1; round < 40; round++) {
		struct exg_buffer patterns = {0}, any = {0};
		const char *names[NAMES];
		bool given[NAMES];
		size_t count = 0;
		regex_t regex;

		for (size_t i = 0; i < NAMES; i++)
			if ((given[i] = i == round || random_below(&seed, 40) < round))
				names[count++] = all[i];
		exg_instregex_write(names, count, &patterns);
		for (char *rest = patterns.data, *pattern; (pattern = strsep(&rest, "\", "));)
			if (*pattern)
				exg_buffer_join(&any, "|", "^%s", pattern);
		CHECK(regcomp(&regex, any.data, REG_EXTENDED | REG_NOSUB) == 0);
		for (size_t i = 0; i < NAMES; i++)
			CHECK(given[i] == (regexec(&regex, all[i], 0, NULL, 0) == 0));
		regfree(&regex);
		exg_buffer_free(&patterns);
		exg_buffer_free(&any);
	}
}

int main(void)
{
	RUN(comments_and_strings_hide_their_brackets);
	RUN(unfinished_text_is_not_read_past_its_end);
	RUN(a_removed_paragraph_takes_its_comment_and_one_blank_line);
	RUN(only_new_lines_are_wrapped_and_at_their_outermost_comma);
	RUN(comments_go_only_if_the_edit_makes_them_false);
	RUN(names_that_differ_in_one_part_share_a_pattern);
	RUN(patterns_match_the_given_names_and_no_others);
	return finish();
}
