#include "model/verdict.h"

#include <math.h>

#include "base/text.h"

struct ruling {
	enum exg_verdict verdict;
	const char *why;
};

const char *exg_verdict_name(enum exg_verdict verdict, bool against_run)
{
	static const char *const names[2][EXG_VERDICT_COUNT] = {
		{"unknown", "match", "model-high", "model-low"},
		{"unknown", "match", "lower", "higher"},
	};

	return names[against_run][verdict];
}

static bool agrees(const struct exg_sample *sample, double expected,
                   const struct exg_tolerance *tolerance)
{
	return exg_values_agree(tolerance, sample->mode, sample->value, expected, sample->spread);
}

static struct ruling rule_on_one(const struct exg_sample *sample, double expected,
                                 const struct exg_tolerance *tolerance)
{
	const bool near = agrees(sample, expected, tolerance);

	if (!near && expected > sample->value)
		return (struct ruling){EXG_HIGH, sample->upper ? "above the upper bound" : ""};
	if (sample->upper)
		return (struct ruling){EXG_UNKNOWN, "an upper bound, which the model satisfies"};
	return (struct ruling){near ? EXG_MATCH : EXG_LOW, ""};
}

/* The cost depends on the operands' values, and a model may pick any in the range. */
static struct ruling rule_on_range(const struct exg_sample *sample,
                                   const struct exg_sample *partner, double expected,
                                   const struct exg_tolerance *tolerance)
{
	const struct ruling own = rule_on_one(sample, expected, tolerance);
	const bool fast = exg_has_word(sample->variant, "fast");
	struct ruling other;

	if (!exg_disagrees(own.verdict))
		return own;
	if (!partner && fast && own.verdict == EXG_HIGH)
		return (struct ruling){EXG_UNKNOWN,
		                       "above the fast case, and no slow one was measured"};
	if (!partner && !fast && own.verdict == EXG_LOW)
		return (struct ruling){EXG_UNKNOWN,
		                       "below the slow case, and no fast one was measured"};
	if (!partner)
		return own;
	other = rule_on_one(partner, expected, tolerance);
	if (other.verdict == own.verdict)
		return (struct ruling){own.verdict, "outside the range from fast to slow"};
	if (other.verdict == EXG_UNKNOWN || sample->upper)
		return (struct ruling){EXG_UNKNOWN, "may lie between the fast and slow cases"};
	return (struct ruling){EXG_MATCH, "between the fast and slow cases"};
}

static struct ruling rule_on_value(const struct exg_judged *row, const struct exg_sample *partner,
                                   const struct exg_tolerance *tolerance)
{
	const struct exg_sample *sample = &row->sample;
	const struct exg_prediction *expected = &row->expected;
	struct ruling ruling;

	if (isnan(sample->value))
		return (struct ruling){EXG_UNKNOWN, ""};
	if (exg_has_word(sample->variant, "fast") || exg_has_word(sample->variant, "slow"))
		ruling = rule_on_range(sample, partner, expected->value, tolerance);
	else
		ruling = rule_on_one(sample, expected->value, tolerance);
	if (ruling.verdict == EXG_HIGH && expected->excuse_high)
		return (struct ruling){EXG_UNKNOWN, expected->excuse_high};
	if (ruling.verdict == EXG_LOW && expected->excuse_low)
		return (struct ruling){EXG_UNKNOWN, expected->excuse_low};
	return ruling;
}

/* llvm-exegesis takes one distance over all the counted ports and the uops. */
static enum exg_ports_outcome within_epsilon(const struct exg_judged *row, double epsilon)
{
	const struct exg_ports_comparison *ports = &row->expected.ports;
	const double gap = row->verdict == EXG_MATCH ? row->sample.value - row->expected.value : 0;
	const struct exg_tolerance absolute = {true, epsilon};

	if (exg_values_agree(&absolute, EXG_UOPS, sqrt(ports->distance_squared + gap * gap), 0, 0))
		return EXG_PORTS_AGREE;
	return ports->outcome == EXG_PORTS_MODEL_HIGH ? EXG_PORTS_MODEL_HIGH : EXG_PORTS_MODEL_LOW;
}

static struct ruling rule_on_ports(const struct exg_judged *row,
                                   const struct exg_tolerance *tolerance)
{
	enum exg_ports_outcome outcome = row->expected.ports.outcome;

	if (outcome != EXG_PORTS_NOT_COMPARED && tolerance->absolute &&
	    !exg_equal(row->sample.method, "inferred"))
		outcome = within_epsilon(row, tolerance->epsilon);
	switch (row->sample.upper ? EXG_PORTS_NOT_COMPARED : outcome) {
	case EXG_PORTS_AGREE:
		return (struct ruling){isnan(row->sample.value) ? EXG_MATCH : row->verdict,
		                       "ports agree"};
	case EXG_PORTS_HELD_LONGER:
		return (struct ruling){
			EXG_UNKNOWN,
			"the model holds these ports longer, as it would for a unit behind them"};
	case EXG_PORTS_MODEL_HIGH:
		return (struct ruling){EXG_HIGH, "ports differ"};
	case EXG_PORTS_MODEL_LOW:
		return (struct ruling){EXG_LOW, "ports differ"};
	default:
		return (struct ruling){row->verdict,
		                       *row->sample.ports ? "ports not compared" : ""};
	}
}

static void explain(struct exg_buffer *why, const char *text)
{
	if (!*text)
		return;
	exg_buffer_separate(why, "; ");
	exg_buffer_puts(why, text);
}

static void add_port_evidence(struct exg_judged *row, const struct exg_tolerance *tolerance,
                              struct exg_buffer *why)
{
	const struct ruling ports = rule_on_ports(row, tolerance);

	if (!exg_disagrees(row->verdict)) {
		row->verdict = ports.verdict;
		row->ports_only = exg_disagrees(ports.verdict);
	}
	explain(why, ports.why);
	if (row->expected.ports.unmapped)
		explain(why, "the model has no resource for one of the ports");
}

void exg_verdict_decide(struct exg_judged *row, const struct exg_sample *partner,
                        const struct exg_tolerance *tolerance, struct exg_map *pool)
{
	const char *flaw = exg_sample_flaw(&row->sample);
	struct ruling ruling = {EXG_UNKNOWN, flaw ? flaw : row->expected.no_verdict};
	const bool evidence = !ruling.why;
	struct exg_buffer why = {0};

	if (evidence)
		ruling = rule_on_value(row, partner, tolerance);
	row->verdict = ruling.verdict;
	explain(&why, ruling.why);
	if (evidence && row->sample.mode == EXG_UOPS && !*row->sample.name)
		add_port_evidence(row, tolerance, &why);
	if (!isnan(row->sample.value))
		explain(&why, row->expected.remark);
	if (evidence && exg_equal(row->sample.method, "inferred"))
		explain(&why, "evidence inferred from timing");
	row->why = exg_pooled(pool, exg_buffer_text(&why));
	exg_buffer_free(&why);
}
