/* findings.c: findings as text. */

#include "report/parts.h"

/* On a terminal, and with --top, a finding is kept short. */
enum { CASES_PER_MODE = 3, LONGEST_LIST = 180, CASE_INDENT = 5 };

static bool is_brief(const struct exg_report *report)
{
	return report->options.top || report->sink->columns;
}

size_t exg_findings_to_show(const struct exg_report *report)
{
	const size_t top = report->options.top;

	return top && top < report->findings.count ? top : report->findings.count;
}

struct exg_shown_cases exg_cases_to_show(const struct exg_report *report,
                                         const struct exg_finding *finding, size_t most_per_mode)
{
	const size_t count = exg_listed_cases(report, finding);
	size_t seen[EXG_MODE_COUNT + 1] = {0};
	struct exg_shown_cases shown = {0};

	for (size_t i = 0; i < count; i++) {
		const struct exg_case *item = &finding->cases.items[i];

		if (seen[item->row->sample.mode]++ < most_per_mode)
			*EXG_PUSH(&shown) = item;
	}
	shown.left_out = count - shown.count;
	return shown;
}

static const char *remark_on(struct exg_report *report, const struct exg_case *item,
                             struct exg_buffer *out)
{
	const struct exg_judged *row = item->row;

	exg_buffer_clear(out);
	if (exg_ports_differ(row) && !report->options.against) {
		const char *ports = exg_field_text(report, row, EXG_FIELD_PORTS, &report->scratch);

		exg_buffer_printf(out, "measured on %s, ", ports);
		ports = exg_field_text(report, row, EXG_FIELD_MODEL_PORTS, &report->scratch);
		exg_buffer_printf(out, "but the model has %s", *ports ? ports : "no ports");
	}
	if (*row->why && !row->ports_only)
		exg_buffer_put_item(out, "; ", row->why);
	if (item->fitted.change && item->fitted.left)
		exg_buffer_join(out, "; ", "not mended: %s", item->fitted.left);
	return exg_buffer_text(out);
}

static void add_field(struct exg_report *report, struct exg_view *view,
                      const struct exg_judged *row, enum exg_field field, bool is_wanted)
{
	struct exg_view_column column = exg_field_column(report, field);

	column.shown = EXG_IF_FILLED;
	if (!view->rows)
		exg_view_column(view, column);
	exg_view_text(view, is_wanted ? exg_field_text(report, row, field, &report->scratch) : "",
	              EXG_PLAIN);
}

/* A case that is off only in its ports has no numbers to show. */
static void add_case(struct exg_report *report, struct exg_view *view, const struct exg_case *item)
{
	const struct exg_judged *row = item->row;

	add_field(report, view, row, *row->sample.name ? EXG_FIELD_NAME : EXG_FIELD_OPCODE, true);
	exg_view_put(view, "mode",
	             row->ports_only
	                     ? "ports"
	                     : exg_field_text(report, row, EXG_FIELD_SHORT_MODE, &report->scratch));
	exg_view_put(view, "config", row->sample.label);
	add_field(report, view, row, EXG_FIELD_BOUNDED_VALUE, !row->ports_only);
	add_field(report, view, row, EXG_FIELD_EXPECTED, !row->ports_only);
	exg_view_put_number(view, "mended",
	                    item->fitted.change && !row->ports_only ? item->fitted.expected : NAN,
	                    EXG_SHORT_DECIMALS);
	add_field(report, view, row, EXG_FIELD_OUTCOME, !report->sink->columns);
	add_field(report, view, row, EXG_FIELD_BASELINE, true);
	exg_view_put(view, "repeats", exg_describe_repeats(item, &report->scratch));
	exg_view_end_row(view);
}

static void print_cases(struct exg_report *report, const struct exg_shown_cases *cases)
{
	enum { MENDED = 5 }; /* the column */
	struct exg_view view = {.sink = report->sink, .indent = CASE_INDENT};
	EXG_SCOPED(buffer) remark = {0}, next = {0};

	/* A remark that several cases in a row share stands once, under the last of them. */
	for (size_t i = 0; i < cases->count; i++) {
		const char *text = remark_on(report, cases->items[i], &remark);

		add_case(report, &view, cases->items[i]);
		if (i + 1 == cases->count ||
		    !exg_equal(text, remark_on(report, cases->items[i + 1], &next)))
			exg_view_remark(&view, text, EXG_FAINT);
	}
	/* The mended values can go first, since the diagnosis has them too. */
	if (report->sink->columns && exg_view_is_too_wide(&view))
		view.columns.items[MENDED].place = EXG_HIDDEN;
	exg_view_end(&view);
	if (cases->left_out)
		fprintf(report->sink->stream, "%*sand %zu more case%s\n", CASE_INDENT, "",
		        cases->left_out, exg_plural(cases->left_out));
}

