/* profile.h: what the samples and traces of a run add up to.
 *
 * Samples give each instruction its time. Traces give the loops, and each loop's claims on
 * instructions. A window is the CPU time between two stops of a thread; the iterations in it come
 * from a counter of the loop's (odometer.c), or by finding both stops in a trace (lookup.c). */
#ifndef EXG_CAPTURE_PROFILE_H
#define EXG_CAPTURE_PROFILE_H

#include "capture/capture.h"
#include "capture/process.h"
#include "capture/trace.h"

enum { EXG_RED_ZONE = 128, EXG_STACK_WORDS = 512 };
enum { EXG_REGION_BYTES = 1024 }; /* of code whose samples are counted together */

/* A sample, with the top of its stack. */
struct exg_stop {
	struct exg_thread_sample sample;
	size_t location;
	uint32_t stack[EXG_STACK_WORDS];
	uint64_t bytes_read; /* from files, by the thread so far */
};

/* code.c: a location is an instruction, the same in every process that runs its file. Locations,
 * claims and loops refer to each other by their numbers, and number 0 is none. */

struct exg_location {
	size_t module;
	uint64_t linked; /* its address as objdump shows it */
	uint8_t bytes[EXG_MAX_INST_BYTES];
	size_t previous; /* what was seen to run before it */
	size_t first_claim, loop_of_top;
	struct exg_source_line *source; /* once it has been asked for */
	double seconds, runs;           /* in all samples, and in all mixes */
};

struct exg_module {
	char *path; /* or the kernel's name for memory without a file */
	bool is_program, is_secret;
	bool is_vdso; /* the kernel's library, which reads the clock; a copy cannot run it */
};

struct exg_code_map {
	const char *wanted;
	struct exg_map location_numbers, module_numbers, image_numbers;
	EXG_LIST(struct exg_location) locations;
	EXG_LIST(struct exg_module) modules;
	EXG_LIST(struct exg_mappings) images;
};

struct exg_source_line {
	struct exg_buffer function, file; /* the innermost that is not in a library's header */
	unsigned line, depth;             /* the second counts the functions inlined there */
	struct exg_buffer symbol;         /* the function that holds them all; else FILE@START */
	bool is_named, is_wanted;
};

/* `wanted` is a function's name, or NULL for any. */
void exg_code_start(struct exg_code_map *code, const char *wanted);
size_t exg_code_locate(struct exg_code_map *code, const struct exg_thread_sample *sample,
                       uint64_t address);
/* The next return address on the stack, from that word on; or 0. It may be a stale one. */
uint64_t exg_code_next_return(struct exg_code_map *code, const struct exg_stop *stop, size_t *word);
const struct exg_module *exg_module_at(const struct exg_code_map *code, size_t location);
bool exg_is_repeated_at(const struct exg_code_map *code, size_t location);
/* Its address in that image; the linked one if it does not lie there. */
uint64_t exg_code_address(const struct exg_code_map *code, size_t location, uint64_t image);
const struct exg_source_line *exg_code_source(struct exg_code_map *code, size_t location);

/* odometer.c: a gauge is 32 bits of a thread's state, and an odometer is one or two gauges that
 * advance with a loop's iterations. */

enum { EXG_STACK_GAUGES = 160, EXG_MOST_RESTLESS = 128 };
/* Gauges are numbered: registers, words of the stack from the red zone up, and then addresses. */
enum { EXG_LOCAL_GAUGES = 16 + EXG_STACK_GAUGES };

/* How a window's iterations were counted, from worst to best. */
enum exg_counting { EXG_UNCOUNTED, EXG_BY_PROGRESS, EXG_BY_LOOKUP, EXG_BY_COUNTER };

/* Progress that miscounts by less than this share is as good as a counter. */
#define EXG_STEADY_PROGRESS 0.03

