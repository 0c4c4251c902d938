/* Every sample goes to one row: that of its loop, or else that of its function. */
#include <float.h>
#include <sys/wait.h>

#include "capture/profile.h"
#include "cpu/cpu.h"
#include "exec/trap.h"

#define WORTH_A_ROW 0.01 /* of the run */
/* In seconds. Less is a sample or two, and a row only as the first. */
#define BRIEFEST_FUNCTION 0.0015
#define BRIEFEST_RUN 0.004 /* seconds; starting any program may take nearly as long */
#define WORTH_A_WORD 0.005 /* of a row */
#define CROWDED 0.85       /* of the core's width */

/* The long ones come last, so that a person can cut them off. */
static const char column_names[] =
	"opcode name function source share kind seconds observed observed_spread observed_error "
	"nanoseconds observed_instructions phases kernel faults threads callees caller mode status "
	"reason note bound stride bytes typical flips forwards denormals splits experiments "
	"suspects shared run_seconds run_kernel run_crowded run_exit sample_count timeline llvm "
	"sched_class opcode_index form count asm hex insts sizes addresses detour blocks meetings "
	"samples needs needed_by regs loop";

/* Seconds by name. */
struct tally {
	struct exg_map names;
	EXG_LIST(double) seconds;
};

/* A loop or a function, and what its samples show. */
struct hot_spot {
	struct exg_run_profile *profile;
	struct exg_row *row;
	size_t loop; /* or 0 */
	double seconds, slices[EXG_SLICES];
	double *weights, *callers; /* its seconds, by location */
	const struct exg_snapshot *snapshot;
	size_t place; /* the location of its head, or its hottest */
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

/* Takes the largest out, if it has more than so many seconds. Else it frees the tally. */
static bool tally_take(struct tally *tally, double least, size_t *number, double *seconds)
{
	*number = largest(tally->seconds.items, tally->seconds.count);
	if (tally->seconds.count && (*seconds = tally->seconds.items[*number]) > least) {
		tally->seconds.items[*number] = 0;
		return true;
	}
	exg_map_free(&tally->names);
	free(tally->seconds.items);
	return false;
}

static void put_field(struct exg_buffer *cell, const char *text)
{
	for (; *text; text++)
		if (strchr(" ,%", *text))
			exg_buffer_printf(cell, "%%%02X", *text);
		else
			exg_buffer_putc(cell, *text);
}

static void write_tally(const struct hot_spot *spot, exg_column column, struct tally *tally,
                        char separator)
{
	struct exg_buffer cell = {0};
	double seconds;

	for (size_t i; tally_take(tally, WORTH_A_WORD * spot->seconds, &i, &seconds);) {
		exg_buffer_separate(&cell, " ");
		put_field(&cell, tally->names.items[i].bytes);
		exg_buffer_printf(&cell, "%c%.3f", separator, seconds / spot->seconds);
	}
	exg_row_take(spot->row, column, &cell);
}

/* Code without a line has its address in the file instead. */
static void put_source(struct exg_buffer *cell, struct exg_code_map *code, size_t location)
{
	const struct exg_source_line *source = exg_code_source(code, location);

	put_field(cell,
	          exg_buffer_text(source->function.length ? &source->function : &source->symbol));
	exg_buffer_putc(cell, ',');
	if (source->line)
		put_field(cell, source->file.data);
	else
		exg_buffer_printf(cell, "0x%" PRIx64, code->locations.items[location].linked);
	exg_buffer_printf(cell, ",%.0u", source->line);
}

/* At its address in the file. */
static struct exg_instruction decode(const struct hot_spot *spot, size_t location)
{
	const struct exg_location *at = &spot->profile->code.locations.items[location];
	struct exg_instruction instruction;

