/* The answer as one page: the run over time, then each hot spot's parts and annotated source. */
#include "answer/private.h"

#include "view/html.h"

enum { COLOURS = 8, MOST_SLICES = 64, CONTEXT_LINES = 2 };
#define WORTH_A_SECTION 0.02 /* of the run */
#define HOT 0.10             /* of a hot spot */

static const char style[] =
	".c0 { --c: #2f6fde } .c1 { --c: #e8833a } .c2 { --c: #2a9d6f } .c3 { --c: #c9484f }\n"
	".c4 { --c: #8a63c9 } .c5 { --c: #2aa3b8 } .c6 { --c: #b39523 } .c7 { --c: #c760a5 }\n"
	".run { display: flex; gap: 2px; height: 140px; max-width: 900px }\n"
	".run > div { flex: 1; display: flex; flex-direction: column-reverse;\n"
	"  background: var(--shade); overflow: hidden }\n"
	".run a { display: block; flex: none; background: var(--c) }\n"
	".key { display: inline-block; width: .8em; height: .8em; margin-right: .4em;\n"
	"  background: var(--c) } .keys a { margin-right: 1.2em; white-space: nowrap }\n"
	".bar { width: min(240px, 20vw) } .bar div { height: 1.2em; background: var(--c) }\n"
	".source td { border: 0; padding: 0 8px; font: 13px/1.4 ui-monospace, monospace;\n"
	"  white-space: pre } .source th { padding-top: 10px } .hot { background: var(--mark) }\n"
	".gap td { border-top: 1px dashed var(--line) } h2 + p { margin-top: 0 }\n";

static void add_sentence(struct exg_buffer *page, const char *class, struct exg_buffer *text)
{
	if (text->length)
		exg_html_add(page, "<p class='%s'>%s</p>\n", class, text->data);
	exg_buffer_clear(text);
}

/* Each slice of the run is a column, in which each hot spot is as tall as its share. */
static void add_timeline(struct exg_buffer *page, const struct exg_hot_spots *run, size_t shown)
{
	struct exg_buffer slices[MOST_SLICES] = {0}, keys = {0}, where = {0};

	for (size_t i = 0; i < shown; i++) {
		const char *cell = exg_row_get(run->items[i].row, EXG_COL_TIMELINE);
		struct exg_span word;

		exg_buffer_clear(&where);
		exg_say_where(&run->items[i], &where);
		exg_html_add(&keys, "<a href='#spot%zu'><span class='key c%zu'></span>%s</a> ", i,
		             i % COLOURS, exg_buffer_text(&where));
		for (size_t at = 0; at < MOST_SLICES && exg_cell_word(&cell, &word); at++) {
			char number[32], cycles[32];
			double share = 0;

			exg_span_text(&word, ':', number, sizeof number);
			exg_span_text(&word, ':', cycles, sizeof cycles);
			exg_parse_double(number, &share);
			exg_html_add(&slices[at],
			             "<a href='#spot%zu' tabindex='-1' class='c%zu' style='height: "
			             "%.1f%%' "
			             "title='%s: %.0f %%%s%s%s'></a>",
			             i, i % COLOURS, 100 * share, exg_buffer_text(&where),
			             100 * share, *cycles ? ", " : "", cycles,
			             *cycles ? " cycles an iteration" : "");
		}
	}
	exg_html_add(page, "<h2>The run over time</h2>\n<div class='run'>");
	for (size_t at = 0; at < MOST_SLICES && slices[at].length; at++) {
		exg_buffer_printf(page, "<div>%s</div>\n", slices[at].data);
		exg_buffer_free(&slices[at]);
	}
	exg_buffer_printf(page, "</div>\n<p class='keys'>%s</p>\n", exg_buffer_text(&keys));
	exg_html_add(page,
	             "<p class='legend'>From left to right, equal slices of the run's CPU time. "
	             "Point at one for a loop's cycles there.</p>\n");
	exg_buffer_free(&keys);
	exg_buffer_free(&where);
}

