#include "asm/body.h"

#include <string.h>

#include "snippet/limits.h"

struct confinement {
	struct exg_asm_body *body;
	struct exg_excerpt code;
	size_t top, end; /* positions */
	bool loop, calls_within, takes_own_address;
	size_t furthest; /* of the targets within, so far */
	size_t exits;
	unsigned long first_exit_line;
};

struct exg_origin exg_excerpt_origin(struct exg_excerpt code, const struct exg_asm_piece *piece)
{
	return exg_source_origin(code.source, piece->line);
}

bool exg_excerpt_holds(struct exg_excerpt code, size_t position)
{
	const struct exg_asm_piece *pieces = code.program->items,
				   *last = &pieces[code.span->closing - 1];

	if (position == last->position + last->size)
		return code.span->end == code.program->count ||
		       code.span->closing < code.span->end ||
		       !pieces[code.span->end].written_as_data ||
		       last->section != pieces[code.span->end].section;
	return position >= pieces[code.span->first].position &&
	       position < last->position + last->size;
}

bool exg_asm_body_copy(struct exg_asm_body *body, struct exg_excerpt code,
                       struct exg_asm_failure *failure)
{
	const struct exg_asm_piece *first = &code.program->items[code.span->first];
	const struct exg_asm_piece *last = &code.program->items[code.span->closing - 1];

	exg_buffer_clear(&body->bytes);
	exg_buffer_clear(&body->note);
	body->uses = 0;
	for (const struct exg_asm_piece *piece = first; piece <= last; piece++) {
		if (piece->position + piece->size - first->position > EXG_MAX_CODE_BYTES)
			return exg_fail_at(exg_blame(failure, EXG_PAST_LIMIT),
			                   exg_excerpt_origin(code, piece),
			                   "the snippet is past the limit of %d KiB of code; "
			                   "measure less of it",
			                   EXG_MAX_CODE_BYTES >> 10);
		body->uses |= piece->uses;
	}
	exg_buffer_add(&body->bytes, exg_program_bytes(code.program, first->position),
	               last->position + last->size - first->position);
	return true;
}

/* False when the displacement is too narrow to reach. */
static bool aim(const struct confinement *job, const struct exg_asm_piece *piece, size_t target)
{
	int64_t distance = (int64_t)(target - piece->position - piece->size);
	struct exg_asm_field field = exg_relative_field(job->code.program, piece);
	int64_t reach = field.size ? INT64_C(1) << (8 * field.size - 1) : 0;

	if (distance < -reach || distance >= reach)
		return false;
	memcpy(job->body->bytes.data + (piece->position - job->top) + field.offset, &distance,
	       field.size);
	return true;
}

static bool refuse(const struct confinement *job, const struct exg_asm_piece *piece,
                   const char *why, struct exg_asm_failure *failure)
{
	const char *text = piece->symbolic ? exg_source_code(job->code.source, piece->line)
	                                   : exg_program_text(job->code.program, piece->text);

	return exg_fail_at(exg_blame(failure, EXG_CONTROL_FLOW),
	                   exg_excerpt_origin(job->code, piece), "'%.120s' %s", text, why);
}

/* Whatever the values make of its condition, the rest of the loop must run. */
static bool fall_through(struct confinement *job, const struct exg_asm_piece *piece)
{
	if (job->exits++ == 0)
		job->first_exit_line = exg_excerpt_origin(job->code, piece).line;
	return aim(job, piece, piece->position + piece->size);
}

static bool confine_direct(struct confinement *job, const struct exg_asm_piece *piece)
{
	const struct exg_asm_span *span = job->code.span;
	const struct exg_asm_piece *pieces = job->code.program->items;
	size_t target = piece->target;
	bool inside = target >= job->top && target <= job->end;

	/* The next pass begins where this one ends. */
	if (job->loop && target == job->top && piece->flow != EXG_CALL)
		return aim(job, piece, job->end) ||
		       (piece->flow == EXG_BRANCH && fall_through(job, piece));
	/* A jump out is one of the loop's exits only if some branch gets past it. */
	if (!inside)
		return job->loop &&
		       (piece->flow == EXG_BRANCH ||
		        (piece->flow == EXG_JUMP && job->furthest > piece->position)) &&
		       fall_through(job, piece);
	if (target > job->furthest)
		job->furthest = target;

	size_t landing = exg_program_find(job->code.program, span->first, span->closing, target);

	/* Into the middle of an instruction, where other instructions hide. */
	if (target != job->end && (landing == span->closing || pieces[landing].position != target))
		job->body->uses |= exg_uses_unknown();
	return aim(job, piece, target);
}

static bool confine(struct confinement *job, const struct exg_asm_piece *piece,
                    struct exg_asm_failure *failure)
{
	switch (piece->flow) {
	case EXG_STRAIGHT:
		return true;
	case EXG_RETURN:
		return job->calls_within ||
		       refuse(job, piece, "returns to outside code; remove it", failure);
	case EXG_INDIRECT:
		return job->takes_own_address ||
		       refuse(job, piece,
		              "goes to outside code, which cannot be measured; remove it", failure);
	case EXG_CALL:
		return confine_direct(job, piece) ||
		       refuse(job, piece,
		              "calls outside code, which cannot be measured; remove it, or paste "
		              "that code in its place",
		              failure);
	default:
		return confine_direct(job, piece) ||
		       refuse(job, piece,
		              "jumps to outside code; remove it, or, if it closes the loop, put "
		              "its label at the top",
		              failure);
	}
}

static void write_notes(const struct confinement *job)
{
	struct exg_buffer *note = &job->body->note;

	if (job->code.span->closing < job->code.span->end)
		exg_buffer_puts(note, job->loop ? "closing branch dropped" : "closing ret dropped");
	if (job->exits == 1)
		exg_buffer_printf(
			note, "; the branch out of the loop on line %lu goes on even when taken",
			job->first_exit_line);
	else if (job->exits)
		exg_buffer_printf(
			note,
			"; %zu branches out of the loop, from line %lu, go on even when taken",
			job->exits, job->first_exit_line);
}

bool exg_asm_body_confine(struct exg_asm_body *body, struct exg_excerpt code,
                          struct exg_asm_failure *failure)
{
	const struct exg_asm_piece *first = &code.program->items[code.span->first];
	const struct exg_asm_piece *last = &code.program->items[code.span->closing - 1];
	struct confinement job = {body, code, first->position, last->position + last->size,
	                          .loop = code.span->closing < code.span->end &&
	                                  code.program->items[code.span->end - 1].flow !=
	                                          EXG_RETURN};

	if (last->kind == EXG_PIECE_PREFIX)
		return exg_fail_at(exg_blame(failure, EXG_BAD_SYNTAX),
		                   exg_excerpt_origin(code, last),
		                   "the snippet ends in a prefix; add its instruction");
	for (const struct exg_asm_piece *piece = first; piece <= last; piece++) {
		bool inside = exg_excerpt_holds(code, piece->target);

		job.calls_within |= inside && piece->flow == EXG_CALL;
		job.takes_own_address |=
			inside && piece->flow == EXG_STRAIGHT && !piece->touches_memory;
	}
	for (const struct exg_asm_piece *piece = first; piece <= last; piece++)
		if (!confine(&job, piece, failure))
			return false;
	write_notes(&job);
	return true;
}
