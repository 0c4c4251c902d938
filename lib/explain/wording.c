#include "explain/wording.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

enum { MOST_NAMED_REGISTERS = 3 };

const char *exg_limit_word(const struct exg_limit *limit)
{
	static const char *const words[] = {[EXG_LIMIT_CHAIN] = "chain",
	                                    [EXG_LIMIT_PORTS] = "ports",
	                                    [EXG_LIMIT_DISPATCH] = "dispatch",
	                                    [EXG_LIMIT_FETCH] = "fetch",
	                                    [EXG_LIMIT_MISPREDICTIONS] = "mispredictions",
	                                    [EXG_LIMIT_DENORMALS] = "denormals"};

	return limit->chain.through_memory ? "memory-chain" : words[limit->kind];
}

static void word_access(const struct exg_place_access *access, struct exg_buffer *out)
{
	if (access->place == EXG_PLACE_MEMORY)
		exg_buffer_puts(out, "memory");
	else if (access->place == EXG_PLACE_CARRY)
		exg_buffer_puts(out, "carry");
	else if (access->place == EXG_PLACE_FLAGS)
		exg_buffer_puts(out, "flags");
	else
		for (const char *name = exg_register_name(access->reg); *name; name++)
			exg_buffer_putc(out, (char)tolower(*name));
}

void exg_word_link(const struct exg_link *link, struct exg_buffer *out)
{
	word_access(&link->read, out);
	exg_buffer_puts(out, " -> ");
	word_access(&link->write, out);
}

static void word_count(unsigned count, struct exg_buffer *out)
{
	static const char *const words[] = {"no",   "one", "two",   "three", "four",
	                                    "five", "six", "seven", "eight", "nine"};

	if (count < EXG_COUNT(words))
		exg_buffer_puts(out, words[count]);
	else
		exg_buffer_printf(out, "%u", count);
}

/* A chain is known by what carries it from one pass to the next. */
static void word_chain(const struct exg_chain *chain, struct exg_buffer *out)
{
	unsigned named = chain->through_memory;

	exg_buffer_printf(out, "the chain through %s", named ? "memory" : "");
	for (size_t i = 0; i < chain->links.count && named < MOST_NAMED_REGISTERS; i++) {
		const struct exg_link *link = &chain->links.items[i];

		if (!link->passes || link->read.place == EXG_PLACE_MEMORY)
			continue;
		exg_buffer_puts(out, named++ ? " and " : "");
		word_access(&link->read, out);
	}
	if (chain->twins) {
		exg_buffer_puts(out, " and ");
		word_count(chain->twins, out);
		exg_buffer_puts(out, " more as slow");
	}
}

static void word_ports(const struct exg_port_list *ports, exg_units set, struct exg_buffer *out)
{
	exg_units rest = set;
	const char *first = ports->names[exg_units_take(&rest)];

	if (!rest && exg_ends_with(first, "DIV")) {
		exg_buffer_puts(out, "the divider");
		return;
	}
	if (set & ports->throughputs)
		exg_buffer_puts(out, "the throughput of ");
	else if (!exg_are_ports(ports, set))
		exg_buffer_puts(out, "LLVM's unit ");
	else
		exg_buffer_puts(out, exg_port_set_width(ports, set) > 1 ? "ports " : "port ");
	exg_port_set_describe(ports, set, false, out);
}

static void word_stall(const char *what, struct exg_stall stall, struct exg_buffer *out)
{
	exg_buffer_printf(out, "%s (%.2g times %.0f cycles) plus the other work", what, stall.times,
	                  stall.cycles / stall.times);
}

static bool crosses_blocks(const struct exg_work *work)
{
	return work->fetch_pieces > work->taken_branches * (1 + EXG_NEGLIGIBLE);
}

/* A mean over all paths, without the last digits that a loop's rare exit gives it. */
static double rounded(double count)
{
	return round(10 * count) / 10;
}

void exg_word_limit(const struct exg_explanation *explanation, const struct exg_limit *limit,
                    struct exg_buffer *out)
{
	const struct exg_work *work = &explanation->work;

	if (limit->kind == EXG_LIMIT_CHAIN) {
		word_chain(&limit->chain, out);
	} else if (limit->kind == EXG_LIMIT_PORTS) {
		word_ports(&work->ports, limit->ports, out);
	} else if (limit->kind == EXG_LIMIT_DISPATCH) {
		exg_buffer_printf(out, "the dispatch width (%g slot%s, %.2g a cycle)",
		                  rounded(work->slots), rounded(work->slots) == 1 ? "" : "s",
		                  work->width);
	} else if (limit->kind == EXG_LIMIT_MISPREDICTIONS) {
		word_stall("mispredicted branches", explanation->stalls.mispredictions, out);
	} else if (limit->kind == EXG_LIMIT_DENORMALS) {
		word_stall("denormal numbers", explanation->stalls.denormals, out);
	} else if (crosses_blocks(work)) {
		exg_buffer_printf(out, "instruction fetch (%g blocks of %u bytes)",
		                  rounded(work->fetch_pieces), work->fetch.block_bytes);
	} else if (rounded(work->taken_branches) == 1) {
		exg_buffer_puts(out, "one taken branch");
	} else {
		exg_buffer_printf(out, "%g taken branches", rounded(work->taken_branches));
	}
}

