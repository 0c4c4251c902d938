/* infer.h: a row's µops and ports, from timing alone. */
#ifndef EXG_PORTS_INFER_H
#define EXG_PORTS_INFER_H

#include "measure/result.h"
#include "ports/check.h"
#include "ports/slots.h"

/* What has been learnt of the host. Start with bench.time, bench.context and family set, and the
 * rest zeroed; the width and each unit are measured when a row first needs them. */
struct exg_inference {
	struct exg_bench bench;
	const struct exg_family *family;
	struct exg_dispatch dispatch;
	struct exg_unit_check checks[EXG_MOST_UNITS];
	struct exg_specimen specimen;
};

/* One attempt, into a zeroed result. */
void exg_infer(struct exg_inference *inference, const struct exg_job *job,
               struct exg_result *result);
/* Measures the width and checks the units now, but for that of 512-bit operands,
 * which the host may lack. False if it should be called again. */
bool exg_inference_prepare(struct exg_inference *inference);
void exg_inference_free(struct exg_inference *inference);

#endif
