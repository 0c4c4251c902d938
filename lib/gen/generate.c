#include "gen/generate.h"

#include <stdio.h>

#include "gen/builders.h"
#include "gen/refusals.h"

static void build(const struct exg_generator *generator, const struct exg_tested *tested,
                  enum exg_mode mode, struct exg_output *output)
{
	struct exg_variant variants[EXG_MAX_VARIANTS];

	if (exg_build_x87(tested, mode, output) || exg_build_branch(tested, mode, output))
		return;

	unsigned count = exg_variants_of(tested, generator->all_indexed, variants);

	for (unsigned i = 0; i < count; i++) {
		if (mode == EXG_LATENCY)
			exg_build_latency(tested, &variants[i], output);
		else if (!variants[i].latency_only)
			exg_build_copies(tested, &variants[i], mode, output);
	}
}

static const char *why_nothing(const struct exg_tested *tested, enum exg_mode mode)
{
	if (mode != EXG_LATENCY)
		return "unsupported: its operands need more registers than there are";
	if (exg_tested_is(tested, EXG_NO_CHAINS | EXG_NO_DATA_CHAIN))
		return "no-chain: no result of it can be led back to a source";
	return "no-chain: no source that a result depends on can be chained";
}

/* Why the CPU gets no snippet of the opcode, or NULL. The text lasts until the next call. */
static const char *examine(struct exg_tested *tested, struct exg_target *target, unsigned opcode)
{
	static char lacking[96];
	const char *refusal;

	if (!exg_tested_describe(tested, target, opcode))
		return "pseudo: it has no encoding";
	if ((refusal = exg_refusal(tested)))
		return refusal;
	for (size_t i = 0; i < tested->needs.count; i++) {
		if (!exg_target_has_feature(target, tested->needs.names[i])) {
			snprintf(lacking, sizeof lacking, "unsupported: needs %s",
			         tested->needs.names[i]);
			return lacking;
		}
	}
	return NULL;
}

const char *exg_why_not_runnable(struct exg_target *target, unsigned opcode)
{
	struct exg_tested tested;

	return examine(&tested, target, opcode);
}

void exg_generate(const struct exg_generator *generator, unsigned opcode, struct exg_buffer *text)
{
	struct exg_tested tested;
	struct exg_output output = {.text = text, .config_pattern = generator->config_pattern};
	const char *refusal = examine(&tested, generator->target, opcode);

	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++) {
		if (!(generator->modes >> mode & 1))
			continue;
		output.drafted = 0;
		if (!refusal)
			build(generator, &tested, mode, &output);
		if (!output.drafted)
			exg_output_skipped(&output, tested.info.name, mode,
			                   refusal ? refusal : why_nothing(&tested, mode));
	}
}
