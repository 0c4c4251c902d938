#include "report/exegesis.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "table/store.h"
#include "yaml/carried.h"
#include "yaml/listing.h"
#include "yaml/measurements.h"

/* Every number up to the highest costs two lines, even if no row has it. */
#define MAX_CLUSTER (1u << 24)

struct member {
	uint64_t cluster, order;
	size_t row;
};

struct clusters {
	struct exg_store rows;
	struct {
		struct member *items;
		size_t count, capacity;
	} members;
	struct exg_measurement_keys keys;
	struct exg_measurement_keys error_keys; /* the header, when every row is an error */
	exg_column snippet;
	struct exg_lister *lister;
	struct exg_buffer line, text, code;
};

static exg_column code_column(const struct clusters *clusters, const struct exg_row *row)
{
	return exg_row_has(row, clusters->snippet) ? clusters->snippet : EXG_COL_HEX;
}

static bool add_row(struct clusters *clusters, const struct exg_row *row, struct exg_error *error)
{
	const char *cluster = exg_row_get(row, EXG_COL_CLUSTER);
	struct member member = {.row = clusters->rows.count};

	if (!exg_row_has(row, EXG_COL_CLUSTER))
		return exg_fail_at(
			error, exg_row_origin(row),
			"this format lists clusters; pipe the table through exg-cluster");
	if (exg_equal(cluster, "error"))
		return exg_measurement_key_count(&clusters->error_keys) ||
		       exg_measurement_keys_add(&clusters->error_keys, row, error);
	if (!exg_measurement_keys_add(&clusters->keys, row, error))
		return false;
	if (exg_equal(cluster, "noise"))
		return true;
	if (!exg_parse_unsigned(cluster, 10, &member.cluster) || member.cluster > MAX_CLUSTER)
		return exg_fail_at(error, exg_row_origin(row),
		                   "cluster '%.40s' is not noise, error or a number up to %u",
		                   cluster, MAX_CLUSTER);
	if (!exg_parse_unsigned(exg_row_get(row, EXG_COL_CLUSTER_ORDER), 10, &member.order))
		member.order = 0;
	*EXG_PUSH(&clusters->members) = member;
	exg_store_add(&clusters->rows, row);
	return true;
}

static int compare_members(const void *a, const void *b)
{
	const struct member *left = a, *right = b;

	if (left->cluster != right->cluster)
		return left->cluster < right->cluster ? -1 : 1;
	if (left->order != right->order)
		return left->order < right->order ? -1 : 1;
	return left->row < right->row ? -1 : 1;
}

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

static bool put_name(struct clusters *clusters, const struct exg_row *row, struct exg_error *error)
{
	exg_column column = code_column(clusters, row);
	const char *hex = exg_row_get(row, column);

	if (!exg_row_has(row, column)) {
		put_text(&clusters->line, exg_row_get(row, EXG_COL_OPCODE));
		return true;
	}
	exg_buffer_clear(&clusters->code);
	exg_buffer_clear(&clusters->text);
	if (!exg_buffer_add_from_hex(&clusters->code, hex, strlen(hex)))
		return exg_fail_at(error, exg_row_origin(row),
		                   "%s must be an even number of hex digits",
		                   exg_column_name(column));

	bool whole = exg_list_code(clusters->lister, (const unsigned char *)clusters->code.data,
	                           clusters->code.length, &clusters->text);

	put_text(&clusters->line, exg_buffer_text(&clusters->text));
	if (!whole)
		exg_buffer_puts(&clusters->line, "; [error decoding asm snippet]");
	return true;
}

static void put_measurement(struct exg_buffer *line, const struct exg_row *row, const char *key)
{
	bool is_port = exg_equal(exg_row_get(row, EXG_COL_MODE), "uops") &&
	               !exg_equal(key, EXG_UOPS_KEY) && !exg_equal(key, "latency") &&
	               !exg_equal(key, "inverse_throughput");
	struct exg_pair_text found;
	double value;

	if (exg_measurement_find(row, key, &found) && exg_pair_number(&found, &value))
		exg_buffer_printf(line, ",%.2f", value);
	else
		exg_buffer_puts(line, is_port ? ",0.00" : ",");
}

static void write_line(struct exg_buffer *line, FILE *out)
{
	exg_buffer_putc(line, '\n');
	fwrite(line->data, 1, line->length, out);
	exg_buffer_clear(line);
}

static void write_header(struct clusters *clusters, FILE *out)
{
	const struct exg_measurement_keys *keys = exg_measurement_key_count(&clusters->keys)
	                                                  ? &clusters->keys
	                                                  : &clusters->error_keys;

	exg_buffer_puts(&clusters->line, "cluster_id,opcode_name,config,sched_class");
	for (size_t i = 0; i < exg_measurement_key_count(keys); i++) {
		const char *key = exg_measurement_key(keys, i);

		exg_buffer_clear(&clusters->text);
		exg_pairs_unescape(&clusters->text, key, strlen(key));
		put_text(&clusters->line, exg_buffer_text(&clusters->text));
	}
	write_line(&clusters->line, out);
}

static bool write_row(struct clusters *clusters, const struct exg_row *row, FILE *out,
                      struct exg_error *error)
{
	exg_buffer_puts(&clusters->line, exg_row_get(row, EXG_COL_CLUSTER));
	if (!put_name(clusters, row, error))
		return false;
	put_text(&clusters->line, exg_row_get(row, EXG_COL_CONFIG));
	put_text(&clusters->line, exg_row_get(row, EXG_COL_SCHED_CLASS));
	for (size_t i = 0; i < exg_measurement_key_count(&clusters->keys); i++)
		put_measurement(&clusters->line, row, exg_measurement_key(&clusters->keys, i));
	write_line(&clusters->line, out);
	return true;
}

/* Two empty lines end each cluster, also one that stabilizing emptied. */
static bool write_clusters(struct clusters *clusters, FILE *out, struct exg_error *error)
{
	struct member *members = clusters->members.items;
	size_t count = clusters->members.count;
	struct exg_row *row = exg_row_new();
	uint64_t cluster = 0;
	bool written = true;

	if (count)
		qsort(members, count, sizeof *members, compare_members);
	write_header(clusters, out);
	for (size_t i = 0; i < count && written && !ferror(out); i++) {
		for (; cluster < members[i].cluster; cluster++)
			fputs("\n\n", out);
		exg_store_get(&clusters->rows, members[i].row, row);
		written = write_row(clusters, row, out, error);
	}
	if (count && written)
		fputs("\n\n", out);
	exg_row_free(row);
	return written;
}

static bool read_rows(struct clusters *clusters, struct exg_table_reader *in,
                      struct exg_error *error)
{
	struct exg_row *row;
	enum exg_read result;

	while ((result = exg_table_read(in, &row, error)) == EXG_READ_OK)
		if (!add_row(clusters, row, error))
			return false;
	return result == EXG_READ_END;
}

bool exg_report_exegesis(struct exg_table_reader *in, FILE *out, struct exg_error *error)
{
	struct clusters clusters = {
		.snippet = exg_column_named(EXG_SNIPPET_COLUMN),
		.lister = exg_lister_new(error),
	};
	bool done = clusters.lister && read_rows(&clusters, in, error) &&
	            write_clusters(&clusters, out, error);

	exg_store_free(&clusters.rows);
	free(clusters.members.items);
	exg_measurement_keys_free(&clusters.keys);
	exg_measurement_keys_free(&clusters.error_keys);
	exg_lister_free(clusters.lister);
	exg_buffer_free(&clusters.line);
	exg_buffer_free(&clusters.text);
	exg_buffer_free(&clusters.code);
	return done;
}
