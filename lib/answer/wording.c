/* The sentences of an answer. */
#include "answer/private.h"

#include "cpu/cpu.h"

#define ROUGH 0.10        /* a time whose standard error is more than this share of it */
#define WORTH_A_WORD 0.05 /* of a hot spot's time, or of the run's */
#define MOSTLY 0.5        /* of a hot spot's time */
#define FLAT 0.5          /* a run with less than this share in its hot loops */
enum { MOST_NAMED = 3, LONGEST_NAME = 32 };

bool exg_is_hot_spot(const struct exg_row *row)
{
	return *exg_row_get(row, EXG_COL_RUN_SECONDS);
}

double exg_spot_number(const struct exg_hot_spot *spot, exg_column column)
{
	double number;

	return exg_row_number(spot->row, column, &number) ? number : NAN;
}

bool exg_spot_is_loop(const struct exg_hot_spot *spot)
{
	return !exg_equal(exg_row_get(spot->row, EXG_COL_KIND), "function");
}

size_t exg_spots_above(const struct exg_hot_spots *run, double share, size_t most)
{
	size_t count = 1;

	while (count < run->count && count < most &&
	       exg_spot_number(&run->items[count], EXG_COL_SHARE) >= share)
		count++;
	return count;
}

/* Only a row that was replayed says on which CPU. */
static const char *cpu_of(const struct exg_hot_spots *run)
{
	for (size_t i = 0; i < run->count; i++) {
		const char *name = exg_row_get(run->items[i].row, EXG_COL_CPU);

		if (*name)
			return *exg_cpu_named(name)->title ? exg_cpu_named(name)->title : name;
	}
	return "";
}

void exg_say_totals(const struct exg_hot_spots *run, struct exg_buffer *out)
{
	const double seconds = exg_spot_number(run->items, EXG_COL_RUN_SECONDS);
	const double kernel =
		round(100 * exg_spot_number(run->items, EXG_COL_RUN_KERNEL) / seconds);
	const double crowded = exg_spot_number(run->items, EXG_COL_RUN_CROWDED);
	const char *cpu = cpu_of(run), *end = exg_row_get(run->items[0].row, EXG_COL_RUN_EXIT);

	exg_buffer_printf(out, "%s s of CPU%s%s", exg_figure(seconds, 3).text, *cpu ? " on " : "",
	                  cpu);
	if (isfinite(kernel))
		exg_buffer_printf(out, ": %.0f %% in the program, %.0f %% in the kernel",
		                  100 - kernel, kernel);
	if (*end && !exg_equal(end, "0"))
		exg_buffer_printf(out, "; it ended %s %s", *end == 's' ? "by" : "with status", end);
	if (crowded >= EXG_NOTABLE_CROWDING)
		exg_buffer_printf(out, "; core shared %.0f %% of the time", 100 * crowded);
}

static double share_of_loops(const struct exg_hot_spots *run)
{
	double share = 0;

	EXG_EACH (spot, run)
		share += exg_spot_is_loop(spot) ? fmax(exg_spot_number(spot, EXG_COL_SHARE), 0) : 0;
	return share;
}

/* A run that is mostly the kernel's has few loops too, but is not flat. */
bool exg_is_flat(const struct exg_hot_spots *run)
{
	const double kernel = exg_spot_number(run->items, EXG_COL_RUN_KERNEL) /
	                      exg_spot_number(run->items, EXG_COL_RUN_SECONDS);

	return share_of_loops(run) < FLAT * (1 - fmax(kernel, 0)) && !(kernel > FLAT);
}

void exg_say_coverage(const struct exg_hot_spots *run, size_t shown, struct exg_buffer *out)
{
	double left = 1;

	for (size_t i = 0; i < shown; i++)
		left -= fmax(exg_spot_number(&run->items[i], EXG_COL_SHARE), 0);
	if (exg_is_flat(run))
		exg_buffer_printf(out,
		                  "The profile is flat or recursive: hot loops hold only %.0f %% "
		                  "of the run, so functions are listed. ",
		                  100 * share_of_loops(run));
	if (left >= WORTH_A_WORD)
		exg_buffer_printf(out, "Another %.0f %% is spent elsewhere%s.", 100 * left,
		                  shown < run->count ? "; --full shows more" : "");
}

