#include "job/columns.h"
