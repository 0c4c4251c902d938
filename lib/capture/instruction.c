#include "capture/translator.h"

enum exg_control exg_control_of(const struct exg_instruction *instruction)
{
	const uint8_t opcode = instruction->bytes[instruction->opcode_at];

	if (!instruction->size ||
	    exg_instruction_is(instruction, "FAR* XBEGIN* INT* TRAP CPUID RDRAND* RDSEED* RDPID* "
	                                    "RDPMC RDPRU WR?SBASE* WRPKRU*"))
		return EXG_UNREPEATABLE;
	if (exg_instruction_is(instruction, "RDTSC*"))
		return EXG_READS_CLOCK;
	if (exg_instruction_is(instruction, "SYSCALL"))
		return EXG_CALLS_SYSTEM;
	switch (instruction->opcode->flow) {
	case EXG_STRAIGHT:
		return EXG_GOES_ON;
	case EXG_BRANCH:
		return EXG_MAY_BRANCH;
	case EXG_JUMP:
	case EXG_INDIRECT_JUMP:
		return EXG_JUMPS;
	case EXG_RETURN:
		return opcode == 0xc3 ? EXG_RETURNS : EXG_UNREPEATABLE;
	default:
		return EXG_CALLS;
	}
}

int exg_general_number(int64_t reg)
{
	const int place = exg_register_place(reg);

	return place < EXG_PLACE_VECTOR ? place : -1;
}

uint64_t exg_operand_address(const struct exg_instruction *instruction,
                             const struct exg_thread_state *state)
{
	const struct exg_operand *parts = exg_memory_reference(instruction);
	const char *segment = exg_register_name((unsigned)parts[EXG_MEM_SEGMENT].value);
	const int base = exg_general_number(parts[EXG_MEM_BASE].value);
	const int index = exg_general_number(parts[EXG_MEM_INDEX].value);
	uint64_t address = (uint64_t)parts[EXG_MEM_DISP].value;

	if (base >= 0)
		address += state->general[base];
	if (index >= 0)
		address += state->general[index] * (uint64_t)parts[EXG_MEM_SCALE].value;
	if (exg_is_rip_relative(instruction))
		address += exg_instruction_end(instruction);
	if (exg_equal(segment, "FS"))
		address += state->fs_base;
	if (exg_equal(segment, "GS"))
		address += state->gs_base;
	return address;
}
