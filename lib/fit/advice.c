/* advice.c: what the fit has to say about a finding. */
#include "fit/private.h"

enum { MOST_VALUES_LISTED = 12 };

static const char *const quantities[EXG_MODE_COUNT] = {"latency", "inverse throughput", "uops"};

struct adviser {
	struct exg_finding *finding;
	const struct exg_fit *fit;
	enum exg_mode mode;
	struct exg_map texts; /* of the items */
	struct exg_buffer text;
};

static double value_of(const struct exg_model *model, const struct exg_costs *costs,
                       enum exg_mode mode)
{
	if (mode == EXG_LATENCY)
		return exg_costs_latency(costs, EXG_NO_OPERAND);
	return mode == EXG_UOPS ? costs->uops : exg_costs_throughput(model, costs);
}

double exg_class_should_be(const struct exg_case *item)
{
	const struct exg_prediction *expected = &item->row->expected;
	const struct exg_change *change = item->fitted.change;

	if (item->row->sample.mode == EXG_MODE_COUNT)
		return NAN;
	if (item->row->sample.mode != EXG_LATENCY)
		return item->fitted.expected;
	return value_of(expected->model, change ? &change->costs : &expected->class->costs,
	                EXG_LATENCY);
}

static void add_opcode(struct adviser *adviser, struct exg_advice_item item, const char *opcode)
{
	struct exg_finding *finding = adviser->finding;
	const size_t number =
		exg_map_add(&adviser->texts, adviser->text.data, adviser->text.length);
	struct exg_advice_item *known;

	if (number == finding->advice_items.count) {
		item.text = exg_strdup(adviser->text.data);
		*EXG_PUSH(&finding->advice_items) = item;
	}
	known = &finding->advice_items.items[number];
	if (!known->opcodes.count || known->opcodes.items[known->opcodes.count - 1] != opcode)
		*EXG_PUSH(&known->opcodes) = opcode;
	exg_buffer_clear(&adviser->text);
}

static bool changes_ports(const struct exg_case *item)
{
	const struct exg_change *change = item->fitted.change;

	return change && exg_ports_differ(item->row) &&
	       exg_costs_differences(&change->costs, &change->class->costs) & EXG_COST_RESOURCES;
}

/* Whether the fit mends the case by a new value of its class, for all of the opcode's forms. */
static bool changes_class(const struct adviser *adviser, const struct exg_case *item)
{
	const struct exg_change *change = item->fitted.change;
	const struct exg_model *model = adviser->fit->model;

	return change && !change->when.predicate && exg_disagrees(item->row->verdict) &&
	       (changes_ports(item) ||
	        value_of(model, &change->costs, adviser->mode) !=
	                value_of(model, &change->class->costs, adviser->mode));
}

static void advise_class_value(struct adviser *adviser, const struct exg_case *item, bool changes)
{
	const struct exg_judged *row = item->row;
	const struct exg_advice_item advice = {
		.kind = changes ? EXG_ADVICE_CLASS : EXG_ADVICE_KEEP,
		.value = changes ? exg_class_should_be(item)
	                         : value_of(adviser->fit->model, &row->expected.class->costs,
	                                    adviser->mode),
		.at_most = changes && row->sample.upper && !row->expected.trial.helper &&
	                   row->verdict == EXG_HIGH};

	exg_buffer_printf(&adviser->text, "%s%s %s%g", changes ? "" : "keep ",
	                  quantities[adviser->mode],
	                  advice.at_most && advice.value > 0 ? "at most " : "",
	                  round(100 * advice.value) / 100);
	if (changes && changes_ports(item)) {
		exg_buffer_puts(&adviser->text, " on ports ");
		exg_costs_write(adviser->fit->model, &item->fitted.change->costs,
		                EXG_COST_RESOURCES, &adviser->text);
	}
	add_opcode(adviser, advice, row->sample.opcode);
}

static void word_remedy(const struct exg_case *item, const struct exg_fit *fit,
                        struct exg_buffer *out)
{
	const struct exg_change *change = item->fitted.change;

