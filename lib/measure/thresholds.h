/* thresholds.h: every figure that decides a measured value or its status, with its unit and what it
 * rests on. A "share" is a fraction of the value concerned. Traces are those of tests/traces. */
#ifndef EXG_MEASURE_THRESHOLDS_H
#define EXG_MEASURE_THRESHOLDS_H

/* The clock */

/* Cycles by which a sample's long run exceeds its short one. Zen's time-stamp counter moves in
 * steps of about 30 cycles. */
#define EXG_SAMPLE_CYCLES 6000
/* Share. One such step. No spread is smaller, and sampling stops when the standard error is. */
#define EXG_CLOCK_ERROR 0.005
/* Cycles by which the two runs' own costs may differ: one mispredicted exit from the loop. It
 * matters where a body walks through memory, and so gets few passes. */
#define EXG_UNCANCELLED_CYCLES 15
/* Share. Two timings of one thing agree within this: three clock errors. */
#define EXG_AGREEMENT (3 * EXG_CLOCK_ERROR)
/* Cycles of the chain that calibrates the clock, and of the stream that watches for another thread.
 * Each keeps a step of the clock near 1 % of a reading. */
#define EXG_CHAIN_CYCLES 4320
#define EXG_STREAM_CYCLES 2400
/* Cycles: the step of the clock for which those lengths hold. They follow the host's step, between
 * a half and twice. The chain never shrinks: on Skylake a probe takes 35 cycles more for spells at
 * a time, and the chain's error is in every value. */
#define EXG_USUAL_CLOCK_STEP 30

/* Another thread on the core */

/* Share. The stream may fall this far short of the core's width: its own and the chain's steps of
 * the clock. A busy sibling takes 15 to 50 % (trace skylake/busy-sibling). */
#define EXG_WIDTH_SLACK 0.045
/* Share. It may exceed the width by this much: a step of the clock in each, and in the overhead. */
#define EXG_WIDTH_EXCESS 0.03
/* Readings. A busy sibling pauses for a few readings at a time (trace skylake/busy-sibling). So
 * after nothing but noise, this many quiet ones in a row are needed; and after no noise, one. */
#define EXG_LONGEST_STREAK 16
/* Readings over which past noise fades from that rule. */
#define EXG_NOISE_MEMORY 32
/* The ceiling is the rate of the eighth best streak among this many readings: 0.3 ms of 5. */
#define EXG_CEILING_STREAKS 8
#define EXG_WINDOW_READINGS 2048
/* Share of a listed width. A ceiling above this is no sibling's doing, since those take more. */
#define EXG_PLAUSIBLE_WIDTH 0.9
/* Seconds for which a ceiling must stand: to become an unlisted core's first width; to overrule a
 * lower one; and for any change that could be a mistake. */
#define EXG_WIDTH_STUDY_SECONDS 0.015
#define EXG_WIDTH_RISE_SECONDS 0.1
#define EXG_WIDTH_DOUBT_SECONDS 1.0
/* Seconds of waiting before trying another core: ten times what moving costs. */
#define EXG_MOVE_ON_SECONDS 0.001
/* Seconds of waiting that a second of undisturbed measuring earns a long run. A core that is quiet
 * for a twentieth of the time is thus waited for, however long the run. */
#define EXG_PATIENCE_EARNED 20
/* Rows. With so many, a run is long: it waits longer, and ends if that is in vain. */
#define EXG_LONG_RUN_ROWS 1000

/* Hindrances */

/* Bytes a cycle. Code with fewer was never throttled on Zen 3. */
#define EXG_DENSE_BYTES_PER_CYCLE 3.5
/* Share by which a probe may be slow: a step of the clock is 4 % of the shortest. */
#define EXG_HINDRANCE_SLACK 0.08
/* Passes of a probe that prove a core capable of its nominal speed. A slow chain can fake a few. */
#define EXG_PROVING_PASSES 16
/* Times that one timing is begun again after a hindrance. */
#define EXG_MOST_HINDERED_ROUNDS 3

/* Samples */

#define EXG_FEWEST_SAMPLES 3     /* the fewest among which one can be outvoted */
#define EXG_SAMPLES_FOR_A_MEAN 8 /* when no three of them are free of stalls */
#define EXG_MOST_SAMPLES 24
#define EXG_SAMPLES_TO_LOSE 2 /* that show code to be no faster than it was asked to be */
/* Samples share their readings of the gauge below this share of noisy ones, about one in the last
 * forty, and if their long runs take fewer cycles than this. */
