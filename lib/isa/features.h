#include "isa/names.h"
