#include "model/private.h"

#include "cpu/cpu.h"

/* A row that names one kind is no evidence on another. The model's first list is taken. */
static const struct {
	const char *ports[3];
	const char *any_of;
} kinds[EXG_MAX_PORT_KINDS] = {
	{{"FP0+FP1+FP2+FP3"}, ""},
	{{"ALU0+ALU1+ALU2+ALU3"}, ""},
	{{"P0+P1+P5+P6+P11", "P0+P1+P5+P6", "P0+P1+P5"}, ""},
	{{"P2+P3+P10", "P2+P3"}, ""},
	{{"P4+P9", "P4"}, ""},
	{{"FP4+FP5"}, "FP4+FP5"},
	{{"LD"}, "LD+ST"}, /* Zen's stores share the pipes of its loads, and may show as loads */
	{{"ST"}, "ST"},
};

/* Sets of ports that no stream blocks by themselves, and the set that each then shows as. */
static const struct {
	enum exg_port_layout layout; /* EXG_PORTS_UNNAMED for all */
	const char *ports, *shown_as;
} blurred_sets[] = {
	{EXG_PORTS_ZEN2, "ALU0+ALU3", "ALU0+ALU1+ALU2+ALU3"},
	{EXG_PORTS_ZEN2, "ALU2", "ALU0+ALU1+ALU2+ALU3"},
	{EXG_PORTS_ZEN2, "FP0+FP2", "FP0+FP1+FP2+FP3"},
	{EXG_PORTS_ZEN2, "FP1+FP3", "FP0+FP1+FP3"},
	{EXG_PORTS_ZEN4, "FP0+FP3", "FP0+FP1+FP2+FP3"},
	{EXG_PORTS_ZEN4, "FP0", "FP0+FP1"},
	{EXG_PORTS_ZEN4, "FP3", "FP2+FP3"},
	{EXG_PORTS_UNNAMED, "ALU0", "ALU0+ALU3"},
	{EXG_PORTS_UNNAMED, "ALU3", "ALU0+ALU3"},
	{EXG_PORTS_UNNAMED, "ALU2", "ALU1+ALU2"},
	{EXG_PORTS_UNNAMED, "P6", "P0+P6"},
	{EXG_PORTS_UNNAMED, "P5+P11", "P1+P5+P11"},
	{EXG_PORTS_UNNAMED, "P0+P5+P6", "P0+P1+P5+P6"},
	{EXG_PORTS_UNNAMED, "P1+P6", "P0+P1+P5+P6"},
	{EXG_PORTS_UNNAMED, "P5+P6", "P0+P1+P5+P6"},
};
_Static_assert(EXG_COUNT(blurred_sets) <= EXG_MAX_BLURRED_SETS, "room for the blurred sets");

static void read_keys(const struct exg_model *model, const char *text,
                      struct exg_port_readings *readings)
{
	for (struct exg_pair_text pair; exg_pairs_next(&text, &pair);) {
		struct exg_port_reading *reading = &readings->items[readings->count];
		char *key;

		if (readings->count == EXG_MAX_PORT_KEYS ||
		    !exg_pair_number(&pair, &reading->cycles)) {
			readings->unmapped = true;
			return;
		}
		key = exg_strndup(pair.key, pair.key_length);
		reading->units = exg_units_of_key(model, key, &reading->evidence);
		free(key);
		readings->count += reading->units != 0;
		if (reading->cycles > EXG_IDLE_PORT) {
			readings->used |= reading->units;
			/* A counter of operations that has no unit is no loss to the other keys. */
			readings->unmapped |=
				!reading->units && reading->evidence == EXG_COUNTS_CYCLES;
		}
	}
}

/* The note lists sets, or gives a cause that leaves every port in doubt. */
static exg_units doubted_units(const struct exg_model *model, const char *note)
{
	static const char lead[] = "ports not told apart:";
	const char *text = strstr(note, lead);
	exg_units doubted = 0;

	if (strstr(note, "breakers may add to the ports"))
		return ~doubted;
	if (!text)
		return 0;
	text += strlen(lead);
	for (size_t length; (length = strcspn(text += strspn(text, " ,"), " ,;")); text += length) {
		EXG_AUTOFREE char *set = exg_strndup(text, length);
		const exg_units units = exg_units_of_ports(model, set);

		doubted |= units ? units : ~units;
	}
	return doubted;
}

static void find_kinds(const struct exg_model *model, const char *note,
                       struct exg_port_readings *readings)
{
	const exg_units doubted = doubted_units(model, note);

	EXG_EACH_OF (kind, kinds) {
		exg_units units = exg_units_of_first(model, kind->ports);

		for (unsigned k = model->llvm_resource_count; k < model->raw.resource_count; k++)
			units |= model->resources[k].units & units ? model->resources[k].units : 0;
		if (units & readings->used && !(units & doubted))
			readings->kinds[readings->kind_count++] = (struct exg_port_kind){
				units, exg_units_of_ports(model, kind->any_of)};
	}
}

static void find_blurred(const struct exg_model *model, const char *cpu,
                         struct exg_port_readings *readings)
{
	EXG_EACH_OF (set, blurred_sets) {
		const exg_units units = exg_units_of_ports(model, set->ports);

		if (!units || (set->layout && set->layout != exg_cpu_named(cpu)->ports))
			continue;
		readings->blurred[readings->blurred_count].units = units;
		readings->blurred[readings->blurred_count++].shown_as =
			exg_units_of_ports(model, set->shown_as);
	}
}

static struct exg_port_readings *read_anew(const struct exg_model *model,
                                           const struct exg_sample *sample)
{
	struct exg_port_readings *readings =
		exg_alloc(1, sizeof *readings + EXG_MAX_PORT_KEYS * sizeof *readings->items);

	readings->inferred = sample->inferred;
	read_keys(model, sample->ports, readings);
	if (!sample->inferred || !readings->unmapped)
		find_kinds(model, sample->note, readings);
	if (sample->inferred)
		find_blurred(model, sample->cpu, readings);
	return exg_realloc(readings, 1,
	                   sizeof *readings + readings->count * sizeof *readings->items);
}

const struct exg_port_readings *exg_ports_read(struct exg_ports_cache *cache,
                                               const struct exg_model *model,
                                               const struct exg_sample *sample)
{
	EXG_SCOPED(buffer) key = {0};
	size_t number;

	exg_key_add(&key, sample->ports, sample->method, sample->note, sample->cpu, NULL);
	number = exg_map_add(&cache->keys, key.data, key.length);
	if (number == cache->count)
		*EXG_PUSH(cache) = read_anew(model, sample);
	return cache->items[number];
}

void exg_ports_cache_free(struct exg_ports_cache *cache)
{
	EXG_EACH (readings, cache)
		free(*readings);
	free(cache->items);
	exg_map_free(&cache->keys);
}
