/* discover.c: the ports of a core that no table describes. The streams of all families are tried.
 * A stream's rate says how many ports it has, and its mixes with the others which it shares with
 * them. The ports are then numbered so as to agree with all of that. */
#include "ports/mix.h"

enum { MOST_STREAMS = 48, TIMINGS = 3 };

struct port_set {
	struct exg_blocker blocker; /* its ports are named last */
	struct exg_rates rates;
	int size;
	unsigned ports;
};

/* How a new set stands to an earlier one, which is no wider. */
struct relation {
	bool contains;
	int most_shared;
	bool exact; /* they share just that many; else dispatch may have limited their mix */
};

struct explorer {
	struct exg_mixer *mixer;
	double width;
	struct port_set sets[EXG_MOST_BLOCKERS]; /* the narrowest first */
	size_t count;
	int ports;
	bool shared;    /* integer and vector work go to the same ports */
	bool missed[2]; /* an integer stream, or a vector one, ran and got no set */
};

static bool is_vector(const struct exg_stream *stream)
{
	return stream->uses & EXG_USES_XMM;
}

/* Whatever goes wrong slows a stream, so its ports are at least its rate, rounded up. */
static int ports_for(double rate)
{
	return (int)ceil(rate / (1 + EXG_RATE_SLACK));
}

static struct port_set set_of_stream(struct explorer *explorer, const struct exg_stream *stream)
{
	double rate = 0;

	for (int i = 0; i < TIMINGS; i++)
		rate = fmax(rate, exg_stream_rate(explorer->mixer, stream));
	const int size = ports_for(rate);

	if (rate < size * (1 - EXG_SLOW_STREAM_SLACK) || !exg_can_block(size, explorer->width)) {
		explorer->missed[is_vector(stream)] |= rate > 0;
		return (struct port_set){.blocker.streams = {stream}};
	}
	return (struct port_set){.blocker = {.streams = {stream}, .fastest = size},
	                         .rates.of = {rate < size * (1 - EXG_RATE_SLACK) ? rate : size},
	                         .size = size};
}

static bool presses_on(struct explorer *explorer, const struct port_set *inner,
                       const struct port_set *outer)
{
	return exg_stream_pressure(explorer->mixer, inner->blocker.streams[0], inner->rates.of[0],
	                           explorer->width, &outer->blocker, outer->rates) > 0;
}

/* Where the two have ports of their own, a move from one side to the other still takes a result bus
 * there, and would seem to share a port. */
static bool are_apart(const struct explorer *explorer, const struct port_set *a,
                      const struct port_set *b)
{
	return !explorer->shared &&
	       is_vector(a->blocker.streams[0]) != is_vector(b->blocker.streams[0]);
}

/* Mixed in the ratio of their sizes, two streams run at the rate of all the ports that they have.
 */
static struct relation relate(struct explorer *explorer, const struct port_set *narrow,
                              const struct port_set *wide)
{
	const int both = narrow->size + wide->size;
	EXG_SCOPED(tested_body) tested = {0};
	int ports = wide->size + 1;

	if (narrow->size < wide->size && presses_on(explorer, narrow, wide))
		return (struct relation){true, narrow->size, true};
	exg_tested_body_of_stream(&tested, narrow->blocker.streams[0], narrow->rates.of[0]);
	/* An even number, since a stream may be a pair of instructions. */
	const double length = 2 * ceil(tested.count / 2.0 * wide->size / narrow->size);

	for (int i = 0; i < TIMINGS && ports < both; i++) {
		struct exg_cost cost;

		if (exg_mix_cost(explorer->mixer, &tested, wide->blocker.streams[0],
		                 wide->rates.of[0], length, &cost))
			ports = (int)fmax(ports,
			                  ports_for(wide->rates.of[0] * (tested.count + length) /
			                            (cost.value * tested.count + length)));
	}
	return (struct relation){false, ports < both ? both - ports : 0, both < explorer->width};
}

/* How badly these ports suit a new set: -1 if they cannot be its own. Among equals, the fewest of
 * the ports that are known already is best. */
