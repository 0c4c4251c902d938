/* The cycles from each operand of an instruction to each result, as measured. */

#include "explain/private.h"

/* Cycles. An instruction that executes takes 1; a chain of eliminated ones runs at 0.2 to 0.5. */
#define LEAST_REAL_LATENCY 0.75

#define PLAIN_STORES "*MOV* PUSH* CALL*"
#define SIMPLE_UPDATES "ADD[0-9]* SUB[0-9]* AND[0-9]* OR[0-9]* XOR[0-9]* INC* DEC*"

static const struct exg_cost_query first_source = {EXG_LATENCY, .src = "src1", .dst = "dst"};
static const struct exg_cost_query reload = {EXG_LATENCY, .src = "mem", .dst = "dst"};
static const struct exg_dependency nothing = {EXG_NO_PLACE, .number = EXG_UNLISTED, .name = ""};

bool exg_is_eliminated(const struct exg_cost_source *source,
                       const struct exg_instruction *instruction)
{
	const struct exg_cost_row *cost = exg_cost_of(source, instruction, first_source);

	if (cost)
		return exg_has_word(cost->variant, "move") && cost->value < LEAST_REAL_LATENCY;
	return !exg_repeats_register(instruction) &&
	       exg_sched_eliminates_move(source->model->target, &instruction->mc);
}

/* Like xor of a register with itself, whose result is known without reading it. */
static bool ignores_its_sources(const struct exg_cost_source *source,
                                const struct exg_instruction *instruction)
{
	const struct exg_cost_row *cost;

	if (!exg_repeats_register(instruction))
		return false;
	cost = exg_cost_of(source, instruction, first_source);
	if (cost && exg_has_word(cost->variant, "idiom") && cost->value < LEAST_REAL_LATENCY)
		return true;
	return (!cost || exg_instruction_has(instruction, EXG_CARRY_IDIOM)) &&
	       exg_sched_breaks_dependency(source->model->target, &instruction->mc);
}

static bool is_address(const struct exg_dependency *read)
{
	return read->use == EXG_USE_BASE || read->use == EXG_USE_INDEX;
}

static bool is_vector_place(int place)
{
	return place >= EXG_PLACE_VECTOR && place < EXG_PLACE_MASK;
}

static double modelled_cycles(const struct exg_cost_source *source,
                              const struct exg_instruction *instruction,
                              const struct exg_wait *wait)
{
	const struct exg_class *class = exg_model_class_of(source->model, &instruction->mc);

	if (!class->modelled || exg_class_is_placeholder(class) ||
	    wait->read.use == EXG_USE_MERGE ||
	    (wait->write.place == EXG_PLACE_MEMORY && wait->read.place != EXG_PLACE_MEMORY))
		return 1;
	return exg_pair_latency(class, wait->read.number, wait->write.number).latency;
}

static void take_row(const struct exg_cost_source *source, const struct exg_cost_row *cost,
                     struct exg_wait *wait)
{
	const int from = wait->read.place, to = wait->write.place;

	wait->cycles = cost->upper && cost->value < LEAST_REAL_LATENCY ? 0 : cost->value;
	if (from == EXG_PLACE_MEMORY || (to != EXG_PLACE_MEMORY && !cost->upper))
		return;
	wait->basis = EXG_MEASURED_TOGETHER;
	if (to == EXG_PLACE_MEMORY) {
		/* The row includes the load that closes its chain, as the real load's row does. */
		const struct exg_cost_row *load =
			exg_cost_of_opcode(source, EXG_LOAD_OPCODE, reload);

		wait->cycles = load ? fmax(1, cost->value - load->value) : 1;
		wait->basis = load ? EXG_MEASURED_TOGETHER : EXG_NOT_MEASURED;
	} else if (is_vector_place(from) != is_vector_place(to) && !is_address(&wait->read)) {
		/* The row is a round trip between register files, less one cycle. A chain that
		 * crosses must cross back, so each way gets half. */
		wait->cycles = (wait->cycles + 1) / 2;
	}
}

