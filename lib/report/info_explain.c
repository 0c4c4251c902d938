/* A loop's explanation, for a person. */

#include "report/info.h"

/* What is being printed, and which marks it has needed. */
struct page {
	const struct exg_explanation *loop;
	struct exg_view view;
	struct exg_buffer text;
	bool marked[EXG_NOT_MEASURED + 1];
};

static const char *mark(struct page *page, enum exg_basis basis)
{
	static const char *const marks[] = {
		[EXG_MEASURED] = " ", [EXG_MEASURED_TOGETHER] = "~", [EXG_NOT_MEASURED] = "*"};

	page->marked[basis] = true;
	return marks[basis];
}

static void end_cell(struct page *page, enum exg_style style)
{
	exg_view_text(&page->view, exg_buffer_text(&page->text), style);
	exg_buffer_clear(&page->text);
}

static void end_paragraph(struct page *page, enum exg_style style)
{
	exg_print_paragraph(page->view.sink, "", exg_buffer_text(&page->text), style);
	exg_buffer_clear(&page->text);
}

static void add_column(struct page *page, const char *name, bool is_number)
{
	if (!page->view.columns.count)
		putc('\n', page->view.sink->stream);
	page->view.indent = 2;
	exg_view_column(&page->view,
	                (struct exg_view_column){name, is_number, .shown = EXG_IF_FILLED});
}

static void print_title(struct page *page)
{
	const struct exg_row *row = page->loop->row;
	const char *name = exg_row_get(row, EXG_COL_NAME);
	const char *function = exg_row_get(row, EXG_COL_FUNCTION);
	const char *parts[] = {exg_starts_with(name, function) ? "" : function,
	                       *name ? name : exg_row_get(row, EXG_COL_OPCODE),
	                       exg_row_get(row, EXG_COL_SOURCE)};
	double share;

	EXG_EACH_OF (part, parts)
		exg_buffer_printf(&page->text, "%s%s", **part && page->text.length ? ", " : "",
		                  *part);
	if (exg_row_number(row, EXG_COL_SHARE, &share))
		exg_buffer_printf(&page->text, ", %.0f %% of the run", 100 * share);
	end_paragraph(page, EXG_BOLD);
}

static void add_per_byte(struct page *page, double cycles)
{
	if (cycles / page->loop->bytes > 0)
		exg_buffer_printf(&page->text, ", %s per byte",
		                  exg_figure(cycles / page->loop->bytes, 3).text);
}

static void print_time(struct page *page)
{
	const struct exg_explanation *loop = page->loop;
	const char *problem = loop->problem.text, *title = exg_cpu_named(loop->cpu)->title;
	struct exg_buffer *text = &page->text;
	double observed;

	if (exg_row_number(loop->row, EXG_COL_OBSERVED, &observed)) {
		exg_buffer_printf(text, "In the program: %.2f cycles per iteration", observed);
		add_per_byte(page, observed);
		exg_buffer_puts(text, ". ");
	}
	if (loop->timing) {
		exg_buffer_printf(text, "%s on %s%s%s%s: %s%.2f cycles per iteration",
		                  text->length ? "Replayed" : "Measured", loop->cpu,
		                  *title ? " (" : "", title, *title ? ")" : "",
		                  loop->is_upper ? "at most " : "", loop->measured);
		add_per_byte(page, loop->measured);
		if (exg_equal(exg_row_get(loop->timing, EXG_COL_STATUS), "noisy"))
			exg_buffer_printf(text, ". The value is noisy (%s)",
			                  exg_row_get(loop->timing, EXG_COL_REASON));
		exg_buffer_printf(text, "%s%s.", *problem ? ". Not explained: " : "", problem);
	} else {
		exg_buffer_printf(text, "Not %s%s%s.", text->length ? "replayed" : "timed",
		                  *problem ? ": " : "", problem);
	}
	if (!isnan(loop->predicted)) {
		exg_buffer_printf(text, " Predicted from the costs alone: %.2f", loop->predicted);
		add_per_byte(page, loop->timing ? NAN : loop->predicted);
		exg_buffer_putc(text, '.');
	}
	end_paragraph(page, *problem && !loop->timing ? EXG_RED : EXG_PLAIN);
}

/* The core's own limit has been told already, and so have all the parts of a live loop. */
static void print_parts(struct page *page)
{
	const struct exg_cause_parts *parts = &page->loop->parts;
	const bool is_live = *exg_row_get(page->loop->row, EXG_COL_OBSERVED);

	EXG_EACH (part, parts) {
		if (is_live || part->cause == page->loop->core_cause ||
		    part->cause == EXG_CAUSE_UNEXPLAINED)
			continue;
		exg_buffer_printf(&page->text, "%.2f cycles go to %s: %s%s%s%s%s.", part->cycles,
		                  exg_cause_title(part->cause), part->headline,
		                  *part->text ? "; " : "", part->text, *part->advice ? "; " : "",
		                  part->advice);
		end_paragraph(page, EXG_PLAIN);
	}
	if (parts->count && (is_live || page->loop->timing))
		exg_buffer_printf(&page->text, "Unexplained: %s%.2f of %.2f cycles (%.0f %%).",
		                  page->loop->is_upper && !is_live ? "at most " : "",
		                  parts->unexplained, parts->cycles,
		                  100 * parts->unexplained / parts->cycles);
	if (parts->unexplained > EXG_NEGLIGIBLE * parts->cycles && page->loop->omission)
		exg_buffer_printf(&page->text, " The prediction leaves out %s.",
		                  page->loop->omission);
	end_paragraph(page, EXG_PLAIN);
}

