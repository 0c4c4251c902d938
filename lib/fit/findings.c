/* findings.c: gathers cases into findings, and ranks those. */
#include "fit/private.h"

struct gathering {
	struct exg_findings *findings;
	const struct exg_findings_options *options;
	const struct exg_fit *fit; /* of the CPU at hand, or NULL */
	struct exg_map keys;
	struct exg_buffer key;
	size_t first; /* the CPU's first finding */
};

/* The change of its own opcode's costs that does something for the case, or NULL. */
static const struct exg_change *helping_change(const struct exg_case *item)
{
	return exg_is_unhelped(item) || item->fitted.blame != EXG_OWN_COSTS ? NULL
	                                                                    : item->fitted.change;
}

/* False for a case that belongs to no finding. */
static bool write_key(struct gathering *gathering, const struct exg_case *item)
{
	const struct exg_judged *row = item->row;
	struct exg_buffer *key = &gathering->key;

	exg_buffer_clear(key);
	if (!exg_has_class(row))
		exg_buffer_printf(key, "code %d %jx %s", row->sample.mode,
		                  (uintmax_t)row->sample.code,
		                  *row->sample.name ? row->sample.name : row->sample.opcode);
	else if (!gathering->fit || !gathering->options->by_change)
		exg_buffer_printf(key, "class %d %zu", row->sample.mode,
		                  row->expected.class->identity);
	else if (item->fitted.blame == EXG_ISSUE_WIDTH)
		exg_buffer_puts(key, "width");
	else if (helping_change(item))
		exg_buffer_printf(key, "change %td",
		                  item->fitted.change - gathering->fit->changes.items);
	else if (item->fitted.left && exg_disagrees(row->verdict))
		exg_buffer_printf(key, "left %zu %s", row->expected.class->identity,
		                  item->fitted.left);
	return key->length;
}

static void place_case(struct gathering *gathering, const struct exg_case *item)
{
	struct exg_findings *findings = gathering->findings;
	struct exg_finding *finding;
	size_t number;

	if (!write_key(gathering, item))
		return;
	number = gathering->first +
	         exg_map_add(&gathering->keys, gathering->key.data, gathering->key.length);
	if (number == findings->count)
		*EXG_PUSH(findings) = (struct exg_finding){
			.first = item->row,
			.is_class = exg_has_class(item->row),
			.factor = 1,
			.change = gathering->options->by_change ? helping_change(item) : NULL};
	finding = &findings->items[number];
	finding->several_modes |= item->row->sample.mode != finding->first->sample.mode;
	*EXG_PUSH(&finding->cases) = *item;
}

static void free_finding(struct exg_finding *finding)
{
	EXG_EACH (item, &finding->advice_items)
		free(item->opcodes.items);
	free(finding->advice_items.items);
	exg_map_free(&finding->advice_texts);
	free(finding->advice);
	free(finding->summary);
	free(finding->cases.items);
	free(finding->clusters.items);
	free(finding->title);
}

static const char *other_title(const struct exg_finding *finding,
                               const struct exg_findings_options *options)
{
	const struct exg_sample *sample = &finding->first->sample;

	if (!finding->is_class)
		return *sample->name ? sample->name : sample->opcode;
	if (!options->by_change)
		return finding->first->expected.class->name;
	if (finding->cases.items[0].fitted.blame == EXG_ISSUE_WIDTH)
		return "the issue width";
	return finding->change ? finding->change->title : NULL;
}

/* False for one that has nothing to report. */
static bool complete(const struct gathering *gathering, struct exg_finding *finding)
{
	const struct exg_findings_options *options = gathering->options;
	const char *title = other_title(finding, options);

	finding->title = exg_total_cases(finding, options->weights, options->unstable);
	if (!options->unstable && !finding->disagreeing && !finding->change)
		return false;
	if (title) {
		free(finding->title);
		finding->title = exg_strdup(title);
	}
	if (finding->change)
		finding->impact = finding->change->impact;
	exg_total_clusters(finding);
	if (gathering->fit && finding->is_class && !options->by_change)
		exg_advise_on_class(finding, gathering->fit);
	exg_sort_cases(finding);
	if (options->advise && !options->unstable)
		exg_advise_in_a_line(finding, gathering->fit);
	return true;
}

