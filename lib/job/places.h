/* places.h: the cells of a captured row that name places in the source.
 *
 *	samples   4011d0,0.96,find,/src/my%20table.c,49,movq%20(%25rax)%2C%20%25rax ...
 *	caller    main,/src/main.c,12
 *	callees   memcpy,0.40 ...
 */
#ifndef EXG_JOB_PLACES_H
#define EXG_JOB_PLACES_H

#include <limits.h>

#include "job/cell.h"

struct exg_source_place {
	char function[1024], file[PATH_MAX]; /* either may be empty */
	unsigned line;                      /* or 0 */
};

struct exg_sampled_instruction {
	uint64_t address;
	double share; /* of the row's time */
	struct exg_source_place place;
	char text[128];
};

/* Each takes its part off the front of the word or the cell. What is too long is cut. */
void exg_span_text(struct exg_span *word, char separator, char *text, size_t size);
void exg_span_place(struct exg_span *word, struct exg_source_place *place);
bool exg_next_sampled_instruction(const char **cell, struct exg_sampled_instruction *instruction);

#endif
