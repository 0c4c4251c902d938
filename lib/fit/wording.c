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

static void word_busy_ports(const struct exg_judged *row, struct exg_buffer *out)
{
	struct exg_buffer ports = {0};
	struct exg_pair_text port;
	double cycles;

	exg_ports_of_sample(row->expected.model, &row->sample, &ports);
	exg_buffer_puts(out, row->expected.ports.used ? "the ports are" : "it uses no port");
	for (const char *rest = exg_buffer_text(&ports); exg_pairs_next(&rest, &port);)
		if (exg_pair_number(&port, &cycles) && cycles > EXG_IDLE_PORT)
			exg_buffer_printf(out, " %.*s", (int)(rest - port.key), port.key);
	exg_buffer_free(&ports);
}

static void word_chain(const struct exg_sample *sample, const struct exg_inst *helper,
                       const char *bound, double value, struct exg_buffer *out)
{
	exg_buffer_printf(out, "%s->%s", sample->src, sample->dst);
	if (*sample->variant)
		exg_buffer_printf(out, " (%s)", sample->variant);
	if (helper)
		exg_buffer_printf(out, ", with %s for the way back,",
		                  exg_opcode_name(helper->opcode));
	exg_buffer_printf(out, " takes %s%g cycle%s", bound, value, value == 1 ? "" : "s");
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
		word_busy_ports(row, out);
		return;
	}
	if (*sample->name && sample->mode != EXG_UOPS)
		exg_buffer_printf(out, "a pass takes %s%g cycle%s", bound, value,
		                  value == 1 ? "" : "s");
	else if (sample->mode == EXG_LATENCY && *sample->src)
		word_chain(sample, helper, bound, value, out);
	else if (sample->mode == EXG_UOPS)
		exg_buffer_printf(out, "it has %s%g uop%s", bound, value, value == 1 ? "" : "s");
	else
		exg_buffer_printf(out, "%s is %s%g",
		                  sample->mode == EXG_LATENCY ? "latency" : "inverse throughput",
		                  bound, value);
	exg_buffer_printf(out, ", not %g", round(100 * (row->expected.value + !!helper)) / 100);
}

static void name_register(unsigned reg, struct exg_buffer *out)
{
	const char *name = exg_register_name(reg);

	for (const char *c = exg_equal(name, "EFLAGS") ? "flags" : name; *c; c++)
		exg_buffer_putc(out, (char)tolower((unsigned char)*c));
}

/* As the src and dst columns would, where they have a name for it. */
static void name_access(const struct exg_opcode_info *info, bool write, unsigned number,
                        struct exg_buffer *out)
{
	const unsigned operand = write ? number : info->def_count + number;
	const unsigned explicit = write ? info->def_count : info->operand_count;
	char name[EXG_OPERAND_NAME_SIZE] = "";

	if (operand < explicit)
		exg_operand_name(info, operand, name);
	if (*name)
		exg_buffer_puts(out, name);
	else if (operand >= explicit &&
	         operand - explicit < (write ? info->implicit_def_count : info->implicit_use_count))
		name_register(
			(write ? info->implicit_defs : info->implicit_uses)[operand - explicit],
			out);
	else if (!write && (int)operand == info->memory_operand + EXG_MEM_BASE)
		exg_buffer_puts(out, "the base register");
	else if (!write && info->memory_operand >= 0 &&
	         (int)operand == info->memory_operand + EXG_MEM_INDEX)
		exg_buffer_puts(out, "the index register");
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
	struct exg_buffer gained = {0}, lost = {0};

	word_holds(model, *new, old, &gained);
	word_holds(model, *old, new, &lost);
	exg_buffer_separate(edits, ", ");
	if (gained.length && lost.length)
		exg_buffer_printf(edits, "resources %s instead of %s", gained.data, lost.data);
	else if (gained.length)
		exg_buffer_printf(edits, "resources %s as well", gained.data);
	else
		exg_buffer_printf(edits, "no use of the resources %s", lost.data);
	exg_buffer_free(&gained);
	exg_buffer_free(&lost);
}

void exg_word_edits(const struct exg_model *model, unsigned opcode, const struct exg_costs *old,
                    const struct exg_costs *new, struct exg_buffer *out)
{
	struct exg_buffer edits = {0};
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
	exg_buffer_free(&edits);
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
		for (size_t k = 0; k < change->opcodes.items[i].case_count; k++) {
			const struct exg_case *item = change->opcodes.items[i].cases[k];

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

char *exg_word_summary(const struct exg_model *model, const struct exg_change *change)
{
	const unsigned parts = exg_costs_differences(&change->costs, &change->class->costs);
	struct exg_buffer text = {0};

	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++) {
		const struct exg_judged *worst = worst_in_mode(change, mode);

		if (!worst ||
		    !exg_costs_differ_in(&change->costs, &change->class->costs,
		                         mode == EXG_LATENCY ? EXG_TIMING : EXG_OCCUPANCY))
			continue;
		exg_buffer_separate(&text, "; ");
		exg_word_disagreement(worst, &text);
	}
	if (!text.length)
		exg_buffer_puts(&text,
		                parts == EXG_COST_UOPS
		                        ? "with the mended issue width, uops that fuse count as one"
		                        : "no row of its own disagrees, but the issue width, its "
		                          "helper or its other forms change");
	exg_buffer_puts(&text, "; the model should have ");
	exg_word_edits(model, change->opcodes.items[0].opcode, &change->class->costs,
	               &change->costs, &text);
	return text.data;
}
