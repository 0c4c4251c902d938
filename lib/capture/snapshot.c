#include "capture/profile.h"
#include "exec/trap.h"
#include "isa/names.h"

#define GAPS_WORTH_A_NOTE 0.02 /* as a share of the instructions */
#define MOSTLY 0.9             /* of the iterations */
#define SAME_PACE 1.5          /* times within this factor */
#define MANY_ITERATIONS 500

void exg_row_take(struct exg_row *row, exg_column column, struct exg_buffer *text)
{
	exg_row_set(row, column, exg_buffer_text(text));
	exg_buffer_free(text);
}

void exg_row_merge(struct exg_row *row, const struct exg_row *cells)
{
	for (size_t i = 0; i < exg_row_width(cells); i++)
		exg_row_set(row, exg_row_column(cells, i), exg_row_cell(cells, i));
}

void exg_print_in_loop(struct exg_target *target, const struct exg_instruction *instruction,
                       uint64_t head, struct exg_buffer *text)
{
	enum { NEAR = 1 << 20 };
	const size_t start = text->length;
	const uint64_t destination = exg_branch_target(instruction);
	const int64_t distance = (int64_t)(destination - head);

	exg_instruction_print(target, instruction, text);
	if (!destination)
		return;
	exg_buffer_truncate(text, (size_t)(strrchr(text->data + start, ' ') - text->data));
	if (!head || distance < -NEAR || distance > NEAR)
		exg_buffer_printf(text, " 0x%" PRIx64, destination);
	else if (distance)
		exg_buffer_printf(text, " head%+" PRId64, distance);
	else
		exg_buffer_puts(text, " head");
}

static void describe_path(struct exg_row *row, struct exg_target *target,
                          const struct exg_iteration *iteration)
{
	const struct exg_instruction *path = iteration->path.items;
	const unsigned sched_class = exg_sched_class_resolve(target, &path->mc);
	struct exg_buffer text = {0}, hex = {0}, insts = {0}, sizes = {0}, addresses = {0};
	bool touches_memory = false;

	for (size_t i = 0; i < iteration->path.count; i++) {
		touches_memory |= path[i].opcode->loads || path[i].opcode->stores;
		exg_buffer_separate(&text, "; ");
		exg_print_in_loop(target, &path[i], path->address, &text);
		exg_buffer_put_hex(&hex, path[i].bytes, path[i].size);
		exg_buffer_separate(&insts, "; ");
		exg_exact_write(&path[i].mc, &insts);
		exg_buffer_printf(&sizes, i ? " %u" : "%u", path[i].size);
		exg_buffer_printf(&addresses, i ? " %" PRIx64 : "%" PRIx64, path[i].address);
	}
	exg_row_take(row, EXG_COL_ASM, &text);
	exg_row_take(row, EXG_COL_HEX, &hex);
	exg_row_take(row, EXG_COL_INSTS, &insts);
	exg_row_take(row, EXG_COL_SIZES, &sizes);
	exg_row_take(row, EXG_COL_ADDRESSES, &addresses);
	if (sched_class)
		exg_sched_class_name(target, sched_class, &text);
	exg_row_take(row, EXG_COL_SCHED_CLASS, &text);
	exg_row_set(row, EXG_COL_OPCODE, path->opcode->info.name);
	exg_row_setf(row, EXG_COL_OPCODE_INDEX, "%u", path->mc.opcode);
	exg_row_set(row, EXG_COL_FORM, touches_memory ? "mem" : "reg");
	exg_row_set(row, EXG_COL_COUNT, "1");
	exg_row_setf(row, EXG_COL_TYPICAL, "%.2f", iteration->typical);
	exg_row_setf(row, EXG_COL_FLIPS, "%.3f", iteration->flips);
	if (iteration->detour.length)
		exg_row_setf(row, EXG_COL_DETOUR, "%s:%s", iteration->detour.data,
		             exg_figure(iteration->detour_share, 4).text);
}

/* A feature that this CPU lacks is not needed: the instruction ran here as a hint, or as an older
 * one. */
static void add_needs(struct exg_target *target, const struct exg_instruction *instruction,
                      struct exg_buffer *needs, struct exg_buffer *needed_by)
{
	const struct exg_features features =
		exg_features_of(target, &instruction->mc, instruction->bytes, instruction->size);

