#include "capture/translator.h"

#include <signal.h>
#include <sys/syscall.h>
#include <x86intrin.h>

#include "capture/process.h"

/* A new block costs some 30 µs, and no hot loop has so many. */
enum { MOST_BLOCKS = 4000, MOST_INSTRUCTIONS = 200000, ROOM_FOR_CHECKS = 1 << 20 };
/* A system call costs as much. */
enum { MOST_CALLS = 200 };

/* The translator's memory in the bare process. The page after the log is not mapped. */
#define SAVED_RAX EXG_BARE_SPARE
#define SAVED_RCX (SAVED_RAX + 8)
#define SPILL (SAVED_RAX + 16)
#define CURSOR EXG_LOG_CURSOR
#define CHAINS (SAVED_RAX + 32) /* for each low byte of an indirect target, its first check */
#define CODE (SAVED_RAX + EXG_RECORDED_PAGE)
#define LOG (CODE + (8 << 20))
#define LOG_END (LOG + EXG_LOG_ENTRIES * sizeof(uint32_t))

/* The code begins with a trap for indirect targets that no check knows, and then the look-up. */
#define MISS CODE
#define LOOK_UP (CODE + 1)

enum { MOVE_BYTES = 7, NUMBER_IN_LOGGING_STORE = 2 };

static void *at(const struct exg_translator *translator, uint64_t address)
{
	return translator->memory + (address - EXG_BARE_SPARE);
}

static uint64_t *word_at(const struct exg_translator *translator, uint64_t address)
{
	return at(translator, address);
}

static void publish(struct exg_translator *translator)
{
	const struct exg_buffer *bytes = &translator->emitter.bytes;

	memcpy(at(translator, CODE + translator->written), bytes->data + translator->written,
	       bytes->length - translator->written);
	translator->written = bytes->length;
}

static void forget_code(struct exg_translator *translator)
{
	struct exg_emitter *emitter = &translator->emitter;

	translator->written = translator->exits.count = translator->instructions.count = 0;
	for (size_t i = 0; i <= UINT8_MAX; i++)
		word_at(translator, CHAINS)[i] = MISS;
	EXG_EACH (block, &translator->blocks)
		block->copy = 0;
	exg_buffer_clear(&emitter->bytes);
	EXG_EMIT(emitter, "\xcc");
	exg_emit_store(emitter, EXG_RCX, SAVED_RCX);
	exg_emit_constant(emitter, EXG_RCX, CHAINS);
	exg_emit_store(emitter, EXG_RAX, SPILL);
	EXG_EMIT(emitter, "\x0f\xb6\xc0"       /* movzbl %al, %eax */
	                  "\x48\x8b\x0c\xc1"); /* mov (%rcx,%rax,8), %rcx */
	exg_emit_load(emitter, EXG_RAX, SPILL);
	EXG_EMIT(emitter, "\xff\xe1"); /* jmp *%rcx */
	publish(translator);
}

bool exg_translator_open(struct exg_translator *translator)
{
	static const uint8_t *mapped;
	EXG_SCOPED(mappings) mappings = {0};

	exg_mappings_read(&mappings, translator->mirror->thread, "maps");
	EXG_EACH (mapping, &mappings)
		if (exg_equal(mapping->path, "[vdso]")) {
			translator->vdso = mapping->address;
			translator->vdso_end = mapping->end;
		}
	translator->emitter.address = CODE;
	translator->emitter.spill = SPILL;
	translator->memory = exg_bare_allocate(LOG_END - EXG_BARE_SPARE);
	if (!translator->memory)
		return false;
	translator->bytes_read = at(translator, EXG_READ_COUNT);
	forget_code(translator);
	/* The mapping outlasts exg_bare_reset, and takes milliseconds to make. */
	if (translator->memory != mapped &&
	    exg_bare_map(translator->memory, LOG_END - EXG_BARE_SPARE, EXG_BARE_SPARE))
		mapped = translator->memory;
	return translator->memory == mapped;
}

