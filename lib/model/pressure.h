#include "sim/pressure.h"