static void word_gain(const struct exg_explanation *explanation, const struct exg_limit *bound,
                      const struct exg_limit *next, struct exg_buffer *out)
{
	const double factor = bound->cycles / next->cycles;

	if (next->kind == EXG_LIMIT_PORTS && bound->kind != EXG_LIMIT_PORTS) {
		exg_buffer_printf(out, "; the ports allow %.2f", next->cycles);
	} else {
		exg_buffer_puts(out, "; the next limit is ");
		exg_word_limit(explanation, next, out);
		exg_buffer_printf(out, ", at %.2f", next->cycles);
	}
	if (factor < 1 + EXG_NEGLIGIBLE) {
		exg_buffer_puts(out, ", so a gain needs both to change");
	} else if (bound->chain.is_reduction && bound->chain.unbroken_cycles == 0) {
		exg_buffer_puts(out, "; ");
		word_count((unsigned)ceil(factor * (bound->chain.twins + 1) /
		                          (1 + EXG_NEGLIGIBLE / 2)),
		           out);
		exg_buffer_puts(out, " accumulators would reach that");
	} else {
		exg_buffer_printf(out, ", so there is up to %.0f %% of the time to gain",
		                  100 * (1 - 1 / factor));
	}
}

static double split_accesses(const struct exg_explanation *explanation,
                             const struct exg_limit *limit)
{
	double splits = 0;

	for (size_t i = 0; i < explanation->pass->count; i++)
		if (exg_step_is(&explanation->pass->items[i], "*MOV*") &&
		    exg_part_in_limit(explanation, limit, i).takes_part)
			splits += explanation->pass->habits.items[i].splits;
	return splits;
}

static double microcode_slots(const struct exg_explanation *explanation)
{
	const struct exg_step_work *steps = explanation->work.by_step;
	double slots = 0;

	for (size_t i = 0; i < explanation->pass->count; i++)
		if (steps[i].microcoded)
			slots += steps[i].slots * explanation->pass->habits.items[i].runs;
	return slots;
}

static void word_advice(const struct exg_explanation *explanation, const struct exg_limit *bound,
                        struct exg_buffer *out)
{
	if (bound->chain.unbroken_cycles > 0)
		exg_buffer_printf(out,
		                  " Unbroken, the chain would take %.2f; but it starts afresh %s, "
		                  "and its pieces overlap.",
		                  bound->chain.unbroken_cycles,
		                  explanation->pass->meetings.count
		                          ? "where the data changes the address"
		                          : "on another path, as where an inner loop starts again");
	else if (bound->kind == EXG_LIMIT_MISPREDICTIONS)
		exg_buffer_puts(
			out, " How many there are comes from a simulated predictor. Code without "
			     "the branch, or sorted data, would avoid them.");
	else if (bound->kind == EXG_LIMIT_DENORMALS)
		exg_buffer_puts(out, " Setting MXCSR's FTZ and DAZ bits, as -ffast-math does, "
		                     "would avoid them.");
	else if (bound->kind == EXG_LIMIT_PORTS &&
	         split_accesses(explanation, bound) > EXG_NEGLIGIBLE)
		exg_buffer_printf(out,
		                  " Accesses that span two cache lines (%g per iteration) count "
		                  "twice; aligned data would avoid that.",
		                  rounded(split_accesses(explanation, bound)));
	else if (bound->kind == EXG_LIMIT_DISPATCH && microcode_slots(explanation) > 0)
		exg_buffer_printf(
			out, " Microcode, which keeps dispatch to itself, takes %g of the slots.",
			rounded(microcode_slots(explanation)));
	else if (bound->kind == EXG_LIMIT_FETCH && explanation->work.fetch.jump_erratum)
		exg_buffer_puts(
			out, " A jump that touches a 32-byte boundary keeps the loop out of this "
			     "CPU's uop cache; assemble with -mbranches-within-32B-boundaries.");
	else if (bound->kind == EXG_LIMIT_FETCH && crosses_blocks(&explanation->work))
		exg_buffer_puts(out, " Aligning the code may save a block.");
}

void exg_word_bound(const struct exg_explanation *explanation, struct exg_buffer *out)
{
	const struct exg_limit *bound = exg_bound(explanation), *next = exg_next_limit(explanation);
	const bool explains = exg_bound_explains(explanation);

	if (!bound) {
		exg_buffer_puts(out, "No limit fits: the loop is faster than its costs allow.");
		return;
	}
	exg_buffer_puts(out,
	                explains ? "Bound by " : "No limit explains this time; the nearest is ");
	exg_word_limit(explanation, bound, out);
	exg_buffer_printf(out, ": %.2f cycles", bound->cycles);
	if (bound->basis == EXG_NOT_MEASURED)
		exg_buffer_puts(out, ", from costs that were not all measured");
	if (explains && next)
		word_gain(explanation, bound, next, out);
	exg_buffer_putc(out, '.');
	if (explains)
		word_advice(explanation, bound, out);
	if (explanation->depends_on_values)
		exg_buffer_printf(
			out,
			" Division and square root depend on their operands, which puts the "
			"bound between %.2f and %.2f; the %s ones are shown.",
			explanation->with_fast_values, explanation->with_slow_values,
			explanation->slow_values ? "slowest" : "fastest");
}
