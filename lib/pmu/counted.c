#include "pmu/counted.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"

/* A port's count below this is the loop's, or a replay's. */
#define SMALLEST_SHARE 0.02

_Static_assert(1 + EXG_CATALOG_PORTS <= EXG_MOST_EVENTS, "a timing holds a catalog's events");

struct exg_counters *exg_counted_open(const struct exg_catalog *catalog, struct exg_error *error)
{
	struct exg_event events[1 + EXG_CATALOG_PORTS] = {exg_catalog_encode(&catalog->uops)};
	size_t ports = exg_catalog_port_count(catalog);

	for (size_t i = 0; i < ports; i++)
		events[1 + i] = exg_catalog_encode(&catalog->ports[i]);
	return exg_counters_open(events, 1 + ports, true, error);
}

bool exg_counted_plausible(const struct exg_catalog *catalog, const struct exg_timing *counts,
                           unsigned loads)
{
	double on_ports = 0;

	for (size_t i = 0; i < exg_catalog_port_count(catalog); i++)
		on_ports += counts->events[1 + i];
	return fabs(counts->events[0] / loads - 1) < 0.2 && on_ports / loads > 0.8;
}

static void print_ports(const struct exg_catalog *catalog, const double *events, unsigned count,
                        struct exg_buffer *text)
{
	enum { MOST_NAMES = 3 * EXG_CATALOG_PORTS };
	struct exg_map names = {0};
	double sums[MOST_NAMES] = {0};

	for (size_t i = 0; i < exg_catalog_port_count(catalog); i++) {
		for (const char *name = catalog->ports[i].ports; *name;) {
			size_t length = strcspn(name, " ");

			sums[exg_map_add(&names, name, length)] += events[i] / count;
			name += length + (name[length] == ' ');
		}
	}
	for (size_t i = 0; i < names.count; i++) {
		if (sums[i] >= SMALLEST_SHARE) {
			exg_buffer_separate(text, " ");
			exg_buffer_printf(text, "%s=%g", names.items[i].bytes,
			                  round(sums[i] * 100) / 100);
		}
	}
	exg_map_free(&names);
}

void exg_counted_result(const struct exg_catalog *catalog, const struct exg_job *job,
                        const struct exg_timing *counts, struct exg_result *result)
{
	struct exg_buffer ports = {0};

	result->value = fmax(0, counts->events[0] - job->breakers) / job->count;
	result->spread = counts->event_spreads[0] / job->count;
	result->upper = job->upper;
	result->outcome = counts->settled ? EXG_OUTCOME_OK : EXG_OUTCOME_UNSETTLED;
	print_ports(catalog, counts->events + 1, job->count, &ports);
	snprintf(result->ports, sizeof result->ports, "%s", exg_buffer_text(&ports));
	exg_buffer_free(&ports);
}
