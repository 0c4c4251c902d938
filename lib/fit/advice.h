#include "fit/findings.h"
