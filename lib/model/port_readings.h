/* port_readings.h: a row's ports column, in the units of a model. */
#ifndef EXG_MODEL_PORT_READINGS_H
#define EXG_MODEL_PORT_READINGS_H

#include "model/port_names.h"
#include "model/sample.h"

enum { EXG_MAX_PORT_KEYS = 64, EXG_MAX_PORT_KINDS = 8, EXG_MAX_BLURRED_SETS = 16 };

/* Fewer cycles than this on a port are noise. */
#define EXG_IDLE_PORT 0.1

struct exg_port_reading {
	exg_units units;
	double cycles;
	enum exg_port_evidence evidence;
};

/* Units that timing tells from all others, such as the vector pipes. */
struct exg_port_kind {
	exg_units units;
	/* Non-zero where models set the rate by the cycles, so that only the use of one of these
	 * units can be judged. */
	exg_units any_of;
};

struct exg_port_readings {
	bool inferred;
	bool unmapped;  /* the row names a busy port that the model has no resource for */
	exg_units used; /* the units that the row shows at work */
	/* The kinds that the row names and its note does not doubt. */
	struct exg_port_kind kinds[EXG_MAX_PORT_KINDS];
	/* Sets that no stream of exg-run blocks by themselves, and the set that each shows as. */
	struct {
		exg_units units, shown_as;
	} blurred[EXG_MAX_BLURRED_SETS];
	size_t kind_count, blurred_count, count;
	struct exg_port_reading items[];
};

/* A sweep has few distinct cells. A zeroed cache is empty, and serves one model. */
struct exg_ports_cache {
	struct exg_map keys;
	struct exg_port_readings **items;
	size_t count, capacity;
};

/* The readings live as long as the cache. */
const struct exg_port_readings *exg_ports_read(struct exg_ports_cache *cache,
                                               const struct exg_model *model,
                                               const struct exg_sample *sample);
void exg_ports_cache_free(struct exg_ports_cache *cache);

/* Appends the row's ports, with the hardware's names in place of a model's. */
void exg_ports_of_sample(const struct exg_model *model, const struct exg_sample *sample,
                         struct exg_buffer *out);

#endif
