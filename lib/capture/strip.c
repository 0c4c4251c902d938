/* A recording's pages and registers also hold what the loop never looks at: the environment, keys,
 * other users' data. The stretch is run once more with its addresses logged, and all is cleared
 * that it does not read before writing it. */

#include "capture/lab/access_log.h"
#include "capture/trace.h"
#include "exec/replay.h"

#define TIMEOUT 1.0
enum { PAGE = EXG_RECORDED_PAGE, RECENT_PAGES = 2048 };
enum { UNTOUCHED, READ, OVERWRITTEN };
/* The groups of exg_thread_state, and the x87 group's words of control, status and MXCSR. */
enum { X87, XMM, YMM, MASKS, ZMM, ZMM16, APX };
enum { X87_POINTERS = 6, MXCSR = 24, X87_REGISTERS = 32 };

struct footprint {
	struct exg_recording *recording;
	const struct exg_recorded_page *recent[RECENT_PAGES]; /* by their numbers' low bits */
	uint64_t detour;
	bool *is_touched;                /* for each of its pages */
	uint8_t *uses;                   /* for each byte of its pages */
	unsigned bytes[EXG_PLACE_COUNT]; /* of each register, that are read */
	bool overwritten[EXG_PLACE_COUNT], uses_x87;
};

static int compare_page(const void *address, const void *page)
{
	const uint64_t first = *(const uint64_t *)address,
		       second = ((const struct exg_recorded_page *)page)->address;

	return (first > second) - (first < second);
}

/* A byte's first use counts. */
static void mark(struct footprint *footprint, uint64_t address, uint64_t size, uint8_t use)
{
	const struct exg_recording *recording = footprint->recording;

	for (const uint64_t end = address + size; address < end;) {
		const uint64_t start = address - address % PAGE,
			       stop = end < start + PAGE ? end : start + PAGE;
		const struct exg_recorded_page **recent =
			&footprint->recent[start / PAGE % RECENT_PAGES];

		if (!*recent || (*recent)->address != start)
			*recent = bsearch(&start, recording->pages.items, recording->pages.count,
			                  sizeof **recent, compare_page);

		const struct exg_recorded_page *page = *recent;

		if (!page)
			return;
		footprint->is_touched[page - recording->pages.items] = true;
		for (uint8_t *uses = footprint->uses + (page - recording->pages.items) * PAGE;
		     address < stop; address++)
			uses[address - start] = uses[address - start] ? uses[address - start] : use;
	}
}

static void mark_registers(struct footprint *footprint, const struct exg_instruction *instruction)
{
	struct exg_dependencies reads, writes;

	exg_accesses_of(instruction, &reads, &writes);
	footprint->uses_x87 |= exg_instruction_has(instruction, EXG_X87) ||
	                       exg_instruction_is(instruction, "MMX_*");
	for (unsigned i = 0; i < reads.count && !exg_is_idiom(instruction); i++) {
		const struct exg_register part = exg_register_describe(reads.items[i].reg);
		const unsigned bytes = part.bits / 8 + part.high_byte;
		const int place = reads.items[i].place;

		if (place >= 0 && !footprint->overwritten[place] &&
		    bytes > footprint->bytes[place] &&
		    (reads.items[i].use != EXG_USE_MERGE || part.file != EXG_FILE_GENERAL))
			footprint->bytes[place] = bytes;
	}
	EXG_EACH (write, &writes)
		if (write->place >= 0 && exg_register_describe(write->reg).bits >= 32)
			footprint->overwritten[write->place] = true;
}

static void log_accesses(void *unused, struct exg_emitter *emitter,
                         const struct exg_instruction *instruction)
{
	(void)unused;
	if (exg_access_ways(instruction))
		exg_access_log_emit(emitter, instruction, exg_access_ways(instruction));
}

/* A store with a mask, which is its second register, may leave bytes as they are. It is not known
 * how far a repeated comparison reads, so its loop fails the check. */