void exg_translator_close(struct exg_translator *translator)
{
	exg_map_free(&translator->numbers);
	free(translator->blocks.items);
	free(translator->instructions.items);
	free(translator->exits.items);
	exg_buffer_free(&translator->emitter.bytes);
}

/* A trap and the exit's number, in the room of the jump that will replace them. */
static void emit_exit(struct exg_translator *translator, uint64_t target)
{
	*EXG_PUSH(&translator->exits) =
		(struct exg_block_exit){exg_emit_here(&translator->emitter), target, false};
	EXG_EMIT(&translator->emitter, "\xcc");
	exg_emit_number(&translator->emitter, translator->exits.count - 1, sizeof(uint32_t));
}

/* Saves a trap where the target has its copy already. */
static void emit_link(struct exg_translator *translator, uint64_t target)
{
	size_t number;

	if (exg_map_find(&translator->numbers, &target, sizeof target, &number) &&
	    translator->blocks.items[number].copy)
		exg_emit_jump(&translator->emitter, translator->blocks.items[number].copy);
	else
		emit_exit(translator, target);
}

static void emit_push(struct exg_emitter *emitter, uint64_t value)
{
	EXG_EMIT(emitter, "\x68"); /* push $LOW */
	exg_emit_number(emitter, value, sizeof(uint32_t));
	EXG_EMIT(emitter, "\xc7\x44\x24\x04"); /* movl $HIGH, 4(%rsp) */
	exg_emit_number(emitter, value >> 32, sizeof(uint32_t));
}

static void emit_return(struct exg_emitter *emitter)
{
	exg_emit_store(emitter, EXG_RAX, SAVED_RAX);
	EXG_EMIT(emitter, "\x58"); /* pop %rax */
	exg_emit_jump(emitter, LOOK_UP);
}

static void emit_branch(struct exg_translator *translator, const struct exg_instruction *branch)
{
	struct exg_emitter *emitter = &translator->emitter;
	const uint8_t *opcode = branch->bytes + branch->opcode_at;

	if (opcode[0] == 0x0f)
		exg_emit_number(emitter, 0x70u | (opcode[1] & 0xfu), 1);
	else
		exg_buffer_add(&emitter->bytes, branch->bytes, branch->size - 1u);
	exg_emit_number(emitter, EXG_JUMP_BYTES, 1);
	emit_link(translator, exg_instruction_end(branch));
	emit_link(translator, exg_branch_target(branch));
}

static bool emit_jump_or_call(struct exg_translator *translator,
                              const struct exg_instruction *instruction)
{
	struct exg_emitter *emitter = &translator->emitter;

	if (!exg_branch_target(instruction)) {
		exg_emit_store(emitter, EXG_RAX, SAVED_RAX);
		if (!exg_emit_destination(emitter, instruction))
			return false;
	}
	if (exg_control_of(instruction) == EXG_CALLS)
		emit_push(emitter, exg_instruction_end(instruction));
	if (exg_branch_target(instruction))
		emit_link(translator, exg_branch_target(instruction));
	else
		exg_emit_jump(emitter, LOOK_UP);
	return true;
}

/* The clock stands still, so that every run takes the same path. */
static void emit_stopped_clock(struct exg_emitter *emitter)
{
	static uint64_t now;

	if (!now)
		now = __rdtsc();
	exg_emit_constant(emitter, EXG_RAX, (uint32_t)now);
	exg_emit_constant(emitter, EXG_RDX, now >> 32);
}

