/* branches.h: how hard a list of basic blocks is on a branch predictor. A flip is a branch going
 * another way than it did the last time. */
#ifndef EXG_CAPTURE_BRANCHES_H
#define EXG_CAPTURE_BRANCHES_H

#include "capture/translator.h"

/* The best of today's predictors learn a few tens of thousands. */
enum { EXG_MOST_LEARNABLE_FLIPS = 100000 };

/* numbers[count] must be there too: it is where the last block went. */
uint64_t exg_count_flips(const struct exg_translator *translator, const uint32_t *numbers,
                         size_t count);
/* Whether replaying the first `count` of `length` blocks, again and again, would teach a predictor
 * what the program does not teach it. */
bool exg_replay_would_teach(const struct exg_translator *translator, const uint32_t *numbers,
                            size_t count, size_t length);

#endif
