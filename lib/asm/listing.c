#include "asm/spans.h"

void exg_asm_listing_free(struct exg_asm_listing *listing)
{
	free(listing->items);
	exg_buffer_free(&listing->texts);
}

void exg_asm_listing_fill(struct exg_asm_listing *listing, struct exg_excerpt code, bool intel)
{
	struct exg_snippet *snippet = &listing->snippet;

	listing->count = 0;
	exg_buffer_clear(&listing->texts);
	for (size_t i = code.span->first; i < code.span->end; i++) {
		const struct exg_asm_piece *piece = &code.program->items[i];
		struct exg_origin at = exg_source_origin(code.source, piece->line);

		if (piece->kind == EXG_PIECE_UNDECODED && !snippet->undecoded_line)
			snippet->undecoded_line = at.line ? at.line : 1;
		if (piece->kind != EXG_PIECE_INSTRUCTION && piece->kind != EXG_PIECE_PREFIX)
			continue;
		*EXG_PUSH(listing) = (struct exg_source_instruction){
			.inst = piece->instruction.mc,
			.bytes = exg_program_bytes(code.program, piece->position),
			.size = piece->size,
			.comment = exg_source_comment(code.source, piece->line),
			.at = at,
		};
		if (intel && !piece->intel)
			exg_inst_print_intel(code.program->target, &piece->instruction.mc,
			                     &listing->texts);
		else
			exg_buffer_puts(
				&listing->texts,
				exg_program_text(code.program, intel ? piece->intel : piece->text));
		exg_buffer_putc(&listing->texts, '\0');
	}
	for (size_t i = 0, at = 0; i < listing->count; i++) {
		listing->items[i].text = listing->texts.data + at;
		at += strlen(listing->items[i].text) + 1;
	}
	snippet->instructions = listing->items;
	snippet->count = listing->count;
}
