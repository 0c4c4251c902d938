/* Times windows of the log as straight code: each instruction as it ran, without jumps and calls.
 * Every access then has an instruction of its own, and can be sent to a harmless place by itself.
 */

#include "capture/lab/study.h"

/* A window's instructions fit in any µop cache. Its first quarter is timed too, and subtracted. */
enum { WINDOW_STEPS = 1000, FEWEST_STEPS = 120, WINDOWS = 6, FEWEST_WINDOWS = 3, CANDIDATES = 32 };
#define MOSTLY_INSIDE 0.6
/* Cycles for each instruction. A lighter suspect would be lost in the noise. */
#define WORTH_A_VARIANT 0.025
#define SAME_TIME 0.04

/* The parts of a room. */
enum { SPILL = 0, SLOTS = 64 << 10, CODE = 1 << 20 };

/* A hazard: its set of the first cache is full, or so many pages already fill the first TLB. */
enum { CROWDED = 0x80, MOST_PAGES = 24 };

/* The accesses that are moved to take each stall out. Denormals are flushed to zero instead. */
static const unsigned moved_without[EXG_CAUSE_COUNT] = {[EXG_CAUSE_STORE_FORWARDING] =
                                                                EXG_NO_FORWARDING,
                                                        [EXG_CAUSE_SPLIT_ACCESSES] = EXG_SPLIT,
                                                        [EXG_CAUSE_ALIASING] = EXG_ALIASED};
#define NO_STALL EXG_CAUSE_UNEXPLAINED

struct step {
	const struct exg_instruction *instruction;
	bool taken;
	const struct exg_logged_access *access; /* if it has just one, through a reference */
	unsigned hazards;
	uint64_t slot; /* where that is moved to, or 0 */
	bool fills;    /* it is the first to use that slot */
};

struct window {
	struct exg_study *study;
	size_t first, end; /* positions */
	struct step steps[WINDOW_STEPS];
	size_t count, inside;
	uint64_t room;
};

static void add_step(struct window *window, const struct exg_site *site, uint32_t number,
                     size_t *next)
{
	const struct exg_log *log = &window->study->log;
	struct step *step = &window->steps[window->count++];

	*step = (struct step){.instruction = &site->instruction};
	for (; *next < log->accesses.count && log->accesses.items[*next].step == number; ++*next)
		if (exg_memory_reference(step->instruction) &&
		    !step->instruction->opcode->stack_step &&
		    log->accesses.items[*next].size <= EXG_LINE)
			step->access = &log->accesses.items[*next];
	step->hazards = step->access ? step->access->hazards : 0;
}

static bool lay_out(struct window *window, size_t first)
{
	const struct exg_study *study = window->study;
	size_t next = study->log.positions.items[first].access;

	window->count = window->inside = 0;
	for (window->end = window->first = first;
	     window->end + 1 < study->log.positions.count && window->count < WINDOW_STEPS &&
	     !study->log.positions.items[window->end].defies_timing;
	     window->end++) {
		const struct exg_position *position = &study->log.positions.items[window->end];
		const struct exg_basic_block *block = exg_block_at(study, window->end);

		if (!position->inside && window->inside == window->count &&
		    window->count > WINDOW_STEPS / 2)
			break;
		for (uint32_t i = 0; i < block->count && window->count < WINDOW_STEPS; i++) {
			add_step(window, exg_site_in(study, block, i), position->step + i, &next);
			window->inside += position->inside;
		}
		window->steps[window->count - 1].taken =
			exg_block_at(study, window->end + 1)->address != block->end;
	}
	return window->count >= FEWEST_STEPS &&
	       (double)window->inside >= MOSTLY_INSIDE * (double)window->count;
}

