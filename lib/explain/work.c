/* What an instruction takes of a core: dispatch slots, ports and other units, as measured. */

#include "explain/private.h"

/* A throughput this many times what its ports and slots allow shows another limit. Wide
 * instructions fall short of their ports by up to 15 % through uneven scheduling alone. */
#define UNEXPLAINED_FACTOR 1.15
/* Settled timings lie within this factor of the truth. */
#define TIMING_SCATTER 1.03
/* Cycles. Below this, an upper bound on a throughput may be its snippet's overhead. */
#define LEAST_TRUSTED_UPPER 4.0
/* Counted ports whose loads are within this share of each other take turns at one uop. */
#define EVEN_SHARE 0.7

static const struct exg_cost_query throughput_query = {.mode = EXG_INVERSE_THROUGHPUT};
static const struct exg_cost_query uops_query = {.mode = EXG_UOPS};

/* Adds the unit if it is new and there is room. */
static exg_units unit_named(struct exg_pricer *pricer, const char *name)
{
	struct exg_unit_names *units = pricer->units;

	for (unsigned i = 0; i < units->count; i++)
		if (exg_equal_nocase(units->names[i], name))
			return exg_unit(i);
	if (units->count == EXG_MAX_UNITS)
		return 0;
	snprintf(units->names[units->count], EXG_PORT_NAME_SIZE, "%s", name);
	pricer->loop->core.copies[units->count] = 1;
	return exg_unit(units->count++);
}

/* The load ports share one name, as do the store ports, so their number is from a throughput. */
void exg_name_units(struct exg_pricer *pricer)
{
	static const struct {
		const char *name, *opcode;
	} groups[] = {{"LD", EXG_LOAD_OPCODE}, {"ST", EXG_STORE_OPCODE}};
	const struct exg_model *model = pricer->source.model;
	struct exg_unit_names *units = pricer->units;
	unsigned *copies = pricer->loop->core.copies;

	*units = (struct exg_unit_names){.count = model->unit_count};
	memcpy(units->names, model->unit_ports, sizeof units->names);
	memcpy(copies, model->unit_copies, sizeof model->unit_copies);
	for (unsigned unit = 0; unit < units->count; unit++)
		if (exg_matches("P[0-9]* FP[0-9]* ALU[0-9]* LD ST", units->names[unit]))
			units->ports |= exg_unit(unit);
	EXG_EACH_OF (group, groups) {
		const struct exg_cost_row *rate =
			exg_cost_of_opcode(&pricer->source, group->opcode, throughput_query);
		exg_units unit = unit_named(pricer, group->name);

		if (rate && unit)
			copies[exg_units_take(&unit)] =
				(unsigned)fmax(1, fmin(EXG_MAX_UNITS, round(1 / rate->value)));
	}
}

/* The ports of a key of the ports column, whose names are joined by +. */
static exg_units ports_named(struct exg_pricer *pricer, const struct exg_pair_text *pair)
{
	char *copy = exg_strndup(pair->key, pair->key_length), *rest = copy;
	exg_units set = 0;

	for (const char *name; (name = strsep(&rest, "+"));) {
		const exg_units known = exg_units_of_ports(pricer->source.model, name);

		set |= known || !*name ? known : unit_named(pricer, name);
	}
	free(copy);
	pricer->units->ports |= set;
	pricer->units->measured |= set;
	return set;
}

/* Work for a unit that is known only by what it limits. */
static void add_rate(struct exg_pricer *pricer, const char *phrase, double cycles)
{
	const exg_units unit = cycles > 0 ? unit_named(pricer, phrase) : 0;

	pricer->units->phrases |= unit;
	exg_add_work(pricer->loop, (struct exg_work){unit, .cycles = cycles});
}

/* Counters give each port's load, not which ports could have stood in for each other. A port joins
 * others with an even load if the model has a set that holds them all. */
