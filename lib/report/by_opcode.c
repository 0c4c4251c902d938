/* by_opcode.c: a line for each form of an instruction that ran. */

#include "report/parts.h"

/* The columns of text. The costs are in the order of enum exg_form_cost. */
enum { CPU, OPCODE, SYNTAX, FIRST_COST, PORTS = FIRST_COST + EXG_FORM_COST_COUNT, DIFFERENCES };

/* What the legend must explain. */
struct marks {
	bool address, range, bound, noisy, doubt, difference;
};

/* The reason of the form's first row that is an error, or "". */
static const char *failure_of(const struct exg_form_summary *form)
{
	for (size_t i = 0; i < form->rows.count; i++)
		if (exg_equal(form->rows.items[i]->sample.status, "error"))
			return form->rows.items[i]->sample.reason;
	return "";
}

static void add_marked(struct exg_view *view, const char *text, bool differs)
{
	exg_view_textf(view, differs ? EXG_RED : EXG_PLAIN, "%s%s", text, differs ? "*" : "");
}

static void add_line(struct exg_report *report, struct exg_view *view,
                     const struct exg_form_summary *form, bool with_cpu, struct marks *marks)
{
	const char *text;

	exg_view_text(view, with_cpu ? form->first->cpu : "", EXG_PLAIN);
	exg_view_text(view, form->first->opcode, EXG_PLAIN);
	exg_view_text(view, form->syntax, EXG_PLAIN);
	for (enum exg_form_cost cost = 0; cost < EXG_FORM_COST_COUNT; cost++) {
		text = exg_form_cost_text(report, form, cost, &report->scratch);
		add_marked(view, text, form->costs[cost].differing);
		marks->address |= cost == EXG_FORM_ADDRESS_LATENCY && *text;
		marks->range |= strstr(text, "..") != NULL;
		marks->bound |= strstr(text, "<=") != NULL;
		marks->noisy |= exg_ends_with(text, "?");
	}
	text = exg_form_ports(report, form, &report->scratch);
	add_marked(view, text, exg_form_differing_ports(form));
	marks->doubt |= strchr(text, '?') != NULL;
	text = exg_form_differences(form, &report->scratch);
	exg_view_text(view, text, EXG_PLAIN);
	marks->difference |= *text != '\0';
	exg_view_end_row(view);
	exg_view_remark(view, failure_of(form), EXG_FAINT);
}

static void write_legend(const struct exg_report *report, struct marks marks,
                         struct exg_buffer *out)
{
	const char *cpu = exg_only_cpu(report);

	exg_buffer_printf(out, "Latency and throughput are cycles per instruction%s%s.%s%s%s%s%s",
	                  *cpu ? " on " : "", exg_cpu_title(cpu),
	                  marks.address ? " addr: latency from the address." : "",
	                  marks.range ? " A..B: depends on the operands, or has two speeds." : "",
	                  marks.bound ? " <=: an upper bound." : "",
	                  marks.noisy ? " ?: noisy; measure it again." : "",
	                  marks.doubt ? " ? among the ports: those could not be told apart." : "");
	if (marks.difference)
		exg_buffer_printf(out, " *: %s differs.", exg_expected_by(report));
}

