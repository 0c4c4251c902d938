/* builders.h: each of these writes an opcode's snippets for one mode. */
#ifndef EXG_GEN_BUILDERS_H
#define EXG_GEN_BUILDERS_H

#include "gen/output.h"

/* One chain for each source and destination. */
void exg_build_latency(const struct exg_tested *tested, const struct exg_variant *variant,
                       struct exg_output *output);
/* Independent copies, for inverse throughput and µops. */
void exg_build_copies(const struct exg_tested *tested, const struct exg_variant *variant,
                      enum exg_mode mode, struct exg_output *output);

/* LLVM's descriptions do not show the x87 stack or where a branch goes, so these opcodes have
 * builders of their own. Each returns false for an opcode that is not its kind. */
bool exg_build_x87(const struct exg_tested *tested, enum exg_mode mode, struct exg_output *output);
bool exg_build_branch(const struct exg_tested *tested, enum exg_mode mode,
                      struct exg_output *output);

#endif
