#include "model/predict.h"

#include <math.h>

#include "base/text.h"
#include "model/body.h"
#include "model/predict_loop.h"

/* What a result loses on its way to a unit of another kind, at most, in cycles. */
static const double bypass_delay = 1;

/* In cycles: what decoding may add to a 16-bit immediate, and hold a branch that is not taken to.
 */
static const double decoder_stall = 4, slowest_branch = 2;

struct query {
	struct exg_prediction *prediction;
	const struct exg_trial *trial;
	const struct exg_sample *sample;
	const struct exg_tolerance *tolerance;
};

static bool measured_as(const struct query *query, double value)
{
	return exg_values_agree(query->tolerance, query->sample->mode, query->sample->value, value,
	                        query->sample->spread);
}

static bool at_least(const struct query *query, double value)
{
	return query->sample->value > value || measured_as(query, value);
}

static bool at_most(const struct query *query, double value)
{
	return query->sample->value < value || measured_as(query, value);
}

/* A row that names no operands may have timed any pair of them. */
static void predict_unnamed_pair(const struct query *query)
{
	struct exg_prediction *prediction = query->prediction;
	const struct exg_sched_class *class = &prediction->class->raw;

	prediction->pair =
		(struct exg_pair){.latency = prediction->class->latency, .own_write = true};
	if (query->trial->mixed)
		prediction->excuse_high = prediction->excuse_low =
			"the value is a mean over a chain of different opcodes";
	for (unsigned w = 0; w < class->write_count; w++)
		for (unsigned r = 0; r <= class->advance_count; r++) {
			int read = r < class->advance_count ? (int)class->advances[r].use
			                                    : EXG_NO_OPERAND;
			struct exg_pair other = exg_pair_latency(prediction->class, read, (int)w);

			if (!measured_as(query, prediction->pair.latency) &&
			    measured_as(query, other.latency))
				prediction->pair = other;
		}
}

static void predict_named_pair(const struct query *query)
{
	struct exg_prediction *prediction = query->prediction;
	const struct exg_trial *trial = query->trial;

	prediction->pair = exg_pair_latency(prediction->class, trial->read, trial->write);
	if (trial->independent)
		prediction->pair.latency = 0;
	if (trial->stores)
		prediction->excuse_high = "the class's latency is that of its store";
	else if (!prediction->pair.own_write && trial->write > 0)
		prediction->excuse_high =
			"the class has no latency for this result, only for the first";
	else if (trial->loads && trial->unlisted)
		prediction->excuse_high =
			"LLVM does not list this source, so the latency includes the load";
}

static void predict_latency(const struct query *query)
{
	struct exg_prediction *prediction = query->prediction;
	const struct exg_trial *trial = query->trial;

	(trial->named ? predict_named_pair : predict_unnamed_pair)(query);
	prediction->value = prediction->pair.latency + prediction->helper_excess;
	/* No link takes part of a cycle, whatever the row's bound says. */
	if (query->sample->value < 1)
		prediction->excuse_low = "a chain that runs at its throughput limit";
	else if (trial->shaped_address && at_most(query, prediction->value + 1))
		prediction->excuse_low =
			"a complex address may add a cycle to the model's load latency";
	else if (trial->helper && !trial->plain_crossing &&
	         at_most(query, prediction->value + bypass_delay))
		prediction->excuse_low =
			"a bypass delay on the way to the helper may explain the gap";
}

static void predict_throughput(const struct query *query)
{
	struct exg_prediction *prediction = query->prediction;
	const double issue_cycles =
		(double)prediction->class->raw.uops / prediction->model->raw.issue_width;

	prediction->value =
		prediction->class->raw.use_count ? prediction->class->throughput : issue_cycles;
	if (issue_cycles > prediction->value && measured_as(query, issue_cycles))
		prediction->excuse_low = "the model's issue width explains the gap";
	else if (exg_has_word(query->sample->variant, "taken"))
		prediction->excuse_low =
			"fetching sets the pace of taken branches, and the model leaves it out";
	else if (query->trial->branches && at_most(query, slowest_branch))
		prediction->excuse_low =
			"fetching sets the pace of a run of branches, and the model leaves it out";
	else if (query->trial->bulky && at_most(query, 1))
		prediction->excuse_low = "fetching sets the pace of such long instructions, and "
					 "the model leaves it out";
	else if (query->trial->uncached)
		prediction->excuse_low =
			"the memory bus sets the pace, and the model leaves it out";
}

/* A load or store may share a dispatch slot with its operation, or take a slot without being a uop
 * that retires. Models count neither way consistently. */
static void predict_uops(const struct query *query)
{
	struct exg_prediction *prediction = query->prediction;
	const struct exg_trial *trial = query->trial;

	prediction->value = prediction->class->raw.uops;
	prediction->ports = exg_ports_compare(prediction->model, prediction->class, trial->ports);
	if (at_least(query, prediction->value - trial->fusible))
		prediction->excuse_high = "fusion explains the gap";
	if (query->sample->inferred &&
	    at_most(query, prediction->value + trial->loads + trial->stores))
		prediction->excuse_low = "timing counts dispatch slots, and a memory operand may "
					 "take one more than retires";
}

