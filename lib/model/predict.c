#include "model/predict.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/estimate.h"
#include "x86/operands.h"

struct job {
	struct exg_model *model;
	const struct exg_row *row;
	const struct exg_sample *sample;
	const struct exg_tolerance *tolerance;
	struct exg_map *pool;
	struct exg_prediction *prediction;
	struct exg_inst inst; /* the one under test */
	struct exg_opcode_info info;
};

/* Opcodes that write past the caches or empty them, as patterns. */
static const char *const uncached[] = {"*MOVNT*", "*MASKMOVQ", "*MASKMOVQ64", "*MASKMOVDQU*",
                                       "MOVDIR*", "CLFLUSH*",  "CLWB",        "CLZERO*"};

static const char *say(const struct job *job, const char *format, ...) EXG_PRINTF(2, 3);
static const char *say(const struct job *job, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	return exg_pooled(job->pool, text);
}

static void remark(const struct job *job, const char *text)
{
	const char *earlier = job->prediction->remark;

	job->prediction->remark = *earlier ? say(job, "%s; %s", earlier, text) : text;
}

static bool measured_as(const struct job *job, double value)
{
	return exg_values_agree(job->tolerance, job->sample->mode, job->sample->value, value,
	                        job->sample->spread);
}

/* Models count the parts that one dispatch slot holds; exg and the counters count slots. */
static void excuse_fusion(const struct job *job, unsigned fusible)
{
	struct exg_prediction *prediction = job->prediction;
	const double fewest = prediction->value - fusible;

	if (job->sample->value > fewest || measured_as(job, fewest))
		prediction->excuse_high = "fusion explains the gap";
}

/* A row that names no operands may have timed any pair of them. */
static void predict_unnamed_pair(const struct job *job)
{
	struct exg_prediction *prediction = job->prediction;
	const struct exg_sched_class *class = &prediction->class->raw;

	prediction->pair =
		(struct exg_pair){.latency = prediction->class->latency, .own_write = true};
	if (exg_has_other_opcodes(job->row, job->inst.opcode))
		prediction->excuse_high = prediction->excuse_low =
			"the value is a mean over a chain of different opcodes";
	for (unsigned w = 0; w < class->write_count; w++)
		for (unsigned r = 0; r <= class->advance_count; r++) {
			int read = r < class->advance_count ? (int)class->advances[r].use
			                                    : EXG_NO_OPERAND;
			struct exg_pair other = exg_pair_latency(prediction->class, read, (int)w);

			if (measured_as(job, prediction->pair.latency) ||
			    !measured_as(job, other.latency))
				continue;
			prediction->pair = other;
			remark(job,
			       "the row names no operands, and fits a pair other than the slowest");
		}
}

static void predict_named_pair(const struct job *job)
{
	const struct exg_sample *sample = job->sample;
	struct exg_prediction *prediction = job->prediction;
	const int read =
		exg_read_named(&job->info, sample->src, exg_has_word(sample->variant, "index"));
	const int write = exg_write_named(&job->info, sample->dst);
	const bool unlisted =
		read == EXG_NO_OPERAND && *sample->src && !exg_sample_is_address_chain(sample);
	/* LLVM lists the stack registers only on the pseudo-instructions that share these classes.
	 */
	const bool x87 = exg_starts_with(sample->src, "st");

	prediction->pair = exg_pair_latency(prediction->class, read, write);
	if (exg_equal_nocase(sample->src, "mem") || exg_equal_nocase(sample->dst, "mem"))
		prediction->no_verdict = "a store-to-load chain, which the model does not time";
	else if (unlisted && !x87)
		prediction->no_verdict =
			"LLVM does not know that the instruction reads this source";
	else if (job->info.may_store)
		prediction->excuse_high = "the class's latency is that of its store";
	else if (!prediction->pair.own_write && write > 0)
		prediction->excuse_high =
			"the class has no latency for this result, only for the first";
	else if (job->info.may_load && unlisted)
		prediction->excuse_high =
			"LLVM does not list this source, so the latency includes the load";
	if (exg_operand_find(&job->info, sample->src) >= 0 &&
	    exg_sched_breaks_dependency(job->model->target, &job->inst)) {
		prediction->pair.latency = 0;
		remark(job, "the model breaks this dependency");
	}
}

static bool goes_to_memory(const struct exg_opcode_info *info)
{
	for (size_t i = 0; i < EXG_COUNT(uncached); i++)
		if (fnmatch(uncached[i], info->name, 0) == 0)
			return !strstr(info->name, "MOVNTDQA");
	return false;
}

static void predict_throughput(const struct job *job)
{
	struct exg_prediction *prediction = job->prediction;
	const double issue_cycles =
		(double)prediction->class->raw.uops / job->model->raw.issue_width;

	prediction->value = prediction->class->throughput;
	if (issue_cycles > prediction->value && measured_as(job, issue_cycles))
		prediction->excuse_low = "the model's issue width explains the gap";
	else if (exg_has_word(job->sample->variant, "taken"))
		prediction->excuse_low =
			"the front end limits taken branches, and the model has none";
	else if (goes_to_memory(&job->info))
		prediction->excuse_low = "the memory system sets the pace, and the model has none";
}

