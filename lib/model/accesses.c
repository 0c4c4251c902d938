#include "model/accesses.h"

#include <stdio.h>

#include "model/model.h"

/* The carry is renamed apart from the other flags, so a counter's dec does not cut a chain of adc.
 */
#define READS_ONLY_CARRY "ADC* SBB* RCL* RCR* CMC"
#define WRITES_ONLY_CARRY "ADCX* BT* CLC STC CMC"
#define KEEPS_CARRY "INC* DEC* ADOX*"

/* Condition codes come in pairs, a test and its opposite. */
enum { CONDITION_BELOW = 2, CONDITION_BELOW_OR_EQUAL = 6 };

unsigned exg_place_of(int64_t reg)
{
	const struct exg_register whole = exg_register_describe((unsigned)reg);

	if (whole.file == EXG_FILE_NONE || whole.file == EXG_FILE_X87 ||
	    whole.file == EXG_FILE_SEGMENT)
		return 0;
	return whole.file * EXG_PLACES_PER_FILE + whole.index;
}

int exg_stack_change(const struct exg_step *step)
{
	if (step->info.call || exg_step_is(step, "PUSH*"))
		return -8;
	return step->info.returns || exg_step_is(step, "POP64* POPF*") ? 8 : 0;
}

static void add(struct exg_accesses *list, struct exg_place_access access, const char *name)
{
	if (!access.place || list->count == EXG_MAX_ACCESSES)
		return;
	snprintf(access.name, sizeof access.name, "%s", name);
	list->items[list->count++] = access;
}

static struct exg_place_access register_access(int64_t reg, unsigned number)
{
	return (struct exg_place_access){
		.place = exg_place_of(reg), .reg = (unsigned)reg, .number = (int)number};
}

static void add_flags(struct exg_accesses *list, struct exg_place_access access, bool carry,
                      bool others)
{
	if (others)
		add(list, access, "flags");
	access.place = EXG_PLACE_CARRY;
	if (carry)
		add(list, access, "flags");
}

static void add_flags_read(struct exg_accesses *reads, const struct exg_step *step,
                           struct exg_place_access access)
{
	int64_t test = exg_step_is(step, READS_ONLY_CARRY) ? CONDITION_BELOW : 0;

	for (unsigned i = 0; i < step->info.operand_count; i++)
		if (step->info.operands[i].role == EXG_ROLE_CONDITION)
			test = step->inst.operands[i].value & ~1;
	add_flags(reads, access, test == CONDITION_BELOW || test == CONDITION_BELOW_OR_EQUAL,
	          test != CONDITION_BELOW);
}

static void add_implicit(const struct exg_step *step, struct exg_accesses *reads,
                         struct exg_accesses *writes)
{
	const struct exg_opcode_info *info = &step->info;
	const unsigned stack = EXG_PLACE_GENERAL + EXG_RSP;

	for (unsigned i = 0; i < info->implicit_use_count; i++) {
		const struct exg_place_access access = register_access(
			info->implicit_uses[i], info->operand_count - info->def_count + i);

		if (access.place == EXG_PLACE_FLAGS)
			add_flags_read(reads, step, access);
		else if (access.place != stack)
			add(reads, access, exg_register_name(access.reg));
	}
	for (unsigned i = 0; i < info->implicit_def_count; i++) {
		const struct exg_place_access access =
			register_access(info->implicit_defs[i], info->def_count + i);

		if (access.place == EXG_PLACE_FLAGS)
			add_flags(writes, access, !exg_step_is(step, KEEPS_CARRY),
			          !exg_step_is(step, WRITES_ONLY_CARRY));
		else if (access.place != stack)
			add(writes, access, exg_register_name(access.reg));
	}
}

static void add_explicit(const struct exg_step *step, unsigned operand, struct exg_accesses *reads,
                         struct exg_accesses *writes)
{
	const struct exg_opcode_info *info = &step->info;
	const bool written = operand < info->def_count;
	struct exg_place_access access = register_access(
		step->inst.operands[operand].value, written ? operand : operand - info->def_count);
	char name[EXG_OPERAND_NAME_SIZE];

	exg_operand_name(info, operand, name);
	access.is_address = info->operands[operand].role == EXG_ROLE_MEMORY;
	access.is_index = access.is_address && (int)operand == info->memory_operand + EXG_MEM_INDEX;
	add(written ? writes : reads, access, access.is_address ? "addr" : name);
}

static void add_unlisted_read(struct exg_accesses *reads, struct exg_place_access written)
{
	const struct exg_register part = exg_register_describe(written.reg);
	struct exg_place_access access = written;

	for (unsigned i = 0; i < reads->count; i++)
		if (reads->items[i].place == written.place && !reads->items[i].is_address)
			return;
	access.number = EXG_NO_OPERAND;
	access.merges = part.file == EXG_FILE_GENERAL && part.bits < 32;
	access.suspected = !access.merges;
	add(reads, access, written.name);
}

void exg_find_accesses(const struct exg_step *step, struct exg_accesses *reads,
                       struct exg_accesses *writes)
{
	const struct exg_opcode_info *info = &step->info;
	const struct exg_place_access memory = {.place = EXG_PLACE_MEMORY,
	                                        .number = EXG_NO_OPERAND};
	const int stack_change = exg_stack_change(step);

	reads->count = writes->count = 0;
	if (exg_step_is(step, "NOOP* VZERO*"))
		return;
	add_implicit(step, reads, writes);
	for (unsigned i = 0; i < info->operand_count; i++) {
		if ((int)i == info->memory_operand && info->may_load)
			add(reads, memory, "mem");
		if (step->inst.operands[i].kind == EXG_OPERAND_REGISTER)
			add_explicit(step, i, reads, writes);
	}
	if (stack_change > 0 && info->memory_operand < 0)
		add(reads, memory, "mem");
	for (unsigned i = 0; i < writes->count; i++)
		add_unlisted_read(reads, writes->items[i]);
	if (stack_change < 0 || (info->may_store && info->memory_operand >= 0))
		add(writes, memory, "mem");
}
