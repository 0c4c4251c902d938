#include "cause/evidence.h"

#include "job/columns.h"

/* No iteration takes so many cycles, or does anything so often. */
#define LARGEST_NUMBER 1e12
/* Phases that differ so many times over are taken to differ in the kernel's time, if it has any. */
#define OTHER_PHASE 3

static const char *const experiment_names[EXG_EXPERIMENT_COUNT] = {
	[EXG_RUN_STRAIGHT] = "straight",
	[EXG_RUN_FLUSHED] = "flushed",
	[EXG_RUN_FORWARDED] = "forwarded",
	[EXG_RUN_ALIGNED] = "aligned",
	[EXG_RUN_UNALIASED] = "unaliased",
	[EXG_RUN_FRESH] = "fresh",
	[EXG_RUN_LEARNT] = "learnt",
	[EXG_RUN_ADDRESSES] = "addresses",
	[EXG_RUN_HUGE_PAGES] = "huge-pages",
	[EXG_RUN_SPREAD] = "spread",
	[EXG_RUN_PACKED] = "packed",
	[EXG_RUN_CACHED] = "cached",
	[EXG_RUN_INSTRUCTIONS] = "instructions",
};

#define AT(member) offsetof(struct exg_suspect, member)

static const struct suspect_field {
	const char *key;
	size_t offset;
	int base;
} fields[] = {
	{"at", AT(at), 16},
	{"with", AT(with), 16},
	{"stores", AT(stores), 10},
	{"level", AT(level), 10},
	{"bytes", AT(bytes), 10},
	{"stride", AT(stride), 10},
	{"dependent", AT(dependent), 10},
	{"percent", AT(percent), 10},
	{"indirect", AT(indirect), 10},
	{"exits", AT(exits), 10},
	{"thread", AT(thread), 10},
	{"other-thread", AT(other_thread), 10},
	{"same-bytes", AT(same_bytes), 10},
	{"spins", AT(spins), 10},
};

static void write_suspect(enum exg_cause cause, const struct exg_suspect *suspect,
                          struct exg_buffer *cell)
{
	exg_buffer_join(cell, " ", "%s,rate=%s,weight=%s", exg_cause_word(cause),
	                exg_figure(suspect->rate, 4).text, exg_figure(suspect->weight, 4).text);
	for (const struct suspect_field *field = fields; field < fields + EXG_COUNT(fields);
	     field++) {
		uint64_t value;

		memcpy(&value, (const char *)suspect + field->offset, sizeof value);
		if (value)
			exg_buffer_printf(cell, field->base == 16 ? ",%s=%" PRIx64 : ",%s=%" PRIu64,
			                  field->key, value);
	}
}

void exg_evidence_write(const struct exg_evidence *evidence, struct exg_row *row)
{
	EXG_SCOPED(buffer) cell = {0};

	for (size_t i = 0; i < EXG_EXPERIMENT_COUNT; i++)
		if (evidence->cycles[i] > 0)
			exg_buffer_printf(&cell, "%s%s:%s", cell.length ? " " : "",
			                  experiment_names[i],
			                  exg_figure(evidence->cycles[i], 4).text);
	exg_row_set(row, EXG_COL_EXPERIMENTS, exg_buffer_text(&cell));
	exg_buffer_clear(&cell);
	for (enum exg_cause cause = 0; cause < EXG_CAUSE_UNEXPLAINED; cause++)
		if (evidence->suspects[cause].rate > 0)
			write_suspect(cause, &evidence->suspects[cause], &cell);
	exg_row_set(row, EXG_COL_SUSPECTS, exg_buffer_text(&cell));
}

static bool read_amount(struct exg_span span, double *amount)
{
	EXG_AUTOFREE char *text = exg_strndup(span.text, span.length);

	return exg_parse_double(text, amount) && *amount >= 0 && *amount <= LARGEST_NUMBER;
}

