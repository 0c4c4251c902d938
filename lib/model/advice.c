#include "model/advice.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/wording.h"

/* A class has one value for all of an opcode's cases. One case leads: the slowest ordinary one. */
struct member {
	struct exg_case *cases;
	size_t count;
	const struct exg_judged *leader; /* NULL when the class's value cannot be told from it */
	double value;                    /* of the class, once it is mended */
};

struct adviser {
	struct exg_finding *finding;
	const struct exg_tolerance *tolerance;
	enum exg_mode mode;
	struct {
		struct member *items;
		size_t count, capacity;
	} members;
};

static bool is_ordinary(const struct exg_judged *row)
{
	return !exg_sample_is_exception(&row->sample) &&
	       (row->sample.mode != EXG_LATENCY || row->expected.pair.own_write);
}

/* The class's value that would make the row match. */
static double implied(const struct exg_judged *row)
{
	return row->ports_only ? row->expected.value
	                       : row->sample.value + row->expected.pair.advance;
}

static double present_value(const struct adviser *adviser)
{
	const struct exg_class *class = adviser->finding->first->expected.class;
	const double values[EXG_MODE_COUNT] = {class->latency, class->throughput, class->raw.uops};

	return values[adviser->mode];
}

static bool agree(const struct adviser *adviser, double a, double b, double spread)
{
	return exg_values_agree(adviser->tolerance, adviser->mode, a, b, spread);
}

/* The nearest value that a model would hold, if the measurement allows it. */
static double tidy(const struct adviser *adviser, double value, bool at_most)
{
	static const double near = 0.03, most_units = 6;

	if (adviser->mode != EXG_INVERSE_THROUGHPUT && agree(adviser, value, round(value), 0))
		return round(value);
	if (adviser->mode != EXG_INVERSE_THROUGHPUT && at_most)
		return floor(value);
	for (unsigned units = 1; adviser->mode == EXG_INVERSE_THROUGHPUT && units <= most_units;
	     units++)
		if (fabs(round(value * units) / units - value) <= near * value)
			return round(value * units) / units;
	return value;
}

/* Whether the other case forbids taking the class's value from the leader. A quick case says
 * nothing while a slower one shares that value, and none may break an upper bound. */
static bool contradicts(const struct adviser *adviser, const struct exg_judged *other,
                        const struct exg_judged *leader)
{
	const bool shares_write =
		other->expected.pair.own_write || !exg_equal_nocase(other->sample.dst, "flags");

	if (other->expected.no_verdict || exg_sample_is_exception(&other->sample) ||
	    !shares_write || agree(adviser, implied(other), implied(leader), 0))
		return false;
	if (leader->verdict == EXG_HIGH)
		return implied(other) > implied(leader) &&
		       (other->verdict == EXG_UNKNOWN || !is_ordinary(other));
	return exg_sample_is_address_chain(&other->sample) &&
	       !exg_sample_is_address_chain(&leader->sample) && other->sample.upper &&
	       implied(other) < implied(leader);
}

static bool can_lead(const struct adviser *adviser, const struct member *member)
{
	const struct exg_judged *leader = member->leader;

	if (!exg_disagrees(leader->verdict) || adviser->mode != EXG_LATENCY)
		return true;
	/* A register that is read after the load lacks only its read advance. */
	if (leader->verdict == EXG_HIGH && leader->expected.trial.loads && *leader->sample.src &&
	    !exg_sample_is_address_chain(&leader->sample) && leader->expected.pair.advance <= 0)
		return false;
	for (size_t i = 0; i < member->count; i++)
		if (contradicts(adviser, member->cases[i].row, leader))
			return false;
	return true;
}

/* A chain through the address takes the class's whole latency, with no read advance to trust. */
static bool leads(const struct exg_judged *row, const struct exg_judged *other)
{
	const bool direct = exg_sample_is_address_chain(&row->sample) && !row->sample.upper;

	if (direct != (exg_sample_is_address_chain(&other->sample) && !other->sample.upper))
		return direct;
	return implied(row) > implied(other);
}

/* Where the class is one for exceptions alone, as that of a zero idiom is, they lead. */
static void choose_leader(const struct adviser *adviser, struct member *member)
{
	bool has_ordinary = false;

	for (size_t i = 0; i < member->count; i++)
		has_ordinary |= is_ordinary(member->cases[i].row);
	for (size_t i = 0; i < member->count; i++) {
		const struct exg_judged *row = member->cases[i].row;

		if (row->verdict != EXG_UNKNOWN && is_ordinary(row) == has_ordinary &&
		    (!member->leader || leads(row, member->leader)))
			member->leader = row;
	}
	if (member->leader && !can_lead(adviser, member))
		member->leader = NULL;
	member->value = present_value(adviser);
}

static void gather_members(struct adviser *adviser)
{
	struct exg_case *cases = adviser->finding->cases.items;

	for (size_t i = 0; i < adviser->finding->cases.count; i++) {
		if (!i || !exg_equal(cases[i].row->sample.opcode, cases[i - 1].row->sample.opcode))
			*EXG_PUSH(&adviser->members) = (struct member){.cases = &cases[i]};
		adviser->members.items[adviser->members.count - 1].count++;
	}
	for (size_t i = 0; i < adviser->members.count; i++)
		choose_leader(adviser, &adviser->members.items[i]);
}

static bool is_off(const struct member *member)
{
	return member->leader && exg_disagrees(member->leader->verdict);
}

static exg_units ports_wanted(const struct exg_judged *row)
{
	return exg_ports_differ(row) ? row->expected.ports.used : 0;
}

