/* mode.h: the three things that exg measures. */
#ifndef EXG_BASE_MODE_H
#define EXG_BASE_MODE_H

#include "base/error.h"

enum exg_mode { EXG_LATENCY, EXG_INVERSE_THROUGHPUT, EXG_UOPS, EXG_MODE_COUNT };

#define EXG_ALL_MODES ((1u << EXG_MODE_COUNT) - 1)

const char *exg_mode_name(enum exg_mode mode);
/* Any letter case; "throughput" is a synonym. The error suggests the nearest name. */
bool exg_mode_parse(const char *name, enum exg_mode *mode, struct exg_error *error);
/* Adds a comma-separated list to a set that has bit 1 << mode for each member. */
bool exg_modes_parse(const char *list, unsigned *modes, struct exg_error *error);

#endif
