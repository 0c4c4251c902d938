/* forms.c: the generated rows of each opcode, summed up as a table of instructions has them. */

#include "report/parts.h"

/* How well a row stands for its opcode; the best first. */
enum row_quality { ORDINARY, EXCEPTIONAL, NOISY, NO_VALUE };

static const char *const cost_names[EXG_FORM_COST_COUNT] = {"latency", "from address", "throughput",
                                                            "uops"};

/* EXG_FORM_COST_COUNT for a row that tells none, as a load's wait for a store does. */
static enum exg_form_cost cost_of(const struct exg_sample *sample)
{
	if (sample->mode == EXG_UOPS)
		return EXG_FORM_UOPS;
	if (sample->mode == EXG_INVERSE_THROUGHPUT)
		return EXG_FORM_THROUGHPUT;
	if (sample->mode != EXG_LATENCY ||
	    (exg_equal(sample->src, "mem") && !exg_equal(sample->dst, "mem")))
		return EXG_FORM_COST_COUNT;
	return exg_sample_is_address_chain(sample) ? EXG_FORM_ADDRESS_LATENCY : EXG_FORM_LATENCY;
}

static enum row_quality quality_of(const struct exg_judged *row)
{
	if (!row || isnan(row->sample.value))
		return NO_VALUE;
	if (exg_sample_flaw(&row->sample))
		return exg_equal(row->sample.status, "noisy") ? NOISY : NO_VALUE;
	return exg_sample_is_exception(&row->sample) ? EXCEPTIONAL : ORDINARY;
}

static bool is_further_off(const struct exg_judged *row, const struct exg_judged *other)
{
	if (quality_of(row) != quality_of(other))
		return quality_of(row) < quality_of(other);
	return exg_values_factor(row->sample.mode, row->sample.value, row->expected.value) >
	       exg_values_factor(other->sample.mode, other->sample.value, other->expected.value);
}

/* The slower speed of code that has two, else its value. */
static double slowest(const struct exg_sample *sample)
{
	const char *last = strchr(sample->range, ' ');
	double speed;

	return last && exg_parse_double(last + 1, &speed) ? fmax(speed, sample->value)
	                                                  : sample->value;
}

static void widen(struct exg_cost_range *range, const struct exg_judged *row)
{
	const enum row_quality quality = quality_of(row), best = quality_of(range->least);

	if (quality == NO_VALUE)
		return;
	range->some_match |= row->verdict == EXG_MATCH;
	if (exg_disagrees(row->verdict) && !row->ports_only &&
	    is_further_off(row, range->differing))
		range->differing = row;
	if (quality < best || (quality == best && row->sample.value < range->least->sample.value))
		range->least = row;
	if (quality < best || (quality == best && slowest(&row->sample) > range->highest)) {
		range->most = row;
		range->highest = slowest(&row->sample);
	}
}

static void add_row(struct exg_form_table *forms, const struct exg_judged *row,
                    struct exg_map *keys, struct exg_buffer *key)
{
	const enum exg_form_cost cost = cost_of(&row->sample);
	struct exg_form_summary *form;
	size_t number;

	exg_buffer_clear(key);
	exg_key_add(key, row->sample.cpu, row->sample.opcode, NULL);
	number = exg_map_add(keys, key->data, key->length);
	if (number >= forms->count)
		*EXG_PUSH(forms) = (struct exg_form_summary){.first = &row->sample};
	form = &forms->items[number];
	*EXG_PUSH(&form->rows) = row;
	form->runs |= !exg_equal(row->sample.status, "skipped");
	forms->several_cpus |= !exg_equal(row->sample.cpu, forms->items[0].first->cpu);
	if (cost != EXG_FORM_COST_COUNT)
		widen(&form->costs[cost], row);
}

struct exg_form_table exg_form_table_gather(const struct exg_judged_list *rows)
{
	struct exg_error error;
	struct exg_target *target = exg_target_open("x86-64", NULL, &error);
	EXG_SCOPED(buffer) text = {0};
	struct exg_form_table forms = {0};
	EXG_SCOPED(map) keys = {0};

