/* Runs the copy under the translator, with code before each access that logs its address. */

#include "capture/lab/study.h"

enum { FIRST_SLICE = 64 };
#define TIMEOUT 0.1

static void instrument(void *watcher, struct exg_emitter *emitter,
                       const struct exg_instruction *instruction)
{
	struct exg_study *study = watcher;
	const uint64_t address = instruction->address;
	const size_t number = exg_map_add(&study->site_numbers, &address, sizeof address);

	if (number == study->sites.count)
		*EXG_PUSH(&study->sites) = (struct exg_site){
			.instruction = *instruction,
			.ways = exg_access_ways(instruction),
			.is_own = study->subject->owns(study->subject->loop, address)};
	*EXG_PUSH(&study->site_of) = (uint32_t)number;
	if (study->sites.items[number].ways)
		exg_access_log_emit(emitter, instruction, study->sites.items[number].ways);
}

bool exg_watch_open(struct exg_study *study)
{
	exg_bare_reset();
	exg_mappings_read(&study->mappings, study->subject->thread, "maps");
	study->state = *study->subject->state;
	study->mirror = (struct exg_mirror){
		.thread = study->subject->thread, .supply = exg_copy_supply, .supplier = study};
	study->translator = (struct exg_translator){.mirror = &study->mirror,
	                                            .watch = instrument,
	                                            .watcher = study,
	                                            .emitter.target = study->subject->target};
	return exg_translator_open(&study->translator) && (study->raw_log = exg_access_log_open());
}

void exg_watch_close(struct exg_study *study)
{
	exg_translator_close(&study->translator);
	exg_mappings_free(&study->mappings);
	exg_mirror_free(&study->mirror);
	exg_map_free(&study->site_numbers);
	exg_map_free(&study->chunk_numbers);
	free(study->sites.items);
	free(study->site_of.items);
	free(study->chunks.items);
	free(study->rooms.items);
	free(study->log.positions.items);
	free(study->log.accesses.items);
	exg_bare_reset();
}

/* Moves study->state on by so many blocks. If that fails, the last that is logged is not whole. */
static bool run(struct exg_study *study, size_t blocks, const uint32_t **numbers, size_t *count)
{
	study->first_entry = exg_access_log_rewind(study->raw_log, &study->state);
	if (exg_translator_run(&study->translator, &study->state, blocks, TIMEOUT, numbers,
	                       count) != EXG_PAUSED)
		return false;
	exg_translator_state(&study->translator, &study->state);
	return true;
}

static const uint64_t *add_position(struct exg_study *study, struct exg_log *log, uint32_t number,
                                    const uint64_t *entry)
{
	const struct exg_basic_block *block = &study->translator.blocks.items[number];
	const bool is_own = block->count && exg_site_in(study, block, block->count - 1)->is_own;
	struct exg_position position = {number, (uint32_t)log->accesses.count, log->steps,
	                                .defies_timing = !block->count || block->pretends ||
	                                                 block->control > EXG_RETURNS};

	for (size_t i = 0; i < block->count; i++, log->steps++) {
		const struct exg_site *site = exg_site_in(study, block, i);
		struct exg_memory_access made[EXG_MOST_ACCESSES];
		const size_t count = site->ways ? exg_access_log_read(&entry, &site->instruction,
		                                                      site->ways, made)
		                                : 0;

		if (site->instruction.address == study->subject->head) {
			log->passes++;
			log->steps_of_whole = log->steps_inside;
		}
		position.inside = log->passes && (is_own || log->depth);
		log->steps_inside += position.inside;
		position.defies_timing |= count && made->size > EXG_PAGE;
		for (size_t k = 0; k < count; k++)
			*EXG_PUSH(&log->accesses) = (struct exg_logged_access){
				.address = made[k].address,
				.size = made[k].size,
				.site = (uint32_t)(site - study->sites.items),
				.step = log->steps,
				.iteration = log->passes,
				.loads = made[k].loads,
				.stores = made[k].stores,
				.inside = position.inside};
	}
	*EXG_PUSH(&log->positions) = position;
	log->depth += position.inside && block->control == EXG_CALLS;
	log->depth -= log->depth && block->control == EXG_RETURNS;
	return entry;
}

