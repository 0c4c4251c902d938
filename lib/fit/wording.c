/* wording.c: changes and their evidence in words. */
#include "fit/private.h"

#include "isa/instruction.h"
#include "isa/names.h"
#include "table/row.h"

void exg_word_names(const char *first, const char *second, size_t count, struct exg_buffer *out)
{
	exg_buffer_puts(out, first);
	if (count > 1)
		exg_buffer_printf(out, "%s%s", count == 2 ? " and " : ", ", second);
	if (count > 2)
		exg_buffer_printf(out, " and %zu more", count - 2);
}

/* With the condition, or the variant that tells the class from the opcode's usual one. */
void exg_word_title(const struct exg_change *change, struct exg_buffer *out)
{
	const struct exg_fitted_opcode *opcodes = change->opcodes.items;
	const struct exg_sample *sample = &opcodes->cases.items[0]->row->sample;
	const char *variant = sample->speed == EXG_ANY_VALUES ? sample->variant : "";

	EXG_EACH (item, &opcodes->cases)
		variant = (*item)->row->sample.variant == sample->variant ? variant : "";
	if (change->when.predicate)
		variant = exg_condition_name(change->when);
	exg_word_names(exg_opcode_name(opcodes[0].opcode),
	               exg_opcode_name(opcodes[change->opcodes.count > 1].opcode),
	               change->opcodes.count, out);
	if (*variant)
		exg_buffer_printf(out, " (%.30s)", variant);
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

static void word_busy_ports(const struct exg_judged *row, struct exg_buffer *out)
{
	EXG_SCOPED(buffer) ports = {0};
	struct exg_pair_text port;
	double cycles;

	exg_ports_of_sample(row->expected.model, &row->sample, &ports);
	exg_buffer_puts(out, row->expected.ports.used ? "the ports are" : "it uses no port");
	for (const char *rest = exg_buffer_text(&ports); exg_pairs_next(&rest, &port);)
		if (exg_pair_number(&port, &cycles) && cycles > EXG_IDLE_PORT)
			exg_buffer_printf(out, " %.*s", (int)(rest - port.key), port.key);
}

void exg_word_disagreement(const struct exg_judged *row, struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;
	const struct exg_inst *helper = row->expected.trial.helper;
	const bool by_floor = exg_is_bound(row) && row->verdict == EXG_LOW;
	const double value = exg_value_to_show(
		sample->mode, (by_floor ? sample->floor : sample->value) + !!helper);
	const char *unit = " cycle";

	if (row->ports_only) {
		word_busy_ports(row, out);
		return;
	}
	if (sample->mode == EXG_UOPS) {
		exg_buffer_puts(out, "it has");
		unit = " uop";
	} else if (*sample->name) {
		exg_buffer_puts(out, "a pass takes");
	} else if (sample->mode == EXG_LATENCY && *sample->src) {
		exg_buffer_printf(out, *sample->variant ? "%s->%s (%s)" : "%s->%s%s", sample->src,
		                  sample->dst, sample->variant);
		if (helper)
			exg_buffer_printf(out, ", with %s for the way back,",
			                  exg_opcode_name(helper->opcode));
		exg_buffer_puts(out, " takes");
	} else {
		exg_buffer_puts(out, sample->mode == EXG_LATENCY ? "latency is"
		                                                 : "inverse throughput is");
		unit = "";
	}
	exg_buffer_printf(out, " %s%g%s%s, not %g",
	                  by_floor            ? "at least "
	                  : exg_is_bound(row) ? "at most "
	                                      : "",
	                  value, unit, *unit && value != 1 ? "s" : "",
	                  round(100 * (row->expected.value + !!helper)) / 100);
}

/* As the src and dst columns would, where they have a name for it. */
static void name_access(const struct exg_opcode_info *info, bool write, unsigned number,
                        struct exg_buffer *out)
{
	const unsigned operand = write ? number : info->def_count + number;
	const unsigned explicit = write ? info->def_count : info->operand_count;
	const int part =
		write || info->memory_operand < 0 ? -1 : (int)operand - info->memory_operand;
	char own[EXG_OPERAND_NAME_SIZE] = "";
	const char *name = own;

	if (operand < explicit)
		exg_operand_name(info, operand, own);
	else if (operand - explicit < (write ? info->implicit_def_count : info->implicit_use_count))
		name = exg_register_name(
			(write ? info->implicit_defs : info->implicit_uses)[operand - explicit]);
	name += exg_equal(name, "EFLAGS");
	if (*name)
		exg_buffer_put_cased(out, name, strlen(name), tolower);
	else if (part == EXG_MEM_BASE || part == EXG_MEM_INDEX)
		exg_buffer_printf(out, "the %s register", part == EXG_MEM_BASE ? "base" : "index");
	else
		exg_buffer_printf(out, "%s %u", write ? "write" : "read", number);
}

static void word_latencies(const struct exg_opcode_info *info, const struct exg_costs *old,
                           const struct exg_costs *new, struct exg_buffer *edits)
{
	for (unsigned i = 0; i < new->write_count; i++) {
		const int before = exg_costs_latency(old, (int)i);

		if (new->latency[i] == before)
			continue;
		exg_buffer_join(edits, ", ", "latency %d", new->latency[i]);
		if (new->write_count > 1) {
			exg_buffer_puts(edits, " for ");
			name_access(info, true, i, edits);
		}
		exg_buffer_printf(edits, " instead of %d", before);
	}
}

static void word_advances(const struct exg_opcode_info *info, const struct exg_costs *old,
                          const struct exg_costs *new, struct exg_buffer *edits)
{
	for (unsigned i = 0; i < EXG_MAX_READS; i++) {
		if (new->advance[i] == old->advance[i])
			continue;
		exg_buffer_join(edits, ", ", "read advance %d for ", new->advance[i]);
		name_access(info, false, i, edits);
		exg_buffer_printf(edits, " instead of %d", old->advance[i]);
	}
}

/* Those on which the other costs differ. */
static void word_holds(const struct exg_model *model, struct exg_costs costs,
                       const struct exg_costs *other, struct exg_buffer *out)
{
	for (unsigned i = 0; i < other->hold_count; i++)
		if (exg_costs_cycles_on(&costs, other->holds[i].resource) == other->holds[i].cycles)
			exg_costs_hold(&costs, other->holds[i].resource, 0);
	exg_costs_write(model, &costs, EXG_COST_RESOURCES, out);
}

static void word_resources(const struct exg_model *model, const struct exg_costs *old,
                           const struct exg_costs *new, struct exg_buffer *edits)
{
	EXG_SCOPED(buffer) gained = {0}, lost = {0};

	word_holds(model, *new, old, &gained);
	word_holds(model, *old, new, &lost);
	exg_buffer_separate(edits, ", ");
	if (gained.length && lost.length)
		exg_buffer_printf(edits, "resources %s instead of %s", gained.data, lost.data);
	else if (gained.length)
		exg_buffer_printf(edits, "resources %s as well", gained.data);
	else
		exg_buffer_printf(edits, "no use of the resources %s", lost.data);
}

void exg_word_edits(const struct exg_model *model, unsigned opcode, const struct exg_costs *old,
                    const struct exg_costs *new, struct exg_buffer *out)
{
	EXG_SCOPED(buffer) edits = {0};
	const struct exg_opcode_info *info = &exg_opcode_get(opcode)->info;

	word_latencies(info, old, new, &edits);
	word_advances(info, old, new, &edits);
	if (new->uops != old->uops) {
		exg_buffer_join(&edits, ", ", "%u uop%s instead of %u", new->uops,
		                exg_plural(new->uops), old->uops);
	}
	if (exg_costs_differences(old, new) & EXG_COST_RESOURCES)
		word_resources(model, old, new, &edits);
	exg_buffer_puts(out, edits.length ? edits.data : "a write for each result");
}

void exg_word_change(const struct exg_change *change, struct exg_buffer *out)
{
	exg_buffer_puts(out, change->summary);
	if (change->caveat)
		exg_buffer_printf(out, "; but %s", change->caveat);
}

/* Where the cost depends on the values, a change moves the model only to the nearer of the fast and
 * the slow case. */
static bool is_far_end(const struct exg_judged *row)
{
	return row->partner &&
	       row->sample.speed == (row->verdict == EXG_LOW ? EXG_SLOW_VALUES : EXG_FAST_VALUES);
}

/* The worst case that the change helps, of the commonest opcode that has one. */
static const struct exg_judged *worst_in_mode(const struct exg_change *change, enum exg_mode mode)
{
	const struct exg_case *worst = NULL;

	for (size_t i = 0; i < change->opcodes.count && !worst; i++)
		for (size_t k = 0; k < change->opcodes.items[i].cases.count; k++) {
			const struct exg_case *item = change->opcodes.items[i].cases.items[k];

			if (item->row->sample.mode == mode && exg_disagrees(item->row->verdict) &&
			    item->own_factor > 1 && !is_far_end(item->row) &&
			    (!item->fitted.left ||
			     (mode != EXG_LATENCY &&
			      item->fitted.expected != item->row->expected.value)) &&
			    (!worst || exg_case_error(item) > 1.05 * exg_case_error(worst)))
				worst = item;
		}
	return worst ? worst->row : NULL;
}

void exg_word_summary(const struct exg_model *model, const struct exg_change *change,
                      struct exg_buffer *out)
{
	const struct exg_costs *old = &change->class->costs, *new = &change->costs;

	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++) {
		const struct exg_judged *worst = worst_in_mode(change, mode);

		if (worst && exg_costs_differ_in(
				     new, old, mode == EXG_LATENCY ? EXG_TIMING : EXG_OCCUPANCY)) {
			exg_word_disagreement(worst, out);
			exg_buffer_puts(out, "; ");
		}
	}
	if (!out->length && exg_costs_differences(new, old) == EXG_COST_UOPS)
		exg_buffer_puts(out, "with the mended issue width, uops that fuse count as one; ");
	if (!out->length)
		exg_buffer_puts(out, "no row of its own disagrees, but the issue width, its helper "
		                     "or its other forms change; ");
	exg_buffer_puts(out, "the model should have ");
	exg_word_edits(model, change->opcodes.items->opcode, old, new, out);
}
