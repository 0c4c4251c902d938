#include "model/private.h"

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

static struct ruling rule_on_one(const struct exg_sample *sample,
                                 const struct exg_prediction *expected,
                                 const struct exg_tolerance *tolerance)
{
	const double model = expected->value;
	/* With two speeds, the spread reaches from one to the other and no further. */
	const bool below_both = model < sample->speeds[0];
	const bool near = exg_values_agree(tolerance, sample->mode, sample->value, model,
	                                   below_both ? 0 : sample->spread);
	const bool bound = sample->upper && !expected->trial.helper;

	if (!near && model > sample->value)
		return (struct ruling){EXG_HIGH, bound ? "the model is above the upper bound" : ""};
	if (!bound)
		return (struct ruling){near ? EXG_MATCH : EXG_LOW, ""};
	if (model < sample->floor &&
	    !exg_values_agree(tolerance, sample->mode, sample->floor, model, sample->spread))
		return (struct ruling){
			EXG_LOW,
			"the model is below the measured floor, the least that the value can be"};
	return (struct ruling){EXG_UNKNOWN, "an upper bound, which the model satisfies"};
}

/* The cost depends on the operands' values, and a model may pick any in the range. */
static struct ruling rule_on_range(const struct exg_sample *sample,
                                   const struct exg_sample *partner,
                                   const struct exg_prediction *expected,
                                   const struct exg_tolerance *tolerance)
{
	const struct ruling own = rule_on_one(sample, expected, tolerance);
	const bool fast = sample->speed == EXG_FAST_VALUES;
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
	if (other.verdict == EXG_UNKNOWN || (sample->upper && !expected->trial.helper))
		return (struct ruling){EXG_UNKNOWN, "may lie between the fast and slow cases"};
	return (struct ruling){EXG_MATCH, "between the fast and slow cases"};
}

static struct ruling rule_on_speeds(const struct exg_sample *sample, double model,
                                    struct ruling own, const struct exg_tolerance *tolerance)
{
	const double fast = sample->speeds[0], slow = sample->speeds[1];

	if (exg_values_agree(tolerance, sample->mode, fast, model, 0) ||
	    exg_values_agree(tolerance, sample->mode, slow, model, 0))
		return (struct ruling){sample->upper ? EXG_UNKNOWN : EXG_MATCH,
		                       "the code has two speeds, and the model has one of them"};
	if (fast < model && model < slow)
		return (struct ruling){EXG_UNKNOWN, "the model lies between the code's two speeds"};
	return own;
}

static struct ruling rule_on_value(const struct exg_sample *sample,
                                   const struct exg_sample *partner,
                                   const struct exg_prediction *expected,
                                   const struct exg_tolerance *tolerance)
{
	struct ruling ruling;
	const char *excuse;

	if (isnan(sample->value))
		return (struct ruling){EXG_UNKNOWN, ""};
	if (sample->speed != EXG_ANY_VALUES)
		ruling = rule_on_range(sample, partner, expected, tolerance);
	else
		ruling = rule_on_one(sample, expected, tolerance);
	if (exg_disagrees(ruling.verdict) && sample->speeds[1] > 0)
		ruling = rule_on_speeds(sample, expected->value, ruling, tolerance);
	if (exg_disagrees(ruling.verdict) &&
	    (excuse = exg_excuse(sample, expected, ruling.verdict, tolerance)))
		return (struct ruling){EXG_UNKNOWN, excuse};
	return ruling;
}

/* llvm-exegesis takes one distance over all the counted ports and the uops. */
static enum exg_ports_outcome within_epsilon(const struct exg_ports_comparison *ports, double gap,
                                             double epsilon)
{
	const struct exg_tolerance absolute = {true, epsilon};

	if (exg_values_agree(&absolute, EXG_UOPS, sqrt(ports->distance_squared + gap * gap), 0, 0))
		return EXG_PORTS_AGREE;
	return ports->outcome == EXG_PORTS_MODEL_HIGH ? EXG_PORTS_MODEL_HIGH : EXG_PORTS_MODEL_LOW;
}

/* on_count is the verdict on the number of uops. */
static struct ruling rule_on_ports(const struct exg_sample *sample,
                                   const struct exg_prediction *expected, enum exg_verdict on_count,
                                   const struct exg_tolerance *tolerance)
{
	enum exg_ports_outcome outcome = expected->ports.outcome;

	if (sample->upper || expected->trial.hazards & EXG_UNJUDGED)
		outcome = EXG_PORTS_NOT_COMPARED;
	if (outcome != EXG_PORTS_NOT_COMPARED && tolerance->absolute && !sample->inferred)
		outcome =
			within_epsilon(&expected->ports,
		                       on_count == EXG_MATCH ? sample->value - expected->value : 0,
		                       tolerance->epsilon);
	switch (outcome) {
	case EXG_PORTS_AGREE:
		return (struct ruling){isnan(sample->value) ? EXG_MATCH : on_count, "ports agree"};
	case EXG_PORTS_HELD_LONGER:
		if (expected->class->rerouted)
			return (struct ruling){
				on_count,
				"ports agree, and are held longer to give the measured throughput"};
		return (struct ruling){EXG_UNKNOWN, "the model holds these ports longer, which may "
		                                    "stand for a unit such as a divider"};
	case EXG_PORTS_MODEL_HIGH:
		return (struct ruling){EXG_HIGH, "ports differ"};
	case EXG_PORTS_MODEL_LOW:
		return (struct ruling){EXG_LOW, "ports differ"};
	default:
		return (struct ruling){on_count, *sample->ports ? "ports not compared" : ""};
	}
}

