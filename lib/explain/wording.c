/* An explanation in words. */

#include "explain/private.h"

/* The share of the measured time that a limit must reach to be called its cause. */
#define CAUSE_SHARE 0.75

enum { MOST_NAMED_PLACES = 4 };

const char *exg_limit_word(const struct exg_explanation *explanation, const struct exg_limit *limit)
{
	static const char *const words[] = {[EXG_LIMIT_CHAIN] = "chain",
	                                    [EXG_LIMIT_PORTS] = "ports",
	                                    [EXG_LIMIT_DISPATCH] = "dispatch",
	                                    [EXG_LIMIT_FETCH] = "fetch"};

	const enum exg_cause cause = exg_limit_cause(explanation, limit);

	if (limit->chain.through_memory || cause == EXG_CAUSE_STORE_FORWARDING)
		return "memory-chain";
	if (cause == EXG_CAUSE_CALLS && limit->units & explanation->units.phrases)
		return "fetch";
	return words[limit->kind];
}

static void word_place(const struct exg_dependency *access, struct exg_buffer *out)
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

void exg_word_wait(const struct exg_wait *wait, struct exg_buffer *out)
{
	word_place(&wait->read, out);
	exg_buffer_puts(out, " -> ");
	word_place(&wait->write, out);
}

static void word_count(double count, struct exg_buffer *out)
{
	static const char *const words[] = {"no",   "one", "two",   "three", "four",
	                                    "five", "six", "seven", "eight", "nine"};

	if (count < 10)
		exg_buffer_puts(out, words[(size_t)count]);
	else
		exg_buffer_printf(out, "%.0f", count);
}

/* A mean over all paths, without the last digits that a loop's rare exit gives it. */
static void word_mean(double count, const char *one, const char *several, struct exg_buffer *out)
{
	const double tenths = count < 20 ? round(10 * count) : 10 * round(count);

	exg_buffer_printf(out, "%.*f %s", fmod(tenths, 10) != 0, tenths / 10,
	                  tenths == 10 ? one : several);
}

/* Lists what carries those links from one pass to the next, as "memory, rax and xmm0". */
static void word_carriers(const struct exg_loop_model *loop, const struct exg_links *links,
                          struct exg_buffer *out)
{
	const struct exg_dependency *carriers[EXG_PLACE_COUNT];
	bool seen[EXG_PLACE_COUNT] = {0};
	size_t count = 0;

	EXG_EACH (link, links) {
		const struct exg_dependency *read = &loop->waits.items[link->wait].read;

		if ((link->passes || read->place == EXG_PLACE_MEMORY) && !seen[read->place]) {
			seen[read->place] = true;
			carriers[count++] = read;
		}
	}
	for (size_t i = 0; i < count && i < MOST_NAMED_PLACES; i++) {
		exg_buffer_puts(out, i == 0 ? "" : i + 1 == count ? " and " : ", ");
		word_place(carriers[i], out);
	}
	exg_buffer_puts(out, count > MOST_NAMED_PLACES ? " and others" : "");
}

static void word_chain(const struct exg_loop_model *loop, const struct exg_chain *chain,
                       struct exg_buffer *out)
{
	if (chain->twins)
		word_count(chain->twins + 1, out);
	exg_buffer_puts(out, chain->twins ? " separate chains through " : "the chain through ");
	word_carriers(loop, &chain->links, out);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void exg_word_ports(const struct exg_unit_names *units, exg_units ports, bool brief,
                    struct exg_buffer *out)
{
	const char *names[EXG_MAX_UNITS];
	size_t count = 0;

	while (ports)
		names[count++] = units->names[exg_units_take(&ports)];
	qsort(names, count, sizeof *names, by_name);
	for (size_t i = 0; i < count; i++) {
		const size_t stem = strcspn(names[i], "0123456789");
		const bool same_stem = i && strncmp(names[i], names[i - 1], stem) == 0;

		if (brief && same_stem && strlen(names[i]) == stem + 1)
			exg_buffer_puts(out, names[i] + stem);
		else
			exg_buffer_printf(out, "%s%s", i ? "+" : "", names[i]);
	}
}

/* Units that no row names are known by the instruction that needs them most. */
static void word_units(const struct exg_explanation *explanation, const struct exg_limit *limit,
                       struct exg_buffer *out)
{
	const struct exg_unit_names *units = &explanation->units;
	const char *text = explanation->pass.steps[exg_main_step(explanation, limit)].text;
	const exg_units named = limit->units & units->measured;
	exg_units rest = named ? named : limit->units;
	const char *name = units->names[exg_units_take(&rest)];