static void examine_cpu(struct exg_findings *findings, struct exg_case *cases, size_t count,
                        const struct exg_findings_options *options)
{
	const struct exg_fit_options fitting = {.tolerance = options->tolerance,
	                                        .weights = options->weights};
	struct gathering gathering = {
		.findings = findings, .options = options, .first = findings->count};
	struct exg_model *model = NULL;
	size_t kept = findings->count;

	for (size_t i = 0; i < count && !model; i++)
		model = exg_has_class(cases[i].row) ? cases[i].row->expected.model : NULL;
	if (model && options->advise && !options->unstable) {
		*EXG_PUSH(&findings->fits) = exg_fit(model, cases, count, &fitting);
		gathering.fit = &findings->fits.items[findings->fits.count - 1];
	}
	for (size_t i = 0; i < count; i++) {
		findings->unstable_cases += cases[i].unstable;
		if (cases[i].unstable == options->unstable)
			place_case(&gathering, &cases[i]);
	}
	for (size_t i = gathering.first; i < findings->count; i++)
		if (complete(&gathering, &findings->items[i]))
			findings->items[kept++] = findings->items[i];
		else
			free_finding(&findings->items[i]);
	findings->count = kept;
	exg_map_free(&gathering.keys);
	exg_buffer_free(&gathering.key);
}

static int worst_ratio_first(const void *left, const void *right)
{
	const struct exg_finding *a = left, *b = right;
	int order = strcmp(a->first->sample.cpu, b->first->sample.cpu);

	if (order ||
	    (order = EXG_COMPARE(a->first->expected.placeholder, b->first->expected.placeholder)) ||
	    (order = EXG_COMPARE(exg_coarse_factor(b->factor), exg_coarse_factor(a->factor))) ||
	    (order = EXG_COMPARE(b->bad_opcodes, a->bad_opcodes)) ||
	    (order = EXG_COMPARE(b->factor, a->factor)) || (order = strcmp(a->title, b->title)) ||
	    (order = EXG_COMPARE(a->first->sample.mode, b->first->sample.mode)))
		return order;
	return exg_order_by_case(a->first, b->first);
}

static int most_impact_first(const void *left, const void *right)
{
	const struct exg_finding *a = left, *b = right;

	if (!exg_equal(a->first->sample.cpu, b->first->sample.cpu))
		return worst_ratio_first(a, b);
	if (a->change && b->change)
		return EXG_COMPARE(a->change, b->change);
	if (a->change || b->change)
		return a->change ? -1 : 1;
	return a->impact == b->impact ? worst_ratio_first(a, b) : EXG_COMPARE(b->impact, a->impact);
}

struct exg_findings exg_find(const struct exg_judged_list *rows,
                             struct exg_findings_options options)
{
	struct exg_findings findings = {.cases = exg_cases_fold(rows, &options.tolerance),
	                                .by_impact = options.by_impact};
	struct exg_case *cases = findings.cases.items;

	for (size_t first = 0, end = 0; first < findings.cases.count; first = end) {
		while (end < findings.cases.count &&
		       exg_equal(cases[end].row->sample.cpu, cases[first].row->sample.cpu))
			end++;
		examine_cpu(&findings, cases + first, end - first, &options);
	}
	if (findings.count)
		qsort(findings.items, findings.count, sizeof *findings.items,
		      options.by_impact ? most_impact_first : worst_ratio_first);
	return findings;
}

void exg_findings_free(struct exg_findings *findings)
{
	EXG_EACH (finding, findings)
		free_finding(finding);
	EXG_EACH (fit, &findings->fits)
		exg_fit_free(fit);
	free(findings->items);
	free(findings->fits.items);
	exg_cases_free(&findings->cases);
}
