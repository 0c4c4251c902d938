#include "check.h"

#include "base/base.h"

static void a_buffer_grows_for_long_text(void)
{
	struct exg_buffer buffer = {0};

	CHECK_TEXT(exg_buffer_text(&buffer), "");
	exg_buffer_printf(&buffer, "%s%5000d", "x", 7);
	CHECK(buffer.length == 5001 && strlen(buffer.data) == 5001 && buffer.data[5000] == '7');
	exg_buffer_free(&buffer);
}

static void hex_goes_there_and_back(void)
{
	struct exg_buffer bytes = {0}, text = {0};

	CHECK(exg_buffer_add_from_hex(&bytes, "00fF7a", 6));
	CHECK(!exg_buffer_add_from_hex(&bytes, "0", 1));
	CHECK(!exg_buffer_add_from_hex(&bytes, "11zz", 4));
	exg_buffer_put_hex(&text, bytes.data, bytes.length);
	CHECK_TEXT(text.data, "00ff7a");
	exg_buffer_free(&bytes);
	exg_buffer_free(&text);
}

static void a_map_numbers_keys_as_a_plain_list_would(void)
{
	struct exg_map map = {0};
	uint64_t seed = 1, seen[500];
	size_t count = 0, found;

	for (int i = 0; i < 5000; i++) {
		uint64_t key = random_below(&seed, 500) << 32;
		size_t at = 0;

		while (at < count && seen[at] != key)
			at++;
		CHECK(exg_map_find(&map, &key, sizeof key, &found) == (at < count));
		if (at == count)
			seen[count++] = key;
		CHECK(exg_map_add(&map, &key, sizeof key) == at);
	}
	exg_map_free(&map);
}

static void numbers_must_be_whole_texts(void)
{
	uint64_t whole = 0;
	double real = 0;

	CHECK(exg_parse_unsigned("0x1f", 16, &whole) && whole == 31);
	CHECK(!exg_parse_unsigned("-1", 10, &whole));
	CHECK(!exg_parse_unsigned("1 ", 10, &whole));
	CHECK(!exg_parse_unsigned("18446744073709551616", 10, &whole));
	CHECK(exg_parse_double("2.5e-1", &real) && real == 0.25);
	CHECK(!exg_parse_double("nan", &real) && !exg_parse_double("inf", &real));
	CHECK(!exg_parse_double("", &real) && !exg_parse_double("1,5", &real));
}

static void the_nearest_names_come_first(void)
{
	static const char *const names[] = {"znver1", "skylake", "zenver44", "zenver4x", "ZENVER4"};
	struct exg_suggestions nearest = {.typed = "zenver4"}, none = {.typed = "q"};

	for (size_t i = 0; i < EXG_COUNT(names); i++) {
		exg_suggest(&nearest, names[i]);
		exg_suggest(&none, names[i]);
	}
	CHECK_TEXT(exg_suggestions_text(&nearest), "; did you mean ZENVER4, zenver44 or zenver4x?");
	CHECK_TEXT(exg_suggestions_text(&none), "");
}

static void swapped_letters_are_one_mistake(void)
{
	struct exg_suggestions nearest = {.typed = "RXA"};

	exg_suggest(&nearest, "BX");
	exg_suggest(&nearest, "RAX");
	CHECK_TEXT(nearest.names[0], "RAX");
}

static void modes_have_synonyms_and_any_case(void)
{
	struct exg_error error;
	unsigned modes = 0;

	CHECK(exg_modes_parse("Throughput, UOPS", &modes, &error));
	CHECK(modes == (1u << EXG_INVERSE_THROUGHPUT | 1u << EXG_UOPS));
	CHECK(!exg_modes_parse("latency,", &modes, &error));
}

static void a_message_stays_on_one_line(void)
{
	struct exg_error error;

	exg_fail_at(&error, (struct exg_origin){"a.s", 3}, "bad '%s'", "x\n\033y");
	CHECK_TEXT(error.text, "a.s:3: bad 'x  y'");
}

int main(void)
{
	RUN(a_buffer_grows_for_long_text);
	RUN(hex_goes_there_and_back);
	RUN(a_map_numbers_keys_as_a_plain_list_would);
	RUN(numbers_must_be_whole_texts);
	RUN(the_nearest_names_come_first);
	RUN(swapped_letters_are_one_mistake);
	RUN(modes_have_synonyms_and_any_case);
	RUN(a_message_stays_on_one_line);
	return finish();
}
