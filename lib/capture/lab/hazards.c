/* Finds the loads that meet recent stores, and the accesses that span two cache lines. */

#include "capture/lab/study.h"

/* A store has left for the cache after this many later stores, or instructions. */
enum { RECENT_STORES = 64, RECENT_STEPS = 100 };
/* The forwards and meetings columns are of the first iterations. */
enum { FIRST_ITERATIONS = 400, MOST_MEETINGS = 1000, FARTHEST_FORWARD = 32 };

/* Shares of the iterations. An inner loop's steps are broken where it starts again. */
#define STEADY 0.7
#define OFTEN 0.25
#define ALWAYS 0.95

/* Cycles, roughly, on the cores that are slowest at each. */
enum { FORWARDING_WEIGHT = 15, SPLIT_WEIGHT = 3, ALIASING_WEIGHT = 2, DENORMAL_WEIGHT = 100 };

struct site_hazards {
	double unforwarded, split, aliased;
	uint32_t store, aliased_store; /* the sites that its loads last met */
	size_t place;                  /* in the path, plus 1; or 0 */
};

struct hazards {
	struct exg_study *study;
	struct site_hazards *sites;
	const struct exg_logged_access *stores[RECENT_STORES];
	size_t store_count;
	struct exg_map forwards; /* of a store's place, a load's, and their distance */
	EXG_LIST(double) forward_counts;
	struct exg_buffer meetings;
	size_t meeting_count;
};

static bool overlap(const struct exg_logged_access *a, const struct exg_logged_access *b,
                    uint64_t mask)
{
	return ((a->address - b->address) & mask) < b->size ||
	       ((b->address - a->address) & mask) < a->size;
}

static void note_meeting(struct hazards *hazards, const struct exg_logged_access *store,
                         const struct exg_logged_access *load)
{
	const size_t key[] = {hazards->sites[store->site].place, hazards->sites[load->site].place,
	                      load->iteration - store->iteration};

	if (!store->inside || !key[0] || !key[1] || (!key[2] && key[0] >= key[1]) ||
	    key[2] > FARTHEST_FORWARD || load->iteration > FIRST_ITERATIONS)
		return;

	const size_t number = exg_map_add(&hazards->forwards, key, sizeof key);

	if (number == hazards->forward_counts.count)
		*EXG_PUSH(&hazards->forward_counts) = 0;
	hazards->forward_counts.items[number]++;
	if (hazards->meeting_count++ >= MOST_MEETINGS)
		return;
	exg_buffer_join(&hazards->meetings, " ", "%zu:%zu:%zu:%" PRIu32, key[0] - 1, key[1] - 1,
	                key[2], load->iteration - 1);
}

/* A core first compares only the places in a page. A store passes its data straight to a load only
 * if it holds all of the load's bytes. */
static void check_load(struct hazards *hazards, struct exg_logged_access *load)
{
	struct site_hazards *site = &hazards->sites[load->site];

	for (size_t back = 1; back <= RECENT_STORES && back <= hazards->store_count; back++) {
		const struct exg_logged_access *store =
			hazards->stores[(hazards->store_count - back) % RECENT_STORES];
		const bool recent = load->step - store->step <= RECENT_STEPS;

		if (!overlap(load, store, EXG_PAGE - 1))
			continue;
		if (overlap(load, store, UINT64_MAX)) {
			note_meeting(hazards, store, load);
			if (recent && (load->address < store->address ||
			               load->address + load->size > store->address + store->size)) {
				load->hazards |= EXG_NO_FORWARDING;
				site->store = store->site;
			}
			return;
		}
		if (recent) {
			load->hazards |= EXG_ALIASED;
			site->aliased_store = store->site;
		}
	}
}

static void check(struct hazards *hazards, struct exg_logged_access *access)
{
	struct site_hazards *site = &hazards->sites[access->site];

	if (access->size > EXG_LINE)
		return;
	if (access->inside && access->loads)
		check_load(hazards, access);
	if (access->inside && access->address % EXG_LINE + access->size > EXG_LINE)
		access->hazards |= EXG_SPLIT;
	if (access->stores)
		hazards->stores[hazards->store_count++ % RECENT_STORES] = access;
	site->unforwarded += !!(access->hazards & EXG_NO_FORWARDING);
	site->split += !!(access->hazards & EXG_SPLIT);
	site->aliased += !!(access->hazards & EXG_ALIASED);
}

/* Boyer and Moore's vote finds the commonest step, if most are alike. */
uint64_t exg_site_stride(const struct exg_log *log, uint32_t site)
{
	enum { MOST_STEPS = 256, MOST_ACCESSES = 20000 };
	const struct exg_logged_access *last = NULL;
	uint64_t steps[MOST_STEPS], leader = 0;
	size_t count = 0, lead = 0, same = 0;

	for (size_t i = 0; i < log->accesses.count && i < MOST_ACCESSES && count < MOST_STEPS;
	     i++) {
		const struct exg_logged_access *access = &log->accesses.items[i];

		if (access->site != site || !access->inside || (last && access->step == last->step))
			continue;
		if (last) {
			/* An access that only some iterations make may still step with all of them.
			 */
			const uint64_t step =
				(uint64_t)llabs((long long)(access->address - last->address));
			const uint32_t apart = access->iteration - last->iteration;

			steps[count] = !apart ? step : step % apart ? 0 : step / apart;
			leader = lead ? leader : steps[count];
			lead += steps[count++] == leader ? 1 : (size_t)-1;
		}
		last = access;
	}
	for (size_t i = 0; i < count; i++)
		same += steps[i] == leader;
	return same > 1 && (double)same > STEADY * (double)count ? leader : 0;
}

