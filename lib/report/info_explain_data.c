/* The explanations of all loops. For programs, each is an object of JSON, or a row with its
 * scalars. */

#include "answer/answer.h"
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

static json_t *object_of(const struct exg_explanation *explanation)
{
	const struct exg_limit *bound = exg_limit_at(explanation, 0);
	json_t *object = summary_of(explanation), *item;
	struct exg_buffer words = {0};

	json_object_update_new(object,
	                       json_pack("{s[] s[] s[]}", "parts", "limits", "instructions"));
	EXG_EACH (part, &explanation->parts) {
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

static void write_row(struct exg_view *view, json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach (object, key, value) {
		const char *name = exg_column_name(exg_column_named(key)); /* outlives the object */

		if (json_is_string(value))
			exg_view_put(view, name, json_string_value(value));
		else if (!json_is_array(value))
			exg_view_put_number(view, name,
			                    json_is_null(value) ? NAN : json_number_value(value),
			                    EXG_LONG_DECIMALS);
	}
	exg_view_end_row(view);
	json_decref(object);
}

/* The list has no room for what holds of a whole run, so each of its loops has that too. */
static void put_run(json_t *object, const struct exg_hot_spots runs[2], const struct exg_row *row)
{
	put_cell(object, "run_seconds", row);
	put_cell(object, "run_kernel", row);
	for (int whole = 0; runs[1].count && whole < 2; whole++) {
		const struct exg_speedup speedup =
			whole || exg_is_hot_spot(row)
				? exg_speedup_of(&runs[0], &runs[1], whole ? NULL : row)
				: (struct exg_speedup){NAN, ""};

		put_number(object, whole ? "run_speedup" : "speedup", speedup.factor);
		put_text(object, whole ? "run_verdict" : "verdict", speedup.verdict);
	}
}

static struct exg_hot_spots hot_spots_of(struct exg_loop_set *set)
{
	struct exg_explanation explanation;
	struct exg_hot_spots spots = {0};

	for (size_t i = 0; set && i < set->loops.count; i++)
		if (exg_is_hot_spot(set->loops.items[i])) {
			exg_explain(&explanation, set, i);
			*EXG_PUSH(&spots) =
				(struct exg_hot_spot){explanation.row, explanation.parts};
			exg_explanation_free(&explanation);
		}
	return spots;
}

/* Returns whether any loop has both code and a run that did not fail. */
static bool write_loops(const struct exg_sink *sink, struct exg_loop_set *set,
                        const struct exg_hot_spots runs[2])
{
	struct exg_view view = {sink, .title = "Loops"};
	struct exg_json_list list = {.stream = sink->stream};
	struct exg_explanation loop;
	bool explained = false;

	for (size_t i = 0; i < set->loops.count && !ferror(sink->stream); i++) {
		exg_explain(&loop, set, i);
		explained |= !*loop.problem.text;
		if (sink->format != EXG_FORMAT_TEXT) {
			json_t *object = object_of(&loop);

			if (runs[0].count)
				put_run(object, runs, loop.row);
			if (sink->format == EXG_FORMAT_JSON)
				exg_json_list_add(&list, object);
			else
				write_row(&view, object);
		} else if (loop.pass.count || !exg_is_hot_spot(loop.row)) {
			fputs(i || runs[0].count ? "\n" : "", sink->stream);
			exg_info_print_explanation(sink, &loop);
		}
		exg_explanation_free(&loop);
	}
	if (list.count)
		exg_json_list_end(&list);
	if (view.columns.count)
		exg_view_end(&view);
	return explained;
}

bool exg_info_explain(struct exg_info *info, struct exg_loop_set *set, struct exg_loop_set *earlier,
                      struct exg_error *error)
{
	const struct exg_hot_spots runs[2] = {hot_spots_of(set), hot_spots_of(earlier)};
	const bool full = info->groups & EXG_INFO_FULL;
	const bool answers = runs[0].count && exg_is_for_people(&info->sink);
	bool done = true;

	if (earlier && !(runs[0].count && runs[1].count))
		done = exg_fail(error,
		                "--against: %s is no run of a program; keep one with exg --save "
		                "FILE -- PROGRAM",
		                runs[0].count ? "that file" : "the input");
	if (done && answers)
		exg_answer_write(&info->sink, &runs[0], earlier ? &runs[1] : NULL, full);
	if (done && (!answers || (full && info->sink.format == EXG_FORMAT_TEXT)) &&
	    !write_loops(&info->sink, set, runs) && !runs[0].count)
		done = exg_fail(error, "no loop was both run and explained");
	free(runs[0].items);
	free(runs[1].items);
	return done;
}
