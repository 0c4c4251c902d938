#include "explain/fetch.h"

#include "base/text.h"

#define FUSES_WITH_BRANCH "CMP[0-9]* TEST* ADD[0-9]* SUB[0-9]* AND[0-9]* INC* DEC*"
#define MEMORY_AND_IMMEDIATE "*[0-9]mi *[0-9]mi[0-9]*"

enum { CACHE_LINE_BYTES = 64, ERRATUM_BYTES = 32, DECODER_BYTES = 16 };

/* Cores whose uop cache does not work in whole cache lines. Under the erratum, a jump that crosses
 * or ends at a multiple of 32 bytes is never cached, and the decoders take 16 bytes a cycle. */
static const struct {
	const char *cpus;
	unsigned block_bytes;
	bool has_erratum;
} front_ends[] = {
	{"sandybridge ivybridge haswell broadwell", 32, false},
	{"skylake skylake-avx512 cascadelake cooperlake", 32, true},
};

bool exg_steps_fuse(const struct exg_step *step, const struct exg_step *next)
{
	return next->info.conditional_branch && exg_step_is(step, FUSES_WITH_BRANCH) &&
	       !step->info.may_store && !exg_step_is(step, MEMORY_AND_IMMEDIATE);
}

static uint64_t end_address(const struct exg_step *step)
{
	return step->address + step->end - step->start;
}

static bool has_jump_on_boundary(const struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->count; i++) {
		const struct exg_step *step = &pass->items[i];
		const struct exg_step *first =
			i && exg_steps_fuse(step - 1, step) ? step - 1 : step;

		if ((step->info.branch || step->info.call || step->info.returns) &&
		    first->address / ERRATUM_BYTES != end_address(step) / ERRATUM_BYTES)
			return true;
	}
	return false;
}

struct exg_fetch exg_fetch_of(const struct exg_pass *pass, const char *cpu)
{
	if (!pass->has_addresses)
		return (struct exg_fetch){0};
	for (size_t i = 0; i < EXG_COUNT(front_ends); i++) {
		if (!exg_has_word(front_ends[i].cpus, cpu))
			continue;
		if (front_ends[i].has_erratum && has_jump_on_boundary(pass))
			return (struct exg_fetch){DECODER_BYTES, true};
		return (struct exg_fetch){front_ends[i].block_bytes, false};
	}
	return (struct exg_fetch){CACHE_LINE_BYTES, false};
}

double exg_fetch_pieces(struct exg_fetch fetch, const struct exg_pass *pass, size_t number)
{
	const struct exg_step *step = &pass->items[number];
	const struct exg_habit *habit = &pass->habits.items[number];

	if (!fetch.block_bytes)
		return habit->taken;

	const uint64_t first = step->address / fetch.block_bytes;
	const uint64_t if_taken = 1 + (end_address(step) - 1) / fetch.block_bytes - first;
	const uint64_t if_not = end_address(step) / fetch.block_bytes - first;

	return habit->taken * (double)if_taken + (habit->runs - habit->taken) * (double)if_not;
}
