#include "model/private.h"

#define DIGITS "0123456789"

/* A resource's name is the model's prefix, a stem and maybe port numbers. The first stem to fit
 * is taken. */
static const struct {
	const char *stem, *port;
} stems[] = {
	{"VPort", "V"},        {"Port", "P"},      {"FPU", "FP"},  {"FP", "FP"},
	{"ALU", "ALU"},        {"AGU", "AGU"},     {"Load", "LD"}, {"Store", "ST"},
	{"FPDivider", "FDIV"}, {"Divider", "DIV"}, {"Int", "INT"},
};

/* AMD's counters of operations, with the ports that they stand for: the first list that the
 * model has. Zen 1 and 2 are modelled without load and store pipes. */
static const struct {
	const char *key;
	enum exg_port_evidence evidence;
	const char *ports[3];
} counters[] = {
	{"INT", EXG_COUNTS_DISPATCHES, {"ALU0+ALU1+ALU2+ALU3+AGU0+AGU1+AGU2"}},
	{"FP", EXG_COUNTS_DISPATCHES, {"FP0+FP1+FP2+FP3+FP4+FP5", "FP0+FP1+FP2+FP3"}},
	{"AGU", EXG_COUNTS_OPERATIONS, {"LD+ST", "AGU0+AGU1+AGU2", "AGU0+AGU1"}},
	{"LD", EXG_COUNTS_OPERATIONS, {"LD"}},
	{"ST", EXG_COUNTS_OPERATIONS, {"ST"}},
	{"DIV", EXG_COUNTS_OPERATIONS, {"DIV"}},
};

/* Numbers are joined by _, or are single digits run together, as in SBPort23. */
static void spell_ports(const char *port, const char *numbers, bool run_together,
                        struct exg_buffer *out)
{
	if (!*numbers)
		exg_buffer_puts(out, port);
	while (*numbers) {
		size_t digits = run_together ? 1 : strspn(numbers, DIGITS);
		size_t zeros = digits > 1 && *numbers == '0';

		exg_buffer_join(out, "+", "%s%.*s", port, (int)(digits - zeros), numbers + zeros);
		numbers += digits + strspn(numbers + digits, "_");
	}
}

/* Appends nothing for a name that has no known stem. */
static void translate(const char *llvm_name, bool run_together, struct exg_buffer *out)
{
	for (size_t i = 0; i < EXG_COUNT(stems); i++) {
		const char *stem = strstr(llvm_name, stems[i].stem);
		const char *numbers = stem ? stem + strlen(stems[i].stem) : NULL;

		if (numbers && stem != llvm_name && *numbers != '_' &&
		    !numbers[strspn(numbers, DIGITS "_")]) {
			spell_ports(stems[i].port, numbers, run_together, out);
			return;
		}
	}
}

/* Intel's events have loads on ports 2, 3 and 10. Older LLVMs call the third of them 11. */
static bool loads_on_port_11(const struct exg_model *model)
{
	for (unsigned i = 1; i < model->raw.resource_count; i++)
		if (exg_ends_with(model->resources[i].raw.name, "Port02_03_11"))
			return true;
	return false;
}

void exg_name_ports(struct exg_model *model)
{
	const bool swapped = loads_on_port_11(model);
	EXG_SCOPED(buffer) ports = {0};

	for (unsigned unit = 0; unit < model->unit_count; unit++) {
		const char *llvm_name = model->resources[model->unit_resource[unit]].raw.name,
			   *name;

		exg_buffer_clear(&ports);
		translate(llvm_name, model->unit_copies[unit] > 1, &ports);
		name = ports.length ? ports.data : llvm_name;
		if (swapped && (exg_equal(name, "P10") || exg_equal(name, "P11")))
			name = exg_equal(name, "P10") ? "P11" : "P10";
		for (unsigned earlier = 0; earlier < unit; earlier++)
			if (exg_equal(name, model->unit_ports[earlier]))
				name = llvm_name;
		snprintf(model->unit_ports[unit], sizeof model->unit_ports[unit], "%s", name);
	}
}