static bool has_ports_to_judge(const struct exg_sample *sample)
{
	return sample->mode == EXG_UOPS && !*sample->name;
}

struct exg_retrial exg_judge_again(const struct exg_judged *row, struct exg_model *model,
                                   const struct exg_costs *costs, int helper_excess,
                                   const struct exg_tolerance *tolerance)
{
	const struct exg_sample *sample = &row->sample;
	struct exg_prediction expected = row->expected;
	struct exg_class class = *expected.class;
	const unsigned parts = exg_costs_differences(&class.costs, costs);
	enum exg_verdict verdict;

	class.costs = *costs;
	class.latency = exg_costs_latency(costs, EXG_NO_OPERAND);
	class.rerouted |= (parts & EXG_COST_RESOURCES) != 0;
	if (parts & EXG_COST_RESOURCES && sample->mode != EXG_LATENCY)
		exg_class_summarize(model, &class);
	expected.model = model;
	expected.class = &class;
	expected.helper_excess = helper_excess;
	expected.value = exg_expected_value(&expected, sample->mode);
	verdict = rule_on_value(sample, row->partner, &expected, tolerance).verdict;
	if (!exg_disagrees(verdict) && has_ports_to_judge(sample))
		verdict = rule_on_ports(sample, &expected, verdict, tolerance).verdict;
	return (struct exg_retrial){verdict, expected.value,
	                            !sample->upper &&
	                                    expected.ports.outcome >= EXG_PORTS_MODEL_HIGH};
}

const char *exg_why_inexpressible(const struct exg_judged *row,
                                  const struct exg_tolerance *tolerance)
{
	const struct exg_sample *sample = &row->sample;

	if (row->ports_only)
		return NULL;
	if (sample->mode != EXG_INVERSE_THROUGHPUT && !sample->upper &&
	    !exg_values_agree(tolerance, sample->mode, sample->value, round(sample->value),
	                      sample->spread))
		return "a model has only whole numbers";
	if (row->expected.trial.independent)
		return "the model takes this for a zero idiom, which no cost changes";
	return NULL;
}

static void explain(struct exg_buffer *why, const char *text)
{
	if (*text)
		exg_buffer_put_item(why, "; ", text);
}

static void add_port_evidence(struct exg_judged *row, const struct exg_tolerance *tolerance,
                              struct exg_buffer *why)
{
	const struct ruling ports =
		rule_on_ports(&row->sample, &row->expected, row->verdict, tolerance);

	if (!exg_disagrees(row->verdict)) {
		row->verdict = ports.verdict;
		row->ports_only = exg_disagrees(ports.verdict);
	}
	explain(why, ports.why);
	if (exg_disagrees(ports.verdict) && row->expected.ports.differing &&
	    exg_ports_differ(row)) {
		exg_buffer_puts(why, " on ");
		exg_units_describe(row->expected.model, row->expected.ports.differing, why);
	}
	if (row->expected.ports.unmapped)
		explain(why, "LLVM's model has no resource for one of the ports");
}

void exg_verdict_decide(struct exg_judged *row, const struct exg_tolerance *tolerance,
                        struct exg_map *pool)
{
	const char *flaw = exg_sample_flaw(&row->sample);
	struct ruling ruling = {EXG_UNKNOWN, flaw ? flaw : row->expected.no_verdict};
	const bool evidence = !ruling.why;
	EXG_SCOPED(buffer) why = {0};

	if (evidence)
		ruling = rule_on_value(&row->sample, row->partner, &row->expected, tolerance);
	row->verdict = ruling.verdict;
	explain(&why, ruling.why);
	if (evidence && has_ports_to_judge(&row->sample))
		add_port_evidence(row, tolerance, &why);
	if (!isnan(row->sample.value))
		explain(&why, row->expected.remark);
	if (evidence && row->sample.inferred)
		explain(&why, "inferred from timing, not counted");
	if (exg_disagrees(row->verdict) && row->expected.model->mended && !*row->sample.name) {
		const char *cause = exg_why_inexpressible(row, tolerance);
		const char *fate = row->expected.class->mended
		                           ? "changes this opcode, but not so as to fit this row"
		                           : "leaves this opcode as it was";

		exg_buffer_join(&why, "; ",
		                cause ? "%s" : "the mended table %s; exg-fit --left says why",
		                cause ? cause : fate);
	}
	row->why = exg_pooled(pool, exg_buffer_text(&why));
}
