#include "model/judge.h"
