#include "llvm/sched.h"