struct exg_figure exg_cycles_text(double cycles)
{
	struct exg_figure figure;

	snprintf(figure.text, sizeof figure.text, "%.*f",
	         cycles >= 100  ? 0
	         : cycles >= 10 ? 1
	                        : 2,
	         cycles);
	return figure;
}

void exg_say_name(const char *name, struct exg_buffer *out)
{
	const bool is_long = strlen(name) > LONGEST_NAME;
	EXG_SCOPED(buffer) brief = {0};
	unsigned depth = 0;

	for (const char *c = name; *c; c++) {
		const bool opens = is_long && *c == '<' && c > name && c[-1] != '<' &&
		                   !(c - name >= 8 && exg_starts_with(c - 8, "operator"));

		depth -= depth && *c == '>';
		if (!depth)
			exg_buffer_putc(&brief, *c);
		depth += opens;
	}

	const char *start = exg_buffer_text(&brief);

	for (const char *inner; strlen(start) > LONGEST_NAME && (inner = strstr(start, "::")) &&
	                        strstr(inner + 2, "::");)
		start = inner + 2;
	exg_buffer_puts(out, start);
}

/* In a stripped file, only the address tells one loop from another. A library's line is of less use
 * than its caller's, which is said elsewhere. */
void exg_say_where(const struct exg_hot_spot *spot, struct exg_buffer *out)
{
	const char *function = exg_row_get(spot->row, EXG_COL_FUNCTION);
	const char *source = exg_row_get(spot->row, EXG_COL_SOURCE);

	if (!*function || (!*source && exg_spot_is_loop(spot)))
		function = exg_row_get(spot->row, EXG_COL_NAME);
	exg_say_name(function, out);
	if (*source && !*exg_row_get(spot->row, EXG_COL_CALLER))
		exg_buffer_printf(out, ", %s", basename(source));
}

static bool is_rough(const struct exg_hot_spot *spot)
{
	return exg_spot_number(spot, EXG_COL_OBSERVED_ERROR) >
	       ROUGH * exg_spot_number(spot, EXG_COL_OBSERVED);
}

/* A replay lacks the program's cold caches, so it never stands for the program's own time. */
void exg_say_time(const struct exg_hot_spot *spot, struct exg_buffer *out)
{
	const double cycles = exg_spot_number(spot, EXG_COL_OBSERVED);
	const double spread = exg_spot_number(spot, EXG_COL_OBSERVED_SPREAD);

	if (!exg_spot_is_loop(spot)) {
		exg_buffer_printf(out, "%.0f %% of the run, outside any hot loop",
		                  100 * exg_spot_number(spot, EXG_COL_SHARE));
		return;
	}
	if (isnan(cycles)) {
		exg_buffer_puts(out, "its iterations could not be timed in the program");
		if (!isnan(exg_spot_number(spot, EXG_COL_VALUE)) && spot->parts.count)
			exg_buffer_printf(out, "; a warm replay takes %s%s cycles",
			                  exg_equal(exg_row_get(spot->row, EXG_COL_BOUND), "upper")
			                          ? "at most "
			                          : "",
			                  exg_cycles_text(spot->parts.cycles).text);
		return;
	}
	exg_buffer_printf(out, "%s%s cycles an iteration", is_rough(spot) ? "roughly " : "",
	                  exg_cycles_text(cycles).text);
	if (spread > cycles)
		exg_buffer_puts(out, " (very uncertain)");
	else if (spread > cycles / 2)
		exg_buffer_printf(out, " (give or take %s over the run)",
		                  exg_cycles_text(spread).text);
	else if (spread > 0)
		exg_buffer_printf(out, " (%s to %s over %s)", exg_cycles_text(cycles - spread).text,
		                  exg_cycles_text(cycles + spread).text,
		                  *exg_row_get(spot->row, EXG_COL_PHASES) ? "its main phase"
		                                                          : "the run");
}

