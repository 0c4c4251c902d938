/* draft.h: one snippet while it is being put together. Private to gen. */
#ifndef EXG_GEN_DRAFT_H
#define EXG_GEN_DRAFT_H

#include "gen/subject.h"

enum { EXG_FILE_SIZE = 32, EXG_MAX_HELPERS = 4 };

/* A register, whatever part of it an instruction names. */
struct exg_place {
	enum exg_file file;
	unsigned index;
};

/* A loop that exg-run times by itself, to learn what the snippet's helpers cost. */
struct exg_link_helper {
	const char *kind;      /* "chain" or "unit", as exg(5) describes */
	const char *loop;      /* two links */
	enum exg_file carrier; /* the loop begins and ends in register 0 of this file */
	bool crosses;          /* it leaves that file, so its links cannot be timed apart */
};

struct exg_draft {
	const struct exg_subject *subject;
	const struct exg_variant *variant;
	enum exg_mode mode;
	const char *src, *dst, *more_words, *note;
	struct exg_buffer annotations, body, cut;
	struct exg_buffer
		rest; /* a loop that takes no less than all but the tested instructions do */
	unsigned count, breakers;
	bool upper;      /* the value can only be an upper bound */
	bool impossible; /* out of registers, or not encodable: the snippet is dropped */
	bool resting;    /* other instructions go to the rest as well as to the body */
	bool cutting;    /* instructions go to the cut, not to the body */

	/* For each operand of the tested instruction: its register, and what that holds. */
	unsigned indexes[EXG_MAX_REGISTER_OPERANDS];
	uint64_t operand_values[EXG_MAX_REGISTER_OPERANDS];

	uint32_t taken[EXG_FILE_COUNT], defined[EXG_FILE_COUNT], constant[EXG_FILE_COUNT];
	uint64_t values[EXG_FILE_COUNT][EXG_FILE_SIZE];
	struct exg_place flag_breaker, relay; /* spare registers, taken on first use */
	struct {
		const struct exg_link_helper *helper;
		unsigned times;
	} helpers[EXG_MAX_HELPERS];
};

/* Reserves the tested instruction's implicit registers and those that the mode must leave alone. */
void exg_draft_start(struct exg_draft *draft, const struct exg_subject *subject,
                     const struct exg_variant *variant, enum exg_mode mode);

/* Takes the lowest free register that suits the operand; false when there is none. */
bool exg_draft_try_take(struct exg_draft *draft, const struct exg_register_operand *operand,
                        unsigned *index);
/* This makes the draft impossible when there is none. */
struct exg_place exg_draft_spare(struct exg_draft *draft, enum exg_file file, uint64_t value);
/* A register that holds the value and is never written. */
struct exg_place exg_draft_constant(struct exg_draft *draft, enum exg_file file, uint64_t value);
void exg_draft_define(struct exg_draft *draft, struct exg_place place, uint64_t value);
/* Fills the scratch page with the value, or with the quirk's own bytes. */
void exg_draft_define_memory(struct exg_draft *draft, uint64_t value);

/* "%eax", "%ymm3". */
const char *exg_place_text(struct exg_place place, unsigned bits);

/* Adds any instruction but the one under test. */
void exg_draft_line(struct exg_draft *draft, const char *format, ...) EXG_PRINTF(2, 3);
/* Adds an instance of the instruction under test. */
void exg_draft_inst(struct exg_draft *draft, const struct exg_inst *inst);
/* The same, with a register for each operand, and the offset added to its address. */
void exg_draft_instance(struct exg_draft *draft, const unsigned indexes[EXG_MAX_REGISTER_OPERANDS],
                        int offset);
void exg_draft_count_helper(struct exg_draft *draft, const struct exg_link_helper *helper,
                            unsigned times);

/* links.c: the instructions that stand beside the one under test. Helpers carry a dependency
 * from one register to another; breakers end one. */

/* One end of a link. */
struct exg_link_end {
	struct exg_place place;
	unsigned bits;
	bool high_byte;
	bool keeps_value; /* a general register that must leave the link as it entered it */
};

/* Gives the register its value again, with no dependency. Keeps the flags, unless it is they. */
void exg_break(struct exg_draft *draft, struct exg_link_end end, uint64_t value);
/* The same by a zero idiom or a move, which need no port. It may change the flags, and it
 * zeroes a general register whose value is of no account. */
void exg_break_cheaply(struct exg_draft *draft, struct exg_link_end end, uint64_t value);

/* Makes `to` wait for `from`. */
void exg_link(struct exg_draft *draft, struct exg_link_end from, struct exg_link_end to);
/* Gives a general register its value again, one step of a chain later. */
void exg_link_reset(struct exg_draft *draft, struct exg_place place, uint64_t value);

/* Gives a chain whose helpers cannot be timed apart the loop that bounds their cost from above. */
void exg_rest_of_helpers(struct exg_draft *draft);

/* Moves `bytes` bytes between a general or vector register and the address. */
void exg_link_load(struct exg_draft *draft, const char *address, unsigned bytes,
                   struct exg_place to);
void exg_link_store(struct exg_draft *draft, struct exg_place from, unsigned bytes,
                    const char *address);

/* register_allocation.c */

/* Fills in every operand's value, and defines the memory that the instruction touches. */
void exg_draft_choose_values(struct exg_draft *draft, uint64_t memory);
/* Gives the operand a register of its own, holding the operand's value. */
void exg_allocate_register(struct exg_draft *draft, unsigned operand);
struct exg_link_end exg_operand_end(const struct exg_draft *draft, unsigned operand);

/* The distance between the addresses of two copies that must not meet. */
int exg_address_stride(const struct exg_subject *subject);

/* output.c: finished snippets, as text. */

struct exg_output {
	struct exg_buffer *text;
	const char *config_pattern; /* only configs that match are written; NULL for all */
	unsigned drafted;           /* snippets that were possible, whether written or not */
};

/* Appends the snippet, unless it is impossible, and frees the draft. */
void exg_output_draft(struct exg_output *output, struct exg_draft *draft);
/* Appends a snippet that is only a header, and becomes a skipped row. */
void exg_output_skipped(struct exg_output *output, const char *opcode, enum exg_mode mode,
                        const char *reason);

/* Each of these writes an opcode's snippets for one mode. */

/* One chain for each source and destination. */
void exg_build_latency(const struct exg_subject *subject, const struct exg_variant *variant,
                       struct exg_output *output);
/* Independent copies, for inverse throughput and µops. */
void exg_build_copies(const struct exg_subject *subject, const struct exg_variant *variant,
                      enum exg_mode mode, struct exg_output *output);

/* LLVM's descriptions do not show the x87 stack or where a branch goes, so these opcodes have
 * builders of their own. Each returns false for an opcode that is not its kind. */
bool exg_build_x87(const struct exg_subject *subject, enum exg_mode mode,
                   struct exg_output *output);
bool exg_build_branch(const struct exg_subject *subject, enum exg_mode mode,
                      struct exg_output *output);

#endif
