/* warning.h: how lib tells the user of something doubtful that does not stop the work. */
#ifndef EXG_BASE_WARNING_H
#define EXG_BASE_WARNING_H

#include "base/error.h"

/* Warnings are dropped until there is a handler. exg_cli_start sets one that prints them. */
void exg_on_warning(void (*handler)(const char *text));
void exg_warn_at(struct exg_origin at, const char *text);

#endif