static bool join_counted(struct exg_pricer *pricer, const struct exg_op *op, struct exg_work port)
{
	const struct exg_class *class =
		exg_model_class_of(pricer->source.model, &op->instruction->mc);
	const unsigned *copies = pricer->loop->core.copies;
	const double load = port.cycles / fmax(1, exg_units_width(copies, port.units));

	for (size_t i = op->first_work; i < op->first_work + op->work_count; i++) {
		struct exg_work *work = &pricer->loop->work.items[i];
		const double other = work->cycles / exg_units_width(copies, work->units);
		bool together = !class->modelled;

		for (size_t k = 0; k < class->demand_count; k++)
			together |= !((work->units | port.units) & ~class->demands[k].units);
		if (together && fmin(load, other) >= EVEN_SHARE * fmax(load, other)) {
			work->units |= port.units;
			work->cycles += port.cycles;
			return true;
		}
	}
	return false;
}

/* Returns whether they are all known. Counters other than Intel's are not those of ports. */
static bool add_measured_ports(struct exg_pricer *pricer, const struct exg_op *op,
                               const struct exg_cost_row *uops)
{
	struct exg_pair_text pair;
	struct exg_work work = {0};

	if (!uops || (uops->counted && *uops->ports != 'P'))
		return false;
	for (const char *cell = uops->ports; exg_pairs_next(&cell, &pair);)
		if (exg_pair_number(&pair, &work.cycles) &&
		    (work.units = ports_named(pricer, &pair)) &&
		    !(uops->counted && join_counted(pricer, op, work)))
			exg_add_work(pricer->loop, work);
	return !uops->ports_in_doubt;
}

/* The model fills in for the ports that no row names. Models reach a throughput by holding other
 * units, or a divider's port for the whole division, so those count only if nothing was timed. */
static void add_modelled(struct exg_pricer *pricer, const struct exg_op *op, bool has_ports,
                         bool has_throughput)
{
	const struct exg_class *class =
		exg_model_class_of(pricer->source.model, &op->instruction->mc);
	exg_units named = 0;

	for (size_t i = op->first_work; i < op->first_work + op->work_count; i++)
		named |= pricer->loop->work.items[i].units;
	for (size_t i = 0; class->modelled && i < class->demand_count; i++) {
		struct exg_work work = {class->demands[i].units, class->demands[i].cycles,
		                        .basis = EXG_NOT_MEASURED};

		if (has_throughput && exg_divides(op->instruction))
			work.cycles = fmin(work.cycles, 1);
		if (work.units & pricer->units->ports ? !has_ports && !(work.units & named)
		                                      : !has_throughput)
			exg_add_work(pricer->loop, work);
	}
}

static struct exg_demand busiest_of_op(const struct exg_loop_model *loop, const struct exg_op *op)
{
	struct exg_loop_model alone = *loop;

	alone.ops.items = (struct exg_op[]){*op};
	alone.ops.count = 1;
	alone.ops.items->runs = 1;
	return exg_busiest_of_loop(&alone, 0);
}

/* Makes the op's ports agree with its measured throughput: never slower, and if they would be
 * faster, a divider or some other unit behind them is busy for that long. */
static void fit_to_throughput(struct exg_pricer *pricer, const struct exg_op *op,
                              const struct exg_cost_row *rate)
{
	const double least =
		rate->upper && rate->value < LEAST_TRUSTED_UPPER ? rate->floor : rate->value;
	const enum exg_basis basis = rate->upper ? EXG_MEASURED_TOGETHER : EXG_MEASURED;
	const struct exg_opcode *opcode = op->instruction->opcode;
	struct exg_loop_model *loop = pricer->loop;
	struct exg_demand busiest = busiest_of_op(loop, op);
	char name[EXG_PORT_NAME_SIZE];
	exg_units ports = 0;

	for (size_t round = 0;
	     round < op->work_count && busiest.cycles > rate->value * TIMING_SCATTER;
	     round++, busiest = busiest_of_op(loop, op))
		for (size_t i = op->first_work; i < op->first_work + op->work_count; i++)
			if (!(loop->work.items[i].units & ~busiest.units))
				loop->work.items[i].cycles *= rate->value / busiest.cycles;
	if (exg_divides(op->instruction)) {
		const exg_units divider =
			unit_named(pricer, exg_uses_vectors(op->instruction) ? "the vector divider"
		                                                             : "the divider");

		pricer->units->phrases |= divider;
		exg_add_work(loop, (struct exg_work){divider, least, basis});
		return;
	}
	if (opcode->flow != EXG_STRAIGHT ||
	    least <= UNEXPLAINED_FACTOR * fmax(busiest.cycles, op->slots / loop->core.width))
		return;
	/* Instructions that are slow on the same port are taken to wait for the same unit. */
	if (op->work_count)
		ports = loop->work.items[op->first_work].units;
	snprintf(name, sizeof name, "behind %llx", (unsigned long long)ports);
	exg_add_work(loop, (struct exg_work){unit_named(pricer, ports ? name : opcode->info.name),
	                                     least, basis});
}