/* Those that are off come first, with those that could share a class next to each other. */
static int by_need(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	if (!is_off(a) || !is_off(b))
		return is_off(a) != is_off(b) ? is_off(b) - is_off(a)
		       : a->cases > b->cases  ? 1
		                              : -1;
	if (ports_wanted(a->leader) != ports_wanted(b->leader))
		return ports_wanted(a->leader) > ports_wanted(b->leader) ? 1 : -1;
	if (implied(a->leader) != implied(b->leader))
		return implied(a->leader) > implied(b->leader) ? 1 : -1;
	return a->cases > b->cases ? 1 : -1;
}

static bool go_together(const struct adviser *adviser, const struct exg_judged *a,
                        const struct exg_judged *b)
{
	return ports_wanted(a) == ports_wanted(b) &&
	       (agree(adviser, implied(a), implied(b), a->sample.spread + b->sample.spread) ||
	        tidy(adviser, implied(a), a->sample.upper) ==
	                tidy(adviser, implied(b), b->sample.upper));
}

static int by_position(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return a->cases > b->cases ? 1 : -1;
}

static void add_group(struct adviser *adviser, struct member *members, size_t count)
{
	struct exg_change change = {.kind = EXG_CHANGE_CLASS,
	                            .at_most = true,
	                            .example = members[(count - 1) / 2].leader};

	for (size_t i = 0; i < count; i++)
		change.at_most &= members[i].leader->sample.upper;
	change.value = tidy(adviser, implied(change.example), change.at_most);
	qsort(members, count, sizeof *members, by_position);
	for (size_t i = 0; i < count; i++) {
		members[i].value = change.value;
		*EXG_PUSH(&change.opcodes) = members[i].leader->sample.opcode;
	}
	*EXG_PUSH(&adviser->finding->changes) = change;
}

static void group_members(struct adviser *adviser)
{
	struct exg_change stay = {.kind = EXG_CHANGE_NONE, .value = present_value(adviser)};
	struct member *members = adviser->members.items;
	const size_t count = adviser->members.count;
	size_t first = 0;

	if (count > 1)
		qsort(members, count, sizeof *members, by_need);
	for (size_t end = 0; first < count && is_off(&members[first]); first = end) {
		for (end++; end < count && is_off(&members[end]); end++)
			if (!go_together(adviser, members[first].leader, members[end].leader))
				break;
		add_group(adviser, members + first, end - first);
	}
	for (size_t i = first; first && i < count; i++)
		if (members[i].leader) {
			stay.example = members[i].leader;
			*EXG_PUSH(&stay.opcodes) = members[i].leader->sample.opcode;
		}
	if (stay.opcodes.count)
		*EXG_PUSH(&adviser->finding->changes) = stay;
}

/* Whether the row would still disagree once its class has the member's value. */
static bool stands_apart(const struct adviser *adviser, const struct member *member,
                         const struct exg_judged *row)
{
	if (row == member->leader || row->verdict == EXG_UNKNOWN)
		return false;
	if (!is_off(member))
		return exg_disagrees(row->verdict);
	return !exg_has_word(row->sample.variant, "fast") &&
	       !go_together(adviser, row, member->leader);
}

/* Variants of one pair of operands, such as its condition codes, may share a change. */
static bool same_case(const struct exg_sample *a, const struct exg_sample *b)
{
	return a->upper == b->upper && exg_equal(a->src, b->src) && exg_equal(a->dst, b->dst) &&
	       (exg_equal(a->label, b->label) || (*a->variant && *b->variant));
}

static void add_once(struct exg_names *names, const char *name)
{
	for (size_t i = names->count; i-- > 0;)
		if (exg_equal(names->items[i], name))
			return;
	*EXG_PUSH(names) = name;
}

static void add_case(struct adviser *adviser, const struct exg_judged *row)
{
	const double value = row->ports_only ? row->expected.value : row->sample.value;
	struct exg_finding *finding = adviser->finding;
	struct exg_change *change = NULL;

	for (size_t i = 0; i < finding->changes.count && !change; i++) {
		struct exg_change *known = &finding->changes.items[i];

		if (known->kind == EXG_CHANGE_CASE &&
		    same_case(&known->example->sample, &row->sample) &&
		    go_together(adviser, known->example, row))
			change = known;
	}
	if (!change) {
		change = EXG_PUSH(&finding->changes);
		*change = (struct exg_change){.kind = EXG_CHANGE_CASE,
		                              .value = tidy(adviser, value, row->sample.upper),
		                              .at_most = row->sample.upper,
		                              .example = row};
	}
	add_once(&change->opcodes, row->sample.opcode);
	if (*row->sample.variant)
		add_once(&change->variants, row->sample.variant);
}

void exg_advise(struct exg_finding *finding, const struct exg_tolerance *tolerance)
{
	struct adviser adviser = {finding, tolerance, finding->first->sample.mode, {0}};

	gather_members(&adviser);
	group_members(&adviser);
	exg_word_diagnosis(finding, adviser.members.count);
	for (size_t i = 0; i < adviser.members.count; i++) {
		const struct member *member = &adviser.members.items[i];

		for (struct exg_case *item = member->cases; item < member->cases + member->count;
		     item++) {
			item->wanted = member->leader ? member->value : NAN;
			if (stands_apart(&adviser, member, item->row))
				add_case(&adviser, item->row);
		}
	}
	for (size_t i = 0; i < finding->changes.count; i++)
		finding->changes.items[i].text = exg_word_change(&finding->changes.items[i]);
	free(adviser.members.items);
}
