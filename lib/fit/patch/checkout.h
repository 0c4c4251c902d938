/* checkout.h: the x86 target's TableGen files in a checkout of LLVM. */
#ifndef EXG_FIT_PATCH_CHECKOUT_H
#define EXG_FIT_PATCH_CHECKOUT_H

#include "base/buffer.h"
#include "llvm/tablegen.h"

struct exg_checkout {
	const char *dir;
	const char *target; /* the directory of X86.td, relative to dir */
	struct exg_buffer target_path, include_path, main_path, main_text;
};

/* dir is llvm-project, or its llvm directory. Fails on another release than exg was built with.
 * Close it in either case. */
bool exg_checkout_open(struct exg_checkout *checkout, const char *dir, struct exg_error *error);
void exg_checkout_close(struct exg_checkout *checkout);

/* Resolves X86.td. Unless name is NULL, text stands in for the included file of that name. */
struct exg_td *exg_checkout_parse(const struct exg_checkout *checkout, const char *name,
                                  const char *text, struct exg_error *error);

#endif
