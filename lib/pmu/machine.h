#include "pmu/pmu.h"
#define EXG_EFFICIENCY_CPUS "gracemont sierraforest grandridge clearwaterforest"
