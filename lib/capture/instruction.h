/* instruction.h: one of a program's instructions, decoded where it lies. */
#ifndef EXG_CAPTURE_INSTRUCTION_H
#define EXG_CAPTURE_INSTRUCTION_H

#include "job/recording.h"
#include "llvm/mc.h"

enum exg_control {
	EXG_GOES_ON,
	EXG_MAY_BRANCH,
	EXG_JUMPS,
	EXG_CALLS,
	EXG_RETURNS,
	EXG_READS_CLOCK,
	EXG_CALLS_SYSTEM,
	EXG_UNREPEATABLE, /* gives another result each time, or is not understood */
};

struct exg_located {
	uint64_t address, end;
	uint8_t bytes[EXG_MAX_INST_BYTES];
	uint8_t size;
	uint8_t opcode_at; /* after legacy prefixes and REX */
	enum exg_control control;
	uint64_t target; /* of a direct branch or call, else 0 */
	struct exg_inst inst;
	int memory_operand; /* or -1 */
};

/* Takes prefixes together with their instruction. Bytes that are no instruction give an
 * EXG_UNREPEATABLE one of size 0. */
void exg_locate(struct exg_located *located, struct exg_target *target, const uint8_t *bytes,
                size_t length, uint64_t address);
/* Whether it is a string instruction with a rep prefix. */
bool exg_is_repeated(const struct exg_located *located);
/* The number of the general register that LLVM's register is a part of, or -1. */
int exg_general_number(int64_t reg);
/* Where its memory operand points with those registers. False if it has none, or a vector index. */
bool exg_operand_address(const struct exg_located *located, const struct exg_thread_state *state,
                         uint64_t *address);

#endif
