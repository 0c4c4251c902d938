/* sheet.h: a plain table, written cell by cell as CSV or JSON. */
#ifndef EXG_REPORT_SHEET_H
#define EXG_REPORT_SHEET_H

#include "report/json_writer.h"
#include "report/report.h"

struct exg_sheet_column {
	const char *name;
	bool is_number;
};

/* The caller sets the members before `column`; the rest start as zero. */
struct exg_sheet {
	const struct exg_report *report; /* has the stream and the format */
	const char *name;                /* of the list in JSON */
	const struct exg_sheet_column *columns;
	size_t column_count;

	size_t column;
	struct exg_json json;
	struct exg_buffer number;
};

/* One cell of text, after a comma unless it is the first of its line. */
void exg_csv_text(FILE *out, const char *text, bool first);

void exg_sheet_begin(struct exg_sheet *sheet);
/* A row ends with its last column. */
void exg_sheet_text(struct exg_sheet *sheet, const char *text);
void exg_sheet_number(struct exg_sheet *sheet, double number, int decimals); /* NAN for none */
void exg_sheet_end(struct exg_sheet *sheet);

#endif
