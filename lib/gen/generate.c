#include "gen/gen.h"

#include "gen/draft.h"

static void build(const struct exg_generator *generator, const struct exg_subject *subject,
                  enum exg_mode mode, struct exg_output *output)
{
	struct exg_variant variants[EXG_MAX_VARIANTS];

	if (exg_build_x87(subject, mode, output) || exg_build_branch(subject, mode, output))
		return;

	unsigned count = exg_variants_of(subject, generator->all_indexed, variants);

	for (unsigned i = 0; i < count; i++) {
		if (mode == EXG_LATENCY)
			exg_build_latency(subject, &variants[i], output);
		else if (!variants[i].latency_only)
			exg_build_copies(subject, &variants[i], mode, output);
	}
}

static const char *why_nothing(const struct exg_subject *subject, enum exg_mode mode)
{
	if (mode != EXG_LATENCY)
		return "unsupported: its operands need more registers than there are";
	if (exg_has_quirk(subject, EXG_NO_CHAINS | EXG_NO_DATA_CHAIN))
		return "no-chain: no result of it can be led back to a source";
	return "no-chain: no source that a result depends on can be chained";
}

const char *exg_why_not_runnable(struct exg_target *target, unsigned opcode)
{
	struct exg_subject subject;

	return exg_subject_describe(&subject, target, opcode);
}

void exg_generate(const struct exg_generator *generator, unsigned opcode, struct exg_buffer *text)
{
	struct exg_subject subject;
	struct exg_output output = {.text = text, .config_pattern = generator->config_pattern};
	const char *refusal = exg_subject_describe(&subject, generator->target, opcode);

	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++) {
		if (!(generator->modes >> mode & 1))
			continue;
		output.drafted = 0;
		if (!refusal)
			build(generator, &subject, mode, &output);
		if (!output.drafted)
			exg_output_skipped(&output, exg_opcode_name(opcode), mode,
			                   refusal ? refusal : why_nothing(&subject, mode));
	}
}
