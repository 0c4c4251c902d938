#include "measure/machine.h"

const char *const exg_probe_names[EXG_PROBE_COUNT] = {
	[EXG_STREAM_FEW_NOPS] = "few-nops",
	[EXG_STREAM_NOPS] = "nops",
	[EXG_STREAM_LONG_NOPS] = "long-nops",
	[EXG_STREAM_MOVES] = "moves",
	[EXG_PROBE_ADDS] = "adds",
	[EXG_PROBE_MULTIPLIES] = "multiplies",
	[EXG_PROBE_NARROW_VECTORS] = "narrow",
	[EXG_PROBE_VECTORS] = "vectors",
	[EXG_PROBE_WIDEST_VECTORS] = "widest",
	[EXG_PROBE_JUMPS] = "jumps",
	[EXG_PROBE_STORES] = "stores",
};

uint32_t exg_trace_key(const struct exg_loop_request *request)
{
	uint32_t key = request->data + (request->written_once ? EXG_DATA_KINDS : 0u);

	for (size_t i = 0; i < request->body->bytes.length; i++)
		key = key * 1000003 + (uint8_t)request->body->bytes.data[i] + 1;
	return key;
}

static struct exg_machine *traced(struct exg_machine *machine)
{
	return ((struct exg_tracer *)machine)->traced;
}

static double now(struct exg_machine *machine)
{
	return traced(machine)->now(traced(machine));
}

static EXG_PRINTF(2, 3) void record(struct exg_machine *machine, const char *format, ...)
{
	const struct exg_tracer *tracer = (struct exg_tracer *)machine;
	va_list args;

	fprintf(tracer->out, "%" PRIu64 " ", (uint64_t)((now(machine) - tracer->started) * 1e6));
	va_start(args, format);
	vfprintf(tracer->out, format, args);
	va_end(args);
	fputc('\n', tracer->out);
}

static bool record_failure(struct exg_machine *machine)
{
	machine->failure = traced(machine)->failure;
	record(machine, "failed %s", machine->failure);
	return false;
}

static bool load(struct exg_machine *machine, const struct exg_loop_request *request,
                 struct exg_run_pair *pair)
{
	if (!traced(machine)->load(traced(machine), request, pair))
		return record_failure(machine);
	record(machine, "load %" PRIu32 " %.0f %.0f %" PRIu64 " %.3f %.0f %d %s",
	       exg_trace_key(request), pair->passes[EXG_LONG], pair->passes[EXG_SHORT],
	       pair->repeats, pair->rough_cycles, pair->most_overhead, pair->includes_loop,
	       pair->counted ? "pmu" : "clock");
	return true;
}

static bool run(struct exg_machine *machine, enum exg_length length, struct exg_run_time *time)
{
	if (!traced(machine)->run(traced(machine), length, time))
		return record_failure(machine);
	record(machine, "%s %.0f %.0f %.3f", length == EXG_LONG ? "long" : "short", time->ticks,
	       time->counted, time->absent);
	return true;
}

static double probe(struct exg_machine *machine, enum exg_probe_code code, unsigned units)
{
	double ticks = traced(machine)->probe(traced(machine), code, units);

	record(machine, "%s %u %" PRIu64, exg_probe_names[code], units, (uint64_t)ticks);
	return ticks;
}

static void move(struct exg_machine *machine)
{
	traced(machine)->move(traced(machine));
	record(machine, "move");
}

struct exg_machine *exg_trace_start(struct exg_tracer *tracer, struct exg_machine *traced,
                                    FILE *out)
{
	*tracer = (struct exg_tracer){
		{load, run, probe, move, now, ""}, traced, out, traced->now(traced)};
	return &tracer->machine;
}
