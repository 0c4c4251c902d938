/* mixes.c: holds costs against mixed code. A model can make an instruction slow only by keeping
 * some resource from all other code, which the core may not do: a division takes five cycles, and
 * its port for one. The `holds` column says how long it delays a stream on each set of ports. */
#include "fit/private.h"

/* The share of a mix's time by which new costs may predict it worse than the old ones. */
static const double mix_slack = 0.1;
/* In cycles. What exg-run finds slower than this mostly waits for a unit behind its port. */
static const double longest_untimed_hold = 3;

/* Where the values decide the speed, the longest delay counts. */
static void add_delay(struct exg_fit_mixes *mixes, exg_units units, double cycles)
{
	size_t at = 0;

	while (at < mixes->count && mixes->items[at].units != units)
		at++;
	if (!units || at == EXG_COUNT(mixes->items))
		return;
	mixes->count += at == mixes->count;
	mixes->items[at] = (struct exg_mix_delay){units, fmax(cycles, mixes->items[at].cycles)};
}

/* Zen's loads keep these busy too. */
static exg_units address_units(const struct exg_model *model)
{
	return exg_units_of_ports(model, "AGU0+AGU1") | exg_units_of_ports(model, "AGU2");
}

static void read_holds(const struct exg_model *model, const char *cell, struct exg_fit_mixes *mixes)
{
	double cycles;

	for (struct exg_pair_text pair; exg_pairs_next(&cell, &pair);) {
		EXG_AUTOFREE char *ports = exg_strndup(pair.key, pair.key_length);

		if (exg_pair_number(&pair, &cycles)) {
			add_delay(mixes, exg_units_of_ports(model, ports), cycles);
			if (exg_equal(ports, "LD"))
				add_delay(mixes, address_units(model), cycles);
		}
	}
}

/* Only what can run nowhere else delays a stream on these units. */
static double predicted_delay(const struct exg_model *model, const struct exg_costs *costs,
                              exg_units units)
{
	double cycles = 0, copies = 0;

	for (unsigned i = 0; i < costs->hold_count; i++)
		if (!(model->resources[costs->holds[i].resource].units & ~units))
			cycles += costs->holds[i].cycles;
	while (units)
		copies += model->unit_copies[exg_units_take(&units)];
	return cycles / copies;
}

static bool is_plain_load(const struct exg_model *model, const struct exg_fit_form *form)
{
	exg_units held = 0;

	EXG_EACH (mix, &form->mixes)
		held |= mix->cycles > 0 ? mix->units : 0;
	return held && !(held & ~(exg_units_of_ports(model, "LD") | address_units(model)));
}

/* Zen's models take vector loads through the pipes that move values out of the vector registers.
 * Whatever else is put on those would be predicted to wait for the loads beside it. */
static exg_units units_charged_to_loads(const struct exg_model *model,
                                        const struct exg_fit_forms *forms)
{
	int majority[EXG_MAX_UNITS] = {0};
	exg_units charged = 0;

	EXG_EACH (form, forms) {
		for (size_t k = 0; k < form->mixes.count && is_plain_load(model, form); k++) {
			exg_units units = form->mixes.items[k].units;
			const bool wrongly = form->mixes.items[k].cycles == 0 &&
			                     predicted_delay(model, &form->class->costs, units) > 0;

			while (units)
				majority[exg_units_take(&units)] += wrongly ? 1 : -1;
		}
	}
	for (unsigned unit = 0; unit < model->unit_count; unit++)
		charged |= majority[unit] > 0 ? exg_unit(unit) : 0;
	return charged;
}

void exg_mixes_read(const struct exg_model *model, struct exg_fit_forms *forms)
{
	bool timed = false;

	EXG_EACH (form, forms) {
		for (size_t k = 0; k < form->evidence.count; k++) {
			const struct exg_sample *sample = &form->evidence.items[k].row->sample;

			if (sample->mode == EXG_INVERSE_THROUGHPUT)
				form->mixes.alone = fmax(form->mixes.alone, sample->value);
			read_holds(model, sample->holds, &form->mixes);
			timed |= sample->inferred || *sample->holds;
			form->mixes.timed |=
				*sample->method && form->mixes.alone > longest_untimed_hold;
		}
	}
	const exg_units charged = units_charged_to_loads(model, forms);

	for (size_t i = 0; i < forms->count; i++) {
		forms->items[i].mixes.timed |= timed;
		forms->items[i].mixes.charged_to_loads = charged;
	}
}

/* In a mix, the stream takes about as long as the instruction does alone. */
static double slack_for(const struct exg_fit_mixes *mixes, const struct exg_mix_delay *delay)
{
	return mix_slack * (fmax(1, mixes->alone) + delay->cycles);
}

bool exg_mixes_contradict(const struct exg_model *model, const struct exg_fit_form *form,
                          const struct exg_costs *costs)
{
	EXG_EACH (delay, &form->mixes) {
		const double old = predicted_delay(model, &form->class->costs, delay->units);

		if (predicted_delay(model, costs, delay->units) >
		    fmax(old, delay->units & form->mixes.charged_to_loads ? 0 : delay->cycles) +
		            slack_for(&form->mixes, delay))
			return true;
	}
	return false;
}

/* Without timed ports, as in a sweep of throughputs alone, only the throughput can tell. */
bool exg_mixes_cover(const struct exg_model *model, const struct exg_fit_form *form,
                     unsigned resource)
{
	EXG_EACH (mix, &form->mixes)
		if (!(model->resources[resource].units & ~mix->units))
			return true;
	return !form->mixes.timed;
}

/* Stores are such a trade: some cores take two in a cycle only if they go to one cache line, and
 * those of the store stream do not. */
void exg_mixes_trade(const struct exg_model *model, const struct exg_fit_form *form,
                     struct exg_buffer *out)
{
	const exg_units stores = exg_units_of_ports(model, "ST") | exg_units_of_ports(model, "P4");

	for (size_t i = 0; i < form->mixes.count && !out->length; i++) {
		const struct exg_mix_delay *delay = &form->mixes.items[i];
		const double old = predicted_delay(model, &form->class->costs, delay->units);
		const double new = predicted_delay(model, &form->costs, delay->units);

		if (!exg_resource_of_units(model, delay->units) ||
		    new >= fmin(old, delay->cycles) - 2 * slack_for(&form->mixes, delay))
			continue;
		exg_buffer_printf(out, "this is a trade: among %s",
		                  delay->units & stores ? "stores to other cache lines"
		                                        : "other work on ");
		exg_units_describe(model, delay->units & stores ? 0 : delay->units, out);
		exg_buffer_printf(out,
		                  " its inverse throughput is %s, and the prediction gets worse, "
		                  "from %s to %s",
		                  exg_figure(delay->cycles, 2).text, exg_figure(old, 2).text,
		                  exg_figure(new, 2).text);
	}
}