static int misfit(const struct explorer *explorer, const struct relation *relations, unsigned ports)
{
	int score = __builtin_popcount(ports & ((1u << explorer->ports) - 1));

	for (size_t i = 0; i < explorer->count; i++) {
		const int shared = __builtin_popcount(ports & explorer->sets[i].ports);

		if (shared > relations[i].most_shared ||
		    (relations[i].contains && shared < explorer->sets[i].size))
			return -1;
		if (relations[i].exact)
			score += EXG_MOST_PORTS * (relations[i].most_shared - shared);
	}
	return score;
}

/* While a 512-bit µop is in flight, a core that closes a port to it closes it to all vectors. */
static bool may_run_beside_512(const struct port_set *set)
{
	return set->size == 1 || !is_vector(set->blocker.streams[0]);
}

static void number_ports(struct explorer *explorer, struct port_set set)
{
	const bool is_512 = set.blocker.streams[0] == &exg_vpaddd_512;
	const int limit = (int)fmin(explorer->ports + set.size, EXG_MOST_PORTS);
	struct relation relations[EXG_MOST_BLOCKERS];
	int best = -1;

	for (size_t i = 0; i < explorer->count; i++) {
		const struct port_set *known = &explorer->sets[i];

		if (are_apart(explorer, known, &set))
			relations[i] = (struct relation){0};
		else if (known->size <= set.size && (!is_512 || may_run_beside_512(known)))
			relations[i] = relate(explorer, known, &set);
		else
			relations[i] = (struct relation){.most_shared = set.size};
	}
	for (unsigned ports = 1; ports < 1u << limit && explorer->count < EXG_MOST_BLOCKERS;
	     ports++) {
		const int score = __builtin_popcount(ports) == set.size
		                          ? misfit(explorer, relations, ports)
		                          : -1;

		if (score >= 0 && (best < 0 || score < best)) {
			best = score;
			set.ports = ports;
		}
	}
	explorer->missed[is_vector(set.blocker.streams[0])] |= best < 0;
	if (best < 0)
		return;
	for (int port = 0; port < limit; port++)
		if (set.ports >> port & 1) {
			set.blocker.ports[strlen(set.blocker.ports)] = "0123456789abcdef"[port];
			explorer->ports = (int)fmax(explorer->ports, port + 1);
		}
	explorer->sets[explorer->count++] = set;
}

/* A stream on the same ports as an earlier one becomes the second of that set. */
static void add_set(struct explorer *explorer, const struct port_set *set)
{
	for (struct port_set *known = explorer->sets; known < explorer->sets + explorer->count;
	     known++) {
		if (known->size != set->size || are_apart(explorer, known, set) ||
		    !presses_on(explorer, known, set) || !presses_on(explorer, set, known))
			continue;
		if (!known->blocker.streams[1]) {
			known->blocker.streams[1] = set->blocker.streams[0];
			known->rates.of[1] = set->rates.of[0];
		}
		return;
	}
	number_ports(explorer, *set);
}

static void try_stream(struct explorer *explorer, const struct exg_stream *stream,
                       struct port_set *tried, size_t *count)
{
	for (size_t i = 0; i < *count; i++)
		if (tried[i].blocker.streams[0] == stream)
			return;
	if (stream && *count < MOST_STREAMS && !explorer->mixer->shared)
		tried[(*count)++] = set_of_stream(explorer, stream);
}

/* A core may give a stream's moves ports too; its rate then shows the widest set, not its own. */
static bool moves_may_limit(const struct port_set *set, const struct port_set *tried, size_t count)
{
	const struct exg_stream *stream = set->blocker.streams[0];

	for (size_t i = 0; i < count; i++)
		if (tried[i].size > set->size * (1 + stream->moves))
			return false;
	return stream->moves > 0;
}

