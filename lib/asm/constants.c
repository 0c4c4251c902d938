#include "asm/encode.h"

#include "isa/interpreter.h"

/* Compilers build a constant in a few steps. The budget is of pieces visited for one register. */
enum { MOST_STEPS = 6, BUDGET = 20000 };

/* What a walk back through the code found, if not the number of the one piece that writes. */
#define FROM_OUTSIDE SIZE_MAX
#define SEVERAL_WRITERS (SIZE_MAX - 1)

struct constant_search {
	struct exg_named_data *data;
	struct exg_flow_index *index;
	const struct exg_asm_piece *pieces; /* from the index's first */
	size_t budget;
	unsigned depth;
};

void exg_flow_index_clear(struct exg_flow_index *index)
{
	for (size_t place = 0; place < EXG_COUNT(index->last_walk); place++)
		free(index->last_walk[place]);
	free(index->nodes);
	free(index->findings.items);
	*index = (struct exg_flow_index){0};
}

/* A call counts as writing only its results: compiled code never reads the other registers that it
 * may spoil. */
static exg_places written_by(const struct exg_program *program, const struct exg_asm_piece *piece)
{
	const exg_places results = EXG_PLACE_BIT(EXG_RAX) | EXG_PLACE_BIT(EXG_RDX) |
	                           EXG_PLACE_BIT(EXG_PLACE_VECTOR) |
	                           EXG_PLACE_BIT(EXG_PLACE_VECTOR + 1);

	if (piece->instruction.opcode->info.call)
		return results;
	return exg_starts_marker(program, piece) ? 0 : exg_piece_data_flow(piece).writes;
}

static void build_index(struct exg_flow_index *index, const struct exg_program *program,
                        size_t first, size_t end)
{
	const struct exg_asm_piece *pieces = program->items + first;

	exg_flow_index_clear(index);
	index->first = first;
	index->count = end - first;
	index->nodes = exg_alloc(index->count, sizeof *index->nodes);
	for (size_t i = 0; i < index->count; i++) {
		const enum exg_flow flow = exg_flow_of(&pieces[i]);

		index->nodes[i].writes = written_by(program, &pieces[i]);
		index->nodes[i].falls_through = flow != EXG_JUMP && flow != EXG_INDIRECT_JUMP &&
		                                flow != EXG_RETURN && !exg_is_trap(&pieces[i]);
		if ((flow != EXG_JUMP && flow != EXG_BRANCH) ||
		    pieces[i].target < pieces[0].position)
			continue;

		const size_t target =
			exg_program_find(program, first, end, pieces[i].target) - first;

		if (target < index->count) {
			index->nodes[i].next_jump = index->nodes[target].first_jump;
			index->nodes[target].first_jump = (uint32_t)i + 1;
		}
	}
}

/* Adds the pieces that can run just before this one, apart from those in [first, end). */
static void add_ways_to(const struct exg_flow_node *nodes, size_t piece, size_t first, size_t end,
                        struct exg_piece_list *ways)
{
	if (nodes[piece - 1].falls_through && (piece - 1 < first || piece - 1 >= end))
		*EXG_PUSH(ways) = piece - 1;
	for (uint32_t jump = nodes[piece].first_jump; jump; jump = nodes[jump - 1].next_jump)
		if (jump - 1 < first || jump - 1 >= end)
			*EXG_PUSH(ways) = jump - 1;
}

static void add_once(struct exg_piece_list *list, size_t piece)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == piece)
			return;
	*EXG_PUSH(list) = piece;
}

/* Replaces the ways with the last writers of the register on each; false if on some way it comes
 * from outside. What a walk finds holds for every piece that it passed, unless it finds several
 * things, so later walks stop there and a function's loops take linear time together. */
static bool find_writers(struct constant_search *search, int place, struct exg_piece_list *ways)
{
	struct exg_flow_index *index = search->index;
	struct exg_piece_list writers = {0};
	bool inside = true;

	if (!index->last_walk[place])
		index->last_walk[place] = exg_alloc(index->count, sizeof(uint32_t));
	*EXG_PUSH(&index->findings) = SEVERAL_WRITERS;

	uint32_t *last_walk = index->last_walk[place];
	const uint32_t walk = (uint32_t)index->findings.count;

	while (inside && ways->count) {
		const size_t piece = ways->items[--ways->count];
		const size_t known = last_walk[piece] ? index->findings.items[last_walk[piece] - 1]
		                                      : SEVERAL_WRITERS;

		if (last_walk[piece] == walk)
			continue;
		if (index->nodes[piece].writes & EXG_PLACE_BIT(place)) {
			add_once(&writers, piece);
		} else if (known < SEVERAL_WRITERS) {
			add_once(&writers, known);
		} else if ((inside = known != FROM_OUTSIDE && piece > 0 && search->budget > 0)) {
			last_walk[piece] = walk;
			add_ways_to(index->nodes, piece, 0, 0, ways);
		}
		search->budget -= search->budget > 0;
	}
	if (writers.count == (inside ? 1 : 0))
		index->findings.items[walk - 1] = inside ? writers.items[0] : FROM_OUTSIDE;
	free(ways->items);
	*ways = writers;
	return inside && writers.count;
}

