#include "model/wording.h"

#include <math.h>

static const char *const quantities[EXG_MODE_COUNT] = {"latency", "inverse throughput", "uops"};

static void put_value(struct exg_buffer *out, const struct exg_change *change)
{
	exg_buffer_printf(out, "%s%g", change->at_most && change->value > 0 ? "at most " : "",
	                  round(change->value * 100) / 100);
	if (change->kind != EXG_CHANGE_NONE && exg_ports_differ(change->example))
		exg_buffer_printf(out, " on ports %s", change->example->sample.ports);
}

static const char *remedy_for(const struct exg_judged *row)
{
	if (row->sample.mode != EXG_LATENCY || exg_sample_is_exception(&row->sample) ||
	    exg_sample_is_address_chain(&row->sample))
		return "a variant of the class";
	if (!row->expected.pair.own_write)
		return "a write of its own";
	if (row->expected.pair.advance > 0)
		return "another read advance, unless the address's latency is off as much";
	return row->expected.trial.loads ? "a read advance"
	                                 : "a read advance or a write of its own";
}

char *exg_word_change(const struct exg_change *change)
{
	const char *label = change->example->sample.label;
	struct exg_buffer text = {0};

	if (change->kind == EXG_CHANGE_CASE) {
		exg_buffer_puts(&text, *label ? label : "the plain form");
		for (size_t i = 1; i < change->variants.count; i++)
			exg_buffer_printf(&text, "%s%s",
			                  i + 1 < change->variants.count ? ", " : " or ",
			                  change->variants.items[i]);
		exg_buffer_puts(&text, " has ");
	}
	exg_buffer_printf(&text, "%s%s ", change->kind == EXG_CHANGE_NONE ? "keep " : "",
	                  quantities[change->example->sample.mode]);
	put_value(&text, change);
	if (change->kind == EXG_CHANGE_CASE)
		exg_buffer_printf(&text, ", and needs %s", remedy_for(change->example));
	return text.data;
}

void exg_word_diagnosis(struct exg_finding *finding, size_t opcodes)
{
	const struct exg_change *changes = finding->changes.items;
	const char *quantity = quantities[finding->first->sample.mode];
	struct exg_buffer text = {0};

	if (!finding->changes.count) {
		finding->diagnosis = EXG_DIAGNOSIS_CASES;
		exg_buffer_printf(
			&text,
			"some operands or variants are off; nothing speaks against the class's %s",
			quantity);
	} else if (finding->changes.count == 1) {
		finding->diagnosis = EXG_DIAGNOSIS_WHOLE_CLASS;
		exg_buffer_printf(&text, "the whole class is off: %s should be ", quantity);
		put_value(&text, changes);
		exg_buffer_printf(&text, " (by %zu measured opcode%s", changes->opcodes.count,
		                  changes->opcodes.count == 1 ? "" : "s");
		if (changes->opcodes.count < opcodes)
			exg_buffer_printf(&text, "; %zu more cannot tell",
			                  opcodes - changes->opcodes.count);
		exg_buffer_putc(&text, ')');
	} else {
		finding->diagnosis = EXG_DIAGNOSIS_SPLIT;
		exg_buffer_printf(&text, "the class must be split by %s: ", quantity);
		for (size_t i = 0; i < finding->changes.count; i++) {
			put_value(&text, &changes[i]);
			exg_buffer_printf(&text, " for %zu opcode%s%s", changes[i].opcodes.count,
			                  changes[i].opcodes.count == 1 ? "" : "s",
			                  i + 1 < finding->changes.count ? ", " : "");
		}
	}
	finding->advice = text.data;
}
