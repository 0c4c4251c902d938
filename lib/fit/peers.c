/* peers.c: the forms of one operation, such as VHADDPSrr and HADDPDYrm, repeat each other's
 * measurements. What a sweep finds only now and then, it finds in some of them and not in others,
 * so rows with the same value are read alike, and two sweeps give the same changes. */
#include "fit/private.h"

/* The last letter of a mnemonic that is no longer than this is no size. */
enum { SHORTEST_STEM = 4 };

struct exg_operation exg_operation_of(const char *opcode)
{
	struct exg_operation operation;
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

/* What the rows of one operation, mode and value show between them. */
struct peers {
	bool is_exact;               /* one has its uops, and no mere bound */
	bool runs_faster;            /* one chain has a second speed, which is the model's */
	struct exg_fit_mixes *mixes; /* the shortest delays of all */
};

struct peer_groups {
	struct exg_map keys;
	EXG_LIST(struct peers) peers;
};

/* Rows are peers only if they have the same `kind`. */
static struct peers *peers_of(struct peer_groups *groups, const struct exg_fit_evidence *evidence,
                              double kind)
{
	const struct exg_sample *sample = &evidence->row->sample;
	const struct exg_operation operation = exg_operation_of(sample->opcode);
	const double numbers[] = {sample->mode, round(exg_evidence_value(evidence)), kind};
	EXG_SCOPED(buffer) key = {0};
	size_t number;

	exg_key_add(&key, operation.text, sample->ports, NULL);
	exg_buffer_add(&key, numbers, sizeof numbers);
	number = exg_map_add(&groups->keys, key.data, key.length);
	return number < groups->peers.count ? &groups->peers.items[number]
	                                    : EXG_PUSH(&groups->peers);
}

static void shorten_delays(struct exg_fit_mixes *mixes, const struct exg_fit_mixes *other)
{
	for (struct exg_mix_delay *delay = mixes->items; delay < mixes->items + mixes->count;
	     delay++)
		for (size_t i = 0; i < other->count; i++)
			if (other->items[i].units == delay->units)
				delay->cycles = fmin(delay->cycles, other->items[i].cycles);
}

static bool has_ports(const struct exg_judged *row)
{
	return row->sample.mode == EXG_UOPS && *row->sample.ports;
}

static void take_as_exact(struct exg_fitter *fitter, struct exg_fit_evidence *evidence)
{
	struct exg_judged *row = *EXG_PUSH(&fitter->rows) = exg_alloc(1, sizeof *row);

	*row = *evidence->row;
	row->sample.upper = false;
	row->sample.spread = 0;
	evidence->row = row;
	row->verdict = exg_evidence_retrial(fitter, evidence, &row->expected.class->costs).verdict;
}

void exg_compare_peers(struct exg_fitter *fitter, struct exg_fit_forms *forms)
{
	struct peer_groups groups = {0};

	EXG_EACH (form, forms)
		EXG_EACH (evidence, &form->evidence) {
			const struct exg_judged *row = evidence->row;

			if (has_ports(row) && !row->sample.upper)
				peers_of(&groups, evidence, -1)->is_exact = true;
			if (has_ports(row)) {
				struct peers *peers =
					peers_of(&groups, evidence, (double)form->class->identity);

				peers->mixes = peers->mixes ? peers->mixes : &form->mixes;
				shorten_delays(peers->mixes, &form->mixes);
			}
			if (row->sample.mode == EXG_LATENCY && row->verdict == EXG_MATCH &&
			    exg_evidence_value(evidence) > row->expected.value + 0.5 &&
			    row->sample.speed == EXG_ANY_VALUES)
				peers_of(&groups, evidence, row->expected.value)->runs_faster =
					true;
		}
	EXG_EACH (form, forms)
		EXG_EACH (evidence, &form->evidence) {
			const struct exg_judged *row = evidence->row;

			if (has_ports(row))
				shorten_delays(&form->mixes, peers_of(&groups, evidence,
				                                      (double)form->class->identity)
				                                     ->mixes);
			if (has_ports(row) && row->sample.upper &&
			    peers_of(&groups, evidence, -1)->is_exact)
				take_as_exact(fitter, evidence);
			if (row->sample.mode == EXG_LATENCY && row->verdict == EXG_LOW &&
			    !evidence->doubt &&
			    peers_of(&groups, evidence, row->expected.value)->runs_faster)
				evidence->doubt =
					"other forms of it take as long only at times, and "
					"else as long as the model says";
		}
	exg_map_free(&groups.keys);
	free(groups.peers.items);
}
