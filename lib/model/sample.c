#include "model/verdict.h"

#include "job/columns.h"
#include "llvm/mc.h"

const void *exg_pooled_bytes(struct exg_map *pool, const void *bytes, size_t length)
{
	const size_t number = exg_map_add(pool, bytes, length);

	return pool->items[number].bytes;
}

const char *exg_pooled(struct exg_map *pool, const char *text)
{
	return *text ? exg_pooled_bytes(pool, text, strlen(text)) : "";
}

const char *exg_pooled_format(struct exg_map *pool, const char *format, ...)
{
	EXG_SCOPED(buffer) text = {0};
	va_list args;

	va_start(args, format);
	exg_buffer_vprintf(&text, format, args);
	va_end(args);
	return exg_pooled(pool, exg_buffer_text(&text));
}

/* An empty cell, NaN and infinity all give `otherwise`. */
static bool read_number(const struct exg_row *row, exg_column column, double otherwise,
                        double *number, struct exg_error *error)
{
	const char *text = exg_row_get(row, column);
	char *end;

	*number = strtod(text, &end);
	if (*end)
		return exg_fail_at(error, exg_row_origin(row), "%s '%.40s' is not a number",
		                   exg_column_name(column), text);
	if (!*text || !isfinite(*number))
		*number = otherwise;
	return true;
}

/* For columns that the release did not have: a user's own column may have that name. */
static double number_or_nan(const struct exg_row *row, exg_column column)
{
	double number;

	return exg_row_number(row, column, &number) ? number : NAN;
}

static enum exg_speed speed_of(const char *variant)
{
	if (exg_has_word(variant, "fast"))
		return EXG_FAST_VALUES;
	return exg_has_word(variant, "slow") ? EXG_SLOW_VALUES : EXG_ANY_VALUES;
}

static const char *make_label(const struct exg_sample *sample, struct exg_map *pool)
{
	EXG_SCOPED(buffer) text = {0};
	const char *label;

	if (*sample->src || *sample->dst)
		exg_buffer_printf(&text, "%s->%s", sample->src, sample->dst);
	if (*sample->variant)
		exg_buffer_printf(&text, "%s%s", text.length ? " " : "", sample->variant);
	label = exg_pooled(pool, exg_buffer_text(&text));
	return label;
}

static uint64_t counter_step_of(const struct exg_row *row)
{
	const char *cell = exg_row_get(row, EXG_COL_COUNTER);
	struct exg_own_counter counter;
	struct exg_error ignored;

	if (!*cell || !exg_counter_read(&counter, cell, &ignored))
		return 0;
	return counter.step < 0 ? -(uint64_t)counter.step : (uint64_t)counter.step;
}

static void read_speeds(struct exg_sample *sample)
{
	const char *note = sample->note;
	char *rest;

	if (strstr(note, "depends on the data") ||
	    (*sample->name && !strstr(note, "two speeds") && !strstr(note, "NOPs added")))
		return;
	sample->speeds[0] = strtod(sample->range, &rest);
	sample->speeds[1] = strtod(rest, NULL);
}

bool exg_sample_read(struct exg_sample *sample, const struct exg_row *row, struct exg_map *pool,
                     struct exg_error *error)
{
	const char *opcode = exg_row_get(row, EXG_COL_OPCODE);
	const char *unstable = exg_row_get(row, EXG_COL_UNSTABLE);
	struct exg_error why;