struct exg_odometer {
	enum exg_counting counting;
	uint64_t gauges[2]; /* the loop's own counter, and an outer one */
	int32_t step;       /* the counter's, or 0 */
	/* If a register is what the counter steps by: its number, and its value for that step. */
	int stride_register;
	int32_t stride;
	double weight, unit; /* the outer one's: the amount for each 1, or 0; and its step */
	bool is_invariant[EXG_LOCAL_GAUGES]; /* these show a window that has left the nest */
	uint64_t anchor, stack; /* the rip and rsp to read it at; 0 for the loop's own code */
	pid_t thread;
	size_t first, last;    /* the positions that it was gauged between */
	double amount, passes; /* between those */
	double error;          /* the share by which it miscounted between checkpoints */
	bool is_fine;          /* it moves many times in any window */
	bool spans_reads;      /* it was seen to hold across a read from a file */
	/* The addresses of some of the words that the trace changed. */
	uint64_t restless[EXG_MOST_RESTLESS];
	size_t restless_count;
	bool writes_more; /* it changed many others */
};

struct exg_odometer_reading {
	double clock; /* 0 for no reading */
	uint32_t values[2];
	int32_t step; /* the counter's, at that time */
	uint64_t bytes_read;
	uint64_t invariants; /* their hash; 0 where they cannot be read */
};

/* The odometer holds the loop's last one, whose gauge is preferred. */
void exg_odometer_find(struct exg_odometer *odometer, struct exg_block_trace *trace,
                       const struct exg_flow_graph *graph, const struct exg_stretch *stretch);
/* While the thread is stopped. `is_own`: in the loop's own code. False if it means nothing there.
 */
bool exg_odometer_read(const struct exg_odometer *odometer, const struct exg_stop *stop,
                       bool is_own, struct exg_odometer_reading *reading);
/* The amount between two readings, or -1. *steps says how finely that was counted. */
double exg_odometer_advance(const struct exg_odometer *odometer,
                            const struct exg_odometer_reading *from,
                            const struct exg_odometer_reading *to, double *steps);

/* lookup.c */

enum { EXG_MOST_SIGHTINGS = 4 };

struct exg_sighting {
	struct exg_thread_sample sample;
	uint32_t restless[EXG_MOST_RESTLESS]; /* the odometer's words, as they were then */
	uint32_t bytes_read;                  /* since the trace's start */
	size_t position; /* the result; SIZE_MAX if the trace has none, or many */
};

/* Finds where in the trace a thread was at its later stops. The trace cannot be run afterwards. */
void exg_trace_look_up(struct exg_block_trace *trace, const struct exg_odometer *odometer,
                       struct exg_sighting *sightings, size_t count);

/* loops.c */

/* What an instruction is to a loop; a sample there goes to the loop that it is closest to. */
enum exg_closeness { EXG_UNRELATED, EXG_CALLED, EXG_OWN };

struct exg_claim {
	size_t loop, next;
	enum exg_closeness closeness;
	double runs, runs_for_loop; /* in the traces that were taken for the loop */
};

/* From worst to best. */
enum exg_quality { EXG_MISSED, EXG_REFUSED, EXG_UPPER, EXG_EXACT };

/* Instructions in a recording that there is no need to better. */
enum { EXG_AMPLE_WORK = 20000 };

/* How much a loop has run, which decides how closely it is studied. */
enum exg_loop_rank { EXG_UNRANKED, EXG_BRIEF_LOOP, EXG_LESSER_LOOP, EXG_MAIN_LOOP };

/* A loop at one moment. */
struct exg_snapshot {
	enum exg_quality quality;
	struct exg_row *cells;           /* its path, its recording and what the lab found */
	EXG_LIST(size_t) path, suspects; /* locations; the second are those that the lab names */
	uint64_t image, work;            /* the second is the recording's instructions */
	bool has_company;        /* other threads were running, so it shows what they share */
	double pace;             /* the loop's, just before or else just after; or 0 */
	enum exg_loop_rank rank; /* the loop's, if the lab has studied it */
};

