#include "asm/program.h"

#include "base/layout.h"
#include "job/setup.h"

_Static_assert((int)EXG_PLACE_VECTOR == EXG_SLOT_VECTOR && (int)EXG_PLACE_MASK == EXG_SLOT_MASK &&
                       (int)EXG_PLACE_FLAGS == EXG_SLOT_MMX,
               "a register's place is its slot in a setup");

bool exg_is_filler(const struct exg_asm_piece *piece)
{
	return piece->kind == EXG_PIECE_PADDING || exg_piece_is(piece, "NOOP* INT3");
}

bool exg_is_trap(const struct exg_asm_piece *piece)
{
	return piece->kind == EXG_PIECE_INSTRUCTION &&
	       exg_piece_is(piece, "TRAP INT3 HLT UD1Lm UD1Lr");
}

struct exg_data_flow exg_piece_data_flow(const struct exg_asm_piece *piece)
{
	if (piece->kind == EXG_PIECE_UNDECODED || piece->kind == EXG_PIECE_ERROR)
		return (struct exg_data_flow){~(exg_places)0, ~(exg_places)0};
	return exg_data_flow_of(&piece->instruction);
}

bool exg_touches_memory(const struct exg_asm_piece *piece)
{
	const struct exg_opcode *opcode = piece->instruction.opcode;

	return opcode->info.may_load || opcode->info.may_store || opcode->traits & EXG_STRING ||
	       exg_piece_is(piece, "XLAT");
}

void exg_program_clear(struct exg_program *program)
{
	exg_buffer_clear(&program->bytes);
	exg_buffer_clear(&program->texts);
	exg_buffer_clear(&program->names);
	exg_object_clear(&program->object);
	program->count = program->labels.count = program->functions.count = 0;
	program->form = EXG_FROM_TEXT;
	program->compiled = false;
}

void exg_program_free(struct exg_program *program)
{
	exg_buffer_free(&program->bytes);
	exg_buffer_free(&program->texts);
	free(program->items);
	free(program->labels.items);
	free(program->functions.items);
	exg_buffer_free(&program->names);
	exg_object_free(&program->object);
}

const unsigned char *exg_program_bytes(const struct exg_program *program, size_t position)
{
	return (const unsigned char *)exg_buffer_text(&program->bytes) + position;
}

const char *exg_program_text(const struct exg_program *program, size_t text)
{
	return exg_buffer_text(&program->texts) + text;
}

const char *exg_program_name(const struct exg_program *program, size_t name)
{
	return exg_buffer_text(&program->names) + name;
}

size_t exg_program_last_code(const struct exg_program *program, size_t first, size_t end)
{
	for (size_t i = end; i > first; i--)
		if (program->items[i - 1].kind != EXG_PIECE_PADDING)
			return i - 1;
	return end;
}

size_t exg_program_section_end(const struct exg_program *program, size_t piece)
{
	size_t end = piece;

	while (end < program->count && program->items[end].section == program->items[piece].section)
		end++;
	return end;
}

static int by_position(const void *key, const void *item)
{
	const struct exg_asm_function *function = item;
	size_t position = *(const size_t *)key;

	return position < function->position ? -1 : position - function->position >= function->size;
}

struct exg_asm_function *exg_program_function_at(const struct exg_program *program, size_t position)
{
	if (program->functions.count == 0)
		return NULL;
	return bsearch(&position, program->functions.items, program->functions.count,
	               sizeof *program->functions.items, by_position);
}

static int by_piece(const void *key, const void *item)
{
	const struct exg_asm_function *function = item;
	size_t piece = *(const size_t *)key;

	return piece < function->first ? -1 : piece >= function->end;
}

const struct exg_asm_function *exg_program_function_of(const struct exg_program *program,
                                                       size_t piece)
{
	if (program->functions.count == 0)
		return NULL;
	return bsearch(&piece, program->functions.items, program->functions.count,
	               sizeof *program->functions.items, by_piece);
}

