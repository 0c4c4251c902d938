/* private.h: what the files of lib/cpu share. */
#ifndef EXG_CPU_PRIVATE_H
#define EXG_CPU_PRIVATE_H

#include "cpu/cpu.h"

extern const struct exg_cpu exg_unlisted_cpu, exg_hybrid_efficiency_core;
extern const struct exg_cpu_events exg_sandy_bridge_events, exg_haswell_events, exg_skylake_events,
	exg_ice_lake_events, exg_golden_cove_events, exg_lion_cove_events, exg_efficiency_events,
	exg_zen1_events, exg_zen2_events, exg_zen3_events, exg_zen4_events;

#endif
