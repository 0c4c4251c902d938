/* document.c: an imported or translated row as one document, laid out as llvm-exegesis's. */

#include "yaml/private.h"

#define FLOW_PUNCTUATION "_-. "

static bool is_number(const char *text, size_t length)
{
	char *end;

	strtod(text, &end);
	return length && end == text + length;
}

bool exg_document_check(const struct exg_row *row, struct exg_error *error)
{
	const char *value = exg_row_get(row, EXG_COL_VALUE),
		   *ports = exg_row_get(row, EXG_COL_PORTS);
	struct exg_pair_text port;

	if (*value && !is_number(value, strlen(value)))
		return exg_fail(error,
		                "value is '%.80s', which is not a number; write one like 0.25",
		                value);
	while (exg_pairs_next(&ports, &port))
		if (!is_number(port.value, port.value_length))
			return exg_fail(
				error,
				"ports has a word without a count, at '%.40s'; write P0+P1=1",
				port.key);
	return exg_is_machine_code(exg_row_get(row, EXG_COL_ASSEMBLED_SNIPPET)) ||
	       exg_fail(error, "the machine code must be an even number of hex digits");
}

static void put_field(struct exg_buffer *out, const char *label, const char *text)
{
	/* Values begin 17 columns after their names do. */
	exg_buffer_printf(out, "%-*s ", 16 + (int)strspn(label, " "), label);
	exg_put_scalar(out, text, "_-. ,");
	exg_buffer_putc(out, '\n');
}

static void put_list(struct exg_buffer *out, const char *name, const char *items,
                     const char *separator)
{
	char *copy = exg_strdup(items), *rest = copy;

	exg_buffer_printf(out, "  %s:%s\n", name, *items ? "" : " []");
	for (const char *item; (item = strtok_r(rest, separator, &rest));) {
		exg_buffer_puts(out, "    - ");
		exg_put_quoted_scalar(out, item);
		exg_buffer_putc(out, '\n');
	}
	free(copy);
}

static void put_number(struct exg_buffer *out, const char *name, const char *text, size_t length)
{
	if (is_number(text, length))
		exg_buffer_printf(out, ", %s: %.*s", name, (int)length, text);
}

/* extras is PER_SNIPPET_VALUE[,COUNTER=N...]. */
static void put_extras(struct exg_buffer *out, const struct exg_pair_text *extras)
{
	char *copy = exg_strndup(extras->value, extras->value_length), *rest = copy;
	const char *per_snippet = strsep(&rest, ",");

	put_number(out, "per_snippet_value", per_snippet, strlen(per_snippet));
	if (rest)
		exg_buffer_puts(out, ", validation_counters: { ");
	while (rest) {
		char *count = strsep(&rest, ",");

		exg_put_scalar(out, strsep(&count, "="), FLOW_PUNCTUATION);
		exg_buffer_printf(out, ": %lld%s", count ? strtoll(count, NULL, 0) : 0,
		                  rest ? ", " : " }");
	}
	free(copy);
}

static void put_measurement(struct exg_buffer *out, const struct exg_row *row, const char *key)
{
	struct exg_pair_text value, extras;
	EXG_SCOPED(buffer) name = {0};
	bool is_measured = exg_measurement_find(row, key, &value);

	exg_pairs_unescape(&name, key, strlen(key));
	exg_buffer_puts(out, "  - { key: ");
	exg_put_scalar(out, exg_buffer_text(&name), FLOW_PUNCTUATION);
	if (is_measured)
		put_number(out, "value", value.value, value.value_length);
	else
		exg_buffer_puts(out, ", value: 0, per_snippet_value: 0");
	if (is_measured &&
	    exg_pairs_find(exg_row_get(row, EXG_COL_PER_SNIPPET), key, strlen(key), &extras))
		put_extras(out, &extras);
	exg_buffer_puts(out, " }\n");
}

static void put_measurements(struct exg_buffer *out, const struct exg_row *row,
                             const struct exg_measurement_keys *keys)
{
	struct exg_measurement_keys own = {0};
	struct exg_error ignored;

	if (!keys) {
		exg_measurement_keys_add(&own, row, &ignored);
		keys = &own;
	}
	exg_buffer_puts(out, exg_measurement_key_count(keys) ? "measurements:\n"
	                                                     : "measurements:    []\n");
	for (size_t i = 0; i < exg_measurement_key_count(keys); i++)
		put_measurement(out, row, exg_measurement_key(keys, i));
	exg_map_free(&own.keys);
}

void exg_document_write(struct exg_buffer *out, const struct exg_row *row,
                        const struct exg_measurement_keys *keys)
{
	const char *min_instructions = exg_row_get(row, EXG_COL_MIN_INSTRUCTIONS);

	exg_buffer_puts(out, "---\n");
	put_field(out, "mode:", exg_row_get(row, EXG_COL_MODE));
	exg_buffer_puts(out, "key:\n");
	put_list(out, "instructions", exg_row_get(row, EXG_COL_INSTS), ";");
	put_field(out, "  config:", exg_row_get(row, EXG_COL_CONFIG));
	put_list(out, "register_initial_values", exg_row_get(row, EXG_COL_REGISTER_INITIAL_VALUES),
	         " ");
	put_field(out, "cpu_name:", exg_row_get(row, EXG_COL_CPU));
	put_field(out, "llvm_triple:", exg_row_get(row, EXG_COL_TRIPLE));
	if (*min_instructions)
		exg_buffer_printf(out, "min_instructions: %lld\n",
		                  strtoll(min_instructions, NULL, 0));
	put_measurements(out, row, keys);
	put_field(out, "error:", exg_row_get(row, EXG_COL_REASON));
	put_field(out, "info:", exg_row_get(row, EXG_COL_INFO));
	put_field(out, "assembled_snippet:", exg_row_get(row, EXG_COL_ASSEMBLED_SNIPPET));
	exg_buffer_puts(out, "...\n");
}