static void add_parts(struct exg_buffer *page, const struct exg_cause_parts *parts)
{
	EXG_SCOPED(buffer) advice = {0};

	if (!parts->count)
		return;
	exg_html_add(page, "<div class='wide'><table><tr><th>part<th class='number'>cycles<th>"
	                   "<th>found by<th>\n");
	EXG_EACH (part, parts)
		exg_html_add(page,
		             "<tr><td>%s<td class='number'>%s<td class='bar'>"
		             "<div style='width: %.1f%%'></div><td class='faint'>%s<td>%s%s%s\n",
		             exg_cause_title(part->cause), exg_cycles_text(part->cycles).text,
		             fmin(fmax(100 * part->cycles / parts->cycles, 0), 100), part->basis,
		             part->headline, *part->headline && *part->text ? "; " : "",
		             part->text);
	exg_html_add(page, "</table></div>\n");
	for (size_t i = 0; i < parts->count; i++) {
		exg_say_advice(&parts->items[i], &advice);
		add_sentence(page, "green", &advice);
	}
}

static void add_share(struct exg_buffer *page, const char *class, double share)
{
	exg_html_add(page, "<td class='number %s'>", class);
	if (share >= 0.005)
		exg_html_add(page, "%.0f %%", 100 * share);
}

/* A line of source, with its instructions beside it. */
static void add_line(struct exg_buffer *page, const struct exg_hot_line *line, bool follows_gap)
{
	for (size_t i = 0; i == 0 || i < line->count; i++) {
		exg_html_add(page, "<tr class='%s %s'>",
		             line->share >= HOT && line->number ? "hot" : "",
		             follows_gap && !i ? "gap" : "");
		if (line->number && !i) {
			add_share(page, "bold", line->share);
			exg_html_add(page, "<td class='number faint'>%u<td>%s", line->number,
			             line->source);
		} else {
			exg_html_add(page, "<td><td class='number faint'>%#.0" PRIx64 "<td>",
			             line->count ? line->items[i].address : 0);
		}
		add_share(page, "faint", line->count ? line->items[i].share : 0);
		exg_html_add(page, "<td class='%s'>%s\n",
		             line->count && line->items[i].share >= HOT ? "bold" : "faint",
		             line->count ? line->items[i].text : "");
	}
}

static void add_source(struct exg_buffer *page, const struct exg_hot_spot *spot)
{
	struct exg_hot_lines lines = exg_hot_lines_of(spot, CONTEXT_LINES);
	const struct exg_hot_line *last = NULL;

	exg_html_add(page, "<div class='wide'><table class='source'>\n");
	EXG_EACH (line, &lines) {
		const bool same_file = last && line->number && exg_equal(line->file, last->file);

		if (!line->count && !*line->source)
			continue;
		if (!same_file)
			exg_html_add(page, "<tr><th colspan='5'>%s\n",
			             line->number ? line->file : line->function);
		add_line(page, line, same_file && line->number > last->number + CONTEXT_LINES);
		last = line;
	}
	exg_html_add(page, "</table></div>\n");
	exg_hot_lines_free(&lines);
}

static void add_hot_spot(struct exg_buffer *page, const struct exg_hot_spots *run,
                         const struct exg_hot_spot *spot, size_t number)
{
	EXG_SCOPED(buffer) text = {0};

	exg_say_where(spot, &text);
	exg_html_add(page,
	             "<section id='spot%zu' class='c%zu'><h2><span class='key'></span>%s</h2>\n",
	             number, number % COLOURS, exg_buffer_text(&text));
	exg_buffer_clear(&text);
	exg_say_time(spot, &text);
	add_sentence(page, "bold", &text);
	exg_say_context(run, spot, &text);
	add_sentence(page, "", &text);
	add_parts(page, &spot->parts);
	add_source(page, spot);
	exg_html_add(page, "</section>\n");
}

void exg_answer_write_page(const struct exg_sink *sink, const struct exg_hot_spots *run,
                           const struct exg_hot_spots *earlier, bool full)
{
	struct exg_buffer page = {0}, text = {0};
	struct exg_view view = {.sink = sink};
	const size_t shown = full ? run->count : exg_spots_above(run, WORTH_A_SECTION, run->count);

	exg_html_begin(&page, "Why this program is slow", style);
	if (earlier) {
		exg_view_comparison(run, earlier, full, &view, &text);
		add_sentence(&page, "bold", &text);
		exg_html_table(&page, &view);
	}
	exg_say_totals(run, &text);
	add_sentence(&page, "bold", &text);
	exg_view_hot_spots(run, shown, &view);
	exg_html_table(&page, &view);
	exg_say_coverage(run, shown, &text);
	add_sentence(&page, "faint", &text);
	add_timeline(&page, run, shown);
	for (size_t i = 0; i < shown; i++)
		add_hot_spot(&page, run, &run->items[i], i);
	exg_html_end(&page, sink->stream, NULL);
	exg_buffer_free(&text);
}
