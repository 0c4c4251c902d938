#include "job/setup.h"