static bool emit_instruction(struct exg_translator *translator,
                             const struct exg_instruction *instruction, enum exg_control control)
{
	switch (control) {
	case EXG_GOES_ON:
		return exg_emit_moved(&translator->emitter, instruction);
	case EXG_MAY_BRANCH:
		emit_branch(translator, instruction);
		return true;
	case EXG_JUMPS:
	case EXG_CALLS:
		return emit_jump_or_call(translator, instruction);
	case EXG_RETURNS:
		emit_return(&translator->emitter);
		return true;
	case EXG_READS_CLOCK:
		emit_stopped_clock(&translator->emitter);
		emit_exit(translator, exg_instruction_end(instruction));
		return true;
	case EXG_CALLS_SYSTEM:
		emit_exit(translator, exg_instruction_end(instruction));
		translator->exits.items[translator->exits.count - 1].calls_system = true;
		return true;
	default:
		return false;
	}
}

static void emit_logging(struct exg_emitter *emitter, size_t number)
{
	exg_emit_store(emitter, EXG_RAX, SAVED_RAX);
	exg_emit_load(emitter, EXG_RAX, CURSOR);
	EXG_EMIT(emitter, "\xc7\x00"); /* movl $NUMBER, (%rax) */
	exg_emit_number(emitter, number, sizeof(uint32_t));
	EXG_EMIT(emitter, "\x48\x8d\x40\x04"); /* lea 4(%rax), %rax */
	exg_emit_store(emitter, EXG_RAX, CURSOR);
	exg_emit_load(emitter, EXG_RAX, SAVED_RAX);
}

static bool has_room(const struct exg_translator *translator)
{
	return translator->instructions.count < MOST_INSTRUCTIONS &&
	       exg_emit_here(&translator->emitter) < LOG - ROOM_FOR_CHECKS;
}

static void emit_body(struct exg_translator *translator, struct exg_basic_block *block)
{
	size_t other;

	do {
		struct exg_instruction *instruction = EXG_PUSH(&translator->instructions);
		uint8_t bytes[EXG_MAX_INST_BYTES];
		size_t length =
			exg_mirror_read(translator->mirror, block->end, bytes, sizeof bytes);

		exg_instruction_decode(instruction, translator->emitter.target, bytes, length,
		                       block->end);
		block->count++;
		block->end = exg_instruction_end(instruction);
		block->control = exg_control_of(instruction);
		if (translator->watch)
			translator->watch(translator->watcher, &translator->emitter, instruction);
		if (!emit_instruction(translator, instruction, block->control)) {
			block->control = EXG_UNREPEATABLE;
			emit_exit(translator, 0);
		}
	} while (block->control == EXG_GOES_ON && has_room(translator) &&
	         !exg_map_find(&translator->numbers, &block->end, sizeof block->end, &other));
	if (block->control == EXG_GOES_ON)
		emit_link(translator, block->end);
	block->pretends = block->control == EXG_READS_CLOCK || block->control == EXG_CALLS_SYSTEM;
}

static void translate(struct exg_translator *translator, size_t number)
{
	struct exg_basic_block *block = &translator->blocks.items[number];

	block->end = block->address;
	block->first = translator->instructions.count;
	block->count = 0;
	block->copy = exg_emit_here(&translator->emitter);
	emit_logging(&translator->emitter, number);
	if (block->address >= translator->vdso && block->address < translator->vdso_end) {
		/* The kernel's library is taken for a single ret. */
		exg_instruction_decode(EXG_PUSH(&translator->instructions),
		                       translator->emitter.target, (const uint8_t *)"\xc3", 1,
		                       block->address);
		if (translator->watch)
			translator->watch(translator->watcher, &translator->emitter,
			                  &translator->instructions.items[block->first]);
		block->count = 1;
		block->pretends = true;
		block->control = EXG_RETURNS;
		exg_emit_constant(&translator->emitter, EXG_RAX, 0);
		emit_return(&translator->emitter);
	} else {
		emit_body(translator, block);
	}
	publish(translator);
}

/* NULL when there is no room for a new one. */
static struct exg_basic_block *block_at(struct exg_translator *translator, uint64_t address)
{
	size_t number;

