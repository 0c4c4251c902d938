/* limits.h: the limits on assembly input; exg(5) states them. */
#ifndef EXG_SNIPPET_LIMITS_H
#define EXG_SNIPPET_LIMITS_H

enum {
	/* A hand-written file, or the text under one EXG-SNIPPET line. */
	EXG_MAX_SOURCE_BYTES = 64 << 20,
	EXG_MAX_SOURCE_LINES = 2000000,
	EXG_MAX_SOURCE_INSTRUCTIONS = 250000,

	/* One snippet. */
	EXG_MAX_CODE_BYTES = 256 << 10,
	EXG_MAX_MEMORY_BYTES = 1 << 30, /* one MEM-DEF block */
	EXG_MAX_MEMORY_TEXT = 4 << 20,  /* the memory column */
	EXG_MAX_ANNOTATIONS = 10000,
};

#endif
