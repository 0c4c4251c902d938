#include "asm/encode.h"

#include "isa/interpreter.h"

/* A longer body is no inner loop, and comparing its accesses would take long. */
enum { MOST_PIECES = 2048 };

#define FLAGS (EXG_PLACE_BIT(EXG_PLACE_FLAGS) | EXG_PLACE_BIT(EXG_PLACE_CARRY))

struct followed_access {
	struct exg_symbolic address;
	bool loads, stores, has_base;
};

struct followed_pass {
	const struct exg_program *program;
	const struct exg_asm_span *span;
	struct exg_registers registers;
	EXG_LIST(struct followed_access) accesses;
	/* The last instruction that set the flags, if they are those of comparing left and right.
	 */
	const struct exg_asm_piece *test;
	struct exg_symbolic difference; /* left - right */
	bool test_sets_carry;           /* as cmp does */
	bool has_one_way_back;          /* no other branch leads to the top, or back at all */
};

/* Which pieces some branch within the body can skip or repeat. */
static bool *find_uncertain(struct followed_pass *pass)
{
	const struct exg_asm_span *span = pass->span;
	const struct exg_asm_piece *pieces = pass->program->items;
	bool *uncertain = exg_alloc(span->closing - span->first, sizeof *uncertain);
	size_t top = pieces[span->first].position;
	size_t end = exg_piece_end(&pieces[span->closing - 1]);

	pass->has_one_way_back = true;
	for (size_t i = span->first; i < span->closing; i++) {
		if (exg_piece_is(&pieces[i], "*CALL*") ||
		    exg_flow_of(&pieces[i]) == EXG_INDIRECT_JUMP)
			pass->has_one_way_back = false;
		if (!exg_is_direct(&pieces[i]) || pieces[i].target < top || pieces[i].target > end)
			continue;

		size_t target = exg_program_find(pass->program, span->first, span->closing,
		                                 pieces[i].target);
		size_t from = i + 1, to = target;

		pass->has_one_way_back &= target > i && target < span->closing;
		if (target == span->first && exg_span_is_loop(pass->program, span)) {
			to = span->closing;
		} else if (target <= i) {
			from = target;
			to = i;
		}
		while (from < to)
			uncertain[from++ - span->first] = true;
	}
	return uncertain;
}

/* `followed` says that the interpreter has just put the piece's result in the flags. */
static void note_test(struct followed_pass *pass, const struct exg_asm_piece *piece, bool followed)
{
	const bool subtracts = exg_piece_is(piece, "CMP32* CMP64* SUB32* SUB64*");
	const bool compares =
		subtracts ||
		exg_piece_is(piece, "ADD32* ADD64* INC32r INC64r DEC32r DEC64r TEST32rr TEST64rr");

	pass->test = followed && compares ? piece : NULL;
	pass->difference = pass->registers.places[EXG_PLACE_FLAGS];
	pass->test_sets_carry = subtracts;
}

static void follow(struct followed_pass *pass, exg_places clobbered)
{
	EXG_AUTOFREE bool *uncertain = find_uncertain(pass);

	exg_registers_start(&pass->registers);
	for (size_t i = pass->span->first; i < pass->span->closing; i++) {
		const struct exg_asm_piece *piece = &pass->program->items[i];
		const struct exg_instruction *instruction = &piece->instruction;
		const struct exg_opcode *opcode = instruction->opcode;
		const struct exg_operand *reference = exg_memory_reference(instruction);
		const exg_places written = exg_flow_of(piece) == EXG_CALL
		                                   ? clobbered | FLAGS
		                                   : exg_piece_data_flow(piece).writes;
		/* A symbol's value is not the number that the instruction shows. */
		const bool followed = !uncertain[i - pass->span->first] &&
		                      piece->kind == EXG_PIECE_INSTRUCTION && piece->relative < 0 &&
		                      (!piece->symbolic || reference);

		if (reference && piece->relative < 0 && (opcode->loads || opcode->stores) &&
		    !opcode->stack_step)
			*EXG_PUSH(&pass->accesses) = (struct followed_access){
				exg_load_address(&pass->registers, instruction), opcode->loads,
				opcode->stores, reference[EXG_MEM_BASE].value != 0};
		if (followed)
			exg_interpret(&pass->registers, instruction, NULL);
		else
			exg_registers_forget(&pass->registers, written, piece->position);
		if (written & FLAGS)
			note_test(pass, piece, followed && !piece->symbolic);
	}
}

