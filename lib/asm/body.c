#include "asm/encode.h"

enum { JUMP, TRAP }; /* the pieces of body->added */

struct confinement {
	struct exg_asm_body *body;
	struct exg_excerpt code;
	size_t top, end;     /* positions */
	size_t first_callee; /* in the body's pieces; 0 without callees */
	bool loop, calls_within, takes_own_address;
	size_t furthest; /* of the targets within, so far */
	size_t exits;
	const struct exg_asm_piece *first_exit, *first_call;
};

void exg_asm_body_free(struct exg_asm_body *body)
{
	exg_buffer_free(&body->bytes);
	exg_buffer_free(&body->note);
	exg_program_free(&body->added);
	free(body->items);
}

void exg_asm_body_note(struct exg_asm_body *body, const char *note)
{
	exg_buffer_put_item(&body->note, "; ", note);
}

static void append(struct exg_asm_body *body, const struct exg_program *program, size_t index)
{
	const struct exg_asm_piece *piece = &program->items[index];

	*EXG_PUSH(body) = (struct exg_placed_piece){program, piece, body->bytes.length};
	exg_buffer_add(&body->bytes, exg_program_bytes(program, piece->position), piece->size);
	body->uses |= piece->uses;
}

static bool too_long(struct exg_excerpt code, size_t piece)
{
	return exg_excerpt_fail(
		code, &code.program->items[piece], EXG_PAST_LIMIT,
		"the snippet is past the limit of %d KiB of code; measure less of it",
		EXG_JOB_CODE_BYTES >> 10);
}

bool exg_asm_body_copy(struct exg_asm_body *body, struct exg_excerpt code)
{
	exg_buffer_clear(&body->bytes);
	exg_buffer_clear(&body->note);
	body->uses = 0;
	body->count = 0;
	for (size_t i = code.span->first; i < code.span->closing; i++) {
		if (body->bytes.length + code.program->items[i].size > EXG_JOB_CODE_BYTES)
			return too_long(code, i);
		append(body, code.program, i);
	}
	return true;
}

/* Points a branch at an offset into the body. False when its displacement is too narrow. */
static bool point_branch(struct exg_asm_body *body, const struct exg_placed_piece *placed,
                         size_t offset)
{
	int64_t distance = (int64_t)(offset - placed->offset - placed->piece->size);
	struct exg_asm_field field = exg_relative_field(placed->program, placed->piece);
	int64_t reach = field.size ? INT64_C(1) << (8 * field.size - 1) : 0;

	if (distance < -reach || distance >= reach)
		return false;
	memcpy(body->bytes.data + placed->offset + field.offset, &distance, field.size);
	return true;
}

static void make_added_pieces(struct exg_program *added)
{
	static const unsigned char bytes[] = {0xe9, 0, 0, 0, 0, 0xcc};
	const size_t jump_size = sizeof bytes - 1;

	exg_buffer_add(&added->bytes, bytes, sizeof bytes);
	exg_program_decode(added, (struct exg_asm_place){.size = jump_size})->text =
		exg_buffer_store(&added->texts, "jmp .Lnext_pass");
	exg_program_add(added, EXG_PIECE_PADDING, (struct exg_asm_place){jump_size, .size = 1})
		->text = exg_buffer_store(&added->texts, "int3 /* code outside the input */");
}

/* Where code that cannot return was left out, a trap stands in its place. Since pieces keep their
 * order, no branch among them has further to go than before. */
static void append_callees(struct confinement *job, const struct exg_callees *callees)
{
	struct exg_asm_body *body = job->body;
	const struct exg_program *program = job->code.program;
	size_t jump = body->count, reached = EXG_NOWHERE;

	if (body->added.count == 0)
		make_added_pieces(&body->added);
	append(body, &body->added, JUMP);
	job->first_callee = body->count;
	EXG_EACH (callee, callees) {
		const struct exg_asm_piece *piece = &program->items[*callee];

		if (callees->may_not_return && piece->position != reached)
			append(body, &body->added, TRAP);
		append(body, program, *callee);
		reached = exg_piece_end(piece);
	}
	if (callees->may_not_return)
		append(body, &body->added, TRAP);
	point_branch(body, &body->items[jump], body->bytes.length);
}

/* The callee's piece at that position, else the trap that stands for it, else NULL. */
static const struct exg_placed_piece *find_callee(const struct confinement *job, size_t position)
{
	const struct exg_asm_body *body = job->body;
	const struct exg_placed_piece *trap = NULL;

	for (size_t i = job->first_callee; i && i < body->count; i++) {
		const struct exg_placed_piece *placed = &body->items[i];

		if (placed->program == &body->added)
			trap = placed;
		else if (placed->piece->position >= position)
			return placed->piece->position == position ? placed : trap;
	}
	return trap;
}

static bool refuse(const struct confinement *job, const struct exg_asm_piece *piece,
                   const char *why)
{
	return exg_excerpt_fail(job->code, piece, EXG_CONTROL_FLOW, "'%.120s' %s",
	                        exg_excerpt_quote(job->code, piece), why);
}

/* Invented values may take an exit, so it is pointed at the next instruction. */
static bool fall_through(struct confinement *job, const struct exg_placed_piece *placed)
{
	if (job->exits++ == 0)
		job->first_exit = placed->piece;
	return point_branch(job->body, placed, placed->offset + placed->piece->size);
}

static bool confine_call(struct confinement *job, const struct exg_placed_piece *placed)
{
	const struct exg_placed_piece *callee = find_callee(job, placed->piece->destination);

	if (!job->first_call)
		job->first_call = placed->piece;
	return callee && callee->program == placed->program &&
	       point_branch(job->body, placed, callee->offset);
}

