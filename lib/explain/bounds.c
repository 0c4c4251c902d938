/* What kind of limit binds a loop, and which instructions make it. */

#include "explain/private.h"

const struct exg_limit *exg_limit_at(const struct exg_explanation *explanation, size_t rank)
{
	const size_t at = explanation->ruled_out + rank;

	return at < explanation->limits.count ? &explanation->limits.items[at] : NULL;
}

double exg_worth(const struct exg_explanation *explanation)
{
	return fmax(0, explanation->expected - explanation->relaxed);
}

/* Over the ops from `first` on. What rarely runs is not measured, and does not matter. */
static struct exg_share sum_of_shares(const struct exg_explanation *explanation,
                                      const struct exg_limit *limit, size_t first)
{
	struct exg_share sum = {0};

	for (size_t i = first; i < explanation->pass.count; i++) {
		const struct exg_share share = exg_share_of(&explanation->loop, limit, i);

		sum.takes_part |= share.takes_part;
		sum.cycles += share.cycles;
		if (share.basis > sum.basis && explanation->pass.steps[i].runs >= EXG_RARE_RUNS)
			sum.basis = share.basis;
	}
	return sum;
}

struct exg_share exg_share_of_other_paths(const struct exg_explanation *explanation,
                                          const struct exg_limit *limit)
{
	return sum_of_shares(explanation, limit, explanation->pass.path);
}

enum exg_basis exg_limit_basis(const struct exg_explanation *explanation,
                               const struct exg_limit *limit)
{
	return sum_of_shares(explanation, limit, 0).basis;
}

/* Divisions, blocked loads or calls are the cause where they take over half of a limit. The stack's
 * work counts with the calls. */
enum exg_cause exg_limit_cause(const struct exg_explanation *explanation,
                               const struct exg_limit *limit)
{
	const bool is_chain = limit->kind == EXG_LIMIT_CHAIN,
		   is_ports = limit->kind == EXG_LIMIT_PORTS;
	const double half = limit->cycles * fmax(1, limit->chain.passes) / 2;
	double calls = 0, saves = 0, dividing = 0, blocked = 0;

	for (size_t i = 0; i < explanation->pass.count; i++) {
		const struct exg_op *op = &explanation->loop.ops.items[i];
		const double cycles = exg_share_of(&explanation->loop, limit, i).cycles;

		calls += exg_calls_or_returns(op->instruction) ? cycles : 0;
		saves += exg_instruction_has(op->instruction, EXG_STACK) ? cycles : 0;
		dividing += exg_divides(op->instruction) ? cycles : 0;
		blocked += op->memory.blocked > 0 ? cycles : 0;
	}
	if ((is_chain || is_ports) && dividing > half)
		return EXG_CAUSE_DIVIDER;
	if (is_chain)
		return limit->chain.through_memory ? EXG_CAUSE_MEMORY_CHAIN : EXG_CAUSE_CHAIN;
	if (is_ports && blocked > half && limit->units & explanation->units.phrases)
		return EXG_CAUSE_STORE_FORWARDING;
	if (calls > 0 && calls + saves > half)
		return EXG_CAUSE_CALLS;
	if (is_ports)
		return EXG_CAUSE_PORTS;
	return limit->kind == EXG_LIMIT_DISPATCH ? EXG_CAUSE_DISPATCH : EXG_CAUSE_FETCH;
}

size_t exg_main_step(const struct exg_explanation *explanation, const struct exg_limit *limit)
{
	size_t main = 0;
	double most = 0;

	for (size_t i = 0; i < explanation->pass.path; i++) {
		const double cycles = exg_share_of(&explanation->loop, limit, i).cycles;

		main = cycles > most ? i : main;
		most = fmax(most, cycles);
	}
	return main;
}

/* Operations whose order does not matter, and the operand that may carry the running result. */
static const struct {
	const char *opcodes, *operand, *family;
} accumulations[] = {
	{"ADD[0-9]* ADD[SP][SD]* VADD[SP][SDH]* PADD[BWDQ]* VPADD[BWDQ]*", "src", "sum"},
	{"SUB[0-9]* SUB[SP][SD]* VSUB[SP]* PSUB[BWDQ]* VPSUB[BWDQ]* VF*MADD231* VPDP*", "src1",
         "sum"},
	{"VF*MADD132*", "src2", "sum"},
	{"VF*MADD213*", "src3", "sum"},
	{"IMUL*rr IMUL*rm MUL[SP][SD]* VMUL[SP]* *PMULL*", "src", "product"},
	{"MIN[SP]* VMIN[SP]* *PMIN*", "src", "minimum"},
	{"MAX[SP]* VMAX[SP]* *PMAX*", "src", "maximum"},
	{"XOR* *PXOR* VXOR*", "src", "xor"},
};

bool exg_is_reduction(const struct exg_loop_model *loop, const struct exg_chain *chain)
{
	const char *family = NULL;

	EXG_EACH (link, &chain->links) {
		const struct exg_instruction *instruction = loop->ops.items[link->op].instruction;
		const char *own = NULL;

		EXG_EACH_OF (accumulation, accumulations)
			if (exg_instruction_is(instruction, accumulation->opcodes) &&
			    exg_starts_with(loop->waits.items[link->wait].read.name,
			                    accumulation->operand))
				own = accumulation->family;
		if (link->shared || (own ? family && !exg_equal(own, family)
		                         : !exg_instruction_has(instruction, EXG_MOVE)))
			return false;
		family = own ? own : family;
	}
	return family && chain->passes == 1;
}