/* Half of each set's ways are left for the slots, and for what puts stores back. */
static void mark_crowded(struct window *window)
{
	const struct exg_cache_shape shape = exg_cache_shape(1);
	EXG_AUTOFREE size_t *in_set = exg_alloc(shape.sets, sizeof *in_set);
	bool crowded[WINDOW_STEPS];
	EXG_SCOPED(map) lines = {0}, pages = {0};

	for (struct step *step = window->steps; step < window->steps + window->count; step++) {
		const uint64_t line = step->access ? step->access->address / EXG_LINE : 0;
		const size_t known = lines.count, number = exg_map_add(&lines, &line, sizeof line);
		const uint64_t page = line * EXG_LINE / EXG_PAGE;

		if (number == known)
			crowded[number] =
				line && (exg_map_add(&pages, &page, sizeof page) >= MOST_PAGES ||
			                 ++in_set[line % shape.sets] > shape.ways / 2);
		step->hazards |= crowded[number] ? CROWDED : 0;
	}
}

/* The last step before this one that stored to its bytes, or that made the very same access. */
static const struct step *last_related(const struct window *window, const struct step *step,
                                       bool *same)
{
	const struct exg_logged_access *own = step->access;

	while (step-- > window->steps) {
		const struct exg_logged_access *other = step->access;

		*same = other && other->address == own->address && other->size == own->size;
		if (*same || (other && other->stores && other->address < own->address + own->size &&
		              own->address < other->address + other->size))
			return step;
	}
	return NULL;
}

/* Gives each access with one of the hazards an aligned slot, and so each that reads a moved store.
 * The slots begin half a page from the first such access, so as not to alias with its stream. */
static bool choose_slots(struct window *window, unsigned hazards)
{
	uint64_t used = 0;

	for (struct step *step = window->steps; step < window->steps + window->count; step++) {
		if (!step->access)
			continue;

		bool same = false;
		const struct step *last = last_related(window, step, &same);

		step->slot = last && same ? last->slot : 0;
		step->fills = !step->slot && (step->hazards & hazards || (last && last->slot));
		if (!step->fills)
			continue;

		const uint64_t room = exg_copy_room(window->study, step->access->address);
		uint64_t size = sizeof(uint64_t);

		while (size < step->access->size)
			size *= 2;
		used = used ? used : SLOTS + (step->access->address + EXG_PAGE / 2) % EXG_PAGE;
		used += -used % size + size;
		step->slot = room + used - size;
		if (!room)
			return false;
	}
	return true;
}

/* Copies what the access would find, by way of rax. */
static void emit_filling(struct exg_emitter *emitter, const struct step *step)
{
	exg_emit_store(emitter, EXG_RAX, emitter->spill);
	for (size_t done = 0; done < step->access->size; done += sizeof(uint64_t)) {
		EXG_EMIT(emitter, "\x48\xa1"); /* movabs ADDRESS, %rax */
		exg_emit_number(emitter, step->access->address + done, sizeof(uint64_t));
		EXG_EMIT(emitter, "\x48\xa3"); /* movabs %rax, ADDRESS */
		exg_emit_number(emitter, step->slot + done, sizeof(uint64_t));
	}
	exg_emit_load(emitter, EXG_RAX, emitter->spill);
}

/* Only the displacement changes, so the access still waits for its registers. */
static bool emit_displaced(struct exg_emitter *emitter, const struct exg_instruction *instruction,
                           uint64_t by)
{
	const bool relative = exg_is_rip_relative(instruction);
	const size_t start = emitter->bytes.length;
	struct exg_inst inst = instruction->mc;

	if (!by && !relative)
		return exg_emit_moved(emitter, instruction);

	int64_t *displacement =
		&inst.operands[instruction->opcode->info.memory_operand + EXG_MEM_DISP].value;

	if (relative && exg_inst_encode(emitter->target, &inst, &emitter->bytes)) {
		by += exg_instruction_end(instruction) - exg_emit_here(emitter);
		exg_buffer_truncate(&emitter->bytes, start);
	}
	*displacement += (int64_t)by;
	return *displacement == (int32_t)*displacement
	               ? exg_inst_encode(emitter->target, &inst, &emitter->bytes)
	               : relative && exg_emit_moved(emitter, instruction);
}

