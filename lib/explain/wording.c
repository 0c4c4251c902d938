#include "explain/wording.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

/* Less than this share of the time is within the error of the costs, and needs no cause. */
#define NEGLIGIBLE 0.10
/* Roughly, on any current core. It only decides whether mispredictions are worth a mention. */
#define MISPREDICTION_CYCLES 20

enum { MOST_NAMED_REGISTERS = 3 };

const char *exg_limit_word(const struct exg_limit *limit)
{
	static const char *const words[] = {[EXG_LIMIT_CHAIN] = "chain",
	                                    [EXG_LIMIT_PORTS] = "ports",
	                                    [EXG_LIMIT_DISPATCH] = "dispatch",
	                                    [EXG_LIMIT_BRANCHES] = "branches"};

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

void exg_word_limit(const struct exg_explanation *explanation, const struct exg_limit *limit,
                    struct exg_buffer *out)
{
	const struct exg_work *work = &explanation->work;

	if (limit->kind == EXG_LIMIT_CHAIN) {
		word_chain(&limit->chain, out);
	} else if (limit->kind == EXG_LIMIT_PORTS) {
		word_ports(&work->ports, limit->ports, out);
	} else if (limit->kind == EXG_LIMIT_DISPATCH) {
		exg_buffer_printf(out, "the dispatch width (%.4g slot%s, %.2g a cycle)",
		                  work->slots, work->slots == 1 ? "" : "s", work->width);
	} else {
		word_count(explanation->pass->taken_branches, out);
		exg_buffer_printf(out, " taken branch%s",
		                  explanation->pass->taken_branches == 1 ? "" : "es");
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
	if (factor < 1 + NEGLIGIBLE) {
		exg_buffer_puts(out, ", so a gain needs both to change");
	} else if (bound->chain.is_reduction) {
		exg_buffer_puts(out, "; ");
		word_count((unsigned)ceil(factor * (bound->chain.twins + 1) / (1 + NEGLIGIBLE / 2)),
		           out);
		exg_buffer_puts(out, " accumulators would reach that");
	} else {
		exg_buffer_printf(out, ", so there is up to %.0f %% of the time to gain",
		                  100 * (1 - 1 / factor));
	}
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
	if (explanation->depends_on_values)
		exg_buffer_printf(
			out,
			" Division and square root depend on their operands, which puts the "
			"bound between %.2f and %.2f; the %s ones are shown.",
			explanation->with_fast_values, explanation->with_slow_values,
			explanation->slow_values ? "slowest" : "fastest");
}

static bool branches_inside(const struct exg_pass *pass)
{
	for (size_t i = 0; i + 1 < pass->count; i++)
		if (pass->items[i].info.conditional_branch || pass->items[i].info.indirect_branch)
			return true;
	return false;
}

static bool has_step(const struct exg_pass *pass, bool (*fits)(const struct exg_step *step))
{
	for (size_t i = 0; i < pass->count; i++)
		if (fits(&pass->items[i]))
			return true;
	return false;
}

static bool accesses_memory(const struct exg_step *step)
{
	return step->info.may_load || step->info.may_store;
}

static bool is_x87(const struct exg_step *step)
{
	for (unsigned i = 0; i < step->info.implicit_def_count; i++)
		if (exg_equal(exg_register_name(step->info.implicit_defs[i]), "FPSW"))
			return true;
	return false;
}

static bool is_prefixed(const struct exg_step *step)
{
	return step->prefixed;
}

static void word_suspects(const struct exg_explanation *explanation, const struct exg_row *timing,
                          struct exg_buffer *out)
{
	const struct exg_pass *pass = explanation->pass;
	const struct exg_limit *bound = exg_bound(explanation), *next = exg_next_limit(explanation);
	const struct {
		bool applies;
		const char *text;
	} suspects[] = {
		{exg_equal(exg_row_get(timing, EXG_COL_STATUS), "noisy"), "a busy core"},
		{explanation->depends_on_values && !explanation->slow_values, "slower operands"},
		{explanation->ruled_out, "a faster form of the limit that was ruled out"},
		{explanation->reloads.partial, "a load that waits for a narrower store to finish"},
		{explanation->reloads.data_decides, "data that makes a load meet a recent store"},
		{isnan(pass->flips) && branches_inside(pass),
	         "branches that go another way or are mispredicted"},
		{pass->flips > NEGLIGIBLE * explanation->unexplained / MISPREDICTION_CYCLES,
	         "mispredicted branches"},
		{pass->typical < 1 - NEGLIGIBLE, "the other paths"},
		{has_step(pass, is_x87), "chains through the x87 stack"},
		{has_step(pass, is_prefixed), "a rep or lock prefix"},
		{bound && next && next->cycles > bound->cycles * (1 - 2 * NEGLIGIBLE),
	         "close limits that get in each other's way"},
		{has_step(pass, accesses_memory), "cache misses or split cache lines"},
		{true, "instruction fetch and decoding"},
	};
	const char *separator = " Possible causes, none of them measured: ";

	for (size_t i = 0; i < EXG_COUNT(suspects); i++)
		if (suspects[i].applies) {
			exg_buffer_printf(out, "%s%s", separator, suspects[i].text);
			separator = "; ";
		}
	exg_buffer_putc(out, '.');
}

void exg_word_remainder(const struct exg_explanation *explanation, const struct exg_row *timing,
                        struct exg_buffer *out)
{
	const double share = explanation->unexplained / explanation->measured;

	if (isnan(share))
		return;
	exg_buffer_printf(out, "Unexplained: %.2f of %.2f cycles (%.0f %%).",
	                  explanation->unexplained, explanation->measured, 100 * share);
	if (share <= NEGLIGIBLE)
		return;
	if (explanation->pass->typical < 1 - NEGLIGIBLE)
		exg_buffer_printf(out,
		                  " %.0f %% of the iterations take the path shown, and branches "
		                  "change direction %.2g times per iteration.",
		                  100 * explanation->pass->typical, explanation->pass->flips);
	word_suspects(explanation, timing, out);
}
