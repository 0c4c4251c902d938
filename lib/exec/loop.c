#include "exec/loop.h"

#include "exec/harness.h"

enum { LINE_BYTES = 64, RCX = 1, RSP = 4, IN_MEMORY = 16, INT3 = 0xcc };
enum { SHORT_BRANCH = 0x70, ESCAPE = 0x0f, NEAR_BRANCH = 0x80 };
enum { BRANCH_WINDOW = 32, LONGEST_FUSED_CLOSE = 12, LONGEST_FLAGLESS_CLOSE = 15 }; /* bytes */
enum { REGISTER_COUNT_CYCLES = 1, EXCHANGING_COUNT_CYCLES = 3, MEMORY_COUNT_CYCLES = 8 };

static unsigned choose_counter(uint32_t uses)
{
	uint32_t unused = ~(uses | 1u << RSP) & EXG_USES_GENERAL;

	if (unused & 1u << RCX)
		return RCX;
	return unused ? (unsigned)__builtin_ctz(unused) : IN_MEMORY;
}

/* What follows the copies, and jumps back to the top. */
static struct exg_piece closing_piece(const struct exg_loop *loop)
{
	if (!loop->own)
		return (loop->keeps_flags ? exg_pieces_count_keeping_flags
		                          : exg_pieces_count)[loop->counter];
	if (loop->body_size + 2 <= -INT8_MIN)
		return (struct exg_piece){2, {SHORT_BRANCH | loop->own->condition}};
	return (struct exg_piece){6, {ESCAPE, NEAR_BRANCH | loop->own->condition}};
}

static size_t room_for(const struct exg_loop *loop)
{
	return (loop->copies * loop->body_size / LINE_BYTES + 2) * LINE_BYTES + 4 * EXG_PIECE_BYTES;
}

/* Skylake's microcode keeps a branch out of the µop cache if it, or the comparison that it fuses
 * with, crosses or ends on a 32-byte boundary. */
static bool straddles_boundary(const struct exg_loop *loop, size_t shift)
{
	size_t size = loop->copies * loop->body_size + closing_piece(loop).length;
	size_t tail =
		loop->keeps_flags && !loop->own ? LONGEST_FLAGLESS_CLOSE : LONGEST_FUSED_CLOSE;

	return (shift + size) % BRANCH_WINDOW < (size < tail ? size : tail);
}

/* A short loop that is pushed into a further cache line takes a cycle more on other cores. */
static bool suits(const struct exg_loop *loop, size_t shift)
{
	size_t last = loop->copies * loop->body_size + closing_piece(loop).length - 1;

	return !straddles_boundary(loop, shift) &&
	       (loop->copies > 1 || (shift + last) / LINE_BYTES == last / LINE_BYTES);
}

/* How far past the start of a cache line the loops begin. Each closing branch rules out less than
 * half of the choices. */
static size_t choose_shift(const struct exg_loop *loops, size_t count)
{
	for (size_t shift = 0; shift < BRANCH_WINDOW; shift++)
		if (suits(&loops[0], shift) && suits(&loops[count - 1], shift))
			return shift;
	return 0;
}

static size_t add_piece(uint8_t *text, size_t at, const struct exg_piece *piece)
{
	memcpy(text + at, piece->bytes, piece->length);
	return at + piece->length;
}

static size_t add_jumping_piece(uint8_t *text, size_t at, struct exg_piece piece)
{
	size_t end = add_piece(text, at, &piece);
	int32_t to_top = -(int32_t)end;
	size_t field = piece.length > sizeof to_top ? sizeof to_top : 1;

	memcpy(text + end - field, &to_top, field);
	return end;
}

/* The copies, the count, the stop, and last the start, which jumps back to the top. */
static bool write_loop(struct exg_loop *loop, uint8_t *text, const struct exg_code *body)
{
	size_t at = 0;

	for (uint64_t i = 0; i < loop->copies; i++, at += loop->body_size)
		if (!exg_code_place(body, text + at, loop->top + at))
			return false;
	at = add_jumping_piece(text, at, closing_piece(loop));
	if (loop->own)
		at = add_piece(text, at, &exg_pieces_park[loop->counter]);
	at = add_piece(text, at, &exg_piece_stop);
	loop->entry = loop->top + at;
	at = add_jumping_piece(text, at, exg_piece_start);
	memset(text + at, INT3, room_for(loop) - BRANCH_WINDOW - at);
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
	size_t size = 0;

	for (struct exg_loop *loop = loops; loop < loops + count; loop++) {
		loop->body_size = body->bytes.length;
		loop->counter = loop->own ? loop->own->moving : choose_counter(setup->uses);
		loop->keeps_flags = setup->uses & EXG_USES_FLAGS;
		size += room_for(loop);
	}
	size_t at = address ? 0 : choose_shift(loops, count);
	uint8_t *text = exg_space_code(&address, size);

	if (!text)
		return refuse(failure, "the code cannot be placed at", address);
	for (size_t i = 0; i < count; i++) {
		loops[i].top = address + at;
		if (!write_loop(&loops[i], text + at, body))
			return refuse(failure, "its data is out of reach of code at", address);
		at += room_for(&loops[i]);
	}
	exg_harness_serialize();
	return true;
}

/* The iterations that a loop had finished when its counter held that value. */
static uint64_t iterations_done(const struct exg_loop *loop, uint64_t counter)
{
	uint64_t done = loop->iterations - counter;

	/* The body may count in the low half of the register. */
	if (loop->own)
		done = (uint64_t)((int32_t)(counter - exg_frame->general[loop->own->moving]) /
		                  loop->own->step);
	return done <= loop->iterations ? done : 0;
}

static void explain(const struct exg_loop *loop, struct exg_failure *failure)
{
	uint64_t at = failure->trap.instruction - loop->top;
	bool inside = at < loop->copies * loop->body_size;
	uint64_t counter = loop->counter == IN_MEMORY ? exg_frame->counter
	                                              : failure->trap.general[loop->counter];

	failure->trapped = true;
	failure->offset = inside ? at % loop->body_size : SIZE_MAX;
	failure->passes = iterations_done(loop, counter) * loop->copies;
	exg_trap_describe(&failure->trap, failure->reason, sizeof failure->reason);
	if (!inside)
		return;
	size_t used = strlen(failure->reason);

	failure->passes += at / loop->body_size;
	snprintf(failure->reason + used, sizeof failure->reason - used, " at offset %zu",
	         failure->offset);
}

static void set_iterations(const struct exg_loop *loop)
{
	const struct exg_own_counter *own = loop->own;
	uint64_t *general = exg_frame->general;

	if (!own) {
		*(loop->counter == IN_MEMORY ? &exg_frame->counter : &general[loop->counter]) =
			loop->iterations;
		return;
	}
	uint64_t distance = loop->iterations * (uint64_t)own->step - (uint64_t)own->offset;

	if (own->bound == EXG_NO_BOUND)
		general[own->moving] = -distance;
	else
		general[own->bound] = general[own->moving] + distance;
}

bool exg_loop_run(const struct exg_loop *loop, uint64_t *ticks, struct exg_failure *failure)
{
	exg_frame->entry = loop->entry;
	set_iterations(loop);
	if (!exg_trap_run(&failure->trap)) {
		explain(loop, failure);
		return false;
	}
	if (loop->own && iterations_done(loop, exg_frame->parked) != loop->iterations) {
		*failure = (struct exg_failure){
			.reason = "fault: the loop did not make the passes that its counter says"};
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
