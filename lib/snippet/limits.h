/* limits.h: the limits on a file; job/limits.h has those on a snippet. exg(5) states both. */
#ifndef EXG_SNIPPET_LIMITS_H
#define EXG_SNIPPET_LIMITS_H

enum {
	/* A hand-written file, or the text under one EXG-SNIPPET line. */
	EXG_MAX_SOURCE_BYTES = 64 << 20,
	EXG_MAX_SOURCE_LINES = 2000000,
	EXG_MAX_SOURCE_INSTRUCTIONS = 250000,
	EXG_MAX_ANNOTATIONS = 10000,

	EXG_MAX_BINARY_BYTES = 1 << 30,
};

#endif
