/* export.c: rows as a file that llvm-exegesis's analysis reads. */

#include "table/row.h"
#include "yaml/private.h"
#include "llvm/host.h"

#define USUAL_TRIPLE "x86_64-unknown-linux-gnu"

struct exg_exporter {
	struct exg_store rows;
	struct exg_row *first;
	struct exg_model *model;
	struct exg_measurement_keys keys;
};

static const struct {
	exg_column column;
	const char *advice;
} constant_columns[] = {
	{EXG_COL_MODE, "pick one with --mode"},
	{EXG_COL_CPU, "write one file for each"},
	{EXG_COL_TRIPLE, "write one file for each"},
};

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
	exg_measurement_keys_free(&exporter->keys);
	free(exporter);
}

static bool has_status(const struct exg_row *row, const char *status)
{
	return exg_equal(exg_row_get(row, EXG_COL_STATUS), status);
}

static bool open_model(struct exg_exporter *exporter, const struct exg_row *row,
                       struct exg_error *error)
{
	struct exg_origin at = exg_row_origin(row);
	const char *cpu = exg_row_get(row, EXG_COL_CPU);
	struct exg_error cause;

	if (!exg_row_has(row, EXG_COL_VALUE))
		return exg_fail_at(error, at,
		                   "the table has no column 'value'; pipe it through exg-run");
	if (!*cpu)
		return exg_fail_at(
			error, at,
			"this row names no CPU; add a cpu column, with a name like znver3");
	if (!exporter->model && !(exporter->model = exg_model_open(cpu, &cause)))
		return exg_fail_at(error, at, "%s", cause.text);
	return true;
}

static bool check_mode(const struct exg_row *row, bool is_imported, struct exg_error *error)
{
	const char *name = exg_row_get(row, EXG_COL_MODE);
	struct exg_error cause;
	enum exg_mode mode;

	if (!*name)
		return is_imported || exg_fail_at(error, exg_row_origin(row),
		                                  "this row has no mode; add a mode column");
	return exg_mode_parse(name, &mode, &cause) ||
	       exg_fail_at(error, exg_row_origin(row), "%s", cause.text);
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
		exg_column column = constant_columns[i].column;
		const char *first = exg_row_get(exporter->first, column),
			   *own = exg_row_get(row, column);

		if (!exg_equal_nocase(first, own))
			return exg_fail_at(error, exg_row_origin(row),
			                   "%s is '%.80s' here and '%.80s' above, and "
			                   "llvm-exegesis cannot read a mix; %s",
			                   exg_column_name(column), own, first,
			                   constant_columns[i].advice);
		exg_row_set(row, column, first);
	}
	exg_row_set(row, EXG_COL_CPU, exporter->model->cpu);
	return true;
}

/* Sets the reason column to the document's error field, and status to ok if it has a good value. */
static void settle_error(struct exg_row *row)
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

static enum exg_export leave_out(const struct exg_row *row, struct exg_error *error)
{
	const char *opcode = exg_row_get(row, EXG_COL_OPCODE),
		   *reason = exg_row_get(row, EXG_COL_REASON);
	struct exg_error cause = {"this LLVM does not know its instructions"};
	unsigned known;

	if (*opcode && !exg_opcode_find(opcode, &known))
		exg_opcode_unknown(opcode, &cause);
	exg_fail_at(error, exg_row_origin(row), "%s",
	            *reason && !has_status(row, "noisy") ? reason : cause.text);
	return EXG_EXPORT_LEFT_OUT;
}

enum exg_export exg_exporter_add(struct exg_exporter *exporter, struct exg_row *row,
                                 struct exg_error *error)
{
	bool is_imported = exg_row_has(row, EXG_COL_PER_SNIPPET);
	bool has_failed = has_status(row, "skipped") || has_status(row, "error");
	/* A name that this LLVM lacks would make llvm-exegesis refuse the whole file. */
	bool has_unknown_name = is_imported && exg_starts_with(exg_row_get(row, EXG_COL_REASON),
	                                                       EXG_UNKNOWN_NAME_REASON);

	if (has_unknown_name ||
	    (has_failed && (!*exg_row_get(row, EXG_COL_INSTS) || !*exg_row_get(row, EXG_COL_CPU))))
		return leave_out(row, error);
	if (!open_model(exporter, row, error) || !check_mode(row, is_imported, error) ||
	    !check_like_first(exporter, row, error))
		return EXG_EXPORT_FAILED;
	if (!exg_translate_insts(exporter->model, row))
		return leave_out(row, error);
	if (!is_imported && !exg_translate_measured(exporter->model, row, error))
		return EXG_EXPORT_FAILED;
	settle_error(row);
	if (!exg_document_check(row, error) ||
	    (has_status(row, "ok") && !exg_measurement_keys_add(&exporter->keys, row, error)))
		return EXG_EXPORT_FAILED;
	exg_store_add(&exporter->rows, row);
	return EXG_EXPORTED;
}

void exg_exporter_write(const struct exg_exporter *exporter, FILE *out)
{
	struct exg_row *row = exg_row_new();
	struct exg_buffer text = {0};

	for (size_t i = 0; i < exporter->rows.count && !ferror(out); i++) {
		exg_store_get(&exporter->rows, i, row);
		exg_buffer_clear(&text);
		exg_document_write(&text, row, has_status(row, "ok") ? &exporter->keys : NULL);
		fwrite(text.data, 1, text.length, out);
	}
	exg_buffer_free(&text);
	exg_row_free(row);
}
