#include "snippet/snippet.h"
