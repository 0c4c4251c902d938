/* An explanation for programs: a row of TSV, or an object of JSON with the same keys and more. */
#include <math.h>

#include "report/info_explain.h"
#include "view/view.h"

struct record {
	struct exg_row *row; /* NULL for JSON */
	struct exg_json *json;
	struct exg_buffer text;
};

static const char *const basis_words[] = {[EXG_MEASURED] = "measured",
                                          [EXG_MEASURED_TOGETHER] = "approximate",
                                          [EXG_NOT_MEASURED] = "model"};

static void put_text(struct record *record, const char *key, const char *text)
{
	if (record->row)
		exg_row_set(record->row, exg_column_named(key), text);
	else
		exg_json_text(record->json, key, text);
	exg_buffer_clear(&record->text);
}

static void put_number(struct record *record, const char *key, double number)
{
	const char *text = exg_number_text(number, EXG_LONG_DECIMALS, &record->text);

	if (record->row)
		exg_row_set(record->row, exg_column_named(key), text);
	else
		exg_json_literal(record->json, key, *text ? text : "null");
	exg_buffer_clear(&record->text);
}

static double cell_number(const struct exg_row *row, exg_column column)
{
	double number;

	return exg_row_number(row, column, &number) && number != 0 ? fabs(number) : NAN;
}

static void put_summary(struct record *record, const struct exg_explained_loop *loop)
{
	const struct exg_explanation *explanation = loop->explanation;
	const struct exg_limit *bound = explanation ? exg_bound(explanation) : NULL;
	const struct exg_limit *next = explanation ? exg_next_limit(explanation) : NULL;
	const double cycles = exg_row_cycles(loop->timing);

	put_text(record, "name", exg_row_get(loop->row, EXG_COL_NAME));
	put_text(record, "function", exg_row_get(loop->row, EXG_COL_FUNCTION));
	put_text(record, "source", exg_row_get(loop->row, EXG_COL_SOURCE));
	put_number(record, "share", cell_number(loop->row, EXG_COL_SHARE));
	put_text(record, "cpu", loop->cpu);
	put_text(record, "status",
	         exg_row_get(loop->timing ? loop->timing : loop->row, EXG_COL_STATUS));
	put_text(record, "reason", loop->problem);
	put_number(record, "value", cycles);
	put_number(record, "cycles_per_byte", cycles / cell_number(loop->row, EXG_COL_STRIDE));
	put_text(record, "limit", bound ? exg_limit_word(bound) : "");
	put_number(record, "limit_cycles", bound ? bound->cycles : NAN);
	put_text(record, "limit_basis", bound ? basis_words[bound->basis] : "");
	put_text(record, "next_limit", next ? exg_limit_word(next) : "");
	put_number(record, "next_cycles", next ? next->cycles : NAN);
	put_number(record, "unexplained", explanation ? explanation->unexplained : NAN);
	if (explanation)
		exg_word_bound(explanation, &record->text);
	put_text(record, "explanation", exg_buffer_text(&record->text));
}

static void put_limits(struct record *record, const struct exg_explanation *explanation)
{
	exg_json_open(record->json, "limits", '[', false);
	for (size_t i = 0; i < explanation->limit_count; i++) {
		const struct exg_limit *limit = &explanation->limits[i];

		exg_json_open(record->json, NULL, '{', true);
		put_text(record, "limit", exg_limit_word(limit));
		put_number(record, "cycles", limit->cycles);
		put_text(record, "basis", basis_words[limit->basis]);
		exg_json_bool(record->json, "ruled_out", i < explanation->ruled_out);
		exg_word_limit(explanation, limit, &record->text);
		put_text(record, "text", exg_buffer_text(&record->text));
		exg_json_close(record->json, '}');
	}
	exg_json_close(record->json, ']');
}

static void put_steps(struct record *record, const struct exg_explanation *explanation)
{
	const struct exg_limit *bound = exg_bound(explanation);

	exg_json_open(record->json, "instructions", '[', false);
	for (size_t i = 0; i < explanation->pass->count; i++) {
		const struct exg_part part =
			bound ? exg_part_in_limit(explanation, bound, i) : (struct exg_part){0};

		exg_json_open(record->json, NULL, '{', true);
		put_text(record, "text", explanation->pass->items[i].text);
		put_number(record, "slots", explanation->work.by_step[i].slots);
		put_number(record, "cycles", part.takes_part ? part.cycles : NAN);
		if (part.link)
			exg_word_link(part.link, &record->text);
		put_text(record, "link", exg_buffer_text(&record->text));
		exg_json_close(record->json, '}');
	}
	exg_json_close(record->json, ']');
}

static void write_json(struct record *record, const struct exg_explained_loop *loop)
{
	exg_json_open(record->json, NULL, '{', false);
	put_summary(record, loop);
	if (loop->explanation) {
		put_limits(record, loop->explanation);
		put_steps(record, loop->explanation);
	}
	exg_json_close(record->json, '}');
}

void exg_info_write_explanation(struct exg_info *info, const struct exg_explained_loop *loop)
{
	struct record record = {.json = &info->json};
	const bool first = !info->snippets++;

	if (info->format == EXG_INFO_JSON) {
		info->json.out = info->out;
		if (first)
			exg_json_open(&info->json, NULL, '[', false);
		write_json(&record, loop);
	} else {
		if (first)
			info->writer = exg_table_writer_new(info->out);
		record.row = exg_row_new();
		put_summary(&record, loop);
		exg_table_write(info->writer, record.row);
		exg_row_free(record.row);
	}
	exg_buffer_free(&record.text);
}

void exg_info_finish_explanations(struct exg_info *info)
{
	exg_table_writer_free(info->writer);
	if (info->format == EXG_INFO_JSON && info->snippets)
		exg_json_close(&info->json, ']');
}