	exg_instruction_decode(&instruction, spot->profile->target, at->bytes, EXG_MAX_INST_BYTES,
	                       at->linked);
	return instruction;
}

/* An interrupt lets the oldest instruction finish, so a sample shows the one after it. */
static size_t awaited_location(const struct exg_code_map *code, const struct exg_visit *visit)
{
	const size_t previous = code->locations.items[visit->stack.location].previous;

	return visit->kernel == EXG_PAGE_FAULT || exg_is_repeated_at(code, visit->stack.location) ||
	                       !previous
	               ? visit->stack.location
	               : previous;
}

static void add_up_visits(struct hot_spot *spot, size_t number)
{
	struct exg_run_profile *profile = spot->profile;
	struct tally kernel = {0}, callees = {0};
	EXG_SCOPED(map) threads = {0};
	double faults = 0;

	EXG_EACH (visit, &profile->visits) {
		if (visit->hot_spot != number)
			continue;
		spot->loop = visit->loop;
		spot->slices[exg_slice_at(profile, visit->at)] += visit->seconds;
		spot->weights[awaited_location(&profile->code, visit)] += visit->seconds;
		spot->callers[visit->stack.caller] += visit->stack.caller ? visit->seconds : 0;
		faults += visit->faults;
		/* Another process may run the functions that the loop calls. */
		if (!visit->loop || exg_is_own(profile, visit->loop, visit->stack.location))
			exg_map_add(&threads, &visit->thread, sizeof visit->thread);
		if (visit->kernel != EXG_USER_CODE)
			tally_add(&kernel,
			          visit->kernel == EXG_PAGE_FAULT
			                  ? "page-faults"
			                  : exg_system_call_name((uint64_t)visit->kernel),
			          visit->seconds);
		if (visit->loop && !exg_is_own(profile, visit->loop, visit->stack.location))
			tally_add(
				&callees,
				exg_code_source(&profile->code, visit->stack.location)->symbol.data,
				visit->seconds);
	}
	write_tally(spot, EXG_COL_KERNEL, &kernel, ':');
	write_tally(spot, EXG_COL_CALLEES, &callees, ',');
	exg_row_setf(spot->row, EXG_COL_FAULTS, "%.0f", faults);
	exg_row_setf(spot->row, EXG_COL_THREADS, "%zu", threads.count ? threads.count : 1);
}

static int by_address(const void *a, const void *b, void *context)
{
	const struct hot_spot *spot = context;
	const uint64_t first =
		exg_code_address(&spot->profile->code, *(const size_t *)a, spot->snapshot->image);
	const uint64_t second =
		exg_code_address(&spot->profile->code, *(const size_t *)b, spot->snapshot->image);

	return EXG_COMPARE(first, second);
}

static void write_samples(struct hot_spot *spot)
{
	struct exg_code_map *code = &spot->profile->code;
	size_t *listed = exg_alloc(code->locations.count, sizeof *listed), count = 0;
	struct exg_buffer cell = {0}, text = {0};

	for (size_t i = 0; i < spot->snapshot->path.count; i++)
		spot->weights[spot->snapshot->path.items[i]] += DBL_MIN;
	EXG_EACH (suspect, &spot->snapshot->suspects)
		spot->weights[*suspect] += DBL_MIN;
	for (size_t i = 1; i < code->locations.count; i++)
		if (spot->weights[i] > 0)
			listed[count++] = i;
	qsort_r(listed, count, sizeof *listed, by_address, spot);
	for (size_t i = 0; i < count; i++) {
		const struct exg_instruction instruction = decode(spot, listed[i]);

		exg_buffer_join(&cell, " ", "%" PRIx64 ",%.4f,",
		                exg_code_address(code, listed[i], spot->snapshot->image),
		                spot->weights[listed[i]] / spot->seconds);
		put_source(&cell, code, listed[i]);
		exg_buffer_putc(&cell, ',');
		exg_buffer_clear(&text);
		if (instruction.size && !exg_module_at(code, listed[i])->is_secret &&
		    !exg_module_at(code, listed[i])->is_vdso)
			exg_print_in_loop(spot->profile->target, &instruction, 0, &text);
		put_field(&cell, exg_buffer_text(&text));
	}
	exg_row_take(spot->row, EXG_COL_SAMPLES, &cell);
	exg_buffer_free(&text);
	free(listed);
}

static void write_timing(const struct hot_spot *spot, const struct exg_live_time *timing,
                         double cycle)
{
	const double slice = spot->profile->seconds / EXG_SLICES;
	struct exg_row *row = spot->row;
	struct exg_buffer cell = {0};

	for (int i = 0; i < EXG_SLICES; i++) {
		const double time = exg_timing_between(timing, i * slice, (i + 1) * slice);

		exg_buffer_join(&cell, " ", "%.2f:%s", fmin(spot->slices[i] / slice, 1),
		                time > 0 ? exg_figure(time / cycle, 3).text : "");
	}
	exg_row_take(row, EXG_COL_TIMELINE, &cell);
	if (spot->loop && !timing->moments.count)
		exg_row_add_note(row, "its iterations could not be counted in the live program");
	if (!timing->moments.count)
		return;
	if (timing->other_share > 0)
		exg_row_setf(row, EXG_COL_PHASES, "%s:%.2f %s:%.2f",
		             exg_figure(timing->time / cycle, 4).text, 1 - timing->other_share,
		             exg_figure(timing->other_time / cycle, 4).text, timing->other_share);
	exg_row_set(row, EXG_COL_OBSERVED, exg_figure(timing->time / cycle, 4).text);
	exg_row_set(row, EXG_COL_OBSERVED_SPREAD, exg_figure(timing->spread / cycle, 2).text);
	exg_row_set(row, EXG_COL_OBSERVED_ERROR, exg_figure(timing->error / cycle, 2).text);
	exg_row_set(row, EXG_COL_INSTRUCTIONS, exg_figure(timing->instructions, 4).text);
	exg_row_set(row, EXG_COL_NANOSECONDS, exg_figure(1e9 * timing->time, 4).text);
}

/* For a loop, that of the last of its own branches that lie in the fewest inlined functions. */
static const struct exg_source_line *source_of(const struct hot_spot *spot)
{
	const struct exg_source_line *best = NULL;

	for (size_t i = 0; i < spot->snapshot->path.count; i++) {
		const size_t location = spot->snapshot->path.items[i];
		const struct exg_source_line *source =
			exg_code_source(&spot->profile->code, location);

		if (exg_is_own(spot->profile, spot->loop, location) &&
		    decode(spot, location).opcode->flow == EXG_BRANCH &&
		    (!best || source->depth <= best->depth))
			best = source;
	}
	return best ? best : exg_code_source(&spot->profile->code, spot->place);
}

static void write_names(const struct hot_spot *spot, const struct exg_source_line *source)
{
	struct exg_code_map *code = &spot->profile->code;
	const size_t caller = largest(spot->callers, code->locations.count);
	const char *symbol = source->symbol.data;
	struct exg_buffer cell = {0};

	exg_row_set(spot->row, EXG_COL_KIND, spot->loop ? "loop" : "function");
	if (spot->loop || source->is_named)
		exg_row_setf(spot->row, EXG_COL_NAME, "%.*s@0x%" PRIx64, (int)strcspn(symbol, "@"),
		             symbol, code->locations.items[spot->place].linked);
	else
		exg_row_set(spot->row, EXG_COL_NAME, symbol);
	exg_row_set(spot->row, EXG_COL_FUNCTION,
	            spot->loop || !source->is_named ? exg_buffer_text(&source->function) : symbol);
	if (source->line)
		exg_row_setf(spot->row, EXG_COL_SOURCE, "%s:%u", source->file.data, source->line);
	/* An interpreter's program may be no more than the start of its library. */
	if (caller && !exg_module_at(code, spot->place)->is_program &&
	    !exg_equal(exg_code_source(code, caller)->symbol.data, "_start"))
		put_source(&cell, code, caller);
	exg_row_take(spot->row, EXG_COL_CALLER, &cell);
}

/* False if the row is not of the wanted function. */
static bool fill_row(struct hot_spot *spot, size_t number, double cycle)
{
	const size_t locations = spot->profile->code.locations.count;
	struct exg_live_time timing = {0};

	spot->weights = exg_alloc(2 * locations, sizeof *spot->weights);
	spot->callers = spot->weights + locations;
	add_up_visits(spot, number);

	const struct exg_hot_loop *loop = &spot->profile->loops.items[spot->loop];

	/* Without a snapshot, it is not known what the loop calls. */
	if (loop->snapshots.count)
		exg_timing_find(&timing, spot->slices, spot->profile, spot->loop);
	spot->snapshot = exg_snapshot_choose(loop, timing.time);
	spot->place = spot->loop ? loop->head : largest(spot->weights, locations);
	exg_row_set(spot->row, EXG_COL_STATUS,
	            spot->snapshot->quality > EXG_REFUSED ? "ok" : "skipped");
	if (spot->snapshot->cells)
		exg_row_merge(spot->row, spot->snapshot->cells);
	else
		exg_row_set(spot->row, EXG_COL_REASON,
		            spot->loop ? "control-flow: the program was never held in this loop"
		                       : "control-flow: this time lies in no loop that comes round "
		                         "within milliseconds");

	const struct exg_source_line *source = source_of(spot);

	write_names(spot, source);
	write_timing(spot, &timing, cycle);
	write_samples(spot);
	free(timing.moments.items);
	free(spot->weights);
	return source->is_wanted;
}

/* Goes through the samples again, now that all the loops are known. */
static void credit_loops(struct exg_run_profile *profile)
{
	EXG_EACH (loop, &profile->loops)
		loop->seconds = 0;
	EXG_EACH (visit, &profile->visits) {
		visit->loop = exg_loop_of(profile, visit);
		profile->loops.items[visit->loop].seconds += visit->seconds;
	}
}

/* A compiler's outermost loops lead everywhere, and its functions say more. Such a loop has most of
 * its samples outside its hottest few regions of code. */
static bool is_flat(const struct exg_run_profile *profile, size_t loop)
{
	enum { FEW_REGIONS = 10 };
	struct tally regions = {0};
	double all = 0, hottest = 0, samples;
	size_t taken = 0;

	EXG_EACH (visit, &profile->visits) {
		if (visit->loop != loop || visit->kernel != EXG_USER_CODE)
			continue;

		const size_t location = visit->stack.location;
		const uint64_t region =
			exg_is_own(profile, loop, location)
				? 0
				: profile->code.locations.items[location].linked / EXG_REGION_BYTES;

		tally_add(&regions, exg_figure((double)region, 1).text, 1);
		all++;
	}
	for (size_t unused;
	     tally_take(&regions, taken++ < FEW_REGIONS ? 0 : INFINITY, &unused, &samples);)
		hottest += samples;
	return 2 * hottest < all;
}

/* True if it dropped any. Their samples then go to the loops around them, which may become flat. */
static bool drop_loops(struct exg_run_profile *profile, double least)
{
	bool dropped = false;

	credit_loops(profile);
	for (size_t i = 1; i < profile->loops.count; i++) {
		struct exg_hot_loop *loop = &profile->loops.items[i];

		if (!loop->is_dropped &&
		    (loop->seconds < least ||
		     (loop->odometer.counting != EXG_BY_COUNTER && is_flat(profile, i))))
			dropped = loop->is_dropped = true;
	}
	return dropped;
}

/* A loop goes by its number, and a function by its name. */
static struct tally find_hot_spots(struct exg_run_profile *profile, double least)
{
	struct tally spots = {0};

