#include "model/verdict.h"
