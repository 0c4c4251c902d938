/* event.h: from an event's name to what perf_event_open takes. */
#ifndef EXG_PMU_EVENT_H
#define EXG_PMU_EVENT_H

#include <stdint.h>

#include "base/error.h"

#define EXG_EVENT_SOURCES "/sys/bus/event_source/devices"

struct exg_event {
	const char *name; /* the caller's string, for messages */
	uint32_t type;
	uint64_t config[3];
	bool exclude_user, exclude_kernel;
};

/* name is one of libpfm4's (`retired_ops`, `uops_issued:any`, `page-faults`), a raw code
 * (`r01c2`), or names a PMU of the kernel (`msr/tsc/`, `cpu/event=0xc1,umask=0/`).
 * Unless the name asks for more, only user mode counts. */
bool exg_event_encode(const char *name, struct exg_event *event, struct exg_error *error);
/* The last of those forms, with the PMUs described under `sources`. */
bool exg_event_from_sysfs(const char *sources, const char *name, struct exg_event *event,
                          struct exg_error *error);
/* An event by its numbers, counted in user mode. */
struct exg_event exg_event_numbered(const char *name, uint32_t type, uint64_t config);

bool exg_event_needs_core_pmu(const struct exg_event *event);
/* Sends a generic or raw event to the PMU of that type, as a hybrid CPU needs. */
void exg_event_route(struct exg_event *event, uint32_t pmu_type);

#endif
