/* Compares two runs by the CPU time of each loop of the source. Cycles per iteration would not do,
 * since a compiler may unroll a loop, vectorize it, or make several of it. */
#include "answer/private.h"

/* Standard errors between runs of one program; tests/accuracy/against.sh tries them. */
#define DRIFT 0.02       /* of any time */
#define MOST_WANDER 0.05 /* of the time of a loop whose speed wanders within a run */
#define MISPLACED 0.008  /* of the run: time that goes now to one loop, now to its neighbour */
#define CROWD_DRIFT 0.05 /* of the time for which another thread shared the core */
#define MISPLACED_UNNAMED                                                                          \
	0.04          /* of the rest of the run, where no line ties nested loops together */
#define SIGNIFICANT 3 /* standard errors; a run has several loops to be wrong about */

/* Such a thread makes code at most twice as slow. */
#define MOST_CROWD_COST M_LN2

#define WORTH_LISTING 0.03 /* of either run */
#define WORTH_LISTING_ALONE 0.15
#define MOST_OF_A_RUN 0.5

enum run_side { BEFORE, AFTER, SIDES };

/* The hot spots of both runs that stand for one loop of the source. */
struct pairing {
	const struct exg_hot_spot *hottest[SIDES];
	double seconds[SIDES], cause_seconds[SIDES][EXG_CAUSE_COUNT];
};

struct run_comparison {
	const struct exg_hot_spots *runs[SIDES];
	size_t *pairing_of[SIDES]; /* for each hot spot: its number in items, plus one; or 0 */
	struct pairing *items;
	size_t count;
};

static const char *function_of(const struct exg_hot_spot *spot)
{
	const char *function = exg_row_get(spot->row, EXG_COL_FUNCTION);

	return *function ? function : exg_row_get(spot->row, EXG_COL_NAME);
}

static unsigned long line_of(const struct exg_hot_spot *spot)
{
	const char *colon = strrchr(exg_row_get(spot->row, EXG_COL_SOURCE), ':');

	return colon && exg_spot_is_loop(spot) ? strtoul(colon + 1, NULL, 10) : 0;
}

/* How many of the lines that hold the function's loops are above that one. */
static size_t lines_above(const struct exg_hot_spots *run, const char *function, unsigned long line)
{
	size_t count = 0;

	for (size_t i = 0; i < run->count; i++) {
		const unsigned long here = line_of(&run->items[i]);
		bool is_new =
			here && here < line && exg_equal(function_of(&run->items[i]), function);

		for (size_t j = 0; j < i && is_new; j++)
			is_new = line_of(&run->items[j]) != here ||
			         !exg_equal(function_of(&run->items[j]), function);
		count += is_new;
	}
	return count;
}

/* Ways to tell that two hot spots are the same work, the surest first. */
enum pairing_rule { BY_ORDER_IN_FUNCTION, BY_FUNCTION, BY_CALLER, BY_LINE, BY_WEIGHT, RULES };

/* Lines move when a file is edited, but the order of a function's loops seldom does. Leaves the
 * key empty if the rule does not apply. */
static void write_key(const struct run_comparison *comparison, enum pairing_rule rule,
                      enum run_side side, const struct exg_hot_spot *spot, struct exg_buffer *key)
{
	const char *function = function_of(spot), *caller = exg_row_get(spot->row, EXG_COL_CALLER);

	exg_buffer_clear(key);
	if (rule == BY_ORDER_IN_FUNCTION && line_of(spot) &&
	    lines_above(comparison->runs[BEFORE], function, ULONG_MAX) ==
	            lines_above(comparison->runs[AFTER], function, ULONG_MAX))
		exg_buffer_printf(key, "%zu %s",
		                  lines_above(comparison->runs[side], function, line_of(spot)),
		                  function);
	else if (rule == BY_FUNCTION || (rule == BY_CALLER && !*caller))
		exg_buffer_puts(key, function);
	else if (rule == BY_CALLER) /* a loop may have become a call of memcpy */
		exg_buffer_add(key, caller, strcspn(caller, ","));
	else if (rule == BY_LINE)
		exg_buffer_puts(key, basename(exg_row_get(spot->row, EXG_COL_SOURCE)));
	else if (rule == BY_WEIGHT && exg_spot_number(spot, EXG_COL_SHARE) > MOST_OF_A_RUN)
		exg_buffer_puts(key, "most of the run");
}

