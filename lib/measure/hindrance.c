#include "measure/gauge.h"

enum { BURSTS_PER_REFRESH = 16, ROUNDS = 100 };

static const struct hindrance {
	enum exg_probe_code probe;
	unsigned units;
	double cycles;  /* that a unit may take when nothing hinders it */
	double seconds; /* that the hindrance has been seen to last, with a margin */
	double doubt;   /* of the patience that is left: the wait for a speed that was never seen */
} hindrances_known[EXG_HINDRANCE_KINDS] = {
	/* Skylake runs wide arithmetic at a quarter of its speed for some 100 µs, until it has
         * lowered its frequency (trace skylake/frequency-step). A unit then takes over 2 cycles. */
	[EXG_THROTTLE_ZMM] = {EXG_PROBE_WIDEST_VECTORS, 6 * EXG_VECTOR_UNITS, 1.3, 0.006, 0},
	[EXG_THROTTLE_YMM] = {EXG_PROBE_VECTORS, 4 * EXG_VECTOR_UNITS, 1.3, 0.006, 0},
	/* Zen 3 slows dense code by up to a half, until such code has run for 2 to 4 ms. */
	[EXG_THROTTLE_DENSE] = {EXG_PROBE_VECTORS, 50 * EXG_VECTOR_UNITS, 0.5, 0.006, 0},
	/* While a nearly idle sibling on Skylake has a Spectre mitigation on, indirect jumps are
         * not predicted: a round then takes 12 cycles, not 2 to 6. */
	[EXG_SLOWED_JUMPS] = {EXG_PROBE_JUMPS, ROUNDS, 8.5, 0.5, 0},
	/* Such a sibling can also keep stores below their rate of one a cycle. */
	[EXG_SLOWED_STORES] = {EXG_PROBE_STORES, ROUNDS, 8.5, 0.05, 0},
	/* On Zen 3, loads and stores have run a third slower for seconds, beside NOPs at full
           speed. */
	[EXG_SLOWED_STORE_PAIRS] = {EXG_PROBE_STORES, 2 * ROUNDS, 4.1, 0.05, 0.3},
};

/* Whether the code may return, or jump through a register: it branches, and has such an opcode. */
static bool may_jump_indirectly(const struct exg_loop_request *code)
{
	enum { RETURN = 0xc3, INDIRECT = 0xff };
	const struct exg_buffer *bytes = &code->body->bytes;

	return code->setup->uses & EXG_USES_BRANCH &&
	       (memchr(bytes->data, RETURN, bytes->length) ||
	        memchr(bytes->data, INDIRECT, bytes->length));
}

/* A probe can itself change the frequency, so it runs only beside code with the same demands. */
unsigned exg_hindrances_of(const struct exg_profile *profile, const struct exg_loop_request *code,
                           double cycles_per_pass)
{
	uint32_t uses = code->setup->uses;
	const bool applies[EXG_HINDRANCE_KINDS] = {
		[EXG_THROTTLE_ZMM] = uses & EXG_USES_ZMM,
		[EXG_THROTTLE_YMM] = uses & EXG_USES_YMM && !(uses & EXG_USES_ZMM),
		[EXG_THROTTLE_DENSE] = (double)code->body->bytes.length >=
	                               EXG_DENSE_BYTES_PER_CYCLE * cycles_per_pass,
		[EXG_SLOWED_JUMPS] = code->recording || may_jump_indirectly(code),
		[EXG_SLOWED_STORES] = code->recording || code->touches_memory,
		[EXG_SLOWED_STORE_PAIRS] = code->recording || code->touches_memory,
	};
	unsigned kinds = 0;

	for (unsigned kind = 0; kind < EXG_HINDRANCE_KINDS; kind++)
		kinds |= (unsigned)applies[kind] << kind;
	return kinds & profile->hindrances;
}

static bool is_slow(const struct hindrance *hindrance, const struct exg_probe_record *record,
                    double cycles)
{
	return cycles > fmax(record->cycles, hindrance->cycles) * (1 + EXG_HINDRANCE_SLACK);
}

static bool is_hindered(const struct hindrance *hindrance, struct exg_probe_record *record,
                        struct exg_gauge *gauge)
{
	double cycles = exg_gauge_cycles(gauge, hindrance->probe, hindrance->units);

	/* The first try may meet cold code, or an interrupt. */
	if (is_slow(hindrance, record, cycles))
		cycles = exg_gauge_cycles(gauge, hindrance->probe, hindrance->units);
	if (cycles * (1 + EXG_HINDRANCE_SLACK) < record->cycles)
		record->cycles = cycles;
	if (!is_slow(hindrance, &(struct exg_probe_record){0}, cycles) &&
	    ++record->passes == EXG_PROVING_PASSES)
		record->cycles = 0;
	return is_slow(hindrance, record, cycles);
}

/* A core that has never had the nominal speed, and does not get it now, is held to its best. */
static void outlast(const struct hindrance *hindrance, struct exg_probe_record *record,
                    struct exg_gauge *gauge, double patience)
{
	struct exg_machine *machine = gauge->machine;
	bool is_proven = record->passes >= EXG_PROVING_PASSES;
	double seconds = is_proven ? fmin(hindrance->seconds, patience) : hindrance->seconds;
	double deadline = machine->now(machine) + seconds, best = INFINITY;
	int bursts = 0;

	do {
		best = fmin(best, exg_gauge_cycles(gauge, hindrance->probe, 4 * hindrance->units));
		if (++bursts % BURSTS_PER_REFRESH == 0)
			exg_gauge_refresh(gauge);
	} while (is_slow(hindrance, record, best) && machine->now(machine) < deadline);
	exg_gauge_refresh(gauge);
	if (is_proven || !is_slow(hindrance, record, best))
		return;
	record->waited += seconds;
	if (record->waited >= hindrance->doubt * patience && bursts > BURSTS_PER_REFRESH &&
	    exg_gauge_read(gauge).quiet)
		record->cycles = best;
}

bool exg_hindrance_outlast(struct exg_hindrances *hindrances, struct exg_gauge *gauge,
                           unsigned kinds, double patience)
{
	for (unsigned kind = 0; kind < EXG_HINDRANCE_KINDS; kind++)
		if (kinds & 1u << kind &&
		    is_hindered(&hindrances_known[kind], &hindrances->kinds[kind], gauge)) {
			outlast(&hindrances_known[kind], &hindrances->kinds[kind], gauge, patience);
			return true;
		}
	return false;
}
