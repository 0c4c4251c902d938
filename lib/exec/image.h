/* image.h: from a setup to the register image that the harness loads. */
#ifndef EXG_EXEC_IMAGE_H
#define EXG_EXEC_IMAGE_H

#include "exec/address_space.h"
#include "exec/harness.h"
#include "job/setup.h"

enum {
	EXG_VALUE_SETS = 7,
	EXG_RFLAGS_DIRECTION = 0x400,
	/* The sticky flags, in MXCSR and in the x87 status word alike. */
	EXG_FP_INVALID = 1,
	EXG_FP_DENORMAL = 2,
	EXG_FP_ZERO_DIVIDE = 4,
	EXG_FP_OVERFLOW = 8,
	EXG_FP_UNDERFLOW = 16,
	EXG_FP_FLAGS = 63,
	EXG_X87_STACK_FAULT = 64,
};

/* What stands in for the values that a setup does not give. */
struct exg_defaults {
	unsigned value_set; /* the first suits most code */
	unsigned x87_depth;
	bool flush_denormals;
	enum exg_data data;
	/* Where that data goes, instead of pointers: a bit for each general register, and memory.
	 */
	uint32_t data_registers;
	bool data_memory;
};

/* Call once. Returns the EXG_HOST_ bits of this machine. */
unsigned exg_image_init(void);
void exg_image_load(struct exg_frame *frame, const struct exg_setup *setup,
                    struct exg_defaults defaults);
uint32_t exg_image_mxcsr(const struct exg_frame *frame);
struct exg_background exg_image_memory(struct exg_defaults defaults);

#endif