	if (units->phrases & limit->units) {
		exg_buffer_puts(out, name);
	} else if (!rest && (exg_equal(name, "LD") || exg_equal(name, "ST"))) {
		exg_buffer_puts(out, *name == 'L' ? "the load ports" : "the store ports");
	} else if (named) {
		exg_buffer_puts(out, rest ? "ports " : "port ");
		exg_word_ports(units, named, false, out);
	} else if (exg_limit_cause(explanation, limit) == EXG_CAUSE_DIVIDER) {
		exg_buffer_puts(out, "the divider");
	} else {
		exg_buffer_printf(out, "the %s of %.*s",
		                  limit->units & ~units->ports ? "throughput" : "ports",
		                  (int)strcspn(text, " "), text);
	}
}

static bool crosses_blocks(const struct exg_fetch *fetch)
{
	return fetch->mean_bytes == 0 && fetch->pieces > fetch->branches * (1 + EXG_NEGLIGIBLE);
}

void exg_word_limit(const struct exg_explanation *explanation, const struct exg_limit *limit,
                    struct exg_buffer *out)
{
	const double width = explanation->loop.core.width;
	const struct exg_fetch *fetch = &explanation->fetch;

	if (limit->kind == EXG_LIMIT_CHAIN) {
		word_chain(&explanation->loop, &limit->chain, out);
	} else if (limit->kind == EXG_LIMIT_PORTS) {
		word_units(explanation, limit, out);
	} else if (limit->kind == EXG_LIMIT_DISPATCH) {
		exg_buffer_puts(out, "the dispatch width (");
		if (exg_limit_basis(explanation, limit) == EXG_NOT_MEASURED)
			exg_buffer_puts(out, "assuming ");
		word_mean(limit->cycles * width, "slot, ", "slots, ", out);
		word_mean(width, "a cycle)", "a cycle)", out);
	} else if (fetch->mean_bytes > 0) {
		exg_buffer_printf(out, "instruction fetch (%.1f bytes an instruction)",
		                  fetch->mean_bytes);
	} else if (crosses_blocks(fetch)) {
		exg_buffer_puts(out, "instruction fetch (");
		word_mean(fetch->pieces, "block", "blocks", out);
		exg_buffer_printf(out, " of %u bytes)", fetch->block);
	} else {
		word_mean(fetch->branches, "taken branch", "taken branches", out);
	}
}

void exg_word_limit_plainly(const struct exg_explanation *explanation,
                            const struct exg_limit *limit, struct exg_buffer *out)
{
	const struct exg_unit_names *units = &explanation->units;
	const char *text = explanation->pass.steps[exg_main_step(explanation, limit)].text;

	if (limit->kind == EXG_LIMIT_DISPATCH) {
		word_mean(limit->cycles * explanation->loop.core.width, "µop", "µops", out);
		exg_buffer_printf(out, ", for a core that takes %.0f a cycle",
		                  explanation->loop.core.width);
	} else if (limit->kind == EXG_LIMIT_PORTS && limit->units & units->measured &&
	           !(limit->units & units->phrases)) {
		exg_buffer_printf(out, "the ports that run %.*s are full (",
		                  (int)strcspn(text, " "), text);
		exg_word_ports(units, limit->units & units->measured, true, out);
		exg_buffer_putc(out, ')');
	} else {
		exg_word_limit(explanation, limit, out);
	}
}

static void word_gain(const struct exg_explanation *explanation, const struct exg_limit *bound,
                      const struct exg_limit *next, struct exg_buffer *out)
{
	const double factor = fmax(1, explanation->expected / explanation->relaxed);

	exg_buffer_puts(out, "; the next limit is ");
	exg_word_limit(explanation, next, out);
	exg_buffer_printf(out, ", at %.2f", next->cycles);
	if (bound->cycles < next->cycles * (1 + EXG_NEGLIGIBLE)) {
		exg_buffer_puts(out, ", so a gain needs both to change");
	} else if (bound->chain.unbroken_cycles == 0 &&
	           exg_is_reduction(&explanation->loop, &bound->chain)) {
		exg_buffer_puts(out, "; ");
		word_count(ceil(factor * (bound->chain.twins + 1) / (1 + EXG_NEGLIGIBLE / 2)), out);
		exg_buffer_puts(out, " accumulators would reach that");
	} else {
		exg_buffer_printf(out, ", so up to %.0f %% of the time can be saved",
		                  100 * (1 - 1 / factor));
	}
}

static void word_advice(const struct exg_explanation *explanation, const struct exg_limit *bound,
                        struct exg_buffer *out)
{
	double splits = 0, microcode = 0;