/* As many blocks as the raw log will surely hold, if they are like those before. */
static size_t slice_of(const struct exg_log *log, size_t wanted)
{
	const size_t most =
		(size_t)EXG_ACCESS_LOG_WORDS / 8 * (1 + log->positions.count) / (1 + log->steps) +
		1;

	return wanted < most ? wanted : most;
}

void exg_watch_extend(struct exg_study *study, struct exg_log *log, struct exg_log_limits limits)
{
	const double deadline = exg_now() + limits.share * study->seconds;

	while (!log->ended && log->steps < limits.steps && log->accesses.count < limits.accesses &&
	       exg_now() < deadline) {
		const uint32_t *numbers;
		size_t count;

		log->ended = !run(study, slice_of(log, FIRST_SLICE + log->positions.count / 2),
		                  &numbers, &count);

		const uint64_t *entry = study->first_entry;

		for (size_t i = 0; i + log->ended < count; i++)
			entry = add_position(study, log, numbers[i], entry);
	}
	if (log->steps_of_whole)
		log->iterations = (log->passes - 1.0) * log->steps_inside / log->steps_of_whole;
	study->at = log->ended ? SIZE_MAX : log->positions.count;
}

bool exg_watch_seek(struct exg_study *study, size_t position)
{
	const struct exg_log *log = &study->log;

	if (position < study->at) {
		exg_copy_restore(study, study->at < log->positions.count
		                                ? log->positions.items[study->at].access
		                                : log->accesses.count);
		study->state = *study->subject->state;
		study->at = 0;
	}
	while (study->at < position) {
		const uint32_t *numbers;
		size_t count;
		bool same = run(study, slice_of(log, position - study->at), &numbers, &count);

		for (size_t i = 0; same && i < count; i++)
			same = numbers[i] == log->positions.items[study->at++].block;
		if (!same) {
			study->at = SIZE_MAX;
			return false;
		}
	}
	return true;
}

static bool met_denormal(uint32_t mxcsr)
{
	enum { DENORMAL_OPERAND = 0x2, UNDERFLOW = 0x10 };

	return mxcsr & DENORMAL_OPERAND || (mxcsr & (UNDERFLOW | EXG_FLUSH_TO_ZERO)) == UNDERFLOW;
}

/* MXCSR only says that some instruction has met one, so the first iterations are single-stepped. */
void exg_watch_denormals(struct exg_study *study)
{
	enum { MOST_STEPS = 600 };
	size_t number, first = 0, met[MOST_STEPS], count = 0, inside = 0;

	while (!study->log.positions.items[first].inside)
		first++;
	if (!met_denormal(*exg_mxcsr(&study->state)) || !exg_watch_seek(study, first + 1))
		return;

	struct exg_halt halt = study->translator.halt;

	halt.rip = study->state.rip;
	memcpy(halt.general, study->state.general, sizeof halt.general);
	exg_bare_take_mxcsr();
	exg_bare_single_step();
	for (size_t step = 0; step < MOST_STEPS && exg_map_find(&study->site_numbers, &halt.rip,
	                                                        sizeof halt.rip, &number);
	     step++) {
		const bool is_loops = study->sites.items[number].runs > 0;

		exg_bare_resume(&halt);
		inside += is_loops;
		if (met_denormal(exg_bare_take_mxcsr()) && is_loops)
			met[count++] = number;
	}
	while (count)
		study->sites.items[met[--count]].denormals +=
			study->log.steps_inside / (double)inside;
	study->at = SIZE_MAX;
}

/* Cycles for each instruction. A lighter suspect is under 1 % of the fastest code. */
#define LIGHTEST_SUSPECT 0.002

void exg_site_sum_add(struct exg_site_sum *total, size_t site, double times)
{
	total->sum += times;
	if (times > total->most) {
		total->most = times;
		total->site = site;
	}
}

struct exg_suspect *exg_suspect(struct exg_study *study, enum exg_cause cause,
                                const struct exg_site_sum *total, double weight)
{
	struct exg_suspect *suspect = &study->evidence.suspects[cause];
	const double rate = total->sum / study->log.iterations;

	if (total->sum * weight <= LIGHTEST_SUSPECT * study->log.steps_inside)
		return NULL;
	*suspect = (struct exg_suspect){.rate = rate,
	                                .weight = rate * weight,
	                                .at = study->sites.items[total->site].instruction.address};
	return suspect;
}