static void find_arithmetic_sets(struct explorer *explorer)
{
	struct port_set tried[MOST_STREAMS];
	size_t count = 0;

	for (size_t i = 0; i < (size_t)EXG_PORT_LAYOUTS * EXG_MOST_UNITS; i++) {
		const struct exg_unit *unit =
			exg_families[i / EXG_MOST_UNITS].units[i % EXG_MOST_UNITS];

		if (!unit || unit->kind == EXG_UNIT_MEMORY || unit->kind == EXG_UNIT_SHARED_512)
			continue;
		for (size_t k = 0; k < exg_unit_size(unit); k++)
			for (size_t which = 0; which < EXG_STREAMS_PER_BLOCKER; which++)
				try_stream(explorer, unit->blockers[k].streams[which], tried,
				           &count);
	}
	for (int size = 1; size < explorer->width; size++)
		for (size_t i = 0; i < count && !explorer->mixer->shared; i++)
			if (tried[i].size == size && !moves_may_limit(&tried[i], tried, count))
				add_set(explorer, &tried[i]);
}

/* A core that only splits 512-bit µops runs them at a whole fraction of the usual rate. */
static void find_512_set(struct explorer *explorer)
{
	const struct port_set wide = set_of_stream(explorer, &exg_vpaddd_512);

	if (wide.size && set_of_stream(explorer, &exg_vpaddd).size % wide.size)
		number_ports(explorer, wide);
}

static bool belongs_to(enum exg_unit_kind kind, const struct port_set *set, bool closes_a_port)
{
	const struct exg_stream *stream = set->blocker.streams[0];

	if (kind == EXG_UNIT_SHARED_512)
		return !closes_a_port || stream == &exg_vpaddd_512 || may_run_beside_512(set);
	if (kind == EXG_UNIT_SHARED)
		return stream != &exg_vpaddd_512;
	return is_vector(stream) == (kind == EXG_UNIT_VECTOR);
}

static struct exg_unit unit_of(const struct explorer *explorer, enum exg_unit_kind kind)
{
	const bool closes_a_port =
		explorer->count &&
		explorer->sets[explorer->count - 1].blocker.streams[0] == &exg_vpaddd_512;
	struct exg_unit unit = {kind, "U",
	                        .incomplete = (kind != EXG_UNIT_VECTOR && explorer->missed[0]) ||
	                                      (kind != EXG_UNIT_INTEGER && explorer->missed[1])};

	for (size_t i = 0; i < explorer->count; i++)
		if (belongs_to(kind, &explorer->sets[i], closes_a_port))
			unit.blockers[exg_unit_size(&unit)] = explorer->sets[i].blocker;
	unit.incomplete |= !exg_unit_size(&unit);
	return unit;
}

static bool vectors_share_ports(struct explorer *explorer)
{
	const struct port_set multiplier = set_of_stream(explorer, &exg_imul);
	const struct port_set adders = set_of_stream(explorer, &exg_vpaddd);

	return multiplier.size && presses_on(explorer, &multiplier, &adders);
}

/* Port 0 stands for loading and port 1 for storing, as in Zen's tables. */
static struct exg_unit memory_unit(struct explorer *explorer)
{
	struct exg_unit unit = {
		EXG_UNIT_MEMORY,
		"",
		{{"0", {&exg_load}, 1, 4, "LD", false}, {"1", {&exg_store}, 0.5, 2, "ST", false}},
		false,
		false};
	const struct exg_rates loads = {.of = {exg_stream_rate(explorer->mixer, &exg_load)}};

	if (exg_stream_pressure(explorer->mixer, &exg_store, 1, explorer->width, &unit.blockers[0],
	                        loads) != 0) {
		unit.blockers[0].ports[1] = '1';
		unit.blockers[0].hidden_by_inner = true;
	}
	return unit;
}

bool exg_discover(struct exg_mixer *mixer, double width, struct exg_discovery *found)
{
	struct explorer explorer = {.mixer = mixer, .width = width};
	const bool shared = explorer.shared = vectors_share_ports(&explorer);

	find_arithmetic_sets(&explorer);
	if (shared)
		find_512_set(&explorer);
	found->units[0] = unit_of(&explorer, shared ? EXG_UNIT_SHARED : EXG_UNIT_VECTOR);
	found->units[1] = unit_of(&explorer, shared ? EXG_UNIT_SHARED_512 : EXG_UNIT_INTEGER);
	found->units[2] = memory_unit(&explorer);
	found->family = exg_families[EXG_PORTS_UNNAMED];
	for (size_t i = 0; i < EXG_MOST_UNITS; i++)
		found->family.units[i] = &found->units[i];
	return !mixer->shared;
}