/* Only measured ports are named: LLVM's may be those of another core. */
static void add_ports(struct page *page, const struct exg_op *op)
{
	bool is_whole = true;

	for (size_t i = op->first_work; i < op->first_work + op->work_count; i++) {
		const struct exg_work *work = &page->loop->loop.work.items[i];

		is_whole &= work->basis != EXG_NOT_MEASURED;
		if (work->basis != EXG_MEASURED || work->units & ~page->loop->units.ports)
			continue;
		exg_buffer_separate(&page->text, " ");
		if (fabs(work->cycles - 1) > EXG_NEGLIGIBLE)
			exg_buffer_printf(&page->text, "%sx", exg_figure(work->cycles, 2).text);
		exg_word_ports(&page->loop->units, work->units, true, &page->text);
	}
	if (!is_whole)
		exg_buffer_puts(&page->text, page->text.length ? " ?" : "?");
	if (!page->text.length)
		exg_buffer_puts(&page->text, op->slots > 0 ? "-" : "fused");
	end_cell(page, EXG_PLAIN);
}

static void end_step(struct page *page, struct exg_share share)
{
	if (share.takes_part)
		exg_buffer_printf(&page->text, "%.2f%s", share.cycles, mark(page, share.basis));
	end_cell(page, EXG_BOLD);
	if (share.wait)
		exg_word_wait(share.wait, &page->text);
	end_cell(page, EXG_BOLD);
	exg_view_end_row(&page->view);
}

static void print_steps(struct page *page)
{
	const struct exg_explanation *loop = page->loop;
	const struct exg_limit none = {.kind = EXG_LIMIT_PORTS};
	const struct exg_limit *bound = exg_limit_at(loop, 0) ? exg_limit_at(loop, 0) : &none;
	const double other_slots =
		exg_share_of_other_paths(loop, &(struct exg_limit){.kind = EXG_LIMIT_DISPATCH})
			.cycles *
		loop->loop.core.width;

	add_column(page, "instruction", false);
	add_column(page, "slots", true);
	add_column(page, "ports", false);
	add_column(page, bound->kind == EXG_LIMIT_CHAIN ? "chain" : "share", true);
	add_column(page, "", false);
	for (size_t i = 0; i < loop->pass.path; i++) {
		const struct exg_op *op = &loop->loop.ops.items[i];

		exg_view_text(&page->view, loop->pass.steps[i].text, EXG_PLAIN);
		exg_view_textf(&page->view, EXG_PLAIN, "%s%s", exg_figure(op->slots, 3).text,
		               mark(page, op->slots_basis));
		add_ports(page, op);
		end_step(page, exg_share_of(&loop->loop, bound, i));
	}
	if (other_slots >= EXG_NEGLIGIBLE) {
		exg_view_text(&page->view, "(other paths, in the mean)", EXG_FAINT);
		exg_view_textf(&page->view, EXG_PLAIN, "%.1f ", other_slots);
		end_cell(page, EXG_PLAIN);
		end_step(page, exg_share_of_other_paths(loop, bound));
	}
	exg_view_end(&page->view);
}

static void print_limits(struct page *page)
{
	const struct exg_explanation *loop = page->loop;

	add_column(page, "cycles", true);
	add_column(page, "limit", false);
	for (size_t i = 0; i < loop->limits.count; i++) {
		const struct exg_limit *limit = &loop->limits.items[i];
		const enum exg_style style = i < loop->ruled_out ? EXG_FAINT : EXG_PLAIN;

		exg_view_textf(&page->view, style, "%.2f%s", limit->cycles,
		               mark(page, exg_limit_basis(loop, limit)));
		if (i < loop->ruled_out)
			exg_buffer_puts(&page->text, "ruled out by the measurement: ");
		exg_word_limit(loop, limit, &page->text);
		if (limit->chain.unbroken_cycles > 0)
			exg_buffer_puts(&page->text, ", in pieces that overlap");
		else if (limit->chain.passes > 1)
			exg_buffer_printf(&page->text, ", which takes %u iterations to come round",
			                  limit->chain.passes);
		end_cell(page, style);
		exg_view_end_row(&page->view);
	}
	exg_view_end(&page->view);
}

static void print_notes(struct page *page)
{
	const struct exg_explanation *loop = page->loop;
	const char *note = exg_row_get(loop->timing ? loop->timing : loop->row, EXG_COL_NOTE);

	if (*note || page->marked[EXG_MEASURED_TOGETHER] || page->marked[EXG_NOT_MEASURED])
		putc('\n', page->view.sink->stream);
	if (page->marked[EXG_MEASURED_TOGETHER])
		exg_buffer_puts(&page->text, "~ Approximate: it was timed with another "
		                             "instruction, or on a shared core.");
	end_paragraph(page, EXG_FAINT);
	if (page->marked[EXG_NOT_MEASURED])
		exg_buffer_printf(&page->text,
		                  "* Not measured%s, so assumed, or taken from LLVM's model of %s.",
		                  loop->some_noisy ? ", or noisy" : "", loop->model_cpu);
	if (page->text.length && !loop->has_costs && !loop->some_noisy)
		exg_buffer_printf(&page->text,
		                  " No costs from %s were given; `exg FILE` measures them.",
		                  loop->cpu);
	end_paragraph(page, EXG_FAINT);
	if (*note)
		exg_buffer_printf(&page->text, "Note: %s.", note);
	end_paragraph(page, EXG_FAINT);
}

void exg_info_print_explanation(const struct exg_sink *sink,
                                const struct exg_explanation *explanation)
{
	struct page page = {explanation, .view = {.sink = sink}};

	print_title(&page);
	print_time(&page);
	exg_word_bound(explanation, &page.text);
	end_paragraph(&page, EXG_PLAIN);
	print_parts(&page);
	if (explanation->pass.count) {
		print_steps(&page);
		print_limits(&page);
		print_notes(&page);
	}
	exg_buffer_free(&page.text);
}
