/* export.c: rows as a file that llvm-exegesis's analysis reads. */

#include "yaml/private.h"
#include "llvm/host.h"

#define USUAL_TRIPLE "x86_64-unknown-linux-gnu"

struct exg_exporter {
	struct exg_store rows;
	struct exg_row *first;
	struct exg_model *model;
	struct exg_measurement_keys keys;
};

static const exg_column constant_columns[] = {EXG_COL_MODE, EXG_COL_CPU, EXG_COL_TRIPLE};

struct exg_exporter *exg_exporter_new(void)
{
	return exg_alloc(1, sizeof(struct exg_exporter));
}

void exg_exporter_free(struct exg_exporter *exporter)
{
	if (!exporter)
		return;
	exg_store_free(&exporter->rows);
	exg_row_free(exporter->first);
	exg_model_close(exporter->model);
	exg_map_free(&exporter->keys.keys);
	free(exporter);
}

static bool has_status(const struct exg_row *row, const char *status)
{
	return exg_equal(exg_row_get(row, EXG_COL_STATUS), status);
}

static bool open_model(struct exg_exporter *exporter, const struct exg_row *row, bool is_imported,
                       struct exg_error *error)
{
	const char *cpu = exg_row_get(row, EXG_COL_CPU), *name = exg_row_get(row, EXG_COL_MODE);
	enum exg_mode mode;

	if (!exg_row_has(row, EXG_COL_VALUE))
		return exg_fail(error, "the table has no column 'value'; pipe it through exg-run");
	if (!*cpu)
		return exg_fail(error,
		                "this row names no CPU; add a cpu column, with a name like znver3");
	if (!exporter->model && !(exporter->model = exg_model_open(cpu, error)))
		return false;
	return *name ? exg_mode_parse(name, &mode, error)
	             : is_imported || exg_fail(error, "this row has no mode; add a mode column");
}

static bool check_like_first(struct exg_exporter *exporter, struct exg_row *row,
                             struct exg_error *error)
{
	if (!*exg_row_get(row, EXG_COL_TRIPLE))
		exg_row_set(row, EXG_COL_TRIPLE, USUAL_TRIPLE);
	else if (exg_equal(exg_row_get(row, EXG_COL_TRIPLE), "native"))
		exg_row_set(row, EXG_COL_TRIPLE, exg_host_triple());
	if (!exporter->first)
		exporter->first = exg_row_copy(row);
	for (size_t i = 0; i < EXG_COUNT(constant_columns); i++) {
		exg_column column = constant_columns[i];
		const char *first = exg_row_get(exporter->first, column),
			   *own = exg_row_get(row, column);

		if (!exg_equal_nocase(first, own))
			return exg_fail(error,
			                "%s is '%.80s' here and '%.80s' above, and "
			                "llvm-exegesis cannot read a mix; %s",
			                exg_column_name(column), own, first,
			                column == EXG_COL_MODE ? "pick one with --mode"
			                                       : "write one file for each");
		exg_row_set(row, column, first);
	}
	exg_row_set(row, EXG_COL_CPU, exporter->model->cpu);
	return true;
}

/* Sets the reason column to the document's error field, and status to ok if it has a good value. */
static void write_error_field(struct exg_row *row)
{
	const char *reason = exg_row_get(row, EXG_COL_REASON);
	double value;

	if (exg_starts_with(reason, EXG_UNMEASURED_REASON)) {
		exg_row_set(row, EXG_COL_REASON, "");
	} else if (exg_starts_with(reason, EXG_IMPORTED_REASON)) {
		exg_row_set(row, EXG_COL_REASON, reason + strlen(EXG_IMPORTED_REASON));
	} else if (has_status(row, "skipped") || has_status(row, "error")) {
		exg_row_set(row, EXG_COL_REASON,
		            *reason ? reason : exg_row_get(row, EXG_COL_STATUS));
	} else if (exg_row_number(row, EXG_COL_VALUE, &value) ||
	           (!*exg_row_get(row, EXG_COL_VALUE) && *exg_row_get(row, EXG_COL_PORTS))) {
		exg_row_set(row, EXG_COL_REASON, "");
		exg_row_set(row, EXG_COL_STATUS, "ok");
	} else {
		exg_row_set(row, EXG_COL_REASON,
		            EXG_UNMEASURED_REASON "the value is not a finite number");
		exg_row_set(row, EXG_COL_STATUS, "error");
	}
}

static bool leave_out(const struct exg_row *row, struct exg_error *why)
{
	const char *opcode = exg_row_get(row, EXG_COL_OPCODE),
		   *reason = exg_row_get(row, EXG_COL_REASON);
	unsigned known;

	if (*reason && !has_status(row, "noisy"))
		exg_fail(why, "%s", reason);
	else if (*opcode && !exg_opcode_find(opcode, &known))
		exg_opcode_unknown(opcode, why);
	else
		exg_fail(why, "this LLVM does not know its instructions");
	exg_locate(why, exg_row_origin(row));
	return true;
}

bool exg_exporter_add(struct exg_exporter *exporter, struct exg_row *row, struct exg_error *error)
{
	bool is_imported = exg_row_has(row, EXG_COL_PER_SNIPPET);
	bool has_failed = has_status(row, "skipped") || has_status(row, "error");

	/* A name that this LLVM lacks would make llvm-exegesis refuse the whole file. */
	if ((is_imported &&
	     exg_starts_with(exg_row_get(row, EXG_COL_REASON), EXG_UNKNOWN_NAME_REASON)) ||
	    (has_failed && (!*exg_row_get(row, EXG_COL_INSTS) || !*exg_row_get(row, EXG_COL_CPU))))
		return leave_out(row, error);
	if (!open_model(exporter, row, is_imported, error) ||
	    !check_like_first(exporter, row, error))
		return exg_locate(error, exg_row_origin(row));
	if (!exg_translate_insts(exporter->model, row))
		return leave_out(row, error);
	if (!is_imported && !exg_translate_measured(exporter->model, row, error))
		return exg_locate(error, exg_row_origin(row));
	write_error_field(row);
	if (!exg_document_check(row, error))
		return exg_locate(error, exg_row_origin(row));
	exg_store_add(&exporter->rows, row);
	*error->text = '\0';
	return !has_status(row, "ok") || exg_measurement_keys_add(&exporter->keys, row, error);
}

void exg_exporter_write(const struct exg_exporter *exporter, FILE *out)
{
	struct exg_row *row = exg_row_new();
	EXG_SCOPED(buffer) text = {0};

	for (size_t i = 0; i < exporter->rows.count && !ferror(out); i++) {
		exg_store_get(&exporter->rows, i, row);
		exg_buffer_clear(&text);
		exg_document_write(&text, row, has_status(row, "ok") ? &exporter->keys : NULL);
		fwrite(text.data, 1, text.length, out);
	}
	exg_row_free(row);
}
