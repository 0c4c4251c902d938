/* spans.h: which stretches of a program are snippets. */
#ifndef EXG_ASM_SPANS_H
#define EXG_ASM_SPANS_H

#include "asm/assemble.h"
#include "asm/text.h"

enum exg_span_kind { EXG_SPAN_OTHER, EXG_SPAN_MARKED, EXG_SPAN_FUNCTION, EXG_SPAN_BLOCK };

struct exg_asm_span {
	size_t first, end; /* pieces; none when there is no code */
	enum exg_span_kind kind;
	/* The branch back to the top, or the function's return, with its prefixes; else end. */
	size_t closing;
	const char *name; /* of its region or loop, or NULL */
	const struct exg_region *region;
	const struct exg_asm_function *function; /* the stretch that holds it; NULL without code */
	size_t lead_in;    /* the first piece that may run before it and set its registers */
	size_t inner_loop; /* the closing branch of a loop whose count it sets, or 0 */
	bool split;        /* the region has more code in another section */
	bool narrowed;     /* lines around this loop were left out of hand-written text */
};

struct exg_asm_spans {
	struct exg_asm_span *items;
	size_t count, capacity;
};

static inline bool exg_span_is_loop(const struct exg_program *program,
                                    const struct exg_asm_span *span)
{
	return span->closing < span->end &&
	       exg_flow_of(&program->items[span->end - 1]) != EXG_RETURN;
}

/* own_count.c: whether the lines above a loop decide how many passes it makes. */

/* What annotations define. */
struct exg_given {
	exg_places registers;
	bool memory;
};

/* `loop` lies within `text`. */
bool exg_sets_own_count(const struct exg_program *program, const struct exg_asm_span *text,
                        const struct exg_asm_span *loop, struct exg_given given);

/* spans.c: which stretches of a program are snippets. */

enum exg_division {
	EXG_AS_GENERATED, /* one span, just as it stands */
	EXG_AS_ONE,       /* one span, which may be a loop */
	EXG_AS_BLOCKS,
	/* In order of preference: the first that finds something in a file decides. */
	EXG_AS_MARKED, /* regions, and what IACA's markers enclose */
	EXG_AS_LOOPS,
	EXG_AS_FUNCTIONS,
	EXG_AS_WHOLE, /* all of each section, or of each function that is asked for */
};

struct exg_divider {
	const struct exg_program *program;
	const struct exg_regions *regions;
	const struct exg_asm_function *only; /* else every selected function */
	bool filtered;                       /* not all functions are selected */
	bool keeps_surroundings; /* the lines around a loop in hand-written text stay with it */
	struct exg_given given;
	size_t left_out; /* instructions so far that picking loops has left in no span */
};

/* Replaces the list. It gets one span, which may be empty, as generated or as one; in any other
 * division it may get none. */
void exg_spans_find(struct exg_divider *divider, enum exg_division division,
                    struct exg_asm_spans *spans);
/* Appends a span for each function's first line in error that no span holds. */
void exg_spans_add_stray_errors(const struct exg_program *program, struct exg_asm_spans *spans);

/* loops.c: the innermost loops of compiled code. */

/* Appends a span, from the top to the closing branch, for each loop among one section's pieces.
 * A loop whose paths close at different tops gives a span for each. */
void exg_loops_find(const struct exg_program *program, size_t first, size_t end,
                    struct exg_asm_spans *spans);

/* closing.c: where a span's code really begins, and the branch or return that closes it. */

/* Trims padding and constants off the span, sets `closing`, and names a loop after its label. */
void exg_span_close(const struct exg_program *program, struct exg_asm_span *span);

/* blocks.c: basic blocks, and the stretches between IACA's markers. */

/* Each appends the spans among the pieces [first, end). */

/* A block lacks the branch, call or return that ends it. One of only padding is left out. */
void exg_blocks_find(const struct exg_program *program, size_t first, size_t end,
                     struct exg_asm_spans *spans);
/* A marker without its partner stands for all up to the end, or from the start. */
void exg_marked_find(const struct exg_program *program, size_t first, size_t end,
                     struct exg_asm_spans *spans);

