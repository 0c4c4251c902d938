/* Times the program's own code, in laps whose data has been fetched beforehand: once as the branch
 * predictor meets it in the program, and again when it has learnt those laps by heart. */

#include "capture/lab/study.h"

extern const uint8_t exg_laps[], exg_laps_entry[], exg_laps_end[];

/* The parts of a room. laps.S keeps its variables in the page before its code. */
enum { VARIABLES = 256 << 10, LAPS = VARIABLES + EXG_PAGE, SCRIPT = 512 << 10 };

enum {
	LAP_STEPS = 3000,
	LAP_PAGES = 56,         /* which any first-level TLB holds */
	FEWEST_LAP_STEPS = 300, /* with fewer, the clock's own time would be most of a lap */
	MOST_LAPS = 16,
	LEARNABLE_MISPREDICTIONS = 1000,
	LEARNING_RUNS = 12,
	INTERRUPTED = 3, /* times the pace of the other laps */
};

/* Cycles for each pass through the counter: what its jumps add, and the least that it takes. */
enum { COUNTER_COST = 2, COUNTER_CHAIN = 12 };

struct race {
	struct exg_study *study;
	const struct exg_basic_block *block; /* that begins with a jump to the counter */
	uint64_t room;
	size_t first, end; /* the positions of the laps; both are at that block */
	size_t warming, passes, laps;
	EXG_LIST(uint64_t) script;
	uint32_t steps[MOST_LAPS];
	size_t began_at[MOST_LAPS]; /* the places of the laps' times in the script */
};

static bool has_room_for_jump(const struct exg_study *study, const struct exg_basic_block *block)
{
	for (size_t i = 0; i < block->count; i++) {
		const struct exg_site *site = exg_site_in(study, block, i);

		if (site->instruction.opcode->flow != EXG_STRAIGHT || (i && site->begins_block) ||
		    (i + 1 == block->count && block->control != EXG_GOES_ON))
			return false;
		if (exg_instruction_end(&site->instruction) >= block->address + EXG_JUMP_BYTES)
			return true;
	}
	return false;
}

/* The rarest block that comes round several times in a lap, else the commonest. */
static const struct exg_basic_block *choose_block(const struct exg_study *study)
{
	const double enough = 8.0 * study->log.steps_inside / LAP_STEPS;
	const struct exg_basic_block *best = NULL;
	double best_runs = 0;

	EXG_EACH (block, &study->translator.blocks) {
		const double runs =
			has_room_for_jump(study, block) ? exg_site_in(study, block, 0)->runs : 0;

		if (best_runs < enough ? runs > best_runs : runs >= enough && runs < best_runs) {
			best = block;
			best_runs = runs;
		}
	}
	return best;
}

/* A block may also be run as the rest of one that begins before it. */
static bool passes_counter(const struct race *race, size_t at)
{
	const struct exg_basic_block *block = exg_block_at(race->study, at);

	return block->address <= race->block->address && race->block->address < block->end;
}

/* Adds a lap from race->end on. It is over when the first cache or TLB is full. */
static bool add_lap(struct race *race, size_t *mispredictions)
{
	const struct exg_log *log = &race->study->log;
	const struct exg_position *positions = log->positions.items;
	const struct exg_cache_shape shape = exg_cache_shape(1);
	size_t *in_set = exg_alloc(shape.sets, sizeof *in_set), passes = 0, at = race->end;
	EXG_SCOPED(map) lines = {0}, pages = {0};
	bool over = false;

	*EXG_PUSH(&race->script) = 0;
	for (; at + 1 < log->positions.count && !positions[at].defies_timing &&
	       !(over && passes_counter(race, at));
	     at++) {
		passes += passes_counter(race, at);
		*mispredictions += positions[at].mispredicted;
		over |= positions[at + 1].step - positions[race->end].step >= LAP_STEPS;
		for (size_t i = positions[at].access; i < positions[at + 1].access; i++) {
			const uint64_t line = log->accesses.items[i].address / EXG_LINE;
			const uint64_t page = line * EXG_LINE / EXG_PAGE;
			const size_t known = lines.count;

			if (known < shape.sets * shape.ways &&
			    exg_map_add(&lines, &line, sizeof line) == known) {
				*EXG_PUSH(&race->script) = line * EXG_LINE;
				over |= ++in_set[line % shape.sets] >= shape.ways - 1 ||
				        exg_map_add(&pages, &page, sizeof page) >= LAP_PAGES;
			}
		}
	}
	free(in_set);
	*EXG_PUSH(&race->script) = 0;
	if (at + 1 >= log->positions.count || positions[at].defies_timing)
		return false;
	*EXG_PUSH(&race->script) = passes;
	race->steps[race->laps] = positions[at].step - positions[race->end].step;
	race->began_at[race->laps++] = race->script.count;
	*EXG_PUSH(&race->script) = 0;
	race->passes += passes;
	race->end = at;
	return true;
}

/* The first half of the log warms the predictor up, as the program's past has. */
static bool plan(struct race *race)
{
	const struct exg_log *log = &race->study->log;
	size_t mispredictions = 0, inside = 0;

	for (; race->first < log->positions.count / 2 ||
	       exg_block_at(race->study, race->first) != race->block;
	     race->first++) {
		if (race->first + 1 >= log->positions.count)
			return false;
		race->warming += passes_counter(race, race->first);
	}
	race->end = race->first;
	while (race->laps < MOST_LAPS && mispredictions < LEARNABLE_MISPREDICTIONS &&
	       add_lap(race, &mispredictions))
		continue;
	for (size_t i = 0; i < 3; i++) /* an empty lap of no passes */
		*EXG_PUSH(&race->script) = 0;
	for (size_t at = race->first; at < race->end; at++)
		inside += log->positions.items[at].inside;
	return race->laps && 2 * inside > race->end - race->first &&
	       log->positions.items[race->end].step - log->positions.items[race->first].step >=
	               FEWEST_LAP_STEPS * race->laps;
}

