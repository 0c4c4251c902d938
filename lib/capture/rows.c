/* Every sample goes to one row: that of its loop, or else that of its function. */
#include <sys/wait.h>

#include "capture/profile.h"
#include "exec/trap.h"

#define WORTH_A_ROW 0.01         /* of the run */
#define BRIEFEST_FUNCTION 0.0015 /* seconds; less is a sample or two */
#define WORTH_A_WORD 0.005       /* of a row */

/* The long ones come last, so that a person can cut them off. */
static const char column_names[] =
	"opcode name function source share kind seconds observed observed_spread observed_error "
	"nanoseconds observed_instructions phases kernel faults threads callees caller mode status "
	"reason "
	"note bound "
	"stride "
	"bytes typical flips forwards denormals splits experiments suspects shared run_seconds "
	"run_kernel "
	"run_exit sample_count timeline llvm sched_class opcode_index form count asm hex insts "
	"sizes addresses "
	"detour "
	"blocks meetings samples needs needed_by regs loop";

/* Seconds by name. */
struct tally {
	struct exg_map names;
	EXG_LIST(double) seconds;
};

struct holder {
	size_t number; /* a loop's; functions follow the loops */
	double seconds;
};

struct report {
	struct exg_run_profile *profile;
	struct exg_capture_outcome *outcome;

	size_t *holders;      /* by visit */
	double *weights;      /* by location: the seconds that the row at hand spent there */
	double cycle, kernel; /* in seconds */
	double squares;       /* of the samples' seconds */
	struct exg_row *row;
};

static size_t tally_add(struct tally *tally, const char *name, double seconds)
{
	const size_t number = exg_map_add(&tally->names, name, strlen(name));

	if (number == tally->seconds.count)
		*EXG_PUSH(&tally->seconds) = 0;
	tally->seconds.items[number] += seconds;
	return number;
}

static size_t largest(const double *values, size_t count)
{
	size_t best = 0;

	for (size_t i = 1; i < count; i++)
		best = values[i] > values[best] ? i : best;
	return best;
}

static void tally_free(struct tally *tally)
{
	exg_map_free(&tally->names);
	free(tally->seconds.items);
}

static void put_field(struct exg_buffer *cell, const char *text)
{
	for (; *text; text++)
		if (strchr(" ,%", *text))
			exg_buffer_printf(cell, "%%%02X", *text);
		else
			exg_buffer_putc(cell, *text);
}

/* Sets the cell to NAME, the separator and a share for each, largest first; and frees the tally. */
static void write_tally(struct exg_row *row, exg_column column, struct tally *tally, char separator,
                        double all)
{
	struct exg_buffer cell = {0};

	for (size_t i;
	     tally->seconds.count &&
	     tally->seconds.items[i = largest(tally->seconds.items, tally->seconds.count)] >
	             WORTH_A_WORD * all;) {
		exg_buffer_separate(&cell, " ");
		put_field(&cell, tally->names.items[i].bytes);
		exg_buffer_printf(&cell, "%c%.3f", separator, tally->seconds.items[i] / all);
		tally->seconds.items[i] = 0;
	}
	exg_row_take(row, column, &cell);
	tally_free(tally);
}

static const struct exg_source_line *source_of(const struct report *report, size_t location)
{
	return exg_code_source(&report->profile->code, location);
}

static void put_source(struct exg_buffer *cell, const struct exg_source_line *source)
{
	put_field(cell,
	          exg_buffer_text(source->function.length ? &source->function : &source->symbol));
	exg_buffer_putc(cell, ',');
	put_field(cell, exg_buffer_text(&source->file));
	exg_buffer_putc(cell, ',');
	if (source->line)
		exg_buffer_printf(cell, "%u", source->line);
}

static bool is_own(const struct report *report, size_t loop, size_t location)
{
	const struct exg_claim *claim = exg_claim_of(report->profile, loop, location);

	return claim && claim->closeness == EXG_OWN;
}

static struct exg_instruction decode(const struct report *report, size_t location, uint64_t image)
{
	const struct exg_code_map *code = &report->profile->code;
	struct exg_instruction instruction;