static void predict_instruction(const struct job *job)
{
	struct exg_prediction *prediction = job->prediction;
	const struct exg_class *class = prediction->class;

	switch (job->sample->mode) {
	case EXG_LATENCY:
		if (*job->sample->src || *job->sample->dst)
			predict_named_pair(job);
		else
			predict_unnamed_pair(job);
		/* No link takes part of a cycle, whatever the row's bound says. */
		if (job->sample->value < 1)
			prediction->excuse_low = "a chain that runs at its throughput limit";
		prediction->value = prediction->no_verdict ? NAN : (double)prediction->pair.latency;
		break;
	case EXG_INVERSE_THROUGHPUT:
		predict_throughput(job);
		break;
	default:
		prediction->value = class->raw.uops;
		prediction->ports = exg_ports_compare(job->model, class, job->sample);
		excuse_fusion(job, exg_fusible_uops(&job->info));
		return;
	}
	if (!exg_has_word(job->sample->variant, "same") &&
	    exg_sched_eliminates_move(job->model->target, &job->inst))
		prediction->excuse_high = "the model eliminates this move too";
}

static void predict_from_estimate(const struct job *job, const struct exg_estimate *estimate)
{
	struct exg_prediction *prediction = job->prediction;

	if (job->sample->mode == EXG_UOPS) {
		prediction->value = estimate->uops;
		excuse_fusion(job, estimate->fusible);
	} else if (estimate->chain >= estimate->resource_bound) {
		prediction->value = estimate->chain;
		remark(job, say(job, "bound by the loop-carried dependency chain; %s allows %.2f",
		                estimate->busiest, estimate->resource_bound));
	} else {
		prediction->value = estimate->resource_bound;
		remark(job, say(job, "bound by resources (%s)", estimate->busiest));
	}
	if (estimate->blind_spot && job->sample->mode != EXG_UOPS)
		prediction->excuse_low =
			say(job, "the estimate cannot see %s", estimate->blind_spot);
	if (estimate->branches)
		prediction->excuse_high = "a branch may skip some of the body";
	prediction->placeholder = estimate->placeholder;
	if (estimate->placeholder)
		remark(job, say(job, "%s has only the placeholder latency", estimate->placeholder));
}

static void predict_snippet(const struct job *job)
{
	struct exg_estimate estimate;
	struct exg_body body = {0};
	const char *unmodelled;

	if (!exg_body_read(&body, job->model->target, job->row))
		job->prediction->no_verdict =
			"the row does not give all of the body's instructions";
	else if ((unmodelled = exg_estimate_pass(job->model, &body, &estimate)))
		job->prediction->no_verdict = say(job, "%s has no model", unmodelled);
	else
		predict_from_estimate(job, &estimate);
	free(body.items);
}

/* Returns whether the class rests on operands that the row does not give. */
static bool resolve_class(struct job *job, unsigned opcode)
{
	const bool given = exg_tested_inst(job->model->target, job->row, opcode, &job->inst);
	struct exg_prediction *prediction = job->prediction;

	exg_opcode_describe(opcode, &job->info);
	prediction->class = exg_model_class_of(job->model, &job->inst);
	prediction->shape = exg_inst_shape(&job->inst);
	prediction->loads = job->info.may_load;
	return !given && prediction->class->id != job->info.sched_class;
}

static void predict_opcode(const struct job *job, bool assumed)
{
	struct exg_prediction *prediction = job->prediction;

	if (!prediction->class->modelled) {
		prediction->no_verdict = "the class has no model";
		return;
	}
	prediction->placeholder = exg_class_is_placeholder(prediction->class);
	if (prediction->placeholder)
		remark(job, "the class has only the placeholder latency of 100");
	if (assumed)
		remark(job, "class resolved for typical operands");
	predict_instruction(job);
}

struct exg_prediction exg_predict(struct exg_model *model, const struct exg_row *row,
                                  const struct exg_sample *sample,
                                  const struct exg_tolerance *tolerance, struct exg_map *pool)
{
	struct exg_prediction prediction = {.model = model, .value = NAN, .remark = ""};
	struct job job = {.model = model,
	                  .row = row,
	                  .sample = sample,
	                  .tolerance = tolerance,
	                  .pool = pool,
	                  .prediction = &prediction};
	const bool assumed = sample->known_opcode && resolve_class(&job, sample->opcode_number);

	if (!model->raw.class_count)
		prediction.no_verdict =
			say(&job, "LLVM has no scheduling model for %s", model->cpu);
	else if (sample->mode == EXG_MODE_COUNT)
		prediction.no_verdict = "the row has no mode; give --mode";
	else if (*sample->name)
		predict_snippet(&job);
	else if (!sample->known_opcode)
		prediction.no_verdict =
			*sample->opcode ? "this LLVM has no such opcode" : "no opcode";
	else
		predict_opcode(&job, assumed);
	return prediction;
}
