#include "exec/loop.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "exec/address_space.h"
#include "exec/harness.h"

enum { LINE_BYTES = 64, RCX = 1, RSP = 4, IN_MEMORY = 16, INT3 = 0xcc };
enum { REGISTER_COUNT_CYCLES = 1, EXCHANGING_COUNT_CYCLES = 3, MEMORY_COUNT_CYCLES = 8 };

static unsigned choose_counter(uint32_t uses)
{
	uint32_t unused = ~(uses | 1u << RSP) & EXG_USES_GENERAL;

	if (unused & 1u << RCX)
		return RCX;
	return unused ? (unsigned)__builtin_ctz(unused) : IN_MEMORY;
}

static const struct exg_piece *counting_piece(const struct exg_loop *loop)
{
	return &(loop->keeps_flags ? exg_pieces_count_keeping_flags
	                           : exg_pieces_count)[loop->counter];
}

static size_t room_for(const struct exg_loop *loop, size_t body_size)
{
	return (loop->copies * body_size / LINE_BYTES + 1) * LINE_BYTES + 3 * EXG_PIECE_BYTES;
}

static size_t add_piece(uint8_t *text, size_t at, const struct exg_piece *piece)
{
	memcpy(text + at, piece->bytes, piece->length);
	return at + piece->length;
}

static size_t add_jumping_piece(uint8_t *text, size_t at, const struct exg_piece *piece)
{
	size_t end = add_piece(text, at, piece);
	int32_t to_top = -(int32_t)end;

	memcpy(text + end - sizeof to_top, &to_top, sizeof to_top);
	return end;
}

/* The copies, the count, the stop, and last the start, which jumps back to the top. */
static bool write_loop(struct exg_loop *loop, uint8_t *text, const struct exg_code *body,
                       uint32_t uses)
{
	size_t at = 0;

	loop->body_size = body->bytes.length;
	loop->counter = choose_counter(uses);
	loop->keeps_flags = uses & EXG_USES_FLAGS;
	for (uint64_t i = 0; i < loop->copies; i++, at += loop->body_size)
		if (!exg_code_place(body, text + at, loop->top + at))
			return false;
	at = add_jumping_piece(text, at, counting_piece(loop));
	at = add_piece(text, at, &exg_piece_stop);
	loop->entry = loop->top + at;
	at = add_jumping_piece(text, at, &exg_piece_start);
	memset(text + at, INT3, room_for(loop, loop->body_size) - at);
	return true;
}

static bool refuse(struct exg_failure *failure, const char *cause, uint64_t address)
{
	failure->trapped = false;
	snprintf(failure->reason, sizeof failure->reason, "address: %s 0x%" PRIx64, cause, address);
	return false;
}

bool exg_loops_write(struct exg_loop *loops, size_t count, const struct exg_code *body,
                     const struct exg_setup *setup, struct exg_failure *failure)
{
	uint64_t address = setup->address;
	size_t size = 0, at = 0;

	for (size_t i = 0; i < count; i++)
		size += room_for(&loops[i], body->bytes.length);
	uint8_t *text = exg_space_code(&address, size);

	if (!text)
		return refuse(failure, "the code cannot be placed at", address);
	for (size_t i = 0; i < count; i++) {
		loops[i].top = address + at;
		if (!write_loop(&loops[i], text + at, body, setup->uses))
			return refuse(failure, "its data is out of reach of code at", address);
		at += room_for(&loops[i], body->bytes.length);
	}
	exg_harness_serialize();
	return true;
}

static void explain(const struct exg_loop *loop, struct exg_failure *failure)
{
	uint64_t at = failure->trap.instruction - loop->top;
	bool inside = at < loop->copies * loop->body_size;
	uint64_t left = loop->counter == IN_MEMORY ? exg_frame->counter
	                                           : failure->trap.general[loop->counter];

	failure->trapped = true;
	failure->passes = left <= loop->iterations ? (loop->iterations - left) * loop->copies : 0;
	exg_trap_describe(&failure->trap, failure->reason, sizeof failure->reason);
	if (!inside)
		return;
	size_t used = strlen(failure->reason);

	failure->passes += at / loop->body_size;
	snprintf(failure->reason + used, sizeof failure->reason - used, " at offset %" PRIu64,
	         at % loop->body_size);
}

bool exg_loop_run(const struct exg_loop *loop, uint64_t *ticks, struct exg_failure *failure)
{
	exg_frame->entry = loop->entry;
	*(loop->counter == IN_MEMORY ? &exg_frame->counter : &exg_frame->general[loop->counter]) =
		loop->iterations;
	if (!exg_trap_run(&failure->trap)) {
		explain(loop, failure);
		return false;
	}
	*ticks = exg_frame->ended - exg_frame->started;
	return true;
}

uint64_t exg_loop_passes(const struct exg_loop *loop)
{
	return loop->copies * loop->iterations;
}

double exg_loop_most_cycles(const struct exg_loop *loop)
{
	if (loop->counter == IN_MEMORY)
		return MEMORY_COUNT_CYCLES;
	return loop->keeps_flags ? EXCHANGING_COUNT_CYCLES : REGISTER_COUNT_CYCLES;
}