size_t exg_program_find(const struct exg_program *program, size_t first, size_t end,
                        size_t position)
{
	while (first < end) {
		size_t middle = (first + end) / 2;

		if (program->items[middle].position < position)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

struct exg_asm_piece *exg_program_add(struct exg_program *program, enum exg_piece_kind kind,
                                      struct exg_asm_place place)
{
	struct exg_asm_piece *piece = EXG_PUSH(program);

	*piece = (struct exg_asm_piece){
		.kind = kind,
		.position = place.position,
		.size = place.size,
		.section = place.section,
		.line = place.line,
		.target = EXG_NOWHERE,
		.destination = EXG_NOWHERE,
		.relative = -1,
		.uses = kind == EXG_PIECE_UNDECODED ? EXG_USES_ALL : 0,
		.instruction.opcode = &exg_no_opcode,
	};
	return piece;
}

/* EVEX and VEX give a width to an instruction that may have no register of that width. */
static uint32_t uses_of_width(const unsigned char *bytes, size_t size)
{
	size_t start = exg_legacy_prefix_count(bytes, size);
	const unsigned char *prefix = bytes + start;
	unsigned doublings = 0; /* of 128 bits */

	if (size - start < 4)
		return 0;
	if (*prefix == 0x62)
		doublings = prefix[3] >> 5 & 3;
	else if (*prefix == 0xc4 || *prefix == 0xc5)
		doublings = prefix[*prefix == 0xc4 ? 2 : 1] >> 2 & 1;
	return doublings == 2 ? EXG_USES_ZMM : doublings == 1 ? EXG_USES_YMM : 0;
}

static uint32_t uses_of_register(unsigned number)
{
	const struct exg_register reg = exg_register_describe(number);
	const bool blocks = reg.index >= EXG_FIRST_BLOCKER_REGISTER && reg.index < 16;

	switch (reg.file) {
	case EXG_FILE_GENERAL:
		return reg.index < EXG_PLACE_VECTOR ? 1u << reg.index : 0;
	case EXG_FILE_VECTOR:
		return (uint32_t)EXG_USES_XMM << reg.bits / 256 |
		       (blocks ? EXG_USES_BLOCKER_VECTORS : 0);
	case EXG_FILE_MASK:
		return EXG_USES_MASK;
	case EXG_FILE_MMX:
		return EXG_USES_MMX;
	default:
		return 0;
	}
}

static uint32_t uses_of(const struct exg_instruction *instruction)
{
	const struct exg_opcode *opcode = instruction->opcode;
	uint32_t uses = instruction->repeated ? 1u << EXG_RCX : 0;

	uses |= opcode->flow != EXG_STRAIGHT || opcode->info.branch ? EXG_USES_BRANCH : 0;
	uses |= opcode->traits & EXG_X87 ? EXG_USES_X87 : 0;
	uses |= opcode->traits & EXG_TESTS_FLAGS ? EXG_USES_FLAGS : 0;
	if (exg_instruction_is(instruction, "FXRSTOR* XRSTOR*"))
		uses |= EXG_USES_X87 | EXG_USES_XMM | EXG_USES_BLOCKER_VECTORS;
	EXG_EACH_REGISTER (operand, opcode)
		uses |= uses_of_register(operand->fixed_source) |
		        uses_of_register(operand->fixed_destination);
	for (unsigned i = 0; i < instruction->mc.operand_count; i++)
		if (instruction->mc.operands[i].kind == EXG_OPERAND_REGISTER)
			uses |= uses_of_register((unsigned)instruction->mc.operands[i].value);
	return uses;
}

struct exg_asm_piece *exg_program_add_inst(struct exg_program *program, const struct exg_inst *inst,
                                           const char *text, struct exg_asm_place place)
{
	struct exg_asm_piece *piece = exg_program_add(program, EXG_PIECE_INSTRUCTION, place);
	struct exg_instruction *instruction = &piece->instruction;

	*instruction = exg_instruction_of(inst);
	if (exg_instruction_has(instruction, EXG_PREFIX))
		piece->kind = EXG_PIECE_PREFIX;
	piece->uses = uses_of(instruction);
	if (*instruction->opcode->info.name == 'V' && exg_touches_memory(piece))
		piece->uses |=
			uses_of_width(exg_program_bytes(program, place.position), place.size);
	if (exg_is_direct(piece)) {
		piece->relative = instruction->opcode->target_operand;
		piece->target =
			place.position + place.size + (size_t)inst->operands[piece->relative].value;
	} else if (exg_is_rip_relative(instruction)) {
		piece->relative = instruction->opcode->info.memory_operand + EXG_MEM_DISP;
	}
	piece->text = exg_buffer_store(&program->texts, text ? text : "");
	if (!text)
		exg_inst_print(program->target, inst, &program->texts);
	piece->exact = exg_buffer_store(&program->texts, "");
	exg_exact_write(inst, &program->texts);
	return piece;
}

/* Such bytes would swallow the start of whatever runs after them. */
static bool is_cut_short(struct exg_target *target, const unsigned char *bytes, size_t size)
{
	/* EVEX, VEX and XOP have too many fields to guess. With an opcode, they take this much. */
	static const unsigned char shortest[256] = {[0x62] = 6, [0xc4] = 4, [0xc5] = 3, [0x8f] = 5};
	static const unsigned char guesses[] = {0x00, 0x0f, 0x24, 0x58, 0x9e,
	                                        0xc1, 0xc8, 0xf1, 0xfa};
	unsigned char longer[EXG_MAX_INST_BYTES];
	size_t start = exg_legacy_prefix_count(bytes, size);
	struct exg_inst inst;

	if (start < size && size - start < shortest[bytes[start]])
		return true;
	for (size_t i = 0; size < sizeof longer && i < sizeof guesses; i++) {
		memset(longer, guesses[i], sizeof longer);
		memcpy(longer, bytes, size);
		if (exg_inst_decode(target, longer, sizeof longer, &inst, NULL) > size)
			return true;
	}
	return false;
}

struct exg_asm_piece *exg_program_decode(struct exg_program *program, struct exg_asm_place place)
{
	const unsigned char *bytes = exg_program_bytes(program, place.position);
	struct exg_asm_piece *piece;
	struct exg_inst inst;
	size_t size = exg_inst_decode(program->target, bytes, place.size, &inst, NULL);

	/* LLVM decodes some of APX's EVEX forms even when their displacement is cut short. */
	if (size && exg_legacy_prefix_count(bytes, size) < size &&
	    bytes[exg_legacy_prefix_count(bytes, size)] == 0x62 &&
	    is_cut_short(program->target, bytes, place.size))
		size = 0;
	if (size) {
		place.size = size;
		piece = exg_program_add_inst(program, &inst, NULL, place);
	} else if (is_cut_short(program->target, bytes, place.size)) {
		piece = exg_program_add(program, EXG_PIECE_ERROR, place);
		piece->text = exg_buffer_store(&program->texts,
		                               "the last instruction's bytes are cut short");
	} else {
		piece = exg_program_add(program, EXG_PIECE_UNDECODED, place);
	}
	piece->written_as_data = true;
	return piece;
}

void exg_program_mark_padding(struct exg_program *program, size_t first)
{
	size_t end = program->count;

	while (end > first &&
	       (exg_is_filler(&program->items[end - 1]) ||
	        (end < program->count && program->items[end - 1].kind == EXG_PIECE_PREFIX)))
		end--;
	if (end > first && exg_flow_of(&program->items[end - 1]) == EXG_STRAIGHT)
		return;
	for (; end < program->count; end++)
		program->items[end].kind = EXG_PIECE_PADDING;
}

void exg_program_copy(struct exg_program *program, const struct exg_program *from, size_t index,
                      size_t line)
{
	const struct exg_asm_piece *original = &from->items[index];
	struct exg_asm_piece *piece = EXG_PUSH(program);
	/* The two texts lie side by side. */
	size_t gap = original->exact - original->text;

	*piece = *original;
	piece->line = line;
	piece->position = program->bytes.length;
	piece->text = exg_buffer_store(&program->texts, "");
	piece->exact = piece->text + gap;
	exg_buffer_add(&program->texts, exg_program_text(from, original->text),
	               gap + strlen(exg_program_text(from, original->exact)));
	exg_buffer_add(&program->bytes, exg_program_bytes(from, original->position), piece->size);
}