	if (!exg_map_find(&translator->numbers, &address, sizeof address, &number)) {
		if (translator->blocks.count == MOST_BLOCKS || !has_room(translator))
			return NULL;
		number = exg_map_add(&translator->numbers, &address, sizeof address);
		*EXG_PUSH(&translator->blocks) = (struct exg_basic_block){.address = address};
		translate(translator, number);
	}
	return &translator->blocks.items[number];
}

static void link_exit(struct exg_translator *translator, uint64_t exit_at, uint64_t copy)
{
	uint8_t *jump = at(translator, exit_at);
	uint32_t distance = (uint32_t)(copy - exit_at - EXG_JUMP_BYTES);

	jump[0] = 0xe9;
	memcpy(jump + 1, &distance, sizeof distance);
}

/* Puts a check for this block at the head of its chain, and returns the check's address. */
static uint64_t add_check(struct exg_translator *translator, struct exg_basic_block *block)
{
	struct exg_emitter *emitter = &translator->emitter;
	uint64_t *chain = word_at(translator, CHAINS) + (uint8_t)block->address;
	uint64_t check = exg_emit_here(emitter);

	exg_emit_constant(emitter, EXG_RCX, -block->address);
	EXG_EMIT(emitter, "\x48\x8d\x0c\x01" /* lea (%rcx,%rax), %rcx */
	                  "\xe3\x05");       /* jrcxz, over the next jump */
	exg_emit_jump(emitter, *chain);
	exg_emit_load(emitter, EXG_RCX, SAVED_RCX);
	exg_emit_jump(emitter, block->copy + MOVE_BYTES); /* rax is saved already */
	publish(translator);
	block->reached_indirectly = true;
	return *chain = check;
}

void exg_translator_separate_blocks(struct exg_translator *translator)
{
	size_t number;

	forget_code(translator);
	for (size_t i = 0; i < translator->blocks.count; i++) {
		translate(translator, i);
		if (translator->blocks.items[i].reached_indirectly)
			add_check(translator, &translator->blocks.items[i]);
	}
	for (size_t i = 0; i < translator->exits.count; i++) {
		struct exg_block_exit exit = translator->exits.items[i];

		if (exit.target && !exit.calls_system &&
		    exg_map_find(&translator->numbers, &exit.target, sizeof exit.target, &number))
			link_exit(translator, exit.at, translator->blocks.items[number].copy);
	}
}

/* False for input that only the program may take, such as a pipe's. */
static bool read_ahead(struct exg_translator *translator, uint64_t *general)
{
	enum { MOST_BYTES = 4 << 20 };
	const size_t size = general[EXG_RDX] < MOST_BYTES ? general[EXG_RDX] : MOST_BYTES;
	EXG_AUTOFREE uint8_t *bytes = exg_alloc(size, 1);
	const ssize_t got = exg_read_ahead(translator->mirror->thread, (int)general[EXG_RDI],
	                                   *translator->bytes_read, bytes, size);
	const bool is_read = got >= 0 && exg_mirror_write(translator->mirror, general[EXG_RSI],
	                                                  bytes, (size_t)got);

	general[EXG_RAX] = (uint64_t)got;
	return is_read;
}

/* Output is taken to succeed. Any other call gives the answer that it was last seen to give. */
static bool pretend_call(struct exg_translator *translator, uint64_t *general, uint64_t next)
{
	const struct exg_call_answers *answers = translator->answers;
	const uint64_t number = translator->system_call = general[EXG_RAX], size = general[EXG_RDX];
	const bool is_known = answers && number < EXG_SYSTEM_CALLS && answers->known[number];

	if (++translator->calls > MOST_CALLS)
		return false;
	general[EXG_RCX] = next;
	if (number == SYS_write || number == SYS_pwrite64 || number == SYS_sendto) {
		general[EXG_RAX] = size;
	} else if (answers && number == SYS_read) {
		if (!read_ahead(translator, general))
			general[EXG_RAX] = is_known && answers->results[number] < size
			                           ? answers->results[number]
			                           : size;
		*translator->bytes_read += (uint32_t)general[EXG_RAX];
	} else if (is_known) {
		general[EXG_RAX] = answers->results[number];
	} else {
		return false;
	}
	return true;
}

