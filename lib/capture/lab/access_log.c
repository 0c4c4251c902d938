#include "capture/lab/access_log.h"

/* The log's first words; the entries follow. */
enum { SAVED_RAX, SAVED_RCX, CURSOR, FS_BASE, GS_BASE, FIRST_ENTRY = 8 };
#define WORD(number) (EXG_ACCESS_LOG + (number) * sizeof(uint64_t))

enum { LONGEST_STRING = 1 << 26 };

/* The ways in which an instruction touches memory, in the order that they are logged. */
enum { BY_REFERENCE = 1, BY_STACK = 2, FROM_RSI = 4, AT_RDI = 8, COUNTED = 16, BY_LANES = 32 };
/* After the reference without its index, a gather or scatter logs the index register. */
enum { INDEX_WORDS = 8 };

unsigned exg_access_ways(const struct exg_instruction *instruction)
{
	const struct exg_opcode *opcode = instruction->opcode;
	const struct exg_operand *reference = exg_memory_reference(instruction);

	if (exg_instruction_is(instruction, "LEAVE*"))
		return BY_REFERENCE;
	if (exg_instruction_has(instruction, EXG_STRING))
		return (exg_instruction_is(instruction, "MOVS* CMPS* LODS*") ? FROM_RSI : 0) |
		       (exg_instruction_is(instruction, "LODS*") ? 0 : AT_RDI) |
		       (instruction->repeated ? COUNTED : 0);
	if (exg_instruction_has(instruction, EXG_NO_OPERATION | EXG_ADDRESS_ONLY | EXG_PREFETCH))
		return 0;
	if (exg_instruction_has(instruction, EXG_CLEARS_MASK))
		return BY_REFERENCE | BY_LANES;
	return (reference && (opcode->loads || opcode->stores) ? BY_REFERENCE : 0) |
	       (opcode->stack_step ? BY_STACK : 0);
}

/* Loads rax with the address, and may change rcx. */
static void emit_address(struct exg_emitter *emitter, const struct exg_instruction *instruction)
{
	const struct exg_operand *reference = exg_memory_reference(instruction);
	struct exg_inst lea = {.operand_count = 1 + EXG_MEM_OPERANDS};

	if (!reference) {
		EXG_EMIT(emitter, "\x48\x89\xe8"); /* leave loads at rbp: mov %rbp, %rax */
		return;
	}
	if (exg_is_rip_relative(instruction)) {
		exg_emit_constant(emitter, EXG_RAX,
		                  exg_instruction_end(instruction) +
		                          (uint64_t)reference[EXG_MEM_DISP].value);
		return;
	}
	exg_opcode_find("LEA64r", &lea.opcode);
	lea.operands[0].value = exg_register_part(EXG_FILE_GENERAL, EXG_RAX, 64);
	memcpy(lea.operands + 1, reference, EXG_MEM_OPERANDS * sizeof *reference);
	lea.operands[1 + EXG_MEM_SEGMENT].value = 0;
	if (exg_instruction_has(instruction, EXG_CLEARS_MASK)) {
		lea.operands[1 + EXG_MEM_INDEX].value = 0;
		lea.operands[1 + EXG_MEM_SCALE].value = 1;
	}
	exg_inst_encode(emitter->target, &lea, &emitter->bytes);

	const char *segment = exg_register_name((unsigned)reference[EXG_MEM_SEGMENT].value);

	if (strcmp(segment, "FS") == 0 || strcmp(segment, "GS") == 0) {
		exg_emit_load(emitter, EXG_RCX, WORD(*segment == 'F' ? FS_BASE : GS_BASE));
		EXG_EMIT(emitter, "\x48\x8d\x04\x08"); /* lea (%rax,%rcx), %rax */
	}
}

static struct exg_register index_of(const struct exg_instruction *instruction)
{
	return exg_register_describe(
		(unsigned)exg_memory_reference(instruction)[EXG_MEM_INDEX].value);
}

static void emit_index(struct exg_emitter *emitter, const struct exg_instruction *instruction)
{
	const struct exg_register index = index_of(instruction);
	const bool is_wide = index.bits == 512 || index.index >= 16;
	struct exg_inst store = {.operand_count = EXG_MEM_OPERANDS + 1};

	exg_opcode_find(is_wide ? "VMOVUPSZmr" : "VMOVUPSYmr", &store.opcode);
	store.operands[EXG_MEM_BASE].value = exg_register_part(EXG_FILE_GENERAL, EXG_RCX, 64);
	store.operands[EXG_MEM_SCALE] = (struct exg_operand){EXG_OPERAND_INTEGER, 1};
	store.operands[EXG_MEM_DISP] = (struct exg_operand){EXG_OPERAND_INTEGER, 0};
	store.operands[EXG_MEM_OPERANDS].value =
		exg_register_part(EXG_FILE_VECTOR, index.index, is_wide ? 512 : 256);
	exg_inst_encode(emitter->target, &store, &emitter->bytes);
	EXG_EMIT(emitter, "\x48\x8d\x49\x40"); /* lea 64(%rcx), %rcx */
}

