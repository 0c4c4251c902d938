/* latency.h: the model's latency from one operand of an instruction to another. */
#ifndef EXG_MODEL_LATENCY_H
#define EXG_MODEL_LATENCY_H

#include "model/model.h"

/* Reads and writes are numbered as llvm-mca numbers them: the explicit operands of their kind,
 * then the implicit ones. */
enum { EXG_NO_OPERAND = -1 };

struct exg_pair {
	int latency;    /* the write's latency less the read's advance; never negative */
	int advance;    /* how much later than the others the model reads the source */
	bool own_write; /* false when the class has no write for the destination: its longest stands
	                   in */
};

struct exg_pair exg_pair_latency(const struct exg_class *class, int read, int write);

/* From the slowest operand to the first result. */
int exg_helper_latency(const struct exg_class *class, const struct exg_inst *helper);

/* What the src and dst columns name, or EXG_NO_OPERAND for one that LLVM does not list.
 * by_index says that `addr` means the index register. */
int exg_read_named(const struct exg_opcode_info *info, const char *name, bool by_index);
int exg_write_named(const struct exg_opcode_info *info, const char *name);

/* llvm-mca's Latency and Bypass Latency columns. */
int exg_info_latency(const struct exg_class *class);
int exg_bypass_latency(const struct exg_class *class);

#endif