static void join(struct run_comparison *comparison, size_t number, enum run_side side, size_t at)
{
	const struct exg_hot_spot *spot = &comparison->runs[side]->items[at];
	const double seconds = fmax(exg_spot_number(spot, EXG_COL_SECONDS), 0);
	struct pairing *pairing = &comparison->items[number];

	comparison->pairing_of[side][at] = number + 1;
	pairing->seconds[side] += seconds;
	if (!pairing->hottest[side])
		pairing->hottest[side] = spot;
	EXG_EACH (part, &spot->parts)
		pairing->cause_seconds[side][part->cause] +=
			seconds * part->cycles / spot->parts.cycles;
}

/* Pairs the hot spots that are still alone and whose key occurs in both runs. */
static void apply_rule(struct run_comparison *comparison, enum pairing_rule rule)
{
	EXG_SCOPED(map) earlier = {0}, shared = {0};
	EXG_SCOPED(buffer) key = {0};
	const size_t first = comparison->count;

	for (unsigned pass = 0; pass < 3; pass++) {
		const enum run_side side = pass == 1 ? AFTER : BEFORE;

		for (size_t i = 0, number; i < comparison->runs[side]->count; i++) {
			write_key(comparison, rule, side, &comparison->runs[side]->items[i], &key);
			if (!key.length || comparison->pairing_of[side][i])
				continue;
			if (pass == 0)
				exg_map_add(&earlier, key.data, key.length);
			if (pass == 1 && exg_map_find(&earlier, key.data, key.length, &number) &&
			    first + exg_map_add(&shared, key.data, key.length) == comparison->count)
				comparison->count++;
			if (exg_map_find(&shared, key.data, key.length, &number))
				join(comparison, first + number, side, i);
		}
	}
}

static struct run_comparison compare(const struct exg_hot_spots *run,
                                     const struct exg_hot_spots *earlier)
{
	struct run_comparison comparison = {
		{earlier, run},
		.items = exg_alloc(earlier->count + run->count, sizeof(struct pairing)),
		.pairing_of = {exg_alloc(earlier->count, sizeof(size_t)),
	                       exg_alloc(run->count, sizeof(size_t))}};

	for (enum pairing_rule rule = 0; rule < RULES; rule++)
		apply_rule(&comparison, rule);
	for (enum run_side side = BEFORE; side < SIDES; side++) {
		for (size_t i = 0; i < comparison.runs[side]->count; i++) {
			if (comparison.pairing_of[side][i])
				continue;
			join(&comparison, comparison.count++, side, i);
		}
	}
	return comparison;
}

static void comparison_free(struct run_comparison *comparison)
{
	free(comparison->pairing_of[BEFORE]);
	free(comparison->pairing_of[AFTER]);
	free(comparison->items);
}

static struct pairing whole_of(const struct run_comparison *comparison)
{
	struct pairing whole = {0};

	for (enum run_side side = BEFORE; side < SIDES; side++) {
		whole.hottest[side] = comparison->runs[side]->items;
		whole.seconds[side] = exg_spot_number(whole.hottest[side], EXG_COL_RUN_SECONDS);
	}
	return whole;
}

/* Share of the run for which another thread used its core. */
static double crowding_of(const struct pairing *pairing, enum run_side side)
{
	return fmax(exg_spot_number(pairing->hottest[side], EXG_COL_RUN_CROWDED), 0);
}