/* How much a pass changes the sum by; false unless that is a constant. */
static bool step_of(const struct followed_pass *pass, const struct exg_symbolic *sum, int64_t *step)
{
	uint64_t total = 0;

	for (unsigned i = 0; i < EXG_SUM_TERMS; i++) {
		struct exg_symbolic first = {0};

		first.times[i] = 1;
		if (sum->times[i] && !exg_are_parallel(&pass->registers.places[i], &first))
			return false;
		total += sum->times[i] * pass->registers.places[i].constant;
	}
	*step = (int64_t)total;
	return total + INT32_MAX <= 2u * INT32_MAX;
}

static uint64_t find_stride(const struct followed_pass *pass)
{
	uint64_t stride = 0;

	EXG_EACH (access, &pass->accesses) {
		struct exg_symbolic address = access->address;
		int64_t step;

		/* An unknown term of an address counts as constant: it is mostly a base that is
		 * reloaded. */
		if (!address.times[EXG_RSP] && step_of(pass, &address, &step))
			stride = MAX(stride, (uint64_t)llabs(step));
	}
	return stride;
}

/* These take the same time on any operands, while denormals are flushed. */
static const char fixed_time_opcodes[] = "NOOP* MOV* VMOV* LEA[136]* ADD* SUB* INC[1368]* "
					 "DEC[1368]* AND* OR* XOR* NOT* NEG* CMP[1368]* "
					 "TEST[1368]* IMUL* S[AH][LR][1368]*[i1] MULP* MULS* VADD* "
					 "VSUB* VMUL* VFM* VFNM* VAND* VOR* VXOR* "
					 "PADD* PSUB* PMUL* PAND* POR* PXOR* VPADD* VPSUB* VPMUL* "
					 "VPAND* VPOR* VPXOR* VBROADCAST* VPBROADCAST*";

static bool ignores_data(const struct followed_pass *pass)
{
	int64_t step;

	for (size_t i = pass->span->first; i < pass->span->closing; i++) {
		const struct exg_instruction *instruction = &pass->program->items[i].instruction;

		if (!exg_instruction_is(instruction, fixed_time_opcodes) ||
		    exg_instruction_has(instruction, EXG_STRING | EXG_X87))
			return false;
	}
	EXG_EACH (access, &pass->accesses)
		if (access->address.unknown || !step_of(pass, &access->address, &step))
			return false;
	return true;
}

/* The stack and named arrays overlap nothing; nor is anything assumed of given addresses. */
static bool may_overlap(const struct followed_access *store, const struct followed_access *load,
                        exg_places given)
{
	struct exg_symbolic apart = exg_symbolic_add(store->address, -1, &load->address);
	bool invented = apart.unknown;

	for (unsigned i = 0; i < EXG_SUM_TERMS; i++)
		invented |= apart.times[i] && !(given & EXG_PLACE_BIT(i));
	return invented && store->stores && load->loads && store->has_base && load->has_base &&
	       !store->address.times[EXG_RSP] && !load->address.times[EXG_RSP];
}

static bool find_overlap(const struct followed_pass *pass, exg_places given)
{
	const struct followed_access *accesses = pass->accesses.items;

	for (size_t i = 0; i < pass->accesses.count; i++)
		for (size_t j = 0; accesses[i].stores && j < pass->accesses.count; j++)
			if (may_overlap(&accesses[i], &accesses[j], given))
				return true;
	return false;
}

