/* excuses.c: the disagreements that are no fault of a class's costs, and so become `unknown`. */
#include "model/private.h"

/* In cycles: what a complex address, or a result's way to another kind of unit, adds at most; and
 * what the decoders may add for a 16-bit immediate. */
static const double bypass_delay = 1, decoder_stall = 4;

struct dispute {
	const struct exg_sample *sample;
	const struct exg_prediction *expected;
	const struct exg_trial *trial;
	const struct exg_tolerance *tolerance;
};

static bool measured_as(const struct dispute *row, double value)
{
	return exg_values_agree(row->tolerance, row->sample->mode, row->sample->value, value,
	                        row->sample->spread);
}

static bool at_least(const struct dispute *row, double value)
{
	return row->sample->value > value || measured_as(row, value);
}

static bool at_most(const struct dispute *row, double value)
{
	return row->sample->value < value || measured_as(row, value);
}

/* From the operand that is read last to the result that is ready first. */
static int fastest_pair(const struct exg_class *class)
{
	int fastest = class->latency;

	for (int write = 0; write < (int)class->costs.write_count; write++)
		for (int read = 0; read < EXG_MAX_READS; read++)
			fastest = (int)fmin(fastest, exg_pair_latency(class, read, write).latency);
	return fastest;
}

static bool chain_is_unknown(const struct dispute *row)
{
	const struct exg_class *class = row->expected->class;

	return !*row->sample->name && !row->trial->named &&
	       (row->trial->mixed ||
	        (at_least(row, fastest_pair(class)) && at_most(row, class->latency)));
}

static bool class_lacks_pair(const struct dispute *row)
{
	const struct exg_trial *trial = row->trial;

	return trial->named && (trial->stores || (trial->loads && trial->unlisted) ||
	                        (!row->expected->pair.own_write && trial->write > 0));
}

/* No link of a chain takes part of a cycle. */
static bool is_below_a_cycle(const struct dispute *row)
{
	return !*row->sample->name && row->sample->value < 1;
}

static bool is_bypass_delay(const struct dispute *row)
{
	const struct exg_trial *trial = row->trial;

	return (trial->shaped_address || (trial->helper && !trial->plain_crossing)) &&
	       at_most(row, row->expected->value + bypass_delay);
}

/* A load or store may share a dispatch slot with its operation, or take a slot without being a uop
 * that retires. Timing counts the slots, and models count neither way consistently. */
static bool is_fusion(const struct dispute *row)
{
	const double uops = row->expected->value;

	return at_least(row, uops - row->trial->fusible) &&
	       at_most(row, uops + (row->sample->inferred ? row->trial->accesses : 0));
}

static bool is_front_end(const struct dispute *row)
{
	const struct exg_prediction *expected = row->expected;

	if (row->trial->stalls_decoder && at_most(row, expected->value + decoder_stall))
		return true;
	if (row->trial->fetch_cycles > 0 && at_most(row, row->trial->fetch_cycles))
		return true;
	return row->sample->mode == EXG_INVERSE_THROUGHPUT && !*row->sample->name &&
	       measured_as(row,
	                   (double)expected->class->costs.uops / expected->model->raw.issue_width);
}

enum { LATENCY = 1 << EXG_LATENCY, UOPS = 1 << EXG_UOPS };
enum { TIMES = LATENCY | 1 << EXG_INVERSE_THROUGHPUT };
enum { HIGH = 1 << EXG_HIGH, LOW = 1 << EXG_LOW };

/* The first row that applies is taken. HIGH and LOW say where the model's value lies. */
static const struct {
	unsigned modes, verdicts, hazard;
	bool (*applies)(const struct dispute *); /* where no hazard alone decides */
	const char *why;
} excuses[] = {
	{TIMES | UOPS, HIGH | LOW, EXG_INTERCEPTED, NULL,
         "a hypervisor or the kernel may intercept this instruction"},
	{TIMES | UOPS, HIGH | LOW, EXG_ONE_VALUE, NULL,
         "the cost depends on values that were not varied"},
	{TIMES | UOPS, HIGH | LOW, EXG_INNER_BRANCHES, NULL,
         "the estimate does not follow branches or calls"},
	{LATENCY, HIGH | LOW, 0, chain_is_unknown,
         "the row does not say which operands of which opcode its chain ran through"},
	{LATENCY, HIGH, 0, class_lacks_pair, "the class has no latency for this pair of operands"},
	{LATENCY, LOW, 0, is_below_a_cycle, "a chain that runs at its throughput limit"},
	{LATENCY, LOW, 0, is_bypass_delay, "a complex address or a bypass delay may add a cycle"},
	{TIMES, HIGH, EXG_ELIMINATED, NULL, "the model eliminates this move too"},
	{TIMES, HIGH, EXG_ZERO_LANES, NULL,
         "a core may drop a merge with upper lanes that are zero"},
	{UOPS, HIGH | LOW, 0, is_fusion, "fusion explains the gap: slots and uops differ by it"},
	{TIMES, LOW, EXG_HIDDEN_CHAIN, NULL,
         "the model does not see a store-to-load chain through memory, nor one through the x87 "
         "stack"},
	{TIMES, LOW, EXG_UNCACHED, NULL, "the model has no caches, cache sets or memory bus"},
	{TIMES | UOPS, LOW, 0, is_front_end,
         "fetching, decoding or the issue width sets the pace, which no class states"},
};

const char *exg_excuse(const struct exg_sample *sample, const struct exg_prediction *expected,
                       enum exg_verdict verdict, const struct exg_tolerance *tolerance)
{
	const struct dispute row = {sample, expected, &expected->trial, tolerance};

	EXG_EACH_OF (excuse, excuses)
		if (excuse->modes & 1u << sample->mode && excuse->verdicts & 1u << verdict &&
		    (excuse->applies ? excuse->applies(&row) : row.trial->hazards & excuse->hazard))
			return excuse->why;
	return NULL;
}
