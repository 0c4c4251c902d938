#include "asm/encode.h"

/* What a function must leave as it found it. */
static const exg_places preserved = EXG_PLACE_BIT(EXG_RBX) | EXG_PLACE_BIT(EXG_RSP) |
                                    EXG_PLACE_BIT(EXG_RBP) | (exg_places)0xf << 12;

static exg_places clobbered_by(const struct exg_program *program, const struct exg_callees *callees)
{
	exg_places written = callees->count ? 0 : ~(exg_places)0;

	EXG_EACH (callee, callees)
		written |= exg_piece_data_flow(&program->items[*callee]).writes;
	return written & ~preserved;
}

static void add_needs(struct exg_buffer *cells, const struct exg_asm_body *body)
{
	struct exg_buffer *needs = &cells[EXG_COL_NEEDS], *needed_by = &cells[EXG_COL_NEEDED_BY];

	for (size_t i = 0; i < body->count; i++) {
		const struct exg_program *program = body->items[i].program;
		const struct exg_asm_piece *piece = body->items[i].piece;

		/* A hint that the CPU lacks is a NOP there, in the user's program too. */
		if (piece->kind != EXG_PIECE_INSTRUCTION ||
		    exg_piece_is(piece, "PREFETCH* CLDEMOTE"))
			continue;

		struct exg_features found =
			exg_features_of(program->target, &piece->instruction.mc,
		                        exg_program_bytes(program, piece->position), piece->size);

		for (size_t n = 0; n < found.count; n++) {
			if (exg_has_word(exg_buffer_text(needs), found.names[n]))
				continue;
			exg_buffer_put_item(needs, " ", found.names[n]);
			exg_buffer_put_item(needed_by, "; ",
			                    exg_program_text(program, piece->text));
		}
	}
}

bool exg_encode_written(struct exg_encoder *encoder)
{
	const struct exg_excerpt code = encoder->code;
	const struct exg_asm_span *span = code.span;
	const struct exg_initial_values *given = &encoder->setup->registers;
	struct exg_asm_body *body = &encoder->body;
	struct exg_buffer *cells = encoder->cells;
	bool in_corpus = span->kind == EXG_SPAN_BLOCK || code.program->form == EXG_FROM_HEX;
	struct exg_stepping stepping = {0};

	/* A block of a corpus is repeated only to time it, and steps through nothing. */
	if (exg_span_is_loop(code.program, span) || !in_corpus)
		stepping = exg_stepping_of(code.program, span,
		                           clobbered_by(code.program, &encoder->callees),
		                           exg_initial_values_defined(given));
	if (!exg_asm_body_confine(body, code, &encoder->callees, stepping.counter.step))
		return false;
	if (stepping.counter.step)
		exg_counter_add(&cells[EXG_COL_COUNTER], &stepping.counter);
	if (stepping.stride)
		exg_buffer_printf(&cells[EXG_COL_STRIDE], "%" PRIu64, stepping.stride);
	if (stepping.ignores_data && !given->defined[EXG_SLOT_MXCSR])
		exg_buffer_puts(&cells[EXG_COL_DATA], "ignored");
	if (span->narrowed)
		exg_asm_body_note(body, "only the loop is timed, not the lines around it");
	if (span->inner_loop) {
		exg_asm_body_note(body, "timed whole, with every pass of the loop that ends on ");
		exg_excerpt_place(code, &code.program->items[span->inner_loop], &body->note);
		exg_buffer_puts(&body->note, ", whose count it sets");
	}
	if (stepping.may_overlap)
		exg_asm_body_note(body, "stores and loads assumed not to overlap");
	/* A header's own list has no instructions to name. */
	if (!cells[EXG_COL_NEEDS].length)
		add_needs(cells, body);
	return true;
}
