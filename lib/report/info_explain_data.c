/* A loop's explanation, for programs: an object of JSON, or a row of TSV with its scalars. */
#include <math.h>

#include "report/info.h"

static const char *const basis_words[] = {[EXG_MEASURED] = "measured",
                                          [EXG_MEASURED_TOGETHER] = "approximate",
                                          [EXG_NOT_MEASURED] = "model"};

static void put_text(json_t *object, const char *key, const char *text)
{
	json_object_set_new(object, key, exg_json_string(text));
}

static void put_words(json_t *object, const char *key, struct exg_buffer *words)
{
	put_text(object, key, exg_buffer_text(words));
	exg_buffer_free(words);
}

static void put_number(json_t *object, const char *key, double number)
{
	json_object_set_new(object, key, exg_json_real(number, EXG_LONG_DECIMALS));
}

static void put_cell(json_t *object, const char *key, const struct exg_row *row)
{
	double number;

	put_number(object, key, exg_row_number(row, exg_column_named(key), &number) ? number : NAN);
}

/* Mispredictions or denormals are the limit where they add over a tenth to the core's time. */
static void put_limit(json_t *object, const struct exg_explanation *loop)
{
	const struct exg_limit *bound = exg_limit_at(loop, 0), *next = exg_limit_at(loop, 1);
	const char *word = bound ? exg_limit_word(loop, bound) : "";
	double cycles = bound ? bound->cycles : NAN, stalls = 0;
	enum exg_cause largest = EXG_CAUSE_UNEXPLAINED;

	for (size_t i = loop->parts.count; i--;) {
		const struct exg_cause_part *part = &loop->parts.items[i];

		if (part->cause == EXG_CAUSE_MISPREDICTIONS || part->cause == EXG_CAUSE_DENORMALS) {
			largest = part->cause;
			stalls += part->cycles;
		}
	}
	if (stalls > EXG_NEGLIGIBLE * cycles) {
		word = exg_cause_word(largest);
		cycles += stalls;
		next = bound;
	}
	put_text(object, "limit", word);
	put_number(object, "limit_cycles", cycles);
	put_text(object, "limit_basis", bound ? basis_words[exg_limit_basis(loop, bound)] : "");
	put_text(object, "next_limit", next ? exg_limit_word(loop, next) : "");
	put_number(object, "next_cycles", next ? next->cycles : NAN);
}

static json_t *summary_of(const struct exg_explanation *loop)
{
	const struct exg_row *row = loop->row, *timed = loop->timing ? loop->timing : row;
	const bool has_time = loop->timing || *exg_row_get(row, EXG_COL_OBSERVED);
	json_t *object = json_object();
	struct exg_buffer words = {0};

	put_text(object, "name", exg_row_get(row, EXG_COL_NAME));
	put_text(object, "function", exg_row_get(row, EXG_COL_FUNCTION));
	put_text(object, "source", exg_row_get(row, EXG_COL_SOURCE));
	put_cell(object, "share", row);
	put_text(object, "cpu", loop->cpu);
	put_text(object, "status", exg_row_get(timed, EXG_COL_STATUS));
	put_text(object, "reason", loop->problem.text);
	put_number(object, "value", loop->measured);
	put_number(object, "cycles_per_byte", loop->measured / loop->bytes);
	put_limit(object, loop);
	put_number(object, "unexplained",
	           has_time && loop->parts.count ? loop->parts.unexplained : NAN);
	exg_word_bound(loop, &words);
	put_words(object, "explanation", &words);
	put_text(object, "bound", !loop->timing ? "" : loop->is_upper ? "upper" : "exact");
	put_number(object, "predicted", loop->predicted);
	put_text(object, "cause", exg_cause_word(loop->parts.cause));
	put_cell(object, "observed", row);
	put_cell(object, "observed_spread", row);
	put_cell(object, "nanoseconds", row);
	put_cell(object, "seconds", row);
	return object;
}

/* Adds an empty object to the list of that name, and returns it. */
static json_t *add_item(json_t *object, const char *list)
{
	json_t *item = json_object();

	json_array_append_new(json_object_get(object, list), item);
	return item;
}

json_t *exg_info_explanation_json(const struct exg_explanation *explanation)
{
	const struct exg_limit *bound = exg_limit_at(explanation, 0);
	json_t *object = summary_of(explanation), *item;
	struct exg_buffer words = {0};

	json_object_update_new(object,
	                       json_pack("{s[] s[] s[]}", "parts", "limits", "instructions"));
	for (size_t i = 0; i < explanation->parts.count; i++) {
		const struct exg_cause_part *part = &explanation->parts.items[i];

		put_text(item = add_item(object, "parts"), "cause", exg_cause_word(part->cause));
		put_number(item, "cycles", part->cycles);
		put_text(item, "basis", part->basis);
		exg_buffer_printf(&words, "%s%s%s", part->headline,
		                  *part->headline && *part->text ? "; " : "", part->text);
		put_words(item, "text", &words);
		put_text(item, "where", part->where);
		put_text(item, "advice", part->advice);
		put_number(item, "gain", part->gain);
	}
	for (size_t i = 0; i < explanation->limits.count; i++) {
		const struct exg_limit *limit = &explanation->limits.items[i];

		put_text(item = add_item(object, "limits"), "limit",
		         exg_limit_word(explanation, limit));
		put_number(item, "cycles", limit->cycles);
		put_text(item, "basis", basis_words[exg_limit_basis(explanation, limit)]);
		json_object_set_new(item, "ruled_out", json_boolean(i < explanation->ruled_out));
		put_number(item, "worth", limit == bound ? exg_worth(explanation) : NAN);
		exg_word_limit(explanation, limit, &words);
		put_words(item, "text", &words);
	}
	for (size_t i = 0; i < explanation->pass.path; i++) {
		const struct exg_share share =
			bound ? exg_share_of(&explanation->loop, bound, i) : (struct exg_share){0};

		put_text(item = add_item(object, "instructions"), "text",
		         explanation->pass.steps[i].text);
		put_number(item, "slots", explanation->loop.ops.items[i].slots);
		put_number(item, "cycles", share.takes_part ? share.cycles : NAN);
		if (share.wait)
			exg_word_wait(share.wait, &words);
		put_words(item, "link", &words);
	}
	return object;
}

void exg_info_write_object(struct exg_info *info, json_t *object)
{
	const char *key;
	json_t *value;

	if (info->sink.format == EXG_FORMAT_JSON) {
		info->loops.stream = info->sink.stream;
		exg_json_list_add(&info->loops, object);
		return;
	}
	json_object_foreach(object, key, value) if (!info->view.sink && !json_is_array(value))
		exg_view_column(
			&info->view,
			(struct exg_view_column){.name = exg_column_name(exg_column_named(key))});
	info->view.sink = &info->sink;
	json_object_foreach(object, key, value) if (json_is_string(value))
		exg_view_text(&info->view, json_string_value(value), EXG_PLAIN);
	else if (!json_is_array(value))
		exg_view_number(&info->view, json_is_null(value) ? NAN : json_number_value(value),
	                        EXG_LONG_DECIMALS);
	exg_view_end_row(&info->view);
	json_decref(object);
}
