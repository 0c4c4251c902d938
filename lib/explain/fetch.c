/* The front end's time: for taken branches and fetch blocks, or for long straight code. */
#include "explain/private.h"

enum {
	STRAIGHT_BYTES = 256, /* between taken branches; shorter code is fetched at the full rate */
	/* Under the jump erratum a loop runs from the decoders, which take so much in a cycle. */
	DECODER_BYTES = 16,
};

static bool has_jump_on_boundary(const struct exg_pass *pass, const struct exg_cpu *cpu)
{
	for (size_t i = 0; i < pass->path; i++) {
		const struct exg_instruction *jump = &pass->instructions[i];
		const struct exg_instruction *first =
			i && exg_instructions_fuse(cpu, jump - 1, jump) ? jump - 1 : jump;

		if (jump->opcode->flow != EXG_STRAIGHT &&
		    first->address / cpu->fetch_block !=
		            exg_instruction_end(jump) / cpu->fetch_block)
			return true;
	}
	return false;
}

/* A piece of code to fetch ends at a taken branch, and at each multiple of the block's size. */
static double fetched_pieces(const struct exg_instruction *instruction, const struct exg_step *step,
                             unsigned block)
{
	if (!block)
		return step->taken;

	const uint64_t first = instruction->address / block, end = exg_instruction_end(instruction);
	const uint64_t if_taken = 1 + (end - 1) / block - first, if_not = end / block - first;

	return step->taken * (double)if_taken + (step->runs - step->taken) * (double)if_not;
}

void exg_price_fetch(struct exg_fetch *fetch, const struct exg_pricer *pricer)
{
	const struct exg_cpu *cpu = exg_cpu_named(pricer->source.cpu);
	const struct exg_core_costs *core = &pricer->core;
	const struct exg_pass *pass = pricer->pass;
	struct exg_op *ops = pricer->loop->ops.items;
	double bytes = 0, unfused = 0;

	*fetch = (struct exg_fetch){0};
	if (pass->has_addresses) {
		fetch->jump_erratum = cpu->jump_erratum && has_jump_on_boundary(pass, cpu);
		fetch->block = fetch->jump_erratum ? DECODER_BYTES : cpu->fetch_block;
	}
	for (size_t i = 0; i < pass->count; i++) {
		const struct exg_instruction *instruction = &pass->instructions[i];
		const double pieces = fetched_pieces(instruction, &pass->steps[i], fetch->block);

		ops[i].fetch = core->taken_branch * pieces;
		ops[i].fetch_basis = core->branch_basis;
		fetch->pieces += pieces;
		fetch->branches += pass->steps[i].taken;
		bytes += ops[i].runs * instruction->size;
		unfused += ops[i].runs * (ops[i].slots > 0);
	}

	/* Long straight code goes at a rate that depends on the length of its instructions. */
	const double each = exg_fetch_cycles(&pricer->source, bytes / unfused);

	if (bytes < STRAIGHT_BYTES * fetch->branches ||
	    each * unfused < core->taken_branch * fetch->pieces ||
	    !(each * core->sim.width > 1 + EXG_NEGLIGIBLE / 2))
		return;
	fetch->mean_bytes = bytes / unfused;
	for (size_t i = 0; i < pass->count; i++) {
		ops[i].fetch = ops[i].runs * (ops[i].slots > 0) * each;
		ops[i].fetch_basis = EXG_MEASURED;
	}
}
