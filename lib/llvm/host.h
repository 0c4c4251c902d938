/* host.h: LLVM's view of the machine that runs the tool. Links no target. */
#ifndef EXG_LLVM_HOST_H
#define EXG_LLVM_HOST_H

#include "base/base.h"

__BEGIN_DECLS

/* LLVM's name for this CPU, corrected where it stands for another type of core. */
const char *exg_host_cpu(void);
const char *exg_host_triple(void);
/* "+avx2,-avx512f,...", as CPUID and the kernel allow. */
const char *exg_host_features(void);
bool exg_host_has_feature(const char *name);

__END_DECLS

#endif