/* The mask is not logged, so every lane counts. */
static size_t read_lanes(const uint64_t **entry, const struct exg_instruction *instruction,
                         struct exg_memory_access accesses[EXG_MOST_ACCESSES])
{
	const struct exg_opcode *opcode = instruction->opcode;
	const bool is_long = exg_instruction_is(instruction, "*GATHERQ* *SCATTERQ*");
	const uint64_t *words = *entry,
		       scale = (uint64_t)exg_memory_reference(instruction)[EXG_MEM_SCALE].value;
	const size_t lanes = index_of(instruction).bits / (is_long ? 64 : 32);

	for (size_t i = 0; i < lanes; i++) {
		const uint64_t index =
			is_long ? words[1 + i]
				: (uint64_t)(int32_t)(words[1 + i / 2] >> i % 2 * 32);

		accesses[i] =
			(struct exg_memory_access){words[0] + scale * index, opcode->memory_bytes,
		                                   !opcode->stores, opcode->stores};
	}
	*entry += 1 + INDEX_WORDS;
	return lanes;
}

void exg_access_log_emit(struct exg_emitter *emitter, const struct exg_instruction *instruction,
                         unsigned ways)
{
	/* Each is a move to 0(%rcx). */
	static const struct {
		unsigned way;
		char code[4];
	} stores[] = {{BY_REFERENCE, "\x48\x89\x01"},
	              {BY_STACK, "\x48\x89\x21"},
	              {FROM_RSI, "\x48\x89\x31"},
	              {AT_RDI, "\x48\x89\x39"},
	              {COUNTED, "\x48\x89\x01"}};

	exg_emit_store(emitter, EXG_RAX, WORD(SAVED_RAX));
	exg_emit_store(emitter, EXG_RCX, WORD(SAVED_RCX));
	if (ways & BY_REFERENCE)
		emit_address(emitter, instruction);
	else
		EXG_EMIT(emitter, "\x48\x89\xc8"); /* mov %rcx, %rax */
	exg_emit_load(emitter, EXG_RCX, WORD(CURSOR));
	EXG_EACH_OF (store, stores) {
		if (!(ways & store->way))
			continue;
		exg_buffer_puts(&emitter->bytes, store->code);
		EXG_EMIT(emitter, "\x48\x8d\x49\x08"); /* lea 8(%rcx), %rcx */
	}
	if (ways & BY_LANES)
		emit_index(emitter, instruction);
	exg_emit_store(emitter, EXG_RCX, WORD(CURSOR));
	exg_emit_load(emitter, EXG_RAX, WORD(SAVED_RAX));
	exg_emit_load(emitter, EXG_RCX, WORD(SAVED_RCX));
}

uint64_t *exg_access_log_open(void)
{
	const size_t size = EXG_ACCESS_LOG_WORDS * sizeof(uint64_t);
	uint8_t *log = exg_bare_allocate(size);

	return log && exg_bare_map(log, size, EXG_ACCESS_LOG) ? (uint64_t *)log : NULL;
}

const uint64_t *exg_access_log_rewind(uint64_t *log, const struct exg_thread_state *state)
{
	log[CURSOR] = WORD(FIRST_ENTRY);
	log[FS_BASE] = state->fs_base;
	log[GS_BASE] = state->gs_base;
	return log + FIRST_ENTRY;
}

size_t exg_access_log_read(const uint64_t **entry, const struct exg_instruction *instruction,
                           unsigned ways, struct exg_memory_access accesses[EXG_MOST_ACCESSES])
{
	const struct exg_opcode *opcode = instruction->opcode;
	const uint64_t *word = *entry;
	size_t count = 0;

	if (ways & BY_LANES)
		return read_lanes(entry, instruction, accesses);
	*entry += __builtin_popcount(ways);

	const uint64_t times = ways & COUNTED ? (*entry)[-1] : 1;
	const uint64_t size = times < LONGEST_STRING
	                              ? times * (opcode->memory_bytes ? opcode->memory_bytes
	                                         : exg_instruction_has(instruction, EXG_STACK) ? 8
	                                                                                       : 1)
	                              : LONGEST_STRING;

	for (unsigned way = BY_REFERENCE; size && way < COUNTED; way *= 2) {
		if (!(ways & way))
			continue;

		struct exg_memory_access *access = &accesses[count++];

		*access = (struct exg_memory_access){*word++, (uint32_t)size,
		                                     .stores = way != FROM_RSI && opcode->stores};
		access->loads = way == BY_REFERENCE ? opcode->loads : !access->stores;
		if (ways & BY_STACK) { /* a push or a call stores below the stack pointer */
			access->stores = (way == BY_STACK) == (opcode->stack_step < 0);
			access->loads = !access->stores;
			access->size = sizeof(uint64_t);
			access->address -= way == BY_STACK && access->stores ? access->size : 0;
		}
	}
	return count;
}