static exg_units unit_of_port(const struct exg_model *model, const char *port, size_t length)
{
	for (unsigned unit = 0; unit < model->unit_count; unit++)
		for (const char *name = model->unit_ports[unit]; *name; name += *name == '+') {
			size_t own = strcspn(name, "+");

			if (own == length && strncasecmp(name, port, length) == 0)
				return exg_unit(unit);
			name += own;
		}
	return 0;
}

exg_units exg_units_of_ports(const struct exg_model *model, const char *ports)
{
	exg_units units = 0;

	for (; *ports; ports += *ports == '+') {
		size_t length = strcspn(ports, "+");
		exg_units unit = unit_of_port(model, ports, length);

		if (!unit)
			return 0;
		units |= unit;
		ports += length;
	}
	return units;
}

unsigned exg_resource_of_units(const struct exg_model *model, exg_units units)
{
	for (unsigned i = 1; i < model->raw.resource_count; i++)
		if (model->resources[i].units == units)
			return i;
	return 0;
}

void exg_units_describe(const struct exg_model *model, exg_units units, struct exg_buffer *out)
{
	while (units) {
		exg_buffer_puts(out, model->unit_ports[exg_units_take(&units)]);
		if (units)
			exg_buffer_putc(out, '+');
	}
}

unsigned exg_resource_named(const struct exg_model *model, const char *name)
{
	for (unsigned i = 1; i < model->raw.resource_count; i++)
		if (exg_equal_nocase(model->resources[i].raw.name, name))
			return i;
	return 0;
}

unsigned exg_first_alike(const struct exg_model *model, unsigned resource)
{
	const struct exg_resource *all = model->resources;

	for (unsigned i = 1; i < resource && all[resource].raw.members; i++)
		if (all[i].raw.members && all[i].units == all[resource].units)
			return i;
	return resource;
}

exg_units exg_units_of_first(const struct exg_model *model, const char *const lists[3])
{
	exg_units units = 0;

	for (size_t i = 0; i < 3 && lists[i] && !units; i++)
		units = exg_units_of_ports(model, lists[i]);
	return units;
}

exg_units exg_units_of_key(const struct exg_model *model, const char *key,
                           enum exg_port_evidence *evidence)
{
	EXG_SCOPED(buffer) translated = {0};
	const char *ports = key;
	uint64_t resource;
	exg_units units;

	if (!exg_parse_unsigned(key, 10, &resource))
		resource = exg_resource_named(model, key);
	units = resource < model->raw.resource_count ? model->resources[resource].units : 0;
	if (!exg_units_of_ports(model, key) && !strchr(key, '+'))
		translate(key, !strchr(key, '_'), &translated);
	if (translated.length)
		ports = translated.data;
	*evidence = EXG_COUNTS_CYCLES;
	EXG_EACH_OF (counter, counters)
		if (exg_equal_nocase(ports, counter->key)) {
			*evidence = counter->evidence;
			return units ? units : exg_units_of_first(model, counter->ports);
		}
	/* A key like ADLPPort05_11 is numbered as its event is, even where a resource is not. */
	return units && !strchr(key, '_') ? units : exg_units_of_ports(model, ports);
}

void exg_ports_of_sample(const struct exg_model *model, const struct exg_sample *sample,
                         struct exg_buffer *out)
{
	const char *text = sample->ports, *space = "";

	for (struct exg_pair_text pair; exg_pairs_next(&text, &pair); space = " ") {
		EXG_AUTOFREE char *key = exg_strndup(pair.key, pair.key_length);
		EXG_SCOPED(buffer) name = {0};
		enum exg_port_evidence evidence;
		const exg_units units = exg_units_of_key(model, key, &evidence);

		if (evidence != EXG_COUNTS_CYCLES)
			translate(key, true, &name);
		else if (!exg_units_of_ports(model, key))
			exg_units_describe(model, units, &name);
		exg_buffer_printf(out, "%s%s%.*s", space, name.length ? name.data : key,
		                  (int)(text - pair.key) - (int)pair.key_length,
		                  pair.key + pair.key_length);
	}
}
