/* sandbox.h: keeps a snippet's accidents inside the worker. */
#ifndef EXG_EXEC_SANDBOX_H
#define EXG_EXEC_SANDBOX_H

#include <sys/types.h>

#include "base/error.h"

/* Closes all descriptors but those, of which any may be -1, and ties the process's life to its
 * parent's. */
void exg_sandbox_detach(pid_t parent, const int *kept, size_t count);
/* Limits memory, and from then on turns every system call of a snippet into SIGSYS. */
bool exg_sandbox_seal(struct exg_error *error);

#endif
