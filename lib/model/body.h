/* body.h: the instructions that a row measured, from whichever columns it has. */
#ifndef EXG_MODEL_BODY_H
#define EXG_MODEL_BODY_H

#include "model/model.h"
#include "table/row.h"

struct exg_body {
	struct exg_inst *items;
	size_t count, capacity;
};

/* From the insts column, else from hex; every instruction is well formed.
 * False when neither column gives them all. */
bool exg_body_read(struct exg_body *body, struct exg_target *target, const struct exg_row *row);

/* The row's first instruction with that opcode. When the row does not give one, this makes one
 * up, with distinct registers unless the row's variant says otherwise, and returns false. */
bool exg_tested_inst(struct exg_target *target, const struct exg_row *row, unsigned opcode,
                     struct exg_inst *inst);
/* Whether the insts column has an instruction with another opcode. */
bool exg_has_other_opcodes(const struct exg_row *row, unsigned opcode);

/* What sets instructions of one opcode apart in cost, as bits. The first is for what may be a zero
 * idiom or a move onto itself. */
enum { EXG_SHAPE_SAME_SOURCES = 1 };
unsigned exg_inst_shape(const struct exg_inst *inst);

/* A load or a store may ride with its operation, and a branch with the compare before it. */
unsigned exg_fusible_uops(const struct exg_opcode_info *info);

/* Sets *cycles to llvm-mca's cycles for an iteration once its pipeline is full. Each instruction's
 * costs come from exg_model_class_of, so that a mended model is simulated as its patch would be.
 * Returns NULL, or why the body cannot be simulated, as a static sentence. */
const char *exg_simulate_pass(struct exg_model *model, const struct exg_body *body, double *cycles);

#endif
