/* bare_child.h: how a forked child becomes the bare process. */
#ifndef EXG_EXEC_BARE_CHILD_H
#define EXG_EXEC_BARE_CHILD_H

#include <sys/types.h>

/* The child's descriptor for the memory that it shares with its parent. */
enum { EXG_BARE_FILE = 1 };

/* Maps the file's first bytes, which begin with the stub, gives up all system calls but the stub's,
 * and jumps there. On failure it exits, leaving errno as the control block's result. */
_Noreturn void exg_bare_child(pid_t parent, int socket, int file, size_t own_bytes);

#endif