static bool confine_direct(struct confinement *job, const struct exg_placed_piece *placed)
{
	const struct exg_asm_span *span = job->code.span;
	const struct exg_asm_piece *pieces = job->code.program->items, *piece = placed->piece;
	size_t target = piece->target;
	bool inside = target >= job->top && target <= job->end;

	/* The next pass begins where this one ends. */
	if (job->loop && target == job->top && exg_flow_of(piece) != EXG_CALL)
		return point_branch(job->body, placed, job->end - job->top) ||
		       (exg_flow_of(piece) == EXG_BRANCH && fall_through(job, placed));
	if (!inside && exg_flow_of(piece) == EXG_CALL)
		return confine_call(job, placed);
	/* A jump out is one of the loop's exits only if some branch gets past it. */
	if (!inside)
		return job->loop &&
		       (exg_flow_of(piece) == EXG_BRANCH || job->furthest > piece->position) &&
		       fall_through(job, placed);
	job->furthest = MAX(job->furthest, target);

	size_t landing = exg_program_find(job->code.program, span->first, span->closing, target);

	/* Into the middle of an instruction, where other instructions hide. */
	if (target != job->end && (landing == span->closing || pieces[landing].position != target))
		job->body->uses |= EXG_USES_ALL;
	return point_branch(job->body, placed, target - job->top);
}

static bool confine(struct confinement *job, const struct exg_placed_piece *placed)
{
	const struct exg_asm_piece *piece = placed->piece;

	switch (exg_flow_of(piece)) {
	case EXG_STRAIGHT:
		return true;
	case EXG_RETURN:
		return job->calls_within ||
		       refuse(job, piece, "returns to outside code; remove it");
	case EXG_INDIRECT_JUMP:
	case EXG_INDIRECT_CALL:
		return job->takes_own_address ||
		       refuse(job, piece,
		              "may go to outside code, since its target is not known; remove it, "
		              "or use exg-capture on the program");
	case EXG_CALL:
		return confine_direct(job, placed) ||
		       refuse(job, piece,
		              "calls outside code, itself or through its callee (or else over "
		              "1,024 instructions); add that code to the input, or use "
		              "exg-capture");
	default:
		return confine_direct(job, placed) ||
		       refuse(job, piece,
		              "jumps to outside code; remove it, or, if it closes the loop, put "
		              "its label at the top");
	}
}

static bool confine_callees(struct confinement *job)
{
	struct exg_asm_body *body = job->body;

	for (size_t i = job->first_callee; i && i < body->count; i++) {
		const struct exg_placed_piece *placed = &body->items[i];

		if (!exg_is_direct(placed->piece))
			continue;

		const struct exg_placed_piece *target =
			find_callee(job, placed->piece->destination);

		if (!target || !point_branch(body, placed, target->offset))
			return refuse(job, placed->piece,
			              "jumps to outside code; add that code to the input");
	}
	return body->bytes.length <= EXG_JOB_CODE_BYTES ||
	       too_long(job->code, job->code.span->closing - 1);
}

static void note_calls(const struct confinement *job, const struct exg_callees *callees)
{
	struct exg_buffer *note = &job->body->note;

	exg_asm_body_note(job->body, "the code called from ");
	exg_excerpt_place(job->code, job->first_call, note);
	exg_buffer_puts(note, job->loop ? " runs" : " runs, and a jump over it");
	if (callees->loops)
		exg_buffer_puts(note, "; the initial values decide how long its loop takes");
}

static void note_exits(const struct confinement *job)
{
	struct exg_buffer *note = &job->body->note;
	bool one = job->exits == 1;

	exg_buffer_separate(note, "; ");
	if (one)
		exg_buffer_printf(note, "the branch out of the loop %s ",
		                  job->code.program->form == EXG_FROM_BINARY ? "at" : "on");
	else
		exg_buffer_printf(note, "%zu branches out of the loop, from ", job->exits);
	exg_excerpt_place(job->code, job->first_exit, note);
	exg_buffer_puts(note, one ? " goes on even when taken" : ", go on even when taken");
}

bool exg_asm_body_confine(struct exg_asm_body *body, struct exg_excerpt code,
                          const struct exg_callees *callees, bool keep_closing)
{
	const struct exg_asm_piece *first = &code.program->items[code.span->first];
	const struct exg_asm_piece *last = &code.program->items[code.span->closing - 1];
	struct confinement job = {body, code, first->position, exg_piece_end(last),
	                          .loop = exg_span_is_loop(code.program, code.span)};
	size_t own_pieces = body->count;

	if (last->kind == EXG_PIECE_PREFIX)
		return exg_excerpt_fail(code, last, EXG_BAD_SYNTAX,
		                        "the snippet ends in a prefix; add its instruction");
	for (const struct exg_asm_piece *piece = first; piece <= last; piece++) {
		bool inside = exg_excerpt_holds(code, piece->target);

		job.calls_within |= inside && exg_flow_of(piece) == EXG_CALL;
		job.takes_own_address |=
			inside && exg_flow_of(piece) == EXG_STRAIGHT && !exg_touches_memory(piece);
	}
	if (callees->count)
		append_callees(&job, callees);
	for (size_t i = 0; i < own_pieces; i++)
		if (!confine(&job, &body->items[i]))
			return false;
	if (keep_closing) {
		append(body, code.program, code.span->closing);
		point_branch(body, &body->items[own_pieces], body->bytes.length);
	} else if (code.span->closing < code.span->end) {
		exg_buffer_puts(&body->note, !job.loop          ? "closing ret dropped"
		                             : job.first_callee ? "closing branch made a jump"
		                                                : "closing branch dropped");
	}
	if (job.first_call)
		note_calls(&job, callees);
	if (job.exits)
		note_exits(&job);
	return confine_callees(&job);
}