	for (size_t i = 0; i < features.count; i++) {
		if (!exg_target_has_feature(target, features.names[i]) ||
		    exg_has_word(exg_buffer_text(needs), features.names[i]))
			continue;
		exg_buffer_put_item(needs, " ", features.names[i]);
		exg_buffer_separate(needed_by, "; ");
		exg_instruction_print(target, instruction, needed_by);
	}
}

static void add_up_blocks(struct exg_snapshot *snapshot, const struct exg_block_trace *trace,
                          const struct exg_stretch *stretch)
{
	EXG_AUTOFREE bool *seen = exg_alloc(trace->translator.blocks.count, sizeof *seen);
	struct exg_buffer needs = {0}, needed_by = {0};

	for (size_t at = stretch->first; at < stretch->last; at++) {
		const struct exg_basic_block *block = exg_trace_block(trace, at);

		snapshot->work += trace->work[trace->numbers[at]];
		for (size_t i = 0; !seen[trace->numbers[at]] && i < block->count; i++)
			add_needs(trace->translator.emitter.target,
			          exg_trace_instructions(trace, block) + i, &needs, &needed_by);
		seen[trace->numbers[at]] = true;
	}
	exg_row_take(snapshot->cells, EXG_COL_NEEDS, &needs);
	exg_row_take(snapshot->cells, EXG_COL_NEEDED_BY, &needed_by);
}

static void write_note(struct exg_row *row, const struct exg_survey *survey,
                       const struct exg_recording *recording, double typical,
                       enum exg_recorded recorded)
{
	const double in_gaps = (double)survey->stretch.gap_work / (double)survey->stretch.work;
	struct exg_buffer note = {0};

	exg_buffer_puts(&note, "caches and predictors are warm");
	if (recording->forget)
		exg_buffer_puts(&note, ", but not trained on this very data");
	if (survey->trace.ending == EXG_OUT_OF_PAGES)
		exg_buffer_puts(&note, "; the program has much more data, and may miss the caches");
	if (typical < MOSTLY && recording->iterations < MANY_ITERATIONS)
		exg_buffer_printf(&note, "; the mean of only %" PRIu64 " iterations, which differ",
		                  recording->iterations);
	if (in_gaps >= GAPS_WORTH_A_NOTE)
		exg_buffer_printf(&note,
		                  "; includes the code from leaving the loop to entering it again, "
		                  "%.0f %% of the instructions",
		                  100 * in_gaps);
	if (recorded == EXG_RECORDED_WITH_COUNTER)
		exg_buffer_puts(&note, "; includes a counter that was added to end the loop");
	exg_row_take(row, EXG_COL_NOTE, &note);
}

static void explain_system_use(const struct exg_survey *survey, struct exg_error *reason)
{
	const struct exg_block_trace *trace = &survey->trace;
	const struct exg_basic_block *block = exg_trace_block(trace, trace->length - 1);
	const struct exg_instruction *last =
		exg_trace_instructions(trace, block) + block->count - 1;

	if (trace->ending == EXG_MET_ODD_CODE)
		exg_fail(reason, "system-state: the loop runs %s, which cannot be replayed",
		         last->size ? last->opcode->info.name : "an unknown instruction");
	else if (trace->translator.calls)
		exg_fail(reason, "system-state: the loop makes system calls (%s)",
		         exg_system_call_name(trace->translator.system_call));
	else
		exg_fail(reason, "system-state: the loop reads the clock");
}

static bool holds_secret(const struct exg_recording *recording, pid_t thread)
{
	EXG_AUTOFREE uint64_t *addresses = exg_alloc(recording->pages.count, sizeof *addresses);

	for (size_t i = 0; i < recording->pages.count; i++)
		addresses[i] = recording->pages.items[i].address;

	return exg_is_secret(thread, addresses, recording->pages.count);
}