static void write_stride(const struct hazards *hazards, struct exg_row *row)
{
	const struct exg_study *study = hazards->study;
	uint64_t largest = 0, loaded = 0, stored = 0;

	for (uint32_t i = 0; i < study->sites.count; i++) {
		const struct exg_site *site = &study->sites.items[i];
		const struct exg_opcode *opcode = site->instruction.opcode;
		const uint64_t stride = hazards->sites[i].place && site->ways &&
		                                        !opcode->stack_step &&
		                                        site->runs <= study->log.passes
		                                ? exg_site_stride(&study->log, i)
		                                : 0;

		if (stride > largest) {
			largest = stride;
			loaded = stored = 0;
		}
		if (stride == largest && stride)
			*(opcode->loads ? &loaded : &stored) += opcode->memory_bytes;
	}
	loaded = loaded > stored ? loaded : stored;
	if (!largest)
		return;
	exg_row_setf(row, EXG_COL_STRIDE, "%" PRIu64, largest);
	exg_row_setf(row, EXG_COL_BYTES, "%" PRIu64, loaded < largest ? loaded : largest);
}

static void write_forwards(const struct hazards *hazards, struct exg_row *row)
{
	const uint32_t all = hazards->study->log.passes;
	const size_t iterations = all < FIRST_ITERATIONS ? all : FIRST_ITERATIONS;
	EXG_SCOPED(buffer) cell = {0};
	bool irregular = false;

	for (size_t i = 0; i < hazards->forwards.count; i++) {
		const size_t *key = (const size_t *)hazards->forwards.items[i].bytes;
		const double share =
			hazards->forward_counts.items[i] / (double)(iterations - key[2]);

		if (share < OFTEN || 2 * key[2] > iterations)
			continue;
		irregular |= share < ALWAYS;
		exg_buffer_join(&cell, " ", "%zu:%zu:%zu:%.2f", key[0] - 1, key[1] - 1, key[2],
		                share < 1 ? share : 1);
	}
	exg_row_set(row, EXG_COL_FORWARDS, exg_buffer_text(&cell));
	exg_row_set(row, EXG_COL_MEETINGS, irregular ? exg_buffer_text(&hazards->meetings) : "");
}

static void add_share(const struct hazards *hazards, size_t site, double times, exg_column column,
                      struct exg_row *row)
{
	const double share = times / hazards->study->log.iterations;
	const char *cell = exg_row_get(row, column);

	if (hazards->sites[site].place && share >= 0.005)
		exg_row_setf(row, column, "%s%s%zu:%.2f", cell, *cell ? " " : "",
		             hazards->sites[site].place - 1, share);
}

static void name_suspects(const struct hazards *hazards, struct exg_row *row)
{
	struct exg_study *study = hazards->study;
	const struct exg_site *sites = study->sites.items;
	struct exg_site_sum unforwarded = {0}, split = {0}, aliased = {0}, denormals = {0};
	struct exg_suspect *suspect;

	for (size_t i = 0; i < study->sites.count; i++) {
		exg_site_sum_add(&unforwarded, i, hazards->sites[i].unforwarded);
		exg_site_sum_add(&split, i, hazards->sites[i].split);
		exg_site_sum_add(&aliased, i, hazards->sites[i].aliased);
		exg_site_sum_add(&denormals, i, sites[i].denormals);
		add_share(hazards, i, hazards->sites[i].split, EXG_COL_SPLITS, row);
		add_share(hazards, i, sites[i].denormals, EXG_COL_DENORMALS, row);
	}
	if ((suspect = exg_suspect(study, EXG_CAUSE_STORE_FORWARDING, &unforwarded,
	                           FORWARDING_WEIGHT)))
		suspect->with = sites[hazards->sites[unforwarded.site].store].instruction.address;
	if ((suspect = exg_suspect(study, EXG_CAUSE_ALIASING, &aliased, ALIASING_WEIGHT)))
		suspect->with =
			sites[hazards->sites[aliased.site].aliased_store].instruction.address;
	exg_suspect(study, EXG_CAUSE_SPLIT_ACCESSES, &split, SPLIT_WEIGHT);
	exg_suspect(study, EXG_CAUSE_DENORMALS, &denormals, DENORMAL_WEIGHT);
}

void exg_suspect_hazards(struct exg_study *study, struct exg_row *row)
{
	struct hazards hazards = {study, exg_alloc(study->sites.count, sizeof *hazards.sites),
	                          .store_count = 0};
	size_t number;

	for (size_t place = study->subject->path_count; place > 0; place--)
		if (exg_map_find(&study->site_numbers, &study->subject->path[place - 1],
		                 sizeof(uint64_t), &number))
			hazards.sites[number].place = place;
	EXG_EACH (access, &study->log.accesses)
		check(&hazards, access);
	name_suspects(&hazards, row);
	write_stride(&hazards, row);
	write_forwards(&hazards, row);
	free(hazards.sites);
	free(hazards.forward_counts.items);
	exg_map_free(&hazards.forwards);
	exg_buffer_free(&hazards.meetings);
}
