/* costs_text.c: costs as the cells of exg-fit's table. */
#include "model/private.h"

void exg_costs_write(const struct exg_model *model, const struct exg_costs *costs,
                     enum exg_cost_part part, struct exg_buffer *out)
{
	const char *space = "";

	if (part == EXG_COST_UOPS)
		exg_buffer_printf(out, "%u", costs->uops);
	for (unsigned i = 0; part == EXG_COST_LATENCY && i < costs->write_count; i++)
		exg_buffer_printf(out, "%s%d", i ? " " : "", costs->latency[i]);
	for (unsigned i = 0; part == EXG_COST_ADVANCES && i < EXG_MAX_READS; i++)
		if (costs->advance[i]) {
			exg_buffer_printf(out, "%s%u=%d", space, i, costs->advance[i]);
			space = " ";
		}
	for (unsigned i = 0; part == EXG_COST_RESOURCES && i < costs->hold_count; i++) {
		const struct exg_resource *resource = &model->resources[costs->holds[i].resource];

		exg_buffer_puts(out, i ? " " : "");
		if (exg_resource_of_units(model, resource->units) == costs->holds[i].resource)
			exg_units_describe(model, resource->units, out);
		else /* a group of one unit, whose ports are that unit's */
			exg_buffer_puts(out, resource->raw.name);
		exg_buffer_printf(out, "=%u", costs->holds[i].cycles);
	}
}

static bool whole_number(const char *text, size_t length, int least, int most, int *value)
{
	const struct exg_pair_text word = {.value = text, .value_length = length};
	double number;

	if (!exg_pair_number(&word, &number) || number != floor(number) || number < least ||
	    number > most)
		return false;
	*value = (int)number;
	return true;
}

/* Of several groups with the same units, the first stands for all. */
static unsigned resource_of_word(struct exg_model *model, const struct exg_pair_text *word)
{
	EXG_AUTOFREE char *name = exg_strndup(word->key, word->key_length);
	const unsigned named = exg_resource_named(model, name);

	return named ? exg_first_alike(model, named) : exg_model_add_ports(model, name);
}

static bool parse_word(struct exg_model *model, struct exg_costs *costs, enum exg_cost_part part,
                       const struct exg_pair_text *word)
{
	const int most = EXG_MOST_CYCLES;
	int number, cycles;
	unsigned resource;

	switch (part) {
	case EXG_COST_LATENCY:
		if (word->value_length || costs->write_count == EXG_MAX_WRITES)
			return false;
		return whole_number(word->key, word->key_length, 0, most,
		                    &costs->latency[costs->write_count++]);
	case EXG_COST_ADVANCES:
		return whole_number(word->key, word->key_length, 0, EXG_MAX_READS - 1, &number) &&
		       whole_number(word->value, word->value_length, -most, most,
		                    &costs->advance[number]);
	default:
		resource = resource_of_word(model, word);
		return resource && !exg_costs_cycles_on(costs, resource) &&
		       whole_number(word->value, word->value_length, 0, most, &cycles) &&
		       exg_costs_hold(costs, resource, (unsigned)cycles);
	}
}

bool exg_costs_parse(struct exg_model *model, struct exg_costs *costs, enum exg_cost_part part,
                     const char *text, struct exg_error *error)
{
	const char *form = "a resource of this model, named once, with its cycles, as in P0+P1=2";
	struct exg_pair_text word;
	int uops;

	if (part == EXG_COST_UOPS) {
		if (!whole_number(text, strlen(text), 0, EXG_MOST_CYCLES, &uops))
			return exg_fail(error, "'%.40s' is not a whole number up to %d", text,
			                EXG_MOST_CYCLES);
		costs->uops = (unsigned)uops;
		return true;
	}
	if (part == EXG_COST_LATENCY) {
		form = "whole cycles for each result, as in 3 4";
		costs->write_count = 0;
		memset(costs->latency, 0, sizeof costs->latency);
	} else if (part == EXG_COST_ADVANCES) {
		form = "a read's number and whole cycles, as in 0=5";
		memset(costs->advance, 0, sizeof costs->advance);
	} else {
		costs->hold_count = 0;
		memset(costs->holds, 0, sizeof costs->holds);
	}
	while (exg_pairs_next(&text, &word))
		if (!parse_word(model, costs, part, &word))
			return exg_fail(error,
			                "bad entry '%.*s'; expected %s, with at most %d cycles",
			                (int)fmin(40, (double)(text - word.key)), word.key, form,
			                EXG_MOST_CYCLES);
	return true;
}