/* Sets the quality, and gives the reason if there is no recording. */
static enum exg_recorded record(struct exg_snapshot *snapshot, struct exg_survey *survey,
                                struct exg_recording *recording, bool records,
                                struct exg_error *reason)
{
	const enum exg_suitability suitability = survey->stretch.suitability;
	const enum exg_recorded recorded =
		records && suitability >= EXG_LONG_GAPS
			? exg_record_stretch(&survey->trace, &survey->stretch, recording)
			: EXG_NOT_RECORDED;

	snapshot->quality = recorded || suitability == EXG_USES_SYSTEM ? EXG_REFUSED : EXG_MISSED;
	if (suitability == EXG_USES_SYSTEM)
		explain_system_use(survey, reason);
	else if (suitability == EXG_TOO_BRIEF)
		exg_fail(reason,
		         "control-flow: the loop runs too briefly at a time to be replayed");
	else if (!records)
		exg_fail(reason, "control-flow: the run left no time to record the loop; "
		                 "--function or more work would");
	else if (!recorded)
		exg_fail(reason, "control-flow: found no way to end the loop's replay in the state "
		                 "that the program reaches");
	else if (!exg_recording_strip(recording, &survey->trace, &survey->stretch))
		exg_fail(reason,
		         "memory: cannot tell which bytes the loop reads, so none are recorded");
	else if (holds_secret(recording, survey->sample->thread))
		exg_fail(reason, "memory: the loop uses memory that is marked MADV_DONTDUMP, which "
		                 "is never recorded");
	else
		snapshot->quality = recorded == EXG_RECORDED && suitability == EXG_SUITABLE
		                            ? EXG_EXACT
		                            : EXG_UPPER;
	return recorded;
}

void exg_snapshot_take(struct exg_snapshot *snapshot, struct exg_run_profile *profile,
                       struct exg_survey *survey, bool records)
{
	struct exg_row *row = exg_row_new();
	EXG_SCOPED(recording) recording = {0};
	struct exg_iteration iteration = {0};
	struct exg_buffer loop = {0}, regs = {0};
	struct exg_error reason;
	bool is_secret = false;

	*snapshot = (struct exg_snapshot){.cells = row, .image = survey->sample->image};

	const enum exg_recorded recorded = record(snapshot, survey, &recording, records, &reason);

	exg_iteration_find(&iteration, &survey->trace, &survey->stretch);
	for (size_t i = 0; i < iteration.path.count; i++) {
		const size_t location = exg_code_locate(&profile->code, survey->sample,
		                                        iteration.path.items[i].address);

		*EXG_PUSH(&snapshot->path) = location;
		is_secret |= exg_module_at(&profile->code, location)->is_secret;
	}
	if (is_secret)
		snapshot->path.count = 0;
	if (snapshot->path.count)
		describe_path(row, profile->target, &iteration);
	if (snapshot->quality <= EXG_REFUSED) {
		exg_row_set(row, EXG_COL_REASON, reason.text);
	} else {
		exg_row_set(row, EXG_COL_BOUND, snapshot->quality == EXG_UPPER ? "upper" : "");
		write_note(row, survey, &recording, iteration.typical, recorded);
		add_up_blocks(snapshot, &survey->trace, &survey->stretch);
		exg_recording_write(&recording, &loop, &regs);
		exg_row_take(row, EXG_COL_REGS, &regs);
		exg_row_take(row, EXG_COL_LOOP, &loop);
	}
	free(iteration.path.items);
	exg_buffer_free(&iteration.detour);
}

const struct exg_snapshot *exg_snapshot_choose(const struct exg_hot_loop *loop, double time)
{
	static const struct exg_snapshot none;
	const struct exg_snapshot *best = &none;
	int best_merit = -1;

	EXG_EACH (snapshot, &loop->snapshots) {
		const int likeness =
			snapshot->pace == 0
				? 1
				: 2 * (fabs(snapshot->pace - log(time)) < log(SAME_PACE));
		const int merit = 512 * (snapshot->path.count > 0) + 128 * snapshot->has_company +
		                  256 * (snapshot->rank >= EXG_LESSER_LOOP) + 32 * likeness +
		                  8 * (int)snapshot->rank + 2 * (int)snapshot->quality +
		                  (snapshot->work >= EXG_AMPLE_WORK);

		if (merit >= best_merit) {
			best = snapshot;
			best_merit = merit;
		}
	}
	return best;
}