/* Only the plainest load has rows for a pointer that was itself just loaded, and for pop's. */
static const struct exg_cost_row *find_row(const struct exg_pricer *pricer,
                                           const struct exg_instruction *instruction,
                                           const struct exg_wait *wait)
{
	const struct exg_operand *address = exg_memory_reference(instruction);
	const struct exg_cost_query query = {
		EXG_LATENCY, wait->read.name, wait->write.name, wait->read.use == EXG_USE_INDEX,
		.chased = wait->read.use == EXG_USE_BASE && address &&
	                  !address[EXG_MEM_INDEX].value && pricer->is_loaded[wait->read.place]};
	const struct exg_cost_row *plain = NULL;

	if (wait->read.use == EXG_USE_BASE && instruction->opcode->stack_step > 0)
		return exg_cost_of_opcode(&pricer->source, EXG_LOAD_OPCODE, query);
	if (query.chased && exg_instruction_is(instruction, EXG_PLAIN_LOADS))
		plain = exg_cost_of_opcode(&pricer->source, EXG_LOAD_OPCODE, query);
	return plain && exg_has_word(plain->variant, "chase")
	               ? plain
	               : exg_cost_of(&pricer->source, instruction, query);
}

/* What a core that renames the stack can pass from a store to a load without the cache. */
static bool is_stack_word(const struct exg_instruction *instruction)
{
	const struct exg_operand *address = exg_memory_reference(instruction);

	return exg_instruction_is(instruction, "MOV[36]* PUSH64* POP64* " SIMPLE_UPDATES) &&
	       (!address ||
	        (exg_register_place(address[EXG_MEM_BASE].value) == EXG_RSP &&
	         !address[EXG_MEM_INDEX].value && instruction->opcode->memory_bytes >= 4));
}

/* Whether the core can tell from the code alone that the load reads the store's address: both name
 * the same registers, and nothing has written those in between. */
static bool keeps_address(const struct exg_pricer *pricer, const struct exg_op *op)
{
	const struct exg_reload *reload = &op->memory.reload;
	const struct exg_instruction *all = pricer->pass->instructions;
	const struct exg_operand *load = exg_memory_reference(op->instruction);
	const struct exg_operand *store = exg_memory_reference(&all[reload->store]);
	const size_t distance = (size_t)(op->instruction - all) +
	                        reload->passes * pricer->pass->path - reload->store;

	for (int i = EXG_MEM_BASE; load && store && i <= EXG_MEM_INDEX; i += EXG_MEM_INDEX) {
		const int place = exg_register_place(load[i].value);

		if (load[i].value != store[i].value ||
		    (place != EXG_NO_PLACE && pricer->written_at[place] &&
		     pricer->clock - pricer->written_at[place] < distance))
			return false;
	}
	return true;
}

/* The time from a store to a load is all counted at the load. */
static void price_reload(const struct exg_pricer *pricer, const struct exg_op *op,
                         struct exg_wait *wait)
{
	const struct exg_instruction *load = op->instruction;
	const struct exg_instruction *store = &pricer->pass->instructions[op->memory.reload.store];
	const struct exg_core_costs *core = &pricer->core;
	const bool computes = exg_instruction_is(load, SIMPLE_UPDATES);
	const bool is_update = computes && load->opcode->stores;
	const double unrenamed = core->moved_update - exg_instruction_is(load, EXG_PLAIN_LOADS);

	if (op->memory.blocked > 0) {
		wait->cycles = fmax(wait->cycles, op->memory.blocked * core->blocked_load);
	} else if (!keeps_address(pricer, op)) {
		if (unrenamed > wait->cycles || (is_update && unrenamed > 0))
			*wait = (struct exg_wait){wait->read, wait->write, unrenamed,
			                          EXG_MEASURED_TOGETHER};
	} else if (is_stack_word(load) && is_stack_word(store)) {
		wait->cycles = fmin(wait->cycles, core->stack_reload + computes);
	} else if (is_update) {
		wait->cycles = fmin(wait->cycles, core->update);
	}
}

static void price(const struct exg_pricer *pricer, const struct exg_op *op, struct exg_wait *wait)
{
	const struct exg_instruction *instruction = op->instruction;
	const struct exg_cost_row *cost = find_row(pricer, instruction, wait);

	if (wait->write.place == EXG_PLACE_MEMORY && wait->read.place != EXG_PLACE_MEMORY &&
	    exg_instruction_is(instruction, PLAIN_STORES))
		return;
	if (cost) {
		take_row(&pricer->source, cost, wait);
	} else {
		wait->cycles = modelled_cycles(&pricer->source, instruction, wait);
		wait->basis = EXG_NOT_MEASURED;
	}
	if (exg_instruction_has(instruction, EXG_MOVE) &&
	    exg_is_eliminated(&pricer->source, instruction))
		*wait = (struct exg_wait){wait->read, wait->write, 0,
		                          cost ? EXG_MEASURED : EXG_NOT_MEASURED};
	if (wait->read.place == EXG_PLACE_MEMORY && op->memory.reload.found)
		price_reload(pricer, op, wait);
}

