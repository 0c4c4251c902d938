#include "fit/wording.h"

#include <math.h>

void exg_word_names(const char *first, const char *second, size_t count, struct exg_buffer *out)
{
	exg_buffer_puts(out, first);
	if (count > 1)
		exg_buffer_printf(out, "%s%s", count == 2 ? " and " : ", ", second);
	if (count > 2)
		exg_buffer_printf(out, " and %zu more", count - 2);
}

/* The variant that tells the class from the opcode's usual one, or "". */
static const char *variant_of(const struct exg_change *change)
{
	const struct exg_fitted_opcode *first = &change->opcodes.items[0];
	const struct exg_sample *sample = &first->cases[0]->row->sample;

	for (size_t i = 0; i < first->case_count; i++)
		if (first->cases[i]->row->sample.variant != sample->variant)
			return "";
	return sample->speed == EXG_ANY_VALUES ? sample->variant : "";
}

char *exg_word_title(const struct exg_change *change)
{
	const struct exg_fitted_opcode *opcodes = change->opcodes.items;
	const char *variant =
		change->when.predicate ? exg_condition_name(change->when) : variant_of(change);
	struct exg_buffer text = {0};

	exg_word_names(exg_opcode_name(opcodes[0].opcode),
	               exg_opcode_name(opcodes[change->opcodes.count > 1].opcode),
	               change->opcodes.count, &text);
	if (*variant)
		exg_buffer_printf(&text, " (%.30s)", variant);
	return text.data;
}

double exg_value_to_show(enum exg_mode mode, double value)
{
	const double near = 0.02, whole = round(value);

	if (mode != EXG_INVERSE_THROUGHPUT && fabs(value - whole) <= fmax(0.1, near * value))
		return whole;
	if (fabs(value - round(2 * value) / 2) <= near * value)
		return round(2 * value) / 2;
	return round(100 * value) / 100;
}

void exg_word_disagreement(const struct exg_judged *row, struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;
	const struct exg_inst *helper = row->expected.trial.helper;
	const bool by_floor = sample->upper && !helper && row->verdict == EXG_LOW;
	const char *bound = by_floor ? "at least " : sample->upper && !helper ? "at most " : "";
	const double value = exg_value_to_show(
		sample->mode, (by_floor ? sample->floor : sample->value) + !!helper);

	if (row->ports_only) {
		exg_buffer_puts(out, "the ports are ");
		exg_ports_of_sample(row->expected.model, sample, out);
		return;
	}
	if (*sample->name && sample->mode != EXG_UOPS)
		exg_buffer_printf(out, "a pass takes %s%g cycle%s", bound, value,
		                  value == 1 ? "" : "s");
	else if (sample->mode == EXG_LATENCY && *sample->src)
		exg_buffer_printf(out, "%s%s%s takes %s%g cycle%s", sample->label,
		                  helper ? " and back by " : "",
		                  helper ? exg_opcode_name(helper->opcode) : "", bound, value,
		                  value == 1 ? "" : "s");
	else if (sample->mode == EXG_UOPS)
		exg_buffer_printf(out, "it has %s%g uop%s", bound, value, value == 1 ? "" : "s");
	else
		exg_buffer_printf(out, "%s is %s%g",
		                  sample->mode == EXG_LATENCY ? "latency" : "inverse throughput",
		                  bound, value);
	exg_buffer_printf(out, ", not %g", round(100 * (row->expected.value + !!helper)) / 100);
}

static void word_part(const struct exg_model *model, const struct exg_costs *costs,
                      enum exg_cost_part part, struct exg_buffer *out)
{
	const size_t start = out->length;

	exg_costs_write(model, costs, part, out);
	if (out->length == start)
		exg_buffer_puts(out, "none");
}

void exg_word_edits(const struct exg_model *model, const struct exg_change *change,
                    struct exg_buffer *out)
{
	static const char *const names[] = {"latency", "read advances", "uops", "resources"};
	const unsigned parts = exg_costs_differences(&change->costs, &change->class->costs);
	const char *separator = "";

	for (unsigned i = 0; i < EXG_COUNT(names); i++) {
		if (!(parts & 1u << i))
			continue;
		exg_buffer_printf(out, "%s%s ", separator, names[i]);
		word_part(model, &change->costs, 1u << i, out);
		exg_buffer_puts(out, " (now ");
		word_part(model, &change->class->costs, 1u << i, out);
		exg_buffer_putc(out, ')');
		separator = ", ";
	}
}

/* The worst case that the change helps, of the commonest opcode that has one. */
static const struct exg_judged *worst_in_mode(const struct exg_change *change, enum exg_mode mode)
{
	const struct exg_case *worst = NULL;

	for (size_t i = 0; i < change->opcodes.count && !worst; i++)
		for (size_t k = 0; k < change->opcodes.items[i].case_count; k++) {
			const struct exg_case *item = change->opcodes.items[i].cases[k];

			if (item->row->sample.mode == mode && exg_disagrees(item->row->verdict) &&
			    item->own_factor > 1 &&
			    (!item->fitted.left ||
			     item->fitted.expected != item->row->expected.value) &&
			    (!worst || exg_case_error(item) > 1.05 * exg_case_error(worst)))
				worst = item;
		}
	return worst ? worst->row : NULL;
}

char *exg_word_summary(const struct exg_model *model, const struct exg_change *change)
{
	const unsigned parts = exg_costs_differences(&change->costs, &change->class->costs);
	struct exg_buffer text = {0};

	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++) {
		const struct exg_judged *worst = worst_in_mode(change, mode);

		if (!worst)
			continue;
		exg_buffer_separate(&text, "; ");
		exg_word_disagreement(worst, &text);
	}
	if (!text.length)
		exg_buffer_puts(
			&text,
			parts == EXG_COST_UOPS
				? "the mended issue width counts fused uops"
				: "follows from the changes to its helper or its other forms");
	exg_buffer_puts(&text, ": should have ");
	exg_word_edits(model, change, &text);
	return text.data;
}
