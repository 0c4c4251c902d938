#include "model/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/advice.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef const struct exg_judged *row_pointer;
typedef int row_order(row_pointer a, row_pointer b);

static bool has_class(row_pointer row)
{
	return !*row->sample.name && row->expected.class && row->expected.class->modelled;
}

static const char *title_of(row_pointer row)
{
	if (has_class(row))
		return row->expected.class->name;
	return *row->sample.name ? row->sample.name : row->sample.opcode;
}

/* Different classes may have the same name. */
static int by_finding(row_pointer a, row_pointer b)
{
	int order = strcmp(a->sample.cpu, b->sample.cpu);

	if (order || (order = ORDER(a->sample.mode, b->sample.mode)) ||
	    (order = ORDER(has_class(a), has_class(b))))
		return order;
	return has_class(a) ? ORDER(a->expected.class->identity, b->expected.class->identity)
	                    : strcmp(title_of(a), title_of(b));
}

static int by_case(row_pointer left, row_pointer right)
{
	const struct exg_sample *a = &left->sample, *b = &right->sample;
	int order = by_finding(left, right);

	if (order || (order = strcmp(a->opcode, b->opcode)) ||
	    (order = strcmp(a->label, b->label)) || (order = strcmp(a->src, b->src)) ||
	    (order = strcmp(a->dst, b->dst)))
		return order;
	if ((order = strcmp(a->variant, b->variant)) || (order = ORDER(a->code, b->code)))
		return order;
	return strcmp(a->core, b->core);
}

/* Within a case, the repeats that have a verdict come first, by value. */
static int by_repeat(const void *left, const void *right)
{
	row_pointer a = *(const row_pointer *)left, b = *(const row_pointer *)right;
	int order = by_case(a, b);

	if (order || (order = ORDER(a->verdict == EXG_UNKNOWN, b->verdict == EXG_UNKNOWN)) ||
	    (order = ORDER(!isnan(a->sample.value), !isnan(b->sample.value))) ||
	    (order = ORDER(a->sample.value, b->sample.value)))
		return order;
	return ORDER(a, b);
}

static size_t run_length(const row_pointer *rows, size_t count, row_order *order)
{
	size_t length = 1;

	while (length < count && order(rows[0], rows[length]) == 0)
		length++;
	return length;
}

/* Ports in the wrong place count as much as a value that is off by half. */
static double factor_of(row_pointer row)
{
	static const double wrong_ports = 1.5;

	if (!exg_disagrees(row->verdict))
		return 1;
	if (row->ports_only)
		return wrong_ports;
	return exg_values_factor(row->sample.mode, row->sample.value, row->expected.value);
}

/* Repeats without a verdict count only where there are no others. */
static struct exg_case fold_repeats(const row_pointer *rows, size_t count)
{
	while ((rows[count - 1]->verdict == EXG_UNKNOWN) != (rows[0]->verdict == EXG_UNKNOWN))
		count--;

	row_pointer median = rows[(count - 1) / 2];

	return (struct exg_case){median,
	                         count,
	                         rows[0]->sample.value,
	                         rows[count - 1]->sample.value,
	                         factor_of(median),
	                         NAN};
}

static bool is_unstable(const row_pointer *rows, size_t count,
                        const struct exg_tolerance *tolerance)
{
	const struct exg_sample *low = &rows[0]->sample, *high = &rows[count - 1]->sample;

	for (size_t i = 0; i < count; i++)
		if (rows[i]->sample.unstable || rows[i]->verdict != rows[0]->verdict)
			return true;
	return rows[0]->verdict != EXG_UNKNOWN && high->value > low->value &&
	       !exg_values_agree(tolerance, low->mode, low->value, high->value,
	                         low->spread + high->spread);
}

static void add_to_cluster(struct exg_finding *finding, struct exg_map *ids, row_pointer row)
{
	const double value = row->sample.value;
	struct exg_cluster_summary *cluster;
	size_t number;

	if (!*row->sample.cluster || isnan(value))
		return;
	number = exg_map_add(ids, row->sample.cluster, strlen(row->sample.cluster));
	if (number == finding->clusters.count)
		*EXG_PUSH(&finding->clusters) = (struct exg_cluster_summary){
			.id = row->sample.cluster, .min = value, .max = value};
	cluster = &finding->clusters.items[number];
	cluster->centroid += (value - cluster->centroid) / (double)++cluster->rows;
	cluster->disagreeing += exg_disagrees(row->verdict);
	cluster->min = fmin(cluster->min, value);
	cluster->max = fmax(cluster->max, value);
}

static void count_cases(struct exg_finding *finding)
{
	const char *last_bad = NULL;

	finding->factor = 1;
	for (size_t i = 0; i < finding->cases.count; i++) {
		row_pointer row = finding->cases.items[i].row;

		finding->factor = fmax(finding->factor, finding->cases.items[i].factor);
		finding->matching += row->verdict == EXG_MATCH;
		if (!exg_disagrees(row->verdict))
			continue;
		finding->disagreeing++;
		finding->bad_opcodes += !last_bad || !exg_equal(last_bad, row->sample.opcode);
		last_bad = row->sample.opcode;
	}
}

