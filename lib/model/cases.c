#include "model/judge.h"

/* What ports in the wrong place count as, when findings are ranked by ratio and by impact. */
static const double wrong_ports = 1.5, wrong_ports_in_impact = 1.25;
/* The part of an opcode's uses that are guessed to have one given variant, such as an idiom. */
static const double variant_share = 0.1;
/* What is left of an error that nobody can act on. */
static const double unmendable_share = 0.1;
/* The share of an opcode that the weights have never seen, so that its errors still rank. */
static const double unseen_share = 1e-8;

typedef const struct exg_judged *row_pointer;

bool exg_has_class(row_pointer row)
{
	return !*row->sample.name && row->expected.class && row->expected.class->modelled;
}

static int order_texts(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static const char *name_or_opcode(row_pointer row)
{
	return *row->sample.name ? row->sample.name : row->sample.opcode;
}

/* Different classes may have the same name. */
static int order_by_class(row_pointer a, row_pointer b)
{
	int order = order_texts(a->sample.cpu, b->sample.cpu);

	if (order || (order = EXG_COMPARE(exg_has_class(a), exg_has_class(b))))
		return order;
	if (exg_has_class(a))
		return EXG_COMPARE(a->expected.class->identity, b->expected.class->identity);
	order = order_texts(name_or_opcode(a), name_or_opcode(b));
	return order ? order : EXG_COMPARE(a->sample.code, b->sample.code);
}

int exg_order_by_case(row_pointer a, row_pointer b)
{
	const struct exg_sample *x = &a->sample, *y = &b->sample;
	int order = order_by_class(a, b);

	if (order || (order = order_texts(x->opcode, y->opcode)) ||
	    (order = EXG_COMPARE(x->mode, y->mode)) || (order = order_texts(x->label, y->label)) ||
	    (order = order_texts(x->src, y->src)) || (order = order_texts(x->dst, y->dst)) ||
	    (order = order_texts(x->variant, y->variant)))
		return order;
	return order_texts(x->core, y->core);
}

/* Within a case, the repeats that have a verdict come first, then the sound ones; each by value. */
static int standing_of(row_pointer row)
{
	return row->verdict != EXG_UNKNOWN ? 0 : exg_sample_flaw(&row->sample) ? 2 : 1;
}

static int by_repeat(const void *left, const void *right)
{
	row_pointer a = *(const row_pointer *)left, b = *(const row_pointer *)right;
	int order = exg_order_by_case(a, b);

	if (order || (order = EXG_COMPARE(standing_of(a), standing_of(b))) ||
	    (order = EXG_COMPARE(!isnan(a->sample.value), !isnan(b->sample.value))) ||
	    (order = EXG_COMPARE(a->sample.value, b->sample.value)))
		return order;
	return EXG_COMPARE(a, b);
}

double exg_factor_off(row_pointer row, double expected)
{
	if (row->ports_only)
		return wrong_ports;
	return exg_values_factor(row->sample.mode, row->sample.value, expected);
}

double exg_case_error(const struct exg_case *item)
{
	const struct exg_sample *sample = &item->row->sample;
	const double factor = item->row->ports_only ? fmin(item->own_factor, wrong_ports_in_impact)
	                                            : item->own_factor;

	return log2(factor) * (exg_sample_is_exception(sample) ? variant_share : 1) *
	       (exg_is_unhelped(item) ? unmendable_share : 1);
}

double exg_impact(const struct exg_weights *weights, unsigned opcode, double error)
{
	return 100 * fmax(weights->shares[opcode], unseen_share) * error;
}

bool exg_repeats_differ(const struct exg_case *item, const struct exg_tolerance *tolerance)
{
	const struct exg_sample *low = &item->rows[0]->sample,
				*high = &item->rows[item->repeats - 1]->sample;

	return high->value > low->value &&
	       !exg_values_agree(tolerance, low->mode, low->value, high->value,
	                         low->spread + high->spread);
}

/* Only the repeats of the best standing count. */
static struct exg_case fold_repeats(const row_pointer *rows, size_t count,
                                    const struct exg_tolerance *tolerance)
{
	struct exg_case folded = {.rows = rows, .min = rows[0]->sample.value, .factor = 1};

	while (standing_of(rows[count - 1]) != standing_of(rows[0]))
		count--;
	folded.row = rows[(count - 1) / 2];
	folded.repeats = count;
	folded.max = rows[count - 1]->sample.value;
	folded.unstable = rows[0]->verdict != EXG_UNKNOWN && exg_repeats_differ(&folded, tolerance);
	for (size_t i = 0; i < count; i++)
		folded.unstable |= rows[i]->sample.unstable || rows[i]->verdict != rows[0]->verdict;
	folded.fitted.expected = folded.row->expected.value;
	if (exg_disagrees(folded.row->verdict))
		folded.factor = exg_factor_off(folded.row, exg_expected_to_scale(folded.row));
	folded.own_factor = folded.factor;
	return folded;
}

struct exg_cases exg_cases_fold(const struct exg_judged_list *rows,
                                const struct exg_tolerance *tolerance)
{
	struct exg_cases cases = {.rows = exg_alloc(rows->count, sizeof(row_pointer))};
	size_t count = 0;

	EXG_EACH (row, rows)
		if (row->verdict != EXG_UNKNOWN || !isnan(row->sample.value))
			cases.rows[count++] = row;
	qsort(cases.rows, count, sizeof(row_pointer), by_repeat);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && exg_order_by_case(cases.rows[first], cases.rows[end]) == 0)
			end++;
		*EXG_PUSH(&cases) = fold_repeats(cases.rows + first, end - first, tolerance);
	}
	return cases;
}

void exg_cases_free(struct exg_cases *cases)
{
	free(cases->items);
	free(cases->rows);
}
