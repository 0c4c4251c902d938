#include "snippet/dialect.h"
