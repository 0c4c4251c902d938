#include "model/body.h"
