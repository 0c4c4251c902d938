/* thresholds.h: every figure that decides an inferred count or port, with its unit and what it
 * rests on. A cost is in slots, or in a stream's instructions, for each instruction under test. The
 * figures are those with which Zen 3 and Skylake match their published µops (make accuracy). */
#ifndef EXG_PORTS_THRESHOLDS_H
#define EXG_PORTS_THRESHOLDS_H

/* Mixes */

/* Instructions. Two copies of a longer mix would overflow the µop cache. */
#define EXG_LONGEST_MIX 1100
/* Cycles for each instruction. A slower body is cut to the fewest instructions below, if that
 * leaves it as fast, so that its mixes stay short. */
#define EXG_SLOW_BODY_CYCLES 2.5
#define EXG_FEWEST_TESTED 4
/* Share of a mix's time. The clock's error, and a mispredicted exit from the loop. */
#define EXG_MIX_ERROR 0.004
/* Cycles in a sample for each instruction of the stream that goes with one under test: a clock's
 * step of 30 cycles then adds an eighth to a cost. */
#define EXG_CYCLES_PER_STREAM_INSTRUCTION 240
/* How far a cost may lie from a whole number and still be taken for it. */
#define EXG_WHOLE_SLACK 0.3
/* Timings of one mix that may meet another thread before the attempt is given up. */
#define EXG_MIX_TRIES 4
/* Share by which a stream may outrun its ports, or the filler miss a whole width. */
#define EXG_RATE_SLACK 0.04
/* Share by which a stream may fall short of its ports, since no scheduler is ideal. */
#define EXG_SLOW_STREAM_SLACK 0.1
/* Rounds of the check that a stream must fail before it is dropped. */
#define EXG_CHECK_ROUNDS 3

/* Slots */

/* The padding alone takes this many times as long as the body alone. */
#define EXG_PADDING_HEADROOM 1.2
/* Fillers for each instruction. Beyond this, a slight stall looks like one more slot. */
#define EXG_SHORT_PADDING 30
/* Slots. Longer microcode holds up dispatch until every stream runs dry; its count is a loose
 * bound, and its ports cannot be seen. */
#define EXG_LONG_MICROCODE 12
/* Share by which such a bound varies from run to run. */
#define EXG_BOUND_SPREAD 0.05
/* Instructions a cycle. A filler that is faster is being fused. */
#define EXG_WIDEST_CORE 10

/* Pressure on a set of ports */

/* Share by which the time of the body alone may be too low. */
#define EXG_SOLO_ERROR 0.05
/* Stream instructions for each one under test, beyond which a longer stream only blurs the cost. */
#define EXG_LONG_STREAM 24
/* A cost is surely not 0 above this many of its errors; a timing that is badly off is off by three
 * times as many. */
#define EXG_SURE_ERRORS 5
/* How far a cost may fall short of a whole number of µops, at the least and at the most. A µop that
 * is bound to a port early costs a stream that it could have avoided up to 0.75. */
#define EXG_LEAST_SHORTFALL 0.15
#define EXG_MOST_SHORTFALL 0.4

/* Holds */

/* A body that takes this many times as long as its ports and slots need may hold a port for longer
 * than its µops show, so its holds are timed. */
#define EXG_UNEXPLAINED_TIME 1.25

#endif
