/* advice.c: what the fit has to say about a finding. */
#include "fit/private.h"

enum { MOST_VALUES_LISTED = 12 };

static const char *const quantities[EXG_MODE_COUNT] = {"latency", "inverse throughput", "uops"};

static double value_of(const struct exg_case *item, const struct exg_costs *costs)
{
	if (item->row->sample.mode == EXG_LATENCY)
		return exg_costs_latency(costs, EXG_NO_OPERAND);
	return item->row->sample.mode == EXG_UOPS
	               ? costs->uops
	               : exg_costs_throughput(item->row->expected.model, costs);
}

double exg_class_should_be(const struct exg_case *item)
{
	const struct exg_change *change = item->fitted.change;

	if (item->row->sample.mode == EXG_MODE_COUNT)
		return NAN;
	if (item->row->sample.mode != EXG_LATENCY)
		return item->fitted.expected;
	return value_of(item, change ? &change->costs : &item->row->expected.class->costs);
}

/* Adds the opcode to the item that has this text, which is new if none has. */
static void add_item(struct exg_finding *finding, struct exg_advice_item item, const char *opcode)
{
	const size_t number = exg_map_add(&finding->advice_texts, item.text, strlen(item.text));
	struct exg_advice_item *known;

	item.text = finding->advice_texts.items[number].bytes;
	if (number == finding->advice_items.count)
		*EXG_PUSH(&finding->advice_items) = item;
	known = &finding->advice_items.items[number];
	if (!known->opcodes.count || known->opcodes.items[known->opcodes.count - 1] != opcode)
		*EXG_PUSH(&known->opcodes) = opcode;
}

static bool changes_ports(const struct exg_case *item)
{
	const struct exg_change *change = item->fitted.change;

	return exg_ports_differ(item->row) &&
	       exg_costs_differences(&change->costs, &change->class->costs) & EXG_COST_RESOURCES;
}

/* Whether the fit mends the case by a new value of its class, for all of the opcode's forms. */
static bool changes_class(const struct exg_case *item)
{
	const struct exg_change *change = item->fitted.change;

	return change && !change->when.predicate && exg_disagrees(item->row->verdict) &&
	       (changes_ports(item) ||
	        value_of(item, &change->costs) != value_of(item, &change->class->costs));
}

static void advise_class_value(struct exg_finding *finding, const struct exg_case *item,
                               bool changes)
{
	const struct exg_judged *row = item->row;
	const double value =
		changes ? exg_class_should_be(item) : value_of(item, &row->expected.class->costs);
	const bool at_most = changes && exg_is_bound(row) && row->verdict == EXG_HIGH;
	EXG_SCOPED(buffer) text = {0};

	exg_buffer_printf(&text, "%s%s %s%g", changes ? "" : "keep ", quantities[row->sample.mode],
	                  at_most && value > 0 ? "at most " : "", round(100 * value) / 100);
	if (changes && changes_ports(item)) {
		exg_buffer_puts(&text, " on ports ");
		exg_costs_write(row->expected.model, &item->fitted.change->costs,
		                EXG_COST_RESOURCES, &text);
	}
	add_item(finding,
	         (struct exg_advice_item){changes ? EXG_ADVICE_CLASS : EXG_ADVICE_KEEP, value,
	                                  at_most, .text = text.data},
	         row->sample.opcode);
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
		if (change->when.predicate)
			exg_buffer_printf(out, "a variant (%s) ", exg_condition_name(change->when));
		exg_buffer_puts(out, "should have ");
		exg_word_edits(fit->model, change->opcodes.items->opcode, &change->class->costs,
		               &change->costs, out);
	}
}

static void advise_case(struct exg_finding *finding, const struct exg_case *item,
                        const struct exg_fit *fit)
{
	const struct exg_sample *sample = &item->row->sample;
	const double value = exg_value_to_show(sample->mode, sample->value);
	EXG_SCOPED(buffer) text = {0};

	exg_buffer_printf(&text,
	                  "%s has %s %s%g: ", *sample->label ? sample->label : "the plain form",
	                  quantities[sample->mode], sample->upper ? "at most " : "", value);
	word_remedy(item, fit, &text);
	add_item(finding,
	         (struct exg_advice_item){EXG_ADVICE_CASE, value, sample->upper, .text = text.data},
	         sample->opcode);
}

