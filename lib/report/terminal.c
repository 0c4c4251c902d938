#include "report/terminal.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "report/fields.h"

enum { USUAL_WIDTH = 80, WIDEST_PARAGRAPH = 100 };

size_t exg_terminal_width(const struct exg_report *report)
{
	const size_t columns = report->options.columns;

	if (!columns)
		return USUAL_WIDTH;
	return columns < WIDEST_PARAGRAPH ? columns : WIDEST_PARAGRAPH;
}

void exg_terminal_paragraph(const struct exg_report *report, const char *lead, const char *text,
                            enum exg_style style)
{
	exg_print_wrapped(report->out, lead, text, exg_terminal_width(report), style,
	                  report->options.colour);
}

const char *exg_terminal_heading(const struct exg_report *report, size_t field)
{
	if (field == EXG_FIELD_OPCODE)
		return "opcode";
	return field == EXG_FIELD_CLUSTER ? "cluster" : exg_field_name(report, field);
}

const char *exg_terminal_cell(const struct exg_report *report, const struct exg_judged *row,
                              size_t field, struct exg_buffer *scratch)
{
	const char *text = exg_field_text(report, row, field, EXG_SHORT_DECIMALS, scratch);

	if (field == EXG_FIELD_MODEL_CPU && exg_equal(text, row->sample.cpu))
		return "";
	if (field == EXG_FIELD_UNSTABLE)
		return row->sample.unstable ? "yes" : "";
	if (field == EXG_FIELD_CLASS && row->expected.class)
		return exg_short_class_name(row->expected.class, scratch);
	return text;
}

enum exg_style exg_verdict_style(enum exg_verdict verdict)
{
	if (exg_disagrees(verdict))
		return EXG_RED;
	return verdict == EXG_MATCH ? EXG_GREEN : EXG_FAINT;
}

static bool is_essential(size_t field)
{
	return field == EXG_FIELD_NAME || field == EXG_FIELD_OPCODE || field == EXG_FIELD_CONFIG ||
	       field == EXG_FIELD_VALUE || field == EXG_FIELD_EXPECTED ||
	       field == EXG_FIELD_VERDICT || field == EXG_FIELD_PORTS ||
	       field == EXG_FIELD_MODEL_PORTS || field == EXG_FIELD_REASON ||
	       field == EXG_FIELD_NOTE || field == EXG_FIELD_WHY || field >= EXG_FIELD_COUNT;
}

bool exg_needs_column(const struct exg_report *report, const struct exg_row_selection *rows,
                      size_t field, struct exg_buffer *line_above)
{
	struct exg_buffer scratch = {0};
	char *first = exg_strdup(exg_terminal_cell(report, rows->items[0], field, &scratch));
	bool needed = *first && is_essential(field);

	for (size_t i = 1; i < rows->count && !needed; i++)
		needed = !exg_equal(first,
		                    exg_terminal_cell(report, rows->items[i], field, &scratch));
	if (!needed && *first) {
		exg_buffer_separate(line_above, "  ");
		exg_buffer_printf(line_above, "%s: %s", exg_field_name(report, field), first);
	}
	free(first);
	exg_buffer_free(&scratch);
	return needed;
}

/* In a pipe it stays one line, since scripts count lines. */
void exg_terminal_line_above(const struct exg_report *report, const struct exg_buffer *line_above)
{
	const size_t columns = report->options.columns;

	exg_print_wrapped(report->out, "", exg_buffer_text(line_above), columns ? columns : INT_MAX,
	                  EXG_FAINT, report->options.colour);
}