/* The standard error of one side's time, as a share of it, squared. */
static double variance_of(const struct pairing *pairing, enum run_side side)
{
	const struct exg_hot_spot *spot = pairing->hottest[side];
	const double share = pairing->seconds[side] / exg_spot_number(spot, EXG_COL_RUN_SECONDS);
	const double samples = exg_spot_number(spot, EXG_COL_SAMPLE_COUNT);
	const double spread = exg_spot_number(spot, EXG_COL_OBSERVED_SPREAD) /
	                      exg_spot_number(spot, EXG_COL_OBSERVED);
	const double misplaced = *exg_row_get(spot->row, EXG_COL_SOURCE)
	                                 ? MISPLACED
	                                 : fmax(MISPLACED, MISPLACED_UNNAMED * (1 - share));
	const double wander = spread > 0 ? fmin(spread / 4, MOST_WANDER) : 0;

	return pow(DRIFT, 2) + pow(CROWD_DRIFT * crowding_of(pairing, side), 2) + pow(wander, 2) +
	       pow(misplaced / share, 2) + fmax((1 - share) / (share * samples), 0);
}

/* NAN if that side's hot spot has no time. */
static double gigahertz_of(const struct pairing *pairing, enum run_side side)
{
	return exg_spot_number(pairing->hottest[side], EXG_COL_OBSERVED) /
	       exg_spot_number(pairing->hottest[side], EXG_COL_NANOSECONDS);
}

/* The logarithm of the factor by which the machine alone may have made that side the slower one. */
static double noise_against(const struct pairing *pairing, enum run_side slower)
{
	const enum run_side faster = slower == BEFORE ? AFTER : BEFORE;

	return SIGNIFICANT * sqrt(variance_of(pairing, BEFORE) + variance_of(pairing, AFTER)) +
	       MOST_CROWD_COST *
	               fmax(crowding_of(pairing, slower) - crowding_of(pairing, faster), 0) +
	       fmax(log(gigahertz_of(pairing, faster) / gigahertz_of(pairing, slower)), 0);
}

static struct exg_speedup judge(const struct pairing *pairing)
{
	const double factor = pairing->seconds[BEFORE] / pairing->seconds[AFTER];

	if (!pairing->hottest[BEFORE] || !pairing->hottest[AFTER])
		return (struct exg_speedup){NAN, pairing->hottest[AFTER] ? "new" : "gone"};
	if (!(fabs(log(factor)) > noise_against(pairing, factor > 1 ? BEFORE : AFTER)))
		return (struct exg_speedup){factor, "no change"};
	return (struct exg_speedup){factor, factor > 1 ? "faster" : "slower"};
}

struct exg_speedup exg_speedup_of(const struct exg_hot_spots *run,
                                  const struct exg_hot_spots *earlier, const struct exg_row *row)
{
	struct run_comparison comparison = compare(run, earlier);
	struct pairing pairing = whole_of(&comparison);

	for (size_t i = 0; i < run->count; i++)
		if (run->items[i].row == row)
			pairing = comparison.items[comparison.pairing_of[AFTER][i] - 1];
	comparison_free(&comparison);
	return judge(&pairing);
}

static bool has_changed(struct exg_speedup speedup)
{
	return exg_has_word("faster slower", speedup.verdict);
}

static void say_speedup(struct exg_speedup speedup, struct exg_buffer *out)
{
	if (has_changed(speedup))
		exg_buffer_printf(out, "%s times ",
		                  exg_figure(fmax(speedup.factor, 1 / speedup.factor), 3).text);
	exg_buffer_puts(out, speedup.verdict);
}

/* The part that moved furthest in the direction of the whole. */
static void add_changed_part(const struct pairing *pairing, struct exg_view *view)
{
	const double *before = pairing->cause_seconds[BEFORE],
		     *after = pairing->cause_seconds[AFTER];
	const double change = pairing->seconds[AFTER] - pairing->seconds[BEFORE];
	enum exg_cause most = 0;

	for (enum exg_cause cause = 0; cause < EXG_CAUSE_COUNT; cause++)
		if ((after[cause] - before[cause]) / change > (after[most] - before[most]) / change)
			most = cause;
	if (after[most] != before[most] && pairing->hottest[BEFORE]->parts.count &&
	    pairing->hottest[AFTER]->parts.count)
		exg_view_textf(view, EXG_PLAIN, "%s: %.3f s, now %.3f", exg_cause_title(most),
		               before[most], after[most]);
}