static void print_item(const struct exg_report *report, const char *label, const char *text,
                       enum exg_style style)
{
	char lead[32];

	snprintf(lead, sizeof lead, "   %-11s", label);
	exg_print_paragraph(report->sink, lead, text, style);
}

static void print_list(const struct exg_report *report, const char *label, const char *list)
{
	const bool cut = is_brief(report) && strlen(list) > LONGEST_LIST;
	const char *end = cut ? memrchr(list, ',', LONGEST_LIST) : NULL;
	EXG_SCOPED(buffer) text = {0};
	size_t more = 0;

	for (const char *comma = end; comma; comma = strchr(comma + 1, ','))
		more++;
	if (more)
		list = exg_buffer_set(&text, "%.*s and %zu more", (int)(end - list), list, more);
	print_item(report, label, list, EXG_PLAIN);
}

static void print_class(struct exg_report *report, const struct exg_finding *finding)
{
	const struct exg_prediction *expected = &finding->first->expected;
	const struct exg_change *change = finding->change;
	struct exg_buffer *scratch = &report->scratch;
	const char *classes = exg_describe_classes(finding, is_brief(report), scratch);

	print_list(report, strchr(classes, ',') ? "classes" : "class", classes);
	print_item(report, "model", exg_describe_costs(expected->class, scratch), EXG_PLAIN);
	print_item(report, "resources", exg_describe_resources(expected, scratch), EXG_PLAIN);
	if (!is_brief(report)) {
		print_item(report, "pressure", exg_describe_pressure(expected, scratch), EXG_PLAIN);
		print_item(report, "fix", exg_describe_fix(finding, scratch), EXG_PLAIN);
	}
	if (!change || change->opcodes.count <= 2)
		return;
	exg_buffer_clear(scratch);
	EXG_EACH (changed, &change->opcodes)
		exg_buffer_put_item(scratch, ", ", exg_opcode_name(changed->opcode));
	print_list(report, "opcodes", scratch->data);
}

/* The opcodes none of whose cases disagrees, and one of whose cases matches. */
static void print_matching(struct exg_report *report, const struct exg_finding *finding)
{
	EXG_SCOPED(map) seen = {0};

	exg_buffer_clear(&report->scratch);
	for (size_t i = 0; i < finding->disagreeing + finding->matching; i++) {
		const char *opcode = finding->cases.items[i].row->sample.opcode;

		if (exg_map_is_new(&seen, opcode) && i >= finding->disagreeing)
			exg_buffer_put_item(&report->scratch, ", ", opcode);
	}
	print_list(report, "matching", exg_buffer_text(&report->scratch));
}

static void print_finding(struct exg_report *report, const struct exg_finding *finding, size_t rank)
{
	EXG_AUTOFREE struct exg_shown_cases cases =
		exg_cases_to_show(report, finding, is_brief(report) ? CASES_PER_MODE : SIZE_MAX);
	struct exg_buffer *scratch = &report->scratch;
	char number[32];

	snprintf(number, sizeof number, "%zu. ", rank);
	putc('\n', report->sink->stream);
	exg_print_paragraph(report->sink, number, *finding->title ? finding->title : "-", EXG_BOLD);
	print_item(report, "diagnosis", finding->summary ? finding->summary : "", EXG_BOLD);
	print_item(report, "measured", exg_describe_size(report, finding, scratch), EXG_PLAIN);
	if (finding->is_class && !report->options.against)
		print_class(report, finding);
	EXG_EACH (cluster, &finding->clusters)
		print_item(report, "cluster", exg_describe_cluster(cluster, scratch), EXG_PLAIN);
	if (cases.count)
		print_cases(report, &cases);
	if (!report->options.unstable)
		print_matching(report, finding);
}

void exg_print_findings(struct exg_report *report)
{
	const size_t shown = exg_findings_to_show(report);

	exg_print_paragraph(report->sink, "", exg_describe_findings(report, &report->scratch),
	                    EXG_PLAIN);
	for (size_t i = 0; i < shown; i++)
		print_finding(report, &report->findings.items[i], i + 1);
	if (shown < report->findings.count)
		fprintf(report->sink->stream,
		        "\nThese are the first %zu of %zu. For all, add --top 0 or --format "
		        "html.\n",
		        shown, report->findings.count);
}