/* Lists a cell's NAME and SHARE words, from the least share on, as "memcpy (40 %), free (8 %)".
 * Returns how many. */
static size_t list_shares(double least, const char *cell, char separator, const char *lead,
                          const char *unit, struct exg_buffer *out)
{
	size_t listed = 0;

	for (struct exg_span word; listed < MOST_NAMED && exg_cell_word(&cell, &word);) {
		char name[1024], number[32];
		double share;

		exg_span_text(&word, separator, name, sizeof name);
		exg_span_text(&word, separator, number, sizeof number);
		if (!exg_parse_double(number, &share) || share < least)
			continue;
		exg_buffer_puts(out, listed++ ? ", " : lead);
		exg_say_name(exg_equal(name, "page-faults") ? "page faults" : name, out);
		exg_buffer_printf(out, "%s (%.0f %%)", unit, 100 * share);
	}
	return listed;
}

static bool say_caller(const struct exg_hot_spot *spot, const char *lead, struct exg_buffer *out)
{
	const char *cell = exg_row_get(spot->row, EXG_COL_CALLER);
	struct exg_source_place caller;

	exg_span_place(&(struct exg_span){cell, strlen(cell)}, &caller);
	if (!*caller.function)
		return false;
	exg_buffer_puts(out, lead);
	exg_say_name(caller.function, out);
	if (caller.line)
		exg_buffer_printf(out, ", %s:%u", basename(caller.file), caller.line);
	return true;
}

static bool runs(const struct exg_hot_spot *spot, uint64_t address)
{
	struct exg_sampled_instruction unused;

	return exg_find_sampled_instruction(exg_row_get(spot->row, EXG_COL_SAMPLES), address,
	                                    &unused);
}

static bool encloses(const struct exg_hot_spot *outer, const struct exg_hot_spot *inner)
{
	const char *path = exg_row_get(inner->row, EXG_COL_ADDRESSES);
	const char *blocks = exg_row_get(outer->row, EXG_COL_BLOCKS);
	const size_t head = strcspn(path, " ");

	for (struct exg_span block; head && exg_cell_word(&blocks, &block);)
		if (strncmp(block.text, path, head) == 0 && block.text[head] == ':')
			return outer != inner;
	return false;
}

/* A share leaves out the inner loops that have a row, but an iteration includes them. This is the
 * innermost one in which the spot's worst stall lies, or NULL. */
static const struct exg_hot_spot *culprit_inside(const struct exg_hot_spots *run,
                                                 const struct exg_hot_spot *spot)
{
	const struct exg_hot_spot *innermost = spot;

	EXG_EACH (other, run)
		if (spot->parts.count && spot->parts.cause >= EXG_CAUSE_MISPREDICTIONS &&
		    encloses(innermost, other) && runs(other, spot->parts.items[0].address))
			innermost = other;
	return innermost == spot ? NULL : innermost;
}

void exg_say_context(const struct exg_hot_spots *run, const struct exg_hot_spot *spot,
                     struct exg_buffer *out)
{
	const double threads = exg_spot_number(spot, EXG_COL_THREADS);
	const struct exg_hot_spot *inner = culprit_inside(run, spot);

	if (list_shares(WORTH_A_WORD, exg_row_get(spot->row, EXG_COL_PHASES), ':',
	                "It has phases: ", " cycles", out))
		exg_buffer_puts(out, "; the parts are of the first. ");
	if (inner) {
		exg_buffer_puts(out, "Its cycles, but not its share, include the loop at ");
		exg_say_where(inner, out);
		exg_buffer_puts(out, ". ");
	}
	if (list_shares(WORTH_A_WORD, exg_row_get(spot->row, EXG_COL_CALLEES), ',', "It calls ", "",
	                out))
		exg_buffer_puts(out, ". ");
	if (say_caller(spot, "It is called from ", out))
		exg_buffer_puts(out, ". ");
	if (threads > 1)
		exg_buffer_printf(out, "%.0f threads run it.", threads);
}

