#include "asm/folding.h"

#include <string.h>

#include "asm/effects.h"
#include "isa/registers.h"

enum { LANE = 16, WHOLE = 0 };

enum folding_operation {
	ZEROS, /* this and the next, when the sources are one register */
	ONES,
	COPY,
	BROADCAST,
	ADDRESS,
	ADD,
	SHUFFLE,    /* dwords, picked by the immediate */
	UNPACK,     /* the low elements of two sources, by turns */
	INSERT,     /* the second source into that part of the first */
	SHIFT_LEFT, /* each element by the immediate */
	SHIFT_RIGHT,
	SIGN_EXTEND, /* each element of `size` bytes to `to` bytes */
	ZERO_EXTEND,
};

/* No pattern fits a form with a mask, whose name ends in k or kz. */
static const struct folding_rule {
	const char *opcodes;
	enum folding_operation operation;
	unsigned size; /* of what is copied, or of an element; WHOLE is the destination's */
	unsigned to;
} rules[] = {
	{"XOR32rr* XOR64rr* SUB32rr* SUB64rr* XORP?rr VXORP*rr PXORrr VPXOR*rr KXOR*", ZEROS, 0, 0},
	{"PCMPEQ?rr VPCMPEQ?rr VPCMPEQ?Yrr VPTERNLOG*rri KXNORQ*", ONES, WHOLE, 0},
	{"KXNORD*", ONES, 4, 0},
	{"KXNORW*", ONES, 2, 0},
	{"KXNORB*", ONES, 1, 0},
	{"MOV32r[rim] MOV64r[rim] MOV64ri32 MOV??rr_REV *MOV[AU]P[SD]*r[rm] *MOVDQ[AU]*r[rm]", COPY,
         WHOLE, 0},
	{"KMOVBk[rkm]", COPY, 1, 0},
	{"KMOVWk[rkm]", COPY, 2, 0},
	{"*MOVSSrm* VMOVSSZrm VMOVSSZrm_alt *MOVDI2PDI*r[rm] KMOVDk[rkm]", COPY, 4, 0},
	{"*MOVSDrm* VMOVSDZrm VMOVSDZrm_alt *MOV64toPQI*r[rm] *MOVQI2PQI*rm KMOVQk[rkm]", COPY, 8,
         0},
	{"VPBROADCASTB*r[rm]", BROADCAST, 1, 0},
	{"VPBROADCASTW*r[rm]", BROADCAST, 2, 0},
	{"VPBROADCASTD*r[rm] VBROADCASTSS*r[rm]", BROADCAST, 4, 0},
	{"VPBROADCASTQ*r[rm] VBROADCASTSD*r[rm] *MOVDDUPr[rm] VMOVDDUPZ128r[rm]", BROADCAST, 8, 0},
	{"VBROADCAST[FI]128* VBROADCAST[FI]32[Xx]4*rm", BROADCAST, LANE, 0},
	{"LEA64r LEA64_32r", ADDRESS, 0, 0},
	{"ADD32ri ADD32ri8 ADD64ri8 ADD64ri32", ADD, 0, 0},
	{"*SHUFPS*rri *PSHUFD*ri VPERMILPS*ri", SHUFFLE, 4, 0},
	{"*PUNPCKLBW*rr", UNPACK, 1, 0},
	{"*PUNPCKLWD*rr", UNPACK, 2, 0},
	{"*PUNPCKLDQ*rr *UNPCKLPS*rr", UNPACK, 4, 0},
	{"*PUNPCKLQDQ*rr *UNPCKLPD*rr *MOVLHPS*rr", UNPACK, 8, 0},
	{"VINSERT[FI]128rr*", INSERT, LANE, 0},
	{"*PSLLD*ri", SHIFT_LEFT, 4, 0},
	{"*PSLLQ*ri", SHIFT_LEFT, 8, 0},
	{"*PSRLW*ri", SHIFT_RIGHT, 2, 0},
	{"*PSRLD*ri", SHIFT_RIGHT, 4, 0},
	{"*PSRLQ*ri", SHIFT_RIGHT, 8, 0},
	{"*PMOVSXBW*rm", SIGN_EXTEND, 1, 2},
	{"*PMOVSXBD*rm", SIGN_EXTEND, 1, 4},
	{"*PMOVSXBQ*rm", SIGN_EXTEND, 1, 8},
	{"*PMOVSXWD*rm", SIGN_EXTEND, 2, 4},
	{"*PMOVSXDQ*rm MOVSX64r[rm]32", SIGN_EXTEND, 4, 8},
	{"*PMOVZXBW*rm", ZERO_EXTEND, 1, 2},
	{"*PMOVZXBD*rm", ZERO_EXTEND, 1, 4},
	{"*PMOVZXBQ*rm", ZERO_EXTEND, 1, 8},
};

