/* Turns a pass into what the simulator runs, with the costs that depend on an op's neighbours. */

#include "explain/private.h"

#define FUSED_WITH_MOVES "ADD[36]* SUB[36]* AND[36]* OR[36]* XOR[36]* INC* DEC* S[HA][LR]??r[i1]"

/* A step of one byte crosses a store's block in half of them. */
enum { TRACED_PASSES = 64 };

/* The last op's arithmetic: its work with the widest choice of ports, or NULL. */
static struct exg_work *arithmetic_of(const struct exg_pricer *pricer, const struct exg_op *op)
{
	const struct exg_loop_model *loop = pricer->loop;
	struct exg_work *widest = NULL;

	for (size_t i = op->first_work; i < loop->work.count; i++)
		if (loop->work.items[i].units & ~pricer->load_ports &&
		    (!widest || exg_units_width(loop->core.copies, loop->work.items[i].units) >
		                        exg_units_width(loop->core.copies, widest->units)))
			widest = &loop->work.items[i];
	return widest;
}

/* The next instruction does the op's arithmetic too. */
static void fuse(struct exg_pricer *pricer, struct exg_op *op)
{
	struct exg_loop_model *loop = pricer->loop;
	struct exg_work *work = arithmetic_of(pricer, op);

	op->slots = fmax(0, op->slots - 1);
	op->work_count -= work != NULL;
	if (work)
		*work = loop->work.items[--loop->work.count];
}

/* A core picks a simple operation's port before its operands are ready, and so leaves some ports
 * idle when it needs a result that was dispatched in the same cycle. */
static void add_port_conflicts(struct exg_pricer *pricer, const struct exg_op *op)
{
	const struct exg_work *work = arithmetic_of(pricer, op);
	const struct exg_core_costs *core = &pricer->core;
	exg_places reads =
		exg_data_flow_of(op->instruction).reads & ~EXG_PLACE_BIT(EXG_PLACE_MEMORY);
	size_t latest = 0;

	for (int place = 0; reads; place++, reads >>= 1)
		if (reads & 1 && pricer->written_at[place] > latest)
			latest = pricer->written_at[place];
	if (latest && (double)(pricer->clock - latest) < core->sim.width && work &&
	    !exg_uses_vectors(op->instruction) &&
	    exg_units_width(pricer->loop->core.copies, work->units) >= round(1 / core->simple))
		exg_add_work(pricer->loop, (struct exg_work){work->units, core->port_conflict,
		                                             .basis = EXG_MEASURED_TOGETHER});
}

static bool is_fused_move(const struct exg_instruction *move)
{
	return exg_instruction_is(move, "MOV32rr* MOV64rr*") &&
	       exg_instruction_is(move + 1, FUSED_WITH_MOVES) && !move[1].opcode->loads &&
	       exg_data_flow_of(move).writes & exg_data_flow_of(move + 1).writes;
}

/* Microcode begins and ends with a cycle, so it also takes the slots that are left in those. */
static void round_to_microcode(struct exg_loop_model *loop)
{
	const double width = fmax(1, round(loop->core.width));
	size_t last = loop->path;
	double before = 0;

	while (last && loop->ops.items[last - 1].slots_basis != EXG_MEASURED_TOGETHER)
		last--;
	for (size_t i = 0; last && i < loop->path; i++) {
		struct exg_op *op = &loop->ops.items[(last + i) % loop->path];

		if (op->slots_basis != EXG_MEASURED_TOGETHER) {
			before += op->slots;
			continue;
		}
		op->slots = width * (ceil(op->slots / width) + ceil(before / width)) - before;
		before = 0;
	}
}

/* What exg-capture saw outweighs what the code shows. */
static struct exg_footprint *find_footprints(const struct exg_pricer *pricer)
{
	const struct exg_pass *pass = pricer->pass;
	/* A long pass fills the store buffer by itself, and needs few others. */
	enum { LONG_PASS = 1024, FEW_PASSES = 8 };
	struct exg_footprint *footprints = exg_trace_memory(
		pass->instructions, pass->path, &pass->registers,
		pass->path > LONG_PASS ? FEW_PASSES : TRACED_PASSES, pricer->core.commit_bytes);

	for (size_t i = 0; i < pass->path; i++) {
		if (pass->steps[i].seen.found)
			footprints[i].reload = pass->steps[i].seen;
		if (pass->captured)
			footprints[i].splits = pass->steps[i].splits;
	}
	return footprints;
}

static void add_op(struct exg_pricer *pricer, size_t i, const struct exg_footprint *footprints)
{
	const struct exg_cpu *cpu = exg_cpu_named(pricer->source.cpu);
	const struct exg_pass *pass = pricer->pass;
	const struct exg_instruction *instruction = &pass->instructions[i];
	const bool has_next = i + 1 != pass->path && i + 1 < pass->count;
	struct exg_op *op = exg_add_op(pricer->loop, instruction);

	op->runs = pass->steps[i].runs;
	if (i < pass->path)
		op->memory = footprints[i];
	exg_price_work(pricer, op);
	if (has_next && (exg_instructions_fuse(cpu, instruction, instruction + 1) ||
	                 (pricer->core.fuses_moves && is_fused_move(instruction))))
		fuse(pricer, op);
	if (i < pass->path)
		add_port_conflicts(pricer, op);
	exg_price_waits(pricer, op);
	if (op->slots_basis == EXG_MEASURED)
		op->slots_basis = pricer->core.width_basis;
}

void exg_price_pass(struct exg_explanation *explanation, const struct exg_cost_source *source,
                    const struct exg_core_costs *core)
{
	const struct exg_pass *pass = &explanation->pass;
	struct exg_loop_model *loop = &explanation->loop;
	struct exg_pricer pricer = {*source, *core, pass, loop, .units = &explanation->units};
	struct exg_footprint *footprints = find_footprints(&pricer);

	for (size_t i = 0; i < pass->path; i++)
		pricer.loads += pass->instructions[i].opcode->loads;
	/* The first round only finds what a pass leaves to the next. */
	for (int round = 0; round < 2; round++) {
		exg_loop_model_free(loop);
		*loop = (struct exg_loop_model){.core = core->sim};
		pricer.has_narrow_commit = false;
		exg_name_units(&pricer);
		for (size_t i = 0; i < pass->count; i++)
			add_op(&pricer, i, footprints);
	}
	loop->path = pass->path;
	exg_price_fetch(&explanation->fetch, &pricer);
	round_to_microcode(loop);
	exg_add_stretch(loop, pass);
	free(footprints);
}
