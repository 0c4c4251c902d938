#include "report/info_explain.h"

#include <math.h>

#include "base/text.h"
#include "explain/remainder.h"
#include "report/grid.h"

#define INDENT "  "

enum { WIDTH = 80 };

/* What is being printed, and which marks it has needed. */
struct page {
	struct exg_info *info;
	const struct exg_explained_loop *loop;
	struct exg_grid grid;
	struct exg_buffer text;
	bool marked[EXG_NOT_MEASURED + 1];
};

static void add_mark(struct page *page, enum exg_basis basis)
{
	static const char *const marks[] = {
		[EXG_MEASURED] = " ", [EXG_MEASURED_TOGETHER] = "~", [EXG_NOT_MEASURED] = "*"};

	page->marked[basis] = true;
	exg_buffer_puts(&page->text, marks[basis]);
}

static void end_cell(struct page *page, bool align_right, enum exg_style style)
{
	exg_grid_add(&page->grid, exg_buffer_text(&page->text), align_right, style);
	exg_buffer_clear(&page->text);
}

static void end_paragraph(struct page *page, enum exg_style style)
{
	if (page->text.length)
		exg_print_wrapped(page->info->out, "", page->text.data, WIDTH, style,
		                  page->info->colour);
	exg_buffer_clear(&page->text);
}

static void end_grid(struct page *page)
{
	putc('\n', page->info->out);
	exg_grid_print(&page->grid, page->info->out, INDENT, page->info->colour);
}

static void add_title_part(struct exg_buffer *title, const char *text)
{
	if (!*text)
		return;
	exg_buffer_separate(title, ", ");
	exg_buffer_puts(title, text);
}

static void print_title(struct page *page)
{
	const struct exg_row *row = page->loop->row;
	const char *name = exg_row_get(row, EXG_COL_NAME);
	const char *function = exg_row_get(row, EXG_COL_FUNCTION);
	double share;

	add_title_part(&page->text, exg_starts_with(name, function) ? "" : function);
	add_title_part(&page->text, *name ? name : exg_row_get(row, EXG_COL_OPCODE));
	add_title_part(&page->text, exg_row_get(row, EXG_COL_SOURCE));
	if (exg_row_number(row, EXG_COL_SHARE, &share))
		exg_buffer_printf(&page->text, ", %.0f %% of the run", 100 * share);
	end_paragraph(page, EXG_BOLD);
}

static void print_time(struct page *page)
{
	const struct exg_explained_loop *loop = page->loop;
	const double cycles = exg_row_cycles(loop->timing);
	const struct exg_limit *bound = loop->explanation ? exg_bound(loop->explanation) : NULL;
	struct exg_buffer *text = &page->text;
	double stride = 0;

	exg_row_number(loop->row, EXG_COL_STRIDE, &stride);
	if (!loop->timing) {
		exg_buffer_printf(text, "Not timed%s%s.", *loop->problem ? ": " : "",
		                  loop->problem);
		if (bound && stride != 0)
			exg_buffer_printf(text, " The bound below is %#.3g cycles per byte.",
			                  bound->cycles / fabs(stride));
		end_paragraph(page, *loop->problem ? EXG_RED : EXG_PLAIN);
		return;
	}
	exg_buffer_printf(text, "Measured on %s: %.2f cycles per iteration", loop->cpu, cycles);
	if (stride != 0)
		exg_buffer_printf(text, ", %#.3g per byte", cycles / fabs(stride));
	exg_buffer_putc(text, '.');
	if (exg_equal(exg_row_get(loop->timing, EXG_COL_STATUS), "noisy"))
		exg_buffer_printf(text, " The value is noisy (%s).",
		                  exg_row_get(loop->timing, EXG_COL_REASON));
	if (*loop->problem)
		exg_buffer_printf(text, " Not explained: %s.", loop->problem);
	end_paragraph(page, EXG_PLAIN);
}

static void add_ports(struct page *page, size_t step)
{
	const struct exg_work *work = &page->loop->explanation->work;
	const struct exg_port_work *use = work->uses.items + work->by_step[step].first_use;
	const double runs = page->loop->explanation->pass->habits.items[step].runs;

	for (size_t left = work->by_step[step].use_count; left--; use++) {
		if (!exg_are_ports(&work->ports, use->set))
			continue;
		exg_buffer_separate(&page->text, " ");
		if (fabs(use->cycles / runs - 1) > EXG_NEGLIGIBLE)
			exg_buffer_printf(&page->text, "%.2gx", use->cycles / runs);
		exg_port_set_describe(&work->ports, use->set, true, &page->text);
		if (use->basis != EXG_MEASURED)
			add_mark(page, use->basis);
	}
	if (!page->text.length)
		exg_buffer_puts(&page->text, work->by_step[step].fused ? "fused" : "-");
	end_cell(page, false, EXG_PLAIN);
}

static void add_part(struct page *page, struct exg_part part)
{
	if (part.takes_part) {
		exg_buffer_printf(&page->text, "%.2f", part.cycles);
		add_mark(page, part.basis);
	}
	end_cell(page, true, EXG_BOLD);
	if (part.link)
		exg_word_link(part.link, &page->text);
	end_cell(page, false, EXG_BOLD);
}

