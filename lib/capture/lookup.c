/* The trace is run again with a check at each sighting's instruction. That hashes the registers,
 * and if they agree the restless words, and notes the position where both do. */

#include "capture/profile.h"

/* In the watcher's memory. */
struct notes {
	uint64_t saved_rax, saved_rcx;
	struct matches {
		uint64_t count, sum, last; /* of the log's cursor */
	} matches[EXG_MOST_SIGHTINGS];
};

#define NOTE(member) (EXG_WATCHER_MEMORY + offsetof(struct notes, member))

/* Matches that lie within this share of the trace are as good as one. */
#define SAME_PLACE 0.002
#define TIMEOUT 1.0

struct lookup {
	const struct exg_odometer *odometer;
	const struct exg_sighting *sightings;
	size_t count;
};

/* Goes on if rcx holds the hash. Returns where the distance to go otherwise is to be filled in. */
static size_t emit_check(struct exg_emitter *emitter, uint64_t hash)
{
	exg_emit_constant(emitter, EXG_RAX, -hash);
	EXG_EMIT(emitter, "\x48\x8d\x0c\x08" /* lea (%rax,%rcx), %rcx */
	                  "\xe3\x05");       /* jrcxz, over the next jump */
	exg_emit_jump(emitter, exg_emit_here(emitter));
	return emitter->bytes.length;
}

static uint64_t emit_register_hash(struct exg_emitter *emitter, const uint64_t *general)
{
	uint64_t hash = general[EXG_RCX];

	for (unsigned reg = 0; reg < 16; reg++) {
		/* lea 0(REG,%rcx), %rcx */
		const uint8_t bytes[] = {reg < 8 ? 0x48 : 0x49, 0x8d, 0x4c,
		                         (uint8_t)(0x08 | reg % 8), 0};

		/* A system call leaves the flags in r11, and a pretended one does not. */
		if (reg == EXG_RCX || reg == 11)
			continue;
		EXG_EMIT(emitter, "\x48\x0f\xc9"       /* bswap %rcx */
		                  "\x48\x8d\x0c\xc9"); /* lea (%rcx,%rcx,8), %rcx */
		exg_buffer_add(&emitter->bytes, bytes, sizeof bytes);
		hash = __builtin_bswap64(hash) * 9 + general[reg];
	}
	return hash;
}

static void emit_sighting(struct exg_emitter *emitter, const struct lookup *lookup, size_t number)
{
	const struct exg_sighting *sighting = &lookup->sightings[number];
	const uint64_t matches = NOTE(matches) + number * sizeof(struct matches);
	const size_t restless = lookup->odometer->restless_count;
	size_t jumps[2];
	uint64_t hash = 0;

	exg_emit_store(emitter, EXG_RAX, NOTE(saved_rax));
	exg_emit_store(emitter, EXG_RCX, NOTE(saved_rcx));
	jumps[0] = emit_check(emitter, emit_register_hash(emitter, sighting->sample.state.general));
	for (size_t i = 0; i <= restless; i++) {
		EXG_EMIT(emitter, "\xa1"); /* movabs ADDRESS, %eax */
		exg_emit_number(emitter,
		                i < restless ? lookup->odometer->restless[i] : EXG_READ_COUNT,
		                sizeof(uint64_t));
		EXG_EMIT(emitter, "\x48\x8d\x0c\xc9"   /* lea (%rcx,%rcx,8), %rcx */
		                  "\x48\x8d\x0c\x08"); /* lea (%rax,%rcx), %rcx */
		hash = 9 * hash + (i < restless ? sighting->restless[i] : sighting->bytes_read);
	}
	jumps[1] = emit_check(emitter, hash);
	exg_emit_load(emitter, EXG_RAX, matches + offsetof(struct matches, count));
	EXG_EMIT(emitter, "\x48\x8d\x40\x01"); /* lea 1(%rax), %rax */
	exg_emit_store(emitter, EXG_RAX, matches + offsetof(struct matches, count));
	exg_emit_load(emitter, EXG_RAX, EXG_LOG_CURSOR);
	exg_emit_store(emitter, EXG_RAX, matches + offsetof(struct matches, last));
	exg_emit_load(emitter, EXG_RCX, matches + offsetof(struct matches, sum));
	EXG_EMIT(emitter, "\x48\x8d\x0c\x08"); /* lea (%rax,%rcx), %rcx */
	exg_emit_store(emitter, EXG_RCX, matches + offsetof(struct matches, sum));
	EXG_EACH_OF (jump, jumps) {
		const uint32_t distance = (uint32_t)(emitter->bytes.length - *jump);

		memcpy(emitter->bytes.data + *jump - sizeof distance, &distance, sizeof distance);
	}
	exg_emit_load(emitter, EXG_RAX, NOTE(saved_rax));
	exg_emit_load(emitter, EXG_RCX, NOTE(saved_rcx));
}

static void watch(void *watcher, struct exg_emitter *emitter,
                  const struct exg_instruction *instruction)
{
	const struct lookup *lookup = watcher;

	for (size_t i = 0; i < lookup->count; i++)
		if (lookup->sightings[i].sample.state.rip == instruction->address)
			emit_sighting(emitter, lookup, i);
}

void exg_trace_look_up(struct exg_block_trace *trace, const struct exg_odometer *odometer,
                       struct exg_sighting *sightings, size_t count)
{
	struct exg_translator *translator = &trace->translator;
	struct notes *notes =
		(struct notes *)(translator->memory + (EXG_WATCHER_MEMORY - EXG_BARE_SPARE));
	const uint32_t *log;
	size_t logged;

	*notes = (struct notes){0};
	translator->watch = watch;
	translator->watcher = &(struct lookup){odometer, sightings, count};
	exg_mirror_restore(&trace->mirror);
	exg_translator_separate_blocks(translator);
	exg_translator_run(translator, &trace->start, trace->length, TIMEOUT, &log, &logged);

	const uint64_t start =
		EXG_BARE_SPARE + (uint64_t)((const uint8_t *)log - translator->memory);

	for (size_t i = 0; i < count; i++) {
		const struct matches *matches = &notes->matches[i];
		/* How far the last match lies beyond the others, in all. */
		const uint64_t lead = (matches->count * matches->last - matches->sum) / sizeof *log;
		const bool found = matches->count &&
		                   (double)lead <= SAME_PLACE * (double)(matches->count * logged);

		sightings[i].position =
			found ? (matches->last - start) / sizeof *log - 1 : SIZE_MAX;
	}
}
