/* counter.h: the counter column, read and written. It lets a body that ends in its loop's branch
 * run as that loop, for as many passes as are wanted. */
#ifndef EXG_JOB_COUNTER_H
#define EXG_JOB_COUNTER_H

#include "base/base.h"

enum { EXG_NO_BOUND = -1 };

/* The loop makes n passes if at its start moving + n * step == bound + offset. */
struct exg_own_counter {
	unsigned moving; /* a general register's number */
	int64_t step;    /* 0 when there is no counter */
	int bound;       /* a register's number, or EXG_NO_BOUND for the value 0 */
	int64_t offset;
	uint8_t condition; /* of the branch, as it is encoded; not in the cell */
};

void exg_counter_add(struct exg_buffer *cell, const struct exg_own_counter *counter);
bool exg_counter_read(struct exg_own_counter *counter, const char *cell, struct exg_error *error);

#endif