/* A branch that goes another way than it did leads to the trap at the code's start. */
static bool emit_step(struct exg_emitter *emitter, const struct step *step, uint64_t slot)
{
	const uint8_t *opcode = step->instruction->bytes + step->instruction->opcode_at;

	switch (step->instruction->opcode->flow) {
	case EXG_STRAIGHT:
		return emit_displaced(emitter, step->instruction,
		                      slot ? slot - step->access->address : 0);
	case EXG_BRANCH:
		EXG_EMIT(emitter, "\x0f");
		exg_emit_number(emitter, 0x80u | ((opcode[opcode[0] == 0x0f] & 0xfu) ^ step->taken),
		                1);
		exg_emit_distance(emitter, emitter->address);
		return opcode[0] < 0xe0; /* loop and jrcxz have no such form */
	default:
		return true;
	}
}

/* What a call, a return or a frame adds to rsp, which an inlined function would not; else 0. */
static int64_t frame_step(const struct exg_instruction *instruction)
{
	const struct exg_operand *operands = instruction->mc.operands;

	if (instruction->opcode->flow != EXG_STRAIGHT)
		return instruction->opcode->stack_step;
	if (!exg_instruction_is(instruction, "ADD64ri* SUB64ri*") ||
	    exg_register_place(operands[0].value) != EXG_RSP)
		return 0;
	return exg_instruction_is(instruction, "ADD*") ? operands[2].value : -operands[2].value;
}

/* Those steps are only made up for when an instruction needs rsp. */
static void catch_up_rsp(struct exg_emitter *emitter, const struct exg_instruction *instruction,
                         int64_t *owed)
{
	const struct exg_data_flow flow = exg_data_flow_of(instruction);

	*owed += frame_step(instruction);
	if (!*owed || frame_step(instruction) ||
	    !((flow.reads | flow.writes) & EXG_PLACE_BIT(EXG_RSP)))
		return;
	EXG_EMIT(emitter, "\x48\x8d\xa4\x24"); /* lea OWED(%rsp), %rsp */
	exg_emit_number(emitter, (uint64_t)*owed, sizeof(int32_t));
	*owed = 0;
}

/* Writes the first `count` steps to the room, and points the state at them. Code for `filling`
 * leaves the accesses where they are, and fills their slots. */
static bool install(const struct window *window, size_t count, bool filling,
                    struct exg_thread_state *state)
{
	struct exg_emitter emitter = {.target = window->study->subject->target,
	                              .address = window->room + CODE,
	                              .spill = window->room + SPILL};
	int64_t owed = 0;
	bool emitted = true;

	while (emitter.bytes.length < EXG_LINE)
		EXG_EMIT(&emitter, "\xcc");
	state->rip = exg_emit_here(&emitter);
	for (const struct step *step = window->steps; emitted && step < window->steps + count;
	     step++) {
		catch_up_rsp(&emitter, step->instruction, &owed);
		if (filling && step->fills)
			emit_filling(&emitter, step);
		emitted = frame_step(step->instruction) ||
		          emit_step(&emitter, step, filling ? 0 : step->slot);
	}
	EXG_EMIT(&emitter, "\x0f\xae\xf0"); /* mfence, so that the last stores count too */
	exg_emit_exit(&emitter);
	return exg_copy_install(&emitter) && emitted;
}

/* Saves what the window overwrites: everything, or else just what is not moved, and the slots. */
static void save_stores(const struct window *window, bool moved)
{
	const struct exg_log *log = &window->study->log;
	const uint32_t first_step = log->positions.items[window->first].step;

	for (size_t i = log->positions.items[window->first].access;
	     i < log->accesses.count && log->accesses.items[i].step - first_step < window->count;
	     i++) {
		const struct exg_logged_access *access = &log->accesses.items[i];
		const uint64_t slot = moved ? window->steps[access->step - first_step].slot : 0;

		if (access->stores)
			exg_undo_save(window->study, slot ? slot : access->address, access->size);
	}
}