	exg_instruction_decode(&instruction, report->profile->target,
	                       code->locations.items[location].bytes, EXG_MAX_INST_BYTES,
	                       exg_code_address(code, location, image));
	return instruction;
}

/* An interrupt lets the oldest instruction finish, so a sample shows the one after it. */
static size_t awaited_location(const struct report *report, const struct exg_visit *visit)
{
	const struct exg_location *location =
		&report->profile->code.locations.items[visit->location];
	const bool is_repeated = exg_is_repeated_at(&report->profile->code, visit->location);

	return visit->kernel == EXG_PAGE_FAULT || is_repeated || !location->previous
	               ? visit->location
	               : location->previous;
}

/* What the row's samples show. */
static void add_up_visits(const struct report *report, struct holder holder, size_t loop)
{
	const struct exg_run_profile *profile = report->profile;
	double *callers = exg_alloc(profile->code.locations.count, sizeof *callers), faults = 0;
	struct tally kernel = {0}, callees = {0};
	struct exg_map threads = {0};
	struct exg_buffer cell = {0};

	memset(report->weights, 0, profile->code.locations.count * sizeof *report->weights);
	for (size_t i = 0; i < profile->visits.count; i++) {
		const struct exg_visit *visit = &profile->visits.items[i];
		const struct exg_claim *claim = exg_claim_of(profile, loop, visit->location);

		if (report->holders[i] != holder.number)
			continue;
		report->weights[awaited_location(report, visit)] += visit->seconds;
		faults += visit->faults;
		exg_map_add(&threads, &visit->thread, sizeof visit->thread);
		if (visit->kernel != EXG_USER_CODE)
			tally_add(&kernel,
			          visit->kernel == EXG_PAGE_FAULT
			                  ? "page-faults"
			                  : exg_system_call_name((uint64_t)visit->kernel),
			          visit->seconds);
		if (claim && claim->closeness == EXG_CALLED)
			tally_add(&callees, source_of(report, visit->location)->symbol.data,
			          visit->seconds);
		callers[visit->caller] += visit->caller ? visit->seconds : 0;
	}
	write_tally(report->row, EXG_COL_KERNEL, &kernel, ':', holder.seconds);
	write_tally(report->row, EXG_COL_CALLEES, &callees, ',', holder.seconds);
	const size_t caller = largest(callers, profile->code.locations.count);
	const size_t place = loop ? profile->loops.items[loop].head
	                          : largest(report->weights, profile->code.locations.count);

	if (caller &&
	    !profile->code.modules.items[profile->code.locations.items[place].module].is_program)
		put_source(&cell, source_of(report, caller));
	exg_row_take(report->row, EXG_COL_CALLER, &cell);
	exg_row_setf(report->row, EXG_COL_FAULTS, "%.0f", faults);
	exg_row_setf(report->row, EXG_COL_THREADS, "%zu", threads.count);
	exg_map_free(&threads);
	free(callers);
}

struct listed {
	uint64_t address;
	size_t location;
};

static int by_address(const void *a, const void *b)
{
	const uint64_t first = ((const struct listed *)a)->address,
		       second = ((const struct listed *)b)->address;

	return EXG_COMPARE(first, second);
}