	EXG_EACH (row, rows)
		if (!*row->sample.name)
			add_row(&forms, row, &keys, &text);
	EXG_EACH (form, &forms) {
		EXG_SCOPED(buffer) syntax = {0}, mnemonic = {0};

		if (form->runs && form->first->known_opcode)
			exg_describe_form(target, form->first->opcode_number, &syntax, &mnemonic);
		form->syntax = exg_pooled(&forms.pool, exg_buffer_text(&syntax));
		form->att_mnemonic = exg_pooled(&forms.pool, exg_buffer_text(&mnemonic));
	}
	exg_target_close(target);
	return forms;
}

void exg_form_table_free(struct exg_form_table *forms)
{
	EXG_EACH (form, forms)
		free(form->rows.items);
	free(forms->items);
	exg_map_free(&forms->pool);
}

/* Throughputs get two decimals, and the others one unless it is 0. */
static void put_number(struct exg_buffer *out, enum exg_form_cost cost, double number)
{
	exg_buffer_printf(out, "%.*f", cost == EXG_FORM_THROUGHPUT ? 2 : 1, number);
	if (exg_ends_with(out->data, ".0"))
		exg_buffer_truncate(out, out->length - strlen(".0"));
}

/* A range whose ends agree within the noise is shown as one value, the exact one if there is one.
 */
const char *exg_form_cost_text(const struct exg_report *report, const struct exg_form_summary *form,
                               enum exg_form_cost cost, struct exg_buffer *out)
{
	const char *at_most = exg_at_most(report);
	const struct exg_cost_range *range = &form->costs[cost];
	const struct exg_sample *least, *most;

	exg_buffer_clear(out);
	if (!range->least)
		return "";
	least = &range->least->sample;
	most = &range->most->sample;

	const bool is_one = exg_values_agree(&(struct exg_tolerance){0}, most->mode, least->value,
	                                     range->highest, 0);

	if (!is_one || !least->upper) {
		exg_buffer_puts(out, least->upper ? at_most : "");
		put_number(out, cost, least->value);
	}
	if (!is_one || least->upper) {
		exg_buffer_printf(out, "%s%s", is_one ? "" : "..", most->upper ? at_most : "");
		put_number(out, cost, range->highest);
	}
	exg_buffer_puts(out, quality_of(range->least) == NOISY ? "?" : "");
	return out->data;
}

/* What follows "ports not told apart:" in the row's note: sets of ports, or else a reason in lower
 * case. NULL if the note leaves no doubt about the ports. */
static const char *doubted_ports(const struct exg_sample *sample)
{
	static const char lead[] = "ports not told apart: ";
	const char *doubt = strstr(sample->note, lead);

	if (doubt)
		return doubt + strlen(lead);
	return strstr(sample->note, "may add to the ports") ? "" : NULL;
}

const struct exg_judged *exg_form_port_row(const struct exg_form_summary *form)
{
	const struct exg_judged *best = NULL, *in_doubt = NULL;

	for (size_t i = 0; i < form->rows.count; i++) {
		const struct exg_judged *row = form->rows.items[i];

		if (exg_sample_flaw(&row->sample))
			continue;
		if (*row->sample.ports && (!best || quality_of(row) < quality_of(best)))
			best = row;
		if (!in_doubt && doubted_ports(&row->sample))
			in_doubt = row;
	}
	return best ? best : in_doubt;
}

static bool lists_port(const char *doubt, const char *port)
{
	const char *at = strstr(doubt, port);

	return at && at < doubt + strcspn(doubt, ";");
}

/* Loads and stores share their queue, so where one is in doubt, what was put down to the other may
 * be its work. */
static bool may_be_mistaken(const struct exg_pair_text *port, const char *doubt)
{
	return (exg_starts_with(port->key, "LD=") && lists_port(doubt, "ST")) ||
	       (exg_starts_with(port->key, "ST=") && lists_port(doubt, "LD"));
}

const char *exg_form_ports(const struct exg_report *report, const struct exg_form_summary *form,
                           struct exg_buffer *out)
{
	const struct exg_judged *row = exg_form_port_row(form);
	const char *ports = row ? exg_field_text(report, row, EXG_FIELD_PORTS, out) : "";
	const char *doubt = row ? doubted_ports(&row->sample) : NULL;
	struct exg_pair_text port;

	if (!doubt || !exg_is_for_people(report->sink))
		return ports;

	EXG_AUTOFREE char *copy = exg_strdup(ports);

