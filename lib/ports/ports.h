/* ports.h: a row's µops and ports, from timing alone. The code is timed among fillers, which gives
 * its dispatch slots, and among streams that keep a set of ports busy, which gives its use of them.
 * For vdivpd on Zen 3, exg_infer gives:
 *
 *	.value = 1, .ports = "FP0+FP1=1", .holds = "FP0+FP1+FP2+FP3=0.25 FP0+FP1=0.5 ..."
 *
 * On a CPU whose ports lib/cpu does not name, the same sets are called U0+U1 and so on. */
#ifndef EXG_PORTS_PORTS_H
#define EXG_PORTS_PORTS_H

#include "cpu/cpu.h"
#include "cpu/profile.h"
#include "measure/result.h"
#include "measure/timer.h"

/* Times code as exg_timer_time does: on the worker's core, or on a simulated one. */
typedef bool exg_time_code(void *context, struct exg_loop_request request,
                           struct exg_timing *timing);

/* What has been learnt of the host. The width and the streams are timed when a row needs them. */
struct exg_inference;

struct exg_inference *exg_inference_new(enum exg_port_layout layout, exg_time_code *time,
                                        void *context);
void exg_inference_free(struct exg_inference *inference);

/* One attempt, into a zeroed result. */
void exg_infer(struct exg_inference *inference, const struct exg_profile *profile,
               const struct exg_job *job, struct exg_result *result);

struct exg_ports_survey {
	double width;             /* 0 unless known code took the slots that it should */
	struct exg_error why;     /* the width is 0, or the streams were not checked; else "" */
	struct exg_buffer rates;  /* "FP0+FP1=2 ...": the µops a cycle of each set that passed */
	struct exg_buffer failed; /* the sets that did not */
};

/* Runs every check now, but that of 512-bit streams. The caller frees the buffers. */
struct exg_ports_survey exg_inference_survey(struct exg_inference *inference,
                                             const struct exg_profile *profile);

/* Makes a zeroed job into plain loads: code whose µops are known, to try counters on. */
void exg_job_of_loads(struct exg_job *job);

#endif