static void write_samples(const struct report *report, const struct exg_snapshot *snapshot,
                          size_t head, double seconds)
{
	const struct exg_code_map *code = &report->profile->code;
	bool *on_path = exg_alloc(code->locations.count, sizeof *on_path);
	struct exg_buffer cell = {0}, text = {0};
	EXG_LIST(struct listed) list = {0};

	for (size_t i = 0; i < snapshot->path.count; i++)
		on_path[snapshot->path.items[i]] = true;
	for (size_t i = 1; i < code->locations.count; i++)
		if (on_path[i] || report->weights[i] > 0)
			*EXG_PUSH(&list) =
				(struct listed){exg_code_address(code, i, snapshot->image), i};
	if (list.count)
		qsort(list.items, list.count, sizeof *list.items, by_address);
	for (const struct listed *item = list.items; item < list.items + list.count; item++) {
		const struct exg_instruction instruction =
			decode(report, item->location, snapshot->image);

		exg_buffer_join(&cell, " ", "%" PRIx64 ",%.4f,", item->address,
		                report->weights[item->location] / seconds);
		put_source(&cell, source_of(report, item->location));
		exg_buffer_putc(&cell, ',');
		exg_buffer_clear(&text);
		if (instruction.size &&
		    !code->modules.items[code->locations.items[item->location].module].is_secret)
			exg_print_in_loop(report->profile->target, &instruction,
			                  exg_code_address(code, head, snapshot->image), &text);
		put_field(&cell, exg_buffer_text(&text));
	}
	exg_row_take(report->row, EXG_COL_SAMPLES, &cell);
	exg_buffer_free(&text);
	free(list.items);
	free(on_path);
}

static struct exg_figure in_cycles(const struct report *report, double seconds, int digits)
{
	return exg_figure(seconds / report->cycle, digits);
}

static void write_timing(const struct report *report, const struct exg_live_time *timing,
                         const double shares[EXG_SLICES])
{
	const double slice = report->profile->seconds / EXG_SLICES;

	struct exg_buffer cell = {0};

	for (size_t i = 0; i < EXG_SLICES; i++) {
		const double time =
			exg_timing_between(timing, (double)i * slice, (double)(i + 1) * slice);

		exg_buffer_printf(&cell, i ? " %.2f:%s" : "%.2f:%s", fmin(shares[i] / slice, 1),
		                  time > 0 ? in_cycles(report, time, 3).text : "");
	}
	exg_row_take(report->row, EXG_COL_TIMELINE, &cell);
	if (!timing->moments.count)
		return;
	if (timing->other_share > 0)
		exg_row_setf(report->row, EXG_COL_PHASES, "%s:%.2f %s:%.2f",
		             in_cycles(report, timing->time, 4).text, 1 - timing->other_share,
		             in_cycles(report, timing->other_time, 4).text, timing->other_share);
	exg_row_set(report->row, EXG_COL_OBSERVED, in_cycles(report, timing->time, 4).text);
	exg_row_set(report->row, EXG_COL_OBSERVED_SPREAD,
	            in_cycles(report, timing->spread, 2).text);
	exg_row_set(report->row, EXG_COL_OBSERVED_ERROR, in_cycles(report, timing->error, 2).text);
	exg_row_set(report->row, EXG_COL_INSTRUCTIONS, exg_figure(timing->instructions, 4).text);
	exg_row_set(report->row, EXG_COL_NANOSECONDS, exg_figure(1e9 * timing->time, 4).text);
}

/* The latest of the best that were taken in the phase that the row reports. */
static const struct exg_snapshot *choose_snapshot(const struct exg_hot_loop *loop,
                                                  const struct exg_live_time *timing)
{
	static const struct exg_snapshot none;
	const struct exg_snapshot *best = &none;
	int best_rank = -1;

	for (const struct exg_snapshot *snapshot = loop->snapshots.items;
	     snapshot < loop->snapshots.items + loop->snapshots.count; snapshot++) {
		const bool in_phase = exg_timing_is_main_phase(timing, snapshot->at);
		const int rank = 128 * (snapshot->path.count > 0) +
		                 64 * (snapshot->rank >= EXG_LESSER_LOOP) + 32 * in_phase +
		                 8 * (int)snapshot->rank + 2 * (int)snapshot->quality +
		                 (snapshot->work >= EXG_AMPLE_WORK);

		if (rank >= best_rank) {
			best = snapshot;
			best_rank = rank;
		}
	}
	return best;
}

/* Of the loop's own branches, the last of those that lie in the fewest inlined functions. */
static size_t closing_branch(const struct report *report, size_t loop,
                             const struct exg_snapshot *snapshot)
{
	size_t best = 0;

	for (size_t i = 0; i < snapshot->path.count; i++) {
		const size_t location = snapshot->path.items[i];

		if (is_own(report, loop, location) &&
		    decode(report, location, 0).opcode->flow == EXG_BRANCH &&
		    (!best || source_of(report, location)->depth <= source_of(report, best)->depth))
			best = location;
	}
	return best ? best : report->profile->loops.items[loop].head;
}

