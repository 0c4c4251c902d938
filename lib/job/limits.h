/* limits.h: how much one row may ask for; exg(5) states these. */
#ifndef EXG_JOB_LIMITS_H
#define EXG_JOB_LIMITS_H

enum {
	EXG_JOB_CODE_BYTES = 256 << 10, /* in hex, and in each other cell of code */
	EXG_JOB_FILL_BYTES = 1 << 30,   /* one block of the memory column */
	EXG_JOB_MEMORY_TEXT = 4 << 20,  /* the whole memory cell */
	EXG_JOB_HELPERS = 64,
	EXG_JOB_INSTRUCTIONS = 1 << 24, /* in count, breakers, and a helper's links and times */
};

#endif
