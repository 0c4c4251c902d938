/* mca.h: LLVM's pipeline simulator, the library behind llvm-mca. */
#ifndef EXG_LLVM_MCA_H
#define EXG_LLVM_MCA_H

#include "llvm/sched.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A well-formed instruction, and the costs that stand in for those of the CPU's own tables. */
struct exg_mca_inst {
	const struct exg_inst *inst;
	const struct exg_sched_class *costs;
};

/* Runs that many passes through the target's pipeline, with llvm-mca's default options, and sets
 * finished[i] to the cycle in which pass i retired. False when LLVM refuses an instruction, or
 * their costs overflow its 16-bit indices. */
bool exg_mca_run(struct exg_target *target, const struct exg_mca_inst *insts, size_t count,
                 unsigned issue_width, unsigned *finished, size_t passes);

#ifdef __cplusplus
}
#endif

#endif
