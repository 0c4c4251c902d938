/* class.h: a scheduling class from LLVM's tables. model.h has the rest of what class.c offers. */
#ifndef EXG_MODEL_CLASS_H
#define EXG_MODEL_CLASS_H

#include "model/model.h"

/* Leaves the identity to the caller. */
struct exg_class *exg_class_read(const struct exg_model *model, unsigned id);

#endif