/* The conditions of a closing branch that can be solved, by their encoding. */
static const struct condition {
	bool solvable;
	int direction;   /* the way that left - right must move to end the loop; 0 for either */
	bool when_equal; /* it still goes on when the two are equal */
	bool unsigned_order;
} conditions[16] = {
	[0x2] = {true, 1, false, true},   /* jb */
	[0x3] = {true, -1, true, true},   /* jae */
	[0x5] = {true, 0, false, false},  /* jne */
	[0x6] = {true, 1, true, true},    /* jbe */
	[0x7] = {true, -1, false, true},  /* ja */
	[0x8] = {true, 1, false, false},  /* js */
	[0x9] = {true, -1, true, false},  /* jns */
	[0xc] = {true, 1, false, false},  /* jl */
	[0xd] = {true, -1, true, false},  /* jge */
	[0xe] = {true, 1, true, false},   /* jle */
	[0xf] = {true, -1, false, false}, /* jg */
};

/* The difference must be one register that steps, less at most one that does not, or the negative
 * of that. Returns the sign of the one that steps, or 0. */
static int find_registers(const struct followed_pass *pass, struct exg_own_counter *found)
{
	const struct exg_symbolic *difference = &pass->difference;
	int moving = EXG_NO_BOUND;

	found->bound = EXG_NO_BOUND;
	for (int i = 0; i < EXG_SUM_TERMS; i++) {
		struct exg_symbolic alone = {0};
		int64_t step;

		alone.times[i] = 1;
		if (!difference->times[i])
			continue;
		if (i == EXG_RSP || !step_of(pass, &alone, &step))
			return 0;

		int *role = step ? &moving : &found->bound;

		if (*role != EXG_NO_BOUND)
			return 0;
		*role = i;
		found->step += step;
	}

	uint64_t sign = moving == EXG_NO_BOUND ? 0 : difference->times[moving];

	if (difference->unknown || (sign != 1 && sign != UINT64_MAX) ||
	    (found->bound != EXG_NO_BOUND && difference->times[found->bound] != -sign))
		return 0;
	found->moving = (unsigned)moving;
	return sign == 1 ? 1 : -1;
}

static bool serves_only_the_test(const struct followed_pass *pass, int slot)
{
	for (size_t i = pass->span->first; i < pass->span->closing; i++)
		if (&pass->program->items[i] != pass->test &&
		    exg_piece_data_flow(&pass->program->items[i]).reads & EXG_PLACE_BIT(slot))
			return false;
	return true;
}

static bool find_counter(const struct followed_pass *pass, exg_places given,
                         struct exg_own_counter *found)
{
	const struct exg_asm_piece *branch = &pass->program->items[pass->span->closing];

	if (!pass->test || !pass->has_one_way_back || pass->span->closing + 1 != pass->span->end ||
	    !exg_piece_is(branch, "JCC_[14]") || (branch->size != 2 && branch->size != 6))
		return false;

	const struct condition *condition =
		&conditions[branch->instruction.mc.operands[1].value & 15];
	int sign = find_registers(pass, found);
	int64_t change = sign * found->step;
	bool bounded = found->bound != EXG_NO_BOUND;

	/* Without a bound to move, a rising counter starts below zero, which is not below anything
	 * in unsigned order. */
	if (!sign || !condition->solvable || change * condition->direction < 0 ||
	    (condition->unsigned_order &&
	     (!pass->test_sets_carry || (!bounded && found->step > 0))))
		return false;
	found->offset = (int64_t)((uint64_t)found->step +
	                          (uint64_t)sign * ((uint64_t)(condition->when_equal ? change : 0) -
	                                            pass->difference.constant));
	if (found->offset < INT32_MIN || found->offset > INT32_MAX)
		return false;
	return bounded ? serves_only_the_test(pass, found->bound)
	               : !(given & EXG_PLACE_BIT(found->moving));
}

struct exg_stepping exg_stepping_of(const struct exg_program *program,
                                    const struct exg_asm_span *span, exg_places clobbered,
                                    exg_places given)
{
	struct followed_pass pass = {.program = program, .span = span};
	struct exg_stepping found = {0};

	if (span->closing - span->first > MOST_PIECES)
		return found;
	follow(&pass, clobbered);
	found.stride = find_stride(&pass);
	found.ignores_data = ignores_data(&pass);
	found.may_overlap =
		(found.stride || exg_span_is_loop(program, span)) && find_overlap(&pass, given);
	if (!find_counter(&pass, given, &found.counter))
		found.counter.step = 0;
	free(pass.accesses.items);
	return found;
}