static bool value_before(struct constant_search *search, int place, size_t first, size_t end,
                         struct exg_symbolic *value);

/* Gives the instruction the address of what it names, and fetches what it loads. */
static bool bind_data(struct exg_named_data *data, const struct exg_asm_piece *piece,
                      struct exg_instruction *instruction, struct exg_symbolic *loaded)
{
	const struct exg_operand *reference = exg_memory_reference(instruction);

	if (instruction->opcode->loads)
		return reference && exg_data_load(data, piece, reference,
		                                  instruction->opcode->memory_bytes, loaded->bytes);
	if (!exg_data_is_named(data, piece))
		return true;
	if (!exg_data_address(data, piece, &instruction->symbol))
		return false;
	if (!reference)
		instruction->mc.operands[instruction->mc.operand_count - 1].value =
			(int64_t)instruction->symbol;
	return true;
}

/* What the piece leaves in its destination, if that is a constant. */
static bool fold(struct constant_search *search, size_t at, struct exg_symbolic *result)
{
	struct exg_instruction instruction = search->pieces[at].instruction;
	struct exg_dependencies reads, writes;
	struct exg_symbolic loaded = {0};
	struct exg_registers registers;

	if (!exg_can_fold(&instruction) || instruction.opcode->stack_step ||
	    !bind_data(search->data, &search->pieces[at], &instruction, &loaded))
		return false;
	exg_registers_start(&registers);
	exg_accesses_of(&instruction, &reads, &writes);
	/* An idiom needs no sources. */
	if (!exg_is_idiom(&instruction) && !exg_instruction_is(&instruction, "VPTERNLOG*"))
		EXG_EACH (read, &reads)
			if (read->place != EXG_PLACE_MEMORY &&
			    (read->place >= EXG_PLACE_FLAGS ||
			     !value_before(search, read->place, at, at + 1,
			                   &registers.places[read->place])))
				return false;
	*result = exg_interpret(&registers, &instruction, &loaded);
	return exg_is_constant(result);
}

/* The register's value on entering the pieces [first, end) from elsewhere. */
static bool value_before(struct constant_search *search, int place, size_t first, size_t end,
                         struct exg_symbolic *value)
{
	EXG_AUTOFREE struct exg_piece_list ways = {0};

	if (first == 0 || search->depth == MOST_STEPS)
		return false;
	for (size_t piece = first; piece < end; piece++)
		add_ways_to(search->index->nodes, piece, first, end, &ways);

	bool known = find_writers(search, place, &ways);

	search->depth++;
	for (size_t i = 0; known && i < ways.count; i++) {
		struct exg_symbolic written = {0};

		known = fold(search, ways.items[i], &written) &&
		        (i == 0 || memcmp(written.bytes, value->bytes, sizeof written.bytes) == 0);
		*value = written;
	}
	search->depth--;
	return known;
}

static exg_places read_before_written(const struct exg_program *program,
                                      const struct exg_asm_span *span)
{
	exg_places read = 0, written = 0;
	bool certain = true; /* that all pieces so far run */

	for (size_t i = span->first; i < span->end; i++) {
		const struct exg_data_flow effects = exg_piece_data_flow(&program->items[i]);

		read |= effects.reads & ~written;
		certain &= !exg_is_direct(&program->items[i]) ||
		           exg_flow_of(&program->items[i]) == EXG_CALL;
		written |= certain ? effects.writes : 0;
	}
	return read;
}

void exg_constants_find(struct exg_named_data *data, struct exg_flow_index *index,
                        struct exg_initial_values *values)
{
	const struct exg_program *program = data->code.program;
	const struct exg_asm_span *span = data->code.span;
	const size_t first = span->lead_in;
	const size_t end = span->function && span->function->end > span->end && !span->region
	                           ? span->function->end
	                           : span->end;
	const exg_places wanted = read_before_written(program, span) & ~EXG_PLACE_BIT(EXG_RSP);

	if (index->first != first || index->count != end - first)
		build_index(index, program, first, end);
	for (int place = 0; place < EXG_PLACE_FLAGS; place++) {
		struct constant_search search = {data, index, program->items + first,
		                                 .budget = BUDGET};
		const bool general = place < EXG_PLACE_VECTOR;
		struct exg_symbolic value;

		if (!(wanted & EXG_PLACE_BIT(place)) || values->defined[place] ||
		    !value_before(&search, place, span->first - first, span->end - first, &value))
			continue;
		/* Before linking, a dump shows 0 for every symbol: such a register may be a
		 * pointer, or the only other term of an address. */
		if (general && value.constant == 0 && program->form == EXG_FROM_DUMP)
			continue;
		exg_initial_values_set(values, (unsigned)place, value.bytes);
		if (general)
			exg_data_give_at(data, value.constant);
	}
}
