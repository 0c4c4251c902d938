#include "capture/translator.h"

enum { MODE_AND_BASE = 0xc7, RIP_RELATIVE = 0x05, BASE_WITH_DISPLACEMENT = 0x80 };

uint64_t exg_emit_here(const struct exg_emitter *emitter)
{
	return emitter->address + emitter->bytes.length;
}

void exg_emit_number(struct exg_emitter *emitter, uint64_t number, size_t size)
{
	exg_buffer_add(&emitter->bytes, &number, size);
}

void exg_emit_distance(struct exg_emitter *emitter, uint64_t to)
{
	exg_emit_number(emitter, to - exg_emit_here(emitter) - sizeof(int32_t), sizeof(int32_t));
}

void exg_emit_jump(struct exg_emitter *emitter, uint64_t to)
{
	EXG_EMIT(emitter, "\xe9");
	exg_emit_distance(emitter, to);
}

static void emit_move(struct exg_emitter *emitter, unsigned opcode, unsigned reg, uint64_t address)
{
	exg_emit_number(emitter, reg < 8 ? 0x48 : 0x4c, 1);
	exg_emit_number(emitter, opcode, 1);
	exg_emit_number(emitter, reg % 8 << 3 | RIP_RELATIVE, 1);
	exg_emit_distance(emitter, address);
}

void exg_emit_store(struct exg_emitter *emitter, unsigned reg, uint64_t address)
{
	emit_move(emitter, 0x89, reg, address);
}

void exg_emit_load(struct exg_emitter *emitter, unsigned reg, uint64_t address)
{
	emit_move(emitter, 0x8b, reg, address);
}

void exg_emit_constant(struct exg_emitter *emitter, unsigned reg, uint64_t value)
{
	exg_emit_number(emitter, reg < 8 ? 0x48 : 0x49, 1);
	exg_emit_number(emitter, 0xb8 + reg % 8, 1);
	exg_emit_number(emitter, value, sizeof value);
}

static bool touches(const struct exg_instruction *instruction, int reg)
{
	const struct exg_data_flow flow = exg_data_flow_of(instruction);

	return (flow.reads | flow.writes) & EXG_PLACE_BIT(reg);
}

/* Puts a spare register in rip's place, if the byte at `at` is the ModRM. The length stays. */
static bool emit_rebased(struct exg_emitter *emitter, const struct exg_instruction *instruction,
                         size_t at, unsigned base_bits)
{
	uint8_t bytes[EXG_MAX_INST_BYTES];
	struct exg_instruction rebased;

	memcpy(bytes, instruction->bytes, sizeof bytes);
	bytes[at] = (uint8_t)((bytes[at] & ~(unsigned)MODE_AND_BASE) | BASE_WITH_DISPLACEMENT |
	                      base_bits);
	exg_instruction_decode(&rebased, emitter->target, bytes, instruction->size,
	                       instruction->address);
	if (rebased.size != instruction->size || rebased.opcode != instruction->opcode)
		return false;
	int base = exg_general_number(exg_memory_reference(&rebased)[EXG_MEM_BASE].value);

	if (base < 0 || touches(instruction, base))
		return false;
	exg_emit_store(emitter, (unsigned)base, emitter->spill);
	exg_emit_constant(emitter, (unsigned)base, exg_instruction_end(instruction));
	exg_buffer_add(&emitter->bytes, bytes, instruction->size);
	exg_emit_load(emitter, (unsigned)base, emitter->spill);
	return true;
}

bool exg_emit_moved(struct exg_emitter *emitter, const struct exg_instruction *instruction)
{
	static const unsigned spare_bases[] = {EXG_RSI, EXG_RDI, EXG_RBX};

	if (!exg_is_rip_relative(instruction)) {
		exg_buffer_add(&emitter->bytes, instruction->bytes, instruction->size);
		return true;
	}
	for (size_t at = instruction->opcode_at + 1u; at + sizeof(int32_t) < instruction->size;
	     at++) {
		if ((instruction->bytes[at] & MODE_AND_BASE) != RIP_RELATIVE)
			continue;
		EXG_EACH_OF (base, spare_bases)
			if (emit_rebased(emitter, instruction, at, *base))
				return true;
	}
	return false;
}

bool exg_emit_destination(struct exg_emitter *emitter, const struct exg_instruction *instruction)
{
	struct exg_inst load = {.operand_count = instruction->mc.operand_count + 1};
	EXG_SCOPED(buffer) bytes = {0};
	struct exg_instruction move;

	load.operands[0].value = exg_register_part(EXG_FILE_GENERAL, EXG_RAX, 64);
	memcpy(load.operands + 1, instruction->mc.operands,
	       EXG_MEM_OPERANDS * sizeof *load.operands);
	if (!exg_opcode_find(instruction->opcode->info.memory_operand < 0 ? "MOV64rr" : "MOV64rm",
	                     &load.opcode) ||
	    !exg_inst_is_well_formed(&load) || !exg_inst_encode(emitter->target, &load, &bytes))
		return false;
	exg_instruction_decode(&move, emitter->target, bytes.data, bytes.length,
	                       exg_instruction_end(instruction) - bytes.length);
	return exg_emit_moved(emitter, &move);
}
