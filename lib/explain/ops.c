/* Turns a pass into what the simulator runs, with the costs that depend on an op's neighbours. */

#include "explain/private.h"

/* The path and the detour must be this share of the passes to stand for them all. */
#define MOST_PASSES 0.75

#define FUSED_WITH_MOVES "ADD[36]* SUB[36]* AND[36]* OR[36]* XOR[36]* INC* DEC* S[HA][LR]??r[i1]"

enum {
	STRAIGHT_BYTES = 256, /* between taken branches; shorter code is fetched at the full rate */
	TRACED_PASSES = 64,   /* a step of one byte crosses a store's block in half of them */
	/* Under the jump erratum a loop runs from the decoders, which take so much in a cycle. */
	DECODER_BYTES = 16,
};

/* The load ports share one name, and a model made for another core may have too few of them. */
static void name_units(struct exg_pricer *pricer)
{
	const struct exg_model *model = pricer->source.model;
	struct exg_unit_names *units = pricer->units;
	unsigned *copies = pricer->loop->core.copies;

	*units = (struct exg_unit_names){.count = model->unit_count};
	memcpy(units->names, model->unit_ports, sizeof units->names);
	memcpy(copies, model->unit_copies, sizeof model->unit_copies);
	for (unsigned unit = 0; unit < units->count; unit++) {
		if (exg_matches("P[0-9]* FP[0-9]* ALU[0-9]* LD ST", units->names[unit]))
			units->ports |= exg_unit(unit);
		if (exg_equal(units->names[unit], "LD") && pricer->core.load_ports)
			copies[unit] = pricer->core.load_ports;
	}
}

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
	exg_places reads = exg_data_flow_of(op->instruction).reads;
	bool is_close = false;

	for (int place = 0; reads; place++, reads >>= 1)
		is_close |= reads & 1 && exg_is_scalar_place(place) && pricer->written_at[place] &&
		            (double)(pricer->clock - pricer->written_at[place]) <
		                    pricer->core.sim.width;
	if (is_close && work &&
	    exg_units_width(pricer->loop->core.copies, work->units) >= pricer->core.simple_ports)
		exg_add_work(pricer->loop,
		             (struct exg_work){work->units, pricer->core.port_conflict,
		                               .basis = EXG_MEASURED_TOGETHER});
}

static bool is_fused_move(const struct exg_instruction *move)
{
	return exg_instruction_is(move, "MOV32rr* MOV64rr*") &&
	       exg_instruction_is(move + 1, FUSED_WITH_MOVES) && !move[1].opcode->loads &&
	       exg_data_flow_of(move).writes & exg_data_flow_of(move + 1).writes;
}

