#include "llvm/object.h"