static void add_pairing(const struct pairing *pairing, struct exg_view *view)
{
	const struct exg_hot_spot *before = pairing->hottest[BEFORE],
				  *after = pairing->hottest[AFTER];
	const struct exg_speedup speedup = judge(pairing);
	EXG_SCOPED(buffer) text = {0};

	for (enum run_side side = BEFORE; side < SIDES; side++)
		exg_view_textf(view, EXG_PLAIN, pairing->hottest[side] ? "%.3f" : "-",
		               pairing->seconds[side]);
	say_speedup(speedup, &text);
	exg_view_text(view, text.data,
	              !has_changed(speedup) ? EXG_FAINT
	              : speedup.factor > 1  ? EXG_GREEN
	                                    : EXG_RED);
	exg_buffer_clear(&text);
	exg_say_where(after ? after : before, &text);
	if (before && after && !exg_equal(function_of(before), function_of(after)))
		exg_buffer_printf(&text, " (was %s)", function_of(before));
	exg_view_text(view, exg_buffer_text(&text), EXG_BOLD);
	if (before && after && has_changed(speedup))
		add_changed_part(pairing, view);
	exg_view_end_row(view);
}

static int by_falling_time(const void *a, const void *b)
{
	const double *left = ((const struct pairing *)a)->seconds;
	const double *right = ((const struct pairing *)b)->seconds;
	const double first = fmax(left[BEFORE], left[AFTER]),
		     second = fmax(right[BEFORE], right[AFTER]);

	return (first < second) - (first > second);
}

void exg_view_comparison(const struct exg_hot_spots *run, const struct exg_hot_spots *earlier,
                         bool full, struct exg_view *view, struct exg_buffer *headline)
{
	struct run_comparison comparison = compare(run, earlier);
	const struct pairing whole = whole_of(&comparison);

	exg_buffer_puts(headline, "The whole run: ");
	say_speedup(judge(&whole), headline);
	exg_buffer_printf(headline, " (%s s of CPU before, %s s now)",
	                  exg_figure(whole.seconds[BEFORE], 3).text,
	                  exg_figure(whole.seconds[AFTER], 3).text);
	if (fmax(crowding_of(&whole, BEFORE), crowding_of(&whole, AFTER)) >= EXG_NOTABLE_CROWDING)
		exg_buffer_printf(headline,
		                  ". Another thread shared the core for %.0f %% of the earlier run "
		                  "and %.0f %% of this one, which blurs the comparison.",
		                  100 * crowding_of(&whole, BEFORE),
		                  100 * crowding_of(&whole, AFTER));
	exg_view_column(view, (struct exg_view_column){.name = "before, s", .is_number = true});
	exg_view_column(view, (struct exg_view_column){.name = "now, s", .is_number = true});
	exg_view_column(view, (struct exg_view_column){.name = "result"});
	exg_view_column(view, (struct exg_view_column){.name = "where"});
	exg_view_column(view, (struct exg_view_column){.name = "the part that moved most",
	                                               .shown = EXG_IF_FILLED});
	qsort(comparison.items, comparison.count, sizeof *comparison.items, by_falling_time);
	EXG_EACH (pairing, &comparison) {
		const double least = pairing->hottest[BEFORE] && pairing->hottest[AFTER]
		                             ? WORTH_LISTING
		                             : WORTH_LISTING_ALONE;

		if (full || pairing->seconds[BEFORE] >= least * whole.seconds[BEFORE] ||
		    pairing->seconds[AFTER] >= least * whole.seconds[AFTER])
			add_pairing(pairing, view);
	}
	comparison_free(&comparison);
}