static uint8_t use_of(const struct exg_instruction *instruction,
                      const struct exg_memory_access *access)
{
	if (access->loads)
		return instruction->repeated && !instruction->opcode->stores ? UNTOUCHED : READ;
	return instruction->opcode->info.operand_count > EXG_MEM_OPERANDS + 1 ? UNTOUCHED
	                                                                      : OVERWRITTEN;
}

static const uint64_t *mark_accesses(struct footprint *footprint,
                                     const struct exg_instruction *instruction, unsigned ways,
                                     const uint64_t *entry)
{
	struct exg_memory_access accesses[EXG_MOST_ACCESSES];
	const size_t count = exg_access_log_read(&entry, instruction, ways, accesses);

	for (size_t i = 0; i < count; i++)
		mark(footprint, accesses[i].address, accesses[i].size,
		     use_of(instruction, &accesses[i]));
	return entry;
}

static bool follow(struct footprint *footprint, struct exg_block_trace *trace,
                   const struct exg_stretch *stretch)
{
	struct exg_translator *translator = &trace->translator;
	uint64_t *log = exg_access_log_open();
	struct exg_thread_state state;
	bool same = log && exg_trace_seek(trace, stretch->first, &state);

	translator->watch = log_accesses;
	exg_translator_separate_blocks(translator);

	EXG_AUTOFREE bool *seen = exg_alloc(translator->blocks.count, sizeof *seen);
	EXG_AUTOFREE unsigned *ways = exg_alloc(translator->instructions.count, sizeof *ways);

	for (size_t i = 0; i < translator->instructions.count; i++)
		ways[i] = exg_access_ways(&translator->instructions.items[i]);
	for (size_t at = stretch->first; same && at < stretch->last;) {
		const uint64_t *entry = exg_access_log_rewind(log, &state);
		const uint32_t *numbers;
		size_t end = at, logged;

		for (size_t work = 0; end < stretch->last && work < EXG_ACCESS_LOG_WORDS / 16;)
			work += exg_trace_block(trace, end++)->count;
		same = exg_translator_run(translator, &state, end - at, TIMEOUT, &numbers,
		                          &logged) == EXG_PAUSED &&
		       memcmp(numbers, trace->numbers + at, logged * sizeof *numbers) == 0;
		for (; same && at < end; seen[trace->numbers[at++]] = true) {
			const struct exg_basic_block *block = exg_trace_block(trace, at);

			if (!seen[trace->numbers[at]])
				mark(footprint, block->address, block->end - block->address, READ);
			for (size_t i = block->first; i < block->first + block->count; i++) {
				if (!seen[trace->numbers[at]])
					mark_registers(footprint,
					               &translator->instructions.items[i]);
				if (ways[i])
					entry = mark_accesses(footprint,
					                      &translator->instructions.items[i],
					                      ways[i], entry);
			}
		}
		if (same)
			exg_translator_state(translator, &state);
	}
	/* The jump that ends the recording replaces code that need not have run. */
	mark(footprint, stretch->exit, EXG_JUMP_BYTES, READ);
	return same;
}

/* Clears a register from that byte on, where a group holds `size` bytes of it from `offset` on. */
static void clear_from(uint8_t *bytes, size_t size, size_t offset, size_t kept)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = offset + i < kept ? bytes[i] : 0;
}

static uint8_t *group(struct exg_thread_state *state, int which)
{
	return state->groups + exg_register_groups[which].at;
}

