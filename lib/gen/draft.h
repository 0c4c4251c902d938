/* draft.h: one snippet while it is being put together. */
#ifndef EXG_GEN_DRAFT_H
#define EXG_GEN_DRAFT_H

#include "base/mode.h"
#include "gen/variants.h"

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
	const struct exg_tested *tested;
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

	uint32_t taken[EXG_FILE_COUNT], defined[EXG_FILE_COUNT], constant[EXG_FILE_COUNT];
	uint64_t values[EXG_FILE_COUNT][EXG_FILE_SIZE];
	struct exg_place flag_breaker, relay; /* spare registers, taken on first use */
	bool has_flag_breaker, has_relay;
	struct {
		const struct exg_link_helper *helper;
		unsigned times;
	} helpers[EXG_MAX_HELPERS];
};

/* Reserves the tested instruction's implicit registers and those that the mode must leave alone. */
void exg_draft_start(struct exg_draft *draft, const struct exg_tested *tested,
                     const struct exg_variant *variant, enum exg_mode mode);

/* Takes the lowest free register that suits the slot; false when there is none. */
bool exg_draft_try_take(struct exg_draft *draft, const struct exg_slot *slot, unsigned *index);
/* These make the draft impossible when there is none. */
unsigned exg_draft_take(struct exg_draft *draft, const struct exg_slot *slot);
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
/* Adds instructions, separated by "; ", to the rest. */
void exg_draft_rest(struct exg_draft *draft, const char *text);
/* Adds an instance of the instruction under test. */
void exg_draft_inst(struct exg_draft *draft, const struct exg_inst *inst);
/* The same, with a register for each slot, and the offset added to its address. */
void exg_draft_tested(struct exg_draft *draft, const unsigned indexes[EXG_MAX_SLOTS], int offset);
void exg_draft_count_helper(struct exg_draft *draft, const struct exg_link_helper *helper,
                            unsigned times);

#endif
