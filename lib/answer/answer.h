/* answer.h: why a program is slow, in its source's terms, from the rows of one captured run.
 *
 *	1.42 s of CPU on AMD Zen 3: 88 % in the program, 12 % in the kernel
 *
 *	share  cycles  where              why
 *	 61 %     212  find, table.c:48   cache misses: the load at table.c:49 waits on DRAM
 *	 24 %    11.8  keep, filter.c:17  mispredictions: the test at filter.c:19 goes either way
 *
 *	find, table.c:48: 212 cycles an iteration (195 to 230 over the run)
 *	  cache misses  171  ################  experiment  a 256 MiB set, each load waiting ...
 */
#ifndef EXG_ANSWER_ANSWER_H
#define EXG_ANSWER_ANSWER_H

#include "cause/cause.h"
#include "view/view.h"

/* A hot loop, or a function's time outside any loop. */
struct exg_hot_spot {
	const struct exg_row *row;
	struct exg_cause_parts parts; /* none if no time is known */
};

/* A run's hot spots, hottest first. Push them with EXG_PUSH; the rows must outlive the list. */
struct exg_hot_spots {
	struct exg_hot_spot *items;
	size_t count, capacity;
};

/* Whether the row comes from a whole run, as exg-capture writes them. */
bool exg_is_hot_spot(const struct exg_row *row);

/* As text that fits a screen unless `full` is set, or as a page, by the sink's format. With an
 * earlier run, which may be NULL, the comparison comes first. */
void exg_answer_write(const struct exg_sink *to, const struct exg_hot_spots *run,
                      const struct exg_hot_spots *earlier, bool full);

struct exg_speedup {
	double factor;       /* the earlier CPU time over this one; NAN if it has no counterpart */
	const char *verdict; /* "faster", "slower", "no change" within the noise, or "new" */
};

/* Of the source loop that holds the row; of the whole run for NULL. */
struct exg_speedup exg_speedup_of(const struct exg_hot_spots *run,
                                  const struct exg_hot_spots *earlier, const struct exg_row *row);

#endif
