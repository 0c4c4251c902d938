/* cores.h: which logical CPUs may measure. */
#ifndef EXG_EXEC_CORES_H
#define EXG_EXEC_CORES_H

#include <stddef.h>

#include "base/error.h"

#define EXG_CPU_DIRECTORY "/sys/devices/system/cpu"

struct exg_cores {
	unsigned *items;
	size_t count, capacity;
	size_t current; /* the position of the one in use */
};

/* Those that this process may run on. With a list such as "0,2-3", just these; without one, not the
 * efficiency cores of a hybrid CPU, unless there are no others. */
bool exg_cores_allowed(struct exg_cores *cores, const char *list, struct exg_error *error);
/* Keeps one logical CPU of each physical core. `directory` is laid out as EXG_CPU_DIRECTORY. */
void exg_cores_drop_siblings(struct exg_cores *cores, const char *directory);
/* Every `workers`th core, from the one numbered `worker` on. */
struct exg_cores exg_cores_share(const struct exg_cores *cores, size_t worker, size_t workers);

/* Drops those of another kind than the first, and pins the process to the one that it is on, or
 * else to the first. */
bool exg_cores_settle(struct exg_cores *cores, struct exg_error *error);
/* Pins it to the next one, if there is another. */
void exg_cores_move_on(struct exg_cores *cores);
void exg_cores_free(struct exg_cores *cores);

#endif