	for (size_t i = 0; i < explanation->pass.path; i++) {
		const struct exg_op *op = &explanation->loop.ops.items[i];

		splits += exg_share_of(&explanation->loop, bound, i).takes_part ? op->memory.splits
		                                                                : 0;
		microcode += op->slots_basis == EXG_MEASURED_TOGETHER ? op->slots * op->runs : 0;
	}
	if (bound->chain.unbroken_cycles > 0)
		exg_buffer_printf(out,
		                  " Unbroken, the chain would take %.2f; but it starts afresh %s, "
		                  "and its pieces overlap.",
		                  bound->chain.unbroken_cycles,
		                  explanation->pass.meetings.count
		                          ? "where the data changes the address"
		                          : "on another path, as where an inner loop starts again");
	else if (bound->kind == EXG_LIMIT_PORTS && splits > EXG_NEGLIGIBLE)
		exg_buffer_puts(out,
		                " Accesses that span two cache lines count twice; aligned data "
		                "would avoid that.");
	else if (bound->kind == EXG_LIMIT_DISPATCH && microcode > 0)
		exg_buffer_printf(
			out, " Microcode, which keeps dispatch to itself, takes %.0f of the slots.",
			microcode);
	else if (bound->kind == EXG_LIMIT_FETCH && explanation->fetch.jump_erratum)
		exg_buffer_puts(
			out, " A jump that touches a 32-byte boundary keeps the loop out of this "
			     "CPU's uop cache; assemble with -mbranches-within-32B-boundaries.");
	else if (bound->kind == EXG_LIMIT_FETCH && crosses_blocks(&explanation->fetch))
		exg_buffer_puts(out, " Aligning the code may save a block.");
}

void exg_word_bound(const struct exg_explanation *explanation, struct exg_buffer *out)
{
	const struct exg_limit *bound = exg_limit_at(explanation, 0);
	const struct exg_limit *next = exg_limit_at(explanation, 1);
	const struct exg_cause_parts *parts = &explanation->parts;
	const bool is_stalled =
		parts->cause != explanation->core_cause && parts->cause != EXG_CAUSE_UNEXPLAINED;
	const bool explains =
		!is_stalled && (!(explanation->expected < parts->cycles * CAUSE_SHARE) ||
	                        parts->cycles <= explanation->with_slow_values);

	if (!bound) {
		if (explanation->pass.count)
			exg_buffer_puts(out,
			                "No limit fits: the loop is faster than its costs allow.");
		return;
	}
	if (is_stalled)
		exg_buffer_printf(out, "Bound by %s: %.2f cycles. ", exg_cause_title(parts->cause),
		                  parts->items[0].cycles);
	exg_buffer_puts(out, explains ? "Bound by " : "The core's own limit is ");
	exg_word_limit(explanation, bound, out);
	exg_buffer_printf(out, ": %.2f cycles", bound->cycles);
	if (exg_limit_basis(explanation, bound) == EXG_NOT_MEASURED)
		exg_buffer_puts(out, ", from costs that were not all measured");
	if (explains && next)
		word_gain(explanation, bound, next, out);
	exg_buffer_puts(out, explains || is_stalled ? "." : ", which does not explain this time.");
	if (explanation->expected > bound->cycles * (1 + EXG_NEGLIGIBLE))
		exg_buffer_printf(out,
		                  " Instructions wait for each other longer than the core can look "
		                  "ahead, or meet at a port, which makes that %.2f.",
		                  explanation->expected);
	if (explains)
		word_advice(explanation, bound, out);
	if (explanation->with_slow_values > 0)
		exg_buffer_printf(
			out,
			" Division and square root depend on their operands, which puts the "
			"time between %.2f and %.2f; the %s ones are shown.",
			explanation->with_fast_values, explanation->with_slow_values,
			explanation->slow_values ? "slowest" : "fastest");
}
