/* clusters_csv.c: clustered rows as llvm-exegesis's --analysis-clusters-output-file has them. */

#include "yaml/private.h"

/* Every number up to the highest costs two lines, even if no row has it. */
#define MAX_CLUSTER (1u << 24)

/* A row's parts stand one after another in the arena: its code, the cells that follow the code's
 * listing, and as doubles its count of uops and its value for each key known by then. */
struct clustered_row {
	uint64_t order;
	size_t offset;
	uint32_t cluster, code_length, cells_length;
	uint16_t value_count;
	bool has_code, is_uops;
};

struct clusters {
	struct exg_buffer arena;
	EXG_LIST(struct clustered_row) members;
	struct exg_measurement_keys keys;
	struct exg_measurement_keys error_keys; /* the header, when every row is an error */
	struct exg_lister lister;
	struct exg_buffer line, text;
};

/* llvm-exegesis quotes only for a comma. This also keeps a cell from breaking its row, and
 * from being run as a formula. */
static void put_text(struct exg_buffer *line, const char *text)
{
	bool quoted = *text == '"' || strpbrk(text, ",\r\n");

	exg_buffer_puts(line, quoted ? ",\"" : ",");
	if (*text && strchr("=+-@\t\r", *text))
		exg_buffer_putc(line, '\'');
	for (const char *quote; quoted && (quote = strchr(text, '"')); text = quote + 1) {
		exg_buffer_add(line, text, (size_t)(quote - text));
		exg_buffer_puts(line, "\"\"");
	}
	exg_buffer_puts(line, text);
	exg_buffer_puts(line, quoted ? "\"" : "");
}

static void keep_value(struct exg_buffer *arena, const struct exg_row *row, const char *key)
{
	struct exg_pair_text found;
	double value;

	if (!exg_measurement_find(row, key, &found) || !exg_pair_number(&found, &value))
		value = NAN;
	exg_buffer_add(arena, &value, sizeof value);
}

static bool keep_parts(struct clusters *clusters, struct clustered_row *member,
                       const struct exg_row *row, struct exg_error *error)
{
	exg_column code = exg_row_has(row, EXG_COL_ASSEMBLED_SNIPPET) ? EXG_COL_ASSEMBLED_SNIPPET
	                                                              : EXG_COL_HEX;
	const char *hex = exg_row_get(row, code);
	struct exg_buffer *arena = &clusters->arena;

	member->offset = arena->length;
	member->has_code = exg_row_has(row, code);
	if (!exg_buffer_add_from_hex(arena, hex, strlen(hex)))
		return exg_fail_at(error, exg_row_origin(row),
		                   "%s must be an even number of hex digits",
		                   exg_column_name(code));
	member->code_length = (uint32_t)(arena->length - member->offset);

	if (!member->has_code)
		put_text(arena, exg_row_get(row, EXG_COL_OPCODE));
	put_text(arena, exg_row_get(row, EXG_COL_CONFIG));
	put_text(arena, exg_row_get(row, EXG_COL_SCHED_CLASS));
	member->cells_length = (uint32_t)(arena->length - member->offset) - member->code_length;

	member->is_uops = exg_equal(exg_row_get(row, EXG_COL_MODE), "uops");
	member->value_count = (uint16_t)clusters->keys.keys.count;
	keep_value(arena, row, EXG_UOPS_KEY);
	for (size_t i = 0; i < member->value_count; i++)
		keep_value(arena, row, exg_measurement_key(&clusters->keys, i));
	return true;
}

static bool add_row(struct clusters *clusters, const struct exg_row *row, struct exg_error *error)
{
	const char *label = exg_row_get(row, EXG_COL_CLUSTER);
	uint64_t cluster;

	if (!exg_row_has(row, EXG_COL_CLUSTER))
		return exg_fail_at(
			error, exg_row_origin(row),
			"this format lists clusters; pipe the table through exg-cluster");
	if (exg_equal(label, "error"))
		return exg_measurement_key_count(&clusters->error_keys) ||
		       exg_measurement_keys_add(&clusters->error_keys, row, error);
	if (!exg_measurement_keys_add(&clusters->keys, row, error))
		return false;
	if (exg_equal(label, "noise"))
		return true;
	if (!exg_parse_unsigned(label, 10, &cluster) || cluster > MAX_CLUSTER)
		return exg_fail_at(error, exg_row_origin(row),
		                   "cluster '%.40s' is not noise, error or a number up to %u",
		                   label, MAX_CLUSTER);

	struct clustered_row *member = EXG_PUSH(&clusters->members);

	member->cluster = (uint32_t)cluster;
	if (!exg_parse_unsigned(exg_row_get(row, EXG_COL_CLUSTER_ORDER), 10, &member->order))
		member->order = 0;
	return keep_parts(clusters, member, row, error);
}

