#include "explain/remainder.h"

#include <math.h>

#include "base/text.h"

/* Cycles, roughly, on any current core. It only decides whether they are worth a mention. */
#define MISPREDICTION_CYCLES 20

enum { MOST_CAUSES = 3 };

struct traits {
	bool memory, x87, denormals, prefixed, branches_inside, inner_loop, calls;
};

static bool lists(const uint16_t *registers, unsigned count, const char *name)
{
	for (unsigned i = 0; i < count; i++)
		if (exg_equal(exg_register_name(registers[i]), name))
			return true;
	return false;
}

static struct traits traits_of(const struct exg_pass *pass)
{
	struct traits has = {0};

	for (size_t i = 0; i < pass->count; i++) {
		const struct exg_opcode_info *info = &pass->items[i].info;

		has.memory |= info->may_load || info->may_store;
		has.x87 |= lists(info->implicit_defs, info->implicit_def_count, "FPSW");
		has.denormals |= pass->habits.items[i].denormals > 0;
		has.prefixed |= pass->items[i].prefixed;
		has.branches_inside |=
			i + 1 < pass->count && (info->conditional_branch || info->indirect_branch);
		has.inner_loop |= !pass->has_addresses && i + 1 < pass->count &&
		                  info->conditional_branch &&
		                  pass->items[i].inst.operands[0].value < 0;
		has.calls |= info->call;
	}
	return has;
}

/* The likeliest first: what was seen of this very loop, then what its code allows. */
static void word_causes(const struct exg_explanation *explanation, const struct exg_row *timing,
                        struct exg_buffer *out)
{
	const struct exg_pass *pass = explanation->pass;
	const struct exg_reloads *reloads = &explanation->reloads;
	const struct exg_limit *bound = exg_bound(explanation), *next = exg_next_limit(explanation);
	const struct exg_limit *ruled_out = explanation->ruled_out ? explanation->limits : NULL;
	const struct traits has = traits_of(pass);
	const struct {
		bool applies;
		const char *text;
	} causes[] = {
		{has.inner_loop, "an inner loop, of which one iteration is shown"},
		{exg_equal(exg_row_get(timing, EXG_COL_STATUS), "noisy"), "a busy core"},
		{explanation->depends_on_values && !explanation->slow_values, "slower operands"},
		{ruled_out && ruled_out->kind == EXG_LIMIT_CHAIN,
	         "a chain that holds in only some iterations, or overlaps with the loop's next "
	         "run"},
		{pass->flips * MISPREDICTION_CYCLES > EXG_NEGLIGIBLE * explanation->unexplained,
	         bound && bound->kind == EXG_LIMIT_MISPREDICTIONS
	                 ? "more mispredictions than were simulated"
	                 : "mispredicted branches"},
		{has.denormals, "denormal numbers"},
		{reloads->partial, "a load that waits for a narrower store to finish"},
		{reloads->data_decides, "data that makes a load meet a recent store"},
		{reloads->aliases_page, "a load that lies a multiple of 4 KiB from a recent store"},
		{reloads->splits_line, "an access that spans two cache lines"},
		{pass->typical < 1 - EXG_NEGLIGIBLE, "the other paths"},
		{isnan(pass->flips) && has.branches_inside,
	         "branches that are taken or mispredicted"},
		{has.x87, "chains through the x87 stack"},
		{has.prefixed, "a rep or lock prefix"},
		{has.calls, "calls and returns"},
		{bound && next && next->cycles > bound->cycles * (1 - 2 * EXG_NEGLIGIBLE),
	         "close limits that get in each other's way"},
		{has.memory, "cache misses"},
		{true, "instruction fetch and decoding"},
	};

	for (size_t i = 0, named = 0; i < EXG_COUNT(causes) && named < MOST_CAUSES; i++)
		if (causes[i].applies)
			exg_buffer_printf(out, "%s%s",
			                  named++ ? "; " : " Possible causes, not measured: ",
			                  causes[i].text);
	exg_buffer_putc(out, '.');
}

void exg_word_remainder(const struct exg_explanation *explanation, const struct exg_row *timing,
                        struct exg_buffer *out)
{
	const struct exg_pass *pass = explanation->pass;
	const double share = explanation->unexplained / explanation->measured;

	if (isnan(share))
		return;
	exg_buffer_printf(out, "Unexplained: %.2f of %.2f cycles (%.0f %%).",
	                  explanation->unexplained, explanation->measured, 100 * share);
	if (share <= EXG_NEGLIGIBLE)
		return;
	if (pass->typical < 1 - EXG_NEGLIGIBLE && pass->flips > 0)
		exg_buffer_printf(
			out,
			" Only %.0f %% of the iterations take the path shown; a branch changes "
			"direction %.2g times per iteration.",
			100 * pass->typical, pass->flips);
	word_causes(explanation, timing, out);
}