	while (drop_loops(profile, least))
		continue;
	EXG_EACH (visit, &profile->visits) {
		profile->code.locations.items[visit->stack.location].seconds += visit->seconds;
		visit->hot_spot = tally_add(
			&spots,
			visit->loop ? exg_figure((double)visit->loop, 1).text
				    : exg_code_source(&profile->code, visit->stack.location)
					      ->symbol.data,
			visit->seconds);
	}
	return spots;
}

/* Returns the mean length of a cycle. The fastest core that was seen may have been crowded too. */
static double write_cores(struct exg_row *row, const struct exg_run_profile *profile)
{
	const double listed = exg_cpu_named(exg_target_cpu(profile->target))->width;
	double widest = 0, cycle = 0, crowded = 0;

	EXG_EACH (reading, &profile->readings)
		widest = fmax(widest, reading->width);
	for (size_t i = 0; i < profile->readings.count; i++) {
		cycle += profile->readings.items[i].cycle;
		crowded +=
			profile->readings.items[i].width < CROWDED * (listed > 0 ? listed : widest);
	}
	exg_row_setf(row, EXG_COL_RUN_CROWDED, "%.2f", crowded / (double)profile->readings.count);
	return cycle / (double)profile->readings.count;
}

/* A row with all the columns, and the cells that are the same in every row. */
static struct exg_row *describe_run(const struct exg_run_profile *profile,
                                    const struct exg_capture_outcome *outcome)
{
	char names[sizeof column_names], *rest = memcpy(names, column_names, sizeof names);
	struct exg_row *row = exg_row_new();
	double seconds = 0, kernel = 0, squares = 0;

	for (const char *name; (name = strsep(&rest, " "));)
		exg_row_append(row, exg_column_named(name), "", 0);
	EXG_EACH (visit, &profile->visits) {
		seconds += visit->seconds;
		squares += visit->seconds * visit->seconds;
		kernel += visit->kernel == EXG_USER_CODE ? 0 : visit->seconds;
	}
	exg_row_setf(row, EXG_COL_RUN_SECONDS, "%.4f", outcome->seconds);
	exg_row_setf(row, EXG_COL_RUN_KERNEL, "%.4f", kernel);
	exg_row_setf(row, EXG_COL_SAMPLE_COUNT, "%.0f", seconds * seconds / squares);
	exg_row_set(row, EXG_COL_LLVM, EXG_LLVM_VERSION);
	if (WIFSIGNALED(outcome->status))
		exg_row_setf(row, EXG_COL_RUN_EXIT, "signal %d", WTERMSIG(outcome->status));
	else if (profile->request->command)
		exg_row_setf(row, EXG_COL_RUN_EXIT, "%d", WEXITSTATUS(outcome->status));
	return row;
}

void exg_profile_write(struct exg_run_profile *profile, struct exg_capture_outcome *outcome)
{
	const struct exg_capture_request *request = profile->request;
	const double least = request->function ? 0 : WORTH_A_ROW * outcome->seconds;
	struct tally spots = find_hot_spots(profile, least);
	struct exg_row *run = describe_run(profile, outcome);
	const double cycle = write_cores(run, profile);
	double seconds;

	for (size_t i;
	     tally_take(&spots, outcome->rows < request->top ? least : INFINITY, &i, &seconds);) {
		struct hot_spot spot = {profile, exg_row_copy(run), .seconds = seconds};
		const bool is_wanted = fill_row(&spot, i, cycle);

		exg_row_setf(spot.row, EXG_COL_SHARE, "%.3f", seconds / outcome->seconds);
		exg_row_setf(spot.row, EXG_COL_SECONDS, "%.4f", seconds);
		if (is_wanted &&
		    (spot.loop || (profile->seconds >= BRIEFEST_RUN &&
		                   (seconds >= BRIEFEST_FUNCTION || !outcome->rows)))) {
			exg_table_write(request->writer, spot.row);
			outcome->rows++;
		} else if (!is_wanted && !outcome->hottest_unwanted.text[0]) {
			exg_fail(&outcome->hottest_unwanted, "%s",
			         exg_row_get(spot.row, EXG_COL_NAME));
		}
		exg_row_free(spot.row);
	}
	exg_row_free(run);
}