/* They fit the patterns above, and do something else. */
static const char lookalikes[] = "MMX_* *PS[LR]LDQ* *MASKMOV*";

struct folding {
	const struct exg_asm_piece *piece;
	struct exg_named_data *data;
	exg_constant_reader *read;
	void *context;
	const struct exg_operand *sources, *memory;
	unsigned source_count, width; /* the width is the destination's, in bytes */
};

uint64_t exg_constant_number(const struct exg_constant *constant)
{
	uint64_t number;

	memcpy(&number, constant->bytes, sizeof number);
	return number;
}

static struct exg_constant from_number(uint64_t number)
{
	struct exg_constant constant = {{0}};

	memcpy(constant.bytes, &number, sizeof number);
	return constant;
}

/* `size` is how much is read of a source in memory. */
static bool fetch(const struct folding *job, const struct exg_operand *source, unsigned size,
                  struct exg_constant *value)
{
	int slot = exg_slot_of(source);
	uint64_t number = (uint64_t)source->value;

	*value = from_number(0);
	if (source == job->memory)
		return exg_data_load(job->data, job->piece, job->memory, size, value->bytes);
	if (source->kind == EXG_OPERAND_REGISTER)
		return slot >= 0 && job->read(job->context, (unsigned)slot, value);
	if (exg_data_is_named(job->data, job->piece) &&
	    !exg_data_address(job->data, job->piece, &number))
		return false;
	*value = from_number(number);
	return true;
}

static bool fold_address(const struct folding *job, struct exg_constant *result)
{
	const struct exg_operand *memory = job->memory;
	uint64_t address = (uint64_t)memory[EXG_MEM_DISP].value;
	struct exg_constant term;

	if (exg_data_is_named(job->data, job->piece) &&
	    !exg_data_address(job->data, job->piece, &address))
		return false;
	for (unsigned i = EXG_MEM_BASE; job->piece->relative < 0 && i <= EXG_MEM_INDEX; i += 2) {
		int slot = exg_slot_of(&memory[i]);

		if (memory[i].value == 0)
			continue;
		if (slot < 0 || !job->read(job->context, (unsigned)slot, &term))
			return false;
		address += exg_constant_number(&term) *
		           (i == EXG_MEM_BASE ? 1 : (uint64_t)memory[EXG_MEM_SCALE].value);
	}
	*result = from_number(address);
	return true;
}

/* One element of the result, which begins at byte `at`. */
static uint64_t element_of(const struct folding_rule *rule, const struct exg_constant sources[2],
                           unsigned size, unsigned immediate, unsigned at)
{
	unsigned lane = at - at % LANE, number = at % LANE / size;
	const uint8_t *from = sources[0].bytes + at;
	uint64_t element = 0, sign = UINT64_C(1) << (8 * size - 1);

	if (rule->operation == SHUFFLE)
		from = sources[number / 2].bytes + lane + size * (immediate >> 2 * number & 3);
	else if (rule->operation == UNPACK)
		from = sources[number % 2].bytes + lane + size * (number / 2);
	else if (rule->to)
		from = sources[0].bytes + at / rule->to * size;
	memcpy(&element, from, size);
	if (rule->operation == SHIFT_LEFT)
		return immediate < 8 * size ? element << immediate : 0;
	if (rule->operation == SHIFT_RIGHT)
		return immediate < 8 * size ? element >> immediate : 0;
	return rule->operation == SIGN_EXTEND ? (element ^ sign) - sign : element;
}

