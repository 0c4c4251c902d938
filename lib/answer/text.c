/* The answer for a terminal: a summary, then the parts and hot lines of the loops that matter. */
#include "answer/private.h"

/* What fits a screen. */
enum {
	MOST_LISTED = 8,
	MOST_DETAILED = 2,
	MOST_LINES = 3,
	BAR = 16,
	PAGE_COLUMNS = 100,
	SOURCE_COLUMNS = 40
};
#define WORTH_LISTING 0.02 /* of the run */
#define WORTH_DETAIL 0.20  /* of the run */
#define WORTH_A_LINE 0.05  /* of a loop's time, as are the next two */
#define WORTH_EVIDENCE 0.25
#define WORTH_ADVICE 0.25

static void print_and_clear(const struct exg_sink *sink, const char *lead, struct exg_buffer *text,
                            enum exg_style style)
{
	exg_print_paragraph(sink, lead, text->length ? exg_trim(text->data) : "", style);
	exg_buffer_clear(text);
}

static void print_advice(const struct exg_sink *sink, const struct exg_cause_parts *parts,
                         bool full)
{
	EXG_SCOPED(buffer) advice = {0};

	EXG_EACH (part, parts) {
		if (full || part == parts->items ||
		    fmin(part->gain, part->cycles / parts->cycles) >= WORTH_ADVICE)
			exg_say_advice(part, &advice);
		print_and_clear(sink, "  ", &advice, EXG_GREEN);
	}
}

static void print_parts(const struct exg_sink *sink, const struct exg_cause_parts *parts, bool full)
{
	struct exg_view view = {.sink = sink, .indent = 2};
	double rest = 0;

	for (unsigned i = 0; i < 5; i++)
		exg_view_column(&view, (struct exg_view_column){.name = "",
		                                                .is_number = i == 1,
		                                                .shown = EXG_IF_FILLED,
		                                                .yields = i == 4,
		                                                .label = ""});
	for (size_t i = 0; i < parts->count; i++) {
		const struct exg_cause_part *part = &parts->items[i];
		const double share = fmin(fmax(part->cycles / parts->cycles, 0), 1);

		if (!full && i && share < WORTH_A_LINE) {
			rest += part->cycles;
			continue;
		}
		exg_view_text(&view, exg_cause_title(part->cause), EXG_PLAIN);
		exg_view_text(&view, exg_cycles_text(part->cycles).text, EXG_PLAIN);
		exg_view_textf(&view, i ? EXG_PLAIN : EXG_RED, "%.*s", (int)lround(BAR * share),
		               "################");
		exg_view_text(&view, part->basis, EXG_FAINT);
		if (full || !i || share >= WORTH_EVIDENCE)
			exg_view_text(&view, *part->text ? part->text : part->headline, EXG_PLAIN);
		exg_view_end_row(&view);
	}
	if (rest > parts->cycles / 100) {
		exg_view_text(&view, "smaller parts", EXG_PLAIN);
		exg_view_text(&view, exg_cycles_text(rest).text, EXG_PLAIN);
		exg_view_end_row(&view);
	}
	if (view.rows)
		exg_view_end(&view);
	exg_view_free(&view);
}

static size_t hotter_lines(const struct exg_hot_lines *lines, double share)
{
	size_t count = 0;

	EXG_EACH (line, lines)
		count += line->share > share;
	return count;
}

static size_t hotter_instructions(const struct exg_hot_line *line, size_t than)
{
	size_t count = 0;

	for (size_t i = 0; i < line->count; i++)
		count += line->items[i].share > line->items[than].share ||
		         (line->items[i].share == line->items[than].share && i < than);
	return count;
}

/* The table's heading names the first line's file. */
static void add_place(struct exg_view *view, const struct exg_hot_spot *spot,
                      const struct exg_hot_line *line)
{
	const char *file = basename(line->file);
	EXG_SCOPED(buffer) place = {0};

	if (!exg_equal(file, view->columns.items[1].heading))
		exg_buffer_printf(&place, "%s:", file);
	exg_buffer_printf(&place, "%u", line->number);
	if (!exg_equal(line->function, exg_row_get(spot->row, EXG_COL_FUNCTION))) {
		exg_buffer_puts(&place, ", in ");
		exg_say_name(line->function, &place);
	}
	exg_view_text(view, place.data, EXG_PLAIN);
}

/* A line shows its hottest instruction. Code without lines shows its hottest few. */
static bool is_worth_showing(const struct exg_hot_line *line, size_t instruction)
{
	const size_t hotter = hotter_instructions(line, instruction);

	return line->number ? !hotter
	                    : hotter < MOST_LINES && line->items[instruction].share >= WORTH_A_LINE;
}