struct exg_hot_loop {
	size_t head, top; /* locations */
	size_t own_count; /* of locations */
	bool is_dropped;  /* it is too cold for a row, or another has taken its place */
	double seconds;   /* of its samples so far */
	double surveyed_at, captured_at; /* its seconds then */
	unsigned surveys;
	enum exg_loop_rank rank; /* the highest that it was studied at */
	bool is_large;           /* a survey ran out of pages */
	bool looks_back; /* it seems to change little memory, so a copy can start in its past */
	bool needs_many_pages; /* and is given them */
	double span; /* the live seconds that its last survey is thought to have covered */

	struct exg_odometer odometer;
	size_t mix;                          /* the odometer's */
	struct exg_odometer_reading reading; /* the last */
	size_t last_visit;                   /* that lay in the loop, or in what it calls */
	double window;          /* the seconds between two stops that its odometer can bridge */
	bool has_worked;        /* its odometer has bridged the longest window */
	double tries, failures; /* of its odometers, to count a window */
	double yield;           /* the share of its latest stops that ended a window */
	double pace, paced;     /* the mean log of an iteration's time lately, and its windows */
	EXG_LIST(struct exg_snapshot) snapshots;
};

struct exg_run_count {
	size_t location;
	double runs;
};

/* How often each instruction ran for some amount of progress. */
struct exg_mix {
	enum exg_counting counting;
	size_t loop;                 /* whose odometer it serves; a look-up serves all */
	double amount, passes, work; /* the last two are iterations and instructions */
	double error, begun_at;      /* its odometers', in the mean; and the loop's seconds then */
	unsigned traces;
	bool is_within_loop; /* its windows lie within one entry of the loop */
	EXG_LIST(struct exg_run_count) counts;
};

struct exg_window {
	size_t mix;
	double amount, steps, seconds;
	double error; /* the share by which the stops may have changed its seconds */
	double at;    /* in the run's CPU seconds */
};

enum { EXG_USER_CODE = -1, EXG_PAGE_FAULT = -2 };
enum { EXG_FRAMES = 8 };

/* Locations. */
struct exg_call_stack {
	size_t location;
	size_t returns[EXG_FRAMES]; /* where the functions under way return to, innermost first */
	size_t caller;              /* the nearest call from the program's own file */
};

struct exg_visit {
	struct exg_call_stack stack;
	size_t loop, hot_spot; /* the second is its row's number */
	pid_t thread;
	long kernel; /* a system call's number, or one of those two */
	double seconds, system_seconds, at, faults;
};

struct exg_run_profile {
	const struct exg_capture_request *request;
	struct exg_target *target;
	struct exg_code_map code;
	struct exg_call_answers answers;
	EXG_LIST(struct exg_hot_loop) loops;
	EXG_LIST(struct exg_claim) claims;
	EXG_LIST(struct exg_visit) visits;
	EXG_LIST(struct exg_mix) mixes;
	EXG_LIST(struct exg_window) windows;
	EXG_LIST(struct exg_core_reading) readings; /* of the cores that the threads ran on */
	double seconds;                             /* of all samples */

	size_t last_loop; /* whose own code was last sampled, or seen on the stack */
};

/* A trace of a held thread, and the loop that the thread is in. */
struct exg_survey {
	const struct exg_thread_sample *sample;
	struct exg_block_trace trace;
	struct exg_flow_graph graph;
	size_t *locations; /* for each of the translator's instructions */
	size_t loop;
	struct exg_stretch stretch;
};

/* Set sample and take the trace first. Adds all the trace's loops to the profile. */
void exg_survey_loops(struct exg_run_profile *profile, struct exg_survey *survey);
/* NULL if the loop has no claim on it. */
struct exg_claim *exg_claim_of(const struct exg_run_profile *profile, size_t loop, size_t location);
bool exg_is_own(const struct exg_run_profile *profile, size_t loop, size_t location);
/* The loop that the visit's time goes to. */
size_t exg_loop_of(struct exg_run_profile *profile, const struct exg_visit *visit);
/* Adds the sample that the stop holds, and completes the stop. */
void exg_profile_add(struct exg_run_profile *profile, struct exg_stop *stop);

