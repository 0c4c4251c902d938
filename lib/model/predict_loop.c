#include "model/predict_loop.h"

#include <math.h>
#include <stdlib.h>

#include "model/body.h"
#include "model/estimate.h"
#include "model/port_names.h"

/* Fetching a loop costs up to this many cycles an iteration, by its taken branch and its place. */
static const double front_end_cycles = 2;

/* A captured row's instructions are one path, which must be that of this share of its iterations.
 */
static const double usual_path = 0.9;

static void describe_bound(const struct exg_model *model, const struct exg_pass_estimate *estimate,
                           struct exg_buffer *out)
{
	const bool chain = estimate->chain >= estimate->resource_bound;

	exg_buffer_puts(out, chain ? "in the model, bound by the loop-carried dependency chain; "
	                           : "in the model, bound by resources (");
	if (estimate->busiest)
		exg_units_describe(model, estimate->busiest, out);
	else
		exg_buffer_puts(out, "issue width");
	if (chain)
		exg_buffer_printf(out, " allows %.2f", estimate->resource_bound);
	else
		exg_buffer_putc(out, ')');
}

/* What may slow the code, and lies outside any scheduling model; or NULL. */
static const char *unmodelled_delay(const struct exg_pass_estimate *estimate,
                                    const struct exg_sample *sample)
{
	if (estimate->reloads)
		return "a load reads what was just stored, and the model leaves out such a "
		       "store-to-load chain through memory";
	if (estimate->branches)
		return "the estimate does not follow branches or calls";
	if (estimate->x87)
		return "the estimate cannot see chains through the x87 stack";
	if (sample->captured && estimate->touches_memory)
		return "the model has no caches, and does not know which addresses overlap";
	if ((sample->captured || estimate->loops) &&
	    sample->value <= front_end_cycles + sample->spread + 0.1)
		return "fetching may set the pace of so short a loop, and the model leaves it out";
	return NULL;
}

static void predict_uops(const struct exg_predictor *predictor,
                         const struct exg_pass_estimate *estimate, const struct exg_sample *sample,
                         struct exg_prediction *prediction)
{
	const double fewest = estimate->uops - estimate->fusible,
		     most = estimate->uops + estimate->fusible;
	const struct exg_tolerance *tolerance = &predictor->tolerance;

	prediction->value = estimate->uops;
	if (sample->value > fewest ||
	    exg_values_agree(tolerance, EXG_UOPS, sample->value, fewest, sample->spread))
		prediction->excuse_high = "fusion explains the gap";
	if (sample->inferred &&
	    (sample->value < most ||
	     exg_values_agree(tolerance, EXG_UOPS, sample->value, most, sample->spread)))
		prediction->excuse_low = "timing counts dispatch slots, and a memory operand may "
					 "take one more than retires";
}

static void predict_body(const struct exg_predictor *predictor, const struct exg_body *body,
                         const struct exg_pass_estimate *estimate, const struct exg_sample *sample,
                         struct exg_prediction *prediction)
{
	struct exg_buffer remark = {0};

	if (sample->mode == EXG_UOPS) {
		predict_uops(predictor, estimate, sample, prediction);
	} else if (predictor->simulate) {
		if ((prediction->no_verdict =
		             exg_simulate_pass(predictor->model, body, &prediction->value)))
			prediction->value = NAN;
		else
			exg_buffer_puts(&remark, "simulated as by llvm-mca");
	} else {
		prediction->value = fmax(estimate->chain, estimate->resource_bound);
		describe_bound(predictor->model, estimate, &remark);
	}
	if (sample->mode != EXG_UOPS)
		prediction->excuse_low = unmodelled_delay(estimate, sample);
	if (estimate->branches)
		prediction->excuse_high = "the estimate does not follow branches or calls";
	if ((prediction->placeholder = estimate->placeholder)) {
		exg_buffer_separate(&remark, "; ");
		exg_buffer_printf(&remark, "%s has only the placeholder latency",
		                  estimate->placeholder);
	}
	prediction->remark = exg_pooled(predictor->pool, exg_buffer_text(&remark));
	exg_buffer_free(&remark);
}

static const char *why_unrepresentative(const struct exg_row *row, const struct exg_sample *sample)
{
	double typical;

	if (*sample->range)
		return "the value depends on data that exg had to invent";
	if (sample->captured && exg_row_number(row, exg_column_named("typical"), &typical) &&
	    typical < usual_path)
		return "its iterations take different paths";
	return NULL;
}

void exg_predict_loop(const struct exg_predictor *predictor, const struct exg_row *row,
                      const struct exg_sample *sample, struct exg_prediction *prediction)
{
	struct exg_pass_estimate estimate;
	struct exg_body body = {0};
	const char *unmodelled;

	if (!exg_body_read(&body, predictor->model->target, row))
		prediction->no_verdict = "the row does not give all of the body's instructions";
	else if ((unmodelled = exg_estimate_pass(predictor->model, &body, &estimate)))
		prediction->no_verdict =
			exg_pooled_format(predictor->pool, "%s has no model", unmodelled);
	else
		predict_body(predictor, &body, &estimate, sample, prediction);
	if (!prediction->no_verdict)
		prediction->no_verdict = why_unrepresentative(row, sample);
	free(body.items);
}