static bool read_field(struct exg_suspect *suspect, struct exg_span value)
{
	const struct exg_span key = exg_span_field(&value, '=');

	if (exg_span_is(key, "rate") || exg_span_is(key, "weight"))
		return read_amount(value,
		                   exg_span_is(key, "rate") ? &suspect->rate : &suspect->weight);
	for (const struct suspect_field *field = fields; field < fields + EXG_COUNT(fields);
	     field++) {
		uint64_t number;

		if (!exg_span_is(key, field->key))
			continue;
		if (!exg_span_number(value, field->base, UINT64_MAX, &number))
			return false;
		memcpy((char *)suspect + field->offset, &number, sizeof number);
	}
	return true;
}

static bool read_suspect(struct exg_evidence *evidence, struct exg_span word)
{
	const struct exg_span name = exg_span_field(&word, ',');

	for (enum exg_cause cause = 0; cause < EXG_CAUSE_UNEXPLAINED; cause++)
		while (word.length && exg_span_is(name, exg_cause_word(cause)))
			if (!read_field(&evidence->suspects[cause], exg_span_field(&word, ',')))
				return false;
	return true;
}

static bool read_experiment(struct exg_evidence *evidence, struct exg_span word)
{
	const struct exg_span name = exg_span_field(&word, ':');

	for (size_t i = 0; i < EXG_EXPERIMENT_COUNT; i++)
		if (exg_span_is(name, experiment_names[i]))
			return read_amount(word, &evidence->cycles[i]);
	return true;
}

static bool read_kernel_share(struct exg_evidence *evidence, struct exg_span word)
{
	const struct exg_span name = exg_span_field(&word, ':');
	const bool is_fault = exg_span_is(name, exg_cause_word(EXG_CAUSE_PAGE_FAULTS));
	double share;

	if (!read_amount(word, &share) || share > 1)
		return false;
	*(is_fault ? &evidence->fault_share : &evidence->call_share) += share;
	if (!is_fault && share > evidence->top_call_share) {
		evidence->top_call_share = share;
		evidence->top_call = name;
	}
	return true;
}

static bool read_phase(struct exg_evidence *evidence, struct exg_span word)
{
	double cycles, share;

	if (!read_amount(exg_span_field(&word, ':'), &cycles) || !read_amount(word, &share) ||
	    share > 1)
		return false;
	if (evidence->first_phase == 0)
		evidence->first_phase = cycles;
	if (fabs(log(cycles / evidence->first_phase)) > log(OTHER_PHASE)) {
		evidence->other_phases += share;
		evidence->slower_phases_excess +=
			share * fmax(0, 1 - evidence->first_phase / cycles);
	}
	return true;
}

static bool read_block(struct exg_evidence *evidence, struct exg_span word)
{
	double misses;

	for (int skipped = 0; skipped < 4; skipped++)
		exg_span_field(&word, ':');
	if (!read_amount(word, &misses))
		return false;
	evidence->block_misses += misses;
	return true;
}

bool exg_evidence_read(struct exg_evidence *evidence, const struct exg_row *row,
                       struct exg_error *error)
{
	static const struct {
		exg_column column;
		bool (*read)(struct exg_evidence *evidence, struct exg_span word);
		const char *form;
	} readers[] = {
		{EXG_COL_EXPERIMENTS, read_experiment, "NAME:CYCLES"},
		{EXG_COL_SUSPECTS, read_suspect, "CAUSE,KEY=NUMBER,..."},
		{EXG_COL_KERNEL, read_kernel_share, "NAME:SHARE"},
		{EXG_COL_PHASES, read_phase, "CYCLES:SHARE"},
		{EXG_COL_BLOCKS, read_block, "ADDRESS:HEX:RUNS:TAKEN:MISSES"},
	};

	double crowded;

	*evidence = (struct exg_evidence){.top_call = exg_span_of("")};
	if (exg_row_number(row, EXG_COL_RUN_CROWDED, &crowded))
		evidence->crowded = fmin(fmax(crowded, 0), 1);
	EXG_EACH_OF (reader, readers) {
		const char *cell = exg_row_get(row, reader->column);

		for (struct exg_span word; exg_cell_word(&cell, &word);)
			if (!reader->read(evidence, word))
				return exg_cell_refuse(error, exg_column_name(reader->column), word,
				                       reader->form);
	}
	return true;
}
