/* One table in each format. */

#include "check.h"
#include "view/html.h"
#include "view/json.h"

static char *written;
static size_t written_length;

static struct exg_sink open_sink(enum exg_format format, size_t columns)
{
	free(written);
	return (struct exg_sink){open_memstream(&written, &written_length), format, columns, false};
}

static const char *closed(struct exg_sink *sink)
{
	fclose(sink->stream);
	return written;
}

static const char *loops_as(enum exg_format format, size_t columns, const char *name)
{
	struct exg_sink sink = open_sink(format, columns);
	struct exg_view view = {.sink = &sink, .name = "loops"};

	exg_view_column(&view, (struct exg_view_column){.name = "cpu", .shown = EXG_IF_VARIED});
	exg_view_column(&view, (struct exg_view_column){.name = "name"});
	exg_view_column(&view, (struct exg_view_column){.name = "cycles", .is_number = true});
	exg_view_column(&view, (struct exg_view_column){.name = "source", .yields = 1});
	exg_view_column(&view, (struct exg_view_column){.name = "why", .shown = EXG_IF_FILLED});
	exg_view_text(&view, "k8", EXG_PLAIN);
	exg_view_text(&view, name, EXG_PLAIN);
	exg_view_number(&view, -1.5, EXG_LONG_DECIMALS);
	exg_view_textf(&view, EXG_PLAIN, "sum.c:%d", 4);
	exg_view_end_row(&view);
	exg_view_remark(&view, "a remark", EXG_FAINT);
	exg_view_text(&view, "k8", EXG_PLAIN);
	exg_view_text(&view, "b", EXG_PLAIN);
	exg_view_end_row(&view);
	exg_view_end(&view);
	return closed(&sink);
}

static void text_is_aligned_and_leaves_out_idle_columns(void)
{
	CHECK_TEXT(loops_as(EXG_FORMAT_TEXT, 0, "\xc3\xa4\033"), "cpu: k8\n"
	                                                         "name   cycles  source\n"
	                                                         "\xc3\xa4\\x1b   -1.50  sum.c:4\n"
	                                                         "    a remark\n"
	                                                         "b\n");
}

static void a_column_yields_to_a_narrow_terminal(void)
{
	CHECK_TEXT(loops_as(EXG_FORMAT_TEXT, 20, "a"),
	           "cpu: k8\nname  cycles\na      -1.50\n    source: sum.c:4\n    a remark\nb\n");
}

static void a_number_keeps_its_unit_on_its_line(void)
{
	struct exg_sink sink = open_sink(EXG_FORMAT_TEXT, 8);

	exg_print_paragraph(&sink, "", "about 40 % in 12 s", EXG_PLAIN);
	CHECK_TEXT(closed(&sink), "about\n40 % in\n12 s\n");
}

static void programs_get_every_column_and_text_stays_text(void)
{
	CHECK_TEXT(
		loops_as(EXG_FORMAT_TSV, 0, "a\tb\\"),
		"cpu\tname\tcycles\tsource\twhy\nk8\ta\\tb\\\\\t-1.50\tsum.c:4\t\nk8\tb\t\t\t\n");
	CHECK_TEXT(loops_as(EXG_FORMAT_CSV, 0, "=f(\"a\",1)"),
	           "cpu,name,cycles,source,why\nk8,\"'=f(\"\"a\"\",1)\",-1.50,sum.c:4,\nk8,b,,,\n");

	json_t *document = json_loads(loops_as(EXG_FORMAT_JSON, 0, "\"\n\xff"), 0, NULL);
	const char *name = "";
	double cycles = 0;

	CHECK(json_unpack(document, "{s[{ss sf}{sn}]}", "loops", "name", &name, "cycles", &cycles,
	                  "cycles") == 0);
	CHECK_TEXT(name, "\"\n\uFFFD");
	CHECK_NEAR(cycles, -1.5, 0);
	json_decref(document);
}

static void html_escapes_every_string(void)
{
	struct exg_buffer page = {0};

	exg_html_add(&page, "<p title='%s'>%zu %.1f%% %d", "'<\x01&", (size_t)7, 2.25, -3);
	CHECK_TEXT(page.data, "<p title='&#39;&lt;\uFFFD&amp;'>7 2.2% -3");
	exg_buffer_free(&page);
	CHECK(strstr(loops_as(EXG_FORMAT_HTML, 0, "<script>"), ">&lt;script&gt;<td"));
	CHECK(!strstr(written, "<script>"));
}

static void json_has_a_line_for_each_flat_object(void)
{
	struct exg_sink sink = open_sink(EXG_FORMAT_JSON, 0);
	struct exg_json_list list = {.stream = sink.stream};

	exg_json_list_add(&list,
	                  json_pack("{so s[{so so}]}", "n", exg_json_real(2.6, 0), "parts", "a",
	                            exg_json_real(0.10004, 4), "b", exg_json_real(NAN, 4)));
	exg_json_list_end(&list);
	CHECK_TEXT(closed(&sink), "[\n  {\n    \"n\": 3,\n    \"parts\": [\n"
	                          "      {\"a\": 0.1, \"b\": null}\n    ]\n  }\n]\n");
}

static void numbers_are_those_of_printf(void)
{
	struct exg_buffer text = {0};
	uint64_t seed = 1;
	char want[64];

	for (int i = 0; i < 20000; i++) {
		const double number = (double)random_below(&seed, 1u << i % 32) / pow(10, i % 7);

		snprintf(want, sizeof want, "%.*f", i % 3, number);
		CHECK_TEXT(exg_number_text(number, i % 3, &text), want);
	}
	CHECK_TEXT(exg_number_text(100, 4, &text), "100.00");
	CHECK_TEXT(exg_number_text(2.5e-7, 9, &text), "0.00000025");
	CHECK_TEXT(exg_number_text(-1e-9, 4, &text), "0.00");
	exg_buffer_free(&text);
}

int main(void)
{
	RUN(text_is_aligned_and_leaves_out_idle_columns);
	RUN(a_column_yields_to_a_narrow_terminal);
	RUN(a_number_keeps_its_unit_on_its_line);
	RUN(programs_get_every_column_and_text_stays_text);
	RUN(html_escapes_every_string);
	RUN(json_has_a_line_for_each_flat_object);
	RUN(numbers_are_those_of_printf);
	free(written);
	return finish();
}
