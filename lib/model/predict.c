#include "model/private.h"

#include "isa/instruction.h"

double exg_expected_value(struct exg_prediction *prediction, enum exg_mode mode)
{
	const struct exg_class *class = prediction->class;
	const struct exg_trial *trial = &prediction->trial;

	if (mode == EXG_UOPS) {
		prediction->ports = exg_ports_compare(prediction->model, class, trial->ports);
		return class->costs.uops;
	}
	if (mode == EXG_INVERSE_THROUGHPUT)
		return class->costs.hold_count
		               ? class->throughput
		               : (double)class->costs.uops / prediction->model->raw.issue_width;
	prediction->pair =
		trial->named ? exg_pair_latency(class, trial->read, trial->write)
			     : (struct exg_pair){.latency = class->latency, .own_write = true};
	if (trial->independent)
		prediction->pair.latency = 0;
	return prediction->pair.latency + prediction->helper_excess;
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

static const char *remarks_on(const struct exg_prediction *prediction,
                              const struct exg_sample *sample, struct exg_map *pool)
{
	const struct exg_trial *trial = &prediction->trial;
	EXG_SCOPED(buffer) text = {0};
	const char *remarks;

	if (trial->helper && !prediction->no_verdict)
		exg_buffer_printf(
			&text, "judged whole: with %s it takes %.0f cycles, and %.0f in the model",
			exg_opcode_name(trial->helper->opcode), sample->value + 1,
			prediction->value + 1);
	if (prediction->placeholder)
		exg_buffer_join(&text, "; ", "the class has only the placeholder latency of 100");
	if (trial->assumed &&
	    prediction->class->id != exg_opcode_get(trial->inst->opcode)->info.sched_class)
		exg_buffer_join(&text, "; ", "class resolved for typical operands");
	if (trial->independent)
		exg_buffer_join(&text, "; ", "the model breaks this dependency");
	remarks = exg_pooled(pool, exg_buffer_text(&text));
	return remarks;
}

int exg_helper_excess(struct exg_model *model, const struct exg_trial *trial)
{
	const struct exg_inst *helper = trial->helper;

	return helper ? exg_helper_latency(&exg_model_class_of(model, helper)->costs, helper) - 1
	              : 0;
}

static void predict_opcode(const struct exg_predictor *predictor, const struct exg_sample *sample,
                           struct exg_prediction *prediction)
{
	prediction->placeholder = exg_class_is_placeholder(prediction->class);
	prediction->helper_excess = exg_helper_excess(predictor->model, &prediction->trial);
	prediction->value = exg_expected_value(prediction, sample->mode);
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
	if (strstr(sample->note, "upper lanes of scalars assumed to be zero"))
		prediction.trial.hazards |= EXG_ZERO_LANES;
	return prediction;
}