	if (item->fitted.left) {
		exg_buffer_printf(out, "not mended, as %s", item->fitted.left);
	} else if (item->fitted.blame == EXG_ISSUE_WIDTH) {
		exg_buffer_printf(out, "the issue width should be %u instead of %u",
		                  fit->issue_width, fit->model->raw.issue_width);
	} else if (item->fitted.blame == EXG_HELPER_COSTS) {
		exg_buffer_printf(out, "the fault is in the latency of %s",
		                  exg_opcode_name(item->row->expected.trial.helper->opcode));
	} else if (change) {
		exg_buffer_printf(
			out, "%s%s%sshould have ", change->when.predicate ? "a variant (" : "",
			exg_condition_name(change->when), change->when.predicate ? ") " : "");
		exg_word_edits(fit->model, change->opcodes.items[0].opcode, &change->class->costs,
		               &change->costs, out);
	}
}

static void advise_case(struct adviser *adviser, const struct exg_case *item)
{
	const struct exg_sample *sample = &item->row->sample;
	const struct exg_advice_item advice = {
		.kind = EXG_ADVICE_CASE,
		.value = exg_value_to_show(sample->mode, sample->value),
		.at_most = sample->upper};

	exg_buffer_printf(&adviser->text,
	                  "%s has %s %s%g: ", *sample->label ? sample->label : "the plain form",
	                  quantities[adviser->mode], sample->upper ? "at most " : "", advice.value);
	word_remedy(item, adviser->fit, &adviser->text);
	add_opcode(adviser, advice, sample->opcode);
}

/* Items of one kind, for each opcode in turn. Returns how many opcodes there are. */
static size_t advise_opcodes(struct adviser *adviser, unsigned kind)
{
	const struct exg_case *first = adviser->finding->cases.items,
			      *last = first + adviser->finding->cases.count;
	size_t opcodes = 0;

	for (const struct exg_case *end = first; first < last; first = end, opcodes++) {
		const struct exg_case *leader = NULL, *matching = NULL;

		for (; end < last && end->row->sample.opcode == first->row->sample.opcode; end++) {
			if (changes_class(adviser, end) && (!leader || leader->row->sample.upper))
				leader = end;
			if (end->row->verdict == EXG_MATCH)
				matching = end;
		}
		if (kind == EXG_ADVICE_CLASS && leader)
			advise_class_value(adviser, leader, true);
		if (kind == EXG_ADVICE_KEEP && !leader && matching)
			advise_class_value(adviser, matching, false);
		for (const struct exg_case *item = first; kind == EXG_ADVICE_CASE && item < end;
		     item++)
			if (exg_disagrees(item->row->verdict) && (!leader || item->fitted.left))
				advise_case(adviser, item);
	}
	return opcodes;
}

/* "4 on ports P0=1", of "keep uops 4 on ports P0=1". */
static const char *value_text(const struct adviser *adviser, const struct exg_advice_item *item)
{
	return strstr(item->text, quantities[adviser->mode]) + strlen(quantities[adviser->mode]) +
	       1;
}

/* From the items so far, which must be only those of the class's value. */
static void diagnose(const struct adviser *adviser, size_t opcodes)
{
	struct exg_finding *finding = adviser->finding;
	const struct exg_advice_item *items = finding->advice_items.items;
	const char *quantity = quantities[adviser->mode];
	struct exg_buffer text = {0};

	if (finding->advice_items.count == 1) {
		finding->diagnosis = EXG_DIAGNOSIS_WHOLE_CLASS;
		exg_buffer_printf(
			&text, "the whole class is off: %s should be %s (by %zu measured opcode%s",
			quantity, value_text(adviser, items), items->opcodes.count,
			exg_plural(items->opcodes.count));
		if (items->opcodes.count < opcodes)
			exg_buffer_printf(&text, "; %zu more cannot tell",
			                  opcodes - items->opcodes.count);
		exg_buffer_putc(&text, ')');
	} else {
		finding->diagnosis = EXG_DIAGNOSIS_SPLIT;
		exg_buffer_printf(&text, "the class must be split by %s", quantity);
		for (size_t i = 0; i < finding->advice_items.count && i < MOST_VALUES_LISTED; i++)
			exg_buffer_printf(&text, "%s %s for %zu opcode%s", i ? "," : ":",
			                  value_text(adviser, &items[i]), items[i].opcodes.count,
			                  exg_plural(items[i].opcodes.count));
		if (finding->advice_items.count > MOST_VALUES_LISTED)
			exg_buffer_printf(&text, ", and %zu more values",
			                  finding->advice_items.count - MOST_VALUES_LISTED);
	}
	finding->advice = text.data;
}

