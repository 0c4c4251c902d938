/* Runs a loop on symbols, so that two addresses meet only where the code makes them meet. */

#include "isa/interpreter.h"
#include "sim/sim.h"

enum {
	RECENT_STORES = 128, /* no core's store buffer holds more */
	LINE_BYTES = 64,
};

struct access {
	uint64_t address;
	unsigned bytes, pass;
	size_t instruction, number; /* the second counts stores */
};

struct tracer {
	struct exg_registers registers;
	struct access stores[RECENT_STORES]; /* a ring, like `values` */
	struct exg_symbolic values[RECENT_STORES];
	size_t store_count, drained;
	uint64_t block; /* that the latest store ended in */
	unsigned block_bytes;
	bool has_one_pointer;
	double weight; /* of this pass in the means */
};

/* The place in the ring of the latest store that shares a byte with the access, or -1. */
static int latest_overlap(const struct tracer *tracer, const struct access *access)
{
	for (size_t age = 1; age <= RECENT_STORES && age <= tracer->store_count; age++) {
		const size_t at = (tracer->store_count - age) % RECENT_STORES;
		const struct access *store = &tracer->stores[at];

		if (access->address - store->address < store->bytes ||
		    store->address - access->address < access->bytes)
			return (int)at;
	}
	return -1;
}

/* Returns the value, if a store left it. */
static const struct exg_symbolic *load(struct tracer *tracer, const struct access *access,
                                       struct exg_footprint *footprint)
{
	const int at = latest_overlap(tracer, access);

	footprint->reload.found = false;
	if (at < 0)
		return NULL;

	const struct access *store = &tracer->stores[at];
	const uint64_t offset = access->address - store->address;

	footprint->reload =
		(struct exg_reload){true, store->instruction, access->pass - store->pass};
	if (offset < store->bytes && offset + access->bytes <= store->bytes)
		return offset ? NULL : &tracer->values[at];
	/* The load waits until the store is in the cache, and by then all the others are too. */
	if (store->number >= tracer->drained) {
		footprint->blocked += tracer->weight;
		tracer->drained = tracer->store_count;
	}
	return NULL;
}

/* Stores to one block, one after the other, go to the cache together. */
static void store(struct tracer *tracer, const struct access *access, struct exg_symbolic value,
                  struct exg_footprint *footprint)
{
	const size_t at = tracer->store_count % RECENT_STORES;
	const uint64_t first = access->address / tracer->block_bytes;
	const uint64_t last = first + (access->address % tracer->block_bytes + access->bytes - 1) /
	                                      tracer->block_bytes;

	footprint->fresh += tracer->weight * (latest_overlap(tracer, access) < 0);
	footprint->commits += tracer->weight * (double)(last - first + (first != tracer->block));
	tracer->block = last;
	tracer->stores[at] = *access;
	tracer->values[at] = value;
	tracer->stores[at].number = tracer->store_count++;
}

static void run(struct tracer *tracer, const struct exg_instruction *instruction,
                struct access access, struct exg_footprint *footprint)
{
	static const struct exg_symbolic pointer = {.unknown = 1};
	const struct exg_opcode *opcode = instruction->opcode;
	const struct exg_symbolic *loaded = NULL;
	struct exg_symbolic address, value;

	access.bytes =
		opcode->memory_bytes ? opcode->memory_bytes : (unsigned)abs(opcode->stack_step);
	access.bytes += !access.bytes;
	if (opcode->loads) {
		address = exg_load_address(&tracer->registers, instruction);
		access.address = exg_symbolic_number(&address);
		loaded = load(tracer, &access, footprint);
		if (!footprint->reload.found && access.bytes == sizeof(uint64_t) &&
		    tracer->has_one_pointer)
			loaded = &pointer;
	}
	if (opcode->stores) {
		address = exg_store_address(&tracer->registers, instruction);
		access.address = exg_symbolic_number(&address);
	}
	footprint->stride = (int64_t)(access.address - footprint->address);
	footprint->address = access.address;
	footprint->splits +=
		tracer->weight * (access.address % LINE_BYTES + access.bytes > LINE_BYTES);
	value = exg_interpret(&tracer->registers, instruction, loaded);
	if (opcode->stores)
		store(tracer, &access, value, footprint);
}

/* The first half of the passes only fills the store buffer. */
struct exg_footprint *exg_trace_memory(const struct exg_instruction *instructions, size_t count,
                                       const struct exg_known_registers *registers, unsigned passes,
                                       unsigned block_bytes)
{
	struct exg_footprint *footprints = exg_alloc(count + 1, sizeof *footprints);
	struct tracer *tracer = exg_alloc(1, sizeof *tracer);
	const unsigned counted = passes - passes / 2;

	tracer->block_bytes = block_bytes ? block_bytes : LINE_BYTES;
	tracer->has_one_pointer = registers->has_one_pointer;
	exg_registers_start(&tracer->registers);
	for (unsigned i = 0; i < EXG_COUNT(registers->values); i++)
		if (registers->known >> i & 1)
			tracer->registers.places[i] =
				(struct exg_symbolic){.constant = registers->values[i]};
	for (unsigned pass = 0; pass < passes; pass++) {
		tracer->weight = pass < passes - counted ? 0 : 1.0 / counted;
		for (size_t i = 0; i < count; i++)
			run(tracer, &instructions[i],
			    (struct access){.pass = pass, .instruction = i}, &footprints[i]);
	}
	free(tracer);
	return footprints;
}
