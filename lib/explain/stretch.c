/* The order of a captured loop's passes, where they differ so that its chains break. */
#include "explain/private.h"

static void repeat_path(struct exg_loop_model *loop, const struct exg_pass *pass, size_t copies)
{
	for (size_t at = 0; at < copies * pass->path; at++) {
		const struct exg_reload *reload = &loop->ops.items[at % pass->path].memory.reload;
		const size_t copy = at / pass->path;
		const size_t rounds = (reload->passes + copies - 1 - copy) / copies;
		const size_t source = copy + rounds * copies - reload->passes;

		*EXG_PUSH(&loop->stretch) = (struct exg_turn){
			at % pass->path,
			.reload = {reload->found, source * pass->path + reload->store,
		                   (unsigned)rounds}};
	}
	loop->stretch_passes = copies;
}

static void add_meetings(struct exg_loop_model *loop, const struct exg_pass *pass, size_t copies)
{
	repeat_path(loop, pass, copies);
	/* What was seen replaces all but the chains that join one stretch to the next. */
	for (size_t at = 0; at < loop->stretch.count; at++)
		loop->stretch.items[at].reload.found &= loop->stretch.items[at].reload.passes > 0;
	EXG_EACH (seen, &pass->meetings)
		if (seen->pass < copies)
			loop->stretch.items[seen->pass * pass->path + seen->load].reload =
				(struct exg_reload){true,
			                            (seen->pass - seen->distance) * pass->path +
			                                    seen->store,
			                            0};
}

/* Chains break where an inner loop starts again, or a histogram turns to another count. Nothing
 * overlaps across a misprediction, so a detour that begins with one is left out. */
void exg_add_stretch(struct exg_loop_model *loop, const struct exg_pass *pass)
{
	const size_t room = EXG_MAX_PASS_STEPS / pass->path;
	const double copies = round(pass->typical / pass->detour_share);
	double misses = 0;

	for (size_t i = 0; i < pass->path; i++)
		misses += pass->steps[i].misses;
	if (pass->meetings.count) {
		const size_t watched = pass->meetings.items[pass->meetings.count - 1].pass + 1;

		add_meetings(loop, pass, watched < room ? watched : room);
	} else if (pass->typical + pass->detour_share >= EXG_MOST_PASSES && copies >= 1 &&
	           copies <= (double)room && misses < pass->detour_share / 2) {
		/* The detour's addresses are not known, so a chain through memory goes past it. */
		repeat_path(loop, pass, (size_t)copies);
		for (size_t op = pass->path; op < pass->detour_end; op++)
			*EXG_PUSH(&loop->stretch) = (struct exg_turn){.op = op};
		loop->stretch_passes++;
	}
}