static void add_line(struct exg_view *view, const struct exg_hot_spot *spot,
                     const struct exg_hot_line *line, bool full)
{
	const bool is_cut = !full && strlen(line->source) > SOURCE_COLUMNS;

	for (size_t i = 0, shown = 0; i < line->count; i++) {
		if (!full && !is_worth_showing(line, i))
			continue;
		exg_view_textf(view, EXG_PLAIN, "%.0f %%",
		               100 * (full || !line->number ? line->items[i].share : line->share));
		if (line->number && !shown++) {
			add_place(view, spot, line);
			exg_view_textf(view, EXG_BOLD, "%.*s%s",
			               is_cut ? SOURCE_COLUMNS - 3 : INT_MAX, line->source,
			               is_cut ? "..." : "");
		} else {
			exg_view_textf(view, EXG_PLAIN, "%#.0" PRIx64, line->items[i].address);
			exg_view_text(view, "", EXG_PLAIN);
		}
		exg_view_text(view, line->items[i].text, EXG_PLAIN);
		exg_view_end_row(view);
	}
}

static void print_lines(const struct exg_sink *sink, const struct exg_hot_spot *spot, bool full)
{
	struct exg_hot_lines lines = exg_hot_lines_of(spot, 0);
	struct exg_view view = {.sink = sink, .indent = 2};
	const char *file = lines.count ? basename(lines.items[0].file) : "";
	const char *const headings[] = {"time", *file ? file : "address", "",
	                                *file ? "" : "instruction"};

	for (size_t i = 0; i < EXG_COUNT(headings); i++)
		exg_view_column(&view, (struct exg_view_column){.name = "",
		                                                .heading = headings[i],
		                                                .is_number = i == 0,
		                                                .shown = EXG_IF_FILLED});
	EXG_EACH (line, &lines)
		if (full ||
		    (line->share >= WORTH_A_LINE && hotter_lines(&lines, line->share) < MOST_LINES))
			add_line(&view, spot, line, full);
	if (view.rows) {
		fputc('\n', sink->stream);
		exg_view_end(&view);
	}
	exg_view_free(&view);
	exg_hot_lines_free(&lines);
}

static void print_hot_spot(const struct exg_sink *sink, const struct exg_hot_spots *run,
                           const struct exg_hot_spot *spot, bool full)
{
	EXG_SCOPED(buffer) text = {0};

	fputc('\n', sink->stream);
	exg_say_where(spot, &text);
	exg_buffer_puts(&text, ": ");
	exg_say_time(spot, &text);
	print_and_clear(sink, "", &text, EXG_BOLD);
	exg_say_context(run, spot, &text);
	print_and_clear(sink, "  ", &text, EXG_PLAIN);
	print_parts(sink, &spot->parts, full);
	print_advice(sink, &spot->parts, full);
	print_lines(sink, spot, full);
}

void exg_answer_write(const struct exg_sink *to, const struct exg_hot_spots *run,
                      const struct exg_hot_spots *earlier, bool full)
{
	const size_t listed =
		full ? run->count
		     : exg_spots_above(run, exg_is_flat(run) ? 0 : WORTH_LISTING, MOST_LISTED);
	const size_t detailed =
		full ? run->count : exg_spots_above(run, WORTH_DETAIL, earlier ? 1 : MOST_DETAILED);
	const struct exg_sink page = {to->stream, to->format,
	                              to->columns ? to->columns : PAGE_COLUMNS, to->colour},
			      *sink = &page;
	struct exg_view view = {.sink = sink};
	EXG_SCOPED(buffer) text = {0};

	if (sink->format == EXG_FORMAT_HTML) {
		exg_answer_write_page(sink, run, earlier, full);
		return;
	}
	if (earlier) {
		exg_view_comparison(run, earlier, full, &view, &text);
		print_and_clear(sink, "", &text, EXG_BOLD);
		fputc('\n', sink->stream);
		exg_view_end(&view);
		fputc('\n', sink->stream);
	}
	exg_say_totals(run, &text);
	print_and_clear(sink, "", &text, EXG_BOLD);
	fputc('\n', sink->stream);
	exg_view_hot_spots(run, listed, &view);
	exg_view_end(&view);
	exg_say_coverage(run, listed, &text);
	print_and_clear(sink, "", &text, EXG_FAINT);
	for (size_t i = 0; i < detailed; i++)
		if (full || !i || exg_spot_is_loop(&run->items[i]))
			print_hot_spot(sink, run, &run->items[i], full);
}
