/* measurer.h: joins the host, the timer and the counters, and takes a row through its attempts. It
 * lives in the worker. */
#ifndef EXG_RUN_MEASURER_H
#define EXG_RUN_MEASURER_H

#include "calibrate/calibrate.h"
#include "exec/host.h"
#include "measure/row.h"
#include "run/settings.h"

struct exg_measurer {
	const struct exg_settings *settings;
	struct exg_host host;
	struct exg_tracer tracer;
	struct exg_timer timer;
	struct exg_calibration calibration;
	struct exg_cycle_meter meter;
	struct exg_counters *events;
	struct exg_uops *uops;
	bool on_efficiency_core;
};

/* A row in the worker. Set the job, and zero the rest. */
struct exg_task {
	struct exg_job job;
	bool inspected;
	struct exg_result inspection; /* its note belongs to the row */
	struct exg_row_progress progress;
};

/* Takes over the process, as exg_host_open does. `waiting` is as in exg_timer_settings. */
bool exg_measurer_open(struct exg_measurer *measurer, const struct exg_settings *settings,
                       struct exg_cores *cores, struct exg_waiting *waiting,
                       struct exg_error *error);
/* Makes one attempt. True when the row is decided; then *result is the row's. */
bool exg_measurer_attempt(struct exg_measurer *measurer, struct exg_task *task,
                          struct exg_result *result);

#endif
