/* totals.c: a finding's counts, impact and clusters, from its cases. */
#include "fit/private.h"

static int by_centroid(const void *left, const void *right)
{
	const struct exg_cluster_summary *a = left, *b = right;
	const int order = EXG_COMPARE(a->centroid, b->centroid);

	return order ? order : strcmp(a->id, b->id);
}

static void add_to_cluster(struct exg_finding *finding, struct exg_map *ids,
                           const struct exg_judged *row)
{
	const double value = row->sample.value;
	struct exg_cluster_summary *cluster;
	EXG_SCOPED(buffer) key = {0};
	size_t number;

	if (!*row->sample.cluster || isnan(value))
		return;
	exg_key_add(&key, row->sample.cluster, row->sample.mode_name, NULL);
	number = exg_map_add(ids, key.data, key.length);
	if (number == finding->clusters.count)
		*EXG_PUSH(&finding->clusters) =
			(struct exg_cluster_summary){.id = row->sample.cluster,
		                                     .mode = row->sample.mode,
		                                     .min = value,
		                                     .max = value};
	cluster = &finding->clusters.items[number];
	cluster->centroid += (value - cluster->centroid) / (double)++cluster->rows;
	cluster->disagreeing += exg_disagrees(row->verdict);
	cluster->min = fmin(cluster->min, value);
	cluster->max = fmax(cluster->max, value);
}

void exg_total_clusters(struct exg_finding *finding)
{
	EXG_SCOPED(map) ids = {0};

	EXG_EACH (item, &finding->cases)
		for (size_t k = 0;
		     k < item->repeats && (item->unstable || item->row->verdict != EXG_UNKNOWN);
		     k++)
			add_to_cluster(finding, &ids, item->rows[k]);
	if (finding->clusters.count)
		qsort(finding->clusters.items, finding->clusters.count,
		      sizeof *finding->clusters.items, by_centroid);
}

/* A loop counts by its share of the program's time, or else as much as a common opcode. */
static double impact_of(const struct exg_weights *weights, const struct exg_judged *row,
                        double error)
{
	const double common = 0.01;

	if (*row->sample.name)
		return 100 * error * (isnan(row->sample.share) ? common : row->sample.share);
	return row->sample.known_opcode ? exg_impact(weights, row->sample.opcode_number, error) : 0;
}

char *exg_total_cases(struct exg_finding *finding, const struct exg_weights *weights, bool name_all)
{
	struct exg_case *item = finding->cases.items, *end = item + finding->cases.count;
	const char *names[2] = {finding->first->sample.opcode, ""};
	double impacts[2] = {-1, -1};
	struct exg_buffer title = {0};
	size_t named = 0;

	while (item < end) {
		struct exg_case *first = item;
		const struct exg_judged *row = item->row;
		const size_t before = finding->disagreeing;
		double error = 0, impact;

		for (; item < end && exg_equal(item->row->sample.opcode, row->sample.opcode);
		     item++) {
			finding->factor = fmax(finding->factor, item->factor);
			finding->matching += item->row->verdict == EXG_MATCH;
			finding->disagreeing += exg_disagrees(item->row->verdict);
			error = fmax(error, exg_case_error(item));
		}
		finding->bad_opcodes += finding->disagreeing > before;
		finding->impact += impact = impact_of(weights, row, error);
		for (; finding->change && first < item; first++)
			first->impact = impact;
		if (finding->disagreeing == before && !name_all)
			continue;
		named++;
		for (int place = 1; place >= 0 && impact > impacts[place]; place--) {
			names[1] = names[place];
			impacts[1] = impacts[place];
			names[place] = row->sample.opcode;
			impacts[place] = impact;
		}
	}
	exg_word_names(names[0], names[1], named, &title);
	return title.data;
}

static int standing(const struct exg_case *item)
{
	return exg_disagrees(item->row->verdict) ? 0 : item->row->verdict == EXG_MATCH ? 1 : 2;
}

double exg_coarse_factor(double factor)
{
	return round(20 * log(factor));
}

static int worst_case_first(const void *left, const void *right)
{
	const struct exg_case *a = left, *b = right;
	int order = EXG_COMPARE(standing(a), standing(b));

	if (order || (order = EXG_COMPARE(b->impact, a->impact)) ||
	    (order = EXG_COMPARE(exg_coarse_factor(b->factor), exg_coarse_factor(a->factor))))
		return order;
	return exg_order_by_case(a->row, b->row);
}

void exg_sort_cases(struct exg_finding *finding)
{
	qsort(finding->cases.items, finding->cases.count, sizeof *finding->cases.items,
	      worst_case_first);
}
