/* peers.c: the forms of one operation, such as VHADDPSrr and HADDPDYrm, repeat each other's
 * measurements. What a sweep finds only now and then, it finds in some of them and not in others,
 * so rows with the same value are read alike, and two sweeps give the same changes. */
#include "fit/private.h"

/* The last letter of a mnemonic that is no longer than this is no size. */
enum { SHORTEST_STEM = 4 };

struct exg_operation exg_operation_of(const char *opcode)
{
	struct exg_operation operation = {0};
	int length = 0;

	opcode += exg_starts_with(opcode, "MMX_") ? strlen("MMX_") : *opcode == 'V';
	while (isupper((unsigned char)opcode[length]))
		length++;
	if (length > 3 && opcode[length] && strchr("YZ", opcode[length - 1]))
		length--;
	const bool sized = length > SHORTEST_STEM && strchr("BWLDQS", opcode[length - 1]);

	snprintf(operation.text, sizeof operation.text, "%.*s%s", length - sized, opcode,
	         sized ? "*" : "");
	return operation;
}

/* What rows of one operation, mode, value and ports have shown between them. */
struct peers {
	struct exg_map exact;   /* their uops are no mere bound */
	struct exg_map faster;  /* their chains have the model's value as a second speed */
	struct exg_map classes; /* for each class, under the same number: their shortest delays */
	EXG_LIST(struct exg_fit_mixes) shortest;
};

struct peer_key {
	struct exg_operation operation;
	const char *ports; /* pooled, so that equal texts are one */
	double mode, value, kind;
};

static struct peer_key key_of(const struct exg_fit_evidence *evidence, double kind)
{
	const struct exg_sample *sample = &evidence->row->sample;

	return (struct peer_key){exg_operation_of(sample->opcode),
	                         *sample->ports ? sample->ports : NULL, sample->mode,
	                         round(exg_evidence_value(evidence)), kind};
}

/* Adds the row's key to the set, or only looks for it. */
static bool share(struct exg_map *set, struct peer_key key, bool adds)
{
	size_t number;

	if (adds)
		exg_map_add(set, &key, sizeof key);
	return exg_map_find(set, &key, sizeof key, &number);
}

static void shorten_delays(struct exg_fit_mixes *mixes, const struct exg_fit_mixes *other)
{
	EXG_EACH (delay, mixes)
		for (size_t i = 0; i < other->count; i++)
			if (other->items[i].units == delay->units)
				delay->cycles = fmin(delay->cycles, other->items[i].cycles);
}

static void compare_uops(const struct exg_fitter *fitter, struct peers *peers,
                         struct exg_fit_form *form, struct exg_fit_evidence *evidence, bool learns)
{
	const struct peer_key in_class = key_of(evidence, (double)form->class->identity);
	const size_t number = exg_map_add(&peers->classes, &in_class, sizeof in_class);
	struct exg_judged row = *evidence->row;

	if (number == peers->shortest.count)
		*EXG_PUSH(&peers->shortest) = form->mixes;
	if (learns)
		shorten_delays(&peers->shortest.items[number], &form->mixes);
	else
		shorten_delays(&form->mixes, &peers->shortest.items[number]);
	if (!share(&peers->exact, key_of(evidence, 0), !row.sample.upper) || !row.sample.upper)
		return;
	row.sample.upper = false;
	row.sample.spread = 0;
	evidence->row = &row;
	row.verdict = exg_evidence_retrial(fitter, evidence, &form->class->costs).verdict;
	evidence->row = exg_pooled_bytes(fitter->pool, &row, sizeof row);
}

static void compare_chain(struct peers *peers, struct exg_fit_evidence *chain)
{
	const struct exg_judged *row = chain->row;
	const bool runs_faster = row->verdict == EXG_MATCH && row->sample.speed == EXG_ANY_VALUES &&
	                         exg_evidence_value(chain) > row->expected.value + 0.5;

	if (share(&peers->faster, key_of(chain, row->expected.value), runs_faster) &&
	    row->verdict == EXG_LOW && !chain->doubt)
		chain->doubt = "other forms of it take as long only at times, and else as long as "
			       "the model says";
}

/* The second round lets each row hear those that come after it. */
void exg_compare_peers(const struct exg_fitter *fitter, struct exg_fit_forms *forms)
{
	struct peers peers = {0};

	for (int round = 0; round < 2; round++)
		EXG_EACH (form, forms)
			EXG_EACH (evidence, &form->evidence)
				if (evidence->row->sample.mode == EXG_LATENCY)
					compare_chain(&peers, evidence);
				else if (evidence->row->sample.mode == EXG_UOPS &&
				         *evidence->row->sample.ports)
					compare_uops(fitter, &peers, form, evidence, round == 0);
	exg_map_free(&peers.exact);
	exg_map_free(&peers.faster);
	exg_map_free(&peers.classes);
	free(peers.shortest.items);
}
