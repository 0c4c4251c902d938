#include "run/worker.h"

#include "exec/loop.h"

enum { MOST_INSTRUCTIONS_SEARCHED = 2048 };

/* A generated snippet must keep its values normal for any number of passes. */
static bool check_values(struct exg_result *result)
{
	static const struct {
		unsigned flag;
		const char *name;
	} exceptions[] = {
		{EXG_X87_STACK_FAULT, "x87 stack overflow or underflow"},
		{EXG_FP_DENORMAL, "denormal operand"},
		{EXG_FP_OVERFLOW, "floating-point overflow"},
		{EXG_FP_ZERO_DIVIDE, "floating-point division by zero"},
		{EXG_FP_INVALID, "invalid floating-point operation"},
	};
	unsigned raised = exg_frame->after.x87_status |
	                  (exg_frame->after.mxcsr & ~exg_image_mxcsr(exg_frame) & EXG_FP_FLAGS);

	EXG_EACH_OF (exception, exceptions)
		if (raised & exception->flag)
			return exg_result_fail(result, EXG_OUTCOME_ERROR, "fault: %s",
			                       exception->name);
	return true;
}

/* What the last run left changed that the next pass, and any caller, would rely on. */
static const char *changed_state(void)
{
	const struct exg_frame *frame = exg_frame;

	if ((frame->after.rflags ^ frame->rflags) & EXG_RFLAGS_DIRECTION)
		return "the direction flag";
	if ((frame->after.mxcsr ^ exg_image_mxcsr(frame)) & ~(uint32_t)EXG_FP_FLAGS)
		return "MXCSR";
	return frame->after.fs_base != frame->fs_base ? "the fs base" : NULL;
}

/* The offset of the instruction after which the state stays changed. */
static uint64_t find_change(const struct exg_job *job, struct exg_plan *plan)
{
	uint64_t unchanged = 0;

	for (size_t i = 0; i + 1 < job->ends.count && i < MOST_INSTRUCTIONS_SEARCHED; i++)
		if (exg_plan_run_part(plan, job->ends.items[i]) && !changed_state())
			unchanged = job->ends.items[i];
	return unchanged;
}

static void note_assumptions(struct exg_plan *plan, struct exg_result *result)
{
	uint16_t x87_status = exg_frame->after.x87_status;

	if (x87_status & EXG_X87_STACK_FAULT)
		exg_result_note(result, "the x87 stack overflows or runs empty");
	else if (x87_status & (EXG_FP_DENORMAL | EXG_FP_INVALID | EXG_FP_OVERFLOW))
		exg_result_note(result, "x87 values are not normal numbers");
	if (!plan->request.setup->given[EXG_SLOT_MXCSR] &&
	    plan->request.setup->uses & (EXG_USES_XMM | EXG_USES_YMM | EXG_USES_ZMM) &&
	    exg_plan_meets_denormals(plan))
		exg_result_note(result, "denormals flushed");
}

static bool check_side_effects(const struct exg_job *job, struct exg_plan *plan,
                               struct exg_result *result)
{
	const char *changed = changed_state();

	if (!job->setup.hand_written && !check_values(result))
		return false;
	if (job->setup.hand_written && changed)
		return exg_result_fail(
			result, EXG_OUTCOME_ERROR,
			"fault: changed %s and did not restore it, at offset %" PRIu64, changed,
			find_change(job, plan));
	if (exg_space_pages_on_demand())
		exg_result_note(result, "pages mapped on demand");
	if (plan->pass_limit)
		exg_result_note(result, "registers reset within %" PRIu64 " passes, %s",
		                plan->pass_limit,
		                plan->would_fault ? "before a fault" : "to stay in the cache");
	if (job->counter.step && !plan->request.counter)
		exg_result_note(result, "timed without its closing branch");
	if (job->setup.hand_written)
		note_assumptions(plan, result);
	return true;
}

static bool refuse_lost_column(const char *column, struct exg_result *result)
{
	return exg_result_fail(result, EXG_OUTCOME_ERROR,
	                       "incomplete: a generated row needs its %s column; keep all the "
	                       "columns that exg-asm wrote",
	                       column);
}

/* Without sizes, only the processor knows where the instructions end. */
static bool check_boundaries(const struct exg_job *job, struct exg_defaults defaults,
                             struct exg_result *result)
{
	size_t size = job->body.bytes.length, last = 0;
	bool several = job->ends.count > 1;

	if (job->ends.count == 0) {
		if (exg_boundary_find(&job->body, size, &job->setup, defaults, &last) &&
		    last < size)
			return exg_result_fail(
				result, EXG_OUTCOME_ERROR,
				"encoding: the bytes end inside an instruction, at offset %zu",
				last);
		several = job->lost_unless_single && size > 1 &&
		          exg_boundary_find(&job->body, size - 1, &job->setup, defaults, &last) &&
		          last > 0;
	}
	return !several || !job->lost_unless_single ||
	       refuse_lost_column(job->lost_unless_single, result);
}

static bool explain_failure(const struct exg_job *job, const struct exg_failure *failure,
                            struct exg_result *result)
{
	if (failure->trapped && failure->trap.kind == EXG_TRAP_ILLEGAL && !job->setup.hand_written)
		return exg_result_fail(result, EXG_OUTCOME_SKIPPED,
		                       "unsupported: this CPU raises an%s",
		                       strchr(failure->reason, ' '));
	if (!failure->trapped ||
	    (failure->trap.kind != EXG_TRAP_ILLEGAL && failure->trap.kind != EXG_TRAP_BREAKPOINT))
		return exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", failure->reason);
	for (size_t i = job->ends.count; i > 0 && job->ends.items[i - 1] > failure->offset; i--)
		result->trapping_instruction = i;
	return exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", failure->reason);
}

static bool inspect_recording(struct exg_host *host, const struct exg_job *job,
                              struct exg_result *result)
{
	struct exg_replay_failure failure;

	if (job->mode == EXG_UOPS)
		return exg_result_fail(result, EXG_OUTCOME_SKIPPED,
		                       "unsupported: a captured loop is only timed; "
		                       "exg-info --explain shows its uops");
	return exg_replay_open(&job->recording, host->timeout, &failure) ||
	       exg_result_fail(result,
	                       failure.unsupported ? EXG_OUTCOME_SKIPPED : EXG_OUTCOME_ERROR, "%s",
	                       failure.reason.text);
}

bool exg_inspect(struct exg_host *host, const struct exg_job *job,
                 const struct exg_loop_request *request, struct exg_result *result)
{
	struct exg_plan *plan = &host->plan;

	if (request->recording)
		return inspect_recording(host, job, result);
	if (job->lost_column)
		return refuse_lost_column(job->lost_column, result);
	if (!check_boundaries(job, (struct exg_defaults){0}, result))
		return false;
	if (!exg_plan_make(plan, request))
		return explain_failure(job, &plan->failure, result);
	/* Code that faults on the first values never reached its end above. */
	return check_side_effects(job, plan, result) &&
	       (plan->defaults.value_set == 0 || check_boundaries(job, plan->defaults, result));
}
