#include "fit/fit.h"
#define exg_lessons exg_fit_input
#define exg_lessons_read exg_fit_input_read
#define exg_lessons_free exg_fit_input_free
