#include "check.h"

#include <sys/mman.h>

#include "isa/interpreter.h"

static struct exg_target *target;

static struct exg_instruction decode(const char *hex)
{
	struct exg_instruction instruction;
	uint8_t bytes[EXG_MAX_INST_BYTES];
	size_t size = strlen(hex) / 2;

	for (size_t i = 0; i < size; i++)
		bytes[i] = exg_hex_digit(hex[2 * i]) << 4 | exg_hex_digit(hex[2 * i + 1]);
	CHECK(exg_instruction_decode(&instruction, target, bytes, size, 0x1000));
	CHECK(instruction.size == size);
	return instruction;
}

static void name_all(const struct exg_dependencies *list, struct exg_buffer *out)
{
	for (const struct exg_dependency *item = list->items; item < list->items + list->count;
	     item++)
		exg_buffer_printf(out, "%s%s ", item->use == EXG_USE_MERGE ? "~" : "",
		                  item->place == EXG_PLACE_CARRY ? "carry" : item->name);
}

static void reads_and_writes_are_those_of_the_manual(void)
{
	static const struct {
		const char *hex, *want;
	} cases[] = {
		{"48134708", "adcq 8(%rdi), %rax: src1 addr carry mem > dst flags carry 8"},
		{"48ffc9", "decq %rcx: src1 > dst flags 0"},
		{"88c8", "movb %cl, %al: ~dst src1 > dst 0"},
		{"d3e0", "shll %cl, %eax: src1 cl ~flags ~carry > dst flags carry 0"},
		{"0f94c0", "sete %al: ~dst flags > dst 0"},
		{"50", "pushq %rax: src1 > mem 0"},
		{"c3", "retq: mem > 0"},
		{"488d0437", "leaq (%rdi,%rsi), %rax: addr addr > dst 0"},
		{"0f1808", "prefetcht0 (%rax): addr > 1"},
		{"0f1f00", "nopl (%rax): > 4"},
		{"0faee8", "lfence: > 0"},
		{"c5fc1100", "vmovups %ymm0, (%rax): src1 addr > mem 32"},
		{"f348ab", "rep stosq %rax, %es:(%rdi): rax rdi rcx > rdi rcx mem 8"},
		{"f0ff07", "lock incl (%rdi): addr mem > flags mem 4"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		const struct exg_instruction instruction = decode(cases[i].hex);
		struct exg_dependencies reads, writes;
		struct exg_buffer got = {0};

		exg_accesses_of(&instruction, &reads, &writes);
		exg_instruction_print(target, &instruction, &got);
		exg_buffer_puts(&got, ": ");
		name_all(&reads, &got);
		exg_buffer_puts(&got, "> ");
		name_all(&writes, &got);
		exg_buffer_printf(&got, "%u", instruction.opcode->memory_bytes);
		CHECK_TEXT(got.data, cases[i].want);
		exg_buffer_free(&got);
	}
}

static void a_lock_prefix_gives_the_locked_opcode(void)
{
	static const char *const cases[][2] = {
		{"f00107", "LOCK_ADD32mr"},      {"f00fb10f", "LCMPXCHG32"},
		{"f0480fc70f", "LCMPXCHG16B"},   {"f0480fc107", "LXADD64"},
		{"f00fab07", "LOCK_BTS_RM32rm"}, {"f0480fba3703", "LOCK_BTR64m"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		const struct exg_instruction instruction = decode(cases[i][0]);

		CHECK_TEXT(instruction.opcode->info.name, cases[i][1]);
		CHECK(exg_inst_is_well_formed(&instruction.mc) && instruction.opcode->stores);
	}
}

static void branches_know_their_targets(void)
{
	const struct exg_instruction back = decode("75fe"), call = decode("e810000000"),
				     indirect = decode("ffd0");

	CHECK(back.opcode->flow == EXG_BRANCH && exg_branch_target(&back) == 0x1000);
	CHECK(call.opcode->stack_step == -8 && exg_branch_target(&call) == 0x1015);
	CHECK(indirect.opcode->flow == EXG_INDIRECT_CALL && indirect.opcode->stack_step == -8);
}

static void an_idiom_reads_no_register(void)
{
	const struct exg_instruction zero = decode("31c0"), narrow = decode("30c0"),
				     other = decode("31c8");

	CHECK(exg_data_flow_of(&zero).reads == 0);
	CHECK(exg_data_flow_of(&narrow).reads == EXG_PLACE_BIT(EXG_RAX));
	CHECK(exg_data_flow_of(&other).reads == (EXG_PLACE_BIT(EXG_RAX) | EXG_PLACE_BIT(EXG_RCX)));
}

static bool fuse(const char *cpu, const char *first_hex, const char *branch_hex)
{
	const struct exg_instruction first = decode(first_hex), branch = decode(branch_hex);

	return exg_instructions_fuse(exg_cpu_named(cpu), &first, &branch);
}

static void fusion_follows_the_cpu(void)
{
	const char *cmp = "4839c8", *test = "4885c0", *dec = "48ffc9", *add = "4801c8";
	const char *jne = "7500", *js = "7800", *jb = "7200";

	CHECK(fuse("skylake", cmp, jb) && fuse("skylake", dec, jne) && fuse("skylake", test, js));
	CHECK(!fuse("skylake", cmp, js) && !fuse("skylake", dec, jb));
	CHECK(fuse("znver2", cmp, js) && !fuse("znver2", add, jne) && fuse("znver3", add, js));
	CHECK(fuse("znver3", "483b07", jne));  /* cmp (%rdi), %rax */
	CHECK(!fuse("znver3", "833f01", jne)); /* cmpl $1, (%rdi) */
	CHECK(!fuse("znver3", "480107", jne)); /* add %rax, (%rdi) */
	CHECK(!fuse("znver3", cmp, "eb00"));
}

static void addresses_are_sums_of_first_values(void)
{
	/* lea 8(%rdi,%rcx,4), %rax; shl $1, %rax; push %rax; pop %rdx; mov -16(%rdx), %ebx */
	const struct exg_instruction code[] = {decode("488d448f08"), decode("48d1e0"), decode("50"),
	                                       decode("5a"), decode("8b5af0")};
	struct exg_registers registers;

	exg_registers_start(&registers);
	exg_interpret(&registers, &code[0], NULL);
	exg_interpret(&registers, &code[1], NULL);

	const struct exg_symbolic pushed_at = exg_store_address(&registers, &code[2]);
	const struct exg_symbolic pushed = exg_interpret(&registers, &code[2], NULL);
	const struct exg_symbolic popped_at = exg_load_address(&registers, &code[3]);

	CHECK(exg_symbolic_number(&pushed_at) == exg_symbolic_number(&popped_at));
	exg_interpret(&registers, &code[3], &pushed);

	const struct exg_symbolic address = exg_load_address(&registers, &code[4]);

	CHECK(address.times[EXG_RDI] == 2 && address.times[EXG_RCX] == 8);
	CHECK(address.constant == 0 && !address.unknown && !address.loaded);
	CHECK(registers.places[EXG_RSP].constant == 0);
	CHECK(exg_interpret(&registers, &code[4], NULL).loaded);
}

/* Under the sanitizers, this also takes every opcode through the interpreter. */
static void only_what_is_written_changes(void)
{
	static struct exg_registers before, after;
	const struct exg_symbolic loaded = {.constant = 0x8182838485868788};
	unsigned tried = 0;

	exg_registers_start(&before);
	for (int place = 0; place < EXG_PLACE_FLAGS; place++)
		before.places[place] = loaded;
	for (unsigned number = 0; number < exg_opcode_count(); number++) {
		const struct exg_opcode *opcode = exg_opcode_get(number);
		struct exg_inst mc = {.opcode = number};

		if (opcode->info.pseudo)
			continue;
		exg_example_operands(&opcode->info, &mc);

		const struct exg_instruction instruction = exg_instruction_of(&mc);
		const exg_places written = exg_data_flow_of(&instruction).writes;

		after = before;
		exg_interpret(&after, &instruction, &loaded);
		for (int place = 0; place < EXG_PLACE_MEMORY; place++)
			check_at(written & EXG_PLACE_BIT(place) ||
			                 exg_symbolic_number(&after.places[place]) ==
			                         exg_symbolic_number(&before.places[place]),
			         __FILE__, __LINE__, opcode->info.name);
		tried++;
	}
	CHECK(tried > 15000);
}

/* What the host's run of an instruction starts from and leaves; rsi points at it. */
struct host_state {
	uint8_t memory[64];
	uint64_t general[4];
	uint8_t vector[4][32];
};

static void add_moves(struct exg_buffer *code, bool stores)
{
	for (unsigned i = 0; i < 4; i++) {
		const uint8_t general[] = {0x48, stores ? 0x89 : 0x8b, 0x46 | i << 3,
		                           offsetof(struct host_state, general) + 8 * i};
		const uint8_t vector[] = {0xc5,
		                          0xfc,
		                          stores ? 0x11 : 0x10,
		                          0x86 | i << 3,
		                          offsetof(struct host_state, vector) + 32 * i,
		                          0,
		                          0,
		                          0};

		exg_buffer_add(code, general, sizeof general);
		exg_buffer_add(code, vector, sizeof vector);
	}
}

static void run_on_host(void *page, const struct exg_buffer *instruction, struct host_state *state)
{
	struct exg_buffer code = {0};

	exg_buffer_puts(&code, "\x53"); /* push %rbx */
	add_moves(&code, false);
	exg_buffer_add(&code, instruction->data, instruction->length);
	add_moves(&code, true);
	exg_buffer_puts(&code, "\x5b\xc5\xf8\x77\xc3"); /* pop %rbx; vzeroupper; ret */
	mprotect(page, 4096, PROT_READ | PROT_WRITE);
	memcpy(page, code.data, code.length);
	mprotect(page, 4096, PROT_READ | PROT_EXEC);
	((void (*)(int, struct host_state *))page)(0, state);
	exg_buffer_free(&code);
}

/* With random immediates, and now and then one register for both sources. */
static bool make_runnable(unsigned opcode, uint64_t *seed, struct exg_instruction *instruction,
                          struct exg_buffer *bytes)
{
	const struct exg_opcode *record = exg_opcode_get(opcode);
	struct exg_inst mc = {.opcode = opcode};
	const bool same = random_below(seed, 4) == 0;

	if (record->info.pseudo || !record->info.def_count || record->stack_step ||
	    !record->register_count || record->registers[0].file > EXG_FILE_VECTOR)
		return false;
	exg_example_operands(&record->info, &mc);
	for (unsigned i = 0; i < mc.operand_count; i++) {
		const struct exg_register part = exg_register_describe(
			record->info.operands[i].role == EXG_ROLE_REGISTER ? mc.operands[i].value
									   : 0);

		if (record->info.operands[i].role == EXG_ROLE_IMMEDIATE)
			mc.operands[i].value = (int64_t)random_below(seed, 256) - 128;
		else if (same && part.file)
			mc.operands[i].value = exg_register_part(part.file, 1, part.bits);
	}
	exg_buffer_clear(bytes);
	if (!exg_inst_encode(target, &mc, bytes) ||
	    exg_encoding_of(bytes->data, bytes->length) == EXG_EVEX ||
	    !exg_instruction_decode(instruction, target, bytes->data, bytes->length, 0) ||
	    instruction->opcode != record || !exg_can_fold(instruction))
		return false;

	const struct exg_features needs = exg_features_of(target, &mc, bytes->data, bytes->length);

	for (size_t i = 0; i < needs.count; i++)
		if (!exg_target_has_feature(target, needs.names[i]))
			return false;
	return true;
}

static void constants_fold_as_the_host_computes_them(void)
{
	void *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct exg_buffer bytes = {0};
	uint64_t seed = 1;
	unsigned compared = 0;

	if (!exg_target_has_feature(target, "avx2")) {
		skip("needs AVX2");
		return;
	}
	for (unsigned turn = 0; turn < 8 * exg_opcode_count(); turn++) {
		_Alignas(64) struct host_state state;
		struct exg_instruction instruction;
		struct exg_registers registers;
		struct exg_symbolic loaded = {0};

		if (!make_runnable(turn / 8, &seed, &instruction, &bytes))
			continue;
		for (size_t i = 0; i < sizeof state; i++)
			((uint8_t *)&state)[i] = random_below(&seed, 256);
		exg_registers_start(&registers);
		registers.places[EXG_RSI] = (struct exg_symbolic){.constant = (uintptr_t)&state};
		for (unsigned i = 0; i < 4; i++) {
			registers.places[i] = (struct exg_symbolic){.constant = state.general[i]};
			registers.places[EXG_PLACE_VECTOR + i] = loaded;
			memcpy(registers.places[EXG_PLACE_VECTOR + i].bytes, state.vector[i], 32);
		}
		memcpy(loaded.bytes, state.memory, sizeof state.memory);

		const struct exg_symbolic result = exg_interpret(&registers, &instruction, &loaded);
		const struct exg_register written =
			exg_register_describe(instruction.mc.operands[0].value);

		if (!exg_is_constant(&result))
			continue;
		run_on_host(page, &bytes, &state);
		compared++;
		check_at(written.file == EXG_FILE_GENERAL
		                 ? result.constant == state.general[written.index]
		                 : memcmp(result.bytes, state.vector[written.index],
		                          written.bits / 8) == 0,
		         __FILE__, __LINE__, instruction.opcode->info.name);
	}
	CHECK(compared > 2000);
	exg_buffer_free(&bytes);
	munmap(page, 4096);
}

int main(void)
{
	struct exg_error error;

	target = exg_target_open(NULL, NULL, &error);
	RUN(reads_and_writes_are_those_of_the_manual);
	RUN(a_lock_prefix_gives_the_locked_opcode);
	RUN(branches_know_their_targets);
	RUN(an_idiom_reads_no_register);
	RUN(fusion_follows_the_cpu);
	RUN(addresses_are_sums_of_first_values);
	RUN(only_what_is_written_changes);
	RUN(constants_fold_as_the_host_computes_them);
	exg_target_close(target);
	return finish();
}