void exg_predict_again(struct exg_prediction *prediction, const struct exg_sample *sample,
                       const struct exg_tolerance *tolerance)
{
	const struct query query = {prediction, &prediction->trial, sample, tolerance};

	prediction->excuse_high = prediction->excuse_low = NULL;
	if (sample->mode == EXG_LATENCY)
		predict_latency(&query);
	else if (sample->mode == EXG_INVERSE_THROUGHPUT)
		predict_throughput(&query);
	else
		predict_uops(&query);
	if (sample->mode != EXG_UOPS && prediction->trial.eliminated)
		prediction->excuse_high = "the model eliminates this move too";
	if (prediction->trial.stalls_decoder && at_most(&query, prediction->value + decoder_stall))
		prediction->excuse_low =
			"a 16-bit immediate stalls the decoders, which the model leaves out";
	if (prediction->trial.unjudged)
		prediction->excuse_high = prediction->excuse_low = prediction->trial.unjudged;
}

static const char *why_chain_unjudged(const struct exg_trial *trial,
                                      const struct exg_sample *sample)
{
	if (exg_equal_nocase(sample->src, "mem") || exg_equal_nocase(sample->dst, "mem"))
		return "a store-to-load chain, which the model does not time";
	/* LLVM lists the x87 registers only on the pseudo-instructions that share these classes. */
	if (trial->unlisted && !exg_starts_with(sample->src, "st"))
		return "LLVM does not know that the instruction reads this source";
	return NULL;
}

static void add_remark(struct exg_buffer *remarks, bool due, const char *text)
{
	if (!due)
		return;
	exg_buffer_separate(remarks, "; ");
	exg_buffer_puts(remarks, text);
}

static bool has_variants(const struct exg_prediction *prediction)
{
	struct exg_opcode_info info;

	exg_opcode_describe(prediction->trial.inst->opcode, &info);
	return prediction->class->id != info.sched_class;
}

static const char *remarks_on(const struct exg_prediction *prediction,
                              const struct exg_sample *sample, struct exg_map *pool)
{
	const struct exg_trial *trial = &prediction->trial;
	struct exg_buffer text = {0};
	const char *remarks;

	if (trial->helper && !prediction->no_verdict)
		exg_buffer_printf(
			&text, "judged whole: with %s it takes %.0f cycles, and %.0f in the model",
			exg_opcode_name(trial->helper->opcode), sample->value + 1,
			prediction->value + 1);
	add_remark(&text, prediction->placeholder,
	           "the class has only the placeholder latency of 100");
	add_remark(&text, trial->assumed && has_variants(prediction),
	           "class resolved for typical operands");
	add_remark(&text, trial->independent, "the model breaks this dependency");
	add_remark(&text,
	           sample->mode == EXG_LATENCY && !trial->named &&
	                   prediction->pair.latency != prediction->class->latency,
	           "the row names no operands, and fits a pair other than the slowest");
	remarks = exg_pooled(pool, exg_buffer_text(&text));
	exg_buffer_free(&text);
	return remarks;
}

static void predict_opcode(const struct exg_predictor *predictor, const struct exg_sample *sample,
                           struct exg_prediction *prediction)
{
	const struct exg_inst *helper = prediction->trial.helper;

	prediction->placeholder = exg_class_is_placeholder(prediction->class);
	if (helper)
		prediction->helper_excess =
			exg_helper_latency(exg_model_class_of(predictor->model, helper), helper) -
			1;
	exg_predict_again(prediction, sample, &predictor->tolerance);
	if (sample->mode == EXG_LATENCY &&
	    (prediction->no_verdict = why_chain_unjudged(&prediction->trial, sample)))
		prediction->value = NAN;
	prediction->remark = remarks_on(prediction, sample, predictor->pool);
}

struct exg_prediction exg_predict(struct exg_predictor *predictor, const struct exg_row *row,
                                  const struct exg_sample *sample)
{
	struct exg_model *model = predictor->model;
	struct exg_prediction prediction = {.model = model, .value = NAN, .remark = ""};

	if (sample->known_opcode) {
		prediction.trial =
			exg_trial_read(model, row, sample, &predictor->ports, predictor->pool);
		prediction.class = exg_model_class_of(model, prediction.trial.inst);
		prediction.shape = exg_inst_shape(prediction.trial.inst);
	}
	if (!model->raw.class_count)
		prediction.no_verdict = exg_pooled_format(
			predictor->pool, "LLVM has no scheduling model for %s", model->cpu);
	else if (exg_equal_nocase(sample->core, "efficiency"))
		prediction.no_verdict =
			"measured on an efficiency core, which this model does not describe";
	else if (sample->mode == EXG_MODE_COUNT)
		prediction.no_verdict = "the row has no mode; give --mode";
	else if (*sample->name)
		exg_predict_loop(predictor, row, sample, &prediction);
	else if (!prediction.class)
		prediction.no_verdict =
			*sample->opcode ? "this LLVM has no such opcode" : "no opcode";
	else if (!prediction.class->modelled)
		prediction.no_verdict = "the class has no model";
	else
		predict_opcode(predictor, sample, &prediction);
	return prediction;
}
