/* launch.h: starts a program as a traced child. */
#ifndef EXG_CAPTURE_LAUNCH_H
#define EXG_CAPTURE_LAUNCH_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"

/* The program gets our stdin, and our stderr for its stdout too. It and all that it starts are
 * seized, and die with us. Blocks SIGCHLD and the signals that ask us to end, and puts them in
 * *awaited. Returns the process, or 0. */
pid_t exg_launch(char *const *command, sigset_t *awaited, struct exg_error *error);

#endif
