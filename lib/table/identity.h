#include "table/row.h"