static int standing(const struct exg_case *item)
{
	return exg_disagrees(item->row->verdict) ? 0 : item->row->verdict == EXG_MATCH ? 1 : 2;
}

/* Factors that differ by noise alone would scatter an opcode's rows. */
static double coarse(double factor)
{
	return round(20 * log(factor));
}

static int worst_case_first(const void *left, const void *right)
{
	const struct exg_case *a = left, *b = right;
	int order = ORDER(standing(a), standing(b));

	if (order || (order = ORDER(coarse(b->factor), coarse(a->factor))))
		return order;
	return by_case(a->row, b->row);
}

static int by_centroid(const void *left, const void *right)
{
	const struct exg_cluster_summary *a = left, *b = right;
	const int order = ORDER(a->centroid, b->centroid);

	return order ? order : strcmp(a->id, b->id);
}

static void free_finding(struct exg_finding *finding)
{
	for (size_t i = 0; i < finding->changes.count; i++) {
		free(finding->changes.items[i].text);
		free(finding->changes.items[i].opcodes.items);
		free(finding->changes.items[i].variants.items);
	}
	free(finding->changes.items);
	free(finding->cases.items);
	free(finding->clusters.items);
	free(finding->advice);
}

static void examine(struct exg_findings *findings, const row_pointer *rows, size_t count,
                    const struct exg_findings_options *options)
{
	struct exg_finding finding = {
		.first = rows[0], .title = title_of(rows[0]), .is_class = has_class(rows[0])};
	struct exg_map cluster_ids = {0};

	for (size_t at = 0; at < count; at += run_length(rows + at, count - at, by_case)) {
		const struct exg_case folded =
			fold_repeats(rows + at, run_length(rows + at, count - at, by_case));
		const bool unstable = is_unstable(rows + at, folded.repeats, &options->tolerance);

		findings->unstable_cases += unstable;
		if (unstable != options->unstable)
			continue;
		*EXG_PUSH(&finding.cases) = folded;
		for (size_t i = 0;
		     i < folded.repeats && (unstable || folded.row->verdict != EXG_UNKNOWN); i++)
			add_to_cluster(&finding, &cluster_ids, rows[at + i]);
	}
	exg_map_free(&cluster_ids);
	count_cases(&finding);
	if (!finding.cases.count || !(options->unstable || finding.disagreeing)) {
		free_finding(&finding);
		return;
	}
	if (options->advise && !options->unstable && finding.is_class)
		exg_advise(&finding, &options->tolerance);
	qsort(finding.cases.items, finding.cases.count, sizeof *finding.cases.items,
	      worst_case_first);
	if (finding.clusters.count)
		qsort(finding.clusters.items, finding.clusters.count,
		      sizeof *finding.clusters.items, by_centroid);
	*EXG_PUSH(findings) = finding;
}

static int worst_finding_first(const void *left, const void *right)
{
	const struct exg_finding *a = left, *b = right;
	int order = strcmp(a->first->sample.cpu, b->first->sample.cpu);

	if (order ||
	    (order = ORDER(a->first->expected.placeholder, b->first->expected.placeholder)) ||
	    (order = ORDER(coarse(b->factor), coarse(a->factor))) ||
	    (order = ORDER(b->bad_opcodes, a->bad_opcodes)) ||
	    (order = ORDER(b->factor, a->factor)) || (order = strcmp(a->title, b->title)))
		return order;
	return by_finding(a->first, b->first);
}

struct exg_findings exg_find(const struct exg_judged_list *rows,
                             struct exg_findings_options options)
{
	row_pointer *sorted = exg_alloc(rows->count, sizeof(row_pointer));
	struct exg_findings findings = {0};
	size_t count = 0;

	for (size_t i = 0; i < rows->count; i++)
		if (rows->items[i].verdict != EXG_UNKNOWN || !isnan(rows->items[i].sample.value))
			sorted[count++] = &rows->items[i];
	qsort(sorted, count, sizeof(row_pointer), by_repeat);
	for (size_t at = 0, length; at < count; at += length) {
		length = run_length(sorted + at, count - at, by_finding);
		examine(&findings, sorted + at, length, &options);
	}
	if (findings.count)
		qsort(findings.items, findings.count, sizeof *findings.items, worst_finding_first);
	free(sorted);
	return findings;
}

void exg_findings_free(struct exg_findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free_finding(&findings->items[i]);
	free(findings->items);
}

const char *exg_diagnosis_name(enum exg_diagnosis diagnosis)
{
	static const char *const names[] = {"", "whole-class", "split", "cases"};

	return names[diagnosis];
}
