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
	struct exg_buffer ports = {0};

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
	exg_buffer_free(&ports);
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

static exg_units units_of_resource(const struct exg_model *model, const char *key)
{
	uint64_t index;

	if (exg_parse_unsigned(key, 10, &index))
		return index < model->raw.resource_count ? model->resources[index].units : 0;
	for (unsigned i = 1; i < model->raw.resource_count; i++)
		if (exg_equal_nocase(model->resources[i].raw.name, key))
			return model->resources[i].units;
	return 0;
}

static bool find_counter(const struct exg_model *model, const char *key, exg_units *units,
                         enum exg_port_evidence *evidence)
{
	for (size_t i = 0; i < EXG_COUNT(counters); i++) {
		const char *const *ports = counters[i].ports;

		if (!exg_equal_nocase(key, counters[i].key))
			continue;
		*evidence = counters[i].evidence;
		for (size_t k = 0; k < EXG_COUNT(counters[i].ports) && ports[k] && !*units; k++)
			*units = exg_units_of_ports(model, ports[k]);
		return true;
	}
	return false;
}

exg_units exg_units_of_key(const struct exg_model *model, const char *key,
                           enum exg_port_evidence *evidence)
{
	exg_units units = units_of_resource(model, key);
	struct exg_buffer translated = {0};
	const char *ports = key;

	if (!exg_units_of_ports(model, key) && !strchr(key, '+'))
		translate(key, !strchr(key, '_'), &translated);
	if (translated.length)
		ports = translated.data;
	*evidence = EXG_COUNTS_CYCLES;
	/* A key like ADLPPort05_11 is numbered as its event is, even where a resource is not. */
	if (!find_counter(model, ports, &units, evidence) && (!units || strchr(key, '_')))
		units = exg_units_of_ports(model, ports);
	exg_buffer_free(&translated);
	return units;
}

void exg_key_describe(const struct exg_model *model, const char *key, struct exg_buffer *out)
{
	enum exg_port_evidence evidence;
	const exg_units units = exg_units_of_key(model, key, &evidence);
	struct exg_buffer counter = {0};

	if (evidence != EXG_COUNTS_CYCLES)
		translate(key, true, &counter);
	if (units && evidence == EXG_COUNTS_CYCLES && !exg_units_of_ports(model, key))
		exg_units_describe(model, units, out);
	else
		exg_buffer_puts(out, counter.length ? counter.data : key);
	exg_buffer_free(&counter);
}
