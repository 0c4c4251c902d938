/* values.h: the initial values of registers, and the regs column that carries them. */
#ifndef EXG_SNIPPET_VALUES_H
#define EXG_SNIPPET_VALUES_H

#include "job/registers.h"

/* A zeroed set defines no register. */
struct exg_initial_values {
	bool defined[EXG_SLOT_COUNT];
	struct exg_register_value slots[EXG_SLOT_COUNT];
};

/* Registers go by LLVM's names, in any letter case, with or without a %. */
bool exg_initial_values_check_name(const char *name, struct exg_error *error);
/* As DEFREG: a vector is sign-extended from the width written, any other zero-extended. */
bool exg_initial_values_define(struct exg_initial_values *values, const char *name, const char *hex,
                               struct exg_error *error);
/* As EXG-FILL: the whole register holds the value again and again. */
bool exg_initial_values_fill(struct exg_initial_values *values, const char *name, const char *hex,
                             struct exg_error *error);
void exg_initial_values_set(struct exg_initial_values *values, unsigned slot,
                            const uint8_t bytes[EXG_SLOT_BYTES]);
/* One bit for each general, vector and mask register that is defined. */
uint64_t exg_initial_values_defined(const struct exg_initial_values *values);
void exg_initial_values_write(const struct exg_initial_values *values, struct exg_buffer *out);

/* The digits of a hex number, past any 0x; NULL, with the error, for anything else. */
const char *exg_hex_digits(const char *hex, struct exg_error *error);

#endif