/* windows.c */

/* In seconds. The longer a window is, the less its stops add to it; but it must stay in the nest.
 */
#define EXG_FIRST_WINDOW 0.00015
enum { EXG_PACED_WINDOWS = 8 }; /* that it takes to know a loop's pace */

/* Finds the survey's loop a new odometer. */
void exg_odometer_renew(struct exg_run_profile *profile, struct exg_survey *survey);
/* Reads the odometers of the loops that the latest stop lies in. If it `follows` the one before
 * closely, that gives windows. */
void exg_odometers_read(struct exg_run_profile *profile, const struct exg_stop *stop, bool follows);
/* Adds the window between two sightings. `error` is the share by which its time may be off. */
void exg_window_add_sighted(struct exg_run_profile *profile, const struct exg_survey *survey,
                            const struct exg_sighting *from, const struct exg_sighting *to,
                            double error);
/* The seconds until the next stop: what its odometer can bridge, if it has one that works. */
double exg_next_window(const struct exg_hot_loop *loop, double otherwise);
/* Whether the loop has a counter that gives long windows, and gives them often. */
bool exg_has_counter(const struct exg_hot_loop *loop);

/* survey.c: each holds the stopped thread, follows it on a copy, and learns its loops. */

/* Takes a snapshot of the loop, and has the lab study it for that many seconds. */
void exg_capture_loop(struct exg_run_profile *profile, struct exg_stop *stop,
                      enum exg_loop_rank rank, double lab_seconds);
/* Renews the odometer of the loop that the thread is in, and looks stops up in the trace. */
void exg_time_loop(struct exg_run_profile *profile, struct exg_stop *stop, size_t expected,
                   enum exg_reach reach);

/* snapshot.c: fills in the quality, the path and the cells; with a recording, if it `records`. */
void exg_snapshot_take(struct exg_snapshot *snapshot, struct exg_run_profile *profile,
                       struct exg_survey *survey, bool records);

/* The latest of the best that were taken while an iteration took about so many seconds. */
const struct exg_snapshot *exg_snapshot_choose(const struct exg_hot_loop *loop, double time);

/* Appends AT&T text. A near branch's target is given as its distance from the head, if that is not
 * 0. */
void exg_print_in_loop(struct exg_target *target, const struct exg_instruction *instruction,
                       uint64_t head, struct exg_buffer *text);
void exg_row_merge(struct exg_row *row, const struct exg_row *cells);
/* Sets the cell, and frees the text. */
void exg_row_take(struct exg_row *row, exg_column column, struct exg_buffer *text);

/* timing.c, phases.c: all times are seconds per iteration. */

enum { EXG_SLICES = 20 };

struct exg_moment {
	double at;
	double seconds, iterations, work; /* scaled to the time that it stands for */
};

/* A loop may have two phases. The main one is that in which it spends more time. */
struct exg_live_time {
	EXG_LIST(struct exg_moment) moments;      /* in the run's order; for the caller to free */
	double miscount;                          /* the share by which they may all be off */
	double time, spread, error, instructions; /* of the main phase; 0 without moments */
	double fastest, slowest;                  /* its moments */
	double other_time, other_share;
};

int exg_slice_at(const struct exg_run_profile *profile, double at);
/* `slices` has the loop's seconds in each equal part of the run. */
void exg_timing_find(struct exg_live_time *timing, const double slices[EXG_SLICES],
                     const struct exg_run_profile *profile, size_t loop);
/* Fills in the rest from the moments and the miscount. */
void exg_timing_summarize(struct exg_live_time *timing);
/* The mean of the moments in that span of the run, or 0. */
double exg_timing_between(const struct exg_live_time *timing, double from, double to);

/* corrections.c: makes the visits agree with the kernel's own accounts of the run. */
void exg_correct_visits(struct exg_run_profile *profile, const struct exg_ending *ending);

/* rows.c */
void exg_profile_write(struct exg_run_profile *profile, struct exg_capture_outcome *outcome);

#endif