static void write_run(const struct report *report, double seconds)
{
	const struct exg_capture_outcome *outcome = report->outcome;
	struct exg_row *row = report->row;

	exg_row_setf(row, EXG_COL_SHARE, "%.3f", seconds / outcome->seconds);
	exg_row_setf(row, EXG_COL_SECONDS, "%.4f", seconds);
	exg_row_setf(row, EXG_COL_RUN_SECONDS, "%.4f", outcome->seconds);
	exg_row_setf(row, EXG_COL_RUN_KERNEL, "%.4f", report->kernel);
	exg_row_setf(row, EXG_COL_SAMPLE_COUNT, "%.0f",
	             pow(report->profile->seconds, 2) / report->squares);
	exg_row_set(row, EXG_COL_LLVM, EXG_LLVM_VERSION);
	if (WIFSIGNALED(outcome->status))
		exg_row_setf(row, EXG_COL_RUN_EXIT, "signal %d", WTERMSIG(outcome->status));
	else if (report->profile->request->command)
		exg_row_setf(row, EXG_COL_RUN_EXIT, "%d", WEXITSTATUS(outcome->status));
}

static void start_row(struct exg_row *row, const struct exg_snapshot *snapshot, bool is_loop)
{
	char names[sizeof column_names], *rest = memcpy(names, column_names, sizeof names);

	exg_row_reset(row, (struct exg_origin){0});
	for (const char *name; (name = strsep(&rest, " "));)
		exg_row_append(row, exg_column_named(name), "", 0);
	exg_row_set(row, EXG_COL_KIND, is_loop ? "loop" : "function");
	exg_row_set(row, EXG_COL_STATUS, snapshot->quality > EXG_REFUSED ? "ok" : "skipped");
	for (size_t i = 0; snapshot->cells && i < exg_row_width(snapshot->cells); i++)
		exg_row_set(row, exg_row_column(snapshot->cells, i),
		            exg_row_cell(snapshot->cells, i));
	if (!snapshot->cells)
		exg_row_set(row, EXG_COL_REASON,
		            is_loop ? "control-flow: the program was never held in this loop"
		                    : "control-flow: this time lies in no loop that comes round "
		                      "within milliseconds");
}

/* False if the row is not of the wanted function. */
static bool fill_row(const struct report *report, struct holder holder)
{
	const struct exg_run_profile *profile = report->profile;
	const size_t loop = holder.number < profile->loops.count ? holder.number : 0;
	struct exg_live_time timing = {0};
	struct exg_row *row = report->row;
	double shares[EXG_SLICES] = {0};

	for (size_t i = 0; i < profile->visits.count; i++)
		if (report->holders[i] == holder.number)
			shares[exg_slice_at(profile, profile->visits.items[i].at)] +=
				profile->visits.items[i].seconds;
	/* Without a snapshot, it is not known what the loop calls. */
	if (profile->loops.items[loop].snapshots.count)
		exg_timing_find(&timing, shares, profile, loop);

	const struct exg_snapshot *snapshot = choose_snapshot(&profile->loops.items[loop], &timing);

	start_row(row, snapshot, loop);
	add_up_visits(report, holder, loop);

	const size_t hottest = largest(report->weights, profile->code.locations.count);
	const size_t head = loop ? profile->loops.items[loop].head : hottest;
	const struct exg_source_line *source =
		source_of(report, loop ? closing_branch(report, loop, snapshot) : head);

	if (loop || source->is_named)
		exg_row_setf(row, EXG_COL_NAME, "%.*s@0x%" PRIx64,
		             (int)strcspn(source->symbol.data, "@"), source->symbol.data,
		             profile->code.locations.items[head].linked);
	else
		exg_row_set(row, EXG_COL_NAME, source->symbol.data);
	exg_row_set(row, EXG_COL_FUNCTION,
	            loop || !source->function.length ? exg_buffer_text(&source->function)
	                                             : source->symbol.data);
	if (source->line)
		exg_row_setf(row, EXG_COL_SOURCE, "%s:%u", source->file.data, source->line);
	if (loop && !timing.moments.count)
		exg_row_add_note(row, "its iterations could not be counted in the live program");
	write_run(report, holder.seconds);
	write_timing(report, &timing, shares);
	write_samples(report, snapshot, head, holder.seconds);
	free(timing.moments.items);
	return source->is_wanted;
}