/* Deals with a trap in the copies. EXG_PAUSED means that the run can go on at halt.rip. */
static enum exg_pause follow_trap(struct exg_translator *translator)
{
	struct exg_halt *halt = &translator->halt;
	struct exg_basic_block *block;
	uint32_t number;

	if (--halt->rip == MISS) {
		if (!(block = block_at(translator, halt->general[EXG_RAX])))
			return EXG_OUT_OF_ROOM;
		halt->rip = add_check(translator, block);
		return EXG_PAUSED;
	}
	if (halt->rip - CODE >= translator->written)
		return EXG_FAULTED;
	memcpy(&number, at(translator, halt->rip + 1), sizeof number);
	if (number >= translator->exits.count)
		return EXG_FAULTED;
	if (!translator->exits.items[number].target)
		return EXG_MET_ODD_CODE;

	const bool calls_system = translator->exits.items[number].calls_system;

	if (calls_system &&
	    !pretend_call(translator, halt->general, translator->exits.items[number].target))
		return EXG_MET_SYSTEM;
	if (!(block = block_at(translator, translator->exits.items[number].target)))
		return EXG_OUT_OF_ROOM;
	if (calls_system)
		halt->rip = block->copy;
	else
		link_exit(translator, halt->rip, block->copy);
	return EXG_PAUSED;
}

static enum exg_pause run_to_pause(struct exg_translator *translator)
{
	struct exg_halt *halt = &translator->halt;

	for (;;) {
		exg_mirror_serve(translator->mirror, halt);
		if (halt->unmapped && halt->address == LOG_END)
			return EXG_PAUSED;
		if (halt->unmapped && translator->mirror->full)
			return EXG_OUT_OF_PAGES;
		if (halt->signal != SIGTRAP)
			return halt->signal == SIGVTALRM ? EXG_OUT_OF_ROOM : EXG_FAULTED;

		enum exg_pause pause = follow_trap(translator);

		if (pause != EXG_PAUSED)
			return pause;
		exg_bare_resume(halt);
	}
}

enum exg_pause exg_translator_run(struct exg_translator *translator,
                                  const struct exg_thread_state *state, size_t blocks,
                                  double timeout, const uint32_t **log, size_t *logged)
{
	const uint64_t first = LOG_END - blocks * sizeof(uint32_t);

	*word_at(translator, CURSOR) = first;
	*log = at(translator, first);
	*logged = 0;
	if (state) {
		struct exg_thread_state moved = *state;
		const struct exg_basic_block *block = block_at(translator, state->rip);

		if (!block)
			return EXG_OUT_OF_ROOM;
		moved.rip = block->copy;
		translator->calls = *translator->bytes_read = 0;
		exg_bare_enter(&moved, (struct exg_bare_runs){.count = 1, .timeout = timeout},
		               &translator->halt);
	} else {
		translator->halt.rip -= MOVE_BYTES; /* to load the cursor again */
		exg_bare_resume(&translator->halt);
	}
	enum exg_pause pause = run_to_pause(translator);

	*logged = (*word_at(translator, CURSOR) - first) / sizeof(uint32_t);
	return pause;
}

void exg_translator_state(const struct exg_translator *translator, struct exg_thread_state *state)
{
	uint32_t number;

	memcpy(&number, at(translator, translator->halt.rip + NUMBER_IN_LOGGING_STORE),
	       sizeof number);
	exg_bare_state(state);
	state->rip = translator->blocks.items[number].address;
	state->general[EXG_RAX] = *word_at(translator, SAVED_RAX);
}