void exg_advise_on_class(struct exg_finding *finding, const struct exg_fit *fit)
{
	struct adviser adviser = {
		.finding = finding, .fit = fit, .mode = finding->first->sample.mode};
	const size_t opcodes = advise_opcodes(&adviser, EXG_ADVICE_CLASS);

	finding->diagnosis = EXG_DIAGNOSIS_CASES;
	if (finding->advice_items.count) {
		advise_opcodes(&adviser, EXG_ADVICE_KEEP);
		diagnose(&adviser, opcodes);
	}
	advise_opcodes(&adviser, EXG_ADVICE_CASE);
	exg_map_free(&adviser.texts);
	exg_buffer_free(&adviser.text);
}

static void advise_on_change(struct exg_finding *finding)
{
	const struct exg_change *change = finding->change;
	const unsigned parts = exg_costs_differences(&change->costs, &change->class->costs);
	struct exg_advice_item *item = EXG_PUSH(&finding->advice_items);

	if (change->when.predicate || parts == EXG_COST_ADVANCES)
		finding->diagnosis = EXG_DIAGNOSIS_CASES;
	else
		finding->diagnosis =
			change->whole_class ? EXG_DIAGNOSIS_WHOLE_CLASS : EXG_DIAGNOSIS_SPLIT;
	*item = (struct exg_advice_item){.kind = finding->diagnosis == EXG_DIAGNOSIS_CASES
	                                                 ? EXG_ADVICE_CASE
	                                                 : EXG_ADVICE_CLASS,
	                                 .value = exg_class_should_be(&finding->cases.items[0]),
	                                 .text = exg_strdup(change->summary)};
	for (size_t i = 0; i < change->opcodes.count; i++)
		*EXG_PUSH(&item->opcodes) = exg_opcode_name(change->opcodes.items[i].opcode);
}

void exg_advise_in_a_line(struct exg_finding *finding, const struct exg_fit *fit)
{
	const struct exg_case *worst = &finding->cases.items[0];
	struct exg_buffer text = {0};

	if (finding->change) {
		exg_word_change(finding->change, &text);
		advise_on_change(finding);
	} else {
		exg_word_disagreement(worst->row, &text);
		exg_buffer_puts(&text, ": ");
		if (finding->is_class)
			word_remedy(worst, fit, &text);
		else
			exg_buffer_puts(&text, "exg-info --explain shows where the cycles go");
	}
	finding->summary = text.data;
	if (!finding->is_class)
		return;
	if (!finding->advice)
		finding->advice = exg_strdup(finding->summary);
	if (!finding->diagnosis)
		finding->diagnosis = EXG_DIAGNOSIS_CASES;
}

void exg_advice_free(struct exg_finding *finding)
{
	for (size_t i = 0; i < finding->advice_items.count; i++) {
		free(finding->advice_items.items[i].text);
		free(finding->advice_items.items[i].opcodes.items);
	}
	free(finding->advice_items.items);
	free(finding->advice);
	free(finding->summary);
}

const char *exg_diagnosis_name(enum exg_diagnosis diagnosis)
{
	static const char *const names[] = {"", "whole-class", "split", "cases"};

	return names[diagnosis];
}