static void combine(const struct folding *job, const struct folding_rule *rule,
                    const struct exg_constant sources[2], struct exg_constant *result)
{
	unsigned immediate = (uint8_t)job->sources[job->source_count - 1].value;
	unsigned size = rule->size ? rule->size : job->width, step = rule->to ? rule->to : size;

	if (rule->operation == COPY) {
		memcpy(result->bytes, sources[0].bytes, size);
	} else if (rule->operation == ADD) {
		*result = from_number(exg_constant_number(&sources[0]) +
		                      (uint64_t)job->sources[1].value);
	} else if (rule->operation == INSERT) {
		*result = sources[0];
		memcpy(result->bytes + size * (immediate & 1), sources[1].bytes, size);
	} else if (rule->operation == BROADCAST) {
		for (unsigned at = 0; at < job->width; at += size)
			memcpy(result->bytes + at, sources[0].bytes, size);
	} else {
		for (unsigned at = 0; at < job->width; at += step) {
			uint64_t element = element_of(rule, sources, size, immediate, at);

			memcpy(result->bytes + at, &element, step);
		}
	}
}

static bool apply(const struct folding *job, const struct folding_rule *rule,
                  struct exg_constant *result)
{
	unsigned size = rule->size ? rule->size : job->width;
	bool two = !job->memory && job->source_count > 1 &&
	           job->sources[1].kind == EXG_OPERAND_REGISTER;
	struct exg_constant sources[2];

	if (rule->operation == ZEROS || rule->operation == ONES) {
		memset(result->bytes, rule->operation == ONES ? 0xff : 0, size);
		return exg_piece_is(job->piece, "VPTERNLOG*")
		               ? (uint8_t)job->sources[job->source_count - 1].value == 0xff
		               : two && job->sources[0].value == job->sources[1].value;
	}
	if (rule->operation == ADDRESS)
		return job->memory && fold_address(job, result);
	if ((rule->operation == ADD && exg_data_is_named(job->data, job->piece)) ||
	    !fetch(job, &job->sources[0], rule->to ? job->width / rule->to * size : size,
	           &sources[0]))
		return false;
	sources[1] = sources[0];
	if (two && !fetch(job, &job->sources[1], size, &sources[1]))
		return false;
	combine(job, rule, sources, result);
	return true;
}

bool exg_fold(const struct exg_asm_piece *piece, struct exg_named_data *data,
              exg_constant_reader *read, void *context, struct exg_constant *result)
{
	struct exg_effects effects = exg_effects_of(piece);
	const struct folding_rule *rule = rules;

	*result = from_number(0);
	while (rule < rules + EXG_COUNT(rules) && !exg_piece_is(piece, rule->opcodes))
		rule++;
	if (rule == rules + EXG_COUNT(rules) || effects.first_source != 1 ||
	    exg_slot_of(&piece->inst.operands[0]) < 0 || exg_piece_is(piece, lookalikes))
		return false;

	struct folding job = {
		piece,
		data,
		read,
		context,
		.sources = &piece->inst.operands[1],
		.memory = effects.memory,
		.source_count = piece->inst.operand_count - 1,
		.width = exg_register_describe((unsigned)piece->inst.operands[0].value).bits / 8,
	};

	if (!apply(&job, rule, result))
		return false;
	memset(result->bytes + job.width, 0, sizeof result->bytes - job.width);
	return true;
}