	if (!exg_row_has(row, EXG_COL_VALUE) && !exg_row_has(row, EXG_COL_PORTS))
		return exg_fail_at(error, exg_row_origin(row),
		                   "this table has no value column; pipe it through exg-run");
	*sample = (struct exg_sample){
		.name = exg_pooled(pool, exg_row_get(row, EXG_COL_NAME)),
		.mode_name = exg_pooled(pool, exg_row_get(row, EXG_COL_MODE)),
		.src = exg_pooled(pool, exg_row_get(row, EXG_COL_SRC)),
		.dst = exg_pooled(pool, exg_row_get(row, EXG_COL_DST)),
		.variant = exg_pooled(pool, exg_row_get(row, EXG_COL_VARIANT)),
		.config = exg_pooled(pool, exg_row_get(row, EXG_COL_CONFIG)),
		.status = exg_pooled(pool, exg_row_get(row, EXG_COL_STATUS)),
		.bound = exg_pooled(pool, exg_row_get(row, EXG_COL_BOUND)),
		.method = exg_pooled(pool, exg_row_get(row, EXG_COL_METHOD)),
		.cpu = exg_pooled(pool, exg_row_get(row, EXG_COL_CPU)),
		.reason = exg_pooled(pool, exg_row_get(row, EXG_COL_REASON)),
		.note = exg_pooled(pool, exg_row_get(row, EXG_COL_NOTE)),
		.ports = exg_pooled(pool, exg_row_get(row, EXG_COL_PORTS)),
		.cluster = exg_pooled(pool, exg_row_get(row, EXG_COL_CLUSTER)),
		.function = exg_pooled(pool, exg_row_get(row, EXG_COL_FUNCTION)),
		.source = exg_pooled(pool, exg_row_get(row, EXG_COL_SOURCE)),
		.range = exg_pooled(pool, exg_row_get(row, EXG_COL_RANGE)),
		.core = exg_pooled(pool, exg_row_get(row, EXG_COL_CORE)),
		.cpuid = exg_pooled(pool, exg_row_get(row, EXG_COL_CPUID)),
		.holds = exg_pooled(pool, exg_row_get(row, EXG_COL_HOLDS)),
		.mode = EXG_MODE_COUNT,
		.share = number_or_nan(row, EXG_COL_SHARE),
		.weight = number_or_nan(row, EXG_COL_WEIGHT),
		.stride = fabs(number_or_nan(row, EXG_COL_STRIDE)),
		.counter_step = counter_step_of(row),
		.floor = number_or_nan(row, EXG_COL_FLOOR),
		.code = exg_row_identifying_code(row),
		.inferred = exg_equal(exg_row_get(row, EXG_COL_METHOD), "inferred"),
		.captured = *exg_row_get(row, EXG_COL_LOOP),
		.speed = speed_of(exg_row_get(row, EXG_COL_VARIANT)),
		.has_spread = *exg_row_get(row, EXG_COL_SPREAD),
		.upper = exg_equal(exg_row_get(row, EXG_COL_BOUND), "upper"),
		.unstable = exg_equal(unstable, "1") || exg_equal_nocase(unstable, "true"),
	};
	read_speeds(sample);
	if (!exg_row_number(row, EXG_COL_BYTES, &sample->bytes))
		sample->bytes = sample->stride;
	sample->known_opcode = *opcode && exg_opcode_find(opcode, &sample->opcode_number);
	sample->opcode = sample->known_opcode ? exg_opcode_name(sample->opcode_number)
	                                      : exg_pooled(pool, opcode);
	sample->label = *sample->config ? sample->config : make_label(sample, pool);
	if (*sample->mode_name && !exg_mode_parse(sample->mode_name, &sample->mode, &why))
		return exg_fail_at(error, exg_row_origin(row), "%s", why.text);
	return read_number(row, EXG_COL_VALUE, NAN, &sample->value, error) &&
	       read_number(row, EXG_COL_SPREAD, 0, &sample->spread, error);
}

const char *exg_sample_flaw(const struct exg_sample *sample)
{
	if (exg_equal(sample->status, "noisy"))
		return *sample->reason ? "" : "the value did not settle";
	if (*sample->status && !exg_equal(sample->status, "ok"))
		return *sample->reason ? "" : "not measured";
	if (isnan(sample->value) && !(sample->mode == EXG_UOPS && *sample->ports))
		return "no value";
	return NULL;
}

bool exg_sample_is_exception(const struct exg_sample *sample)
{
	static const char *const exceptions[] = {"idiom", "same", "high-byte", "taken", "chase"};

	EXG_EACH_OF (exception, exceptions)
		if (exg_has_word(sample->variant, *exception))
			return true;
	return false;
}

bool exg_sample_is_address_chain(const struct exg_sample *sample)
{
	return exg_equal_nocase(sample->src, "addr");
}

void exg_key_add(struct exg_buffer *key, ...)
{
	va_list texts;

	va_start(texts, key);
	for (const char *text; (text = va_arg(texts, const char *));)
		exg_buffer_add(key, text, strlen(text) + 1);
	va_end(texts);
}

void exg_sample_key(const struct exg_sample *sample, struct exg_buffer *key)
{
	exg_buffer_clear(key);
	exg_key_add(key, sample->opcode, sample->name, sample->mode_name, sample->label, NULL);
}