/* Goes through the samples again, now that all the loops are known. */
static void credit_loops(struct exg_run_profile *profile)
{
	for (size_t i = 0; i < profile->loops.count; i++)
		profile->loops.items[i].seconds = 0;
	for (struct exg_visit *visit = profile->visits.items;
	     visit < profile->visits.items + profile->visits.count; visit++) {
		visit->loop = exg_loop_of(profile, visit);
		profile->loops.items[visit->loop].seconds += visit->seconds;
	}
}

static int by_falling_seconds(const void *a, const void *b)
{
	const double first = ((const struct holder *)a)->seconds,
		     second = ((const struct holder *)b)->seconds;

	return (first < second) - (first > second);
}

/* Returns the loops and functions, hottest first. */
static struct holder *rank_holders(struct report *report, double least, size_t *count)
{
	struct exg_run_profile *profile = report->profile;
	struct tally functions = {0};

	credit_loops(profile);
	for (size_t i = 0; i < profile->loops.count; i++)
		profile->loops.items[i].is_dropped = profile->loops.items[i].seconds < least;
	credit_loops(profile);
	for (size_t i = 0; i < profile->visits.count; i++) {
		const struct exg_visit *visit = &profile->visits.items[i];

		report->squares += visit->seconds * visit->seconds;
		report->kernel += visit->kernel == EXG_USER_CODE ? 0 : visit->seconds;
		report->holders[i] =
			visit->loop
				? visit->loop
				: profile->loops.count +
					  tally_add(&functions,
		                                    source_of(report, visit->location)->symbol.data,
		                                    visit->seconds);
	}
	*count = profile->loops.count + functions.seconds.count;

	struct holder *holders = exg_alloc(*count, sizeof *holders);

	for (size_t i = 1; i < *count; i++) {
		const bool is_loop = i < profile->loops.count;
		const double seconds = is_loop ? profile->loops.items[i].seconds
		                               : functions.seconds.items[i - profile->loops.count];

		holders[i] =
			(struct holder){i, is_loop || seconds >= BRIEFEST_FUNCTION ? seconds : 0};
	}
	qsort(holders, *count, sizeof *holders, by_falling_seconds);
	tally_free(&functions);
	return holders;
}

void exg_profile_write(struct exg_run_profile *profile, struct exg_capture_outcome *outcome)
{
	const struct exg_capture_request *request = profile->request;
	const size_t locations = profile->code.locations.count;
	const double least = request->function ? 0 : WORTH_A_ROW * outcome->seconds;
	struct report report = {profile, outcome,

	                        .holders = exg_alloc(profile->visits.count, sizeof *report.holders),
	                        .weights = exg_alloc(locations, sizeof *report.weights),
	                        .row = exg_row_new()};
	size_t count;
	struct holder *holders = rank_holders(&report, least, &count);

	report.cycle = exg_median(profile->cycles.items, profile->cycles.count);
	for (size_t i = 0; i < count && holders[i].seconds > least && outcome->rows < request->top;
	     i++) {
		if (fill_row(&report, holders[i])) {
			exg_table_write(request->writer, report.row);
			outcome->rows++;
		} else if (!outcome->hottest_unwanted.text[0]) {
			exg_fail(&outcome->hottest_unwanted, "%s",
			         exg_row_get(report.row, EXG_COL_NAME));
		}
	}
	free(report.holders);
	free(report.weights);
	free(holders);
	exg_row_free(report.row);
}