static bool install_counter(const struct race *race)
{
	struct exg_emitter laps = {.target = race->study->subject->target,
	                           .address = race->room + LAPS,
	                           .spill = race->room + VARIABLES + EXG_LINE};
	struct exg_emitter jump = {.address = race->block->address};
	uint64_t next = race->block->address;
	bool emitted = true;

	exg_buffer_add(&laps.bytes, exg_laps, (uintptr_t)exg_laps_end - (uintptr_t)exg_laps);
	for (size_t i = 0; next < race->block->address + EXG_JUMP_BYTES; i++) {
		const struct exg_instruction *displaced =
			&exg_site_in(race->study, race->block, i)->instruction;

		emitted &= exg_emit_moved(&laps, displaced);
		next = exg_instruction_end(displaced);
	}
	exg_emit_jump(&laps, next);
	exg_emit_jump(&jump, laps.address + ((uintptr_t)exg_laps_entry - (uintptr_t)exg_laps));
	emitted &= exg_copy_install(&laps);
	return exg_copy_install(&jump) && emitted;
}

/* A lap that was interrupted, and so is far slower than the others, counts at their pace. */
static double sum_of_laps(const struct race *race)
{
	double sum = 0, steps = 0, slowest = 0, its_steps = 1;

	for (size_t i = 0; i < race->laps; i++) {
		const uint64_t *times = race->script.items + race->began_at[i];
		const double ticks = (double)(times[1] - times[0]);

		sum += ticks;
		steps += race->steps[i];
		if (ticks / race->steps[i] > slowest / its_steps) {
			slowest = ticks;
			its_steps = race->steps[i];
		}
	}

	const double others = (sum - slowest) / (steps - its_steps);

	return slowest > INTERRUPTED * others * its_steps ? others * steps : sum;
}

/* The ticks of all laps in the last of some runs from study->state, or NAN. */
static double run_laps(struct race *race, size_t warming, unsigned times)
{
	const uint64_t variables[] = {warming + 1, race->room + SCRIPT, EXG_RECORDING_EXIT};
	const size_t bytes = race->script.count * sizeof(uint64_t);
	uint8_t code[EXG_JUMP_BYTES];
	struct exg_halt halt;

	if (!exg_peek(exg_bare_pid(), race->block->address, code, sizeof code))
		return NAN;
	exg_copy_write(race->room + VARIABLES, variables, sizeof variables);
	exg_undo_save(race->study, race->room + VARIABLES, sizeof variables);

	const bool ran = exg_copy_write(race->room + SCRIPT, race->script.items, bytes) &&
	                 install_counter(race) &&
	                 exg_lab_run(race->study, &race->study->state, times, &halt) &&
	                 exg_peek(exg_bare_pid(), race->room + SCRIPT, race->script.items, bytes);

	exg_undo_forget(race->study);
	exg_copy_write(race->block->address, code, sizeof code);
	return ran ? sum_of_laps(race) : NAN;
}

static double time_fresh(struct race *race)
{
	if (!exg_watch_seek(race->study, 0))
		return NAN;

	const double ticks = run_laps(race, race->warming, 1);

	race->study->at = isnan(ticks) ? SIZE_MAX : race->end + 1;
	return ticks;
}

static double time_learnt(struct race *race)
{
	const struct exg_log *log = &race->study->log;

	if (!exg_watch_seek(race->study, race->first))
		return NAN;
	for (size_t i = log->positions.items[race->first].access;
	     i < log->positions.items[race->end + 1].access; i++)
		if (log->accesses.items[i].stores)
			exg_undo_save(race->study, log->accesses.items[i].address,
			              log->accesses.items[i].size);
	return run_laps(race, 0, LEARNING_RUNS);
}

/* The translator only read the code, so the copy may lack it. */
static bool supply_code(struct exg_study *study)
{
	for (size_t i = 0; i < 2 * study->translator.blocks.count; i++) {
		const struct exg_basic_block *block = &study->translator.blocks.items[i / 2];
		const uint64_t address = i % 2 ? block->end - 1 : block->address;
		char byte;

		if (block->count && !block->pretends &&
		    !exg_peek(exg_bare_pid(), address, &byte, 1) &&
		    !exg_copy_supply(study, address))
			return false;
	}
	return true;
}

void exg_time_branches(struct exg_study *study)
{
	const struct exg_log *log = &study->log;
	struct race race = {.study = study, .block = choose_block(study)};
	struct exg_thread_state idle = study->state;
	struct exg_halt halt;

	idle.rip = EXG_RECORDING_EXIT;
	if (race.block && plan(&race) && supply_code(study) &&
	    (race.room = exg_copy_room(study, race.block->address))) {
		const double clocks = (double)race.laps * exg_lab_ticks(study, &idle, &halt);
		const double counting = COUNTER_COST * (double)race.passes;
		const double fresh = exg_lab_cycles(study, time_fresh(&race) - clocks) - counting;
		const double learnt = exg_lab_cycles(study, time_learnt(&race) - clocks) - counting;
		const double iterations =
			exg_log_iterations(log, log->positions.items[race.end].step -
		                                        log->positions.items[race.first].step);
		const double least = (COUNTER_CHAIN - COUNTER_COST) * (double)race.passes;

		/* A time that may be the counter's own is left out. */
		if (fresh > least || fresh > learnt + least / 4)
			study->evidence.cycles[EXG_RUN_FRESH] = fresh / iterations;
		if (learnt > least)
			study->evidence.cycles[EXG_RUN_LEARNT] = learnt / iterations;
	}
	free(race.script.items);
}