#define EXG_CALM_NOISE 0.01
#define EXG_BRIEF_RUN_CYCLES 15000
/* Samples that were void, or that ended on a shared core. Then the timing is given up. */
#define EXG_MOST_SPOILT_SAMPLES 40
/* Seconds after which a slow body gets no more than the fewest samples. */
#define EXG_SAMPLING_SECONDS 0.004
/* Seconds. After a sample this long, the clock's rate has moved and the probes are out of the µop
 * cache, which is no sign of another thread. */
#define EXG_LONG_SAMPLE_SECONDS 0.00005
/* Share of a run. A thread that was off its core for longer gave a void sample (trace
 * skylake/descheduled). Reading the two clocks that show it takes a microsecond or two. */
#define EXG_MOST_ABSENCE 0.02

/* Attempts */

/* Seconds between two attempts at a row, so that one disturbance does not cover both. */
#define EXG_ATTEMPT_GAP_SECONDS 0.0005
/* Attempts: for any row; for code that touches memory; after samples or attempts have disagreed;
 * and at the most. Hand-written code gets up to two more. With these, two sweeps agree on more than
 * 99.5 % of their rows (make accuracy). */
#define EXG_PLAIN_ATTEMPTS 2
#define EXG_MEMORY_ATTEMPTS 3
#define EXG_DOUBTFUL_ATTEMPTS 6
#define EXG_MOST_ATTEMPTS 10
/* Attempts that were void or met another thread, before the row may be given up. */
#define EXG_MOST_SPOILT_ATTEMPTS 12
/* Seconds for which such a row is still tried, so that code which upsets the gauge by itself leaves
 * some of the wait for other rows. */
#define EXG_SPOILT_ROW_SECONDS 5.0
/* Attempts by which one inference must lead all others. One that is nowhere borderline rests on
 * timings that already confirm each other; with these leads, two sweeps differ in under 0.3 % of
 * their counts and ports (make accuracy). */
#define EXG_PLAIN_LEAD 1
#define EXG_DOUBTFUL_LEAD 4
/* Cycles. A memory form slower than this is microcode, such as a gather, and has several speeds. */
#define EXG_MICROCODE_CYCLES 16
/* Share. Attempts whose samples did not agree must be this close to confirm each other. */
#define EXG_LOOSE_AGREEMENT (2 * EXG_AGREEMENT)
/* Share. A wider spread makes a row noisy: the value would say too little. */
#define EXG_WIDEST_SPREAD 0.3
/* The value's unit: what the last printed digit of a value near 0 is worth. */
#define EXG_SMALLEST_GAP 0.004

/* Bounds */

/* Cycles. A smaller difference between two latencies means nothing. */
#define EXG_LATENCY_SLACK 0.1
/* What cutting a chain must save for the chain to have set the pace: most of a cycle, and a share
 * of the pass well above EXG_LOOSE_AGREEMENT. */
#define EXG_CLEAR_GAIN_CYCLES 0.7
#define EXG_CLEAR_GAIN 0.08
/* Cycles a link. Only a chain of eliminated moves, which adds no latency, is faster. */
#define EXG_ELIMINATED_CYCLES 0.75
/* Cycles that a breaker takes at the most, as one of three a cycle; and the share of a pass below
 * which breakers do not make a throughput an upper bound. */
#define EXG_BREAKER_CYCLES (1.0 / 3)
#define EXG_NEGLIGIBLE 0.03
/* Cycles. Between these, a latency is also timed among NOPs: a shorter chain has no room for them,
 * and a longer pass would overflow the µop cache. */
#define EXG_SHORTEST_PADDED_CHAIN 1.5
#define EXG_LONGEST_PADDED_PASS 200
/* Share of the dispatch slots. Code with fewer instructions does not need the full width. */
#define EXG_SPARSE_SHARE 0.4
/* Cycles. No core takes longer to fetch and decode an instruction that needs no microcode. */
#define EXG_SLOWEST_FETCH_CYCLES 4

/* Share by which other data, or a second speed, must differ from a value to give the row a range.
 */
#define EXG_RANGE_EFFECT 0.10

#endif