void exg_say_advice(const struct exg_cause_part *part, struct exg_buffer *out)
{
	if (!*part->advice || part->gain < WORTH_A_WORD)
		return;
	exg_buffer_printf(out, "Try: %s", part->advice);
	if (part->gain > 0)
		exg_buffer_printf(out, " (saves about %.0f %% of the loop)", 100 * part->gain);
	exg_buffer_putc(out, '.');
}

static void say_cause(const struct exg_hot_spots *run, const struct exg_hot_spot *spot,
                      struct exg_buffer *out)
{
	const struct exg_hot_spot *inner = culprit_inside(run, spot);
	const struct exg_cause_part *part =
		&spot->parts
			 .items[spot->parts.cause == EXG_CAUSE_UNEXPLAINED ? spot->parts.count - 1
	                                                                   : 0];
	const char *title = exg_cause_title(part->cause);

	if (inner && part->cause != EXG_CAUSE_UNEXPLAINED) {
		exg_buffer_printf(out, "%s, chiefly in its inner loop, ", title);
		exg_say_where(inner, out);
	} else if (strstr(part->headline, title)) {
		exg_buffer_puts(out, part->headline);
	} else {
		exg_buffer_printf(out, "%s%s%s", title, *part->headline ? ": " : "",
		                  part->headline);
	}
}

static void say_why(const struct exg_hot_spots *run, const struct exg_hot_spot *spot,
                    struct exg_buffer *out)
{
	if (spot->parts.count)
		say_cause(run, spot, out);
	else if (spot->parts.cause == EXG_CAUSE_SHARING)
		exg_buffer_puts(out, "sharing: it spins, waiting for another thread");
	else if (!list_shares(WORTH_A_WORD, exg_row_get(spot->row, EXG_COL_KERNEL), ':',
	                      "in the kernel: ", "", out))
		exg_buffer_puts(out, exg_spot_is_loop(spot) ? "not timed" : "no hot loop");
	/* The core's limits say little of code that the user did not write there. */
	if (spot->parts.cause < EXG_CAUSE_FETCH || !spot->parts.count)
		list_shares(MOSTLY, exg_row_get(spot->row, EXG_COL_CALLEES), ',', "; in ", "", out);
	if (!strstr(exg_row_get(spot->row, EXG_COL_CALLER), "@0x")) /* an address tells little */
		say_caller(spot, "; from ", out);
}

void exg_view_hot_spots(const struct exg_hot_spots *run, size_t shown, struct exg_view *view)
{
	EXG_SCOPED(buffer) text = {0};

	exg_view_column(view, (struct exg_view_column){.name = "share", .is_number = true});
	exg_view_column(view, (struct exg_view_column){
				      .name = "cycles", .is_number = true, .shown = EXG_IF_FILLED});
	exg_view_column(view, (struct exg_view_column){.name = "where"});
	exg_view_column(view, (struct exg_view_column){.name = "why"});
	for (const struct exg_hot_spot *spot = run->items; spot < run->items + shown; spot++) {
		const double cycles = exg_spot_number(spot, EXG_COL_OBSERVED);

		exg_view_textf(view, EXG_PLAIN, "%.0f %%",
		               100 * exg_spot_number(spot, EXG_COL_SHARE));
		exg_view_textf(view, EXG_PLAIN, "%s%s", is_rough(spot) ? "~" : "",
		               isnan(cycles) ? "" : exg_cycles_text(cycles).text);
		exg_buffer_clear(&text);
		exg_say_where(spot, &text);
		exg_view_text(view, exg_buffer_text(&text), EXG_BOLD);
		exg_buffer_clear(&text);
		say_why(run, spot, &text);
		exg_view_text(view, exg_buffer_text(&text), EXG_PLAIN);
		exg_view_end_row(view);
	}
}