const char *exg_plain_vector_load(const struct exg_instruction *instruction)
{
	const struct exg_opcode *opcode = instruction->opcode;

	if (!opcode->loads || !exg_uses_vectors(instruction))
		return NULL;
	if (opcode->memory_bytes == 64)
		return "VMOVUPSZrm";
	return opcode->memory_bytes == 32 ? "VMOVUPSYrm" : "MOVUPSrm";
}

/* On Zen and Golden Cove only some of the load ports serve vectors, and no row says which. */
static void add_vector_load(struct exg_pricer *pricer, const struct exg_op *op, double times)
{
	const struct exg_cost_source *source = &pricer->source;
	const char *opcode = exg_plain_vector_load(op->instruction);
	const struct exg_cost_row *vector =
		opcode ? exg_cost_of_opcode(source, opcode, throughput_query) : NULL;
	const struct exg_cost_row *scalar =
		exg_cost_of_opcode(source, EXG_LOAD_OPCODE, throughput_query);

	if (vector && scalar && vector->value > UNEXPLAINED_FACTOR * scalar->value)
		add_rate(pricer, "the throughput of vector loads", vector->value * times);
}

/* A cache may have to read a word before it changes a part, and the next pass then waits for that.
 * Several such stores wait side by side. */
static double narrow_commit(struct exg_pricer *pricer, const struct exg_op *op)
{
	const unsigned bytes = op->instruction->opcode->memory_bytes;

	if (pricer->has_narrow_commit || (bytes != 1 && bytes != 2) || op->memory.stride ||
	    op->memory.commits == 0 || pricer->pass->captured)
		return 0;
	pricer->has_narrow_commit = true;
	return fmax(0, pricer->core.narrow_commit);
}

static void add_store(struct exg_pricer *pricer, const struct exg_op *op, double own_cycles)
{
	const struct exg_core_costs *core = &pricer->core;
	const struct exg_operand *address = exg_memory_reference(op->instruction);

	for (size_t i = op->first_work; i < op->first_work + op->work_count; i++)
		if (!op->instruction->opcode->loads)
			pricer->loop->work.items[i].cycles *= 1 + op->memory.splits;
	add_rate(pricer, "stores to scattered places",
	         op->memory.commits * core->commit + narrow_commit(pricer, op));
	if ((!address || exg_register_place(address[EXG_MEM_BASE].value) == EXG_RSP) &&
	    core->fresh_stack > TIMING_SCATTER * own_cycles)
		add_rate(pricer, "stores that grow the stack",
		         op->memory.fresh * core->fresh_stack);
}

/* Loads fill their ports evenly only while none computes, or needs what another has loaded. */
static double load_conflict(const struct exg_pricer *pricer, const struct exg_instruction *load)
{
	const struct exg_operand *address = exg_memory_reference(load);
	const int base = address ? exg_register_place(address[EXG_MEM_BASE].value) : EXG_NO_PLACE;
	const bool is_tied = !exg_instruction_is(load, "*MOV* POP*") ||
	                     (base != EXG_NO_PLACE && pricer->is_loaded[base]);

	return is_tied && pricer->loads > 1 ? fmax(0, pricer->core.load_conflict) : 0;
}