/* Items of one kind, for each opcode in turn. Returns how many opcodes there are. */
static size_t advise_opcodes(struct exg_finding *finding, const struct exg_fit *fit, unsigned kind)
{
	const struct exg_case *first = finding->cases.items, *last = first + finding->cases.count;
	size_t opcodes = 0;

	for (const struct exg_case *end = first; first < last; first = end, opcodes++) {
		const struct exg_case *leader = NULL, *matching = NULL;

		for (; end < last && end->row->sample.opcode == first->row->sample.opcode; end++) {
			if (changes_class(end) && (!leader || leader->row->sample.upper))
				leader = end;
			if (end->row->verdict == EXG_MATCH)
				matching = end;
		}
		if (kind == EXG_ADVICE_CLASS && leader)
			advise_class_value(finding, leader, true);
		if (kind == EXG_ADVICE_KEEP && !leader && matching)
			advise_class_value(finding, matching, false);
		for (const struct exg_case *item = first; kind == EXG_ADVICE_CASE && item < end;
		     item++)
			if (exg_disagrees(item->row->verdict) && (!leader || item->fitted.left))
				advise_case(finding, item, fit);
	}
	return opcodes;
}

/* From the items so far, which must be only those of the class's value. */
static char *diagnose(struct exg_finding *finding, size_t opcodes)
{
	const size_t count = finding->advice_items.count;
	const char *quantity = quantities[finding->first->sample.mode];
	struct exg_buffer text = {0};

	finding->diagnosis = count == 1 ? EXG_DIAGNOSIS_WHOLE_CLASS : EXG_DIAGNOSIS_SPLIT;
	exg_buffer_printf(&text,
	                  count == 1 ? "the whole class is off: %s should be"
	                             : "the class must be split by %s:",
	                  quantity);
	for (size_t i = 0; i < MIN(count, MOST_VALUES_LISTED); i++) {
		const struct exg_advice_item *item = &finding->advice_items.items[i];

		exg_buffer_printf(&text,
		                  count == 1 ? "%s%s (by %zu measured opcode%s"
		                             : "%s%s for %zu opcode%s",
		                  i ? "," : "", strstr(item->text, quantity) + strlen(quantity),
		                  item->opcodes.count, exg_plural(item->opcodes.count));
		opcodes -= item->opcodes.count;
	}
	if (count == 1 && opcodes)
		exg_buffer_printf(&text, "; %zu more cannot tell", opcodes);
	if (count == 1)
		exg_buffer_putc(&text, ')');
	if (count > MOST_VALUES_LISTED)
		exg_buffer_printf(&text, ", and %zu more values", count - MOST_VALUES_LISTED);
	return text.data;
}

void exg_advise_on_class(struct exg_finding *finding, const struct exg_fit *fit)
{
	const size_t opcodes = advise_opcodes(finding, fit, EXG_ADVICE_CLASS);

	if (finding->advice_items.count) {
		advise_opcodes(finding, fit, EXG_ADVICE_KEEP);
		finding->advice = diagnose(finding, opcodes);
	}
	advise_opcodes(finding, fit, EXG_ADVICE_CASE);
}

static void advise_on_change(struct exg_finding *finding, const struct exg_change *change)
{
	const bool of_cases =
		change->when.predicate ||
		exg_costs_differences(&change->costs, &change->class->costs) == EXG_COST_ADVANCES;
	const struct exg_advice_item item = {of_cases ? EXG_ADVICE_CASE : EXG_ADVICE_CLASS,
	                                     exg_class_should_be(finding->cases.items),
	                                     .text = change->summary};

	if (!of_cases)
		finding->diagnosis =
			change->whole_class ? EXG_DIAGNOSIS_WHOLE_CLASS : EXG_DIAGNOSIS_SPLIT;
	EXG_EACH (fitted, &change->opcodes)
		add_item(finding, item, exg_opcode_name(fitted->opcode));
}

void exg_advise_in_a_line(struct exg_finding *finding, const struct exg_fit *fit)
{
	struct exg_buffer text = {0};

	if (finding->change) {
		exg_word_change(finding->change, &text);
		advise_on_change(finding, finding->change);
	} else {
		exg_word_disagreement(finding->cases.items->row, &text);
		exg_buffer_puts(&text, finding->is_class
		                               ? ": "
		                               : ": exg-info --explain shows where the cycles go");
		if (finding->is_class)
			word_remedy(finding->cases.items, fit, &text);
	}
	finding->summary = text.data;
	if (finding->is_class && !finding->advice)
		finding->advice = exg_strdup(finding->summary);
	if (finding->is_class && !finding->diagnosis)
		finding->diagnosis = EXG_DIAGNOSIS_CASES;
}

const char *exg_diagnosis_name(enum exg_diagnosis diagnosis)
{
	static const char *const names[] = {"", "whole-class", "split", "cases"};

	return names[diagnosis];
}
