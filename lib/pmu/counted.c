/* counted.c: a row's µops and ports, from counters. */
#include "pmu/private.h"

/* µops for each instruction. A port's count below this is the loop's, or a replay's. */
#define SMALLEST_COUNT 0.02
/* Share. Events that are silenced count nothing, so a loose test tells them from working ones. */
#define MISCOUNT 0.2

_Static_assert(1 + EXG_MOST_PORT_EVENTS <= EXG_MOST_EVENTS, "a tally holds a CPU's events");

static size_t port_events(const struct exg_cpu_events *events)
{
	size_t count = 0;

	while (count < EXG_MOST_PORT_EVENTS && events->ports[count].name)
		count++;
	return count;
}

struct exg_counters *exg_counted_open(const struct exg_cpu_events *events, struct exg_error *error)
{
	struct exg_event encoded[1 + EXG_MOST_PORT_EVENTS] = {exg_listed_event(&events->uops)};
	size_t ports = port_events(events);

	for (size_t i = 0; i < ports; i++)
		encoded[1 + i] = exg_listed_event(&events->ports[i]);
	return exg_counters_open(encoded, 1 + ports, true, error);
}

bool exg_counted_plausible(const struct exg_cpu_events *events, const struct exg_tally *counts,
                           unsigned loads)
{
	double on_ports = 0;

	for (size_t i = 0; i < port_events(events); i++)
		on_ports += counts[1 + i].value;
	return fabs(counts[0].value / loads - 1) < MISCOUNT &&
	       (port_events(events) == 0 || on_ports / loads > 1 - MISCOUNT);
}

static void print_ports(const struct exg_cpu_events *events, const struct exg_tally *counts,
                        unsigned count, struct exg_buffer *text)
{
	enum { MOST_NAMES = 3 * EXG_MOST_PORT_EVENTS };
	EXG_SCOPED(map) names = {0};
	double sums[MOST_NAMES] = {0};

	for (size_t i = 0; i < port_events(events); i++) {
		for (const char *name = events->ports[i].ports; *name;) {
			size_t length = strcspn(name, " ");

			sums[exg_map_add(&names, name, length)] += counts[i].value / count;
			name += length + (name[length] == ' ');
		}
	}
	for (size_t i = 0; i < names.count; i++) {
		exg_buffer_join(text, " ", "%s=%g", names.items[i].bytes,
		                sums[i] < SMALLEST_COUNT ? 0 : round(sums[i] * 100) / 100);
	}
}

void exg_counted_result(const struct exg_cpu_events *events, const struct exg_job *job,
                        const struct exg_tally *counts, struct exg_result *result)
{
	EXG_SCOPED(buffer) ports = {0};
	size_t port_count = port_events(events);

	for (size_t i = 0; i <= port_count; i++)
		if (isnan(counts[i].value)) {
			result->outcome = EXG_OUTCOME_VOID;
			return;
		}
	result->outcome = EXG_OUTCOME_OK;
	result->value = fmax(0, counts[0].value - job->breakers) / job->count;
	result->spread = counts[0].spread / job->count;
	/* A counter cannot tell the µops under test from the others of the pass. */
	result->upper =
		job->upper || (job->breakers > 0 && port_count > 0) ||
		(!job->setup.hand_written && job->instructions > job->count + job->breakers);
	if (port_count == 0)
		exg_result_note(result, "no port events are known for this core");
	else if (job->breakers > 0)
		exg_result_note(result, "breakers may add to the ports");
	print_ports(events, counts + 1, job->count, &ports);
	snprintf(result->ports, sizeof result->ports, "%s", exg_buffer_text(&ports));
}