/* A load that spans two cache lines is made twice. */
static void add_load(struct exg_pricer *pricer, const struct exg_op *op)
{
	const struct exg_cost_row *plain =
		exg_cost_of_opcode(&pricer->source, EXG_LOAD_OPCODE, uops_query);
	const struct exg_footprint *memory = &op->memory;
	struct exg_pair_text pair;
	double cycles;

	for (const char *cell = plain ? plain->ports : ""; exg_pairs_next(&cell, &pair);)
		if (exg_pair_number(&pair, &cycles) && cycles > EXG_IDLE_PORT)
			pricer->load_ports |= ports_named(pricer, &pair);
	exg_add_work(pricer->loop,
	             (struct exg_work){pricer->load_ports, memory->splits, EXG_MEASURED_TOGETHER});
	exg_add_work(pricer->loop,
	             (struct exg_work){pricer->load_ports,
	                               .cycles = load_conflict(pricer, op->instruction)});
	add_vector_load(pricer, op, memory->splits);
	add_rate(pricer, "loads that no one store covers",
	         memory->blocked * pricer->core.blocked_load);
}

static void find_slots(const struct exg_pricer *pricer, struct exg_op *op,
                       const struct exg_cost_row *uops, const struct exg_cost_row *rate)
{
	const struct exg_class *class =
		exg_model_class_of(pricer->source.model, &op->instruction->mc);
	const struct exg_opcode *opcode = op->instruction->opcode;

	/* Intel's models count a memory access apart from the operation whose slot it shares. */
	op->slots = class->modelled
	                    ? fmax(1, (double)class->raw.uops - (opcode->loads || opcode->stores))
	                    : 1;
	op->slots_basis = EXG_NOT_MEASURED;
	if (uops && uops->microcoded && rate) {
		/* It keeps dispatch to itself, though for no longer than its throughput. */
		op->slots = fmin(uops->value, round(rate->value * pricer->core.sim.width));
		op->slots_basis = EXG_MEASURED_TOGETHER;
	} else if (uops && (!uops->upper || uops->value <= op->slots)) {
		op->slots = uops->value;
		op->slots_basis = EXG_MEASURED;
	}
}

void exg_price_work(struct exg_pricer *pricer, struct exg_op *op)
{
	const struct exg_instruction *instruction = op->instruction;
	const struct exg_opcode *opcode = instruction->opcode;
	const struct exg_cost_row *uops = exg_cost_of(&pricer->source, instruction, uops_query);
	const struct exg_cost_row *rate =
		exg_cost_of(&pricer->source, instruction, throughput_query);
	const bool has_ports = add_measured_ports(pricer, op, uops);
	/* An instruction that runs at the core's width, and whose row names no port, has none. */
	const bool is_free =
		uops && rate && !*uops->ports &&
		rate->value * pricer->core.sim.width < uops->value * UNEXPLAINED_FACTOR;

	find_slots(pricer, op, uops, rate);
	if (!is_free && !exg_instruction_has(instruction, EXG_NO_OPERATION) &&
	    !exg_is_eliminated(&pricer->source, instruction))
		add_modelled(pricer, op, has_ports, rate);
	add_vector_load(pricer, op, 1);
	if (rate)
		fit_to_throughput(pricer, op, rate);
	if (opcode->loads)
		add_load(pricer, op);
	if (opcode->stores)
		add_store(pricer, op, rate ? rate->value : 0);
	if (exg_uses_vectors(instruction) && op->slots_basis == EXG_MEASURED)
		add_rate(pricer, "the vector unit's width", op->slots * pricer->core.vector_slot);
	if (exg_calls_or_returns(instruction))
		add_rate(pricer, "calls and returns", pricer->core.call);
	add_rate(pricer, "the rate of loads and stores",
	         (opcode->loads + opcode->stores) * pricer->core.access);
}