static int compare_members(const void *a, const void *b)
{
	const struct clustered_row *left = a, *right = b;

	if (left->cluster != right->cluster)
		return EXG_COMPARE(left->cluster, right->cluster);
	return left->order != right->order ? EXG_COMPARE(left->order, right->order)
	                                   : EXG_COMPARE(left->offset, right->offset);
}

static void put_values(struct clusters *clusters, const struct clustered_row *member,
                       const char *values)
{
	for (size_t i = 0; i < exg_measurement_key_count(&clusters->keys); i++) {
		const char *key = exg_measurement_key(&clusters->keys, i);
		bool is_count = exg_equal(key, EXG_UOPS_KEY);
		double value = NAN;

		if (is_count || i < member->value_count)
			memcpy(&value, values + (is_count ? 0 : i + 1) * sizeof value,
			       sizeof value);
		if (!isnan(value))
			exg_buffer_printf(&clusters->line, ",%.2f", value);
		else if (member->is_uops && !is_count && !exg_equal(key, "latency") &&
		         !exg_equal(key, "inverse_throughput"))
			exg_buffer_puts(&clusters->line, ",0.00");
		else
			exg_buffer_putc(&clusters->line, ',');
	}
}

static void put_header(struct clusters *clusters)
{
	const struct exg_measurement_keys *keys = exg_measurement_key_count(&clusters->keys)
	                                                  ? &clusters->keys
	                                                  : &clusters->error_keys;

	exg_buffer_set(&clusters->line, "cluster_id,opcode_name,config,sched_class");
	for (size_t i = 0; i < exg_measurement_key_count(keys); i++) {
		const char *key = exg_measurement_key(keys, i);

		exg_buffer_clear(&clusters->text);
		exg_pairs_unescape(&clusters->text, key, strlen(key));
		put_text(&clusters->line, exg_buffer_text(&clusters->text));
	}
}

static void put_member(struct clusters *clusters, const struct clustered_row *member)
{
	const char *code = clusters->arena.data + member->offset,
		   *cells = code + member->code_length;

	exg_buffer_set(&clusters->line, "%u", member->cluster);
	exg_buffer_clear(&clusters->text);

	const bool whole = exg_list_code(&clusters->lister, (const unsigned char *)code,
	                                 member->code_length, &clusters->text);

	if (member->has_code)
		put_text(&clusters->line, exg_buffer_text(&clusters->text));
	exg_buffer_puts(&clusters->line, whole ? "" : "; [error decoding asm snippet]");
	exg_buffer_add(&clusters->line, cells, member->cells_length);
	put_values(clusters, member, cells + member->cells_length);
}

/* Two empty lines end each cluster, also one that stabilizing emptied. */
static void write_clusters(struct clusters *clusters, FILE *out)
{
	uint32_t cluster = 0;

	put_header(clusters);
	fprintf(out, "%s\n", clusters->line.data);
	if (clusters->members.count == 0)
		return;
	qsort(clusters->members.items, clusters->members.count, sizeof(struct clustered_row),
	      compare_members);
	EXG_EACH (member, &clusters->members) {
		for (; cluster < member->cluster; cluster++)
			fputs("\n\n", out);
		put_member(clusters, member);
		fprintf(out, "%s\n", clusters->line.data);
	}
	fputs("\n\n", out);
}

bool exg_write_clusters_csv(struct exg_table_reader *in, FILE *out, struct exg_error *error)
{
	struct clusters clusters = {.lister.target = exg_target_open("x86-64", NULL, error)};
	struct exg_row *row;
	enum exg_read result;

	do
		result = exg_table_read(in, &row, error);
	while (result == EXG_READ_OK && add_row(&clusters, row, error));
	if (result == EXG_READ_END)
		write_clusters(&clusters, out);
	exg_buffer_free(&clusters.arena);
	free(clusters.members.items);
	exg_map_free(&clusters.keys.keys);
	exg_map_free(&clusters.error_keys.keys);
	exg_lister_free(&clusters.lister);
	exg_buffer_free(&clusters.line);
	exg_buffer_free(&clusters.text);
	return result == EXG_READ_END;
}
