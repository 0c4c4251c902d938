/* machine.h: what the kernel says of this machine's PMUs. `sources` is EXG_EVENT_SOURCES, or a
 * directory laid out like it. */
#ifndef EXG_PMU_MACHINE_H
#define EXG_PMU_MACHINE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum exg_core_kind { EXG_CORE_ONLY_KIND, EXG_CORE_PERFORMANCE, EXG_CORE_EFFICIENCY };

/* LLVM's names for CPUs that have efficiency cores alone. */
#define EXG_EFFICIENCY_CPUS "gracemont sierraforest grandridge clearwaterforest"

struct exg_core {
	enum exg_core_kind kind;
	uint32_t pmu_type; /* for the two kinds of a hybrid CPU */
};

/* The first line of a file in /proc or /sys, trimmed. False when it cannot be read. */
bool exg_read_setting(char *text, size_t size, const char *path_format, ...) EXG_PRINTF(3, 4);
/* Whether a list such as "0-3,8" holds that CPU. */
bool exg_cpu_listed(const char *list, unsigned cpu);

bool exg_pmu_type(const char *sources, const char *pmu, uint32_t *type);
struct exg_core exg_core_of(const char *sources, unsigned cpu);
struct exg_core exg_this_core(void);

/* What decides whether counters can be had. */
struct exg_access {
	bool has_paranoid; /* false when the kernel lacks perf events */
	int paranoid;
	bool has_core_pmu, is_guest;
};

struct exg_access exg_this_access(void);
/* Why perf_event_open failed with that errno, and what to do. */
const char *exg_explain_refusal(int cause, struct exg_access access, bool needs_core_pmu);

#endif