/* The ticks of a step without that stall. NAN if the changed code computes something else. */
static double time_variant(struct window *window, enum exg_cause stall)
{
	struct exg_study *study = window->study;
	struct exg_thread_state state = study->state;
	struct exg_halt filled, halt;
	const size_t quarter = window->count / 4;
	double part = NAN, whole = NAN;

	save_stores(window, false);

	const bool ready = choose_slots(window, CROWDED | moved_without[stall]) &&
	                   install(window, window->count, true, &state) &&
	                   exg_lab_run(study, &state, 1, &filled);

	exg_undo_forget(study);
	if (!ready)
		return NAN;
	if (stall == EXG_CAUSE_DENORMALS)
		*exg_mxcsr(&state) |= EXG_FLUSH_TO_ZERO | EXG_DENORMALS_ARE_ZERO;
	save_stores(window, true);
	if (install(window, quarter, false, &state))
		part = exg_lab_ticks(study, &state, &halt);
	if (install(window, window->count, false, &state))
		whole = exg_lab_ticks(study, &state, &halt);
	exg_undo_forget(study);
	if (isnan(whole) || whole <= part ||
	    (stall != EXG_CAUSE_DENORMALS &&
	     memcmp(halt.general, filled.general, sizeof halt.general) != 0))
		return NAN;
	return (whole - part) / (double)(window->count - quarter);
}

/* A busy spell of the machine may have struck one run of a pair, so a difference is tried again. A
 * variant that fails counts as having changed nothing. */
static double share_left(struct window *window, enum exg_cause stall, double plain)
{
	double changed = time_variant(window, stall);

	if (fabs(changed - plain) > SAME_TIME * plain) {
		plain = fmin(plain, time_variant(window, NO_STALL));
		changed = fmin(changed, time_variant(window, stall));
	}
	return isnan(changed) ? 1 : changed / plain;
}

/* Adds the ticks of a step to each experiment. */
static bool time_window(struct window *window, double *sums)
{
	struct exg_study *study = window->study;
	const struct exg_evidence *evidence = &study->evidence;

	if (!exg_watch_seek(study, window->first))
		return false;
	mark_crowded(window);
	window->room = exg_copy_room(study, study->subject->head);

	const double plain = window->room ? time_variant(window, NO_STALL) : NAN;

	if (isnan(plain))
		return false;
	sums[EXG_RUN_STRAIGHT] += plain;
	for (enum exg_cause stall = EXG_CAUSE_DENORMALS; stall <= EXG_CAUSE_ALIASING; stall++)
		if (evidence->suspects[stall].weight >
		    WORTH_A_VARIANT * evidence->cycles[EXG_RUN_INSTRUCTIONS])
			sums[exg_run_without(stall)] += plain * share_left(window, stall, plain);
	return true;
}

void exg_time_straight_code(struct exg_study *study)
{
	const struct exg_log *log = &study->log;
	EXG_AUTOFREE struct window *window = exg_alloc(1, sizeof *window);
	double sums[EXG_RUN_UNALIASED + 1] = {0};
	size_t timed = 0, at = 0;

	window->study = study;
	for (size_t tried = 0;
	     tried < CANDIDATES && timed < (exg_share_spent(study) < 1 ? WINDOWS : FEWEST_WINDOWS);
	     tried++) {
		while (at < log->positions.count && !log->positions.items[at].inside)
			at++;
		if (at >= log->positions.count)
			break;

		const bool worked = lay_out(window, at) && time_window(window, sums);

		timed += worked;
		at = window->end + 1 + (worked ? log->positions.count / (WINDOWS + 2) : 0);
	}
	for (size_t i = 0; timed && i < EXG_COUNT(sums); i++)
		study->evidence.cycles[i] =
			exg_lab_cycles(study, sums[i]) / exg_log_iterations(log, (double)timed);
}