/* Long straight code goes at a rate that depends on the length of its instructions. */
static void add_straight_fetch(struct exg_explanation *explanation,
                               const struct exg_cost_source *source)
{
	struct exg_loop_model *loop = &explanation->loop;
	double bytes = 0, count = 0;

	for (struct exg_op *op = loop->ops.items; op < loop->ops.items + loop->ops.count; op++) {
		bytes += op->runs * op->instruction->size;
		count += op->runs * (op->slots > 0);
	}

	const double each = exg_fetch_cycles(source, bytes / count);

	if (bytes < STRAIGHT_BYTES * explanation->fetch.branches ||
	    !(each * loop->core.width > 1 + EXG_NEGLIGIBLE / 2))
		return;
	explanation->fetch.mean_bytes = bytes / count;
	for (struct exg_op *op = loop->ops.items; op < loop->ops.items + loop->ops.count; op++) {
		op->fetch = op->runs * (op->slots > 0) * each;
		op->fetch_basis = EXG_MEASURED;
	}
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

/* What exg-capture saw outweighs what the code shows. */
static struct exg_footprint *find_footprints(const struct exg_pricer *pricer)
{
	const struct exg_pass *pass = pricer->pass;
	struct exg_footprint *footprints =
		exg_trace_memory(pass->instructions, pass->path, &pass->registers, TRACED_PASSES,
	                         pricer->core.commit_bytes);

	for (size_t i = 0; i < pass->path; i++) {
		if (pass->steps[i].seen.found)
			footprints[i].reload = pass->steps[i].seen;
		if (pass->captured)
			footprints[i].splits = pass->steps[i].splits;
	}
	return footprints;
}

static void add_ops(struct exg_pricer *pricer, const struct exg_footprint *footprints,
                    struct exg_fetch *fetch)
{
	const struct exg_cpu *cpu = exg_cpu_named(pricer->source.cpu);
	const struct exg_pass *pass = pricer->pass;

	for (size_t i = 0; i < pass->count; i++) {
		const struct exg_instruction *instruction = &pass->instructions[i];
		const struct exg_step *step = &pass->steps[i];
		const double pieces = fetched_pieces(instruction, step, fetch->block);
		const bool has_next = i + 1 != pass->path && i + 1 < pass->count;
		struct exg_op *op = exg_add_op(pricer->loop, instruction);

		if (i < pass->path)
			op->memory = footprints[i];
		op->runs = step->runs;
		op->fetch = pricer->core.taken_branch * pieces +
		            pricer->core.call * step->runs * exg_calls_or_returns(instruction);
		fetch->pieces += pieces;
		fetch->branches += step->taken;
		op->fetch_basis = pricer->core.branch_basis;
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
	pricer->loop->path = pass->path;
}

static void repeat_path(struct exg_loop_model *loop, const struct exg_pass *pass, size_t copies)
{
	for (size_t at = 0; at < copies * pass->path; at++) {
		const struct exg_reload *reload = &loop->ops.items[at % pass->path].memory.reload;
		const size_t copy = at / pass->path;
		const size_t rounds = (reload->passes + copies - 1 - copy) / copies;
		const size_t source = copy + rounds * copies - reload->passes;

		*EXG_PUSH(&loop->stretch) = (struct exg_turn){
			at % pass->path,
			.reload = {reload->found, source * pass->path + reload->store,
		                   (unsigned)rounds}};
	}
	loop->stretch_passes = copies;
}

static void add_meetings(struct exg_loop_model *loop, const struct exg_pass *pass, size_t copies)
{
	repeat_path(loop, pass, copies);
	/* What was seen replaces all but the chains that join one stretch to the next. */
	for (size_t at = 0; at < loop->stretch.count; at++)
		loop->stretch.items[at].reload.found &= loop->stretch.items[at].reload.passes > 0;
	for (size_t i = 0; i < pass->meetings.count; i++) {
		const struct exg_seen_reload *seen = &pass->meetings.items[i];

		if (seen->pass < copies)
			loop->stretch.items[seen->pass * pass->path + seen->load].reload =
				(struct exg_reload){true,
			                            (seen->pass - seen->distance) * pass->path +
			                                    seen->store,
			                            0};
	}
}

/* Chains break where an inner loop starts again, or a histogram turns to another count. Nothing
 * overlaps across a misprediction, so a detour that begins with one is left out. */
static void add_stretch(struct exg_loop_model *loop, const struct exg_pass *pass)
{
	const size_t room = EXG_MAX_PASS_STEPS / pass->path;
	const double copies = round(pass->typical / pass->detour_share);
	double misses = 0;

	for (size_t i = 0; i < pass->path; i++)
		misses += pass->steps[i].misses;

	if (pass->meetings.count) {
		const size_t watched = pass->meetings.items[pass->meetings.count - 1].pass + 1;

		add_meetings(loop, pass, watched < room ? watched : room);
	} else if (pass->typical + pass->detour_share >= MOST_PASSES && copies >= 1 &&
	           copies <= (double)room && misses < pass->detour_share / 2) {
		/* The detour's addresses are not known, so a chain through memory goes past it. */
		repeat_path(loop, pass, (size_t)copies);

		for (size_t op = pass->path; op < pass->detour_end; op++)
			*EXG_PUSH(&loop->stretch) = (struct exg_turn){.op = op};
		loop->stretch_passes++;
	}
}

void exg_price_pass(struct exg_explanation *explanation, const struct exg_cost_source *source,
                    const struct exg_core_costs *core)
{
	const struct exg_pass *pass = &explanation->pass;
	const struct exg_cpu *cpu = exg_cpu_named(source->cpu);
	struct exg_loop_model *loop = &explanation->loop;
	struct exg_pricer pricer = {*source, *core, pass, loop, .units = &explanation->units};
	struct exg_footprint *footprints = find_footprints(&pricer);
	struct exg_fetch fetch = {0};

	if (pass->has_addresses) {
		fetch.jump_erratum = cpu->jump_erratum && has_jump_on_boundary(pass, cpu);
		fetch.block = fetch.jump_erratum ? DECODER_BYTES : cpu->fetch_block;
	}
	/* The first round only finds what a pass leaves to the next. */
	for (int round = 0; round < 2; round++) {
		exg_loop_model_free(loop);
		*loop = (struct exg_loop_model){.core = core->sim};
		explanation->fetch = fetch;
		name_units(&pricer);
		add_ops(&pricer, footprints, &explanation->fetch);
	}
	add_straight_fetch(explanation, source);
	round_to_microcode(loop);
	add_stretch(loop, pass);
	free(footprints);
}