/* On a narrow terminal the differences go beneath, and then the syntax stands for the opcode. */
static void print_forms(struct exg_report *report, const struct exg_form_table *forms)
{
	const char *other = report->options.against  ? "other run"
	                    : report->options.mended ? "mended model"
	                                             : "LLVM has";
	const char *const headings[] = {"cpu",        "opcode", "syntax", "latency", "addr",
	                                "throughput", "uops",   "ports",  other};
	struct exg_view view = {.sink = report->sink};
	struct exg_buffer legend = {0};
	struct marks marks = {0};
	bool all_have_syntax = true;
	char label[64];

	EXG_EACH_OF (heading, headings)
		exg_view_column(&view, (struct exg_view_column){*heading, .shown = EXG_IF_FILLED});
	EXG_EACH (form, forms)
		if (form->runs) {
			add_line(report, &view, form, forms->several_cpus, &marks);
			all_have_syntax &= *form->syntax != '\0';
		}
	write_legend(report, marks, &legend);
	if (report->sink->columns && exg_view_is_too_wide(&view)) {
		snprintf(label, sizeof label, "* %s has ", exg_expected_by(report));
		view.columns.items[DIFFERENCES].place = EXG_BENEATH;
		view.columns.items[DIFFERENCES].label = label;
		view.columns.items[FIRST_COST + EXG_FORM_THROUGHPUT].heading = "tput";
	}
	if (report->sink->columns && all_have_syntax && exg_view_is_too_wide(&view)) {
		view.columns.items[OPCODE].place = EXG_HIDDEN;
		exg_buffer_puts(&legend, " A wider terminal also shows the opcodes.");
	}

	const bool some_ran = view.rows;

	view.legend = legend.data;
	(some_ran ? exg_view_end : exg_view_free)(&view);
	exg_print_paragraph(report->sink, "", exg_forms_not_run(forms, &legend),
	                    some_ran ? EXG_FAINT : EXG_PLAIN);
	exg_buffer_free(&legend);
	exg_print_loops(report);
}

static void add_cost(struct exg_view *view, const struct exg_cost_range *range)
{
	const struct exg_sample *most = range->most ? &range->most->sample : NULL;

	exg_view_number(view, most ? range->least->sample.value : NAN, EXG_LONG_DECIMALS);
	exg_view_number(view, most ? range->highest : NAN, EXG_LONG_DECIMALS);
	if (!most || exg_sample_flaw(most))
		exg_view_text(view, most ? "noisy" : "", EXG_PLAIN);
	else
		exg_view_text(view, most->upper || range->least->sample.upper ? "upper" : "exact",
		              EXG_PLAIN);
}

static void write_forms(struct exg_report *report, const struct exg_form_table *forms)
{
	/* clang-format off */
#define COST(prefix) {.name = prefix "_min", true}, {.name = prefix "_max", true}, {.name = prefix "_bound"}
	static const struct exg_view_column columns[] = {
		{.name = "opcode_name"}, {.name = "syntax"},
		COST("latency"), COST("address_latency"), COST("inverse_throughput"), COST("uops"),
		{.name = "ports"}, {.name = "differs"}, {.name = "cpu"}, {.name = "reason"},
		{.name = "ports_note"},
	};
	/* clang-format on */
	struct exg_view view = {.sink = report->sink, .name = "opcodes"};
	size_t loops = report->rows.count;

	EXG_EACH_OF (column, columns)
		exg_view_column(&view, *column);
	EXG_EACH (form, forms) {
		const struct exg_judged *ports = exg_form_port_row(form);

		loops -= form->rows.count;
		if (!form->runs)
			continue;
		exg_view_text(&view, form->first->opcode, EXG_PLAIN);
		exg_view_text(&view, form->syntax, EXG_PLAIN);
		for (size_t cost = 0; cost < EXG_FORM_COST_COUNT; cost++)
			add_cost(&view, &form->costs[cost]);
		exg_view_text(&view, exg_form_ports(report, form, &report->scratch), EXG_PLAIN);
		exg_view_text(&view, exg_form_differences(form, &report->scratch), EXG_PLAIN);
		exg_view_text(&view, form->first->cpu, EXG_PLAIN);
		exg_view_text(&view, failure_of(form), EXG_PLAIN);
		exg_view_text(&view, ports ? ports->sample.note : "", EXG_PLAIN);
		exg_view_end_row(&view);
	}
	exg_view_end(&view);
	if (loops)
		exg_warn("--by-opcode: leaves out the loops; they are among the plain rows");
}

void exg_write_by_opcode(struct exg_report *report)
{
	struct exg_form_table forms = exg_form_table_gather(&report->rows);

	(exg_is_for_people(report->sink) ? print_forms : write_forms)(report, &forms);
	exg_form_table_free(&forms);
}