	exg_buffer_clear(out);
	for (ports = copy; exg_pairs_next(&ports, &port);)
		exg_buffer_printf(out, "%.*s%s ", (int)(ports - port.key), port.key,
		                  may_be_mistaken(&port, doubt) ? "?" : "");
	if (!isupper((unsigned char)*doubt))
		exg_buffer_puts(out, "? ");
	for (size_t length; isupper((unsigned char)*doubt);
	     doubt += length + (doubt[length] == ' ')) {
		length = strcspn(doubt, " ;");
		exg_buffer_printf(out, "%.*s? ", (int)length, doubt);
	}
	exg_buffer_truncate(out, out->length - 1);
	return out->data;
}

const struct exg_judged *exg_form_differing_ports(const struct exg_form_summary *form)
{
	for (size_t i = 0; i < form->rows.count; i++)
		if (exg_disagrees(form->rows.items[i]->verdict) &&
		    exg_ports_differ(form->rows.items[i]))
			return form->rows.items[i];
	return NULL;
}

/* A cell shows only the ordinary rows. Where another row differs, its value is told too, or the
 * cell and the model would look equal. */
static void put_difference(const struct exg_cost_range *range, enum exg_form_cost cost,
                           struct exg_buffer *out)
{
	const struct exg_judged *row = range->differing;
	const bool hidden = quality_of(row) != quality_of(range->least);

	exg_buffer_printf(out, "%s ", cost_names[cost]);
	put_number(out, cost, row->expected.value);
	if (!*row->sample.label || !(range->some_match || quality_of(row) == EXCEPTIONAL))
		return;
	exg_buffer_printf(out, " (%s", row->sample.label);
	if (hidden) {
		exg_buffer_printf(out, ", measured %s", row->sample.upper ? "at most " : "");
		put_number(out, cost, row->sample.value);
	}
	exg_buffer_putc(out, ')');
}

static void put_port_difference(const struct exg_form_summary *form, const struct exg_judged *row,
                                struct exg_buffer *out)
{
	const struct exg_judged *shown = exg_form_port_row(form);

	exg_buffer_puts(out, row->expected.class->demand_count ? "ports " : "no ports");
	exg_ports_of_class(row->expected.model, row->expected.class, out);
	if (!shown || exg_equal(row->sample.ports, shown->sample.ports))
		return;
	exg_buffer_printf(out, " (%s%smeasured ", row->sample.label,
	                  *row->sample.label ? ", " : "");
	exg_ports_of_sample(row->expected.model, &row->sample, out);
	exg_buffer_puts(out, *row->sample.ports ? ")" : "none)");
}

const char *exg_form_differences(const struct exg_form_summary *form, struct exg_buffer *out)
{
	const struct exg_judged *ports = exg_form_differing_ports(form);

	exg_buffer_clear(out);
	for (enum exg_form_cost cost = 0; cost < EXG_FORM_COST_COUNT; cost++)
		if (form->costs[cost].differing) {
			exg_buffer_separate(out, ", ");
			put_difference(&form->costs[cost], cost, out);
		}
	if (ports) {
		exg_buffer_separate(out, ", ");
		put_port_difference(form, ports, out);
	}
	return exg_buffer_text(out);
}

/* A few reasons are given whole. Many are counted by their first word. */
const char *exg_forms_not_run(const struct exg_form_table *forms, struct exg_buffer *out)
{
	enum { MOST_WHOLE_REASONS = 3 };
	size_t *counts = exg_alloc(forms->count, sizeof *counts), total = 0;
	EXG_SCOPED(map) whole = {0}, kinds = {0};

	EXG_EACH (form, forms)
		if (!form->runs)
			exg_map_is_new(&whole, form->first->reason);
	for (size_t i = 0; i < forms->count; i++) {
		const char *reason = forms->items[i].first->reason;

		if (forms->items[i].runs)
			continue;
		reason = *reason ? reason : "skipped";
		counts[exg_map_add(&kinds, reason,
		                   strcspn(reason, whole.count > MOST_WHOLE_REASONS ? ":" : ""))]++;
		total++;
	}
	exg_buffer_clear(out);
	if (total)
		exg_buffer_printf(out, "%zu form%s not run: ", total,
		                  total == 1 ? " was" : "s were");
	for (size_t i = 0; i < kinds.count; i++) {
		if (kinds.count > 1)
			exg_buffer_printf(out, "%zu ", counts[i]);
		exg_buffer_printf(out, "%s%s", kinds.items[i].bytes,
		                  i + 1 < kinds.count ? "; " : ".");
	}
	free(counts);
	return exg_buffer_text(out);
}
