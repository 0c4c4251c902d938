/* annotation.h: the comments that mean something. */
#ifndef EXG_SNIPPET_ANNOTATION_H
#define EXG_SNIPPET_ANNOTATION_H

#include <stddef.h>

#include "base/error.h"

enum exg_annotation {
	EXG_PLAIN_COMMENT,
	EXG_MISTYPED,
	EXG_HEADER,
	EXG_EXACT,
	EXG_REGION_BEGIN,
	EXG_REGION_END,
	/* From here on, those that set a snippet up. */
	EXG_DEFREG,
	EXG_FILL,
	EXG_RANDOM,
	EXG_LIVEIN,
	EXG_MEM_DEF,
	EXG_MEM_MAP,
	EXG_ADDRESS,
	EXG_LOOP_REGISTER,
	EXG_HELPER,
	EXG_CUT,
	EXG_REST,
	EXG_ANNOTATION_COUNT,
};

/* What a comment, marker and all, is. *rest is where its arguments start, or a mistyped name. */
enum exg_annotation exg_annotation_of(const char *comment, const char **rest);
const char *exg_annotation_name(enum exg_annotation annotation);
/* Fails with the names nearest to the first word of text. */
bool exg_annotation_mistyped(const char *text, struct exg_origin at, struct exg_error *error);

#endif
