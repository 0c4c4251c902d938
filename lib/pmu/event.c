/* event.c: from an event's name to what perf_event_open takes. */
#include "pmu/private.h"

#include <perfmon/pfmlib_perf_event.h>

enum { LONGEST_NAME = 255, PMU_TYPE_SHIFT = 32 };

struct exg_event exg_event_numbered(const char *name, uint32_t type, uint64_t config)
{
	return (struct exg_event){
		.name = name, .type = type, .config = {config}, .exclude_kernel = true};
}

static bool is_generic(const struct exg_event *event)
{
	return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}

bool exg_event_needs_core_pmu(const struct exg_event *event)
{
	return is_generic(event) || event->type == PERF_TYPE_RAW;
}

void exg_event_route(struct exg_event *event, uint32_t pmu_type)
{
	if (is_generic(event))
		event->config[0] |= (uint64_t)pmu_type << PMU_TYPE_SHIFT;
	else if (event->type == PERF_TYPE_RAW)
		event->type = pmu_type;
}

/* A format reads "config:0-7,32-35": the word, then the bits that take the value, lowest first. */
static bool place_field(char *format, uint64_t value, struct exg_event *event)
{
	static const char *const words[] = {"config", "config1", "config2"};
	const char *word = strsep(&format, ":");
	uint64_t *config = NULL;

	for (size_t i = 0; i < EXG_COUNT(words); i++)
		if (exg_equal(word, words[i]))
			config = &event->config[i];
	while (config && format) {
		char *range = strsep(&format, ",");
		const char *first = strsep(&range, "-");
		uint64_t low, high;

		if (!exg_parse_unsigned(first, 10, &low) ||
		    !exg_parse_unsigned(range ? range : first, 10, &high) || high > 63)
			return false;
		for (uint64_t bit = low; bit <= high; bit++, value >>= 1)
			*config |= (value & 1) << bit;
	}
	return config && value == 0;
}

/* Terms read "event=0xc1,inv"; one without a value is 1. */
static bool apply_terms(const char *sources, const char *pmu, char *terms, struct exg_event *event,
                        struct exg_error *error)
{
	while (terms) {
		char *number = strsep(&terms, ",");
		const char *field = strsep(&number, "=");
		char format[LONGEST_NAME + 1];
		uint64_t value = 1;

		if (!exg_read_setting(format, sizeof format, "%s/%s/format/%s", sources, pmu,
		                      field))
			return exg_fail(error,
			                "event '%s': %s has no event or field '%s'; see %s/%s",
			                event->name, pmu, field, sources, pmu);
		if ((number && !exg_parse_unsigned(number, exg_starts_with(number, "0x") ? 16 : 10,
		                                   &value)) ||
		    !place_field(format, value, event))
			return exg_fail(error, "event '%s': '%s' is not a value that %s can hold",
			                event->name, number ? number : "1", field);
	}
	return true;
}

bool exg_event_from_sysfs(const char *sources, const char *name, struct exg_event *event,
                          struct exg_error *error)
{
	char copy[LONGEST_NAME + 1], alias[LONGEST_NAME + 1], *rest = copy;
	uint32_t type;

	snprintf(copy, sizeof copy, "%s", name);
	const char *pmu = strsep(&rest, "/");
	char *terms = strsep(&rest, "/");

	if (!terms || !*terms || (rest && *rest))
		return exg_fail(error, "event '%s': write it as PMU/NAME/ or PMU/FIELD=VALUE,.../",
		                name);
	if (!exg_pmu_type(sources, pmu, &type))
		return exg_fail(error, "event '%s': this machine has no PMU '%s'; see %s", name,
		                pmu, sources);
	*event = exg_event_numbered(name, type, 0);
	/* Only a core's PMU can tell the modes apart; the others refuse to be asked. */
	event->exclude_kernel = exg_has_word("cpu cpu_core cpu_atom", pmu);
	if (exg_read_setting(alias, sizeof alias, "%s/%s/events/%s", sources, pmu, terms))
		terms = alias;
	return apply_terms(sources, pmu, terms, event, error);
}

static bool fail_as_unknown(const char *name, struct exg_error *error)
{
	char stem[LONGEST_NAME + 1];
	struct exg_suggestions nearest = {.typed = stem};

	snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, ":."), name);
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = {.size = sizeof pmu};

		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present)
			continue;
		for (int at = pmu.first_event; at != -1; at = pfm_get_event_next(at)) {
			pfm_event_info_t known = {.size = sizeof known};

			if (pfm_get_event_info(at, PFM_OS_NONE, &known) == PFM_SUCCESS)
				exg_suggest(&nearest, known.name);
		}
	}
	const char *hint = exg_suggestions_text(&nearest);

	return exg_fail(error, "libpfm4 knows no event '%s' on this CPU%s", name,
	                *hint ? hint : "; give its raw code, as in r01c2");
}

static bool encode_with_libpfm(const char *name, struct exg_event *event, struct exg_error *error)
{
	struct perf_event_attr attr = {.size = sizeof attr};
	pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
	int status = pfm_initialize(); /* does its work once */

	if (status != PFM_SUCCESS)
		return exg_fail(error, "event '%s': libpfm4 does not start: %s", name,
		                pfm_strerror(status));
	status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
	if (status == PFM_ERR_NOTFOUND)
		return fail_as_unknown(name, error);
	if (status != PFM_SUCCESS)
		return exg_fail(error, "event '%s': %s; write it as EVENT:UNIT_MASK", name,
		                pfm_strerror(status));
	*event = (struct exg_event){.name = name,
	                            .type = attr.type,
	                            .config = {attr.config, attr.config1, attr.config2},
	                            .exclude_user = attr.exclude_user,
	                            .exclude_kernel = attr.exclude_kernel};
	return true;
}

bool exg_event_encode(const char *name, struct exg_event *event, struct exg_error *error)
{
	if (strlen(name) > LONGEST_NAME)
		return exg_fail(error, "event '%.40s...': a name has at most %d characters", name,
		                LONGEST_NAME);
	if (strchr(name, '/'))
		return exg_event_from_sysfs(EXG_EVENT_SOURCES, name, event, error);
	if (strchr(name, ','))
		return exg_fail(error, "'%s' is a list; give --event once for each event", name);
	return encode_with_libpfm(name, event, error);
}

static struct exg_event encode_or(const char *name, uint32_t type, uint64_t config)
{
	struct exg_event event;
	struct exg_error unknown;

	if (name && exg_event_encode(name, &event, &unknown))
		return event;
	return exg_event_numbered(name ? name : "cycles", type, config);
}

struct exg_event exg_listed_event(const struct exg_cpu_event *listed)
{
	return encode_or(listed->name, PERF_TYPE_RAW, listed->code);
}

struct exg_event exg_cycles_event(const struct exg_cpu_events *events)
{
	return encode_or(events ? events->cycles : NULL, PERF_TYPE_HARDWARE,
	                 PERF_COUNT_HW_CPU_CYCLES);
}