static void add_other_paths(struct page *page, const struct exg_limit *bound)
{
	const struct exg_explanation *explanation = page->loop->explanation;
	const struct exg_pass *pass = explanation->pass;
	double slots = 0;

	for (size_t i = pass->count; i < pass->habits.count; i++)
		slots += explanation->work.by_step[i].slots * pass->habits.items[i].runs;
	if (slots < EXG_NEGLIGIBLE)
		return;
	exg_grid_add(&page->grid, "(other paths, in the mean)", false, EXG_FAINT);
	exg_buffer_printf(&page->text, "%.1f ", slots);
	end_cell(page, true, EXG_PLAIN);
	end_cell(page, false, EXG_PLAIN);
	if (bound)
		add_part(page, exg_part_of_other_paths(explanation, bound));
	exg_grid_end_row(&page->grid);
}

static void print_steps(struct page *page)
{
	const struct exg_explanation *explanation = page->loop->explanation;
	const struct exg_limit *bound = exg_bound(explanation);

	exg_grid_add(&page->grid, "instruction", false, EXG_FAINT);
	exg_grid_add(&page->grid, "slots", true, EXG_FAINT);
	exg_grid_add(&page->grid, "ports", false, EXG_FAINT);
	if (bound)
		exg_grid_add(&page->grid, bound->kind == EXG_LIMIT_CHAIN ? "chain" : "share", true,
		             EXG_FAINT);
	exg_grid_end_row(&page->grid);
	for (size_t i = 0; i < explanation->pass->count; i++) {
		const struct exg_step_work *work = &explanation->work.by_step[i];

		exg_grid_add(&page->grid, explanation->pass->items[i].text, false, EXG_PLAIN);
		exg_buffer_printf(&page->text, "%.3g", work->slots);
		add_mark(page, work->slots_basis);
		end_cell(page, true, EXG_PLAIN);
		add_ports(page, i);
		if (bound)
			add_part(page, exg_part_in_limit(explanation, bound, i));
		exg_grid_end_row(&page->grid);
	}
	add_other_paths(page, bound);
	end_grid(page);
}

static void print_limits(struct page *page)
{
	const struct exg_explanation *explanation = page->loop->explanation;

	exg_grid_add(&page->grid, "cycles", true, EXG_FAINT);
	exg_grid_add(&page->grid, "limit", false, EXG_FAINT);
	exg_grid_end_row(&page->grid);
	for (size_t i = 0; i < explanation->limit_count; i++) {
		const struct exg_limit *limit = &explanation->limits[i];
		const enum exg_style style = i < explanation->ruled_out ? EXG_FAINT : EXG_PLAIN;

		exg_buffer_printf(&page->text, "%.2f", limit->cycles);
		add_mark(page, limit->basis);
		end_cell(page, true, style);
		if (i < explanation->ruled_out)
			exg_buffer_puts(&page->text, "ruled out by the measurement: ");
		exg_word_limit(explanation, limit, &page->text);
		if (limit->chain.unbroken_cycles > 0)
			exg_buffer_puts(&page->text, ", in pieces that overlap");
		else if (limit->chain.passes > 1)
			exg_buffer_printf(&page->text, ", which takes %u iterations to come round",
			                  limit->chain.passes);
		end_cell(page, false, style);
		exg_grid_end_row(&page->grid);
	}
	end_grid(page);
}

static void print_notes(struct page *page)
{
	const struct exg_explained_loop *loop = page->loop;
	const char *note = exg_row_get(loop->timing ? loop->timing : loop->row, EXG_COL_NOTE);

	if (*note || page->marked[EXG_MEASURED_TOGETHER] || page->marked[EXG_NOT_MEASURED])
		putc('\n', page->info->out);
	if (page->marked[EXG_MEASURED_TOGETHER])
		exg_buffer_puts(&page->text, "~ Approximate: it can be timed only with another "
		                             "instruction.");
	end_paragraph(page, EXG_FAINT);
	if (page->marked[EXG_NOT_MEASURED]) {
		exg_buffer_printf(&page->text,
		                  "* Not measured%s, so taken from LLVM's model of %s.",
		                  loop->some_noisy ? ", or noisy" : "", loop->model_cpu);
		if (!loop->has_costs && !loop->some_noisy)
			exg_buffer_printf(&page->text,
			                  " No costs from %s were given; `exg FILE` measures them.",
			                  loop->cpu);
	}
	end_paragraph(page, EXG_FAINT);
	if (*note)
		exg_buffer_printf(&page->text, "Note: %s.", note);
	end_paragraph(page, EXG_FAINT);
}

void exg_info_print_explanation(struct exg_info *info, const struct exg_explained_loop *loop)
{
	struct page page = {.info = info, .loop = loop};

	if (info->snippets++)
		putc('\n', info->out);
	print_title(&page);
	print_time(&page);
	if (loop->explanation) {
		exg_word_bound(loop->explanation, &page.text);
		end_paragraph(&page, EXG_PLAIN);
		exg_word_remainder(loop->explanation, loop->timing, &page.text);
		end_paragraph(&page, EXG_PLAIN);
		print_steps(&page);
		print_limits(&page);
		print_notes(&page);
	}
	exg_buffer_free(&page.text);
}