static void clear_registers(const struct footprint *footprint, struct exg_thread_state *state)
{
	const unsigned *vectors = footprint->bytes + EXG_PLACE_VECTOR;

	for (size_t i = 0; i < 16; i++) {
		if (i != EXG_RSP)
			clear_from((uint8_t *)&state->general[i], 8, 0, footprint->bytes[i]);
		clear_from(group(state, APX) + 8 * i, 8, 0, footprint->bytes[EXG_PLACE_APX + i]);
		clear_from(group(state, XMM) + 16 * i, 16, 0, vectors[i]);
		clear_from(group(state, YMM) + 16 * i, 16, 16, vectors[i]);
		clear_from(group(state, ZMM) + 32 * i, 32, 32, vectors[i]);
		clear_from(group(state, ZMM16) + 64 * i, 64, 0, vectors[16 + i]);
	}
	for (size_t i = 0; i < 8; i++)
		clear_from(group(state, MASKS) + 8 * i, 8, 0,
		           footprint->bytes[EXG_PLACE_MASK + i] ? 8 : 0);
	clear_from(group(state, X87), MXCSR, 0, X87_POINTERS);
	if (!footprint->uses_x87)
		clear_from(group(state, X87), exg_register_groups[X87].size, 0, X87_REGISTERS);
}

static bool is_same_or_cleared(const void *got, const void *whole, size_t size)
{
	unsigned differences = 0;

	for (size_t i = 0; i < size; i++)
		differences |= ((const uint8_t *)got)[i] &&
		               ((const uint8_t *)got)[i] != ((const uint8_t *)whole)[i];
	return !differences;
}

/* exg's own pages are kept whole. */
static void clear_memory(const struct footprint *footprint, struct exg_mirror *mirror)
{
	struct exg_recording *recording = footprint->recording;
	size_t kept = 0;

	for (size_t i = 0; i < recording->pages.count; i++) {
		struct exg_recorded_page *page = &recording->pages.items[i];
		const bool added = exg_mirror_page(mirror, page->address)->added;

		if (added ? page->address - footprint->detour >= (uint64_t)2 * PAGE
		          : !footprint->is_touched[i])
			continue;
		for (size_t at = 0; !added && at < PAGE; at++)
			page->bytes[at] =
				footprint->uses[i * PAGE + at] == READ ? page->bytes[at] : 0;
		memmove(&recording->pages.items[kept++], page, sizeof *page);
	}
	recording->pages.count = kept;
}

/* It must end as it did before the clearing, but for what was cleared. */
static bool clear_and_check(const struct footprint *footprint, struct exg_block_trace *trace)
{
	struct exg_recording *recording = footprint->recording;
	struct exg_halt whole, halt;

	exg_recording_try(recording, trace, &whole);
	clear_memory(footprint, &trace->mirror);
	clear_registers(footprint, &recording->state);

	uint8_t *ends = exg_alloc(recording->pages.count, PAGE), bytes[PAGE];

	for (size_t i = 0; i < recording->pages.count; i++)
		exg_mirror_read(&trace->mirror, recording->pages.items[i].address, ends + i * PAGE,
		                PAGE);
	exg_recording_try(recording, trace, &halt);

	bool same = !whole.signal && !halt.signal &&
	            is_same_or_cleared(halt.general, whole.general, sizeof halt.general);

	recording->checksum = exg_checksum_add(0, halt.general, sizeof halt.general);
	for (size_t i = 0; i < recording->pages.count; i++) {
		exg_mirror_read(&trace->mirror, recording->pages.items[i].address, bytes, PAGE);
		same &= is_same_or_cleared(bytes, ends + i * PAGE, PAGE);
		recording->checksum = exg_checksum_add(recording->checksum, bytes, PAGE);
	}
	free(ends);
	return same;
}

bool exg_recording_strip(struct exg_recording *recording, struct exg_block_trace *trace,
                         const struct exg_stretch *stretch)
{
	struct footprint footprint = {recording, .detour = stretch->detour,
	                              .is_touched = exg_alloc(recording->pages.count, sizeof(bool)),
	                              .uses = exg_alloc(recording->pages.count, PAGE)};
	const bool stripped =
		follow(&footprint, trace, stretch) && clear_and_check(&footprint, trace);

	free(footprint.is_touched);
	free(footprint.uses);
	return stripped;
}