/* Some cores make a result wait for the old value of its register, which only a row can show. */
static void add_false_dependency(struct exg_pricer *pricer, const struct exg_op *op,
                                 const struct exg_dependencies *reads, struct exg_dependency write)
{
	struct exg_wait wait = {write, .write = write};
	const struct exg_cost_row *cost;

	EXG_EACH (read, reads)
		if (read->place == write.place && !is_address(read))
			return;
	wait.read.number = EXG_UNLISTED;
	cost = find_row(pricer, op->instruction, &wait);
	if (cost && !cost->upper && (wait.cycles = cost->value) >= LEAST_REAL_LATENCY)
		exg_add_wait(pricer->loop, wait);
}

/* Pushes and pops move rsp in the front end. An instruction that names rsp afterwards may need an
 * addition first. Returns its cycles. */
static double sync_stack(struct exg_pricer *pricer, const struct exg_instruction *instruction)
{
	const struct exg_data_flow flow = exg_data_flow_of(instruction);
	const exg_places rsp = EXG_PLACE_BIT(EXG_RSP);
	const double cycles = flow.writes & rsp ? pricer->core.sync_write : pricer->core.sync_read;
	const bool syncs = pricer->stack_moved && flow.reads & rsp && cycles > 0;

	if (instruction->opcode->stack_step) {
		pricer->stack_moved = true;
		return 0;
	}
	pricer->stack_moved &= !syncs && !(flow.writes & rsp);
	return syncs ? cycles : 0;
}

void exg_price_waits(struct exg_pricer *pricer, struct exg_op *op)
{
	const struct exg_instruction *instruction = op->instruction;
	const bool is_idiom = ignores_its_sources(&pricer->source, instruction);
	const struct exg_dependency rsp = {EXG_RSP, EXG_USE_BASE,
	                                   exg_register_part(EXG_FILE_GENERAL, EXG_RSP, 64),
	                                   EXG_UNLISTED, "addr"};
	const double sync = sync_stack(pricer, instruction);
	const bool on_path = instruction < pricer->pass->instructions + pricer->pass->path;
	/* Compiled code holds a scalar with zeros above it. */
	const bool keeps_lanes =
		pricer->core.merges_freely && exg_instruction_has(instruction, EXG_MERGES_SCALAR);
	struct exg_dependencies reads, writes;
	bool is_loaded = exg_instruction_is(instruction, EXG_PLAIN_LOADS);

	pricer->clock += on_path;
	exg_accesses_of(instruction, &reads, &writes);
	if (instruction->opcode->stack_step)
		reads.items[reads.count++] = rsp;
	op->slots += sync > 0;
	EXG_EACH (read, &reads) {
		if (is_idiom && exg_starts_with(read->name, "src"))
			continue;
		if (keeps_lanes && is_vector_place(read->place) && exg_equal(read->name, "src1") &&
		    reads.count > 1)
			continue;
		exg_add_wait(pricer->loop, (struct exg_wait){*read, .write = nothing});
		EXG_EACH (write, &writes) {
			struct exg_wait wait = {*read, .write = *write};

			/* Cores guess where a store goes, so no load waits for its address. */
			if ((wait.write.place == EXG_PLACE_MEMORY && is_address(read)) ||
			    (read->use == EXG_USE_MERGE && read->place != wait.write.place))
				continue;
			price(pricer, op, &wait);
			wait.cycles += read->place == EXG_RSP ? sync : 0;
			exg_add_wait(pricer->loop, wait);
		}
	}
	if (sync > 0 && !(exg_data_flow_of(instruction).writes & EXG_PLACE_BIT(EXG_RSP)))
		exg_add_wait(pricer->loop, (struct exg_wait){rsp, rsp, .cycles = sync});
	if (exg_instruction_has(instruction, EXG_MOVE) && reads.count == 1)
		is_loaded = pricer->is_loaded[reads.items[0].place] &&
		            exg_is_eliminated(&pricer->source, instruction);
	for (unsigned i = 0; i < writes.count; i++) {
		exg_add_wait(pricer->loop, (struct exg_wait){nothing, .write = writes.items[i]});
		if (!keeps_lanes)
			add_false_dependency(pricer, op, &reads, writes.items[i]);
		pricer->is_loaded[writes.items[i].place] = is_loaded;
		if (on_path)
			pricer->written_at[writes.items[i].place] = pricer->clock;
	}
}
