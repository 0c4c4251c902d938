#include "snippet/dump_lines.h"

/* The column at which perf's counts end, and before which no bytes stand. */
enum { COUNTS_END = 8 };

static const char *const arrows[] = {"↑", "↓", "←", "→"};
/* The margin's headings, its bar, and the lines that are drawn from a jump to its target. */
static const char *const drawings[] = {"Percent", "Samples", "Period", "│", "|",
                                       "┌",       "└",       "├",      "─"};

static size_t length_of_any(const char *text, const char *const *marks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (exg_starts_with(text, marks[i]))
			return strlen(marks[i]);
	return 0;
}

static size_t characters(const char *start, const char *end)
{
	size_t count = 0;

	for (; start < end; start++)
		count += (*start & 0xc0) != 0x80;
	return count;
}

static size_t number_length(const char *text)
{
	size_t length = isdigit((unsigned char)*text) ? strspn(text, "0123456789.") : 0;

	return isblank((unsigned char)text[length]) || exg_starts_with(text + length, "│") ? length
	                                                                                   : 0;
}

/* Returns the length of the margin's next part, which is 0 at its end. */
static size_t take_part(struct exg_perf_margin *margin, bool has_bytes)
{
	const char *at = margin->rest;
	size_t arrow = length_of_any(at, arrows, EXG_COUNT(arrows)), number = number_length(at);
	bool percent = number > 3 && at[number - 3] == '.';
	uint64_t label;
	const char *label_end = exg_dump_address(at, &label);

	if (arrow) {
		margin->has_arrow = true;
		margin->leaves_function = exg_starts_with(at, "→");
		return arrow;
	}
	if (*at == ':' && !margin->has_colon_bar && at[1] != ':')
		return margin->has_colon_bar = true;
	if (label_end && *label_end == ':' && label_end[1] && label_end[1] != ':' &&
	    !margin->has_label) {
		margin->has_label = true;
		margin->label = label;
		return (size_t)(label_end + 1 - at);
	}
	if (number && !margin->has_label && !exg_starts_with(at + number, " <") &&
	    (percent || !has_bytes || margin->has_colon_bar ||
	     margin->column + number <= COUNTS_END)) {
		margin->is_counted |= !margin->has_colon_bar;
		margin->has_percent |= percent && !margin->has_colon_bar;
		return number;
	}
	return length_of_any(at, drawings, EXG_COUNT(drawings));
}

struct exg_perf_margin exg_perf_margin_of(const char *code, size_t indent, bool has_bytes)
{
	struct exg_perf_margin margin = {.rest = code, .column = indent};

	for (size_t length; (length = take_part(&margin, has_bytes));) {
		const char *next = exg_skip_blanks(margin.rest + length);

		margin.column += characters(margin.rest, next);
		margin.rest = next;
	}
	return margin;
}
