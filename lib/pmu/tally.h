#include "pmu/pmu.h"