bool exg_starts_marker(const struct exg_program *program, const struct exg_asm_piece *piece);
/* A quick look at bytes that have not been decoded. */
bool exg_may_hold_marker(const unsigned char *bytes, size_t size);

/* callees.c: the code of the same input that a snippet calls. */

/* Pieces by number, in order of position. A zeroed list is empty. */
struct exg_callees {
	size_t *items;
	size_t count, capacity;
	bool may_not_return; /* some path leads to code that was left out */
	bool loops;          /* some branch among them goes back */
};

/* Replaces the list with all that can run between a call out of the span and its return. Code
 * from which no return can be reached, within the input and a limit on size, is left out. May add
 * pieces to the program.
 */
void exg_callees_find(struct exg_program *program, const struct exg_asm_span *span,
                      struct exg_callees *callees);

/* excerpt.c: one snippet's code, and how a message points into it. */

/* The pieces from span->first up to span->closing. A binary's source is one empty line. */
struct exg_excerpt {
	const struct exg_source *source;
	const struct exg_program *program;
	const struct exg_asm_span *span;
	struct exg_asm_failure *failure; /* why it cannot be encoded */
};

/* Whether the position is in the code, or at its end and not the start of some data. */
bool exg_excerpt_holds(struct exg_excerpt code, size_t position);

/* Appends "line 12", or for a binary "dot+0x1c"; code without a name goes by its address. */
void exg_excerpt_place(struct exg_excerpt code, const struct exg_asm_piece *piece,
                       struct exg_buffer *out);
/* The instruction as the source has it, if that tells more than its decoded text. */
const char *exg_excerpt_quote(struct exg_excerpt code, const struct exg_asm_piece *piece);
/* Fills in the failure, beginning with the piece's file and place, and returns false. */
bool exg_excerpt_fail(struct exg_excerpt code, const struct exg_asm_piece *piece,
                      enum exg_failure_cause cause, const char *format, ...) EXG_PRINTF(4, 5);

/* listing.c: a snippet's instructions as they were written. */

/* Keeps its memory from snippet to snippet. A zeroed one is empty. */
struct exg_asm_listing {
	struct exg_snippet snippet;
	struct exg_source_instruction *items;
	size_t count, capacity;
	struct exg_buffer texts;
};

/* Sets the snippet's instructions and undecoded_line. */
void exg_asm_listing_fill(struct exg_asm_listing *listing, struct exg_excerpt code, bool intel);
void exg_asm_listing_free(struct exg_asm_listing *listing);

/* unit.c: one source or ELF file, assembled and divided into snippets. */

/* Keeps its memory from source to source. Start with options, filter, header and program.target. */
struct exg_asm_unit {
	struct exg_assembler_options options;
	struct exg_function_filter filter;
	struct exg_source source;
	struct exg_row *header;
	struct exg_regions regions;
	struct exg_program program;
	struct exg_asm_spans spans;
	struct exg_asm_failure failure; /* of the whole source, which then has one empty span */
	size_t left_out;                /* instructions outside the loops, over all sources */

	/* How far a binary has been read. */
	struct exg_divider divider;
	enum exg_division division;
	size_t next_function;
	bool has_snippets;
};

void exg_asm_unit_free(struct exg_asm_unit *unit);
/* Fills in everything else from the source. */
void exg_asm_unit_build(struct exg_asm_unit *unit, struct exg_lines *lines);
/* Starts on an ELF file, with no spans yet. */
bool exg_asm_unit_open_binary(struct exg_asm_unit *unit, const char *file, const void *bytes,
                              size_t size, struct exg_error *error);
/* Replaces the spans with those of a binary's next function that has any; else false. */
bool exg_asm_unit_advance(struct exg_asm_unit *unit);

bool exg_asm_unit_is_generated(const struct exg_asm_unit *unit);
/* Fails for a span that has no instructions, or that holds a line in error. */
bool exg_asm_unit_check_span(const struct exg_asm_unit *unit, const struct exg_asm_span *span,
                             struct exg_asm_failure *failure);

#endif
